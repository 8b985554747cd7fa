"""`read_log`: tells what kind of log a source is, and hands it to that kind's reader."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias

import attrs
import polars as pl

from graspkit.analysis.logs.concept_map import ConceptMap, read_concept_map
from graspkit.analysis.logs.formats import assistments, datashop, events
from graspkit.analysis.logs.formats.plain import read_plain
from graspkit.analysis.logs.formats.statements import is_statement
from graspkit.analysis.logs.formats.xapi import read_xapi
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.opening import TableSource, holds_json, is_pandas, open_table
from graspkit.analysis.logs.records import Record, json_table, records, records_table
from graspkit.analysis.logs.roles import NAMES, Meaning
from graspkit.analysis.logs.table import Spelling, Table, check_choice
from graspkit.analysis.logs.text import File
from graspkit.course.loading import load_course
from graspkit.course.model import Course
from graspkit.errors import DataError, InputError, needs_extra
from graspkit.mastery.events import Event
from graspkit.stores import Store
from graspkit.tutor.exports import SNAPSHOT_FORMAT, read_snapshot
from graspkit.tutor.tutor import Tutor

LogSource: TypeAlias = "TableSource | Store | Tutor | Iterable[Event] | Iterable[Record]"

_USUAL_HEADERS = (*chain.from_iterable(NAMES.values()), *datashop.HEADERS)
_SQLITE = b"SQLite format 3\0"


def read_log(
    source: "Log | LogSource",
    *,
    format: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    pass_score: float | None = None,
    concept_separator: str | None = None,
    concept_map: "ConceptMap | None" = None,
    course: Course | str | os.PathLike[str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    time_zone: str | None = None,
) -> Log:
    """Read a file, data frame, store, tutor, database URL or list of records as opportunities.

    The kind of log is told by its columns. What cannot be read, or could be read in two ways, is
    a `DataError` that names the row and the option that settles it:

    - `format`: a `LogFormat`, for a table whose columns mislead.
    - `columns`: the column of each role, as in `{"learner": "Pupil", "time": None}`.
    - `pass_score`: the lowest partial score that counts as right.
    - `concept_separator`: what joins several concepts in one cell. The default is `~~`.
    - `concept_map`: each problem's concepts, as a dict or a table, for a log that has none.
    - `course`: for events, the course to read, under its current ids.
    - `encoding`, `sheet`, `decimal`, `date_order`, `time_zone`: how the file is written.
    """
    if isinstance(source, Log):
        return source
    check_choice("format", format, list(LogFormat))
    spelling = Spelling(
        encoding=encoding, sheet=sheet, decimal=decimal, date_order=date_order, time_zone=time_zone
    )
    meaning = Meaning(
        columns={} if columns is None else columns,
        pass_score=pass_score,
        concept_separator=concept_separator,
        concept_map=None if concept_map is None else read_concept_map(concept_map, encoding),
    )
    if isinstance(source, Tutor):
        course, source = course or source.course, source.store
    if course is not None and not isinstance(course, Course):
        course = load_course(course)
    return _Reader(LogFormat(format) if format else None, spelling, meaning, course).read(source)


@attrs.frozen
class _Reader:
    format: LogFormat | None
    spelling: Spelling
    meaning: Meaning
    course: Course | None

    def read(self, source: Any) -> Log:
        if isinstance(source, Store):
            return self._events(events.events_table(source.scan(), "the store"))
        if _is_database(source):
            return self._database(source)
        if isinstance(source, str | os.PathLike):
            return self._path(Path(source))
        if isinstance(source, pl.DataFrame | pl.LazyFrame) or is_pandas(source):
            return self._table(open_table(source, spelling=self.spelling))
        return self._items([source] if isinstance(source, Mapping) else source)

    def _database(self, database: Any) -> Log:
        with needs_extra("sql", "Reading a database"):
            from graspkit.analysis.logs.databases import existing_store
        with existing_store(database) as (name, store):
            return self._events(events.events_table(store.scan(), name))

    def _path(self, path: Path) -> Log:
        if os.path.isdir(path):
            return self._statements(self._in_folder(path), str(path))
        file = File(path, self.spelling.encoding)
        if file.start(len(_SQLITE)) == _SQLITE:
            return self._database(path)
        first = next(records(file), (0, {}))[1] if holds_json(file) else {}
        if is_statement(first):
            return self._statements(_by_line(file, ""), file.name)
        if first.get("format") == SNAPSHOT_FORMAT:
            snapshot = read_snapshot("".join(text for _, text in file.blocks()))
            return self._events(events.events_table(snapshot, file.name))
        if str(first.get("format")).startswith("graspkit") or (
            "arrived_at" in first and "type" in first
        ):
            table = json_table(file, self.spelling, events.EXPORT_SCHEMA)
            return self._events(events.without_headers(table))
        expected = (*_USUAL_HEADERS, *filter(None, self.meaning.columns.values()))
        return self._table(open_table(file, expected, self.spelling))

    def _in_folder(self, folder: Path) -> Iterator[tuple[str, Record]]:
        paths = sorted(
            p for p in folder.iterdir() if re.search(r"(?i)\.(nd)?jsonl?(\.gz)?$", p.name)
        )
        if not paths:
            raise DataError(f"{folder} is a folder without xAPI statements. Name a file in it.")
        for path in paths:
            yield from _by_line(File(path, self.spelling.encoding), f"{path.name}, ")

    def _items(self, source: Any) -> Log:
        items = list(source) if isinstance(source, Iterable) else [source]
        if all(isinstance(item, Event) for item in items):
            return self._events(events.events_table(items, "the list"))
        if not all(isinstance(item, Mapping) for item in items):
            raise InputError(
                f"Cannot read a log from this {type(source).__name__}. Give a path, a database "
                "URL, a data frame, a store, a tutor, or a list of events or of dicts."
            )
        if is_statement(items[0]):
            return self._statements(((f"item {n}", i) for n, i in enumerate(items)), "the list")
        return self._table(records_table(enumerate(items), "the list", self.spelling, "item"))

    def _table(self, table: Table) -> Log:
        format = self.format or _recognised(table)
        if format is LogFormat.XAPI:
            raise InputError(f"{table.name} is a table, and xAPI statements are JSON.")
        if format is LogFormat.GRASPKIT:
            return self._events(table)
        if self.course is not None:
            raise InputError(f"course selects among events, and {table.name} is a table of rows.")
        read = {
            LogFormat.ASSISTMENTS: assistments.read_assistments,
            LogFormat.DATASHOP_STEPS: datashop.read_steps,
            LogFormat.KDD_CUP: datashop.read_steps,
            LogFormat.DATASHOP_TRANSACTIONS: datashop.read_transactions,
            LogFormat.PLAIN: read_plain,
        }
        return read[format](table, self.meaning)

    def _events(self, table: Table) -> Log:
        if self.meaning.columns or self.meaning.concept_map is not None:
            raise InputError(f"{table.name} holds events, which take no columns or concept_map.")
        return events.read_events(table, self.course)

    def _statements(self, found: Iterable[tuple[str, Record]], name: str) -> Log:
        if self.meaning.columns:
            raise InputError(f"{name} holds xAPI statements, which have no columns to map.")
        return read_xapi(found, name, self.spelling, self.meaning, self.course)


def _recognised(table: Table) -> LogFormat:
    if events.has_events(table):
        return LogFormat.GRASPKIT
    if assistments.is_assistments(table):
        return LogFormat.ASSISTMENTS
    return datashop.datashop_format(table) or LogFormat.PLAIN


def _is_database(source: object) -> bool:
    if isinstance(source, str):
        return bool(re.match(r"\s*(sqlite|postgres(ql)?)(\+\w+)?://", source))
    return type(source).__module__.startswith("sqlalchemy.")


def _by_line(file: File, prefix: str) -> Iterator[tuple[str, Record]]:
    return ((f"{prefix}line {line}", record) for line, record in records(file))
