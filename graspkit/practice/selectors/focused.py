"""Focused practice, as Xia et al. (2025) simulate it."""

from random import Random

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.selectors.difficulty import Gaps
from graspkit.practice.view import LearnerView

# Keeps a draw possible where every weight would be 0.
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
