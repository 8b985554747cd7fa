"""The plan for a budget of minutes, and the path to a goal."""

import json
from datetime import timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from tests.support import EXAMPLES, START

CIRCUITS = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
BRANCHED = gk.parse_course("""
course: {id: c}
concepts:
  - {id: a, estimatedMinutes: 12}
  - {id: aside, estimatedMinutes: 5}
  - {id: b, prerequisites: [a], estimatedMinutes: 30}
  - {id: goal, prerequisites: [b]}
""")
LATER = START + timedelta(days=5)


def tutor_for(course, **options):
    return gk.Tutor(course, clock=lambda: START, **options)


def answer(tutor, concept, times):
    for _ in range(times):
        tutor.record("ada", concept=concept, correct=True, assistance="none")


def work(found):
    return [(each.kind, each.concept or each.section, each.minutes) for each in found.activities]


def test_the_path_holds_just_what_the_goal_needs():
    tutor = tutor_for(BRANCHED)
    path = tutor.path("ada", "goal")
    assert work(path) == [("learn", "a", 12), ("learn", "b", 30), ("learn", "goal", 10)]
    assert json.loads(path.to_json())["minutes"] == 52
    answer(tutor, "a", 3)
    answer(tutor, "b", 1)
    begun, last = tutor.path("ada", "goal").activities
    # A good record shortens all that is left, and the begun concept by more.
    assert (begun.concept, last.concept) == ("b", "goal")
    assert begun.minutes / 30 < last.minutes / 10 < 1
    assert work(tutor.path("ada", "goal", at=LATER))[0] == ("review", "a", 1.5)
    assert tutor.path("ada", "a").activities == ()


def test_the_path_passes_the_exam_that_locks_the_goal():
    tutor = tutor_for(CIRCUITS)
    names = [name for _, name, _ in work(tutor.path("ada", "power"))]
    assert names == ["voltage", "current", "resistance", "ohms-law", "foundations", "power"]
    tutor.record_exam("ada", "foundations", passed=True)
    assert "foundations" not in [name for _, name, _ in work(tutor.path("ada", "power"))]


def test_a_plan_puts_reviews_first_and_splits_the_last_lesson():
    tutor = tutor_for(BRANCHED)
    answer(tutor, "a", 3)
    plan, whole = tutor.plan("ada", minutes=10, at=LATER), tutor.path("ada", "b").minutes
    assert work(plan) == [("review", "a", 1.5), ("learn", "b", 8.5)]
    assert (plan.minutes, plan.then.concept) == (10, "b")
    assert plan.then.minutes == pytest.approx(whole - 8.5)
    assert tutor.plan("ada", minutes=1000).then is None
    assert tutor.state("ada", "b").total_attempts == 0


def test_a_running_diagnostic_comes_first():
    tutor = tutor_for(BRANCHED)
    tutor.start_diagnostic("ada", max_questions=4)
    assert work(tutor.plan("ada", minutes=10)) == [("diagnostic", None, 6), ("learn", "a", 4)]


@pytest.mark.slow
@given(st.integers(0, 40), st.integers(0, 9), st.floats(0.1, 200))
def test_a_plan_keeps_its_budget_and_foretells_the_tasks(answered, seed, minutes):
    tutor, random = tutor_for(CIRCUITS, seed=seed), Random(seed)
    for _ in range(answered):
        if (task := tutor.next("ada")).kind != "done":
            tutor.record("ada", task=task.id, correct=random.random() < 0.8, assistance="none")
    before = tutor.progress("ada")
    assert tutor.plan("ada", minutes=minutes).minutes <= minutes
    planned = [each.concept for each in tutor.plan("ada", minutes=1e6).activities]
    assert tutor.progress("ada") == before
    served = []
    while (task := tutor.next("ada")).kind != "done":
        served += task.concepts if task.kind == "learn" else ()
        tutor.record("ada", task=task.id, correct=True, assistance="none")
    new = [name for name, state in before.concepts.items() if state.basis is None]
    assert [c for c in planned if c in new] == [c for c in dict.fromkeys(served) if c in new]


def test_a_plan_ends_at_a_concept_that_nothing_masters():
    course = gk.parse_course("course: {id: c}\nconcepts: [{id: a, bkt: {pF: 0.5}}]")
    assert work(tutor_for(course).plan("ada", minutes=60)) == [("learn", "a", 10)]


@pytest.mark.parametrize("minutes", [0, -1, float("nan"), "30", True])
def test_a_bad_budget_is_refused(minutes):
    with pytest.raises(gk.InputError, match="minutes"):
        tutor_for(BRANCHED).plan("ada", minutes=minutes)


def test_an_unknown_goal_is_refused():
    with pytest.raises(gk.NotFoundError, match="Did you mean 'goal'"):
        tutor_for(BRANCHED).path("ada", "gaol")
