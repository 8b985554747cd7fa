"""A learner's tests: those under way, their results, and the reviews and checks to come.

Concepts and sections are `Catalog` positions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from graspkit.course.indexes import ConceptIndex
from graspkit.course.positions import StoredConcept, StoredOffer, StoredProblem, StoredSection
from graspkit.events.types import Event, ExamResult, TaskKind
from graspkit.knowledge.extended import History
from graspkit.mastery.tracer import Replaced

_MOST_EARLY = 100
# Positions can be in another order after an edit to the course.
_SORTED = AfterValidator(lambda items: tuple(sorted(items)))


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer in a diagnostic or an exam."""

    id: str  # of its event
    kind: TaskKind
    question: str  # the same for every worker, even one whose course lacks the problem
    concepts: tuple[StoredConcept, ...]
    problem: StoredProblem | None
    passed: bool  # right and unaided
    at: float  # its place in the order of events
    happened: float
    arrived: float
    at_given: bool


@dataclass(frozen=True, slots=True)
class DiagnosticRun:
    max_questions: int
    known: tuple[tuple[str, float, bool], ...]  # concept, P and claim, as they were at the start
    started_at: float
    last_at: float
    answers: tuple[tuple[str, str | None, bool], ...] = ()  # concept, problem, right and unaided
    among: tuple[str, ...] = ()  # the concepts that it is limited to, if any
    skipped: tuple[StoredOffer, ...] = ()  # offers: problems, or concepts numbered on from them


@dataclass(frozen=True, slots=True)
class Sitting:
    """One try at a section's exam."""

    id: str  # of the event that started it
    section: StoredSection
    paper: tuple[str, ...]  # questions, named as in `Reply`
    passing_score: float
    time_limit: float  # in seconds
    started_at: float  # its place in the order of events
    received_at: float  # the same moment, on the clock of the worker that recorded it
    own_questions: tuple[StoredConcept, ...] = ()  # a concept for each that the app is to ask
    answers: tuple[Reply, ...] = ()
    struck: tuple[str, ...] = ()  # questions that are not part of the mark
    credited: tuple[str, ...] = ()  # questions that count as right; each has a reply in `answers`
    is_invigilated: bool = False  # `start_exam` began it, or set its time
    time_used: float = 0.0  # seconds for which the invigilator's clock ran before `started_at`

    @property
    def size(self) -> int:
        return len(self.paper) + len(self.own_questions) - len(self.struck)

    @property
    def closed(self) -> set[str]:
        """The questions that take no further answer."""
        return {*self.struck, *(reply.question for reply in self.answers)}

    @property
    def is_complete(self) -> bool:
        return len(self.answers) >= self.size

    @property
    def unasked(self) -> list[ConceptIndex]:
        return unasked_questions(self.own_questions, self.answers)

    @property
    def unreached(self) -> set[str]:
        """The questions of the paper that have no answer."""
        return set(self.paper) - self.closed

    @property
    def timed_out_at(self) -> float:
        """The date of its result if time runs out, on the earlier of its two clocks."""
        return min(self.started_at, self.received_at) + self.time_limit - self.time_used

    @property
    def began_on_slow_device(self) -> bool:
        return self.started_at < self.received_at

    def holds(self, answer: Event) -> bool:
        return any(reply.id == answer.id for reply in self.answers)

    def deadline(self, now: float) -> float:
        """When time is up, on the clock that now reads `now`.

        The start may have two times, from a device's clock and a worker's. If `now` is still before
        the later of them, it must come from the clock that gave the earlier one.
        """
        earlier, later = sorted((self.started_at, self.received_at))
        return (earlier if now < later else later) + self.time_limit - self.time_used

    def is_in_time(self, reply: Reply) -> bool:
        """Whether an answer came before the deadline.

        If a device gave both its time and that of the start, it is measured on the device's clock.
        """
        if reply.at_given and self.began_on_slow_device:
            return reply.at <= self.timed_out_at
        return reply.happened <= self.deadline(reply.happened)

    def is_over(self, now: float) -> bool:
        return now > self.deadline(now) or self.is_complete

    def was_extended_past(self, result: ExamResult) -> bool:
        """Whether a result says that time ran out, though more time has been given since."""
        is_early = result.at.timestamp() < self.timed_out_at - 1.0  # a stored time is rounded
        return (
            self.is_invigilated and result.sitting == self.id and is_early and not self.is_complete
        )


def unasked_questions(
    own_questions: Sequence[ConceptIndex], answers: Sequence[Reply]
) -> list[ConceptIndex]:
    """The concepts of the app's questions that are still to come, in order."""
    left = list(own_questions)
    for reply in answers:
        if reply.problem is None and reply.concepts and reply.concepts[0] in left:
            left.remove(reply.concepts[0])
    return left


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of a sitting, or of an exam taken elsewhere."""

    section: StoredSection
    sitting: int | None  # which of the learner's sittings it ended, counted from 1
    passed: bool
    score: float | None
    at: float


@dataclass(frozen=True, slots=True)
class BeforeTest:
    """The learner's records from before a test. They are shown until the test is over."""

    records: Replaced
    ability: History


@dataclass(slots=True)
class AssessmentState:
    diagnostic: DiagnosticRun | None = None
    exam: Sitting | None = None
    passed: frozenset[StoredSection] = frozenset()
    failed: tuple[StoredSection, ...] = ()  # a section for each failed sitting
    outcomes: tuple[Outcome, ...] = ()
    sittings: int = 0
    last_paper: tuple[str, ...] = ()
    # The concepts that were missed in an exam, to review before the retake.
    owed: Annotated[tuple[StoredConcept, ...], _SORTED] = ()
    # The time at which each check is due, and its concept, soonest first.
    checks: Annotated[tuple[tuple[float, StoredConcept], ...], _SORTED] = ()
    early: tuple[Reply, ...] = ()  # answers to a test that was not running
    before_test: BeforeTest | None = None

    def hold(self, reply: Reply) -> None:
        """Keep an answer to a test that is not running, in case its start comes later."""
        self.early = (*self.early, reply)[-_MOST_EARLY:]

    def release(self, start: Event, kind: TaskKind) -> list[Reply]:
        """Take out the held answers that belong to this start.

        They arrived after it, but a device with a slow clock dated them before it.
        """
        early, self.early = self.early, tuple(r for r in self.early if r.kind is not kind)
        at, arrived = start.at.timestamp(), start.arrived_at.timestamp()
        return [r for r in early if r.kind is kind and r.at < at and r.arrived >= arrived]
