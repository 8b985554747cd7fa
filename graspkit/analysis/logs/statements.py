"""Declares the fields of xAPI 1.0.3 statements that a log uses, and turns statements into rows.

A log repeats a few actors and activities many times. To save time, each distinct one is decoded
only once.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from enum import StrEnum
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

import msgspec
import polars as pl

from graspkit.analysis.logs import xapi_export as terms
from graspkit.analysis.logs.events import meta_text
from graspkit.core import Assistance
from graspkit.errors import DataError
from graspkit.tables.cells import as_enum
from graspkit.tables.records import Records, cause_of, field_of

_QUESTIONS = ("cmi.interaction", "question")
_CONCEPTS = ("objective", "competency", "skill")
# How Open edX names the hints and the solution of a problem.
_HELP_PATH = re.compile(r"/(hint(/[^/]*)?|answer|solution)$")
_NOTHING = msgspec.Raw(b"null")
_WHAT = "an xAPI statement"
# Extensions that say what a statement is about, and those that differ from one to the next.
_NAMED = attrgetter("concepts", "course", "problem", "step")
_BY_STATEMENT: dict[str, Any] = {
    **dict.fromkeys(("attempt", "assistance", "kind", "opportunity", "variant"), pl.String),
    **dict.fromkeys(("selector", "fast_forward", "profile", "arrived_at"), pl.String),
    **dict.fromkeys(("difficulty", "guess"), pl.Float64),
    "at_given": pl.Boolean,
}
_Absent: TypeAlias = tuple[()] | None  # PHP writes an empty object as []
_T = TypeVar("_T")


class _Part(msgspec.Struct, gc=False, rename="camel"):
    """A part of a statement. Fields that are not listed are passed over."""


class _Extensions(
    _Part, rename=lambda name: terms.ATTEMPT if name == "attempt" else terms.OWN + name
):
    attempt: Any = None
    assistance: str | None = None
    concepts: tuple[str | int, ...] | str | None = None
    course: str | None = None
    problem: str | None = None
    step: int | str | None = None
    kind: str | None = None
    opportunity: str | int | None = None
    meta: dict[str, Any] | None = None
    selector: str | None = None
    fast_forward: str | None = None
    profile: str | None = None
    variant: str | int | None = None
    difficulty: float | None = None
    guess: float | None = None
    at_given: bool | None = None
    arrived_at: str | None = None


class _Definition(_Part):
    type: str | None = None
    extensions: _Extensions | _Absent = None


class _Activity(_Part):
    id: str | int | None = None
    definition: _Definition | _Absent = None

    def is_a(self, *types: str) -> bool:
        type = self.definition.type if self.definition else None
        return (type or "").rpartition("/")[2] in types


class _Related(_Part):
    """xAPI 0.95 allowed a single activity in place of a list."""

    parent: list[_Activity] | _Activity | None = None
    grouping: list[_Activity] | _Activity | None = None
    category: list[_Activity] | _Activity | None = None
    other: list[_Activity] | _Activity | None = None

    def some(self, *kinds: str) -> list[_Activity]:
        found = filter(None, (getattr(self, kind) for kind in kinds))
        return [one for each in found for one in (each if isinstance(each, list) else [each])]


class _Account(_Part):
    name: str | int
    home_page: str | None = None


class _Actor(_Part):
    object_type: str | None = None
    account: _Account | None = None
    mbox: str | None = None
    mbox_sha1sum: str | None = msgspec.field(default=None, name="mbox_sha1sum")
    openid: str | None = None


class _Verb(msgspec.Struct, frozen=True, gc=False):
    id: str


class _Score(_Part):
    scaled: float | None = None
    raw: float | None = None
    min: float | None = None
    max: float | None = None


class _Result(_Part):
    success: bool | None = None
    score: _Score | _Absent = None
    duration: str | None = None
    extensions: _Extensions | _Absent = None


class _Context(_Part):
    registration: str | int | None = None
    context_activities: msgspec.Raw = _NOTHING
    extensions: _Extensions | _Absent = None


class Statement(_Part):
    """A statement, or a record store's page of them, with `statements` and a link to `more`."""

    id: str | int | None = None
    actor: msgspec.Raw = _NOTHING
    verb: _Verb | None = None
    object: msgspec.Raw = _NOTHING
    result: _Result | _Absent = None
    context: _Context | _Absent = None
    timestamp: str | float | None = None
    stored: str | float | None = None
    statements: "list[Statement] | None" = None
    more: str | None = None


class Act(StrEnum):
    ANSWER = "answer"
    GRADE = "grade"  # a question under another verb, whose result often stands beside an answer
    HELP = "help"
    VOID = "void"
    OTHER = "other"


class Subject(NamedTuple):
    """What a statement says was done, and to what."""

    act: Act
    verb: str
    activity: str | None
    whole: str | None  # the problem that the activity is a question or a hint of
    parents: tuple[str, ...]
    concepts: tuple[str, ...]
    course: str | None
    problem: str | None
    step: str | None
    assistance: str | None
    attempt: str | None


def is_statement(record: Any) -> bool:
    page = isinstance(record.get("statements"), list)
    return page or (isinstance(record.get("verb"), dict) and "actor" in record)


def flatten(records: Records) -> tuple[pl.DataFrame, list[Subject]]:
    """A row for each statement, and the list of subjects that the rows' `subject` indexes."""
    subjects: dict[Subject, int] = {}
    actors: dict[tuple[str | None, str | None], int] = {}

    @cache
    def subject_of(key: tuple[Any, ...]) -> int:
        return subjects.setdefault(_subject(*key), len(subjects))

    @cache
    def actor_of(text: bytes) -> int:
        return actors.setdefault(_identity(_decoded(text, _Actor, "actor")), len(actors))

    frames, links = [], []
    for places, found in records.decoded(Statement, _WHAT):
        if any(page.statements is not None for page in found):
            links += [page.more for page in found if page.statements is not None]
            places, found = _unpaged(places, found)
        frames.append(_frame(records.name, places, found, subject_of, actor_of))
    if links and all(links):
        raise DataError(
            f"{records.name} is only part of a log: its 'more' says that the record store has "
            "another page. Save every page in one folder and read that, or delete 'more'."
        )
    rows = pl.concat(frames, rechunk=True)
    return rows.with_columns(learner=_learners(actors).gather(rows["learner"])), [*subjects]


def _unpaged(places: list[str], found: list[Statement]) -> tuple[list[str], list[Statement]]:
    numbered: list[tuple[str, Statement]] = []
    for place, page in zip(places, found, strict=True):
        within = enumerate(page.statements or (), 1)
        each = [(f"{place}, statement {number}", statement) for number, statement in within]
        numbered += [(place, page)] if page.statements is None else each
    return [place for place, _ in numbered], [statement for _, statement in numbered]


def _frame(
    name: str,
    places: list[str],
    found: list[Statement],
    subject_of: Callable[[Any], int],
    actor_of: Callable[[bytes], int],
) -> pl.DataFrame:
    def coded(code_of: Callable[[Any], int], keys: Iterable[Hashable]) -> pl.Series:
        codes: list[int] = []
        try:
            codes.extend(map(code_of, keys))
        except msgspec.ValidationError as error:
            raise DataError(f"{name}, {places[len(codes)]} is not {_WHAT}: {error}.") from None
        return pl.Series(codes, dtype=pl.UInt32)

    no_result, no_context, no_score, none = _Result(), _Context(), _Score(), _Extensions()
    results = [statement.result or no_result for statement in found]
    contexts = [statement.context or no_context for statement in found]
    scores = [result.score or no_score for result in results]
    own = [
        _merged(result.extensions, context.extensions)
        if result.extensions
        else context.extensions or none
        for result, context in zip(results, contexts, strict=True)
    ]
    subjects = (
        (one.verb, bytes(one.object), bytes(context.context_activities), *_NAMED(extensions))
        for one, context, extensions in zip(found, contexts, own, strict=True)
    )
    return pl.DataFrame(
        {
            "place": pl.Series(places, dtype=pl.String),
            "subject": coded(subject_of, subjects),
            "learner": coded(actor_of, [bytes(statement.actor) for statement in found]),
            "success": field_of(results, "success", pl.Boolean),
            "duration": field_of(results, "duration"),
            "registration": field_of(contexts, "registration"),
            "meta": pl.Series([meta_text(each.meta) for each in own], dtype=pl.String),
            **{field: field_of(found, field) for field in ("id", "timestamp", "stored")},
            **{field: field_of(scores, field, pl.Float64) for field in _Score.__struct_fields__},
            **{field: field_of(own, field, dtype) for field, dtype in _BY_STATEMENT.items()},
        }
    )


def _merged(*layers: _Extensions | _Absent) -> _Extensions:
    """Merge sets of extensions. Where two have the same field, the later one wins."""
    fields = (msgspec.structs.asdict(layer).items() for layer in layers if layer)
    return _Extensions(**{name: v for pairs in fields for name, v in pairs if v is not None})


def _subject(
    verb: _Verb | None,
    target: bytes,
    related: bytes,
    concepts: Any,
    course: str | None,
    problem: str | None,
    step: int | str | None,
) -> Subject:
    if verb is None:
        raise msgspec.ValidationError("it has no 'verb'")
    activity = _decoded(target, _Activity, "object")
    around = _Related() if related in (b"null", b"[]") else _decoded(related, _Related, "context")
    parents = [parent for parent in around.some("parent") if parent.id is not None]
    defined = (activity.definition and activity.definition.extensions) or _Extensions()
    named = concepts or defined.concepts
    named = named or [
        one.id for one in around.some(*around.__struct_fields__) if one.is_a(*_CONCEPTS)
    ]
    word, id = verb.id.rpartition("/")[2].lower(), _text(activity.id)
    act, assistance = _act(verb.id, word, activity), defined.assistance
    whole = next((parent.id for parent in parents if parent.is_a(*_QUESTIONS)), None)
    if act is Act.HELP and id:
        shown = activity.is_a("solution") or id.endswith(("/answer", "/solution"))
        assistance = assistance or (Assistance.ANSWER if shown else Assistance.HINT).value
        if _HELP_PATH.search(id):
            whole = _HELP_PATH.sub("", id)
        elif whole is None and activity.is_a("hint", "solution"):
            whole = parents[0].id if parents else id
    return Subject(
        act,
        "passed" if word == "failed" else word,
        id,
        _text(whole),
        tuple(str(parent.id) for parent in parents),
        (named,) if isinstance(named, str) else tuple(map(str, named)),
        course,
        problem,
        _text(step),
        assistance,
        _text(defined.attempt),
    )


def _act(verb: str, word: str, activity: _Activity) -> Act:
    if verb == terms.VOIDED:
        return Act.VOID
    if word in ("answered", "evaluated"):
        return Act.ANSWER
    if word in ("asked", "hinted") or activity.is_a("hint", "solution"):
        return Act.HELP
    return Act.GRADE if activity.is_a(*_QUESTIONS) else Act.OTHER


def _identity(actor: _Actor) -> tuple[str | None, str | None]:
    """An actor's name and home page. A group has neither, because it is not one learner."""
    if actor.object_type == "Group":
        return None, None
    if account := actor.account:
        return str(account.name) or None, account.home_page and account.home_page.rstrip("/")
    mailbox = actor.mbox and actor.mbox.removeprefix("mailto:").lower()
    return mailbox or actor.mbox_sha1sum or actor.openid, None


def _learners(actors: Iterable[tuple[str | None, str | None]]) -> pl.Series:
    """Each actor's learner id. The same account name at two home pages is two learners."""
    frame = pl.DataFrame([*actors], {"name": pl.String, "home": pl.String}, orient="row")
    name, home = pl.col("name"), pl.col("home")
    shared = home.is_not_null() & (home.n_unique().over("name") > 1)
    return as_enum(frame.select(pl.when(shared).then(home + "#" + name).otherwise(name))[:, 0])


def _decoded(text: bytes, kind: type[_T], field: str) -> _T:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        cause = f"it has no {field!r}" if text == b"null" else f"in {field!r}, {cause_of(error)}"
        raise msgspec.ValidationError(cause) from None


def _text(value: object) -> str | None:
    return None if value is None else str(value)
