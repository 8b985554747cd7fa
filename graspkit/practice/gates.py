"""Gating: which concepts are on the frontier, and which problems a learner may be served."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from graspkit.assessment.exams import Exams
from graspkit.bits import flags, mask_of, members
from graspkit.course.catalog import Catalog
from graspkit.practice.fold import LearnerState

# A concept is CLOSED to a learner, OPEN (mastered, or awaiting a review that must wait for a
# prerequisite), READY for its review, or NEW to learn from. The last two make up the frontier.
CLOSED, OPEN, READY, NEW = range(4)
_MOST_KEPT = 2048


class GateKey(NamedTuple):
    """All that gates depend on, as masks of concepts."""

    mastered: int  # and not due
    claimed: int
    locked: int  # by an exam
    to_review: int  # due, and served as reviews rather than as new work


class Gates(NamedTuple):
    """What is open to a learner.

    Offers are masks over the course's problems, followed by one place for each concept: practising
    it with no problem.
    """

    key: GateKey
    levels: bytes  # by concept
    new: int = 0  # concepts
    eligible: int = 0  # offers with no closed concept
    helpful: int = 0  # those of them with a new concept


class Gatekeeper:
    """Works out gates from those a learner had before, so that the cost follows what changed."""

    def __init__(self, catalog: Catalog, exams: Exams, pool: Collection[int] | None = None) -> None:
        self._catalog, self._exams = catalog, exams
        self._pool = -1 if pool is None else mask_of(pool)
        self.locked = cache(self._locked)
        self._shared: dict[GateKey, Gates] = {}
        self._latest: dict[int, Gates] = {}  # by the hash of a learner's id
        # Nothing is open when all is locked, which gives the first real gates a starting point.
        size = len(catalog.concepts)
        shut = Gates(GateKey(0, 0, (1 << size) - 1, 0), bytes(size))
        self._first = self._moved(shut, GateKey(0, 0, self.locked(frozenset()), 0))

    def gates(self, state: LearnerState, due: int, to_review: int) -> Gates:
        """The learner's gates, when the concepts in `due` need review."""
        knowledge, learner = state.knowledge, hash(state.learner)
        locked = self.locked(state.assessments.passed)
        key = GateKey(knowledge.mastered & ~due, knowledge.claimed, locked, to_review)
        if len(self._shared) + len(self._latest) > _MOST_KEPT:
            self._shared, self._latest = {}, {}
        gates = self._shared.get(key)
        if gates is None:
            gates = self._moved(self._latest.get(learner, self._first), key)
        self._shared[key] = self._latest[learner] = gates
        return gates

    def _locked(self, passed: frozenset[int]) -> int:
        """The concepts in sections that an exam not yet passed keeps shut."""
        return mask_of(
            concept
            for number, section in enumerate(self._catalog.sections)
            if self._exams.locking(number, passed)
            for concept in self._catalog.numbers(section.concepts)
        )

    def _moved(self, old: Gates, key: GateKey) -> Gates:
        catalog, levels = self._catalog, bytearray(old.levels)
        mastered, claimed, locked, to_review = (flags(mask, len(levels)) for mask in key)
        affected = set[int]()
        for before, after in zip(old.key, key, strict=True):
            affected.update(members(before ^ after))
        for concept in members(old.key.mastered ^ key.mastered):
            affected.update(catalog.dependents[concept])

        moved = set()
        for concept in affected:
            level = OPEN if claimed[concept] else CLOSED
            prerequisites = map(mastered.__getitem__, catalog.prerequisites[concept])
            if not (mastered[concept] or locked[concept]) and all(prerequisites):
                level = READY if to_review[concept] else NEW
            if level != levels[concept]:
                levels[concept] = level
                moved.add(concept)
        new = old.new & ~mask_of(moved) | mask_of(c for c in moved if levels[c] == NEW)

        problems = {problem for concept in moved for problem in catalog.problems_of[concept]}
        own = {p: [levels[concept] for concept in catalog.concepts_of[p]] for p in problems}
        kept = ~mask_of(problems)
        opened = mask_of(p for p in problems if CLOSED not in own[p]) & self._pool
        eligible = old.eligible & kept | opened
        helpful = old.helpful & kept | opened & mask_of(p for p in problems if NEW in own[p])

        # A new concept with no eligible problem is offered without one.
        concepts = moved.union(*map(catalog.concepts_of.__getitem__, problems))
        lacking = (
            c for c in concepts if levels[c] == NEW and not catalog.problem_mask(c) & eligible
        )
        kept, bare = ~catalog.no_problem(mask_of(concepts)), catalog.no_problem(mask_of(lacking))
        return Gates(key, bytes(levels), new, eligible & kept | bare, helpful & kept | bare)
