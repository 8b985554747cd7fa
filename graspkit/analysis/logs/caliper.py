"""IMS Caliper 1.1 and 1.2 events, read as the xAPI statements that say the same.

Only a `GradeEvent` has an outcome. An `AssessmentItemEvent` says whose attempt it was, at which
item and when, which a grade may leave to a link.
"""

from collections.abc import Iterator
from typing import Any

import attrs

from graspkit.analysis.logs import xapi_export as terms
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.xapi import read_xapi
from graspkit.errors import DataError
from graspkit.tables.records import Record, Records


def is_caliper(record: Record) -> bool:
    return "imsglobal.org/ctx/caliper" in str(record.get("dataVersion") or record.get("@context"))


def read_caliper(records: Records, options: Options) -> Log:
    events = list(_events(records))
    attempts: dict[str, Record] = {}
    latest: dict[str, Record] = {}  # each attempt's grade, as a teacher may mark it again
    for _, event in sorted(events, key=lambda found: str(found[1].get("eventTime"))):
        if event.get("type") == "AssessmentItemEvent" and event.get("action") == "Completed":
            attempt = _entity(_entity(event.get("generated")).get("attempt"))
            seen = {"assignee": event.get("actor"), "assignable": event.get("object")}
            attempts[_id(attempt)] = {"endedAtTime": event.get("eventTime"), **attempt, **seen}
        elif event.get("type") == "GradeEvent":
            latest[_id(event.get("object"))] = event
    standing = {id(event) for event in latest.values()}
    statements = [
        (place, _statement(event, attempts, is_grade=id(event) in standing))
        for place, event in events
    ]
    log = read_xapi(attrs.evolve(records, files=(), items=statements), options, None)
    return attrs.evolve(log, format=LogFormat.CALIPER)


def _events(records: Records) -> Iterator[tuple[str, Record]]:
    """Also those that a sensor sends together, as an envelope's `data`."""
    for place, record in records:
        data = record.get("data")
        for number, event in enumerate(data, 1) if isinstance(data, list) else [(0, record)]:
            where = f"{place}, event {number}" if number else place
            if not isinstance(event, dict):
                raise DataError(f"{records.name}, {where} is not a Caliper event.")
            yield where, event


def _statement(event: Record, attempts: dict[str, Record], *, is_grade: bool) -> Record:
    if not is_grade:
        return {"actor": {}, "verb": {"id": "other"}, "object": {}}
    attempt, score = _entity(event.get("object")), _entity(event.get("generated"))
    attempt = {**attempt, **attempts.get(_id(attempt), {})}
    item = _entity(attempt.get("assignable"))
    objectives = item.get("learningObjectives")
    by_group = _entity(attempt.get("assignee")).get("type") == "Group"
    return {
        "id": event.get("id"),
        "actor": {} if by_group else {"openid": _id(attempt.get("assignee")) or None},
        "verb": {"id": terms.ANSWERED},
        "object": {"id": _id(item) or None},
        "timestamp": attempt.get("endedAtTime") or event.get("eventTime"),
        "result": {
            "score": {"raw": score.get("scoreGiven"), "max": score.get("maxScore")},
            "duration": attempt.get("duration"),
        },
        "context": {
            "contextActivities": {"parent": [{"id": _id(item.get("isPartOf"))}]},
            "extensions": {
                terms.ATTEMPT: attempt.get("count"),
                f"{terms.OWN}concepts": [*map(_id, objectives)]
                if isinstance(objectives, list)
                else [],
            },
        },
    }


def _entity(value: Any) -> Record:
    """An entity is an object, or just its IRI."""
    return value if isinstance(value, dict) else {"id": value}


def _id(value: Any) -> str:
    return str(_entity(value).get("id") or "")
