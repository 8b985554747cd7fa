"""`graspkit validate`: which files it reads, rule levels, exit statuses and formats."""

import json
import shlex

import pytest
import yaml

from graspkit.errors import InputError
from graspkit.validation import validate
from tests.course.samples import ACADEMY, WHOLE, write
from tests.support import EXAMPLES, ROOT

ORPHAN = "course: {id: c}\nconcepts:\n  - {id: a}\n  - {id: b, prerequisites: [a]}\n  - {id: z}\n"
DANGLING = "course: {id: c}\nconcepts:\n  - {id: 電圧, prerequisites: [b]}\n"
OTHER_YAML = {
    "mkdocs.yml": "site_name: Manual\nnav: [{course: course.md}]",
    "chart/job.yaml": "{{ if .Values.course: }}\n\t: [",
    "people.yaml": "course: Physics 101\nteacher: someone",
    "glossary.yaml": "concepts: [{id: a, meaning: b}]",
    "two.yaml": "a: 1\n---\nb: {course: x}",
    "empty.yaml": "",
    "huge.yaml": "course_notes: concepts: " + "#" * 2**25,
    ".cache/course.yaml": DANGLING,
    "node_modules/x/course.yaml": DANGLING,
}


def levels(*targets, **options):
    return [(f.rule, f.severity) for f in validate(*targets, **options).findings]


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [(WHOLE, ["--strict"], 0), (ORPHAN, [], 0), (ORPHAN, ["--strict"], 1), (DANGLING, [], 1)],
    ids=["clean", "warning", "strict", "error"],
)
@pytest.mark.parametrize("form", ["text", "json", "github", "sarif"])
def test_exit_status(project, command, text, flags, status, form):
    assert (
        command("validate", write(project, {"c.yaml": text}), "--format", form, *flags)[0] == status
    )


def test_a_wrong_call_exits_2(project, command):
    write(project, {"c.yaml": WHOLE})
    assert command("validate", "gone.yaml") == (2, "")
    assert command("validate", "c.yaml", "--config", "gone.yaml") == (2, "")


@pytest.mark.parametrize("targets", [(), (["c.yaml"],), ("",), (None,)])
def test_validate_takes_paths_and_courses(targets):
    with pytest.raises(InputError):
        validate(*targets)


@pytest.mark.slow
def test_a_folder_passes_over_other_yaml(project):
    write(project, OTHER_YAML)
    assert levels(".") == [("no-course", "error")]
    assert not validate("people.yaml").ok
    write(project, {"deep/er/c.YML": WHOLE})
    report = validate(".")
    assert (report.findings, report.files) == ((), ("deep/er/c.YML",))


@pytest.mark.parametrize(
    "text",
    [
        "course:\n  id: [c\n",
        "course: c\nconcepts: []",
        "cuorse: {id: c}\nconcepts: [{id: a}]",
        "concepts: [{id: a, prerequisites: []}]",
        "academy: {id: a}",
        "course:\n  id: c\n" + "#" * 2**25,
    ],
    ids=range(6),
)
def test_a_folder_does_not_pass_over_a_broken_course(project, text):
    write(project, {"good.yaml": WHOLE, "bad.yaml": text})
    assert [found.file for found in validate(".").errors] == ["bad.yaml"]


@pytest.mark.parametrize(
    "paths",
    [["."], ["courses"], ["courses/physics.yaml"], ["courses/maths.yaml", ".", "academy.yaml"]],
)
def test_a_course_is_checked_once_through_its_manifest(project, paths):
    write(project, ACADEMY)
    report = validate(*paths)
    assert (report.findings, report.files) == ((), tuple(ACADEMY))


@pytest.mark.parametrize(("old", "new"), [("School}", "School"), ("academy:", "acadmy:")])
def test_a_broken_manifest_does_not_leave_its_courses_to_fail_alone(project, old, new):
    write(project, ACADEMY | {"academy.yaml": ACADEMY["academy.yaml"].replace(old, new)})
    assert [found.file for found in validate(".").findings] == ["academy.yaml"]


def test_the_innermost_level_wins(project):
    write(project, {"in/c.yaml": ORPHAN, ".graspkit.yaml": "lint: {orphan: error}"})
    assert levels("in") == [("orphan", "error")]
    write(project, {"quiet.yaml": "lint: {orphan: off}"})
    assert levels("in", config="quiet.yaml") == []
    text = ORPHAN + "  - {id: y, lint: {orphan: off}}\n  - {id: x, lint: {orphan: error}}\n"
    write(project, {"in/c.yaml": text + "lint: {orphan: warning}"})
    assert [(f.line, f.severity) for f in validate("in").findings] == [(5, "warning"), (7, "error")]


def test_a_manifest_sets_levels_for_its_courses(project):
    manifest = "academy: {id: a}\nlint: {orphan: error}\ncourses: [{id: c, file: c.yaml%s}]"
    write(project, {"c.yaml": ORPHAN, "top.yaml": manifest % ""})
    assert levels(".") == [("orphan", "error")]
    write(project, {"top.yaml": manifest % ", lint: {orphan: off}"})
    assert levels(".") == []


@pytest.mark.parametrize(
    ("config", "rule"),
    [
        ("lint: {orphn: off}", "rule-setting"),
        ("lint: {cycle: off}", "rule-setting"),
        ("lint: {orphan: loud}", "invalid-value"),
        ("rules: {orphan: off}", "unknown-key"),
        ("[orphan]", "invalid-value"),
        ("lint: {", "syntax"),
    ],
)
def test_a_faulty_config_is_reported(project, config, rule):
    write(project, {"c.yaml": WHOLE, ".graspkit.yaml": config})
    assert [(found.rule, found.file) for found in validate(".").findings] == [
        (rule, ".graspkit.yaml")
    ]


def test_text_puts_the_caret_under_the_fault(project, command):
    write(project, {"c.yaml": DANGLING})
    assert command("validate", "c.yaml")[1].splitlines()[:4] == [
        "c.yaml:3:30: error: No concept is named 'b'. [dangling-reference]",
        "  3 |   - {id: 電圧, prerequisites: [b]}",
        "    | " + " " * 31 + "^",  # each of the two signs is two columns wide
        "    = Add it, or remove this.",
    ]


def test_json(project, command):
    write(project, {"c.yaml": DANGLING})
    [found] = json.loads(command("validate", "c.yaml", "--format", "json")[1])["findings"]
    assert [found[key] for key in ("rule", "severity", "file", "line", "column")] == [
        "dangling-reference", "error", "c.yaml", 3, 30,
    ]  # fmt: skip
    assert "'b'" in found["message"]


def test_users_text_stays_text_in_every_format(project, command):
    name, reference = "a,b:%\n::x.yaml", r'"%0A\n::error::\e[2J{0}[x](1)"'
    write(project, {name: DANGLING.replace("[b]", f"[{reference}]")})
    [line] = command("validate", ".", "--format", "github")[1].splitlines()
    assert line.startswith(
        "::error file=a%2Cb%3A%25%0A%3A%3Ax.yaml,line=3,col=30,title=dangling-reference::"
    )
    assert "%250A" in line
    text = command("validate", ".")[1]
    assert "\x1b" not in text and "\n::" not in text
    [run] = json.loads(command("validate", ".", "--format", "sarif")[1])["runs"]
    [result] = run["results"]
    assert "{{0}}[x] (1)" in result["message"]["text"]
    [rule] = [rule for rule in run["tool"]["driver"]["rules"] if rule["id"] == result["ruleId"]]
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2Cb%3A%25%0A%3A%3Ax.yaml"},
        "region": {"startLine": 3, "startColumn": 30, "endLine": 3, "endColumn": 36},
    }


def test_the_hook_and_the_workflow_call_the_command_rightly(project, command):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    steps = yaml.safe_load((EXAMPLES / "ci/courses.yml").read_text())["jobs"]["check"]["steps"]
    [step] = [step["run"] for step in steps if step.get("name") == "Validate"]
    for words in (shlex.split(hook["entry"]) + hook["args"], shlex.split(step)):
        for text, status in ((WHOLE, 0), (DANGLING, 1)):
            write(project, {"courses/c.yaml": text, "other.yaml": "a: 1"})
            assert command(*words[1:])[0] == status
