"""Fast-Forward strategies: which steps of a begun problem need no more practice."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, Protocol, runtime_checkable

from graspkit.course.model import Step
from graspkit.practice.view import LearnerView

_THRESHOLD = {
    "type": "number",
    "minimum": 0,
    "maximum": 1,
    "description": "Skip a mastered step only if P(learned) is also at least this.",
}


def _options(**others: dict[str, Any]) -> dict[str, Any]:
    properties = {"threshold": _THRESHOLD, **others}
    return {"type": "object", "properties": properties, "additionalProperties": False}


@runtime_checkable
class FastForward(Protocol):
    """Decides, after each answer, how much of the problem to skip.

    Optional: `skips`, which tells selectors that look ahead what to expect: "none", "endings"
    (the default) or "any".
    """

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        """How many of the remaining steps to skip, counted from the first of them."""


class Off:
    """Never skips."""

    skips = "none"

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        return 0


class AnyMastered:
    """Skips each mastered step as it comes, also in the middle of a problem."""

    skips = "any"
    options_schema: ClassVar[dict[str, Any]] = _options()

    def __init__(self, threshold: float = 0.0) -> None:
        self._threshold = threshold

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        threshold = self._threshold
        for skipped, step in enumerate(remaining):
            for concept in step.concepts:
                if not learner.is_mastered(concept):
                    return skipped
                if threshold and learner.p_learned(concept) < threshold:
                    return skipped
        return len(remaining)


class RemainingMastered(AnyMastered):
    """Ends a problem early when every remaining step is mastered."""

    skips = "endings"

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        mastered = super().skip(learner, remaining, rng)
        return mastered if mastered == len(remaining) else 0


class Sometimes(RemainingMastered):
    """Like remaining-mastered, but takes each chance to skip only with some probability."""

    options_schema: ClassVar[dict[str, Any]] = _options(
        probability={"type": "number", "minimum": 0, "maximum": 1, "default": 0.5}
    )

    def __init__(self, probability: float = 0.5, threshold: float = 0.0) -> None:
        super().__init__(threshold)
        self._probability = probability

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        mastered = super().skip(learner, remaining, rng)
        return mastered if mastered and rng.random() < self._probability else 0
