"""Tasks, and ids that carry all that is needed to record one in any process."""

import base64
import json
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import attrs

from graspkit.course.model import Problem
from graspkit.errors import InputError
from graspkit.events.types import TaskKind
from graspkit.mastery.concept_state import to_datetime
from graspkit.mastery.learner import LearnerState
from graspkit.practice.engine import Engine
from graspkit.values import NOT_IN_JSON, Value

DONE_ID = "done"


@attrs.frozen
class Task(Value):
    """One step to put to a learner."""

    id: str
    kind: TaskKind
    concepts: tuple[str, ...]
    problem: Problem | None = attrs.field(
        metadata=NOT_IN_JSON, repr=lambda problem: repr(problem and problem.id)
    )
    step: int
    reason: str
    next_review_at: datetime | None = None  # of `done`: when there is work again, if ever
    expires_at: datetime | None = None  # of a timed exam that has begun

    def to_dict(self) -> dict[str, Any]:
        """The problem appears as its id, so a task can go to a browser without the answer key."""
        return {**Value.to_dict(self), "problem": self.problem and self.problem.id}


class Ticket(NamedTuple):
    """What a task id says, in the names that an event stores."""

    kind: TaskKind | None
    course: str
    concepts: tuple[str, ...]
    problem: str | None
    step: int | None
    opens_exam: str | None = None  # the section whose exam starts with this answer


def task_for(engine: Engine, state: LearnerState, now: float) -> Task:
    """The engine's choice, with the ids that callers use."""
    kind, reason, concept, problem, step, section, until = engine.choose(state, now)
    catalog, ends = engine.catalog, to_datetime(until)
    asked: Problem | None
    if problem is not None:
        asked = catalog.problems[problem]
        concepts, stored = asked.steps[step].concepts, catalog.stored_concepts(problem, step)
        exam = (
            None if section is None else catalog.stored_id(asked.course, catalog.sections[section])
        )
        ticket = Ticket(kind, asked.course, stored, asked.local_id, step, exam)
    elif concept is not None:
        named = catalog.concepts[concept]
        asked, concepts = None, (named.id,)
        ticket = Ticket(kind, named.course, (named.local_id,), None, None)
    else:
        return Task(DONE_ID, kind, (), None, 0, reason, next_review_at=ends)
    name = task_id(state.learner, max(state.count, state.last_task + 1), ticket)
    return Task(name, kind, concepts, asked, step, reason, expires_at=ends)


def task_id(learner: str, count: int, ticket: Ticket) -> str:
    """`count.ticket.check`, safe in a URL. The check ties it to the learner; it is no signature."""
    body = f"{count}.{_encoded(ticket)}"
    return f"{body}.{crc32((learner + body).encode())}"


def read_task_id(learner: str, task: object) -> Ticket:
    if type(task) is not str:
        raise InputError(f"task must be a task's id (task.id), not {type(task).__name__}.")
    body, _, check = task.rpartition(".")
    try:
        if int(check) == crc32((learner + body).encode()):
            return _decoded(body.partition(".")[2])
    except (ValueError, TypeError, RecursionError):
        pass
    if task == DONE_ID:
        raise InputError("A 'done' task asks nothing, so there is nothing to record.")
    raise InputError(
        f"The task {task[:40]!r} was not served to the learner {learner!r}: it is another "
        "learner's, or it was altered. Pass the id that next() gave for this learner."
    )


@lru_cache(maxsize=16384)
def _encoded(ticket: Ticket) -> str:
    text = json.dumps(ticket, separators=(",", ":"), ensure_ascii=False)
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@lru_cache(maxsize=16384)
def _decoded(text: str) -> Ticket:
    kind, course, concepts, problem, step, section = json.loads(
        base64.urlsafe_b64decode(text + "==")
    )
    ticket = Ticket(TaskKind(kind), course, tuple(concepts), problem, step, section)
    names = (course, *concepts, *(name for name in (problem, section) if name is not None))
    sound = (
        ticket.kind is not TaskKind.DONE
        and concepts
        and all(isinstance(name, str) and name and "\x00" not in name for name in names)
        and (step is None or (type(step) is int and 0 <= step < 2**31))
    )
    if not sound or _encoded(ticket) != text:
        raise ValueError(text)
    return ticket
