"""How large and how deeply nested a text may be. Past these, parsers get slow or drop parts."""

import re
from collections import Counter

from graspkit.errors import InputError

MAX_CHARACTERS = 50_000
MAX_TAGS = 2_000
MAX_DEPTH = 50
MAX_FORMULA_CHARACTERS = 2_000
# A parser may copy one long address into many links, so a short text can still give huge HTML.
MAX_EXPANDED_CHARACTERS = 1_000_000

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
# These have no end tag, or may go without one.
_NOT_NESTING = {
    "area", "br", "col", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "mspace",
    "option", "p", "rp", "rt", "source", "td", "th", "tr", "wbr",
}  # fmt: skip


def check_size(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and at most {MAX_CHARACTERS:,} can be "
            "rendered. Split it into parts."
        )


def check_expanded_size(characters: int) -> None:
    if characters > MAX_EXPANDED_CHARACTERS:
        raise InputError(
            f"The text repeats its links or tags to over {MAX_EXPANDED_CHARACTERS:,} characters. "
            "Shorten them, and close each tag."
        )


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(
            f"The text is nested more than {MAX_DEPTH} deep. Flatten it, and close each tag."
        )


def check_tags(html: str) -> None:
    """Count tags without parsing, since a parser's time grows with the square of their depth."""
    still_open: Counter[str] = Counter()
    opened = 0
    for slash, written_name in _TAG.findall(html):
        name = written_name.lower()
        if slash:
            still_open -= Counter([name])
            continue
        opened += 1
        if opened > MAX_TAGS:
            raise InputError(f"The text has more than {MAX_TAGS:,} tags. Split it into parts.")
        if name not in _NOT_NESTING:
            still_open[name] += 1
            check_depth(still_open.total())
