"""Writes to one learner's journal: an event, what follows from it, and what it changed.

An answer goes `Tutor.record` -> `Recorder.answer` -> `Journal.fold_in`, which logs it and hands
it to `Timeline.add` -> `Fold.apply` -> `machine.advance`.
"""

from collections.abc import Callable
from datetime import UTC, datetime

from graspkit.events.assistance import Assistance
from graspkit.events.types import Event, EventType, ExamStart, derived_event_id, new_event
from graspkit.mastery.learner import LearnerState, Overwritten
from graspkit.mastery.machine import basis, state_at
from graspkit.practice.engine import Engine
from graspkit.stores.base import Journal
from graspkit.tutor.answers import EVENT_ID, Answers, Given
from graspkit.tutor.arguments import checked_id, checked_time
from graspkit.tutor.results import RecordResult, Transition

_new = tuple.__new__


class Recorder:
    def __init__(self, engine: Engine, clock: Callable[[], datetime]) -> None:
        self.engine = engine
        self.answers = Answers(engine.catalog)
        self._catalog = engine.catalog
        self._clock = clock

    def now(self) -> datetime:
        return checked_time("The clock's time", self._clock())

    def answer(self, journal: Journal, given: Given) -> RecordResult:
        """Record one try, with the exam start, skips and results that it leads to."""
        if given[EVENT_ID] is not None and (resent := self.resent(journal, given)):
            return resent
        # Read under the learner's lock, so that times the clock fills in arrive in order.
        now = self._clock()
        if type(now) is not datetime or now.tzinfo is not UTC:
            now = checked_time("The clock's time", now)
        event, ticket = self.answers.event(journal.learner, given, now)
        if ticket.opens_exam is None:
            return self.commit(journal, event)
        return self.commit(journal, event, self._open_exam(journal, event, ticket.opens_exam))

    def resent(self, journal: Journal, given: Given) -> RecordResult | None:
        """The result for an id that is already there with the same content."""
        stored = journal.find(checked_id("event_id", given[EVENT_ID]))
        if stored is None:
            return None
        self.answers.confirm_resent(stored, given)
        return RecordResult(stored.id, duplicate=True)

    def commit(
        self, journal: Journal, event: Event, earlier: Overwritten | None = None
    ) -> RecordResult:
        """Append an event and whatever follows from it. `earlier` is what this call replaced."""
        timeline, replaced = journal.fold_in(event)
        state, now = timeline.state, timeline.latest
        skipped: tuple[int, ...] = ()
        if earlier:
            replaced = earlier + replaced
        if state.programme.diagnostic or state.programme.exam:
            replaced = replaced + self.store_results(journal, now, event.arrived_at)
            state = journal.state()
        if state.begun and event.task:
            skipped = self._fast_forward(journal, event, now)
        changes = self.transitions(replaced, state, now)
        return _new(RecordResult, (event.id, False, changes, skipped))

    def store_results(self, journal: Journal, now: float, arrived_at: datetime) -> Overwritten:
        """Store the result of each diagnostic or exam that is over."""
        results = self.engine.assessments.results(journal.state(), now, arrived_at)
        return [change for result in results for change in journal.fold_in(result)[1]]

    def transitions(
        self, replaced: Overwritten, state: LearnerState, now: float
    ) -> tuple[Transition, ...]:
        """Compare each concept's first replaced record with its current one, both as of `now`."""
        if len(replaced) > 1:
            replaced = sorted(dict(reversed(replaced)).items())
        changes = []
        for concept, old in replaced:
            new = state.records.get(concept) or state.record(concept)
            if old.stage == new.stage and old.due >= now <= new.due:
                continue
            if (before := state_at(old, now)) is not (after := state_at(new, now)):
                name, at = self._catalog.concepts[concept].id, datetime.fromtimestamp(now, UTC)
                change = (state.learner, name, before, after, at, basis(new))
                changes.append(_new(Transition, change))
        return tuple(changes)

    def _fast_forward(self, journal: Journal, answer: Event, now: float) -> tuple[int, ...]:
        """Skip steps if the answer is to the step just before the learner's place."""
        state: LearnerState = journal.state()
        problem = self.engine.fold.subject(answer)[1]
        if (
            problem is None
            or not state.begun
            or state.begun[:2] != (problem, (answer.step or 0) + 1)
        ):
            return ()
        steps = self.engine.steps_to_skip(state, now)
        at = journal.latest() or answer.at
        for step in steps:
            skip = new_event(EventType.SKIP, answer.learner, answer.course, at, answer.arrived_at)
            concepts = self._catalog.stored_concepts(problem, step)
            journal.append(
                skip._replace(
                    concepts=concepts,
                    problem=answer.problem,
                    step=step,
                    assistance=Assistance.SYSTEM,
                )
            )
        return tuple(steps)

    def _open_exam(self, journal: Journal, answer: Event, local_id: str) -> Overwritten:
        """An exam's clock starts at its first answer. Further tries at that answer start none."""
        replaced = self.store_results(journal, answer.at.timestamp(), answer.arrived_at)
        catalog, state = self._catalog, journal.state()
        section = catalog.find(catalog.section_at, answer.course, local_id)
        problem = self.engine.fold.subject(answer)[1]
        start_id = derived_event_id(EventType.EXAM_START, answer.task or "")
        if (
            section is None
            or problem is None
            or catalog.sections[section].exam is None
            or state.programme.exam
            or section in state.programme.passed
            or journal.find(start_id)
        ):
            return replaced
        paper = self.engine.assessments.paper(state, section)
        # Another seed or a course change may have set another paper than the question came from.
        paper.remove(problem if problem in paper else paper[0])
        names = tuple(
            catalog.stored_id(answer.course, catalog.problems[p]) for p in (problem, *paper)
        )
        start = new_event(
            EventType.EXAM_START, answer.learner, answer.course, answer.at, answer.arrived_at
        )
        journal.append(start._replace(id=start_id, detail=ExamStart(local_id, names)))
        return replaced
