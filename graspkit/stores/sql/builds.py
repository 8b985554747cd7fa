"""Records which versions of a course a learner's concept rows are valid for.

A learner has one `Build` for each course or academy. It names the announced layer of rows, which is
what the feed last reported. It may also name a spare layer that was built for another version. A
learner is stale for a fold if the fold can use neither layer.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import attrs

from graspkit.assessment.exams import ExamStanding
from graspkit.practice.fold import Fold
from graspkit.practice.rulebook import Changes
from graspkit.practice.stuck import StuckReason
from graspkit.stores.cohorts import CohortQuery, ConceptRow
from graspkit.stores.sql import queries
from graspkit.stores.sql.concept_rows import time_reader
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.queries import End, for_each, unplanned
from graspkit.stores.sql.versions import LIVE, OLD_ANSWERS, Usable, as_keys, scope_of


class Build(NamedTuple):
    """The versions that one learner's two layers of rows are valid for.

    A version is None if its layer does not include all the learner's events.
    """

    version: str | None = None
    layer: int = 0
    spare_version: str | None = None
    spare_layer: int = 0  # the same as `layer` if both versions give the same rows
    courses: str = "[]"  # JSON: the courses whose events the rows follow from
    unknown: str | None = None  # JSON: concepts that the events name and a version lacked
    exams: str = "{}"  # JSON: the standings that the feed has announced
    exam_ends_at: float | None = None

    def standings(self) -> dict[str, ExamStanding]:
        return {section: ExamStanding(*each) for section, each in json.loads(self.exams).items()}

    def with_standings(self, standings: dict[str, ExamStanding]) -> "Build":
        rows = {section: attrs.astuple(each) for section, each in standings.items()}
        return self._replace(exams=json.dumps(rows))

    def unknown_names(self) -> set[str]:
        return set(json.loads(self.unknown or "[]"))


class Head(NamedTuple):
    """The facts about a learner that a write reads first."""

    end: End
    builds: dict[str, Build]  # by scope
    enrolled: set[str]  # courses
    live: str | None  # the live version
    # Event ids and opportunity digests that were looked for, and are not in the log.
    absent: set[str | bytes]

    def matches(self, other: "Head") -> bool:
        """Whether nothing was stored for the learner between the two."""
        return self.end == other.end and self.builds == other.builds


_COLUMNS = ", ".join(Build._fields)
_IS_USABLE = """(# IN (SELECT key FROM {same})
    OR unknown IS NULL AND # IN (SELECT key FROM {grown}))"""
# The layer that a fold can read, or NULL.
_LAYER = f"""CASE WHEN {_IS_USABLE.replace("#", "version")} THEN layer
    WHEN {_IS_USABLE.replace("#", "spare_version")} THEN spare_layer END"""
_ENROLLED = "FROM {enrolments} AS enrolled WHERE course IN (SELECT key FROM {courses})"


def heads(
    connection: Connection,
    fold: Fold,
    learners: Collection[str],
    event_id: str = "",
    opens: bytes = b"",
) -> dict[str, Head]:
    """Read the `Head` of each learner.

    To save a round trip, the same statement looks for `event_id` and for the opportunity digest
    `opens`, if they are given.
    """
    has_id = f"EXISTS (SELECT 1 {queries.OF_ASKED} AND id = :id)" if event_id else "FALSE"
    is_open = f"EXISTS (SELECT 1 {queries.OF_ASKED} AND opens = :opens)" if opens else "FALSE"
    sql = f"""SELECT key, {queries.END}, {has_id}, {is_open}, {LIVE}, (
        SELECT CAST({{array_of}}(course) AS TEXT) FROM {{enrolments}} WHERE learner = asked.key),
        scope, {_COLUMNS} FROM {{asked}} LEFT JOIN {{builds}} ON learner = asked.key"""
    rows = for_each(connection, sql, learners, id=event_id, opens=opens, scope=scope_of(fold))
    found: dict[str, Head] = {}
    for learner, end, has_id, is_open, live, enrolled, scope, *build in rows:
        if learner not in found:
            keys: dict[str | bytes, object] = {event_id: has_id, opens: is_open}
            absent = {key for key, is_stored in keys.items() if not is_stored}
            courses = set(json.loads(enrolled or "[]"))
            found[learner] = Head(End.parse(end), {}, courses, live, absent)
        if scope is not None:
            found[learner].builds[scope] = Build(*build)
    return found


def save(connection: Connection, builds: Mapping[tuple[str, str], Build]) -> None:
    """Store builds, which are given by learner and scope."""
    rows = [(*key, *build) for key, build in builds.items()]
    connection.upsert("{builds}", "learner, scope", _COLUMNS, rows)


def stale(
    connection: Connection,
    fold: Fold,
    usable: Usable,
    learners: Collection[str] | None,
    *,
    or_unannounced: bool = False,
) -> list[str]:
    """The learners who have no rows that the fold can use.

    If `learners` is None, everyone is checked. `or_unannounced` adds those whose usable rows are
    not the ones that the feed has announced.
    """
    is_good = f"{_LAYER} = layer" if or_unannounced else f"{_LAYER} IS NOT NULL"
    values = _values(fold, usable)
    if learners is None:
        rows = connection.run(f"SELECT DISTINCT learner {_stale(is_good)}", **values)
    else:
        # This uses a subquery for each learner. With a join, PostgreSQL may scan the whole table.
        sql = f"""SELECT key FROM {{asked}}
            WHERE (SELECT count(*) {_ENROLLED} AND learner = asked.key) > 0
            AND NOT coalesce({_of_asked(is_good)}, FALSE)"""
        rows = for_each(connection, sql, learners, **values)
    return [learner for (learner,) in rows]


def affected(connection: Connection, fold: Fold, learners: list[str], changes: Changes) -> set[str]:
    """Those of these learners who have met a concept or a problem that has changed."""
    found: set[str] = set()
    in_rows = """FROM {concept_rows} WHERE mastery_state IS NOT NULL
        AND coalesce(scope = :scope AND concept IN (SELECT key FROM {names}), FALSE)"""
    problems = {problem for _, problem in changes.problems}
    for source, names in ((in_rows, changes.concepts), (OLD_ANSWERS, problems)):
        sql = f"""SELECT key FROM {{asked}}
            WHERE (SELECT count(*) {source} AND learner = asked.key) > 0"""
        values = {"scope": scope_of(fold), "names": as_keys(names)}
        found.update(row[0] for row in for_each(connection, sql, names and learners, **values))
    return found


def out_of_time(connection: Connection, fold: Fold, now: datetime) -> list[str]:
    """The learners whose exam has run out of time, and has no result yet."""
    sql = "SELECT learner FROM {builds} WHERE scope = :scope AND exam_ends_at < :now"
    return sorted(row[0] for row in connection.run(sql, scope=scope_of(fold), now=now.timestamp()))


def candidates(connection: Connection, fold: Fold, query: CohortQuery, usable: Usable) -> list[str]:
    """Everyone who has a row that the query asks for in any layer, or who is stale."""
    sql = f"""SELECT learner FROM {{concept_rows}} WHERE scope = :scope AND {_condition(query)}
        UNION SELECT learner {_stale(f"{_LAYER} IS NOT NULL")}"""
    rows = connection.run(sql, **_values(fold, usable), due_by=connection.time(query.due_by))
    return [learner for (learner,) in rows]


def select(
    connection: Connection, fold: Fold, query: CohortQuery, usable: Usable, learners: Sequence[str]
) -> tuple[Iterator[ConceptRow], set[str]]:
    """Return these learners' rows in order, and the learners who have no usable layer.

    One statement gives both, so that a write between two statements cannot hide a learner. The
    LIMIT removes no row. It makes the database look up the layer once for each learner, and not
    once for each row.
    """
    is_shown = """CASE WHEN own.layer = chosen.layer THEN TRUE WHEN chosen.layer = 1 THEN (
        SELECT count(*) FROM {concept_rows} WHERE learner = own.learner AND scope = own.scope
        AND concept = own.concept AND layer = 1) = 0 END"""
    sql = f"""SELECT key, concept, {{review_due_at}}, p_learned, total_attempts, stuck_reason
        FROM (SELECT key, {_of_asked(_LAYER)} AS layer FROM {{asked}} LIMIT :count) AS chosen
        LEFT JOIN {{concept_rows}} AS own ON learner = key
        AND {unplanned(f"scope = :scope AND {_condition(query)} AND {is_shown}")}
        WHERE concept IS NOT NULL OR chosen.layer IS NULL ORDER BY learner, concept"""
    values = {"due_by": connection.time(query.due_by), "count": len(learners)}
    found = for_each(connection, sql, learners, **_values(fold, usable), **values)
    read = time_reader(connection)
    rows = (
        ConceptRow(learner, concept, read(due), p_learned, attempts, reason and StuckReason(reason))
        for learner, concept, due, p_learned, attempts, reason in found
        if concept is not None and (query.concepts is None or concept in query.concepts)
    )
    return rows, {row[0] for row in found if row[1] is None}


def _stale(is_good: str) -> str:
    return f"""{_ENROLLED} AND NOT EXISTS (SELECT 1 FROM {{builds}}
        WHERE learner = enrolled.learner AND scope = :scope AND {is_good})"""


def _of_asked(value: str) -> str:
    return f"(SELECT {value} FROM {{builds}} WHERE learner = asked.key AND scope = :scope)"


def _values(fold: Fold, usable: Usable) -> dict[str, str]:
    lists = {"courses": fold.catalog.courses, "same": usable.same, "grown": usable.grown}
    return {"scope": scope_of(fold)} | {name: as_keys(names) for name, names in lists.items()}


def _condition(query: CohortQuery) -> str:
    return "stuck_reason IS NOT NULL" if query.due_by is None else "review_due_at <= :due_by"
