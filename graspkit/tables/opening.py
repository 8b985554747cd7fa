"""Opens a file or a data frame as a `Table`. The kind of file is detected from its content."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import polars as pl

from graspkit.errors import InputError
from graspkit.tables.delimited import delimited_table
from graspkit.tables.frames import frame_table, from_pandas, parquet_table
from graspkit.tables.records import is_json, json_table
from graspkit.tables.table import Spelling, Table, folded
from graspkit.tables.text import File
from graspkit.tables.workbooks import workbook_table

if TYPE_CHECKING:
    import pandas

TableSource: TypeAlias = "str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | pandas.DataFrame"

SQLITE = b"SQLite format 3\0"
_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    source: "TableSource | File", expected: Iterable[str] = (), spelling: Spelling | None = None
) -> Table:
    """Open a file or a data frame.

    Args:
        source: A path, or a pandas or polars frame.
        expected: Names that the header may have. The header is the row with the most of them, so
            that titles above it do no harm, and the sheet is the one with such a row.
        spelling: The user's options. Without it, messages name no options.

    Returns:
        The table. The rows of a text file are read, and checked, when they are asked for.

    Raises:
        InputError: There is no such file, or the source is neither a path nor a frame.
        DataError: The file is damaged, has no header, or is past a limit.
    """
    spelling = spelling or Spelling(offered=False)
    if isinstance(source, str | os.PathLike):
        source = File(Path(source), spelling)
    if isinstance(source, File):
        return _file_table(source, {folded(name) for name in expected})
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
    """Whether the source is a frame or a table's file, and not JSON or a database."""
    if not isinstance(source, File):
        return isinstance(source, pl.DataFrame | pl.LazyFrame) or _is_pandas(source)
    start = source.start(len(SQLITE))
    return start[:4] in (_PARQUET, *_WORKBOOKS) or not (start == SQLITE or is_json(source))


def _file_table(file: File, expected: set[str]) -> Table:
    start = file.start(4)
    if start == _PARQUET:
        return parquet_table(file)
    if start in _WORKBOOKS:
        return workbook_table(file, expected)
    if is_json(file):
        return json_table(file)
    return delimited_table(file, expected)
