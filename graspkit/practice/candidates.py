"""The selector protocol, and the candidates that a selector chooses from."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from random import Random
from typing import Protocol, overload, runtime_checkable

from graspkit.bits import flags, members
from graspkit.course.indexes import OfferSet
from graspkit.course.model import Problem
from graspkit.practice.offers import Candidate, Offers
from graspkit.practice.view import LearnerView


class Candidates(Sequence[Candidate]):
    """The eligible, unserved candidates: problems in file order, then concepts without one.

    Nothing is listed until it is asked for, so `for_concept` is quick in a course of any size.
    """

    def __init__(self, offers: Offers, allowed: OfferSet, helpful: OfferSet) -> None:
        self._offers, self._allowed, self._helpful = offers, allowed, helpful

    def for_concept(self, concept: str) -> list[Candidate]:
        """Those that practise this concept."""
        return [self._offers.all[place] for place in members(self.mask_for(concept))]

    def mask_for(self, concept: str) -> int:
        """The result of `for_concept` as a bit mask, in which bit n stands for `at(n)`."""
        own = self._offers.of_concept(self._offers.catalog.concept_number(concept))
        return self._allowed.mask & own.mask

    def mask_of(self, problems: Iterable[Problem]) -> int:
        """A bit mask, like that of `mask_for`, of the given problems that are candidates."""
        return (self._allowed & self._offers.of_problems(problems)).mask

    def all_problems(self, concept: str) -> list[tuple[int, Problem]]:
        """Every problem of a concept, with its index in `offered`.

        This includes problems that are not candidates.
        """
        catalog = self._offers.catalog
        places = catalog.problems_of[catalog.concept_number(concept)]
        return [(place, catalog.problems[place]) for place in places]

    def helpful(self) -> list[Candidate]:
        """Those with a concept that is not yet mastered."""
        return list(compress(self._offers.all, self._helpful_flags()))

    def distinct(self) -> list[Candidate]:
        """Like `helpful`, but keeps only the first of any candidates whose steps have the same
        concepts.
        """
        offers, useful = self._offers, self._helpful_flags()
        patterns = list(compress(offers.patterns, useful))
        first = dict(zip(patterns[::-1], list(compress(offers.all, useful))[::-1], strict=True))
        return list(map(first.__getitem__, dict.fromkeys(patterns)))

    @cached_property
    def offered(self) -> bytes:
        """For a selector with an index of its own: 1 for each candidate, and 0 for the rest.

        The places are the course's problems in file order, then the concepts of `course.order`.
        """
        return flags(self._allowed.mask, len(self._offers.all))

    def at(self, place: int) -> Candidate:
        """The candidate at this index of `offered`."""
        return self._offers.all[place]

    def __len__(self) -> int:
        return len(self._allowed)

    def __iter__(self) -> Iterator[Candidate]:
        return compress(self._offers.all, self.offered)

    def __contains__(self, candidate: object) -> bool:
        place = self._offers.position.get(candidate) if isinstance(candidate, Candidate) else None
        return place is not None and place in self._allowed

    @overload
    def __getitem__(self, index: int) -> Candidate: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Candidate]: ...
    def __getitem__(self, index: int | slice) -> Candidate | Sequence[Candidate]:
        return self._listed[index]

    @cached_property
    def _listed(self) -> tuple[Candidate, ...]:
        return tuple(self)

    def _helpful_flags(self) -> bytes:
        return flags((self._allowed & self._helpful).mask, 0)


@runtime_checkable
class Selector(Protocol):
    """Picks what to learn from next. The same arguments must give the same pick.

    Optional: `prepare(course)`, called when a tutor is built; `pool`, the only problem ids to
    serve; and `finishes_lessons`, true to be offered the current concepts' unseen knowledge
    points even when all is mastered.
    """

    def select(self, learner: LearnerView, candidates: Candidates, rng: Random) -> Candidate:
        """One of `candidates`, which is never empty."""
