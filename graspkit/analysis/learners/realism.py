"""Measures how far a simulated log is from the real one."""

from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from graspkit.analysis.learners.answers import AnswerArrays
from graspkit.simulation.results import Likeness, Realism

_OPPORTUNITIES = (1, 3, 5, 10)
# With fewer answers than this, a share is too noisy to compare.
_ENOUGH_ANSWERS = 100
# The spread is measured on learners with this many answers, if there are this many of them.
_ANSWERS_EACH, _ENOUGH_LEARNERS = 20, 20
# What counts as close: two differences in the share right, and a relative one in the spread.
_CLOSE_ACCURACY, _CLOSE_GAP, _CLOSE_SPREAD = 0.04, 0.06, 0.2


def measure(real: AnswerArrays, simulated: NDArray[np.bool_]) -> Realism:
    """Compare the real answers with other outcomes for the same entries."""
    imitated = real._replace(right=simulated)
    accuracy = {
        str(number): found
        for number in _OPPORTUNITIES
        if (found := _likeness(_accuracy(real, number), _accuracy(imitated, number)))
    }
    gap = _likeness(_streak_gap(real), _streak_gap(imitated))
    spread = _likeness(_learner_sd(real), _learner_sd(imitated))
    limits = [(each, _CLOSE_ACCURACY) for each in accuracy.values()]
    limits += [(gap, _CLOSE_GAP)] if gap else []
    limits += [(spread, _CLOSE_SPREAD * spread.real)] if spread else []
    is_close = all(abs(each.simulated - each.real) <= limit for each, limit in limits)
    return Realism(MappingProxyType(accuracy), gap, spread, bool(limits) and is_close)


def _likeness(real: float | None, simulated: float | None) -> Likeness | None:
    return None if real is None or simulated is None else Likeness(real, simulated)


def _share(right: NDArray[np.bool_]) -> float | None:
    return float(right.mean()) if len(right) >= _ENOUGH_ANSWERS else None


def _accuracy(answers: AnswerArrays, opportunity: int) -> float | None:
    return _share(answers.right[answers.place == opportunity - 1])


def _streak_gap(answers: AnswerArrays) -> float | None:
    later = np.flatnonzero(answers.place > 0)
    right, before = answers.right[later], answers.right[later - 1]
    after_right, after_miss = _share(right[before]), _share(right[~before])
    return None if after_right is None or after_miss is None else after_right - after_miss


def _learner_sd(answers: AnswerArrays) -> float | None:
    counts = np.bincount(answers.learner)
    enough = counts >= _ANSWERS_EACH
    shares = np.bincount(answers.learner, answers.right)[enough] / counts[enough]
    return float(shares.std(ddof=1)) if len(shares) >= _ENOUGH_LEARNERS else None
