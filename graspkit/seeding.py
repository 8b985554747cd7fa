"""Randomness that depends only on the seed and the learner's history."""

from random import Random
from typing import Any


class LazyRandom(Random):
    """A random generator that is seeded on first use.

    Seeding takes longer than recording an answer, and few plugins need random numbers.
    """

    def __init__(self, key: object) -> None:
        self._key = key
        self.gauss_next = None

    def seed(self, a: Any = None, version: int = 2) -> None:
        self._key = None
        super().seed(a, version)

    def random(self) -> float:
        self._start()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._start()
        return super().getrandbits(k)

    def getstate(self) -> tuple[Any, ...]:
        self._start()
        return super().getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._key = None
        super().setstate(state)

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a copy an ordinary `Random` in the same state.

        A plugin may copy it to look ahead.
        """
        return Random, (), self.getstate()

    def _start(self) -> None:
        if self._key is not None:
            self.seed(ascii(self._key))
