"""The read-only view of a learner that selectors and Fast-Forward strategies get."""

from collections.abc import Sequence
from itertools import compress

from graspkit.course.model import Course, Problem
from graspkit.course.policy import BktParameters
from graspkit.knowledge.knowledge import Item
from graspkit.mastery import machine
from graspkit.mastery.rules import Rules
from graspkit.mastery.tracer import ConceptState
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.gates import Gatekeeper


class LearnerView:
    """One learner at one moment. It is good only during the call it is passed to."""

    def __init__(
        self, fold: Fold, keeper: Gatekeeper, state: LearnerState, now: float, fast_forward: object
    ) -> None:
        self._fast_forward = fast_forward
        self._fold = fold
        self._keeper = keeper
        self._state, self._knowledge = state, state.knowledge
        self._now = now
        self._at = fold.catalog.concept_at
        self._needs: dict[Rules, int | None] = {}  # of untouched concepts, which are alike

    @property
    def id(self) -> str:
        return self._state.learner

    @property
    def course(self) -> Course:
        return self._fold.catalog.course

    @property
    def frontier(self) -> tuple[str, ...]:
        """The concepts not mastered whose prerequisites are, prerequisites first."""
        gates = self._keeper.gates(self._state, self._knowledge.due(self._now))
        return tuple(compress(self.course.order, gates.frontier))

    @property
    def current(self) -> tuple[str, ...]:
        """The concepts that the last `learn` task was for. They may be mastered by now."""
        return tuple([self.course.order[concept] for concept in self._state.place.focus])

    @property
    def skips(self) -> str:
        """The mastered steps that Fast-Forward will skip: `none`, `endings` or `any`."""
        return str(getattr(self._fast_forward, "skips", "endings"))

    def p_learned(self, concept: str) -> float:
        return machine.p_learned(self._knowledge.record(self._at[concept]))

    def is_mastered(self, concept: str) -> bool:
        """False for a concept that is due for review."""
        return machine.is_mastered(self._knowledge.record(self._at[concept]), self._now)

    def state(self, concept: str) -> ConceptState:
        return self._fold.tracer.concept_state(self._knowledge, self._at[concept], self._now)

    def right_answers_needed(self, concept: str) -> int | None:
        """Unaided right answers in a row that would master it; None if no number would."""
        number = self._at[concept]
        rules, is_untouched = self._fold.tracer.rules[number], number not in self._knowledge.records
        if is_untouched and rules in self._needs:
            return self._needs[rules]
        needed = machine.right_answers_needed(self._knowledge.record(number), rules, self._now)
        if is_untouched:
            self._needs[rules] = needed
        return needed

    def parameters(self, concept: str) -> BktParameters:
        """Those in force, with the model and the concept's overrides applied."""
        return self._fold.knowledge.parameters[self._at[concept]]

    def unlocks(self, concept: str) -> int:
        """How many concepts have this one among their prerequisites, at any depth."""
        return self._fold.catalog.unlocks[self._at[concept]]

    def has_seen(self, problem: Problem) -> bool:
        return bool(self._state.place.seen >> self._fold.catalog.problem_at[problem.id] & 1)

    def predict(
        self, concepts: Sequence[str], problem: Problem | None = None, step: int = 0
    ) -> float:
        """The chance of an unaided right answer to a step with these concepts."""
        item = None if problem is None else Item(problem.course, problem.local_id, step)
        numbers = self._fold.catalog.numbers(concepts)
        return self._fold.tracer.predict(self._knowledge, numbers, item, self._now)
