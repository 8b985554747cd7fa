"""Simple selectors: the five that Xia et al. (2025) compare, and one that aims at a success rate.

In the paper's text, a problem's difficulty is the mean of 1 − P(learned) over its opportunities.
"""

from collections.abc import Callable, Sequence
from random import Random
from statistics import fmean
from typing import Any, ClassVar

from graspkit.course.model import Course
from graspkit.practice.candidates import Candidates
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView


class RandomOrder:
    """Serves any eligible problem, mastered or not, at random."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return rng.choice(candidates)


class FixedOrder:
    """Serves eligible problems in file order, or just those of `order`, in that order."""

    options_schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {
            "order": {
                "type": "array",
                "items": {"type": "string"},
                "minItems": 1,
                "description": "The ids of the only problems to serve.",
            }
        },
        "additionalProperties": False,
    }

    def __init__(self, order: Sequence[str] | None = None) -> None:
        self.pool = None if order is None else tuple(dict.fromkeys(order))
        self._indexed: tuple[Course, list[int]] | None = None

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        offered = candidates.offered
        listed = filter(offered.__getitem__, self._places(learner.course))
        return candidates.at(next(listed, offered.index(1)))

    def _places(self, course: Course) -> list[int]:
        """Where the problems of `order` stand among the candidates."""
        indexed = self._indexed
        if indexed is None or indexed[0] is not course:
            in_file = {name: place for place, name in enumerate(course.problems)}
            indexed = self._indexed = (course, [in_file[name] for name in self.pool or ()])
        return indexed[1]


# Difficulties this close are a tie, whatever the order in which floats were added.
_TIE = 1e-12


class Gaps(dict[str, float]):
    """1 − P(learned) by concept, read from the learner on first use."""

    def __init__(self, learner: LearnerView) -> None:
        self._learner = learner

    def __missing__(self, concept: str) -> float:
        gap = self[concept] = 1.0 - self._learner.p_learned(concept)
        return gap


class MasteryEasy:
    """Serves the easiest problem that has an unmastered concept."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return _first_with(min, learner, candidates)


class MasteryHard:
    """Serves the hardest problem that has an unmastered concept."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return _first_with(max, learner, candidates)


def _first_with(
    extreme: Callable[[list[float]], float], learner: LearnerView, candidates: Candidates
) -> Candidate:
    gap, offers = Gaps(learner).__getitem__, candidates.distinct()
    scores = [sum(map(gap, each.opportunities)) / len(each.opportunities) for each in offers]
    best = extreme(scores)
    return next(
        each for each, score in zip(offers, scores, strict=True) if abs(score - best) < _TIE
    )


# A tiny weight, so that a random draw still works when every weight would be 0.
_TRACE = 1e-15


class FocusedPractice:
    """Draws an unmastered concept, then a problem whose difficulty lies mostly in that concept.

    A concept's weight is its P(learned). A problem's is the concept's share of Σ(1 − P) over the
    problem's opportunities.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        weights = {concept: learner.p_learned(concept) + _TRACE for concept in learner.frontier}
        offered: list[Candidate] = []
        while not offered:  # all of a concept's problems may have been served
            (concept,) = rng.choices(list(weights), list(weights.values()))
            del weights[concept]
            offered = candidates.for_concept(concept)
        gap = Gaps(learner).__getitem__
        # The concept's own 1 − P is a factor of every share, so it is left out.
        shares = [
            each.opportunities.count(concept) / (sum(map(gap, each.opportunities)) + _TRACE)
            for each in offered
        ]
        return rng.choices(offered, shares)[0]


# A pick costs a prediction for each step, so in a larger pool it weighs a seeded sample.
MAX_WEIGHED = 64


class TargetSuccess:
    """Serves the useful problem whose predicted success is nearest a target."""

    options_schema: ClassVar[dict[str, Any]] = {
        "type": "object",
        "properties": {"target": {"type": "number", "minimum": 0, "maximum": 1, "default": 0.8}},
        "additionalProperties": False,
    }

    def __init__(self, target: float = 0.8) -> None:
        self._target = target

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        useful = candidates.helpful()
        if len(useful) > MAX_WEIGHED:
            useful = rng.sample(useful, MAX_WEIGHED)
        return min(useful, key=lambda offer: abs(_success(learner, offer) - self._target))


def _success(learner: LearnerView, offer: Candidate) -> float:
    if offer.problem is None:
        return learner.predict(offer.concepts)
    return fmean(
        learner.predict(step.concepts, offer.problem, number)
        for number, step in enumerate(offer.problem.steps)
    )
