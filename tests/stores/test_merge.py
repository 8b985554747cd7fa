"""`merge` moves one learner's events to another, wholly or not at all, on every store."""

import pytest

import graspkit as gk
from graspkit.tutor import merging
from tests.tutor.builders import answer, course, practise, taught
from tests.tutor.conftest import clock, store  # noqa: F401 (fixtures)

# ruff: noqa: F811 (fixtures)
EXAM = {"questionCount": 2, "passingScore": 1}
COURSE = course(taught("a", 6, section="s"), "b", sections=[{"id": "s", "sectionExam": EXAM}])


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(COURSE, store=store, clock=clock)


def test_two_halves_make_a_claim_in_every_course_and_a_second_run_changes_nothing(tutor, clock):
    other = gk.Tutor(course("x", id="other"), store=tutor.store, clock=clock)
    for learner in ("guest", "ada", "guest"):
        clock.wait(minutes=1)
        practise(tutor, "b", "1", learner=learner)
        practise(other, "x", "1", learner=learner)
    result = tutor.merge("guest", into="ada")
    assert (result.recorded, [one.to_state for one in result.transitions]) == (4, ["mastered"])
    for each in (tutor, other):
        assert each.learners() == ("ada",)
        last = each.transitions().transitions[-1]
        assert (last.learner, last.to_state) == ("ada", "mastered")
    assert tutor.merge("guest", into="ada") == gk.BatchResult(0, 0, ())
    assert (len(tutor.events("ada")), tutor.events("guest")) == (3, ())


def test_equal_ids_are_kept_apart_and_each_void_keeps_its_target(tutor):
    for learner, outcome in (("ada", "1"), ("guest", "0")):
        for event_id in ("one", "two"):
            practise(tutor, "b", outcome, learner=learner, event_id=event_id)
    tutor.void("guest", "one")
    tutor.merge("guest", into="ada")
    evidence = tutor.explain("ada", "b").evidence
    assert (evidence.unaided_right, evidence.unaided_wrong) == (2, 1)
    (void,) = [event for event in tutor.events("ada") if event.type == "void"]
    assert tutor.void("ada", void.target).duplicate
    assert not tutor.void("ada", "one").duplicate


def test_an_exam_result_moves_to_a_learner_who_is_new(tutor):
    practise(tutor, "a", "1" * 6, learner="guest")
    for _ in range(2):
        answer(tutor, tutor.next("guest"), learner="guest")
    (result,) = tutor.merge("guest", into="ada").exam_results
    assert (result.learner, result.passed, result.sittings) == ("ada", True, 1)


def test_a_merge_that_fails_leaves_both_as_they_were(tutor, monkeypatch):
    for learner in ("ada", "guest"):
        practise(tutor, "b", "1", learner=learner)
    before = list(tutor.store.scan())
    monkeypatch.setattr(merging, "batch_result", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tutor.merge("guest", into="ada")
    with pytest.raises(gk.InputError, match="themselves"):
        tutor.merge("ada", into="ada")
    assert (list(tutor.store.scan()), tutor.state("ada", "b").total_attempts) == (before, 1)


@pytest.mark.parametrize(("earner", "other"), [("ada", "guest"), ("guest", "ada")])
def test_misses_by_one_do_not_take_away_what_the_other_earned(tutor, clock, earner, other):
    for _ in range(3):
        for learner, outcome in ((earner, "1"), (other, "0")):
            clock.wait(minutes=1)
            practise(tutor, "b", outcome, learner=learner)
    tutor.merge("guest", into="ada")
    assert tutor.progress("ada", goal="b").earned_share == 1
    assert [each.earned for each in tutor.transitions().transitions if each.learner == "ada"][-1]


def test_the_kept_learner_stays_under_their_own_profile(store, clock):
    profiles = {name: {"mastery": {"consecutiveCorrect": n}} for name, n in (("x", 5), ("y", 7))}
    tutor = gk.Tutor(course("a", "b", profiles=profiles), store=store, clock=clock)
    tutor.set_profile("ada", "x")
    practise(tutor, "b", "1", learner="bo")
    for kept, needed in (("ada", 5), ("bo", 3), ("new", 7)):
        clock.wait(minutes=1)
        tutor.set_profile("guest", "y")
        tutor.merge("guest", into=kept)
        assert tutor.explain(kept, "a").right_answers_needed == needed


def test_answers_by_both_to_one_exam_are_two_sittings(tutor, clock):
    for learner in ("guest", "ada"):
        practise(tutor, "a", "1" * 6, learner=learner)
    paper = {}
    for learner in ("guest", "ada"):
        tutor.start_exam(learner, "s")
        for _ in range(2):
            clock.wait(minutes=1)
            task = tutor.next(learner, exclude=lambda problem: problem.id > "a-0-1")
            paper.setdefault(learner, set()).add(task.problem.id)
            answer(tutor, task, correct=learner == "ada", learner=learner)
    assert paper["guest"] == paper["ada"]
    tutor.merge("guest", into="ada")
    result = tutor.progress("ada").exam_results["s"]
    assert (result.passed, result.score, result.sittings) == (True, 1, 2)
    assert tutor.explain("ada", "a").evidence.assisted == 0


def test_a_pass_is_kept_where_two_sittings_overlap(tutor, clock):
    for learner in ("ada", "guest"):
        clock.wait(minutes=1)
        tutor.start_exam(learner, "s")
    for learner in ("guest", "ada") * 2:
        clock.wait(minutes=1)
        answer(tutor, tutor.next(learner), correct=learner == "ada", learner=learner)
    tutor.merge("guest", into="ada")
    result = tutor.progress("ada").exam_results["s"]
    assert (result.passed, result.score) == (True, 1)
