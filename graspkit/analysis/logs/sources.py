"""Opens sources that are not plain tables: stores, databases, JSON, folders and lists."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from graspkit.analysis.logs.caliper import is_caliper, read_caliper
from graspkit.analysis.logs.events import events_table, export_table, read_events
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.statements import is_statement
from graspkit.analysis.logs.xapi import read_xapi
from graspkit.core import SNAPSHOT_FORMAT, Course, Event, Store, Tutor, load_course, read_snapshot
from graspkit.errors import DataError, InputError, needs_extra
from graspkit.tables import Spelling, Table
from graspkit.tables.opening import SQLITE
from graspkit.tables.records import Records, is_named_json, json_table, records_table
from graspkit.tables.text import File, Progress


def open_source(source: Any, spelling: Spelling, progress: Progress) -> Table | Records:
    """Open a source as a table, or as the records of xAPI or Caliper.

    A file arrives here as a `File`. So a string must be a database URL, and a path a folder.
    """
    if isinstance(source, Tutor):
        source = source.store
    if isinstance(source, Store):
        return events_table(source.scan(), "the store")
    if isinstance(source, File):
        is_database = source.start(len(SQLITE)) == SQLITE
        return _database(source.path, progress) if is_database else _json(source)
    if isinstance(source, str) or type(source).__module__.startswith("sqlalchemy."):
        return _database(source, progress)
    if isinstance(source, Path):
        return _folder(source, spelling, progress)
    return _items(source, spelling)


def records_format(records: Records) -> LogFormat:
    return LogFormat.CALIPER if is_caliper(records.first()) else LogFormat.XAPI


def read_named_fields(
    opened: Any,
    format: LogFormat,
    options: Options,
    source: object,
    course: Course | str | os.PathLike[str] | None,
) -> Log:
    """Read events or statements, whose fields are fixed."""
    if options.columns or (options.concept_map is not None and format is LogFormat.GRASPKIT):
        raise InputError(f"{opened.name} names its own fields, which cannot be mapped.")
    if format is LogFormat.CALIPER:
        return read_caliper(opened, options)
    if course is None and isinstance(source, Tutor):
        course = source.course
    if not isinstance(course, Course | None):
        course = load_course(course)
    if format is LogFormat.XAPI:
        return read_xapi(opened, options, course)
    return read_events(opened, course)


def _folder(folder: Path, spelling: Spelling, progress: Progress) -> Records:
    paths = sorted(filter(is_named_json, folder.iterdir()))
    if not paths:
        raise DataError(f"{folder} is a folder without xAPI statements. Name a file in it.")

    def file(number: int) -> File:
        return File(paths[number], spelling, lambda share: progress((number + share) / len(paths)))

    return Records(str(folder), spelling, files=[*map(file, range(len(paths)))])


def _database(database: Any, progress: Progress) -> Table:
    with needs_extra("sql", "Reading a database"):
        from graspkit.analysis.logs.databases import existing_store
    with existing_store(database) as (name, store):
        total = max(store.count_events(), 1)
        return events_table(store.scan(), name, lambda count: progress(min(count / total, 1)))


def _json(file: File) -> Table | Records:
    records = Records(file.name, file.spelling, files=[file])
    first = records.first()
    if is_statement(first) or is_caliper(first):
        return records
    if first.get("format") == SNAPSHOT_FORMAT:
        return events_table(read_snapshot(file.text()), file.name)
    if str(first.get("format")).startswith("graspkit") or first.keys() >= {"type", "arrived_at"}:
        return export_table(records)
    return json_table(file)


def _items(source: Any, spelling: Spelling) -> Table | Records:
    several = isinstance(source, Iterable) and not isinstance(source, Mapping)
    items = list(source) if several else [source]
    if all(isinstance(item, Event) for item in items):
        return events_table(items, "the list")
    if all(isinstance(item, Mapping) for item in items):
        if is_statement(items[0]) or is_caliper(items[0]):
            placed = [(f"item {number}", item) for number, item in enumerate(items)]
            return Records("the list", spelling, items=placed)
        if several:
            return records_table(enumerate(items), "the list", spelling, "item")
    raise InputError(
        f"Cannot read a log from this {type(source).__name__}. Give a path, a database URL, a "
        "data frame, a store, a tutor, or a list of events or of dicts."
    )
