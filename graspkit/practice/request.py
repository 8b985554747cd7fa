"""What a caller asks of `next`, in the engine's own types."""

from typing import NamedTuple

from graspkit.course.indexes import NO_OFFERS, ConceptSet, OfferSet


class Request(NamedTuple):
    """How to steer the choice. The default is the whole course, with nothing excluded."""

    goal: ConceptSet | None = None
    excluded: OfferSet = NO_OFFERS


WHOLE_COURSE = Request()
