"""What a diagnostic can ask, what an answer is worth, and which question is worth most."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graspkit.assessment.diagnostic.posterior import SAMPLES
from graspkit.course.model import Course, ProblemType, Step
from graspkit.course.policy import BktParameters

# No single answer is taken as proof, whatever the course's parameters say.
_LEAST_NOISE = 0.02
_MOST_CANDIDATES = 48
_MOST_TARGETS = 64


class Question(NamedTuple):
    """A problem, or None for one from the vendor's own bank, and how it can mislead."""

    problem: str | None
    slip: float
    guess: float

    def log_ratio(self, right: bool) -> float:
        """log P(this answer | known) / P(this answer | not known)."""
        if right:
            return math.log((1.0 - self.slip) / self.guess)
        return math.log(self.slip / (1.0 - self.guess))


def question(bkt: BktParameters, problem: str | None = None, blind_chance: float = 0.0) -> Question:
    """Guessing works as often as the concept's pG says, or as picking blindly does if more."""
    slip = min(max(bkt.slip, _LEAST_NOISE), 1.0 - _LEAST_NOISE)
    return Question(problem, slip, min(max(bkt.guess, blind_chance, _LEAST_NOISE), 1.0 - slip))


def questions_by_concept(
    course: Course, parameters: Mapping[str, BktParameters]
) -> dict[str, dict[str, Question]]:
    """The problems of one step and one concept, hardest to guess first, then least extreme."""
    usable = sorted(
        (_blind_chance(problem.steps[0]), abs(problem.difficulty - 3), place, problem)
        for place, problem in enumerate(course.problems.values())
        if len(problem.steps) == len(problem.concepts) == 1 and problem.concepts[0] in parameters
    )
    found: dict[str, dict[str, Question]] = {}
    for blind_chance, _, _, problem in usable:
        concept = problem.concepts[0]
        found.setdefault(concept, {})[problem.id] = question(
            parameters[concept], problem.id, blind_chance
        )
    return found


def _blind_chance(step: Step) -> float:
    if step.type is ProblemType.TRUE_FALSE:
        return 0.5
    if step.type is ProblemType.FILL_BLANK or not step.options:
        return 0.0
    if step.type in (ProblemType.ORDERING, ProblemType.MATCHING):
        return 1.0 / math.factorial(min(len(step.options), 8))
    return 1.0 / len(step.options)


def most_informative(samples: Sequence[int], askable: Mapping[int, Question]) -> int:
    """The concept whose answer is expected to remove most variance, summed over the course.

    An answer on c removes cov(t, c)² (1 − slip − guess)² / (q (1 − q)) of concept t's variance,
    where q is the chance of a right answer.
    """
    shares = [flags.bit_count() / SAMPLES for flags in samples]
    variances = [share * (1.0 - share) for share in shares]

    def signal(concept: int) -> float:
        _, slip, guess = askable[concept]
        right = guess + shares[concept] * (1.0 - slip - guess)
        return (1.0 - slip - guess) ** 2 / (right * (1.0 - right))

    # A large course is judged by an even spread of the concepts still in doubt.
    in_doubt = [concept for concept, variance in enumerate(variances) if variance > 0.01]
    stride = math.ceil(len(in_doubt) / _MOST_TARGETS) or 1
    targets = [(target, samples[target], shares[target]) for target in in_doubt[::stride]]

    def gain(concept: int) -> float:
        flags, share = samples[concept], shares[concept]
        on_others = sum(
            [
                ((flags & other).bit_count() / SAMPLES - share * other_share) ** 2
                for target, other, other_share in targets
                if target != concept
            ]
        )
        return signal(concept) * (variances[concept] ** 2 + stride * on_others)

    promising = sorted(askable, key=lambda concept: -signal(concept) * variances[concept])
    return max(promising[:_MOST_CANDIDATES], key=gain)
