"""What selectors and Fast-Forward strategies may read about a learner."""

from collections.abc import Callable, Sequence
from itertools import compress
from statistics import fmean

from graspkit.bits import flags
from graspkit.course.indexes import ConceptSet
from graspkit.course.model import Course, Problem
from graspkit.course.policy import BktParameters
from graspkit.knowledge import bkt
from graspkit.knowledge.knowledge import LOGITS_PER_LEVEL, USUAL_LEVEL, Item
from graspkit.knowledge.model import Model
from graspkit.mastery import machine
from graspkit.mastery.rules import Rules
from graspkit.mastery.tracer import ConceptState
from graspkit.practice.fold import Fold, LearnerState


class LearnerView:
    """What a selector or a Fast-Forward strategy may know of a learner.

    It is read-only, and good only during the call that it is passed to. Concepts go by their ids.
    """

    def __init__(
        self, fold: Fold, state: LearnerState, now: float, skips: str, new: Callable[[], ConceptSet]
    ) -> None:
        self._tracer, self._catalog, self._at = fold.tracer, fold.catalog, fold.catalog.concept_at
        self._state, self._knowledge = state, state.knowledge
        self._now, self._skips, self._new = now, skips, new
        self._frontier: tuple[str, ...] | None = None
        self._needs: dict[tuple[Rules, int], int | None] = {}  # shared by untouched concepts

    @property
    def id(self) -> str:
        return self._state.learner

    @property
    def course(self) -> Course:
        return self._catalog.course

    @property
    def model(self) -> Model | None:
        """The fitted model that the tutor was given, if any."""
        return self._tracer.knowledge.model

    @property
    def frontier(self) -> tuple[str, ...]:
        """The concepts open to learn, prerequisites first. With a goal, those on the way to it."""
        if self._frontier is None:
            self._frontier = tuple(compress(self.course.order, self.on_frontier))
        return self._frontier

    @property
    def on_frontier(self) -> bytes:
        """For a selector with an index of its own: 1 or 0 for each concept of `course.order`."""
        return flags(self._new().mask, len(self._catalog.concepts))

    @property
    def current(self) -> tuple[str, ...]:
        """The concepts that the last `learn` task was for. They may be mastered by now."""
        return tuple([self.course.order[concept] for concept in self._state.practice.focus])

    @property
    def begun(self) -> tuple[str, ...]:
        """Those of `frontier` that have been practised, the one that has waited longest first."""
        new, order = self._new(), self.course.order
        return tuple([order[c] for c in self._state.practice.unfinished if c in new])

    @property
    def skips(self) -> str:
        """The mastered steps that Fast-Forward will skip: `none`, `endings` or `any`."""
        return self._skips

    def p_learned(self, concept: str) -> float:
        """P(learned), by Bayesian knowledge tracing."""
        return machine.p_learned(self._knowledge.record(self._at[concept]))

    def is_mastered(self, concept: str) -> bool:
        """False for a concept that is due for review."""
        return machine.is_mastered(self._knowledge.record(self._at[concept]), self._now)

    def state(self, concept: str) -> ConceptState:
        """What `Tutor.state` would give."""
        return self._tracer.concept_state(self._knowledge, self._at[concept], self._now)

    def right_answers_needed(self, concept: str) -> int | None:
        """Unaided right answers in a row that would master it; None if no number would."""
        number = self._at[concept]
        if number in self._knowledge.records:
            return self._tracer.right_answers_needed(self._knowledge, number, self._now)
        kind = self._tracer.rules[number], self._tracer.knowledge.alike[number]
        if kind not in self._needs:
            self._needs[kind] = self._tracer.right_answers_needed(
                self._knowledge, number, self._now
            )
        return self._needs[kind]

    def parameters(self, concept: str) -> BktParameters:
        """The BKT parameters that are in use, with the model and the concept's overrides
        applied.
        """
        return self._tracer.knowledge.parameters[self._at[concept]]

    def fitted_parameters(self, concept: str) -> BktParameters:
        """The model's BKT parameters if it has any, even when mastery is judged with the
        course's.
        """
        return self._tracer.knowledge.fitted[self._at[concept]]

    def fitted_p_learned(self, concept: str) -> float:
        """P(learned) under `fitted_parameters`. It is `p_learned` if those also judge mastery.

        Otherwise it is an estimate from the answers that the learner's state keeps: the first 60
        before mastery and the last 6 since. Each counts as right or as a miss, and a placement or
        a teacher's grant does not count.
        """
        fitted = self.fitted_parameters(concept)
        if fitted is self.parameters(concept):
            return self.p_learned(concept)
        record, odds = self._knowledge.record(self._at[concept]), bkt.to_odds(fitted.prior)
        for mark in record.first_answers + record.later_answers:
            weight = float(mark)
            odds = bkt.update(odds, weight, fitted.learn, fitted.slip, fitted.guess, fitted.forget)
        return bkt.to_probability(odds)

    def unlocks(self, concept: str) -> int:
        """How many concepts have this one among their prerequisites, at any depth."""
        return self._catalog.unlocks[self._at[concept]]

    def difficulty(self, problem: Problem) -> float:
        """How hard a problem is beside the others of its concepts. Harder is higher.

        It is what the model has measured, or else what the course states. Use it only to compare.
        """
        knowledge, numbers = self._tracer.knowledge, self._catalog.numbers
        if not (knowledge.model and knowledge.predictor):
            return LOGITS_PER_LEVEL * (problem.difficulty - USUAL_LEVEL)
        return fmean(
            knowledge.question(
                numbers(step.concepts), Item(problem.course, problem.local_id, n)
            ).difficulty
            for n, step in enumerate(problem.steps)
        )

    def misses(self, concept: str) -> int:
        """How many of the last answers on this concept were misses, in a row."""
        return self._knowledge.record(self._at[concept]).misses

    def has_seen(self, problem: Problem) -> bool:
        """Whether the learner has ever answered it."""
        return bool(self._state.practice.seen >> self._catalog.problem_at[problem.id] & 1)

    def unseen_lessons(self, concept: str) -> list[Problem]:
        """The problems of those knowledge points from which the learner has answered nothing."""
        number, seen = self._at[concept], self._state.practice.seen
        points = self._catalog.concepts[number].knowledge_points
        lessons = zip(points, self._catalog.lesson_masks(number), strict=True)
        return [problem for point, mask in lessons if not mask & seen for problem in point.problems]

    def predict(
        self, concepts: Sequence[str], problem: Problem | None = None, step: int = 0
    ) -> float:
        """The chance of an unaided right answer to a step with these concepts."""
        item = None if problem is None else Item(problem.course, problem.local_id, step)
        numbers = self._catalog.numbers(concepts)
        return self._tracer.predict(self._knowledge, numbers, item, self._now)
