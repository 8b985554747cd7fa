"""The mastery selectors of Xia et al. (2025), as the paper's text defines them.

A problem's difficulty is the mean of 1 − P(learned) over all its opportunities.
"""

from collections.abc import Callable
from random import Random

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView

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
