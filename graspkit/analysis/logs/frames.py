"""Tables that need no parsing of ours: data frames, Parquet files and workbooks."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from graspkit.analysis.logs.table import (
    HEADER_ROWS,
    Block,
    Spelling,
    Table,
    header_rank,
    listed,
    numbered,
    option,
    unique_names,
    without_empty_rows,
)
from graspkit.analysis.logs.text import File
from graspkit.errors import DataError, needs_extra

BLOCK_ROWS = 1 << 20


def frame_table(
    frame: pl.DataFrame,
    name: str,
    spelling: Spelling,
    places: pl.Series | None = None,
    unit: str = "row",
) -> Table:
    """Without `places`, rows count from 0, as a frame's do."""
    header = tuple(column.strip() for column in frame.columns)
    own = frame.clone()
    own.columns = list(unique_names(header))

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        for start in range(0, max(own.height, 1), BLOCK_ROWS):
            rows = own[list(columns)].slice(start, BLOCK_ROWS)
            at = numbered(start, rows.height) if places is None else places.slice(start, BLOCK_ROWS)
            yield Block(rows, at)

    return Table(name, header, blocks, unit, spelling)


def parquet_table(file: File, spelling: Spelling) -> Table:
    def scan() -> pl.LazyFrame:
        if file.path.is_file() and file.path.suffix.lower() != ".gz":
            return pl.scan_parquet(file.path.resolve(), glob=False)
        return pl.scan_parquet(file.start(-1))

    with _damaged(file, "Parquet file", pl.exceptions.PolarsError):
        lazy = scan()
        written = lazy.collect_schema().names()
    header = tuple(name.strip() for name in written)
    position = {name: number for number, name in enumerate(unique_names(header))}

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        wanted = lazy.select(pl.nth(position[name]).alias(name) for name in columns)
        with _damaged(file, "Parquet file", pl.exceptions.PolarsError):
            for start in range(0, max(lazy.select(pl.len()).collect().item(), 1), BLOCK_ROWS):
                rows = wanted.slice(start, BLOCK_ROWS).collect()
                yield Block(rows, numbered(start, rows.height))

    return Table(file.name, header, blocks, "row", spelling)


def workbook_table(file: File, expected: Collection[str], spelling: Spelling) -> Table:
    with needs_extra("analysis", "Reading a workbook"):
        import fastexcel

    what = "workbook (unpack any other zip archive first)"
    with _damaged(file, what, fastexcel.FastExcelError):
        book = fastexcel.read_excel(file.start(-1))
        if spelling.sheet is not None and spelling.sheet not in book.sheet_names:
            raise DataError(
                f"{file.name} has no sheet {spelling.sheet!r}. It has {listed(book.sheet_names)}."
            )
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in (book.sheet_names if spelling.sheet is None else [spelling.sheet])
        }
    ranks = {
        name: [header_rank(row, expected) for row in rows.head(HEADER_ROWS).iter_rows()]
        for name, rows in sheets.items()
        if rows.height
    }
    if not ranks:
        raise DataError(f"{file.name} is empty.")
    most = max(max(rank)[0] for rank in ranks.values())
    best, *rivals = [name for name, rank in ranks.items() if max(rank)[0] == most]
    if rivals:
        raise DataError(
            f"{file.name} has several sheets that could be meant: {listed([best, *rivals])}. "
            f"Choose one, as in {option('sheet', best)}."
        )
    top = ranks[best].index(max(ranks[best]))
    header = tuple((cell or "").strip() for cell in sheets[best].row(top))
    body = sheets[best].slice(top + 1)
    body.columns = list(unique_names(header))
    rows, places = without_empty_rows(body, numbered(top + 2, body.height))
    blocks = frame_table(rows, file.name, spelling, places).blocks
    return Table(file.name, header, blocks, "row", spelling)


def from_pandas(frame: Any) -> pl.DataFrame:
    """As `polars.from_pandas`, which needs pyarrow and refuses a column of mixed types."""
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
    """Python values as one column: of their own type if they share a plain one, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}, {float}):
        try:
            return pl.Series(values)
        except UnicodeError:
            pass  # a lone surrogate, which is spelt out below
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
def _damaged(file: File, what: str, fault: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (fault, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"{file.name} is not a readable {what}: {cause}.") from None
