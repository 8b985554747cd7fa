"""Wheel-spinning concepts take turns with other open work, whatever the selector."""

from functools import lru_cache, reduce
from itertools import compress
from operator import or_

from graspkit.mastery.bits import mask_of
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.mastery.machine import turns_used
from graspkit.practice.gates import Gates


class Turns:
    def __init__(self, fold: Fold) -> None:
        self._rules, self._catalog = fold.rules, fold.catalog
        self._reach = lru_cache(maxsize=1024)(self._offers_and_neighbours)

    def fresher(self, state: LearnerState, gates: Gates, offered: int, pick: int) -> int:
        """The offers to choose from instead, if all that the pick would teach has had its turn."""
        bare, rules, used = pick - len(self._catalog.problems), self._rules, []
        for concept in self._catalog.concepts_of[pick] if bare < 0 else (bare,):
            if gates.frontier[concept]:
                used.append(turns_used(state.record(concept), rules[concept]))
                if not used[-1]:
                    return 0
        if not used:
            return 0
        frontier = compress(range(len(rules)), gates.frontier)
        turns = {concept: turns_used(state.record(concept), rules[concept]) for concept in frontier}
        fewest = min(turns.values())
        if fewest == min(used):
            return 0
        resting = [self._reach(concept) for concept in turns if turns[concept] > fewest]
        beside = {c for _, neighbours in resting for c in neighbours if turns.get(c) == fewest}
        shared = reduce(or_, (self._reach(concept)[0] for concept in beside), 0)
        fresher = gates.helpful & (shared | ~reduce(or_, (offers for offers, _ in resting)))
        # Where their problems have all been served, the pool refills early.
        return fresher & offered or fresher

    def _offers_and_neighbours(self, concept: int) -> tuple[int, frozenset[int]]:
        """A concept's offers as a mask, and the concepts it shares a problem with."""
        catalog = self._catalog
        problems, bare = catalog.problems_of[concept], len(catalog.problems) + concept
        neighbours = frozenset[int]().union(*map(catalog.concepts_of.__getitem__, problems))
        return mask_of((*problems, bare), bare + 1), neighbours
