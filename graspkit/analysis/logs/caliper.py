"""IMS Caliper 1.1 and 1.2 events, read as the xAPI statements that say the same.

Only a `GradeEvent` has an outcome. Caliper lets an event name an attempt or an item by its IRI
alone, and describe it in another event or by itself. So all descriptions are gathered first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs

from graspkit.analysis.logs import xapi_export as terms
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.xapi import read_xapi
from graspkit.errors import DataError
from graspkit.tables.records import Record, Records

_NO_ANSWER = {"actor": {}, "verb": {"id": "other"}, "object": {}}


def is_caliper(record: Record) -> bool:
    return "imsglobal.org/ctx/caliper" in str(record.get("dataVersion") or record.get("@context"))


def read_caliper(records: Records, options: Options) -> Log:
    events = list(_events(records))
    in_order = sorted((event for _, event in events), key=lambda each: str(each.get("eventTime")))
    entities = _Entities(in_order)
    # A teacher may mark an attempt again. Its last grade stands.
    # Grades of attempts that have no id cannot be told to be of one attempt, so they all stand.
    grades = {
        _id(event.get("object")) or number: event
        for number, event in enumerate(in_order)
        if event.get("type") == "GradeEvent"
    }
    attempts = [entities.get(event.get("object")) for event in grades.values()]
    _refuse_unlinked_totals(records.name, attempts, entities)
    standing = {id(event) for event in grades.values()}
    statements = [
        (place, _statement(event, entities) if id(event) in standing else _NO_ANSWER)
        for place, event in events
    ]
    log = read_xapi(attrs.evolve(records, files=(), items=statements), options, None)
    return attrs.evolve(log, format=LogFormat.CALIPER)


def _events(records: Records) -> Iterator[tuple[str, Record]]:
    """Each event with its place in the file. This unpacks the `data` of a sensor's envelope."""
    for place, record in records:
        data = record.get("data")
        for number, event in enumerate(data, 1) if isinstance(data, list) else [(0, record)]:
            where = f"{place}, event {number}" if number else place
            if not isinstance(event, dict):
                raise DataError(f"{records.name}, {where} is not a Caliper event.")
            yield where, event


class _Entities:
    """Everything that the events say about each IRI. If two disagree, the later one is used."""

    def __init__(self, events: Iterable[Record]) -> None:
        self._described: dict[str, dict[str, Any]] = defaultdict(dict)
        for event in events:
            self._gather(event)
            if event.get("type") == "AssessmentItemEvent" and event.get("action") == "Completed":
                self._complete(event)

    def get(self, reference: Any) -> Record:
        return {**self._described.get(_id(reference), {}), **_stated(_entity(reference))}

    def quiz(self, attempt: Record) -> str:
        """The IRI of what an attempt's item is part of, or "" if nothing says."""
        whole_attempt = self.get(attempt.get("isPartOf"))
        item = self.get(attempt.get("assignable"))
        return _id(item.get("isPartOf") or whole_attempt.get("assignable"))

    def _gather(self, event: Record) -> None:
        waiting = [event]
        while waiting:
            entity = waiting.pop()
            if iri := _id(entity):
                self._described[iri] |= _stated(entity)
            waiting += [value for value in entity.values() if isinstance(value, dict)]

    def _complete(self, event: Record) -> None:
        """The event that completes an item says whose attempt it was, at what, and when."""
        if iri := _id(self.get(event.get("generated")).get("attempt")):
            implied = {
                "assignee": event.get("actor"),
                "assignable": event.get("object"),
                "endedAtTime": event.get("eventTime"),
            }
            self._described[iri] = _stated(implied) | self._described[iri]


def _refuse_unlinked_totals(name: str, attempts: Sequence[Record], entities: _Entities) -> None:
    """Refuse a grade that may be the total of other grades, where no `isPartOf` says so."""
    graded = {_id(attempt.get("assignable")) for attempt in attempts}
    linked = set(map(entities.quiz, attempts))
    quizzes = {iri for iri in graded - linked if entities.get(iri).get("type") == "Assessment"}
    for attempt in attempts:
        if entities.quiz(attempt):
            continue
        item = entities.get(attempt.get("assignable"))
        parts = _id(item).split("/")
        wholes = graded.intersection("/".join(parts[:end]) for end in range(1, len(parts)))
        if item.get("type") == "AssessmentItem":
            wholes |= quizzes
        if wholes := wholes - linked - {""}:
            raise DataError(
                f"{name} grades both {min(wholes)!r} and {_id(item)!r}, which may be a part of it. "
                "The total would count the same work twice. Give each item its 'isPartOf', or "
                "leave out the grades of whole quizzes."
            )


def _statement(event: Record, entities: _Entities) -> Record:
    attempt, score = entities.get(event.get("object")), entities.get(event.get("generated"))
    item = entities.get(attempt.get("assignable"))
    objectives = item.get("learningObjectives") or []
    if not isinstance(objectives, list):  # JSON-LD may write a list of one as that one alone
        objectives = [objectives]
    by_group = entities.get(attempt.get("assignee")).get("type") == "Group"
    return {
        "id": event.get("id"),
        "actor": {} if by_group else {"openid": _id(attempt.get("assignee")) or None},
        "verb": {"id": terms.ANSWERED},
        "object": {"id": _id(item) or None},
        "timestamp": attempt.get("endedAtTime") or event.get("eventTime"),
        "result": {
            "score": {
                "raw": score.get("scoreGiven"),
                "max": score.get("maxScore", item.get("maxScore")),
            },
            "duration": attempt.get("duration"),
        },
        "context": {
            "contextActivities": {"parent": [{"id": entities.quiz(attempt)}]},
            "extensions": {
                terms.ATTEMPT: attempt.get("count"),
                f"{terms.OWN}concepts": [*map(_id, objectives)],
            },
        },
    }


def _entity(value: Any) -> Record:
    """An entity is an object, or just its IRI."""
    return value if isinstance(value, dict) else {"id": value}


def _stated(entity: Record) -> dict[str, Any]:
    return {key: value for key, value in entity.items() if value is not None}


def _id(value: Any) -> str:
    return str(_entity(value).get("id") or "")
