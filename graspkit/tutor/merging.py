"""Moves one learner's events into another's log. What either had earned or passed is kept."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

import attrs

from graspkit.assessment.state import Outcome
from graspkit.events.opportunities import voided_ids
from graspkit.events.types import (
    Event,
    EventType,
    ExamResult,
    ExamStart,
    SetProfile,
    TaskEvent,
    Void,
    derived_event_id,
)
from graspkit.practice.attempts import Attempts
from graspkit.practice.journal import Journal
from graspkit.practice.step import store_earned
from graspkit.practice.timeline import Timeline
from graspkit.tutor.results import BatchResult
from graspkit.tutor.writing import batch_result

# The fields in which an event names another by its id.
_REFERENCES = ("target", "sitting")


def take_over(
    journal: Journal, events: Sequence[Event], clock: Callable[[], datetime]
) -> BatchResult:
    """Append another learner's events as this learner's own, with their times as they were."""
    now, own_courses = clock(), {event.course for event in journal.events()}
    if own_courses.intersection(journal.fold.catalog.courses):
        own_courses.update(journal.fold.catalog.courses)  # an academy's courses share one profile
    other = Timeline.replay(journal.fold, journal.learner, events).state
    # Read these now, because appending changes the learner's state in place.
    apart = (other, journal.state())
    earned = [
        (concept, record.earned_at)
        for state in apart
        for concept, record in state.knowledge.records.items()
        if record.earned_at is not None
    ]
    passes = [each for state in apart for each in state.assessments.outcomes if each.passed]

    moved = _with_new_attempts(journal, _with_free_ids(journal, events))
    for event in moved:
        journal.append(event)
    voided = voided_ids(moved)
    for event in moved:
        if isinstance(event, SetProfile) and event.course in own_courses and event.id not in voided:
            journal.void(event, "The learner who was kept stays under their own rules.", now)
    if any(isinstance(event, ExamStart) for event in moved):
        journal.fold.assessor.marker.correct(journal, now)
    _keep_passes(journal, passes, now)
    # The misses of one may now fall inside the run of right answers that the other had.
    for concept, earned_at in earned:
        if journal.state().knowledge.record(concept).earned_at is None:
            store_earned(journal, concept, earned_at, now)
    return batch_result(journal, len(events), 0, now)


def _with_free_ids(journal: Journal, events: Sequence[Event]) -> list[Event]:
    """The events as the journal's learner's, with a new id for each whose id is taken."""
    own_ids = {event.id for event in events}

    def free_id(old: str) -> str:
        """The same id, unless this learner has it already."""
        new = old
        while journal.find(new) or (new != old and new in own_ids):
            new = f"merged-{blake2b(new.encode(), digest_size=12).hexdigest()}"
        return new

    # Choose all new ids first, because an event may refer to one that arrived after it.
    named = {getattr(event, field, None) for event in events for field in _REFERENCES}
    ids = {old: free_id(old) for old in own_ids | named if old}
    renamed = []
    for event in events:
        new_id = ids[event.id]
        if isinstance(event, Void) and ids[event.target] != event.target:
            # A void's id is computed from its target's id, so that a second void of the same event
            # is noticed.
            new_id = free_id(derived_event_id(EventType.VOID, ids[event.target]))
        references: dict[str, Any] = {
            f: ids[old] for f in _REFERENCES if (old := getattr(event, f, None))
        }
        renamed.append(attrs.evolve(event, learner=journal.learner, id=new_id, **references))
    return renamed


def _with_new_attempts(journal: Journal, events: Sequence[Event]) -> list[Event]:
    """Number the events' attempts after the learner's own, in every course.

    Each learner's attempts at a step are numbered from 0. With equal numbers, an answer by one
    would count as a second try at the other's answer.
    """
    own = Attempts()
    for event in journal.events():
        own.add(event)
    return [
        attrs.evolve(event, task=own.numbered_after(event.task))
        if isinstance(event, TaskEvent) and event.task
        else event
        for event in events
    ]


def _keep_passes(journal: Journal, passes: Sequence[Outcome], now: datetime) -> None:
    """Store again any pass that was lost because the two learners' sittings overlap."""
    for outcome in passes:
        if outcome.section not in journal.tests().passed:
            section = journal.fold.catalog.sections[outcome.section]
            result = ExamResult(
                **journal.derived_stamp(now, datetime.fromtimestamp(outcome.at, UTC)),
                course=section.course,
                section=section.local_id,
                passed=True,
                score=outcome.score,
            )
            journal.append(result)
