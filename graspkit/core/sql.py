"""The part of `graspkit.core` that needs the `sql` extra."""

from graspkit.stores import SqlStore
from graspkit.stores.failures import StoreVersionError
from graspkit.stores.sql.database import read_url, shown

__all__ = [
    "SqlStore",
    "StoreVersionError",
    "read_url",
    "shown",
]
