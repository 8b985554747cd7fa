"""The arguments of a write, checked once before the learner is locked."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from graspkit.errors import InputError, suggestion
from graspkit.events.assistance import ANSWER_LEVELS, HELP_LEVELS, Assistance
from graspkit.events.types import MAX_DURATION, EventType, checked_meta
from graspkit.tutor.arguments import (
    checked_count,
    checked_flag,
    checked_id,
    checked_time,
    person_id,
    shown,
)

MAX_REASON_LENGTH = 10_000
_LEVELS: dict[object, Assistance] = {level.value: level for level in ANSWER_LEVELS}


class WriteRequest:
    """What a caller asks to have stored. An argument that they left out is None.

    The task, concepts and problem are checked later, against the course: see `PayloadReader`.
    """

    task: str | None = None
    concept: str | Sequence[str] | None = None
    problem: str | None = None
    step: int | None = None
    variant: str | None = None
    difficulty: float | None = None
    guess: float | None = None
    opportunity: str | None = None
    correct: bool | None = None
    assistance: Assistance | None = None
    score: float | None = None
    duration: float | None = None
    meta: dict[str, Any] | None = None
    passed: bool | None = None
    by: str | None = None
    reason: str | None = None
    event_id: str | None = None
    at: datetime | None = None
    # Only `submit` and `hint` set these.
    response: str | None = None
    is_secret: bool | None = None
    hint: int | None = None

    def __init__(self, type: EventType, /, **arguments: object) -> None:
        self.type = type
        for name, value in arguments.items():
            if value is not None:
                setattr(self, name, _CHECKS[name](name, value))

    @classmethod
    def answer(cls, **arguments: object) -> "WriteRequest":
        request = cls(EventType.ANSWER, **arguments)
        if request.correct is None and request.score is None:
            raise InputError("correct must be True or False, not None.")
        if request.assistance is None:
            raise InputError(
                f"assistance is required. Say what help was used: one of {[*_LEVELS]}."
            )
        return request

    @classmethod
    def help(cls, assistance: object = None, **arguments: object) -> "WriteRequest":
        if not (isinstance(assistance, str) and assistance in HELP_LEVELS):
            names = [level.value for level in HELP_LEVELS]
            raise InputError(
                f"The assistance of help must be one of {names}, not {shown(assistance)}."
            )
        return cls(EventType.HELP, assistance=assistance, **arguments)

    @classmethod
    def skip(cls, **arguments: object) -> "WriteRequest":
        return cls(EventType.TASK_SKIP, **arguments)


def read_row(row: object) -> tuple[str, WriteRequest]:
    """The learner and the request in one row of `record_many`."""
    if not isinstance(row, Mapping):
        raise InputError(f"Give the arguments of record() as a mapping, not {shown(row)}.")
    arguments = dict(row)
    kind = arguments.pop("type", "answer")
    if not (isinstance(kind, str) and kind in _ROWS):
        raise InputError(f"type must be one of {list(_ROWS)}, not {shown(kind)}.")
    call, read, keys = _ROWS[kind]
    if not arguments.keys() <= keys:
        unknown = str(next(key for key in arguments if key not in keys))[:60]
        raise InputError(f"{call}() has no argument {unknown!r}.{suggestion(unknown, keys)}")
    learner = person_id("learner", arguments.pop("learner", None))
    return learner, read(**arguments)


def _number(is_allowed: Callable[[float], bool], words: str) -> Callable[[str, object], float]:
    def check(name: str, value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not is_allowed(value):
            raise InputError(f"{name} must be {words}, not {shown(value)}.")
        return float(value)

    return check


def _level(name: str, value: object) -> Assistance:
    if isinstance(value, str) and value in _LEVELS:
        return _LEVELS[value]
    hint = suggestion(value[:60], map(str, _LEVELS)) if isinstance(value, str) else ""
    raise InputError(f"{name} must be one of {[*_LEVELS]}, not {shown(value)}.{hint}")


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "task": lambda _, task: task,
    "concept": lambda _, concept: concept,
    "problem": checked_id,
    "step": partial(checked_count, least=0),
    "variant": checked_id,
    "difficulty": _number(lambda level: 1 <= level <= 5, "from 1 (easy) to 5 (hard)"),
    "guess": _number(
        lambda chance: 0 <= chance < 1,
        "the chance that a blind guess is right, from 0 to below 1, such as 0.25 for four options",
    ),
    "opportunity": checked_id,
    "correct": checked_flag,
    "assistance": _level,
    "score": _number(lambda share: 0 <= share <= 1, "a share from 0 to 1"),
    "duration": _number(lambda seconds: 0 <= seconds <= MAX_DURATION, "seconds, from 0 to a year"),
    "meta": lambda _, meta: checked_meta(meta),
    "passed": checked_flag,
    "by": person_id,
    "reason": partial(checked_id, limit=MAX_REASON_LENGTH),
    "event_id": checked_id,
    "at": checked_time,
}
_ANY_ROW = {"learner", "task", "event_id", "at"}
_ANSWER_ROW = _ANY_ROW | _CHECKS.keys() - {"passed", "by", "reason"}
# For each `type` of row in a batch: the name of the matching `Tutor` call, the function that reads
# the row, and the keys that the row may have.
_ROWS: dict[str, tuple[str, Callable[..., WriteRequest], set[str]]] = {
    "answer": ("record", WriteRequest.answer, _ANSWER_ROW),
    "help": ("record_help", WriteRequest.help, _ANY_ROW | {"assistance"}),
    "skip": ("skip", WriteRequest.skip, _ANY_ROW | {"reason"}),
}
