"""Work ahead, with its estimated time: a plan for a budget of minutes, and the path to a goal.

Both take a state as `Engine.choose` does, and leave it unchanged. The order of the work is that of
a learner who is always right. Its time is what `Effort` expects of this learner, in whole tenths
of a minute.
"""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import attrs

from graspkit.course.indexes import ConceptIndex, ConceptSet
from graspkit.course.ordering import prerequisites_first
from graspkit.errors import InputError
from graspkit.events.assistance import Assistance
from graspkit.events.types import DiagnosticResult, TaskKind
from graspkit.mastery import machine
from graspkit.practice.effort import Effort
from graspkit.practice.engine import Engine
from graspkit.practice.fold import LearnerState
from graspkit.practice.goals import ExamOf, Milestone
from graspkit.practice.request import Request
from graspkit.practice.step import Rehearsal
from graspkit.practice.tasks import concepts_asked
from graspkit.values import Value

DIAGNOSTIC_QUESTIONS = 20  # it is usually sure by then
# A rehearsal that serves this many tasks with nothing new in them will never get further.
_MOST_REPEATS = 2000


@attrs.frozen
class Activity(Value):
    """One piece of work. An exam has a section, a diagnostic nothing, and the rest a concept."""

    kind: TaskKind
    name: str
    minutes: float
    concept: str | None = None
    section: str | None = None


@attrs.frozen
class StudyPlan(Value):
    """What fits in the budget, in order. `then` comes first afterwards; None if nothing does."""

    activities: tuple[Activity, ...]
    minutes: float
    then: Activity | None


@attrs.frozen
class GoalPath(Value):
    """All that stands between a learner and mastery of a goal, in an order that gating allows."""

    goal: str | tuple[str, ...]
    activities: tuple[Activity, ...]
    concepts: tuple[str, ...]  # the concepts to learn or review
    minutes: float


def study_plan(
    engine: Engine, state: LearnerState, now: float, minutes: float, request: Request
) -> StudyPlan:
    """What `next` would serve in this many minutes. The last lesson may be only begun."""
    if isinstance(minutes, bool) or not isinstance(minutes, int | float) or not minutes > 0:
        raise InputError(f"minutes must be a number above 0, not {minutes!r}.")
    planned: list[Activity] = []
    spent = 0.0
    for activity in _rehearse(engine, state.copy(), now, request, Effort(engine, state, now)):
        if round(spent + activity.minutes, 1) > minutes:
            left = round(math.floor(10 * minutes) / 10 - spent, 1)
            if left > 0 and activity.kind in (TaskKind.LEARN, TaskKind.DIAGNOSTIC):
                planned.append(attrs.evolve(activity, minutes=left))
                activity = attrs.evolve(activity, minutes=round(activity.minutes - left, 1))
            return StudyPlan(tuple(planned), _total(planned), activity)
        planned.append(activity)
        spent += activity.minutes
    return StudyPlan(tuple(planned), _total(planned), None)


def path_to(
    engine: Engine, state: LearnerState, now: float, goal: ConceptSet, name: str | tuple[str, ...]
) -> GoalPath:
    """The goal's concepts, the prerequisites they wait for, and its exams or those that lock it."""
    router, tests = engine.router, state.assessments
    waits = router.waits(goal, engine.situation(state, now).gates, tests.passed, tests.owed)
    effort = Effort(engine, state, now)
    activities = tuple(
        _exam(engine, state, milestone.section, now, effort)
        if isinstance(milestone, ExamOf)
        else _study(engine, state, milestone, now, effort)
        for milestone in in_order(waits, name)
    )
    concepts = tuple(activity.concept for activity in activities if activity.concept)
    return GoalPath(name, activities, concepts, _total(activities))


def in_order(waits: dict[Milestone, list[Milestone]], name: object) -> list[Milestone]:
    """What `Router.waits` gave for the goal of this name, in an order that gating allows."""
    # Where the order is free, concepts come before exams, and each in the order of the course.
    listed = sorted(waits, key=lambda milestone: (isinstance(milestone, ExamOf), milestone))
    named = {str(milestone): milestone for milestone in listed}
    order = prerequisites_first({key: [*map(str, waits[named[key]])] for key in named})
    if len(order) < len(waits):
        raise InputError(
            f"No learner can reach {name!r}: an exam needs a concept that it locks. "
            "Validate the course."
        )
    return [named[key] for key in order]


def diagnostic_minutes(state: LearnerState, effort: Effort) -> float:
    """The time for the rest of a diagnostic that is under way."""
    if (run := state.assessments.diagnostic) is None:
        return 0.0
    left = max(min(run.max_questions, DIAGNOSTIC_QUESTIONS) - len(run.answers), 1)
    return left * effort.question_minutes


def _rehearse(
    engine: Engine, state: LearnerState, now: float, request: Request, effort: Effort
) -> Iterator[Activity]:
    """Run the engine on a learner who is always right, so that a plan agrees with `next`."""
    catalog, rehearsal, listed, repeats = engine.catalog, Rehearsal(engine.fold, state), set(), 0
    sitting_listed = False
    while (choice := engine.choose(state, now, request)).kind is not TaskKind.DONE:
        if (repeats := repeats + 1) > _MOST_REPEATS:
            return
        if choice.kind is TaskKind.DIAGNOSTIC and state.assessments.diagnostic:
            yield Activity(choice.kind, "Diagnostic", _tenths(diagnostic_minutes(state, effort)))
            stamp = rehearsal.stamp(datetime.fromtimestamp(now, UTC))
            rehearsal.append(DiagnosticResult(**stamp, course=catalog.course.id, p_learned=()))
            continue
        if choice.kind is TaskKind.EXAM:
            sitting = state.assessments.exam
            section = sitting.section if sitting else choice.opens_exam
            if section is not None and not (sitting and sitting_listed):
                yield _exam(engine, state, section, now, effort)
            sitting_listed = True
        elif choice.kind is TaskKind.LEARN:
            for concept in concepts_asked(catalog, choice):
                if concept not in listed and not _is_mastered(state, concept, now):
                    yield _study(engine, state, ConceptIndex(concept), now, effort)
                    listed.add(concept)
                    repeats = 0
        elif choice.concept is not None and choice.concept not in listed:
            named = catalog.concepts[choice.concept]
            minutes = _tenths(
                effort.question_minutes * _questions(engine, state, choice.concept, now)
            )
            yield Activity(choice.kind, named.name, minutes, named.id)
            listed.add(choice.concept)
            repeats = 0
        rehearsal.answer(engine, choice, True, Assistance.NONE, now)


def _study(
    engine: Engine, state: LearnerState, concept: ConceptIndex, now: float, effort: Effort
) -> Activity:
    named = engine.catalog.concepts[concept]
    if state.knowledge.record(concept).is_claimed:
        minutes = effort.question_minutes * _questions(engine, state, concept, now)
        return Activity(TaskKind.REVIEW, named.name, _tenths(minutes), named.id)
    return Activity(TaskKind.LEARN, named.name, _tenths(effort.concept_minutes(concept)), named.id)


def _exam(
    engine: Engine, state: LearnerState, section: int, now: float, effort: Effort
) -> Activity:
    named, minutes = (
        engine.catalog.sections[section],
        exam_minutes(engine, state, section, now, effort),
    )
    return Activity(TaskKind.EXAM, named.name, _tenths(minutes), section=named.id)


def exam_minutes(
    engine: Engine, state: LearnerState, section: int, now: float, effort: Effort
) -> float:
    """The time for one sitting of an exam, or for the rest of the one under way."""
    exam, sitting = engine.exams.exam(section), state.assessments.exam
    questions, limit = exam.question_count, exam.time_limit_minutes or math.inf
    if sitting and sitting.section == section:
        questions, limit = sitting.size - len(sitting.answers), (sitting.deadline(now) - now) / 60
    return float(min(questions * effort.question_minutes, limit))


def _tenths(minutes: float) -> float:
    return max(round(minutes, 1), 0.1)


def _questions(engine: Engine, state: LearnerState, concept: int, now: float) -> int:
    return engine.fold.tracer.right_answers_needed(state.knowledge, concept, now) or 1


def _is_mastered(state: LearnerState, concept: int, now: float) -> bool:
    return machine.is_mastered(state.knowledge.record(concept), now)


def _total(activities: Iterable[Activity]) -> float:
    return round(math.fsum(activity.minutes for activity in activities), 1)
