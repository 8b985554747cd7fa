import pytest
import xlsxwriter

import graspkit as gk
from graspkit.importing import source_files
from tests.importing.bank_files import (
    PNG,
    category,
    choice,
    compare,
    item,
    labels,
    qti,
    quiz,
    rule,
    zipped,
)

BANK = quiz(category("Sums"), choice("2+2?", "4", "5"))


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.txt", "// Sums\n::Q1:: 2+2? {\n=4\n~5\n}", "GIFT"),
        ("a.txt", "The sun is a star. {T}\n", "GIFT"),
        ("a.txt", "2+2?\r\nA. 4\r\nB. 5\r\nANSWER: A\r\n", "Aiken"),
        ("a.pdf", "%PDF-1.7", "PDF"),
        ("a.mbz", "", "Moodle backup"),
        ("a.xml", '<?xml version="1.0"?><assessmentItem/>', "QTI 2"),
        ("a.xml", '<?xml version="1.0"?><GLOSSARY/>', "starts with <GLOSSARY>"),
        ("a.h5p", {"h5p.json": "{}"}, "H5P"),
        ("a.zip", {"imsmanifest.xml": "<manifest/>", "res00001.dat": ""}, "Blackboard"),
        ("a.docx", {"word/document.xml": "<a/>"}, "Word"),
        ("a.zip", {"notes.txt": ""}, "holds no questions"),
        ("a.zip", "PK\x03\x04 cut short", "damaged zip"),
        ("a.xml", BANK[:-9], "line 4"),
    ],
)
def test_a_source_that_is_not_read_is_named(tmp_path, file, name, content, called):
    path = zipped(tmp_path / name, content) if isinstance(content, dict) else file(content, name)
    with pytest.raises(gk.DataError, match=called):
        gk.import_course(path)


def test_an_opensalt_workbook_is_refused_with_the_way_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "framework.xlsx") as book:
        for name in ("CF Doc", "CF Item", "CF Association"):
            book.add_worksheet(name).write_column(0, 0, ["title", "Sums"])
    with pytest.raises(gk.DataError, match=r"OpenSALT workbook.*CASE package"):
        gk.import_course(tmp_path / "framework.xlsx")


@pytest.mark.parametrize("definition", ['"four"', 'SYSTEM "{uri}"'])
def test_entities_are_refused(file, definition):
    declared = definition.format(uri=file("private", "other.txt").as_uri())
    text = BANK.replace("<quiz>", f"<!DOCTYPE quiz [<!ENTITY e {declared}>]><quiz>")
    with pytest.raises(gk.DataError, match="has XML entities"):
        gk.import_course(file(text.replace("2+2?", "&e;")))


def test_deep_nesting_is_refused(file):
    with pytest.raises(gk.DataError, match="depth"):
        gk.import_course(file("<quiz>" + "<a>" * 5000 + "</a>" * 5000 + "</quiz>"))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_FILES"])
def test_an_archive_is_read_only_up_to_its_limits(tmp_path, monkeypatch, limit):
    path = zipped(tmp_path / "a.zip", {"a.xml": BANK, "b.xml": BANK})
    monkeypatch.setattr(source_files, limit, 1)
    with pytest.raises(gk.DataError, match="Export the bank in parts"):
        gk.import_course(path)


def test_a_folder_is_one_bank_and_its_broken_files_are_named(tmp_path, file, imported):
    (tmp_path / "banks").mkdir()
    for name, text in {"a": BANK, "again": BANK, "broken": BANK[:-9]}.items():
        file(text, f"banks/{name}.xml")
    course, notes = imported(tmp_path / "banks")
    assert (course.id, len(course.problems)) == ("banks", 1)
    assert notes["Questions that another file has too, kept once"] == ("'Q' (again.xml, line 4)",)
    assert notes["Files that cannot be read, left out"][0].startswith("broken.xml")


@pytest.mark.parametrize("address", ["../private.png", "link.png", "{absolute}"])
def test_no_picture_outside_the_folder_is_copied(tmp_path, file, address):
    (tmp_path / "bank").mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    (tmp_path / "bank" / "link.png").symlink_to(tmp_path / "private.png")
    address = address.format(absolute=tmp_path / "private.png")
    asked = item("multiple_choice", f'<img src="{address}">', labels("a", "b"), rule(compare(0)))
    sources = [
        file(qti(asked), "bank/a.xml"),
        file(f"question,answer,image\n?,a,{address}", "bank/a.csv"),
    ]
    assert [gk.import_course(source).counts["figures"] for source in sources] == [0, 0]
