"""`read_log`: tells what kind of log a source is, and hands it to that kind's reader."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from graspkit.analysis.logs.formats import assistments, datashop
from graspkit.analysis.logs.formats.plain import read_plain
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.opening import TableSource, open_table
from graspkit.analysis.logs.roles import NAMES, Meaning
from graspkit.analysis.logs.table import Spelling

LogSource: TypeAlias = TableSource


def read_log(
    source: "Log | LogSource",
    *,
    columns: Mapping[str, str | None] | None = None,
    pass_score: float | None = None,
    concept_separator: str | None = None,
    **written: Any,
) -> Log:
    """Read a log as one row per opportunity."""
    if isinstance(source, Log):
        return source
    meaning = Meaning(
        columns=columns or {}, pass_score=pass_score, concept_separator=concept_separator
    )
    expected = [name for names in NAMES.values() for name in names]
    expected += [*datashop.HEADERS, *filter(None, meaning.columns.values())]
    table = open_table(source, expected, Spelling(**written))
    format = datashop.datashop_format(table)
    if format is LogFormat.DATASHOP_TRANSACTIONS:
        return datashop.read_transactions(table, meaning)
    if format:
        return datashop.read_steps(table, meaning)
    if assistments.is_assistments(table):
        return assistments.read_assistments(table, meaning)
    return read_plain(table, meaning)
