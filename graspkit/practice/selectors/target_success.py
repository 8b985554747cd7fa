"""Keeps the expected success rate near a target."""

from random import Random
from statistics import fmean
from typing import Any, ClassVar

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView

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
