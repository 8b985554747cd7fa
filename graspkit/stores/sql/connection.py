"""Runs the store's SQL on any driver, and turns the driver's errors into `StoreError`s.

Statements are plain SQL with `:name` for a value and `{name}` for a table, or for the few words
that SQLite and PostgreSQL spell differently. No setting or prepared statement is left in a session,
because a pooler such as PgBouncer shares the session with other clients.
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

_PARAMETER = re.compile(r"(?<!:):(\w+)")
_FEW_ROWS = 4  # up to here, plain INSERTs are quicker on PostgreSQL than one that reads JSON
_ROWS_AT_ONCE = 5000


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

    If the driver accepts `scripts` of several statements, they are all sent in one round trip.
    Without that, recording an answer on PostgreSQL takes about 50% longer.
    """

    def __init__(
        self, send: Send, dialect: Dialect, paramstyle: str, *, scripts: bool = False
    ) -> None:
        self.is_sqlite, self.scripts = dialect.is_sqlite, scripts
        self._send, self._dialect, self._paramstyle = send, dialect, paramstyle
        self._queued: list[tuple[str, list[tuple[Any, ...]]]] = []

    def queue(self, sql: str, /, **values: object) -> None:
        text, names = self._dialect.compile(sql, self._paramstyle)
        self._queued.append((text, [tuple([values[name] for name in names])]))

    def run(self, sql: str, /, **values: object) -> Sequence[Row]:
        self.queue(sql, **values)
        return self.flush()

    def insert(self, table: str, columns: str, rows: Sequence[Row], ending: str = "") -> None:
        """Add rows, which hold these comma-separated columns, by the next flush at the latest.

        PostgreSQL gets many rows as one JSON value, which is three times as quick as an INSERT
        for each. COPY would be no quicker, and row-level security refuses it.
        """
        start = f"INSERT INTO {table} ({columns})"
        if len(rows) > _FEW_ROWS and not self.is_sqlite:
            source = f"json_populate_recordset(NULL::{table}, CAST(:rows AS json))"
            names = columns.split(", ")
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                if first:
                    self.flush()  # so that no message to the server grows without limit
                text = _as_json(names, rows[first : first + _ROWS_AT_ONCE])
                self.queue(f"{start} SELECT {columns} FROM {source} {ending}", rows=text)
        elif rows:
            sql = f"{start} VALUES (:{columns.replace(', ', ', :')}) {ending}"
            text, _ = self._dialect.compile(sql, self._paramstyle)
            self._queued.append((text, list(map(tuple, rows))))

    def upsert(self, table: str, key: str, columns: str, rows: Sequence[Row]) -> None:
        """Like `insert`, but a new row replaces an old one with the same key.

        Each row has the values of the `key` columns first, and then those of `columns`.
        """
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


def _as_json(names: Sequence[str], rows: Sequence[Row]) -> str:
    """The rows as JSON objects. A column that is left out of an object is read as NULL."""
    objects = [
        {name: value for name, value in zip(names, row, strict=True) if value is not None}
        for row in rows
    ]
    return json.dumps(objects, ensure_ascii=False, separators=(",", ":"), default=_as_text)


def _as_text(value: bytes | datetime) -> str:
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value.isoformat()


@contextmanager
def borrowed(connection: sa.Connection, dialect: Dialect) -> Iterator[Connection]:
    """Work through a SQLAlchemy connection, and leave its driver's settings as they were."""
    driver = connection.connection.driver_connection
    name = connection.dialect.driver
    scripts = name in ("psycopg", "psycopg2") and not connection.dialect.is_async
    settings: dict[str, object] = {}
    if name == "psycopg":
        # Each client numbers its prepared statements from zero. Behind a pooler, the name that
        # one client gave to a SELECT could run another client's DELETE.
        settings["prepare_threshold"] = None
        if scripts:
            settings["cursor_factory"] = _script_cursor()

    def send(sql: str, rows: list[tuple[Any, ...]]) -> Sequence[Row]:
        result = connection.exec_driver_sql(sql, rows, {"stream_results": False})
        return result.all() if result.returns_rows else ()

    before = {setting: getattr(driver, setting) for setting in settings}
    try:
        for setting, value in settings.items():
            setattr(driver, setting, value)
        yield Connection(send, dialect, connection.dialect.paramstyle, scripts=scripts)
    finally:
        for setting, value in before.items():
            setattr(driver, setting, value)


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
    "53300": StoreUnreachableError,  # too_many_connections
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
_NO_CONNECTION_LEFT = (
    "has no connection left ({}). Nothing was stored. Try again. If it keeps happening, allow "
    "more connections, run fewer workers, or use a pooler such as PgBouncer."
)
# Drivers give no error code for a refused connection, so we match the server's message.
_TOO_MANY_CONNECTIONS = re.compile(
    "too many (clients|connections)|remaining connection slots|no more connections allowed"
)


def store_error(error: BaseException, database: str) -> StoreError:
    """Turn an error of the driver or of SQLAlchemy into a `StoreError`."""
    cause = getattr(error, "orig", None) or error
    said = str(cause).strip().partition("\n")[0]
    kind = _kind_of(cause)
    exhausted = isinstance(cause, sa.exc.TimeoutError) or (
        kind is StoreUnreachableError and _TOO_MANY_CONNECTIONS.search(said)
    )
    message = _NO_CONNECTION_LEFT if exhausted else _MESSAGES[kind]
    return kind(f"The database {database} {message.format(said)}")


def sql_state(error: BaseException) -> str | None:
    """PostgreSQL's code for a driver's error, or for SQLAlchemy's wrapping of one."""
    cause = getattr(error, "orig", None) or error
    fields = cause.args[0] if cause.args and isinstance(cause.args[0], dict) else {}  # pg8000
    return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", fields.get("C"))


def _kind_of(cause: BaseException) -> type[StoreError]:
    if isinstance(cause, sa.exc.TimeoutError):  # no connection came free in the pool
        return StoreLockedError
    if isinstance(cause, sqlite3.Error):  # it has no code if Python could not decode a value
        return _KINDS.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, StoreError)
    if state := sql_state(cause):
        return _KINDS.get(state) or _KINDS.get(state[:2], StoreError)
    # An error with no code comes from the driver, and not from the server.
    names = {kind.__name__ for kind in type(cause).__mro__}
    return StoreUnreachableError if names & {"OperationalError", "InterfaceError"} else StoreError
