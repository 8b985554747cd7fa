"""Chooses how to mark an imported key, and finds a key that does not fit its question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from graspkit.errors import UnreadableError
from graspkit.grading.expressions import ExpressionGrader, equal_where_positive, read_key
from graspkit.grading.graders import Grader, key_fault
from graspkit.grading.latex import readable
from graspkit.grading.notation import function_names
from graspkit.grading.numbers import NumberGrader, read_quantity
from graspkit.grading.parsing import spelt_out, words
from graspkit.grading.questions import pieces_of_maths
from graspkit.grading.text import as_words
from graspkit.grading.typed import offered_words
from graspkit.grading.units import asked_unit

_LONGEST_PRODUCT = 3  # more letters in a row are taken for a word
_KINDS_IN_A_FRACTION = {"over", "sum", "symbol", "number", "product", "minus", "power"}
_NAMES_A_FRACTION_S_FORM = re.compile(r"(?i)partial|decompos|factored|standard form|expand")
_CHEMISTRY = re.compile(r"[A-Z][a-z]|[A-Z]{2}")
_FACTORISE = re.compile(r"\b[Ff]actori?[sz]?e?\b(?! (?:of|is|Theorem))")
_FACTORS = re.compile(r"^[^=,/]*\([^=,/]*[-+][^=,/]*\)(?:\^\d)?$")
_SOLVE = re.compile(r"\b(?:solve|solutions|zeros|roots)\b", re.I)
_ORDER = re.compile(r"order|first|then|small|larg|least|great|low|high|system|form\b", re.I)
_NAMES_A_FORM = re.compile(r"(?i)\bform\b|simplif")
_ASKS_FOR_MORE_THAN_A_NUMBER = re.compile(r"\(x, ?y|(?i:solve|solution|equation|coordinate|vertex)")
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
        elif _is_word_in_place_of_maths(key, whole):
            # If this step were a text blank, its type would tell the learner that the word is the
            # answer.
            step["type"] = "expression" if _ASKS_FOR_MORE_THAN_A_NUMBER.search(whole) else "number"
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
            elif not any(map(_FACTORISE.search, question)):
                step = _with_any_simplified_fraction(step, whole)
    return step


def disguise_word_answers(problems: Iterable[dict[str, Any]]) -> None:
    """Hide which steps have an offered word, such as UND, as their key.

    Each such step gets the usual type of similar steps: those on the same concepts that offer the
    same word, but have maths for a key. With a different type, a learner could tell that the word
    is the answer.
    """
    in_words = []
    types: dict[object, Counter[str]] = defaultdict(Counter)
    for problem in problems:
        for step in problem["steps"]:
            offered = offered_words(f"{problem.get('question', '')}\n{step.get('question', '')}")
            if not offered or "options" in step or "correct" not in step:
                continue
            group = (offered, *step["concepts"])
            if as_words(step["correct"]) in offered:
                in_words.append((group, step))
            elif step["type"] != "fill_blank":
                types[group][step["type"]] += 1
    for group, step in in_words:
        if group in types:
            step["type"] = types[group].most_common(1)[0][0]
            step.pop("caseSensitive", None)


def _is_word_in_place_of_maths(key: str, question: str) -> bool:
    """Whether the key is the one word that the question offers, as in "If undefined, enter UND"."""
    return offered_words(question) == {as_words(key)} and bool(re.search(r"(?i)\bif\b", question))


def _is_number(key: str) -> bool:
    """Whether the key is a bare number. With a comma or a letter, it may be something else."""
    if re.search(r",|=|≈|\\approx", key) or key_fault(NumberGrader(), key):
        return False
    return not read_quantity(key, None).unit


def _without_unit(key: str) -> str | None:
    """The number of a key such as `8.19 cm`. It is right too, as the question names the unit."""
    found = re.fullmatch(r"(-?[\d.]+) ([a-zA-Z]{2,}\S*)", key)
    is_unit = found and words(found[2]) and not key_fault(NumberGrader(), key)
    return found[1] if found and is_unit else None


def _with_unit(key: str, question: str) -> dict[str, Any]:
    """The unit that the question asks for may be typed too."""
    question = re.sub(r"\s+", " ", question.replace("**", "^").replace("²", "^2"))
    unit = asked_unit(question)
    if unit == "%":
        # Requiring the form stops 0.17 from being accepted for 17. A key below 1 may be a share and
        # not a percentage.
        is_percentage = re.fullmatch(r"[1-9][\d.]*", key)
        return {"accept": [f"{key}%"], "requireForm": True} if is_percentage else {}
    answer = f"{key} {unit}"
    return {"accept": [answer]} if unit and not key_fault(NumberGrader(), answer) else {}


def _formula_alone(key: str, question: tuple[str, ...]) -> str | None:
    """The right side of a key `y = ...`, to use as the key instead.

    This applies if the question names no form, and a learner could copy only a whole equation from
    it. The new key refuses the question's own equation, and accepts any way of writing the formula.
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
        for part in question
        for text in pieces_of_maths(part)
    )
    is_factorised = _FACTORS.search(spelt_out(key)) and any(map(_FACTORISE.search, question))
    return {"requireForm": True} if copied or is_factorised else {}


def _with_any_simplified_fraction(step: dict[str, Any], question: str) -> dict[str, Any]:
    """Accept any simplified form of a fraction, unless the question names one form."""
    tree = read_key(step["correct"]).tree
    kinds = {node.kind for node in tree.walk()}
    is_fraction = {"over", "sum", "symbol"} <= kinds <= _KINDS_IN_A_FRACTION
    if "requireForm" in step and is_fraction and not _NAMES_A_FRACTION_S_FORM.search(question):
        return step | {"requireForm": "simplified"}
    return step


def differs_from_all(asked: str, keys: Sequence[str], tolerance: float = 0) -> bool:
    """Whether an expression certainly differs in value from every key of a step."""
    try:
        if not all(map(_is_one_value, (asked, *keys))):
            return False
        return not any(_is_rewriting(key, asked, tolerance) for key in keys)
    except UnreadableError:
        return False


def _is_one_value(maths: str) -> bool:
    """Whether it is a single value, and not an equation, list, word or unknown function such as
    f(2).
    """
    text = spelt_out(maths)
    has_words = max(map(len, words(text)), default=0) > _LONGEST_PRODUCT
    has_unit = re.search(r"\d [^\W\d]+$", maths)
    if has_words or has_unit or (text.isalpha() and len(text) > 1) or function_names(text, ""):
        return False
    return not any(node.kind in ("relation", "list") for node in read_key(maths).tree.walk())


def _is_rewriting(key: str, asked: str, tolerance: float) -> bool:
    """Whether the key equals what is asked, allowing for rounding and for √(x²) given as x."""
    decimals = re.fullmatch(r"-?\d*\.(\d+)", key.strip("$"))
    if decimals:
        tolerance = max(tolerance, 10 ** -len(decimals[1]))
    return equal_where_positive(read_key(asked).tree, read_key(key).tree, tolerance)


def _accepts(grader: Grader, text: str, key: str) -> bool:
    try:
        return grader.accepts(text, key, None)
    except UnreadableError:
        return False
