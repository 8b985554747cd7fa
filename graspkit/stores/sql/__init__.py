"""One store for SQLite and PostgreSQL. Start reading at `store`.

- Connections: `database` and `pool` give the store's own, and `joined` the caller's. `connection`
  runs SQL on them. `schema` makes the tables.
- The log: `queries` reads and adds events, and `loader` turns them into states.
- A write: `writing` locks learners and gives each a `journal`. Then `saving` stores all that the
  new events have changed.
- Stored states: `concept_rows` holds them, `builds` says which `versions` of a course they are
  valid for, and `feed` announces their changes.

docs/architecture.md explains snapshots, and the two layers of rows.
"""

from graspkit.stores.sql.store import SqlStore

__all__ = ["SqlStore"]
