"""One fault gives one finding, at the fault; many give one each; and nothing gives a traceback."""

import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graspkit.course import CourseError, build_course
from graspkit.validation import RULES, validate
from tests.course.samples import WHOLE, position, spoiled
from tests.validation.mutations import ODD_VALUES, every_path, with_value

# What to replace, with what, the rule, the text at the caret, and words of the message.
FAULTS = [
    ("prerequisites:", "prerequisits:", "unknown-key", "prerequisits", "'prerequisites'?"),
    ("prerequisites:", "comesAfter:", "unknown-key", "comesAfter", "x-"),
    ("  - id: voltage", "  - Id: voltage", "unknown-key", "Id: voltage\n", "'id'?"),
    ("knowledgePoints:", "knowledge_points:", "unknown-key", "knowledge_p", "'knowledgePoints'?"),
    ("correct: volt", "answer: volt", "unknown-key", "answer", "'correct'?"),
    ("\nconcepts:", "\nconcept:", "unknown-key", "concept:\n", "'concepts'?"),
    ("\ncourse:", "\ncuorse:", "unknown-key", "cuorse", "'course'?"),
    ("alt: A cell", "altt: A cell", "unknown-key", "altt", "'alt'?"),
    ("  - id: voltage\n    name", "  - name", "missing-key", "name: Voltage", "'id'"),
    ("          - id: pick-it", "            id: pick-it", "repeated-key", "id: pick-it", "'- '"),
    ("tags: [core]", "tags: [core]\n    tags: [more]", "repeated-key", "tags: [more]", "line 49"),
    ("difficulty: 2", "difficulty: 11", "invalid-value", "11", "at most 10"),
    ("difficulty: 2", "difficulty: hard", "invalid-value", "hard", "whole number"),
    ("Hours: 1.5", "Hours: 1,5", "invalid-value", "1,5", "decimal comma"),
    ("pG: 0.3", "pG: .nan", "invalid-value", ".nan", "number"),
    ("pS: 0.05, pG: 0.3", "pS: 0.8, pG: -1", "invalid-value", "-1", "at least 0"),
    ("prerequisites: [voltage]", "prerequisites: voltage #", "invalid-value", "voltage #", "list"),
    ("multiple_choice", "multiple-choice", "invalid-value", "multiple-", "'multiple_choice'?"),
    ("[A, V, W, J]", "[A, {V: x}]", "invalid-value", "{V: x}", "quotes"),
    ("type: video", "type: film", "invalid-value", "film", "video"),
    ("questionCount: 2", "questionCount: 0", "invalid-value", "0\n      instr", "at least 1"),
    ("minQuestions: 2", "minQuestions: 10", "invalid-value", "10\n    max", "maxQuestions"),
    ("id: pick-it", "id: name-it #", "duplicate-id", "name-it #", "line 62"),
    ("[ohm]", "[voltage] #", "duplicate-id", "voltage] #", "still the id"),
    ("ites: [voltage]", "ites: [voltge]", "dangling-reference", "voltge", "'voltage'?"),
    ("[ohms-law, voltage]", "[ohm, voltage]", "dangling-reference", "ohm, ", "renamed"),
    ("section: basics", "section: basic", "dangling-reference", "basic\n", "'basics'?"),
    ("conceptId: voltage", "conceptId: voltge", "dangling-reference", "voltge", "'voltage'?"),
    ("tags: [core]", "prerequisites: [ohms-law]", "cycle", "ohms-law]", "'ohms-law' -> 'voltage'"),
    ("tags: [core]", "prerequisites: [voltage] #", "cycle", "voltage] #", "'voltage' -> 'voltage'"),
    ("pS: 0.05, pG: 0.3", "pS: 0.6, pG: 0.6", "degenerate-bkt", "bkt: {pL0: 0.2", "pG + pS"),
    ("{pL0: 0.05}", "{pS: 0.7}", "degenerate-bkt", "bkt: {pS", "pG 0.3"),
    ("questionCount: 2", "questionCount: 77", "exam", "77", "has 2"),
    ("minQuestions: 1}", "minQuestions: 77}", "exam", "77", "has 2"),
    ("conceptId: voltage", "conceptId: ohms-law", "exam", "ohms-law, min", "not in this section"),
    ("correct: 1\n", "correct: V #\n", "answer-key", "V #", "index 1"),
    ("correct: 1\n", "correct: -1\n", "answer-key", "-1", "from 0 to 3"),
    ("[A, V, W, J]", "[A]", "answer-key", "options: [A]", "two"),
    ("correct: 3", "correct: ' '", "answer-key", "' '", "blank"),
    ("selector: guided", "selector: os.system", "unknown-plugin", "os.system", "guided"),
    ("model: none", "model: nne", "unknown-plugin", "nne}", "'none'?"),
    ("name: tempered", "name: temperd", "unknown-plugin", "temperd", "'tempered'?"),
    ("hint: 0.4", "hnt: 0.4", "plugin-options", "options: {hnt", "hnt"),
    ("pF: 0.01", "pF: 0.3", "unmasterable", "bkt: {pL0: 0.2", "or 1 more"),
    ("threshold: 0.95", "threshold: 0.999", "unmasterable", "bkt: {pL0: 0.05", "0.999"),
    ("    knowledgePoints:", "    lessons:", "unknown-key", "lessons", "knowledgePoints"),
    ("  id: demo", "  id:\xa0demo", "syntax", "\xa0", "U+00A0"),
    ("formatVersion: 1", "```yaml", "syntax", "```", "Markdown"),
    ("formatVersion: 1", "formatVersion: '1'", "format-version", "'1'", "quotes"),
    ("id: pick-it", 'id: "a\\0"', "invalid-value", '"a', "NUL"),
    ("    tags: [core]", "\ttags: [core]", "syntax", "\ttags", "tabs"),
]  # fmt: skip


def test_the_sample_is_clean(check):
    assert check(WHOLE) == ()


@pytest.mark.parametrize(("old", "new", "rule", "caret", "words"), FAULTS)
def test_one_fault(check, old, new, rule, caret, words):
    text = spoiled((old, new))
    findings = check(text)
    assert [(f.rule, (f.line, f.column)) for f in findings] == [(rule, position(text, caret))]
    assert words in findings[0].message


def test_one_run_reports_faults_of_every_stage(check):
    text = spoiled(
        ("estimatedHours", "estimatedHour"),
        ("selector: guided", "selector: gided"),
        ("difficulty: 2", "difficulty: 11"),
        ("tags: [core]", "tags: [core]\n    tags: [more]"),
        ("correct: 1\n", "correct: 9\n"),
        ("concept: voltage", "concept: voltge"),
        ("{pL0: 0.05}", "{pS: 0.7}"),
    )
    assert [found.rule for found in check(text)] == [
        "unknown-key",
        "unknown-plugin",
        "invalid-value",
        "repeated-key",
        "answer-key",
        "dangling-reference",
        "degenerate-bkt",
    ]


def test_a_value_of_the_wrong_shape_is_one_finding_wherever_it_is(check):
    data = yaml.safe_load(WHOLE)
    for path in every_path(data):
        if "x-owner" not in path:
            rules = [f.rule for f in check(json.dumps(with_value(data, path, [[["odd"]]])))]
            assert len(rules) == 1, (path, rules)


pieces = st.sampled_from(
    [
        *"[]{}:,-?&*!|>'\"#%@`\t\n\r \\\0\x85\u2028\ufeff",
        "<<: ",
        "&a ",
        "*a",
        "---\n",
        "!!int ",
        "lint: ",
    ]
)
edits = st.tuples(st.integers(0, len(WHOLE)), st.integers(0, 12), pieces | st.text(max_size=3))
reusing_the_folder = settings(
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.mark.slow
@reusing_the_folder
@given(st.lists(edits, min_size=1, max_size=4))
def test_any_edit_of_the_text_gives_findings_within_the_file(check, changes):
    text = WHOLE
    for start, length, new in changes:
        text = text[:start] + new + text[start + length :]
    for found in check(text):
        assert found.rule in RULES
        assert 1 <= found.line <= text.count("\n") + text.count("\r") + 1
        assert found.column >= 1


@pytest.mark.slow
@reusing_the_folder
@given(st.data())
def test_any_change_of_values_gives_the_same_faults_in_text_and_in_objects(check, draw):
    data = yaml.safe_load(WHOLE)
    for _ in range(3):
        path = draw.draw(st.sampled_from(list(every_path(data))))
        data = with_value(
            data,
            path,
            draw.draw(st.sampled_from([v for v in ODD_VALUES if isinstance(v, str | list | dict)])),
        )
    in_text = {found.rule for found in check(json.dumps(data, ensure_ascii=False))}
    try:
        in_objects = {found.rule for found in validate(build_course(data)).findings}
        assert in_objects == in_text
    except CourseError as error:
        assert {found.rule for found in error.findings} <= in_text
