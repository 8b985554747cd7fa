"""Decides when an expression must be typed again, because of how it is written.

Each check runs before the answer is compared with the key, and does not depend on whether it is
right. So being asked again tells a learner nothing about a guess.
"""

import re
from collections.abc import Collection

from graspkit.errors import UnreadableError
from graspkit.grading.characters import as_latin
from graspkit.grading.parsing import Node

_HOW_TO_WRITE = {
    "brackets": "Write the answer in brackets, as in (1, 2).",
    "inequality": "Write the answer as an inequality, as in x < 1.",
    "equations": "Name each value, as in x = 1, y = 2.",
    "list": "List the values without round or square brackets, as in 1, 2.",
}
_FUNCTION_LETTER = re.compile(r"(?<![\w'])([fghFGH]'*)(?![\w'])(?: ?(\([^-+()]*[()]|\())?")


def check_shape(given: Node, key: Node) -> None:
    """Ask again for a point or an interval where the key has no brackets, and the reverse."""
    ours, theirs = _shape(given), _shape(key)
    if ours and theirs and ours != theirs and "brackets" in (ours, theirs):
        raise UnreadableError(_HOW_TO_WRITE[theirs])


def _shape(tree: Node) -> str | None:
    if tree.kind == "relation":
        return None if tree.text == "=" else "inequality"
    if tree.kind != "list":
        return None
    if tree.text not in ("", "{}", "∧"):
        return "brackets"
    if all(part.kind == "relation" for part in tree.parts):
        return "equations" if tree.parts[0].text == "=" else "inequality"
    return "list"


def with_the_key_s_letters(tree: Node, of_key: Collection[str], asked: Collection[str]) -> Node:
    """Read X or a Cyrillic х as the key's x, unless the key or the question uses that letter."""
    if tree.kind == "symbol" and tree.text not in of_key and tree.text[0] not in asked:
        latin = as_latin(tree.text)
        for name in (latin, latin.swapcase()):
            if name in of_key:
                return tree._replace(text=name)
    parts = tuple(with_the_key_s_letters(part, of_key, asked) for part in tree.parts)
    return tree._replace(parts=parts)


def function_names(key: str, answer: str) -> frozenset[str]:
    """Which of f, g and h are functions here, and not numbers that multiply a bracket.

    A function is followed by a bracket every time. As h(a+b)/2 is a product, g and h must also be
    applied somewhere to something that is not a sum, as in g(x) or g(f(x)).
    """
    brackets: dict[str, list[str]] = {}
    for text in (key, answer):
        spaced = re.sub(r"(?<=\d)(?=[fghFGH])|(?<=\()", " ", text)
        for found in re.finditer(f"(?={_FUNCTION_LETTER.pattern})", spaced):
            brackets.setdefault(found[1], []).append(found[2] or "")
    return frozenset(
        name
        for name, openings in brackets.items()
        if all(openings) and (name[0] == "f" or any(len(each) > 1 for each in openings))
    )
