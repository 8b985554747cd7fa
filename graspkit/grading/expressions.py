"""Marks an expression, equation or list by comparing it with the key at fixed points.

Two expressions are equal if they agree wherever both are real, as at school: ln(x²) is 2 ln(x),
but √(x²) is not x. Where there is no such point, they are compared as complex numbers.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import ClassVar, NamedTuple

import attrs

from graspkit.errors import UnreadableError
from graspkit.grading.characters import separators
from graspkit.grading.evaluating import CONSTANTS, Number, Point, add, exactly
from graspkit.grading.forms import form
from graspkit.grading.numbers import FORM_AND_TOLERANCE
from graspkit.grading.parsing import Node, parse, spelt_out, words

_MOST_OPERATIONS = 30  # functions, roots and powers other than whole ones: the slow steps
_MOST_EVALUATED = 6000  # nodes in one marking, which only long unordered lists come near
# Small values show a small term beside a large power. Large ones tell |x - 20| from 20 - x.
_SCALES = (0.6, 1.7, 0.15, 7, 150, -0.6, -7, -150)
_MOST_SIGN_FLIPS = 4
_NAME = re.compile(r"([^\W\d](?:_\w|\d)?'*(?:\([^\W\d][\w()]*\))?) ?[=≈]")
_TAKES_A_COMMA = re.compile(r"(?:root|sqrt|log)\(")
_MIRRORED = str.maketrans("<>≤≥", "><≥≤")


class Expression(NamedTuple):
    """`name` and `value` are the two sides of `y = 2x` or `f(x) = 2x`."""

    tree: Node
    symbols: frozenset[str]
    name: str | None
    value: Node


@attrs.frozen
class ExpressionGrader:
    """Maths in LaTeX or plain text, equal to the key in value and, if required, in form."""

    options_schema: ClassVar = FORM_AND_TOLERANCE

    tolerance: float = 0
    require_form: bool = False

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        wanted = read_key(key)
        given = _read_answer(answer, wanted, locale)
        ours, theirs = _comparable(given, wanted)
        if self.require_form and form(ours) != form(theirs):
            return False
        return _Comparison(self.tolerance, self.require_form).same(ours, theirs)


@lru_cache(maxsize=4096)
def read_key(key: str) -> Expression:
    return _read(spelt_out(key), None)


def _read_answer(answer: str, key: Expression, locale: str | None) -> Expression:
    text, marks = spelt_out(answer).removeprefix("="), separators(locale)
    if _has(key.tree, "plus-minus"):
        text = text.replace("+-", "±")
    if key.tree.text == "[]" and key.tree.parts[0].text == "[]" and text.count("[") == 1:
        text = f"[{text.replace(';', '],[')}]"  # a matrix as [1, 2; 3, 4]
    commas_separate = _has(key.tree, "list") or (
        marks.decimal != "," and _TAKES_A_COMMA.search(text)
    )
    if not commas_separate or (marks.decimal == "," and ";" in text):
        text = marks.to_point(text)
    for word in words(text):
        if len(word) > 2 and len(set(word) - set("".join(key.symbols))) > 1:
            raise UnreadableError(f"Type a formula, without words such as {word!r:.20}.")
    return _read(text, key.symbols)


def _read(text: str, known: frozenset[str] | None) -> Expression:
    tree = parse(text, known)
    slow = sum(
        node.kind in ("call", "root") or (node.kind == "power" and not node.parts[1].text.isdigit())
        for node in tree.walk()
    )
    if slow > _MOST_OPERATIONS:
        raise UnreadableError(f"It has more than {_MOST_OPERATIONS} functions, roots and powers.")
    if tree.text == "=" and (named := _NAME.match(text)):
        name, value = named[1].replace("_", ""), tree.parts[1]
        if name not in _symbols(value):
            return Expression(tree, _symbols(tree), name, value)
    return Expression(tree, _symbols(tree), None, tree)


def _has(tree: Node, kind_or_function: str) -> bool:
    return any(kind_or_function in (node.kind, node.text) for node in tree.walk())


def _symbols(*trees: Node) -> frozenset[str]:
    return frozenset(node.text for tree in trees for node in tree.walk() if node.kind == "symbol")


def _comparable(given: Expression, wanted: Expression) -> tuple[Node, Node]:
    """The two trees, less any `y =` that only names the answer. A set's braces may be left off."""
    if (given.tree.kind, given.tree.text, wanted.tree.text) == ("list", "", "{}"):
        return given.tree._replace(text="{}"), wanted.tree
    if wanted.name and given.tree.kind != "relation":
        return given.tree, wanted.value
    if given.name and wanted.tree.kind != "relation" and given.name not in wanted.symbols:
        return given.value, wanted.tree
    if given.name and wanted.name and _same_name(given.name, wanted.name):
        return given.value, wanted.value
    return given.tree, wanted.tree


def _same_name(one: str, other: str) -> bool:
    """f(x) may also be called f or y."""
    short, long = sorted((one, other), key=len)
    return one == other or ("(" in long and short in ("y", long.partition("(")[0]))


class _Comparison:
    """One marking. It counts the work done, so that no answer can take long."""

    def __init__(self, tolerance: float, require_form: bool) -> None:
        self._tolerance, self._require_form = exactly(tolerance), require_form
        self._evaluated = 0

    def same(self, given: Node, key: Node) -> bool:
        ours, theirs = _both_signs(given), _both_signs(key)
        if len(ours) > 1 or len(theirs) > 1:
            return self._same_set(_items(ours), _items(theirs))
        if "list" in (given.kind, key.kind):
            if (given.kind, given.text, len(given.parts)) != (key.kind, key.text, len(key.parts)):
                return False
            if key.text in ("{}", "∪") or all(part.kind == "relation" for part in key.parts):
                return self._same_set(given.parts, key.parts)
            return all(map(self.same, given.parts, key.parts))
        if "relation" in (given.kind, key.kind):
            return given.kind == key.kind and self._same_relation(given, key)
        return self._agree(given, key, self._equal)

    def _same_set(self, given: Sequence[Node], key: Sequence[Node]) -> bool:
        unmatched = list(key)
        for item in given:
            match = next((other for other in unmatched if self.same(item, other)), None)
            if match is None:
                return False
            unmatched.remove(match)
        return not unmatched

    def _same_relation(self, given: Node, key: Node) -> bool:
        mirrored = Node("relation", given.parts[::-1], given.text[::-1].translate(_MIRRORED))
        alike = [each for each in (given, mirrored) if each.text == key.text]
        if any(all(map(self.same, each.parts, key.parts)) for each in alike):
            return True
        if not alike or len(key.parts) > 2 or self._require_form:
            return False
        if _is_solved(given) or _is_solved(key):  # 2x = 6 is no answer where the key is x = 3
            return False
        return self._proportional(alike[0], key)

    def _proportional(self, given: Node, key: Node) -> bool:
        """Whether one is the other with terms moved, or with both sides times a number."""
        ratios: list[Number] = []

        def in_step(ours: Number, theirs: Number) -> bool:
            if not (ours and theirs):
                return False
            ratios.append(ours / theirs)
            keeps_direction = key.text in "=≠" or (not ratios[0].imag and ratios[0] > 0)
            return keeps_direction and not add(ratios[-1], -ratios[0])

        return self._agree(_difference(given), _difference(key), in_step)

    def _equal(self, ours: Number, theirs: Number) -> bool:
        return not add(abs(ours - theirs), -self._tolerance) > 0 or not add(ours, -theirs)

    def _agree(self, given: Node, key: Node, agree: Callable[[Number, Number], bool]) -> bool:
        size = sum(1 for tree in (given, key) for _ in tree.walk())
        has_bars = _has(key, "abs")
        real_points, complex_pairs = 0, []
        for variables in _points(_variables(given, key), _variables(key)):
            self._evaluated += size
            if self._evaluated > _MOST_EVALUATED:
                raise UnreadableError("It is too long to compare with the key.")
            point = Point(variables)
            if (theirs := point.value(key)) is None:
                continue
            if given == key:
                return True
            # The bars of ln|x| are there to make it real where ln(x) is not.
            must_be_real = has_bars and not point.left_the_reals
            ours = point.value(given)
            if point.left_the_reals and not must_be_real:
                complex_pairs.append((ours, theirs))
            elif ours is not None and agree(ours, theirs):
                real_points += 1
            else:
                return False
        if not (real_points or complex_pairs):
            raise UnreadableError("The key has no value.")
        if real_points > 1 or not complex_pairs:
            return True
        return all(ours is not None and agree(ours, theirs) for ours, theirs in complex_pairs)


def _variables(*trees: Node) -> list[str]:
    return sorted(_symbols(*trees) - CONSTANTS.keys())


def _points(variables: list[str], of_key: list[str]) -> Iterator[dict[str, float]]:
    """The same points every time. In the last few, one variable alone is negative."""
    flips = of_key[:_MOST_SIGN_FLIPS] if len(variables) > 1 else []
    for index, scale in enumerate(_SCALES if variables else _SCALES[:1]):
        yield {name: scale * _draw(name, index) for name in variables}
    for index, negative in enumerate(flips, len(_SCALES)):
        yield {name: (-2 if name == negative else 2) * _draw(name, index) for name in variables}


@lru_cache(maxsize=4096)
def _draw(name: str, index: int) -> float:
    return Random(ascii((name, index))).uniform(0.5, 1.5)


def _is_solved(relation: Node) -> bool:
    """Whether it says no more than x = 3, x > 3 or 3 = 3."""
    unknown = [side for side in relation.parts if _variables(side)]
    return len(unknown) < 2 and all(side.kind == "symbol" for side in unknown)


def _difference(relation: Node) -> Node:
    left, right = relation.parts
    return Node("sum", (left, Node("minus", (right,))))


def _both_signs(tree: Node) -> list[Node]:
    """The two trees that one with ± stands for. Any other tree stands for itself."""

    def signed(node: Node, kind: str) -> Node:
        parts = tuple(signed(part, kind) for part in node.parts)
        return Node(kind if node.kind == "plus-minus" else node.kind, parts, node.text)

    if tree.kind == "list" or not _has(tree, "plus-minus"):
        return [tree]
    return [signed(tree, "sum"), signed(tree, "minus")]


def _items(trees: list[Node]) -> Sequence[Node]:
    return trees[0].parts if trees[0].kind == "list" and trees[0].text in ("", "{}") else trees
