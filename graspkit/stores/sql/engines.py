"""The engine that a store makes for itself from a URL. A caller's own is used as it is."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from graspkit.errors import InputError, needs_extra

POOL_SIZE = 8
# SQLite polls a lock ever more slowly, so a long wait loses to every newcomer. Short waits, which
# `Database` repeats, give each process a fair chance.
_SQLITE_WAIT = 0.1
_EXAMPLES = "'sqlite:///tutor.db' or 'postgresql://user:password@host/database'"


def read_url(given: object) -> sa.URL:
    """Errors never quote the URL, as one that cannot be parsed has no password to mask."""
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
    check_backend(url.get_backend_name())
    if url.get_backend_name() == "sqlite" and (url.host or url.username):
        raise InputError("A SQLite URL has three slashes before its path: 'sqlite:///tutor.db'.")
    return url


def check_backend(name: str) -> None:
    if name not in ("sqlite", "postgresql"):
        raise InputError(f"The SQL store runs on SQLite and PostgreSQL, not on {name!r}.")


def make_engine(url: sa.URL, timeout: float) -> sa.Engine:
    if url.drivername == "postgresql+psycopg":
        with needs_extra("postgres", "A PostgreSQL store"):
            return _postgres(url, timeout)
    with suppress(sa.exc.NoSuchModuleError, ImportError):  # no extra brings another driver
        if not url.get_dialect().is_async:
            return (_sqlite if url.get_backend_name() == "sqlite" else _postgres)(url, timeout)
    raise InputError(
        f"The store cannot use the driver {url.drivername!r}. Leave it out of the URL, as in "
        f"{_EXAMPLES}. AsyncTutor takes the same URLs."
    )


def _sqlite(url: sa.URL, timeout: float) -> sa.Engine:
    in_memory = url.database in (None, "", ":memory:", "file::memory:") or (
        url.query.get("mode") == "memory"
    )
    pool: dict[str, Any] = (
        {"poolclass": sa.StaticPool} if in_memory else {"pool_size": POOL_SIZE, "max_overflow": -1}
    )
    options = {"timeout": min(timeout, _SQLITE_WAIT), "check_same_thread": False}
    engine = sa.create_engine(url, connect_args=options, hide_parameters=True, **pool)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_READONLY:  # that can still be read
                raise

    return engine


def _postgres(url: sa.URL, timeout: float) -> sa.Engine:
    defaults = {
        "client_encoding": "utf8",
        "connect_timeout": str(math.ceil(timeout)),
        # Without these, a server that vanishes is waited for as long as TCP likes: hours.
        "keepalives_idle": str(math.ceil(timeout)),
        "keepalives_interval": "5",
        "keepalives_count": "3",
        "tcp_user_timeout": "60000",
    }
    return sa.create_engine(
        url.set(query={**defaults, **url.query}),
        isolation_level="AUTOCOMMIT",  # `Database` says BEGIN itself
        pool_size=POOL_SIZE,
        max_overflow=0,
        hide_parameters=True,
    )


@contextmanager
def no_prepared_statements(connection: sa.Connection) -> Iterator[None]:
    """Keep the driver from naming statements in the block, and then leave it as it was.

    A pooler shares each server session among clients, whose drivers all count names from zero. A
    name that one gave to a SELECT may then run another's DELETE.
    """
    target: Any = connection.connection.driver_connection
    settings: dict[str, object] = {}
    if connection.dialect.driver == "psycopg":
        settings = {"prepare_threshold": None}
    elif connection.dialect.driver == "asyncpg":  # SQLAlchemy has these only as connect options
        target = connection.connection.dbapi_connection
        settings = {"_prepared_statement_cache": None, "_prepared_statement_name_func": str}
    before = {name: getattr(target, name) for name in settings}
    for name, value in settings.items():
        setattr(target, name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            setattr(target, name, value)
