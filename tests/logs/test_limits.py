"""Small files that stand for more than memory holds are refused before it is taken."""

import gzip
import sys
import zipfile

import polars as pl
import pytest
import xlsxwriter

from graspkit.analysis import read_log
from tests.logs.helpers import CLEAN, CLEAN_ROWS, refusal, rows


def workbook(path, fill):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(CLEAN.split()):
            sheet.write_row(number, 0, line.split(","))
        fill(book, sheet)
    return path


@pytest.mark.slow
def test_a_stray_cell_far_from_the_table_is_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", lambda _, sheet: sheet.write("XFD1048576", "x"))
    assert "reaches to XFD1048576" in refusal(path)


@pytest.mark.slow
def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    def fill(book, sheet):
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))

    assert rows(read_log(workbook(tmp_path / "a.xlsx", fill))) == CLEAN_ROWS


def test_a_long_text_that_many_cells_share(tmp_path):
    def fill(_, sheet):
        sheet.write_column(1, 3, ["x" * 32_000] * 2000)

    assert "unpacks to over" in refusal(workbook(tmp_path / "a.xlsx", fill))


@pytest.mark.slow
@pytest.mark.parametrize("start", [b'{"learner": "', b"PAR1", CLEAN.encode()])
def test_a_small_gzip_of_a_huge_file(saved, start):
    path = saved(gzip.compress(start) + gzip.compress(b"a" * (1 << 20)) * 250, "log.gz")
    assert any(cause in refusal(path) for cause in ("unpacks to over", "line 5 is over"))


def test_a_small_parquet_file_of_many_rows(tmp_path):
    same = {name: pl.repeat(True, 5_000_000) for name in ("learner", "skill", "correct")}
    pl.select(**same).write_parquet(tmp_path / "log.parquet")
    assert "unpacks to over" in refusal(tmp_path / "log.parquet")


def test_a_gzipped_parquet_file_is_read_whatever_its_name(saved, tmp_path):
    pl.read_csv(CLEAN.encode()).write_parquet(tmp_path / "log.parquet")
    zipped = gzip.compress((tmp_path / "log.parquet").read_bytes())
    assert rows(read_log(saved(zipped, "log.parquet"))) == CLEAN_ROWS


@pytest.mark.parametrize(
    ("start", "says"), [("", "far too long"), (CLEAN, "line 5 is over 8 MB long")]
)
def test_a_very_long_line(saved, start, says):
    assert says in refusal(saved(start + "a" * (9 << 20) + "\n"))


def open_document(path, more=""):
    """An .ods file with the clean table, and more rows as XML."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = ("".join(map(cell.format, line.split(","))) for line in CLEAN.split())
    table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines) + more
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<d><table:table table:name="s">{table}</table:table></d>')
    return path


def test_a_workbook_of_another_kind_is_read(tmp_path):
    assert rows(read_log(open_document(tmp_path / "a.ods"))) == CLEAN_ROWS


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the memory of the trial")
def test_a_workbook_of_another_kind_that_repeats_a_cell_millions_of_times(tmp_path):
    huge = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value="1" '
        'table:number-columns-repeated="90" office:value-type="float"/></table:table-row>'
    )
    assert "far more memory" in refusal(open_document(tmp_path / "a.ods", huge))
