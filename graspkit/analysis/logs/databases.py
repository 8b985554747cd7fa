"""Opens the store in a database that exists. A mistyped URL must not leave a new one behind."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from graspkit.core.sql import SqlStore, StoreVersionError, read_url, shown
from graspkit.errors import DataError, StoreError


@contextmanager
def existing_store(database: "str | Path | sa.URL | sa.Engine") -> Iterator[tuple[str, SqlStore]]:
    """The store, with a name for it that shows no password. A path is of a SQLite file."""
    if isinstance(database, Path):
        database = sa.URL.create("sqlite", database=str(database))
    url = database.url if isinstance(database, sa.Engine) else read_url(database)
    name, path = shown(url), Path((url.database or "").removeprefix("file:"))
    is_file = url.get_backend_name() == "sqlite" and not isinstance(database, sa.Engine)
    with closing(SqlStore(database)) as store:
        try:
            has_tables = (not is_file or path.is_file()) and store.schema_version() > 0
        except StoreVersionError:
            raise
        except StoreError as error:
            raise DataError(f"Cannot read {name}: {error}") from None
        if not has_tables:
            raise DataError(
                f"{name} holds no graspkit store. Check the URL; for a store with its own prefix "
                "or schema, pass the SqlStore."
            )
        yield name, store
