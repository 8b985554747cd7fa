"""Slips whose symptom lies away from their cause."""

import pytest

import graspkit as gk
from graspkit.course import build_course

HEAD = "course: {id: c}\n"


def concept(text):
    return HEAD + f"concepts: [{{id: a}}, {{id: b, {text}}}]"


def step(text):
    problems = (
        f"[{{id: p, steps: [{{concepts: [a], {text}}}]}}, {{id: q, steps: [{{concepts: [a]}}]}}]"
    )
    return HEAD + f"concepts: [{{id: a}}]\nproblems: {problems}"


@pytest.mark.parametrize(
    ("text", "rule", "mend"),
    [
        (step("type: ordering, options: [x, y, z], correct: 2,0,1"), "unknown-key", "quotes"),
        (step("question: Red, green, or blue, hints: [x]"), "unknown-key", "'question'"),
        (concept("difficulty: 2, or so"), "unknown-key", "'difficulty'"),
        (concept("mastery: {threshold: 0,9}"), "unknown-key", "decimal point"),
        (concept("encompassing: [{concept: a, weight: 0,5}]"), "unknown-key", "decimal point"),
        (concept("name: B, prerequisite: [a]"), "unknown-key", "'prerequisites'"),
        (concept("review: none"), "invalid-value", "{model: NAME}"),
        (concept("bkt: {pG: 0}"), "degenerate-bkt", "pG above 0"),
        (concept("prerequisites: [a, a]"), "redundant-prerequisite", "Remove"),
        (HEAD + "concepts:\n\xa0\xa0- id: a\n", "syntax", "U+00A0"),
        (HEAD + "concepts:\n- id: a\n\u3000name: A\n", "syntax", "U+3000"),
        (
            HEAD + "concepts: [{id: \xe9}, {id: b, prerequisites: [e\u0301]}]",
            "dangling-reference",
            "only looks like",
        ),
    ],
)
def test_one_finding_names_the_cause(check, text, rule, mend):
    [found] = check(text)
    assert found.rule == rule
    assert mend in found.mend


@pytest.mark.parametrize("kind", ["true_false", "multiple_choice", "ordering"])
def test_a_wrong_key_is_kept_short_and_out_of_the_mend(check, kind):
    [found] = check(step(f"type: {kind}, options: [x, y], correct: Mr. Ohm{'m' * 999}"))
    assert "'Mr. Ohm" in found.message
    assert "Ohm" not in found.mend
    assert len(found.message) < 250


@pytest.mark.parametrize(
    ("old", "new", "rule", "mend"),
    [
        ("y.yaml", "yy.yaml", "academy-file", "path"),
        ("courses:", "courss:", "unknown-key", "'courses'"),
        ("'x:a'", "a", "dangling-reference", "'x:a'"),
    ],
)
def test_one_slip_in_an_academy_is_one_finding_in_its_folder(project, old, new, rule, mend):
    files = {
        "all.yaml": "academy: {id: s}\ncourses: [{id: x, file: x.yaml}, {id: y, file: y.yaml}]",
        "x.yaml": "course: {id: x}\nconcepts: [{id: a}]",
        "y.yaml": "course: {id: y}\nconcepts: [{id: b, prerequisites: ['x:a']}]",
    }
    for name, text in files.items():
        (project / name).write_text(text.replace(old, new))
    [found] = gk.validate(project).findings
    assert found.rule == rule
    assert mend in found.mend


def test_a_course_that_a_sound_manifest_leaves_out_is_judged_alone(project):
    (project / "all.yaml").write_text("academy: {id: s}\ncourses: [{id: c, file: c.yaml}]")
    (project / "c.yaml").write_text(HEAD + "concepts: [{id: a}]")
    (project / "y.yaml").write_text("course: {id: y}\nconcepts: [{id: b, prerequisites: ['c:a']}]")
    assert [found.rule for found in gk.validate(project).findings] == ["dangling-reference"]


def test_a_missing_config_is_called_a_config(project):
    with pytest.raises(gk.InputError, match="Name a config file"):
        gk.validate(project, config="gone.yaml")


def test_objects_that_no_file_could_hold_are_named():
    with pytest.raises(gk.InputError, match="surrogate"):
        build_course({"course": {"id": "\ud800"}})
    with pytest.raises(gk.CourseError, match="Unknown key 'nme'"):
        build_course({"course": {"id": "c"}, "concepts": iter([{"id": "a", "nme": "A"}])})
