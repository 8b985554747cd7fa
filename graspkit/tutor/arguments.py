"""Checks on what callers pass to a tutor. Each refusal names the argument and the mend."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import compress
from typing import Any
from uuid import UUID

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.indexes import NO_OFFERS, ConceptSet, OfferSet
from graspkit.course.model import Problem
from graspkit.errors import ConflictError, InputError, suggestion
from graspkit.events.assistance import ANSWER_LEVELS, HELP_LEVELS, Assistance
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    MAX_DURATION,
    MAX_ID_LENGTH,
    Answer,
    Event,
    EventType,
    Help,
    TaskSkip,
    Void,
    checked_meta,
)
from graspkit.practice.request import Request
from graspkit.practice.task_ids import Keys, Ticket, read_task_id

Person = str | int | UUID
Secret = str | bytes | Sequence[str | bytes]
Time = datetime | str
Goal = str | Iterable[str]
Exclude = str | Iterable[str] | Callable[[Problem], object]

MAX_REASON_LENGTH = 10_000
LEVELS: dict[object, Assistance] = {level.value: level for level in ANSWER_LEVELS}


@attrs.define
class Submission:
    """The arguments of `record`, `record_help` or `skip`, as yet unchecked."""

    type: EventType = EventType.ANSWER
    task: str | None = None
    concept: str | Sequence[str] | None = None
    problem: str | None = None
    step: int | None = None
    variant: str | None = None
    difficulty: float | None = None
    guess: float | None = None
    opportunity: str | None = None
    correct: bool | None = None
    assistance: str | None = None
    score: float | None = None
    duration: float | None = None
    meta: Mapping[str, Any] | None = None
    event_id: str | None = None
    at: Time | None = None
    reason: str | None = None
    # Only `submit` and `hint` set these.
    response: str | None = None
    is_secret: bool = False
    hint: int | None = None


# By the `type` of a batch's row: the call that it stands for, its event, and its keys.
_ANY_ROW = {"type", "learner", "task", "event_id", "at"}
_ANSWER_ROW = {
    *("concept", "problem", "step", "variant", "difficulty", "guess", "opportunity"),
    *("correct", "assistance", "score", "duration", "meta"),
}
_ROWS = {
    "answer": ("record", EventType.ANSWER, _ANY_ROW | _ANSWER_ROW),
    "help": ("record_help", EventType.HELP, _ANY_ROW | {"assistance"}),
    "skip": ("skip", EventType.TASK_SKIP, _ANY_ROW | {"reason"}),
}


def checked_id(name: str, value: object, limit: int = MAX_ID_LENGTH) -> str:
    """Text that every store can keep and index."""
    if type(value) is str and value.isprintable() and 0 < len(value) <= limit:
        return value
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {type(value).__name__}: got {_shown(value)}.")
    if not 0 < len(value) <= limit:
        raise InputError(f"{name} must have 1 to {limit} characters, and has {len(value)}.")
    if any(char == "\x00" or "\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"{name} {_shown(value)} holds a NUL or a lone surrogate. Remove it.")
    return str.__str__(value)


def person_id(name: str, value: object) -> str:
    """A whole number or a UUID, as a table of users has, stands for its text."""
    is_key = isinstance(value, UUID) or (type(value) is int and value.bit_length() <= 128)
    if not (is_key or isinstance(value, str)):
        raise InputError(
            f"{name} must be text, a whole number or a UUID, such as a user's primary key, "
            f"not {type(value).__name__}."
        )
    return checked_id(name, str(value) if is_key else value)


def id_list(
    name: str, value: object, check: Callable[[str, object], str] = checked_id
) -> list[str]:
    """One id or several, each once."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [check(name, value)]
    return list(dict.fromkeys(check(name, item) for item in value))


def checked_keys(secret: object) -> Keys:
    """The error never shows the value."""
    given = secret if isinstance(secret, list | tuple) else [secret]
    if not given or not all(isinstance(one, str | bytes) and one for one in given):
        raise InputError("secret must be text or bytes that is not empty, or a list of such.")
    return [
        one if isinstance(one, bytes) else str(one).encode(errors="surrogatepass") for one in given
    ]


def checked_cursor(name: str, value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**63:
        raise InputError(f"{name} must be a cursor that transitions() gave, not {_shown(value)}.")
    return value


def checked_time(name: str, value: object) -> datetime:
    """An aware datetime, or ISO 8601 text with an offset, in UTC."""
    if type(value) is datetime and value.tzinfo is UTC:
        return value
    example = "such as '2026-03-02T09:00:00Z'"
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(
            f"{name} is not an ISO 8601 time, {example}: got {_shown(value)}."
        ) from None
    if not isinstance(moment, datetime):
        raise InputError(f"{name} must be a datetime or ISO 8601 text, not {_shown(value)}.")
    if moment.utcoffset() is None:
        raise InputError(f"{name} has no UTC offset: got {value!s}. Give one, {example}.")
    try:
        moment = moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"{name} is out of range: got {value!s}.") from None
    # A subclass, such as pandas', may hold nanoseconds that no store would keep.
    return datetime.combine(moment.date(), moment.timetz())


def past_time(at: object, now: datetime) -> datetime:
    """The time of something that has happened."""
    moment = checked_time("at", at)
    if moment > now and moment - now > MAX_CLOCK_SKEW:
        raise InputError(
            f"at ({moment.isoformat()}) is more than five minutes ahead of the clock "
            f"({now.isoformat()}). Mend the time; a demo or test can pass clock= to the Tutor."
        )
    return moment


def checked_flag(name: str, value: object) -> bool:
    if type(value) is not bool:
        raise InputError(f"{name} must be True or False, not {_shown(value)}.")
    return value


def checked_count(name: str, value: object, least: int) -> int:
    if type(value) is not int or not least <= value < 2**31:
        raise InputError(f"{name} must be a whole number, {least} or more, not {_shown(value)}.")
    return value


def checked_share(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a share from 0 to 1, not {_shown(value)}.")
    return float(value)


def checked_duration(value: object) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 <= value <= MAX_DURATION
    ):
        raise InputError(f"duration must be seconds, from 0 to a year, not {_shown(value)}.")
    return float(value)


def checked_difficulty(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 1 <= value <= 5:
        raise InputError(f"difficulty must be from 1 (easy) to 5 (hard), not {_shown(value)}.")
    return float(value)


def checked_guess(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1:
        raise InputError(
            "guess must be the chance that a blind guess is right, from 0 to below 1, such as "
            f"0.25 for four options, not {_shown(value)}."
        )
    return float(value)


def request(catalog: Catalog, goal: Goal | None, exclude: Exclude | None = None) -> Request:
    concepts = None if goal is None else ConceptSet.of(catalog.goal_concepts(goal))
    return Request(concepts, _excluded(catalog, exclude))


def _excluded(catalog: Catalog, exclude: Exclude | None) -> OfferSet:
    if exclude is None:
        return NO_OFFERS
    if callable(exclude):
        return OfferSet.of(compress(catalog.problem_at.values(), map(exclude, catalog.problems)))
    names = exclude if isinstance(exclude, Iterable) and not isinstance(exclude, str) else [exclude]
    return OfferSet.of(map(catalog.problem_number, names))


def checked_reason(value: object) -> str | None:
    return None if value is None else checked_id("reason", value, MAX_REASON_LENGTH)


def checked_level(value: object) -> Assistance:
    if isinstance(value, str) and value in LEVELS:
        return LEVELS[value]
    names = [level.value for level in ANSWER_LEVELS]
    if value is None:
        raise InputError(f"assistance is required. Say what help was used: one of {names}.")
    hint = suggestion(value[:60], names) if isinstance(value, str) else ""
    raise InputError(f"assistance must be one of {names}, not {_shown(value)}.{hint}")


def checked_help_level(value: object) -> Assistance:
    if not (isinstance(value, str) and value in HELP_LEVELS):
        names = [level.value for level in HELP_LEVELS]
        raise InputError(f"The assistance of help must be one of {names}, not {_shown(value)}.")
    return LEVELS[value]


def batch_row(answer: object) -> tuple[str, Submission]:
    """One row of `record_many`, with all that is needed to look it up and sort it checked."""
    if not isinstance(answer, Mapping):
        raise InputError(f"Give the arguments of record() as a mapping, not {_shown(answer)}.")
    kind = answer.get("type", "answer")
    if not (isinstance(kind, str) and kind in _ROWS):
        raise InputError(f"type must be one of {list(_ROWS)}, not {_shown(kind)}.")
    call, event_type, keys = _ROWS[kind]
    if not answer.keys() <= keys:
        unknown = str(next(key for key in answer if key not in keys))[:60]
        raise InputError(f"{call}() has no argument {unknown!r}.{suggestion(unknown, keys)}")
    fields = {**answer, "type": event_type}
    learner = person_id("learner", fields.pop("learner", None))
    given = Submission(**fields)
    if given.event_id is not None:
        checked_id("event_id", given.event_id)
    if given.at is not None:
        given.at = checked_time("at", given.at)
    return learner, given


class Tickets:
    """Works out what a caller says was asked: a task, or concepts and a problem of their choice."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._on_concept = cache(lambda name: self.chosen(name, None, None))

    def of(self, learner: str, given: Submission, keys: Keys) -> tuple[Ticket, str | None]:
        """What was asked, and the key that its tries share."""
        if given.task is not None or given.type is not EventType.ANSWER:
            if (given.concept, given.step, given.opportunity) != (None,) * 3:
                raise InputError(
                    "A task already names its concepts, step and opportunity. "
                    "Pass task= alone, or leave it out and pass those."
                )
            ticket = self.of_task(learner, given.task, keys)
            if given.problem is not None and ticket.problem is None:
                checked_id("problem", given.problem)
            elif given.problem is not None:
                raise InputError(
                    f"This task asks the course's problem {ticket.problem!r}. Pass problem= only "
                    "beside a task that has none, for a question of your own."
                )
            return ticket, given.task
        key = None if given.opportunity is None else checked_id("opportunity", given.opportunity)
        if type(given.concept) is str and given.problem is None and given.step is None:
            return self._on_concept(given.concept), key
        return self.chosen(given.concept, given.problem, given.step), key

    def of_task(self, learner: str, task: object, keys: Keys) -> Ticket:
        ticket = read_task_id(learner, task, keys)
        if ticket.course not in self._catalog.courses:
            raise InputError(
                f"The task is from the course {ticket.course!r:.60}, and this tutor teaches "
                f"{self._catalog.course.id!r}. Record it with that course's tutor."
            )
        return ticket

    def chosen(self, concept: object, problem: object, step: object) -> Ticket:
        """What a caller who does their own sequencing says was asked."""
        catalog = self._catalog
        item = None if problem is None else checked_id("problem", problem)
        index = None if step is None else checked_count("step", step, 0)
        known = catalog.course.problems.get(item) if item else None
        if known and (index or 0) >= len(known.steps):
            raise InputError(
                f"The problem {known.id!r} has no step {index}: its last is {len(known.steps) - 1}."
            )
        if known and index is None and len(known.steps) == 1:
            index = 0
        if concept is None and item:
            known = catalog.problems[catalog.problem_number(item)]
            if index is None:
                raise InputError(f"The problem {item!r} has several steps. Say which, with step=.")
            concept = known.steps[index].concepts
        names = [] if concept is None else id_list("concept", concept)
        if not names:
            raise InputError("Say what was asked: pass task=, or concept= with one id or a list.")
        owners = [catalog.concepts[catalog.concept_number(name)].course for name in names]
        course = known.course if known else min(owners)
        # A former id is stored as given, so that workers still on the old course can read it.
        stored = tuple(
            name.removeprefix(catalog.public_id(owner, "")) if owner == course else f":{name}"
            for name, owner in zip(names, owners, strict=True)
        )
        return Ticket(None, course, stored, known.local_id if known else item, index)

    def require_same(self, stored: Event, given: Submission) -> None:
        """Compare what the caller supplied with the event that has the same id."""
        same = {
            "type": stored.type is given.type,
            "course": stored.course in self._catalog.courses,
            "task": given.task == stored.task,
        }
        if isinstance(stored, Answer) and given.type is EventType.ANSWER:
            same |= self._compared(stored, given)
        elif isinstance(stored, Help):
            same["assistance"] = given.assistance == stored.assistance
        elif isinstance(stored, TaskSkip):
            same["reason"] = given.reason == stored.reason
        require_same(stored, same, given.at)

    def _compared(self, stored: Answer, given: Submission) -> dict[str, bool]:
        own = stored.task is None
        named = stored.problem if own or stored.step is None else None
        # The course fills in what the caller leaves out about one of its own problems.
        _, problem = self._catalog.locate(stored.course, stored.concepts, stored.problem)
        is_of_course = problem is not None or stored.step is not None
        return {
            "concept": self._same_concepts(
                stored, given.concept, given.problem if own else given.task
            ),
            "problem": given.problem in self._spellings(stored, named),
            "step": (given.step or 0) == ((stored.step or 0) if own else 0),
            "variant": given.variant == stored.variant
            or (given.variant is None and is_of_course and not own),
            "difficulty": given.difficulty == stored.difficulty
            or (given.difficulty is None and is_of_course),
            "guess": given.guess == stored.guess or (given.guess is None and is_of_course),
            "opportunity": given.opportunity == (stored.opportunity if own else None),
            "correct": given.correct is stored.correct
            or (given.correct is None and given.score is not None),
            "score": given.score == stored.score,
            "duration": given.duration == stored.duration,
            "meta": (None if given.meta is None else checked_meta(given.meta)) == stored.meta,
            "assistance": given.assistance == (stored.stated_assistance or stored.assistance),
        }

    def _same_concepts(self, stored: Event, concept: object, implied_by: object) -> bool:
        if concept is None:
            return implied_by is not None
        many = isinstance(concept, Iterable) and not isinstance(concept, str)
        names = list(concept) if many else [concept]  # type: ignore[call-overload]
        spellings = [self._spellings(stored, name) for name in stored.concepts]
        return all(any(name in each for each in spellings) for name in names) and all(
            any(name in each for name in names) for each in spellings
        )

    def _spellings(self, stored: Event, name: str | None) -> list[str | None]:
        """The ids by which a caller may mean what an event names, also after a course change."""
        if name is None:
            return [None]
        catalog = self._catalog
        renamed = catalog.find(catalog.concept_at, stored.course, name)
        current = [] if renamed is None else [catalog.concepts[renamed].id]
        return [name, name.removeprefix(":"), f"{stored.course}:{name}", *current]


def require_same(stored: Event, same: dict[str, bool], at: object) -> None:
    """Refuse a resent id unless every comparison holds. A time the clock filled in is not one."""
    if at is not None and (stored.at_given or stored.stated_at):
        same = {**same, "at": checked_time("at", at) == (stored.stated_at or stored.at)}
    if differing := [name for name, equal in same.items() if not equal]:
        raise ConflictError(
            f"The learner {stored.learner!r} already has an event {stored.id!r}, which differs "
            f"in: {', '.join(differing)}. Send the same content again, or use a new event id."
        )


def require_same_event(stored: Event, sent: Event) -> None:
    """As `require_same`, for a whole event. Two voids of one target may give other reasons."""
    ignored = {"at", "at_given", "stated_at", "arrived_at", "version"}
    ignored |= {"reason"} if isinstance(sent, Void) else set()
    names = sorted({"type", *attrs.fields_dict(type(sent))} - ignored)
    same = {name: getattr(stored, name, None) == getattr(sent, name) for name in names}
    require_same(stored, same, sent.stated_at or (sent.at if sent.at_given else None))


def _shown(value: object) -> str:
    try:
        return f"{value!r:.60}"
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "so long a number"
