"""Whatever a source holds, the result is a course without errors, or a clear refusal."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import graspkit as gk
from tests.importing import test_moodle, test_qti
from tests.importing.bank_files import category, qti, quiz
from tests.importing.sources import TREE, library, package, write

FRAGMENTS = [
    "a",
    "b",
    "add",
    "1",
    "0.5",
    " ",
    ",",
    ";",
    "\n",
    "\\n",
    "$$",
    "##",
    "@{n}",
    ":",
    "null",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=4).map("".join) | st.text(max_size=4)
SCALARS = TEXTS | st.none() | st.booleans() | st.sampled_from([0, 1, -1, 0.999999, 1e-300, 10**30])
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=2) | st.dictionaries(TEXTS, v, max_size=2), max_leaves=3
)
HEADERS = [
    "id",
    "name",
    "concept",
    "prerequisites",
    "prerequisite",
    "from",
    "to",
    "unit",
    "minutes",
    "tags",
    "",
]
QUESTION_HEADERS = ["a", "b", "options", "wrong", "id", "topic", "type", "image", "tolerance"]
XML_BANKS = [
    *(quiz(category("a/b"), source) for source, _, _ in test_moodle.ANSWERED.values()),
    *(qti(source) for source, _, _ in test_qti.ANSWERED.values()),
]
quick = settings(max_examples=100, deadline=None, derandomize=True)


def slots(value):
    """Every (container, key) within some JSON."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def spoil(files, data):
    places = list(slots(files))
    for _ in range(3):
        container, key = places[data.draw(st.integers(0, len(places) - 1))]
        container[key] = data.draw(TEXTS | VALUES if isinstance(container[key], str) else VALUES)
    return files


def check(source):
    output = source.parent / "course.yaml"
    try:
        gk.import_course(source, output)
    except gk.DataError:
        assert not output.exists()
    else:
        assert gk.validate(output).errors == ()


@pytest.mark.slow
@quick
@given(st.data())
def test_oatutor(data):
    with TemporaryDirectory() as folder:
        check(write(Path(folder, "source"), spoil(library(), data)))


@pytest.mark.slow
@quick
@given(st.data())
def test_case(data):
    with TemporaryDirectory() as folder:
        check(write(Path(folder), {"p.json": spoil(package(*TREE), data)}) / "p.json")


@pytest.mark.slow
@quick
@given(
    st.lists(st.sampled_from(HEADERS), min_size=3, max_size=3),
    st.lists(st.lists(TEXTS, min_size=3, max_size=3), max_size=5),
)
def test_spreadsheet(header, rows):
    with TemporaryDirectory() as folder:
        with open(path := Path(folder, "t.csv"), "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        check(path)


@pytest.mark.slow
@quick
@given(
    st.lists(st.sampled_from(QUESTION_HEADERS), min_size=3, max_size=3),
    st.lists(st.lists(TEXTS, min_size=5, max_size=5), max_size=5),
)
def test_rows_of_questions(header, rows):
    with TemporaryDirectory() as folder:
        with open(path := Path(folder, "t.csv"), "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["question", "answer", *header], *rows])
        check(path)


@pytest.mark.slow
@quick
@given(st.sampled_from(XML_BANKS), st.data())
def test_xml_banks(bank, data):
    root = etree.fromstring(bank.encode())
    words = st.sampled_from([*FRAGMENTS, "", "NaN", "1e999", "{1:MC:=a~b}", "[[1]]", "<img src=>"])
    for _ in range(3):
        element = data.draw(st.sampled_from(list(root.iter())))
        part = data.draw(st.sampled_from(["text", "children", *element.keys()]))
        if part == "text":
            element.text = data.draw(words)
        elif part == "children":
            del element[-1:]
        else:
            element.set(part, data.draw(words))
    with TemporaryDirectory() as folder:
        Path(folder, "bank.xml").write_bytes(etree.tostring(root))
        check(Path(folder, "bank.xml"))
