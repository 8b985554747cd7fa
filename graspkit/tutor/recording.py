"""Records what a learner did: an answer, help or a skip, one at a time or in a batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import groupby

import attrs

from graspkit.errors import ConflictError, GraspkitError, InputError
from graspkit.events.assistance import most_help
from graspkit.events.opportunities import attempt_key
from graspkit.events.types import (
    Answer,
    Event,
    EventType,
    Help,
    Stamp,
    TaskSkip,
    derived_event_id,
)
from graspkit.grading.templates import variant_of
from graspkit.practice.engine import Engine
from graspkit.practice.journal import Journal
from graspkit.practice.step import keep_earned, practise
from graspkit.practice.task_ids import Keys, TaskPayload
from graspkit.stores.base import Store
from graspkit.tutor import arguments as check
from graspkit.tutor import dating
from graspkit.tutor.dating import Arrival
from graspkit.tutor.payloads import PayloadReader
from graspkit.tutor.resends import require_same_request
from graspkit.tutor.results import BatchResult, RecordResult, Rejection, joined
from graspkit.tutor.write_request import WriteRequest, read_row
from graspkit.tutor.writing import batch_result, finish


class Recorder:
    """Records answers, help and skips.

    It reads the clock only after it has the learner's journal, so that the times it fills in are in
    order.
    """

    def __init__(
        self, engine: Engine, payloads: PayloadReader, now: Callable[[], datetime]
    ) -> None:
        self._engine, self._payloads, self._now = engine, payloads, now

    def record(self, journal: Journal, given: WriteRequest, keys: Keys) -> RecordResult:
        if stored := self._resent(journal, given, keys):
            return RecordResult(
                stored.id,
                duplicate=True,
                counted=journal.fold.assessor.marker.counts(journal, stored),
            )
        now = self._now()
        event, skipped = self._append(journal, given, Arrival(now), keys)
        keep_earned(journal, now)
        transitions = finish(journal, now)
        return RecordResult(
            event.id,
            False,
            transitions,
            skipped,
            journal.fold.assessor.marker.counts(journal, event),
        )

    def record_many(
        self,
        store: Store,
        answers: Iterable[Mapping[str, object]],
        partial: bool,
        sent_at: object,
        keys: Keys,
    ) -> BatchResult:
        """Record many in one transaction, each learner's in order of time."""
        if isinstance(answers, Mapping | str) or not isinstance(answers, Iterable):
            raise InputError(f"Pass a list of answers, not {type(answers).__name__}.")
        # Work this out before taking any lock, so that the wait is not counted as the device's
        # clock error.
        error = None
        if sent_at is not None:
            error = self._now() - check.checked_time("sent_at", sent_at)

        def rejection(index: int, fault: InputError | ConflictError) -> Rejection:
            if not partial:
                message = f"Answer {index + 1} of the batch: {fault} Nothing was stored."
                raise type(fault)(message) from None
            return Rejection(index, str(fault))

        rows, ids, unread = defaultdict[str, list[tuple[int, WriteRequest]]](list), [], []
        for index, answer in enumerate(answers):
            try:
                learner, given = read_row(answer)
            except InputError as fault:
                unread.append(rejection(index, fault))
                continue
            rows[learner].append((index, given))
            if given.event_id:
                ids.append((learner, given.event_id))

        def record_rows(journal: Journal) -> BatchResult:
            now, recorded, duplicates, rejected = self._now(), 0, 0, []
            arrival = Arrival(now, is_live=False, device_error=error)
            # An answer with no given time keeps its position in the batch, after all the answers
            # before it.
            for _, run in groupby(rows[journal.learner], key=lambda row: row[1].at is None):
                for index, given in sorted(run, key=lambda row: row[1].at or now):
                    try:
                        if self._resent(journal, given, keys):
                            duplicates += 1
                        else:
                            self._append(journal, given, arrival, keys)
                            recorded += 1
                    except (InputError, ConflictError) as fault:
                        rejected.append(rejection(index, fault))
            keep_earned(journal, now)
            result = batch_result(journal, recorded, duplicates, now)
            return attrs.evolve(result, rejected=tuple(rejected)) if rejected else result

        parts = store.update_many(rows, self._engine.fold, record_rows, ids)
        return joined([BatchResult(0, 0, (), tuple(unread)), *parts])

    def _resent(self, journal: Journal, given: WriteRequest, keys: Keys) -> Event | None:
        """The stored event with this id, if there is one. It must have the same content."""
        if given.event_id is not None:
            if stored := journal.find(given.event_id):
                require_same_request(self._engine.catalog, stored, given)
            return stored
        if given.type is EventType.TASK_SKIP:
            self._payloads.of_task(journal.learner, given.task, keys)
            return journal.find(_skip_id(given))
        return None

    def _append(
        self, journal: Journal, given: WriteRequest, arrival: Arrival, keys: Keys
    ) -> tuple[Event, tuple[int, ...]]:
        """Returns the new event, and the steps that were fast-forwarded after it."""
        payload = self._payloads.of(journal.learner, given, keys)
        is_skip = given.type is EventType.TASK_SKIP
        event_id = _skip_id(given) if is_skip and given.event_id is None else given.event_id
        stamp = dating.stamp(journal, arrival, given.at, event_id)
        if given.task is not None:
            stamp = dating.task_stamp(journal, arrival, stamp, given.task, payload)
        at = stamp["at"] if stamp["at_given"] else arrival.now
        engine = self._engine
        if engine.catalog.course.profiles:
            engine = engine.under(journal.profile_at(stamp["at"]))
        event: Answer | TaskSkip
        if given.type is EventType.ANSWER:
            event = _answer(engine, journal, given, stamp, payload, at)
        elif is_skip:
            event = _skip(given, stamp, payload)
        else:
            journal.append(help := _help(given, stamp, payload))
            return help, ()
        # Only a time that `sent_at` has corrected is known to be on the workers' clock.
        is_live = arrival.device_error is None or not event.at_given
        return event, practise(engine, journal, event, payload.opens_exam, is_live=is_live)


def _answer(
    engine: Engine,
    journal: Journal,
    given: WriteRequest,
    stamp: Stamp,
    payload: TaskPayload,
    at: datetime,
) -> Answer:
    """The answer that a request states, with what the course and the log add to it."""
    catalog, kind, correct = engine.catalog, payload.kind, given.correct
    concepts, problem = catalog.locate(payload.course, payload.concepts, payload.problem)
    if correct is None:
        assert given.score is not None
        policy = (catalog.concepts[concepts[0]] if concepts else catalog.course).policy
        correct = given.score >= policy.pass_score
    difficulty, guess, variant = given.difficulty, given.guess, given.variant
    if problem is not None:
        stated_difficulty, stated_guess = catalog.difficulty_and_guess(problem, payload.step)
        difficulty = stated_difficulty if difficulty is None else difficulty
        guess = stated_guess if guess is None else guess
        if given.task is not None and variant is None:
            with suppress(GraspkitError):  # the template is broken, or has changed since
                variant = variant_of(catalog.problems[problem], given.task).variant
    if kind is None and not journal.awaits_replay:
        state = journal.state()
        if state.assessments.diagnostic or state.assessments.checks:
            kind = engine.open_work_on(state, concepts, at.timestamp())
    assert given.assistance is not None
    answer = Answer(
        **stamp,
        course=payload.course,
        concepts=payload.concepts,
        problem=payload.problem or given.problem,
        step=payload.step,
        variant=variant,
        difficulty=difficulty,
        guess=guess,
        task=given.task,
        kind=kind,
        opportunity=given.task or given.opportunity,
        correct=correct,
        assistance=given.assistance,
        is_secret=given.is_secret or None,
        response=given.response,
        score=given.score,
        duration=given.duration,
        meta=given.meta,
        selector=engine.selector_name if given.task else None,
        fast_forward=engine.fast_forward_name if given.task else None,
        profile=engine.fold.profile,
    )
    if logged := journal.attempts().help_for(answer):
        level = most_help(answer.assistance, *(help.assistance for help in logged))
        return attrs.evolve(answer, assistance=level, stated_assistance=answer.assistance)
    return answer


def _help(given: WriteRequest, stamp: Stamp, payload: TaskPayload) -> Help:
    assert given.task and given.assistance and payload.kind
    return Help(
        **stamp,
        course=payload.course,
        concepts=payload.concepts,
        problem=payload.problem,
        step=payload.step,
        task=given.task,
        kind=payload.kind,
        assistance=given.assistance,
        hint=given.hint,
    )


def _skip(given: WriteRequest, stamp: Stamp, payload: TaskPayload) -> TaskSkip:
    assert given.task is not None and payload.kind is not None
    return TaskSkip(
        **stamp,
        course=payload.course,
        concepts=payload.concepts,
        problem=payload.problem,
        step=payload.step,
        task=given.task,
        kind=payload.kind,
        reason=given.reason,
    )


def _skip_id(given: WriteRequest) -> str:
    """The id of a skip. It is the same for every skip of one attempt, so a resend is noticed."""
    return derived_event_id(EventType.TASK_SKIP, attempt_key(str(given.task)))
