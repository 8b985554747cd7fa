"""Events as JSON and as database rows, and their JSON Schema, all made from the event classes."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache, reduce
from operator import or_
from typing import Annotated, Any, Literal

import attrs
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model

from graspkit.errors import DataError
from graspkit.events.assistance import Assistance
from graspkit.events.types import (
    COMMON_FIELDS,
    EVENT_CLASSES,
    EVENT_VERSION,
    Answer,
    Event,
    TaskKind,
)
from graspkit.values import plain

# Times are microseconds since 1970 and `concepts` is JSON. A field with no column of its own goes
# into `detail`, as JSON, so a new one needs no migration.
COLUMNS = (
    "learner", "version", "type", "id", "course", "at_us", "arrived_at_us", "at_given", "concepts",
    "problem", "step", "task", "kind", "opportunity", "correct", "assistance", "detail",
)  # fmt: skip

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_KINDS = {kind.value: kind for kind in TaskKind}
_LEVELS = {level.value: level for level in Assistance}
# The fields in `detail` that JSON holds as text.
_FROM_TEXT: dict[str, Callable[[Any], object]] = {
    "stated_at": datetime.fromisoformat,
    "stated_assistance": Assistance,
}
_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class NewerFormatError(DataError):
    """An event was written by a newer graspkit."""


def event_schema() -> dict[str, Any]:
    """The JSON Schema of one event."""
    return _json_reader().json_schema()


def from_json(text: str | bytes, where: str = "The event") -> Event:
    """Check and read what `Event.to_json` wrote. `where` names the place in an error."""
    try:
        fields = vars(_json_reader().validate_json(text))
        if detail := fields.pop("detail", None):
            fields.update(vars(detail))
        return _built(EVENT_CLASSES[fields.pop("type")], fields)
    except ValidationError as error:
        faults = error.errors()
        for fault in faults:
            if fault["type"] == "union_tag_invalid":
                _require_known(where, fault["input"]["type"], EVENT_VERSION)
            if fault["loc"][1:] == ("version",) and fault["type"] == "less_than_equal":
                _require_known(where, str(fault["loc"][0]), fault["input"])
        named = ((".".join(map(str, fault["loc"][1:])), fault["msg"]) for fault in faults)
        cause = "; ".join(": ".join(filter(None, fault)) for fault in named)
    except (ValueError, OverflowError) as error:
        cause = str(error)
    raise DataError(f"{where} is not a valid event: {cause}.")


def to_row(event: Event) -> tuple[Any, ...]:
    """The values of `COLUMNS`. One that its type of event does not have is None."""
    detail = {
        name: plain(value)
        for name in _detail_fields(event.type)
        if (value := getattr(event, name)) is not None
    }
    task, kind = getattr(event, "task", None), getattr(event, "kind", None)
    assistance = getattr(event, "assistance", None)
    return (
        event.learner,
        event.version,
        str(event.type),
        event.id,
        event.course,
        (event.at - _EPOCH) // _MICROSECOND,
        (event.arrived_at - _EPOCH) // _MICROSECOND,
        event.at_given,
        _names_text(event.concepts),
        getattr(event, "problem", None),
        getattr(event, "step", None),
        task,
        kind and str(kind),
        # With a task, the opportunity key is the task's id.
        None if task else getattr(event, "opportunity", None),
        getattr(event, "correct", None),
        assistance and str(assistance),
        _compact(detail) if detail else None,
    )


def from_row(values: Sequence[Any]) -> Event:
    """Read the values of `COLUMNS`. They were checked when they were written."""
    (learner, version, type, id, course, at_us, arrived_at_us, at_given, concepts,
     problem, step, task, kind, opportunity, correct, assistance, detail) = values  # fmt: skip
    if version > EVENT_VERSION or type not in EVENT_CLASSES:
        _require_known(f"The event {id!r}", type, version)
    fields = {
        "learner": learner,
        "version": version,
        "id": id,
        "course": course,
        "at": _EPOCH + _MICROSECOND * at_us,
        "arrived_at": _EPOCH + _MICROSECOND * arrived_at_us,
        "at_given": bool(at_given),  # SQLite gives 0 or 1
        "concepts": _names(concepts),
        "problem": problem,
        "step": step,
        "task": task,
        "kind": kind and _KINDS[kind],
        "opportunity": opportunity,
        "correct": bool(correct),
        "assistance": assistance and _LEVELS[assistance],
    }
    for name in _idle_columns(type):
        del fields[name]
    if detail:
        # `meta` can be changed by its reader, so each event needs its own.
        fields.update(_read_detail(detail) if '"meta"' in detail else _read_usual_detail(detail))
    return _built(EVENT_CLASSES[type], fields)


def _read_detail(text: str) -> dict[str, Any]:
    fields = {}
    for name, value in json.loads(text).items():
        value = tuple(value) if isinstance(value, list) else value
        fields[name] = _FROM_TEXT[name](value) if name in _FROM_TEXT else value
    return fields


# Few different texts fill most rows. Without these caches, a replay would take a fifth longer.
_read_usual_detail = lru_cache(maxsize=1024)(_read_detail)
_names_text = lru_cache(maxsize=4096)(_compact)


@lru_cache(maxsize=4096)
def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _built(event_class: type[Event], fields: dict[str, Any]) -> Event:
    if "opportunity" in fields:
        fields["opportunity"] = fields["task"] or fields["opportunity"]
    return event_class(**fields)


def _require_known(where: str, type: object, version: int) -> None:
    if version > EVENT_VERSION:
        raise NewerFormatError(
            f"{where} has format version {version}, and this graspkit reads up to "
            f"{EVENT_VERSION}. Upgrade graspkit."
        )
    if not isinstance(type, str) or type not in EVENT_CLASSES:
        raise NewerFormatError(
            f"{where} is of the type {type!r:.60}, which this graspkit does not know. "
            "Upgrade graspkit."
        )


@cache
def _detail_fields(type: str) -> list[str]:
    return ["stated_at", *(name for name in EVENT_CLASSES[type].own_fields if name not in COLUMNS)]


@cache
def _idle_columns(type: str) -> set[str]:
    """The columns that an answer uses but this type of event does not."""
    return set(COLUMNS) & set(Answer.own_fields) - set(EVENT_CLASSES[type].own_fields)


@cache
def _json_reader() -> TypeAdapter[Any]:
    """Built on first use, as pydantic takes some time to define the models."""
    union = reduce(or_, map(_json_model, EVENT_CLASSES.values()))
    tagged: Any = Annotated[union, Field(discriminator="type", title="graspkit event")]
    return TypeAdapter(tagged)


def _json_model(event_class: type[Event]) -> Any:
    def declared(names: Iterable[str]) -> dict[str, Any]:
        """A stored event must state its version, though a new one need not."""
        return {
            field.name: (field.type, ...)
            if field.default is attrs.NOTHING or field.name == "version"
            else (field.type, field.default)
            for field in map(attrs.fields_dict(event_class).__getitem__, names)
        }

    name, own = event_class.__name__, declared(event_class.own_fields)
    if event_class.has_detail:
        own = {"detail": (create_model(f"{name}Detail", __config__=_STRICT, **own), ...)}
    tag: dict[str, Any] = {"type": (Literal[event_class.type.value], ...)}
    return create_model(
        name,
        __config__=_STRICT,
        __doc__=event_class.__doc__,
        **tag,
        **declared(COMMON_FIELDS),
        **own,
    )
