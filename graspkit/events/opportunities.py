"""From a log to what counts: voids taken out, tries summed, and all in order of time."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from graspkit.events.assistance import after_failed_try
from graspkit.events.types import Event, Void


def opportunity_key(event: Event) -> str | None:
    """What the tries of one opportunity share. None for an event that stands alone."""
    if event.opportunity is None or event.task is not None:
        return event.opportunity
    # A caller's key holds per set of concepts, so reusing one elsewhere loses no evidence.
    return "\x1f".join((event.opportunity, event.course, *sorted(event.concepts)))


def summed(tries: Sequence[Event]) -> Event:
    """Tries, in order of time, as one answer.

    It is dated when they began and marked as they ended, with the most help that any had, and no
    less than `retry`. A right try ends them.
    """
    total = tries[0]
    for later in tries[1:]:
        if total.correct:
            break
        assert total.assistance is not None and later.assistance is not None
        level = after_failed_try(total.assistance, later.assistance)
        total = total._replace(correct=later.correct, assistance=level)
    return total


def voided_ids(events: Iterable[Event]) -> set[str]:
    return {event.detail.target for event in events if type(event.detail) is Void}


def grouped(events: Sequence[Event]) -> list[list[Event]]:
    """One learner's standing events in order of time, each opportunity's tries together.

    `events` is in order of arrival, which breaks ties.
    """
    voided = voided_ids(events)
    groups: list[list[Event]] = []
    by_key: dict[str, list[Event]] = {}
    for event in sorted(events, key=attrgetter("at")):
        if type(event.detail) is Void or event.id in voided:
            continue
        key = opportunity_key(event)
        if key in by_key:
            by_key[key].append(event)
            continue
        groups.append([event])
        if key is not None:
            by_key[key] = groups[-1]
    return groups


def effective(events: Sequence[Event]) -> list[Event]:
    """One learner's events, given in order of arrival, as they count: one per opportunity."""
    return [summed(tries) for tries in grouped(events)]
