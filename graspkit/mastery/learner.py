"""All that is known of one learner: the result of folding their events."""

from bisect import bisect_left
from math import inf
from typing import Any, NamedTuple

from graspkit.events.types import TaskKind
from graspkit.mastery.machine import MASTERED, SHAKY, Record


class Begun(NamedTuple):
    """A multi-step problem under way."""

    problem: int
    step: int  # the next one
    kind: TaskKind


class DiagnosticRun(NamedTuple):
    max_questions: int
    known: tuple[tuple[str, float, bool], ...]  # concept, P and claim, as they were at the start
    last_at: float
    answers: tuple[tuple[str, str | None, bool], ...] = ()  # concept, problem, unaided and right


class ExamRun(NamedTuple):
    section: int
    paper: tuple[int, ...]
    deadline: float
    last_at: float
    answers: tuple[tuple[int, bool], ...] = ()  # problem, unaided and right


class TestAnswer(NamedTuple):
    in_exam: bool  # or else in a diagnostic
    concept: int
    problem: int | None
    passed: bool  # unaided and right
    at: float
    arrived: float


class Programme(NamedTuple):
    """What changes seldom: tests under way, passed or owed."""

    diagnostic: DiagnosticRun | None = None
    exam: ExamRun | None = None
    passed: frozenset[int] = frozenset()  # sections
    sittings: int = 0
    last_paper: tuple[int, ...] = ()
    owed: tuple[int, ...] = ()  # concepts failed in an exam, to review before the retake
    checks: tuple[tuple[float, int], ...] = ()  # due time and concept, soonest first
    failed: tuple[int, ...] = ()  # a section for each failed sitting
    strays: tuple[TestAnswer, ...] = ()  # answers to a test that was not running


# Everything but the records, in the order of `LearnerState.position`.
Position = tuple[
    int, int, int, int | None, Begun | None, tuple[int, ...], int | None, Programme,
    tuple[float, ...],
]  # fmt: skip
START: Position = (0, 0, -1, None, None, (), None, Programme(), ())

# Concepts, each with the record it had before a change.
Overwritten = list[tuple[int, Record]]


class LearnerState:
    """Mutable, for speed; only the fold changes it, and all it holds is immutable.

    Concepts and problems are `Catalog` positions, and sets of them are `bits` masks.
    """

    __slots__ = (
        "_due_concepts", "_due_times", "_fresh", "_unfiled", "ability", "begun", "claimed", "count",
        "focus", "gates", "last_problem", "last_task", "learner", "mastered", "overwritten",
        "programme", "records", "seen", "served", "stuck",
    )  # fmt: skip

    seen: int  # problems ever answered
    served: int  # problems answered since the pool last refilled
    last_task: int  # the highest number of any task answered
    last_problem: int | None
    begun: Begun | None
    focus: tuple[int, ...]  # the concepts being learned
    stuck: int | None  # a concept whose prerequisites call for remediation
    programme: Programme
    ability: tuple[float, ...]  # the extended model's

    def __init__(self, learner: str, fresh: tuple[Record, ...]) -> None:
        self.learner = learner
        self.count = 0  # events in this course, void or not
        self._fresh = fresh
        self.records: dict[int, Record] = {}
        self.overwritten: Overwritten = []
        self.move_to(START)
        # Indexes of the records, so that no question about the whole course scans them.
        self.mastered = 0  # whatever time has done since
        self.claimed = 0
        self._due_times: list[float] = []  # rising
        self._due_concepts: list[int] = []
        self._unfiled: dict[int, float] = {}  # changed records, with the time they are filed under
        self.gates: Any = None  # the planner's memo

    def record(self, concept: int) -> Record:
        return self.records.get(concept) or self._fresh[concept]

    def put(self, concept: int, old: Record, new: Record) -> None:
        """Replace a record, keeping the indexes true and the old record at hand."""
        self.overwritten.append((concept, old))
        self.records[concept] = new
        if old.stage != new.stage:
            if (old.stage >= MASTERED) != (new.stage >= MASTERED):
                self.mastered ^= 1 << concept
            if (old.stage >= SHAKY) != (new.stage >= SHAKY):
                self.claimed ^= 1 << concept
        if concept not in self._unfiled:
            self._unfiled[concept] = old.due

    def replaced_by(self, later: "LearnerState") -> Overwritten:
        """The records of this state that may differ in a later one."""
        return [(c, self.record(c)) for c in self.records.keys() | later.records.keys()]

    def due(self, now: float) -> list[int]:
        """The concepts that need review, in no order."""
        if self._unfiled:
            self._file()
        return self._due_concepts[: bisect_left(self._due_times, now)]

    def first_due(self) -> float:
        self._file()
        return self._due_times[0] if self._due_times else inf

    def position(self) -> Position:
        return (
            self.seen, self.served, self.last_task, self.last_problem, self.begun,
            self.focus, self.stuck, self.programme, self.ability,
        )  # fmt: skip

    def move_to(self, position: Position) -> None:
        (
            self.seen, self.served, self.last_task, self.last_problem, self.begun,
            self.focus, self.stuck, self.programme, self.ability,
        ) = position  # fmt: skip

    def copy(self) -> "LearnerState":
        twin = LearnerState(self.learner, self._fresh)
        twin.move_to(self.position())
        twin.count, twin.records, twin.gates = self.count, self.records.copy(), self.gates
        twin.mastered, twin.claimed = self.mastered, self.claimed
        twin._due_times, twin._due_concepts = self._due_times.copy(), self._due_concepts.copy()
        twin._unfiled = self._unfiled.copy()
        return twin

    def _file(self) -> None:
        """Bring the due index up to date. Writes leave this to the reads that need it."""
        times, concepts = self._due_times, self._due_concepts
        for concept, filed in self._unfiled.items():
            if (due := self.records[concept].due) == filed:
                continue
            if filed < inf:
                slot = concepts.index(concept, bisect_left(times, filed))
                del times[slot], concepts[slot]
            if due < inf:
                slot = bisect_left(times, due)
                times.insert(slot, due)
                concepts.insert(slot, concept)
        self._unfiled.clear()
