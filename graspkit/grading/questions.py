"""Finds the maths in the text of a question."""

import re
from collections.abc import Iterator
from functools import lru_cache

_FORMULA = re.compile(r"\$\$(.+?)\$\$", re.S)
_MATHS_IN_PROSE = re.compile(r"(?:(?<!\S)\S*[\d()^=+*/]\S* ?|(?<!\S)[-+] )+")
_COMMAND_OR_WORD = re.compile(r"\\[a-zA-Z]+|[^\W\d_]{3,}")
# A letter that stands alone, and is neither the s of "Ann's" nor a word, as in "A car" or "I have".
_LONE_LETTER = re.compile(r"(?<![^\W\d_])(?<!\w['’])(?![AaI] [a-z]{2})[^\W\d_](?![^\W\d_])")

_REWRITE = (
    r"simplif\w*|expand|multiply|divide|add|subtract|combine|distribute|factor(?:i[sz]e)?|evaluate"
    r"|calculate|compute|work out|rationali[sz]e|find the (?:sum|difference|product|quotient)"
)
_ASKS_TO_REWRITE = re.compile(rf"(?i)\b(?:{_REWRITE})\b")
# The only words that may appear next to the expression. Any other word could change what is asked.
_PLAIN_INSTRUCTION = re.compile(
    rf"(?i)(?:(?:{_REWRITE}|and|the|this|following|expression|\w+nomial|completely|fully|please"
    r"|or|difference|[a-h](?=\)))\b|[\s.:,?()\\=_])*"
)
# These ask for something other than the expression's own value.
_ASKS_FOR_SOMETHING_ELSE = re.compile(
    r"(?i)\b(?:greatest common|least common|[GL]C[FDM]|remainder|synthetic|long division|round"
    r"|nearest|estimat|approximat|derivative|differentiat|integra|lim|conjugate|reciprocal"
    r"|opposite|inverse of|complet\w+ the square|perfect square|undefined|degree of|modul|binary"
    r"|solution|solve|series)|\.\.\.|\\[lc]?dots|\d,\d"
)


def pieces_of_maths(question: str) -> Iterator[str]:
    """All that a learner could copy: each formula, and each side of an equation."""
    in_prose = _MATHS_IN_PROSE.findall(question.replace("$$", ""))
    for piece in dict.fromkeys([*_FORMULA.findall(question), *in_prose]):
        piece = piece.strip(" .,:;?")
        yield piece
        if "=" in piece:
            yield from piece.split("=")


@lru_cache(maxsize=1024)
def letters_in(question: str) -> frozenset[str]:
    """The letters that a question uses as variables."""
    formulas = _COMMAND_OR_WORD.sub(" ", " ".join(_FORMULA.findall(question)))
    return frozenset([*filter(str.isalpha, formulas), *_LONE_LETTER.findall(question)])


def expression_to_rewrite(stem: str, question: str) -> str | None:
    """The expression, if all that an English question asks is to simplify it or work it out.

    Args:
        stem: The question of the whole problem, which may hold the instruction.
        question: The step's own question.
    """
    if not question or question == stem:
        stem, question = "", stem
    whole = f"{stem}\n{question}"
    if not _ASKS_TO_REWRITE.search(whole) or _ASKS_FOR_SOMETHING_ELSE.search(whole):
        return None
    # Maths in the stem may give a value to a letter, or name an amount to multiply by.
    if re.search(r"\$\$|[\d=]", stem):
        return None
    marked_up = "$$" in question
    found = list((_FORMULA if marked_up else _MATHS_IN_PROSE).finditer(question))
    if len(found) != 1:
        return None
    before, after = question[: found[0].start()], question[found[0].end() :]
    if not _PLAIN_INSTRUCTION.fullmatch(f"{before} {after}"):
        return None
    expression = found[0][0].strip("$ .:?=_")
    # A lone number is not a task by itself: "Add 5" means to add it to something else.
    return None if re.fullmatch(r"-?[\w.]+", expression) else expression
