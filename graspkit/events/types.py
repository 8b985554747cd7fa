"""Events: the log that every state is folded from."""

from datetime import datetime, timedelta
from enum import StrEnum
from hashlib import blake2b
from itertools import count
from os import urandom
from time import perf_counter_ns
from typing import Any, NamedTuple

import attrs

from graspkit.events.assistance import Assistance
from graspkit.values import Value, plain, to_json

EVENT_VERSION = 1
# Of a learner id, an event id or an opportunity key, so that any database can index them.
MAX_ID_LENGTH = 255
# How far one clock may be from another.
MAX_CLOCK_SKEW = timedelta(minutes=5)
_SERIALS = count(int.from_bytes(urandom(10)) << 64, 1 << 64)


class EventType(StrEnum):
    ANSWER = "answer"
    SKIP = "skip"
    VOID = "void"
    DIAGNOSTIC_START = "diagnostic_start"
    DIAGNOSTIC_RESULT = "diagnostic_result"
    EXAM_START = "exam_start"
    EXAM_RESULT = "exam_result"


class TaskKind(StrEnum):
    """Why a task is served, in the order the engine considers them."""

    DIAGNOSTIC = "diagnostic"
    CHECK = "check"
    REVIEW = "review"
    REMEDIATE = "remediate"
    EXAM = "exam"
    LEARN = "learn"
    DONE = "done"


# Tasks that measure rather than teach.
TESTS = frozenset({TaskKind.DIAGNOSTIC, TaskKind.EXAM, TaskKind.CHECK})


@attrs.frozen
class Void(Value):
    """Takes the event with the id `target` out of the learner's state. Both stay in the log."""

    target: str
    reason: str | None = None


@attrs.frozen
class DiagnosticStart(Value):
    max_questions: int


@attrs.frozen
class DiagnosticResult(Value):
    """P(learned) for each of the event's concepts, in their order."""

    p_learned: tuple[float, ...]


@attrs.frozen
class ExamStart(Value):
    """The paper of one sitting."""

    section: str
    problems: tuple[str, ...]


@attrs.frozen
class ExamResult(Value):
    """How a sitting ended. The event's concepts are those to review before a retake."""

    section: str
    passed: bool
    score: float | None = None


Detail = Void | DiagnosticStart | DiagnosticResult | ExamStart | ExamResult


class Event(NamedTuple):
    """One thing that happened. Times are in UTC.

    Concepts, problems and sections go by their local ids in `course`; one of another course is
    `:course-id:local-id`. A named tuple, as one is built for every answer and no frozen class is
    as quick to build.
    """

    type: EventType
    id: str
    learner: str
    course: str
    at: datetime
    arrived_at: datetime
    at_given: bool = False  # False where the clock filled in `at`
    concepts: tuple[str, ...] = ()
    problem: str | None = None
    step: int | None = None
    task: str | None = None
    kind: TaskKind | None = None
    opportunity: str | None = None  # the key that tries share: the task id, or the caller's own
    correct: bool | None = None
    assistance: Assistance | None = None
    detail: Detail | None = None
    version: int = EVENT_VERSION

    def to_dict(self) -> dict[str, Any]:
        """The stored form, as in the event schema. Fields that do not apply are left out."""
        fields = zip(self._fields, self, strict=True)
        return {name: plain(value) for name, value in fields if value is not None}

    def to_json(self) -> str:
        return to_json(self)


def new_event_id() -> str:
    """Unique, and not from the seed: workers with the same seed must never make the same id.

    It holds a random number drawn at import, a count, and the nanosecond, which tells forked
    workers apart. Asking the system for randomness each time takes three times as long.
    """
    return hex(next(_SERIALS) + perf_counter_ns())


def task_number(task_id: str) -> int:
    """The count that a task's id starts with. A learner's later task has a higher one."""
    digits = task_id.partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 19 else 0


def derived_event_id(type: EventType, cause: str) -> str:
    """The id of the one event of a type that a cause may lead to, so that a repeat is found."""
    return f"{type}-{blake2b(cause.encode(), digest_size=12).hexdigest()}"


def new_event(
    type: EventType, learner: str, course: str, at: datetime, arrived_at: datetime
) -> Event:
    """The common part of an event that the tutor makes itself."""
    return Event(type, new_event_id(), learner, course, at, arrived_at)
