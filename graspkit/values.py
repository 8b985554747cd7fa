"""Turns the values graspkit returns into JSON."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from enum import Enum
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, TypeVar

import attrs

# Field metadata for what is not part of a value's JSON, such as a cache.
NOT_IN_JSON = {"json": False}
T = TypeVar("T")
_ALREADY_PLAIN = frozenset({str, int, float, bool, type(None)})


class Value:
    """Base of the immutable attrs classes that calls return."""

    __slots__ = ()

    # A class that adds keys in its own `to_dict` lists each with its type, for its JSON Schema.
    json_extras: ClassVar[tuple[tuple[str, Any], ...]] = ()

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

    # With these two, dict(value) works, which is how web frameworks turn an object into JSON.
    def keys(self) -> Iterable[str]:
        return self.to_dict().keys()

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError(f"{type(self).__name__} is not a sequence. Use one of its attributes.")
        return self.to_dict()[name]

    # Without this, Python would loop by asking for value[0], value[1] and so on. It is None, and
    # not a method that raises, so that other libraries do not take a value for a collection.
    __iter__: ClassVar[None] = None

    def __contains__(self, item: object) -> NoReturn:
        # To look among the field names would make `"voltage" in progress` quietly false.
        raise TypeError(
            f"{type(self).__name__} is not a collection. "
            "Use `in` on one of its attributes, or on its to_dict()."
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        """Lets a value be the declared result of a FastAPI route, or a field of a model."""
        # Imported here because it loads pydantic, which is slow and which values do not need.
        from graspkit.value_schemas import field_schema

        return field_schema(cls, plain)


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
    """Any returned value, or a collection of them, as JSON text.

    Args:
        value: What a call returned, or a list or mapping of such values.
        indent: Spaces for each level. The default is one line.
    """
    return json.dumps(plain(value), indent=indent, allow_nan=False)


def copied(state: T) -> T:
    """A shallow copy of a dataclass. `copy.copy` would add a third to the time of an answer."""
    return type(state)(*_fields_of(type(state))(state))  # type: ignore[arg-type]


@cache
def _fields_of(state_class: type) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(field.name for field in dataclasses.fields(state_class)))
