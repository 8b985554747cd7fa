"""Each kind of input in a terminal: how to ask for it, and how to read the line that is typed."""

import re
from collections.abc import Callable, Mapping
from string import ascii_lowercase

from graspkit.course import InputKind, ProblemType, Step
from graspkit.course.question_types.true_false import TRUTHS
from graspkit.grading import BlankView, ProblemView
from graspkit.grading.latex import readable, readable_maths
from graspkit.grading.marking import Expected

Input = ProblemView | BlankView
OneAnswer = bool | str | int

YES_OR_NO = {**TRUTHS, "t": True, "y": True, "f": False, "n": False}
_SEPARATORS = re.compile(r"[\s,;.)]+")
_HOW_TO_TYPE_MATHS: dict[ProblemType | None, str] = {
    ProblemType.NUMBER: "Type a number or a fraction.",
    ProblemType.EXPRESSION: "Type the answer, with ^ for powers and sqrt() for roots.",
}


def lettered_options(view: Input) -> list[tuple[str, str]]:
    """The options to list. True and false are typed as words."""
    if view.type is ProblemType.TRUE_FALSE:
        return []
    return list(zip(_letters(view), view.options, strict=True))


def how_to_answer(view: Input) -> str:
    if view.type is ProblemType.TRUE_FALSE:
        return "Type true or false."
    match view:
        case ProblemView(input=InputKind.CHOICES):
            return "Type the letters of all that are right."
        case ProblemView(input=InputKind.ORDER):
            return f"Type all {len(view.options)} letters, in the right order."
        case ProblemView(input=InputKind.MATCH):
            return f"Type a letter for each of 1 to {len(view.left)}, in turn."
    if view.input is InputKind.TEXT:
        return _HOW_TO_TYPE_MATHS.get(view.type, "Type the answer.")
    return "Type a letter."


def read_answer(view: Input, line: str) -> OneAnswer | list[int] | None:
    """Read a typed line as an answer. Return None if it is not a valid answer for this input."""
    if view.input is InputKind.TEXT:
        return line
    if view.type is ProblemType.TRUE_FALSE:
        return YES_OR_NO.get(line.casefold())
    picked = _picked(view, line)
    match view:
        case ProblemView(input=InputKind.CHOICES):
            return sorted(picked) if picked and len(set(picked)) == len(picked) else None
        case ProblemView(input=InputKind.ORDER):
            return picked if sorted(picked) == list(range(len(view.options))) else None
        case ProblemView(input=InputKind.MATCH):
            return picked if len(picked) == len(view.left) else None
    if len(picked) == 1:
        return picked[0]
    typed = [text for text in view.options if readable(text).strip().casefold() == line.casefold()]
    return typed[0] if len(typed) == 1 else None


def spelt(expected: Expected, step: Step, option_text: Callable[[str], str]) -> str:
    """The right answer, with a line for each of its parts. `option_text` shows one option."""
    if isinstance(expected, Mapping):
        return "\n".join(" - ".join(map(option_text, pair)) for pair in expected.items())
    if isinstance(expected, tuple):
        steps = step.blanks or [step] * len(expected)
        return "\n".join(spelt(*part, option_text) for part in zip(expected, steps, strict=True))
    if step.options:
        return option_text(str(expected))
    return (readable_maths if step.type in _HOW_TO_TYPE_MATHS else readable)(str(expected))


def _letters(view: Input) -> list[str]:
    """Letters, as options are often numbers: a to z, then aa to zz, and so on."""
    return [ascii_lowercase[n % 26] * (n // 26 + 1) for n in range(len(view.options))]


def _picked(view: Input, line: str) -> list[int]:
    """The indices of the letters typed, with or without anything between them."""
    letters = _letters(view)
    words = [word for word in _SEPARATORS.split(line.lower()) if word]
    if len(letters) <= len(ascii_lowercase):
        words = list("".join(words))
    return list(map(letters.index, words)) if set(words) <= set(letters) else []
