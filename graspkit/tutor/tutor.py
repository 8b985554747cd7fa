"""The facade vendors hold. It checks arguments, takes the learner's lock and delegates."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self, TypeVar

from graspkit.course.model import Course
from graspkit.errors import InputError, call_all
from graspkit.events import exports
from graspkit.events.types import Event
from graspkit.knowledge.knowledge import Item
from graspkit.knowledge.model import Model, as_model
from graspkit.mastery.tracer import ConceptState, Transition
from graspkit.practice import FastForward, Selector, study_plan
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.practice.step import settled
from graspkit.practice.tasks import Task, task_for
from graspkit.stores import Store, open_store
from graspkit.tutor import reading
from graspkit.tutor.arguments import (
    Submission,
    Time,
    checked_count,
    checked_id,
    checked_time,
    id_list,
)
from graspkit.tutor.writing import BatchResult, RecordResult, Writer

if TYPE_CHECKING:
    from sqlalchemy import Engine as SqlEngine

ModelSource = Model | str | os.PathLike[str]
T = TypeVar("T")
Result = TypeVar("Result", RecordResult, BatchResult)


class Tutor:
    """One course, for any number of learners. Safe to share between threads.

    `selector` and `fast_forward` take a registered name, `{"name": ..., "options": {...}}` or an
    object, and default to the course's policy. `store` is a database URL, a SQLAlchemy engine or
    a `Store`; the default keeps events in memory. `on_transition` is called after the commit.
    """

    def __init__(
        self,
        course: Course,
        *,
        selector: Selector | str | Mapping[str, Any] | None = None,
        fast_forward: FastForward | str | Mapping[str, Any] | None = None,
        seed: int = 0,
        store: "Store | SqlEngine | str | None" = None,
        model: ModelSource | None = None,
        clock: Callable[[], datetime] | None = None,
        on_transition: Callable[[Transition], object] | None = None,
    ) -> None:
        if type(seed) is not int:
            raise InputError(f"seed must be a whole number, not {seed!r}.")
        for name, hook in (("clock", clock), ("on_transition", on_transition)):
            if hook is not None and not callable(hook):
                raise InputError(f"{name} must be a function, not {hook!r}.")
        self.course = course
        self.model = None if model is None else as_model(model)
        self._fold = Fold(course, self.model)
        self._engine = Engine(self._fold, selector, fast_forward, seed)
        self._writer = Writer(self._engine, clock or partial(datetime.now, UTC))
        self._on_transition = on_transition
        self.store = open_store(store)
        self._owns_store = self.store is not store

    def next(self, learner: str, *, at: Time | None = None) -> Task:
        """What to put to the learner. It only reads, so asking again gives the same task."""
        catalog, choose = self._fold.catalog, self._engine.choose
        return self._read(learner, at, lambda s, now: task_for(catalog, s, choose(s, now)))

    def record(
        self,
        learner: str,
        *,
        task: str | None = None,
        concept: str | Sequence[str] | None = None,
        problem: str | None = None,
        step: int | None = None,
        opportunity: str | None = None,
        correct: bool | None = None,
        assistance: str | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Store one try at a task, or at concepts you chose. It is durable when this returns.

        `correct` and `assistance` are required. With an `event_id`, resending is safe.
        """
        given = Submission(
            task=task,
            concept=concept,
            problem=problem,
            step=step,
            opportunity=opportunity,
            correct=correct,
            assistance=assistance,
            event_id=event_id,
            at=at,
        )
        return self._write(learner, lambda journal: self._writer.answer(journal, given))

    def record_many(self, answers: Iterable[Mapping[str, Any]]) -> BatchResult:
        """Store all of these or none. Each holds the arguments of `record`, `learner` included."""
        return self._announced(self._writer.answers(self.store, answers))

    def start_diagnostic(
        self, learner: str, *, max_questions: int | None = None, at: Time | None = None
    ) -> RecordResult:
        """Have `next` serve a placement test. While one is running, this changes nothing."""
        start = partial(self._writer.start_diagnostic, max_questions=max_questions, at=at)
        return self._write(learner, start)

    def record_exam(
        self,
        learner: str,
        section: str,
        *,
        passed: bool,
        score: float | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Store the result of a section's exam that was taken elsewhere."""
        record = self._writer.record_exam
        return self._write(
            learner, lambda journal: record(journal, section, passed, score, event_id, at)
        )

    def void(self, learner: str, event_id: str, *, reason: str | None = None) -> RecordResult:
        """Make an event count no more. It stays in the log, beside its void."""
        return self._write(learner, partial(self._writer.void, event_id=event_id, reason=reason))

    def void_problem(
        self, problem: str, *, step: int | None = None, reason: str | None = None
    ) -> BatchResult:
        """Void every learner's answers to a problem, or to one step. It is safe to run again."""
        index = None if step is None else checked_count("step", step, 0)
        parts: list[BatchResult] = []
        try:
            parts.extend(self._writer.void_problem(self.store, problem, index, reason))
        finally:  # what was committed before a failure is announced too
            transitions = tuple(change for part in parts for change in part.transitions)
            counts = sum(part.recorded for part in parts), sum(part.duplicates for part in parts)
            result = self._announced(BatchResult(*counts, transitions))
        return result

    def erase(self, learner: str) -> int:
        """Remove a learner from every course in the store. Returns the number of events removed."""
        return self.store.erase(checked_id("learner", learner))

    def state(self, learner: str, concept: str, *, at: Time | None = None) -> ConceptState:
        number = self._fold.catalog.concept_number(concept)
        look = self._fold.tracer.concept_state
        return self._read(learner, at, lambda state, now: look(state.knowledge, number, now))

    def frontier(self, learner: str, *, at: Time | None = None) -> tuple[str, ...]:
        """The concepts not mastered whose prerequisites are, prerequisites first."""
        return self._read(learner, at, lambda state, now: self._engine.view(state, now).frontier)

    def explain(self, learner: str, concept: str, *, at: Time | None = None) -> reading.Explanation:
        """Why the concept is mastered or not, and on what evidence."""
        number = self._fold.catalog.concept_number(concept)
        return self._read(learner, at, lambda s, now: reading.explain(self._engine, s, number, now))

    def predict(
        self,
        learner: str,
        concept: str | Sequence[str] | None = None,
        *,
        problem: str | None = None,
        step: int | None = None,
        at: Time | None = None,
    ) -> float:
        """The chance of an unaided right answer, on concepts or on a problem's step."""
        asked = self._writer.tickets.own(concept, problem, step)
        concepts, _ = self._fold.catalog.locate(asked.course, asked.concepts, None)
        item = Item(asked.course, asked.problem, asked.step) if asked.problem else None
        predict = self._fold.tracer.predict
        return self._read(learner, at, lambda s, now: predict(s.knowledge, concepts, item, now))

    def progress(self, learner: str, *, at: Time | None = None) -> reading.Progress:
        """Every concept's state, with totals."""
        now = self._time(at)
        return self._read(learner, now, lambda s, _: reading.progress(self._engine, s, now))

    def plan(self, learner: str, *, minutes: float, at: Time | None = None) -> study_plan.StudyPlan:
        """What to do in a sitting of this length."""
        make = partial(study_plan.study_plan, self._engine, minutes=minutes)
        return self._read(learner, at, make)

    def path(self, learner: str, goal: str, *, at: Time | None = None) -> study_plan.GoalPath:
        """What stands between the learner and a concept, and how long it should take."""
        return self._read(learner, at, partial(study_plan.path_to, self._engine, goal=goal))

    def events(self, learner: str) -> tuple[Event, ...]:
        """The learner's events in this course, voided ones too, in order of time."""
        every = self.store.events(checked_id("learner", learner))
        return tuple(sorted(filter(self._fold.concerns, every), key=attrgetter("at")))

    def learners(self) -> tuple[str, ...]:
        """Everyone with an event in this course."""
        return tuple(self.store.learners(self.course.courses))

    def class_view(
        self,
        learners: Iterable[str] | None = None,
        concepts: Iterable[str] | None = None,
        *,
        at: Time | None = None,
    ) -> reading.ClassView:
        """Many learners by many concepts, in a few queries. The default for each is all."""
        names = self.course.concepts if concepts is None else id_list("concept", concepts)
        numbers = list(map(self._fold.catalog.concept_number, names))
        states = self.store.states(self._chosen(learners), self._fold)
        return reading.class_view(self._fold, states, numbers, self._time(at))

    def preview(
        self,
        course: Course,
        *,
        model: ModelSource | None = None,
        learners: Iterable[str] | None = None,
    ) -> reading.Preview:
        """Who would gain or lose mastery under another course or model. It stores nothing."""
        changed = Fold(course, self.model if model is None else as_model(model))
        return reading.preview(self._fold, changed, self.store, self._chosen(learners))

    def export_events(self, learner: str) -> str:
        """All that the store holds on a learner, in every course, as JSON Lines."""
        return exports.write_export(learner, self.store.events(checked_id("learner", learner)))

    def import_events(self, export: str | Iterable[str]) -> BatchResult:
        """Store all of an export (its text or open file) or none. Known events are passed over."""
        events = exports.read_export(export)
        return self._announced(self._writer.import_events(self.store, events))

    def snapshot(self, learner: str) -> str:
        """The learner as one JSON document, for a vendor with no database to keep."""
        return exports.write_snapshot(learner, self.store.events(checked_id("learner", learner)))

    def restore(self, snapshot: str) -> BatchResult:
        """Take a snapshot back. Its transitions have happened before, so no hook is called."""
        return self._writer.import_events(self.store, exports.read_snapshot(snapshot))

    def within(self, connection: object) -> Self:
        """This tutor, writing in your open SQLAlchemy transaction and rolling back with it."""
        joined = copy.copy(self)
        joined.store, joined._owns_store = self.store.within(connection), False
        return joined

    def close(self) -> None:
        """Release the connections of a store that this tutor opened."""
        if self._owns_store:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _time(self, at: Time | None) -> datetime:
        return self._writer.now() if at is None else checked_time("at", at)

    def _chosen(self, learners: Iterable[str] | None) -> Sequence[str]:
        return self.learners() if learners is None else id_list("learner", learners)

    def _read(self, learner: str, at: Time | None, ask: Callable[[LearnerState, float], T]) -> T:
        now = self._time(at)
        with self.store.read(checked_id("learner", learner), self._fold) as state:
            return ask(settled(self._fold, state, now), now.timestamp())

    def _write(self, learner: str, write: Callable[[Journal], RecordResult]) -> RecordResult:
        with self.store.write(checked_id("learner", learner), self._fold) as journal:
            result = write(journal)
        return self._announced(result)

    def _announced(self, result: Result) -> Result:
        """Call the hook for each transition, once the write is durable."""
        if (hook := self._on_transition) and result.transitions:
            calls = [partial(hook, transition) for transition in result.transitions]
            self.store.after_commit(partial(call_all, calls))
        return result
