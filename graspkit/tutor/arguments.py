"""Checks on what callers pass to a tutor. Each refusal names the argument and the mend."""

from collections.abc import Iterable
from datetime import UTC, datetime

from graspkit.errors import InputError, suggestion
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.types import MAX_CLOCK_SKEW, MAX_ID_LENGTH

Time = datetime | str

MAX_REASON_LENGTH = 10_000
LEVELS: dict[object, Assistance] = {level.value: level for level in ANSWER_LEVELS}


def checked_id(name: str, value: object, limit: int = MAX_ID_LENGTH) -> str:
    """Text that every store can keep and index."""
    if type(value) is str and value.isprintable() and 0 < len(value) <= limit:
        return value
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {type(value).__name__}: got {value!r:.60}.")
    if not 0 < len(value) <= limit:
        raise InputError(f"{name} must have 1 to {limit} characters, and has {len(value)}.")
    if any(char == "\x00" or "\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"{name} {value!r:.60} holds a NUL or a lone surrogate. Remove it.")
    return str.__str__(value)


def id_list(name: str, value: object) -> list[str]:
    """One id or several, each once."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [checked_id(name, value)]
    return list(dict.fromkeys(checked_id(name, item) for item in value))


def checked_time(name: str, value: object) -> datetime:
    """An aware datetime, or ISO 8601 text with an offset, in UTC."""
    if type(value) is datetime and value.tzinfo is UTC:
        return value
    example = "such as '2026-03-02T09:00:00Z'"
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{name} is not an ISO 8601 time, {example}: got {value!r:.60}.") from None
    if not isinstance(moment, datetime):
        raise InputError(f"{name} must be a datetime or ISO 8601 text, not {value!r:.60}.")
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
        raise InputError(f"{name} must be True or False, not {value!r:.60}.")
    return value


def checked_count(name: str, value: object, least: int) -> int:
    if type(value) is not int or not least <= value < 2**31:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r:.60}.")
    return value


def checked_level(value: object) -> Assistance:
    if isinstance(value, str) and value in LEVELS:
        return LEVELS[value]
    names = [level.value for level in ANSWER_LEVELS]
    if value is None:
        raise InputError(f"assistance is required. Say what help was used: one of {names}.")
    raise InputError(
        f"assistance must be one of {names}, not {value!r:.60}.{suggestion(str(value), names)}"
    )
