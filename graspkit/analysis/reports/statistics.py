"""Computes the reports' 95% intervals. Every interval is an `Estimate`.

One learner's answers are not independent, so the intervals treat learners as the sample. They use
the jackknife: a figure is computed again with each learner left out, and the spread of those values
gives its standard error. That is quick, because every figure is a function of sums.

A `Jackknife` returns those values as `Draws`. Subtracting two `Draws` compares two figures on the
same learners.
"""

from collections.abc import Mapping, Sequence
from math import cosh, sqrt, tanh
from types import MappingProxyType
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.values import Value

Flags = NDArray[np.bool_]
Numbers = NDArray[Any]

# A figure that rests on fewer learners gets no interval, and a smaller group is not shown.
FEWEST_LEARNERS = 10
# With fewer learners than this, intervals are too wide to be useful, so a report gives no verdict.
ENOUGH_LEARNERS = 30
ERROR_RATE = 0.05
# A fit is made this many times, each without one fold of the learners.
FOLDS = 10
# This many average answers are added to each learner's own, so that a few lucky answers do not
# decide their ability.
SHRINKAGE_ANSWERS = 5
# A variance below this share of the mean square is only rounding error.
_ROUNDING = 1e-12
_NEARLY_ONE = 1.0 - 1e-12


@attrs.frozen
class Estimate(Value):
    """A figure and its 95% interval. With too few learners, `low` and `high` are None."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def from_error(cls, value: float, error: float, freedom: float, tests: int = 1) -> Self:
        """Student's interval, from a standard error and its degrees of freedom."""
        reach = critical_value(freedom, tests) * error
        return cls(value, value - reach, value + reach)

    def is_above(self, mark: float) -> bool:
        """Whether the whole interval is above `mark`."""
        return self.low is not None and self.low > mark

    def is_below(self, mark: float) -> bool:
        """Whether the whole interval is below `mark`."""
        return self.high is not None and self.high < mark

    def excludes_zero(self) -> bool:
        """Whether the whole interval is on one side of 0."""
        return self.is_above(0) or self.is_below(0)


@attrs.frozen(kw_only=True)
class WithIntervals(Value):
    """A result that shows its `Estimate`s as plain numbers, with their `intervals` beside them.

    The manual gives `audit`'s rules and `tune`'s outcomes in this shape. Code should build one with
    `from_estimates`, and read it with `estimate`, so that it deals only in `Estimate`s.
    """

    intervals: Mapping[str, tuple[float, float]] = attrs.field(factory=dict, hash=False)

    @classmethod
    def from_estimates(cls, estimates: Mapping[str, Estimate | None], **others: Any) -> Self:
        """`estimates` has the fields that have an interval, and `others` has the rest."""
        values = {name: each.value if each else None for name, each in estimates.items()}
        intervals = {
            name: (each.low, each.high)
            for name, each in estimates.items()
            if each and each.low is not None and each.high is not None
        }
        return cls(**values | others, intervals=MappingProxyType(intervals))

    def estimate(self, name: str) -> Estimate | None:
        """One of the figures, with its interval."""
        value = getattr(self, name)
        return None if value is None else Estimate(value, *self.intervals.get(name, ()))


@attrs.frozen(eq=False)
class Draws:
    """A figure, and how it changes when each part of the sample is left out in turn.

    Attributes:
        values: The figure itself, and then its value without each part. NaN means undefined.
        learners: How many learners the figure rests on.
        count: How many observations it rests on.
        parts: How many parts (learners, folds or classes) have any of those observations.
        is_share: Whether the figure must lie between 0 and 1.
        fit_variance: The variance that comes from a fitted model, if `values` do not include it.
    """

    values: Floats
    learners: int
    count: int
    parts: int
    is_share: bool = False
    fit_variance: float = 0.0

    @property
    def value(self) -> float:
        return float(self.values[0])

    def __sub__(self, other: "Draws") -> "Draws":
        fewer = min(self, other, key=lambda draws: draws.learners)
        return Draws(self.values - other.values, fewer.learners, fewer.count, fewer.parts)

    def estimate(self, tests: int = 1) -> Estimate | None:
        """The figure with Student's interval. A share gets Wilson's, which works near 0 and 1.

        `tests` is as in `critical_value`.
        """
        value = self.value
        if np.isnan(value):
            return None
        if self.learners < FEWEST_LEARNERS or self.parts < 2:
            return Estimate(value)
        variance = _variance(self.values) + self.fit_variance
        if not self.is_share:
            return Estimate.from_error(value, sqrt(variance), self.parts - 1, tests)
        spread = max(value * (1.0 - value), 0.0)
        # Find how many independent right-or-wrong answers would give the same precision.
        answers = spread / variance if min(spread, variance) > _ROUNDING else self.learners
        pull = critical_value(self.parts - 1, tests) ** 2 / answers
        centre = (value + pull / 2) / (1.0 + pull)
        reach = sqrt(pull * spread + pull**2 / 4) / (1.0 + pull)
        low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
        return Estimate(value, min(low, value), max(high, value))

    def shown(self) -> Estimate | None:
        """The estimate, or None if it rests on so few learners that it could reveal a result."""
        return self.estimate() if self.learners >= FEWEST_LEARNERS else None

    def correlation(self) -> Estimate | None:
        """The estimate of a correlation, with an interval in Fisher's z.

        Fisher's own width assumes normal data, and mastery estimates pile up near 0 and 1. So it
        is only the least width, and the jackknife widens it where the data call for that.
        """
        if np.isnan(self.value) or self.learners < FEWEST_LEARNERS:
            return self.estimate()
        # A draw is NaN if the learner left out was the only one who varied. Count that as 0.
        z = np.arctanh(np.clip(np.nan_to_num(self.values), -_NEARLY_ONE, _NEARLY_ONE))
        fisher = float(ndtri(1 - ERROR_RATE / 2)) / sqrt(self.count - 3)
        variance = _variance(z) + self.fit_variance * cosh(z[0]) ** 4
        reach = max(fisher, critical_value(self.parts - 1) * sqrt(variance))
        low, high = tanh(z[0] - reach), tanh(z[0] + reach)
        return Estimate(self.value, min(low, self.value), max(high, self.value))


Figures = dict[Any, Draws]


class Jackknife:
    """Computes figures with one learner left out at a time.

    `learner` gives the learner of each observation. If `fold` gives each learner's fold or class,
    one of those is left out at a time instead. In the methods, `among` picks the observations to
    use.
    """

    def __init__(self, learner: Integers, fold: Integers | None = None) -> None:
        present = np.bincount(learner) > 0
        self._learner = (present.cumsum() - 1)[learner]
        codes = np.flatnonzero(present)
        self._part_of_learner = np.arange(len(codes)) if fold is None else fold[codes]
        self._part = self._part_of_learner[self._learner]
        self._parts = len(codes) if fold is None else int(fold.max()) + 1

    def ratio(self, above: Numbers, below: Numbers, among: Flags | None = None) -> Draws:
        """One sum over another."""
        return self._draws(divide(self._sum(above, among), self._sum(below, among)), among)

    def mean(self, values: Numbers, among: Flags | None = None) -> Draws:
        return self.ratio(values, np.ones(len(values)), among)

    def share(self, part: Numbers, among: Flags | None = None, of: Numbers | None = None) -> Draws:
        """The mean of values from 0 to 1, or the sum of `part` over the sum of `of`."""
        found = self.mean(part, among) if of is None else self.ratio(part, of, among)
        return attrs.evolve(found, is_share=True)

    def correlation(self, x: Floats, y: Floats) -> Draws:
        """Pearson's r. NaN where either side does not vary."""
        count = self._sum(np.ones(len(x)))
        floors = [_ROUNDING * float(np.square(side).sum()) for side in (x, y)]
        x, y = x - x.mean(), y - y.mean()
        sum_x, sum_y = self._sum(x), self._sum(y)
        xx = self._sum(x * x) - divide(sum_x * sum_x, count)
        yy = self._sum(y * y) - divide(sum_y * sum_y, count)
        xy = self._sum(x * y) - divide(sum_x * sum_y, count)
        spread = np.sqrt(np.where((xx > floors[0]) & (yy > floors[1]), xx * yy, 0.0))
        return self._draws(np.clip(divide(xy, spread), -1.0, 1.0), None)

    def difference_within(
        self, stratum: Integers, above: Numbers, below: Numbers, first: Flags, second: Flags
    ) -> Draws:
        """The first group's ratio minus the second's, comparing only within a stratum.

        This is the Mantel-Haenszel mean of the strata's differences, written as a regression on
        the group with both sides centred in each stratum, so that it is a ratio of two sums.
        """
        either = (first | second) & (below > 0)
        above, below = above * either, below * either
        size = np.maximum(np.bincount(stratum, below), _ROUNDING)
        mixed = (np.bincount(stratum, below * first) * np.bincount(stratum, below * second)) > 0
        lean = first - (np.bincount(stratum, below * first) / size)[stratum]
        surplus = above - below * (np.bincount(stratum, above) / size)[stratum]
        compared = either & mixed[stratum]
        gap = self.ratio(lean * surplus, lean * lean * below, compared)
        # The strata's means were taken from the same data, which hides some of the variation.
        widening = sqrt(gap.count / max(gap.count - int(mixed.sum()), 1))
        values = gap.value + (gap.values - gap.value) * widening
        sides = (self._draws(values, compared & side) for side in (first, second))
        smaller, larger = sorted(sides, key=lambda draws: draws.learners)
        return attrs.evolve(smaller, parts=min(smaller.parts, larger.parts))

    def _sum(self, values: Numbers, among: Flags | None = None) -> Floats:
        values = values if among is None else np.where(among, values, 0)
        own = np.bincount(self._part, values, self._parts)
        without_each: Floats = own.sum() - np.append(0.0, own)
        return without_each

    def _draws(self, values: Floats, among: Flags | None) -> Draws:
        chosen = self._learner if among is None else self._learner[among]
        learners = np.flatnonzero(np.bincount(chosen))
        parts = np.count_nonzero(np.bincount(self._part_of_learner[learners]))
        return Draws(values, len(learners), len(chosen), int(parts))


def with_fit_error(figures: Figures, refitted: Sequence[Mapping[Any, Draws]]) -> Figures:
    """Add the uncertainty of a fitted model to figures that depend on it.

    `refitted` has the same figures under each fold's model, which was fitted without that fold. If
    a figure's draws leave out folds, each draw is moved by the effect of leaving its fold out of
    the fit too.

    If the draws leave out single learners, the variance of the fit is added instead. That is less
    noisy. But it is right only if the figure's sampling error is independent of the fit's, as it is
    for a correlation.
    """

    def shifted(key: Any, draws: Draws) -> Draws:
        values = np.array([each[key].value if key in each else np.nan for each in refitted])
        known = values[~np.isnan(values)]
        if not len(known) or not np.ptp(known):
            return draws
        shifts = np.append(0.0, np.nan_to_num(values - known.mean()))
        if len(shifts) != len(draws.values):
            return attrs.evolve(draws, fit_variance=_variance(shifts))
        return attrs.evolve(draws, values=draws.values + shifts)

    return {key: shifted(key, draws) for key, draws in figures.items()}


def critical_value(freedom: float, tests: int = 1) -> float:
    """How many standard errors a 95% interval reaches on each side, by Student's t.

    With several `tests`, it reaches further, so that all their intervals hold together 95% of the
    time (Bonferroni's rule).
    """
    return float(stdtrit(freedom, 1 - ERROR_RATE / 2 / tests))


def discoveries(p_values: Floats) -> Flags:
    """The tests that pass Benjamini and Hochberg's rule: on average, 5% of them are chance.

    NaN stands for a test that was not made.
    """
    from scipy.stats import false_discovery_control  # slow to import, and only `inspect` needs it

    made, found = ~np.isnan(p_values), np.zeros(len(p_values), bool)
    found[made] = false_discovery_control(p_values[made]) <= ERROR_RATE
    return found


def auc_terms(chances: Floats, right: Flags, group: Integers) -> Floats:
    """A term for each answer, such that their mean is the AUC within groups.

    That is the mean of the groups' AUCs, weighted by their numbers of answers. Writing it as a mean
    lets the jackknife leave out learners without sorting the answers again.

    An answer's placement is the share of its group's answers with the other outcome against which
    it is ranked correctly. Its term is its group's AUC plus its own influence on that AUC, to first
    order. The terms are NaN in a group whose answers are all right or all wrong.
    """
    order = np.argsort(chances)
    order = order[stable_order(group[order])]
    group, right = group[order], right[order]

    # Answers with equal chances in one group are ties, and share their terms.
    starts = run_starts(group, chances[order])
    sizes = np.diff(starts, append=len(order))
    rights = np.add.reduceat(right, starts, dtype=float)
    wrongs, group = sizes - rights, group[starts]
    all_right, all_wrong = np.bincount(group, rights), np.bincount(group, wrongs)

    def share_below(counts: Floats, totals: Numbers) -> Floats:
        earlier_groups = totals.cumsum() - totals
        return divide(counts.cumsum() - counts / 2 - earlier_groups[group], totals[group])

    right_placement = share_below(wrongs, all_wrong)
    wrong_placement = 1.0 - share_below(rights, all_right)
    auc = divide(np.bincount(group, rights * right_placement), all_right)[group]
    answers = all_right + all_wrong
    if_right = auc + (right_placement - auc) * divide(answers, all_right)[group]
    if_wrong = auc + (wrong_placement - auc) * divide(answers, all_wrong)[group]

    terms = np.empty(len(order))
    terms[order] = np.where(right, np.repeat(if_right, sizes), np.repeat(if_wrong, sizes))
    return terms


def divide(above: Numbers, below: Numbers) -> Floats:
    """above / below, and NaN where `below` is not positive."""
    quotient: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return quotient


def means(group: Integers, values: Numbers) -> Floats:
    """The mean of each group's values, by its code. NaN for a code that has none."""
    return divide(np.bincount(group, values), np.bincount(group))


def stable_order(codes: Integers) -> Integers:
    """The order that sorts the codes, and leaves equal codes as they were.

    The codes are cast to the smallest type, because numpy sorts up to 16 bits in linear time.
    """
    return np.argsort(codes.astype(np.min_scalar_type(int(codes.max()))), kind="stable")


def run_starts(*columns: Numbers) -> Integers:
    """Where each run of equal rows begins."""
    begins = np.zeros(len(columns[0]), bool)
    begins[:1] = True
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(begins)


def _variance(draws: Floats) -> float:
    without_each = draws[1:][~np.isnan(draws[1:])]
    return (len(without_each) - 1) * float(without_each.var())
