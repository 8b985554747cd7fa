"""Gives the SQL store Django's connection and transactions in place of SQLAlchemy's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from django import db
from django.core.management import CommandError
from django.db import transaction

from graspkit.errors import InputError
from graspkit.practice.fold import Fold
from graspkit.stores.sql import SqlStore
from graspkit.stores.sql.connection import Connection, Dialect, Row, store_error
from graspkit.stores.sql.database import TIMEOUT, Database, T, Work, is_sqlite, isolate
from graspkit.stores.sql.joined import WaitingCallbacks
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
        self._alias = using
        self._open(_DjangoDatabase(using, schema.dialect), schema, cache_size, migrate=False)

    def within(self, connection: object) -> NoReturn:
        raise InputError("A DjangoStore joins atomic() by itself, so it needs no within().")

    def _refresh(self, fold: Fold, learners: Sequence[str] | None) -> None:
        """With `ATOMIC_REQUESTS` every query is in a transaction, so rebuild once that ends."""
        if not self._database.is_joined:
            self._try_to_rebuild(fold, learners)
        elif not _commits_by_hand(self._alias) and (stale := self._stale(fold, learners)):
            self.after_commit(lambda: self._try_to_rebuild(fold, stale))


def migrate(_: object, schema_editor: Any) -> None:
    """Create or upgrade the tables.

    Django also calls this for a project's other kinds of database, which are skipped.
    """
    if schema_editor.connection.vendor in ("sqlite", "postgresql"):
        DjangoStore(schema_editor.connection.alias).migrate()


def unmigrate(_: object, schema_editor: Any) -> None:
    """For `migrate graspkit zero`. It drops the tables, but never with events in them."""
    if schema_editor.connection.vendor not in ("sqlite", "postgresql"):
        return
    store = DjangoStore(schema_editor.connection.alias)
    tables = sorted(store._schema.tables)
    if count := store.count_events():
        raise CommandError(
            f"graspkit's tables still hold events ({count:,}), which could not be made again, so "
            "they were not dropped. Erase the learners first, or drop these tables yourself and "
            f"run this again: {', '.join(tables)}."
        )
    schema_editor.execute(f"DROP VIEW IF EXISTS {store._schema.view}")
    for table in tables:
        schema_editor.execute(f"DROP TABLE IF EXISTS {table}")


class _ManualCommit:
    """Replaces a connection's `commit`, because `on_commit` does not work with autocommit off."""

    def __init__(self, commit: Callable[[], None], database: Database) -> None:
        self._commit = commit
        self.waiting = WaitingCallbacks(database.read)
        self.last_write: Work[bool] = lambda _: True

    def __call__(self) -> None:
        self.waiting.commit(self._commit)


class _DjangoDatabase(Database):
    how_to_migrate = "Add 'graspkit.django' to INSTALLED_APPS, and run `manage.py migrate`."

    def __init__(self, alias: str, dialect: Dialect) -> None:
        self.name, self._dialect = f"DATABASES[{alias!r}]", dialect
        self._alias = alias

    @property
    def is_joined(self) -> bool:
        return bool(db.connections[self._alias].in_atomic_block) or _commits_by_hand(self._alias)

    def read(self, work: Work[T]) -> T:
        with self._connected() as connection:
            return work(connection)

    @contextmanager
    def transaction(
        self, start: Work[T], learner: str | None = None
    ) -> Iterator[tuple[Connection, T]]:
        joined = self.is_joined
        with self._connected() as connection:
            by_hand, driver = _commits_by_hand(self._alias), db.connections[self._alias].connection
            if by_hand and connection.is_sqlite and not driver.in_transaction:
                # Python's sqlite3 delays BEGIN. Without it, releasing the outermost savepoint would
                # commit.
                connection.run("BEGIN IMMEDIATE")
            with transaction.atomic(self._alias):
                if not joined and not connection.is_sqlite:
                    isolate(connection, "SET", TIMEOUT)
                yield connection, start(connection)
                connection.flush()

    def note_write(self, stands: Work[bool]) -> None:
        if _commits_by_hand(self._alias):
            self._manual_commit().last_write = stands

    def after_commit(
        self, callback: Callable[[], object], stands: Work[bool] | None = None
    ) -> None:
        if _commits_by_hand(self._alias):
            commit = self._manual_commit()
            commit.waiting.add(callback, stands or commit.last_write)
        else:
            transaction.on_commit(callback, self._alias)

    def _manual_commit(self) -> _ManualCommit:
        connection: Any = db.connections[self._alias]  # each thread has its own
        commit = connection.commit
        if not isinstance(commit, _ManualCommit):
            commit = connection.commit = _ManualCommit(commit, self)
        return commit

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


def _commits_by_hand(alias: str) -> bool:
    """Whether the project has turned autocommit off, and so calls `commit()` itself."""
    connection = db.connections[alias]
    if connection.in_atomic_block:
        return not connection.commit_on_exit
    try:
        return not connection.get_autocommit()
    except db.Error as error:  # asking opens the connection
        raise store_error(error.__cause__ or error, f"DATABASES[{alias!r}]") from error
