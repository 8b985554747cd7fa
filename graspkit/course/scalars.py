"""Reads YAML scalars.

The field decides the type, so `no`, `010` and `2026.10` stay text in an id.
"""

import math
import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Annotated, Any, Literal, TypeVar

import attrs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    Strict,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
)

T = TypeVar("T")

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_WHOLE = re.compile(r"[-+]?[0-9][0-9_]{0,99}")
_BASED = re.compile(r"0x[0-9a-fA-F]{1,99}|0o[0-7]{1,99}|0b[01]{1,99}")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,99}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_PLAIN_NUMBER = r"^-?[0-9]{1,12}(\.[0-9]{1,12})?$"
_LANGUAGE_TAG = "^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$"

# Matches the unquoted scalars that are something other than text.
is_literal = re.compile(
    "|".join([_WHOLE.pattern, _BASED.pattern, _DECIMAL.pattern, *_WORDS])
).fullmatch


class Unquoted(str):
    """An unquoted number, truth value or null, as it was written."""

    __slots__ = ()

    @property
    def value(self) -> bool | int | float | None:
        if self in _WORDS:
            return _WORDS[self]
        if _WHOLE.fullmatch(self):
            return int(self.replace("_", ""))
        return int(self, 0) if _BASED.fullmatch(self) else float(self)


def typed(value: Any) -> Any:
    """Free-form data with its literals read as numbers, truth values and nulls."""
    if isinstance(value, Unquoted):
        read = value.value
        # A commit hash such as 12e4567 reads as an infinite number, which JSON cannot hold. Keep it
        # as text.
        return str(value) if isinstance(read, float) and math.isinf(read) else read
    if isinstance(value, Mapping):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    return value


def frozen(value: Any) -> Any:
    """Free-form data, read-only."""
    if isinstance(value, dict):
        return MappingProxyType({key: frozen(item) for key, item in value.items()})
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def _whole(value: object) -> object:
    number = typed(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _truth(value: object) -> object:
    words = {"yes": True, "on": True, "no": False, "off": False}
    return words.get(value.lower(), typed(value)) if isinstance(value, str) else value


def _text(value: object) -> object:
    """A Python number or truth value as a course file would spell it."""
    return str(value).lower() if isinstance(value, int | float) else value


def _not_null(value: object) -> object:
    if isinstance(value, Unquoted) and (not value or value in ("~", "null")):
        return None
    return _text(value)


def _not_empty(value: object) -> object:
    return None if isinstance(value, Unquoted) and not value else _text(value)


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("is blank", "Write it as visible text.")
    if "\0" in value:  # events cannot hold one
        raise ValueError("holds a NUL character", "Remove that.")
    return value


def _language_tag(value: str) -> str:
    if not re.fullmatch(_LANGUAGE_TAG, value):
        raise ValueError("is not a language tag", "Write one such as de, pt-BR or fr_CH.")
    return value


def _plain_number(value: str) -> str:
    if not re.fullmatch(_PLAIN_NUMBER, value):
        raise ValueError(
            "is not a plain number", "Write one such as -3 or 0.25, of up to 12 digits."
        )
    return value


@attrs.define
class FaultCount:
    """Counts the faults that a validation has found, and holds the limit on them."""

    limit: int
    so_far: int = 0


class TooManyFaults(Exception):
    """Ends a validation that has met more faults than its `FaultCount` allows."""


def _counting_faults(item: object, validate: Callable[[object], T], info: ValidationInfo) -> T:
    """Stop validating when there are too many faults.

    Otherwise pydantic describes every one, which can take a hundred times the file's size in
    memory.
    """
    count: FaultCount | None = info.context
    if count is None:
        return validate(item)
    before = count.so_far
    try:
        return validate(item)
    except ValidationError as error:
        count.so_far = before + error.error_count()  # which includes those of inner lists
        if count.so_far > count.limit:
            raise TooManyFaults from None
        raise


ListOf = tuple[Annotated[T, WrapValidator(_counting_faults)], ...]

# An editor reads `id: 7` as a number and `- null` as a null, where the loader keeps the text.
_ANY_SCALAR = ["string", "number", "boolean", "null"]

Text = Annotated[str, BeforeValidator(_not_empty), WithJsonSchema({"type": _ANY_SCALAR})]
Prose = Annotated[str, BeforeValidator(_not_null), WithJsonSchema({"type": _ANY_SCALAR[:3]})]
Id = Annotated[
    str,
    AfterValidator(_not_blank),
    BeforeValidator(_text),
    WithJsonSchema({"type": _ANY_SCALAR, "pattern": r"\S"}),
]
Locale = Annotated[
    str, AfterValidator(_language_tag), WithJsonSchema({"type": "string", "pattern": _LANGUAGE_TAG})
]
# It is kept as text, because 1.0 and 1 differ in their decimal places.
PlainNumber = Annotated[
    str,
    AfterValidator(_plain_number),
    BeforeValidator(_text),
    WithJsonSchema({"type": ["number", "string"], "pattern": _PLAIN_NUMBER}),
]
Truth = Annotated[
    bool,
    Strict(),
    BeforeValidator(_truth),
    WithJsonSchema({"enum": [True, False, "yes", "no", "on", "off"]}),
]
RequiredForm = Annotated[
    Literal[True, False, "simplified"],
    BeforeValidator(_truth),
    WithJsonSchema({"enum": [True, False, "yes", "no", "on", "off", "simplified"]}),
]
Data = Annotated[JsonValue, BeforeValidator(typed), WithJsonSchema({})]

_WHOLE_NUMBER, _NUMBER = BeforeValidator(_whole), BeforeValidator(typed)
Count = Annotated[int, Field(strict=True, ge=0, le=10**9), _WHOLE_NUMBER]
PositiveCount = Annotated[int, Field(strict=True, ge=1, le=10**9), _WHOLE_NUMBER]
ZeroToTen = Annotated[int, Field(strict=True, ge=0, le=10), _WHOLE_NUMBER]
OneToFive = Annotated[int, Field(strict=True, ge=1, le=5), _WHOLE_NUMBER]
OneToTen = Annotated[int, Field(strict=True, ge=1, le=10), _WHOLE_NUMBER]
Fraction = Annotated[float, Field(strict=True, ge=0, le=1), _NUMBER]
Threshold = Annotated[float, Field(strict=True, gt=0, lt=1), _NUMBER]
PositiveFraction = Annotated[float, Field(strict=True, gt=0, le=1), _NUMBER]
Tolerance = Annotated[float, Field(strict=True, ge=0), _NUMBER]
Hours = Annotated[float, Field(strict=True, gt=0, le=10**9), _NUMBER]
Days = Annotated[float, Field(strict=True, ge=0, le=36500), _NUMBER]
