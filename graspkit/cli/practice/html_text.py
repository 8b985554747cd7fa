"""Turns a course's HTML into text for a terminal, with its pictures written as in Markdown."""

import re
from html.parser import HTMLParser
from urllib.parse import quote

_FORMULA = re.compile(r"\$\$.*?\$\$", re.S)
_LINE_TAGS = {"p", "div", "br", "tr", "ul", "ol", "li", "pre", "blockquote", "hr", "caption"}
_LINE_TAGS |= {f"h{level}" for level in range(1, 7)}
_UNSEEN_TAGS = {"script", "style"}
# What is written where a tag opens, and where it closes.
_OPENERS = {"li": "- ", "sup": "^(", "sub": "_("}
_CLOSERS = {"td": " | ", "th": " | ", "sup": ")", "sub": ")"}


def html_as_text(html: str) -> str:
    """The text without its tags. Paragraphs, list items and table rows each get a line."""
    reader = _TextReader()
    # A < inside a formula, as in $$a<b$$, does not open a tag.
    reader.feed(_FORMULA.sub(lambda formula: formula[0].replace("<", "&lt;"), html))
    reader.close()
    lines = (line.rstrip().removesuffix(" |") for line in reader.text.split("\n"))
    return "\n".join(line for line in lines if line)


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._is_unseen = self._keeps_spacing = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_unseen = tag in _UNSEEN_TAGS
        self._keeps_spacing |= tag == "pre"
        # A paragraph at the start of a list item stays on the line of its dash.
        if tag in _LINE_TAGS and not self.text.endswith("\n- "):
            self.text += "\n"
        self.text += _OPENERS.get(tag, "")
        if tag == "img":
            given = dict(attrs)
            alt = re.sub(r"[][]", "", given.get("alt") or "")
            self.text += f"![{alt}]({quote(given.get('src') or '', safe='/:?&=%#')})"

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen = False
        self._keeps_spacing &= tag != "pre"
        self.text += "\n" if tag in _LINE_TAGS else _CLOSERS.get(tag, "")

    def handle_data(self, data: str) -> None:
        if self._is_unseen:
            return
        if not self._keeps_spacing:
            data = re.sub(r"\s+", " ", data)
            if self.text[-1:] in ("", " ", "\n"):
                data = data.lstrip()
        self.text += data
