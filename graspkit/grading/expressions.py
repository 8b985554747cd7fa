"""Marks an expression, equation or list by comparing it with the key at fixed points.

Two expressions are equal if they agree wherever both are real, as at school: ln(x²) is 2 ln(x),
but √(x²) is not x. Where there is no such point, they are compared as complex numbers.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf
from random import Random
from typing import ClassVar, NamedTuple

import attrs

from graspkit.errors import UnreadableError
from graspkit.grading.characters import separators
from graspkit.grading.evaluating import CONSTANTS, Number, Point, add, exactly
from graspkit.grading.forms import form, has_form, is_simplified
from graspkit.grading.notation import check_shape, function_names, with_the_key_s_letters
from graspkit.grading.numbers import FORM_AND_TOLERANCE, exact_value
from graspkit.grading.parsing import Node, parse, spelt_out, words
from graspkit.grading.questions import letters_in, pieces_of_maths

_MOST_WORK = 6000  # in one marking, as the number of nodes evaluated
_SLOW_WORK = 10  # the work counted for a function, a root or a fractional power
# Small values reveal a small term next to a large power. Large values reveal the large power.
_SCALES = (0.6, 1.7, 0.15, 7, 150, -0.6, -7, -150)
_LARGE = 20  # only the largest scales, and turning points, go past this
_MOST_SIGN_FLIPS = 4
_MOST_TURNING_POINTS = 3
# As in y, a_1, f'(x), f^-1(x) and dy/dx.
_NAME = re.compile(r"(d\w/d\w|[^\W\d](?:_\w|\d)?'*(?:(?:\^-1|\^\(-1\))?\([^\W\d][\w()]*\))?) ?[=≈]")
# Matches subscripts that only number the solutions, as in x_1 = 2, x_2 = 3 and x_(1,2) = ±2.
_SOLUTION_NUMBER = re.compile(r"(?<=\b[^\W\d_])(?:_?\d|_?\(?1[,/] ?_?2\)?)(?= ?=)")
_INTERVALS = re.compile(r"[\[(][^<>≤≥=]*[])]")
_TAKES_A_COMMA = re.compile(r"(?:root|sqrt|log)\(")
_MIRRORED = str.maketrans("<>≤≥", "><≥≤")


class ParsedExpression(NamedTuple):
    """`name` and `value` are the two sides of `y = 2x`, `f(x) = 2x` or `x = 1, x = 2`."""

    tree: Node
    symbols: frozenset[str]
    name: str | None
    value: Node


@attrs.frozen
class ExpressionGrader:
    """Maths in LaTeX or plain text, equal to the key in value and, if required, in form."""

    options_schema: ClassVar = FORM_AND_TOLERANCE

    tolerance: float = 0
    require_form: bool | str = False
    question: str = ""

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        wanted = read_key(key)
        text = _prepared(answer, wanted, locale)
        if functions := function_names(spelt_out(key), text):
            wanted = _read(spelt_out(key), None, functions)
        letters = letters_in(self.question)
        given = _read(text, wanted.symbols, functions, letters)
        ours, theirs = _comparable(given, wanted)
        check_shape(ours, theirs)
        comparison = _Comparison(self.tolerance, self.require_form is True)
        # An extra letter is accepted if it cancels out. Asking the learner again would give them
        # free guesses.
        for name in _variables(ours):
            is_known = name in wanted.symbols or name[0] in letters or name == "∞"
            if not is_known and comparison.depends_on(ours, name):
                raise UnreadableError(f"The letter {name!r:.20} is not part of this question.")
        return self._has_required_form(ours, theirs) and comparison.same(ours, theirs)

    def read_any(self, answer: str, locale: str | None) -> None:
        """Raise `UnreadableError` for text that is not maths."""
        _read(_prepared(answer, read_key("0"), locale), frozenset())

    def _has_required_form(self, given: Node, key: Node) -> bool:
        if not self.require_form or has_form(given, key):
            return True
        if self.require_form != "simplified":
            return False
        return is_simplified(given, key) and form(given) not in _forms_in(self.question)


@lru_cache(maxsize=4096)
def read_key(key: str) -> ParsedExpression:
    return _read(spelt_out(key), None)


def equal_where_positive(one: Node, other: Node, tolerance: float) -> bool:
    """Whether two expressions are equal if no variable is negative, as textbooks often assume."""

    def positive(node: Node) -> Node:
        if node.kind == "symbol" and node.text not in CONSTANTS:
            return Node("call", (node,), "abs")
        return node._replace(parts=tuple(map(positive, node.parts)))

    comparison = _Comparison(tolerance, require_form=False)
    return comparison.same(one, other) or comparison.same(positive(one), positive(other))


def _forms_in(question: str) -> Iterator[Hashable]:
    for piece in pieces_of_maths(question):
        with suppress(UnreadableError):
            yield form(read_key(piece).tree)


def _prepared(answer: str, key: ParsedExpression, locale: str | None) -> str:
    """The answer in the parser's notation. Where it could mean two things, the key decides."""
    text, marks = spelt_out(answer).removeprefix("=").removesuffix("."), separators(locale)
    if _has(key.tree, "plus-minus"):
        text = text.replace("+-", "±")
    if key.tree.text == "[]" and key.tree.parts[0].text == "[]" and text.count("[") == 1:
        text = f"[{text.replace(';', '],[')}]"  # a matrix as [1, 2; 3, 4]
    if all(len(name) == 1 for name in key.symbols):
        text = _SOLUTION_NUMBER.sub("", text)
    commas_separate = (
        _has(key.tree, "list")
        or (marks.decimal != "," and _TAKES_A_COMMA.search(text))
        or (key.tree.kind == "relation" and key.tree.text != "=" and _INTERVALS.fullmatch(text))
    )
    if not commas_separate or (marks.decimal == "," and ";" in text):
        text = marks.to_point(text)
    letters_of_key = set("".join(key.symbols).lower())
    for word in words(text):
        if len(word) > 2 and len(set(word.lower()) - letters_of_key) > 1:
            raise UnreadableError(f"Type a formula, without words such as {word!r:.20}.")
    return text


def _read(
    text: str,
    symbols_of_key: frozenset[str] | None,
    functions: frozenset[str] = frozenset(),
    letters_of_question: frozenset[str] = frozenset(),
) -> ParsedExpression:
    """Read a key or, given the symbols of its key, an answer."""
    tree = parse(text, symbols_of_key, functions)
    if symbols_of_key and not _symbols(tree) <= symbols_of_key:
        tree = with_the_key_s_letters(tree, symbols_of_key, letters_of_question)
    first, *others = tree.parts if _is_bare_list(tree) else (tree,)
    if first.text == "=" and (named := _NAME.match(text)):
        left, value = first.parts
        name = left.text if left.kind == "symbol" else named[1].replace("_", "")
        if others:
            values = (
                each.parts[1] if (each.text, each.parts[:1]) == ("=", (left,)) else each
                for each in others
            )
            value = Node("list", (value, *values))
        if name not in _symbols(value) and not _has(value, "relation"):
            return ParsedExpression(tree, _symbols(tree), name, value)
    return ParsedExpression(tree, _symbols(tree), None, tree)


def _is_bare_list(tree: Node) -> bool:
    return (tree.kind, tree.text) == ("list", "")


def _has(tree: Node, kind_or_function: str) -> bool:
    return any(kind_or_function in (node.kind, node.text) for node in tree.walk())


def _symbols(*trees: Node) -> frozenset[str]:
    return frozenset(node.text for tree in trees for node in tree.walk() if node.kind == "symbol")


def _comparable(given: ParsedExpression, wanted: ParsedExpression) -> tuple[Node, Node]:
    """The two trees to compare, without any `y =` that only names the answer.

    If one is a set and the other a list of values, the list becomes a set. Learners may leave off
    the braces.
    """
    if given.name and wanted.name:
        is_value = _same_name(given.name, wanted.name)
    elif wanted.name:
        is_value = not _has(given.tree, "relation")
    else:
        is_value = given.name not in wanted.symbols and not _has(wanted.tree, "relation")
    ours, theirs = (given.value, wanted.value) if is_value else (given.tree, wanted.tree)
    if is_value and wanted.name and _is_bare_list(theirs):  # the solutions, in any order
        theirs = theirs._replace(text="{}")
    if _is_bare_list(ours) and theirs.text == "{}":
        ours = ours._replace(text="{}")
    return _unchained(ours), _unchained(theirs)


def _unchained(tree: Node) -> Node:
    """1 < x < 5 as 1 < x and x < 5."""
    if tree.kind != "relation" or len(tree.parts) == 2:
        return tree
    links = (Node("relation", tree.parts[n : n + 2], sign) for n, sign in enumerate(tree.text))
    return Node("list", tuple(links), "∧")


def _same_name(one: str, other: str) -> bool:
    """f(x) may also be called f or y."""
    short, long = sorted((name.replace("^(-1)", "^-1") for name in (one, other)), key=len)
    return short == long or ("(" in long and short in ("y", long.partition("(")[0]))


class _Comparison:
    """Compares one answer with one key.

    It counts the work done, so that no answer can take long.
    """

    def __init__(self, tolerance: float, require_form: bool) -> None:
        self._tolerance, self._require_form = exactly(tolerance), require_form
        self._work = 0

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
        self._spend(_cost(given, key))
        exact = exact_value(given), exact_value(key)
        if not self._tolerance and None not in exact:  # exact values can tell 2^300 - 1 from 2^300
            return exact[0] == exact[1]
        return self._agree(given, key, self._equal)

    def depends_on(self, tree: Node, variable: str) -> bool:
        """Whether the value changes with a variable. In a list or an equation, any use counts."""
        self._spend(2 * _cost(tree))
        variables = {name: _draw(name, 0) for name in _variables(tree)}
        before = Point(variables).value(tree)
        after = Point(variables | {variable: _draw(variable, 1)}).value(tree)
        return before is None or after is None or bool(add(before, -after))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise UnreadableError("It is too long to compare with the key.")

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
        if _is_solved(given) or _is_solved(key):  # 2x = 6 is not accepted if the key is x = 3
            return False
        return self._proportional(alike[0], key)

    def _proportional(self, given: Node, key: Node) -> bool:
        """Whether one equation becomes the other by moving terms, or by multiplying both sides by a
        number.
        """
        ratios: list[Number] = []

        def in_step(ours: Number, theirs: Number) -> bool:
            if not (ours and theirs):
                return False
            ratios.append(ours / theirs)
            keeps_direction = key.text in "=≠" or (not ratios[0].imag and ratios[0].real > 0)
            return keeps_direction and not add(ratios[-1], -ratios[0])

        return self._agree(_difference(given), _difference(key), in_step)

    def _equal(self, ours: Number, theirs: Number) -> bool:
        return not add(abs(ours - theirs), -self._tolerance) > 0 or not add(ours, -theirs)

    def _agree(self, given: Node, key: Node, agree: Callable[[Number, Number], bool]) -> bool:
        cost, has_bars = _cost(given, key), _has(key, "abs")
        real_points, undecided, complex_pairs = 0, 0, []
        for variables in _points(given, key):
            self._spend(cost)
            point = Point(variables)
            if (theirs := point.value(key)) is None:
                continue
            if given == key:
                return True
            # The bars of ln|x| are there to make it real where ln(x) is not.
            must_be_real = has_bars and not point.left_the_reals
            ours = point.value(given)
            if ours is None and point.left_the_range:
                undecided += 1
                continue
            if point.left_the_reals and not must_be_real:
                complex_pairs.append((ours, theirs))
            elif ours is not None and agree(ours, theirs):
                real_points += 1
            elif variables and point.lost_digits and self._may_be_rounding(given, key, variables):
                undecided += 1
            else:
                return False
        if undecided and real_points < 2:
            return False
        if not (real_points or complex_pairs):
            raise UnreadableError("The key has no value.")
        if real_points > 1 or not complex_pairs:
            return True
        return all(ours is not None and agree(ours, theirs) for ours, theirs in complex_pairs)

    def _may_be_rounding(self, given: Node, key: Node, variables: dict[str, float]) -> bool:
        """Whether lost digits could explain a difference, as in 1 - 1/(1+e^x) where x is -200."""
        self._spend(2 * _cost(given, key))
        difference = Node("sum", (given, Node("minus", (key,))))
        found = Point(variables).value(difference)
        with_error = Point(variables, add_error=True).value(difference)
        if found is None or with_error is None:  # it may have divided by a sum that was lost
            return with_error is not None and max(map(abs, variables.values())) > _LARGE
        return bool(found and abs(with_error - found) >= abs(found))


def _variables(*trees: Node) -> list[str]:
    return sorted(_symbols(*trees) - CONSTANTS.keys())


def _is_slow(node: Node) -> bool:
    is_whole_power = node.kind == "power" and node.parts[1].text.isdigit()
    return node.kind in ("call", "root", "power") and not is_whole_power


def _cost(*trees: Node) -> int:
    return sum(_SLOW_WORK if _is_slow(node) else 1 for tree in trees for node in tree.walk())


def _points(given: Node, key: Node) -> Iterator[dict[str, float]]:
    """The values to try for the variables. They are the same every time.

    There is a point at each scale, points where one variable alone is negative, and points near
    the numbers that `_turning_points` finds.
    """
    variables = _variables(given, key)
    if not variables:
        yield {}
        return
    for index, scale in enumerate(_SCALES):
        yield {name: scale * _draw(name, index) for name in variables}
    flips = _variables(key)[:_MOST_SIGN_FLIPS] if len(variables) > 1 else []
    for index, negative in enumerate(flips, len(_SCALES)):
        yield {name: (-2 if name == negative else 2) * _draw(name, index) for name in variables}
    for turning_point in _turning_points(given, key):
        yield {name: turning_point * (1 + _draw(name, 0) / 50) for name in variables}


def _turning_points(*trees: Node) -> list[float]:
    """The numbers inside bars and roots, with both signs.

    An expression may change near them: |x - 300| and 300 - x differ only where x is over 300.
    """
    sizes = {
        float(node.text)
        for tree in trees
        for outer in tree.walk()
        if _is_slow(outer) and outer.text in ("", "abs") and _variables(outer.parts[0])
        for node in outer.parts[0].walk()
        if node.kind == "number"
    }
    return [
        sign * size for size in sorted(sizes - {0, inf})[-_MOST_TURNING_POINTS:] for sign in (1, -1)
    ]


@lru_cache(maxsize=4096)
def _draw(name: str, index: int) -> float:
    return Random(ascii((name, index))).uniform(0.5, 1.5)


def _is_solved(relation: Node) -> bool:
    """Whether a relation has nothing left to solve, like x = 3, x > 3 or 3 = 3."""
    unknown = [side for side in relation.parts if _variables(side)]
    return len(unknown) < 2 and all(side.kind == "symbol" for side in unknown)


def _difference(relation: Node) -> Node:
    left, right = relation.parts
    return Node("sum", (left, Node("minus", (right,))))


def _both_signs(tree: Node) -> list[Node]:
    """For a tree with ±, the tree with + and the tree with -. For any other, just itself."""

    def signed(node: Node, kind: str) -> Node:
        parts = tuple(signed(part, kind) for part in node.parts)
        return Node(kind if node.kind == "plus-minus" else node.kind, parts, node.text)

    if tree.kind == "list" or not _has(tree, "plus-minus"):
        return [tree]
    return [signed(tree, "sum"), signed(tree, "minus")]


def _items(trees: list[Node]) -> Sequence[Node]:
    return trees[0].parts if trees[0].kind == "list" and trees[0].text in ("", "{}") else trees
