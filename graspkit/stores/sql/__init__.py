"""One store for SQLite and PostgreSQL, on SQLAlchemy Core.

`store` is the way in. It takes transactions from `database` (or `joined`, for the caller's own),
brings states up to date with `loading`, collects new events in a `journal`, and reaches the
`tables` only through `queries`.
"""

from graspkit.stores.sql.store import SqlStore

__all__ = ["SqlStore"]
