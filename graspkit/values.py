"""Turns the values graspkit returns into JSON."""

import json
from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any

import attrs

# Field metadata for what is no part of a value's JSON, such as a cache.
NOT_IN_JSON = {"json": False}
_ALREADY_PLAIN = frozenset({str, int, float, bool, type(None)})


class Value:
    """Base of the immutable attrs classes that calls return."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """This value as dicts, lists, strings and numbers."""
        return {
            field.name: plain(getattr(self, field.name))
            for field in attrs.fields(type(self))  # type: ignore[arg-type]
            if field.metadata.get("json", True)
        }

    def to_json(self) -> str:
        """This value as JSON text."""
        return to_json(self)


def plain(value: Any) -> Any:
    """Any returned value, or a collection of them, as what `json.dumps` accepts."""
    if type(value) in _ALREADY_PLAIN:
        return value
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value


def to_json(value: Any, *, indent: int | None = None) -> str:
    """Any returned value, or a collection of them, as JSON text."""
    return json.dumps(plain(value), indent=indent, allow_nan=False)
