"""Memory models: how a mastered concept fades, and what a review does to it."""

import math
from bisect import bisect_right
from typing import NamedTuple, Protocol, runtime_checkable

import attrs

from graspkit.knowledge.extended import DAY as DAY  # events are timed in seconds, memories in days
from graspkit.knowledge.extended import spaced_share, spacing_after

# Whatever numbers a model needs to keep for one learner and concept.
Memory = tuple[float, ...]

DEFAULT_THRESHOLD = 0.6
HALF_LIVES = (1.0, 3.0, 7.0, 14.0, 30.0, 60.0, 120.0, 240.0, 480.0, 960.0, 1920.0, 3840.0)
_TOP_RUNG = len(HALF_LIVES) - 1.0
_LONGEST_WAIT = 36500.0
# Few logs span more than a year, and at this rate the default threshold is reached in about one.
_SLOWEST_RATE = 0.087
# A learner who misses no reviews moves up the ladder of half-lives fastest, and can reach its top.
# A learner who misses this share of reviews, or more, moves slowest and stops lower.
_SLOWEST_AT_MISS_SHARE = 0.2
_FASTEST_CLIMB, _SLOWEST_CLIMB, _LOWER_TOP_RUNG = 2.7, 0.7, HALF_LIVES.index(240.0)
_KEPT_OF_EACH_REVIEW = 0.98  # so roughly the last fifty reviews count


class ReviewRecord(NamedTuple):
    """A learner's recent reviews, of all concepts. Older ones count less."""

    reviews: float = 0.0
    miss_share: float = 0.0

    def after(self, passed: bool) -> "ReviewRecord":
        count = self.reviews * _KEPT_OF_EACH_REVIEW + 1.0
        return ReviewRecord(count, self.miss_share + ((not passed) - self.miss_share) / count)


@runtime_checkable
class MemoryModel(Protocol):
    """A model of forgetting, made of two pure functions. `day` is a time, in days since 1970.

    Optional: `default_threshold`, the review threshold that suits the model;
    `due_day(memory, threshold)`, which spares the search for when retention falls to it; and
    `for_learner(miss_share)`, the model whose `update` suits a learner who has missed that share
    of their recent reviews.
    """

    def update(
        self, memory: Memory | None, day: float, right: bool, weight: float, threshold: float
    ) -> Memory:
        """The memory after an answer. `memory` is None at the moment of mastery or placement.

        `weight` is 1 for an answer on the concept itself, and the encompassing weight for
        implicit credit. `threshold` is the retention at which a review falls due.
        """

    def retention(self, memory: Memory, day: float) -> float:
        """From 1 down to 0, never rising as `day` does. Elapsed time is never negative."""


def search_due_day(model: MemoryModel, memory: Memory, day: float, threshold: float) -> float:
    """When retention falls below the threshold, by bisection, for models that do not say."""
    early, late = day - _LONGEST_WAIT, day + _LONGEST_WAIT
    if model.retention(memory, late) >= threshold:
        return math.inf
    for _ in range(40):
        middle = (early + late) / 2
        if model.retention(memory, middle) >= threshold:
            early = middle
        else:
            late = middle
    return early


class HalfLife:
    """Retention halves with each half-life that passes after the last right answer.

    Passed reviews move the half-life up a ladder of longer and longer values.

    The memory is (rung, day of the last right answer, half-life, day of the last answer).
    """

    _climb = 1.0  # rungs for each review that is passed when it is due
    _top_rung = _TOP_RUNG

    def for_learner(self, miss_share: float) -> "HalfLife":
        """The model for one learner.

        If they seldom miss a review, their reviews come too soon, so the waits grow faster.
        """
        slowness = min(miss_share / _SLOWEST_AT_MISS_SHARE, 1.0)
        model = HalfLife()
        model._climb = _FASTEST_CLIMB + (_SLOWEST_CLIMB - _FASTEST_CLIMB) * slowness
        model._top_rung = _TOP_RUNG + (_LOWER_TOP_RUNG - _TOP_RUNG) * slowness
        return model

    def update(
        self, memory: Memory | None, day: float, right: bool, weight: float, threshold: float
    ) -> Memory:
        if memory is None:
            return (0.0, day, HALF_LIVES[0], day)
        rung, refreshed, half_life, answered = memory
        if right:
            elapsed = max(day - refreshed, 0.0)
            # An early review earns only part of a rung: the share of the wait that has passed.
            climbed = rung + self._climb * min(elapsed / (half_life * -math.log2(threshold)), 1.0)
            climbed = max(rung, min(climbed, self._top_rung))
            # Recall after a long gap shows a half-life at least that long.
            if (gap := day - answered) > half_life:
                climbed = max(climbed, _rung_of(gap))
            rung += weight * (climbed - rung)
            refreshed += weight * elapsed
        else:
            rung = max(rung - 1.0, 0.0)
        rung = min(rung, _TOP_RUNG)
        below = min(int(rung), len(HALF_LIVES) - 2)
        half_life = HALF_LIVES[below] + (HALF_LIVES[below + 1] - HALF_LIVES[below]) * (rung - below)
        return (rung, refreshed, half_life, answered + weight * max(day - answered, 0.0))

    def retention(self, memory: Memory, day: float) -> float:
        _, refreshed, half_life, _ = memory
        return math.pow(0.5, max(0.0, day - refreshed) / half_life)

    def due_day(self, memory: Memory, threshold: float) -> float:
        return memory[1] - memory[2] * math.log2(threshold)


def _rung_of(half_life: float) -> float:
    """The position on the ladder of a half-life that is longer than the first one."""
    below = min(bisect_right(HALF_LIVES, half_life), len(HALF_LIVES) - 1) - 1
    return below + (half_life - HALF_LIVES[below]) / (HALF_LIVES[below + 1] - HALF_LIVES[below])


@attrs.frozen
class FittedForgetting:
    """A fitted model's forgetting: the odds of a right answer fall as (1 + days) ^ −rate.

    Retention is the share of those odds that is left. The rate moves from `massed` to `spaced` as
    reviews are passed after gaps. The memory is (spacing, day of the last right answer, day of
    the last answer).
    """

    massed: float
    spaced: float

    def update(
        self, memory: Memory | None, day: float, right: bool, weight: float, threshold: float
    ) -> Memory:
        if memory is None:
            return (0.0, day, day)
        spacing, refreshed, answered = memory
        gap = max(day - answered, 0.0)
        spacing += weight * (spacing_after(spacing, gap, right) - spacing)
        refreshed += weight * max(day - refreshed, 0.0) if right else 0.0
        return (spacing, refreshed, answered + weight * gap)

    def retention(self, memory: Memory, day: float) -> float:
        return math.pow(1.0 + max(0.0, day - memory[1]), -self._rate(memory))

    def due_day(self, memory: Memory, threshold: float) -> float:
        wait = math.expm1(min(-math.log(threshold) / self._rate(memory), math.log(_LONGEST_WAIT)))
        return memory[1] + wait

    def _rate(self, memory: Memory) -> float:
        rate = self.massed + (self.spaced - self.massed) * spaced_share(memory[0])
        return max(rate, _SLOWEST_RATE)


class NoDecay:
    """Nothing fades, so no review falls due with time."""

    def update(
        self, memory: Memory | None, day: float, right: bool, weight: float, threshold: float
    ) -> Memory:
        return ()

    def retention(self, memory: Memory, day: float) -> float:
        return 1.0

    def due_day(self, memory: Memory, threshold: float) -> float:
        return math.inf
