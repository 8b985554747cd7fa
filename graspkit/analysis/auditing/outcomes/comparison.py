"""The statistics of a validity study, from scores that already have their estimates."""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.auditing.intervals import FEWEST_LEARNERS, Estimate, Flags, Jackknife
from graspkit.analysis.auditing.outcomes.result import (
    Comparison,
    CurveBin,
    Delay,
    Group,
    PracticeBand,
)
from graspkit.analysis.fitting.rows import Floats, Integers

# With fewer learners, a correlation's interval spans most of what it could be.
ENOUGH_LEARNERS = 30
_PRACTICE_BANDS = 3
_MOST_CURVE_BINS, _SCORES_PER_BIN = 8, 25


class Cases(NamedTuple):
    """Test scores, each with what the log said beforehand."""

    learner: Integers
    score: Floats
    estimate: Floats  # the final P(learned)
    expected: Floats  # the score that this implies
    mean_prediction: Floats
    practice: Integers
    mastered: Flags
    delay: Floats  # NaN where unknown

    def part(self, which: Flags | Integers) -> "Cases":
        return Cases._make(column[which] for column in self)


def compare(cases: Cases, scale_known: bool) -> Comparison:
    whole = _group(cases, scale_known)
    number = np.unique(cases.learner, return_inverse=True)[1]
    estimate, mean_prediction, score = (
        np.bincount(number, values) / np.bincount(number)
        for values in (cases.estimate, cases.mean_prediction, cases.score)
    )
    by_learner = Jackknife(np.arange(whole.learners))
    return Comparison(
        whole.learners,
        whole.scores,
        whole.score,
        whole.over_prediction,
        too_little_data=whole.learners < ENOUGH_LEARNERS,
        correlation=by_learner.estimate_correlation(estimate, score),
        mean_prediction_correlation=by_learner.estimate_correlation(mean_prediction, score),
        mean_estimate=float(cases.estimate.mean()),
        expected_score=float(cases.expected.mean()),
        by_practice=tuple(
            _band(cases.part(band), scale_known) for band in _bands(cases.practice, _PRACTICE_BANDS)
        ),
        mastered=_group(cases.part(cases.mastered), scale_known),
        not_mastered=_group(cases.part(~cases.mastered), scale_known),
        delay_days=_delay(cases.delay[~np.isnan(cases.delay)]),
    )


def curve(cases: Cases, predicted: Floats, scale_known: bool) -> tuple[CurveBin, ...]:
    """Mean scores by prediction. A bin with too few learners is left out, so none stands alone."""
    bins = []
    for band in _bands(predicted, min(_MOST_CURVE_BINS, max(len(predicted) // _SCORES_PER_BIN, 2))):
        group = _group(cases.part(band), scale_known)
        if group.score:
            bins.append(CurveBin(float(predicted[band].mean()), group.score, group.scores))
    return tuple(bins)


def _group(cases: Cases, scale_known: bool) -> Group:
    learners = Jackknife(cases.learner)
    gap: Estimate | None = None
    if scale_known:
        score = learners.estimate_share(cases.score)
        gap = learners.estimate_mean(cases.expected - cases.score)
    else:
        score = learners.estimate_mean(cases.score)
    return Group(learners.count, len(cases.score), score, gap)


def _band(cases: Cases, scale_known: bool) -> PracticeBand:
    group = _group(cases, scale_known)
    fewest, most = int(cases.practice.min()), int(cases.practice.max())
    return PracticeBand(
        group.learners, group.scores, group.score, group.over_prediction, fewest, most
    )


def _bands(values: Floats | Integers, most: int) -> list[Flags]:
    """Up to so many bands of about equal size, from low to high. Equal values share a band."""
    most = max(min(most, len(values) // FEWEST_LEARNERS), 1)
    tops = np.quantile(values, np.arange(1, most) / most, method="lower")
    # Where the highest value fills whole bands, the band below ends just short of it.
    below_top = values[values < values.max()]
    band = np.searchsorted(np.minimum(tops, below_top.max(initial=values.min())), values)
    return [band == number for number in np.unique(band)]


def _delay(days: Floats) -> Delay | None:
    if not len(days):
        return None
    return Delay(float(np.median(days)), float(days.min()), float(days.max()))
