"""Checks on what callers pass to a tutor. Each refusal names the argument and how to fix it."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import compress
from uuid import UUID

from graspkit.course.catalog import Catalog
from graspkit.course.indexes import NO_OFFERS, ConceptSet, OfferSet
from graspkit.course.model import Problem
from graspkit.errors import InputError
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    MAX_ID_LENGTH,
)
from graspkit.practice.request import Request
from graspkit.practice.task_ids import Keys

Person = str | int | UUID
Secret = str | bytes | Sequence[str | bytes]
Time = datetime | str
Goal = str | Iterable[str]
Exclude = str | Iterable[str] | Callable[[Problem], object]


def checked_id(name: str, value: object, limit: int = MAX_ID_LENGTH) -> str:
    """Check that an id is text that every store can keep and index."""
    if type(value) is str and value.isprintable() and 0 < len(value) <= limit:
        return value
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {type(value).__name__}: got {shown(value)}.")
    if not 0 < len(value) <= limit:
        raise InputError(f"{name} must have 1 to {limit} characters, and has {len(value)}.")
    if any(char == "\x00" or "\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"{name} {shown(value)} holds a NUL or a lone surrogate. Remove it.")
    return str.__str__(value)


def person_id(name: str, value: object) -> str:
    """Check a person's id.

    A whole number or a UUID, such as a primary key, is converted to text.
    """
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
    """Check one id or several, and return them without repeats."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [check(name, value)]
    return list(dict.fromkeys(check(name, item) for item in value))


def checked_keys(secret: object) -> Keys:
    """Check the secrets that sign task ids. An error message never shows the value."""
    given = secret if isinstance(secret, list | tuple) else [secret]
    if not given or not all(isinstance(one, str | bytes) and one for one in given):
        raise InputError("secret must be text or bytes that is not empty, or a list of such.")
    return [
        one if isinstance(one, bytes) else str(one).encode(errors="surrogatepass") for one in given
    ]


def checked_cursor(name: str, value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**63:
        raise InputError(f"{name} must be a cursor that transitions() gave, not {shown(value)}.")
    return value


def checked_time(name: str, value: object) -> datetime:
    """Convert an aware datetime, or ISO 8601 text with an offset, to UTC."""
    if type(value) is datetime and value.tzinfo is UTC:
        return value
    example = "such as '2026-03-02T09:00:00Z'"
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(
            f"{name} is not an ISO 8601 time, {example}: got {shown(value)}."
        ) from None
    if not isinstance(moment, datetime):
        raise InputError(f"{name} must be a datetime or ISO 8601 text, not {shown(value)}.")
    if moment.utcoffset() is None:
        raise InputError(f"{name} has no UTC offset: got {value!s}. Give one, {example}.")
    try:
        moment = moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"{name} is out of range: got {value!s}.") from None
    # A subclass, such as pandas', may hold nanoseconds that no store would keep.
    return datetime.combine(moment.date(), moment.timetz())


def past_time(moment: datetime, now: datetime) -> datetime:
    """Check the time of something that has already happened."""
    if moment > now and moment - now > MAX_CLOCK_SKEW:
        raise InputError(
            f"at ({moment.isoformat()}) is more than five minutes ahead of the clock "
            f"({now.isoformat()}). Fix the time; a demo or test can pass clock= to the Tutor."
        )
    return moment


def checked_flag(name: str, value: object) -> bool:
    if type(value) is not bool:
        raise InputError(f"{name} must be True or False, not {shown(value)}.")
    return value


def checked_count(name: str, value: object, least: int) -> int:
    if type(value) is not int or not least <= value < 2**31:
        raise InputError(f"{name} must be a whole number, {least} or more, not {shown(value)}.")
    return value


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


def shown(value: object) -> str:
    """A value for a message, cut short."""
    try:
        return f"{value!r:.60}"
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "so long a number"
