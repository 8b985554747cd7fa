"""What learners went on to do after a claim of mastery."""

import numpy as np

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.analysis.reports.audit_result import EarlyClaims, LaterWork, ThreeCorrect
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.scoring import HINTED
from graspkit.analysis.reports.statistics import Bootstrap, Draws, Estimate, Flags, divide
from graspkit.events.assistance import Assistance


def early_claims(
    pairs: Pairs, bootstrap: Bootstrap, lenient: Integers, strict: Integers
) -> EarlyClaims:
    """`lenient` and `strict` are the places at which two rules first claim each pair."""
    later = _Later(pairs, bootstrap, lenient)
    early, agreed = later.exists & (strict > lenient), later.exists & (strict <= lenient)
    return EarlyClaims(later.work(early), later.work(agreed), later.difference(early, agreed))


def three_correct(pairs: Pairs, bootstrap: Bootstrap) -> ThreeCorrect:
    right = pairs.right
    reached = pairs.first(right & np.roll(right, 1) & np.roll(right, 2) & (pairs.place >= 2))
    later = _Later(pairs, bootstrap, reached)
    hinted = later.exists & (pairs.first(pairs.used(*HINTED)) < reached)
    # A path with help that went unrecorded cannot be called unhinted.
    unhinted = later.exists & (pairs.first(pairs.used(*HINTED, Assistance.UNKNOWN)) > reached)
    return ThreeCorrect(
        pairs=int((reached < pairs.lengths).sum()),
        hinted=later.work(hinted),
        unhinted=later.work(unhinted),
        difference=later.difference(hinted, unhinted),
        difference_at_equal_length=later.difference_within(reached, hinted, unhinted),
    )


class _Later:
    """Each pair's opportunities after some place."""

    def __init__(self, pairs: Pairs, bootstrap: Bootstrap, place: Integers) -> None:
        self._bootstrap = bootstrap
        self._count = np.maximum(pairs.lengths - place - 1, 0)
        self._right = pairs.total(pairs.right & (pairs.place > pairs.spread(place)))
        self.exists: Flags = self._count > 0

    def work(self, group: Flags) -> LaterWork:
        accuracy = self._bootstrap.estimate(self._accuracy(group), group)
        return LaterWork(int(group.sum()), int(self._count[group].sum()), accuracy)

    def difference(self, first: Flags, second: Flags) -> Estimate | None:
        gap = self._accuracy(first) - self._accuracy(second)
        return self._bootstrap.estimate(gap, first, second)

    def difference_within(self, stratum: Integers, first: Flags, second: Flags) -> Estimate | None:
        """The Mantel-Haenszel mean of the differences in accuracy within each stratum."""
        sum_of = self._bootstrap.sum
        gaps, weights = sum_of(np.zeros(len(stratum))), sum_of(np.zeros(len(stratum)))
        shared = np.intersect1d(stratum[first], stratum[second])
        for value in shared:
            one, other = first & (stratum == value), second & (stratum == value)
            count_one, count_other = sum_of(self._count * one), sum_of(self._count * other)
            gap = sum_of(self._right * one) * count_other - sum_of(self._right * other) * count_one
            total: Floats = np.maximum(count_one + count_other, 1.0)
            gaps += gap / total
            weights += count_one * count_other / total
        compared = np.isin(stratum, shared)
        return self._bootstrap.estimate(divide(gaps, weights), first & compared, second & compared)

    def _accuracy(self, group: Flags) -> Draws:
        sum_of = self._bootstrap.sum
        return divide(sum_of(self._right * group), sum_of(self._count * group))
