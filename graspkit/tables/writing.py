"""Writes a table as CSV that a spreadsheet opens without running any of it."""

import os

import polars as pl

from graspkit.files import replacing
from graspkit.tables.table import ITEM_BREAK, as_text, unique_names

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$"


def write_csv(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the whole file or none of it. Text that could be a formula gets a leading `'`."""
    names = unique_names(_inert(pl.Series(frame.columns, dtype=pl.String)))
    columns = [_written(column).alias(name) for column, name in zip(frame, names, strict=True)]
    with replacing(path) as draft, draft.open("wb") as stream:
        pl.DataFrame(columns).write_csv(stream)


def _written(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime):
        return column
    text = as_text(column)
    if column.dtype.is_nested():
        text = text.str.replace_all(ITEM_BREAK, "~~", literal=True)
    return _inert(text)


def _inert(text: pl.Series) -> pl.Series:
    risky = text.str.contains(_FORMULA).fill_null(False)
    if not risky.any():
        return text
    return ("'" + text).zip_with(risky & ~text.str.contains(_NUMBER).fill_null(False), text)
