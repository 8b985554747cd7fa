"""What a caller asks of `next`, in the engine's own types. Times are seconds since 1970."""

from typing import NamedTuple

from graspkit.course.indexes import NO_OFFERS, ConceptSet, OfferSet


class Assigned(NamedTuple):
    """An assignment. One with no dates opens at minus infinity, and is due at infinity."""

    goal: ConceptSet
    opens: float
    due: float


class Request(NamedTuple):
    """How to steer the choice. The default is the whole course, with nothing excluded.

    Attributes:
        assignments: If given, they take the place of `goal`. The first one due is first.
        has_days: False for a simulation that is one endless session. With no tomorrow, no concept
            rests, and no review is served before it is due.
    """

    goal: ConceptSet | None = None
    excluded: OfferSet = NO_OFFERS
    assignments: tuple[Assigned, ...] | None = None
    has_days: bool = True

    @property
    def is_plain(self) -> bool:
        """Whether everything in the course may be served."""
        return self.goal is None and self.assignments is None and not self.excluded

    def open_assignments(self, now: float) -> list[Assigned]:
        return [each for each in self.assignments or () if each.opens <= now]

    def goal_at(self, now: float) -> ConceptSet | None:
        """The concepts to work towards at this time. None is the whole course."""
        if self.assignments is None:
            return self.goal
        return ConceptSet.union_of(each.goal for each in self.open_assignments(now))


WHOLE_COURSE = Request()
