"""Chooses how to mark a key that comes from a system with no types like ours."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from graspkit.errors import UnreadableError
from graspkit.grading.expressions import ExpressionGrader, read_key
from graspkit.grading.graders import Grader, key_fault
from graspkit.grading.latex import readable
from graspkit.grading.numbers import NumberGrader, read_quantity
from graspkit.grading.parsing import spelt_out, words
from graspkit.grading.units import asked_unit

_SPAN = re.compile(r"\$\$(.+?)\$\$", re.S)
_MATHS_IN_PROSE = re.compile(r"(?:(?<!\S)\S*[\d()^=+*/]\S* ?|(?<!\S)[-+] )+")
_CHEMISTRY = re.compile(r"[A-Z][a-z]|[A-Z]{2}")
_FACTORISE = re.compile(r"\b[Ff]actori?[sz]?e?\b(?! (?:of|is|Theorem))")
_FACTORS = re.compile(r"^[^=,/]*\([^=,/]*[-+][^=,/]*\)(?:\^\d)?$")
_SOLVE = re.compile(r"\b(?:solve|solutions|zeros|roots)\b", re.I)
_ORDER = re.compile(r"order|first|then|small|larg|least|great|low|high|system|form\b", re.I)
_NAMES_A_FORM = re.compile(r"(?i)\bform\b|simplif")
_REPLIES = re.compile(r"(?i)yes|no|y|n|na")
_BROKEN_DOLLARS = re.compile(r"^\\\$(.*)\\\$$")


def infer_marking(key: str, *question: str, is_math: bool) -> dict[str, Any]:
    """Choose the type of a typed step, and whether its form must be required.

    The form is required where copying a part of the question would otherwise be marked right,
    and where the question says to factorise.

    Args:
        key: The right answer, in LaTeX or plain text, with or without `$$` around it.
        *question: The texts that the learner is shown, with maths between `$$`.
        is_math: Whether the source marks by value. If not, the key is taken for maths only where
            it has digits or signs and no words.

    Returns:
        The step's `type`, `correct` and any further keys, as a course file spells them.

    Raises:
        ValueError: The key is blank.
    """
    key = _BROKEN_DOLLARS.sub(r"\1", key.replace("$$", "").strip())
    if not key:
        raise ValueError("The key is blank.")
    step: dict[str, Any] = {"type": "fill_blank", "correct": key}
    whole = " ".join(question)
    with suppress(UnreadableError):
        if _REPLIES.fullmatch(key) and re.search(r"(?i)\b(yes|no|not)\b", whole):
            step |= {"caseSensitive": False}
        elif bare := _without_unit(key):
            step |= {"type": "number", "accept": [bare]}
        elif _is_number(key):
            step |= {"type": "number"} | _form(NumberGrader, key, question)
            step |= _with_unit(key, " ".join(readable(text) for text in reversed(question)))
        elif _is_expression(key, is_math):
            step |= {"type": "expression"} | _form(ExpressionGrader, key, question)
            if _lists_solutions(key, whole):
                step["accept"] = [rf"\{{{key}\}}"]
            elif "requireForm" in step and (formula := _formula_alone(key, question)):
                step = {"type": "expression", "correct": formula}
    return step


def _is_number(key: str) -> bool:
    """With a comma it may be a list, and with letters an expression."""
    if re.search(r",|=|≈|\\approx", key) or key_fault(NumberGrader(), key):
        return False
    return not read_quantity(key, None).unit


def _without_unit(key: str) -> str | None:
    """The 8.19 of `8.19 cm`, which is right too, as such a question names its unit."""
    found = re.fullmatch(r"(-?[\d.]+) ([a-zA-Z]{2,}\S*)", key)
    is_unit = found and words(found[2]) and not key_fault(NumberGrader(), key)
    return found[1] if found and is_unit else None


def _with_unit(key: str, question: str) -> dict[str, Any]:
    """The unit that the question asks for may be typed too."""
    question = re.sub(r"\s+", " ", question.replace("**", "^").replace("²", "^2"))
    unit = asked_unit(question)
    if unit == "%":
        # The form keeps 0.17 from passing for 17. A key below 1 may be the share itself.
        is_percentage = re.fullmatch(r"[1-9][\d.]*", key)
        return {"accept": [f"{key}%"], "requireForm": True} if is_percentage else {}
    answer = f"{key} {unit}"
    return {"accept": [answer]} if unit and not key_fault(NumberGrader(), answer) else {}


def _formula_alone(key: str, question: tuple[str, ...]) -> str | None:
    """The right side of `y = ...`, if only a whole equation can be copied and no form is named.

    As a key, it refuses the question's equation and takes any way of writing the formula.
    """
    formula, parsed = key.partition("=")[2].strip(), read_key(key)
    if not parsed.name or len(parsed.symbols) < 2 or key.count("=") != 1:
        return None
    is_plain = not _NAMES_A_FORM.search(" ".join(question))
    return formula if is_plain and not _form(ExpressionGrader, formula, question) else None


def _is_expression(key: str, is_math: bool) -> bool:
    text = spelt_out(key)
    longest = max(map(len, words(text)), default=0)
    if is_math:
        is_words = longest > 3 or (longest > 1 and text.isalpha() and not text.islower())
    else:
        is_words = longest > 2 or not re.search(r"[\d√π]|pi\b|inf", text) or text.startswith("{")
    is_words = is_words or any(len(word) > 1 and _CHEMISTRY.search(word) for word in words(text))
    return not is_words and not key_fault(ExpressionGrader(), key)


def _lists_solutions(key: str, question: str) -> bool:
    """Whether the key lists an equation's solutions, and the question asks for no order."""
    tree = read_key(key).tree
    is_list = (tree.kind, tree.text) == ("list", "") and "=" not in key
    return is_list and bool(_SOLVE.search(question)) and not _ORDER.search(question)


def _form(kind: type[Any], key: str, question: tuple[str, ...]) -> dict[str, bool]:
    by_value, by_form = kind(), kind(require_form=True)
    copied = any(
        _accepts(by_value, text, key) and not _accepts(by_form, text, key)
        for text in _copyable(question)
    )
    is_factorised = _FACTORS.search(spelt_out(key)) and any(map(_FACTORISE.search, question))
    return {"requireForm": True} if copied or is_factorised else {}


def _copyable(question: tuple[str, ...]) -> Iterator[str]:
    """Each piece of maths in the question, and each side of an equation."""
    for text in question:
        unmarked = text.replace("$$", "")
        for piece in dict.fromkeys([*_SPAN.findall(text), *_MATHS_IN_PROSE.findall(unmarked)]):
            piece = piece.strip(" .,:;?")
            yield piece
            if "=" in piece:
                yield from piece.split("=")


def _accepts(grader: Grader, text: str, key: str) -> bool:
    try:
        return grader.accepts(text, key, None)
    except UnreadableError:
        return False
