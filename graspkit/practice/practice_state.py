"""A learner's position in practice, and how each event changes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from graspkit.bits import mask_of
from graspkit.course.indexes import ConceptIndex, ProblemIndex
from graspkit.course.positions import (
    StoredConcept,
    StoredConceptMask,
    StoredOffer,
    StoredProblem,
    StoredProblemMask,
)
from graspkit.events.types import Answer, StepSkip, TaskKind, TaskSkip
from graspkit.mastery import machine
from graspkit.mastery.tracer import KnowledgeState, Replaced, Tracer
from graspkit.practice.pace import Pace
from graspkit.practice.resting import Struggle
from graspkit.values import copied

RECENT_TASKS = 10  # the share of reviews is measured over this many tasks
_MOST_SKIPPED = 1000  # beyond this, the oldest skips are forgotten


@dataclass(frozen=True, slots=True)
class Begun:
    """A multi-step problem under way."""

    problem: StoredProblem
    step: int  # the next one
    kind: TaskKind


@dataclass(slots=True)
class PracticeState:
    """Where a learner is in practice. Concepts and problems are `Catalog` positions."""

    tasks: int = 0  # how many have been answered or skipped
    last_problem: StoredProblem | None = None
    recent_reviews: int = 0  # a bit for each recent task, the last one lowest
    seen: StoredProblemMask = 0  # problems ever answered
    served: StoredProblemMask = 0  # problems answered since their concept last ran out of problems
    # Concepts whose unserved problems were counted, to tell which of them had run out.
    compared: StoredConceptMask = 0
    skipped: tuple[StoredOffer, ...] = ()  # in order, ending with the latest skip
    begun: Begun | None = None
    focus: tuple[StoredConcept, ...] = ()  # the concepts being learned
    # Concepts begun and not mastered, each with `tasks` at its last practice, the oldest first.
    unfinished: dict[StoredConcept, int] = field(default_factory=dict)
    stuck: StoredConcept | None = None  # a concept whose prerequisites call for remediation
    # The concepts with a miss or a skip since they last stood mastered.
    struggles: dict[StoredConcept, Struggle] = field(default_factory=dict)
    pace: Pace = field(default_factory=Pace)

    def copy(self) -> "PracticeState":
        twin = copied(self)
        twin.unfinished = self.unfinished.copy()
        twin.struggles = self.struggles.copy()
        return twin

    def resting(self, now: float) -> list[ConceptIndex]:
        """The concepts that get no more tasks until tomorrow."""
        return [concept for concept, each in self.struggles.items() if each.is_resting(now)]


class PracticeKeeper:
    """Updates a learner's `PracticeState`. No other class changes it."""

    def __init__(self, tracer: Tracer) -> None:
        self._catalog, self._rules = tracer.catalog, tracer.rules

    def answer(
        self,
        practice: PracticeState,
        knowledge: KnowledgeState,
        answer: Answer,
        concepts: tuple[ConceptIndex, ...],
        problem: ProblemIndex | None,
        before: Replaced,
        at: float,
    ) -> None:
        """Apply an answer. `knowledge` must already include it."""
        practice.pace = practice.pace.after(at, answer.duration)
        kind = answer.kind
        if kind is not None:
            if answer.step is not None:
                begun = self._from_step(problem, answer.step + 1, kind)
            else:  # a question that the caller chose does not end the problem under way
                begun = None if answer.task else practice.begun
            self._move(practice, answer, problem, begun)
        if (
            practice.skipped
            and (offer := self._catalog.offer(concepts, problem)) in practice.skipped
        ):
            practice.skipped = tuple(each for each in practice.skipped if each != offer)
        if problem is not None and not answer.step:
            self._serve(practice, problem, kind)
        if kind is TaskKind.LEARN and not answer.step:
            taught = concepts if problem is None else self._catalog.concepts_of[problem]
            if taught != practice.focus:
                unclaimed = tuple([c for c in taught if not knowledge.claimed >> c & 1])
                practice.focus = unclaimed or practice.focus
        for concept in concepts if kind is not TaskKind.DIAGNOSTIC else ():
            new = knowledge.records[concept]
            practice.unfinished.pop(concept, None)
            if new.stage == machine.LEARNING:
                practice.unfinished[concept] = practice.tasks
            if new.misses or practice.stuck is not None:
                self._watch_for_trouble(practice, concept, before[concept], new, kind)
            if new.stage >= machine.MASTERED and at <= new.due:
                practice.struggles.pop(concept, None)
            elif (
                is_setback := new.streak <= before[concept].streak
            ) or concept in practice.struggles:
                _count_task(practice, concept, before[concept], at, is_setback)

    def skip(
        self,
        practice: PracticeState,
        knowledge: KnowledgeState,
        skip: TaskSkip,
        concepts: tuple[ConceptIndex, ...],
        problem: ProblemIndex | None,
    ) -> None:
        """The learner leaves the whole problem."""
        self._move(practice, skip, problem, None)
        if (offer := self._catalog.offer(concepts, problem)) is not None:
            others = (each for each in practice.skipped if each != offer)
            practice.skipped = (*others, offer)[-_MOST_SKIPPED:]
        if skip.kind not in (TaskKind.EXAM, TaskKind.DIAGNOSTIC):
            # A problem may have been served for the concept of a later step.
            at, record = skip.happened_at.timestamp(), knowledge.record
            asked = concepts if problem is None else self._catalog.concepts_of[problem]
            unmastered = [each for each in asked if not machine.is_mastered(record(each), at)]
            for concept in unmastered or concepts:
                _count_task(practice, concept, record(concept), at, is_setback=True, is_skip=True)

    def fast_forward(
        self, practice: PracticeState, skip: StepSkip, problem: ProblemIndex | None
    ) -> None:
        if (begun := practice.begun) and (begun.problem, begun.step) == (problem, skip.step):
            practice.begun = self._from_step(begun.problem, begun.step + 1, begun.kind)

    def end_diagnostic(
        self, practice: PracticeState, knowledge: KnowledgeState, before: Replaced
    ) -> None:
        """End a diagnostic.

        Drop the rest of its last problem, and stop work on the concepts that it placed.
        """
        if practice.begun and practice.begun.kind is TaskKind.DIAGNOSTIC:
            practice.begun = None
        placed = (ConceptIndex(c) for c in before if knowledge.record(c).stage != before[c].stage)
        self.stop_work_on(practice, placed)

    def stop_work_on(self, practice: PracticeState, concepts: Iterable[ConceptIndex]) -> None:
        """Stop work on concepts that a diagnostic placed or a teacher overrode.

        Their problems may be served again.
        """
        for concept in concepts:
            practice.unfinished.pop(concept, None)
            practice.struggles.pop(concept, None)
            practice.focus = tuple(each for each in practice.focus if each != concept)
            practice.served &= ~self._catalog.problem_mask(concept)
            if practice.stuck == concept:
                practice.stuck = None
            if practice.begun and concept in self._catalog.concepts_of[practice.begun.problem]:
                practice.begun = None

    def _move(
        self,
        practice: PracticeState,
        event: Answer | TaskSkip,
        problem: ProblemIndex | None,
        begun: Begun | None,
    ) -> None:
        practice.tasks += 1
        recent = practice.recent_reviews << 1 | (event.kind is TaskKind.REVIEW)
        practice.recent_reviews = recent & ((1 << RECENT_TASKS) - 1)
        practice.last_problem, practice.begun = problem, begun

    def _serve(self, practice: PracticeState, problem: ProblemIndex, kind: TaskKind | None) -> None:
        """Mark a problem as served.

        If it is a repeat for learning, its concept has run out of problems, so they all become
        available again.
        """
        bit = 1 << problem
        if kind is TaskKind.LEARN and practice.served & bit:
            own = self._catalog.concepts_of[problem]
            begun = [concept for concept in own if concept in practice.unfinished]
            masks = list(map(self._catalog.problem_mask, begun or own))
            if len(masks) > 1:
                practice.compared |= mask_of(begun or own)
            practice.served &= ~min(masks, key=lambda mask: (mask & ~practice.served).bit_count())
        if kind is not TaskKind.DIAGNOSTIC:  # a diagnostic teaches nothing
            practice.served |= bit
        practice.seen |= bit
        if kind is None:
            practice.last_problem = problem

    def _from_step(self, problem: ProblemIndex | None, step: int, kind: TaskKind) -> Begun | None:
        if problem is None or step >= self._catalog.length(problem):
            return None
        return Begun(problem, step, kind)

    def _watch_for_trouble(
        self,
        practice: PracticeState,
        concept: ConceptIndex,
        old: machine.ConceptRecord,
        new: machine.ConceptRecord,
        kind: TaskKind | None,
    ) -> None:
        """Start remediation after every few misses in a row.

        It continues for as long as the learner misses the remediation tasks too.
        """
        missed = new.misses > old.misses
        every = self._rules[concept].policy.remediation.stuck_after
        if kind is TaskKind.REMEDIATE:
            if not (missed and new.stage >= machine.MASTERED):
                practice.stuck = None
        elif missed and every and new.misses % every == 0 and not old.is_claimed:
            practice.stuck = concept
        elif practice.stuck == concept and not missed:
            practice.stuck = None


def _count_task(
    practice: PracticeState,
    concept: ConceptIndex,
    before: machine.ConceptRecord,
    at: float,
    is_setback: bool,
    is_skip: bool = False,
) -> None:
    """Count a task for the daily limit.

    Counting starts at the first setback, and includes the concept's earlier answers.
    """
    struggle = practice.struggles.get(concept) or Struggle(before.effort, at)
    practice.struggles[concept] = struggle.after_task(at, is_setback, is_skip)
