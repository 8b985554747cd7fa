"""Gating: which concepts are on the frontier, and which problems a learner may be served."""

from dataclasses import dataclass
from functools import cache

from graspkit.assessment.exams import Exams
from graspkit.course.indexes import NO_CONCEPTS, NO_OFFERS, ConceptIndex, ConceptSet, OfferSet
from graspkit.practice.fold import LearnerState
from graspkit.practice.offers import Offers

_MOST_KEPT = 2048


@dataclass(frozen=True, slots=True, eq=False)
class Gates:
    """What is open to a learner. The first four sets decide all the others."""

    mastered: ConceptSet  # and not due for review
    claimed: ConceptSet  # mastered, or in need of review
    locked: ConceptSet  # by an exam that is not yet passed
    to_review: ConceptSet  # due, and served as reviews rather than as new work

    frontier: ConceptSet  # not mastered or locked, with every prerequisite mastered
    new: ConceptSet  # the frontier without `to_review`: what there is to learn
    eligible: OfferSet  # each of their concepts is claimed or on the frontier
    helpful: OfferSet  # the eligible offers that practise a new concept


class Gatekeeper:
    """Works out a learner's gates. It starts from their previous gates, so a small change is quick.

    `pool` holds the only problems that may ever be served.
    """

    def __init__(self, offers: Offers, exams: Exams, pool: OfferSet) -> None:
        self._offers, self._catalog, self._exams, self.pool = offers, offers.catalog, exams, pool
        self._locked = cache(self._locked_after)
        self._shared: dict[tuple[int, ...], Gates] = {}  # by the masks of the four deciding sets
        self._latest: dict[int, Gates] = {}  # by the hash of a learner's id
        # Start from gates in which everything is locked. Those are easy to state, because nothing
        # is open.
        none, every = NO_CONCEPTS, offers.every_concept
        shut = Gates(none, none, every, none, none, none, NO_OFFERS, NO_OFFERS)
        self._first = self._updated(shut, none, none, self._locked(frozenset()), none)

    def gates(self, state: LearnerState, due: ConceptSet, to_review: ConceptSet) -> Gates:
        """The learner's gates, when the concepts in `due` need review."""
        knowledge, learner = state.knowledge, hash(state.learner)
        locked = self._locked(state.assessments.passed)
        key = (knowledge.mastered & ~due.mask, knowledge.claimed, locked.mask, to_review.mask)
        gates = self._shared.get(key)
        if gates is None:
            if len(self._shared) >= _MOST_KEPT:
                self._shared = {}
            gates = self._updated(self._latest.get(learner, self._first), *map(ConceptSet, key))
            self._shared[key] = gates
        if len(self._latest) >= _MOST_KEPT:
            self._latest = {}
        self._latest[learner] = gates
        return gates

    def _locked_after(self, passed: frozenset[int]) -> ConceptSet:
        """The concepts that are still locked once the exams of these sections are passed."""
        return ConceptSet.of(
            concept
            for number, section in enumerate(self._catalog.sections)
            if self._exams.locking(number, passed)
            for concept in self._catalog.numbers(section.concepts)
        )

    def _updated(
        self,
        old: Gates,
        mastered: ConceptSet,
        claimed: ConceptSet,
        locked: ConceptSet,
        to_review: ConceptSet,
    ) -> Gates:
        frontier = self._frontier(old, mastered, locked)
        new, usable = frontier - to_review, frontier | claimed

        # Only the problems of a concept that has opened, closed or stopped being new can change.
        changed = (new ^ old.new) | (usable ^ (old.frontier | old.claimed))
        offers, touched = self._offers, changed | self._neighbours(changed)
        stale = offers.of_concepts(changed) | offers.without_problem(touched)
        opened = (stale & self.pool) - offers.of_concepts(touched - usable)
        teaching = opened & offers.of_concepts(touched & new)
        eligible, helpful = (old.eligible - stale) | opened, (old.helpful - stale) | teaching

        # A new concept that has no eligible problem is offered without one.
        lacking = (c for c in touched & new if not offers.of_concept(c).overlaps(eligible))
        bare = offers.without_problem(ConceptSet.of(lacking))
        return Gates(
            mastered, claimed, locked, to_review, frontier, new, eligible | bare, helpful | bare
        )

    def _frontier(self, old: Gates, mastered: ConceptSet, locked: ConceptSet) -> ConceptSet:
        catalog, changed = self._catalog, mastered ^ old.mastered
        dependents = ConceptSet.of(each for c in changed for each in catalog.dependents[c])
        affected = changed | dependents | (locked ^ old.locked)

        def is_ready(concept: ConceptIndex) -> bool:
            return all(each in mastered for each in catalog.prerequisites[concept])

        ready = ConceptSet.of(filter(is_ready, affected - mastered - locked))
        return (old.frontier - affected) | ready

    def _neighbours(self, concepts: ConceptSet) -> ConceptSet:
        return ConceptSet.union_of(map(self._offers.neighbours, concepts))
