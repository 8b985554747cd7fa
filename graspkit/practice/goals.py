"""Goals: what stands between a learner and a set of concepts, and which problems lead there."""

from functools import lru_cache
from typing import NamedTuple

from graspkit.assessment.exams import Exams
from graspkit.bits import mask_of, members
from graspkit.course.catalog import Catalog
from graspkit.practice.fold import LearnerState
from graspkit.practice.gates import Gates


class Route(NamedTuple):
    """The way to a goal, as masks. With no goal, -1 puts everything on the way."""

    goal: int = -1  # concepts
    concepts: int = -1  # the goal's, and those not mastered that it waits for
    related: int = -1  # and those mastered that it rests on directly
    exams: int = -1  # sections
    offers: int = -1


EVERYWHERE = Route()


class Router:
    """Concepts are `Catalog` positions. Numbered on from them come the exams of sections."""

    def __init__(self, catalog: Catalog, exams: Exams) -> None:
        self._catalog, self._exams = catalog, exams
        self.first_exam = len(catalog.concepts)
        self._route = lru_cache(maxsize=1024)(self._find)

    def route(self, goal: int | None, state: LearnerState, gates: Gates, excluded: int) -> Route:
        if goal is None:
            return EVERYWHERE
        tests, unwanted = state.assessments, excluded | mask_of(state.place.skipped)
        return self._route(goal, gates, tests.passed, tests.owed, unwanted)

    def waits(
        self, goal: int, gates: Gates, passed: frozenset[int], owed: tuple[int, ...]
    ) -> dict[int, list[int]]:
        """Each concept or exam still to do for a goal, with those that must come just before it."""
        done = gates.key.mastered & ~mask_of(owed)
        waits: dict[int, list[int]] = {}
        pending = list(members(goal & ~gates.key.mastered))
        while pending:
            if (node := pending.pop()) in waits:
                continue
            section, before = self._needs(node)
            if node < self.first_exam and gates.key.claimed >> node & 1:
                section = None  # no exam locks a review
            locks = [] if section is None else self._exams.locking(section, passed)
            waits[node] = [concept for concept in before if not done >> concept & 1]
            waits[node] += [self.first_exam + exam for exam in locks]
            pending += waits[node]
        return waits

    def _needs(self, node: int) -> tuple[int | None, tuple[int, ...]]:
        """The section that a concept or exam is in, and the concepts that it takes as given."""
        catalog = self._catalog
        if (section := node - self.first_exam) >= 0:
            return section, catalog.numbers(catalog.sections[section].concepts)
        name = catalog.concepts[node].section
        return None if name is None else catalog.section_at[name], catalog.prerequisites[node]

    def _find(
        self, goal: int, gates: Gates, passed: frozenset[int], owed: tuple[int, ...], unwanted: int
    ) -> Route:
        catalog, waits = self._catalog, self.waits(goal, gates, passed, owed)
        nodes = mask_of(waits)
        concepts = goal | nodes & ((1 << self.first_exam) - 1)
        related = concepts | mask_of(each for node in waits for each in self._needs(node)[1])
        # A problem that would begin a concept off the way is served only for want of another.
        allowed, offers = concepts | gates.key.claimed, catalog.no_problem(concepts)
        for concept in members(concepts):
            own = catalog.problem_mask(concept) & gates.eligible
            straying = 0
            for other in members(catalog.neighbours(concept) & ~allowed):
                straying |= catalog.problem_mask(other)
            has_another = own & ~straying & ~unwanted or gates.key.mastered >> concept & 1
            offers |= own & ~straying if has_another else own
        return Route(goal, concepts, related, nodes >> self.first_exam, offers)
