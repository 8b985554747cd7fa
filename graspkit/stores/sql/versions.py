"""The versions of a course that a database has seen, and which of them is live.

A version is a course with its policy and model, as `Rulebook.version` names it. Its scope is the id
of the course, or of the academy. The live version is the one with the last row in `deploys`.

Rows are only ever added to these two tables, and may repeat. So no writer waits for another here.
"""

import json
from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graspkit.practice.fold import Fold
from graspkit.practice.rulebook import Changes
from graspkit.stores.sql.connection import Connection

LIVE = "(SELECT version FROM {deploys} WHERE scope = :scope ORDER BY id DESC LIMIT 1)"
#: Answers of event formats 1 and 2 to any of `:names`. Those formats lack the problem's facts.
OLD_ANSWERS = """FROM {events} WHERE version < 3 AND problem IS NOT NULL
    AND problem IN (SELECT key FROM {names})"""
# Each query compares its own version with this many recent ones. The rows of an older version are
# checked once, and then marked as valid for the new version.
_RECENT = 10


class Usable(NamedTuple):
    """The versions whose stored rows a fold can use as they are."""

    same: list[str]  # their rows are valid for every learner
    grown: list[str]  # their rows are valid only for learners whose `Build.unknown` is empty
    is_live: bool  # whether the fold's own version is the live one


class Versions:
    """Compares a fold with stored versions, and remembers what it found."""

    def __init__(self) -> None:
        self._changes = WeakKeyDictionary[Fold, dict[str, Changes]]()

    def changes(self, connection: Connection, fold: Fold, version: str) -> Changes:
        """What the fold has changed since a stored version."""
        known = self._changes.setdefault(fold, {})
        if version not in known:
            sql = "SELECT manifest FROM {versions} WHERE scope = :scope AND version = :version"
            if not (rows := connection.run(sql, scope=scope_of(fold), version=version)):
                return Changes(everything=True)
            known[version] = fold.rulebook.changes_since(rows[0][0])
        return known[version]

    def usable(self, connection: Connection, fold: Fold) -> Usable:
        mine = fold.rulebook.version
        sql = f"""SELECT version, {LIVE} FROM {{versions}}
            WHERE scope = :scope ORDER BY id DESC LIMIT {_RECENT}"""
        rows = connection.run(sql, scope=scope_of(fold))
        since = {old: self.changes(connection, fold, old) for old, _ in rows if old != mine}
        alike = {old: one for old, one in since.items() if not (one.everything or one.concepts)}
        problems = {problem for one in alike.values() for _, problem in one.problems}
        answered = _with_old_answers(connection, problems)
        usable = Usable([mine], [], is_live=bool(rows) and rows[0][1] == mine)
        for old, changes in alike.items():
            if answered.isdisjoint(problem for _, problem in changes.problems):
                (usable.grown if changes.added else usable.same).append(old)
        return usable


def scope_of(fold: Fold) -> str:
    return fold.catalog.course.id


def as_keys(names: Collection[str]) -> str:
    """Names as the value for one of the schema's lists, such as `{names}`."""
    return json.dumps(dict.fromkeys(names))


def register(connection: Connection, fold: Fold) -> None:
    """Store the manifest of the fold's version, unless it is already stored."""
    scope, version = scope_of(fold), fold.rulebook.version
    sql = "SELECT 1 FROM {versions} WHERE scope = :scope AND version = :version"
    if not connection.run(sql, scope=scope, version=version):
        row = (scope, version, fold.rulebook.to_json())
        connection.insert("{versions}", "scope, version, manifest", [row])


def make_live(connection: Connection, fold: Fold) -> None:
    register(connection, fold)
    connection.insert("{deploys}", "scope, version", [(scope_of(fold), fold.rulebook.version)])


def last_deploys(connection: Connection, fold: Fold) -> dict[str | None, int]:
    """For each version that has been live, a number that is higher if it was live later."""
    sql = "SELECT version, max(id) FROM {deploys} WHERE scope = :scope GROUP BY version"
    return {row[0]: row[1] for row in connection.run(sql, scope=scope_of(fold))}


def _with_old_answers(connection: Connection, problems: Collection[str]) -> set[str]:
    if not problems:
        return set()
    sql = """SELECT key FROM {names} AS named WHERE (SELECT 1 FROM {events}
        WHERE version < 3 AND problem = named.key LIMIT 1) IS NOT NULL"""
    return {problem for (problem,) in connection.run(sql, names=as_keys(problems))}
