"""The table of each learner's state on each concept, and the queries on it.

Rows belong to a fingerprint, so that two versions of a course can be served side by side. The
`enrolments` table has a row for each learner and each course that their events bear on, which
lists the fingerprints whose rows hold all of those events. A write leaves only its own in the list.
A learner is stale for a fold if any of its courses lacks its fingerprint.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from math import inf
from typing import NamedTuple

from graspkit.mastery import machine
from graspkit.mastery.tracer import to_datetime
from graspkit.practice.fold import Fold, LearnerState
from graspkit.stores.cohorts import CohortQuery, ConceptRow
from graspkit.stores.sql.connection import Connection, Row
from graspkit.stores.sql.queries import KEPT_VERSIONS, for_each, unplanned

_KEY = "learner, fingerprint, concept"
_FACTS = (
    "course, mastery_state, p_learned, consecutive_correct, total_attempts, last_attempt_at, "
    "review_due_at, basis, wheel_spinning"
)
_STALE = """FROM {enrolments}
    WHERE course IN (SELECT key FROM {courses}) AND fingerprints NOT LIKE :pattern"""
# A count is looked up for each learner. Given a join, PostgreSQL may scan everyone for each page.
_STALE_OF_ASKED = f"FROM {{asked}} WHERE (SELECT count(*) {_STALE} AND learner = asked.key) > 0"


class Change(NamedTuple):
    """A locked learner's new state, and how it came about."""

    state: LearnerState
    enrolments: Mapping[str, str]  # as they were: by course, fingerprints with spaces between
    courses: Collection[str] = ()  # those that the new events bear on
    concepts: Collection[int] = ()  # those whose records the new events changed


def save(connection: Connection, fold: Fold, changes: Iterable[Change]) -> None:
    """Make these learners' rows current for the fold, and delete those that no longer are."""
    mine, enrolments = fold.fingerprint, []
    fresh: list[Row] = []
    changed: list[Row] = []
    obsolete: defaultdict[str, list[str]] = defaultdict(list)  # learners, by fingerprint
    for state, before, courses, concepts in changes:
        records = state.knowledge.records
        old = {course: fingerprints.split() for course, fingerprints in before.items()}
        new = old | {course: list[str]() for course in courses}
        for course in new.keys() & fold.catalog.courses:
            if mine not in new[course]:
                new[course] = [mine, *new[course]][:KEPT_VERSIONS]
        enrolments += [(state.learner, c, " ".join(new[c])) for c in new if new[c] != old.get(c)]
        dropped = {one for course in old for one in old[course] if one not in new[course]}
        listed = [mine in old[course] for course in old.keys() & fold.catalog.courses]
        was_current = bool(listed) and all(listed)
        # A void can leave a concept with no record. Then, too, all rows are written afresh.
        if not was_current or any(concept not in records for concept in concepts):
            dropped.add(mine)
        for fingerprint in dropped:
            obsolete[fingerprint].append(state.learner)
        if mine in dropped:
            fresh += [_row(connection, fold, state, concept) for concept in records]
        else:
            changed += [_row(connection, fold, state, concept) for concept in concepts]
    for fingerprint, learners in obsolete.items():
        sql = f"""DELETE FROM {{concept_states}} WHERE learner IN (SELECT key FROM {{asked}})
            AND {unplanned("fingerprint = :fingerprint")}"""
        for_each(connection, sql, learners, fingerprint=fingerprint)
    connection.insert("{concept_states}", f"{_KEY}, {_FACTS}", fresh)
    connection.upsert("{concept_states}", _KEY, _FACTS, changed)
    connection.upsert("{enrolments}", "learner, course", "fingerprints", enrolments)


def stale(connection: Connection, fold: Fold, learners: Collection[str] | None) -> list[str]:
    """Of these learners, or of everyone, those whose rows are stale."""
    if learners is None:
        rows = connection.run(f"SELECT DISTINCT learner {_STALE}", **_of(fold))
    else:
        rows = for_each(connection, f"SELECT key {_STALE_OF_ASKED}", learners, **_of(fold))
    return [learner for (learner,) in rows]


def candidates(connection: Connection, fold: Fold, query: CohortQuery) -> list[str]:
    """Everyone who has a row that the query asks for, or who may have, being stale."""
    sql = f"""SELECT learner FROM {{concept_states}}
        WHERE fingerprint = :fingerprint AND {_condition(query)} UNION SELECT learner {_STALE}"""
    rows = connection.run(sql, **_of(fold), due_by=connection.time(query.due_by))
    return [learner for (learner,) in rows]


def select(
    connection: Connection, fold: Fold, query: CohortQuery, learners: Sequence[str]
) -> tuple[Iterator[ConceptRow], set[str]]:
    """These learners' rows in order, and those learners who are stale.

    One statement gives both, so that a write in between cannot hide a learner from it.
    """
    wanted = unplanned(f"fingerprint = :fingerprint AND {_condition(query)}")
    sql = f"""SELECT learner, concept, {{review_due_at}}, p_learned, total_attempts
        FROM {{asked}} CROSS JOIN {{concept_states}} WHERE learner = asked.key AND {wanted}
        UNION ALL SELECT key, NULL, NULL, NULL, NULL {_STALE_OF_ASKED} ORDER BY 1, 2"""
    due_by = connection.time(query.due_by)
    found = for_each(connection, sql, learners, **_of(fold), due_by=due_by)
    behind = {row[0] for row in found if row[1] is None}
    read = datetime.fromisoformat if connection.is_sqlite else _from_seconds
    rows = (
        ConceptRow(learner, concept, None if due is None else read(due), p_learned, attempts)
        for learner, concept, due, p_learned, attempts in found
        if learner not in behind and (query.concepts is None or concept in query.concepts)
    )
    return rows, behind


def _from_seconds(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _of(fold: Fold) -> dict[str, str]:
    courses = json.dumps(dict.fromkeys(fold.catalog.courses))
    return {"fingerprint": fold.fingerprint, "pattern": f"%{fold.fingerprint}%", "courses": courses}


def _condition(query: CohortQuery) -> str:
    return "wheel_spinning" if query.due_by is None else "review_due_at <= :due_by"


def _row(connection: Connection, fold: Fold, state: LearnerState, concept: int) -> Row:
    record, named = state.knowledge.records[concept], fold.catalog.concepts[concept]
    basis = machine.basis(record)
    return (
        state.learner,
        fold.fingerprint,
        named.id,
        named.course,
        machine.state_at(record, -inf).value,
        machine.p_learned(record),
        record.streak,
        record.attempts,
        connection.time(to_datetime(record.last_at)),
        connection.time(to_datetime(machine.review_due(record))),
        basis and basis.value,
        machine.is_wheel_spinning(record, fold.tracer.rules[concept]),
    )
