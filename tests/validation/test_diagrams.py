import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import graspkit as gk
from graspkit.course import build_course
from graspkit.validation import diagram
from tests.course.samples import ACADEMY, WHOLE, write

NAMES = [
    'a"] --> b["',
    "<b>x</b> &amp;",
    "end",
    "\\N \\",
    "`**x**`",
    "%%{init}%%",
    "1. #35; $$x$$",
    "電圧",
]
ODD = build_course(
    {
        "course": {"id": "c"},
        "sections": [{"id": name} for name in NAMES],
        "concepts": [{"id": name, "section": name} for name in NAMES],
    }
)


def test_mermaid_groups_by_section():
    assert diagram(gk.parse_course(WHOLE)).splitlines() == [
        "flowchart TB",
        '  subgraph group_0["Basics (exam)"]',
        '    n0["Voltage<br>voltage"]',
        "  end",
        '  subgraph group_1["later"]',
        '    n1["ohms-law"]',
        "  end",
        "  n0 --> n1",
    ]


def test_a_name_cannot_turn_a_mermaid_chart():
    course = gk.parse_course("course: {id: c}\nconcepts: [{id: text direction RL}]")
    assert 'n0["text direction#32;RL"]' in diagram(course)


def test_mermaid_labels_hold_no_syntax_and_decode_to_the_names():
    labels = re.findall(r'^    n\d+\["(.*)"\]$', diagram(ODD), re.M)
    assert all(re.fullmatch(r"(?:[\w /]|#\d+;)+", label) for label in labels)
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels] == NAMES


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_names_as_they_are():
    svg = subprocess.check_output(["dot", "-Tsvg"], input=diagram(ODD, "dot").encode())
    drawn = [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert sorted(drawn) == sorted(NAMES * 2)


def test_a_learners_progress_colours_it():
    course = gk.parse_course(WHOLE)
    tutor = gk.Tutor(course)
    tutor.record("ada", concept="voltage", correct=True, assistance="none")
    drawn = diagram(course, states=tutor.progress("ada"))
    assert drawn == diagram(course, states={"voltage": "in_progress"})
    assert re.findall(r"(n\d).*:::(\w+)", drawn) == [("n0", "in_progress"), ("n1", "unstarted")]
    fills = re.findall(
        r'fillcolor="(#\w+)"', diagram(course, "dot", states={"voltage": "mastered"})
    )
    assert len(set(fills)) == 2
    assert ":::unstarted" in diagram(course, states={})


@pytest.mark.parametrize(
    "options",
    [
        {"format": "png"},
        {"states": {"x": "mastered"}},
        {"states": {"voltage": "done"}},
        {"states": "ada"},
    ],
)
def test_a_wrong_call(options):
    with pytest.raises(gk.InputError):
        diagram(gk.parse_course(WHOLE), **options)


def test_the_command_draws_an_academy(project, command):
    top = write(project, ACADEMY)
    assert command("graph", top) == (0, diagram(gk.load_course(top)))
    assert command("graph", top, "--format", "dot")[1].count("subgraph cluster") == 2
    edges = json.loads(command("graph", top, "--format", "json")[1])["edges"]
    assert {"source": "maths:divide", "target": "physics:speed"} in edges


def test_a_redirected_graph_is_utf8_whatever_the_code_page(project):
    (project / "c.yaml").write_text("course: {id: c}\nconcepts: [{id: Ω}]", encoding="utf-8")
    command = [sys.executable, "-m", "graspkit", "graph", "c.yaml"]
    drawn = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert '["Ω"]' in drawn.decode()


LADDER = """
course: {id: c}
sections: [{id: low}, {id: high}]
goals: [{id: week, concepts: [d]}]
concepts:
  - {id: a, section: low}
  - {id: b, section: low, prerequisites: [a]}
  - {id: c, section: high, prerequisites: [b]}
  - {id: d, section: high, prerequisites: [c]}
  - {id: e, section: high, prerequisites: [d]}
"""


@pytest.mark.parametrize(
    ("options", "drawn"),
    [
        ("--goal week", "abcd"),
        ("--goal week --depth 0", "d"),
        ("--goal low", "ab"),
        ("--section high", "bcde"),
        ("--around c", "bcd"),
        ("--around b --depth 2", "abcd"),
    ],
)
def test_one_part_is_drawn(command, project, options, drawn):
    write(project, {"c.yaml": LADDER})
    graph = json.loads(command("graph", "c.yaml", "--format", "json", *options.split())[1])
    assert "".join(node["id"] for node in graph["nodes"]) == drawn
    assert len(graph["edges"]) == len(drawn) - 1
    assert re.findall(r'n\d\["(\w)"', command("graph", "c.yaml", *options.split())[1]) == [*drawn]


def test_a_part_must_exist_and_be_the_only_one():
    course = gk.parse_course(LADDER)
    with pytest.raises(gk.NotFoundError, match="'week'"):
        diagram(course, goal="weak")
    for options in ({"goal": "week", "around": "a"}, {"depth": 1}, {"around": "a", "depth": -1}):
        with pytest.raises(gk.InputError):
            diagram(course, **options)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("linked", [False, True])
def test_200_concepts_fit_on_a_poster(linked):
    concepts = [
        {"id": f"concept-{n}", "prerequisites": [f"concept-{n // 6}"] * bool(n and linked)}
        for n in range(200)
    ]
    text = diagram(build_course({"course": {"id": "c"}, "concepts": concepts}), "dot")
    svg = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg"], input=text.encode()))
    assert int(svg.get("width").removesuffix("pt")) < 2500
