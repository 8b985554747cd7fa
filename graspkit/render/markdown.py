"""Markdown as HTML: CommonMark with tables, strikethrough and `$$` maths, and with no raw HTML."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from graspkit.render.limits import MAX_DEPTH, check_depth, check_expanded_size
from graspkit.render.mathml import FORMULA, typeset


def from_markdown(text: str, *, inline: bool) -> str:
    tokens = _PARSER.parseInline(text) if inline else _PARSER.parse(text)
    attribute_characters = 0
    for token in _each(tokens):
        check_depth(token.level)
        attribute_characters += sum(len(str(value)) for value in token.attrs.values())
    check_expanded_size(attribute_characters)
    rendered: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return rendered.strip()


def _each(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _each(token.children or ())


def _formula_in_a_line(state: StateInline, silent: bool) -> bool:
    """A parser rule for inline formulas.

    As a rule, it keeps `*` in a formula from being read as emphasis, and `$$` in code from being
    read as maths.
    """
    found = FORMULA.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = typeset(found[1])
    state.pos = found.end()
    return True


def _formula_on_its_own_lines(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A parser rule for a formula between two `$$` lines.

    Inside it, a line that starts with `-` or `+` is not a list item.
    """

    def is_marker(line: int) -> bool:
        return state.src[state.bMarks[line] : state.eMarks[line]].strip() == "$$"

    if not is_marker(first):
        return False
    last = next(filter(is_marker, range(first + 1, end)), None)
    if last is None:
        return False
    if not silent:
        latex = state.getLines(first + 1, last, state.blkIndent, keepLastLF=True)
        state.push("html_block", "", 0).content = typeset(f"\n{latex}")
        state.line = last + 1
    return True


def _parser() -> MarkdownIt:
    # The parser silently drops text that is nested deeper than `maxNesting`. So set it above our
    # own limit, which gives an error.
    parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": MAX_DEPTH + 5})
    parser.inline.ruler.before("escape", "formula", _formula_in_a_line)
    parser.block.ruler.after("fence", "formula", _formula_on_its_own_lines, {"alt": ["paragraph"]})
    return parser


_PARSER = _parser()
