"""Randomness that depends only on the seed and the learner's history."""

from random import Random
from typing import Any


class LazyRandom(Random):
    """A generator seeded on first use: seeding costs more than a record, and few plugins draw."""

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
        """A copy, as a plugin that rehearses may take, is a plain generator in the same state."""
        return Random, (), self.getstate()

    def _start(self) -> None:
        if self._key is not None:
            self.seed(ascii(self._key))
