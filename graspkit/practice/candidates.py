"""What a selector may choose from."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import overload

import attrs

from graspkit.course.model import Problem
from graspkit.mastery.bits import flags
from graspkit.mastery.catalog import Catalog
from graspkit.values import Value


@attrs.frozen(eq=False)
class Candidate(Value):
    """A problem with all its concepts, or a frontier concept that has no problem to serve.

    An engine has one object for each, so selectors can keep facts about them in a dict.
    """

    concepts: tuple[str, ...]
    problem: Problem | None


class Offers:
    """Every candidate a course can give, in the order of `Gates.offers`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.all = (
            *(Candidate(problem.concepts, problem) for problem in catalog.problems),
            *(Candidate((concept.id,), None) for concept in catalog.concepts),
        )
        self.position = {candidate: number for number, candidate in enumerate(self.all)}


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
