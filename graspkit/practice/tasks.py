"""A task in its three forms: the engine's choice, the caller's `Task`, and its id.

An id carries all that is needed to record the task in any process, also after a course change.
It ends in a signature, so that a client can neither make nor alter one.
"""

import base64
import hmac
import json
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple
from zlib import crc32

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.model import Problem
from graspkit.errors import InputError, NotFoundError
from graspkit.events.types import TaskKind
from graspkit.mastery.tracer import to_datetime
from graspkit.practice.fold import LearnerState
from graspkit.values import NOT_IN_JSON, Value

#: The first signs and any may verify. With none, an id has only a checksum.
Keys = Sequence[bytes]

DONE_ID = "done"
MAX_TASK_ID_LENGTH = 16_384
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
        id: What `record` takes. It is safe in a URL.
        problem: None where the course has no problem to ask: use one from your own item bank.
        step: The index of the step in `problem.steps`.
        reason: Why it is served, in words for the learner.
        next_review_at: Of `done`: when there is work again, if ever.
        expires_at: The deadline of a timed exam that has begun.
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


class Ticket(NamedTuple):
    """A task in the names that an event stores. Its JSON is the body of the task's id."""

    kind: TaskKind | None  # None for a question that the caller chose
    course: str
    concepts: tuple[str, ...]
    problem: str | None
    step: int | None
    opens_exam: str | None = None


def ticket_for(catalog: Catalog, choice: Choice) -> Ticket:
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
    return Ticket(choice.kind, course, concepts, problem, step, opens)


def task_for(catalog: Catalog, state: LearnerState, choice: Choice, keys: Keys) -> Task:
    """The engine's choice, with the ids that callers use."""
    until = to_datetime(choice.until)
    if choice.kind is TaskKind.DONE:
        return Task(DONE_ID, choice.kind, (), None, 0, choice.reason, next_review_at=until)
    number = max(state.count, state.place.last_task + 1)
    body = f"{number}.{_encoded(ticket_for(catalog, choice))}"
    return Task(
        id=f"{body}.{_signature(state.learner, body, keys[0] if keys else b'')}",
        kind=choice.kind,
        concepts=tuple(catalog.concepts[each].id for each in concepts_asked(catalog, choice)),
        problem=None if choice.problem is None else catalog.problems[choice.problem],
        step=choice.step,
        reason=choice.reason,
        expires_at=until,
    )


def task_of(catalog: Catalog, state: LearnerState, task: str, ticket: Ticket) -> Task:
    """The task that an id stands for. The id does not hold its reason, so that is a general one."""
    concepts, problem = catalog.locate(ticket.course, ticket.concepts, ticket.problem)
    step, sitting = ticket.step or 0, state.assessments.exam
    if not concepts or (ticket.problem and (problem is None or step >= catalog.length(problem))):
        raise NotFoundError(
            f"The task asks about {ticket.problem or ticket.concepts[0]!r:.60}, which has left the "
            "course or changed. It can still be recorded or skipped."
        )
    assert ticket.kind is not None
    is_timed = ticket.kind is TaskKind.EXAM and ticket.opens_exam is None
    return Task(
        id=task,
        kind=ticket.kind,
        concepts=tuple(catalog.concepts[concept].id for concept in concepts),
        problem=None if problem is None else catalog.problems[problem],
        step=step,
        reason=REASONS[ticket.kind].format(", ".join(catalog.concepts[c].name for c in concepts)),
        expires_at=to_datetime(sitting.deadline) if sitting and is_timed else None,
    )


def concepts_asked(catalog: Catalog, choice: Choice) -> tuple[int, ...]:
    if choice.problem is not None:
        return catalog.numbers(catalog.problems[choice.problem].steps[choice.step].concepts)
    return () if choice.concept is None else (choice.concept,)


def read_task_id(learner: str, task: object, keys: Keys) -> Ticket:
    if type(task) is not str:
        raise InputError(f"task must be a task's id (task.id), not {type(task).__name__}.")
    body, _, signature = task.rpartition(".")
    try:
        expected = (_signature(learner, body, key) for key in keys or [b""])
        if len(task) <= MAX_TASK_ID_LENGTH and any(
            hmac.compare_digest(signature, one) for one in expected
        ):
            return _decoded(body.partition(".")[2])
    except (ValueError, TypeError, RecursionError):
        pass
    if task == DONE_ID:
        raise InputError("A 'done' task asks nothing, so there is nothing to record.")
    raise InputError(
        f"The task {task[:40]!r} was not served to the learner {learner!r}: it is another "
        "learner's, was altered, or was not signed with this tutor's key. Pass the id that next() "
        "gives for this learner."
    )


def _signature(learner: str, body: str, key: bytes) -> str:
    if not key:
        return str(crc32((learner + body).encode()))
    digest = hmac.digest(key, f"{learner}\0{body}".encode(), "sha256")  # no learner's id has a NUL
    return base64.urlsafe_b64encode(digest[:18]).decode()


def _encoded(ticket: Ticket) -> str:
    text = json.dumps(ticket, separators=(",", ":"), ensure_ascii=False)
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@lru_cache(maxsize=4096)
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
