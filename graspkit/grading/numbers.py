"""Marks a number. Values are exact fractions, so nothing depends on binary rounding."""

import math
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import attrs

from graspkit.errors import UnreadableError
from graspkit.grading.characters import separators
from graspkit.grading.forms import form
from graspkit.grading.parsing import Node, parse, spelt_out
from graspkit.grading.units import conversion_factor, same_unit, symbols

FORM_AND_TOLERANCE = {
    "type": "object",
    "properties": {
        "tolerance": {"type": "number", "minimum": 0, "default": 0},
        "require_form": {"type": "boolean", "default": False},
    },
    "additionalProperties": False,
}
_MOST_BITS = 10_000
_LARGEST_FACTORIAL = 1000
_QUANTITY = re.compile(
    r"(?:(?:[^\W\d]\w*'*(?:\([^()]*\))? ?)?[=≈] ?)?"  # the name in x = 5 or f(2) = 5
    r"(?P<sign>[-+]?) ?(?P<currency>[^\w\s.,()+-]?)"
    r"(?P<value>(?:[-+\d.,()/÷^*×·⋅ %]|(?<=[\d.])[eE](?=[-+]?\d)|percent\b)*)(?P<unit>.*)"
)
_UNIT = re.compile(r"(?:[^\W\d_]|[°/*·'\"^(). -]|(?<=[\^(-])\d|(?<=[a-z])[23])*")


class Quantity(NamedTuple):
    value: Fraction
    tree: Node
    unit: str
    mark: str  # a currency or a lone degree sign, which the learner may leave off


@lru_cache(maxsize=256)
def _exactly(written: float) -> Fraction:
    """Read a float as it was written, so that 0.1 is exactly a tenth."""
    return Fraction(str(written))


@attrs.frozen
class NumberGrader:
    """A number in any usual notation, with the key's unit if it has one."""

    options_schema: ClassVar = FORM_AND_TOLERANCE

    tolerance: float = 0
    require_form: bool = False

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        wanted, given = read_key(key), read_quantity(answer, locale)
        if not same_unit(given.unit, wanted.unit):
            factor = conversion_factor(given.unit, wanted.unit)
            # The value is right but in another unit. Converting it may be the point of the
            # question.
            if factor and abs(given.value * factor - wanted.value) <= _exactly(self.tolerance):
                raise UnreadableError(f"Give the answer in {wanted.unit}.")
            return False
        if wanted.mark and given.mark not in ("", wanted.mark):
            return False
        if self.require_form and _notation(given.tree) != _notation(wanted.tree):
            return False
        if given.value == wanted.value:
            return not self.require_form or form(given.tree) == form(wanted.tree)
        return abs(given.value - wanted.value) <= _exactly(self.tolerance)

    def read_any(self, answer: str, locale: str | None) -> None:
        """Raise `UnreadableError` for text that is not an answer to a plain number."""
        self.accepts(answer, "0", locale)


@lru_cache(maxsize=4096)
def read_key(key: str) -> Quantity:
    return read_quantity(key, None)


def read_quantity(text: str, locale: str | None) -> Quantity:
    found = _QUANTITY.fullmatch(separators(locale).to_point(spelt_out(text)))
    assert found  # every part is optional
    sign, mark, value, unit = found.groups()
    unit = unit.removesuffix(".")
    if not mark and (symbols(unit) == "°" or _is_currency(unit)):
        mark, unit = symbols(unit), ""
    elif mark and not _is_currency(mark):
        value = ""
    if not value.strip() or not _UNIT.fullmatch(unit):
        raise UnreadableError("It is not a number.")
    tree = parse(sign + value, frozenset())
    if not _is_one_number(tree):
        raise UnreadableError("It is not one number. Work it out, and give the result.")
    if (exact := exact_value(tree)) is None:
        raise UnreadableError("It divides by zero, takes a root, or has too many digits.")
    return Quantity(exact, tree, unit.strip(), mark)


def _is_currency(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sc"


def _is_one_number(node: Node) -> bool:
    """Whether it is one number, such as 3/4 or 2×10^5, with no sum or product to work out."""
    match node:
        case Node("product", (_, Node("over") | Node("power", (Node("number", _, "10"), _)))):
            pass
        case Node("sum" | "product" | "list" | "plus-minus"):
            return False
    return all(map(_is_one_number, node.parts))


def exact_value(node: Node) -> Fraction | None:
    """The value of plain arithmetic. None for all else, and for what has too many digits."""
    if node.kind == "number":
        return Fraction(int(node.text)) if node.text.isdigit() else Fraction(node.text)
    operands = []
    for part in node.parts:
        if (operand := exact_value(part)) is None:
            return None
        operands.append(operand)
    if sum(map(_bits, operands)) > _MOST_BITS:
        return None
    match node.kind, operands:
        case "power", [base, times] if times.denominator == 1 and (base or times >= 0):
            return base**times.numerator if _bits(base) * abs(times) <= _MOST_BITS else None
        case "call", [n] if node.text == "!" and n.denominator == 1:
            return Fraction(math.factorial(int(n))) if 0 <= n <= _LARGEST_FACTORIAL else None
        case "sum", terms:
            return sum(terms, Fraction())
        case "over" | "mixed", [*_, 0]:
            return None
    value: Fraction | None = arithmetic(node.kind, operands)
    return value


def arithmetic(kind: str, operands: list[Any]) -> Any:
    """Apply an operation that works alike on fractions and mpmath's numbers. None for others."""
    match kind, operands:
        case "product", factors:
            return math.prod(factors)
        case "minus", [x]:
            return -x
        case "over", [x]:
            return 1 / x
        case "percent", [x]:
            return x / 100
        case "mixed", [whole, above, below]:
            return whole + above / below
    return None


def _bits(value: Fraction) -> int:
    return max(map(int.bit_length, value.as_integer_ratio()))


def _notation(tree: Node) -> list[str]:
    """The kinds of node in a tree, which differ for 0.5, 1/2, 50% and 5e-1."""
    return sorted(node.kind for node in tree.walk() if node.kind != "minus")
