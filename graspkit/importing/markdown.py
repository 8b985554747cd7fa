"""Writes plain text as Markdown that shows the same characters.

Some programs show the source as it is, as in a terminal. So a mark gets a backslash only where
Markdown could take it for markup: `m**2` and `x = ___` stay as they are.
"""

import re

_FORMULA = re.compile(r"(\$\$.*?\$\$)", re.S)
_BEFORE_PUNCTUATION = r"\\(?=[!-/:-@\[-`{-~\n])"
_IN_A_LINE = re.compile(
    "|".join(
        [
            _BEFORE_PUNCTUATION,
            r"`",
            r"(?<=\])\(",  # would make a link
            r"&(?=#?\w+;)",  # an entity
            r"<(?=[a-zA-Z/!?][^<>]*>|[^\s<>@]+@)",  # a tag or an address
        ]
    )
)
_STARTS_A_BLOCK = re.compile(
    "|".join(
        [
            r"^(?=[-+*](?:\s|$)|#{1,6}(?:\s|$)|>|~~~)",  # a list, heading, quotation or code
            r"^\d{1,9}(?=[.)](?:\s|$))",  # a numbered list
            r"^(?=[-=*_|:][-=*_|: ]*$)",  # a rule, an underline or a table
            r"^(?=\[[^][]*\]:)",  # a link's definition
        ]
    ),
    re.M,
)
_EMPHASIS = re.compile(r"\*+|_+|~~+")


def as_markdown(text: str, *, inline: bool = False) -> str:
    """`text` has maths between `$$`, and no blank or indented line. An option is `inline`."""
    pieces = _FORMULA.split(text)
    # A line of a formula could be taken for a list item. To LaTeX, a line break is a space.
    pieces[1::2] = [formula.replace("\n", " ") for formula in pieces[1::2]]
    text = "".join(pieces)
    # Marks are looked for in a copy with the formulas blotted out, as those are never escaped.
    pieces[1::2] = ["$" * len(formula) for formula in pieces[1::2]]
    prose = "".join(pieces)
    places = {found.start() for found in _IN_A_LINE.finditer(prose)} | _emphasis_marks(prose)
    if not inline:
        places |= {found.end() for found in _STARTS_A_BLOCK.finditer(prose)}
    return "".join(f"\\{char}" if index in places else char for index, char in enumerate(text))


def _emphasis_marks(prose: str) -> set[int]:
    """Where the marks are that could pair up. It takes two runs of the same mark."""
    runs: dict[str, list[range]] = {}
    for found in _EMPHASIS.finditer(prose):
        mark = found[0][0]
        start, end = found.span()
        before, after = prose[start - 1 : start], prose[end : end + 1]
        stands_alone = not (before + after).strip()
        is_within_a_word = mark == "_" and before.isalnum() and after.isalnum()
        if not stands_alone and not is_within_a_word:
            runs.setdefault(mark, []).append(range(start, end))
    return {index for same in runs.values() if len(same) > 1 for run in same for index in run}
