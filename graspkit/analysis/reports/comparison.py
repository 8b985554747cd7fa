"""The statistics of a validity study, from scores that already have their estimates."""

from collections.abc import Iterator
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.analysis.reports.statistics import Estimate, Flags, Jackknife, jackknife_error
from graspkit.analysis.reports.validity_result import (
    Comparison,
    CurveBin,
    Delay,
    Group,
    PracticeBand,
)

# With fewer learners, a correlation's interval spans most of what it could be.
ENOUGH_LEARNERS = 30
_BANDS = ("least", "middle", "most")
_MOST_CURVE_BINS, _LEARNERS_PER_BIN = 8, 20


class Cases(NamedTuple):
    """Test scores, each with what the log said beforehand."""

    learner: Integers
    concept: Integers  # 0 for a total
    score: Floats
    estimate: Floats  # the final P(learned)
    expected: Floats  # the score that this implies
    refitted: Floats  # the same, with a column for each refit of the model
    mean_prediction: Floats
    practice: Floats  # opportunities; for a total, their mean over the concepts
    practice_rank: Floats  # from 0 to 1, among the scores on the same concept
    mastered: Flags
    delay: Floats  # NaN where unknown

    def part(self, which: Flags | Integers) -> "Cases":
        return Cases._make(column[which] for column in self)

    def by_learner(self, values: Floats) -> Floats:
        """Each learner's mean."""
        number = np.unique(self.learner, return_inverse=True)[1]
        return np.bincount(number, values) / np.bincount(number)

    def levelled(self, values: Floats) -> Floats:
        """Values shifted so that every concept has the same mean.

        Otherwise, learners who were tested on easier concepts would make a correlation alone.
        """
        number = np.unique(self.concept, return_inverse=True)[1]
        means = np.bincount(number, values) / np.bincount(number)
        levelled: Floats = values - (means - values.mean())[number]
        return levelled


def compare(cases: Cases, scale_known: bool) -> Comparison:
    whole = _group(cases, scale_known)
    estimate, mean_prediction, score = (
        cases.by_learner(cases.levelled(values))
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
        by_practice=tuple(_bands(cases, scale_known)),
        mastered=_group(cases.part(cases.mastered), scale_known),
        not_mastered=_group(cases.part(~cases.mastered), scale_known),
        delay_days=_delay(cases.delay[~np.isnan(cases.delay)]),
    )


def curve(cases: Cases, predictions: Floats, scale_known: bool) -> tuple[CurveBin, ...]:
    """Learners in bins of about equal size, by their mean prediction. None is shown alone."""
    predicted, scores = cases.by_learner(predictions), cases.by_learner(cases.score)
    count = min(_MOST_CURVE_BINS, max(len(scores) // _LEARNERS_PER_BIN, 2))
    number = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
    bins = []
    for members in (number == each for each in np.unique(number)):
        learners = Jackknife(np.flatnonzero(members))
        if score := _mean_score(learners, scores[members], scale_known):
            bins.append(CurveBin(float(predicted[members].mean()), score, learners.count))
    return tuple(bins)


def _group(cases: Cases, scale_known: bool) -> Group:
    learners = Jackknife(cases.learner)
    score = _mean_score(learners, cases.score, scale_known)
    gap = None
    if scale_known and score:
        fit_error = jackknife_error(cases.refitted.mean(axis=0))
        gap = learners.estimate_mean(cases.expected - cases.score, fit_error)
    return Group(learners.count, len(cases.score), score, gap)


def _mean_score(learners: Jackknife, scores: Floats, scale_known: bool) -> Estimate | None:
    return learners.estimate_share(scores) if scale_known else learners.estimate_mean(scores)


def _bands(cases: Cases, scale_known: bool) -> Iterator[PracticeBand]:
    """Ranks within a concept keep the concepts that simply take longer from deciding the bands."""
    number = (cases.practice_rank * len(_BANDS)).astype(int)
    for band in np.unique(number).tolist():
        part = cases.part(number == band)
        group = _group(part, scale_known)
        span = floor(part.practice.min()), ceil(part.practice.max())
        yield PracticeBand(
            group.learners, group.scores, group.score, group.over_prediction, _BANDS[band], *span
        )


def _delay(days: Floats) -> Delay | None:
    if not len(days):
        return None
    return Delay(float(np.median(days)), float(days.min()), float(days.max()))
