"""Checks the arguments of `to_html`, and takes a text through each stage."""

import re
from collections.abc import Callable

from graspkit.course import TextFormat
from graspkit.errors import InputError
from graspkit.render.cleaning import clean
from graspkit.render.formats import as_html
from graspkit.render.limits import check_size
from graspkit.render.pictures import with_picture_urls

# JSON can hold half of a character, but UTF-8 cannot.
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def to_html(
    text: str,
    text_format: TextFormat | str,
    *,
    inline: bool = False,
    picture_url: Callable[[str], str | None] | None = None,
) -> str:
    """Turn a question, option, hint or lesson into HTML that is safe to put in a page.

    Args:
        text: The text, with its maths as LaTeX between pairs of `$$`.
        text_format: `text`, `markdown` or `html`, such as a view's `text_format`.
        inline: Whether the text stands within a line, as an option does. No paragraph is put
            around it, and Markdown reads no list, quotation or heading in it.
        picture_url: Given a picture's relative path, returns the URL that serves it, or None to
            leave the picture out. By default, paths stay as they are written.

    Returns:
        HTML with no script, style or event handler, and with its maths as MathML. A formula that
        cannot be converted shows its source in `<code class="latex">`.

    Raises:
        InputError: The format is unknown, or the text is too long or too deeply nested.
    """
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}.")
    if text_format not in list(TextFormat):
        raise InputError(
            f"text_format must be 'text', 'markdown' or 'html', not {text_format!r:.60}."
        )
    check_size(text)
    text = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text).replace("\r\n", "\n")
    cleaned = clean(as_html(text, TextFormat(text_format), inline=inline))
    if picture_url is None or "<img " not in cleaned:
        return cleaned
    return clean(with_picture_urls(cleaned, picture_url))
