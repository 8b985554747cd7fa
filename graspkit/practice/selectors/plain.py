"""Selectors that do not look at the learner: the baselines."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from graspkit.practice.candidates import Candidate, Candidates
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
        self._rank = {name: rank for rank, name in enumerate(self.pool or ())}

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        if self.pool is None:
            return next(iter(candidates))
        rank, last = self._rank, len(self._rank)
        return min(candidates, key=lambda offer: rank[offer.problem.id] if offer.problem else last)
