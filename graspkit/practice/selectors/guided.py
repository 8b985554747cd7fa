"""The default selector: what a good teacher would do."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from graspkit.bits import lowest, mask_of
from graspkit.course.model import Course
from graspkit.practice.candidates import Candidates
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView


class _Group(NamedTuple):
    """The problems of one knowledge point, or a concept's others, as masks of their places."""

    size: int
    whole: int
    by_ease: list[tuple[int, int]]  # a difficulty and its problems; shorter ones first

    def easiest(self, offered: int) -> tuple[int, int]:
        """The difficulty and place of the easiest that is offered."""
        return next((hard, lowest(mask & offered)) for hard, mask in self.by_ease if mask & offered)


class _Index:
    def __init__(self, learner: LearnerView) -> None:
        self.course: Course = learner.course
        # Concepts that unlock most, then those earlier in the file.
        self.ranked = sorted(self.course.concepts, key=learner.unlocks, reverse=True)
        self.rank = {name: rank for rank, name in enumerate(self.ranked)}
        self._groups: dict[str, dict[str | None, _Group]] = {}

    def groups(self, concept: str, candidates: Candidates) -> dict[str | None, _Group]:
        """By knowledge point, in order."""
        if concept not in self._groups:
            places: dict[str | None, dict[tuple[int, int], list[int]]] = defaultdict(dict)
            for place, problem in candidates.all_problems(concept):
                ease = (problem.difficulty, len(problem.steps))
                places[problem.knowledge_point].setdefault(ease, []).append(place)
            groups = {}
            for point, own in places.items():
                by_ease = [(ease[0], mask_of(own[ease])) for ease in sorted(own)]
                whole = sum(mask for _, mask in by_ease)
                groups[point] = _Group(whole.bit_count(), whole, by_ease)
            self._groups[concept] = groups
        return self._groups[concept]


class Guided:
    """Stays with one concept, visits its knowledge points in turn, and goes from easy to hard."""

    finishes_lessons = True

    def __init__(self) -> None:
        self._index: _Index | None = None

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        if (index := self._index) is None or index.course is not learner.course:
            index = self._index = _Index(learner)
        for concept in _in_order(learner, index):
            offered = candidates.mask_for(concept)
            if offered and learner.is_mastered(concept):
                offered = candidates.mask_of(learner.unseen_lessons(concept))
            if offered:
                return candidates.at(_next_in_turn(index.groups(concept, candidates), offered))
        return candidates[0]


def _in_order(learner: LearnerView, index: _Index) -> Iterator[str]:
    """The current concepts, then those left unfinished, then new ones."""
    # Those just mastered go first, or their unseen lessons would be left.
    begun = learner.begun
    current = sorted(learner.current, key=lambda c: (not learner.is_mastered(c), index.rank[c]))
    yield from (c for c in current if c in begun or learner.is_mastered(c) or c in learner.frontier)
    yield from begun
    yield from filter(set(learner.frontier).__contains__, index.ranked)


def _next_in_turn(groups: dict[str | None, _Group], offered: int) -> int:
    """The place of the easiest problem of the first knowledge point that has been served least.

    Once every knowledge point has had a turn, a multi-step problem that is no harder goes first.
    """
    left = {point: group for point, group in groups.items() if group.whole & offered}
    if not left:
        return lowest(offered)  # practice with no problem
    multi_step = left.pop(None).easiest(offered) if None in left else None
    served = {
        point: group.size - (group.whole & offered).bit_count() for point, group in left.items()
    }
    if multi_step and not served:
        return multi_step[1]
    point = min(served, key=served.__getitem__)
    difficulty, place = left[point].easiest(offered)
    return multi_step[1] if multi_step and served[point] and multi_step[0] <= difficulty else place
