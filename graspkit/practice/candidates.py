"""The selector protocol, and the candidates that a selector chooses from."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from random import Random
from typing import Protocol, overload, runtime_checkable

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.model import Problem
from graspkit.mastery.bits import flags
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
    """Every candidate a course can give, in the order of `Gates.offers`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.all = (
            *(Candidate(problem.concepts, problem) for problem in catalog.problems),
            *(Candidate((concept.id,), None) for concept in catalog.concepts),
        )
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

    __slots__ = ("_flags", "_helpful", "_listed", "_mask", "_offers")

    def __init__(self, offers: Offers, mask: int, helpful: int) -> None:
        self._offers = offers
        self._mask = mask
        self._helpful = helpful
        self._flags = flags(mask, len(offers.all))
        self._listed: tuple[Candidate, ...] | None = None

    def for_concept(self, concept: str) -> list[Candidate]:
        """Those that practise this concept."""
        catalog, every, offered = self._offers.catalog, self._offers.all, self._flags
        number = catalog.concept_number(concept)
        places = (*catalog.problems_of[number], len(catalog.problems) + number)
        return [every[place] for place in places if offered[place]]

    def helpful(self) -> list[Candidate]:
        """Those with a concept that is not yet mastered."""
        return list(compress(self._offers.all, flags(self._mask & self._helpful, 0)))

    def distinct(self) -> list[Candidate]:
        """As `helpful`, but only the first of those whose steps have the same concepts."""
        offers, useful = self._offers, flags(self._mask & self._helpful, 0)
        patterns = list(compress(offers.patterns, useful))
        first = dict(zip(patterns[::-1], list(compress(offers.all, useful))[::-1], strict=True))
        return list(map(first.__getitem__, dict.fromkeys(patterns)))

    @property
    def offered(self) -> bytes:
        """For a selector with an index of its own: 1 for each candidate, and 0 for the rest.

        The places are the course's problems in file order, then the concepts of `course.order`.
        """
        return self._flags

    def at(self, place: int) -> Candidate:
        """What stands at this place in `offered`."""
        return self._offers.all[place]

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __iter__(self) -> Iterator[Candidate]:
        return compress(self._offers.all, self._flags)

    def __contains__(self, candidate: object) -> bool:
        place = self._offers.position.get(candidate) if isinstance(candidate, Candidate) else None
        return place is not None and self._flags[place] == 1

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | Sequence[Candidate]:
        if self._listed is None:
            self._listed = tuple(self)
        return self._listed[index]


@runtime_checkable
class Selector(Protocol):
    """Picks what to learn from next. The same arguments must give the same pick.

    Optional: `prepare(course)`, called when a tutor is built; `pool`, the only problem ids to
    serve; and `finishes_lessons`, true to be offered the current concepts' unseen knowledge
    points even when all is mastered.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        """One of `candidates`, which is never empty."""
