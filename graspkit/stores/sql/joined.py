"""Work inside the caller's SQLAlchemy transaction, and callbacks that wait for its commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os.path import realpath
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import sqlalchemy as sa

from graspkit.errors import InputError, call_all
from graspkit.stores.sql.connection import Connection, Dialect, borrowed, sql_state, store_error
from graspkit.stores.sql.database import Database, EngineDatabase, T, Work

_IN_FAILED_TRANSACTION = "25P02"
_GUARD = Lock()


class JoinedDatabase(Database):
    """Works inside the caller's transaction, and never commits it or rolls it back."""

    def __init__(self, own: Database, schema: str | None, given: Any) -> None:
        assert isinstance(own, EngineDatabase | JoinedDatabase)
        self._own: EngineDatabase = own._own if isinstance(own, JoinedDatabase) else own
        self._schema, self._given, self.name = schema, given, own.name
        self._stands: Work[bool] = lambda _: True
        if not isinstance(given, sa.Connection) and not _is_session(given):
            raise InputError(
                f"within() takes a SQLAlchemy Connection or Session, not {type(given).__name__}."
            )

    @property
    def is_joined(self) -> bool:
        return True

    def read(self, work: Work[T]) -> T:
        with self._connected() as (_, connection):
            return work(connection)

    @contextmanager
    def transaction(
        self, start: Work[T], learner: str | None = None
    ) -> Iterator[tuple[Connection, T]]:
        """Write inside a savepoint, so that a failure keeps the rest of the transaction."""
        with self._connected() as (outer, connection):
            _begin(outer, connection)
            connection.queue("SAVEPOINT graspkit")
            try:
                yield connection, start(connection)
                connection.run("RELEASE SAVEPOINT graspkit")
            except BaseException:
                connection.discard()
                with suppress(sa.exc.SQLAlchemyError):  # the first error says more
                    connection.queue("ROLLBACK TO SAVEPOINT graspkit")
                    connection.run("RELEASE SAVEPOINT graspkit")
                raise

    def note_write(self, stands: Work[bool]) -> None:
        self._stands = stands

    def after_commit(
        self, callback: Callable[[], object], stands: Work[bool] | None = None
    ) -> None:
        with self._connected() as (outer, _):
            _waiting_for(outer, self._own.dialect).add(callback, stands or self._stands)

    @contextmanager
    def _connected(self) -> Iterator[tuple[sa.Connection, Connection]]:
        given, own, schema = self._given, self._own, self._schema
        try:
            outer = given if isinstance(given, sa.Connection) else given.connection()
            moved = outer.get_execution_options().get("schema_translate_map") or {}
            if _differ(outer.engine.url, own.engine.url) or moved.get(schema, schema) != schema:
                raise InputError(
                    "within() was given a connection to another database or schema than the "
                    "store's. Make the store from that connection's engine."
                )
            with borrowed(outer, own.dialect) as connection:
                yield outer, connection
        except sa.exc.SQLAlchemyError as error:
            raise store_error(error, own.name) from error


class WaitingCallbacks:
    """Callbacks that wait for the commit of someone else's transaction.

    Each has a test of whether its write is still there, as a savepoint may have been rolled back.
    `run_test` runs such a test inside the transaction.
    """

    def __init__(self, run_test: Callable[[Work[bool]], bool]) -> None:
        self._run_test = run_test
        self._waiting: list[tuple[Callable[[], object], Work[bool]]] = []

    def add(self, callback: Callable[[], object], stands: Work[bool]) -> None:
        self._waiting.append((callback, stands))

    def clear(self) -> None:
        self._waiting.clear()

    def commit(self, commit: Callable[[], object]) -> None:
        """Commit, and then call back for the writes that were committed."""
        waiting, self._waiting = self._waiting, []
        try:
            standing = set(filter(self._run_test, {stands for _, stands in waiting}))
        except Exception as error:
            if sql_state(error.__cause__ or error) != _IN_FAILED_TRANSACTION:
                raise
            standing = set()  # PostgreSQL will answer the commit with a rollback
        commit()
        call_all([callback for callback, stands in waiting if stands in standing])


class _WatchedCommit:
    """Wraps a dialect's `do_commit`, because SQLAlchemy has no event after a commit.

    The commits of connections that graspkit has not joined pass straight through.
    """

    def __init__(self, do_commit: Callable[[Any], None]) -> None:
        self._do_commit = do_commit
        self.waiting = WeakValueDictionary[sa.PoolProxiedConnection, WaitingCallbacks]()

    def __call__(self, pooled: sa.PoolProxiedConnection) -> None:
        if waiting := self.waiting.get(pooled):
            waiting.commit(lambda: self._do_commit(pooled))
        else:
            self._do_commit(pooled)


def _waiting_for(outer: sa.Connection, dialect: Dialect) -> WaitingCallbacks:
    """The callbacks that wait for this connection's commit."""

    def run_test(stands: Work[bool]) -> bool:
        with borrowed(outer, dialect) as connection:
            return stands(connection)

    engine_dialect: Any = outer.engine.dialect
    with _GUARD:
        if not isinstance(engine_dialect.do_commit, _WatchedCommit):
            engine_dialect.do_commit = _WatchedCommit(engine_dialect.do_commit)
    watched: _WatchedCommit = engine_dialect.do_commit
    if (found := watched.waiting.get(outer.connection)) is not None:
        return found
    waiting = watched.waiting[outer.connection] = WaitingCallbacks(run_test)
    # This listener also keeps the callbacks alive for as long as the connection lives.
    sa.event.listen(outer, "rollback", lambda _: waiting.clear())
    return waiting


def _begin(outer: sa.Connection, connection: Connection) -> None:
    if not outer.in_transaction():
        outer.begin()
    driver: Any = outer.connection.driver_connection
    if connection.is_sqlite and driver.in_transaction:
        return
    if getattr(outer.connection.dbapi_connection, "autocommit", None) is True or (
        connection.is_sqlite and driver.isolation_level is None
    ):
        raise InputError(
            "within() was given a connection in autocommit mode, which has no transaction to "
            "join. Use the tutor itself, or a connection with transactions."
        )
    if connection.is_sqlite:
        # Python's sqlite3 puts off BEGIN, and releasing an outermost savepoint would commit.
        connection.run("BEGIN IMMEDIATE")


def _differ(one: sa.URL, other: sa.URL) -> bool:
    """Whether two URLs clearly name different databases.

    Hosts are not compared, because one of them may be a pooler for the other.
    """
    if one.get_backend_name() != other.get_backend_name():
        return True
    if not one.database or not other.database or one.database == other.database:
        return False
    if one.get_backend_name() != "sqlite":
        return True
    in_uri_form = "uri" in one.query or "uri" in other.query
    return not in_uri_form and realpath(one.database) != realpath(other.database)


def _is_session(given: object) -> bool:
    from sqlalchemy import orm  # slow to import, and loaded already by whoever has a session

    return isinstance(given, orm.Session | orm.scoped_session)
