"""Profiles: one tutor serves several sets of rules."""

import pytest

import graspkit as gk
from graspkit.course import dump_course
from tests.tutor.builders import answer, course, day, practise, taught

PROFILES = {
    "strict": {"mastery": {"threshold": 0.99}, "passScore": 0.9, "retries": 0},
    "patient": {"remediation": {"wheelSpinningAfter": 50}, "bkt": {"pL0": 0.3}},
    "shuffled": {"selector": "random"},
    "no-review": {"review": {"model": "none"}},
}
OWN_RULE = {"id": "b", "mastery": {"threshold": 0.5}}
COURSE = course(taught("a", 9), OWN_RULE, policy={"passScore": 0.5}, profiles=PROFILES)


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(COURSE, store=store, clock=clock)


def test_each_learner_is_judged_by_their_own_profile(tutor):
    tutor.set_profile("ada", "strict")
    for learner in ("ada", "bo"):
        practise(tutor, "a", "111", learner=learner)
    # P is 0.943 after three right answers, 0.987 after four and 0.997 after five.
    view = tutor.class_view().learners
    assert [view[name]["a"].mastery_state for name in view] == ["in_progress", "mastered"]
    assert tutor.explain("ada", "a").right_answers_needed == 2
    assert tutor.explain("ada", "a").criteria.threshold == 0.99
    assert [change.to_state for change in practise(tutor, "a", "11").transitions] == ["mastered"]
    assert [tutor.progress(name).profile for name in ("ada", "bo")] == ["strict", None]


def test_a_concepts_own_setting_beats_the_profiles(tutor):
    tutor.set_profile("ada", "strict")
    practise(tutor, "b", "11")
    assert tutor.state("ada", "b").mastery_state == "mastered"


def test_a_profile_holds_from_its_time_on_and_answers_record_it(tutor, clock):
    practise(tutor, "a", "111")
    clock.wait(hours=2)
    tutor.set_profile("ada", "strict")
    assert tutor.progress("ada").earned_share == 0.5
    tutor.record("ada", concept="b", score=0.6, assistance="none")
    tutor.record("ada", concept="b", score=0.6, assistance="none", at=day(1 / 24))
    tutor.set_profile("ada", None)
    tutor.record("ada", concept="b", score=0.6, assistance="none")
    last = [event for event in tutor.events("ada") if event.concepts == ("b",)]
    assert [(e.profile, e.correct) for e in last] == [(None, True), ("strict", False), (None, True)]


def test_cohort_queries_use_each_learners_profile(tutor):
    tutor.set_profile("ada", "patient")
    for learner in ("ada", "bo"):
        practise(tutor, "a", "0" * 12, learner=learner)
    assert {row.learner for row in tutor.stuck()} == {"bo"}
    view = tutor.class_view().learners
    assert [view[name]["b"].p_learned for name in view] == pytest.approx([0.3, 0.1])
    tutor.set_profile("bo", "patient")
    assert not list(tutor.stuck())


def test_a_profiles_selector_beats_the_tutors(store, clock):
    tutor = gk.Tutor(COURSE, store=store, clock=clock, selector="fixed-order")
    for learner, profile in (("ada", "shuffled"), ("bo", "strict")):
        tutor.set_profile(learner, profile)
        answer(tutor, tutor.next(learner), learner=learner)
    assert [tutor.events(name)[-1].selector for name in ("ada", "bo")] == ["random", "fixed-order"]


def test_another_memory_model_takes_over(tutor, clock):
    practise(tutor, "a", "111")
    tutor.set_profile("ada", "no-review")
    assert not list(tutor.due(before=day(99)))
    tutor.set_profile("ada", None)
    assert [row.concept for row in tutor.due(before=day(1))] == ["a"]


def test_setting_a_profile_can_be_resent_voided_and_exported(tutor, clock):
    first = tutor.set_profile("ada", "strict", event_id="arm")
    assert tutor.set_profile("ada", "strict", event_id="arm").duplicate
    with pytest.raises(gk.ConflictError, match="profile"):
        tutor.set_profile("ada", "patient", event_id="arm")
    practise(tutor, "a", "111")
    elsewhere = gk.Tutor(COURSE, clock=clock)
    elsewhere.import_events(tutor.export_events("ada"))
    assert elsewhere.progress("ada") == tutor.progress("ada")
    assert [t.to_state for t in tutor.void("ada", first.event_id).transitions] == ["mastered"]


def test_an_unknown_profile_is_refused_and_a_removed_one_is_the_courses_policy(tutor, store, clock):
    with pytest.raises(gk.NotFoundError, match="Did you mean 'strict'"):
        tutor.set_profile("ada", "stric")
    tutor.set_profile("ada", "strict")
    for learner in ("ada", "bo"):
        practise(tutor, "a", "111", learner=learner)
    edited = course(taught("a", 9), OWN_RULE, policy={"passScore": 0.5})
    later = gk.Tutor(edited, store=store, clock=clock)
    assert later.rebuild() <= 1
    assert [row.learner for row in later.due(before=day(1))] == ["ada", "bo"]


@pytest.mark.parametrize(
    ("profile", "rule", "words"),
    [
        ("{mastery: {treshold: 0.9}}", "unknown-key", "threshold"),
        ("{mastery: {threshold: 2}}", "invalid-value", "threshold"),
        ("{selector: gided}", "unknown-plugin", "guided"),
        ("{bkt: {pG: 0.95}}", "degenerate-bkt", "pG"),
    ],
)
def test_validate_checks_profiles(tmp_path, profile, rule, words):
    path = tmp_path / "course.yaml"
    path.write_text(f"course: {{id: c}}\nconcepts: [{{id: a}}]\nprofiles:\n  mastery: {profile}\n")
    (finding,) = [each for each in gk.validate(path).findings if each.severity == "error"]
    assert (finding.rule, finding.line) == (rule, 4)
    assert words in finding.message


def test_a_course_is_written_back_with_its_profiles():
    assert gk.parse_course(dump_course(COURSE)).profiles == COURSE.profiles
