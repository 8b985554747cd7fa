"""One store for SQLite and PostgreSQL. `store` is the way in.

- Connections: `database` and `pool` give the store's own, and `joined` the caller's. `connection`
  runs SQL on them. `schema` makes the tables.
- The log: `queries` reads and adds events, and `loader` turns them into states.
- A write: `writing` locks learners and gives out each one's `journal`. Then `saving` stores all
  that follows from the new events.
- What follows from the log: `concept_rows` holds states, `builds` says which of the `versions` of a
  course they are good for, and `feed` announces their changes.
"""

from graspkit.stores.sql.store import SqlStore

__all__ = ["SqlStore"]
