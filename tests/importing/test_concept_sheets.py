import csv

import pytest

import graspkit as gk
from graspkit.cli import main
from tests.importing.bank_files import category, choice, quiz

COURSE = """\
# Year 3
course: {id: sums}
concepts:
  - id: count   # first
    name: Counting
  - {id: "1.10", name: Añadir}
  - id: "-x; y"
    prerequisites:
      - count  # by fingers
      - "1.10"
    # keep this
    tags: [a]
  - prerequisites: [count]  # obvious
    id: times
problems:
  - {id: p, concepts: [count], question: 'How   many?'}
"""


def edges(path):
    return set(gk.load_course(path).graph.edges)


def test_an_unedited_sheet_changes_nothing(file, tmp_path):
    course, sheet = file(COURSE, "course.yaml"), tmp_path / "concepts.csv"
    gk.export_concepts(course, sheet)
    assert list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))[:4] == [
        ["id", "name", "section", "problems", "prerequisites"],
        ["count", "Counting", "", "1", ""],
        ["1.10", "Añadir", "", "0", ""],
        ["'-x; y", "'-x; y", "", "0", "count; 1.10"],
    ]
    result = gk.merge_prerequisites(sheet, course)
    assert (result.added, result.removed, result.notes) == ((), (), ())
    assert course.read_text("utf-8") == COURSE
    with pytest.raises(gk.InputError, match="--overwrite"):
        gk.export_concepts(course, sheet)


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_merge_changes_only_the_prerequisites(file, tmp_path, newline, encoding):
    course = tmp_path / "course.yaml"
    course.write_text(COURSE, encoding, newline=newline)
    rows = "id,prerequisites\ncount,times\nañadir,Counting\n-x; y,1.10\ntimes,"
    result = gk.merge_prerequisites(file(rows, "sheet.csv"), course)
    expected = (
        COURSE.replace("# first\n", "# first\n    prerequisites: [times]\n")
        .replace('"1.10", name', '"1.10", prerequisites: [count], name')
        .replace('\n      - count  # by fingers\n      - "1.10"', ' ["1.10"]  # by fingers')
        .replace("[count]  # obvious", "[]  # obvious")
    )
    assert course.read_bytes() == expected.replace("\n", newline).encode(encoding)
    assert result.added == (("times", "count"), ("count", "1.10"))
    assert result.removed == (("count", "-x; y"), ("count", "times"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("times,cont", "line 2: 'cont' is not a concept.*Did you mean 'count'"),
        ("1.1,count", "line 2: '1.1' is not a concept"),
        ("count,times", "line 2: 'count' needs 'times'"),
        ("times,\ntimes,count", "line 3 is a second row"),
    ],
)
def test_a_faulty_sheet_changes_nothing(file, rows, message):
    course = file(COURSE, "course.yaml")
    with pytest.raises(gk.DataError, match=message):
        gk.merge_prerequisites(file(f"id,prerequisites\n{rows}", "sheet.csv"), course)
    assert course.read_text("utf-8") == COURSE


def test_a_list_that_concepts_share_is_not_changed_for_one(file):
    text = (
        "course: {id: c}\n"
        "concepts: [{id: a}, {id: b, prerequisites: &p [a]}, {id: c, prerequisites: *p}]"
    )
    course = file(text, "course.yaml")
    with pytest.raises(gk.InputError, match="anchors"):
        gk.merge_prerequisites(file("id,prerequisites\nb,", "sheet.csv"), course)
    assert course.read_text() == text


@pytest.mark.parametrize("options", [[], ["--split"]])
def test_from_a_bank_to_a_graph_and_on_to_the_next_import(file, tmp_path, capsys, options):
    bank = [
        category("U/Add"),
        choice("1+1?", "2", "3"),
        category("V/Times"),
        choice("2*3?", "6", "5"),
    ]
    course, sheet = str(tmp_path / "course.yaml"), tmp_path / "sheet.csv"
    assert main(["import", str(file(quiz(*bank))), "-o", course, *options]) == 0
    assert main(["concepts", course, "-o", str(sheet)]) == 0
    sheet.write_text(sheet.read_text("utf-8").replace("Times,v,1,", "Product,v,1,Add"), "utf-8")
    assert main(["concepts", course, "--merge", str(sheet)]) == 0
    assert "1 added, 0 removed.\n\nNew names, which are not merged: 1" in capsys.readouterr().out
    bank.append(choice("3*3?", "9", "6", name="New"))
    assert main(["import", str(file(quiz(*bank))), "-o", course, *options]) == 0
    assert (edges(course), len(gk.load_course(course).problems)) == ({("add", "times")}, 3)
