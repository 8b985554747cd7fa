"""What it means for two equal values to be written in the same form.

A form ignores the order of terms and factors, spare brackets, where a minus sign sits, a factor or
power of 1, and whether a half is written as 0.5x, x/2 or (1/2)x. All other working shows: 2(x+3) is
not 2x+6, nor 6/8 3/4, nor √8 2√2. Values are compared apart, so a form holds no signs.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from math import prod

from graspkit.grading.parsing import Node, number


def has_form(given: Node, key: Node) -> bool:
    """Whether it has the key's form, or that form with a root cleared from below the line."""
    return form(given) in (form(key), form(_rationalised(key)))


def _rationalised(node: Node) -> Node:
    """2/√6 as √6/3."""
    if node.kind in ("sum", "relation", "list"):
        return node._replace(parts=tuple(map(_rationalised, node.parts)))
    above: list[Node] = []
    below: list[Node] = []
    _gather(node, above, below)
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
    if node.kind == "sum":
        return "sum", _unordered(map(form, _terms(node)))
    if node.kind in ("relation", "list"):
        return _unordered(map(form, node.parts))
    above: list[Node] = []
    below: list[Node] = []
    minuses = _gather(node, above, below)
    return (
        minuses > 1,
        _coefficient(*([f.text for f in side if f.kind == "number"] for side in (above, below))),
        *(
            _unordered(each for f in side if f.kind != "number" for each in _factor_forms(f))
            for side in (above, below)
        ),
    )


def _terms(node: Node) -> Iterator[Node]:
    for term in node.parts:
        yield from _terms(term) if term.kind == "sum" else [term]


def _gather(node: Node, above: list[Node], below: list[Node]) -> int:
    """Sort a product's factors into those above and below the line, and count its minus signs."""
    if node.kind == "over":
        return _gather(node.parts[0], below, above)
    if node.kind in ("product", "minus"):
        return (node.kind == "minus") + sum(_gather(part, above, below) for part in node.parts)
    if node.kind == "power" and node.parts[1].text == "1":
        return _gather(node.parts[0], above, below)
    above.append(node)
    return 0


def _coefficient(above: list[str], below: list[str]) -> Hashable:
    """Its value, if there is nothing left to multiply or cancel. Otherwise the numbers written."""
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
