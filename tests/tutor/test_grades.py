"""What was earned stays earned."""

from datetime import timedelta

import pytest

import graspkit as gk
from tests.tutor.builders import answer, course, day, practise


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(course("a"), store=store, clock=clock)


def grade(tutor):
    return tutor.progress("ada").earned_share


@pytest.mark.parametrize(("outcomes", "assistance"), [("00", "none"), ("11", "hint")])
def test_missed_reviews_leave_the_grade_alone(tutor, clock, outcomes, assistance):
    practise(tutor, "a", "111")
    clock.wait(days=7)
    practise(tutor, "a", outcomes, assistance=assistance)
    assert (tutor.state("ada", "a").mastery_state, grade(tutor)) == ("in_progress", 1)


@pytest.mark.parametrize("later_answers", [0, 200])
def test_a_late_miss_breaks_the_claim_but_leaves_the_grade(store, clock, later_answers):
    tutor = gk.Tutor(course("a", "b"), store=store, clock=clock)
    first = practise(tutor, "a", "1")
    practise(tutor, "a", "1")
    clock.wait(hours=2)
    practise(tutor, "a", "1")
    for _ in range(later_answers):
        practise(tutor, "b", "0")
    late = practise(tutor, "a", "0", at=day(1 / 24))
    assert [(change.to_state, change.earned) for change in late.transitions] == [
        ("in_progress", True)
    ]
    elsewhere = gk.Tutor(tutor.course, clock=clock)
    elsewhere.import_events(tutor.export_events("ada"))
    assert grade(tutor) == grade(elsewhere) == 0.5
    tutor.void("ada", first.event_id)
    assert grade(tutor) == 0


def test_a_reset_a_void_or_a_stricter_rule_lowers_the_grade(tutor, store, clock):
    last = practise(tutor, "a", "111")
    stricter = course("a", policy={"mastery": {"threshold": 0.99}})
    assert grade(gk.Tutor(stricter, store=store, clock=clock)) == 0
    reset = tutor.reset("ada", "a", by="teacher-7")
    assert grade(tutor) == 0
    tutor.void("ada", reset.event_id)
    assert grade(tutor) == 1
    tutor.void("ada", last.event_id)
    assert grade(tutor) == 0


@pytest.mark.parametrize(("reviews", "expected"), [("", 1), ("0", 0), ("100", 1)])
def test_a_placement_counts_while_it_stands_and_for_good_once_confirmed(clock, reviews, expected):
    chain = [{"id": f"c{n}", "prerequisites": [f"c{n - 1}"] if n else []} for n in range(6)]
    tutor = gk.Tutor(course(*chain), clock=clock)
    tutor.start_diagnostic("ada")
    while (task := tutor.next("ada")).kind == "diagnostic":
        answer(tutor, task)
    assert tutor.state("ada", "c0").basis == "placement"
    clock.wait(days=2)
    for outcome in reviews:
        practise(tutor, "c0", outcome)
    assert tutor.progress("ada", goal="c0").earned_share == expected


@pytest.mark.parametrize("outcome", "01")
def test_voiding_a_later_answer_leaves_a_grade_that_a_late_miss_could_not_lower(
    store, clock, outcome
):
    tutor = gk.Tutor(course("a"), store=store, clock=clock)
    for _ in range(3):
        clock.wait(minutes=1)
        third = practise(tutor, "a", "1")
    practise(tutor, "a", "0", at=clock.now - timedelta(seconds=30))
    clock.wait(days=3)
    practise(tutor, "a", outcome, problem="bad-question")
    tutor.void_problem("bad-question", credit=True)
    assert tutor.progress("ada").earned_share == 1
    tutor.void("ada", third.event_id)
    assert tutor.progress("ada").earned_share == 0


def test_an_import_lowers_the_grade_only_where_it_resets(store, clock):
    tutor = gk.Tutor(course("a", "b"), store=store, clock=clock)
    tablet = gk.Tutor(tutor.course, clock=clock)
    practise(tutor, ["a", "b"], "11")
    clock.wait(hours=1)
    practise(tablet, "a", "0")
    clock.wait(hours=1)
    practise(tutor, ["a", "b"], "1")
    tablet.reset("ada", "b", by="teacher-7")
    tutor.import_events(tablet.export_events("ada"))
    assert [tutor.progress("ada", goal=name).earned_share for name in "ab"] == [1, 0]
