"""What learners tend to know before any question is asked.

A learner knows a concept only if they know its prerequisites, and then with a chance that depends
on their profile. There are 256 equally likely profiles, in families that each run from beginner
to expert. No one family fits every course or learner, so the answers decide between them.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from graspkit.assessment.diagnostic.lanes import CERTAIN
from graspkit.course.model import Course

PROFILES = 256
_POSITIONS = 32
# For learners who got some way along a scale: how sharply their knowledge ends, in log odds over
# the whole scale, and the number of profiles that end so.
_BY_ORDER = ((10, 12), (40, 12))
_BY_DEPTH = ((4, 28), (12, 16))
_BY_DIFFICULTY = ((8, 16),)
_SCATTERED, _BY_GOALS, _BY_BRANCH = 56, 72, 36
_BLANK = 8
# Concepts that unlock more than this are alike.
_MOST_UNLOCKED = 40


def chances_by_profile(course: Course, unlocks: Sequence[int]) -> list[bytes]:
    """For each concept in `course.order`, each profile's chance of knowing it once ready.

    `unlocks` says, in that order, how many concepts build on each.
    """
    depth: dict[str, int] = {}
    hardest: dict[str, int] = {}
    for name in course.order:
        concept = course.concepts[name]
        depth[name] = max((depth[before] + 1 for before in concept.prerequisites), default=0)
        hardest[name] = max(
            [concept.difficulty or 0, *map(hardest.__getitem__, concept.prerequisites)]
        )
    by_order = _positions(range(len(depth)))
    by_depth = _positions(list(depth.values()))
    by_difficulty = _positions(list(hardest.values())) if any(hardest.values()) else by_depth
    above = {
        name: min(count, _MOST_UNLOCKED) for name, count in zip(course.order, unlocks, strict=True)
    }
    return [
        _part_way(by_order[number], _BY_ORDER)
        + _part_way(by_depth[number], _BY_DEPTH)
        + _part_way(by_difficulty[number], _BY_DIFFICULTY)
        + _scattered()
        + _by_goals(
            above[name], min(map(above.__getitem__, course.concepts[name].prerequisites), default=0)
        )
        + _by_branch(above[name])
        + bytes(_BLANK)
        for number, name in enumerate(course.order)
    ]


def _positions(values: Sequence[int]) -> list[int]:
    """How far along each value lies among the others. Ties share the middle of their stretch."""
    ranked = sorted(values)
    return [
        (bisect_left(ranked, value) + bisect_right(ranked, value)) * _POSITIONS // (2 * len(ranked))
        for value in values
    ]


@cache
def _part_way(position: int, edges: tuple[tuple[int, int], ...]) -> bytes:
    """Learners who know the course up to some point on a scale."""
    along = (position + 0.5) / _POSITIONS
    # A soft edge must start further back for a beginner, and end further on for an expert.
    return bytes(
        _from_log_odds((sharpness + 5) * level - 1.5 - sharpness * along)
        for sharpness, count in edges
        for level in _levels(count)
    )


@cache
def _scattered() -> bytes:
    """Learners as likely to know any one concept that they are ready for as any other."""
    return bytes(_from_log_odds(4.0 * level - 0.7) for level in _levels(_SCATTERED))


@lru_cache(maxsize=256)
def _by_goals(unlocks: int, prerequisite_unlocks: int) -> bytes:
    """Learners who picked concepts at random and learned just what those need.

    The chance is P(needed) / P(its least needed prerequisite is), which is exact in a tree.
    """
    chances = []
    for level in _levels(_BY_GOALS):
        passed_over = 1.0 - 0.75 * level**1.6
        ready = 1.0 - passed_over ** (1 + prerequisite_unlocks) if prerequisite_unlocks else 1.0
        chances.append(round(CERTAIN * (1.0 - passed_over ** (1 + unlocks)) / ready))
    return bytes(chances)


@cache
def _by_branch(unlocks: int) -> bytes:
    """Learners who finish the topics they begin, and leave others out altogether."""
    finishing = 2.0 / (1 + unlocks)
    return bytes(_from_log_odds(2.0 * level - 0.5 + finishing) for level in _levels(_BY_BRANCH))


def _levels(count: int) -> Iterator[float]:
    """Evenly from beginner, near 0, to expert, near 1."""
    return ((level + 0.5) / count for level in range(count))


def _from_log_odds(log_odds: float) -> int:
    return round(CERTAIN / (1.0 + math.exp(-log_odds)))
