"""An event as a row of the events table, and back."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from graspkit.errors import StoreError
from graspkit.events import codec
from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.stores.failures import StoreVersionError

Row = Sequence[Any]
LEARNER, NUMBER, STAMP, OPENS, ID = 0, 1, 2, 3, 6
#: What decoding a damaged value raises.
UNREADABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def opportunity_digest(event: Event) -> bytes | None:
    """The event's `opportunity_key`, short enough to index however long the key is."""
    key = opportunity_key(event)
    return None if key is None else blake2b(key.encode(), digest_size=16).digest()


def to_row(event: Event, number: int, stamp: int, opens: bytes | None) -> Row:
    learner, *others = codec.to_row(event)
    return (learner, number, stamp, opens, *others)


def to_event(row: Row) -> Event:
    try:
        return codec.from_row((row[LEARNER], *row[OPENS + 1 :]))
    except codec.NewerFormatError as error:
        raise StoreVersionError(str(error)) from None
    except UNREADABLE as error:
        raise StoreError(
            f"The stored event {row[ID]!r} of {row[LEARNER]!r} is damaged ({error!r:.80}). "
            "Restore its row from a backup."
        ) from error


def is_repeat(row: Row, event: Event) -> bool:
    """Whether an earlier event belongs to the same opportunity."""
    return event.opportunity is not None and row[OPENS] is None
