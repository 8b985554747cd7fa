"""Whole courses, taken by simulated learners."""

from itertools import islice
from random import Random

import pytest

import graspkit as gk
from tests.support import DATA, EXAMPLES, needs_data
from tests.tutor.builders import SELECTORS, answer, states, strays, tasks

REAL = [
    "sql-fundamentals", "python-basics", "javascript-fundamentals", "ab-nfpa-1001-firefighter-i",
    "electrical-nec", "academy/academy",
]  # fmt: skip
COURSES = [
    *(pytest.param(DATA / "courses" / f"{name}.yaml", marks=needs_data, id=name) for name in REAL),
    *(pytest.param(path, id=path.stem) for path in sorted(EXAMPLES.glob("courses/*.yaml"))),
]


@pytest.fixture(params=COURSES)
def tutor(request, clock):
    return gk.Tutor(gk.load_course(request.param), clock=clock)


def test_a_learner_who_is_always_right_finishes_in_order(tutor):
    for task in islice(tasks(tutor), 3000):
        for concept in task.concepts:
            for prerequisite in tutor.course.graph.predecessors(concept):
                assert tutor.state("ada", prerequisite).mastery_state == "mastered"
        answer(tutor, task)
    progress = tutor.progress("ada")
    assert tutor.next("ada").kind == "done"
    assert progress.bases["unaided"] == len(tutor.course.concepts)
    assert list(progress.exams.values()) == [True for s in tutor.course.sections.values() if s.exam]


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
def test_every_concept_is_reached_as_a_goal_without_a_detour(tutor, clock, selector):
    loaded, rng = tutor.course, Random(selector)
    for goal in loaded.concepts:
        excluded = set(rng.sample(list(loaded.problems), len(loaded.problems) // 4))
        assert strays(gk.Tutor(loaded, selector=selector, clock=clock), goal, excluded) == []


def tasks_over_days(tutor, clock):
    """Each next task, for a learner who comes back the next day when they are stuck."""
    while (task := tutor.next("ada")).kind != "done" or task.concepts:
        if task.kind == "done":
            clock.wait(days=1)
        else:
            yield task


def test_a_learner_who_always_takes_a_hint_masters_nothing(tutor, clock):
    for task in islice(tasks_over_days(tutor, clock), 300):
        answer(tutor, task, True, "hint")
    assert not any(state.basis for state in states(tutor).values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_learner_who_errs_takes_hints_and_vanishes_still_finishes(tutor, clock, seed):
    rng = Random(seed)
    if seed % 2:
        tutor.start_diagnostic("ada", max_questions=10)
    for count, task in enumerate(islice(tasks_over_days(tutor, clock), 8000)):
        answer(tutor, task, rng.random() < 0.85, "hint" if rng.random() < 0.1 else "none")
        clock.wait(seconds=20, days=rng.randint(30, 200) if count in (9, 40, 150, 320) else 0)
    progress = tutor.progress("ada")
    assert tutor.next("ada").kind == "done"
    assert progress.mastered_share == 1 and all(progress.exams.values())
