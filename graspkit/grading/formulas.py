"""Works out each {{formula}} in a template's text, and writes it as a teacher would.

Formulas are read by the same parser as learners' answers. Nothing is run as code.
"""

import re
from collections.abc import Mapping
from decimal import Context, Decimal
from fractions import Fraction
from math import floor

from graspkit.course.findings import quoted
from graspkit.errors import UnreadableError
from graspkit.grading.numbers import exact_value
from graspkit.grading.parsing import Node, parse, spelt_out, words

FORMULA = re.compile(r"\{\{([^{}]*)\}\}")

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+|/[0-9]+)?")
_NAME = re.compile(r"[^\W\d_]\w*")
_ROUND = re.compile(r"round ?\((.*), ?([0-9])\)")
_REMAINDER = re.compile(r"% *[\w(]")
_MOST_PLACES = 12  # a fraction that needs more decimal places is written as a fraction
_IRRATIONAL_DIGITS = 6
_LOOK_BEHIND = 40  # characters of the text before a number that decide how it is written

# These match the end of the text before a number.
_AFTER_PLUS = re.compile(r"(?P<term>[\w)}\]|%°] *)?\+(?P<space> *)$")
# Matches "2x - ". It does not match "5 - ", where subtracting a negative number may be the point of
# the question, or a dash in prose.
_AFTER_ALGEBRA_MINUS = re.compile(r"(?<![^\W\d])[^\W\d](\^\{?\d+\}?|[²³])? *(?P<sign>[-−]) *$")
_AFTER_OPERATOR = re.compile(r"([-−]|[\w)}] *([*×·÷/]|\\times|\\cdot|\\div)) *$|[\d)^]$")
_AFTER_BULLET = re.compile(r"(^|\n) *[-+] +$")
_AFTER_DIVISION = re.compile(r"([/÷]|\\div) *$|[\d^]$")
_IS_LATEX_ARGUMENT = re.compile(r"(\\sqrt|\\([dt]?frac|binom)(\{[^{}]*\})?)$")
# These match the start of the text after a number. Only x, y and z are certain not to be units.
_BEFORE_UNKNOWN = re.compile(r"[xyz](?![^\W²³]|\{)")
_BEFORE_POWER = re.compile(r" *\^|[²³]|<sup>|&sup[23];")
_BEFORE_FACTOR = re.compile(r"[^\W\d]|\(")


class FormulaError(ValueError):
    """A formula cannot be worked out. The message says which, and why."""


def filled(
    text: str, values: Mapping[str, str], decimal_mark: str = ".", *, exact: bool = False
) -> str:
    """The text with each formula replaced by its value. `values` holds each variable's.

    With `exact`, an irrational value is a fault, unless its formula rounds it.
    """
    done, *rest = FORMULA.split(text)
    while rest:
        formula, after, *rest = rest
        value = worked_out(formula, values, exact=exact)
        if _NUMBER.fullmatch(value):
            in_latex = done.count("$$") % 2 == 1
            start, before = done[:-_LOOK_BEHIND], done[-_LOOK_BEHIND:]
            before, value = _fitted(before, value, after + "{{" * bool(rest), in_latex)
            # Without its braces, LaTeX would put a space after a comma.
            mark = "{,}" if in_latex and decimal_mark == "," else decimal_mark
            done, value = start + before, value.replace(".", mark)
        done += value + after
    return done


def _fitted(before: str, number: str, after: str, in_latex: bool) -> tuple[str, str]:
    """Fit a number into its place. Returns the text before it, which may change, and the number."""
    if _IS_LATEX_ARGUMENT.search(before) or (in_latex and before.endswith(("^", "_"))):
        return before, f"{{{number}}}"  # in x^{{n}}, the formula took the place of LaTeX's braces
    is_negative, is_fraction = number.startswith("-"), "/" in number
    if (is_negative or is_fraction) and _BEFORE_POWER.match(after):
        return before, f"({number})"
    if _AFTER_BULLET.search(before) and not in_latex:
        pass  # the sign before it starts an item of a list
    elif is_negative and (plus := _AFTER_PLUS.search(before)):
        before = before[: plus.start()] + (
            f"{plus['term']}-{plus['space']}" if plus["term"] else "-"
        )
        number = number[1:]
    elif is_negative and (minus := _AFTER_ALGEBRA_MINUS.search(before)):
        before = f"{before[: minus.start('sign')]}+{before[minus.end('sign') :]}"
        number = number[1:]
    elif is_negative and _AFTER_OPERATOR.search(before):
        return before, f"({number})"
    if is_fraction and (_BEFORE_FACTOR.match(after) or _AFTER_DIVISION.search(before)):
        return before, f"({number})"
    starts_a_term = not (_AFTER_DIVISION.search(before) or before.endswith((".", "_")))
    if number in ("1", "-1") and starts_a_term and _BEFORE_UNKNOWN.match(after):
        return before, number[:-1]
    return before, number


def worked_out(formula: str, values: Mapping[str, str], *, exact: bool = False) -> str:
    """A formula's value as text. A variable by itself gives its value just as it was written."""
    formula = formula.strip()
    if formula in values:
        return values[formula]
    rounding = _ROUND.fullmatch(formula)
    try:
        if _REMAINDER.search(formula):
            raise UnreadableError("Here % means percent, and does not give a remainder.")
        with_numbers = _NAME.sub(
            lambda name: _in_place_of(name[0], values), rounding[1] if rounding else formula
        )
        tree = parse(spelt_out(with_numbers))
        value, is_exact = exact_value(tree), True
        if value is None:
            value, is_exact = _nearest_value(tree)
        if exact and not (is_exact or rounding):
            raise UnreadableError(
                "It is irrational, so a right answer would not be equal to the key. Give a "
                "`tolerance`, use round(), or write an expression such as sqrt({{a}})."
            )
    except UnreadableError as error:
        shown = quoted("{{" + formula + "}}")
        raise FormulaError(f"{shown} cannot be worked out. {error.reason}") from None
    if rounding:
        return _rounded(value, int(rounding[2]))
    if not is_exact:
        return f"{Context(_IRRATIONAL_DIGITS).divide(*map(Decimal, value.as_integer_ratio())):f}"
    for places in range(_MOST_PLACES + 1):
        if 10**places % value.denominator == 0:
            return _rounded(value, places)
    return str(value)


def _in_place_of(name: str, values: Mapping[str, str]) -> str:
    """The text that the parser gets in place of a name.

    If a and b are variables, ab is their product.
    """
    if name not in values and (name == "e" or not words(name) or name == "π"):
        return name  # a function or a constant
    factors = [name] if name in values else list(name)
    if name == "round":
        raise UnreadableError("Write round(formula, places) around the whole formula.")
    if not set(factors) <= values.keys():
        raise UnreadableError(f"No variable is named {quoted(name)}.")
    if not all(_NUMBER.fullmatch(values[factor]) for factor in factors):
        raise UnreadableError(f"The value of {quoted(name)} is not a number.")
    return "".join(f"({values[factor]})" for factor in factors)


def _nearest_value(tree: Node) -> tuple[Fraction, bool]:
    """Evaluate a formula that is more than plain arithmetic.

    Also say whether the result is a simple fraction, as √9 is.
    """
    no_value = UnreadableError("It divides by zero, is not one real number, or is too large.")
    if not any(node.kind in ("root", "call", "symbol", "power") for node in tree.walk()):
        raise no_value
    from graspkit.grading.evaluating import CONSTANTS, Point  # needs the math extra

    is_known = all(node.text in CONSTANTS for node in tree.walk() if node.kind == "symbol")
    value = Point({}).value(tree) if is_known else None
    if value is None or value.imag:
        raise no_value
    close = Fraction(str(value))
    simple = close.limit_denominator(10**_MOST_PLACES)
    return (simple, True) if abs(simple - close) <= abs(close) / 10**60 else (close, False)


def _rounded(value: Fraction, places: int) -> str:
    """With exactly so many decimal places. A half is rounded away from zero, as at school."""
    digits = floor(abs(value) * 10**places + Fraction(1, 2))
    whole, decimals = divmod(digits, 10**places)
    sign = "-" if value < 0 and digits else ""
    return f"{sign}{whole}.{decimals:0{places}}" if places else f"{sign}{whole}"
