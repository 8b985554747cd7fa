"""From a log to what counts: voids taken out, tries summed, and all in order of time."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import attrgetter

import attrs

from graspkit.events.assistance import after_failed_try
from graspkit.events.types import Answer, Event, Void


def opportunity_key(event: Event) -> str | None:
    """What the tries of one opportunity share. None for an event that stands alone."""
    if not isinstance(event, Answer):
        return None
    if event.opportunity is None or event.task is not None:
        return event.opportunity
    # A caller's key holds per set of concepts, so reusing one elsewhere loses no evidence.
    return "\x1f".join((event.opportunity, event.course, *sorted(event.concepts)))


def tried_again(so_far: Event, later: Event) -> Event:
    """An opportunity after one more try. A right try ends it.

    It is dated when it began and marked as it ended, with the most help that any try had, and no
    less than `retry`.
    """
    assert isinstance(so_far, Answer)
    if so_far.correct:
        return so_far
    level = after_failed_try(so_far.assistance, later.assistance)
    durations = [each.duration for each in (so_far, later) if each.duration is not None]
    duration = sum(durations) if durations else None
    return attrs.evolve(
        so_far, correct=later.correct, score=later.score, duration=duration, assistance=level
    )


def summed(tries: Sequence[Event]) -> Event:
    """Tries, in order of time, as one answer."""
    return reduce(tried_again, tries)


def voided_ids(events: Iterable[Event]) -> set[str]:
    return {event.target for event in events if isinstance(event, Void)}


def grouped(events: Sequence[Event]) -> list[list[Event]]:
    """One learner's standing events in order of time, each opportunity's tries together.

    `events` is in order of arrival, which breaks ties.
    """
    voided = voided_ids(events)
    groups: list[list[Event]] = []
    by_key: dict[str, list[Event]] = {}
    for event in sorted(events, key=attrgetter("at")):
        if isinstance(event, Void) or event.id in voided:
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
