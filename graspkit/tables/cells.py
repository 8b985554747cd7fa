"""Loads some columns of a table, and reads them as ids, numbers or times.

A column is kept as its distinct values and a code for each row, so each spelling is read once.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graspkit.errors import DataError
from graspkit.tables.numbers import MISSING, parse_numbers, tidied
from graspkit.tables.table import Table, as_text
from graspkit.tables.times import (
    LOCAL_TIME,
    TIME,
    implausible,
    in_utc,
    numbers_as_times,
    parse_times,
    parse_uniform,
)

_NO_TIME = "is not a date. Write it as 2026-03-22 or 2026-03-22T14:05:00Z."
_NUMERIC = r"^[-+−]?\d*([,. '’]\d{3})*([,.]\d+)?(e[-+]?\d+)?$"


class Coded(NamedTuple):
    values: pl.Series  # the distinct values, as text
    codes: pl.Series  # for each row, an index into `values`, or null


class Cells:
    """The loaded columns of a table.

    Each method that reads a column returns one entry for each row, with null for a blank cell. It
    raises `DataError` for a cell that it cannot read.
    """

    def __init__(
        self, table: Table, columns: Iterable[str], *, ordinal: Collection[str] = ()
    ) -> None:
        """`ordinal` names the columns of times or serial numbers, whose values seldom repeat."""
        self.table = table
        self.in_use: pl.Series | None = None  # if set, only faults in these rows are reported
        kinds = {column: _new_categorical() for column in columns}
        coded: list[pl.DataFrame] = []
        ordered: dict[str, list[pl.Series]] = {column: [] for column in ordinal}
        places = []
        for block in table.blocks([*dict.fromkeys([*kinds, *ordered])]):
            places.append(block.places)
            coded.append(_compact_columns(block.rows, kinds))
            for column, pieces in ordered.items():
                pieces.append(_as_number_or_time(block.rows[column]))
        self.places = pl.concat(places)
        coded = [rows for rows in coded if rows.height] or coded
        # Columns that came as whole numbers need no tidying.
        self._whole = {name for name in kinds if all(r[name].dtype == pl.UInt32 for r in coded)}
        self._coded = {
            name: _coded_numbers(pl.concat(rows[name] for rows in coded))
            if name in self._whole
            else _coded(pl.concat(_categorised(rows[name], kind) for rows in coded))
            for name, kind in kinds.items()
        }
        self._typed: dict[str, pl.Series] = {}
        for column, pieces in ordered.items():
            pieces = [piece for piece in pieces if len(piece)] or pieces
            if len({piece.dtype for piece in pieces}) == 1 and pieces[0].dtype != pl.String:
                self._typed[column] = pl.concat(pieces)
            elif column not in kinds:
                self._coded[column] = _coded(pl.concat(map(as_text, pieces)))

    def __len__(self) -> int:
        return len(self.places)

    def refuse(self, faulty: pl.Series, column: str, why: str) -> None:
        """Raise an error for the first faulty row, if there is one.

        `why` is the end of the message.
        """
        rows = (faulty if self.in_use is None else faulty & self.in_use).arg_true()
        if len(rows):
            values, codes = self.coded(column)
            value = "" if codes[rows[0]] is None else values[codes[rows[0]]]
            others = f" ({len(rows):,} rows are like this.)" if len(rows) > 1 else ""
            place = f"{self.table.name}, {self.table.place(self.places[rows[0]])}"
            raise DataError(f"{place}: {value[:80]!r} in the column {column!r} {why}{others}")

    def refuse_values(self, column: str, faulty: pl.Series, why: str) -> None:
        """Like `refuse`, but `faulty` has an entry for each distinct value, not for each row."""
        if faulty.any():
            self.refuse(self.spread(column, faulty), column, why)

    def coded(self, column: str) -> Coded:
        if column not in self._coded:
            known = column in self._typed
            self._coded[column] = _coded(
                as_text(self._typed[column]) if known else self._load(column)
            )
        return self._coded[column]

    def _load(self, column: str) -> pl.Series:
        return pl.concat(as_text(block.rows[column]) for block in self.table.blocks([column]))

    def spread(self, column: str, by_value: pl.Series) -> pl.Series:
        """Turn a series with an entry for each distinct value into one with an entry per row."""
        return by_value.gather(self.coded(column).codes)

    def names(self, column: str) -> pl.Series:
        """The distinct values as ids. An id is always text, without the spaces around it."""
        names = self.coded(column).values
        if column in self._whole:
            return names
        if names.str.contains(r"[^!-~]|^$").any():
            names = names.str.replace_all("[\u00a0\u202f]", " ").str.strip_chars()
            names = names.str.normalize("NFC").replace("", None)
        # Where all other ids are numbers, a word such as NA means that the id is missing.
        missing = names.str.to_lowercase().is_in(MISSING)
        if missing.any() and not missing.all():
            others = pl.select(pl.when(~missing).then(names)).to_series()
            names = others if others.str.contains(r"^\d+(\.0)?$").all() else names
        # pandas writes 7 as 7.0 if any value in the column is missing.
        if names.str.ends_with(".0").all() and names.str.contains(r"^\d+\.0$").all():
            return names.str.strip_suffix(".0")
        return names

    def ids(self, column: str) -> pl.Series:
        return self.spread(column, as_enum(self.names(column), distinct=column in self._whole))

    def words(self, column: str, meanings: Mapping[str, Any], dtype: Any) -> pl.Series:
        """Look up each cell in `meanings`, ignoring letter case. Any other word is refused."""
        text = tidied(self.coded(column).values, keep=meanings)
        why = f"is none of {', '.join(meanings)}."
        self.refuse_values(column, ~text.is_in(list(meanings)), why)
        return self.spread(column, pl.Series([meanings.get(word) for word in text], dtype=dtype))

    def choice(self, column: str, enum: pl.Enum) -> pl.Series:
        return self.words(column, {name: name for name in enum.categories}, enum)

    def numbers(self, column: str) -> pl.Series:
        return self.spread(column, self.distinct_numbers(column))

    def distinct_numbers(self, column: str, words: Mapping[str, int] | None = None) -> pl.Series:
        """The distinct values as floats. `words` maps words such as "yes" to numbers."""
        values = self.coded(column).values
        if not (whole := values.cast(pl.Int64, strict=False)).has_nulls():
            return whole.cast(pl.Float64)
        text = tidied(values)
        if words:
            text = text.replace({word: str(number) for word, number in words.items()})
        numbers = parse_numbers(text, self.table, partial(self.refuse_values, column))
        why = f"is neither a number nor one of {', '.join(words)}." if words else "is not a number."
        self.refuse_values(column, numbers.is_null() & text.is_not_null(), why)
        return numbers

    def times(self, column: str) -> pl.Series:
        """The column as times in UTC."""
        when = self.when(column)
        if when.dtype.is_numeric():
            self.refuse(when.is_not_null(), column, _NO_TIME)
            return when.cast(pl.Int64).cast(TIME)
        return self.zoned(when)

    def zoned(self, when: pl.Series) -> pl.Series:
        return in_utc(when, self.table.spelling.time_zone) if when.dtype == LOCAL_TIME else when

    def when(self, column: str, clock: str | None = None) -> pl.Series:
        """Times in UTC, times without a zone, or numbers that only give an order.

        `clock` names a column with the time of day, if `column` has only the date.
        """
        if clock is not None:
            both = [self.spread(name, self.coded(name).values) for name in (column, clock)]
            column = f"{column} and {clock}"
            self._coded[column] = _coded(both[0].str.strip_suffix(" 00:00:00") + " " + both[1])
        when = self._typed[column] if column in self._typed else self._parsed(column)
        if when.dtype.is_numeric():
            return numbers_as_times(when, column)
        # Some systems write a date such as 0001-01-01 where they have none.
        self.refuse(implausible(when), column, "is not a date from 1970 to 2199.")
        return when

    def is_numeric(self, column: str) -> bool:
        """Whether most of a column's values are numbers."""
        if column in self._typed:
            return self._typed[column].dtype.is_numeric()
        numeric = tidied(self.coded(column).values).str.contains(_NUMERIC)
        return 2 * numeric.sum() >= numeric.count()

    def _parsed(self, column: str) -> pl.Series:
        text = tidied(self.coded(column).values)
        refuse = partial(self.refuse_values, column)
        if self.is_numeric(column):
            parsed = parse_numbers(text, self.table, refuse)
        else:
            parsed = parse_times(text, self.table.spelling, refuse)
        refuse(parsed.is_null() & text.is_not_null(), _NO_TIME)
        return self.spread(column, parsed)


def as_enum(names: pl.Series, *, distinct: bool = False) -> pl.Series:
    """The ids as an enum whose categories are sorted."""
    return names.cast(pl.Enum((names if distinct else names.drop_nulls().unique()).sort()))


def _new_categorical() -> pl.Categorical:
    """A categorical type that shares its categories with no other, so its codes count from 0."""
    return pl.Categorical(pl.Categories.random())


def _compact_columns(rows: pl.DataFrame, kinds: Mapping[str, pl.Categorical]) -> pl.DataFrame:
    """Cast each column to small integers or to a categorical. One cast lets polars use threads."""
    dense = {name: pl.UInt32() for name in kinds if _has_small_integers(rows[name])}
    cells = {name: rows[name] if name in dense else as_text(rows[name]) for name in kinds}
    return pl.DataFrame(cells).cast({name: dense.get(name, kinds[name]) for name in kinds})


def _categorised(column: pl.Series, kind: pl.Categorical) -> pl.Series:
    return column if column.dtype == kind else column.cast(pl.String).cast(kind)


def _has_small_integers(column: pl.Series) -> bool:
    """Whether it holds whole numbers, small enough to index an array."""
    if not column.dtype.is_integer() or column.has_nulls():
        return False
    low, high = column.min(), column.max()
    return isinstance(low, int) and isinstance(high, int) and low >= 0 and high <= 1 << 24


def _coded(column: pl.Series) -> Coded:
    """Split a column of text, or one made with `_new_categorical`, into values and codes."""
    kind = column.dtype if isinstance(column.dtype, pl.Categorical) else _new_categorical()
    coded = _categorised(column, kind)
    values = coded.unique().drop_nulls()
    in_order = values.gather(values.to_physical().arg_sort())
    return Coded(in_order.cast(pl.String), coded.to_physical())


def _coded_numbers(column: pl.Series) -> Coded:
    """Like `_coded` for small whole numbers, turning each distinct number into text only once."""
    numbers = column.to_numpy().astype(np.intp)
    code_of = np.zeros(numbers.max() + 1, np.uint32)
    code_of[numbers] = 1
    values = np.flatnonzero(code_of)
    code_of[values] = np.arange(len(values))
    return Coded(pl.Series(values).cast(pl.String), pl.Series(code_of.take(numbers)))


def _as_number_or_time(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return column.dt.convert_time_zone("UTC").cast(TIME)
    if dtype in (pl.Datetime, pl.Date):
        return column.cast(LOCAL_TIME)
    if dtype.is_float():
        return column.cast(pl.Float64).fill_nan(None)
    if dtype.is_signed_integer():
        return column.cast(pl.Int64)
    return parse_uniform(as_text(column))
