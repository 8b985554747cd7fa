"""The selector protocol, and the candidates that a selector chooses from."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from random import Random
from typing import Protocol, overload, runtime_checkable

import attrs

from graspkit.bits import flags, mask_of, members
from graspkit.course.catalog import Catalog
from graspkit.course.model import Problem
from graspkit.practice.view import LearnerView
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
        """A concept for each time that one is practised."""
        return tuple([concept for step in self.steps for concept in step])


class Offers:
    """Every candidate a course can give, problems first, as in `Gates`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.all = (
            *(Candidate(problem.concepts, problem) for problem in catalog.problems),
            *(Candidate((concept.id,), None) for concept in catalog.concepts),
        )
        self.concepts = (*catalog.concepts_of, *((c,) for c in range(len(catalog.concepts))))
        self.position = {candidate: number for number, candidate in enumerate(self.all)}

    @cached_property
    def patterns(self) -> list[int]:
        """A number for each candidate, shared by those whose steps have the same concepts."""
        numbers: dict[object, int] = {}
        return [
            numbers.setdefault(tuple(map(frozenset, candidate.steps)), len(numbers))
            for candidate in self.all
        ]


class Candidates(Sequence[Candidate]):
    """The eligible, unserved candidates: problems in file order, then concepts without one.

    Nothing is listed until it is asked for, so `for_concept` is quick in a course of any size.
    """

    def __init__(self, offers: Offers, mask: int, helpful: int) -> None:
        self._offers, self._mask, self._helpful = offers, mask, helpful

    def for_concept(self, concept: str) -> list[Candidate]:
        """Those that practise this concept."""
        return [self._offers.all[place] for place in members(self.mask_for(concept))]

    def mask_for(self, concept: str) -> int:
        """The same as a bit mask, in which bit n stands for `at(n)`."""
        catalog = self._offers.catalog
        number = catalog.concept_number(concept)
        return self._mask & (catalog.problem_mask(number) | catalog.no_problem(1 << number))

    def mask_of(self, problems: Iterable[Problem]) -> int:
        """Those of these problems that are candidates, as such a mask."""
        return self._mask & mask_of(self._offers.catalog.problem_at[each.id] for each in problems)

    def all_problems(self, concept: str) -> list[tuple[int, Problem]]:
        """Each of a concept's problems, candidate or not, with its place."""
        catalog = self._offers.catalog
        places = catalog.problems_of[catalog.concept_number(concept)]
        return [(place, catalog.problems[place]) for place in places]

    def helpful(self) -> list[Candidate]:
        """Those with a concept that is not yet mastered."""
        return list(compress(self._offers.all, flags(self._mask & self._helpful, 0)))

    def distinct(self) -> list[Candidate]:
        """As `helpful`, but only the first of those whose steps have the same concepts."""
        offers, useful = self._offers, flags(self._mask & self._helpful, 0)
        patterns = list(compress(offers.patterns, useful))
        first = dict(zip(patterns[::-1], list(compress(offers.all, useful))[::-1], strict=True))
        return list(map(first.__getitem__, dict.fromkeys(patterns)))

    @cached_property
    def offered(self) -> bytes:
        """For a selector with an index of its own: 1 for each candidate, and 0 for the rest.

        The places are the course's problems in file order, then the concepts of `course.order`.
        """
        return flags(self._mask, len(self._offers.all))

    def at(self, place: int) -> Candidate:
        """What stands at this place in `offered`."""
        return self._offers.all[place]

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __iter__(self) -> Iterator[Candidate]:
        return compress(self._offers.all, self.offered)

    def __contains__(self, candidate: object) -> bool:
        place = self._offers.position.get(candidate) if isinstance(candidate, Candidate) else None
        return place is not None and bool(self._mask >> place & 1)

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | Sequence[Candidate]:
        return self._listed[index]

    @cached_property
    def _listed(self) -> tuple[Candidate, ...]:
        return tuple(self)


@runtime_checkable
class Selector(Protocol):
    """Picks what to learn from next. The same arguments must give the same pick.

    Optional: `prepare(course)`, called when a tutor is built; `pool`, the only problem ids to
    serve; and `finishes_lessons`, true to be offered the current concepts' unseen knowledge
    points even when all is mastered.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        """One of `candidates`, which is never empty."""
