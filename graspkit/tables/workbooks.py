"""Workbooks: checks that a sheet will fit in memory, and finds the one that holds the table."""

import io
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Collection

import attrs
import fastexcel
import polars as pl

from graspkit.errors import DataError
from graspkit.tables.frames import damaged, frame_table
from graspkit.tables.table import (
    HEADER_ROWS,
    Table,
    header_rank,
    listed,
    numbered,
    unique_names,
    without_empty_rows,
)
from graspkit.tables.text import File

# A sheet is loaded as a rectangle, so a stray cell far away costs as much as a full sheet.
MAX_SPARSE_CELLS = 10_000_000
MAX_CELLS_PER_VALUE = 20

_KIND = "workbook (unpack any other zip archive first)"
# A cell that holds something, in the XML of a sheet, up to the start of its value.
_CELL = r"<(?:\w+:)?c\s[^>]*[^/>]>\s*<[^/>]*>\d*"
# Cells are measured only if one lies past column CZ or row 99,999, or a text is this long.
_FAR_CELL = r"""r=["']([D-Z][A-Z]|[A-Z]{3}|[A-Z]+\d{6})"""
_SHORT_TEXT = 200
# The limits of a trial load: memory on top of the file's own limit, and time.
_TRIAL_BYTES, _TRIAL_SECONDS = 256 << 20, 60
_TRIAL = """
import contextlib, sys
sys.path[:] = sys.argv[2:]
import fastexcel
with contextlib.suppress(ImportError, ValueError):  # Windows has no such cap
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
book, held = fastexcel.read_excel(sys.stdin.buffer.read()), []
for name in book.sheet_names:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    held.append(sheet.__arrow_c_array__())
"""


def workbook_table(file: File, expected: Collection[str]) -> Table:
    content, chosen = file.content(), file.spelling.sheet
    with damaged(file, _KIND, fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        # The library that loads a sheet aborts the process when memory runs out, so look first.
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            file.check_unpacked(sum(part.file_size for part in archive.infolist()))
        if archive and "xl/workbook.xml" in archive.namelist():
            _measure_xlsx(file, archive)
        else:
            _load_on_trial(file, content)
        book = fastexcel.read_excel(content)
        if chosen is not None and chosen not in book.sheet_names:
            raise DataError(
                f"{file.name} has no sheet {chosen!r}. It has {listed(book.sheet_names)}."
            )
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in (book.sheet_names if chosen is None else [chosen])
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
            f"Save one by itself{file.spelling.or_name('sheet', best)}."
        )
    top = ranks[best].index(max(ranks[best]))
    header = tuple((cell or "").strip() for cell in sheets[best].row(top))
    body = sheets[best].slice(top + 1)
    body.columns = list(unique_names(header))
    rows, places = without_empty_rows(body, numbered(top + 2, body.height))
    return attrs.evolve(frame_table(rows, file.name, file.spelling, places), header=header)


def _load_on_trial(file: File, content: bytes) -> None:
    """Load an .xls, .xlsb or .ods file in a child process, to see if it fits in memory."""
    python = "" if hasattr(sys, "frozen") else sys.executable  # a bundled app would start itself
    command = [python, "-I", "-c", _TRIAL, str(_TRIAL_BYTES + file.most_bytes), *sys.path]
    try:
        subprocess.run(
            command, input=content, capture_output=True, timeout=_TRIAL_SECONDS, check=True
        )
    except (subprocess.SubprocessError, OSError):
        raise DataError(
            f"{file.name} is not a readable {_KIND}, or needs far more memory than its size, as "
            "with a stray cell far from the table. Save it as .xlsx or CSV."
        ) from None


def _measure_xlsx(file: File, archive: zipfile.ZipFile) -> None:
    def xml(name: str) -> pl.Series:
        return pl.Series([archive.read(name).decode(errors="replace")])

    names = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    # A text is stored once, and copied into each cell that refers to it.
    shared = [xml(name) for name in names if "sharedstrings" in name.lower()]
    texts = pl.concat([pl.Series([""]), *shared]).str.extract_all(r"(?s)<(\w+:)?si\b.*?si>")
    lengths = texts.explode().drop_nulls().str.len_bytes().cast(pl.Int64)
    copied = 0
    for sheet in (xml(name) for name in names if "worksheets/" in name.lower()):
        if (lengths > _SHORT_TEXT).any() or sheet.str.contains(_FAR_CELL).any():
            cells = sheet.str.extract_all(_CELL).explode().drop_nulls()
            _check_extent(file, cells.str.extract(r"""r=["']([A-Z]{1,3}\d{1,9})""").drop_nulls())
            used = cells.str.extract(r"""(?s)\st=["']s["'].*>(\d{1,9})$""").cast(pl.UInt32)
            copied += int(lengths.gather(used.filter(used < len(lengths))).sum())
    file.check_unpacked(copied)


def _check_extent(file: File, addresses: pl.Series) -> None:
    if addresses.is_empty():
        return
    letters = addresses.str.strip_chars_end("0123456789").unique()
    last = max(letters, key=lambda column: (len(column), column))
    width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(last)))
    height = addresses.str.extract(r"(\d+)").cast(pl.Int64).top_k(1)[0]
    if width * height > max(MAX_SPARSE_CELLS, MAX_CELLS_PER_VALUE * len(addresses)):
        raise DataError(
            f"{file.name} has a sheet that reaches to {last}{height}, with only "
            f"{len(addresses):,} cells filled. Delete the stray cells in column {last} or row "
            f"{height}."
        )
