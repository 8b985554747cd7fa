"""Turns a log into the events that count.

Voided events are removed, tries are combined, and the rest is sorted by time.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import reduce
from operator import attrgetter

import attrs

from graspkit.events.assistance import after_failed_try, most_help
from graspkit.events.types import Answer, Event, Help, Void

# A try that comes later than this after the one before it begins a new opportunity.
RETRY_WINDOW = timedelta(hours=2)


def attempt_key(task_id: str) -> str:
    """The key that all task ids of one attempt share.

    One step can be served for several reasons, each with a different task id. The key is the first
    part of the id. In event formats 1 and 2 that part is only a number and does not identify the
    step, so there the key is the whole id.
    """
    first = task_id.partition(".")[0]
    return first if "-" in first else task_id


def opportunity_key(event: Event) -> str | None:
    """The key that the tries of one opportunity share.

    None if the event cannot have other tries.
    """
    if not isinstance(event, Answer) or event.opportunity is None:
        return None
    if event.task is not None:
        return attempt_key(event.task)
    # The key includes the concepts. If a caller reuses a key for other concepts, those answers
    # still count separately.
    return "\x1f".join((event.opportunity, event.course, *sorted(event.concepts)))


def tried_again(so_far: Event, later: Event) -> Event:
    """Combine an opportunity with one more try. After a right try, further tries change nothing.

    The result has the time of the first try and the mark of the last. Its assistance is the most
    that any try had, and at least `retry`.
    """
    assert isinstance(so_far, Answer) and isinstance(later, Answer)
    if so_far.correct:
        return so_far
    level = after_failed_try(so_far.assistance, later.assistance)
    durations = [each.duration for each in (so_far, later) if each.duration is not None]
    duration = sum(durations) if durations else None
    return attrs.evolve(
        so_far, correct=later.correct, score=later.score, duration=duration, assistance=level
    )


def summed(tries: Sequence[Event]) -> Event:
    """Combine tries, given in order of time, into one answer."""
    return reduce(tried_again, tries)


def voided_ids(events: Iterable[Event]) -> set[str]:
    return {event.target for event in events if isinstance(event, Void)}


def grouped(events: Sequence[Event]) -> list[list[Event]]:
    """Sort one learner's events by time, without voided ones, and group each opportunity's tries.

    `events` is in order of arrival, which breaks ties. Help events are left out, because each
    answer already records the help that came before it.
    """
    voided = voided_ids(events)
    standing = [e for e in events if e.id not in voided and not isinstance(e, Void)]
    groups: list[list[Event]] = []
    by_key: dict[str, list[Event]] = {}
    for event in sorted(_with_late_help(standing), key=attrgetter("at")):
        key = opportunity_key(event)
        if key in by_key and event.at - by_key[key][-1].at <= RETRY_WINDOW:
            by_key[key].append(event)
            continue
        groups.append([event])
        if key is not None:
            by_key[key] = groups[-1]
    return groups


def effective(events: Sequence[Event]) -> list[Event]:
    """The events that count, with one answer for each opportunity.

    `events` are those of one learner, in order of arrival.
    """
    return [summed(tries) for tries in grouped(events)]


def _with_late_help(events: Sequence[Event]) -> list[Event]:
    """The events that are not help, with help that was synced late added to its answers.

    An answer is stored with the help that had arrived by then. Help that arrived after an answer,
    but is dated before it, is added here.
    """
    arrived_later = defaultdict[str, list[Help]](list)  # by attempt
    kept = []
    for event in reversed(events):
        if isinstance(event, Help):
            if event.at_given:
                arrived_later[attempt_key(event.task)].append(event)
            continue
        if arrived_later and isinstance(event, Answer) and event.task:
            for help in arrived_later.get(attempt_key(event.task), ()):
                if help.at < event.at:
                    level = most_help(event.assistance, help.assistance)
                    event = attrs.evolve(event, assistance=level)
        kept.append(event)
    return kept[::-1]
