"""Keeps events and states: in memory, or in SQLite or PostgreSQL."""

from typing import TYPE_CHECKING, Any

from graspkit.errors import needs_extra
from graspkit.practice.journal import Journal, ListJournal
from graspkit.stores.base import Store
from graspkit.stores.memory import MemoryStore

if TYPE_CHECKING:
    from graspkit.stores.sql import SqlStore

__all__ = ["Journal", "ListJournal", "MemoryStore", "SqlStore", "Store", "open_store"]


def open_store(store: Any = None) -> Store:
    """Make a store from a database URL or a SQLAlchemy engine. None gives a `MemoryStore`.

    Args:
        store: Any of those, or a `Store`, which is returned as it is.

    Raises:
        InputError: It is none of them.
        MissingExtraError: A database needs the `sql` or `postgres` extra.
    """
    if store is None:
        return MemoryStore()
    return store if isinstance(store, Store) else _sql_store()(store)


def _sql_store() -> "type[SqlStore]":
    with needs_extra("sql", "The SQL store"):
        from graspkit.stores.sql import SqlStore
    return SqlStore


def __getattr__(name: str) -> Any:
    if name == "SqlStore":
        return _sql_store()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
