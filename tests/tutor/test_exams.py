"""Section exams and diagnostics, through the same loop."""

from collections import Counter
from datetime import timedelta

import pytest

import graspkit as gk
from tests.tutor.builders import answer, course, finish, practise, states, steps, tasks, taught

EXAM = {
    "questionCount": 4,
    "passingScore": 0.75,
    "timeLimitMinutes": 10,
    "blueprint": [{"conceptId": "a", "minQuestions": 3}],
}
COURSE = course(
    taught("a", 6, section="one"),
    taught("b", 6, section="one"),
    taught("c", 3, section="two"),
    sections=[{"id": "one", "sectionExam": EXAM}, {"id": "two"}],
)


@pytest.fixture
def tutor(store, clock):
    """Ada is ready for the exam."""
    ready = gk.Tutor(COURSE, store=store, clock=clock)
    practise(ready, ["a", "b"], "1" * 12)
    return ready


def sit(tutor, outcomes, assistance="none"):
    paper = []
    for outcome in outcomes:
        paper.append(task := tutor.next("ada"))
        assert task.kind == "exam"
        answer(tutor, task, outcome == "1", assistance)
    return paper


def results(tutor):
    return [(e.passed, e.score) for e in tutor.events("ada") if e.type == "exam_result"]


def test_passing_opens_the_next_section(tutor):
    assert (tutor.frontier("ada"), tutor.explain("ada", "c").locked_by) == ((), "one")
    paper = sit(tutor, "1011")
    assert Counter(task.concepts for task in paper) == {("a",): 3, ("b",): 1}
    assert len({task.problem.id for task in paper}) == 4
    assert (results(tutor), tutor.frontier("ada")) == ([(True, 0.75)], ("c",))
    assert tutor.progress("ada").exams == {"one": True}


def test_failing_leads_to_review_and_a_different_paper(tutor):
    first = sit(tutor, "0101")
    assert results(tutor) == [(False, 0.5)]
    served = finish(tutor)
    retake = [task for task in served if task.kind == "exam"]
    before = served[: served.index(retake[0])]
    assert {t.concepts for t in before if t.kind == "review"} == {t.concepts for t in first[::2]}
    assert not {task.problem.id for task in first} & {task.problem.id for task in retake}


def test_assisted_answers_pass_no_exam_under_any_rule(clock):
    lenient = course(
        taught("a", 6, section="one"),
        sections=[{"id": "one", "sectionExam": EXAM}],
        policy={"evidence": "face_value"},
    )
    tutor = gk.Tutor(lenient, clock=clock)
    practise(tutor, "a", "111")
    sit(tutor, "1111", "hint")
    assert results(tutor) == [(False, 0.0)]


def test_a_second_try_passes_no_question_and_opens_no_new_sitting(tutor):
    paper = sit(tutor, "0101")
    for task in paper:
        answer(tutor, task)
    assert results(tutor) == [(False, 0.5)]
    assert sum(event.type == "exam_start" for event in tutor.events("ada")) == 1


def test_the_clock_starts_at_the_first_answer_and_late_answers_do_not_count(tutor, clock):
    task = tutor.next("ada")
    clock.wait(hours=2)
    answer(tutor, task)
    second = tutor.next("ada")
    assert second.expires_at == clock.now + timedelta(minutes=10)
    clock.wait(minutes=11)
    assert (tutor.next("ada").kind, results(tutor)) == ("review", [])
    answer(tutor, second)
    assert results(tutor) == [(False, 0.25)]


def test_a_result_from_outside_opens_the_gate(store, clock):
    tutor = gk.Tutor(COURSE, store=store, clock=clock)
    assert not tutor.record_exam("ada", "one", passed=True, score=1, event_id="x").duplicate
    assert tutor.record_exam("ada", "one", passed=True, score=1, event_id="x").duplicate
    assert tutor.frontier("ada") == ("a", "b", "c")
    with pytest.raises(gk.ConflictError):
        tutor.record_exam("ada", "one", passed=False, event_id="x")
    with pytest.raises(gk.InputError, match="no enabled exam"):
        tutor.record_exam("ada", "two", passed=True)
    with pytest.raises(gk.InputError, match="share from 0 to 1"):
        tutor.record_exam("ada", "one", passed=True, score=80)
    tutor.void("ada", "x")
    assert tutor.frontier("ada") == ("a", "b")


def test_a_stored_result_is_not_recomputed_and_a_voided_one_does_not_return(tutor):
    sit(tutor, "1111")
    *_, last_answer, result = tutor.events("ada")
    tutor.void("ada", last_answer.id)
    assert tutor.frontier("ada") == ("c",)
    tutor.void("ada", result.id)
    practise(tutor, "a", "1")
    assert (tutor.frontier("ada"), tutor.next("ada").kind) == ((), "exam")


def test_an_answer_dated_before_the_start_by_a_slow_clock_still_counts(tutor, clock):
    clock.wait(minutes=5)
    sit(tutor, "1")
    for _ in range(3):
        answer(tutor, tutor.next("ada"), at=clock.now - timedelta(minutes=1))
    assert results(tutor) == [(True, 1.0)]


def test_a_pass_from_outside_cancels_the_reviews_owed(tutor):
    sit(tutor, "0101")
    tutor.record_exam("ada", "one", passed=True)
    assert tutor.next("ada").concepts == ("c",)


def test_turning_an_exam_off_ends_a_sitting(store, clock):
    def with_exam(enabled):
        section = {"id": "one", "sectionExam": {"questionCount": 3, "enabled": enabled}}
        loaded = course(taught("a", 6, section="one"), sections=[section])
        return gk.Tutor(loaded, store=store, clock=clock)

    practise(with_exam(True), "a", "1" * 70)
    sit(with_exam(True), "1")
    assert with_exam(False).next("ada").kind == "done"


def test_an_exam_failed_three_times_gives_way_to_other_work(clock):
    loaded = course(
        taught("a", 6, section="one"),
        "other",
        sections=[{"id": "one", "sectionExam": EXAM}],
        policy={"evidence": "face_value"},
    )
    tutor = gk.Tutor(loaded, clock=clock)
    for _ in range(40):
        answer(tutor, tutor.next("ada"), True, "hint")
    assert tutor.state("ada", "other").mastery_state == "mastered"
    finish(tutor)
    assert tutor.progress("ada").exams == {"one": True}


CHAIN = course("c0", *({"id": f"c{n}", "prerequisites": [f"c{n - 1}"]} for n in range(1, 12)))


def diagnose(tutor, knows, assistance="none", **limits):
    tutor.start_diagnostic("ada", **limits)
    asked = 0
    for task in tasks(tutor):
        if task.kind != "diagnostic":
            break
        answer(tutor, task, int(task.concepts[0][1:]) < knows, assistance)
        asked += 1
    return asked


def test_a_diagnostic_places_and_the_first_miss_takes_it_back(store, clock):
    tutor = gk.Tutor(CHAIN, store=store, clock=clock)
    assert diagnose(tutor, knows=6, max_questions=20) <= 20
    assert [s.basis for s in states(tutor).values()] == ["placement"] * 6 + [None] * 6
    clock.wait(days=1)
    review = tutor.next("ada")
    assert (review.kind, review.concepts) == ("review", ("c5",))  # which holds up new work
    answer(tutor, review)
    practise(tutor, "c1", "0")
    assert tutor.state("ada", "c5").basis == "unaided"
    assert tutor.state("ada", "c1").mastery_state == "in_progress"


def test_assisted_answers_place_no_one(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    diagnose(tutor, knows=12, assistance="hint")
    assert tutor.progress("ada").mastered_share == 0


def test_a_diagnostic_stops_at_its_limit_and_starting_twice_changes_nothing(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    tutor.start_diagnostic("ada", max_questions=2)
    assert tutor.start_diagnostic("ada").duplicate
    assert diagnose(tutor, knows=6) == 2
    assert [e.type for e in tutor.events("ada")] == [
        "diagnostic_start", "answer", "answer", "diagnostic_result",
    ]  # fmt: skip


def test_a_diagnostic_takes_answers_from_a_slow_clock(store, clock):
    tutor = gk.Tutor(CHAIN, store=store, clock=clock)
    tutor.start_diagnostic("ada", max_questions=4)
    assert tutor.state("ada", "c0", at="9999-12-31T00:00:00Z").basis is None
    for _ in range(4):
        answer(tutor, tutor.next("ada"), at=clock.now - timedelta(minutes=1))
    assert tutor.state("ada", "c0").basis == "placement"


def test_a_begun_problem_is_finished_before_a_diagnostic(clock):
    tutor = gk.Tutor(course("a", problems=[steps("p", "a", "a")]), clock=clock)
    answer(tutor, tutor.next("ada"))
    tutor.start_diagnostic("ada")
    assert (tutor.next("ada").kind, tutor.next("ada").step) == ("learn", 1)
    answer(tutor, tutor.next("ada"))
    assert tutor.next("ada").kind == "diagnostic"
