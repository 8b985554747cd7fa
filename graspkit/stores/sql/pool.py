"""The connections of one engine, and the queues in which threads wait for them."""

import os
import weakref
from collections import deque
from collections.abc import Callable
from threading import Lock

import sqlalchemy as sa

from graspkit.stores.failures import StoreLockedError

CONNECTIONS = 8
_WRITERS = 6  # fewer than the connections, so that writers who wait never keep a reader waiting


class FairSemaphore:
    """Lets a few threads in at a time, in the order they came.

    With Python's locks and SQLAlchemy's pool, a thread that releases a place can take it again at
    once. Under steady load, some other threads would then wait until they time out.
    """

    def __init__(self, places: int, timeout: float) -> None:
        self._places, self._timeout = places, timeout
        self._guard = Lock()
        self._line: deque[Lock] = deque()  # those inside, then those who wait

    def __enter__(self) -> None:
        turn = Lock()
        with self._guard:
            self._line.append(turn)
            if len(self._line) <= self._places:
                return
            turn.acquire()
        try:
            if not turn.acquire(timeout=self._timeout):
                raise StoreLockedError(
                    "The database is locked or overloaded: other threads kept this call waiting "
                    f"for {self._timeout:g} s. Nothing was stored. Try again."
                )
        except BaseException:
            self._leave(turn)
            raise

    def __exit__(self, *failure: object) -> None:
        self._leave(None)

    def _leave(self, waiting: "Lock | None") -> None:
        with self._guard:
            if waiting in list(self._line)[self._places :]:
                self._line.remove(waiting)
                return
            self._line.popleft()
            if len(self._line) >= self._places:
                self._line[self._places - 1].release()


class Pool:
    """An engine, with the queues that a thread must pass before it reads or writes.

    An engine that graspkit does not own is never closed or changed.
    """

    def __init__(self, engine: sa.Engine, timeout: float, *, owned: bool) -> None:
        self.engine, self.timeout, self.owned = engine, timeout, owned
        self._is_sqlite = engine.dialect.name == "sqlite"
        self._one_connection = isinstance(engine.pool, sa.StaticPool)
        self.needs_wal = owned and self._is_sqlite
        #: The stores that have used it since they were last closed.
        self.users = weakref.WeakSet[object]()
        self._make_queues()
        _ALIVE.add(self)
        if owned:
            weakref.finalize(self, engine.dispose)

    def learner_queue(self, store: object, learner: str) -> FairSemaphore:
        """Writes for one learner wait here, so that only one of them holds a connection."""
        with self._guard:
            return self._learners.setdefault((id(store), learner), FairSemaphore(1, self.timeout))

    def leave(self, store: object) -> None:
        """Close the connections, unless another store still uses them."""
        self.users.discard(store)
        if not self.users:
            self._close()

    def before_fork(self) -> None:
        # A child that inherits a SQLite connection believes it holds locks that it does not, even
        # on connections it opens later, and can lose commits.
        if self._is_sqlite and not self._one_connection:
            self._close()

    def after_fork(self) -> None:
        self._make_queues()
        if self.owned and not self._is_sqlite:
            self.engine.dispose(close=False)  # the sockets are the parent's

    def _close(self) -> None:
        if self.owned:
            self.engine.dispose()
            self.needs_wal = self._is_sqlite

    def _make_queues(self) -> None:
        self._guard = Lock()
        self._learners = weakref.WeakValueDictionary[tuple[int, str], FairSemaphore]()
        self.readers: list[FairSemaphore] = []
        self.writers: list[FairSemaphore] = []
        if self._is_sqlite or self._one_connection:
            self.writers = [FairSemaphore(1, self.timeout)]
            self.readers = self.writers if self._one_connection else []
        elif self.owned:
            self.readers = [FairSemaphore(CONNECTIONS, self.timeout)]
            self.writers = [FairSemaphore(_WRITERS, self.timeout), *self.readers]


def pool_for(engine: sa.Engine, timeout: float, *, owned: bool) -> Pool:
    """The pool through which a store uses this engine.

    A PostgreSQL server allows few connections. So stores that were made from one URL, with one
    timeout, all use the engine of the first. An engine connects only when it is used.
    """
    pool = Pool(engine, timeout, owned=owned)
    if owned and engine.dialect.name == "postgresql":
        return _SHARED.setdefault((engine.url, timeout), pool)
    return pool


_SHARED = weakref.WeakValueDictionary[tuple[sa.URL, float], Pool]()
# Python cannot unregister a fork hook, so one pair of hooks serves all the pools that still exist.
_ALIVE = weakref.WeakSet[Pool]()


def _tell_all(method: Callable[[Pool], None]) -> None:
    for pool in list(_ALIVE):
        method(pool)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _tell_all(Pool.before_fork),
        after_in_child=lambda: _tell_all(Pool.after_fork),
    )
