r"""Turns LaTeX into what a learner would type: `\frac{x+1}{2}` into `(x+1)/2`.

The parser reads the result, and a terminal shows it. Brackets are added only where the meaning
needs them. An unknown command is left as it is written.
"""

import re
import unicodedata
from collections import deque

from graspkit.errors import UnreadableError

DEEPEST = 30

_GREEK = "alpha beta gamma delta epsilon theta lambda mu nu pi rho sigma tau phi chi psi omega"
GREEK = {
    name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")
    for name in _GREEK.split()
}
_WORDS = """
    sin cos tan sec csc cot arcsin arccos arctan sinh cosh tanh coth sech csch tg ctg ln log lg exp
    lim min max det
"""
_SIGNS = """
    ×times ·cdot ÷div ±pm ∓mp ∞infty ∫int Σsum ∂partial ∇nabla ≤le ≤leq ≥ge ≥geq <lt >gt ≠ne ≠neq
    ≤leqslant ≥geqslant ∅emptyset ∅varnothing
    ≈approx ∘circ °degree ∪cup ∩cap ∈in →to →rightarrow …ldots …dots …cdots ∠angle |lvert |rvert
    |vert |mid 'prime εvarepsilon ηeta ζzeta κkappa ξxi
"""
_SYMBOLS = {
    **GREEK,
    **{name.title(): letter.upper() for name, letter in GREEK.items()},
    **{name: name for name in (*_WORDS.split(), *"%$#&_{}|=")},
    **{entry[1:]: entry[0] for entry in _SIGNS.split()},
    **dict.fromkeys(["left", "right", "big", "bigl", "bigr", "Big", "displaystyle", "!"], ""),
    **dict.fromkeys([",", ";", ":", " ", "quad", "qquad"], " "),
    "\\": "; ",
}
_FONTS = {"text", "textbf", "textit", "texttt", "mathrm", "mathbf", "mathit", "operatorname"}
_ACCENTS = {"vec": "\u20d7", "hat": "\u0302", "bar": "\u0304", "overline": "\u0305"}
_ROOTS = {"2": "√", "3": "∛", "4": "∜"}

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.S)
_MATRIX = re.compile(r"\\begin\{[bp]?matrix\}((?:(?!\\begin).)*?)\\end\{[bp]?matrix\}", re.S)
_ATOM = re.compile(r"[\d.]+|[^\W\d]|\((?:[^()]|\([^()]*\))*\)")
_FACTOR = re.compile(rf"√?(?:{_ATOM.pattern})(?:\^\d+)?")
_TERM = re.compile(r"-?[^-+±/÷ ]*")
_WHOLE_FRACTION = re.compile(r"\d+/\d+")
_COMMAND_IN_PROSE = re.compile(r"(?:\\(?:[a-zA-Z]+|[() ,%])(?:\{(?:[^{}]|\{[^{}]*\})*\})*)+")
_EXPONENT = re.compile(r"\^(?:(\d+)(?!\d*(?:\.\d|\^))|\((-?\d+)\)(?![\d^]))")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DELIMITER = re.compile(r"(?<!\\)\$\$|\\[][()]|^\$(?=.*\$$)|(?<!\\)\$$")


class _MayNeedBrackets(str):
    """A fraction, root or exponent. `bracketed` is used if it would merge with its neighbour."""

    bracketed: str

    def __new__(cls, bare: str, bracketed: str) -> "_MayNeedBrackets":
        self = super().__new__(cls, bare)
        self.bracketed = bracketed
        return self


def from_latex(text: str) -> str:
    """Maths in plain notation, without any `$$` around it. Plain notation comes back as it is."""
    if not re.search(r"[\\{$]", text):
        return text
    text = _MATRIX.sub(_matrix, _DELIMITER.sub("", text)).replace("**", "^").replace("{,}", ",")
    tokens = deque(_TOKEN.findall(re.sub(r"\^\s*(\\circ\b|\{\\circ\})", "°", text)))
    return re.sub(" +", " ", _until("", tokens, 0)).strip()


def readable(prose: str) -> str:
    """Turn the LaTeX in a question or hint into plain notation, for where it cannot be typeset.

    Args:
        prose: Text with its maths between pairs of `$$`. If it has any, commands that were left
            outside them are converted too.

    Returns:
        The text, with `(x+1)/2` for a fraction and `x²` for a power. Faulty LaTeX is left as it is.
    """
    pieces = prose.split("$$")
    if len(pieces) < 3:
        return prose
    pieces[1::2] = [readable_maths(maths.removesuffix("\\")) for maths in pieces[1::2]]
    pieces[::2] = [
        _COMMAND_IN_PROSE.sub(lambda found: readable_maths(found[0]), text) for text in pieces[::2]
    ]
    return "".join(pieces)


def readable_maths(latex: str) -> str:
    """Plain notation with raised exponents."""
    try:
        text = from_latex(latex).replace("**", "^")
    except UnreadableError:
        return latex
    return _EXPONENT.sub(lambda found: (found[1] or found[2]).translate(_RAISED), text)


def _matrix(found: re.Match[str]) -> str:
    rows = (row.split("&") for row in found[1].split("\\\\") if row.strip())
    return "[" + ", ".join(f"[{', '.join(map(str.strip, row))}]" for row in rows) + "]"


def _until(closer: str, tokens: deque[str], depth: int) -> str:
    pieces = []
    while tokens and tokens[0] != closer:
        pieces.append(_piece(tokens, depth))
    if closer:
        if not tokens:
            raise UnreadableError(f"A {closer!r} is missing.")
        tokens.popleft()
    return _joined([piece for piece in pieces if piece])


def _piece(tokens: deque[str], depth: int) -> str:
    if depth > DEEPEST:
        raise UnreadableError(f"It is nested more than {DEEPEST} deep.")
    token = tokens.popleft()
    name = token[1:] if token[0] == "\\" else None

    def argument() -> str:
        while tokens and tokens[0].isspace():
            tokens.popleft()
        if not tokens:
            raise UnreadableError(f"Something is missing after {token}.")
        if tokens[0] != "{":
            return _piece(tokens, depth + 1)
        tokens.popleft()
        inside = _until("}", tokens, depth + 1)
        return inside if name in _FONTS else inside.strip()

    if token == "{":
        return _group(_until("}", tokens, depth + 1))
    if token in "^_" and tokens and tokens[0] == "{":
        return _prefixed(token, argument())
    if name in ("frac", "dfrac", "tfrac"):
        above, below = argument(), argument()
        above = above if _TERM.fullmatch(_ATOM.sub("0", above)) else _bracketed(above)
        fraction = f"{above}/{below if _FACTOR.fullmatch(below) else f'({below})'}"
        return _MayNeedBrackets(fraction, f"({fraction})")
    if name == "sqrt":
        index = "2"
        if tokens and tokens[0] == "[":
            tokens.popleft()
            index = _until("]", tokens, depth + 1)
        under = argument()
        return _prefixed(_ROOTS[index], under) if index in _ROOTS else f"root({under}, {index})"
    if name in _FONTS:
        return argument()
    if name in _ACCENTS:
        return "".join(char + _ACCENTS[name] for char in argument())
    return _SYMBOLS.get(name, token) if name else token


def _group(inside: str) -> str:
    """Braces do not show in LaTeX, but people also type them around a set or a sum."""
    outermost = _ATOM.sub("0", inside)
    if "," in outermost:
        return f"{{{inside}}}"
    return f"({inside})" if re.search(r"0\s*[-+/]", outermost) else inside


def _bracketed(text: str) -> str:
    return text if _ATOM.fullmatch(text) else f"({text})"


def _prefixed(sign: str, operand: str) -> _MayNeedBrackets:
    bare = sign + _bracketed(operand)
    return _MayNeedBrackets(bare, bare if bare.endswith(")") else f"{sign}({operand})")


def _joined(pieces: list[str]) -> str:
    text = ""
    for index, piece in enumerate(pieces):
        if isinstance(piece, _MayNeedBrackets):
            following = "".join(pieces[index + 1 : index + 3])
            before, after = text.rstrip()[-1:], following.lstrip()[:1]
            if piece[0] in "^_":
                touches = following[:1].isalnum() or after in ("^", ".")
            elif piece.bracketed[0] in _ROOTS.values():
                touches = following[:1].isalnum() or after in ("^", "!")
            elif _WHOLE_FRACTION.fullmatch(piece) and re.search(r"(?<![\w.^/√])\d+ ?$", text[-20:]):
                text, touches = text.rstrip() + " ", False  # a mixed number
            else:
                touches = before not in "+-±=<>≤≥≠≈([{,;" or after not in "+-±=<>≤≥≠≈)]},;"
            piece = piece.bracketed if touches else piece
        text += piece
    return text
