"""Reads CSV and TSV. It finds the separator and the header, and then polars parses each block."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from operator import lt

import polars as pl

from graspkit.errors import DataError
from graspkit.tables.table import (
    HEADER_ROWS,
    Block,
    Table,
    header_rank,
    is_blank,
    numbered,
    unique_names,
    without_empty_rows,
)
from graspkit.tables.text import File

SEPARATORS = "\t,;|"
MAX_COLUMNS = 16_384
MAX_CELL_LINES = 1000
MAX_LINE = 8 << 20


def delimited_table(file: File, expected: Collection[str]) -> Table:
    lines = file.head(HEADER_ROWS).split("\n")[:HEADER_ROWS]
    header_end, separator, header = _find_header(lines, expected)
    if not header:
        raise DataError(f"{file.name} {_why_no_header(lines)}")
    if len(header) > MAX_COLUMNS:
        raise DataError(f"{file.name} has over {MAX_COLUMNS:,} columns.")
    parser = _BlockParser(file.name, separator, header)

    def blocks(columns: Sequence[str]) -> Iterator[Block]:
        yield Block(pl.DataFrame(schema=dict.fromkeys(columns, pl.String)), numbered(0, 0))
        for line, text in _blocks_of_whole_rows(file, header_end):
            rows, places = parser.parse(line, text)
            yield Block(rows[list(columns)], places)

    def opening() -> pl.DataFrame:
        # A last line without a line break comes in a block of its own.
        first = list(islice(_blocks_of_whole_rows(file, header_end, 1 << 15), 2)) or [(0, "\n")]
        return parser.parse(first[0][0], "".join(text for _, text in first)).rows

    return Table(file.name, header, blocks, "line", file.spelling, separator, opening)


def _find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str, tuple[str, ...]]:
    """Find the header. Returns the number of its last line, the separator and the names."""
    best, found = (0, 0), (0, ",", [""])
    for separator in SEPARATORS:
        if separator != "," and not any(separator in line for line in lines):
            continue
        for start, line in enumerate(lines):
            if best[0] > 2 and start > found[0]:
                break  # three expected names are enough, so do not look at later rows
            rest = (f"{text}\n" for text in lines[start:])
            reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
            try:
                cells = next(reader) if line else []
            except csv.Error:
                continue
            if (rank := header_rank(cells, expected)) > best:
                best, found = rank, (start + reader.line_num, separator, cells)
    end, separator, cells = found
    return end, separator, tuple(cell.strip() for cell in cells) if end else ()


def _why_no_header(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(SEPARATORS + " ")]
    if not filled:
        return "is empty."
    if len(filled[0]) > csv.field_size_limit():
        return "has no header: its first line is far too long for one."
    widths = {len(re.split(f"[{SEPARATORS}]", line)) for line in filled}
    if len(widths) > 1:
        return (
            "has no header, and its lines differ in length, as when a learner's answers take "
            "three lines. Give each record a row of its own, under a line that names the columns."
        )
    return f"has no header: it starts with {filled[0][:40]!r}. Add a line that names the columns."


def _blocks_of_whole_rows(
    file: File, header_end: int, size: int | None = None
) -> Iterator[tuple[int, str]]:
    """The blocks below the header, none of which ends inside a quoted cell."""
    held, first = "", 0
    for line, block in file.blocks(size, MAX_LINE):
        above = max(header_end + 1 - line, 0)
        first = line + above - held.count("\n")
        text = held + (block.split("\n", above)[-1] if above else block)
        end = _last_end_outside_quotes(text)
        held = text[end:]
        if end:
            yield first, text[:end]
    if held:
        yield first + text.count("\n", 0, end), held


def _last_end_outside_quotes(text: str) -> int:
    end = len(text)
    quotes = text.count('"') if '"' in text else 0
    for _ in range(MAX_CELL_LINES):
        if quotes % 2 == 0:
            return end
        start = text.rfind("\n", 0, end - 1) + 1
        quotes -= text.count('"', start, end)
        end = start
    return len(text)  # no cell is this long, so the unpaired quote does not start a cell


class _BlockParser:
    def __init__(self, name: str, separator: str, header: Sequence[str]) -> None:
        self._name = name
        self._separator = separator
        self._header = header
        self._columns = list(unique_names(header))
        gap = rf"\x{ord(separator):02x}"
        # Tab-separated exports do not quote cells. So a cell there may start with a quote that is
        # never closed.
        quoted = r'"(?:[^"\t]|"")*"|"(?:[^"\n]|"")*"' if separator == "\t" else r'"(?:[^"]|"")*"'
        self._opens_quote = rf'(?m)(?:^|{gap}) *"'
        self._well_quoted = rf'\A(?:(?:{quoted}|[^"\n{gap}]*)[\n{gap}])*\z'
        self._cell_with_quote = re.compile(
            rf'(?<![^\n{gap}])(?: *({quoted}) *(?=[\n{gap}])|[^"\n{gap}]*+"[^\n{gap}]*)'
        )

    def parse(self, line: int, text: str) -> Block:
        if (numbers := self._whole_numbers(text)) is not None:
            return Block(numbers, numbered(line, numbers.height))
        quoted = '"' in text and _matches(text, self._opens_quote)
        if quoted and not _matches(text, self._well_quoted):
            text = self._cell_with_quote.sub(lambda cell: self._requoted(cell, line), text)
        # Read one column more than the header has. A value in it shows that a row is too long.
        spare = len(self._columns)
        header = self._separator.join(map(str, range(spare + 1)))
        rows = pl.read_csv(
            f"{header}\n{text}".encode(),
            separator=self._separator,
            quote_char='"' if quoted else None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
        places = numbered(line, rows.height)
        if quoted and text.count("\n") != rows.height:
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
            places += rows.select(breaks.cum_sum() - breaks).to_series()
        extra = rows.drop_in_place(str(spare))
        if extra.null_count() < len(extra):
            shifted = places.filter(~pl.select(is_blank(pl.lit(extra))).to_series())
            if len(shifted):
                raise DataError(
                    f"{self._name}, line {shifted[0]} has more cells than the header's {spare}. "
                    f"Put quotes around a cell that holds {self._separator!r}."
                )
        rows.columns = self._columns
        return without_empty_rows(*self._without_headers(rows, places))

    def _without_headers(self, rows: pl.DataFrame, places: pl.Series) -> Block:
        """Drop rows that repeat the header, as happens when files are joined end to end."""
        longest = rows.select(pl.all().str.len_bytes().max().fill_null(0)).row(0)
        if rows.width < 2 or any(map(lt, longest, map(len, self._header))):
            return Block(rows, places)
        differs = pl.any_horizontal(
            pl.nth(number).fill_null("").str.strip_chars('\ufeff" ') != name
            for number, name in enumerate(self._header)
        )
        kept = rows.select(differs).to_series()
        return Block(rows.filter(kept), places.filter(kept))

    def _whole_numbers(self, text: str) -> pl.DataFrame | None:
        """Read the block as integers, if writing them out again would give the same text.

        Many research logs hold only integers, which are several times as quick to encode as text.
        """
        if not text[: text.index("\n")].replace(self._separator, "").isdigit():
            return None
        try:
            rows = pl.read_csv(
                text.encode(),
                has_header=False,
                separator=self._separator,
                quote_char=None,
                schema=dict.fromkeys(self._columns, pl.Int64),
            )
        except pl.exceptions.PolarsError:
            return None
        # Any other spelling of a number, such as 007 or +7, is longer.
        length = 2 * rows.height * rows.width
        for column in rows:
            if column.has_nulls():
                return None
            length += sum(int((column >= 10**n).sum()) for n in range(1, len(str(column.max()))))
        return rows if length == len(text) else None

    def _requoted(self, cell: re.Match[str], first_line: int) -> str:
        if cell[1]:
            return cell[1]
        if self._separator != "\t" and cell[0].lstrip().startswith('"'):
            line = first_line + cell.string.count("\n", 0, cell.start())
            raise DataError(
                f"{self._name}, line {line}: the quote that opens {cell[0][:40]!r} does not close "
                'its cell. Close it, and write a quote inside a cell as "".'
            )
        return '"' + cell[0].replace('"', '""') + '"'


def _matches(text: str, pattern: str) -> bool:
    """Search with polars' regular expressions, which take linear time, unlike Python's."""
    return bool(pl.Series([text]).str.contains(pattern)[0])
