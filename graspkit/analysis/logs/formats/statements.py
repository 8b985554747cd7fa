"""Flattens xAPI statements into rows: who did what to which activity, and how it went."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from graspkit.analysis.logs import xapi_terms as terms
from graspkit.errors import DataError
from graspkit.events.assistance import Assistance
from graspkit.tables.records import Record

_ATTEMPT = "http://id.tincanapi.com/extension/attempt-id"
_QUESTIONS = ("cmi.interaction", "question")
_CONCEPTS = ("objective", "competency", "skill")
# How Open edX names the hints and the solution of a problem.
_HELP_PATH = re.compile(r"/(hint(/[^/]*)?|answer|solution)$")


class Act(StrEnum):
    ANSWER = "answer"
    GRADE = "grade"  # a question's result under another verb, often beside an answer
    HELP = "help"
    VOID = "void"
    OTHER = "other"


class Row(NamedTuple):
    id: str | None
    learner: str | None
    act: str
    activity: str | None
    timestamp: str | None
    result: str | None = None
    assistance: str | None = None
    attempt: str | None = None
    registration: str | None = None
    home_page: str | None = None  # of the learner's account
    whole: str | None = None  # the problem that the activity is a part of
    parents: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()
    course: str | None = None
    problem: str | None = None
    step: str | None = None
    kind: str | None = None
    opportunity: str | None = None


class Statements(NamedTuple):
    name: str
    found: Iterable[tuple[str, Record]]  # each with its place


def is_statement(record: Record) -> bool:
    wrapped = isinstance(record.get("statements"), list)
    return wrapped or (isinstance(record.get("verb"), dict) and "actor" in record)


def flattened(found: Iterable[tuple[str, Record]]) -> Iterator[tuple[str, Row]]:
    """Each statement with its place, also those in a record store's `{"statements": [...]}`."""
    for place, record in found:
        page = record.get("statements")
        numbered = enumerate(page, 1) if isinstance(page, list) else [(0, record)]
        for number, statement in numbered:
            where = f"{place}, statement {number}" if number else place
            try:
                yield where, _row(statement)
            except (AttributeError, KeyError, TypeError) as error:
                cause = (
                    f"it has no {error}" if type(error) is KeyError else "a part has the wrong type"
                )
                raise DataError(f"{where} is not an xAPI statement: {cause}.") from None


def _row(statement: Record) -> Row:
    actor, verb, target = statement["actor"], statement["verb"]["id"], statement["object"]
    context, result = statement.get("context") or {}, statement.get("result") or {}
    definition = target.get("definition") or {}
    extensions = {
        key: value
        for part in (definition, result, context)
        for key, value in (part.get("extensions") or {}).items()
    }
    own = {
        key.removeprefix(terms.EXTENSION): value
        for key, value in extensions.items()
        if key.startswith(terms.EXTENSION)
    }
    related = {
        kind: [found] if isinstance(found, dict) else found  # xAPI 0.95 allowed a single one
        for kind, found in (context.get("contextActivities") or {}).items()
    }
    parents = related.get("parent", ())
    concepts = own.get("concepts") or [
        activity["id"]
        for found in related.values()
        for activity in found
        if _is(activity, _CONCEPTS)
    ]
    activity, act = _text(target.get("id")), _act(verb, target, result)
    whole = next((parent["id"] for parent in parents if _is(parent, _QUESTIONS)), None)
    assistance, attempt = own.get("assistance"), str(extensions.get(_ATTEMPT))
    if act is Act.HELP and activity:
        shown = _is(target, ("solution",)) or activity.endswith(("/answer", "/solution"))
        assistance = assistance or (Assistance.ANSWER if shown else Assistance.HINT).value
        if _HELP_PATH.search(activity):
            whole = _HELP_PATH.sub("", activity)
    return Row(
        _text(statement.get("id")),
        _learner(actor),
        act.value,
        activity,
        _text(statement.get("timestamp") or statement.get("stored")),
        _result(result),
        _text(assistance),
        attempt if attempt.removesuffix(".0").isdecimal() else None,  # it may be any id
        _text(context.get("registration")),
        _text(actor.get("account", {}).get("homePage")),
        _text(whole),
        tuple(str(parent["id"]) for parent in parents),
        (concepts,) if isinstance(concepts, str) else tuple(map(str, concepts)),
        *(_text(own.get(name)) for name in ("course", "problem", "step", "kind", "opportunity")),
    )


def _act(verb: str, target: Record, result: Record) -> Act:
    word = verb.rpartition("/")[2].lower()
    if verb == terms.VOIDED:
        return Act.VOID
    if word in ("answered", "evaluated"):
        return Act.ANSWER
    if word in ("asked", "hinted") or _is(target, ("hint", "solution")):
        return Act.HELP
    # Open edX calls 0 points out of 0 a success.
    worthless = (result.get("score") or {}).get("max") == 0
    graded = _is(target, _QUESTIONS) and _result(result) is not None and not worthless
    return Act.GRADE if graded else Act.OTHER


def _is(activity: Record, types: tuple[str, ...]) -> bool:
    return (activity.get("definition") or {}).get("type", "").rpartition("/")[2] in types


def _learner(actor: Record) -> str | None:
    """The actor's identifier. A group is nobody: its work says little of any one member."""
    if actor.get("objectType") == "Group":
        return None
    if "account" in actor:
        return _text(actor["account"]["name"])
    if "mbox" in actor:
        return _text(actor["mbox"].removeprefix("mailto:").lower())
    return _text(actor.get("mbox_sha1sum") or actor.get("openid"))


def _result(result: Record) -> str | None:
    """Whether it succeeded, or else the score as a share."""
    score = result.get("score") or {}
    if result.get("success") is not None:
        return _text(result["success"])
    if score.get("scaled") is not None:
        return _text(score["scaled"])
    low, raw, high = score.get("min", 0), score.get("raw"), score.get("max")
    if high is None or raw is None:
        return _text(raw)
    return _text((raw - low) / (high - low)) if high != low else None


def _text(value: Any) -> str | None:
    if value is None or (type(value) is str and value.isascii()):
        return value
    if isinstance(value, dict | list):
        raise TypeError
    return str(value).encode(errors="backslashreplace").decode()
