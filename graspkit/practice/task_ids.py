"""A task's id: its attempt's key, what it asks, and a signature, with dots between.

It carries all that is needed to record the task in any process, also after a course change. The
signature means that a client can neither make nor alter one.
"""

import base64
import hmac
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from graspkit.errors import InputError
from graspkit.events.types import TaskKind
from graspkit.practice.attempts import help_key, step_key

# The first key signs new ids, and any key can verify one. With no keys, an id has only a checksum.
Keys = Sequence[bytes]

DONE_ID = "done"
MAX_TASK_ID_LENGTH = 16_384
_LAST_SECOND = 253_402_214_400  # in the year 9999
_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class TaskPayload(NamedTuple):
    """What a task's id says about the task, with the ids that events use.

    Its JSON is the body of the task's id.
    """

    kind: TaskKind | None  # None for a question that the caller chose
    course: str
    concepts: tuple[str, ...]
    problem: str | None
    step: int | None
    opens_exam: str | None = None
    not_before: float = 0.0  # the time of the last event that the task depends on

    @property
    def step_key(self) -> str:
        return step_key(self.course, self.concepts, self.problem, self.step)

    def help_key(self, task_id: str) -> str:
        return help_key(self.step_key, self.kind, self.step is not None, task_id)


def write_task_id(
    learner: str, attempt: str, payload: TaskPayload, keys: Keys, draw: str = ""
) -> str:
    """Make a task's id. `draw` starts with ~, and says which variant of a template is asked."""
    body = f"{attempt}.{_encoded(payload)}{draw}"
    return f"{body}.{_signature(learner, body, keys[0] if keys else b'')}"


def read_task_id(learner: str, task: object, keys: Keys) -> TaskPayload:
    if type(task) is not str:
        raise InputError(f"task must be a task's id (task.id), not {type(task).__name__}.")
    body, _, signature = task.rpartition(".")
    try:
        expected = (_signature(learner, body, key) for key in keys or [b""])
        if len(task) <= MAX_TASK_ID_LENGTH and any(
            hmac.compare_digest(signature, one) for one in expected
        ):
            return _decoded(body.partition(".")[2].partition("~")[0])
    except (ValueError, TypeError, RecursionError):
        pass
    if task == DONE_ID:
        raise InputError("A 'done' task asks nothing, so there is nothing to record or show.")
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


def _encoded(payload: TaskPayload) -> str:
    fields = payload if payload.not_before else payload[:-1]
    text = _compact(fields)
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@lru_cache(maxsize=4096)
def _decoded(text: str) -> TaskPayload:
    kind, course, concepts, *rest = json.loads(base64.urlsafe_b64decode(text + "==").decode())
    payload = TaskPayload(TaskKind(kind), course, tuple(concepts), *rest)
    optional = (name for name in (payload.problem, payload.opens_exam) if name is not None)
    names, step = (course, *concepts, *optional), payload.step
    sound = (
        payload.kind is not TaskKind.DONE
        and concepts
        and all(isinstance(name, str) and name and "\x00" not in name for name in names)
        and (step is None or (type(step) is int and 0 <= step < 2**31))
        and 0 <= payload.not_before < _LAST_SECOND
    )
    if not sound or _encoded(payload) != text:
        raise ValueError(text)
    return payload
