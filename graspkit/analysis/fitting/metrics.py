"""Scores predictions against outcomes of 0 and 1."""

import attrs
import numpy as np

from graspkit.analysis.fitting.rows import Floats
from graspkit.values import Value

CALIBRATION_BINS = 10
_NEAR_CERTAIN = 1e-15


@attrs.frozen
class CalibrationBin(Value):
    """The predictions in one tenth of the range: their mean, and the share that came out right."""

    predicted: float
    observed: float
    count: int


@attrs.frozen
class Scores(Value):
    """How good some predictions are.

    `calibration_error` is the mean gap between predicted and observed over the bins, weighted by
    their counts.
    """

    auc: float | None  # None when all outcomes are alike
    log_loss: float
    rmse: float
    calibration_error: float
    calibration: tuple[CalibrationBin, ...] = attrs.field(repr=False)


def score(chances: Floats, outcomes: Floats) -> Scores:
    place = np.minimum(chances * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
    sums = (np.bincount(place, values).tolist() for values in (chances, outcomes, None))
    bins = tuple(
        CalibrationBin(p / n, right / n, n) for p, right, n in zip(*sums, strict=True) if n
    )
    return Scores(
        auc=auc(chances, outcomes),
        log_loss=log_loss(chances, outcomes),
        rmse=float(np.sqrt(((chances - outcomes) ** 2).mean())),
        calibration_error=sum(abs(b.predicted - b.observed) * b.count for b in bins) / len(chances),
        calibration=bins,
    )


def log_loss(chances: Floats, outcomes: Floats) -> float:
    given = np.maximum(np.where(outcomes, chances, 1.0 - chances), _NEAR_CERTAIN)
    return float(-np.log(given).mean())


def auc(chances: Floats, outcomes: Floats) -> float | None:
    """The chance that a right answer got a higher prediction than a wrong one. Ties count half."""
    right, wrong = np.sort(chances[outcomes > 0]), np.sort(chances[outcomes == 0])
    if not len(right) or not len(wrong):
        return None
    below = np.searchsorted(wrong, right, "left").sum()
    not_above = np.searchsorted(wrong, right, "right").sum()
    return float((below + not_above) / 2 / len(right) / len(wrong))
