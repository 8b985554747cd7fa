"""Each rule's examples in the manual do what the manual says."""

import re

import pytest

from graspkit.course import CourseError, load_course
from graspkit.validation import RULES, validate
from tests.course.samples import write
from tests.support import ROOT

MANUAL = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### (\S+)\n(.*?)(?=^##|\Z)", MANUAL, re.M | re.S))
STRUCTURAL = re.findall(r"^### (\S+)", MANUAL.partition("\n## The call")[0], re.M)
INTRO = "course: {id: intro}\npolicy: {fastForward: off}\nconcepts: [{id: a}]"


def example(project, rule, kind):
    too_short_for = {"few-problems", "no-problems"} - {rule}
    write(project, {".graspkit.yaml": f"lint: {dict.fromkeys(too_short_for, 'off')}"})
    [text] = re.findall(rf"```yaml\n# {kind}\n(.*?)```", SECTIONS[rule], re.S)
    if text.startswith("academy"):
        return write(project, {"top.yaml": text, "intro.yaml": INTRO})
    return write(project, {"top.yaml": "course: {id: demo}\n" * ("site_name" not in text) + text})


def test_the_manual_lists_every_rule():
    assert list(SECTIONS) == list(RULES)


@pytest.mark.parametrize("rule", RULES)
def test_the_bad_example_gives_that_one_finding(project, rule):
    example(project, rule, "bad")
    assert [(f.rule, f.severity) for f in validate(".").findings] == [(rule, RULES[rule].severity)]


@pytest.mark.parametrize("rule", RULES)
def test_the_good_example_gives_none(project, rule):
    example(project, rule, "good")
    assert validate(".").findings == ()


@pytest.mark.parametrize("rule", STRUCTURAL)
def test_loading_applies_the_structural_rules(project, rule):
    path = example(project, rule, "bad")
    with pytest.raises(CourseError) as raised:
        load_course(path)
    assert raised.value.findings == validate(path).findings
