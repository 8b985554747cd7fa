"""The default selector: what a good teacher would do."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from random import Random
from typing import NamedTuple

from graspkit.course.indexes import OfferIndex, OfferSet
from graspkit.practice.candidates import Candidates
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView

# After this many misses in a row, a learner needs a problem that they can do more than they need
# the next knowledge point.
_FAILING = 2


class _Ranked(NamedTuple):
    """A problem. These sort from the easiest: by difficulty, then length, then file order."""

    difficulty: float
    steps: int
    place: OfferIndex


class _Group:
    """The problems of one knowledge point, or those of a concept that are in none."""

    def __init__(self, problems: list[_Ranked]) -> None:
        self.places = OfferSet.of(problem.place for problem in problems)
        alike: dict[tuple[float, int], list[OfferIndex]] = defaultdict(list)
        for problem in sorted(problems):
            alike[problem.difficulty, problem.steps].append(problem.place)
        self._by_ease = [(*ease, OfferSet.of(places)) for ease, places in alike.items()]

    def easiest(self, offered: OfferSet) -> _Ranked:
        """The easiest of those that are offered. There must be one."""
        for difficulty, steps, places in self._by_ease:
            if places.overlaps(offered):
                return _Ranked(difficulty, steps, (places & offered).lowest())
        raise AssertionError("None of the group's problems is offered.")


# By the id of the knowledge point, in order. None is for the problems that are in none.
_Groups = dict[str | None, _Group]


class _Index:
    """Facts about a course and its model, which hold for every learner."""

    def __init__(self, learner: LearnerView) -> None:
        self.course, self.model = learner.course, learner.model
        # Concepts that unlock most come first, then those earlier in the file.
        self.ranked = sorted(self.course.concepts, key=learner.unlocks, reverse=True)
        self.rank = {name: rank for rank, name in enumerate(self.ranked)}
        in_order = {name: position for position, name in enumerate(self.course.order)}
        self.positions = [in_order[name] for name in self.ranked]
        self._groups: dict[str, _Groups] = {}

    def groups(self, concept: str, learner: LearnerView, candidates: Candidates) -> _Groups:
        if concept not in self._groups:
            problems: dict[str | None, list[_Ranked]] = defaultdict(list)
            for place, problem in candidates.all_problems(concept):
                ranked = _Ranked(learner.difficulty(problem), len(problem.steps), OfferIndex(place))
                problems[problem.knowledge_point].append(ranked)
            self._groups[concept] = {point: _Group(own) for point, own in problems.items()}
        return self._groups[concept]


class Guided:
    """Stays with one concept, visits its knowledge points in turn, and goes from easy to hard."""

    finishes_lessons = True

    def __init__(self) -> None:
        self._index: _Index | None = None

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        index = self._index
        if index is None or index.course is not learner.course or index.model is not learner.model:
            index = self._index = _Index(learner)
        for concept in _in_order(learner, index):
            mask = candidates.mask_for(concept)
            if mask and learner.is_mastered(concept):
                mask = candidates.mask_of(learner.unseen_lessons(concept))
            if mask:
                offered = OfferSet(mask)
                groups = index.groups(concept, learner, candidates)
                return candidates.at(_pick(groups, offered, learner.misses(concept) >= _FAILING))
        return candidates[0]


def _in_order(learner: LearnerView, index: _Index) -> Iterator[str]:
    """The current concepts, then those left unfinished, then new ones."""
    # Concepts that were just mastered go first. Otherwise their unseen lessons would never be
    # shown.
    begun = learner.begun
    current = sorted(learner.current, key=lambda c: (not learner.is_mastered(c), index.rank[c]))
    yield from (c for c in current if c in begun or learner.is_mastered(c) or c in learner.frontier)
    yield from begun
    yield from compress(index.ranked, map(learner.on_frontier.__getitem__, index.positions))


def _pick(groups: _Groups, offered: OfferSet, is_failing: bool) -> OfferIndex:
    """The next problem in turn, unless the learner is failing and an easier one is offered."""
    groups = {point: group for point, group in groups.items() if group.places.overlaps(offered)}
    if not groups:
        return offered.lowest()  # practice with no problem
    in_turn = _next_in_turn(groups, offered)
    if is_failing:
        easiest = min(group.easiest(offered) for group in groups.values())
        if easiest.difficulty < in_turn.difficulty:
            return easiest.place
    return in_turn.place


def _next_in_turn(groups: _Groups, offered: OfferSet) -> _Ranked:
    """The easiest problem of the first knowledge point that has been served least.

    Once every knowledge point has had a turn, a problem outside them goes first if it is no harder.
    """
    served = {point: len(groups[point].places - offered) for point in groups if point is not None}
    outside = groups[None].easiest(offered) if None in groups else None
    if outside and not served:
        return outside
    point = min(served, key=served.__getitem__)
    own = groups[point].easiest(offered)
    return outside if outside and served[point] and outside.difficulty <= own.difficulty else own
