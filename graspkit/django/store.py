"""Gives the SQL store Django's connection and transactions in place of SQLAlchemy's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from django import db
from django.db import transaction

from graspkit.errors import InputError
from graspkit.practice.fold import Fold
from graspkit.stores.sql import SqlStore
from graspkit.stores.sql.connection import Connection, Dialect, Row, store_error
from graspkit.stores.sql.database import TIMEOUT, Database, T, Work, is_sqlite, isolate
from graspkit.stores.sql.schema import Schema


class DjangoStore(SqlStore):
    """Keeps events in one of Django's databases, SQLite or PostgreSQL.

    Inside `atomic()`, writes commit or roll back with it, and `on_transition` waits for the commit.
    Making one opens no connection, so it can be done at import.

    Args:
        using: The database's alias in `DATABASES`.
        cache_size: How many learners' states this worker keeps. None is ever served stale.

    Raises:
        InputError: There is no such alias, or it is of another kind of database.
    """

    def __init__(self, using: str = db.DEFAULT_DB_ALIAS, *, cache_size: int = 2000) -> None:
        if using not in db.connections:
            raise InputError(f"Django's DATABASES has no alias {using!r}.")
        schema = Schema("graspkit_", None, is_sqlite=is_sqlite(db.connections[using].vendor))
        self._open(_DjangoDatabase(using, schema.dialect), schema, cache_size, migrate=False)

    def within(self, connection: object) -> NoReturn:
        raise InputError("A DjangoStore joins atomic() by itself, so it needs no within().")

    def _refresh(self, fold: Fold, learners: Sequence[str] | None) -> None:
        """With `ATOMIC_REQUESTS` every query is in a transaction, so rebuild once that ends."""
        if not self._database.is_joined:
            self._try_to_rebuild(fold, learners)
        elif stale := self._stale(fold, learners):
            self.after_commit(lambda: self._try_to_rebuild(fold, stale))


def migrate(_: object, schema_editor: Any) -> None:
    """For `RunPython`, which Django also runs on a project's databases of other kinds."""
    if schema_editor.connection.vendor in ("sqlite", "postgresql"):
        DjangoStore(schema_editor.connection.alias).migrate()


class _DjangoDatabase(Database):
    how_to_migrate = "Add 'graspkit.django' to INSTALLED_APPS, and run `manage.py migrate`."

    def __init__(self, alias: str, dialect: Dialect) -> None:
        self.name, self._dialect = f"DATABASES[{alias!r}]", dialect
        self._alias = alias

    @property
    def is_joined(self) -> bool:
        return bool(db.connections[self._alias].in_atomic_block)

    def read(self, work: Work[T]) -> T:
        with self._connected() as connection:
            return work(connection)

    @contextmanager
    def transaction(
        self, start: Work[T], learner: str | None = None
    ) -> Iterator[tuple[Connection, T]]:
        joined = self.is_joined
        with self._connected() as connection, transaction.atomic(self._alias):
            if not joined and not connection.is_sqlite:
                isolate(connection, "SET", TIMEOUT)
            yield connection, start(connection)
            connection.flush()

    def after_commit(
        self, callback: Callable[[], object], stands: Work[bool] | None = None
    ) -> None:
        transaction.on_commit(callback, self._alias)

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        try:
            yield Connection(self._send, self._dialect, "format")
        except db.Error as error:
            raise store_error(error.__cause__ or error, self.name) from error

    def _send(self, sql: str, rows: list[tuple[Any, ...]]) -> Sequence[Row]:
        with db.connections[self._alias].cursor() as cursor:
            if len(rows) > 1:
                cursor.executemany(sql, rows)
                return ()
            cursor.execute(sql, rows[0])
            return cursor.fetchall() if cursor.description else ()
