"""For `tune`: what each policy would have done on the log. A pair is one learner on one concept.

Every policy is judged on the same pairs: those with enough answers to show a claim and then three
answers after it. A claim may come at any point that leaves room for those three.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.analysis.reports.replay import Pairs, first_claims, policy_row
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FOLDS,
    SHRINKAGE_ANSWERS,
    Draws,
    Flags,
    means,
)
from graspkit.analysis.reports.tune_result import ANSWERS_AFTER
from graspkit.analysis.reports.tutor_rule import TutorRule
from graspkit.core import MasteryPolicy
from graspkit.errors import DataError

# How many answers a studied pair must have room for. A log of short histories gets fewer.
_HORIZONS = (7, 6, 5, 4, 3)
# The studied pairs are a biased sample if their share of claims is below this fraction of the share
# among all pairs.
_SKEWED_BELOW = 0.75


class Claims:
    """Finds where any policy would first claim mastery, from one replay of the equations."""

    def __init__(self, rule: TutorRule, starts: Integers, lengths: Integers) -> None:
        replayed = rule.replay()
        evidence = replayed.known, rule.entry_weights(), rule.accuracy, replayed.beyond_guessing
        self._arguments = starts, lengths, evidence

    def under(self, policy: MasteryPolicy) -> Integers:
        """The place of each pair's claim, or its length if it has none."""
        return first_claims(*self._arguments, policy_row(policy))


class LogReplay:
    """The pairs that are long enough, ready for any policy. The rule must have folds."""

    def __init__(self, rule: TutorRule, horizon: int) -> None:
        self._pairs = pairs = rule.pairs
        room = _room_for_claims(pairs)
        self.studied = room >= horizon
        self._starts, self._room = pairs.starts[self.studied], room[self.studied]
        self.claims = Claims(rule, self._starts, self._room)
        self._right_so_far = pairs.right.cumsum()
        learner = pairs.learner[self.studied]
        assert rule.fold is not None
        self._fold, self._jackknife = rule.fold[learner], rule.jackknife(learner)

    def totals(self, claims: Integers) -> Floats:
        """For each fold: the pairs, their answers, their claims and the right answers after."""
        return np.array(
            [np.bincount(self._fold, each, FOLDS) for each in (None, *self._terms(claims))]
        )

    def figures(self, claims: Integers) -> Iterator[tuple[tuple[int | None, str], Draws]]:
        """For everyone, and for each quarter by ability."""
        answers, claimed, right = self._terms(claims)
        for quarter in (None, *range(4)):
            among = np.full(len(claims), True) if quarter is None else self._quarter == quarter
            yield (quarter, "answers_in_log"), self._jackknife.mean(answers, among)
            yield (quarter, "claimed_share"), self._jackknife.share(claimed, among)
            after = self._jackknife.share(right / ANSWERS_AFTER, among & claimed)
            yield (quarter, "accuracy_after"), after

    @cached_property
    def _quarter(self) -> Integers:
        """Each studied pair's quarter by ability.

        Ability is estimated from the learner's other concepts, and from their first answer on this
        one. The answers that judge a claim are left out, because using them for both would bias the
        result.
        """
        pairs, concept = self._pairs, self._pairs.spread(self._pairs.concept)
        lead = pairs.right - means(concept, pairs.right)[concept]
        lead_sum, count = (
            np.bincount(pairs.learner, each)[pairs.learner] - each
            for each in (pairs.total(lead), pairs.lengths)
        )
        ability = (lead_sum + lead[pairs.starts]) / (count + 1 + SHRINKAGE_ANSWERS)
        return quarters_by(ability[self.studied])

    def _terms(self, claims: Integers) -> tuple[Integers, Flags, Integers]:
        answers, claimed = np.minimum(claims + 1, self._room), claims < self._room
        last = self._starts + answers - 1
        right = self._right_so_far[last + ANSWERS_AFTER] - self._right_so_far[last]
        return answers, claimed, right * claimed


def quarters_by(ability: Floats) -> Integers:
    """0 for the weakest quarter, up to 3 for the strongest."""
    return np.searchsorted(np.quantile(ability, (0.25, 0.5, 0.75)), ability)


def long_enough(pairs: Pairs, horizon: int) -> Flags:
    return _room_for_claims(pairs) >= horizon


def longest_horizon(pairs: Pairs) -> int:
    """The longest horizon for which enough learners have enough answers.

    If there is none, it is the longest for which any learner has.
    """
    learners = {
        horizon: len(np.unique(pairs.learner[long_enough(pairs, horizon)])) for horizon in _HORIZONS
    }
    for needed in ENOUGH_LEARNERS, 1:
        for horizon, count in learners.items():
            if count >= needed:
                return horizon
    raise DataError(
        f"Too little data: nobody in {pairs.log.source} gave {_HORIZONS[-1] + ANSWERS_AFTER} "
        "answers on one concept, so it cannot show what follows a claim. Let some learners "
        "practise on after mastery."
    )


def is_skewed(pairs: Pairs, claimed: Integers, horizon: int) -> bool:
    """Whether the pairs with many answers are mostly those that today's rule did not master.

    That happens when the tutor stops practice at mastery. On such pairs, any other policy would
    look better than today's.
    """
    in_time = (claimed >= 0) & (claimed < np.minimum(pairs.lengths, horizon))
    return bool(in_time[long_enough(pairs, horizon)].mean() < _SKEWED_BELOW * in_time.mean())


def _room_for_claims(pairs: Pairs) -> Integers:
    """For each pair, the number of answers at which a claim could be made.

    Answers after a placement or an override are left out. So are the last three, which are needed
    to judge a claim.
    """
    lengths = pairs.lengths.copy()
    np.minimum.at(lengths, pairs.rulings.pair, pairs.rulings.place)
    return lengths - ANSWERS_AFTER
