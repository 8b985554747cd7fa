"""Turns a driver's error into a `StoreError` that names the cause and shows no password."""

import sqlite3

import sqlalchemy as sa

from graspkit.errors import StoreError
from graspkit.stores.failures import (
    StoreFullError,
    StoreLockedError,
    StoreReadOnlyError,
    StoreUnreachableError,
)

_SQLITE_CODES: dict[int, type[StoreError]] = {
    sqlite3.SQLITE_BUSY: StoreLockedError,
    sqlite3.SQLITE_LOCKED: StoreLockedError,
    sqlite3.SQLITE_PROTOCOL: StoreLockedError,
    sqlite3.SQLITE_FULL: StoreFullError,
    sqlite3.SQLITE_READONLY: StoreReadOnlyError,
    sqlite3.SQLITE_PERM: StoreReadOnlyError,
    sqlite3.SQLITE_CANTOPEN: StoreUnreachableError,
}
# PostgreSQL's SQLSTATE codes, or their classes of two characters.
_POSTGRES_CODES: dict[str, type[StoreError]] = {
    "55P03": StoreLockedError,  # lock_not_available
    "57014": StoreLockedError,  # query_canceled, as by statement_timeout
    "40": StoreLockedError,  # a deadlock or a serialization failure
    "53100": StoreFullError,  # disk_full
    "25006": StoreReadOnlyError,  # read_only_sql_transaction
    "42501": StoreReadOnlyError,  # insufficient_privilege
    "08": StoreUnreachableError,  # connection_exception
    "57": StoreUnreachableError,  # shut down, or starting
}
_WORDING: dict[type[StoreError], tuple[str, str]] = {
    StoreLockedError: ("is locked by another transaction", "Nothing was stored. Try again."),
    StoreFullError: ("is full", "Nothing was stored. Make room and try again."),
    StoreReadOnlyError: (
        "is read-only, or closed to this user",
        "Nothing was stored. Check the permissions, and that this is not a replica.",
    ),
    StoreUnreachableError: (
        "cannot be reached",
        "Check the URL, and that the server runs or the file's folder exists. Nothing was "
        "half-written, and an event is safe to send again with the same id.",
    ),
    StoreError: ("failed", "Nothing was half-written."),
}


def sqlstate(error: Exception) -> str | None:
    """PostgreSQL's code for the error, whichever driver reports it."""
    cause = getattr(error, "orig", None) or error
    return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)


def kind_of(error: Exception) -> type[StoreError]:
    if isinstance(error, sa.exc.TimeoutError):  # no connection came free in the pool
        return StoreLockedError
    cause = getattr(error, "orig", None) or error
    if isinstance(cause, sqlite3.Error):
        code = getattr(cause, "sqlite_errorcode", 0)  # none if Python could not decode a value
        return _SQLITE_CODES.get(code & 0xFF, StoreError)  # the rest of the code is detail
    if state := sqlstate(error):
        return _POSTGRES_CODES.get(state) or _POSTGRES_CODES.get(state[:2], StoreError)
    # With no code, it was not the server that spoke.
    names = {kind.__name__ for kind in type(cause).__mro__}
    return StoreUnreachableError if names & {"OperationalError", "InterfaceError"} else StoreError


def translated(error: Exception, url: sa.URL) -> StoreError:
    kind = kind_of(error)
    condition, advice = _WORDING[kind]
    said = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    return kind(f"The database {shown(url)} {condition} ({said}). {advice}")


def shown(url: sa.URL) -> str:
    """The URL without its user and options, either of which may hold a secret."""
    bare = sa.URL.create(url.get_backend_name(), host=url.host, port=url.port)
    return f"{bare}/{url.database or ''}"
