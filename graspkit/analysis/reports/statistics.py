"""95% intervals that treat learners, not answers, as what was sampled.

Every statistic here is a function of sums. A resampler returns each sum as `Draws`: its real
value, then its value in every resample. Arithmetic on draws therefore resamples any statistic,
and the difference of two statistics is a paired contrast.
"""

from abc import ABC, abstractmethod
from math import atanh, hypot, sqrt, tanh
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.values import Value

Draws = Floats
Flags = NDArray[np.bool_]
Numbers = NDArray[Any]

# A figure that rests on fewer learners gets no interval.
FEWEST_LEARNERS = 10
RESAMPLES = 1000
# More learners than this are resampled in random blocks, which leaves a sum's variance as it is.
_MOST_BLOCKS = 4000
_UPPER = 0.975
# A variance this small beside the mean square is rounding error.
_FLAT = 1e-12
_NEARLY_ONE = 1.0 - 1e-12


@attrs.frozen
class Estimate(Value):
    """A figure and its 95% interval. With too few learners, `low` and `high` are None."""

    value: float
    low: float | None = None
    high: float | None = None

    def is_above(self, mark: float) -> bool:
        """Whether the whole interval is above `mark`."""
        return self.low is not None and self.low > mark

    def is_below(self, mark: float) -> bool:
        """Whether the whole interval is below `mark`."""
        return self.high is not None and self.high < mark


class Resampler(ABC):
    """Resamples the learners of some observations. `learner` says whose each one is."""

    def __init__(self, learner: Integers) -> None:
        self._learner = learner

    @abstractmethod
    def sum(self, values: Numbers) -> Draws:
        """The sum of one value per observation."""

    def learners(self, among: Flags) -> int:
        """How many learners have one of these observations."""
        return int(np.count_nonzero(np.bincount(self._learner[among])))

    def mean(self, values: Numbers, among: Flags | None = None) -> Draws:
        """The mean over all observations or some. NaN where there is none."""
        among = np.ones(len(values), bool) if among is None else among
        return divide(self.sum(np.where(among, values, 0)), self.sum(among))

    def correlation(self, x: Floats, y: Floats) -> Draws:
        """Pearson's r. NaN where either side does not vary."""
        count = self.sum(np.ones(len(x)))
        floors = [_FLAT * float(np.square(side).sum()) for side in (x, y)]
        x, y = x - x.mean(), y - y.mean()
        sum_x, sum_y = self.sum(x), self.sum(y)
        xx = self.sum(x * x) - divide(sum_x * sum_x, count)
        yy = self.sum(y * y) - divide(sum_y * sum_y, count)
        xy = self.sum(x * y) - divide(sum_x * sum_y, count)
        spread = np.sqrt(np.where((xx > floors[0]) & (yy > floors[1]), xx * yy, 0.0))
        return np.clip(divide(xy, spread), -1.0, 1.0)


class Bootstrap(Resampler):
    """Draws learners with replacement, and gives expanded percentile intervals."""

    def __init__(self, learner: Integers, counts: "BootstrapCounts") -> None:
        super().__init__(learner)
        self._block, self._times = counts.block_of[learner], counts.times
        self._learners = counts.learners

    def sum(self, values: Numbers) -> Draws:
        by_block = np.bincount(self._block, values, self._times.shape[1])
        # `@` would wake BLAS's threads, which on a busy machine costs far more than the product.
        sums: Draws = np.einsum("rb,b->r", self._times, by_block)
        return sums

    def estimate(self, draws: Draws, *groups: Flags) -> Estimate | None:
        """None where the figure is undefined. `groups` are the observations that it rests on."""
        if np.isnan(draws[0]):
            return None
        learners = min(map(self.learners, groups), default=self._learners)
        if learners < FEWEST_LEARNERS:
            return Estimate(float(draws[0]))
        # Plain percentiles are too narrow in a small sample, as z is beside Student's t.
        tail = ndtr(-sqrt(learners / (learners - 1)) * stdtrit(learners - 1, _UPPER))
        low, high = np.nanquantile(draws[1:], [tail, 1.0 - tail])
        return Estimate(float(draws[0]), float(low), float(high))


class BootstrapCounts:
    """How often each learner is drawn in each resample. Bootstraps that share it are paired."""

    def __init__(self, learner: Integers, seed: int) -> None:
        rng = np.random.default_rng(seed)
        present = np.flatnonzero(np.bincount(learner))
        self.learners = len(present)
        blocks = min(self.learners, _MOST_BLOCKS)
        self.block_of = np.zeros(present[-1] + 1, np.intp)
        self.block_of[present] = rng.permutation(self.learners) % blocks
        self.times = np.ones((1 + RESAMPLES, blocks))
        for resample in self.times[1:]:
            resample[:] = np.bincount(rng.integers(blocks, size=blocks), minlength=blocks)


class Jackknife(Resampler):
    """Leaves out one learner at a time. For a plain mean, this gives Student's t interval.

    Each method gives None where the figure is undefined, or rests on too few learners.
    """

    def __init__(self, learner: Integers) -> None:
        distinct, numbered = np.unique(learner, return_inverse=True)
        super().__init__(numbered)
        self.count = len(distinct)

    def sum(self, values: Numbers) -> Draws:
        own = np.bincount(self._learner, values, self.count)
        without_each: Draws = own.sum() - np.append(0.0, own)
        return without_each

    def estimate_mean(self, values: Floats, other_error: float = 0.0) -> Estimate | None:
        """`other_error` is the standard error of something else that the mean depends on."""
        if self.count < FEWEST_LEARNERS:
            return None
        draws = self.mean(values)
        value = float(draws[0])
        reach = self._quantile() * hypot(jackknife_error(draws[1:]), other_error)
        return Estimate(value, value - reach, value + reach)

    def estimate_share(self, values: Floats) -> Estimate | None:
        """The mean of values from 0 to 1, with Wilson's interval, which holds near both ends."""
        if self.count < FEWEST_LEARNERS:
            return None
        draws = self.mean(values)
        share, variance = float(draws[0]), jackknife_error(draws[1:]) ** 2
        # As many independent right-or-wrong answers as would be this precise.
        answers = share * (1.0 - share) / variance if variance > _FLAT else self.count
        pull = self._quantile() ** 2 / answers
        centre = (share + pull / 2) / (1.0 + pull)
        reach = sqrt(pull * share * (1.0 - share) + pull**2 / 4) / (1.0 + pull)
        return Estimate(share, max(min(centre - reach, share), 0.0), min(centre + reach, 1.0))

    def estimate_correlation(self, x: Floats, y: Floats) -> Estimate | None:
        """Pearson's r for one observation per learner, with an interval in Fisher's z.

        Fisher's own width assumes normal data, and estimates pile up near 0 and 1. So it is only
        the least width, and the jackknife widens it where the data call for that.
        """
        if self.count < FEWEST_LEARNERS:
            return None
        draws = self.correlation(x, y)
        if np.isnan(draws[0]):
            return None
        # Where one learner holds all the variation, the others alone show no relation.
        z = np.arctanh(np.clip(np.nan_to_num(draws), -_NEARLY_ONE, _NEARLY_ONE))
        fisher = float(ndtri(_UPPER)) / sqrt(self.count - 3)
        reach = max(fisher, self._quantile() * jackknife_error(z[1:]))
        value = float(draws[0])
        centre = atanh(max(-_NEARLY_ONE, min(value, _NEARLY_ONE)))
        return Estimate(value, min(tanh(centre - reach), value), max(tanh(centre + reach), value))

    def _quantile(self) -> float:
        return float(stdtrit(self.count - 1, _UPPER))


def jackknife_error(without_each: Floats) -> float:
    """The standard error of a figure, from its values with each part of the sample left out."""
    return sqrt((len(without_each) - 1) * float(without_each.var()))


def divide(above: Numbers, below: Numbers) -> Floats:
    """above / below, and NaN where `below` is not positive."""
    quotient: Floats = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
    return quotient
