"""Conformance checks for selectors and Fast-Forward strategies, made by tutoring learners."""

from datetime import UTC, datetime
from random import Random
from typing import Any

from graspkit.course import Course, parse_course
from graspkit.events.types import TaskKind
from graspkit.mastery.machine import MasteryState
from graspkit.plugins import Group, build_plugin
from graspkit.simulation.comparison import default_step_limit
from graspkit.testing.conformance import checking, require
from graspkit.tutor import Tutor

# Each learner's chance of a right answer. The first must reach `done`.
_LEARNERS = {"perfect": 1.0, "good": 0.85, "weak": 0.5}
_STEPS_OF_OTHERS = 80
_NOW = datetime(2020, 1, 6, tzinfo=UTC)
_IMPURE = (
    "made different choices on the same history. Draw only from the rng it is given, and keep "
    "nothing about learners between calls."
)

_COURSES = (
    """
course: {id: multi-step}
concepts: [{id: a}, {id: b}, {id: c}, {id: d}]
problems:
  - {id: p1, steps: [{concepts: [a]}]}
  - {id: p2, steps: [{concepts: [b]}, {concepts: [a]}]}
  - {id: p3, steps: [{concepts: [a, b]}, {concepts: [c]}, {concepts: [a]}]}
  - {id: p4, steps: [{concepts: [c]}, {concepts: [b]}, {concepts: [a]}, {concepts: [a]}]}
  - {id: p5, steps: [{concepts: [a]}, {concepts: [b]}, {concepts: [d]}, {concepts: [a, c]}]}
  - {id: p6, steps: [{concepts: [b, c]}]}
""",
    """
course: {id: gated}
concepts:
  - id: a
    knowledgePoints:
      - {id: one, problems: [{id: a1, type: fill_blank, question: One, correct: 1}]}
      - {id: two, problems: [{id: a2, type: fill_blank, question: Two, correct: 2}]}
  - {id: b, prerequisites: [a]}
  - {id: without-problems, prerequisites: [a]}
  - {id: c, prerequisites: [b, without-problems]}
problems:
  - {id: p1, steps: [{concepts: [b]}, {concepts: [a]}]}
  - {id: p2, steps: [{concepts: [a]}, {concepts: [c]}, {concepts: [b]}]}
""",
    """
course: {id: no-problems}
concepts: [{id: a}, {id: b, prerequisites: [a]}, {id: c}]
""",
)


def check_selector(selector: object, course: Course | None = None) -> None:
    """Raise `ConformanceError` unless the selector is pure, picks candidates, and gets to `done`.

    Args:
        selector: A registered name, `{"name": ..., "options": {...}}` or an object.
        course: One that it needs. By default it is tried on three small courses.

    Raises:
        ConformanceError: It breaks the contract. The message says how.
    """
    name, _ = build_plugin(Group.SELECTORS, selector)
    with checking(f"The selector {name!r}"):
        _try_out(course, selector, "remaining-mastered")


def check_fast_forward(strategy: object, course: Course | None = None) -> None:
    """Raise `ConformanceError` unless the strategy is pure and skips only mastered steps.

    Args:
        strategy: A registered name, `{"name": ..., "options": {...}}` or an object.
        course: One that it needs. By default it is tried on three small courses.

    Raises:
        ConformanceError: It breaks the contract. The message says how.
    """
    name, _ = build_plugin(Group.FAST_FORWARD, strategy)
    with checking(f"The Fast-Forward strategy {name!r}"):
        _try_out(course, "random", strategy)


def _try_out(given: Course | None, selector: Any, strategy: Any) -> None:
    """Teach the same learners twice, in different orders.

    A plugin that keeps hidden state then gives different results.
    """
    for course in map(parse_course, _COURSES) if given is None else [given]:
        histories = []
        for order in (list(_LEARNERS), reversed(_LEARNERS)):
            tutor = Tutor(course, selector=selector, fast_forward=strategy, clock=lambda: _NOW)
            histories.append({learner: _teach(tutor, course, learner) for learner in order})
        require(histories[0] == histories[1], _IMPURE)


def _teach(tutor: Tutor, course: Course, learner: str) -> list[str]:
    """Teach one learner, and return the ids of the tasks that were served."""
    rng, chance = Random(learner), _LEARNERS[learner]
    served: list[str] = []
    most = default_step_limit(course) if chance == 1.0 else _STEPS_OF_OTHERS
    while (task := tutor.next(learner)).kind is not TaskKind.DONE and len(served) < most:
        require(tutor.next(learner) == task, _IMPURE)
        served.append(task.id)
        right = rng.random() < chance
        result = tutor.record(learner, task=task.id, correct=right, assistance="none")
        steps = [task.problem.steps[step] for step in result.skipped] if task.problem else []
        for concept in {concept for step in steps for concept in step.concepts}:
            require(
                tutor.state(learner, concept).mastery_state is MasteryState.MASTERED,
                f"skipped a step on {concept!r}, which is not mastered.",
            )
    require(
        task.kind is TaskKind.DONE or chance < 1.0,
        f"never ends: a learner who is always right was not done with the course {course.id!r} "
        f"after {most:,} steps. Validate the course, and prefer candidates.helpful().",
    )
    return served
