"""Moves one learner's events into another's log."""

from collections.abc import Callable, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any

import attrs

from graspkit.events.types import Event, EventType, ExamStart, Void, derived_event_id
from graspkit.practice.journal import Journal
from graspkit.tutor.results import BatchResult
from graspkit.tutor.writing import batch_result

# The fields in which an event names another by its id.
_REFERENCES = ("target", "sitting")


def take_over(
    journal: Journal, events: Sequence[Event], clock: Callable[[], datetime]
) -> BatchResult:
    """Append another learner's events as this learner's own, with their times as they were."""
    now, own_ids = clock(), {event.id for event in events}

    def free_id(old: str) -> str:
        """The same id, unless this learner has it already."""
        new = old
        while journal.find(new) or (new != old and new in own_ids):
            new = f"merged-{blake2b(new.encode(), digest_size=12).hexdigest()}"
        return new

    # Choose all new ids first, because an event may refer to one that arrived after it.
    named = {getattr(event, field, None) for event in events for field in _REFERENCES}
    ids = {old: free_id(old) for old in own_ids | named if old}
    for event in events:
        new_id = ids[event.id]
        if isinstance(event, Void) and ids[event.target] != event.target:
            # A void's id is computed from its target's id, so that a second void of the same event
            # is noticed.
            new_id = free_id(derived_event_id(EventType.VOID, ids[event.target]))
        references: dict[str, Any] = {
            f: ids[old] for f in _REFERENCES if (old := getattr(event, f, None))
        }
        journal.append(attrs.evolve(event, learner=journal.learner, id=new_id, **references))
    if any(isinstance(event, ExamStart) for event in events):
        journal.fold.assessor.marker.correct(journal, now)
    return batch_result(journal, len(events), 0, now)
