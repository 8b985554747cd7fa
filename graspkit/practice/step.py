"""One step of practice: a task and its outcome in, events out.

The tutor, the simulator and plans all come through `practise`, so they cannot drift apart.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from graspkit.assessment.marks import bears_on_marks, is_in_open_sitting
from graspkit.events.assistance import Assistance
from graspkit.events.opportunities import RETRY_WINDOW, attempt_key, voided_ids
from graspkit.events.types import (
    Answer,
    DiagnosticResult,
    Earned,
    Event,
    SetMastery,
    StepSkip,
    TaskKind,
    TaskSkip,
)
from graspkit.practice.attempts import sitting_number
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.practice.tasks import Choice, payload_for


def practise(
    engine: Engine,
    journal: Journal,
    answer: Answer | TaskSkip,
    opens_exam: str | None,
    *,
    is_live: bool = True,
) -> tuple[int, ...]:
    """Append an answer or a skipped task, with the events that it leads to.

    `opens_exam` is the section whose exam starts with it. `is_live` is for that exam's
    `ExamStart`. Returns the steps fast-forwarded.
    """
    if opens_exam is not None:
        _begin_exam(engine, journal, answer, opens_exam, is_live)
    journal.append(answer)
    if answer.kind is TaskKind.EXAM and not is_in_open_sitting(journal, answer):
        journal.fold.assessor.marker.correct(journal, answer.arrived_at)
    if answer.kind in (TaskKind.EXAM, TaskKind.DIAGNOSTIC):
        store_results(journal, answer.happened_at, answer.arrived_at)
    return (
        _fast_forward(engine, journal, answer) if isinstance(answer, Answer) and answer.kind else ()
    )


def store_results(journal: Journal, at: datetime, now: datetime) -> None:
    """Store the result of each diagnostic or exam that is over by `at`."""
    tests = journal.tests()
    if tests.exam or tests.diagnostic:
        journal.fold.assessor.store_results(journal, at, now)


def with_results(fold: Fold, state: LearnerState, now: datetime) -> LearnerState:
    """The state as it will be once a timed-out exam has its result. Reads use this."""
    if (exam := state.assessments.exam) is None or not exam.is_over(now.timestamp()):
        return state
    rehearsal = Rehearsal(fold, state.copy())
    store_results(rehearsal, now, now)
    return rehearsal.state()


def take_out(journal: Journal, targets: Sequence[Event], reason: str | None, now: datetime) -> None:
    """Void events. An exam loses the questions that they answered, and is marked again."""
    marker = journal.fold.assessor.marker
    marker.strike(journal, targets, now)
    for target in [*targets, *_earned_with(journal, targets)]:
        journal.void(target, reason, now)
    if any(map(bears_on_marks, targets)):
        marker.correct(journal, now)


def _earned_with(journal: Journal, targets: Sequence[Event]) -> list[Event]:
    """The `Earned` events, not yet voided, that may depend on these answers or overrides."""
    locate, events = journal.fold.catalog.locate, journal.events()
    grounds = [
        (each.happened_at, set(locate(each.course, each.concepts, None)[0]))
        for each in targets
        if isinstance(each, SetMastery | DiagnosticResult)
        or (isinstance(each, Answer) and each.correct)
    ]

    def may_depend_on_them(earned: Earned) -> bool:
        concepts = locate(earned.course, earned.concepts, None)[0]
        last_try_at = earned.at + RETRY_WINDOW  # an opportunity has the time of its first try
        return any(at <= last_try_at and not own.isdisjoint(concepts) for at, own in grounds)

    voided = voided_ids(events)
    return [
        event
        for event in events
        if isinstance(event, Earned) and event.id not in voided and may_depend_on_them(event)
    ]


def keep_earned(journal: Journal, now: datetime) -> None:
    """Keep concepts earned when a late answer breaks the run of right answers that earned them."""
    if not journal.has_refolded:
        return
    for concept, earned_at in journal.no_longer_earned().items():
        store_earned(journal, concept, earned_at, now)


def store_earned(journal: Journal, concept: int, earned_at: float, now: datetime) -> None:
    named = journal.fold.catalog.concepts[concept]
    stamp = journal.derived_stamp(now, datetime.fromtimestamp(earned_at, UTC))
    journal.append(Earned(**stamp, course=named.course, concepts=(named.local_id,)))


def _begin_exam(
    engine: Engine, journal: Journal, answer: Answer | TaskSkip, stored_id: str, is_live: bool
) -> None:
    """An exam's clock starts at its first answer. Further tries at that answer start none."""
    store_results(journal, answer.happened_at, answer.arrived_at)
    state, task, invigilator = journal.state(), answer.task, engine.fold.assessor.invigilator
    section = engine.exams.find(answer.course, stored_id)
    if section is None or (task and not state.attempts.is_new(attempt_key(task))):
        return
    number, at = sitting_number(task or ""), min(answer.happened_at, answer.arrived_at)
    if invigilator.may_begin(state.assessments, section, number, at.timestamp()):
        paper = engine.paper(state, section)
        invigilator.begin_with(journal, answer, section, paper, is_live=is_live)


def _fast_forward(engine: Engine, journal: Journal, answer: Answer) -> tuple[int, ...]:
    """Skip steps if the answer is to the step just before the learner's next step."""
    catalog, following = engine.catalog, (answer.step or 0) + 1
    problem = catalog.locate(answer.course, answer.concepts, answer.problem)[1]
    # Do not fast-forward after an answer that is dated far back. It would need a replay, and one
    # replay for each answer would make a batch slow.
    if problem is None or answer.step is None or journal.awaits_replay:
        return ()
    if following >= catalog.length(problem):
        return ()
    store_results(
        journal, answer.happened_at, answer.arrived_at
    )  # a failed exam stops the skipping
    state = journal.state()
    if not (begun := state.practice.begun) or (begun.problem, begun.step) != (problem, following):
        return ()
    steps = engine.steps_to_skip(state, answer.happened_at.timestamp())
    for step in steps:
        skip = StepSkip(
            **journal.derived_stamp(answer.arrived_at, journal.latest() or answer.at),
            course=answer.course,
            concepts=catalog.stored_concepts(problem, step),
            problem=catalog.problems[problem].local_id,
            step=step,
        )
        journal.append(skip)
    return tuple(steps)


class Rehearsal(Journal):
    """A journal for imagined practice, as in plans and simulations.

    Its events come in order, and are not stored.
    """

    def __init__(self, fold: Fold, state: LearnerState, log: list[Event] | None = None) -> None:
        super().__init__(state.learner, fold)
        self._state, self._log, self._ids = state, log, 0

    def answer(
        self, engine: Engine, choice: Choice, correct: bool, assistance: Assistance, now: float
    ) -> tuple[int, ...]:
        """Take the step that the engine chose, at a time in seconds."""
        payload, at = payload_for(engine.catalog, choice), datetime.fromtimestamp(now, UTC)
        event_id, difficulty, guess, variant = self.new_id(), None, None, None
        if choice.problem is not None:
            difficulty, guess = engine.catalog.difficulty_and_guess(choice.problem, choice.step)
            if engine.catalog.problems[choice.problem].variables:
                variant = event_id  # nobody reads the question, so it only has to be a new one
        answer = Answer(
            id=event_id,
            learner=self.learner,
            at=at,
            arrived_at=at,
            course=payload.course,
            concepts=payload.concepts,
            problem=payload.problem,
            step=payload.step,
            variant=variant,
            difficulty=difficulty,
            guess=guess,
            kind=payload.kind,
            correct=correct,
            assistance=assistance,
            selector=engine.selector_name,
            fast_forward=engine.fast_forward_name,
        )
        return practise(engine, self, answer, payload.opens_exam)

    def find(self, event_id: str) -> None:
        """Always None, because a rehearsal never sends an id twice."""

    def events(self) -> Sequence[Event]:
        return self._log or ()

    def keep(self, event: Event) -> bool:
        if self._log is not None:
            self._log.append(event)
        return False

    def state(self) -> LearnerState:
        return self._state

    def latest(self) -> datetime | None:
        return self._latest

    def new_id(self) -> str:
        self._ids += 1
        return f"e{self._ids}"

    def append(self, event: Event) -> None:
        self.keep(event)
        self.fold.apply(self._state, event)
        self._state.count += 1
        self._latest = event.at
