import subprocess
import sys

import pytest

import graspkit as gk
from tests.importing.sources import TREE, package, write


@pytest.fixture
def saved(tmp_path):
    return lambda data: write(tmp_path, {"standards.txt": data}) / "standards.txt"


def test_leaves_are_concepts_headings_are_sections_and_precedes_is_a_prerequisite(saved, imported):
    course, notes = imported(saved(package(*TREE, items="times carry add topic unit")))
    assert (course.id, notes) == ("sums-products", {})
    assert [(c.id, c.name, c.section, c.prerequisites) for c in course.concepts.values()] == [
        ("add", "Can add.", "topic", ()),
        ("carry", "Can carry.", "topic", ("add",)),
        ("times", "Can times.", "unit", ("carry",)),
    ]
    assert {goal.id: goal.concepts for goal in course.goals.values()} == {
        "unit": ("add", "carry", "times")
    }


def test_a_parent_that_precedes_something_is_a_concept(saved, imported):
    course, _ = imported(saved(package(*TREE, "topic precedes times")))
    assert course.concepts["times"].prerequisites == ("carry", "topic")
    assert course.sections["unit"].concepts == ("topic", "add", "carry", "times")


def test_items_that_share_a_code_go_by_their_identifiers(saved, imported):
    data = package("add precedes carry", items="add carry")
    data["CFItems"][1]["humanCodingScheme"] = "add"
    assert imported(saved(data))[0].concepts["id-carry"].prerequisites == ("id-add",)


def test_links_that_cannot_be_kept_are_named(saved, imported):
    others = ("count precedes add", "add isRelatedTo times", "add isChildOf unit")
    assert imported(saved(package(*TREE, *others)))[1] == {
        "Links to items outside the package, left out": ("count <id-count> precedes add",),
        "Links other than isChildOf and precedes, left out": ("add isRelatedTo times",),
        "Further parents of an item, left out": ("add isChildOf unit",),
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (package(*TREE, "times precedes add"), "association times-add: 'add' needs 'times'"),
        (package("add isChildOf carry", "carry isChildOf add"), "is its own ancestor"),
        (package() | {"CFItems": [{"fullStatement": "?"}]}, "at CFItems.0.identifier"),
        (package(items=""), "no concept"),
        (b'{"CFDocument": {', "Invalid JSON"),
        (b'{"CFDocument": ' + b"[" * 100_000, "Invalid JSON"),
    ],
    ids=["cycle", "loop", "key", "empty", "cut", "deep"],
)
def test_a_faulty_package_writes_nothing(saved, tmp_path, data, message):
    with pytest.raises(gk.DataError, match=message):
        gk.import_course(saved(data), tmp_path / "course.yaml")
    assert [file.name for file in tmp_path.iterdir()] == ["standards.txt"]


@pytest.mark.slow
def test_no_extra_is_needed(saved):
    program = "import sys, graspkit; graspkit.import_course(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", program, saved(package(*TREE))], text=True
    )
    assert not {"babel", "mpmath", "polars"} & set(loaded.split())


UNITS = (*(f"{n} isChildOf one" for n in "abc"), *(f"{n} isChildOf two" for n in "de"))


def test_a_unit_that_precedes_another_orders_their_children(saved, imported):
    links = ("one precedes two", "a precedes b", "d precedes e")
    course, notes = imported(saved(package(*UNITS, *links, items="one two a b c d e")))
    assert (list(course.sections), list(course.concepts), notes) == (
        ["one", "two"],
        list("abcde"),
        {},
    )
    assert set(course.graph.edges) == {("a", "b"), ("b", "d"), ("c", "d"), ("d", "e")}


def test_an_order_of_units_that_their_children_contradict_is_named(saved, imported):
    data = package(*UNITS, "one precedes two", "d precedes a", items="one two a b c d e")
    course, notes = imported(saved(data))
    assert (list(course.graph.edges), list(notes.values())) == (
        [("d", "a")],
        [("one precedes two",)],
    )
