"""The `Tutor` class that apps call.

It checks arguments, locks the learner and calls the other packages.
"""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

import attrs

from graspkit.assessment.secrecy import without_marks
from graspkit.course.indexes import ConceptSet
from graspkit.course.model import Course
from graspkit.errors import InputError, UnreadableError, call_all
from graspkit.events import exports
from graspkit.events.types import Event, EventType
from graspkit.grading import Answer
from graspkit.knowledge.knowledge import Item
from graspkit.knowledge.model import Model
from graspkit.knowledge.model_file import as_model
from graspkit.mastery.tracer import ConceptState
from graspkit.practice import FastForward, Selector
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.forecast import Forecast, ForecastRequest, forecast
from graspkit.practice.journal import Journal
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.practice.step import with_results
from graspkit.practice.study_plan import GoalPath, StudyPlan, path_to, study_plan
from graspkit.practice.task_ids import Keys, TaskPayload
from graspkit.practice.tasks import Task, task_for, task_of
from graspkit.stores import Store, open_store
from graspkit.stores.base import feed_page
from graspkit.stores.cohorts import CohortQuery, ConceptRow, TransitionPage
from graspkit.tutor import arguments as check
from graspkit.tutor import reading
from graspkit.tutor.arguments import Exclude, Goal, Person, Secret, Time
from graspkit.tutor.assignments import Assignment, request_for
from graspkit.tutor.explaining import Explanation, explain
from graspkit.tutor.merging import take_over
from graspkit.tutor.payloads import PayloadReader
from graspkit.tutor.reading import ClassView, Preview, Progress
from graspkit.tutor.recording import Recorder
from graspkit.tutor.results import BatchResult, RecordResult, SubmitResult, joined
from graspkit.tutor.served import Served
from graspkit.tutor.showing import Hint, TaskView, show
from graspkit.tutor.submitting import Submitter
from graspkit.tutor.write_request import WriteRequest
from graspkit.tutor.writing import Writer

if TYPE_CHECKING:
    from sqlalchemy import Engine as SqlEngine

ModelSource = Model | str | os.PathLike[str]
P = ParamSpec("P")
T = TypeVar("T")
Reading = Callable[[Engine, LearnerState, float], T]


class Tutor:
    """One course, for any number of learners. It is safe to share between threads.

    Learners need no registration. A learner or event id is any text of 1 to 255 characters,
    without NUL; a learner may also be an integer or a UUID, which stands for its text. In an
    academy, other ids are `course-id:local-id`. Several calls share these:

    - `at` is an aware datetime, or ISO 8601 text with an offset. It defaults to the clock, and a
      write may be dated at most five minutes past that. Reads see the whole log whatever the time.
    - `event_id` makes a write safe to send again: the same content changes nothing, and other
      content raises `ConflictError`.
    - `goal` is the id of a goal, a concept, a section or an academy's course, or several. The exam
      of a section is part of any goal that holds all its concepts.
    - `exclude` is problem ids, or a function that is true of the problems to leave out.

    Any call raises `InputError` for a bad argument (`NotFoundError` for an unknown id),
    `StoreError` if the database fails, and `PluginError` if a plugin does. A write that raises one
    of these has stored nothing.

    Args:
        course: What `load_course` gives.
        selector: A registered name, `{"name": ..., "options": {...}}` or an object. The default is
            the course's policy.
        fast_forward: The Fast-Forward strategy, given likewise.
        seed: Decides all random choices. Give every worker the same one.
        store: A database URL, a SQLAlchemy engine or a `Store`. The default is memory.
        model: A fitted model, or its path.
        clock: Gives an aware datetime. The default is the system's time.
        on_transition: Called with each `Transition`, after its commit.
        on_exam_result: Likewise, called with each `ExamUpdate`.
        secret: Signs task ids, in place of the key that a database keeps. Of a list, the first
            signs and all are accepted. With neither, as in memory, ids are not signed.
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
        on_exam_result: Callable[[ExamUpdate], object] | None = None,
        secret: Secret | None = None,
    ) -> None:
        if type(seed) is not int:
            raise InputError(f"seed must be a whole number, not {seed!r}.")
        hooks = {"clock": clock, "on_transition": on_transition, "on_exam_result": on_exam_result}
        for name, hook in hooks.items():
            if hook is not None and not callable(hook):
                raise InputError(f"{name} must be a function, not {hook!r}.")
        self.course = course
        self.model = None if model is None else as_model(model)
        self._fold = Fold(course, self.model)
        self._catalog = self._fold.catalog
        self._engine = Engine(self._fold, selector, fast_forward, seed)
        self._clock = clock or partial(datetime.now, UTC)
        self._payloads = PayloadReader(self._catalog)
        self._writer = Writer(self._engine, self._payloads, self._now)
        self._recorder = Recorder(self._engine, self._payloads, self._now)
        self._submitter = Submitter(self._fold, self._recorder, self._now)
        self._on_transition, self._on_exam_result = on_transition, on_exam_result
        self._secrets = None if secret is None else check.checked_keys(secret)
        self.store = open_store(store)
        self._owns_store = self.store is not store

    def next(
        self,
        learner: Person,
        *,
        goal: Goal | None = None,
        assignments: Iterable[Assignment] | None = None,
        exclude: Exclude | None = None,
        at: Time | None = None,
    ) -> Task:
        """What to put to the learner. It only reads, so asking again gives the same task.

        Args:
            goal: Serve only what leads there, and `done` once it is met.
            assignments: Goals with dates, in place of `goal`. What is due first comes first, and
                nothing is begun before it opens. Include past ones, so that they are reviewed.
            exclude: Problems never to serve. Where that leaves a concept with none, it is served
                last, with `problem` None.

        Returns:
            The task. Its `kind` is `done` when nothing is left.
        """
        request = request_for(self._catalog, goal, exclude, assignments)
        keys = self._keys()
        return self._read(
            learner,
            at,
            lambda engine, state, now: task_for(
                engine.fold, state, engine.choose(state, now, request), keys
            ),
        )

    def task(self, learner: Person, task: str) -> Task:
        """The task that an id stands for, whatever `next` would give now.

        Args:
            task: The id of a task that was served to this learner.

        Returns:
            A task equal to the one served, with a general `reason`.

        Raises:
            InputError: The id is another learner's, or was altered.
            NotFoundError: Its problem has left the course.
        """
        payload = self._payload(learner, task)
        return self._read(
            learner,
            None,
            lambda engine, state, now: task_of(engine.fold, state, task, payload, now),
        )

    def show(self, learner: Person, task: str, *, at: Time | None = None) -> TaskView:
        """A task as the learner may see it. It only reads, and never gives a key.

        Args:
            task: The id of a task that was served to this learner.

        Returns:
            The question, the lesson if it should be read, the hints so far and an exam's rules.

        Raises:
            NotFoundError: Its problem has left the course.
        """
        payload = self._payload(learner, task)
        return self._read(
            learner,
            at,
            lambda engine, state, now: show(Served(engine.fold, state, now, task, payload)),
        )

    def hint(
        self, learner: Person, *, task: str, event_id: str | None = None, at: Time | None = None
    ) -> Hint:
        """Give a task's next hint, and log it. The next answer to that step counts as helped.

        Args:
            task: The id of the task.

        Returns:
            The hint. An `event_id` that is sent again gives the same one.

        Raises:
            InputError: No hint is left, or a test forbids it.
            ConflictError: The task was already answered or skipped.
        """
        given = WriteRequest(EventType.HELP, task=task, event_id=event_id, at=at)
        hint = partial(self._submitter.hint, payload=self._payload(learner, task))
        return self._write(learner, hint, given=given, keys=self._keys())

    def record_help(
        self,
        learner: Person,
        *,
        task: str,
        assistance: str,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Log help that you gave, as in a chat. The next answer to that step counts as helped.

        Args:
            task: The id of the task.
            assistance: `hint`, `example` or `answer`.

        Returns:
            The event's id.
        """
        given = WriteRequest.help(task=task, assistance=assistance, event_id=event_id, at=at)
        return self._record(learner, given, self._recorder.record)

    def submit(
        self,
        learner: Person,
        *,
        task: str,
        answer: Answer | None = None,
        give_up: bool = False,
        locale: str | None = None,
        duration: float | None = None,
        meta: Mapping[str, Any] | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> SubmitResult:
        """Mark an answer to a task, and store it with the help that was logged.

        The same answer to the same task is a resend, and gets the first result.

        Args:
            task: The id of the task.
            answer: As for `grade`. An option's index is its place in what `show` gave.
            give_up: Pass this in place of an answer. It is a miss, and the grade shows the answer.
            locale: How this learner writes numbers, such as `de`. By default, the course's.
            duration: As for `record`.
            meta: As for `record`.

        Returns:
            The grade unless it is secret, the assistance, and whether the learner may try again.

        Raises:
            UnreadableError: The typed text is neither right nor wrong. It was not a try: ask again.
            ConflictError: The task was already answered or skipped.
            InputError: The answer has the wrong shape, or the task has no problem or no key.
        """
        payload = self._payload(learner, task)
        try:
            marked = self._submitter.mark(task, payload, answer, give_up, locale)
        except UnreadableError:  # if the task is closed, report that instead of asking again
            self._read(
                learner,
                None,
                lambda engine, state, t: Served(
                    engine.fold, state, t, task, payload
                ).require_open(),
            )
            raise
        event_id = marked.event_id if event_id is None else event_id
        given = WriteRequest(
            EventType.ANSWER, task=task, duration=duration, meta=meta, event_id=event_id, at=at
        )
        return self._record(learner, given, partial(self._submitter.submit, marked))

    def record(
        self,
        learner: Person,
        *,
        task: str | None = None,
        concept: str | Sequence[str] | None = None,
        problem: str | None = None,
        step: int | None = None,
        variant: str | None = None,
        difficulty: float | None = None,
        guess: float | None = None,
        opportunity: str | None = None,
        correct: bool | None = None,
        assistance: str | None = None,
        score: float | None = None,
        duration: float | None = None,
        meta: Mapping[str, Any] | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Store one try at a task, or at concepts you chose. It is durable when this returns.

        Args:
            task: The id of the task. It stands for `concept`, `step` and `opportunity`.
            concept: The concepts asked about, where you chose the question.
            problem: One of the course's problems, or an id of your own. Beside a task, pass it
                only if the task has no problem.
            step: The index of the problem's step.
            variant: Which of a template's questions was asked, such as `a=3`.
            difficulty: The question's, from 1 to 5.
            guess: The chance that a blind guess is right, such as 0.25 for four options.
            opportunity: Tries that share this key and their concepts count once.
            correct: Whether the try was right. Required unless `score` is given.
            assistance: The help that was used: one of `Assistance`. Always required. Help that
                was logged for the step raises it.
            score: Partial credit, from 0 to 1. Without `correct`, the try is right if this
                reaches the policy's `passScore`.
            duration: The seconds that the learner took.
            meta: A JSON object of your own, of at most 8,192 bytes, nested at most 16 deep.

        Returns:
            The event's id, the transitions that it caused and the steps fast-forwarded.
        """
        given = WriteRequest.answer(
            task=task,
            concept=concept,
            problem=problem,
            step=step,
            variant=variant,
            difficulty=difficulty,
            guess=guess,
            opportunity=opportunity,
            correct=correct,
            assistance=assistance,
            score=score,
            duration=duration,
            meta=meta,
            event_id=event_id,
            at=at,
        )
        return self._record(learner, given, self._recorder.record)

    def record_many(
        self,
        answers: Iterable[Mapping[str, Any]],
        *,
        partial: bool = False,
        sent_at: Time | None = None,
    ) -> BatchResult:
        """Store many answers in one transaction, for offline sync or to import history.

        Args:
            answers: Each holds the arguments of `record`, `learner` included. One whose `type` is
                `help` or `skip` holds those of `record_help` or `skip`.
            partial: Store the sound answers, and list the faulty ones in `rejected`. By default,
                one fault raises an error and nothing is stored.
            sent_at: What the device's clock read when it sent them. Each `at` is moved by as much
                as that differs from the tutor's clock.

        Returns:
            How many were stored or were there already, and the transitions over the whole batch.
        """
        partial = check.checked_flag("partial", partial)
        result = self._recorder.record_many(self.store, answers, partial, sent_at, self._keys())
        self._announce(result.transitions, result.exam_results)
        return result

    def skip(
        self,
        learner: Person,
        *,
        task: str,
        reason: str | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Pass over a task, with no evidence either way. In an exam, its question is wrong.

        Its problem stays away from the learner while any other would serve. Skipping a task again
        changes nothing.

        Args:
            task: The id of the task.
            reason: Kept in the log.

        Returns:
            The event's id.
        """
        given = WriteRequest.skip(task=task, reason=reason, event_id=event_id, at=at)
        return self._record(learner, given, self._recorder.record)

    def set_mastery(
        self,
        learner: Person,
        concept: str | Sequence[str],
        *,
        by: Person,
        reason: str | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Declare concepts mastered, with the basis `teacher`. `void` takes it back.

        Args:
            concept: A concept's id, a goal's id, or several. They change together.
            by: Who decided. `explain` shows it.
            reason: Why. `explain` shows it.

        Returns:
            The event's id and the transitions that it caused.
        """
        given = WriteRequest(
            EventType.SET_MASTERY, concept=concept, by=by, reason=reason, event_id=event_id, at=at
        )
        return self._write(learner, self._writer.override, given)

    def reset(
        self,
        learner: Person,
        concept: str | Sequence[str],
        *,
        by: Person,
        reason: str | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Have concepts start afresh, and leave all others as they are. `void` takes it back.

        Args:
            concept: A concept's id, a goal's id, or several. They change together.
            by: Who decided. `explain` shows it.
            reason: Why. `explain` shows it.

        Returns:
            The event's id and the transitions that it caused.
        """
        given = WriteRequest(
            EventType.RESET, concept=concept, by=by, reason=reason, event_id=event_id, at=at
        )
        return self._write(learner, self._writer.override, given)

    def set_profile(
        self,
        learner: Person,
        profile: str | None,
        *,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Put a learner under one of the course's profiles, from now on.

        Their earlier answers stay judged by the rules of their time.

        Args:
            profile: Its name under `profiles` in the course. None is the course's own policy.

        Returns:
            What the write did.
        """
        given = WriteRequest(EventType.SET_PROFILE, event_id=event_id, at=at)
        return self._write(learner, self._writer.set_profile, given, profile)

    def start_diagnostic(
        self,
        learner: Person,
        *,
        goal: Goal | None = None,
        max_questions: int | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Have `next` serve a placement test.

        Args:
            goal: Ask about, and place in, only its concepts and their prerequisites.
            max_questions: The default is the course's `diagnostic.maxQuestions`.

        Returns:
            The event's id. While a diagnostic is running, nothing changes and it is a `duplicate`.

        Raises:
            InputError: The course turns its diagnostic off.
        """
        aim = None if goal is None else ConceptSet.of(self._catalog.goal_concepts(goal)).mask
        given = WriteRequest(EventType.DIAGNOSTIC_START, event_id=event_id, at=at)
        return self._write(learner, self._writer.start_diagnostic, given, aim, max_questions)

    def start_exam(
        self,
        learner: Person,
        section: str,
        *,
        minutes: int | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Start the clock of a section's exam, or give the sitting under way more time.

        This is for the person who supervises the exam. So it needs no mastery, and ignores the
        limits on retakes. `next` then serves the sitting, whatever the goal.

        Args:
            section: The id of a section that has an exam.
            minutes: The sitting's whole time, counted from its start. The default is the exam's
                own limit, or what the sitting under way has.

        Returns:
            The event's id.

        Raises:
            ConflictError: The learner has passed this exam, or is sitting another.
            InputError: The sitting under way has more than `minutes` already.
        """
        given = WriteRequest(EventType.EXAM_START, event_id=event_id, at=at)
        return self._write(learner, self._writer.start_exam, given, section, minutes)

    def record_exam(
        self,
        learner: Person,
        section: str,
        *,
        passed: bool,
        score: float | None = None,
        event_id: str | None = None,
        at: Time | None = None,
    ) -> RecordResult:
        """Store the result of a section's exam that was taken elsewhere.

        Args:
            section: The id of a section that has an exam.
            passed: A pass opens the later sections.
            score: The share of the marks, from 0 to 1.

        Returns:
            The event's id.
        """
        given = WriteRequest(
            EventType.EXAM_RESULT, passed=passed, score=score, event_id=event_id, at=at
        )
        return self._write(learner, self._writer.record_exam, given, section)

    def void(self, learner: Person, event_id: str, *, reason: str | None = None) -> RecordResult:
        """Cancel an event. It stays in the log, together with its void.

        It takes no `at`, because the event then counts at no time, past or future.

        Args:
            event_id: The event to take out. Voiding it again changes nothing.
            reason: Kept in the log.

        Returns:
            The void's id and the transitions that it caused.
        """
        given = WriteRequest(EventType.VOID, reason=reason)
        return self._write(learner, self._writer.void, given, event_id)

    def void_problem(
        self,
        problem: str,
        *,
        step: int | None = None,
        credit: bool = False,
        reason: str | None = None,
        at: Time | None = None,
    ) -> BatchResult:
        """Void every learner's answers to a problem, and mark again the exams that asked it.

        It commits one learner at a time, and is safe to run again. No pass is taken away.

        Args:
            problem: One of the course's problems, or an id of your own.
            step: Void only the answers to this step.
            credit: Count it as right in every exam that had it on the paper. By default it is
                struck from the papers of those who answered it. This reads every learner's log.
            reason: Kept in the log.
            at: When the problem was fixed. Later answers and sittings are left alone.

        Returns:
            How many answers were voided or were void already, and the transitions.
        """
        given = WriteRequest(EventType.VOID, step=step, reason=reason, at=at)
        credit = check.checked_flag("credit", credit)
        parts: list[BatchResult] = []
        try:
            parts.extend(self._writer.void_problem(self.store, problem, given, credit))
        finally:  # what was committed before a failure is announced too
            result = joined(parts)
            self._announce(result.transitions, result.exam_results)
        return result

    def merge(self, source: Person, *, into: Person) -> BatchResult:
        """Move all of one learner's events, in every course, to another. The first is then erased.

        It happens wholly or not at all, and running it again changes nothing. An event whose id
        is taken gets a new one.

        Args:
            source: Such as a guest who has signed in.
            into: The learner who is kept. They need not exist yet.

        Returns:
            How many events were moved, and what changed for `into`.
        """
        name, kept = check.person_id("learner", source), check.person_id("into", into)
        if name == kept:
            raise InputError(f"The learner {name!r} cannot be merged into themselves.")
        result = self.store.merge(name, kept, self._fold, partial(take_over, clock=self._now))
        self._announce(result.transitions, result.exam_results)
        return result

    def erase(self, learner: Person) -> int:
        """Remove a learner from every course in the store.

        Returns:
            The number of events removed.
        """
        return self.store.erase(check.person_id("learner", learner))

    def state(self, learner: Person, concept: str, *, at: Time | None = None) -> ConceptState:
        """Where a learner stands on a concept.

        Returns:
            Its state, its estimates, and what any claim of mastery rests on.
        """
        number = self._catalog.concept_number(concept)
        return self._read(
            learner,
            at,
            lambda engine, state, now: engine.fold.tracer.concept_state(
                state.knowledge, number, now
            ),
        )

    def frontier(
        self, learner: Person, *, goal: Goal | None = None, at: Time | None = None
    ) -> tuple[str, ...]:
        """The concepts not mastered whose prerequisites are.

        Args:
            goal: Give only those on the way to it.

        Returns:
            Their ids, prerequisites first.
        """
        request = check.request(self._catalog, goal)
        return self._read_as_learner(
            learner, at, lambda engine, state, now: engine.situation(state, now, request).frontier()
        )

    def explain(self, learner: Person, concept: str, *, at: Time | None = None) -> Explanation:
        """Why a concept is mastered or not, and on what evidence.

        Returns:
            The grounds as fields. `summary` is for a teacher, and `str()` gives all as prose.
        """
        number = self._catalog.concept_number(concept)
        return self._read(
            learner, at, lambda engine, state, now: explain(engine, state, number, now)
        )

    def predict(
        self,
        learner: Person,
        concept: str | Sequence[str] | None = None,
        *,
        problem: str | None = None,
        step: int | None = None,
        variant: str | None = None,
        difficulty: float | None = None,
        guess: float | None = None,
        at: Time | None = None,
    ) -> float:
        """How likely the learner is to answer rightly without help.

        Args:
            concept: The concepts asked about. The default is those of the problem's step.
            problem: One of the course's problems, or an id of your own that the model knows.
            step: The index of the problem's step.
            variant: As for `record`, and so are `difficulty` and `guess`.

        Returns:
            A chance from 0 to 1.
        """
        given = WriteRequest(
            EventType.ANSWER,
            problem=problem,
            step=step,
            variant=variant,
            difficulty=difficulty,
            guess=guess,
        )
        asked = self._payloads.chosen(concept, given.problem, given.step)
        concepts, _ = self._catalog.locate(asked.course, asked.concepts, None)
        stated = given.variant, given.difficulty, given.guess
        item = Item(asked.course, asked.problem, asked.step, *stated)
        return self._read(
            learner,
            at,
            lambda engine, state, now: engine.fold.tracer.predict(
                state.knowledge, concepts, item, now
            ),
        )

    def progress(
        self, learner: Person, *, goal: Goal | None = None, at: Time | None = None
    ) -> Progress:
        """Every concept's state, with totals. It is safe to show to the learner.

        While an exam or a diagnostic is under way, it leaves out what their answers have changed.

        Args:
            goal: Count only its own concepts.

        Returns:
            The states and shares. `earned_share` is the one to pass back as a grade.
        """
        request, now = check.request(self._catalog, goal), self._time(at)
        return self._read_as_learner(
            learner, now, lambda engine, state, _: reading.progress(engine, state, now, request)
        )

    def plan(
        self,
        learner: Person,
        *,
        minutes: float,
        goal: Goal | None = None,
        assignments: Iterable[Assignment] | None = None,
        exclude: Exclude | None = None,
        at: Time | None = None,
    ) -> StudyPlan:
        """What `next` would serve in one session, if every answer were right.

        Args:
            minutes: The length of the session.
            goal: As for `next`.
            assignments: As for `next`.
            exclude: As for `next`.

        Returns:
            The activities that fit, in order, with their estimated times.
        """
        request = request_for(self._catalog, goal, exclude, assignments)
        return self._read_as_learner(
            learner, at, lambda engine, state, now: study_plan(engine, state, now, minutes, request)
        )

    def path(self, learner: Person, goal: Goal, *, at: Time | None = None) -> GoalPath:
        """What stands between the learner and a goal.

        Returns:
            The concepts and exams still to do, in an order that gating allows, with their times.

        Raises:
            InputError: The course makes the goal impossible to reach.
        """
        name = goal if isinstance(goal, str) else tuple(check.id_list("goal", goal))
        aim = ConceptSet.of(self._catalog.goal_concepts(name))
        return self._read_as_learner(
            learner, at, lambda engine, state, now: path_to(engine, state, now, aim, name)
        )

    def forecast(
        self,
        learner: Person,
        goal: Goal,
        *,
        by: Time,
        minutes_per_day: float,
        assignments: Iterable[Assignment] | None = None,
        at: Time | None = None,
    ) -> Forecast:
        """How likely the learner is to finish a goal by a date, from their own pace and record.

        Args:
            by: The date, as a time with a UTC offset.
            minutes_per_day: How long they practise on each day, today included.
            assignments: What you pass to `next`, if anything. Work that is due earlier then comes
                first, and older work takes its share for review.

        Returns:
            The chance that its concepts are earned and its exams passed, and the minutes needed.

        Raises:
            InputError: The course makes the goal impossible to reach.
        """
        name = goal if isinstance(goal, str) else tuple(check.id_list("goal", goal))
        aim = ConceptSet.of(self._catalog.goal_concepts(name))
        request = request_for(
            self._catalog, name if assignments is None else None, None, assignments
        )
        terms = ForecastRequest(
            aim, name, check.checked_time("by", by).timestamp(), minutes_per_day, request
        )
        return self._read_as_learner(learner, at, partial(forecast, terms))

    def events(self, learner: Person) -> tuple[Event, ...]:
        """The learner's log in this course.

        Returns:
            The events in order of time, voided ones too.
        """
        every = filter(self._fold.concerns, self.store.events(check.person_id("learner", learner)))
        # Copy the events that have `meta`. The memory store keeps the same objects, and a caller
        # must not be able to change them.
        own = (
            copy.deepcopy(event) if getattr(event, "meta", None) is not None else event
            for event in every
        )
        return tuple(sorted(own, key=attrgetter("at")))

    def learners(self) -> tuple[str, ...]:
        """Everyone with an event in this course, or on one of its concepts.

        Returns:
            Their ids, sorted.
        """
        return tuple(self.store.learners(self.course.courses))

    def class_view(
        self,
        learners: Iterable[Person] | None = None,
        concepts: Iterable[str] | None = None,
        *,
        at: Time | None = None,
    ) -> ClassView:
        """Many learners by many concepts, in a few queries.

        Args:
            learners: The default is all.
            concepts: The default is all.

        Returns:
            A `ConceptState` for each pair.
        """
        names = self.course.concepts if concepts is None else check.id_list("concept", concepts)
        numbers = list(map(self._catalog.concept_number, names))
        states = self.store.states(self._chosen(learners), self._fold)
        return reading.class_view(self._fold, states, numbers, self._time(at))

    def due(
        self,
        learners: Iterable[Person] | None = None,
        *,
        goal: Goal | None = None,
        before: Time | None = None,
    ) -> Iterator[ConceptRow]:
        """Who has a review due: the cells of `class_view` whose `review_due_at` has come.

        Args:
            learners: The default is all.
            goal: Give only its own concepts.
            before: Give the reviews that are due at this time or earlier. The default is now.

        Returns:
            Rows in order of learner and concept, fetched as you take them.
        """
        due_by = self._now() if before is None else check.checked_time("before", before)
        return self._cohort(learners, goal, due_by)

    def stuck(
        self, learners: Iterable[Person] | None = None, *, goal: Goal | None = None
    ) -> Iterator[ConceptRow]:
        """Who needs a person's help, on which concepts. Each row's `reason` says why.

        Args:
            learners: The default is all.
            goal: Give only its own concepts.

        Returns:
            Rows in order of learner and concept, fetched as you take them.
        """
        return self._cohort(learners, goal, None)

    def rebuild(self, *, progress: Callable[[float], object] | None = None) -> int:
        """Bring the stored states up to date with this course and model, ahead of their use.

        Queries do this for themselves, so it only saves the first one the wait. It can be stopped
        and run again, or run by several workers at once, while learners go on working.

        Args:
            progress: Called now and then with the share that is done, from 0 to 1.

        Returns:
            The number of learners whose states it stored.
        """
        return self.store.rebuild(self._fold, progress)

    def transitions(self, *, after: int | None = None, limit: int = 1000) -> TransitionPage:
        """Read the course's feed: every change to a claim of mastery, and every exam result.

        A reader that keeps its cursor misses none, and gets each learner's in order. If this
        version of the course is live, the feed first takes in what a deploy has changed, and the
        results of sittings that have run out of time.

        Args:
            after: The cursor of the last page dealt with. The default is the feed's start.
            limit: The most transitions to give. Fewer means that there are no more for now.

        Returns:
            The transitions, the exam results, and the cursor from which to read on.
        """
        cursor = 0 if after is None else check.checked_cursor("after", after)
        limit = check.checked_count("limit", limit, 1)
        for learner in self.store.update_feed(self._fold, self._now()):
            self._write(learner, self._writer.end_exam)
        return feed_page(self.store, self.course.id, cursor, limit)

    def trim_transitions(self, through: int) -> int:
        """Delete the start of the course's feed. Events and states are not touched.

        Args:
            through: The cursor of your slowest reader.

        Returns:
            The number of transitions and exam results deleted.
        """
        return self.store.trim_transitions(self.course.id, check.checked_cursor("through", through))

    def preview(
        self,
        course: Course,
        *,
        model: ModelSource | None = None,
        learners: Iterable[Person] | None = None,
    ) -> Preview:
        """Who would gain or lose mastery under another course or model. It stores nothing.

        Args:
            course: The changed course.
            model: A new fit. The default is this tutor's.
            learners: A sample. The default is all.

        Returns:
            The claims gained and lost, by learner.
        """
        changed = Fold(course, self.model if model is None else as_model(model))
        return reading.preview(self._fold, changed, self.store, self._chosen(learners))

    def export_events(self, learner: Person) -> str:
        """All that the store holds on a learner, in every course.

        Returns:
            JSON Lines: a header, then the events. Exports can be joined end to end.
        """
        name = check.person_id("learner", learner)
        return exports.write_export(name, self.store.events(name))

    def import_events(self, export: str | Iterable[str]) -> BatchResult:
        """Store all of an export or none. Events that are there already are passed over.

        Args:
            export: What `export_events` gave, as text or as an open file.

        Returns:
            How many were stored or were there already, and the transitions.

        Raises:
            DataError: The export is damaged, cut short or from a newer graspkit.
        """
        events = exports.read_export(export)
        result = self._writer.import_events(self.store, events, announce=True)
        self._announce(result.transitions, result.exam_results)
        return result

    def snapshot(self, learner: Person) -> str:
        """The learner as text to `restore` later, for an app with no database to keep.

        Returns:
            Their export, as `export_events` gives it.
        """
        return self.export_events(learner)

    def restore(self, snapshot: str) -> BatchResult:
        """Take a snapshot back. Its transitions are old, and reach neither hook nor feed.

        Args:
            snapshot: What `snapshot` gave, in this release or an earlier one.

        Returns:
            How many events were stored or were there already.

        Raises:
            DataError: The snapshot is damaged or from a newer graspkit.
        """
        return self._writer.import_events(
            self.store, exports.read_snapshot(snapshot), announce=False
        )

    def within(self, connection: object) -> Self:
        """This tutor, working in your open transaction and rolling back with it.

        Args:
            connection: A SQLAlchemy `Connection` or `Session` on the store's database.

        Returns:
            A tutor that is good until the transaction ends.
        """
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

    def _now(self) -> datetime:
        return check.checked_time("The clock's time", self._clock())

    def _payload(self, learner: Person, task: str) -> TaskPayload:
        return self._payloads.of_task(check.person_id("learner", learner), task, self._keys())

    def _time(self, at: Time | None) -> datetime:
        return self._now() if at is None else check.checked_time("at", at)

    def _chosen(self, learners: Iterable[Person] | None) -> Sequence[str]:
        return (
            self.learners()
            if learners is None
            else check.id_list("learner", learners, check.person_id)
        )

    def _keys(self) -> Keys:
        if self._secrets:
            return self._secrets
        return [key.encode()] if (key := self.store.signing_key()) else []

    def _cohort(
        self, learners: Iterable[Person] | None, goal: Goal | None, due_by: datetime | None
    ) -> Iterator[ConceptRow]:
        catalog, concepts = self._catalog, None
        if goal is not None:
            concepts = frozenset(catalog.concepts[n].id for n in catalog.goal_concepts(goal))
        chosen = None if learners is None else self._chosen(learners)
        return self.store.cohort(self._fold, CohortQuery(chosen, concepts, due_by, self._now()))

    def _read(self, learner: Person, at: Time | None, ask: Reading[T]) -> T:
        """Call `ask` with the engine of the learner's profile, their state, and the time."""
        now = self._time(at)
        with self.store.read(check.person_id("learner", learner), self._fold) as state:
            engine = self._engine.under(self._fold.of(state).profile)
            return ask(engine, with_results(self._fold, state, now), now.timestamp())

    def _read_as_learner(self, learner: Person, at: Time | None, ask: Reading[T]) -> T:
        """Like `_read`, but hides what the learner must not see while a test is under way."""

        def ask_without_marks(engine: Engine, state: LearnerState, now: float) -> T:
            tests, knowledge = without_marks(state.assessments, state.knowledge)
            return ask(engine, replace(state, assessments=tests, knowledge=knowledge), now)

        return self._read(learner, at, ask_without_marks)

    def _write(
        self,
        learner: Person,
        write: Callable[Concatenate[Journal, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        name = check.person_id("learner", learner)
        return self._update(name, lambda journal: write(journal, *args, **kwargs))

    def _record(
        self,
        learner: Person,
        given: WriteRequest,
        write: Callable[[Journal, WriteRequest, Keys], T],
    ) -> T:
        """Like `_write`, but tells the store in advance what to look up, which saves a
        round trip.
        """
        name, keys, task = check.person_id("learner", learner), self._keys(), given.task
        task = task if isinstance(task, str) and task.isascii() else None  # others are refused
        return self._update(name, lambda journal: write(journal, given, keys), given.event_id, task)

    def _update(
        self,
        learner: str,
        write: Callable[[Journal], T],
        event_id: str | None = None,
        task: str | None = None,
    ) -> T:
        result, journal = self.store.update(
            learner, self._fold, lambda journal: (write(journal), journal), event_id, task
        )
        self._announce(journal.announced, journal.announced_exams)
        if journal.announced_exams and isinstance(result, RecordResult):
            return attrs.evolve(result, exam_results=journal.announced_exams)
        return result

    def _announce(self, transitions: Sequence[Transition], exams: Sequence[ExamUpdate]) -> None:
        """Call the hooks, once the write is durable."""
        calls = []
        if self._on_transition:
            calls += [partial(self._on_transition, transition) for transition in transitions]
        if self._on_exam_result:
            calls += [partial(self._on_exam_result, update) for update in exams]
        if calls:
            self.store.after_commit(partial(call_all, calls))
