"""A learner's attempts: which tasks were tried, and what help still waits for an answer.

An attempt is one go at one step: it is served, perhaps helped, tried, and closed. Its key is its
number and its slot, as in `3-9f2c…`. The slot stands for the step, and the number counts the
earlier attempts at it. A task's id begins with that key, so no other event changes the id.

This follows what the tutor has told the learner, so events are taken in order of arrival. A void
takes no attempt back: the step is served again under the next number.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from graspkit.events.assistance import Assistance, most_help
from graspkit.events.opportunities import RETRY_WINDOW, attempt_key
from graspkit.events.types import GAVE_UP, TESTS, Answer, Event, Help, TaskKind, TaskSkip, Void

# An attempt can be tried again until this many others have been tried.
_KEPT_OPEN = 32


@dataclass(frozen=True, slots=True)
class Tried:
    """An attempt that was tried or skipped. Times are in seconds since 1970."""

    tries: int
    first_at: float
    last_at: float
    assistance: Assistance  # the most that any try had
    hints: int  # how many had been given by the last try
    is_closed: bool  # it was answered rightly, given up or skipped


@dataclass(frozen=True, slots=True)
class WaitingHelp:
    """Help that no answer has carried yet."""

    id: str  # of its event
    at: float
    assistance: Assistance
    hints: int  # how many of the step's hints had been given, this one included


@dataclass(frozen=True, slots=True)
class LastTask:
    """What the last task dated by a worker's clock was about."""

    at: float
    concepts: tuple[str, ...]
    problem: str | None


@dataclass(slots=True)
class Attempts:
    """One learner's attempts. It holds nothing that depends on the course."""

    numbers: dict[str, int] = field(default_factory=dict)  # by slot: that of its next attempt
    recent: dict[str, Tried] = field(default_factory=dict)  # by key, the oldest first
    waiting: dict[str, tuple[WaitingHelp, ...]] = field(default_factory=dict)  # by `help_key`
    last_task: LastTask | None = None
    slow_by: float = 0.0  # seconds by which the learner's device was last found to be slow

    def next_key(self, slot: str) -> str:
        return f"{self.numbers.get(slot, 0)}-{slot}"

    def is_new(self, key: str) -> bool:
        """Whether an attempt has been neither tried nor skipped."""
        number, slot = _parts(key)
        return number >= self.numbers.get(slot, 0)

    def is_open(self, key: str, retries: int) -> bool:
        """Whether an attempt may be answered, where a miss allows so many more tries."""
        if (tried := self.recent.get(key)) is None:
            return self.is_new(key)
        number, slot = _parts(key)
        is_latest = number + 1 >= self.numbers[slot]
        return is_latest and not tried.is_closed and tried.tries <= retries

    def before(self, key: str) -> Tried | None:
        """The attempt at the same step that came just before, if it is recent."""
        number, slot = _parts(key)
        return self.recent.get(f"{number - 1}-{slot}")

    def hints_given(self, key: str, help_key: str) -> int:
        """Those given in this attempt, or in an earlier one that no answer followed."""
        tried = self.recent.get(key)
        counts = [help.hints for help in self.waiting.get(help_key, ())]
        return max([tried.hints if tried else 0, *counts])

    def help_for(self, answer: Answer) -> list[WaitingHelp]:
        """The help that an answer must carry. One dated hours earlier cannot have had it."""
        waiting = self.waiting.get(help_key_of(answer), ()) if self.waiting else ()
        latest = answer.at.timestamp() + RETRY_WINDOW.total_seconds()
        return [help for help in waiting if not answer.at_given or help.at <= latest]

    def is_late(self, help: Help) -> bool:
        """Whether help may belong before a try that is stored already."""
        key = attempt_key(help.task)
        return help.at_given and not self.is_new(key)

    def add(self, event: Event) -> None:
        """Take in the event that arrived last."""
        if isinstance(event, Answer | TaskSkip):
            if event.task:
                self._try(event, attempt_key(event.task))
            if self.waiting and isinstance(event, Answer):
                self._carry_help(event)
        elif isinstance(event, Help):
            self._help(event)
        elif isinstance(event, Void):
            for step in list(self.waiting):
                self._keep_waiting(step, [h for h in self.waiting[step] if h.id != event.target])

    def _try(self, event: Answer | TaskSkip, key: str) -> None:
        at, (number, slot) = event.at.timestamp(), _parts(key)
        is_open = self.is_open(key, retries=2**31)
        hints = self.hints_given(key, help_key_of(event)) if self.waiting else 0
        old = self.recent.pop(key, None) or Tried(0, at, at, Assistance.NONE, 0, not is_open)
        is_answer = isinstance(event, Answer)
        ends = not isinstance(event, Answer) or event.correct or event.response == GAVE_UP
        self.recent[key] = Tried(
            tries=old.tries + is_answer,
            first_at=min(old.first_at, at),
            last_at=max(old.last_at, at),
            assistance=most_help(old.assistance, event.assistance) if is_answer else old.assistance,
            hints=max(old.hints, hints),
            is_closed=old.is_closed or ends,
        )
        if len(self.recent) > _KEPT_OPEN:
            del self.recent[next(iter(self.recent))]
        self.numbers[slot] = max(self.numbers.get(slot, 0), number + 1)
        if not event.at_given:
            self.last_task = LastTask(at, event.concepts, event.problem)
            if event.stated_at:
                self.slow_by = (event.arrived_at - event.stated_at).total_seconds()

    def _help(self, help: Help) -> None:
        at, tried = help.at.timestamp(), self.recent.get(attempt_key(help.task))
        if help.at_given and tried and at < tried.last_at:
            return  # it was given before that try, and `grouped` adds it there
        step, hints = help_key_of(help), 0 if help.hint is None else help.hint + 1
        waiting = WaitingHelp(help.id, at, help.assistance, hints)
        self.waiting[step] = (*self.waiting.get(step, ()), waiting)

    def _carry_help(self, answer: Answer) -> None:
        """An imported answer may lack the help that waits here. That help goes on waiting."""
        level, step = answer.assistance, help_key_of(answer)
        carried = [h for h in self.help_for(answer) if most_help(level, h.assistance) is level]
        if carried:
            self._keep_waiting(step, [help for help in self.waiting[step] if help not in carried])

    def _keep_waiting(self, step: str, rest: Sequence[WaitingHelp]) -> None:
        if rest:
            self.waiting[step] = tuple(rest)
        else:
            del self.waiting[step]


@lru_cache(maxsize=65536)
def step_key(course: str, concepts: tuple[str, ...], problem: str | None, step: int | None) -> str:
    """A short name for a step. All of a vendor's own questions on some concepts share one."""
    named = (course, concepts) if step is None else (course, problem, step)
    return blake2b(ascii(named).encode(), digest_size=8).hexdigest()


def help_key(step: str, is_own_test_question: bool, task_id: str) -> str:
    """What help is filed under: its step, whatever task that is served in.

    A vendor's question in a test is not the one that was helped in practice, so it stands apart.
    """
    return attempt_key(task_id) if is_own_test_question else step


def help_key_of(event: Answer | TaskSkip | Help) -> str:
    step = step_key(event.course, event.concepts, event.problem, event.step)
    if event.task is None:
        return step
    return help_key(step, event.step is None and event.kind in TESTS, event.task)


def slot_of(step: str, kind: TaskKind, sitting: int) -> str:
    """Tests have slots of their own, so that practice at a step is never a try in a test."""
    if kind is TaskKind.EXAM:
        return f"{step}-{kind}-{sitting}"
    return f"{step}-{kind}" if kind in TESTS else step


def sitting_number(task_id: str) -> int | None:
    """Which of the learner's sittings an exam's task belongs to, counted from 1."""
    _, found, number = task_id.partition(".")[0].rpartition(f"-{TaskKind.EXAM}-")
    return int(number) if found and number.isdecimal() and len(number) < 19 else None


def _parts(key: str) -> tuple[int, str]:
    """The ids of format versions 1 and 2 have rising numbers, and so can share the empty slot."""
    number, _, slot = key.partition(".")[0].partition("-")
    return int(number) if number.isdecimal() and len(number) < 19 else 0, slot
