"""Each write of a tutor, made on the journal of a learner whom the store has locked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby

import attrs

from graspkit.errors import ConflictError, InputError, NotFoundError
from graspkit.events.opportunities import effective
from graspkit.events.types import (
    Answer,
    DiagnosticResult,
    DiagnosticStart,
    Event,
    ExamResult,
    Stamp,
    TaskKind,
    Void,
)
from graspkit.mastery.tracer import Transition
from graspkit.practice.engine import Engine
from graspkit.practice.journal import Journal
from graspkit.practice.step import correct_marks, counts, practise, settle, void_of
from graspkit.practice.tasks import MAX_TASK_ID_LENGTH
from graspkit.stores.base import Store
from graspkit.tutor import arguments as check
from graspkit.tutor.arguments import Submission
from graspkit.values import Value


@attrs.frozen
class RecordResult(Value):
    """What one write did.

    Attributes:
        duplicate: It was there already, and nothing changed.
        skipped: The indices of the steps that were fast-forwarded.
        counted: False for an exam answer that is no part of the mark, as it came after the
            deadline or after another answer to that question. It is still stored.
    """

    event_id: str
    duplicate: bool = False
    transitions: tuple[Transition, ...] = ()
    skipped: tuple[int, ...] = ()
    counted: bool = True


@attrs.frozen
class BatchResult(Value):
    """What many writes did together. `transitions` compares before the batch with after it."""

    recorded: int
    duplicates: int
    transitions: tuple[Transition, ...]


class Writer:
    """The clock is read under the learner's lock, so that the times it fills in come in order."""

    def __init__(self, engine: Engine, clock: Callable[[], datetime]) -> None:
        self._engine, self._catalog, self._fold = engine, engine.catalog, engine.fold
        self._clock, self.tickets = clock, check.Tickets(engine.catalog)

    def now(self) -> datetime:
        return check.checked_time("The clock's time", self._clock())

    def answer(self, journal: Journal, given: Submission) -> RecordResult:
        if stored := self._resent_answer(journal, given):
            return RecordResult(stored.id, duplicate=True, counted=counts(journal, stored))
        now = self.now()
        answer, skipped = self._practise(journal, given, now)
        transitions = _finish(journal, now)
        return RecordResult(answer.id, False, transitions, skipped, counts(journal, answer))

    def answers(self, store: Store, answers: Iterable[Mapping[str, object]]) -> BatchResult:
        """Record many in one transaction, each learner's in order of time."""
        if isinstance(answers, Mapping | str) or not isinstance(answers, Iterable):
            raise InputError(f"Pass a list of answers, not {type(answers).__name__}.")
        rows = []
        for number, answer in enumerate(answers, start=1):
            with _in_batch(number):
                rows.append((number, *check.batch_row(answer)))
        ids = [(learner, str(given.event_id)) for _, learner, given in rows if given.event_id]
        with store.write_many({learner for _, learner, _ in rows}, self._fold, ids) as journals:
            now, recorded = self.now(), 0
            # An answer that the clock dates stays where it was sent, after all that went before.
            for _, run in groupby(rows, key=lambda row: row[2].at is None):
                for number, learner, given in sorted(run, key=lambda row: row[2].at or now):
                    with _in_batch(number):
                        if not self._resent_answer(journals[learner], given):
                            self._practise(journals[learner], given, now)
                            recorded += 1
            return _batch_result(journals.values(), recorded, len(rows), now)

    def import_events(self, store: Store, events: Sequence[Event]) -> BatchResult:
        """Store events as they are. The skips and results that they led to are among them."""
        ids = [(event.learner, event.id) for event in events]
        with store.write_many({learner for learner, _ in ids}, self._fold, ids) as journals:
            now, added = self.now(), []
            for event in events:
                if stored := journals[event.learner].find(event.id):
                    check.require_same_event(stored, event)
                    continue
                try:
                    check.past_time(event.happened_at, now)
                    if event.task:
                        check.checked_id("task", event.task, MAX_TASK_ID_LENGTH)
                except InputError as error:
                    where = f"The event {event.id!r} of {event.learner!r}"
                    raise InputError(f"{where}: {error}") from None
                journals[event.learner].append(event)
                added.append(event)
            # An export holds its own marks, but what it adds to a sitting here may change one.
            results = {event.id for event in added if isinstance(event, ExamResult)}
            for learner in {e.learner for e in added if e.kind is TaskKind.EXAM}:
                correct_marks(journals[learner], now, keep=results)
            return _batch_result(journals.values(), len(added), len(events), now)

    def start_diagnostic(self, journal: Journal, max_questions: object, at: object) -> RecordResult:
        course, now = self._catalog.course, self.now()
        if not course.diagnostic.enabled:
            raise InputError(
                f"The course {course.id!r} turns its diagnostic off (diagnostic.enabled)."
            )
        limit = course.diagnostic.max_questions if max_questions is None else max_questions
        start = DiagnosticStart(
            **_stamp(journal, now, at, None),
            course=course.courses[0],
            max_questions=check.checked_count("max_questions", limit, 1),
        )
        settle(journal, start.happened_at, now)
        if journal.state().assessments.diagnostic:
            starts = [e for e in effective(journal.events()) if isinstance(e, DiagnosticStart)]
            return RecordResult(starts[-1].id, duplicate=True)
        return _appended(journal, start, now)

    def record_exam(
        self,
        journal: Journal,
        section: object,
        passed: object,
        score: object,
        event_id: object,
        at: object,
    ) -> RecordResult:
        catalog, now = self._catalog, self.now()
        if stored := _found(journal, event_id):
            same = isinstance(stored, ExamResult) and (section, passed, score) == (
                catalog.public_id(stored.course, stored.section),
                stored.passed,
                stored.score,
            )
            check.require_same(stored, {"section, passed or score": same}, at)
            return RecordResult(stored.id, duplicate=True)
        named = catalog.sections[catalog.section_number(section)]
        if named.exam is None:
            raise InputError(f"The section {named.id!r} has no enabled exam.")
        result = ExamResult(
            **_stamp(journal, now, at, event_id),
            course=named.course,
            section=named.local_id,
            passed=check.checked_flag("passed", passed),
            score=None if score is None else check.checked_share("score", score),
        )
        return _appended(journal, result, now)

    def void(self, journal: Journal, event_id: object, reason: object) -> RecordResult:
        target, now = journal.find(check.checked_id("event_id", event_id)), self.now()
        if target is None:
            raise NotFoundError(f"The learner {journal.learner!r} has no event {event_id!r}.")
        if isinstance(target, Void):
            raise InputError(
                f"{event_id!r} is itself a void. Record the answer again, with a new id."
            )
        void = void_of(journal, target, check.checked_reason(reason), now)
        if journal.find(void.id):
            return RecordResult(void.id, duplicate=True)
        # A test left without its result would only be marked again.
        if start := self._start_of(target, journal):
            journal.append(void_of(journal, start, void.reason, now))
        journal.append(void)
        if target.kind is TaskKind.EXAM:
            correct_marks(journal, now)
        return RecordResult(void.id, transitions=_finish(journal, now))

    def void_problem(
        self, store: Store, problem: object, step: int | None, reason: object
    ) -> Iterator[BatchResult]:
        """Void the answers to a problem, in one transaction for each learner."""
        catalog, name = self._catalog, check.checked_id("problem", problem)
        text, (owner, _, local_id) = check.checked_reason(reason), name.partition(":")
        qualified = catalog.course.is_academy and owner in catalog.courses
        courses, local_id = ({owner}, local_id) if qualified else (set(catalog.courses), name)
        learners = store.learners(courses, local_id)
        if not learners:
            catalog.problem_number(name)  # a misspelt id must not pass for one nobody answered
        for learner in learners:
            with store.write(learner, self._fold) as journal:
                now = self.now()
                answers = [
                    event
                    for event in journal.events()
                    if isinstance(event, Answer)
                    and event.course in courses
                    and event.problem == local_id
                    and step in (None, event.step or 0)
                ]
                voids = [void_of(journal, answer, text, now) for answer in answers]
                new = [void for void in voids if not journal.find(void.id)]
                for void in new:
                    journal.append(void)
                if any(answer.kind is TaskKind.EXAM for answer in answers):
                    correct_marks(journal, now)
                result = _batch_result([journal], len(new), len(voids), now)
            yield result

    def _resent_answer(self, journal: Journal, given: Submission) -> Event | None:
        """The event that has this id already, if it has the same content."""
        if stored := _found(journal, given.event_id):
            self.tickets.require_same_answer(stored, given)
        return stored

    def _practise(
        self, journal: Journal, given: Submission, now: datetime
    ) -> tuple[Answer, tuple[int, ...]]:
        ticket, opportunity = self.tickets.of(journal.learner, given)
        answer = Answer(
            **_stamp(journal, now, given.at, given.event_id),
            course=ticket.course,
            concepts=ticket.concepts,
            problem=ticket.problem,
            step=ticket.step,
            task=given.task,
            kind=ticket.kind,
            opportunity=opportunity,
            correct=check.checked_flag("correct", given.correct),
            assistance=check.checked_level(given.assistance),
        )
        return answer, practise(self._engine, journal, answer, ticket.opens_exam)

    def _start_of(self, result: Event, journal: Journal) -> Event | None:
        """The start of the test that a result ended. An exam taken elsewhere may have none."""
        if isinstance(result, ExamResult):
            for sitting, ended_by in self._engine.exams.sittings(journal.events()):
                if ended_by and ended_by.id == result.id:
                    return journal.find(sitting.id)
        elif isinstance(result, DiagnosticResult):
            start = None
            for event in effective(journal.events()):
                if event.id == result.id:
                    return start
                if event.course == result.course and isinstance(event, DiagnosticStart):
                    start = event
        return None


def _found(journal: Journal, event_id: object) -> Event | None:
    return None if event_id is None else journal.find(check.checked_id("event_id", event_id))


def _stamp(journal: Journal, now: datetime, at: object, event_id: object) -> Stamp:
    moment = None if at is None else check.past_time(at, now)
    return journal.stamp(now, moment, None if event_id is None else str(event_id))


def _appended(journal: Journal, event: Event, now: datetime) -> RecordResult:
    journal.append(event)
    return RecordResult(event.id, transitions=_finish(journal, now))


def _finish(journal: Journal, now: datetime) -> tuple[Transition, ...]:
    """Every write ends by marking any test that is over, and saying what has changed."""
    settle(journal, min(journal.latest() or now, now), now)
    return journal.transitions(now)


def _batch_result(
    journals: Iterable[Journal], recorded: int, sent: int, now: datetime
) -> BatchResult:
    transitions = tuple(change for journal in journals for change in _finish(journal, now))
    return BatchResult(recorded, sent - recorded, transitions)


@contextmanager
def _in_batch(number: int) -> Iterator[None]:
    try:
        yield
    except (InputError, ConflictError) as error:
        raise type(error)(f"Answer {number} of the batch: {error} Nothing was stored.") from None
