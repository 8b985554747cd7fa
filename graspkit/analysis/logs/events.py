"""graspkit's own events: from a store, an export, or a table with an event in each row."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any

import attrs
import msgspec
import polars as pl

from graspkit.analysis.logs.attempts import attempt_keys, check_questions, take_out_help
from graspkit.analysis.logs.concepts import Tags, split
from graspkit.analysis.logs.log import ASSIGNED, KIND, LEVEL, RULINGS, Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import SKIPPED, Tries
from graspkit.core import (
    EVENT_VERSION,
    EXPORT_FORMAT,
    EXPORT_VERSION,
    Catalog,
    Course,
    Event,
    EventType,
)
from graspkit.errors import DataError
from graspkit.tables import Cells, Spelling, Table
from graspkit.tables.cells import as_enum
from graspkit.tables.frames import frame_table
from graspkit.tables.numbers import TRUTH
from graspkit.tables.records import Records, field_of
from graspkit.tables.table import ITEM_BREAK, as_text, joined, numbered
from graspkit.tables.times import TIME
from graspkit.values import plain

_TEXT = ("type", "id", "learner", "course", "assistance", "problem", "task", "kind", "opportunity")
_FIELDS: dict[str, Any] = dict.fromkeys((*_TEXT, "selector", "fast_forward"), pl.String) | {
    "correct": pl.Boolean,
    "step": pl.Int64,
    "version": pl.Int64,
    "score": pl.Float64,
    "duration": pl.Float64,
    "at_given": pl.Boolean,
    "profile": pl.String,
    "variant": pl.String,
    "difficulty": pl.Float64,
    "guess": pl.Float64,
}
_TIMES = ("at", "arrived_at")
_ALL = (*_FIELDS, *_TIMES, "concepts", "meta", "detail")
_PLAIN_TYPES = {pl.String: str, pl.Boolean: bool, pl.Int64: int, pl.Float64: float}
# A line of an export: an event, or the header above one learner's.
_Line: Any = msgspec.defstruct(
    "_Line",
    [(name, _PLAIN_TYPES[dtype] | None, None) for name, dtype in _FIELDS.items()]
    + [(name, str | None, None) for name in _TIMES]
    + [("concepts", tuple[str, ...], ())]
    + [(name, dict[str, Any] | None, None) for name in ("meta", "detail")]
    + [("format", str | None, None), ("events", int | None, None)],
    gc=False,
)
_TYPE = pl.Enum([kind.value for kind in EventType])
_RULINGS = EventType.DIAGNOSTIC_RESULT, EventType.SET_MASTERY, EventType.RESET, EventType.EARNED
_EVENTS_AT_ONCE = 50_000
_IS_ANSWER = pl.col("type") == EventType.ANSWER.value
_IS_HELP = pl.col("type") == EventType.HELP.value
_SETS_PROFILE = pl.col("type") == EventType.SET_PROFILE.value
_to_json = msgspec.json.Encoder(order="sorted", enc_hook=plain).encode


class CourseIds:
    """Turns the course and local id that an event stores into the name that a log uses.

    If a course is given, the names are its current ids. Otherwise they are the local ids, or
    `course:id` if the events come from several courses.
    """

    def __init__(self, courses: Collection[str], course: Course | None) -> None:
        self._catalog = None if course is None else Catalog(course)
        self._qualified = len(courses) > 1 if course is None else course.is_academy

    def concept(self, course: str, stored_id: str) -> str | None:
        """The log's name for a concept, or None if the course does not have it."""
        if (catalog := self._catalog) is None:
            return self.problem(course, stored_id)
        number = catalog.find(catalog.concept_at, course, stored_id)
        return None if number is None else catalog.course.order[number]

    def concepts(self, course: str, stored_ids: Iterable[str]) -> list[str]:
        return [name for stored in stored_ids if (name := self.concept(course, stored))]

    def problem(self, course: str, stored_id: str) -> str:
        owner, colon, _ = stored_id[1:].partition(":")
        if stored_id.startswith(":") and colon and owner != course:  # one of another course
            return stored_id[1:]
        return f"{course}:{stored_id}" if self._qualified else stored_id


def meta_text(value: object) -> str | None:
    """The value as JSON with sorted keys, so that equal values from any source give equal text."""
    return None if value is None else _to_json(value).decode()


def events_table(
    events: Iterable[Event], name: str, on_count: Callable[[int], object] = lambda _: None
) -> Table:
    """Copy events into a table, so that later writes to their store do not change the log."""
    remaining = iter(events)
    frames = [_frame([], TIME)]
    while some := list(islice(remaining, _EVENTS_AT_ONCE)):
        frames.append(_frame(some, TIME))
        on_count(sum(map(len, frames)))
    rows = pl.concat(frames)
    return frame_table(rows, name, Spelling(), numbered(1, rows.height), "event")


def export_table(records: Records) -> Table:
    """Read the events of an export, and check the version and the count in each header."""
    frames, places, headers = [], [], []
    for where, lines in records.decoded(_Line, "an event"):
        events = []
        for place, line in zip(where, lines, strict=True):
            if line.format is None:
                events.append(line)
                places.append(place)
            else:
                headers.append((len(places), f"{records.name}, {place}", line))
        frames.append(_frame(events, pl.String))
    ends = [start for start, _, _ in headers[1:]] + [len(places)]
    for (start, place, header), end in zip(headers, ends, strict=False):
        _check_header(place, header, end - start)
    numbered_by = pl.Series(places, dtype=pl.String)
    return frame_table(pl.concat(frames), records.name, records.spelling, numbered_by, "")


def _check_header(place: str, header: Any, count: int) -> None:
    if (header.format, header.version) != (EXPORT_FORMAT, EXPORT_VERSION):
        raise DataError(
            f"{place} has the format {header.format!r}, version {header.version}. This graspkit "
            f"reads {EXPORT_FORMAT!r}, version {EXPORT_VERSION}: upgrade it."
        )
    if header.events not in (None, count):
        raise DataError(
            f"{place}: the export of {header.learner!r} should hold {header.events} events, and "
            f"holds {count}. It was cut short or edited: export it again."
        )


def _frame(events: Sequence[Any], time: Any) -> pl.DataFrame:
    def text(name: str, values: Iterable[str | None]) -> pl.Series:
        return pl.Series(name, list(values), pl.String)

    concepts = text("concepts", (ITEM_BREAK.join(event.concepts) for event in events))
    return pl.DataFrame(
        [
            *(
                pl.Series(name, [getattr(event, name, None) for event in events], dtype)
                for name, dtype in _FIELDS.items()
            ),
            *(field_of(events, name, time) for name in _TIMES),
            concepts.replace("", None).str.split(ITEM_BREAK),
            text("meta", (meta_text(getattr(event, "meta", None)) for event in events)),
            text("detail", (meta_text(_detail(event)) for event in events)),
        ]
    )


def _detail(event: Any) -> object:
    """What an event, or a line of an export, holds under `detail` in its JSON."""
    if not isinstance(event, Event):
        return event.detail
    return event.to_dict()["detail"] if event.has_detail else None


def read_events(table: Table, course: Course | None) -> Log:
    tries, ids = _load(table, course)
    _drop_repeats(tries)
    if course is not None:
        is_foreign = ~pl.col("course").is_in(list(Catalog(course).courses))
        tries.drop(_SETS_PROFILE & is_foreign, "a profile in another course")
    with_profiles = tries.rows.filter(_SETS_PROFILE)["learner"]
    _drop_voided(tries)
    tries.drop(pl.col("type") == EventType.SKIP.value, SKIPPED)
    tries.drop(_IS_ANSWER & pl.col("tag").is_null(), "no concept of this course")
    check_questions(tries)
    tries.add(attempt=pl.when(_IS_ANSWER | _IS_HELP).then(attempt_keys(pl.col("task"))))
    take_out_help(tries, _IS_HELP, attempt="attempt", level="assistance")
    tries.sort("at")
    if course is not None and len(with_profiles):
        _follow_profiles(tries, with_profiles)
    # This follows `opportunity_key`. A key that the caller gave joins only answers on the same
    # concepts. A task's key joins all the answers to that task.
    has_key = _IS_ANSWER & pl.col("opportunity").is_not_null()
    tries.add(
        scope=pl.when(pl.col("task").is_null()).then("stored"),
        key=pl.when(has_key).then(pl.coalesce("attempt", "opportunity")),
    )
    tries.sum_attempts(["learner", "scope", "key"])
    rulings = _rulings(tries, ids)
    assigned = tries.rows.filter(_SETS_PROFILE).select(*ASSIGNED).cast(ASSIGNED)
    tries.drop(~_IS_ANSWER, "an event that is no answer")
    log = tries.to_log(LogFormat.GRASPKIT, {})
    return attrs.evolve(log, rulings=rulings, assigned_profiles=assigned)


def _load(table: Table, course: Course | None) -> tuple[Tries, CourseIds]:
    rows, places = joined(table.blocks([name for name in _ALL if name in table.columns]))
    rows = rows.with_columns(pl.lit(None, pl.String).alias(n) for n in _ALL if n not in rows)
    whole = frame_table(rows, table.name, table.spelling, places, table.unit)
    coded = ("type", "learner", "version", "correct", "assistance", "kind", "step")
    numbers = ("score", "duration", "difficulty", "guess")
    cells = Cells(whole, [*coded, "at_given", *numbers], ordinal=["at"])
    texts = (
        *("id", "course", "concepts", "problem", "variant", "profile"),
        *("task", "opportunity", "meta", "detail"),
    )
    text = pl.DataFrame(as_text(rows[name]).alias(name).replace("", None) for name in texts)

    def require(*names: str) -> None:
        for name in names:
            blank = (text[name] if name in texts else cells.ids(name)).is_null()
            cells.refuse(blank, name, "is blank, and this event needs it.")

    newer = cells.numbers("version") > EVENT_VERSION
    cells.refuse(newer, "version", "is an event format of a later graspkit. Upgrade graspkit.")
    types = cells.choice("type", _TYPE)
    require("type", "id", "learner", "course")
    at = cells.when("at")
    if at.dtype != TIME and table.spelling.time_zone is None:
        cells.refuse(at.is_not_null(), "at", "has no offset. Add one, such as Z or +02:00.")
    cells.refuse(at.is_null(), "at", "is blank, and every event needs it.")
    target = text["detail"].str.json_path_match("$.target")
    no_target = (types == EventType.VOID.value) & target.is_null()
    cells.refuse(no_target, "detail", "names no target for the void.")

    truth = {word: bool(value) for word, value in (TRUTH | {"1": 1, "0": 0}).items()}
    is_help, is_answer = types == EventType.HELP.value, types == EventType.ANSWER.value
    cells.in_use = is_help
    require("task")
    at_given = is_help & cells.words("at_given", truth, pl.Boolean)
    cells.in_use = is_help | is_answer
    require("assistance")
    assistance = cells.choice("assistance", LEVEL)
    cells.in_use = is_answer
    require("concepts", "correct")
    tags, ids = Tags(Options()), CourseIds(text["course"].unique().to_list(), course)
    columns = text.to_dict() | _named(text, ids, tags)
    columns |= {
        "type": types,
        "learner": cells.spread("learner", as_enum(cells.coded("learner").values)),
        "at": cells.times("at"),
        "target": target,
        "correct": cells.words("correct", truth, pl.Boolean),
        "assistance": assistance,
        "at_given": at_given,
        "kind": cells.choice("kind", KIND),
        "step": cells.ids("step"),
        "variant": as_enum(text["variant"]),
        "profile": as_enum(text["profile"]),
        **{name: cells.numbers(name) for name in numbers},
    }
    if is_help.any():  # only late help needs these times, and reading them takes a while
        columns["arrived_at"] = Cells(whole, [], ordinal=["arrived_at"]).times("arrived_at")
    tries = Tries(cells, columns, tags)
    tries.table = table
    return tries, ids


def _named(text: pl.DataFrame, ids: CourseIds, tags: Tags) -> dict[str, pl.Series]:
    """The columns `tag` and `problem`, which use the log's names, and `stored`.

    `stored` is a tag for the concepts' ids as the event stored them.
    """

    def distinct(column: str) -> tuple[list[tuple[Any, ...]], pl.Series]:
        pairs = text.select("course", column)
        once = pairs.drop_nulls().unique()
        codes = pairs.join(
            once.with_row_index(), on=pairs.columns, how="left", maintain_order="left"
        )
        return once.rows(), codes["index"]

    tagged, tag_codes = distinct("concepts")
    stored = [(owner, split(concepts, "~~")) for owner, concepts in tagged]
    scopes = Tags(Options()).of_lists([f"{ITEM_BREAK}{owner}", *own] for owner, own in stored)
    problems, problem_codes = distinct("problem")
    problem = pl.Series([ids.problem(*pair) for pair in problems], dtype=pl.String)
    return {
        "tag": tags.of_lists(ids.concepts(*pair) for pair in stored).gather(tag_codes),
        "stored": scopes.gather(tag_codes),
        "problem": as_enum(problem).gather(problem_codes),
    }


def _drop_repeats(tries: Tries) -> None:
    """Keep one copy of an event that appears twice, as it does when exports overlap."""
    if tries.rows["id"].n_unique() < tries.rows.height:
        again = ~pl.struct("learner", "id").is_first_distinct()
        differs = pl.struct(pl.exclude("row", "arrived_at")).is_first_distinct()
        tries.refuse(again & differs, "has the same id as an earlier event, but other contents.")
        tries.drop_repeats(["learner", "id"])


def _drop_voided(tries: Tries) -> None:
    targets = tries.rows.filter(pl.col("type") == EventType.VOID.value).select(
        "learner", id="target"
    )
    if targets.height:
        voided = tries.rows.join(targets, on=["learner", "id"], how="semi")["row"]
        tries.drop(pl.col("row").is_in(voided.implode()), "voided")


def _follow_profiles(tries: Tries, learners: pl.Series) -> None:
    """Give each event of these learners the profile that was last set before it.

    The tutor judges answers by that profile. It differs from the one that an answer recorded if
    `set_profile` was later dated back or voided.
    """
    last_set = pl.when(_SETS_PROFILE).then(pl.int_range(pl.len())).forward_fill()
    current = pl.col("profile").gather(last_set).over("learner")
    is_known = pl.col("learner").is_in(learners.implode())
    tries.add(profile=pl.when(is_known).then(current).otherwise("profile"))


def _rulings(tries: Tries, ids: CourseIds) -> pl.DataFrame:
    after = _IS_ANSWER.cum_sum().over("learner").alias("after")
    columns = "learner", "type", "course", "concepts", "detail", "at", "profile"
    events = tries.rows.select(*columns, after)
    events = events.filter(pl.col("type").is_in([kind.value for kind in _RULINGS]))
    rows = []
    for learner, type, course, concepts, detail, at, profile, before in events.iter_rows():
        stored = split(concepts or "", "~~")
        estimates = json.loads(detail or "{}").get("p_learned") or [None] * len(stored)
        named = zip((ids.concept(course, concept) for concept in stored), estimates, strict=False)
        rows += [
            (learner, concept, before, type, estimate, at, profile)
            for concept, estimate in named
            if concept
        ]
    return pl.DataFrame(rows, RULINGS, orient="row")
