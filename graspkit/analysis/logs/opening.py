"""Opens a file or a data frame as a `Table`. A file's kind is told by its content."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import polars as pl

from graspkit.analysis.logs.delimited import delimited_table
from graspkit.analysis.logs.frames import frame_table, from_pandas, parquet_table, workbook_table
from graspkit.analysis.logs.records import is_json, json_table
from graspkit.analysis.logs.table import Spelling, Table, folded
from graspkit.analysis.logs.text import File
from graspkit.errors import InputError

if TYPE_CHECKING:
    import pandas

TableSource: TypeAlias = "str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pandas.DataFrame"

SQLITE = b"SQLite format 3\0"
_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    source: "TableSource | File", expected: Iterable[str] = (), spelling: Spelling | None = None
) -> Table:
    """The header is the row with the most `expected` names, so that titles above it do no harm."""
    spelling = spelling or Spelling()
    if isinstance(source, str | os.PathLike):
        source = File(Path(source), spelling.encoding)
    if isinstance(source, File):
        return _file_table(source, {folded(name) for name in expected}, spelling)
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frame_table(source.lazy().collect(), "the frame", spelling)
    if _is_pandas(source):
        return frame_table(from_pandas(source), "the frame", spelling)
    raise InputError(
        f"Cannot read a table from {type(source).__name__}. Give a path, or a pandas or polars "
        "data frame."
    )


def _is_pandas(source: object) -> bool:
    return hasattr(source, "iloc") and hasattr(source, "columns")


def is_only_a_table(source: object) -> "TypeGuard[TableSource | File]":
    """Whether it is a frame or a table's file. JSON and databases may hold more."""
    if not isinstance(source, File):
        return isinstance(source, pl.DataFrame | pl.LazyFrame) or _is_pandas(source)
    start = source.start(len(SQLITE))
    return start[:4] in (_PARQUET, *_WORKBOOKS) or not (start == SQLITE or is_json(source))


def _file_table(file: File, expected: set[str], spelling: Spelling) -> Table:
    start = file.start(4)
    if start == _PARQUET:
        return parquet_table(file, spelling)
    if start in _WORKBOOKS:
        return workbook_table(file, expected, spelling)
    if is_json(file):
        return json_table(file, spelling)
    return delimited_table(file, expected, spelling)
