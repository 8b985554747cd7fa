"""Work inside the caller's SQLAlchemy transaction, and callbacks that wait for its commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os.path import realpath
from typing import Any

import sqlalchemy as sa

from graspkit.errors import InputError, call_all
from graspkit.stores.sql.connection import Connection, Dialect, borrowed, store_error
from graspkit.stores.sql.database import Database, EngineDatabase, T, Work


class JoinedDatabase(Database):
    """It never commits or rolls back what the caller began."""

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
        """A savepoint: a write that fails leaves the rest of the transaction as it was."""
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
            if not isinstance(outer._commit_impl, _Commit):
                outer._commit_impl = _Commit(outer, self._own.dialect)  # type: ignore[method-assign]
            commit: Any = outer._commit_impl
            commit.waiting.append((stands or self._stands, callback))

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


class _Commit:
    """Stands in for one connection's commit, as SQLAlchemy's event comes only before a commit."""

    def __init__(self, connection: sa.Connection, dialect: Dialect) -> None:
        self._connection, self._commit, self._dialect = connection, connection._commit_impl, dialect
        self.waiting: list[tuple[Work[bool], Callable[[], object]]] = []
        sa.event.listen(connection, "rollback", lambda _: self.waiting.clear())

    def __call__(self) -> None:
        waiting, self.waiting = self.waiting, []
        try:
            with borrowed(self._connection, self._dialect) as connection:
                standing = {stands for stands in dict(waiting) if stands(connection)}
        except sa.exc.DBAPIError as error:
            if "25P02" not in (getattr(error.orig, name, None) for name in ("sqlstate", "pgcode")):
                raise
            standing = set()  # PostgreSQL has aborted the transaction, and will not commit it
        self._commit()
        call_all([callback for stands, callback in waiting if stands in standing])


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
    """Whether two URLs plainly name different databases. Hosts say nothing: one may be a pooler."""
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
