"""A learner's log as text: an export, in JSON Lines.

It holds the events and not the state, so it stays good through course changes and upgrades.
Releases before 0.3.0 also wrote snapshots, as one JSON document. Those are still read.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from graspkit.errors import DataError, InputError
from graspkit.events.codec import from_json
from graspkit.events.types import Event
from graspkit.values import to_json

EXPORT_FORMAT, EXPORT_VERSION = "graspkit-learner", 1
SNAPSHOT_FORMAT, SNAPSHOT_VERSION = "graspkit-snapshot", 1
_EXPORT_HEADER = re.compile(rf'[\ufeff\s]*{{"format": ?"{EXPORT_FORMAT}"')


def write_export(learner: str, events: Sequence[Event]) -> str:
    """A header line, then one line for each event. Exports can be joined end to end."""
    header = {"format": EXPORT_FORMAT, "version": EXPORT_VERSION, "learner": learner}
    return "".join(f"{to_json(line)}\n" for line in ({**header, "events": len(events)}, *events))


def read_export(text: str | Iterable[str]) -> list[Event]:
    if isinstance(text, bytes) or not isinstance(text, Iterable):
        raise InputError(f"Pass the export's text or its open file, not {type(text).__name__}.")
    parts: list[tuple[dict[str, Any], list[Event]]] = []
    for number, line in enumerate(text.split("\n") if isinstance(text, str) else text, start=1):
        if not isinstance(line, str):
            raise InputError("Open the export as text, not as bytes.")
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        where = f"Line {number} of the export"
        fields = _object(line, where) if '"format"' in line or not parts else {}
        if "format" in fields or not parts:
            _check_header(fields, EXPORT_FORMAT, EXPORT_VERSION, where)
            parts.append((fields, []))
        else:
            header, events = parts[-1]
            events.append(_owned(from_json(line, where), header, where))
    if not parts:
        raise DataError("The export is empty.")
    for header, events in parts:
        if header.get("events", len(events)) != len(events):
            raise DataError(
                f"The export of {header['learner']!r} should hold {header['events']!r} events, "
                f"and holds {len(events)}. It was cut short or edited: export it again."
            )
    return [event for _, events in parts for event in events]


def read_snapshot(text: str) -> list[Event]:
    """The events of an export, or of a snapshot that an earlier release wrote."""
    if not isinstance(text, str):
        raise InputError(f"Pass the text that snapshot() gave, not {type(text).__name__}.")
    if _EXPORT_HEADER.match(text):
        return read_export(text)
    fields = _object(text.lstrip("\ufeff"), "The snapshot")
    _check_header(fields, SNAPSHOT_FORMAT, SNAPSHOT_VERSION, "The snapshot")
    if not isinstance(fields.get("events"), list):
        raise DataError("The snapshot has no list of events.")
    events = []
    for number, stored in enumerate(fields["events"], start=1):
        where = f"Event {number} of the snapshot"
        events.append(_owned(from_json(json.dumps(stored), where), fields, where))
    return events


def _object(text: str, where: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{where} is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise DataError(f"{where} is not a JSON object.")
    return fields


def _check_header(fields: dict[str, Any], name: str, version: int, where: str) -> None:
    if fields.get("format") != name or not isinstance(fields.get("learner"), str):
        raise DataError(f"{where} should have the format {name!r} and name a learner.")
    if fields.get("version") != version:
        raise DataError(
            f"{where} has the format version {fields.get('version')!r}, and this graspkit reads "
            f"{version}. Upgrade graspkit."
        )


def _owned(event: Event, header: dict[str, Any], where: str) -> Event:
    if event.learner != header["learner"]:
        raise DataError(f"{where} is of {event.learner!r}, among those of {header['learner']!r}.")
    return event
