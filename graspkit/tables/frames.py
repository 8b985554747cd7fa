"""Opens data frames and Parquet files as tables."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from graspkit.errors import DataError
from graspkit.tables.table import (
    Block,
    Spelling,
    Table,
    numbered,
    unique_names,
)
from graspkit.tables.text import File

BLOCK_ROWS = 1 << 20


def frame_table(
    frame: pl.DataFrame,
    name: str,
    spelling: Spelling,
    places: pl.Series | None = None,
    unit: str = "row",
) -> Table:
    """A frame as a table. `places` gives the row numbers, which otherwise count from 0."""
    header = tuple(column.strip() for column in frame.columns)
    own = frame.clone()
    own.columns = list(unique_names(header))

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        for start in range(0, max(own.height, 1), BLOCK_ROWS):
            rows = own[list(columns)].slice(start, BLOCK_ROWS)
            at = numbered(start, rows.height) if places is None else places.slice(start, BLOCK_ROWS)
            yield Block(rows, at)

    return Table(name, header, blocks, unit, spelling)


def parquet_table(file: File) -> Table:
    def scan() -> pl.LazyFrame:
        if file.is_plain():
            return pl.scan_parquet(file.path.resolve(), glob=False)
        return pl.scan_parquet(file.content())

    with damaged(file, "Parquet file", pl.exceptions.PolarsError):
        lazy = scan()
        written = lazy.collect_schema().names()
        height = lazy.select(pl.len()).collect().item()
    file.check_unpacked(height * 8)
    header = tuple(name.strip() for name in written)
    position = {name: number for number, name in enumerate(unique_names(header))}

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        wanted = lazy.select(pl.nth(position[name]).alias(name) for name in columns)
        with damaged(file, "Parquet file", pl.exceptions.PolarsError):
            for start in range(0, max(height, 1), BLOCK_ROWS):
                rows = wanted.slice(start, BLOCK_ROWS).collect()
                yield Block(rows, numbered(start, rows.height))
                file.progress((start + rows.height) / max(height, 1))

    return Table(file.name, header, blocks, "row", file.spelling)


def from_pandas(frame: Any) -> pl.DataFrame:
    """Convert a pandas frame. `polars.from_pandas` would need pyarrow, and refuse mixed types."""
    columns = [(name, frame.index.get_level_values(name)) for name in frame.index.names if name]
    columns = [(name, level.to_series()) for name, level in columns if name not in frame.columns]
    columns += frame.items()
    names = unique_names(str(name) for name, _ in columns)
    return pl.DataFrame(
        [_from_pandas(column).alias(name) for name, (_, column) in zip(names, columns, strict=True)]
    )


def _from_pandas(column: Any) -> pl.Series:
    if getattr(column.dtype, "tz", None):
        return _from_pandas(column.dt.tz_convert(None)).dt.replace_time_zone("UTC")
    if column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[us]"))
    if column.dtype.kind in "biuf" and not column.hasnans:
        return pl.Series(column.to_numpy(copy=True))
    try:
        codes, distinct = column.factorize()
    except TypeError:  # lists cannot be hashed
        return series_of(column.astype(object).where(column.notna(), None).tolist())
    return series_of([None, *distinct.tolist()]).gather(codes + 1)


def series_of(values: list[Any]) -> pl.Series:
    """Make a column from Python values.

    It keeps their type if they are all text, all bools or all floats. Otherwise they become text.
    """
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}, {float}):
        try:
            return pl.Series(values)
        except UnicodeError:
            pass  # the text has a lone surrogate, which `_text` writes as an escape
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or value != value:
        return None
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps([_text(item) for item in value])
    if isinstance(value, dict):
        return json.dumps(value, default=str)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).encode(errors="backslashreplace").decode()


@contextmanager
def damaged(file: File, what: str, *faults: type[Exception]) -> Iterator[None]:
    caught: tuple[type[BaseException], ...] = (*faults, pl.exceptions.PanicException)
    try:
        yield
    except caught as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"{file.name} is not a readable {what}: {cause}.") from None
