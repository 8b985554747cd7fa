"""Lets a few threads in at a time, in the order they came.

Python's locks and SQLAlchemy's pool let a thread that leaves walk straight back in, so under
steady load some threads would wait until they time out.
"""

from collections import deque
from threading import Lock

from graspkit.stores.failures import StoreLockedError


class Turnstile:
    def __init__(self, places: int, timeout: float) -> None:
        self._free = places
        self._timeout = timeout
        self._guard = Lock()
        self._waiting: deque[Lock] = deque()

    def __enter__(self) -> None:
        with self._guard:
            if self._free:
                self._free -= 1
                return
            turn = Lock()
            turn.acquire()
            self._waiting.append(turn)
        try:
            if not turn.acquire(timeout=self._timeout):
                raise StoreLockedError(
                    f"The database is locked or overloaded: other threads kept this store's "
                    f"connections busy for {self._timeout:g} s. Nothing was stored. Try again."
                )
        except BaseException:
            with self._guard:
                if turn in self._waiting:
                    self._waiting.remove(turn)
                else:  # the turn came just as this thread gave up
                    self._pass_on()
            raise

    def __exit__(self, *failure: object) -> None:
        with self._guard:
            self._pass_on()

    def _pass_on(self) -> None:
        if self._waiting:
            self._waiting.popleft().release()
        else:
            self._free += 1
