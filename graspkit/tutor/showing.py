"""What a learner may see of a task: its question, lesson and hints, and an exam's rules."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import attrs

from graspkit.course.model import Concept, Course, KnowledgePoint, TextFormat
from graspkit.events.assistance import Assistance
from graspkit.events.types import TaskKind
from graspkit.grading import ProblemView, present
from graspkit.mastery.tracer import to_datetime
from graspkit.practice.attempts import sitting_number
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.tasks import Task
from graspkit.tutor.served import Served
from graspkit.values import Value


@attrs.frozen
class Hint(Value):
    """One of a step's hints, and the help that it counts as. It is in its question's format."""

    text: str
    assistance: Assistance


@attrs.frozen
class LessonPart(Value):
    """What one knowledge point teaches. A text may be only the name of a file of the course."""

    concept: str
    instruction: str | None
    instruction_content: tuple[Mapping[str, Any], ...] = attrs.field(hash=False)
    worked_example: str | None
    worked_example_content: tuple[Mapping[str, Any], ...] = attrs.field(hash=False)
    text_format: TextFormat


@attrs.frozen
class Lesson(Value):
    """What to read before a question. Reading it does not count as help."""

    parts: tuple[LessonPart, ...]


@attrs.frozen
class ExamView(Value):
    """An exam's rules, and how far the sitting has come.

    Attributes:
        answered: How many of its questions have been answered or skipped. All, once it is over.
        expires_at: The deadline, once the clock has started.
        passed: None until the sitting is over, and so is `score`.
    """

    section: str
    name: str
    instructions: str | None
    text_format: TextFormat
    question_count: int
    passing_score: float
    time_limit_minutes: int | None
    answered: int = 0
    expires_at: datetime | None = None
    passed: bool | None = None
    score: float | None = None


@attrs.frozen
class TaskView(Value):
    """A task as the learner may see it. It never holds a key.

    Attributes:
        task: The task's id.
        question: None where the course has no problem to ask.
        lesson: Given when it should be read: at first, after a miss, and in remediation.
        hints: Those that have been given.
        hints_left: How many more `hint` would give.
        allows_help: False in a test, and for an older task that could give one away.
        tries: How many answers this task has had.
        is_open: Whether it still takes an answer.
        exam: For a task of an exam.
    """

    task: str
    kind: TaskKind
    concepts: tuple[str, ...]
    question: ProblemView | None
    lesson: Lesson | None
    hints: tuple[Hint, ...]
    hints_left: int
    allows_help: bool
    tries: int
    is_open: bool
    exam: ExamView | None


def show(served: Served) -> TaskView:
    task, hints, question = served.task, hints_of(served), None
    given = served.hints_given()
    if task.problem:
        question = present(task.problem, step=task.step, seed=task.id)
        question = attrs.evolve(question, hint_count=len(hints))
    exam = _exam(served) if task.kind is TaskKind.EXAM else None
    is_open = served.is_open() and (exam is None or exam.passed is None)
    return TaskView(
        task=task.id,
        kind=task.kind,
        concepts=task.concepts,
        question=question,
        lesson=_lesson_to_read(served),
        hints=hints[:given],
        hints_left=len(hints[given:]) if is_open else 0,
        allows_help=served.allows_help,
        tries=served.tries(),
        is_open=is_open,
        exam=exam,
    )


def hints_of(served: Served) -> tuple[Hint, ...]:
    """The hints that the task may give.

    There are none in a test, or while a test might ask this question.
    """
    if served.step is None or not served.allows_help:
        return ()
    step = served.step
    return tuple(Hint(text, Assistance(step.hint_level(n))) for n, text in enumerate(step.hints))


def lesson_for(course: Course, task: Task) -> Lesson | None:
    """All that the course teaches for a task, whether or not it should be read now."""
    return _lesson(list(_points(course, task)))


def _lesson_to_read(served: Served) -> Lesson | None:
    task, fold, state = served.task, served.fold, served.state
    if task.kind not in (TaskKind.LEARN, TaskKind.REMEDIATE) or not served.allows_help:
        return None
    points = list(_points(fold.catalog.course, task))
    if task.kind is TaskKind.LEARN:
        points = [pair for pair in points if _needs_teaching(fold, state, task, *pair)]
    return _lesson(points)


def _points(course: Course, task: Task) -> Iterator[tuple[Concept, KnowledgePoint]]:
    """The knowledge points to teach: the problem's own, and those that have no problem to introduce
    them.
    """
    own = task.problem and task.problem.knowledge_point
    for concept in map(course.concepts.__getitem__, task.concepts):
        for point in concept.knowledge_points:
            if own is None or point.id == own or not point.problems:
                yield concept, point


def _needs_teaching(
    fold: Fold, state: LearnerState, task: Task, concept: Concept, point: KnowledgePoint
) -> bool:
    """Whether the concept was just missed, or the knowledge point is new to the learner."""
    number, practice = fold.catalog.concept_at[concept.id], state.practice
    record = state.knowledge.record(number)
    if record.misses:
        return True
    if task.problem and task.problem.knowledge_point == point.id:
        return not any(practice.served >> fold.catalog.problem_at[p.id] & 1 for p in point.problems)
    return not record.is_claimed and number not in practice.unfinished


def _lesson(points: list[tuple[Concept, KnowledgePoint]]) -> Lesson | None:
    parts = [
        LessonPart(
            concept.id,
            point.instruction,
            point.instruction_content,
            point.worked_example,
            point.worked_example_content,
            point.text_format,
        )
        for concept, point in points
        if point.instruction
        or point.instruction_content
        or point.worked_example
        or point.worked_example_content
    ]
    return Lesson(tuple(parts)) if parts else None


def _exam(served: Served) -> ExamView | None:
    catalog, tests = served.fold.catalog, served.state.assessments
    name = catalog.course.concepts[served.task.concepts[0]].section
    section = catalog.course.sections[name] if name else None
    if section is None or (exam := section.exam) is None:
        return None  # the course no longer has this exam
    view = ExamView(
        section.id,
        section.name,
        exam.instructions,
        exam.text_format,
        exam.question_count,
        exam.passing_score,
        exam.time_limit_minutes,
    )
    number = sitting_number(served.task.id) or tests.sittings
    if (sitting := tests.exam) and number == tests.sittings:
        limit = sitting.time_limit / 60
        return attrs.evolve(
            view,
            question_count=sitting.size,
            passing_score=sitting.passing_score,
            time_limit_minutes=None if limit == float("inf") else round(limit),
            answered=len(sitting.answers),
            expires_at=to_datetime(sitting.deadline(served.now)),
        )
    for outcome in tests.outcomes:
        if outcome.sitting == number:
            done = view.question_count
            return attrs.evolve(view, answered=done, passed=outcome.passed, score=outcome.score)
    return view
