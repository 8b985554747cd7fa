"""Focused practice, as Xia et al. (2025) simulate it."""

from random import Random

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView

# Keeps a draw possible where every weight would be 0.
_TRACE = 1e-12


class FocusedPractice:
    """Draws an unmastered concept, then a problem whose difficulty lies mostly in that concept."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        concepts = [concept for concept in learner.frontier if candidates.for_concept(concept)]
        (concept,) = rng.choices(concepts, [learner.p_learned(c) + _TRACE for c in concepts])
        offered = candidates.for_concept(concept)
        return rng.choices(offered, [_share(learner, offer, concept) for offer in offered])[0]


def _share(learner: LearnerView, offer: Candidate, concept: str) -> float:
    steps = [step.concepts for step in offer.problem.steps] if offer.problem else [offer.concepts]
    gaps = [(c, 1.0 - learner.p_learned(c) + _TRACE) for step in steps for c in step]
    return sum(gap for c, gap in gaps if c == concept) / sum(gap for _, gap in gaps)
