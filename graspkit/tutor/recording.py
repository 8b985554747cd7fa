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
    checked_meta,
    derived_event_id,
)
from graspkit.grading.templates import variant_of
from graspkit.practice.engine import Engine
from graspkit.practice.journal import Journal
from graspkit.practice.step import counts, practise
from graspkit.practice.task_ids import Keys, Ticket
from graspkit.stores.base import Store
from graspkit.tutor import arguments as check
from graspkit.tutor import dating
from graspkit.tutor.arguments import Submission
from graspkit.tutor.dating import Arrival
from graspkit.tutor.results import BatchResult, RecordResult, Rejection, joined
from graspkit.tutor.writing import batch_result, finish


class Recorder:
    """It reads the clock once it has the journal, so that the times it fills in come in order."""

    def __init__(self, engine: Engine, tickets: check.Tickets, now: Callable[[], datetime]) -> None:
        self._engine, self._tickets, self._now = engine, tickets, now
        course = engine.catalog.course
        self._pass_scores = dict.fromkeys(course.courses, course.policy.pass_score)
        self._pass_scores |= {c.course: c.policy.pass_score for c in course.concepts.values()}

    def record(self, journal: Journal, given: Submission, keys: Keys) -> RecordResult:
        if stored := self._resent(journal, given, keys):
            return RecordResult(stored.id, duplicate=True, counted=counts(journal, stored))
        now = self._now()
        event, skipped = self._append(journal, given, Arrival(now), keys)
        transitions = finish(journal, now)
        return RecordResult(event.id, False, transitions, skipped, counts(journal, event))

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
        # Worked out first, as a wait for a lock is no part of the device's error.
        error = None
        if sent_at is not None:
            error = self._now() - check.checked_time("sent_at", sent_at)

        def rejection(index: int, fault: InputError | ConflictError) -> Rejection:
            if not partial:
                message = f"Answer {index + 1} of the batch: {fault} Nothing was stored."
                raise type(fault)(message) from None
            return Rejection(index, str(fault))

        rows, ids, unread = defaultdict[str, list[tuple[int, Submission]]](list), [], []
        for index, answer in enumerate(answers):
            try:
                learner, given = check.batch_row(answer)
            except InputError as fault:
                unread.append(rejection(index, fault))
                continue
            rows[learner].append((index, given))
            if given.event_id:
                ids.append((learner, str(given.event_id)))

        def record_rows(journal: Journal) -> BatchResult:
            now, recorded, duplicates, rejected = self._now(), 0, 0, []
            arrival = Arrival(now, is_live=False, device_error=error)
            # An answer that the clock dates stays where it was sent, after all that went before.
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
            result = batch_result(journal, recorded, duplicates, now)
            return attrs.evolve(result, rejected=tuple(rejected)) if rejected else result

        parts = store.update_many(rows, self._engine.fold, record_rows, ids)
        return joined([BatchResult(0, 0, (), tuple(unread)), *parts])

    def _resent(self, journal: Journal, given: Submission, keys: Keys) -> Event | None:
        """The event that has this id already, if it has the same content."""
        if given.event_id is not None:
            if stored := journal.find(check.checked_id("event_id", given.event_id)):
                self._tickets.require_same(stored, given)
            return stored
        if given.type is EventType.TASK_SKIP:
            self._tickets.of_task(journal.learner, given.task, keys)
            return journal.find(_skip_id(given))
        return None

    def _append(
        self, journal: Journal, given: Submission, arrival: Arrival, keys: Keys
    ) -> tuple[Event, tuple[int, ...]]:
        """Returns the new event, and the steps that were fast-forwarded after it."""
        ticket, opportunity = self._tickets.of(journal.learner, given, keys)
        is_skip = given.type is EventType.TASK_SKIP
        event_id = _skip_id(given) if is_skip and given.event_id is None else given.event_id
        stamp = dating.stamp(journal, arrival, given.at, event_id)
        if given.task is not None:
            stamp = dating.task_stamp(journal, arrival, stamp, given.task, ticket)
        event: Answer | TaskSkip
        if given.type is EventType.ANSWER:
            event = self._answer(journal, given, stamp, ticket, opportunity, arrival.now)
        elif is_skip:
            event = _skip(given, stamp, ticket)
        else:
            journal.append(help := _help(given, stamp, ticket))
            return help, ()
        # Only a time that `sent_at` has corrected is known to be on the workers' clock.
        is_live = arrival.device_error is None or not event.at_given
        return event, practise(self._engine, journal, event, ticket.opens_exam, is_live=is_live)

    def _answer(
        self,
        journal: Journal,
        given: Submission,
        stamp: Stamp,
        ticket: Ticket,
        opportunity: str | None,
        now: datetime,
    ) -> Answer:
        correct, score = given.correct, given.score
        if score is not None:
            score = check.checked_share("score", score)
            correct = score >= self._pass_scores[ticket.course] if correct is None else correct
        catalog = self._engine.catalog
        concepts, problem = catalog.locate(ticket.course, ticket.concepts, ticket.problem)
        difficulty, guess = (
            check.checked_difficulty(given.difficulty),
            check.checked_guess(given.guess),
        )
        variant = None if given.variant is None else check.checked_id("variant", given.variant)
        if problem is not None and given.task is not None and variant is None:
            with suppress(GraspkitError):  # the template is broken, or has changed since
                variant = variant_of(catalog.problems[problem], given.task).variant
        if problem is not None:
            stated_difficulty, stated_guess = catalog.difficulty_and_guess(problem, ticket.step)
            difficulty = stated_difficulty if difficulty is None else difficulty
            guess = stated_guess if guess is None else guess
        kind = ticket.kind
        if kind is None and not journal.awaits_replay:
            at = stamp["at"] if stamp["at_given"] else now
            kind = self._engine.open_work_on(journal.state(), concepts, at.timestamp())
        answer = Answer(
            **stamp,
            course=ticket.course,
            concepts=ticket.concepts,
            problem=ticket.problem if given.task is None else ticket.problem or given.problem,
            step=ticket.step,
            variant=variant,
            difficulty=difficulty,
            guess=guess,
            task=given.task,
            kind=kind,
            opportunity=opportunity,
            correct=check.checked_flag("correct", correct),
            assistance=check.checked_level(given.assistance),
            is_secret=given.is_secret or None,
            response=given.response,
            score=score,
            duration=None if given.duration is None else check.checked_duration(given.duration),
            meta=None if given.meta is None else checked_meta(given.meta),
            selector=self._engine.selector_name if given.task else None,
            fast_forward=self._engine.fast_forward_name if given.task else None,
        )
        if logged := journal.attempts().help_for(answer):
            level = most_help(answer.assistance, *(help.assistance for help in logged))
            return attrs.evolve(answer, assistance=level, stated_assistance=answer.assistance)
        return answer


def _help(given: Submission, stamp: Stamp, ticket: Ticket) -> Help:
    assert given.task is not None and ticket.kind is not None
    return Help(
        **stamp,
        course=ticket.course,
        concepts=ticket.concepts,
        problem=ticket.problem,
        step=ticket.step,
        task=given.task,
        kind=ticket.kind,
        assistance=check.checked_help_level(given.assistance),
        hint=given.hint,
    )


def _skip(given: Submission, stamp: Stamp, ticket: Ticket) -> TaskSkip:
    assert given.task is not None and ticket.kind is not None
    return TaskSkip(
        **stamp,
        course=ticket.course,
        concepts=ticket.concepts,
        problem=ticket.problem,
        step=ticket.step,
        task=given.task,
        kind=ticket.kind,
        reason=check.checked_reason(given.reason),
    )


def _skip_id(given: Submission) -> str:
    """An attempt is skipped once, however often that is sent."""
    return derived_event_id(EventType.TASK_SKIP, attempt_key(str(given.task)))
