"""The writes of teachers and operators, made on the journal of one learner."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from math import inf
from typing import TypeGuard

from graspkit.assessment.marks import bears_on_marks
from graspkit.bits import members
from graspkit.course.catalog import full_name
from graspkit.errors import InputError, NotFoundError, suggestion
from graspkit.events.opportunities import effective, voided_ids
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    MAX_DURATION,
    Answer,
    DiagnosticStart,
    Event,
    EventType,
    ExamExtension,
    ExamResult,
    ExamStart,
    Reset,
    SetMastery,
    SetProfile,
    TaskEvent,
    TaskKind,
    TaskSkip,
    Void,
    derived_event_id,
)
from graspkit.practice.engine import Engine
from graspkit.practice.journal import Journal
from graspkit.practice.news import Transition
from graspkit.practice.step import store_earned, store_results, take_out
from graspkit.practice.task_ids import MAX_TASK_ID_LENGTH
from graspkit.stores.base import Store
from graspkit.tutor import arguments as check
from graspkit.tutor.dating import Arrival, stamp
from graspkit.tutor.payloads import PayloadReader
from graspkit.tutor.resends import require_same, require_same_event
from graspkit.tutor.results import BatchResult, RecordResult, joined
from graspkit.tutor.write_request import WriteRequest

# An imported event may have been stored by a worker whose clock was ahead by this much.
_FASTEST_CLOCK = timedelta(days=7)


class Writer:
    """Makes these writes.

    It reads the clock only after it has the learner's journal, so that the times it fills in are in
    order.
    """

    def __init__(
        self, engine: Engine, payloads: PayloadReader, now: Callable[[], datetime]
    ) -> None:
        self._engine, self._catalog, self._fold = engine, engine.catalog, engine.fold
        self._payloads, self._now = payloads, now

    def override(
        self,
        journal: Journal,
        given: WriteRequest,
    ) -> RecordResult:
        groups, listed = self._catalog.groups, check.id_list("concept", given.concept)
        names = sorted({concept for each in listed for concept in groups.get(each, [each])})
        if not names:
            raise InputError("Name at least one concept.")
        named, now = self._payloads.chosen(names, None, None), self._now()
        event = (Reset if given.type is EventType.RESET else SetMastery)(
            **stamp(journal, Arrival(now), given.at, given.event_id),
            course=named.course,
            concepts=named.concepts,
            by=check.person_id("by", given.by),
            reason=given.reason,
        )
        return _appended(journal, event, now)

    def set_profile(self, journal: Journal, given: WriteRequest, profile: object) -> RecordResult:
        course, now = self._catalog.course, self._now()
        name = None if profile is None else check.checked_id("profile", profile)
        if (
            name is not None
            and name not in course.profiles
            and not journal.find(given.event_id or "")
        ):
            hint = suggestion(name, course.profiles) or " Add it under 'profiles'."
            raise NotFoundError(f"The course {course.id!r} has no profile {name!r}.{hint}")
        when = stamp(journal, Arrival(now), given.at, given.event_id)
        return _appended(journal, SetProfile(**when, course=course.courses[0], profile=name), now)

    def import_events(
        self, store: Store, events: Sequence[Event], *, announce: bool
    ) -> BatchResult:
        """Store events unchanged. They already include the skips and results that they led to."""
        by_learner = defaultdict[str, list[Event]](list)
        for event in events:
            by_learner[event.learner].append(event)

        def work(journal: Journal) -> BatchResult:
            return self._import(journal, by_learner[journal.learner], announce)

        ids = [(event.learner, event.id) for event in events]
        return joined(store.update_many(by_learner, self._fold, work, ids))

    def _import(self, journal: Journal, events: Sequence[Event], announce: bool) -> BatchResult:
        now, added = self._now(), []
        for event in events:
            if _resent(journal, event):
                continue
            try:
                stored_at = min(event.arrived_at, now + _FASTEST_CLOCK)
                check.past_time(event.happened_at, max(now, stored_at))
                if isinstance(event, TaskEvent) and event.task:
                    check.checked_id("task", event.task, MAX_TASK_ID_LENGTH)
            except InputError as error:
                raise InputError(f"The event {event.id!r} of {event.learner!r}: {error}") from None
            journal.append(event)
            added.append(event)
        # An export includes its own exam results. But the events that it adds to a sitting here may
        # change a stored result.
        if any(map(bears_on_marks, added)):
            new = {event.id for event in added}
            if any(isinstance(e, ExamStart) and e.id not in new for e in journal.events()):
                self._fold.assessor.marker.correct(journal, now)
        for concept, earned_at in journal.no_longer_earned().items():
            if not any(self._may_take_back(event, concept, earned_at) for event in added):
                store_earned(journal, concept, earned_at, now)
        result = batch_result(journal, len(added), len(events) - len(added), now)
        if not announce:
            journal.announced, journal.announced_exams = (), ()
        return result

    def _may_take_back(self, event: Event, concept: int, earned_at: float) -> bool:
        """Whether an event is a reset, a void or a change of rules for what was earned."""
        if isinstance(event, SetProfile):
            return event.at.timestamp() <= earned_at
        if not isinstance(event, Void | Reset):
            return False
        # A void with no concepts may be of a profile.
        named, _ = self._catalog.locate(event.course, event.concepts, None)
        return concept in named or not event.concepts

    def end_exam(self, journal: Journal) -> None:
        """Store the result of a sitting whose time has run out."""
        now = self._now()
        store_results(journal, now, now)
        finish(journal, now)

    def start_diagnostic(
        self,
        journal: Journal,
        given: WriteRequest,
        goal: int | None,
        max_questions: object,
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
            **stamp(journal, Arrival(now), given.at, given.event_id),
            course=course.courses[0],
            concepts=self._catalog.stored_ids(course.courses[0], members(among)),
            max_questions=check.checked_count("max_questions", limit, 1),
        )
        store_results(journal, start.happened_at, now)
        if journal.state().assessments.diagnostic and not journal.find(start.id):
            starts = [e for e in effective(journal.events()) if isinstance(e, DiagnosticStart)]
            return RecordResult(starts[-1].id, duplicate=True)
        return _appended(journal, start, now)

    def start_exam(
        self, journal: Journal, given: WriteRequest, section: object, minutes: object
    ) -> RecordResult:
        number, now = self._examined_section(section), self._now()
        limit = None if minutes is None else check.checked_count("minutes", minutes, 1)
        if limit and limit * 60 > MAX_DURATION:
            raise InputError(f"minutes may be a year at most, not {limit:,}.")
        if stored := journal.find(given.event_id or ""):
            named = self._catalog.sections[number]
            sent: dict[str, object] = {"course": named.course, "section": named.local_id}
            sent["type"] = stored.type if isinstance(stored, ExamExtension) else given.type
            require_same(stored, sent | ({"time_limit_minutes": limit} if limit else {}), given.at)
            return RecordResult(stored.id, duplicate=True)
        store_results(journal, now, now)
        sitting = journal.tests().exam
        # With an id, even a repeat is stored, so that a later resend cannot begin another sitting.
        if sitting and sitting.is_invigilated and not (given.event_id or given.at):
            has_the_time = limit is None or limit * 60 == sitting.time_limit
            if sitting.section == number and has_the_time:
                return RecordResult(sitting.id, duplicate=True)
        when = stamp(journal, Arrival(now), given.at, given.event_id)
        self._fold.assessor.invigilator.start(
            journal, when, number, limit, partial(self._engine.paper, journal.state())
        )
        store_results(journal, now, now)  # a start that is synced late may be over already
        return RecordResult(when["id"], transitions=finish(journal, now))

    def record_exam(
        self,
        journal: Journal,
        given: WriteRequest,
        section: object,
    ) -> RecordResult:
        named, now = self._catalog.sections[self._examined_section(section)], self._now()
        result = ExamResult(
            **stamp(journal, Arrival(now), given.at, given.event_id),
            course=named.course,
            section=named.local_id,
            passed=check.checked_flag("passed", given.passed),
            score=given.score,
        )
        return _appended(journal, result, now)

    def void(self, journal: Journal, given: WriteRequest, event_id: object) -> RecordResult:
        target, now = journal.find(check.checked_id("event_id", event_id)), self._now()
        if target is None:
            raise NotFoundError(f"The learner {journal.learner!r} has no event {event_id!r}.")
        if isinstance(target, Void):
            raise InputError(
                f"{event_id!r} is itself a void. Record the answer again, with a new id."
            )
        void_id = derived_event_id(EventType.VOID, target.id)
        if journal.find(void_id):
            return RecordResult(void_id, duplicate=True)
        store_results(journal, now, now)  # a sitting that timed out keeps the pass that it had
        others = map(journal.find, self._fold.assessor.voided_with(journal, target))
        take_out(journal, [*filter(None, others), target], given.reason, now)
        return RecordResult(void_id, transitions=finish(journal, now, voids=True))

    def void_problem(
        self, store: Store, problem: object, given: WriteRequest, credit: bool
    ) -> Iterator[BatchResult]:
        """Void the answers to a problem, in one transaction for each learner."""
        catalog, name = self._catalog, check.checked_id("problem", problem)
        owner, _, local_id = name.partition(":")
        qualified = catalog.course.is_academy and owner in catalog.courses
        courses, local_id = ({owner}, local_id) if qualified else (set(catalog.courses), name)
        learners = store.learners(courses, local_id)
        names = [full_name(course, local_id) for course in courses if not given.step]
        # The store has no index of learners who had the problem on a paper but never reached it.
        if credit:
            logs = store.logs(store.learners(courses))
            learners = sorted(
                {*learners, *(who for who, log in logs if _is_on_a_paper(names, log))}
            )
        until = check.past_time(given.at, self._now()).timestamp() if given.at else inf
        if not learners:
            # refuse a misspelt id, which would look like a problem that nobody answered
            catalog.problem_number(name)

        def void_answers(journal: Journal) -> BatchResult:
            now, events = self._now(), journal.events()
            answers = [
                event
                for event in events
                if _is_marked(event)
                and event.course in courses
                and event.problem == local_id
                and given.step in (None, event.step or 0)
                and event.happened_at.timestamp() <= until
            ]
            store_results(journal, now, now)  # as in `void`
            marker = self._fold.assessor.marker
            gave_credit = credit and marker.credit(journal, names, answers, until, now)
            voided = voided_ids(events)
            new = [answer for answer in answers if answer.id not in voided]
            take_out(journal, new, given.reason, now)
            if gave_credit:
                marker.correct(journal, now)
            return batch_result(journal, len(new), len(answers) - len(new), now, voids=True)

        for learner in learners:
            yield from store.update_many([learner], self._fold, void_answers)

    def _examined_section(self, section: object) -> int:
        number = self._catalog.section_number(section)
        if number not in self._engine.exams.sections:
            raise InputError(f"The section {section!r} has no enabled exam.")
        return number


def _is_on_a_paper(names: Sequence[str], events: Sequence[Event]) -> bool:
    starts = (event for event in events if isinstance(event, ExamStart))
    return any(full_name(s.course, problem) in names for s in starts for problem in s.problems)


def _is_marked(event: Event) -> TypeGuard[Answer | TaskSkip]:
    """A skip is marked only in an exam, where it is wrong."""
    is_exam_skip = isinstance(event, TaskSkip) and event.kind is TaskKind.EXAM
    return isinstance(event, Answer) or is_exam_skip


def _resent(journal: Journal, event: Event) -> Event | None:
    """The stored event with the same id as this one, if there is one.

    It must have the same content.
    """
    if stored := journal.find(event.id):
        require_same_event(stored, event)
    return stored


def _appended(journal: Journal, event: Event, now: datetime) -> RecordResult:
    if _resent(journal, event):
        return RecordResult(event.id, duplicate=True)
    journal.append(event)
    return RecordResult(event.id, transitions=finish(journal, now))


def finish(journal: Journal, now: datetime, *, voids: bool = False) -> tuple[Transition, ...]:
    """End a write: mark any test that is over, and work out what has changed.

    Changes are taken as of the learner's last event. That way, old answers that are synced late
    still announce the mastery that they earned. The current time is used instead after a void, or
    if a fast clock dated the last event.
    """
    at = journal.latest() or now
    if voids or at - now > MAX_CLOCK_SKEW:
        at = now
    store_results(journal, min(at, now), now)
    if journal.has_appended:
        journal.announce(at)
    return journal.announced


def batch_result(
    journal: Journal, recorded: int, duplicates: int, now: datetime, *, voids: bool = False
) -> BatchResult:
    """Finish one learner's part of a batch."""
    transitions = finish(journal, now, voids=voids)
    return BatchResult(recorded, duplicates, transitions, (), journal.announced_exams)
