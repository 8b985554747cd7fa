"""The feed of transitions and exam results, which are stored in the transaction that causes them.

A cursor is a row's position. SQLite has one writer at a time, so rows are committed in the order of
insertion. On PostgreSQL, an earlier row may be committed later, and a reader could miss it. So
there writers leave the position empty. Readers, one at a time, give positions to the rows that have
been committed.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from zlib import crc32

from graspkit.mastery.machine import Basis, MasteryState
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.stores.cohorts import TransitionPage
from graspkit.stores.sql.connection import Connection, Row

_COLUMNS = "learner, concept, from_state, to_state, at, basis"


def add(connection: Connection, course: str, entries: Iterable[Transition | ExamUpdate]) -> None:
    rows = [(course, *_row(entry)) for entry in entries]
    connection.insert("{transitions}", f"course, {_COLUMNS}, earned, exam", rows)


def page(
    connection: Connection, course: str, after: int, limit: int, schema_version: int
) -> TransitionPage:
    """Read a page of the feed. On PostgreSQL, this needs a write transaction."""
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
    added = "earned, exam" if schema_version >= 3 else "NULL, NULL"
    sql = f"""SELECT position, {_COLUMNS}, {added} FROM {{transitions}}
        WHERE course = :course AND position > :after ORDER BY position LIMIT :size"""
    rows = connection.run(sql, course=course, after=after, size=limit)
    return TransitionPage.of([_entry(*row[1:]) for row in rows], rows[-1][0] if rows else after)


def trim(connection: Connection, course: str, through: int) -> int:
    where = "FROM {transitions} WHERE course = :course AND position <= :through"
    ((count,),) = connection.run(f"SELECT count(*) {where}", course=course, through=through)
    connection.queue(f"DELETE {where}", course=course, through=through)
    return int(count)


def _row(entry: Transition | ExamUpdate) -> Row:
    at = entry.at.isoformat()
    if isinstance(entry, ExamUpdate):
        exam = json.dumps([entry.section, entry.passed, entry.score, entry.sittings])
        return entry.learner, "", "", "", at, None, None, exam
    states, basis = (entry.from_state.value, entry.to_state.value), entry.basis
    return entry.learner, entry.concept, *states, at, basis and basis.value, entry.earned, None


def _entry(
    learner: str,
    concept: str,
    old: str,
    new: str,
    at: str,
    basis: str | None,
    earned: bool | None,
    exam: str | None,
) -> Transition | ExamUpdate:
    time = datetime.fromisoformat(at)
    if exam is not None:
        section, passed, score, sittings = json.loads(exam)
        return ExamUpdate(learner, section, passed, score, sittings, time)
    # Under schema version 2, a concept was earned while it had a claim.
    is_earned = basis is not None if earned is None else bool(earned)
    rests_on = Basis(basis) if basis else None
    return Transition(
        learner, concept, MasteryState(old), MasteryState(new), time, rests_on, is_earned
    )
