"""Decides whether a write with a known event id is a resend or a conflict."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import attrs

from graspkit.course.catalog import Catalog
from graspkit.errors import ConflictError
from graspkit.events.types import Answer, Event, Void
from graspkit.tutor.write_request import WriteRequest

# These say when and how an event was stored, and not what happened.
_NOT_CONTENT = {"at", "at_given", "stated_at", "arrived_at", "version"}
# The fields whose argument has another name.
_ARGUMENTS = {"concepts": "concept", "response": "answer", "stated_assistance": "assistance"}


def require_same(stored: Event, sent: Mapping[str, object], at: datetime | None) -> None:
    """Refuse a resend unless the stored event has these values in these fields.

    Its time is compared too, if the caller gave one both times.
    """
    differing = [name for name, value in sent.items() if value != getattr(stored, name, None)]
    first_at = stored.stated_at or (stored.at if stored.at_given else None)
    if at and first_at and at != first_at:
        differing.append("at")
    if differing:
        names = ", ".join(_ARGUMENTS.get(name, name) for name in differing)
        raise ConflictError(
            f"The learner {stored.learner!r} already has an event {stored.id!r}, which differs "
            f"in: {names}. Send the same content again, or use a new event id."
        )


def require_same_event(stored: Event, sent: Event) -> None:
    """Refuse a resend that differs from the stored event.

    Two voids of one event count as the same, even with different reasons.
    """
    ignored = _NOT_CONTENT | ({"reason"} if isinstance(sent, Void) else set())
    names = sorted({"type", *attrs.fields_dict(type(sent))} - ignored)
    at = sent.stated_at or (sent.at if sent.at_given else None)
    require_same(stored, {name: getattr(sent, name) for name in names}, at)


def require_same_request(catalog: Catalog, stored: Event, sent: WriteRequest) -> None:
    """Refuse a resend that differs from the stored event.

    Only what the caller stated is compared, because the course may have been edited since.
    """
    course = stored.course if stored.course in catalog.courses else None
    fields: dict[str, object] = {
        "type": sent.type,
        "course": course,
        "task": sent.task,
        "reason": sent.reason,
    }
    was_raised = isinstance(stored, Answer) and stored.stated_assistance
    fields["stated_assistance" if was_raised else "assistance"] = sent.assistance
    if isinstance(stored, Answer) and sent.type is stored.type:
        fields |= _answer(catalog, stored, sent)
    require_same(stored, fields, sent.at)


def _answer(catalog: Catalog, stored: Answer, sent: WriteRequest) -> dict[str, object]:
    """The fields of an answer that the request gives, with ids written as they are stored."""
    names = ["score", "duration", "meta", "variant", "difficulty", "guess", "correct"]
    fields = {name: getattr(sent, name) for name in names}
    fields["opportunity"] = sent.task or sent.opportunity
    # The tutor fills these in where the caller leaves them out.
    filled_in = ["correct"]
    asks_course_problem = stored.task is not None and stored.step is not None
    if asks_course_problem or catalog.locate(stored.course, (), stored.problem)[1] is not None:
        filled_in += ["difficulty", "guess"]
    if asks_course_problem:
        filled_in += ["variant"]
    if sent.problem is not None or not asks_course_problem:
        fields["problem"] = _as_stored(catalog, stored, sent.problem, [stored.problem])
    if stored.task is None and (sent.step or stored.step):
        fields["step"] = sent.step
    if sent.concept is not None or not (sent.task or sent.problem):
        is_many = isinstance(sent.concept, Iterable) and not isinstance(sent.concept, str)
        given: Any = sent.concept if is_many else [sent.concept]
        spelt = [_as_stored(catalog, stored, name, stored.concepts) for name in given]
        is_same = all(name in stored.concepts for name in spelt) and {*stored.concepts} <= {*spelt}
        fields["concepts"] = stored.concepts if is_same else spelt
    return {
        name: value for name, value in fields.items() if value is not None or name not in filled_in
    }


def _as_stored(
    catalog: Catalog, stored: Event, given: str | None, names: Iterable[str | None]
) -> str | None:
    """Find which of a stored event's names the caller means by `given`.

    This also works if the concept has been renamed since.
    """
    for name in filter(None, names):
        renamed = catalog.find(catalog.concept_at, stored.course, name)
        current = name if renamed is None else catalog.concepts[renamed].id
        if given in (name, name.removeprefix(":"), f"{stored.course}:{name}", current):
            return name
    return given
