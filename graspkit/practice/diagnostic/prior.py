"""What learners tend to know before any question is asked.

A learner knows a concept only if they know its prerequisites, and then with a chance that depends
on their profile. There are 256 equally likely profiles. A quarter of them got some way through the
course in its written order, a quarter to some depth of its graph, a quarter up to some difficulty,
and a quarter know a share of it in no order at all.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache

from graspkit.course.model import Course
from graspkit.practice.diagnostic.lanes import CERTAIN

PROFILES = 256
_POSITIONS = 32
# How sharply knowledge ends at the point a learner has reached, in log odds over the whole course.
_SHARPNESS = (4, 7, 14, 40)
_REACHES = 16


def chances_by_profile(course: Course) -> list[bytes]:
    """For each concept in `course.order`, each profile's chance of knowing it once ready."""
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
    return [
        b"".join([*map(_ordered, positions), _unordered()])
        for positions in zip(by_order, by_depth, by_difficulty, strict=True)
    ]


def _positions(values: Sequence[int]) -> list[int]:
    """How far along each value lies among the others. Ties share the middle of their stretch."""
    ranked = sorted(values)
    return [
        (bisect_left(ranked, value) + bisect_right(ranked, value)) * _POSITIONS // (2 * len(ranked))
        for value in values
    ]


@cache
def _ordered(position: int) -> bytes:
    along = (position + 0.5) / _POSITIONS
    # A soft edge must start further back for a beginner, and end further on for an expert.
    return bytes(
        _chance((sharpness + 7) * reach / (_REACHES - 1) - 2.5 - sharpness * along)
        for sharpness in _SHARPNESS
        for reach in range(_REACHES)
    )


@cache
def _unordered() -> bytes:
    count = PROFILES // 4
    return bytes(6) + bytes(_chance(5.0 * level / (count - 7) - 1.0) for level in range(count - 6))


def _chance(log_odds: float) -> int:
    return round(CERTAIN / (1.0 + math.exp(-log_odds)))
