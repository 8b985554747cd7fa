import json

import pytest

import graspkit as gk
from graspkit.validation import diff
from tests.course.samples import ACADEMY, WHOLE, spoiled, write

RENAMED = WHOLE.replace("ohms-law", "law")
BASICS, LATER = "  - id: basics\n", "  - id: later\n"


def changes(new, old=WHOLE, **options):
    result = diff(gk.parse_course(old), gk.parse_course(new), **options)
    assert result.ok == all(change.impact != "strands" for change in result.changes)
    return [(change.kind, change.impact, *change.ids) for change in result.changes]


def test_names_and_order_change_nothing():
    assert changes(spoiled(("name: Voltage", "name: Volts"))) == []
    old = "course: {id: c}\nconcepts: [{id: a}, {id: b}]"
    assert changes("course: {id: c}\nconcepts: [{id: b}, {id: a}]", old) == []


def test_a_new_encompassing_weight_affects_learners():
    old = "course: {id: c}\nconcepts: [{id: a}, {id: b, encompassing: [{concept: a, weight: 1}]}]"
    assert changes(old.replace("1}", "0.2}"), old) == [("encompassing-changed", "affects", "b")]
    renamed = old.replace("id: a", "id: z, renamedFrom: [a]").replace("concept: a", "concept: z")
    assert changes(renamed, old) == [("concept-renamed", "harmless", "a", "z")]


def test_a_rename_strands_progress_unless_every_former_id_is_kept():
    assert changes(RENAMED)[0] == ("concept-removed", "strands", "ohms-law")
    assert changes(RENAMED.replace("[ohm]", "[ohms-law]"))[0] == (
        "former-id-dropped",
        "strands",
        "ohm",
    )
    assert changes(RENAMED.replace("[ohm]", "[ohm, ohms-law]")) == [
        ("concept-renamed", "harmless", "ohms-law", "law")
    ]


def test_a_new_course_id_is_one_loss():
    found = changes(spoiled(("id: demo", "id: demo-2")))
    assert [change for change in found if change[1] != "harmless"] == [
        ("course-removed", "strands", "demo")
    ]


def test_a_likely_heir_is_suggested():
    new = WHOLE.replace("voltage", "tension")
    [removal, *_] = diff(gk.parse_course(WHOLE), gk.parse_course(new)).changes
    assert "If it became 'tension', give that 'renamedFrom: [voltage]'" in removal.message


def test_a_loss_can_be_allowed():
    assert changes(RENAMED, allow=["ohms-law"])[0] == ("concept-removed", "affects", "ohms-law")
    assert changes(RENAMED, allow=["voltage"])[0] == ("concept-removed", "strands", "ohms-law")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (WHOLE.replace("basics", "first"), ("exam-replaced", "strands", "basics")),
        (spoiled(("Score: 0.5", "Score: 0.9")), ("exam-changed", "affects", "basics")),
        (spoiled(("threshold: 0.9,", "threshold: 0.8,")), ("policy-changed", "affects", "voltage")),
        (spoiled(("hint: 0.4", "hint: 0.6")), ("policy-changed", "affects", "voltage", "ohms-law")),
        (
            spoiled(("selector: guided", "selector: random")),
            ("steering-changed", "harmless", "demo"),
        ),
        (spoiled(("correct: volt", "correct: V")), ("problem-changed", "harmless", "name-it")),
    ],
    ids=range(6),
)
def test_one_change(new, expected):
    assert changes(new) == [expected]


@pytest.mark.parametrize(
    ("swaps", "added", "removed"),
    [
        ([("    prerequisites: [voltage]\n", "")], "prerequisite-added", ["prerequisite-removed"]),
        ([("      enabled: true", "      enabled: false")], "exam-added", ["exam-removed"]),
        ([(LATER, ""), (BASICS, LATER + BASICS)], "lock-added", []),
        ([("    section: later\n", "")], "lock-added", []),
    ],
)
def test_a_new_gate_affects_learners_and_a_lifted_one_does_not(swaps, added, removed):
    without = spoiled(*swaps)
    assert [change[:2] for change in changes(WHOLE, without)] == [(added, "affects")]
    assert [change[:2] for change in changes(without)] == [(kind, "harmless") for kind in removed]


def test_moving_into_an_academy_strands_nothing(tmp_path):
    result = diff(write(tmp_path, ACADEMY).parent / "courses/maths.yaml", tmp_path / "academy.yaml")
    assert [change.kind for change in result.changes] == [
        "policy-changed",
        "problem-added",
        "concept-added",
    ]


def test_the_command(project, command):
    write(project, {"old.yaml": WHOLE, "new.yaml": RENAMED, "bad.yaml": "course: {}"})
    assert command("diff", "old.yaml", "old.yaml") == (0, "Nothing changes for learners.\n")
    status, printed = command("diff", "old.yaml", "new.yaml", "--format", "json")
    assert (status, json.loads(printed)["changes"][0]["ids"]) == (1, ["ohms-law"])
    assert command("diff", "old.yaml", "new.yaml", "--allow", "ohms-law")[0] == 0
    assert command("diff", "old.yaml", "bad.yaml") == (1, "")
    assert command("diff", "old.yaml", "gone.yaml") == (2, "")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('["ohms-law"]', "[voltage]", [("goal-changed", "affects", "week", "voltage", "ohms-law")]),
        (
            "id: week",
            "id: term",
            [("goal-removed", "affects", "week"), ("goal-added", "harmless", "term")],
        ),
        ("name: Week 1", "name: Monday", []),
        ("accuracy: 0.7", "accuracy: 0.8", [("policy-changed", "affects", "voltage", "ohms-law")]),
        ("maxShare: 0.4", "maxShare: 1", [("steering-changed", "harmless", "demo")]),
        ("passScore: 0.8", "passScore: 1", [("steering-changed", "harmless", "demo")]),
        ("locale: en-GB", "locale: de", [("steering-changed", "harmless", "demo")]),
        ("model: half-life, ", "", [("policy-changed", "affects", "voltage")]),
    ],
)
def test_goals_and_the_settings_that_steer(old, new, expected):
    assert changes(spoiled((old, new))) == expected
