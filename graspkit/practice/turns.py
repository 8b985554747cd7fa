"""Wheel-spinning concepts take turns with other open work, whatever the selector."""

from graspkit.mastery.bits import mask_of, members
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.mastery.machine import turns_used
from graspkit.practice.gates import Gates


def fresher_offers(fold: Fold, state: LearnerState, gates: Gates, offered: int, pick: int) -> int:
    """The offers to choose from instead, if all that the pick would teach has had its turn."""
    used = _fewest_turns(fold, state, gates, pick)
    if not used:
        return 0
    turns = {offer: _fewest_turns(fold, state, gates, offer) for offer in members(gates.helpful)}
    fewest = min(turns.values())
    if fewest == used:
        return 0
    fresher = mask_of((offer for offer in turns if turns[offer] == fewest), len(gates.offers))
    # Where their problems have all been served, the pool refills early.
    return fresher & offered or fresher


def _fewest_turns(fold: Fold, state: LearnerState, gates: Gates, offer: int) -> int:
    """Among the offer's frontier concepts."""
    catalog, fewest = fold.catalog, 0
    bare = offer - len(catalog.problems)
    for concept in catalog.concepts_of[offer] if bare < 0 else (bare,):
        if gates.frontier[concept]:
            if not (used := turns_used(state.record(concept), fold.rules[concept])):
                return 0
            fewest = min(fewest or used, used)
    return fewest
