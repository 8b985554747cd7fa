"""A selector for when time is short: it practises where an answer is expected to teach most."""

from functools import cache
from random import Random

from graspkit.practice.candidates import Candidates
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView


class MostGain:
    """Serves the problem with the highest expected gain for each answer.

    Slow concepts are left until last. They are not given up: `done` still needs every concept.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        wanted = set(learner.frontier)

        @cache
        def gain(concept: str) -> float:
            return expected_gain(learner, concept) if concept in wanted else 0.0

        def gain_per_answer(candidate: Candidate) -> float:
            return sum(map(gain, candidate.opportunities)) / len(candidate.steps)

        return max(candidates.distinct() or candidates, key=gain_per_answer)


def expected_gain(learner: LearnerView, concept: str) -> float:
    """(1 − P) · pT · (1 − pS − pG): how much one answer raises the chance of a right one later."""
    bkt = learner.fitted_parameters(concept)
    return (1.0 - learner.fitted_p_learned(concept)) * bkt.learn * (1.0 - bkt.slip - bkt.guess)
