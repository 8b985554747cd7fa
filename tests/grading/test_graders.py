"""Graders as plugins, `validate` on typed keys, and what an install without extras does."""

import itertools
import subprocess
import sys
from types import SimpleNamespace as Plugin

import pytest

import graspkit as gk
from graspkit.cli import main
from graspkit.testing import ConformanceError, check_grader
from tests.grading.steps import check, problem
from tests.plugins.test_registry import install  # noqa: F401

ANAGRAM = '''
import graspkit as gk

class Plugin:
    """The key's letters in any order."""
    options_schema = {"properties": {"skip": {"type": "string"}}, "additionalProperties": False}
    example_keys = ["listen"]
    def __init__(self, skip=""):
        self.skip = skip
    def accepts(self, answer, key, locale):
        if not answer.isalpha():
            raise gk.UnreadableError("Type letters.")
        return sorted(answer.replace(self.skip, "")) == sorted(key)
'''
CALLS = itertools.count()


@pytest.fixture
def course(tmp_path):
    """Writes a course with a one-step problem for each of some steps, from line 4 on."""

    def write(*steps, header=""):
        problems = [
            f"  - {{id: p{index}, steps: [{{concepts: [a], {step}}}]}}"
            for index, step in enumerate(steps)
        ]
        lines = [f"course: {{id: c{header}}}", "concepts: [{id: a}]", "problems:", *problems]
        (path := tmp_path / "course.yaml").write_text("\n".join(lines), encoding="utf-8")
        return path

    return write


def findings(path):
    found = gk.validate(path).findings
    return [(each.rule, each.line) for each in found if each.rule != "few-problems"]


def test_an_installed_grader_marks_the_steps_that_name_it(install, course):  # noqa: F811
    install("acme", "anagram", ANAGRAM, group="graders")
    path = course(
        "type: fill_blank, correct: listen, grader: anagram",
        "type: fill_blank, correct: listen, grader: {name: anagram, options: {skip: x}}",
        "type: fill_blank, correct: r2d2, grader: anagram",
        "type: fill_blank, correct: listen, grader: {name: anagram, options: {skip: 1}}",
        "type: fill_blank, correct: listen, grader: anagrm",
    )
    problems = gk.load_course(path).problems
    check(problems["p0"], ["silent"], ["silentx"], ["42"])
    check(problems["p1"], ["silentx"])
    with pytest.raises(gk.PluginError, match="Did you mean 'anagram'"):
        gk.grade(problems["p4"], "silent")
    assert findings(path) == [("answer-key", 6), ("plugin-options", 7), ("unknown-plugin", 8)]
    assert main(["plugins", "anagram", "--check"]) == 0


@pytest.mark.parametrize(
    ("accepts", "message"),
    [
        (lambda answer, key, locale: True, "passes ''"),
        (lambda answer, key, locale: False, "does not accept the key '1'"),
        (lambda answer, key, locale: int(answer == key), "Return True or False"),
        (lambda answer, key, locale: int(answer) == int(key), "ValueError"),
        (lambda answer, key, locale: answer == key and next(CALLS) < 2, "two different marks"),
    ],
)
def test_faulty_graders_fail_the_check(accepts, message):
    with pytest.raises(ConformanceError, match=message):
        check_grader(Plugin(accepts=accepts))


def test_validate_finds_keys_that_their_grader_would_not_accept(course):
    path = course(
        "type: number, correct: '2,5 kg', accept: [2.5]",
        r"type: expression, correct: '(0.5, \frac{x}{2})', requireForm: true",
        "type: number, correct: about five",
        "type: number, correct: 5, accept: [5 V, 1/0]",
        r"type: expression, correct: '\frac{x}'",
        "type: expression, correct: 1/(x-x)",
        "type: fill_blank, correct: 5, tolerance: 1",
        header=", locale: de",
    )
    faulty = [("answer-key", line) for line in (6, 7, 8, 9)]
    assert findings(path) == [*faulty, ("ignored-setting", 10)]


def test_validate_finds_an_unknown_locale_once(course):
    path = course("type: number, correct: 1", "type: number, correct: 2", header=", locale: qq")
    assert findings(path) == [("answer-key", 1)]


@pytest.mark.parametrize(
    ("kind", "key"), [("number", "five"), ("expression", "x+"), ("expression", "1/0")]
)
def test_a_key_of_no_use_is_never_the_learner_s_miss(kind, key):
    with pytest.raises(gk.DataError, match="the key"):
        gk.grade(problem(kind, key), "5")


@pytest.mark.slow
def test_without_extras(course):
    path = course(
        "type: number, correct: 0.5",
        "type: fill_blank, correct: Berlin",
        "type: expression, correct: x",
        "type: expression, correct: y",
    )
    program = """
import sys
sys.modules.update(babel=None, mpmath=None)
import graspkit as gk
number, text, expression, _ = gk.load_course(sys.argv[1]).problems.values()
print(gk.grade(number, "1/2").correct, gk.grade(text, "berlin", locale="de").correct)
gk.present(expression, seed=0)
for asked, locale in [(expression, None), (number, "de")]:
    try:
        gk.grade(asked, "1", locale=locale)
    except gk.MissingExtraError as error:
        print(str(error).split()[-1])
print([each.rule for each in gk.validate(sys.argv[1]).findings])
"""
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True).split() == [
        *("True", "True", "graspkit[math].", "graspkit[locale].", "['unknown-plugin']")
    ]
