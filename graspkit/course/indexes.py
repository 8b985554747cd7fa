"""The types of positions in a `Catalog`, and of sets of them, so that mypy can tell them apart.

An *offer* is something that can be put to a learner. The offers are the course's problems,
followed by one for each concept: practising that concept with no problem. So a problem's position
is also an offer's position.
"""

from typing import NewType

from graspkit.bits import BitSet

ConceptIndex = NewType("ConceptIndex", int)
OfferIndex = NewType("OfferIndex", int)
ProblemIndex = NewType("ProblemIndex", OfferIndex)


class ConceptSet(BitSet[ConceptIndex]):
    """Concepts. Iterating gives prerequisites before the concepts that need them."""

    __slots__ = ()


class OfferSet(BitSet[OfferIndex]):
    """Offers. Iterating gives problems in file order, and then concepts with no problem."""

    __slots__ = ()


NO_CONCEPTS = ConceptSet(0)
NO_OFFERS = OfferSet(0)
