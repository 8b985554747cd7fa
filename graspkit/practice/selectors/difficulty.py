"""The mastery selectors of Xia et al. (2025), as the paper's text defines them."""

from random import Random

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView


class MasteryEasy:
    """Serves the easiest problem that has an unmastered concept."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return min(candidates.helpful(), key=lambda offer: _difficulty(learner, offer))


class MasteryHard:
    """Serves the hardest problem that has an unmastered concept."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return max(candidates.helpful(), key=lambda offer: _difficulty(learner, offer))


def _difficulty(learner: LearnerView, offer: Candidate) -> float:
    steps = [step.concepts for step in offer.problem.steps] if offer.problem else [offer.concepts]
    gaps = [1.0 - learner.p_learned(concept) for step in steps for concept in step]
    return round(sum(gaps) / len(gaps), 12)
