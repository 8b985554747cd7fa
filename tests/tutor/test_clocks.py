"""Times that survive a device's clock, and a worker's."""

from datetime import timedelta

import pytest

import graspkit as gk
from tests.support import EXAMPLES
from tests.tutor.builders import answer, course, practise, quizzed, until

CIRCUITS = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def evidence(tutor):
    seen = tutor.explain("ada", "a").evidence
    return seen.unaided_right, seen.unaided_wrong, seen.assisted


def exam_results(tutor):
    return [(e.passed, e.score) for e in tutor.events("ada") if e.type == "exam_result"]


def timed_exam(**exam):
    exam = {"questionCount": 3, "passingScore": 1, "timeLimitMinutes": 15} | exam
    return course(quizzed("a", 6, section="s"), sections=[{"id": "s", "sectionExam": exam}])


# A device that is far behind is only found out by a review that seems due, so it costs that one.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("slow_by", "tasks"),
    [(timedelta(), 24), (timedelta(minutes=16), 24), (HOUR, 24), (DAY, 25), (365 * DAY, 25)],
)
@pytest.mark.parametrize("in_a_batch", [True, False])
def test_a_learner_on_a_slow_tablet_finishes(store, clock, slow_by, tasks, in_a_batch):
    tutor, served = gk.Tutor(CIRCUITS, store=store, clock=clock), 0
    while (task := tutor.next("ada")).kind != "done" and served < 50:
        clock.wait(seconds=20)
        row = {"learner": "ada", "task": task.id, "correct": True, "assistance": "none"}
        if in_a_batch:
            tutor.record_many([row | {"at": clock.now - slow_by}])
        else:
            tutor.record(**row, at=clock.now - slow_by)
        served += 1
    assert (served, exam_results(tutor)) == (tasks, [(True, 1.0)])


@pytest.mark.parametrize("slow_by", [timedelta(seconds=30), HOUR])
def test_a_retry_from_a_slow_tablet_is_still_a_retry(store, clock, slow_by):
    tutor = gk.Tutor(course("a"), store=store, clock=clock)
    task = tutor.next("ada")
    answer(tutor, task, False)
    retry = {"at": clock.now - slow_by, "event_id": "retry"}
    answer(tutor, task, **retry)
    assert evidence(tutor) == (0, 0, 1)
    assert answer(tutor, task, **retry).duplicate
    assert tutor.events("ada")[-1].stated_at == retry["at"]


@pytest.mark.parametrize("slow_by", [timedelta(seconds=30), DAY])
def test_retries_from_a_slow_tablet_pass_no_exam(clock, slow_by):
    tutor = gk.Tutor(timed_exam(), clock=clock)
    practise(tutor, "a", "1" * 12)
    for _ in range(3):
        clock.wait(minutes=1)
        answer(tutor, task := tutor.next("ada"), False)
        answer(tutor, task, at=clock.now - slow_by)
    assert exam_results(tutor) == [(False, 0.0)]


def test_a_slow_tablet_gets_no_extra_time(clock):
    tutor = gk.Tutor(timed_exam(), clock=clock)
    practise(tutor, "a", "1" * 12, at=clock.now - 2 * HOUR)
    answer(tutor, tutor.next("ada"), at=clock.now - HOUR)
    task = tutor.next("ada")
    assert task.expires_at == clock.now + timedelta(minutes=15)
    clock.wait(minutes=16)
    assert not answer(tutor, task, at=clock.now - HOUR).counted
    assert exam_results(tutor) == [(False, pytest.approx(1 / 3))]


def test_answers_after_a_reset_count_and_those_served_before_it_do_not(store, clock):
    tutor = gk.Tutor(course("a"), store=store, clock=clock)
    before, answered_at = tutor.next("ada"), clock.now
    clock.wait(minutes=5)
    tutor.reset("ada", "a", by="teacher")
    answer(tutor, before, at=answered_at)
    assert tutor.state("ada", "a").total_attempts == 0
    for _ in range(3):
        answer(tutor, tutor.next("ada"), at=clock.now - HOUR)
    assert tutor.state("ada", "a").mastery_state == "mastered"


def test_a_slow_tablet_does_not_hide_the_miss_before_it(clock):
    tutor = gk.Tutor(course(quizzed("a", 6)), clock=clock)
    answer(tutor, tutor.next("ada"), False)
    answer(tutor, tutor.next("ada"), at=clock.now - HOUR)
    assert tutor.state("ada", "a").consecutive_correct == 1


def test_a_fast_worker_neither_stops_the_exam_clock_nor_spoils_the_export(store, clock):
    tutor = gk.Tutor(timed_exam(), store=store, clock=clock)
    fast = gk.Tutor(tutor.course, store=store, clock=lambda: clock.now + DAY)
    answer(fast, fast.next("ada"))
    until(tutor, "exam")
    answer(tutor, tutor.next("ada"))
    task = tutor.next("ada")
    clock.wait(hours=2)
    answer(tutor, task)
    assert exam_results(tutor) == [(False, pytest.approx(1 / 3))]
    elsewhere = gk.Tutor(tutor.course, clock=clock)
    elsewhere.import_events(tutor.export_events("ada"))
    assert elsewhere.progress("ada") == tutor.progress("ada")


def test_a_slow_worker_that_opens_an_exam_takes_no_time_away(clock):
    tutor = gk.Tutor(timed_exam(), clock=clock)
    slow = gk.Tutor(tutor.course, store=tutor.store, clock=lambda: clock.now - HOUR)
    answer(slow, until(tutor, "exam"))
    for worker in (tutor, slow):
        clock.wait(minutes=5)
        answer(worker, worker.next("ada"))
    assert exam_results(tutor) == [(True, 1.0)]


@pytest.mark.parametrize("in_a_batch", [True, False])
def test_tries_that_are_days_apart_are_separate_opportunities(store, clock, in_a_batch):
    tutor = gk.Tutor(course(quizzed("a", 3)), store=store, clock=clock)
    ids = ["a0", "a1", "a2"]
    fetched = [tutor.next("ada", exclude=set(ids) - {name}) for name in ids]
    monday = clock.now
    clock.wait(days=2)
    for task in fetched:
        answer(tutor, task)
    rows = [
        {"learner": "ada", "task": task.id, "correct": False, "assistance": "none", "at": monday}
        for task in fetched
    ]
    if in_a_batch:
        tutor.record_many(rows)
    else:
        for row in rows:
            tutor.record(**row)
    assert evidence(tutor) == (3, 3, 0)


@pytest.mark.parametrize("error", [-400 * DAY, -HOUR, 3 * DAY])
def test_sent_at_corrects_a_batch_with_help_and_skips(store, clock, error):
    tutor = gk.Tutor(course("a", "b"), store=store, clock=clock)
    first, second = (tutor.next("ada", goal=name).id for name in "ab")
    began = clock.now
    rows = [
        {"type": "help", "task": first, "assistance": "hint"},
        {"task": first, "correct": True, "assistance": "none"},
        {"type": "skip", "task": second, "reason": "no sound"},
    ]
    rows = [
        row | {"learner": "ada", "event_id": str(n), "at": began + n * HOUR + error}
        for n, row in enumerate(rows)
    ]
    clock.wait(days=1)
    assert tutor.record_many(rows[::-1], sent_at=clock.now + error).recorded == 3
    assert [(event.type, event.at - began) for event in tutor.events("ada")] == [
        ("help", 0 * HOUR),
        ("answer", HOUR),
        ("task_skip", 2 * HOUR),
    ]
    assert evidence(tutor) == (0, 0, 1)
    clock.wait(seconds=3)  # the resend takes longer to arrive
    assert tutor.record_many(rows, sent_at=clock.now - timedelta(seconds=1) + error).duplicates == 3


def test_a_time_after_sent_at_is_refused(clock):
    row = {"learner": "ada", "concept": "a", "correct": True, "assistance": "none", "at": clock.now}
    with pytest.raises(gk.InputError, match=r"Answer 1 .* does not fit sent_at"):
        gk.Tutor(course("a"), clock=clock).record_many([row], sent_at=clock.now - HOUR)
