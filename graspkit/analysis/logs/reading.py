"""`read_log`: opens a source, tells what kind of log it is, and hands it to that kind's reader."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from graspkit.analysis.logs import assistments, datashop, gradebooks
from graspkit.analysis.logs.columns import NAMES
from graspkit.analysis.logs.concept_map import ConceptMap, read_concept_map
from graspkit.analysis.logs.doubts import refuse_sequences
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.plain import read_plain
from graspkit.errors import DataError, InputError
from graspkit.tables import Spelling, Table, TableSource, expected_headers, open_table
from graspkit.tables.opening import is_only_a_table
from graspkit.tables.table import check_choice
from graspkit.tables.text import File, Progress

if TYPE_CHECKING:
    from graspkit.core import Course, Event, Store, Tutor

LogSource: TypeAlias = "TableSource | Store | Tutor | Iterable[Event] | Iterable[Mapping[str, Any]]"

# A table with all of these holds graspkit's own events.
_EVENT_FIELDS = {"type", "id", "learner", "course", "at", "concepts", "correct", "assistance"}
_URL = re.compile(r"\s*([A-Za-z][\w+]+)://")
_TABLE_READERS: dict[LogFormat, Callable[[Table, Options], Log]] = {
    LogFormat.PLAIN: read_plain,
    LogFormat.GRADEBOOK: gradebooks.read_gradebook,
    LogFormat.ASSISTMENTS: assistments.read_assistments,
    LogFormat.DATASHOP_STEPS: datashop.read_steps,
    LogFormat.KDD_CUP: datashop.read_steps,
    LogFormat.DATASHOP_TRANSACTIONS: datashop.read_transactions,
}


def read_log(
    source: "Log | LogSource",
    *,
    format: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    correct_means: Literal["first-try", "last-try"] | None = None,
    separate_rows: bool = False,
    pass_score: float | None = None,
    full_marks: float | None = None,
    concept_separator: str | None = None,
    concept_map: "ConceptMap | None" = None,
    course: "Course | str | os.PathLike[str] | None" = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    time_zone: str | None = None,
    progress: Progress | None = None,
) -> Log:
    """Read a log of answers as one row for each opportunity.

    Args:
        source: A file, a data frame, a store, a tutor, a database URL, or a list of events or of
            dicts. A `Log` is returned as it is.
        format: The kind of log, for a table whose columns mislead.
        columns: The column of each role, as in `{"learner": "Pupil", "time": None}`.
        correct_means: Which try a table's outcome is of, where a row stands for several.
        separate_rows: Each row of a table is an answer of its own, however alike rows are.
        pass_score: The lowest partial score that counts as right.
        full_marks: What scores are out of, where the source does not say.
        concept_separator: What joins several concepts in one cell. The default is `~~`.
        concept_map: Each problem's concepts, as a dict or a table, for a log that has none.
        course: For events, the course to read, under its current ids.
        encoding: Of a text file without a byte-order mark.
        sheet: Of a workbook in which several hold a log.
        decimal: What the mark in `1,234` is, if its column does not show.
        date_order: What `01/02/2026` is, if its column does not show.
        time_zone: Of times without an offset. The default is UTC.
        progress: Called with the share of a file, folder or database that has been read.

    Returns:
        The log, with the reasons for any rows that were left out.

    Raises:
        DataError: The source cannot be read, or could be read in two ways. The message names the
            row, and the option that settles it.
        InputError: An argument is wrong, or there is no such file.
    """
    if isinstance(source, Log):
        return source
    check_choice("format", format, list(LogFormat))
    spelling = Spelling(
        encoding=encoding, sheet=sheet, decimal=decimal, date_order=date_order, time_zone=time_zone
    )
    options = Options(
        columns={} if columns is None else columns,
        correct_means=correct_means,
        separate_rows=separate_rows,
        pass_score=pass_score,
        full_marks=full_marks,
        concept_separator=concept_separator,
        concept_map=None if concept_map is None else read_concept_map(concept_map, encoding),
    )
    done = 0.0

    def advance(share: float) -> None:
        """A file may be read more than once, and grouping its rows takes time too."""
        nonlocal done
        if progress and 0.9 * share > done:
            progress(done := 0.9 * share)

    opened, found = _open(source, spelling, options, advance)
    kind = LogFormat(format or found)
    if kind != found and not (kind in _TABLE_READERS and isinstance(opened, Table)):
        raise InputError(f"{opened.name} is not in the format {format!r}. Leave the format out.")
    if kind in _TABLE_READERS:
        log = _read_table(opened, kind, options)
    else:
        from graspkit.analysis.logs.sources import read_named_fields

        log = read_named_fields(opened, kind, options, source, course)
    if progress:
        progress(done := 1.0)
    return log


def _read_table(table: Table, format: LogFormat, options: Options) -> Log:
    try:
        return _TABLE_READERS[format](table, options)
    except DataError:
        refuse_sequences(table)
        raise


def _open(
    source: Any, spelling: Spelling, options: Options, progress: Progress
) -> tuple[Any, LogFormat]:
    """A `Table` or `Records`, and the kind of log that it seems to be."""
    url = _URL.match(source) if isinstance(source, str) else None
    if url and not url[1].startswith(("sqlite", "postgres")):
        raise InputError(f"Cannot read a log over {url[1]}. Save it to a file, and give its path.")
    if isinstance(source, str | os.PathLike) and not url:
        source = Path(source) if os.path.isdir(source) else File(Path(source), spelling, progress)
    if is_only_a_table(source):
        expected = (*expected_headers(NAMES, options.columns), *datashop.HEADERS)
        table = open_table(source, expected, spelling)
        return table, _table_format(table, options)
    # This loads the whole tutor, which reading a table need not wait for.
    from graspkit.analysis.logs.sources import open_source, records_format

    opened = open_source(source, spelling, progress)
    if isinstance(opened, Table):
        return opened, _table_format(opened, options)
    return opened, records_format(opened)


def _table_format(table: Table, options: Options) -> LogFormat:
    if _EVENT_FIELDS.issubset(table.columns):
        return LogFormat.GRASPKIT
    if assistments.is_assistments(table):
        return LogFormat.ASSISTMENTS
    if format := datashop.datashop_format(table):
        return format
    return LogFormat.GRADEBOOK if gradebooks.is_gradebook(table, options) else LogFormat.PLAIN
