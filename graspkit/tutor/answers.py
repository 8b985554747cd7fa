"""From the arguments of `record` to an answer event, or to the finding that it was sent before."""

from collections.abc import Iterable
from datetime import datetime

from graspkit.course.catalog import Catalog
from graspkit.errors import ConflictError, InputError
from graspkit.events.types import EVENT_VERSION, Event, EventType, new_event_id
from graspkit.practice.tasks import Ticket, read_task_id
from graspkit.tutor.arguments import (
    checked_count,
    checked_flag,
    checked_id,
    checked_level,
    checked_time,
    id_list,
    past_time,
)

# The `FIELDS` as the caller gave them, unchecked. A plain tuple is the quickest to hand on.
Given = tuple[object, object, object, object, object, object, object, object, object]
FIELDS = (
    "task", "concept", "problem", "step", "opportunity", "correct", "assistance", "event_id", "at"
)  # fmt: skip
TASK, EVENT_ID = FIELDS.index("task"), FIELDS.index("event_id")

_ANSWER = EventType.ANSWER
_new = tuple.__new__


class Answers:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_concept: dict[str, Ticket] = {}

    def event(self, learner: str, given: Given, now: datetime) -> tuple[Event, Ticket]:
        """Check an answer. Nothing here depends on the learner's state."""
        task, concept, problem, step, opportunity, correct, assistance, event_id, at = given
        if task is None:
            if type(concept) is str and problem is None and step is None:
                ticket = self._by_concept.get(concept) or self._remember(concept)
            else:
                ticket = self.ticket(concept, problem, step)
            if opportunity is not None:
                opportunity = checked_id("opportunity", opportunity)
        elif concept is problem is step is opportunity is None:
            ticket, opportunity = read_task_id(learner, task), task
            if ticket.course not in self._catalog.courses:
                raise InputError(
                    f"The task is from the course {ticket.course!r}, and this tutor teaches "
                    f"{self._catalog.course.id!r}. Record it with that course's tutor."
                )
        else:
            raise InputError(
                "A task already names its concepts, problem, step and opportunity. "
                "Pass task= alone, or leave it out and pass those."
            )
        kind, course, concepts, problem, step, _ = ticket
        return _new(
            Event,
            (
                _ANSWER,
                new_event_id() if event_id is None else event_id,
                learner,
                course,
                now if at is None else past_time(at, now),
                now,
                at is not None,
                concepts,
                problem,
                step,
                task,
                kind,
                opportunity,
                correct if type(correct) is bool else checked_flag("correct", correct),
                checked_level(assistance),
                None,
                EVENT_VERSION,
            ),
        ), ticket

    def ticket(self, concept: object, problem: object, step: object) -> Ticket:
        """What a caller who does their own sequencing says was asked."""
        catalog = self._catalog
        item = None if problem is None else checked_id("problem", problem)
        index = None if step is None else checked_count("step", step, 0)
        known = catalog.course.problems.get(item) if item else None
        if known and (index or 0) >= len(known.steps):
            raise InputError(
                f"The problem {known.id!r} has no step {index}: its last is {len(known.steps) - 1}."
            )
        if known and index is None and len(known.steps) == 1:
            index = 0
        if concept is None and item:
            known = catalog.problems[catalog.problem_number(item)]
            if index is None:
                raise InputError(f"The problem {item!r} has several steps. Say which, with step=.")
            concept = known.steps[index].concepts
        names = [] if concept is None else id_list("concept", concept)
        if not names:
            raise InputError("Say what was asked: pass task=, or concept= with one id or a list.")
        owners = [catalog.concepts[catalog.concept_number(name)].course for name in names]
        course = known.course if known else min(owners)
        # A former id is stored as given, so that workers still on the old course can read it.
        stored = tuple(
            name.removeprefix(catalog.public_id(owner, "")) if owner == course else f":{name}"
            for name, owner in zip(names, owners, strict=True)
        )
        return Ticket(None, course, stored, known.local_id if known else item, index)

    def confirm_resent(self, stored: Event, given: Given) -> None:
        """Compare what the caller supplied with the event that has the same id."""
        task, concept, problem, step, opportunity, correct, assistance, _, at = given
        own = stored.task is None
        same = {
            "type": stored.type is _ANSWER,
            "course": stored.course in self._catalog.courses,
            "task": task == stored.task,
            "concept": self._same_concepts(stored, concept, problem if own else task),
            "problem": problem in self._spellings(stored, stored.problem if own else None),
            "step": (step or 0) == ((stored.step or 0) if own else 0),
            "opportunity": opportunity == (stored.opportunity if own else None),
            "correct": correct is stored.correct,
            "assistance": assistance == stored.assistance,
        }
        require_same(stored, same, at)

    def _same_concepts(self, stored: Event, concept: object, implied_by: object) -> bool:
        if concept is None:
            return implied_by is not None
        many = isinstance(concept, Iterable) and not isinstance(concept, str)
        names = list(concept) if many else [concept]  # type: ignore[call-overload]
        spellings = [self._spellings(stored, name) for name in stored.concepts]
        return all(any(name in each for each in spellings) for name in names) and all(
            any(name in each for name in names) for each in spellings
        )

    def _spellings(self, stored: Event, name: str | None) -> list[str | None]:
        """The ids by which a caller may mean what an event names, also after a course change."""
        if name is None:
            return [None]
        catalog = self._catalog
        renamed = catalog.find(catalog.concept_at, stored.course, name)
        current = [] if renamed is None else [catalog.concepts[renamed].id]
        return [name, name.removeprefix(":"), f"{stored.course}:{name}", *current]

    def _remember(self, concept: str) -> Ticket:
        ticket = self._by_concept[concept] = self.ticket(concept, None, None)
        return ticket


def require_same(stored: Event, same: dict[str, bool], at: object) -> None:
    """Refuse a resent id unless every comparison holds. A time the clock filled in is not one."""
    if at is not None and stored.at_given:
        same = {**same, "at": checked_time("at", at) == stored.at}
    if differing := [name for name, equal in same.items() if not equal]:
        raise ConflictError(
            f"The learner {stored.learner!r} already has an event {stored.id!r}, which differs "
            f"in: {', '.join(differing)}. Send the same content again, or use a new event id."
        )
