"""A learner's tests: under way, passed or owed. Concepts and sections are `Catalog` positions."""

from dataclasses import dataclass

from graspkit.events.types import Event, TaskKind

_MOST_EARLY = 100


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer in a diagnostic or an exam."""

    id: str  # of its event
    kind: TaskKind
    question: str  # the same for every worker, even one whose course lacks the problem
    concepts: tuple[int, ...]
    problem: int | None
    passed: bool  # right and unaided
    at: float  # its place in the order of events
    happened: float
    arrived: float


@dataclass(frozen=True, slots=True)
class DiagnosticRun:
    max_questions: int
    known: tuple[tuple[str, float, bool], ...]  # concept, P and claim, as they were at the start
    last_at: float
    answers: tuple[tuple[str, str | None, bool], ...] = ()  # concept, problem, right and unaided
    among: tuple[str, ...] = ()  # the concepts that it is limited to, if any
    skipped: tuple[int, ...] = ()  # offers: problems, or concepts numbered on from them


@dataclass(frozen=True, slots=True)
class Sitting:
    """One go at a section's exam."""

    id: str  # of the event that started it
    section: int
    paper: tuple[str, ...]  # questions, named as in `Reply`
    passing_score: float
    started_at: float
    deadline: float
    answers: tuple[Reply, ...] = ()
    struck: tuple[str, ...] = ()  # questions that are no part of the mark

    @property
    def size(self) -> int:
        return len(self.paper) - len(self.struck)

    @property
    def closed(self) -> set[str]:
        """The questions that take no further answer."""
        return {*self.struck, *(reply.question for reply in self.answers)}

    def is_over(self, now: float) -> bool:
        return now > self.deadline or len(self.answers) >= self.size


@dataclass(slots=True)
class AssessmentState:
    diagnostic: DiagnosticRun | None = None
    exam: Sitting | None = None
    passed: frozenset[int] = frozenset()  # sections
    failed: tuple[int, ...] = ()  # a section for each failed sitting
    sittings: int = 0
    last_paper: tuple[str, ...] = ()
    owed: tuple[int, ...] = ()  # concepts missed in an exam, to review before the retake
    checks: tuple[tuple[float, int], ...] = ()  # due time and concept, soonest first
    early: tuple[Reply, ...] = ()  # answers to a test that was not running

    def hold(self, reply: Reply) -> None:
        """Keep an answer for a test whose start may yet come."""
        self.early = (*self.early, reply)[-_MOST_EARLY:]

    def release(self, start: Event, kind: TaskKind) -> list[Reply]:
        """The answers that arrived after a test's start, and that a slow device dated before it."""
        early, self.early = self.early, tuple(r for r in self.early if r.kind is not kind)
        at, arrived = start.at.timestamp(), start.arrived_at.timestamp()
        return [r for r in early if r.kind is kind and r.at < at and r.arrived >= arrived]
