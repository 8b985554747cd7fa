"""One store for SQLite and PostgreSQL.

`store` is the way in. It takes a `connection` from `database` (or `joined`, for the caller's own
transaction), loads states and collects new events with `journal`, and reaches the tables of
`schema` through `queries`.
"""

from graspkit.stores.sql.store import SqlStore

__all__ = ["SqlStore"]
