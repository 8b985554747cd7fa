"""The selector that wastes least practice on what is already mastered."""

from random import Random

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView


class LeastOverpractice:
    """Serves the useful problem with the fewest mastered concepts."""

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        return min(
            candidates.helpful(), key=lambda offer: sum(map(learner.is_mastered, offer.concepts))
        )
