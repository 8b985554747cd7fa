"""graspkit's own events: from a store, an export, or a table with an event in each row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any

import attrs
import polars as pl

from graspkit.analysis.logs.draft import Draft
from graspkit.analysis.logs.formats.columns import TRUTH
from graspkit.analysis.logs.formats.naming import Naming
from graspkit.analysis.logs.log import KIND, LEVEL, Log, LogFormat
from graspkit.analysis.logs.roles import EVENT_FIELDS, Meaning
from graspkit.analysis.logs.tags import Tags, split
from graspkit.course.model import Course
from graspkit.errors import DataError
from graspkit.events.exports import EXPORT_FORMAT, EXPORT_VERSION
from graspkit.events.types import EVENT_VERSION, Event, EventType, Void
from graspkit.tables.cells import Cells, as_enum
from graspkit.tables.frames import frame_table
from graspkit.tables.table import ITEM_BREAK, Block, Spelling, Table, as_text
from graspkit.tables.times import TIME

_OPTIONAL = ("problem", "step", "task", "kind", "opportunity", "detail", "version")
_HEADER = ("format", "events")
EXPORT_SCHEMA: dict[str, Any] = dict.fromkeys((*EVENT_FIELDS, *_OPTIONAL, *_HEADER), pl.String) | {
    "concepts": pl.List(pl.String),
    "detail": pl.Struct({"target": pl.String}),
}
_TYPE = pl.Enum([kind.value for kind in EventType])
_EVENTS_AT_ONCE = 50_000


def events_table(events: Iterable[Event], name: str) -> Table:
    """Each event is read once, so the log stays as it is when the store moves on."""
    remaining = iter(events)
    frames = [_frame([])]
    while some := list(islice(remaining, _EVENTS_AT_ONCE)):
        frames.append(_frame(some))
    rows = pl.concat(frames)
    places = pl.int_range(1, rows.height + 1, dtype=pl.UInt32, eager=True)
    return frame_table(rows, name, Spelling(), places, "event")


def _frame(events: Sequence[Event]) -> pl.DataFrame:
    fields: dict[str, Any] = {
        n: list(map(attrgetter(n), events)) for n in (*EVENT_FIELDS, *_OPTIONAL) if n != "detail"
    }
    fields["concepts"] = list(map(ITEM_BREAK.join, fields["concepts"]))
    fields["detail"] = [e.detail.to_json() if isinstance(e, Void) else None for e in events]
    types: dict[str, Any] = {
        "at": TIME,
        "correct": pl.Boolean,
        "step": pl.Int64,
        "version": pl.Int64,
    }
    return pl.DataFrame(
        pl.Series(name, fields[name], dtype=types.get(name, pl.String))
        for name in (*EVENT_FIELDS, *_OPTIONAL)
    ).with_columns(pl.col("concepts").str.split(ITEM_BREAK))


def without_headers(table: Table) -> Table:
    """An export's events, once each header's version and count are checked."""
    (rows, places), *more = table.blocks(table.columns)
    rows = pl.concat([rows, *(block.rows for block in more)])
    places = pl.concat([places, *(block.places for block in more)])
    rows = rows.with_columns(
        pl.lit(None, pl.String).alias(n) for n in EXPORT_SCHEMA if n not in rows
    )
    is_header = rows["format"].is_not_null()
    starts = is_header.arg_true().to_list()
    headers = rows.filter(is_header).select(pl.col(*_HEADER, "version", "learner").cast(pl.String))
    for start, end, header in zip(starts, [*starts[1:], rows.height], headers.rows(), strict=False):
        format, count, version, learner = header
        where = f"{table.name}, line {places[start]}"
        if (format, version) != (EXPORT_FORMAT, str(EXPORT_VERSION)):
            raise DataError(
                f"{where} has the format {format!r}, version {version}. This graspkit reads "
                f"{EXPORT_FORMAT!r}, version {EXPORT_VERSION}: upgrade it."
            )
        if count not in (None, str(end - start - 1)):
            raise DataError(
                f"{where}: the export of {learner!r} should hold {count} events, and holds "
                f"{end - start - 1}. It was cut short or edited: export it again."
            )
    events = rows.filter(~is_header).drop(_HEADER)
    return frame_table(events, table.name, table.spelling, places.filter(~is_header), table.unit)


def read_events(table: Table, course: Course | None) -> Log:
    draft = _draft(table, course)
    _drop_repeats(draft)
    _drop_voided(draft)
    draft.drop(pl.col("type") == EventType.SKIP.value, "a skipped step")
    draft.drop(pl.col("type") != EventType.ANSWER.value, "an event that is no answer")
    draft.drop_blank(tag="no concept of this course")
    draft.sort("at")
    # As `opportunity_key` has it: a caller's key holds for one set of concepts, a task's for any.
    own_key = pl.col("task").is_null()
    draft.add(scope=pl.when(own_key).then(pl.col("stored")))
    draft.sum_tries(["learner", "scope", "opportunity"])
    return draft.finish(LogFormat.GRASPKIT, {}, table.frame)


def _draft(table: Table, course: Course | None) -> Draft:
    if missing := [name for name in EVENT_FIELDS if name not in table.columns]:
        raise DataError(f"{table.name} lacks these fields of an event: {', '.join(missing)}.")

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        for rows, places in table.blocks([name for name in columns if name in table.columns]):
            absent = (pl.lit(None, pl.String).alias(n) for n in columns if n not in table.columns)
            rows = rows.with_columns(absent)
            key = as_text(rows["task"]).fill_null(as_text(rows["opportunity"]))
            yield Block(rows.with_columns(opportunity=key), places)

    coded = [name for name in (*EVENT_FIELDS, *_OPTIONAL) if name != "at"]
    cells = Cells(attrs.evolve(table, blocks=blocks), coded, ordinal=["at"])
    cells.refuse(
        cells.numbers("version") > EVENT_VERSION,
        "version",
        f"is not the event format that this graspkit reads, {EVENT_VERSION}. Upgrade graspkit.",
    )
    columns = {name: cells.coded(name).codes for name in ("id", "task", "opportunity")}
    columns["type"] = _choice(cells, "type", _TYPE)
    columns["learner"] = cells.spread("learner", as_enum(cells.coded("learner").values))
    columns["target"] = _void_targets(cells)
    _require(cells, "type", "id", "learner", "course")
    voids = columns["type"] == EventType.VOID.value
    cells.refuse(voids & _target_ids(cells).is_null(), "detail", "names no target for the void.")
    columns["at"] = _times(cells)

    cells.in_use = columns["type"] == EventType.ANSWER.value
    _require(cells, "concepts", "correct", "assistance")
    truth = {word: bool(value) for word, value in (TRUTH | {"1": 1, "0": 0}).items()}
    columns["correct"] = cells.words("correct", truth, pl.Boolean)
    columns["assistance"] = _choice(cells, "assistance", LEVEL)
    columns["kind"] = _choice(cells, "kind", KIND)
    columns["step"] = cells.ids("step")
    tags = Tags(Meaning())
    return Draft(table.name, columns | _named(cells, course, tags), tags, cells.placer())


def _choice(cells: Cells, column: str, enum: pl.Enum) -> pl.Series:
    return cells.words(column, {name: name for name in enum.categories}, enum)


def _require(cells: Cells, *columns: str) -> None:
    for column in columns:
        blank = cells.spread(column, cells.coded(column).values == "").fill_null(True)
        cells.refuse(blank, column, "is blank, and this event needs it.")


def _times(cells: Cells) -> pl.Series:
    when = cells.when("at")
    if when.dtype != TIME and cells.table.spelling.time_zone is None:
        cells.refuse(when.is_not_null(), "at", "has no offset. Add one, such as Z or +02:00.")
    cells.refuse(when.is_null(), "at", "is blank, and every event needs it.")
    return cells.times("at")


def _target_ids(cells: Cells) -> pl.Series:
    return cells.spread("detail", cells.coded("detail").values.str.json_path_match("$.target"))


def _void_targets(cells: Cells) -> pl.Series:
    """The code of the id that each void names."""
    return _target_ids(cells).cast(pl.Enum(cells.coded("id").values), strict=False).to_physical()


def _named(cells: Cells, course: Course | None, tags: Tags) -> dict[str, pl.Series]:
    """`tag` and `problem` under the log's names, and `stored`, a tag for the ids as stored."""
    courses, course_codes = cells.coded("course")
    naming = Naming(courses.to_list(), course)

    def pairs(column: str) -> tuple[list[tuple[str, str]], pl.Series]:
        values, codes = cells.coded(column)
        both = codes.cast(pl.Int64) * len(courses) + course_codes
        distinct = both.drop_nulls().unique().sort()
        owners, ids = (
            courses.gather(distinct % len(courses)),
            values.gather(distinct // len(courses)),
        )
        return list(zip(owners, ids, strict=True)), both.rank("dense") - 1

    tagged, tag_codes = pairs("concepts")
    stored = [(owner, split(text, "~~")) for owner, text in tagged]
    problems, problem_codes = pairs("problem")
    problem = pl.Series([naming.problem(*pair) for pair in problems], dtype=pl.String)
    scopes = Tags(Meaning()).of_lists([f"{ITEM_BREAK}{owner}", *ids] for owner, ids in stored)
    return {
        "tag": tags.of_lists(naming.concepts(*pair) for pair in stored).gather(tag_codes),
        "stored": scopes.gather(tag_codes),
        "problem": as_enum(problem).gather(problem_codes),
    }


def _drop_repeats(draft: Draft) -> None:
    """Exports that overlap hold an event twice."""
    again = ~pl.struct("learner", "id").is_first_distinct()
    if draft.test(again).any():
        content = pl.struct(pl.exclude("row"))
        draft.refuse(again & content.is_first_distinct(), "has an earlier event's id, and differs")
        draft.drop_repeats(["learner", "id"])


def _drop_voided(draft: Draft) -> None:
    voids = draft.rows.filter(pl.col("type") == EventType.VOID.value)
    if voids.height:
        targets = voids.select("learner", id=pl.col("target").cast(voids["id"].dtype))
        voided = draft.rows.join(targets, on=["learner", "id"], how="semi")["row"]
        draft.drop(pl.col("row").is_in(voided.implode()), "voided")
