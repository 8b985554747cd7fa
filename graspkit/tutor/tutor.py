"""The facade vendors hold. It checks arguments, takes the learner's lock and delegates."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self, TypeVar

from graspkit.course.model import Course
from graspkit.errors import InputError
from graspkit.events import exports
from graspkit.events.types import Event
from graspkit.knowledge.model import Model, load_model
from graspkit.mastery.concept_state import ConceptState, concept_state
from graspkit.mastery.learner import LearnerState
from graspkit.practice import study_plan
from graspkit.practice.assembly import build_fold
from graspkit.practice.engine import Engine
from graspkit.practice.protocols import FastForward, Selector
from graspkit.practice.tasks import Task, task_for
from graspkit.stores import Store, open_store
from graspkit.tutor import assessing, batches, overviews, voiding
from graspkit.tutor.arguments import Time, checked_count, checked_id, checked_time, id_list
from graspkit.tutor.explanation import Explanation, explain
from graspkit.tutor.recorder import Recorder
from graspkit.tutor.results import BatchResult, RecordResult, Transition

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
        self.course = _checked_course(course)
        self.model = _loaded(model)
        self._fold = build_fold(course, self.model)
        self._engine = Engine(self._fold, selector, fast_forward, seed)
        self._recorder = Recorder(self._engine, clock or partial(datetime.now, UTC))
        self._on_transition = on_transition
        self.store = open_store(store)
        self._owns_store = self.store is not store

    def next(self, learner: str, *, at: Time | None = None) -> Task:
        """What to put to the learner. It only reads, so asking again gives the same task."""
        return self._read(learner, at, partial(task_for, self._engine))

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
        given = (task, concept, problem, step, opportunity, correct, assistance, event_id, at)
        with self.store.write(checked_id("learner", learner), self._fold) as journal:
            result = self._recorder.answer(journal, given)
        return self._announced(result) if self._on_transition else result

    def record_many(self, answers: Iterable[Mapping[str, Any]]) -> BatchResult:
        """Store all of these or none. Each holds the arguments of `record`, `learner` included."""
        return self._announced(batches.record_many(self._recorder, self.store, answers))

    def start_diagnostic(
        self, learner: str, *, max_questions: int | None = None, at: Time | None = None
    ) -> RecordResult:
        """Have `next` serve a placement test. While one is running, this changes nothing."""
        return self._write(learner, assessing.start_diagnostic, max_questions, at)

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
        return self._write(learner, assessing.record_exam, section, passed, score, event_id, at)

    def void(self, learner: str, event_id: str, *, reason: str | None = None) -> RecordResult:
        """Make an event count no more. It stays in the log, beside its void."""
        return self._write(learner, voiding.void_event, event_id, reason)

    def void_problem(
        self, problem: str, *, step: int | None = None, reason: str | None = None
    ) -> BatchResult:
        """Void every learner's answers to a problem, or to one step. It is safe to run again."""
        index = None if step is None else checked_count("step", step, 0)
        parts = voiding.void_answers(self._recorder, self.store, problem, index, reason)
        return BatchResult.total([self._announced(part) for part in parts])

    def erase(self, learner: str) -> int:
        """Remove a learner from every course in the store. Returns the number of events removed."""
        return self.store.erase(checked_id("learner", learner))

    def state(self, learner: str, concept: str, *, at: Time | None = None) -> ConceptState:
        number = self._fold.catalog.concept_number(concept)
        return self._read(learner, at, lambda s, now: concept_state(self._fold, s, number, now))

    def frontier(self, learner: str, *, at: Time | None = None) -> tuple[str, ...]:
        """The concepts not mastered whose prerequisites are, prerequisites first."""
        return self._read(learner, at, lambda state, now: self._engine.view(state, now).frontier)

    def explain(self, learner: str, concept: str, *, at: Time | None = None) -> Explanation:
        """Why the concept is mastered or not, and on what evidence."""
        number = self._fold.catalog.concept_number(concept)
        return self._read(learner, at, lambda state, now: explain(self._engine, state, number, now))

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
        _, course, names, item, step, _ = self._recorder.answers.ticket(concept, problem, step)
        concepts, asked = self._fold.resolve(course, names, item)[0], item and (course, item)
        predict = self._fold.fitted.predict
        return self._read(
            learner, at, lambda state, _: predict(state, concepts, asked or None, step)
        )

    def progress(self, learner: str, *, at: Time | None = None) -> overviews.Progress:
        """Every concept's state, with totals."""
        now = self._time(at)
        return self._read(learner, now, lambda s, _: overviews.progress(self._engine, s, now))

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
    ) -> overviews.ClassView:
        """Many learners by many concepts, in a few queries. The default for each is all."""
        names = self.course.concepts if concepts is None else id_list("concept", concepts)
        numbers = list(map(self._fold.catalog.concept_number, names))
        states = self.store.states(self._chosen(learners), self._fold)
        return overviews.class_view(self._engine, states, numbers, self._time(at))

    def preview(
        self,
        course: Course,
        *,
        model: ModelSource | None = None,
        learners: Iterable[str] | None = None,
    ) -> overviews.Preview:
        """Who would gain or lose mastery under another course or model. It stores nothing."""
        changed = build_fold(_checked_course(course), _loaded(model) or self.model)
        return overviews.preview(self._fold, changed, self.store, self._chosen(learners))

    def export_events(self, learner: str) -> str:
        """All that the store holds on a learner, in every course, as JSON Lines."""
        return exports.write_export(learner, self.store.events(checked_id("learner", learner)))

    def import_events(self, export: str | Iterable[str]) -> BatchResult:
        """Store all of an export (its text or open file) or none. Known events are passed over."""
        events = exports.read_export(export)
        return self._announced(batches.import_events(self._recorder, self.store, events))

    def snapshot(self, learner: str) -> str:
        """The learner as one JSON document, for a vendor with no database to keep."""
        return exports.write_snapshot(learner, self.store.events(checked_id("learner", learner)))

    def restore(self, snapshot: str) -> BatchResult:
        """Take a snapshot back. Its transitions have happened before, so no hook is called."""
        return batches.import_events(self._recorder, self.store, exports.read_snapshot(snapshot))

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
        return self._recorder.now() if at is None else checked_time("at", at)

    def _chosen(self, learners: Iterable[str] | None) -> Sequence[str]:
        return self.learners() if learners is None else id_list("learner", learners)

    def _read(self, learner: str, at: Time | None, ask: Callable[[LearnerState, float], T]) -> T:
        now = self._time(at).timestamp()
        with self.store.read(checked_id("learner", learner), self._fold) as state:
            return ask(self._engine.assessments.settled(state, now), now)

    def _write(
        self, learner: str, write: Callable[..., RecordResult], *given: object
    ) -> RecordResult:
        with self.store.write(checked_id("learner", learner), self._fold) as journal:
            result = write(self._recorder, journal, *given)
        return self._announced(result)

    def _announced(self, result: Result) -> Result:
        if self._on_transition:
            for transition in result.transitions:
                self.store.after_commit(partial(self._on_transition, transition))
        return result


def _checked_course(course: object) -> Course:
    if not isinstance(course, Course):
        raise InputError(f"Pass a course from load_course(path), not {course!r:.60}.")
    return course


def _loaded(model: object) -> Model | None:
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if model is None or isinstance(model, Model):
        return model
    raise InputError(f"model must be a fitted model or its path, not {model!r:.60}.")
