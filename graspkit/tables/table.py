"""A table of any origin: its header, and its rows a block at a time."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

import attrs
import polars as pl

from graspkit.errors import DataError, InputError, suggestion

# The header is looked for among this many rows.
HEADER_ROWS = 100
SAMPLE_ROWS = 500
# Joins the items of a list that a frame holds in one cell.
ITEM_BREAK = "\x1f"
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def option(name: str, value: object) -> str:
    """How a message names an option, for the command line and for Python."""
    return f"--{name.replace('_', '-')} {shell_word(str(value))} ({name}={value!r} in Python)"


def shell_word(word: str) -> str:
    """A word as it is typed in a shell: in double quotes if those will do, as Windows needs."""
    if re.fullmatch(r"[\w.=/:-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`!\\]', word) else f'"{word}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{name} is {value!r}, and must be one of {', '.join(choices)}.")


def is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return False
    return True


@attrs.frozen(kw_only=True)
class Spelling:
    """The options that say how a file is written, for when that cannot be detected.

    `offered` is whether the user can set these, so that messages name only options that exist.
    """

    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    time_zone: str | None = None
    offered: bool = True

    def __attrs_post_init__(self) -> None:
        check_choice("decimal", self.decimal, ("point", "comma"))
        check_choice("date_order", self.date_order, ("dmy", "mdy"))
        try:
            "a".encode(self.encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{self.encoding!r} is not an encoding. Name one like cp1252."
            ) from None
        if self.time_zone is not None and not is_zone(str(self.time_zone)):
            raise InputError(f"{self.time_zone!r} is not a time zone. Name one like Europe/Paris.")

    def or_name(self, name: str, value: str) -> str:
        """The end of a message, which suggests one of these options to the user."""
        return f", or give {option(name, value)}" if self.offered else ""


class Row(NamedTuple):
    """A row of a table. `place` is for messages, as in "marks.csv, line 7"."""

    place: str
    number: int  # of the line, or of the row in a sheet
    cells: dict[str, str]  # by column, without the spaces around them; "" where blank


class Block(NamedTuple):
    rows: pl.DataFrame
    places: pl.Series  # each row's line or row number


@attrs.frozen
class Table:
    """`header` is as written. `columns` is the same, with blank and repeated names numbered."""

    name: str
    header: tuple[str, ...]
    blocks: Callable[[Sequence[str]], Iterator[Block]]  # given columns, yields one block or more
    unit: str  # "line", "row" or the like, for messages
    spelling: Spelling
    separator: str | None = None
    _opening: Callable[[], pl.DataFrame] | None = None  # the first rows, if quicker than a block
    columns: tuple[str, ...] = attrs.field(init=False)
    _by_key: dict[str, list[tuple[str, str]]] = attrs.field(init=False, repr=False)

    @columns.default
    def _columns(self) -> tuple[str, ...]:
        return unique_names(self.header)

    @_by_key.default
    def _index(self) -> dict[str, list[tuple[str, str]]]:
        index: dict[str, list[tuple[str, str]]] = {}
        for column, written in zip(self.columns, self.header, strict=True):
            index.setdefault(folded(written or column), []).append((column, written or column))
        return index

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spaces and punctuation."""
        for name in names:
            if found := self.all_named(name):
                if len(found) > 1:
                    raise DataError(
                        f"{self.name} has {len(found)} columns named {name!r}. Rename all but one."
                    )
                return found[0]
        return None

    def all_named(self, name: str) -> list[str]:
        alike = self._by_key.get(folded(name), [])
        exact = [column for column, written in alike if written == name]
        return exact or [column for column, _ in alike] or [c for c in self.columns if c == name]

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise DataError(
            f"{self.name} has no column {name!r}. It has {listed(self.columns)}."
            + suggestion(name, self.columns)
        )

    def place(self, number: object) -> str:
        """A row's place for a message, as in "line 7"."""
        return f"{self.unit} {number}".lstrip()

    def rows(self) -> Iterator[Row]:
        """Each row that is not empty, as text."""
        for rows, places in self.blocks(self.columns):
            texts = [as_text(column).fill_null("").str.strip_chars() for column in rows]
            for number, *cells in zip(places, *texts, strict=True):
                if any(cells):
                    place = f"{self.name}, {self.place(number)}"
                    yield Row(place, number, dict(zip(self.columns, cells, strict=True)))

    def sample(self) -> pl.DataFrame:
        """Some of the first rows, to see what the columns hold."""
        rows = self._opening() if self._opening else next(self.blocks(self.columns)).rows
        return rows.head(SAMPLE_ROWS)

    def frame(self) -> pl.DataFrame:
        """Every row and column."""
        return joined(self.blocks(self.columns)).rows


def joined(blocks: Iterable[Block]) -> Block:
    rows, places = zip(*blocks, strict=True)
    return Block(pl.concat(rows, how="diagonal_relaxed"), pl.concat(places))


def folded(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", name).casefold())


def unique_names(header: Iterable[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for number, written in enumerate(header, 1):
        name = base = written or f"column {number}"
        while name in names:
            repeats[base] += 1
            name = f"{base} #{repeats[base] + 1}"
        names[name] = None
    return tuple(names)


def header_rank(cells: Iterable[Any], expected: Collection[str]) -> tuple[int, int]:
    """Rank a row as a possible header: by its count of expected names, then by its count of words.

    `expected` holds names as `folded` gives them.
    """
    names = {folded(cell) for cell in cells if cell and len(cell) < 200}
    return sum(name in expected for name in names), sum(not n.isdigit() for n in names if n)


def as_text(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array):
        inner: Any = dtype.inner
        if inner.is_nested():
            return as_text(pl.Series([str(cell) for cell in column.to_list()]))
        return column.cast(pl.List(pl.String)).list.join(ITEM_BREAK)
    if isinstance(dtype, pl.Struct) and "Binary" not in str(dtype):  # JSON has no bytes
        return column.struct.json_encode()
    if dtype.is_float():  # pandas turns whole numbers into floats once one is missing
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype in (pl.Object, pl.Duration, pl.Binary, pl.Struct):
        cells = column.to_list()
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    return column.cast(pl.String)


def is_blank(text: pl.Expr) -> pl.Expr:
    return text.is_null() | (text.str.strip_chars() == "")


def without_empty_rows(rows: pl.DataFrame, places: pl.Series) -> Block:
    """Drop the rows whose cells are all empty or hold only spaces."""
    for column in rows[:, :3]:  # a shortcut: if one column is always filled, no row is empty
        if not column.has_nulls() and (column >= "!").all():
            return Block(rows, places)
    kept = rows.select(~pl.all_horizontal(is_blank(pl.all()))).to_series()
    return Block(rows.filter(kept), places.filter(kept))


def numbered(first: int, count: int) -> pl.Series:
    return pl.int_range(first, first + count, dtype=pl.UInt32, eager=True)
