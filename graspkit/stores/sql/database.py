"""What the store needs of a database, and the transactions that it runs on a SQLAlchemy engine."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import sqlalchemy as sa

from graspkit.errors import InputError, StoreError, needs_extra
from graspkit.stores.failures import StoreLockedError
from graspkit.stores.sql.connection import Connection, Dialect, borrowed, store_error
from graspkit.stores.sql.pool import CONNECTIONS, FairSemaphore, pool_for

T = TypeVar("T")
Work = Callable[[Connection], T]

TIMEOUT = 15.0  # seconds
# The longer SQLite waits for a lock, the less often it checks it. So a process that has just
# arrived usually gets the lock first. Many short waits give each process a fair chance.
_SQLITE_WAIT = 0.1
_MAX_VACUUMED_BYTES = 32 * 2**20  # VACUUM holds up writers, for a fraction of a second at this size
_EXAMPLES = "'sqlite:///tutor.db' or 'postgresql://user:password@host/database'"


class Database:
    """A source of connections. Whatever goes wrong in it is raised as a `StoreError`."""

    name: str  # for messages: it shows no password
    how_to_migrate = "Run `graspkit migrate` on it, or call the store's migrate()."

    @property
    def is_joined(self) -> bool:
        """Whether the work is part of a transaction that someone else began, and will end."""
        return False

    def read(self, work: Work[T]) -> T:
        """Run queries that need no transaction. They may be run again after a failure."""
        raise NotImplementedError

    def transaction(
        self, start: Work[T], learner: str | None = None
    ) -> AbstractContextManager[tuple[Connection, T]]:
        """Write all or nothing. `start` takes the locks, and may be run again after a failure."""
        raise NotImplementedError

    def write(self, work: Work[T]) -> T:
        with self.transaction(work) as (_, result):
            return result

    def note_write(self, stands: Work[bool]) -> None:
        """Keep a function that tells whether the last write is still in the database.

        `after_commit` uses it, because a savepoint may be rolled back before the commit.
        """

    def after_commit(
        self, callback: Callable[[], object], stands: Work[bool] | None = None
    ) -> None:
        """Call back once the last write is durable, unless it was undone or `stands` is false."""
        callback()

    def wipe_deleted(self, tables: frozenset[str]) -> None:
        """Remove old copies of deleted rows from the database's files, where possible."""

    def close(self) -> None:
        """Release connections."""


class EngineDatabase(Database):
    """Runs the store's own transactions. It never changes or closes a caller's engine."""

    def __init__(self, engine: sa.Engine, dialect: Dialect, timeout: float, *, owned: bool) -> None:
        self._pool = pool_for(engine, timeout, owned=owned)
        self.engine, self.dialect, self.name = self._pool.engine, dialect, shown(engine.url)
        self._timeout, self._owned, self._is_sqlite = timeout, owned, dialect.is_sqlite
        self._commits_lazily = None if owned else False  # None until the server is asked

    def read(self, work: Work[T]) -> T:
        def limited(_: sa.Connection, connection: Connection) -> T:
            if connection.scripts:  # which run as one transaction
                _limit_waits(connection, self._timeout)
            return work(connection)

        with self._connected(self._pool.readers, limited) as (_, _, result):
            return result

    @contextmanager
    def transaction(
        self, start: Work[T], learner: str | None = None
    ) -> Iterator[tuple[Connection, T]]:
        def begin(outer: sa.Connection, connection: Connection) -> T:
            self._begin(outer, connection)
            return start(connection)

        queues = self._pool.writers
        if learner is not None and not self._is_sqlite:
            queues = [self._pool.learner_queue(self, learner), *queues]
        with self._connected(queues, begin) as (outer, connection, started):
            yield connection, started
            if _in_autocommit(outer):
                connection.queue("COMMIT")
            connection.flush()
            outer.commit()

    def wipe_deleted(self, tables: frozenset[str]) -> None:
        """SQLite leaves old copies of rows in its free space and in its write-ahead log."""

        def vacuum(_: sa.Connection, connection: Connection) -> None:
            sizes = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            names = (
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            )
            # VACUUM may renumber the rows of other people's tables.
            all_ours = {name for (name,) in connection.run(names)} == tables
            if self._owned and all_ours and connection.run(sizes)[0][0] <= _MAX_VACUUMED_BYTES:
                connection.run("VACUUM")

        def empty_log(outer: sa.Connection, _: Connection) -> None:
            driver: Any = outer.connection.driver_connection  # an engine's hooks might say BEGIN
            if driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreLockedError

        try:
            for step in (vacuum, empty_log) if self._is_sqlite else ():
                with self._connected(self._pool.writers, step):
                    pass
        except StoreError as error:
            locked = isinstance(error, StoreLockedError)
            cause = "another connection's transaction is open" if locked else error.__cause__
            raise type(error)(
                "The rows are deleted, but old copies of them could not be wiped from SQLite's "
                f"files ({getattr(cause, 'orig', cause)}). Erase again once that is fixed."
            ) from error.__cause__

    def close(self) -> None:
        self._pool.leave(self)

    def _begin(self, outer: sa.Connection, connection: Connection) -> None:
        """Start a real transaction, whatever the engine's mode."""
        outer.begin()
        if self._pool.needs_wal:  # it changes the file, so not before a write
            connection.run("PRAGMA journal_mode = WAL")
            self._pool.needs_wal = False
        if self._is_sqlite:
            driver: Any = outer.connection.driver_connection
            if not driver.in_transaction:
                connection.queue("BEGIN IMMEDIATE")
            return
        isolate(connection, "BEGIN" if _in_autocommit(outer) else "SET", self._timeout)
        if self._commits_lazily is None:
            self._commits_lazily = connection.run("SHOW synchronous_commit")[0][0] == "off"
        if self._commits_lazily:
            connection.queue("SET LOCAL synchronous_commit = on")

    @contextmanager
    def _connected(
        self, queues: list[FairSemaphore], start: Callable[[sa.Connection, Connection], T]
    ) -> Iterator[tuple[sa.Connection, Connection, T]]:
        """A connection on which `start` has succeeded.

        It is tried again while a SQLite file is busy, and once if the connection was dead.
        """
        self._pool.users.add(self)
        with ExitStack() as turns:
            for queue in queues:
                turns.enter_context(queue)
            deadline, may_reconnect = time.monotonic() + self._timeout, True
            while True:
                started = False
                try:
                    with self._connection() as (outer, connection):
                        result = start(outer, connection)
                        started = True
                        yield outer, connection, result
                        return
                except StoreError as error:
                    died = getattr(error.__cause__, "connection_invalidated", False)
                    busy = self._is_sqlite and isinstance(error, StoreLockedError)
                    if started or not (may_reconnect if died else busy):
                        raise
                    if time.monotonic() > deadline:
                        raise
                    may_reconnect = not died
                time.sleep(0.001)

    @contextmanager
    def _connection(self) -> Iterator[tuple[sa.Connection, Connection]]:
        errors = (sa.exc.SQLAlchemyError, self.engine.dialect.loaded_dbapi.Error)
        try:
            with self.engine.connect() as outer, borrowed(outer, self.dialect) as connection:
                try:
                    yield outer, connection
                except BaseException:
                    try:  # a connection must hold no lock when it returns to the pool
                        _roll_back(outer)
                    except errors:
                        outer.invalidate()
                    raise
        except errors as error:
            raise store_error(error, self.name) from error


def isolate(connection: Connection, verb: str, timeout: float) -> None:
    """Start a write on PostgreSQL, with BEGIN or, if the driver sends that, with SET."""
    # At a stricter level, a writer would not see what the one it waited for has written.
    connection.queue(f"{verb} TRANSACTION ISOLATION LEVEL READ COMMITTED")
    _limit_waits(connection, timeout)


def _limit_waits(connection: Connection, timeout: float) -> None:
    connection.queue(f"SET LOCAL lock_timeout = {math.ceil(timeout * 1000)}")


def _in_autocommit(connection: sa.Connection) -> bool:
    """Whether the driver leaves it to SQL to end a transaction."""
    return getattr(connection.connection.driver_connection, "autocommit", None) is True


def _roll_back(connection: sa.Connection) -> None:
    if not connection.invalidated:
        driver: Any = connection.connection.driver_connection
        if not _in_autocommit(connection):
            driver.rollback()
        elif getattr(driver, "in_transaction", True):
            driver.cursor().execute("ROLLBACK")


def read_url(given: object) -> sa.URL:
    """Parse a database URL.

    Error messages never quote it, because the password cannot be hidden in a URL that cannot be
    parsed.
    """
    if not isinstance(given, str | sa.URL):
        raise InputError(
            f"A store is a database URL, such as {_EXAMPLES}, a SQLAlchemy Engine (not an async "
            f"one) or a Store: got {type(given).__name__}."
        )
    try:
        url = sa.make_url(given.strip() if isinstance(given, str) else given)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(f"The store is not a database URL, such as {_EXAMPLES}.") from None
    if "@" in f"{url.host}{url.database}" and url.password is not None:
        raise InputError("The store's URL has more than one '@'. In a password, write it as %40.")
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if is_sqlite(url.get_backend_name()) and (url.host or url.username):
        raise InputError("A SQLite URL has three slashes before its path: 'sqlite:///tutor.db'.")
    return url


def is_sqlite(backend: str) -> bool:
    """False for PostgreSQL. Refuses any other database."""
    if backend not in ("sqlite", "postgresql"):
        raise InputError(f"The SQL store runs on SQLite and PostgreSQL, not on {backend!r}.")
    return backend == "sqlite"


def shown(url: sa.URL) -> str:
    """The URL without its user and options, either of which may hold a secret."""
    bare = sa.URL.create(url.get_backend_name(), host=url.host, port=url.port)
    return f"{bare}/{url.database or ''}"


def make_engine(url: sa.URL, timeout: float) -> sa.Engine:
    if url.drivername == "postgresql+psycopg":
        with needs_extra("postgres", "A PostgreSQL store"):
            return _postgres_engine(url, timeout)
    with suppress(sa.exc.NoSuchModuleError, ImportError):  # no extra brings another driver
        if url.drivername == "postgresql+psycopg2":
            return _postgres_engine(url, timeout)
        if url.drivername in ("sqlite", "sqlite+pysqlite"):
            return _sqlite_engine(url, timeout)
    raise InputError(
        f"The store cannot use the driver {url.drivername!r}. Leave it out of the URL, as in "
        f"{_EXAMPLES}. AsyncTutor takes the same URLs."
    )


def _sqlite_engine(url: sa.URL, timeout: float) -> sa.Engine:
    pool: dict[str, Any] = {"pool_size": CONNECTIONS, "max_overflow": -1}
    if url.database in (None, "", ":memory:", "file::memory:") or url.query.get("mode") == "memory":
        pool = {"poolclass": sa.StaticPool}
    options = {"timeout": min(timeout, _SQLITE_WAIT), "check_same_thread": False}
    engine = sa.create_engine(url, connect_args=options, hide_parameters=True, **pool)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")

    return engine


def _postgres_engine(url: sa.URL, timeout: float) -> sa.Engine:
    defaults = {
        "client_encoding": "utf8",
        "connect_timeout": str(math.ceil(timeout)),
        # Without these, a call could wait for hours on a server that has disappeared.
        "keepalives_idle": str(math.ceil(timeout)),
        "keepalives_interval": "5",
        "keepalives_count": "3",
        "tcp_user_timeout": "60000",
    }
    return sa.create_engine(
        url.set(query={**defaults, **url.query}),
        isolation_level="AUTOCOMMIT",  # BEGIN and COMMIT then share other statements' round trips
        pool_size=CONNECTIONS,
        max_overflow=0,
        hide_parameters=True,
    )
