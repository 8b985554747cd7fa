"""Work inside the caller's own transaction, and callbacks that wait for its commit."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os.path import realpath
from typing import Any

import sqlalchemy as sa

from graspkit.errors import InputError
from graspkit.stores.failures import StoreLockedError
from graspkit.stores.sql.database import Database, T, Work
from graspkit.stores.sql.engines import no_prepared_statements
from graspkit.stores.sql.translation import sqlstate, translated

_PENDING = "graspkit.after_commit"
_UNIQUE_VIOLATION, _IN_FAILED_TRANSACTION = "23505", "25P02"
Pending = list[tuple[Work[bool], Callable[[], object]]]


class Joined:
    """Stands in for a `Database`. It never commits or rolls back what the caller began."""

    def __init__(self, database: Database, given: Any) -> None:
        self._database = database
        self._given = given
        self.is_sqlite = database.is_sqlite
        self.last_write_stands: Work[bool] = lambda _: True
        if not isinstance(given, sa.Connection) and not _is_session(given):
            raise InputError(
                f"within() takes a SQLAlchemy Connection or Session, not {type(given).__name__}."
            )

    def read(self, work: Work[T]) -> T:
        with self._connected() as connection:
            if not self._has_tables(connection):
                with self.transaction(lambda _: None):
                    pass
            return work(connection)

    @contextmanager
    def transaction(self, lock: Work[object]) -> Iterator[sa.Connection]:
        """A savepoint: a write that fails leaves the rest of the transaction as it was."""
        with self._connected() as connection:
            self._begin(connection)
            with connection.begin_nested():
                if not self._has_tables(connection):
                    self._database.tables.create(connection)
                lock(connection)
                try:
                    yield connection
                except self._database.errors as error:
                    # Under the lock, only a row that the transaction cannot see can be in the way.
                    if sqlstate(error) != _UNIQUE_VIOLATION:
                        raise
                    raise StoreLockedError(
                        "Another worker wrote for this learner after your transaction began, and "
                        "its isolation level hides that. Nothing was stored. Roll back, and try "
                        "the whole transaction again."
                    ) from error

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call back after the commit, unless the last write has been undone by then."""
        with self._connected() as connection:
            listening, pending = connection.info.get(_PENDING, (lambda: None, []))
            if listening() is not connection:
                pending = []
                connection.info[_PENDING] = (weakref.ref(connection), pending)
                sa.event.listen(connection, "commit", lambda same: _commit(same, pending))
                sa.event.listen(connection, "rollback", lambda _: pending.clear())
            pending.append((self.last_write_stands, callback))

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        given, database = self._given, self._database
        try:
            connection = given if isinstance(given, sa.Connection) else given.connection()
            schema = database.tables.schema
            moved = connection.get_execution_options().get("schema_translate_map") or {}
            if _lead_apart(connection.engine.url, database.engine.url) or (
                moved.get(schema, schema) != schema
            ):
                raise InputError(
                    "within() was given a connection to another database or schema than the "
                    "store's. Make the store from that connection's engine."
                )
            with no_prepared_statements(connection):
                yield connection
        except database.errors as error:
            raise translated(error, database.engine.url) from error

    def _has_tables(self, connection: sa.Connection) -> bool:
        # What this transaction sees may yet be rolled back, so it never sets `ready`.
        return self._database.ready or self._database.tables.exist(connection)

    def _begin(self, connection: sa.Connection) -> None:
        if not connection.in_transaction():
            connection.begin()
        driver: Any = connection.connection.driver_connection
        if self.is_sqlite and driver.in_transaction:
            return
        if getattr(connection.connection.dbapi_connection, "autocommit", None) is True or (
            self.is_sqlite and driver.isolation_level is None
        ):
            raise InputError(
                "within() was given a connection in autocommit mode, which has no transaction to "
                "join. Use the tutor itself, or a connection with transactions."
            )
        if self.is_sqlite:
            # Python's sqlite3 puts off BEGIN, and releasing an outermost savepoint would commit.
            connection.exec_driver_sql("BEGIN IMMEDIATE")


def _lead_apart(one: sa.URL, other: sa.URL) -> bool:
    """Whether two URLs plainly name different databases. Hosts say nothing: one may be a pooler."""
    if one.get_backend_name() != other.get_backend_name():
        return True
    if not one.database or not other.database or one.database == other.database:
        return False
    if one.get_backend_name() != "sqlite":
        return True
    in_uri_form = "uri" in one.query or "uri" in other.query
    return not in_uri_form and realpath(one.database) != realpath(other.database)


def require_read_committed(connection: sa.Connection) -> None:
    """At a stricter level, a deletion misses the rows written since the transaction began."""
    if connection.dialect.name == "postgresql":
        level = connection.get_isolation_level()
        if level in ("REPEATABLE READ", "SERIALIZABLE"):
            raise InputError(
                f"erase() cannot join a {level} transaction, which may not see all of the "
                "learner's events. Call it on the tutor itself, or at READ COMMITTED."
            )


def _is_session(given: object) -> bool:
    from sqlalchemy import orm  # slow to import, and loaded already by whoever has a session

    return isinstance(given, orm.Session | orm.scoped_session)


def _commit(connection: sa.Connection, pending: Pending) -> None:
    """SQLAlchemy tells of a commit only before it happens. So commit here, then call back."""
    waiting = pending.copy()
    pending.clear()
    try:
        with no_prepared_statements(connection):
            standing = {stands for stands in dict(waiting) if stands(connection)}
    except sa.exc.DBAPIError as error:
        if sqlstate(error) == _IN_FAILED_TRANSACTION:
            return  # PostgreSQL has aborted the transaction, and will turn the commit down
        raise
    due = [callback for stands, callback in waiting if stands in standing]
    if due:
        driver: Any = connection.connection.driver_connection
        with no_prepared_statements(connection):
            connection.exec_driver_sql("COMMIT")
        if getattr(driver, "autocommit", None) is False and connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")  # in this mode sqlite3 counts on an open one
    for callback in due:
        callback()
