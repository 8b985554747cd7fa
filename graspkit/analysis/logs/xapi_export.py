"""Events as xAPI 1.0.3 statements, which carry their assistance. It needs no extra."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from graspkit.core import (
    Answer,
    Event,
    EventType,
    Help,
    StepSkip,
    Void,
    attempt_key,
    opportunity_key,
)
from graspkit.errors import InputError
from graspkit.values import plain

ANSWERED = "http://adlnet.gov/expapi/verbs/answered"
ASKED = "http://adlnet.gov/expapi/verbs/asked"
VOIDED = "http://adlnet.gov/expapi/verbs/voided"
SKIPPED = "http://id.tincanapi.com/verb/skipped"
INTERACTION = "http://adlnet.gov/expapi/activities/cmi.interaction"
OBJECTIVE = "http://adlnet.gov/expapi/activities/objective"
COURSE = "http://adlnet.gov/expapi/activities/course"
ATTEMPT = "http://id.tincanapi.com/extension/attempt-id"
# Followed by the name of an event's field.
OWN = "urn:graspkit:xapi:"

Statement = dict[str, Any]
_OWN_FIELDS = (
    *("assistance", "course", "concepts", "problem", "step", "kind"),
    *("meta", "selector", "fast_forward", "variant", "difficulty", "guess", "profile"),
)
_FIRST_VERSION_WITH_HELP = 3
_VERBS = {EventType.ANSWER: ANSWERED, EventType.HELP: ASKED, EventType.SKIP: SKIPPED}


def to_xapi(events: Iterable[Event], *, home_page: str) -> list[Statement]:
    """Write events as xAPI statements.

    Args:
        events: Such as `tutor.events("ada")`, or `tutor.store.scan()`.
        home_page: Your site's URL. Learners are accounts there, and activities' ids start with it.

    Returns:
        A statement for each answer, help, fast-forwarded step, and void of one of those. An event
        always gives the same statement, so sending it to a record store twice is safe.

    Raises:
        InputError: These are no events, or `home_page` is no URL.
    """
    if not isinstance(home_page, str) or not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", home_page):
        raise InputError(f"home_page must be a URL such as https://example.org, not {home_page!r}.")
    given = list(events) if isinstance(events, Iterable) else [events]
    if not all(isinstance(event, Event) for event in given):
        raise InputError("to_xapi takes events, such as tutor.events('ada') or tutor.store.scan().")
    # A void's target may have been sent in an earlier batch. So a void is left out only if its
    # target is here and is of a kind that is not exported.
    unsent = {(event.learner, event.id) for event in given if event.type not in _VERBS}
    statements = []
    for event in given:
        if isinstance(event, Answer | Help | StepSkip):
            statements.append(_about_a_step(event, home_page))
        elif isinstance(event, Void) and (event.learner, event.target) not in unsent:
            target = _uuid(home_page, event.learner, event.target)
            reference = {"objectType": "StatementRef", "id": target}
            statements.append(_statement(event, home_page, VOIDED, reference))
    return statements


def _about_a_step(event: Answer | Help | StepSkip, home_page: str) -> Statement:
    course = f"{home_page.rstrip('/')}/courses/{quote(event.course, safe='')}"
    concepts = [quote(concept, safe="") for concept in event.concepts]
    if event.problem is None:
        activity = f"{course}/practice/{'+'.join(sorted(concepts))}"
    else:
        activity = f"{course}/problems/{quote(event.problem, safe='')}"
        activity += "" if event.step is None else f"/steps/{event.step}"
    question = _activity(activity, INTERACTION)
    question["definition"]["interactionType"] = "other"
    statement = _statement(event, home_page, _VERBS[event.type], question)
    if isinstance(event, Answer):
        statement["result"] = _result(event)
    related = {
        "grouping": [_activity(course, COURSE)],
        "other": [_activity(f"{course}/concepts/{name}", OBJECTIVE) for name in concepts],
    }
    # Each answer is an opportunity of its own, unless it shares a key with others.
    key = opportunity_key(event)
    fields = {name: plain(getattr(event, name, None)) for name in _OWN_FIELDS}
    # A statement cannot change once it is sent. So help that was synced late is not added to its
    # answer here, and a reader is given what it needs for that. Older events gain no field.
    if getattr(event, "task", None) and event.version >= _FIRST_VERSION_WITH_HELP:
        fields["arrived_at"] = event.arrived_at.isoformat()
    if isinstance(event, Help):
        key, fields["at_given"] = attempt_key(event.task), event.at_given
    shared = None if key is None else _uuid(home_page, event.learner, key, "")
    fields["opportunity"] = shared or statement["id"]
    statement["context"] = {
        "contextActivities": {kind: found for kind, found in related.items() if found},
        "extensions": {OWN + k: v for k, v in fields.items() if v is not None},
    }
    return statement


def _result(event: Answer) -> Statement:
    result: Statement = {"success": event.correct}
    if event.score is not None:
        result["score"] = {"scaled": event.score}
    if event.duration is not None:
        result["duration"] = f"PT{Decimal(repr(event.duration)):f}S"  # ISO 8601 has no exponents
    return result


def _statement(event: Event, home_page: str, verb: str, object: Statement) -> Statement:
    return {
        "id": _uuid(home_page, event.learner, event.id),
        "actor": {"objectType": "Agent", "account": {"homePage": home_page, "name": event.learner}},
        "verb": {"id": verb, "display": {"en": verb.rpartition("/")[2]}},
        "object": object,
        "timestamp": event.at.isoformat(),
    }


def _activity(id: str, type: str) -> Statement:
    return {"objectType": "Activity", "id": id, "definition": {"type": type}}


def _uuid(*parts: str) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(parts)))
