"""Chooses the time of a learner's event at a task, even when their device's clock is wrong.

The time that the caller gives is kept unless it is impossible. It is impossible if it is before
something that led to the task, or before an earlier try at it.

A live write with an impossible time gets the tutor's time. A write that was stored on the device
and synced later gets the earliest possible time, unless its own time is wrong by hours.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import inf
from typing import NamedTuple

from graspkit.errors import InputError
from graspkit.events.opportunities import RETRY_WINDOW, attempt_key
from graspkit.events.types import MAX_CLOCK_SKEW, TESTS, Stamp, TaskKind
from graspkit.mastery.machine import first_second_due
from graspkit.practice.attempts import Attempts
from graspkit.practice.journal import Journal
from graspkit.practice.reviews import earliest_review
from graspkit.practice.task_ids import TaskPayload
from graspkit.tutor import arguments as check

_WINDOW, _SKEW = RETRY_WINDOW.total_seconds(), MAX_CLOCK_SKEW.total_seconds()


class Arrival(NamedTuple):
    """How a write reached the tutor."""

    now: datetime
    is_live: bool = True  # False for part of a batch, which may have waited on a device for days
    # the correction to add to each given time, if it is known
    device_error: timedelta | None = None


def stamp(journal: Journal, arrival: Arrival, at: datetime | None, name: str | None) -> Stamp:
    """Make the stamp of a new event, with the time and id that the caller gave, if any."""
    if at is None:
        return journal.stamp(arrival.now, None, name)
    if not arrival.device_error:
        return journal.stamp(arrival.now, check.past_time(at, arrival.now), name)
    try:
        corrected = check.past_time(at + arrival.device_error, arrival.now)
    except (InputError, OverflowError):
        raise InputError(
            f"at ({at.isoformat()}) does not fit sent_at. Read both on the device's clock."
        ) from None
    return journal.stamp(arrival.now, corrected, name) | {"stated_at": at}


def task_stamp(
    journal: Journal, arrival: Arrival, given: Stamp, task: str, payload: TaskPayload
) -> Stamp:
    """The `given` stamp of an event at a task, with its time corrected if that is impossible."""
    if not given["at_given"]:
        return given
    at, now = given["at"].timestamp(), arrival.now.timestamp()
    attempts = journal.attempts()
    limits = [payload.not_before, *_earlier_tries(attempts, task, payload, at)]
    if attempts.is_new(attempt_key(task)) and not journal.awaits_replay:
        limits += _due_dates(journal, payload, at, arrival)
    if arrival.is_live:
        limits += _signs_of_a_slow_device(attempts, task, payload, at)
    # Once a device's clock was found to be slow, do not trust it while it is behind by the same
    # amount.
    if attempts.slow_by > 2 * _SKEW and abs(now - at - attempts.slow_by) <= _SKEW:
        limits.append(inf)
    if at >= (earliest := max(limits)):
        return given
    is_synced = not arrival.is_live and earliest <= min(now, at + _WINDOW)
    moved = datetime.fromtimestamp(earliest, UTC) if is_synced else None
    stated = given["stated_at"] or given["at"]
    return journal.stamp(arrival.now, moved, given["id"]) | {"stated_at": stated}


def _earlier_tries(
    attempts: Attempts, task: str, payload: TaskPayload, at: float
) -> Iterator[float]:
    """The times of earlier tries that this one must come after.

    They are the previous attempt, and a miss in this attempt. A try that is hours earlier is a
    separate opportunity, except in a test. A right try is always the last, so a time before a right
    try is accepted.
    """
    key = attempt_key(task)
    if before := attempts.before(key):
        yield before.first_at
    tried = attempts.recent.get(key)
    if tried and not tried.is_closed and (tried.last_at - at <= _WINDOW or payload.kind in TESTS):
        yield tried.last_at


def _due_dates(
    journal: Journal, payload: TaskPayload, at: float, arrival: Arrival
) -> Iterator[float]:
    """The due times of the open review, check or remediation that this task is for.

    In a batch, an answer may be dated before the concept's last answer. It then belongs to earlier
    work, and today's due time does not apply.
    """
    if payload.kind not in (TaskKind.REVIEW, TaskKind.CHECK, TaskKind.REMEDIATE):
        return
    state, now = journal.state(), arrival.now.timestamp()
    tests, stuck = state.assessments, state.practice.stuck
    for concept in journal.fold.catalog.locate(payload.course, payload.concepts, None)[0]:
        record = state.knowledge.record(concept)
        last_at = record.last_at or 0.0
        if at < last_at and not arrival.is_live:
            continue
        if payload.kind is TaskKind.CHECK:
            due = [due for due, checked in tests.checks if checked == concept]
        elif payload.kind is TaskKind.REMEDIATE:
            due = [] if stuck is None else [state.knowledge.record(stuck).last_at or 0.0]
        elif concept in tests.owed:
            due = [tests.outcomes[-1].at]
        elif record.due < now:
            is_too_early = at <= record.due and not _could_be_reviewed(journal, payload, at)
            due = [max(first_second_due(record.due), last_at) if is_too_early else last_at]
        else:
            due = []
        yield from (moment for moment in due if moment <= now + 1.0)


def _could_be_reviewed(journal: Journal, payload: TaskPayload, at: float) -> bool:
    """Whether a review could have been served at this time, for any concept of the task's problem.

    This is always true for a later step. The review that the problem was served for may already
    have been passed in an earlier step.
    """
    catalog, record = journal.fold.catalog, journal.state().knowledge.record
    concepts, problem = catalog.locate(payload.course, payload.concepts, payload.problem)
    asked = concepts if problem is None else catalog.concepts_of[problem]
    return bool(payload.step) or any(earliest_review(record(each)) <= at for each in asked)


def _signs_of_a_slow_device(
    attempts: Attempts, task: str, payload: TaskPayload, at: float
) -> Iterator[float]:
    """Times that a live write must come after.

    If it is dated earlier, the device's clock is slow. A write that was synced late may be earlier.
    """
    for help in attempts.waiting_for(attempt_key(task), payload.help_key(task)):
        yield help.at
    last = attempts.last_task
    # A test's answer may be synced after other work, and must then keep its time to count.
    is_first_try = attempts.is_new(attempt_key(task)) and payload.kind not in TESTS
    if is_first_try and last and last.at - at <= _WINDOW:
        same_problem = payload.problem is not None and payload.problem == last.problem
        if same_problem or not set(last.concepts).isdisjoint(payload.concepts):
            yield last.at
