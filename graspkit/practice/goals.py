"""Goals: what stands between a learner and a set of concepts, and which problems lead there."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from graspkit.assessment.exams import Exams
from graspkit.assessment.state import AssessmentState
from graspkit.course.indexes import ConceptIndex, ConceptSet, OfferSet
from graspkit.practice.gates import Gates
from graspkit.practice.offers import Offers


class ExamOf(NamedTuple):
    """The exam of a section, as one of the things to do on the way to a goal."""

    section: int


Milestone = ConceptIndex | ExamOf


class Route(NamedTuple):
    """The concepts, exams and problems that lead to a goal."""

    goal: ConceptSet
    concepts: ConceptSet  # the goal's, and the unmastered ones that it waits for
    related: ConceptSet  # `concepts`, plus their direct prerequisites that are mastered
    exams: frozenset[int]  # the sections whose exams must be passed
    offers: OfferSet  # what may be served to learn from
    helpful: OfferSet  # the offers that practise a new concept of `concepts`


class Router:
    """Finds routes. With no goal, the route is `whole_course`."""

    def __init__(self, offers: Offers, exams: Exams) -> None:
        self._offers, self._catalog, self._exams = offers, offers.catalog, exams
        every, every_offer = offers.every_concept, offers.every_offer
        self.whole_course = Route(
            every, every, every, frozenset(exams.sections), every_offer, every_offer
        )
        self._route = lru_cache(maxsize=1024)(self._find)

    def route(
        self,
        goal: ConceptSet,
        gates: Gates,
        tests: AssessmentState,
        unwanted: OfferSet,
        exams: frozenset[int] = frozenset(),
    ) -> Route:
        """The way to a goal and to further `exams`. It does not count on `unwanted` problems."""
        return self._route(goal, gates, tests.passed, tests.owed, unwanted, exams)

    def waits(
        self,
        goal: ConceptSet,
        gates: Gates,
        passed: frozenset[int],
        owed: Iterable[ConceptIndex],
        exams: frozenset[int] = frozenset(),
    ) -> dict[Milestone, list[Milestone]]:
        """Each concept or exam still to do for a goal, with those that must come just before it."""
        done = gates.mastered - ConceptSet.of(owed)
        waits: dict[Milestone, list[Milestone]] = {}
        pending: list[Milestone] = list(goal - gates.mastered)
        pending += map(ExamOf, sorted((self._exams.of_goal(goal) | exams) - passed))
        while pending:
            if (milestone := pending.pop()) in waits:
                continue
            waits[milestone] = [each for each in self._needs(milestone) if each not in done]
            waits[milestone] += map(ExamOf, self._locks(milestone, gates, passed))
            pending += waits[milestone]
        return waits

    def _needs(self, milestone: Milestone) -> tuple[ConceptIndex, ...]:
        """A concept's prerequisites, or the concepts that an exam tests."""
        if isinstance(milestone, ExamOf):
            return self._catalog.numbers(self._catalog.sections[milestone.section].concepts)
        return self._catalog.prerequisites[milestone]

    def _locks(self, milestone: Milestone, gates: Gates, passed: frozenset[int]) -> list[int]:
        """The sections whose exams must be passed before this concept opens.

        Reviews are never locked.
        """
        if isinstance(milestone, ExamOf):
            return self._exams.locking(milestone.section, passed)
        section = self._catalog.concepts[milestone].section
        if section is None or milestone in gates.claimed:
            return []
        return self._exams.locking(self._catalog.section_at[section], passed)

    def _find(
        self,
        goal: ConceptSet,
        gates: Gates,
        passed: frozenset[int],
        owed: tuple[ConceptIndex, ...],
        unwanted: OfferSet,
        exams: frozenset[int],
    ) -> Route:
        waits = self.waits(goal, gates, passed, owed, exams)
        concepts = goal | ConceptSet.of(each for each in waits if not isinstance(each, ExamOf))
        related = concepts | ConceptSet.of(need for each in waits for need in self._needs(each))
        exams = frozenset(each.section for each in waits if isinstance(each, ExamOf))
        offers = self._offers_towards(concepts, gates, unwanted)
        helpful = self._offers.of_concepts(concepts & gates.new)
        return Route(goal, concepts, related, exams, offers, helpful)

    def _offers_towards(self, concepts: ConceptSet, gates: Gates, unwanted: OfferSet) -> OfferSet:
        """The eligible problems of these concepts, and their offers with no problem.

        If a problem also introduces a concept outside the route, it is served only for a concept
        that has no other problem available.
        """
        offers = self._offers
        own, beside = offers.around(concepts)
        direct = gates.eligible - offers.of_concepts(beside - concepts - gates.claimed)
        wanted = (direct & offers.every_problem) - unwanted
        lacking = (
            concept
            for concept in concepts - gates.mastered
            if not offers.of_concept(concept).overlaps(wanted)
        )
        return (
            (own & direct)
            | (offers.of_concepts(lacking) & gates.eligible)
            | offers.without_problem(concepts)
        )
