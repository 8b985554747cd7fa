"""Estimates what a learner knows, and finds the question that would tell most about it.

Two models of a learner are combined. In the graph model, a learner who knows a concept also knows
its prerequisites. In the ability model, they find hard what other learners found hard, as in item
response theory. The ability model needs a fitted model. Each of the two is weighted by how well it
explains the answers.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_
from statistics import fmean
from typing import NamedTuple

from graspkit.assessment.diagnostic.prior import CERTAIN, PROFILES, Network
from graspkit.assessment.diagnostic.questions import DiagnosticQuestion
from graspkit.assessment.diagnostic.sampling import SAMPLES, sample
from graspkit.knowledge.extended import logistic, logit

Answered = Sequence[tuple[DiagnosticQuestion, bool]]

MARGIN = 0.01  # an estimate stays this far from 0 and 1, so that practice can still move it
_MOST_CANDIDATES, _MOST_TARGETS = 48, 64
_ABILITIES = [step / 4 for step in range(-14, 15)]  # in standard deviations
_ABILITY_PRIOR = [math.exp(-0.5 * ability**2) for ability in _ABILITIES]
# With the default slip and guess, P(learned) is a half where the log odds of a right answer are
# 0.3, and its own log odds rise 1.5 times as fast.
_HALF_LEARNED, _LEARNED_SLOPE = 0.3, 1.5


class Expectations(NamedTuple):
    """What is expected of a learner before any answer."""

    network: Network
    by_ability: float  # the share of learners whom ability describes better than the graph
    typical: Sequence[DiagnosticQuestion]  # by concept


class Belief:
    """The posterior over what one learner knows. `p_learned` is by concept number."""

    def __init__(
        self, population: Expectations, answered: Answered, practised: Mapping[int, float]
    ) -> None:
        """`practised` holds the estimates from earlier practice, with 1 for a mastered concept."""
        self._samples, graph_fit = _by_graph(population.network, answered, practised)
        shares = [where.bit_count() / SAMPLES for where in self._samples]
        self._by_ability, self._weight = shares, 0.0
        if population.by_ability:
            self._by_ability, fit = _by_ability(population.typical, answered, practised)
            self._weight = logistic(logit(population.by_ability) + fit - graph_fit)
        self.p_learned = [self._all_known((concept,))[2] for concept in range(len(shares))]

    def most_informative(self, askable: Mapping[int, DiagnosticQuestion]) -> int:
        """The concept whose question is expected to remove most variance, summed over concepts."""
        # For speed, a large course uses only an evenly spaced sample of the concepts that are still
        # uncertain.
        in_doubt = [concept for concept, p in enumerate(self.p_learned) if p * (1.0 - p) > 0.01]
        stride = math.ceil(len(in_doubt) / _MOST_TARGETS) or 1
        promising = sorted(askable, key=lambda concept: -self._gain(askable[concept], (), 0))
        return max(
            promising[:_MOST_CANDIDATES],
            key=lambda concept: self._gain(askable[concept], in_doubt[::stride], stride),
        )

    def _all_known(self, concepts: tuple[int, ...]) -> tuple[int, float, float]:
        """Whether all these concepts are known.

        Returns the samples in which they are, the chance under the ability model, and the combined
        chance.
        """
        where = reduce(and_, [self._samples[concept] for concept in concepts])
        by_ability = self._weight * math.prod([self._by_ability[concept] for concept in concepts])
        return where, by_ability, by_ability + (1.0 - self._weight) * where.bit_count() / SAMPLES

    def _gain(self, question: DiagnosticQuestion, targets: Sequence[int], stride: int) -> float:
        """The variance that an answer removes from its own concepts and `stride` times the targets.

        From concept t it removes cov(t, k)² (1 − slip − guess)² / (q (1 − q)), where k is whether
        all the question's concepts are known and q is the chance of a right answer.
        """
        where, by_ability, known = self._all_known(question.concepts)
        p, each_sample = self.p_learned, (1.0 - self._weight) / SAMPLES
        total = sum([(known - known * p[own]) ** 2 for own in question.concepts])
        for target in targets:
            if target not in question.concepts:
                both = each_sample * (where & self._samples[target]).bit_count()
                both += by_ability * self._by_ability[target]
                total += stride * (both - known * p[target]) ** 2
        right = question.likelihood(True, known)
        return total * (1.0 - question.slip - question.guess) ** 2 / (right * (1.0 - right))


def _by_graph(
    network: Network, answered: Answered, practised: Mapping[int, float]
) -> tuple[list[int], float]:
    """The samples, and the log likelihood of the answers."""
    prerequisites, chances = list(network.prerequisites), list(network.chances)
    # Estimates from practice are used as they are. They are not evidence of what the learner knew
    # before practising.
    for concept, p in practised.items():
        chances[concept] = bytes([round(CERTAIN * p)]) * PROFILES
        if p == 1.0:
            prerequisites[concept] = ()
    evidence: dict[tuple[int, ...], float] = defaultdict(float)
    for question, right in answered:
        in_doubt = tuple(concept for concept in question.concepts if practised.get(concept) != 1.0)
        evidence[in_doubt] += question.log_ratio(right)
    samples, log_ratio = sample(Network(prerequisites, chances), evidence)
    return samples, log_ratio + sum(math.log(q.likelihood(right, 0.0)) for q, right in answered)


def _by_ability(
    typical: Sequence[DiagnosticQuestion], answered: Answered, practised: Mapping[int, float]
) -> tuple[list[float], float]:
    """Each concept's P, from the learner's ability and its own answers, and the log likelihood."""
    signed = [(q.ease, q.slope) if right else (-q.ease, -q.slope) for q, right in answered]
    scores = [
        sum([math.log(logistic(ease + slope * ability)) for ease, slope in signed])
        for ability in _ABILITIES
    ]
    best = max(scores)
    likelihoods = [math.exp(score - best) for score in scores]
    ability = fmean(_ABILITIES, [a * b for a, b in zip(likelihoods, _ABILITY_PRIOR, strict=True)])
    learned = (
        logistic(_LEARNED_SLOPE * (q.ease + q.slope * ability - _HALF_LEARNED)) for q in typical
    )
    before = [practised.get(c, MARGIN + (1.0 - 2 * MARGIN) * p) for c, p in enumerate(learned)]
    log_odds = list(map(logit, before))
    for question, right in answered:
        for concept in question.concepts:
            others = math.prod([before[other] for other in question.concepts if other != concept])
            log_odds[concept] += question.log_ratio(right, others)
    return list(map(logistic, log_odds)), best + math.log(fmean(likelihoods, _ABILITY_PRIOR))
