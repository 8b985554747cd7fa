"""Opens the store in a database that exists. A mistyped URL must not leave a new one behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from graspkit.errors import DataError, needs_extra
from graspkit.stores import Store, open_store
from graspkit.stores.sql.engines import read_url
from graspkit.stores.sql.tables import Tables
from graspkit.stores.sql.translation import shown

_TIMEOUT = {"postgresql": {"connect_timeout": 15}}


@contextmanager
def existing_store(database: "str | Path | sa.URL | sa.Engine") -> Iterator[tuple[str, Store]]:
    """The store, with a name for it that shows no password. A path is of a SQLite file."""
    if isinstance(database, Path):
        database = sa.URL.create("sqlite", database=str(database))
    url = database.url if isinstance(database, sa.Engine) else read_url(database)
    name = shown(url)
    if not _has_events(database if isinstance(database, sa.Engine) else url, name):
        raise DataError(
            f"{name} holds no graspkit store. Check the URL; for a store with its own prefix or "
            "schema, pass the SqlStore."
        )
    store = open_store(database)
    try:
        yield name, store
    finally:
        store.close()


def _has_events(database: sa.URL | sa.Engine, name: str) -> bool:
    if isinstance(database, sa.URL):
        backend = database.get_backend_name()
        if (
            backend == "sqlite"
            and not Path((database.database or "").removeprefix("file:")).is_file()
        ):
            return False
        with needs_extra("postgres", "A PostgreSQL store"):
            engine = sa.create_engine(
                database, poolclass=sa.NullPool, connect_args=_TIMEOUT.get(backend, {})
            )
    else:
        engine = database
    try:
        return sa.inspect(engine).has_table(Tables("graspkit_", None).events.name)
    except sa.exc.DBAPIError as error:
        raise DataError(f"Cannot read {name}: {str(error.orig).strip()}") from None
