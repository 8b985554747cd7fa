"""Opens what is more than a table: stores, databases, JSON files, folders and lists of records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from graspkit.analysis.logs.formats.events import EXPORT_SCHEMA, events_table, without_headers
from graspkit.analysis.logs.formats.statements import Statements, is_statement
from graspkit.course.loading import load_course
from graspkit.course.model import Course
from graspkit.errors import DataError, InputError, needs_extra
from graspkit.events.exports import SNAPSHOT_FORMAT, read_snapshot
from graspkit.events.types import Event
from graspkit.stores import Store
from graspkit.tables.opening import SQLITE
from graspkit.tables.records import Record, is_named_json, json_table, records, records_table
from graspkit.tables.table import Spelling, Table
from graspkit.tables.text import File
from graspkit.tutor.tutor import Tutor


def open_source(source: Any, spelling: Spelling) -> Table | Statements:
    """A file comes as a `File`, so text is a database URL and a path is a folder."""
    if isinstance(source, Tutor):
        source = source.store
    if isinstance(source, Store):
        return events_table(source.scan(), "the store")
    if isinstance(source, File):
        is_database = source.start(len(SQLITE)) == SQLITE
        return _database(source.path) if is_database else _json(source, spelling)
    if isinstance(source, str) or type(source).__module__.startswith("sqlalchemy."):
        return _database(source)
    if isinstance(source, Path):
        return Statements(str(source), _in_folder(source, spelling))
    return _items(source, spelling)


def course_of(source: object, course: Course | str | os.PathLike[str] | None) -> Course | None:
    if course is None:
        return source.course if isinstance(source, Tutor) else None
    return course if isinstance(course, Course) else load_course(course)


def _database(database: Any) -> Table:
    with needs_extra("sql", "Reading a database"):
        from graspkit.analysis.logs.databases import existing_store
    with existing_store(database) as (name, store):
        return events_table(store.scan(), name)


def _json(file: File, spelling: Spelling) -> Table | Statements:
    first = next(records(file), (0, {}))[1]
    if is_statement(first):
        return Statements(file.name, _by_line(file, ""))
    if first.get("format") == SNAPSHOT_FORMAT:
        return events_table(read_snapshot("".join(text for _, text in file.blocks())), file.name)
    if str(first.get("format")).startswith("graspkit") or first.keys() >= {"type", "arrived_at"}:
        return without_headers(json_table(file, EXPORT_SCHEMA))
    return json_table(file)


def _in_folder(folder: Path, spelling: Spelling) -> Iterator[tuple[str, Record]]:
    paths = sorted(filter(is_named_json, folder.iterdir()))
    if not paths:
        raise DataError(f"{folder} is a folder without xAPI statements. Name a file in it.")
    for path in paths:
        yield from _by_line(File(path, spelling), f"{path.name}, ")


def _by_line(file: File, prefix: str) -> Iterator[tuple[str, Record]]:
    return ((f"{prefix}line {line}", record) for line, record in records(file))


def _items(source: Any, spelling: Spelling) -> Table | Statements:
    several = isinstance(source, Iterable) and not isinstance(source, Mapping)
    items = list(source) if several else [source]
    if all(isinstance(item, Event) for item in items):
        return events_table(items, "the list")
    if all(isinstance(item, Mapping) for item in items) and is_statement(items[0]):
        return Statements("the list", ((f"item {n}", item) for n, item in enumerate(items)))
    if several and all(isinstance(item, Mapping) for item in items):
        return records_table(enumerate(items), "the list", spelling, "item")
    raise InputError(
        f"Cannot read a log from this {type(source).__name__}. Give a path, a database URL, a "
        "data frame, a store, a tutor, or a list of events or of dicts."
    )
