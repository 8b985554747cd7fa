"""Typesets the LaTeX between pairs of `$$` as MathML, which browsers show with no script."""

import html
import re
from itertools import accumulate
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from graspkit.render.limits import MAX_DEPTH, MAX_FORMULA_CHARACTERS

FORMULA = re.compile(r"\$\$(.*?)\$\$", re.S)

# A few macros can expand to gigabytes.
_DEFINES_A_MACRO = re.compile(r"\\(?:newcommand|newenvironment|def|DeclareMathOperator)")
_BRACE = re.compile(r"\\.|[{}]", re.S)
# In a course, these are a percent sign and a blank to fill in. LaTeX would read them as the start
# of a comment and as subscripts.
_MEANT_AS_TEXT = re.compile(r"(?<!\\)(?:%|_{2,})")
_ESCAPED_SIGN = re.compile(r"\\([%$&#_{}])")
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9a-fA-F]{1,6};")
_CHILDREN_NEEDED = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}


def typeset(latex: str) -> str:
    """One formula as MathML, or as its escaped source if it cannot be converted."""
    if not latex.strip():
        return ""
    math = _converted(latex)
    if math is None:
        return f'<code class="latex">{html.escape(latex.strip())}</code>'
    return tostring(math, encoding="unicode", method="html")


def _converted(latex: str) -> Element | None:
    if len(latex) > MAX_FORMULA_CHARACTERS or _DEFINES_A_MACRO.search(latex):
        return None
    if not _has_sound_braces(latex):
        return None
    display = "block" if latex.startswith("\n") else "inline"
    latex = _MEANT_AS_TEXT.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), latex)
    try:
        # The library's `convert` would write what is in \text{...} as markup, so we take its tree.
        math: Element = convert_to_element(latex.removesuffix("\\"), display=display)
    except Exception:  # its errors have no common base, and include IndexError and StopIteration
        return None
    if not _is_whole(math, depth=0):
        return None
    for element in math.iter():
        element.text = _characters(element.text or "")
    return math


def _has_sound_braces(latex: str) -> bool:
    """Whether the braces pair up.

    If they do not, the library gives no error and shows a wrong formula.
    """
    steps = [{"{": 1, "}": -1}.get(token, 0) for token in _BRACE.findall(latex)]
    depths = [0, *accumulate(steps)]
    return depths[-1] == 0 and min(depths) == 0 and max(depths) <= MAX_DEPTH


def _is_whole(element: Element, depth: int) -> bool:
    """Whether the formula was fully converted.

    The library gives no error for an unknown command, or for a fraction with a missing part.
    """
    is_unknown_command = element.tag == "mi" and (element.text or "").startswith("\\")
    lacks_a_part = len(element) < _CHILDREN_NEEDED.get(element.tag, 0)
    if is_unknown_command or lacks_a_part or depth > MAX_DEPTH:
        return False
    return all(_is_whole(child, depth + 1) for child in element)


def _characters(text: str) -> str:
    r"""Decode the text in the library's tree.

    It has `&#x3C0;` for π, and keeps the backslash of `\text{5\%}`.
    """
    text = _ESCAPED_SIGN.sub(r"\1", text)
    return _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), text)
