"""Checks on the numbers that a simulation is set up with."""

from collections.abc import Callable
from typing import Any

import attrs

from graspkit.errors import InputError

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def check_number(name: str, value: object, least: float, most: float, *, whole: bool) -> None:
    kinds = int if whole else int | float
    if isinstance(value, bool) or not isinstance(value, kinds) or not least <= value <= most:
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {least:,} to {most:,}, not {value!r}.")


def between(least: float, most: float, *, whole: bool = False) -> Validator:
    """An attrs validator. None passes where it is the field's default."""

    def check(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if value is not None or field.default is not None:
            check_number(field.name, value, least, most, whole=whole)

    return check
