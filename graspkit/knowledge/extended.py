"""The extended model: BKT plus problem difficulty, learner ability and recency.

    expected = intercept − the problem's and step's difficulty + the mean over concepts of
        bkt_weight · logit(BKT's chance) − the concept's difficulty
        + first_weight if the concept is new to the learner, else gap_weight · log(1 + gap)
    logit P(unaided right) = expected + the learner's trends + the mean of the concepts' trends

The gap is how many opportunities the learner has had since the concept's last. A trend is a
fading sum of surprises: outcomes less what was expected of anyone at that point.
The model predicts; it never declares mastery. The functions on plain floats are the ones that
the batch kernels compile.
"""

from collections.abc import Mapping, Sequence
from math import exp, fsum, log, log1p
from types import MappingProxyType

import attrs

from graspkit.course.policy import BktParameters
from graspkit.events.assistance import ASSISTED, Assistance
from graspkit.knowledge import bkt
from graspkit.values import NOT_IN_JSON, Value

# What is kept of a history; empty until something is seen. Both kinds begin with (surprise,
# information) for each trend. A learner's ends with their count of opportunities, and a concept's
# with that count as it stood after its own last one, then its BKT odds.
Running = tuple[float, ...]
# An evidence rule as a table: for each assistance level, the weights of a miss and a right answer.
Weights = Mapping[Assistance, tuple[float | None, float | None]]

_NEAR_CERTAIN = 1e-9


def combine(chances: Sequence[float]) -> float:
    """A step's chance from its concepts' chances.

    Each concept is fitted and updated on the whole step's outcome, so each chance already
    estimates the step's. Their product would count its difficulty several times.
    """
    return fsum(chances) / len(chances)


def logit(chance: float) -> float:
    """log(p / (1 − p)), kept finite."""
    return log((chance + _NEAR_CERTAIN) / (1.0 - chance + _NEAR_CERTAIN))


def logistic(score: float) -> float:
    """1 / (1 + e^−score)."""
    return 1.0 / (1.0 + exp(min(-score, 700.0)))


def absence(count: float, count_then: float) -> float:
    """log(1 + gap), from the learner's count of opportunities now and at a concept's last."""
    return log1p(max(count - count_then, 0.0))


def fade(
    surprise: float, information: float, decay: float, outcome: float, expected: float
) -> tuple[float, float]:
    """A trend's two sums after one more outcome, whose chance was `expected`."""
    return surprise * decay + outcome - expected, information * decay + expected * (1.0 - expected)


def lead(surprise: float, information: float, damping: float) -> float:
    """How far ahead of expectation a trend is, in logits: one damped Newton step."""
    return surprise / (information + damping)


@attrs.frozen
class Trend(Value):
    """One memory of surprises. `decay` is the share kept per opportunity: 1 never fades."""

    decay: float
    damping: float
    weight: float


@attrs.frozen
class Extended(Value):
    """The fitted terms, in logits. What the model has not seen is of average difficulty."""

    intercept: float
    bkt_weight: float
    first_weight: float
    gap_weight: float
    learner_trends: tuple[Trend, ...]
    concept_trends: tuple[Trend, ...]
    typical: BktParameters  # for a concept the model has not seen
    concept_difficulty: Mapping[str, float] = attrs.field(hash=False, repr=False)
    problem_difficulty: Mapping[str, float] = attrs.field(hash=False, repr=False)
    step_difficulty: Mapping[str, Mapping[str, float]] = attrs.field(hash=False, repr=False)
    # These two are the model's own, and its JSON holds them once.
    parameters: Mapping[str, BktParameters] = attrs.field(
        hash=False, repr=False, metadata=NOT_IN_JSON
    )
    weights: Weights = attrs.field(hash=False, repr=False, metadata=NOT_IN_JSON)

    def predict(
        self,
        learner: Running,
        concepts: Sequence[tuple[str, Running]],
        problem: str | None,
        step: int | None,
    ) -> float:
        """The chance of an unaided right answer."""
        return logistic(
            self._expected(learner, concepts, problem, step)
            + _ahead(self.learner_trends, learner)
            + combine([_ahead(self.concept_trends, running) for _, running in concepts])
        )

    def observe(
        self,
        learner: Running,
        concepts: Sequence[tuple[str, Running]],
        problem: str | None,
        step: int | None,
        correct: bool,
        assistance: Assistance,
    ) -> tuple[Running, tuple[Running, ...]]:
        """What is kept of the learner, and of each concept in order, after one opportunity."""
        if assistance is Assistance.SYSTEM:
            return learner, tuple(running for _, running in concepts)
        expected = logistic(self._expected(learner, concepts, problem, step))
        outcome = float(correct and assistance not in ASSISTED)
        weight = self.weights[assistance][correct]
        count = learner[-1] + 1.0 if learner else 1.0
        after = []
        for concept, running in concepts:
            given, odds = self._knowledge(concept, running)
            if weight is not None:
                odds = bkt.update(odds, weight, given.learn, given.slip, given.guess, given.forget)
            after.append((*_faded(self.concept_trends, running, outcome, expected), count, odds))
        return (*_faded(self.learner_trends, learner, outcome, expected), count), tuple(after)

    def difficulty(self, problem: str | None, step: int | str | None = None) -> float:
        """How much harder a problem, or one step of it, is than its concepts suggest."""
        if problem is None:
            return 0.0
        steps = self.step_difficulty.get(problem, _NO_STEPS)
        own = 0.0 if step is None else steps.get(str(step), 0.0)
        return self.problem_difficulty.get(problem, 0.0) + own

    def _knowledge(self, concept: str, running: Running) -> tuple[BktParameters, float]:
        given = self.parameters.get(concept, self.typical)
        return given, running[-1] if running else bkt.to_odds(given.prior)

    def _expected(
        self,
        learner: Running,
        concepts: Sequence[tuple[str, Running]],
        problem: str | None,
        step: int | None,
    ) -> float:
        count = learner[-1] if learner else 0.0
        scores = []
        for concept, running in concepts:
            given, odds = self._knowledge(concept, running)
            score = self.bkt_weight * logit(bkt.p_correct(odds, given.slip, given.guess))
            score += self.gap_weight * absence(count, running[-2]) if running else self.first_weight
            scores.append(score - self.concept_difficulty.get(concept, 0.0))
        return self.intercept + combine(scores) - self.difficulty(problem, step)


_NO_STEPS: Mapping[str, float] = MappingProxyType({})


def _ahead(trends: tuple[Trend, ...], running: Running) -> float:
    return sum(
        trend.weight * lead(surprise, information, trend.damping)
        for trend, surprise, information in zip(trends, running[::2], running[1::2], strict=False)
    )


def _faded(trends: tuple[Trend, ...], running: Running, outcome: float, expected: float) -> Running:
    sums = running or (0.0, 0.0) * len(trends)
    after: Running = ()
    for place, trend in enumerate(trends):
        after += fade(sums[2 * place], sums[2 * place + 1], trend.decay, outcome, expected)
    return after
