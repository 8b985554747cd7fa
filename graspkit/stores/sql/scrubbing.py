"""Removes what SQLite's files keep of deleted rows: freed space, stray copies and the log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

from graspkit.stores.failures import StoreLockedError
from graspkit.stores.sql.database import Database
from graspkit.stores.sql.tables import Tables

# Rebuilding a file holds up its writers, for a fraction of a second at this size.
MAX_REBUILT_BYTES = 32 * 2**20


@contextmanager
def overwriting(connection: sa.Connection) -> Iterator[None]:
    """Have SQLite zero what the block deletes, and leave the connection set as it was."""
    if connection.dialect.name != "sqlite":
        yield
        return
    before = connection.exec_driver_sql("PRAGMA secure_delete").scalar_one()
    connection.exec_driver_sql("PRAGMA secure_delete = ON").close()
    try:
        yield
    finally:
        setting = ("OFF", "ON", "FAST")[before]
        connection.exec_driver_sql(f"PRAGMA secure_delete = {setting}").close()


def scrub(database: Database) -> None:
    """Call once the deletion is committed."""
    if not database.is_sqlite:
        return
    deadline = time.monotonic() + database.timeout
    try:
        if database.owned:
            database.maintain(partial(_rebuild, database.tables))
        while not database.maintain(_empty_log):
            if time.monotonic() > deadline:
                raise StoreLockedError
            time.sleep(0.005)
    except StoreLockedError:
        raise StoreLockedError(
            "The rows are deleted, but another connection's open transaction keeps old copies of "
            "them in SQLite's files. Erase again once it has ended."
        ) from None


def _rebuild(tables: Tables, connection: sa.Connection) -> None:
    """Splitting a page can leave a copy of a row in unused space, which no deletion reaches."""
    size = connection.exec_driver_sql(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).scalar_one()
    # VACUUM may renumber the rows of other people's tables.
    all_ours = set(sa.inspect(connection).get_table_names()) == set(tables.metadata.tables)
    if all_ours and size <= MAX_REBUILT_BYTES:
        connection.exec_driver_sql("VACUUM")


def _empty_log(connection: sa.Connection) -> bool:
    driver: Any = connection.connection.driver_connection  # an engine's hooks might say BEGIN
    busy, _, _ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
