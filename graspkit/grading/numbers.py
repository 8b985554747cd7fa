"""Marks a number. Values are exact fractions, so nothing depends on binary rounding."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, NamedTuple

import attrs

from graspkit.errors import UnreadableError
from graspkit.grading.characters import separators
from graspkit.grading.forms import form
from graspkit.grading.parsing import Node, parse, spelt_out

FORM_AND_TOLERANCE = {
    "type": "object",
    "properties": {
        "tolerance": {"type": "number", "minimum": 0, "default": 0},
        "require_form": {"type": "boolean", "default": False},
    },
    "additionalProperties": False,
}
_MOST_BITS = 10_000
_QUANTITY = re.compile(
    r"(?:(?:[^\W\d]\w*'*(?:\([^()]*\))? ?)?[=≈] ?)?"  # the name in x = 5 or f(2) = 5
    r"(?P<sign>[-+]?) ?(?P<currency>[^\w\s.,()+-]?)"
    r"(?P<value>(?:[-+\d.,()/÷^*×·⋅ %]|(?<=[\d.])[eE](?=[-+]?\d)|percent\b)*)(?P<unit>.*)"
)
_UNIT = re.compile(r"(?:[^\W\d_]|[°/*·'\"^(). -]|(?<=[\^(-])\d)*")
_DEGREES = re.compile(r"^(?:degrees?|deg|º)(?![a-z])")


class Quantity(NamedTuple):
    value: Fraction
    tree: Node
    unit: str
    mark: str  # a currency or a lone degree sign, which goes without saying


@lru_cache(maxsize=256)
def _exactly(written: float) -> Fraction:
    """0.1 as a tenth, and not as the nearest binary fraction."""
    return Fraction(str(written))


@attrs.frozen
class NumberGrader:
    """A number in any usual notation, with the key's unit if it has one."""

    options_schema: ClassVar = FORM_AND_TOLERANCE

    tolerance: float = 0
    require_form: bool = False

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        wanted, given = read_key(key), read_quantity(answer, locale)
        if given.unit and not wanted.unit:
            raise UnreadableError("Give the number alone, with no letters or unit.")
        if given.unit != wanted.unit or (wanted.mark and given.mark not in ("", wanted.mark)):
            return False
        if self.require_form and _notation(given.tree) != _notation(wanted.tree):
            return False
        if given.value == wanted.value:
            return not self.require_form or form(given.tree) == form(wanted.tree)
        return abs(given.value - wanted.value) <= _exactly(self.tolerance)


@lru_cache(maxsize=4096)
def read_key(key: str) -> Quantity:
    return read_quantity(key, None)


def read_quantity(text: str, locale: str | None) -> Quantity:
    found = _QUANTITY.fullmatch(separators(locale).to_point(spelt_out(text)))
    assert found  # every part is optional
    sign, mark, value, unit = found.groups()
    unit = _DEGREES.sub("°", unit).removesuffix(".")
    if not mark and (unit == "°" or _is_currency(unit)):
        mark, unit = unit, ""
    elif mark and not _is_currency(mark):
        value = ""
    if not value.strip() or not _UNIT.fullmatch(unit):
        raise UnreadableError("It is not a number.")
    tree = parse(sign + value, frozenset())
    try:
        return Quantity(_value(tree), tree, re.sub(r"[ *·^()]", "", unit), mark)
    except ZeroDivisionError:
        raise UnreadableError("It divides by zero.") from None


def _is_currency(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sc"


def _value(node: Node) -> Fraction:
    match node:
        case Node("number", _, digits):
            return Fraction(int(digits)) if digits.isdigit() else Fraction(digits)
        case Node("minus", (operand,)):
            return -_value(operand)
        case Node("percent", (operand,)):
            return _value(operand) / 100
        case Node("mixed", (whole, above, below)):
            return _value(whole) + _value(above) / _value(below)
        case Node("product", (above, Node("over", (below,)))):
            return _value(above) / _value(below)
        case Node("product", (digits, Node("power", (Node("number", _, "10"), _)) as scale)):
            return _value(digits) * _value(scale)
        case Node("power", (base, exponent)) if (times := _value(exponent)).denominator == 1:
            value = _value(base)
            if max(map(int.bit_length, value.as_integer_ratio())) * abs(times) > _MOST_BITS:
                raise UnreadableError("It has too many digits.")
            return value**times.numerator
    raise UnreadableError("It is not one number. Work it out, and give the result.")


def _notation(tree: Node) -> list[str]:
    """What tells 0.5 from 1/2, 50% and 5e-1."""
    return sorted(node.kind for node in tree.walk() if node.kind != "minus")
