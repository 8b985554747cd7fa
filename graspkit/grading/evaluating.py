"""The value of a tree at a point, to about 90 digits, in bounded time.

Every value is kept within a fixed range, so each operation costs about the same whatever was
typed. Simplifying symbolically has no such bound.
"""

from collections.abc import Mapping
from fractions import Fraction
from random import Random
from typing import Any

from graspkit.errors import needs_extra
from graspkit.grading.numbers import arithmetic
from graspkit.grading.parsing import Node

with needs_extra("math", "Marking an expression"):
    import mpmath

Number = Any  # mpmath's real or complex number

# We use our own context so that the app's mpmath precision is not changed. Threads can share it,
# because we call no function that changes its precision.
_MP = mpmath.MPContext()
_MP.prec = 320
_NOISE_BITS = 260  # a result this many bits smaller than its inputs is only rounding error
_HARMLESS_LOSS_BITS = 20
_ADDED_ERROR = 2.0 ** (20 - _NOISE_BITS)
_RANGE_BITS = 8192
_LARGEST_ARGUMENT = 2**20
_LARGEST_FACTORIAL = 500

CONSTANTS = {"π": +_MP.pi, "e": +_MP.e, "i": _MP.mpc(0, 1)}
_RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}
_RECIPROCALS |= {f"{name}h": f"{other}h" for name, other in _RECIPROCALS.items()}


class _UndefinedError(ArithmeticError):
    """The expression has no value at this point."""


class _OutOfRangeError(ArithmeticError):
    """There is a value, but it is too large or too small to work with."""


class Point:
    """Values for the variables.

    With `add_error`, every sum gets a small error, a little larger than rounding could cause. How
    far that moves a result shows how many of its digits can be trusted.
    """

    def __init__(self, variables: Mapping[str, float], *, add_error: bool = False) -> None:
        self._variables = variables
        self._errors = Random(0) if add_error else None
        self.lost_digits = False  # set when the terms of a sum nearly cancel
        self.left_the_range = False
        self.left_the_reals = False  # set by a complex value, such as √x for a negative x

    def value(self, node: Node) -> Number | None:
        try:
            return self._value(node)
        except ArithmeticError as error:
            self.left_the_range |= isinstance(error, _OutOfRangeError)
            return None

    def _value(self, node: Node) -> Number:
        if node.kind == "number":
            return exactly(node.text)
        if node.kind == "symbol":
            return CONSTANTS.get(node.text) or _MP.mpf(self._variables[node.text])
        operands = [self._value(part) for part in node.parts]
        value = self._apply(node, operands)
        for part in (value.real, value.imag):
            if part and not abs(_MP.mag(part)) < _RANGE_BITS:
                raise _OutOfRangeError
        if not value.imag or _is_noise(value.imag, value):
            return value.real
        self.left_the_reals |= not any(operand.imag for operand in operands)
        return value

    def _sum(self, terms: list[Number]) -> Number:
        total, largest = sum(terms), max(terms, key=_MP.mag)
        lost_bits = _MP.mag(largest) - _MP.mag(total) if total else _MP.prec
        self.lost_digits |= lost_bits > _HARMLESS_LOSS_BITS
        if lost_bits > _NOISE_BITS:
            total = _MP.zero
        if self._errors:
            total += abs(largest) * self._errors.uniform(1, 2) * _ADDED_ERROR
        return total

    def _apply(self, node: Node, operands: list[Number]) -> Number:
        match node.kind, operands:
            case "function", [x]:
                return _unknown_function(node.text, x)
            case "sum", terms:
                return self._sum(terms)
            case "power", [base, exponent]:
                return _power(base, exponent)
            case "root", [x, index]:
                return _power(x, 1 / index)
            case "call", [x, base]:
                return _call("ln", x) / _call("ln", base)
            case "call", [x]:
                return _call(node.text, x)
        if (value := arithmetic(node.kind, operands)) is None:
            raise _UndefinedError  # a list or an equation, where a number should be
        return value


def exactly(written: float | str) -> Number:
    """Read a number as it was written, so that 0.1 is a tenth and not the nearest float."""
    return _MP.mpf(str(written))


def add(*terms: Number) -> Number:
    """The sum, which is exactly zero where the terms cancel."""
    total = sum(terms)
    return _MP.zero if total and any(_is_noise(total, term) for term in terms) else total


def _is_noise(result: Number, source: Number) -> bool:
    return bool(_MP.mag(result) < _MP.mag(source) - _NOISE_BITS)


def _unknown_function(name: str, x: Number) -> Number:
    """A made-up function to use for f or g.

    It differs for each name, and has no special property such as being linear.
    """
    draw = Random(name)
    a, b, c, d = (draw.uniform(0.5, 1.5) for _ in range(4))
    return a + b * x + (c + x) / (d + x * x)


def _power(base: Number, exponent: Number) -> Number:
    if abs(exponent) > _LARGEST_ARGUMENT:
        raise _UndefinedError
    if not base.imag and base < 0 and not exponent.imag:
        # At school the cube root of -8 is -2, and not the principal complex root.
        ratio = Fraction(float(exponent)).limit_denominator(99)
        if ratio.denominator % 2 and not add(exponent * ratio.denominator, -ratio.numerator):
            return (-base) ** exponent * (-1 if ratio.numerator % 2 else 1)
    return base**exponent


def _call(name: str, x: Number) -> Number:
    if name == "abs":
        return abs(x)
    if name == "°":
        return x * CONSTANTS["π"] / 180
    if name == "!":
        if x.imag or abs(x) > _LARGEST_FACTORIAL:
            raise _UndefinedError
        return 1 / _MP.rgamma(x + 1)
    if name == "cot":
        return _call("cos", x) / _call("sin", x)
    if name in _RECIPROCALS:
        return 1 / _call(_RECIPROCALS[name], x)
    if name == "tan":
        return _call("sin", x) / _call("cos", x)
    if name[3:] in _RECIPROCALS:
        return _call(f"arc{_RECIPROCALS[name[3:]]}", 1 / x)
    if name != "ln" and abs(x) > _LARGEST_ARGUMENT:
        raise _UndefinedError
    value = getattr(_MP, name.replace("arc", "a"))(x)
    return _MP.zero if _is_noise(value, min(abs(x), 1)) else value
