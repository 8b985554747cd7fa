"""What a selector and a Fast-Forward strategy must provide."""

from collections.abc import Sequence
from random import Random
from typing import Protocol, runtime_checkable

from graspkit.course.model import Step
from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.view import LearnerView


@runtime_checkable
class Selector(Protocol):
    """Picks what to learn from next. The same arguments must give the same pick.

    Optional: `prepare(course)`, called when a tutor is built; `pool`, the only problem ids to
    serve; and `finishes_lessons`, true to be offered the current concepts' unseen knowledge
    points even when all is mastered.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        """One of `candidates`, which is never empty."""


@runtime_checkable
class FastForward(Protocol):
    """Decides, after each answer, how much of the problem to skip.

    Optional: `skips`, which tells selectors that look ahead what to expect: "none", "endings"
    (the default) or "any".
    """

    def skip(self, learner: LearnerView, remaining: Sequence[Step], rng: Random) -> int:
        """How many of the remaining steps to skip, counted from the first of them."""
