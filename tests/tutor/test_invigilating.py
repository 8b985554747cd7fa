"""An invigilator's controls: the clock, limits on retakes, and credit for a bad question."""

from datetime import timedelta

import pytest

import graspkit as gk
from graspkit.simulation import simulate
from graspkit.validation import diff
from tests.tutor.builders import answer, course, finish, practise, quizzed, steps

Standing = gk.ExamStanding


def examined(size=8, **rules):
    exam = {"questionCount": 4, "passingScore": 0.75, "timeLimitMinutes": 10, **rules}
    return course(
        quizzed("a", size, section="one") if size else {"id": "a", "section": "one"},
        quizzed("b", 3, section="two"),
        "free",
        sections=[{"id": "one", "name": "Basics", "sectionExam": exam}, {"id": "two"}],
        problems=[steps("long", ["free"], ["free"])],
    )


@pytest.fixture
def ready(store, clock):
    """Builds a tutor with these rules, and with Ada ready for the exam."""

    def build(**rules):
        tutor = gk.Tutor(examined(**rules), store=store, clock=clock)
        tutor.set_mastery("ada", ["a", "free"], by="teacher")
        clock.wait(minutes=1)
        return tutor

    return build


def sit(tutor, outcomes, **rest):
    paper = []
    for outcome in outcomes:
        paper.append(task := tutor.next("ada"))
        assert task.kind == "exam"
        answer(tutor, task, outcome == "1", **rest)
    return paper


def fail_and_review(tutor):
    sit(tutor, "0011")
    while (task := tutor.next("ada")).kind not in ("exam", "done"):
        answer(tutor, task)
    return task


def standing(tutor):
    """What `progress` says. The feed and a replay of the log must say the same."""
    shown = tutor.progress("ada")
    updates = [Standing(u.passed, u.score, u.sittings) for u in tutor.transitions().exam_results]
    replayed = gk.Tutor(tutor.course, clock=lambda: shown.at)
    replayed.import_events(tutor.export_events("ada"))
    own = shown.exam_results["one"]
    assert own == [Standing(), *updates][-1] == replayed.progress("ada").exam_results["one"]
    return own


def test_double_time(ready, clock):
    tutor, began = ready(), clock.now
    tutor.start_exam("ada", "one", minutes=20)
    first = tutor.next("ada")
    assert first.expires_at == began + timedelta(minutes=20)
    assert tutor.show("ada", first.id).exam.time_limit_minutes == 20
    clock.wait(minutes=19)
    sit(tutor, "111")
    assert standing(tutor) == Standing(False, None, 0)
    sit(tutor, "0")
    assert standing(tutor) == Standing(True, 0.75, 1)


def test_a_sitting_under_way_gets_more_time_and_never_less(ready, clock):
    tutor, began = ready(), clock.now
    sit(tutor, "1")
    clock.wait(minutes=9)
    with pytest.raises(gk.InputError, match="to add 5, pass 15"):
        tutor.start_exam("ada", "one", minutes=5)
    tutor.start_exam("ada", "one", minutes=15)
    assert tutor.next("ada").expires_at == began + timedelta(minutes=15)
    clock.wait(minutes=5)
    sit(tutor, "1")
    assert standing(tutor).sittings == 0
    clock.wait(minutes=2)
    assert standing(tutor) == Standing(False, 0.5, 1)


def test_more_time_holds_for_a_slow_device(ready, clock):
    tutor = ready()
    clock.wait(hours=2)
    sit(tutor, "1", at=clock.now - timedelta(hours=1))
    clock.wait(minutes=5)
    tutor.start_exam("ada", "one", minutes=20)
    clock.wait(minutes=10)
    sit(tutor, "111", at=clock.now - timedelta(hours=1))
    assert standing(tutor) == Standing(True, 1.0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("feed_is_read", [False, True])
def test_three_hours_on_the_first_question(ready, clock, feed_is_read):
    tutor = ready()
    first = tutor.next("ada")
    tutor.start_exam("ada", "one")
    clock.wait(hours=3)
    if feed_is_read:
        assert standing(tutor) == Standing(False, 0.0, 1)
    with pytest.raises(gk.ConflictError, match="sitting is over"):
        tutor.submit("ada", task=first.id, answer="yes")
    assert not answer(tutor, first).counted
    clock.wait(hours=1)
    assert standing(tutor) == Standing(False, 0.0, 1)


def test_the_question_on_the_screen_counts_once_the_clock_is_started(ready):
    tutor = ready()
    first = tutor.next("ada")
    tutor.start_exam("ada", "one")
    assert tutor.submit("ada", task=first.id, answer="yes").counted
    sit(tutor, "111")
    assert standing(tutor) == Standing(True, 1.0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("waits", "expected"),
    [(4, Standing(True, 1.0, 1)), (7, Standing(False, 0.5, 1)), (180, Standing(False, 0.0, 1))],
)
def test_a_start_that_is_synced_late_counts_from_its_own_time(ready, clock, waits, expected):
    tutor, began = ready(), clock.now
    clock.wait(minutes=waits)
    sit(tutor, "11")
    clock.wait(minutes=5)
    sit(tutor, "11")
    clock.wait(days=1)
    tutor.start_exam("ada", "one", at=began)
    assert standing(tutor) == expected


@pytest.mark.parametrize("synced_after", [0, 60])
def test_time_that_is_given_late_takes_back_a_time_out(ready, clock, synced_after):
    tutor, began = ready(), clock.now
    sit(tutor, "11")
    third = tutor.next("ada")
    clock.wait(minutes=12)
    assert not answer(tutor, third).counted
    assert standing(tutor) == Standing(False, 0.5, 1)
    clock.wait(minutes=synced_after)
    tutor.start_exam("ada", "one", minutes=20, at=began + timedelta(minutes=1))
    if not synced_after:
        assert standing(tutor).sittings == 0
        sit(tutor, "0")
    assert standing(tutor) == Standing(True, 0.75, 1)


def test_a_start_that_was_synced_late_can_be_given_more_time(ready, clock):
    tutor, began = ready(), clock.now
    clock.wait(minutes=30)
    sit(tutor, "1111")
    tutor.start_exam("ada", "one", at=began)
    assert standing(tutor) == Standing(False, 0.0, 1)
    tutor.start_exam("ada", "one", minutes=40, at=began)
    assert standing(tutor) == Standing(True, 1.0, 1)


def test_a_resend_starts_and_extends_nothing(ready, clock):
    tutor, began = ready(), clock.now
    sent = [("start", 20, None), ("same", 20, None), ("more", 30, began)]
    for name, minutes, at in sent:
        assert not tutor.start_exam("ada", "one", minutes=minutes, event_id=name, at=at).duplicate
    assert tutor.start_exam("ada", "one").duplicate
    clock.wait(hours=1)
    for name, minutes, at in sent:
        assert tutor.start_exam("ada", "one", minutes=minutes, event_id=name, at=at).duplicate
        with pytest.raises(gk.ConflictError):
            tutor.start_exam("ada", "one", minutes=99, event_id=name)
    clock.wait(hours=1)
    assert standing(tutor) == Standing(False, 0.0, 1)


def test_a_start_by_mistake_is_voided(ready, clock):
    tutor = ready()
    tutor.void("ada", tutor.start_exam("ada", "one").event_id)
    clock.wait(hours=1)
    started = tutor.start_exam("ada", "one")
    clock.wait(hours=1)
    assert standing(tutor).sittings == 1
    tutor.void("ada", started.event_id)
    assert standing(tutor).sittings == 0


def test_a_started_exam_comes_before_all_else(store, clock):
    tutor = gk.Tutor(examined(), store=store, clock=clock)
    answer(tutor, tutor.next("ada", goal="free"))
    tutor.start_exam("ada", "one")
    assert tutor.next("ada", goal="free").kind == "exam"
    sit(tutor, "1111")
    assert standing(tutor).passed


def test_what_cannot_be_started(ready, clock):
    tutor = ready()
    for minutes in (0, -1, 1.5, "30", True, 10**9):
        with pytest.raises(gk.InputError, match="minutes"):
            tutor.start_exam("ada", "one", minutes=minutes)
    with pytest.raises(gk.InputError, match="no enabled exam"):
        tutor.start_exam("ada", "two")
    tutor.record_exam("ada", "one", passed=False)
    with pytest.raises(gk.ConflictError, match="before another"):
        tutor.start_exam("ada", "one", at=clock.now - timedelta(minutes=1))
    tutor.record_exam("ada", "one", passed=True)
    with pytest.raises(gk.ConflictError, match="already passed"):
        tutor.start_exam("ada", "one")
    assert not any(event.type == "exam_start" for event in tutor.events("ada"))


def test_a_retake_waits_and_done_says_until_when(ready, clock):
    tutor = ready(retakeAfterHours=2)
    opens = clock.now + timedelta(hours=2)
    done = fail_and_review(tutor)
    assert (done.kind, done.next_review_at) == ("done", opens)
    assert (
        done.reason == f"The exam of Basics can be taken again from {opens:%Y-%m-%d at %H:%M} UTC."
    )
    early = tutor.next("ada", at=opens)
    assert not answer(tutor, early).counted
    clock.wait(hours=2)
    sit(tutor, "1111", at=clock.now - timedelta(minutes=20))  # a slow device is not turned away
    assert standing(tutor) == Standing(True, 1.0, 2)


def test_after_the_last_sitting_only_a_teacher_allows_another(ready):
    tutor = ready(maxSittings=2)
    prefetched = fail_and_review(tutor)
    tutor.record_exam("ada", "one", passed=False, score=0.1)
    done = tutor.next("ada", goal="b")
    assert done.reason == "No sitting of the exam of Basics is left. Ask a teacher for another."
    with pytest.raises(gk.ConflictError):
        tutor.submit("ada", task=prefetched.id, answer="yes")
    assert not answer(tutor, prefetched).counted
    assert (tutor.next("ada").kind, standing(tutor)) == ("done", Standing(False, 0.1, 2))
    tutor.start_exam("ada", "one")
    finish(tutor)
    assert standing(tutor) == Standing(True, 1.0, 3)


def test_a_learner_with_no_sitting_left_is_listed_as_stuck(ready, store, clock):
    tutor = ready(maxSittings=2)
    fail_and_review(tutor)
    assert list(tutor.stuck()) == []
    stricter = gk.Tutor(examined(maxSittings=1), store=store, clock=clock)
    assert [(row.concept, row.reason) for row in stricter.stuck()] == [("a", "failed_exams")]


def test_hints_are_given_while_a_retake_waits(ready, clock):
    tutor = ready(maxSittings=1)
    sit(tutor, "0011")
    review = tutor.next("ada")
    practise(tutor, "a", "111")
    assert tutor.hint("ada", task=review.id).text == "Think."


def test_a_simulated_learner_waits_for_a_retake_or_is_left_unfinished():
    def finished(**rules):
        hard = examined(passingScore=1, **rules)
        [run] = simulate(hard, selectors="guided", learners=20, workers=1).runs
        return run.finished_share

    assert 0 < finished(maxSittings=1) < finished(retakeAfterHours=48) == 1


def test_diff_names_the_new_limits():
    changes = diff(examined(), examined(maxSittings=2, retakeAfterHours=24))
    said = " ".join(change.message for change in changes.changes)
    assert "maxSittings goes" in said and "retakeAfterHours goes" in said


@pytest.mark.parametrize("struck_first", [False, True])
def test_credit_marks_a_bad_question_right(ready, struck_first):
    tutor = ready()
    bad = sit(tutor, "0011")[0].problem.id
    if struck_first:
        tutor.void_problem(bad)
        assert standing(tutor) == Standing(False, 2 / 3, 1)
    [update] = tutor.void_problem(bad, credit=True).exam_results
    assert (update.score, standing(tutor)) == (0.75, Standing(True, 0.75, 1))
    stored = tutor.events("ada")
    tutor.void_problem(bad, credit=True)
    tutor.void_problem(bad)
    assert tutor.events("ada") == stored


@pytest.mark.parametrize("minutes", [0, 11])
def test_credit_for_a_question_that_was_not_reached(ready, clock, minutes):
    tutor = ready()
    sit(tutor, "11")
    bad = tutor.next("ada").problem.id
    clock.wait(minutes=minutes)
    tutor.void_problem(bad, credit=True)
    if not minutes:
        assert sit(tutor, "0")[0].problem.id != bad
    assert standing(tutor) == Standing(True, 0.75, 1)


def test_a_pass_that_timed_out_unread_is_not_struck_away(ready, clock):
    tutor = ready()
    asked = sit(tutor, "111")[0].problem.id
    clock.wait(minutes=11)
    tutor.void_problem(asked)
    assert standing(tutor) == Standing(True, 0.75, 1)


def test_no_credit_for_a_question_that_another_stood_in_for(ready):
    tutor = ready()
    sit(tutor, "011")
    bad = tutor.next("ada").problem.id
    answer(tutor, tutor.next("ada", exclude=[bad]), False)
    tutor.void_problem(bad, credit=True)
    assert standing(tutor) == Standing(False, 0.5, 1)


def test_credit_for_a_question_of_the_vendors_own(ready):
    tutor = ready(size=0)
    sit(tutor, "0", problem="item-7")
    sit(tutor, "1", problem="item-8")
    tutor.void_problem("item-7", credit=True)
    sit(tutor, "01", problem="item-9")
    assert standing(tutor) == Standing(True, 0.75, 1)


def test_answers_after_the_problem_was_mended_stand(ready, clock):
    tutor, mended = ready(), clock.now
    tutor.record("bo", problem="a0", correct=False, assistance="none")
    clock.wait(hours=1)
    tutor.record("bo", problem="a0", correct=False, assistance="none")
    bad = sit(tutor, "0011")[0].problem.id
    assert tutor.void_problem("a0", at=mended).recorded == 1
    tutor.void_problem(bad, credit=True, at=mended)
    assert standing(tutor) == Standing(False, 0.5, 1)


def test_progress_gives_its_results_as_json(ready):
    tutor = ready()
    sit(tutor, "0011")
    results = tutor.progress("ada").to_dict()["exam_results"]
    assert results == {"one": {"passed": False, "score": 0.5, "sittings": 1}}
