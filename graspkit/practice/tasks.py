"""A task as the engine chooses it, and as the caller gets it."""

from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import Any, NamedTuple

import attrs

from graspkit.assessment import secrecy
from graspkit.bits import members
from graspkit.course.catalog import Catalog
from graspkit.course.model import Problem
from graspkit.errors import NotFoundError
from graspkit.events.types import TESTS, TaskKind
from graspkit.grading.templates import Draw, variant_if_any
from graspkit.mastery.tracer import to_datetime
from graspkit.practice.attempts import slot_of
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.task_ids import DONE_ID, Keys, TaskPayload, write_task_id
from graspkit.values import NOT_IN_JSON, Value

# After help on so many opportunities in a row, a learner should try one alone.
_HELPED_TOO_OFTEN = 2
REASONS = {
    TaskKind.LEARN: "Learning {}.",
    TaskKind.REVIEW: "{} is due for review.",
    TaskKind.REMEDIATE: "Going back over {}.",
    TaskKind.CHECK: "A check, without help, that {} has lasted.",
    TaskKind.EXAM: "A question in the exam.",
    TaskKind.DIAGNOSTIC: "A question in the diagnostic.",
}


@attrs.frozen
class Task(Value):
    """One step to put to a learner.

    Attributes:
        id: What `show`, `submit` and `record` take. It is safe in a URL, and stays the same until
            the task is tried or skipped.
        concepts: What it practises. Of `done`: those on which the learner is stuck, if any.
        problem: None where the course has no problem to ask: use one from your own item bank.
            For a template, it is this task's variant, with the formulas filled in.
        step: The index of the step in `problem.steps`.
        reason: Why it is served, in words for the learner.
        next_review_at: Of `done`: when there is work again, if ever.
        expires_at: The deadline of a timed exam that has begun.
        wants_unaided: Give no help of your own: this is a test, or the learner had help on this
            concept twice in a row.
    """

    id: str
    kind: TaskKind
    concepts: tuple[str, ...]
    problem: Problem | None = attrs.field(
        metadata=NOT_IN_JSON, repr=lambda problem: repr(problem and problem.id)
    )
    step: int
    reason: str = attrs.field(eq=False)
    next_review_at: datetime | None = None
    expires_at: datetime | None = None
    wants_unaided: bool = attrs.field(default=False, eq=False)
    json_extras = (("problem", str | None),)

    def to_dict(self) -> dict[str, Any]:
        """The problem appears as its id, so a task can go to a browser without the answer key."""
        return {**Value.to_dict(self), "problem": self.problem and self.problem.id}


class Choice(NamedTuple):
    """A task in `Catalog` positions."""

    kind: TaskKind
    reason: str
    concept: int | None = None  # what it is served for
    problem: int | None = None
    step: int = 0
    opens_exam: int | None = None  # the section whose exam starts with its answer
    until: float = inf  # when `done` ends, or an exam's time is up
    stuck: tuple[int, ...] = ()  # of `done`: the concepts that rest until tomorrow
    exam_opens_at: float | None = None  # of `done`: when an exam that it waits for may be retaken


def payload_for(catalog: Catalog, choice: Choice) -> TaskPayload:
    concepts: tuple[str, ...]
    if choice.problem is None:
        assert choice.concept is not None
        named = catalog.concepts[choice.concept]
        course, concepts, problem, step = named.course, (named.local_id,), None, None
    else:
        asked = catalog.problems[choice.problem]
        course, problem, step = asked.course, asked.local_id, choice.step
        concepts = catalog.stored_concepts(choice.problem, choice.step)
    section = None if choice.opens_exam is None else catalog.sections[choice.opens_exam]
    opens = catalog.stored_id(course, section) if section else None
    return TaskPayload(choice.kind, course, concepts, problem, step, opens)


def task_for(fold: Fold, state: LearnerState, choice: Choice, keys: Keys) -> Task:
    """The engine's choice, with the ids that callers use."""
    catalog, until = fold.catalog, to_datetime(choice.until)
    if choice.kind is TaskKind.DONE:
        stuck = tuple(catalog.concepts[concept].id for concept in choice.stuck)
        return Task(DONE_ID, choice.kind, stuck, None, 0, choice.reason, next_review_at=until)
    concepts = concepts_asked(catalog, choice)
    not_before = max([0.0, *_causes(fold, state, choice, concepts)])
    payload = payload_for(catalog, choice)._replace(not_before=not_before)
    sitting = state.assessments.sittings + (choice.opens_exam is not None)
    attempt = state.attempts.next_key(slot_of(payload.step_key, choice.kind, sitting))
    problem = None if choice.problem is None else catalog.problems[choice.problem]
    draw = str(_draw(state, payload, problem)) if problem and problem.variables else ""
    task_id = write_task_id(state.learner, attempt, payload, keys, draw)
    return Task(
        id=task_id,
        kind=choice.kind,
        concepts=tuple(catalog.concepts[each].id for each in concepts),
        problem=problem and variant_if_any(problem, task_id),
        step=choice.step,
        reason=choice.reason,
        expires_at=until,
        wants_unaided=_wants_unaided(fold, state, choice.kind, concepts),
    )


def task_of(fold: Fold, state: LearnerState, task: str, payload: TaskPayload, now: float) -> Task:
    """Rebuild a task from its id.

    The id does not hold the reason, so the task gets a general one.
    """
    catalog, sitting = fold.catalog, state.assessments.exam
    problem = problem_of(catalog, task, payload)
    concepts, _ = catalog.locate(payload.course, payload.concepts, None)
    assert payload.kind is not None
    is_timed = payload.kind is TaskKind.EXAM and payload.opens_exam is None
    return Task(
        id=task,
        kind=payload.kind,
        concepts=tuple(catalog.concepts[concept].id for concept in concepts),
        problem=problem,
        step=payload.step or 0,
        reason=REASONS[payload.kind].format(", ".join(catalog.concepts[c].name for c in concepts)),
        expires_at=to_datetime(sitting.deadline(now)) if sitting and is_timed else None,
        wants_unaided=_wants_unaided(fold, state, payload.kind, concepts),
    )


def problem_of(catalog: Catalog, task: str, payload: TaskPayload) -> Problem | None:
    """The problem that a task asks, if it has one.

    Raises an error if the course no longer has it.
    """
    concepts, problem = catalog.locate(payload.course, payload.concepts, payload.problem)
    has_step = problem is not None and (payload.step or 0) < catalog.length(problem)
    if not concepts or (payload.problem and not has_step):
        raise NotFoundError(
            f"The task asks about {payload.problem or payload.concepts[0]!r:.60}, which has left "
            "the course or changed. It can still be recorded or skipped."
        )
    return None if problem is None else variant_if_any(catalog.problems[problem], task)


def _draw(state: LearnerState, payload: TaskPayload, template: Problem) -> Draw:
    """Each attempt at a template's first step takes the next variant. Later steps keep that one."""
    first = payload._replace(step=0).step_key
    sittings = range(state.assessments.sittings + 2)
    slots = {slot_of(first, kind, sitting) for kind in TaskKind for sitting in sittings}
    begun = sum(state.attempts.numbers.get(slot, 0) for slot in slots)
    return Draw.for_learner(template, state.learner, max(begun - 1, 0) if payload.step else begun)


def concepts_asked(catalog: Catalog, choice: Choice) -> tuple[int, ...]:
    if choice.problem is not None:
        return catalog.numbers(catalog.problems[choice.problem].steps[choice.step].concepts)
    return () if choice.concept is None else (choice.concept,)


def _wants_unaided(
    fold: Fold, state: LearnerState, kind: TaskKind, concepts: tuple[int, ...]
) -> bool:
    return (
        kind in TESTS
        or secrecy.is_being_tested(fold.assessor.exams, state.assessments, concepts)
        or any(state.knowledge.record(c).helped >= _HELPED_TOO_OFTEN for c in concepts)
    )


def _causes(
    fold: Fold, state: LearnerState, choice: Choice, concepts: tuple[int, ...]
) -> Iterator[float]:
    """The times of the events that led to a task. The task cannot have been answered before them.

    These times go into the task's id, which must not change while the task is open. So any time
    that other work could change is left out.
    """
    tests, record = state.assessments, state.knowledge.record
    if choice.kind is TaskKind.DIAGNOSTIC and tests.diagnostic:
        yield tests.diagnostic.started_at
        return
    if choice.kind is TaskKind.EXAM and tests.exam:
        yield tests.exam.started_at
        return
    claimed = list(concepts)
    if choice.opens_exam is not None:
        claimed = list(members(fold.assessor.exams.sections[choice.opens_exam]))
        yield from (each.at for each in tests.outcomes if each.section == choice.opens_exam)
        yield fold.assessor.exams.opens_at(tests, choice.opens_exam)
    if choice.kind is TaskKind.LEARN:
        claimed = [each for concept in concepts for each in fold.catalog.prerequisites[concept]]
        if tests.outcomes and (name := fold.catalog.concepts[concepts[0]].section):
            locks = fold.assessor.exams.locking(fold.catalog.section_at[name], ())
            yield from (each.at for each in tests.outcomes if each.section in locks)
    yield from (record(concept).claimed_at or 0.0 for concept in claimed)
    yield from (override.at for concept in concepts if (override := record(concept).override))
