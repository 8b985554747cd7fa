"""The feed announces every claim and exam result, whatever brought it about, on every store."""

import asyncio

import pytest

import graspkit as gk
from tests.tutor.builders import Clock, answer, course, day, practise, taught
from tests.tutor.conftest import clock, store  # noqa: F401 (fixtures)

# ruff: noqa: F811 (fixtures)
EXAM = {"questionCount": 2, "passingScore": 1, "timeLimitMinutes": 10}
WITH_EXAM = course(taught("a", 6, section="s"), sections=[{"id": "s", "sectionExam": EXAM}])


def version(store, threshold, **options):
    made = course("a", "b", policy={"mastery": {"threshold": threshold}})
    return gk.Tutor(made, store=store, clock=Clock(), **options)


def steps(news):
    return [(one.from_state, one.to_state, one.earned) for one in news.transitions]


def exams(news):
    return [(one.section, one.passed, one.score, one.sittings) for one in news.exam_results]


def test_a_claim_that_falls_between_two_versions_is_announced(store):
    heard = []
    new, old = version(store, 0.85, on_transition=heard.append), version(store, 0.999)
    results = [practise(tutor, "a", "1") for tutor in (new, new, old, new, new)]
    assert steps(results[3]) == [("in_progress", "mastered", True)]
    assert [one.to_state for one in heard] == ["in_progress", "mastered"]
    assert new.transitions().transitions == tuple(heard)


def test_a_deploy_is_announced_for_learners_who_are_away_and_so_is_its_roll_back(store):
    old, new = version(store, 0.999), version(store, 0.85)
    practise(old, "a", "111")
    cursor = old.transitions().cursor
    new.rebuild()
    assert steps(old.transitions(after=cursor)) == []  # it is not deployed yet
    page = new.transitions(after=cursor)
    assert steps(page) == [("in_progress", "mastered", True)]
    assert steps(old.transitions(after=page.cursor)) == []  # a reader that lags changes nothing
    practise(old, "b", "1", learner="bob")
    back = old.transitions(after=page.cursor)
    assert steps(back)[1:] == [("mastered", "in_progress", False)]
    assert steps(old.transitions(after=back.cursor)) == []


def test_a_renamed_concept_moves_its_claim(store):
    practise(version(store, 0.85), "a", "111")
    cursor = version(store, 0.85).transitions().cursor
    renamed = gk.Tutor(course({"id": "x", "renamedFrom": ["a"]}), store=store, clock=Clock())
    changes = renamed.transitions(after=cursor).transitions
    assert [(one.concept, one.earned) for one in changes] == [("x", True), ("a", False)]


def test_a_claim_that_is_synced_late_is_heard_though_it_is_already_due(store, clock):
    tutor, right = gk.Tutor(course("a", "b"), store=store, clock=clock), {"correct": True}
    clock.wait(days=30)
    practise(tutor, "b", "1")
    late = {"learner": "ada", "concept": "a", "assistance": "none", "at": day(0), **right}
    assert steps(tutor.record_many([late] * 3)) == [
        ("unstarted", "mastered", True),
        ("mastered", "needs_review", True),
    ]


def test_a_change_to_what_is_earned_alone_is_announced(store):
    tutor = version(store, 0.85)
    last_right = practise(tutor, "a", "111")
    assert steps(practise(tutor, "a", "0" * 8)) == []
    assert steps(tutor.transitions())[-1][1:] == ("in_progress", True)
    assert steps(tutor.void("ada", last_right.event_id)) == [("in_progress", "in_progress", False)]


@pytest.fixture
def heard():
    return []


@pytest.fixture
def ready(store, clock, heard):
    tutor = gk.Tutor(WITH_EXAM, store=store, clock=clock, on_exam_result=heard.append)
    practise(tutor, "a", "1" * 6)
    return tutor


def test_a_result_and_its_correction_reach_the_result_the_hook_and_the_feed(ready, heard):
    missed = ready.next("ada")
    assert exams(answer(ready, missed, correct=False)) == []
    assert exams(answer(ready, ready.next("ada"))) == [("s", False, 0.5, 1)]
    assert exams(ready.void_problem(missed.problem.id)) == [("s", True, 1.0, 1)]
    assert ready.transitions().exam_results == tuple(heard)
    assert len(heard) == 2


def test_an_exam_taken_elsewhere_and_its_void(ready):
    result = ready.record_exam("ada", "s", passed=True, score=0.9)
    assert exams(result) == [("s", True, 0.9, 1)]
    assert exams(ready.void("ada", result.event_id)) == [("s", False, None, 0)]


def test_a_sitting_that_times_out_is_announced_with_no_write_by_its_learner(ready, clock, heard):
    answer(ready, ready.next("ada"))
    cursor = ready.transitions().cursor
    clock.wait(minutes=11)
    page = ready.transitions(after=cursor)
    assert (exams(page), tuple(heard)) == ([("s", False, 0.5, 1)], page.exam_results)
    assert exams(ready.transitions(after=page.cursor)) == []


def test_a_reader_that_knows_only_transitions_is_not_stopped_by_exam_results(ready):
    for _ in range(3):
        ready.record_exam("ada", "s", passed=False)
    practise(ready, "a", "1", learner="bob")
    read, cursor = [], None
    while (page := ready.transitions(after=cursor, limit=1)).transitions:
        read, cursor = [*read, *page.transitions], page.cursor
    assert [one.learner for one in read] == ["ada", "ada", "bob"]


def test_an_async_hook_hears_of_exams():
    heard = []

    async def hook(update):
        heard.append(update.passed)

    tutor = gk.AsyncTutor(WITH_EXAM, on_exam_result=hook)
    asyncio.run(tutor.record_exam("ada", "s", passed=True))
    assert heard == [True]
