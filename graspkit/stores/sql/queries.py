"""Every statement on events and snapshots, each built once.

A question about one learner has a statement of its own, whose plan is sure to use the index. A
question about many passes them as one JSON object, so their number changes no statement.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from graspkit.stores.sql.rows import Row
from graspkit.stores.sql.tables import Tables

# Per learner and course: enough for the old and new workers of a deploy, and for a roll-back.
KEPT_SNAPSHOTS = 3
_COPY_FROM = 8  # rows


def _as_pairs(pairs: Mapping[str, int] | Sequence[tuple[str, str]]) -> dict[str, str]:
    return {"pairs": json.dumps(pairs, ensure_ascii=False)}


class _Lookup:
    """A query of the parameters `learner` and `number`, and the same for many such pairs."""

    def __init__(self, one: sa.Executable, many: sa.Executable) -> None:
        self._one, self._many = one, many

    def __call__(
        self, connection: sa.Connection, wanted: Mapping[str, int], **given: str
    ) -> Sequence[Row]:
        if len(wanted) > 1:
            return connection.execute(self._many, _as_pairs(wanted) | given).all()
        for learner, number in wanted.items():
            pair = {"learner": learner, "number": number, **given}
            return connection.execute(self._one, pair).all()
        return ()


class Queries:
    def __init__(self, tables: Tables, dialect_name: str) -> None:
        self._tables = tables
        events, snapshots = tables.events, tables.snapshots
        learner = sa.bindparam("learner", type_=sa.Text)
        number = sa.bindparam("number", type_=sa.Integer)
        hers = events.c.learner == learner
        in_postgres = dialect_name == "postgresql"
        text = sa.bindparam("pairs", type_=sa.Text)
        pairs = (
            sa.func.json_each_text(sa.cast(text, sa.JSON))
            if in_postgres
            else sa.func.json_each(text)
        ).table_valued("key", "value")
        theirs = events.c.learner == pairs.c.key

        def last(column: sa.Column[Any], whose: sa.ColumnElement[bool]) -> Any:
            newest = sa.select(column).where(whose).order_by(events.c.number.desc())
            return newest.limit(sa.literal_column("1"))

        #: Rows of learner, and the number and stamp of their last event.
        self.ends = _Lookup(
            last(events.c.learner, hers).add_columns(events.c.number, events.c.stamp),
            sa.select(
                pairs.c.key,
                last(events.c.number, theirs).scalar_subquery(),
                last(events.c.stamp, theirs).scalar_subquery(),
            ),
        )
        #: Each learner's event rows from a number on, in order.
        self.tails = _Lookup(
            sa.select(events).where(hers, events.c.number >= number).order_by(events.c.number),
            sa.select(events)
            .where(theirs, events.c.number >= sa.cast(pairs.c.value, sa.Integer))
            .order_by(events.c.number),
        )
        #: Rows of learner, number, stamp and timeline, for the `fingerprint` given.
        saved = sa.select(*snapshots.c["learner", "number", "stamp", "timeline"]).where(
            snapshots.c.fingerprint == sa.bindparam("fingerprint")
        )
        self.snapshots = _Lookup(
            saved.where(snapshots.c.learner == learner),
            saved.where(snapshots.c.learner == pairs.c.key),
        )
        self._by_id = sa.select(events).where(hers, events.c.id == sa.bindparam("id"))
        if in_postgres:
            item = sa.func.json_array_elements(sa.cast(text, sa.JSON)).table_valued("value").c.value
            asked = sa.select(item.op("->>")(sa.text("0")), item.op("->>")(sa.text("1")))
        else:
            item = sa.func.json_each(text).table_valued("value").c.value
            asked = sa.select(
                sa.func.json_extract(item, "$[0]"), sa.func.json_extract(item, "$[1]")
            )
        self._by_ids = sa.select(events).where(sa.tuple_(events.c.learner, events.c.id).in_(asked))
        self._opened = sa.select(events.c.number).where(
            hers, events.c.opens == sa.bindparam("opens")
        )
        self._keys = sa.select(events.c.id, events.c.opens).where(hers)

        insert: Any = postgresql.insert if in_postgres else sqlite.insert
        save = insert(snapshots)
        self._save = save.on_conflict_do_update(
            index_elements=snapshots.primary_key,
            set_={name: save.excluded[name] for name in ("number", "stamp", "timeline")},
        )
        of_course = (snapshots.c.learner == learner, snapshots.c.course == sa.bindparam("course"))
        kept = sa.select(snapshots.c.fingerprint).where(*of_course).correlate(None)
        kept = kept.order_by(snapshots.c.number.desc()).limit(KEPT_SNAPSHOTS)
        self._prune = snapshots.delete().where(*of_course, snapshots.c.fingerprint.not_in(kept))

        # An update that never happens still locks the row, and leaves no dead one behind.
        self._lock = insert(tables.learners).on_conflict_do_update(
            index_elements=["learner"], set_={"learner": sa.text("''")}, where=sa.text("1 = 0")
        )
        # Every batch locks in one order, so two cannot deadlock. SQLite's grammar needs the WHERE.
        in_order = sa.select(pairs.c.key).where(sa.true()).order_by(pairs.c.key)
        self._lock_many = self._lock.from_select(["learner"], in_order)
        known = tables.learners.c.learner
        self._claim = sa.select(known).where(known == pairs.c.key).with_for_update(of=known)
        self._add = events.insert()
        self._plain: Any = postgresql.base.PGDialect if in_postgres else sqlite.base.SQLiteDialect
        self._compiled: dict[tuple[sa.Insert, str], str] = {}

    def lock(self, connection: sa.Connection, learners: Collection[str]) -> None:
        """Hold these learners until the transaction ends."""
        if len(learners) == 1:
            self._insert(connection, self._lock, [tuple(learners)])
        else:
            connection.execute(self._lock_many, _as_pairs(dict.fromkeys(learners, 0)))

    def refuse_erased(self, connection: sa.Connection, learners: Collection[str]) -> None:
        """Fail if the transaction still sees a learner whom another has erased since it began.

        Above READ COMMITTED, PostgreSQL refuses to lock such a row. `lock` just inserts a new one.
        """
        connection.execute(self._claim, _as_pairs(dict.fromkeys(learners, 0))).close()

    def find(self, connection: sa.Connection, learner: str, event_id: str) -> Row | None:
        return connection.execute(self._by_id, {"learner": learner, "id": event_id}).first()

    def find_many(self, connection: sa.Connection, ids: Sequence[tuple[str, str]]) -> Sequence[Row]:
        """The event rows there are for these pairs of learner and event id."""
        return connection.execute(self._by_ids, _as_pairs(ids)).all()

    def is_opened(self, connection: sa.Connection, learner: str, digest: bytes) -> bool:
        return connection.scalar(self._opened, {"learner": learner, "opens": digest}) is not None

    def keys(self, connection: sa.Connection, learner: str) -> Sequence[Row]:
        """The id of each of a learner's events, and the opportunity it opens."""
        return connection.execute(self._keys, {"learner": learner}).all()

    def add(self, connection: sa.Connection, rows: list[Any]) -> None:
        dialect = connection.dialect
        if len(rows) < _COPY_FROM or dialect.driver != "psycopg" or dialect.is_async:
            self._insert(connection, self._add, rows)
            return
        driver: Any = connection.connection.driver_connection
        table = dialect.identifier_preparer.format_table(self._tables.events)
        with driver.cursor() as cursor, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def save(self, connection: sa.Connection, snapshots: Sequence[Mapping[str, Any]]) -> None:
        connection.execute(self._save, snapshots)

    def prune(self, connection: sa.Connection, learners: Sequence[str], course: str) -> None:
        """Drop the snapshots that versions of a course long gone have left."""
        connection.execute(self._prune, [{"learner": name, "course": course} for name in learners])

    def learners(
        self, connection: sa.Connection, courses: Collection[str], problem: str | None
    ) -> Sequence[str]:
        events, learner = self._tables.events, self._tables.learners.c.learner
        match = sa.exists().where(events.c.learner == learner, events.c.course.in_(list(courses)))
        if problem is not None:
            match = match.where(events.c.problem == problem)
        return connection.scalars(sa.select(learner).where(match).order_by(learner)).all()

    def page(self, connection: sa.Connection, after: Row, size: int) -> Sequence[Row]:
        """The event rows that follow a learner and number."""
        events = self._tables.events
        order = (events.c.learner, events.c.number)
        following = sa.select(events).where(sa.tuple_(*order) > tuple(after))
        return connection.execute(following.order_by(*order).limit(size)).all()

    def erase(self, connection: sa.Connection, learner: str) -> int:
        tables = self._tables
        counts = [
            connection.execute(table.delete().where(table.c.learner == learner)).rowcount
            for table in (tables.events, tables.snapshots, tables.learners)
        ]
        return counts[0]

    def _insert(self, connection: sa.Connection, insert: sa.Insert, rows: list[Any]) -> None:
        """Every write comes through here, so it skips SQLAlchemy's work on each value."""
        style = connection.dialect.paramstyle
        if (sql := self._compiled.get((insert, style))) is None:
            positional = self._plain(paramstyle="format" if style == "pyformat" else style)
            sql = self._compiled[insert, style] = str(insert.compile(dialect=positional))
        connection.exec_driver_sql(sql, rows)
