"""Assignments as callers give them, and the engine `Request` that `next` builds from them."""

from collections.abc import Iterable
from datetime import datetime
from math import inf

import attrs

from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptSet
from graspkit.errors import InputError
from graspkit.practice.request import Assigned, Request
from graspkit.tutor import arguments as check
from graspkit.tutor.arguments import Exclude, Goal, Time
from graspkit.values import Value


def _goal(goal: Goal) -> str | tuple[str, ...]:
    return tuple(goal) if isinstance(goal, Iterable) and not isinstance(goal, str) else goal


def _opens(time: Time | None) -> datetime | None:
    return None if time is None else check.checked_time("opens", time)


def _due(time: Time | None) -> datetime | None:
    return None if time is None else check.checked_time("due", time)


@attrs.frozen
class Assignment(Value):
    """A goal with dates. The tutor does not store it: keep your own, and pass them to `next`.

    Attributes:
        goal: A goal's id, a concept's id, or several.
        opens: Its work is not begun before this time. By default it is open already.
        due: What is due first is served first. By default it comes after all that has a date.
    """

    goal: str | tuple[str, ...] = attrs.field(converter=_goal)
    opens: datetime | None = attrs.field(default=None, converter=_opens, kw_only=True)
    due: datetime | None = attrs.field(default=None, converter=_due, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.opens and self.due and self.due < self.opens:
            raise InputError(
                f"The assignment of {self.goal!r:.60} is due ({self.due.isoformat()}) before it "
                f"opens ({self.opens.isoformat()})."
            )


def request_for(
    catalog: Catalog,
    goal: Goal | None,
    exclude: Exclude | None,
    assignments: Iterable[Assignment] | None,
) -> Request:
    """Check the arguments that steer `next`, `plan` and `simulate`."""
    request = check.request(catalog, goal, exclude)
    if assignments is None:
        return request
    if goal is not None:
        raise InputError(
            "Pass goal or assignments, not both. A goal with no dates is Assignment(goal)."
        )
    if isinstance(assignments, str) or not isinstance(assignments, Iterable):
        raise InputError(f"assignments must be a list of Assignment, not {assignments!r:.60}.")
    assigned = (_assigned(catalog, each) for each in assignments)
    return request._replace(assignments=tuple(sorted(assigned, key=lambda each: each.due)))


def _assigned(catalog: Catalog, assignment: object) -> Assigned:
    if not isinstance(assignment, Assignment):
        raise InputError(
            f"Each assignment must be an Assignment(goal, opens=, due=), not {assignment!r:.60}."
        )
    return Assigned(
        goal=ConceptSet.of(catalog.goal_concepts(assignment.goal)),
        opens=assignment.opens.timestamp() if assignment.opens else -inf,
        due=assignment.due.timestamp() if assignment.due else inf,
    )
