"""Reads typed maths as a tree. It computes nothing, so no text can make it slow.

The tree keeps what was written, such as 6/8 or x + x, so that its form can be compared too.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from graspkit.errors import UnreadableError
from graspkit.grading.characters import plain
from graspkit.grading.latex import DEEPEST, GREEK, from_latex

_MOST_TOKENS = 400
_RELATIONS = ("=", "≠", "<", "≤", ">", "≥")
_TRIGONOMETRY = tuple(
    name + ending for ending in ("", "h") for name in ("sin", "cos", "tan", "sec", "csc", "cot")
)
_ROOTS = {"sqrt": "2", "√": "2", "cbrt": "3", "∛": "3", "∜": "4", "root": "2"}
_FUNCTIONS = {*_TRIGONOMETRY, *(f"arc{name}" for name in _TRIGONOMETRY), "ln", "log", "exp", "abs"}
_SPELLINGS = {
    # the other Greek names, as mu could mean m times u
    **{name: letter for name, letter in GREEK.items() if name not in ("mu", "nu")},
    **{f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"ar{name}": f"arc{name}" for name in ("sinh", "cosh", "tanh")},
    "**": "^",
    "×": "*",
    "·": "*",
    "⋅": "*",
    "∗": "*",
    "÷": "/",
    "+/-": "±",
    "<=": "≤",
    ">=": "≥",
    "=<": "≤",
    "⩽": "≤",
    "⩾": "≥",
    "≦": "≤",
    "≧": "≥",
    "∙": "*",
    "•": "*",
    "=/=": "≠",
    "!=": "≠",
    "<>": "≠",
    "==": "=",
    "≈": "=",
    "infinity": "∞",
    "inf": "∞",
    "oo": "∞",
    "degrees": "°",
    "degree": "°",
    "deg": "°",
    "º": "°",
    "cosec": "csc",
    "nthroot": "root",
    "percent": "%",
    ";": ",",
}
_NAMES = sorted({*_SPELLINGS, *_FUNCTIONS, *_ROOTS}, key=lambda name: (-len(name), name))
_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+(?![\d.]))?)"
    rf"|(?P<name>(?ai:{'|'.join(map(re.escape, _NAMES))}))"
    r"|(?P<letter>[^\W\d_](?:_\([^()]*\)|_\d+|_[^\W_]|\d+)?'*)"
    r"|(?P<sign>\S)"
)
_SUPERSCRIPTS, _SUBSCRIPTS = "[⁺⁻⁰¹²³⁴-⁹ⁿˣ]+", "[₀-₉ₙ]+"
_SMALL = re.compile(f"({_SUPERSCRIPTS})|({_SUBSCRIPTS})|[¼-¾⅐-⅞]")
_TIMES_TEN = re.compile(r"(?<=\d) ?[xX] ?(?=10 ?(?:\^|\*\*))")
_UNION = re.compile(r"(?<=[])]) ?(?:[Uu&]|or) ?(?=[\[(][^,]*,)")
_AND = re.compile(r",? (?:and|or) ")
# Other countries' names. Without a bracket after them, they are read as products of letters.
_OTHER_NAMES = {"tg": "tan", "ctg": "cot", "cotg": "cot", "sen": "sin", "lg": "log"}
_OTHER_NAME = re.compile(rf"(?i)({'|'.join(_OTHER_NAMES)})(?=(?:\^\d)? ?\()")
_CLOSERS = {"(": ")]", "[": ")]", "{": "}"}


class Node(NamedTuple):
    """`kind` says what `text` and `parts` hold.

    number: its digits. symbol: its name. call: a function's name, and its arguments.
    function: the letter of an unknown function such as f, and its argument.
    sum, product: their operands. minus, plus-minus, over (1/x), percent: one operand.
    power: base and exponent. root: radicand and index. mixed: whole, numerator, denominator.
    relation: the signs, and the sides. list: the brackets, ∪ or ∧ (and), and the items.
    """

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def number(digits: str) -> Node:
    return Node("number", text=("0" + digits if digits[0] == "." else digits).rstrip("."))


def spelt_out(text: str) -> str:
    """LaTeX or typed maths in one plain notation, with x² as x^(2) and ½ as 1/2."""
    text = _UNION.sub("∪", from_latex(plain(text)))
    if re.search("[<>≤≥]", text):  # between inequalities, "and" is not "or"
        text = text.replace(" and ", "∧")
    text = _AND.sub(", ", text)
    text = _OTHER_NAME.sub(lambda found: _OTHER_NAMES[found[0].lower()], text)
    return _TIMES_TEN.sub("*", text if text.isascii() else _SMALL.sub(_full_size, text))


def _full_size(found: re.Match[str]) -> str:
    text = plain(unicodedata.normalize("NFKC", found[0]))
    return f"^({text})" if found[1] else f"_{text}" if found[2] else f" {text} "


def words(text: str) -> list[str]:
    """The runs of letters that are not a function or constant: products such as xy, or prose."""
    letters = (found["letter"] or " " for found in re.finditer(f"{_TOKEN.pattern}| ", text))
    return "".join(letter[0] for letter in letters).split()


def parse(
    text: str, symbols: frozenset[str] | None = None, functions: frozenset[str] = frozenset()
) -> Node:
    """Read text that `spelt_out` has prepared.

    Args:
        text: The maths.
        symbols: The symbols of the key, if this is an answer to one.
        functions: Letters that name a function, so that f(x) is not f times x.
    """
    tokens = list(_tokens(text, symbols))
    if len(tokens) > _MOST_TOKENS:
        raise UnreadableError(f"It has more than {_MOST_TOKENS} numbers, letters and signs.")
    return _Parser(tokens, functions).whole()


def _tokens(text: str, symbols: frozenset[str] | None) -> Iterator[Node | str]:
    """Split text into tokens. Numbers and symbols become nodes, and all else stays text."""
    for found in _TOKEN.finditer(text):
        token = found[0]
        if found["number"]:
            digits, _, exponent = token.lower().partition("e")
            # 2e-1 is 0.2, unless Euler's number may be meant.
            could_be_e = exponent[:1] in ("+", "-") and "." not in digits and exponent[1] != "0"
            if could_be_e and "e" in token and (symbols is None or "e" in symbols):
                yield from (number(digits), Node("symbol", text="e"), exponent[0])
                yield number(exponent[1:])
            elif exponent:
                size = _signed(exponent[0], number(exponent.lstrip("+-")))
                yield Node("product", (number(digits), Node("power", (number("10"), size))))
            else:
                yield number(digits)
        elif found["letter"]:
            name = re.sub(r"[_() ]", "", token)
            if token[1:2].isdigit() and name not in (symbols or ()):
                raise UnreadableError(f"{token!r:.20} needs a sign: ^ for a power, or * for times.")
            yield Node("symbol", text=name)
        else:
            token = token.lower()
            token = _SPELLINGS.get(token, token)
            yield Node("symbol", text=token) if token in (*GREEK.values(), "∞") else token


class _Parser:
    """Recursive descent, from the loosest binding to the tightest."""

    def __init__(self, tokens: list[Node | str], functions: frozenset[str]) -> None:
        self._functions = functions
        self._tokens: list[Node | str] = ["", *reversed(tokens)]
        self._depth = 0
        self._in_bars = False

    def whole(self) -> Node:
        items = self._items()
        tree = items[0] if len(items) == 1 else Node("list", items)
        if self._take("∧"):
            tree = Node("list", (tree, self.whole()), "∧")
        if self._next:
            raise self._unexpected()
        return tree

    @property
    def _next(self) -> Node | str:
        return self._tokens[-1]

    def _take(self, *signs: str) -> str:
        """If the next token is one of these signs, consume and return it. Otherwise return ""."""
        token = self._tokens[-1]
        if isinstance(token, str) and token in signs:
            self._tokens.pop()
            return token
        return ""

    def _unexpected(self) -> UnreadableError:
        if not self._next:
            return UnreadableError("It ends too soon: a number, letter or bracket is missing.")
        text = self._next.text if isinstance(self._next, Node) else self._next
        return UnreadableError(f"The {text!r:.20} is out of place.")

    def _items(self) -> tuple[Node, ...]:
        items = [self._relation()]
        while self._take(","):
            items.append(self._relation())
        return tuple(items)

    def _relation(self) -> Node:
        sides, signs = [self._sum()], ""
        while sign := self._take(*_RELATIONS, "∪"):
            signs += sign
            sides.append(self._sum())
        if "∪" in signs:
            if signs.strip("∪"):
                raise UnreadableError("A union joins intervals, and nothing else.")
            return Node("list", tuple(sides), "∪")
        return Node("relation", tuple(sides), signs) if signs else sides[0]

    def _sum(self) -> Node:
        terms: list[Node] = []
        while (sign := self._take("+", "-", "±")) or not terms:
            terms.append(_signed(sign, self._product()))
        return terms[0] if len(terms) == 1 else Node("sum", tuple(terms))

    def _product(self) -> Node:
        factors = [self._mixed_number() or self._factor()]
        while True:
            if sign := self._take("*", "/"):
                factor = self._factor()
                factors.append(Node("over", (factor,)) if sign == "/" else factor)
            elif self._starts_a_factor():
                factors.append(self._factor())
            else:
                return factors[0] if len(factors) == 1 else Node("product", tuple(factors))

    def _mixed_number(self) -> Node | None:
        match self._tokens[:-5:-1]:
            case [Node("number") as whole, Node("number") as above, "/", Node("number") as below]:
                if (whole.text + above.text + below.text).isdigit():
                    del self._tokens[-4:]
                    return self._suffixed(Node("mixed", (whole, above, below)))
        return None

    def _starts_a_factor(self) -> bool:
        token = self._next
        if isinstance(token, Node) or token in _CLOSERS or token in _FUNCTIONS or token in _ROOTS:
            return True
        return token == "|" and not self._in_bars

    def _factor(self) -> Node:
        self._depth += 1
        if self._depth > DEEPEST:
            raise UnreadableError(f"It is nested more than {DEEPEST} deep.")
        if sign := self._take("+", "-", "±"):
            factor = _signed(sign, self._factor())
        else:
            factor = self._suffixed(self._atom())
        self._depth -= 1
        return factor

    def _suffixed(self, node: Node) -> Node:
        if sign := self._take("%", "°", "!"):
            node = Node("percent", (node,)) if sign == "%" else Node("call", (node,), sign)
        return Node("power", (node, self._factor())) if self._take("^") else node

    def _atom(self) -> Node:
        token = self._next
        if isinstance(token, Node):
            self._tokens.pop()
            if _is_number(token) and _is_number(self._next):
                raise UnreadableError("Two numbers have no sign between them.")
            if token.text in self._functions and self._next == "(":
                return Node("function", (self._atom(),), token.text)
            return token
        if self._take(*_ROOTS):
            return self._root(token)
        if self._take(*_FUNCTIONS):
            return self._call(token)
        if not self._take(*_CLOSERS, "|"):
            raise self._unexpected()
        outer, self._in_bars = self._in_bars, token == "|"
        items = self._items()
        self._in_bars = outer
        if not (closer := self._take(*_CLOSERS.get(token, "|"))):
            raise self._unexpected()
        if len(items) > 1 and token != "|":
            return Node("list", items, token + closer)
        if len(items) > 1 or token + closer in ("(]", "[)"):
            raise UnreadableError("The brackets do not match.")
        return Node("call", items, "abs") if token == "|" else items[0]

    def _root(self, name: str) -> Node:
        under = self._atom() if self._next == "(" else self._factor()
        if under.kind == "list" and len(under.parts) == 2:  # root(x, 3), or sqrt(3, x)
            return Node("root", under.parts if name == "root" else under.parts[::-1])
        return Node("root", (under, number(_ROOTS[name])))

    def _call(self, name: str) -> Node:
        base = self._base() if name == "log" else None
        exponent = self._factor() if self._take("^") else None
        if name in _TRIGONOMETRY and exponent == Node("minus", (number("1"),)):
            name, exponent = f"arc{name}", None
        argument = self._atom() if self._next in _CLOSERS else self._bare_argument()
        if name == "log":
            if not base and argument.kind == "list" and len(argument.parts) == 2:
                argument, base = argument.parts
            call = Node("call", (argument, base or number("10")), name)
        elif name == "exp":
            call = Node("power", (Node("symbol", text="e"), argument))
        else:
            call = Node("call", (argument,), name)
        return Node("power", (call, exponent)) if exponent else call

    def _base(self) -> Node | None:
        """Read the base of a logarithm, if it has one: the 2 of log_2(x) or log2(x)."""
        if not (self._take("_") or (_is_number(self._next) and self._tokens[-2] == "(")):
            return None
        if isinstance(base := self._next, Node):
            self._tokens.pop()
            return base
        return self._factor()

    def _bare_argument(self) -> Node:
        """Read an argument that has no brackets: the 2x of sin 2x cos x."""
        factors = [self._factor()]
        while isinstance(self._next, Node):
            factors.append(self._factor())
        return factors[0] if len(factors) == 1 else Node("product", tuple(factors))


def _is_number(token: Node | str) -> bool:
    return isinstance(token, Node) and token.kind != "symbol"


def _signed(sign: str, node: Node) -> Node:
    return Node("minus" if sign == "-" else "plus-minus", (node,)) if sign in ("-", "±") else node
