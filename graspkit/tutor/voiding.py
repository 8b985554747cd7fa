"""Takes events out of a learner's state, by adding events that say so."""

from collections.abc import Iterator
from datetime import datetime

from graspkit.errors import InputError, NotFoundError
from graspkit.events.opportunities import effective
from graspkit.events.types import Event, EventType, Void, derived_event_id
from graspkit.stores.base import Journal, Store
from graspkit.tutor.arguments import MAX_REASON_LENGTH, checked_id
from graspkit.tutor.batches import Batch
from graspkit.tutor.recorder import Recorder
from graspkit.tutor.results import BatchResult, RecordResult

_START_OF = {
    EventType.DIAGNOSTIC_RESULT: EventType.DIAGNOSTIC_START,
    EventType.EXAM_RESULT: EventType.EXAM_START,
}


def void_event(
    recorder: Recorder, journal: Journal, event_id: object, reason: object
) -> RecordResult:
    target = journal.find(checked_id("event_id", event_id))
    if target is None:
        raise NotFoundError(f"The learner {journal.learner!r} has no event {event_id!r}.")
    if target.type is EventType.VOID:
        raise InputError(f"{event_id!r} is itself a void. Record the answer again, with a new id.")
    now = recorder.now()
    void = _void(target, reason, now)
    if journal.find(void.id):
        return RecordResult(void.id, duplicate=True)
    batch = Batch(recorder, {journal.learner: journal})
    # A test left without its result would only be marked again.
    if start := _start_of(target, journal):
        journal.append(_void(start, reason, now))
    journal.append(void)
    return RecordResult(void.id, transitions=batch.finish(now).transitions)


def void_answers(
    recorder: Recorder, store: Store, problem: object, step: int | None, reason: object
) -> Iterator[BatchResult]:
    """Void the answers to a problem, in one transaction for each learner."""
    fold, name = recorder.engine.fold, checked_id("problem", problem)
    catalog, (owner, _, local_id) = fold.catalog, name.partition(":")
    qualified = catalog.course.is_academy and owner in catalog.courses
    courses, local_id = ({owner}, local_id) if qualified else (set(catalog.courses), name)
    learners = store.learners(courses, local_id)
    if not learners:
        catalog.problem_number(name)  # a misspelt id must not pass for one that nobody answered
    for learner in learners:
        with store.write(learner, fold) as journal:
            batch, now = Batch(recorder, {learner: journal}), recorder.now()
            for event in tuple(journal.events()):
                asked = event.course in courses and event.problem == local_id
                if asked and event.type is EventType.ANSWER and step in (None, event.step or 0):
                    void = _void(event, reason, now)
                    batch.add(void, duplicate=journal.find(void.id) is not None)
            result = batch.finish(now)
        yield result


def _void(target: Event, reason: object, now: datetime) -> Event:
    text = None if reason is None else checked_id("reason", reason, MAX_REASON_LENGTH)
    return Event(
        EventType.VOID,
        derived_event_id(EventType.VOID, target.id),
        target.learner,
        target.course,
        at=now,
        arrived_at=now,
        # Every course that the target bears on must see its void.
        concepts=target.concepts,
        detail=Void(target.id, text),
    )


def _start_of(result: Event, journal: Journal) -> Event | None:
    """The start of the sitting that a result ended. One from outside may have none."""
    if result.type not in _START_OF:
        return None
    start = None
    for event in effective(journal.events()):
        if event.id == result.id:
            return start
        sections = (getattr(one.detail, "section", None) for one in (event, result))
        if event.course == result.course and len(set(sections)) == 1:
            if event.type is _START_OF[result.type]:
                start = event
            elif event.type is result.type:
                start = None
    return None
