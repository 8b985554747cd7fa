"""Each text format as HTML with its maths typeset. What comes out is not yet safe."""

import html
import re

from graspkit.course import TextFormat
from graspkit.render.cleaning import CLEAN_TAG, clean
from graspkit.render.limits import check_expanded_size, check_tags
from graspkit.render.markdown import from_markdown
from graspkit.render.mathml import FORMULA, typeset

# Inside these tags, `$$` is plain text and does not start a formula.
_LITERAL_TAG = re.compile(r"<(/?)(?:code|kbd|math|pre|samp)[ >]")


def as_html(text: str, text_format: TextFormat, *, inline: bool) -> str:
    match text_format:
        case TextFormat.TEXT:
            return _from_text(text, inline=inline)
        case TextFormat.MARKDOWN:
            return from_markdown(text, inline=inline)
        case TextFormat.HTML:
            return _from_html(text)


def _from_text(text: str, *, inline: bool) -> str:
    pieces = FORMULA.split(text.strip())
    pieces[::2] = [html.escape(prose).replace("\n", "<br>\n") for prose in pieces[::2]]
    pieces[1::2] = [typeset(latex) for latex in pieces[1::2]]
    body = "".join(pieces)
    return body if inline or not body else f"<p>{body}</p>"


def _from_html(text: str) -> str:
    check_tags(text)
    # Cleaning first gives well-formed HTML, in which text is easy to tell from tags.
    cleaned = clean(text)
    check_expanded_size(len(cleaned))
    pieces = []
    literal_depth = 0
    for piece in CLEAN_TAG.split(cleaned):
        if tag := _LITERAL_TAG.match(piece):
            literal_depth += -1 if tag[1] else 1
        elif not literal_depth and not piece.startswith("<"):
            piece = FORMULA.sub(lambda found: typeset(html.unescape(found[1])), piece)
        pieces.append(piece)
    return "".join(pieces)
