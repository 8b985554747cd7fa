"""What it means for two equal values to be written in the same form.

A form ignores the order of terms and factors, spare brackets, where a minus sign sits, a factor or
power of 1, and whether a half is written as 0.5x, x/2 or (1/2)x. All other working shows: 2(x+3) is
not 2x+6, nor 6/8 3/4, nor √8 2√2. Values are compared separately, so a form can ignore signs.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from math import prod

from graspkit.grading.parsing import Node, number


def has_form(given: Node, key: Node) -> bool:
    """Whether the answer has the key's form, or that form with the denominator rationalised."""
    return form(given) in (form(key), form(_rationalised(key)))


def is_simplified(given: Node, key: Node) -> bool:
    """Whether the answer has no steps left to do, and no common factor that the key has cancelled.

    The top and bottom of a fraction may each be factorised or multiplied out.
    """
    return not _has_working_left(given) and _degree_below(given) <= _degree_below(key)


def _has_working_left(node: Node, in_a_sum: bool = False) -> bool:
    """Whether there are like terms, numbers to multiply, or a bracket to open inside a sum."""
    if node.kind == "sum":
        terms = list(_terms(node))
        has_like_terms = len({_without_numbers(term) for term in terms}) < len(terms)
        return has_like_terms or any(_has_working_left(term, in_a_sum=True) for term in terms)
    above, below = _above_and_below(node)
    coefficient = _coefficient(_numbers(above), _numbers(below))
    bases = [each.parts[0] if each.kind == "power" else each for each in (*above, *below)]
    symbols = [base for base in bases if base.kind == "symbol"]
    sums = [base for base in bases if base.kind == "sum"]
    if isinstance(coefficient, tuple) or "0" in _numbers(above) or len(set(symbols)) < len(symbols):
        return True
    if any(base.kind not in ("number", "symbol", "sum") for base in bases):
        return True
    return bool(sums) if in_a_sum else any(map(_has_working_left, sums))


def _without_numbers(term: Node) -> Hashable:
    return tuple(
        _unordered(form(factor) for factor in side if factor.kind != "number")
        for side in _above_and_below(term)
    )


def _degree_below(node: Node) -> float:
    """The total degree of the denominators."""
    if node.kind == "over":
        return _degree(node.parts[0])
    return sum(map(_degree_below, node.parts))


def _degree(node: Node) -> float:
    if node.kind == "power" and node.parts[1].kind == "number":
        return _degree(node.parts[0]) * float(node.parts[1].text)
    degrees = map(_degree, node.parts)
    return max(degrees) if node.kind == "sum" else (node.kind == "symbol") + sum(degrees)


def _above_and_below(node: Node) -> tuple[list[Node], list[Node]]:
    above: list[Node] = []
    below: list[Node] = []
    _gather(node, above, below)
    return above, below


def _numbers(factors: list[Node]) -> list[str]:
    return [factor.text for factor in factors if factor.kind == "number"]


def _rationalised(node: Node) -> Node:
    """The tree with a square root moved out of the denominator: 2/√6 becomes √6/3."""
    if node.kind in ("sum", "relation", "list"):
        return node._replace(parts=tuple(map(_rationalised, node.parts)))
    above, below = _above_and_below(node)
    roots = [each for each in below if each.kind == "root" and each.parts[1].text == "2"]
    if len(roots) != 1 or roots[0].parts[0].kind == "sum":
        return node
    below[below.index(roots[0])] = roots[0].parts[0]
    top, bottom = (
        prod(Fraction(each.text) for each in side if each.kind == "number") or 1
        for side in (above, below)
    )
    ratio = Fraction(top, bottom)
    above = [number(str(ratio.numerator)), *roots, *(f for f in above if f.kind != "number")]
    below = [number(str(ratio.denominator)), *(f for f in below if f.kind != "number")]
    return Node("product", (*above, *(Node("over", (each,)) for each in below)))


def form(node: Node) -> Hashable:
    """A value that is equal for two trees if they are written in the same form."""
    if node.kind == "sum":
        return "sum", _unordered(map(form, _terms(node)))
    if node.kind in ("relation", "list"):
        return _unordered(map(form, node.parts))
    above: list[Node] = []
    below: list[Node] = []
    minuses = _gather(node, above, below)
    return (
        minuses > 1,
        _coefficient(_numbers(above), _numbers(below)),
        *(
            _unordered(each for f in side if f.kind != "number" for each in _factor_forms(f))
            for side in (above, below)
        ),
    )


def _terms(node: Node) -> Iterator[Node]:
    for term in node.parts:
        yield from _terms(term) if term.kind == "sum" else [term]


def _gather(node: Node, above: list[Node], below: list[Node]) -> int:
    """Sort a product's factors into numerator and denominator, and count its minus signs."""
    if node.kind == "over":
        return _gather(node.parts[0], below, above)
    if node.kind in ("product", "minus"):
        return (node.kind == "minus") + sum(_gather(part, above, below) for part in node.parts)
    if node.kind == "power" and node.parts[1].text == "1":
        return _gather(node.parts[0], above, below)
    above.append(node)
    return 0


def _coefficient(above: list[str], below: list[str]) -> Hashable:
    """A term's coefficient. If its numbers could be multiplied or cancelled, they are listed."""
    tops, bottoms = ([Fraction(text) for text in side if text != "1"] for side in (above, below))
    if len(tops) <= 1 and not bottoms:
        return tops[0] if tops else 1
    if len(tops) <= 1 and len(bottoms) == 1 and bottoms[0]:
        value = (tops[0] if tops else 1) / bottoms[0]
        if value.denominator == bottoms[0]:
            return value
    return _unordered(tops), _unordered(bottoms)


def _factor_forms(factor: Node) -> list[Hashable]:
    if factor.kind in ("sum", "relation", "list"):
        return [form(factor)]
    if factor.kind == "power" and factor.parts[0].kind == "sum" and factor.parts[1].text == "2":
        return [form(factor.parts[0])] * 2  # (x+1)(x+1) is as fully factorised as (x+1)^2
    return [(factor.kind, factor.text, *map(form, factor.parts))]


def _unordered(items: Iterable[Hashable]) -> Hashable:
    return frozenset(Counter(items).items())
