"""The feed of transitions, which are stored in the transaction of the events that cause them.

A cursor is a position. On SQLite writers take turns, so the order of insertion is that of commits.
On PostgreSQL it is not: a reader could pass a row that commits later. So writers leave the position
empty, and readers, one at a time, number the rows that have been committed.
"""

from collections.abc import Iterable
from datetime import datetime
from zlib import crc32

from graspkit.mastery.machine import Basis, MasteryState
from graspkit.mastery.tracer import Transition
from graspkit.stores.cohorts import TransitionPage
from graspkit.stores.sql.connection import Connection

_COLUMNS = "learner, concept, from_state, to_state, at, basis"


def add(connection: Connection, course: str, transitions: Iterable[Transition]) -> None:
    rows = [
        (
            course,
            one.learner,
            one.concept,
            one.from_state.value,
            one.to_state.value,
            one.at.isoformat(),
            one.basis and one.basis.value,
        )
        for one in transitions
    ]
    connection.insert("{transitions}", f"course, {_COLUMNS}", rows)


def page(connection: Connection, course: str, after: int, limit: int) -> TransitionPage:
    """On PostgreSQL, this needs a write transaction."""
    if not connection.is_sqlite:
        connection.queue(f"SELECT pg_advisory_xact_lock({crc32(f'graspkit {course}'.encode())})")
        # A sequence is not rolled back, so no position that a reader has seen is given again.
        connection.queue(
            """WITH numbered AS MATERIALIZED (
                SELECT id, nextval(pg_get_serial_sequence('{transitions}', 'id')) AS position FROM (
                    SELECT id FROM {transitions} WHERE course = :course AND position IS NULL
                    ORDER BY position, id LIMIT :size) AS waiting)
            UPDATE {transitions} AS feed SET position = numbered.position
            FROM numbered WHERE feed.id = numbered.id""",
            course=course,
            size=limit,
        )
    sql = f"""SELECT position, {_COLUMNS} FROM {{transitions}}
        WHERE course = :course AND position > :after ORDER BY position LIMIT :size"""
    rows = connection.run(sql, course=course, after=after, size=limit)
    transitions = tuple(
        Transition(
            learner,
            concept,
            MasteryState(old),
            MasteryState(new),
            datetime.fromisoformat(at),
            basis and Basis(basis),
        )
        for _, learner, concept, old, new, at, basis in rows
    )
    return TransitionPage(transitions, rows[-1][0] if rows else after)


def trim(connection: Connection, course: str, through: int) -> int:
    where = "FROM {transitions} WHERE course = :course AND position <= :through"
    ((count,),) = connection.run(f"SELECT count(*) {where}", course=course, through=through)
    connection.queue(f"DELETE {where}", course=course, through=through)
    return int(count)
