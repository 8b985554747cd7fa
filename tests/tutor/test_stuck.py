"""`stuck` lists all who need a person, and `explain` tells a teacher what to do."""

import pytest

import graspkit as gk
from tests.tutor.builders import answer, course, practise, taught

COURSE = course(
    taught("a", 40, section="s") | {"name": "Adding"},
    taught("b", 40, section="s"),
    {"id": "c", "name": "Carrying", "prerequisites": ["a"]},
    sections=[{"id": "s", "sectionExam": {"questionCount": 2}}],
)


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(COURSE, store=store, clock=clock)


def listed(tutor, **narrowing):
    return [(row.concept, row.reason) for row in tutor.stuck(**narrowing)]


def test_a_run_of_misses_over_two_concepts(tutor):
    practise(tutor, "a", "00000")
    practise(tutor, "b", "0000")
    assert listed(tutor) == []
    last = practise(tutor, "b", "0")
    assert listed(tutor) == [("a", "repeated_misses"), ("b", "repeated_misses")]
    assert listed(tutor, goal="b") == [("b", "repeated_misses")]
    tutor.void("ada", last.event_id)
    assert listed(tutor) == []
    practise(tutor, "a", "00000")
    assert listed(tutor) == [("a", "wheel_spinning"), ("b", "repeated_misses")]
    practise(tutor, "b", "1")
    assert listed(tutor) == [("a", "wheel_spinning")]


def test_repeated_skipping(tutor):
    for _ in range(25):
        tutor.skip("ada", task=tutor.next("ada").id)
    assert {reason for _, reason in listed(tutor)} == {"repeated_skips"}
    assert "keep skipping" in tutor.explain("ada", listed(tutor)[0][0]).summary
    practise(tutor, ["a", "b"], "1")
    assert listed(tutor) == []


def test_skipping_one_concept_while_answering_others(tutor):
    for count in range(10):
        assert listed(tutor) == [], count
        tutor.skip("ada", task=tutor.next("ada", goal="b").id)
        practise(tutor, "a", "1")
    assert listed(tutor) == [("b", "repeated_skips")]


def test_a_concept_that_rests_after_skips_and_a_few_answers_is_listed(tutor):
    tasks = 0
    while (task := tutor.next("ada", goal="a")).kind != "done":
        if tasks % 5:
            tutor.skip("ada", task=task.id)
        else:
            answer(tutor, task, correct=tasks % 10 == 0)
        tasks += 1
    assert (task.concepts, listed(tutor)) == (("a",), [("a", "repeated_skips")])
    practise(tutor, "a", "111")
    assert listed(tutor) == []


def test_a_last_sitting_that_runs_out_of_time_is_listed_with_no_write(store, clock):
    exam = {"questionCount": 2, "maxSittings": 1, "timeLimitMinutes": 10}
    timed = course(taught("a", 4, section="s"), "b", sections=[{"id": "s", "sectionExam": exam}])
    tutor = gk.Tutor(timed, store=store, clock=clock)
    tutor.start_exam("ada", "s")
    tutor.start_exam("bo", "s")
    practise(tutor, "b", "0" * 10, learner="bo")
    assert listed(tutor) == [("b", "wheel_spinning")]
    clock.wait(minutes=11)
    assert listed(tutor, learners=["ada"]) == [("a", "failed_exams")]
    assert listed(tutor) == [("a", "failed_exams"), ("a", "failed_exams"), ("b", "wheel_spinning")]


def test_failed_exams(tutor, store, clock):
    practise(tutor, ["a", "b"], "1" * 20)
    sittings = 0
    while sittings < 3:
        assert listed(tutor) == []
        task = tutor.next("ada")
        sittings += len(answer(tutor, task, correct=task.kind != "exam").exam_results)
    assert listed(tutor) == [("a", "failed_exams"), ("b", "failed_exams")]
    without_exam = gk.Tutor(course(taught("a", 40), taught("b", 40)), store=store, clock=clock)
    assert listed(without_exam) == []
    tutor.record_exam("ada", "s", passed=True)
    assert listed(tutor) == []


def test_a_learner_with_no_sitting_left_is_listed_while_the_limit_holds(store, clock):
    def allowing(sittings):
        section = {"id": "s", "sectionExam": {"questionCount": 2, "maxSittings": sittings}}
        limited = course(taught("a", 4, section="s"), sections=[section])
        return gk.Tutor(limited, store=store, clock=clock)

    tutor = allowing(1)
    practise(tutor, "a", "111")
    tutor.record_exam("ada", "s", passed=False)
    assert "No sitting" in tutor.next("ada").reason
    assert listed(tutor) == [("a", "failed_exams")]
    assert listed(allowing(2)) == []
    assert listed(tutor) == [("a", "failed_exams")]


@pytest.mark.parametrize(
    ("concept", "outcomes", "facts", "summary"),
    [
        ("c", "", {}, "is not started. There are no answers yet. Have them work on Adding first."),
        ("a", "111", {}, "is mastered. It rests on unaided answers. There is nothing to do now."),
        ("a", "111", {"problem": "a-0-0"}, "To be sure, have them answer a new question"),
        ("a", "1", {}, "Have them practise until they give 2 right answers in a row without help."),
        ("a", "0" * 10, {}, "0 with help. Go through a problem with them"),
        ("a", "01" * 9, {"guess": 0.5}, "these answers could be guesses."),
    ],
)
def test_a_teacher_reads_plain_words_first(clock, concept, outcomes, facts, summary):
    tutor = gk.Tutor(COURSE, clock=clock)
    for outcome in outcomes:
        practise(tutor, concept, outcome, **facts)
    explanation = tutor.explain("ada", concept)
    assert summary in explanation.summary
    assert explanation.summary.count(".") == 3
    assert str(explanation).startswith(explanation.summary)
    assert "pL0" in str(explanation).removeprefix(explanation.summary)
