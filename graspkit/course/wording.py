"""Says in an author's words what pydantic found wrong with a value."""

import re
from collections.abc import Mapping

from pydantic_core import ErrorDetails

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.scalars import Unquoted

_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "tuple_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "model_attributes_type": "a mapping",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def describe(place: Place, error: ErrorDetails) -> None:
    """Report one of pydantic's errors at its place."""
    kind, context = error["type"], error.get("ctx", {})
    if kind in ("missing", "union_tag_not_found"):
        key = place.path[-1] if kind == "missing" else "type"
        place.report("missing-key", f"The key {key!r} is missing.", "Add it.")
        return
    if kind == "union_tag_invalid":
        place = place.at("type")
    *_, (container, key) = place.document.walk(place.path)
    value = container[key]
    name = next(key for key in reversed(place.path) if isinstance(key, str))
    subject = quoted(key) if isinstance(key, str) else f"An item of {quoted(name)}"
    if isinstance(value, Unquoted) and not value:
        message, mend = "has no value.", "Give it one, or remove it."
    elif bound := next((bound for bound in _BOUNDS if bound in context), None):
        message, mend = f"is {value}.", f"Make it {_BOUNDS[bound]} {context[bound]:g}."
    elif choices := context.get("expected") or context.get("expected_tags"):
        nearest = place.document.suggestion(str(value), re.findall("'(.+?)'", choices))
        message, mend = f"cannot be {_shown(value)}.", nearest or f"Use {choices}."
    elif kind in _EXPECTED:
        message = f"must be {_EXPECTED[kind]}, but is {_shown(value)}."
        mend = _mend_type(kind, value, name)
    elif kind == "too_short":
        message, mend = "is empty.", "Add at least one item."
    elif kind == "value_error":
        fault, mend = context["error"].args
        message = f"{fault}."
    else:
        message, mend = f"is not valid: {error['msg']}.", "Change it."
    place.report("invalid-value", f"{subject} {message}", mend)


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    is_text = isinstance(value, str) and not isinstance(value, Unquoted)
    return f"the text {quoted(value)}" if is_text else quoted(value)[1:-1]


def _mend_type(kind: str, value: object, key: str) -> str:
    if kind == "string_type":
        if key == "correct" and isinstance(value, list):
            return "Write indices as text, such as '2,0,1'."
        return "Put quotes around it, if it is meant as text."
    if key == "review" and isinstance(value, str):
        return "To choose a memory model, write 'review: {model: NAME}'."
    if kind == "tuple_type":
        return "Put the items in [brackets], or start each with '- '."
    if kind in ("int_type", "float_type"):
        return "Write a plain number such as 3 or 0.75: no quotes, units or decimal comma."
    return "Write it without quotes." if kind == "bool_type" else "Write it as 'key: value' lines."
