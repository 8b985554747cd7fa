"""`read_log`: tells what kind of log a source is, and hands it to that kind's reader."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from graspkit.analysis.logs.concept_map import ConceptMap, read_concept_map
from graspkit.analysis.logs.formats import assistments, datashop
from graspkit.analysis.logs.formats.plain import read_plain
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.roles import EVENT_FIELDS, NAMES, Meaning
from graspkit.errors import InputError
from graspkit.tables.opening import TableSource, is_only_a_table, open_table
from graspkit.tables.table import Spelling, Table, check_choice
from graspkit.tables.text import File

if TYPE_CHECKING:
    from graspkit.course.model import Course
    from graspkit.events.types import Event
    from graspkit.stores import Store
    from graspkit.tutor.tutor import Tutor

LogSource: TypeAlias = "TableSource | Store | Tutor | Iterable[Event] | Iterable[Mapping[str, Any]]"

_USUAL_HEADERS = (*chain.from_iterable(NAMES.values()), *datashop.HEADERS)
_URL = re.compile(r"\s*([A-Za-z][\w+]+)://")
_TABLE_READERS = {
    LogFormat.ASSISTMENTS: assistments.read_assistments,
    LogFormat.DATASHOP_STEPS: datashop.read_steps,
    LogFormat.KDD_CUP: datashop.read_steps,
    LogFormat.DATASHOP_TRANSACTIONS: datashop.read_transactions,
    LogFormat.PLAIN: read_plain,
}


def read_log(
    source: "Log | LogSource",
    *,
    format: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    pass_score: float | None = None,
    concept_separator: str | None = None,
    concept_map: "ConceptMap | None" = None,
    course: "Course | str | os.PathLike[str] | None" = None,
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
    opened = _opened(source, spelling, meaning)
    kind = LogFormat(format) if format else _recognised(opened)
    if (kind is LogFormat.XAPI) == isinstance(opened, Table):
        raise InputError(f"{opened.name} is not in the format {format!r}. Leave the format out.")
    if kind in _TABLE_READERS:
        if course is not None:
            raise InputError(f"course selects among events, and {opened.name} holds none.")
        return _TABLE_READERS[kind](opened, meaning)
    if meaning.columns or (concept_map is not None and kind is LogFormat.GRASPKIT):
        raise InputError(f"{opened.name} names its own fields, which cannot be mapped.")

    from graspkit.analysis.logs.formats import events, xapi
    from graspkit.analysis.logs.sources import course_of

    if kind is LogFormat.XAPI:
        return xapi.read_xapi(opened, spelling, meaning, course_of(source, course))
    return events.read_events(opened, course_of(source, course))


def _opened(source: object, spelling: Spelling, meaning: Meaning) -> Any:
    """A `Table`, or `Statements`."""
    url = _URL.match(source) if isinstance(source, str) else None
    if url and not url[1].startswith(("sqlite", "postgres")):
        raise InputError(f"Cannot read a log over {url[1]}. Save it to a file, and give its path.")
    if isinstance(source, str | os.PathLike) and not url:
        source = Path(source) if os.path.isdir(source) else File(Path(source), spelling)
    if is_only_a_table(source):
        expected = (*_USUAL_HEADERS, *filter(None, meaning.columns.values()))
        return open_table(source, expected, spelling)
    # This loads the whole tutor, which reading a table need not wait for.
    from graspkit.analysis.logs.sources import open_source

    return open_source(source, spelling)


def _recognised(opened: object) -> LogFormat:
    if not isinstance(opened, Table):
        return LogFormat.XAPI
    if set(EVENT_FIELDS) <= set(opened.columns):
        return LogFormat.GRASPKIT
    if assistments.is_assistments(opened):
        return LogFormat.ASSISTMENTS
    return datashop.datashop_format(opened) or LogFormat.PLAIN
