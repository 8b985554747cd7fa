"""The writes of teachers and operators, made on the journal of a learner who is locked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from graspkit.bits import members
from graspkit.errors import InputError, NotFoundError
from graspkit.events.opportunities import effective, voided_ids
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    Answer,
    DiagnosticResult,
    DiagnosticStart,
    Event,
    EventType,
    ExamResult,
    ExamStart,
    Reset,
    SetMastery,
    TaskKind,
    TaskSkip,
    Void,
    derived_event_id,
)
from graspkit.mastery.tracer import Transition
from graspkit.practice.engine import Engine
from graspkit.practice.journal import Journal
from graspkit.practice.step import correct_marks, store_results, take_out
from graspkit.practice.task_ids import MAX_TASK_ID_LENGTH
from graspkit.stores.base import Store
from graspkit.tutor import arguments as check
from graspkit.tutor.dating import Arrival, stamp
from graspkit.tutor.results import BatchResult, RecordResult

# An imported event may have been stored by a worker whose clock was ahead by this much.
_FASTEST_CLOCK = timedelta(days=7)


class Writer:
    """It reads the clock under the learner's lock, so that the times it fills in come in order."""

    def __init__(self, engine: Engine, tickets: check.Tickets, now: Callable[[], datetime]) -> None:
        self._engine, self._catalog, self._fold = engine, engine.catalog, engine.fold
        self._tickets, self._now = tickets, now

    def overrule(
        self,
        journal: Journal,
        ruling: type[SetMastery | Reset],
        concept: object,
        by: object,
        reason: object,
        event_id: object,
        at: object,
    ) -> RecordResult:
        goals, given = self._catalog.course.goals, check.id_list("concept", concept)
        names = sorted(
            {c for each in given for c in (goals[each].concepts if each in goals else [each])}
        )
        if not names:
            raise InputError("Name at least one concept.")
        named, now = self._tickets.chosen(names, None, None), self._now()
        event = ruling(
            **stamp(journal, Arrival(now), at, event_id),
            course=named.course,
            concepts=named.concepts,
            by=check.person_id("by", by),
            reason=check.checked_reason(reason),
        )
        return _appended(journal, event, now)

    def import_events(
        self, store: Store, events: Sequence[Event], *, announce: bool
    ) -> BatchResult:
        """Store events as they are. The skips and results that they led to are among them."""
        ids = [(event.learner, event.id) for event in events]
        with store.write_many({learner for learner, _ in ids}, self._fold, ids) as journals:
            now, added = self._now(), []
            for event in events:
                if _resent(journals[event.learner], event):
                    continue
                try:
                    stored_at = min(event.arrived_at, now + _FASTEST_CLOCK)
                    check.past_time(event.happened_at, max(now, stored_at))
                    if event.task:
                        check.checked_id("task", event.task, MAX_TASK_ID_LENGTH)
                except InputError as error:
                    where = f"The event {event.id!r} of {event.learner!r}"
                    raise InputError(f"{where}: {error}") from None
                journals[event.learner].append(event)
                added.append(event)
            # An export brings its own marks, but what it adds to a sitting here may change one.
            new = {(event.learner, event.id) for event in added}
            for name in {e.learner for e in added if e.kind is TaskKind.EXAM}:
                starts = (e for e in journals[name].events() if isinstance(e, ExamStart))
                if any((name, start.id) not in new for start in starts):
                    correct_marks(journals[name], now)
            result = batch_result(journals.values(), len(added), len(events), now)
            for journal in () if announce else journals.values():
                journal.announced = ()
            return result

    def start_diagnostic(
        self,
        journal: Journal,
        goal: int | None,
        max_questions: object,
        event_id: object,
        at: object,
    ) -> RecordResult:
        course, now = self._catalog.course, self._now()
        if not course.diagnostic.enabled:
            raise InputError(
                f"The course {course.id!r} turns its diagnostic off (diagnostic.enabled)."
            )
        limit = course.diagnostic.max_questions if max_questions is None else max_questions
        among = goal or 0
        for concept in members(among):
            among |= self._catalog.ancestors(concept)
        start = DiagnosticStart(
            **stamp(journal, Arrival(now), at, event_id),
            course=course.courses[0],
            concepts=self._catalog.stored_ids(course.courses[0], members(among)),
            max_questions=check.checked_count("max_questions", limit, 1),
        )
        store_results(journal, start.happened_at, now)
        if journal.state().assessments.diagnostic and not journal.find(start.id):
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
        named, now = self._catalog.sections[self._catalog.section_number(section)], self._now()
        if named.exam is None:
            raise InputError(f"The section {named.id!r} has no enabled exam.")
        result = ExamResult(
            **stamp(journal, Arrival(now), at, event_id),
            course=named.course,
            section=named.local_id,
            passed=check.checked_flag("passed", passed),
            score=None if score is None else check.checked_share("score", score),
        )
        return _appended(journal, result, now)

    def void(self, journal: Journal, event_id: object, reason: object) -> RecordResult:
        target, now = journal.find(check.checked_id("event_id", event_id)), self._now()
        if target is None:
            raise NotFoundError(f"The learner {journal.learner!r} has no event {event_id!r}.")
        if isinstance(target, Void):
            raise InputError(
                f"{event_id!r} is itself a void. Record the answer again, with a new id."
            )
        text, void_id = check.checked_reason(reason), derived_event_id(EventType.VOID, target.id)
        if journal.find(void_id):
            return RecordResult(void_id, duplicate=True)
        # A test left without its result would only be marked again.
        start = self._start_of(target, journal)
        take_out(journal, [start, target] if start else [target], text, now)
        return RecordResult(void_id, transitions=finish(journal, now, voids=True))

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
                now = self._now()
                answers = [
                    event
                    for event in journal.events()
                    if _is_marked(event)
                    and event.course in courses
                    and event.problem == local_id
                    and step in (None, event.step or 0)
                ]
                voided = voided_ids(journal.events())
                new = [answer for answer in answers if answer.id not in voided]
                take_out(journal, new, text, now)
                changes = finish(journal, now, voids=True)
            yield BatchResult(len(new), len(answers) - len(new), changes)

    def _start_of(self, result: Event, journal: Journal) -> Event | None:
        """The start of the test that a result ended. An exam taken elsewhere may have none."""
        if isinstance(result, ExamResult):
            for sitting, results in self._engine.exams.sittings(journal.events()):
                if result in results:
                    return journal.find(sitting.id)
        elif isinstance(result, DiagnosticResult):
            start = None
            for event in effective(journal.events()):
                if event.id == result.id:
                    return start
                if event.course == result.course and isinstance(event, DiagnosticStart):
                    start = event
        return None


def _is_marked(event: Event) -> bool:
    """A skip is marked only in an exam, where it is wrong."""
    is_exam_skip = isinstance(event, TaskSkip) and event.kind is TaskKind.EXAM
    return isinstance(event, Answer) or is_exam_skip


def _resent(journal: Journal, event: Event) -> Event | None:
    """The event that has this one's id already, if it has the same content."""
    if stored := journal.find(event.id):
        check.require_same_event(stored, event)
    return stored


def _appended(journal: Journal, event: Event, now: datetime) -> RecordResult:
    if _resent(journal, event):
        return RecordResult(event.id, duplicate=True)
    journal.append(event)
    return RecordResult(event.id, transitions=finish(journal, now))


def finish(journal: Journal, now: datetime, *, voids: bool = False) -> tuple[Transition, ...]:
    """Every write ends by marking any test that is over, and saying what has changed.

    That is as of the learner's last event, so that history which is synced late still announces
    its mastery. A void happens now, and an event that a fast clock dated cannot be later.
    """
    at = journal.latest() or now
    if voids or at - now > MAX_CLOCK_SKEW:
        at = now
    store_results(journal, min(at, now), now)
    journal.announced = journal.transitions(at)
    return journal.announced


def batch_result(
    journals: Iterable[Journal], recorded: int, sent: int, now: datetime
) -> BatchResult:
    transitions = tuple(change for journal in journals for change in finish(journal, now))
    return BatchResult(recorded, sent - recorded, transitions)
