import pytest

import graspkit as gk
from graspkit.course import Step, dump_course, load_course, parse_course
from graspkit.validation import diff
from tests.course.samples import ACADEMY, faults, write

COURSE = """\
course: {id: c, textFormat: markdown}
policy: {retries: 0}
sections: [{id: s, sectionExam: {questionCount: 1}}]
concepts:
  - id: a
    section: s
    knowledgePoints: [{problems: [{id: own, textFormat: html}]}]
problems:
  - id: sum
    hints: [Add., {text: 12, assistance: answer}]
    steps:
      - {concepts: [a]}
      - {concepts: [a], hints: [{text: Like 1+1=2., assistance: example}, {text: Count.}]}
"""


@pytest.mark.parametrize("text", [COURSE, dump_course(parse_course(COURSE))], ids=["read", "saved"])
def test_hints_have_levels_and_text_has_a_format(text):
    course = parse_course(text)
    inherits, has_own = course.problems["sum"].steps
    assert (inherits.hints, inherits.hint_levels) == (("Add.", "12"), ("hint", "answer"))
    assert has_own.hints == ("Like 1+1=2.", "Count.")
    assert [has_own.hint_level(0), has_own.hint_level(1)] == ["example", "hint"]
    assert course.text_format == course.sections["s"].exam.text_format == "markdown"
    assert course.concepts["a"].knowledge_points[0].text_format == "markdown"
    assert gk.present(course.problems["sum"], seed=0).text_format == "markdown"
    assert gk.present(course.problems["own"], seed=0).text_format == "html"
    assert course.policy.retries == 0


def test_defaults():
    course = parse_course("{course: {id: c}, concepts: [{id: a}]}")
    assert (course.text_format, course.policy.retries) == ("text", 1)
    assert Step(("a",), hints=("Add.",)).hint_level(0) == "hint"


def test_each_course_of_an_academy_has_its_own_format(tmp_path):
    files = dict(ACADEMY)
    files["courses/physics.yaml"] = COURSE.replace("id: c,", "id: physics,")
    problems = load_course(write(tmp_path, files)).problems
    assert problems["physics:sum"].text_format == "markdown"
    assert problems["maths:share"].text_format == "text"


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("assistance: answer", "assistance: anwser", 10, "Did you mean 'answer'?"),
        ("assistance: answer", "assistence: answer", 10, "Did you mean 'assistance'?"),
        ("text: 12, ", "", 10, "'text' is missing"),
        ("[Add.,", "[Tip: add,", 10, "Put quotes around it"),
        ("markdown", "rtf", 1, "'text', 'markdown' or 'html'"),
        ("retries: 0", "retries: -1", 2, "at least 0"),
        ("retries: 0", "retries: 11", 2, "at most 10"),
    ],
)
def test_faults(old, new, line, said):
    [found] = faults(COURSE.replace(old, new))
    assert found.line == line and said in found.message


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("retries: 0", "retries: 2", ["steering-changed"]),
        ("assistance: answer", "assistance: example", ["problem-changed"]),
        ("textFormat: html", "textFormat: text", ["problem-changed"]),
        ("[Add.,", "[{text: Add., assistance: hint},", []),
    ],
)
def test_diff(old, new, kinds):
    changes = diff(parse_course(COURSE), parse_course(COURSE.replace(old, new))).changes
    assert [change.kind for change in changes] == kinds
