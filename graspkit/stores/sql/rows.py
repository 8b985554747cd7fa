"""An event as a row of the events table, and back."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from graspkit.errors import StoreError
from graspkit.events import types as events
from graspkit.events.assistance import Assistance
from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import EVENT_VERSION, Event, EventType, TaskKind
from graspkit.stores.failures import StoreVersionError

Row = Sequence[Any]
LEARNER, NUMBER, STAMP, OPENS, ID = 0, 1, 2, 3, 6
#: What decoding a damaged value raises.
UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# Calling an enum, or asking for a member's value, takes ten times as long as these look-ups.
_TYPES = {member.value: member for member in EventType}
_KINDS = {member.value: member for member in TaskKind}
_LEVELS = {member.value: member for member in Assistance}
_TEXT = {member: text for names in (_TYPES, _KINDS, _LEVELS) for text, member in names.items()}
_DETAILS: dict[str, type[events.Detail]] = {
    EventType.VOID: events.Void,
    EventType.DIAGNOSTIC_START: events.DiagnosticStart,
    EventType.DIAGNOSTIC_RESULT: events.DiagnosticResult,
    EventType.EXAM_START: events.ExamStart,
    EventType.EXAM_RESULT: events.ExamResult,
}


def opportunity_digest(event: Event) -> bytes | None:
    """The event's `opportunity_key`, short enough to index however long the key is."""
    key = opportunity_key(event)
    return None if key is None else blake2b(key.encode(), digest_size=16).digest()


def to_row(event: Event, number: int, stamp: int, opens: bytes | None) -> Row:
    (
        event_type, event_id, learner, course, at, arrived_at, at_given, concepts, problem, step,
        task, kind, opportunity, correct, assistance, detail, version,
    ) = event  # fmt: skip
    return (
        learner, number, stamp, opens, version, _TEXT[event_type], event_id, course,
        (at - _EPOCH) // _MICROSECOND, (arrived_at - _EPOCH) // _MICROSECOND, at_given,
        _dump_names(concepts), problem, step, task, kind and _TEXT[kind],
        None if task else opportunity, correct, assistance and _TEXT[assistance],
        detail and detail.to_json(),
    )  # fmt: skip


def to_event(row: Row) -> Event:
    (
        learner, _, _, _, version, event_type, event_id, course, at, arrived_at, at_given,
        concepts, problem, step, task, kind, opportunity, correct, assistance, detail,
    ) = row  # fmt: skip
    try:
        if version > EVENT_VERSION:
            raise StoreVersionError(
                f"The event {event_id!r} has format version {version}, and this graspkit reads "
                f"{EVENT_VERSION}. Upgrade graspkit."
            )
        return Event(
            _TYPES[event_type], event_id, learner, course,
            _EPOCH + _MICROSECOND * at, _EPOCH + _MICROSECOND * arrived_at, at_given,
            _load_names(concepts), problem, step, task, kind and _KINDS[kind], task or opportunity,
            correct, assistance and _LEVELS[assistance],
            detail and _load_detail(event_type, detail), version,
        )  # fmt: skip
    except UNREADABLE as error:
        raise StoreError(
            f"The stored event {event_id!r} of {learner!r} is damaged ({error!r:.80}). "
            "Restore its row from a backup."
        ) from error


def is_repeat(row: Row, event: Event) -> bool:
    """Whether an earlier event belongs to the same opportunity."""
    return event.opportunity is not None and row[OPENS] is None


@lru_cache(maxsize=16384)
def _dump_names(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=16384)
def _load_names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _load_detail(event_type: str, text: str) -> events.Detail:
    fields: dict[str, Any] = {
        name: tuple(value) if type(value) is list else value
        for name, value in json.loads(text).items()
    }
    return _DETAILS[event_type](**fields)
