"""Everything that a course can put to a learner, indexed so that sets of it are quick to find."""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptIndex, ConceptSet, OfferIndex, OfferSet, ProblemIndex
from graspkit.course.model import Problem
from graspkit.values import Value


@attrs.frozen(eq=False)
class Candidate(Value):
    """A problem with all its concepts, or a frontier concept that has no problem to serve.

    An engine has one object for each, so selectors can keep facts about them in a dict.
    """

    concepts: tuple[str, ...]
    problem: Problem | None = attrs.field(repr=lambda problem: repr(problem and problem.id))

    @cached_property
    def steps(self) -> tuple[tuple[str, ...], ...]:
        """The concepts of each step. Without a problem there is one step."""
        if self.problem is None:
            return (self.concepts,)
        return tuple([step.concepts for step in self.problem.steps])

    @cached_property
    def opportunities(self) -> tuple[str, ...]:
        """The concepts of all steps in one list.

        A concept appears once for each step that practises it.
        """
        return tuple([concept for step in self.steps for concept in step])


class Offers:
    """A course's offers: its problems, and then each concept with no problem.

    Attributes:
        all: The `Candidate` that selectors see for each offer.
        concepts: The concepts of each offer.
        of_concept: Gives a concept's problems, together with its offer that has no problem.
        around: Gives the offers of a set of concepts, and the concepts that share any of them.
        longer_than: Gives the problems that have several steps, and more than so many.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.every_concept = ConceptSet.first(len(catalog.concepts))
        self.every_problem = OfferSet.first(len(catalog.problems))
        self.every_offer = OfferSet.first(len(catalog.problems) + len(catalog.concepts))
        self.all = (
            *(Candidate(problem.concepts, problem) for problem in catalog.problems),
            *(Candidate((concept.id,), None) for concept in catalog.concepts),
        )
        self.concepts = (*catalog.concepts_of, *((concept,) for concept in self.every_concept))
        self.position = dict(zip(self.all, self.every_offer, strict=True))
        lengths = zip(self.every_problem, (len(p.steps) for p in catalog.problems), strict=True)
        self._multi_step = [(problem, length) for problem, length in lengths if length > 1]
        self.on_one_concept = OfferSet.of(o for o in self.every_offer if len(self.concepts[o]) == 1)
        self.of_concept = lru_cache(maxsize=16384)(self._of_concept)
        self.around = lru_cache(maxsize=256)(self._around)
        self.longer_than = cache(self._longer_than)

    def problem(self, offer: OfferIndex) -> ProblemIndex | None:
        """The problem that an offer asks, if it has one."""
        return ProblemIndex(offer) if offer < len(self.catalog.problems) else None

    def problems_of(self, concept: ConceptIndex) -> OfferSet:
        return OfferSet(self.catalog.problem_mask(concept))

    def without_problem(self, concepts: ConceptSet) -> OfferSet:
        """The offers to practise these concepts with a question from the app's own bank."""
        return OfferSet(self.catalog.no_problem(concepts.mask))

    def of_concepts(self, concepts: Iterable[ConceptIndex]) -> OfferSet:
        """The offers that practise any of these concepts."""
        return OfferSet.union_of(map(self.of_concept, concepts))

    def of_problems(self, problems: Iterable[Problem]) -> OfferSet:
        return OfferSet.of(self.catalog.problem_at[problem.id] for problem in problems)

    def neighbours(self, concept: ConceptIndex) -> ConceptSet:
        """The concepts that share a problem with this one."""
        return ConceptSet(self.catalog.neighbours(concept))

    @cached_property
    def patterns(self) -> list[int]:
        """A number for each candidate, shared by those whose steps have the same concepts."""
        numbers: dict[object, int] = {}
        return [
            numbers.setdefault(tuple(map(frozenset, candidate.steps)), len(numbers))
            for candidate in self.all
        ]

    def _of_concept(self, concept: ConceptIndex) -> OfferSet:
        return self.problems_of(concept) | self.without_problem(ConceptSet.of([concept]))

    def _around(self, concepts: ConceptSet) -> tuple[OfferSet, ConceptSet]:
        return self.of_concepts(concepts), ConceptSet.union_of(map(self.neighbours, concepts))

    def _longer_than(self, steps: int) -> OfferSet:
        return OfferSet.of(problem for problem, length in self._multi_step if length > steps)
