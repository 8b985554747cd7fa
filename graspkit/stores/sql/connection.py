"""Runs the store's SQL on any driver, and turns the driver's errors into `StoreError`s.

Statements are plain SQL with `:name` for a value and `{name}` for a table, or for the few words
that SQLite and PostgreSQL spell differently. Nothing is ever left in a session, neither a setting
nor a prepared statement, because behind a pooler the session is shared with other clients.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from itertools import count
from typing import Any

import sqlalchemy as sa

from graspkit.errors import StoreError
from graspkit.stores.failures import (
    StoreFullError,
    StoreLockedError,
    StoreReadOnlyError,
    StoreUnreachableError,
)

Row = Sequence[Any]
#: Runs a statement once for each tuple of values, and returns the rows of its result.
Send = Callable[[str, list[tuple[Any, ...]]], Sequence[Row]]
#: Runs a PostgreSQL `COPY ... FROM STDIN`, and feeds it the rows.
Copy = Callable[[str, Sequence[Row]], None]

_PARAMETER = re.compile(r"(?<!:):(\w+)")
_FEW_ROWS = 4
_WORTH_A_COPY = 50  # rows, as it takes round trips of its own


class Dialect:
    """Turns a statement into the text that one store's database takes."""

    def __init__(self, words: Mapping[str, str], *, is_sqlite: bool) -> None:
        self.is_sqlite = is_sqlite
        self._words = words
        self.compile = cache(self._compile)

    def _compile(self, sql: str, paramstyle: str) -> tuple[str, list[str]]:
        sql, numbers = sql.format_map(self._words), count(1)
        mark = {"qmark": "?", "numeric_dollar": "${}"}.get(paramstyle, "%s")
        return _PARAMETER.sub(lambda _: mark.format(next(numbers)), sql), _PARAMETER.findall(sql)


class Connection:
    """A driver's connection. Queued statements go to the database with the next one that is run.

    If the driver takes `scripts` of several statements, they all cost one round trip.
    """

    def __init__(
        self,
        send: Send,
        dialect: Dialect,
        paramstyle: str,
        *,
        scripts: bool = False,
        copy: Copy | None = None,
    ) -> None:
        self.is_sqlite, self.scripts, self._copy = dialect.is_sqlite, scripts, copy
        self._send, self._dialect, self._paramstyle = send, dialect, paramstyle
        self._queued: list[tuple[str, list[tuple[Any, ...]]]] = []

    def queue(self, sql: str, /, **values: object) -> None:
        text, names = self._dialect.compile(sql, self._paramstyle)
        self._queued.append((text, [tuple([values[name] for name in names])]))

    def run(self, sql: str, /, **values: object) -> Sequence[Row]:
        self.queue(sql, **values)
        return self.flush()

    def insert(self, table: str, columns: str, rows: Sequence[Row], ending: str = "") -> None:
        """Add rows, which hold these comma-separated columns, by the next flush at the latest."""
        start = f"INSERT INTO {table} ({columns})"
        if self._copy and len(rows) >= _WORTH_A_COPY and not ending:
            self.flush()
            sql, _ = self._dialect.compile(f"COPY {table} ({columns}) FROM STDIN", self._paramstyle)
            self._copy(sql, rows)
        elif len(rows) > _FEW_ROWS and not self.is_sqlite:
            names = columns.split(", ")
            objects = [dict(zip(names, row, strict=True)) for row in rows]
            source = f"json_populate_recordset(NULL::{table}, CAST(:rows AS json))"
            text = json.dumps(objects, ensure_ascii=False, default=_as_text)
            self.queue(f"{start} SELECT {columns} FROM {source} {ending}", rows=text)
        elif rows:
            sql = f"{start} VALUES (:{columns.replace(', ', ', :')}) {ending}"
            text, _ = self._dialect.compile(sql, self._paramstyle)
            self._queued.append((text, list(map(tuple, rows))))

    def upsert(self, table: str, key: str, columns: str, rows: Sequence[Row]) -> None:
        """As `insert`, but a row replaces any with its key. It holds the key's columns first."""
        updates = ", ".join(f"{name} = excluded.{name}" for name in columns.split(", "))
        self.insert(
            table, f"{key}, {columns}", rows, f"ON CONFLICT ({key}) DO UPDATE SET {updates}"
        )

    def flush(self) -> Sequence[Row]:
        """Send what is queued, and return the last statement's rows."""
        queued, self._queued = self._queued, []
        if self.scripts and queued:
            script = "; ".join([text for text, rows in queued for _ in rows])
            queued = [(script, [tuple([v for _, rows in queued for row in rows for v in row])])]
        result: Sequence[Row] = ()
        for text, rows in queued:
            result = self._send(text, rows)
        return result

    def discard(self) -> None:
        self._queued.clear()

    def time(self, moment: datetime | None) -> datetime | str | None:
        """A UTC time as a value for a statement. SQLite's are text that sorts by time."""
        return moment.isoformat(" ", "microseconds") if moment and self.is_sqlite else moment


def _as_text(value: bytes | datetime) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value.isoformat()


@contextmanager
def borrowed(connection: sa.Connection, dialect: Dialect) -> Iterator[Connection]:
    """Work through a SQLAlchemy connection, with its driver kept from naming statements.

    Drivers all count names from zero, so in a shared session the name that one gave to a SELECT
    may run another's DELETE.
    """
    driver = connection.dialect.driver
    target: Any = connection.connection.driver_connection
    settings: dict[str, object] = {}
    scripts = driver in ("psycopg", "psycopg2") and not connection.dialect.is_async
    if driver == "psycopg":
        settings = {"cursor_factory": _script_cursor()} if scripts else {}
        settings["prepare_threshold"] = None
    elif driver == "asyncpg":  # SQLAlchemy offers these only as options of a new connection
        target = connection.connection.dbapi_connection
        settings = {"_prepared_statement_cache": None, "_prepared_statement_name_func": str}

    def send(sql: str, rows: list[tuple[Any, ...]]) -> Sequence[Row]:
        result = connection.exec_driver_sql(sql, rows, {"stream_results": False})
        if not result.returns_rows:
            return ()
        with result:  # the driver's own rows take a third less time than SQLAlchemy's
            return result.cursor.fetchall() if scripts else result.all()

    def copy(sql: str, rows: Sequence[Row]) -> None:
        try:
            with target.cursor() as cursor, cursor.copy(sql) as stream:
                for row in rows:
                    stream.write_row(row)
        except connection.dialect.loaded_dbapi.Error as error:  # SQLAlchemy has not seen it
            if target.closed:
                connection.invalidate()
            raise sa.exc.DBAPIError(sql, None, error) from error

    copies = copy if scripts and driver == "psycopg" else None
    before = {name: getattr(target, name) for name in settings}
    try:
        for name, value in settings.items():
            setattr(target, name, value)
        yield Connection(send, dialect, connection.dialect.paramstyle, scripts=scripts, copy=copies)
    finally:
        for name, value in before.items():
            setattr(target, name, value)


def direct(driver: sqlite3.Connection, dialect: Dialect) -> Connection:
    """Work on SQLite's driver itself. SQLAlchemy takes longer over a statement than SQLite does."""

    def send(sql: str, rows: list[tuple[Any, ...]]) -> Sequence[Row]:
        cursor = driver.execute(sql, rows[0]) if len(rows) == 1 else driver.executemany(sql, rows)
        return cursor.fetchall()

    return Connection(send, dialect, "qmark")


@cache
def _script_cursor() -> type:
    from psycopg import ClientCursor

    class ScriptCursor(ClientCursor[Any]):
        """Takes several statements with their values, and gives the result of the last."""

        def execute(self, *args: Any, **kwargs: Any) -> Any:
            super().execute(*args, **kwargs)
            while self.nextset():
                pass
            return self

    return ScriptCursor


# SQLite's primary result codes; PostgreSQL's SQLSTATE codes, or their classes of two characters.
_KINDS: dict[int | str, type[StoreError]] = {
    sqlite3.SQLITE_BUSY: StoreLockedError,
    sqlite3.SQLITE_LOCKED: StoreLockedError,
    sqlite3.SQLITE_PROTOCOL: StoreLockedError,
    sqlite3.SQLITE_FULL: StoreFullError,
    sqlite3.SQLITE_READONLY: StoreReadOnlyError,
    sqlite3.SQLITE_PERM: StoreReadOnlyError,
    sqlite3.SQLITE_CANTOPEN: StoreUnreachableError,
    "55P03": StoreLockedError,  # lock_not_available
    "57014": StoreLockedError,  # query_canceled, as by statement_timeout
    "40": StoreLockedError,  # a deadlock or a serialization failure
    "23505": StoreLockedError,  # unique_violation: a row that the isolation level hides
    "53100": StoreFullError,  # disk_full
    "25006": StoreReadOnlyError,  # read_only_sql_transaction
    "42501": StoreReadOnlyError,  # insufficient_privilege
    "08": StoreUnreachableError,  # connection_exception
    "57": StoreUnreachableError,  # shut down, or starting
}
_MESSAGES: dict[type[StoreError], str] = {
    StoreLockedError: "is locked by another transaction ({}). Nothing was stored. Try again, and "
    "if you began the transaction, roll it back first.",
    StoreFullError: "is full ({}). Nothing was stored. Make room and try again.",
    StoreReadOnlyError: "is read-only, or closed to this user ({}). Nothing was stored. Check the "
    "permissions, and that this is not a replica.",
    StoreUnreachableError: "cannot be reached ({}). Check the URL, and that the server runs or "
    "the file's folder exists. Nothing was half-written, and an event is safe to send again with "
    "the same id.",
    StoreError: "failed ({}). Nothing was half-written.",
}


def store_error(error: BaseException, database: str) -> StoreError:
    """The error to raise for a driver's, or for SQLAlchemy's wrapping of one."""
    cause = getattr(error, "orig", None) or error
    said = str(cause).strip().partition("\n")[0]
    kind = _kind_of(cause)
    return kind(f"The database {database} {_MESSAGES[kind].format(said)}")


def _kind_of(cause: BaseException) -> type[StoreError]:
    if isinstance(cause, sa.exc.TimeoutError):  # no connection came free in the pool
        return StoreLockedError
    if isinstance(cause, sqlite3.Error):  # it has no code if Python could not decode a value
        return _KINDS.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, StoreError)
    fields = cause.args[0] if cause.args and isinstance(cause.args[0], dict) else {}  # pg8000
    if state := getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", fields.get("C")):
        return _KINDS.get(state) or _KINDS.get(state[:2], StoreError)
    # With no code, it was not the server that spoke.
    names = {kind.__name__ for kind in type(cause).__mro__}
    return StoreUnreachableError if names & {"OperationalError", "InterfaceError"} else StoreError
