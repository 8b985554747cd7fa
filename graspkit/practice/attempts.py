"""A learner's attempts: which tasks were tried, and what help still waits for an answer.

An attempt is one go at one step: it is served, perhaps helped, tried, and closed. Its key has a
number and a slot, as in `3-9f2c…`. The slot identifies the step, and the number counts the earlier
attempts at it. A task's id begins with that key, so events on other steps do not change the id.

This module must agree with what the tutor has already told the learner, so it reads events in order
of arrival. A void does not undo an attempt: the step is served again with the next number.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import blake2b
from string import digits
from typing import NamedTuple

from graspkit.events.assistance import Assistance, most_help
from graspkit.events.opportunities import RETRY_WINDOW, attempt_key
from graspkit.events.types import GAVE_UP, TESTS, Answer, Event, Help, TaskKind, TaskSkip, Void

# An attempt can be tried again until this many others have been tried.
_KEPT_OPEN = 32


@dataclass(frozen=True, slots=True)
class GivenHelp:
    """A `Help` event. Times here are in seconds since 1970."""

    id: str
    step: str  # its `help_key`
    attempt: str
    at: float
    assistance: Assistance
    hints: int  # how many of the step's hints had been given, this one included
    carried_by: str | None = None  # the id of the first answer that recorded this help


class Tried(NamedTuple):
    """An attempt that was tried or skipped."""

    tries: int
    first_at: float
    last_at: float
    is_closed: bool  # it was answered rightly, given up or skipped
    assistance: Assistance = Assistance.NONE  # the most that any try had
    help: tuple[GivenHelp, ...] = ()  # the help that its tries recorded


class LastTask(NamedTuple):
    """The last task whose time came from a worker's clock, and not from the caller."""

    at: float
    concepts: tuple[str, ...]
    problem: str | None


@dataclass(slots=True)
class Attempts:
    """One learner's attempts. It holds nothing that depends on the course."""

    # for each slot, the number of its next attempt
    numbers: dict[str, int] = field(default_factory=dict)
    recent: dict[str, Tried] = field(default_factory=dict)  # by key, the oldest first
    waiting: dict[str, tuple[GivenHelp, ...]] = field(default_factory=dict)  # by `help_key`
    last_task: LastTask | None = None
    slow_by: float = 0.0  # seconds by which the learner's device was last found to be slow

    def next_key(self, slot: str) -> str:
        return f"{self.numbers.get(slot, 0)}-{slot}"

    def numbered_after(self, task_id: str) -> str:
        """Another learner's task id, with its attempt's number moved past all those here."""
        number, slot = _parts(task_id)
        if slot not in self.numbers:
            return task_id
        return f"{number + self.numbers[slot]}{task_id.lstrip(digits)}"

    def is_new(self, key: str) -> bool:
        """Whether an attempt has been neither tried nor skipped."""
        number, slot = _parts(key)
        return number >= self.numbers.get(slot, 0)

    def is_open(self, key: str, retries: int) -> bool:
        """Whether an attempt can still be answered, given the number of retries that are
        allowed.
        """
        if (tried := self.recent.get(key)) is None:
            return self.is_new(key)
        number, slot = _parts(key)
        is_latest = number + 1 >= self.numbers[slot]
        return is_latest and not tried.is_closed and tried.tries <= retries

    def before(self, key: str) -> Tried | None:
        """The attempt at the same step that came just before, if it is recent."""
        number, slot = _parts(key)
        return self.recent.get(f"{number - 1}-{slot}")

    def waiting_for(self, key: str | None, step: str) -> list[GivenHelp]:
        """The help that the next answer to a step must record.

        `key` names its attempt, if it has one.

        This is all help that no answer has recorded yet. It also includes the attempt's own help,
        even if an answer without a task has already recorded it.
        """
        waiting = self.waiting.get(step, ())
        return [help for help in waiting if help.carried_by is None or help.attempt == key]

    def hints_given(self, key: str, step: str) -> int:
        """How many hints were given in this attempt, or in an earlier one that was never
        answered.
        """
        carried = self.recent[key].help if key in self.recent else ()
        return max((help.hints for help in (*carried, *self.waiting_for(key, step))), default=0)

    def help_for(self, answer: Answer) -> list[GivenHelp]:
        """The help that an answer must record.

        An old answer that is synced late does not take help that belongs to a newer one.
        """
        if not self.waiting:
            return []
        key = answer.task and attempt_key(answer.task)
        waiting = self.waiting_for(key, help_key_of(answer))
        return [help for help in waiting if help.attempt == key or _may_follow(answer, help)]

    def is_late(self, help: Help) -> bool:
        """Whether this help may have been given before a try that is already stored."""
        key = attempt_key(help.task)
        return help.at_given and not self.is_new(key)

    def add(self, event: Event) -> None:
        """Apply the event that arrived last."""
        if isinstance(event, Answer | TaskSkip):
            carried = self._carry_help(event) if self.waiting and isinstance(event, Answer) else ()
            if event.task:
                self._try(event, attempt_key(event.task), carried)
        elif isinstance(event, Help):
            self._help(event)
        elif isinstance(event, Void):
            self._void(event.target)

    def _try(self, event: Answer | TaskSkip, key: str, carried: Sequence[GivenHelp]) -> None:
        at, (number, slot) = event.at.timestamp(), _parts(key)
        next_number = self.numbers.get(slot, 0)
        old = self.recent.pop(key, None) or Tried(0, at, at, is_closed=number < next_number)
        tries, level, ends = old.tries, old.assistance, True
        if isinstance(event, Answer):
            tries, level = tries + 1, most_help(level, event.assistance)
            ends = event.correct or event.response == GAVE_UP
        self.recent[key] = Tried(
            tries=tries,
            first_at=min(old.first_at, at),
            last_at=max(old.last_at, at),
            is_closed=old.is_closed or ends,
            assistance=level,
            help=(*old.help, *carried),
        )
        if len(self.recent) > _KEPT_OPEN:
            del self.recent[next(iter(self.recent))]
        self.numbers[slot] = max(next_number, number + 1)
        if not event.at_given:
            self.last_task = LastTask(at, event.concepts, event.problem)
            if event.stated_at:
                self.slow_by = (event.arrived_at - event.stated_at).total_seconds()

    def _help(self, event: Help) -> None:
        key, at = attempt_key(event.task), event.at.timestamp()
        if event.at_given and key in self.recent and at < self.recent[key].last_at:
            return  # it was given before that try, and `grouped` adds it there
        hints = 0 if event.hint is None else event.hint + 1
        self._wait(GivenHelp(event.id, help_key_of(event), key, at, event.assistance, hints))

    def _carry_help(self, answer: Answer) -> list[GivenHelp]:
        """Mark waiting help as recorded by this answer.

        The help keeps waiting if the answer was imported, or is dated hours earlier.
        """
        carried = []
        for help in self.help_for(answer):
            has_it = most_help(answer.assistance, help.assistance) is answer.assistance
            if has_it and _may_follow(answer, help):
                self._stop_waiting(help)
                carried.append(replace(help, carried_by=answer.id))
                if answer.task is None and self.is_new(help.attempt):
                    self._wait(carried[-1])
        return carried

    def _void(self, target: str) -> None:
        """Apply a void.

        Voided help stops waiting. If an answer is voided, its help waits for the next answer.
        """
        for help in [help for each in self.waiting.values() for help in each if help.id == target]:
            self._stop_waiting(help)
        for key, tried in list(self.recent.items()):
            kept = tuple(help for help in tried.help if help.id != target)
            self.recent[key] = tried._replace(help=kept)
            for help in kept:
                if help.carried_by == target:
                    self._wait(replace(help, carried_by=None))

    def _wait(self, help: GivenHelp) -> None:
        self.waiting[help.step] = (*self.waiting.get(help.step, ()), help)

    def _stop_waiting(self, help: GivenHelp) -> None:
        if rest := tuple(each for each in self.waiting.pop(help.step) if each is not help):
            self.waiting[help.step] = rest


def _may_follow(answer: Answer, help: GivenHelp) -> bool:
    latest = answer.at.timestamp() + RETRY_WINDOW.total_seconds()
    return not answer.at_given or help.at <= latest


@lru_cache(maxsize=65536)
def step_key(course: str, concepts: tuple[str, ...], problem: str | None, step: int | None) -> str:
    """A short name for a step. The app's own questions on the same concepts all share one name."""
    named = (course, concepts) if step is None else (course, problem, step)
    return blake2b(ascii(named).encode(), digest_size=8).hexdigest()


def help_key(step: str, kind: TaskKind | None, has_problem: bool, task_id: str | None) -> str:
    """The key under which help is stored. It depends on the step, and not on the task.

    The app's own questions in a test get a separate key. They are not the questions on which the
    learner had help during practice.
    """
    return attempt_key(task_id) if task_id and kind in TESTS and not has_problem else step


def help_key_of(event: Answer | Help) -> str:
    step = step_key(event.course, event.concepts, event.problem, event.step)
    return help_key(step, event.kind, event.step is not None, event.task)


def slot_of(step: str, kind: TaskKind, sitting: int) -> str:
    """The slot of a step.

    Tests have separate slots, so that a practice answer never counts as a try in a test.
    """
    if kind is TaskKind.EXAM:
        return f"{step}-{kind}-{sitting}"
    return f"{step}-{kind}" if kind in TESTS else step


def sitting_number(task_id: str) -> int | None:
    """Which of the learner's sittings an exam's task belongs to, counted from 1."""
    _, found, number = task_id.partition(".")[0].rpartition(f"-{TaskKind.EXAM}-")
    return int(number) if found and number.isdecimal() and len(number) < 19 else None


def _parts(key: str) -> tuple[int, str]:
    """Split an attempt's key into its number and its slot.

    Ids of event formats 1 and 2 have no slot. Their numbers only rise, so they can all share the
    empty slot.
    """
    number, _, slot = key.partition(".")[0].partition("-")
    return int(number) if number.isdecimal() and len(number) < 19 else 0, slot
