"""What learners tend to know before any question is asked.

A learner knows a concept only if they know its prerequisites, and then with a chance that depends
on their profile. There are 256 equally likely profiles, in families that each run from beginner
to expert. No one family fits every course or learner, so the answers decide between them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from graspkit.knowledge.extended import logistic, logit
from graspkit.knowledge.model import Model

PROFILES = 256
CERTAIN = 128  # a chance is one byte, from 0 to this
_POSITIONS = 32  # along a scale
_MOST_UNLOCKED = 40  # concepts that unlock more than this are all treated the same
_CLEARLY_EASIER = 0.2  # in log odds
# `_TRUST` is the log odds that the graph describes a learner. They fall by `_DISTRUST` if every
# concept contradicts the graph.
_TRUST, _DISTRUST = 1.0, 25.0


class Network(NamedTuple):
    """Concepts by number, prerequisites first."""

    prerequisites: Sequence[tuple[int, ...]]
    # for each profile, the chance of knowing the concept if its prerequisites are known
    chances: Sequence[bytes]


def network_of(
    prerequisites: Sequence[tuple[int, ...]], difficulties: Sequence[int], unlocks: Sequence[int]
) -> Network:
    """The prior from the course alone. `unlocks` says how many concepts build on each."""
    depth: list[int] = []
    hardest: list[int] = []
    for needs, difficulty in zip(prerequisites, difficulties, strict=True):
        depth.append(max((depth[before] + 1 for before in needs), default=0))
        hardest.append(max([difficulty, *(hardest[before] for before in needs)]))
    by_order, by_depth = _positions(range(len(depth))), _positions(depth)
    by_difficulty = _positions(hardest) if any(hardest) else by_depth
    above = [min(count, _MOST_UNLOCKED) for count in unlocks]
    chances = [
        _part_way(12, by_order[concept], sharpness=10)
        + _part_way(12, by_order[concept], sharpness=40)
        + _part_way(28, by_depth[concept], sharpness=4)
        + _part_way(16, by_depth[concept], sharpness=12)
        + _part_way(16, by_difficulty[concept], sharpness=8)
        + _family(56, -0.7, 4.0)  # learners who know scattered concepts
        + _by_goals(72, above[concept], min((above[before] for before in needs), default=0))
        # learners who finish the topics that they begin
        + _family(36, 2.0 / (1 + above[concept]) - 0.5, 2.0)
        + bytes(8)  # learners who know nothing
        for concept, needs in enumerate(prerequisites)
    ]
    return Network(prerequisites, chances)


def with_model(
    network: Network, ease: Sequence[float], model: Model | None
) -> tuple[Network, float]:
    """Add what a model knows: for each concept, the log odds of a right first answer.

    Returns:
        The network with easier concepts likelier to be known, and the share of learners whom
        ability is expected to describe better than the graph does.
    """
    if model is None or len(set(ease)) < 2:
        return network, 0.0
    mean = fmean(ease)
    chances = [shifted(each, own - mean) for each, own in zip(network.chances, ease, strict=True)]
    # Test data shows how new learners do on a concept. A log of practice has few first answers, and
    # shows only how learners did once they were ready for the concept. So it cannot replace the
    # graph.
    fits = model.concepts.values()
    firsts = sum(fit.learners for fit in fits)
    like_a_test = (firsts / max(sum(fit.opportunities for fit in fits), firsts, 1)) ** 3
    # The graph is trusted less, the more concepts proved easier than one of their prerequisites.
    contradicted = [
        any(ease[concept] > ease[before] + _CLEARLY_EASIER for before in needs)
        for concept, needs in enumerate(network.prerequisites)
        if needs
    ]
    trust = logistic(_TRUST - _DISTRUST * fmean(contradicted)) if contradicted else 0.0
    return network._replace(chances=chances), like_a_test * (1.0 - trust)


def shifted(chances: bytes, log_odds: float) -> bytes:
    """The chances with this added to their log odds."""
    return chances.translate(_shift_table(round(log_odds, 1)))


@lru_cache(maxsize=256)
def _shift_table(log_odds: float) -> bytes:
    # 0 and CERTAIN are rounded chances, so enough evidence must be able to move them.
    before = [0.25, *range(1, CERTAIN), CERTAIN - 0.25]
    after = (round(CERTAIN * logistic(logit(chance / CERTAIN) + log_odds)) for chance in before)
    return bytes(after).ljust(256, b"\0")


def _positions(values: Sequence[int]) -> list[int]:
    """The rank of each value among the others. Tied values share the middle of their ranks."""
    ranked = sorted(values)
    return [
        (bisect_left(ranked, value) + bisect_right(ranked, value)) * _POSITIONS // (2 * len(ranked))
        for value in values
    ]


@lru_cache(maxsize=256)
def _family(size: int, beginner: float, rise: float) -> bytes:
    """Profiles whose log odds of knowing a concept rise evenly from a beginner's."""
    levels = ((level + 0.5) / size for level in range(size))
    return bytes(round(CERTAIN * logistic(beginner + rise * level)) for level in levels)


def _part_way(size: int, position: int, sharpness: float) -> bytes:
    """Profiles of learners who know the course up to some point on a scale.

    `sharpness` says how suddenly their knowledge ends there.
    """
    # A soft edge must start further back for a beginner, and end further on for an expert.
    return _family(size, -1.5 - sharpness * (position + 0.5) / _POSITIONS, sharpness + 5)


@lru_cache(maxsize=256)
def _by_goals(size: int, unlocks: int, prerequisite_unlocks: int) -> bytes:
    """Learners who picked concepts at random and learned just what those need.

    The chance is P(needed) / P(its least needed prerequisite is), which is exact in a tree.
    """
    chances = []
    for level in range(size):
        passed_over = 1.0 - 0.75 * ((level + 0.5) / size) ** 1.6
        ready = 1.0 - passed_over ** (1 + prerequisite_unlocks) if prerequisite_unlocks else 1.0
        chances.append(round(CERTAIN * (1.0 - passed_over ** (1 + unlocks)) / ready))
    return bytes(chances)
