"""Gating: which concepts are on the frontier, and which problems a learner may be served."""

from collections.abc import Collection
from operator import itemgetter
from typing import NamedTuple

from graspkit.assessment.exams import Exams
from graspkit.course.catalog import Catalog
from graspkit.mastery.bits import flags, mask_of, mask_where, members
from graspkit.practice.fold import LearnerState

# A concept is CLOSED, OPEN (mastered or awaiting review) or on the FRONTIER. A problem is CLOSED
# if any of its concepts is, and otherwise takes its highest concept's level.
CLOSED, OPEN, FRONTIER = range(3)
_MOST_KEPT = 2048


class Gates(NamedTuple):
    """What is open to a learner who has these concepts mastered, claimed and locked."""

    mastered: int
    claimed: int
    locked: int
    concepts: bytes
    # Problems, followed by one place for each concept: practising it with no problem.
    offers: bytes
    frontier: bytes = b""  # 1 for each concept on it
    eligible: int = 0  # offers
    helpful: int = 0  # offers with a concept on the frontier


class Gatekeeper:
    """Works out gates from those a learner had before, so that the cost follows what changed."""

    def __init__(self, catalog: Catalog, exams: Exams, pool: Collection[int] | None = None) -> None:
        self._catalog, self._exams = catalog, exams
        self._pool = None if pool is None else frozenset(pool)
        size = len(catalog.concepts)
        # The first concept is repeated so that one concept alone gives a tuple too.
        self._levels_of = [itemgetter(own[0], *own) for own in catalog.concepts_of]
        self._locks: dict[frozenset[int], int] = {}
        self._shared: dict[tuple[int, int, int], Gates] = {}
        self._latest: dict[int, Gates] = {}  # by the hash of a learner's id
        # Nothing is open when all is locked, which gives the first real gates a starting point.
        offers = bytes(len(catalog.problems) + size)
        shut = Gates(0, 0, (1 << size) - 1, bytes(size), offers)
        self._first = self._moved(shut, 0, 0, self.locked(frozenset()))

    def gates(self, state: LearnerState, due: Collection[int] = ()) -> Gates:
        """The learner's gates, when the concepts in `due` need review."""
        mastered, learner = state.knowledge.mastered, hash(state.learner)
        if due:
            mastered &= ~mask_of(due, len(self._catalog.concepts))
        key = (mastered, state.knowledge.claimed, self.locked(state.assessments.passed))
        if len(self._shared) + len(self._latest) > _MOST_KEPT:
            self._shared, self._latest = {}, {}
        gates = self._shared.get(key) or self._moved(self._latest.get(learner, self._first), *key)
        self._shared[key] = self._latest[learner] = gates
        return gates

    def in_pool(self, problem: int) -> bool:
        return self._pool is None or problem in self._pool

    def locked(self, passed: frozenset[int]) -> int:
        """The concepts in sections that an exam not yet passed keeps shut."""
        if passed not in self._locks:
            catalog = self._catalog
            shut = [
                concept
                for number, section in enumerate(catalog.sections)
                if self._exams.locking(number, passed)
                for concept in catalog.numbers(section.concepts)
            ]
            self._locks[passed] = mask_of(shut, len(catalog.concepts))
        return self._locks[passed]

    def _moved(self, old: Gates, mastered: int, claimed: int, locked: int) -> Gates:
        catalog = self._catalog
        size, bare = len(catalog.concepts), len(catalog.problems)
        is_mastered, is_claimed, is_locked = (flags(m, size) for m in (mastered, claimed, locked))
        affected = set(members((old.claimed ^ claimed) | (old.locked ^ locked)))
        for concept in members(old.mastered ^ mastered):
            affected.update((concept, *catalog.dependents[concept]))

        levels, offers = bytearray(old.concepts), bytearray(old.offers)
        moved = set()
        for concept in affected:
            ready = not (is_mastered[concept] or is_locked[concept]) and all(
                map(is_mastered.__getitem__, catalog.prerequisites[concept])
            )
            level = FRONTIER if ready else OPEN if is_claimed[concept] else CLOSED
            if level != levels[concept]:
                levels[concept] = level
                moved.add(concept)
        for problem in set[int]().union(*map(catalog.problems_of.__getitem__, moved)):
            own = self._levels_of[problem](levels)
            shut = CLOSED in own or not self.in_pool(problem)
            if shut == bool(offers[problem]):
                moved.update(catalog.concepts_of[problem])
            offers[problem] = CLOSED if shut else FRONTIER if FRONTIER in own else OPEN
        for concept in moved:
            has_problem = any(map(offers.__getitem__, catalog.problems_of[concept]))
            wanted = levels[concept] == FRONTIER and not has_problem
            offers[bare + concept] = FRONTIER if wanted else CLOSED

        return Gates(
            mastered,
            claimed,
            locked,
            bytes(levels),
            bytes(offers),
            frontier=bytes(levels.translate(b"\x00\x00\x01".ljust(256))),
            eligible=mask_where(offers, OPEN),
            helpful=mask_where(offers, FRONTIER),
        )
