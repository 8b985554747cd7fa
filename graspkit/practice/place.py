"""A learner's place in practice, and how each answer moves it."""

from dataclasses import dataclass

from graspkit.events.types import Answer, Skip, TaskKind
from graspkit.mastery import machine
from graspkit.mastery.bits import Mask
from graspkit.mastery.tracer import KnowledgeState, Replaced, Tracer


@dataclass(frozen=True, slots=True)
class Begun:
    """A multi-step problem under way."""

    problem: int
    step: int  # the next one
    kind: TaskKind


@dataclass(slots=True)
class Place:
    """Concepts and problems are `Catalog` positions."""

    seen: Mask = 0  # problems ever answered
    served: Mask = 0  # problems answered since the pool last refilled
    last_task: int = -1  # the highest number of any task answered
    last_problem: int | None = None
    begun: Begun | None = None
    focus: tuple[int, ...] = ()  # the concepts being learned
    stuck: int | None = None  # a concept whose prerequisites call for remediation


def task_number(task_id: str) -> int:
    """The count that a task's id starts with. A learner's later task has a higher one."""
    digits = task_id.partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 19 else 0


class PlaceKeeper:
    """The owner of a learner's `Place`."""

    def __init__(self, tracer: Tracer) -> None:
        self._catalog, self._rules = tracer.catalog, tracer.rules

    def answer(
        self,
        place: Place,
        knowledge: KnowledgeState,
        answer: Answer,
        concepts: tuple[int, ...],
        problem: int | None,
        before: Replaced,
    ) -> None:
        """Follow an answer that `knowledge` has taken in."""
        if answer.kind is not None or problem is not None:
            self._follow_task(place, knowledge, answer, concepts, problem)
        for concept in concepts:
            new = knowledge.record(concept)
            if new.misses or place.stuck is not None:
                self._watch_for_trouble(place, concept, before[concept], new, answer.kind)

    def fast_forward(self, place: Place, skip: Skip, problem: int | None) -> None:
        if (begun := place.begun) and (begun.problem, begun.step) == (problem, skip.step):
            place.begun = self._after_step(begun.problem, begun.step, begun.kind)

    def end_diagnostic(self, place: Place) -> None:
        """A diagnostic that ends partway through a problem does not ask the rest."""
        if place.begun and place.begun.kind is TaskKind.DIAGNOSTIC:
            place.begun = None

    def _follow_task(
        self,
        place: Place,
        knowledge: KnowledgeState,
        answer: Answer,
        concepts: tuple[int, ...],
        problem: int | None,
    ) -> None:
        """Keep track of the problem under way, the pool and the concepts being learned."""
        kind, step = answer.kind, answer.step or 0
        # The learner's place follows the task served last, whatever the clocks said.
        number = task_number(answer.task) if answer.task else place.last_task
        if kind is not None and number >= place.last_task:
            place.last_task = number
            place.begun = None if problem is None else self._after_step(problem, step, kind)
        if problem is not None:
            if step:
                return
            bit = 1 << problem
            # Serving a problem again to learn from is how the pool refills.
            refills = kind is TaskKind.LEARN and place.served & bit
            place.served = bit if refills else place.served | bit
            place.seen |= bit
            place.last_problem = problem
            concepts = self._catalog.concepts_of[problem]
        if kind is TaskKind.LEARN and concepts != place.focus:
            unclaimed = tuple([c for c in concepts if not knowledge.claimed >> c & 1])
            place.focus = unclaimed or place.focus

    def _after_step(self, problem: int, step: int, kind: TaskKind) -> Begun | None:
        more = step + 1 < len(self._catalog.problems[problem].steps)
        return Begun(problem, step + 1, kind) if more else None

    def _watch_for_trouble(
        self,
        place: Place,
        concept: int,
        old: machine.ConceptRecord,
        new: machine.ConceptRecord,
        kind: TaskKind | None,
    ) -> None:
        """Every few misses in a row call for remediation, which lasts while it is itself missed."""
        missed = new.misses > old.misses
        every = self._rules[concept].policy.remediation.stuck_after
        if kind is TaskKind.REMEDIATE:
            if not (missed and new.stage >= machine.MASTERED):
                place.stuck = None
        elif missed and every and new.misses % every == 0 and not old.is_claimed:
            place.stuck = concept
        elif place.stuck == concept and not missed:
            place.stuck = None
