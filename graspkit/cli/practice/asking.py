"""One question in the terminal: how it looks, and what a typed line means as its answer."""

import re
from collections.abc import Mapping
from string import ascii_lowercase

from graspkit.cli.practice.terminal import Terminal
from graspkit.course.answers import TRUTHS, AnswerKey
from graspkit.course.model import ProblemType, Step
from graspkit.grading import Answer, ProblemView
from graspkit.grading.marking import right_answer

_SEPARATORS = re.compile(r"[\s,;.)]+")
_YES_OR_NO = {**TRUTHS, "t": True, "y": True, "f": False, "n": False}


def show_question(terminal: Terminal, view: ProblemView) -> None:
    if view.stem:
        terminal.say(view.stem)
    terminal.say(view.question or "", f"Step {view.step + 1}. " if view.step_count > 1 else "")
    for number, side in enumerate(view.left, start=1):
        terminal.say(side, f"  {number}. ")
    if view.left:
        terminal.say()
    if view.type is not ProblemType.TRUE_FALSE:
        for label, option in zip(_labels(view), view.options, strict=True):
            terminal.say(option, f"  {label}) ")


def how_to_answer(view: ProblemView) -> str:
    match view.type:
        case ProblemType.TRUE_FALSE:
            return "Type true or false."
        case ProblemType.FILL_BLANK:
            return "Type the answer."
        case ProblemType.ORDERING:
            return f"Type all {len(view.options)} letters, in the right order."
        case ProblemType.MATCHING:
            return f"Type a letter for each of 1 to {len(view.left)}, in turn."
    return "Type a letter."


def read_truth(line: str) -> bool | None:
    return _YES_OR_NO.get(line.casefold())


def read_answer(view: ProblemView, line: str) -> Answer | None:
    """None if the line is no answer to this question."""
    if view.type is ProblemType.FILL_BLANK:
        return line
    if view.type is ProblemType.TRUE_FALSE:
        return read_truth(line)
    picked = _picked(view, line)
    if view.type is ProblemType.ORDERING:
        return picked if sorted(picked) == list(range(len(view.options))) else None
    if view.type is ProblemType.MATCHING:
        return picked if len(picked) == len(view.left) else None
    if len(picked) == 1:
        return picked[0]
    typed = [option for option in view.options if option.strip().casefold() == line.casefold()]
    return typed[0] if len(typed) == 1 else None


def spell_answer(step: Step, key: AnswerKey) -> str:
    expected = right_answer(step, key)
    if isinstance(expected, Mapping):
        return "\n".join(f"{left} - {right}" for left, right in expected.items())
    if isinstance(expected, tuple):
        return "\n".join(expected)
    return str(expected)


def _labels(view: ProblemView) -> list[str]:
    """Letters, as options are often numbers: a to z, then aa to zz, and so on."""
    return [ascii_lowercase[n % 26] * (n // 26 + 1) for n in range(len(view.options))]


def _picked(view: ProblemView, line: str) -> list[int]:
    """The indices of the letters typed, with or without anything between them."""
    labels = _labels(view)
    words = [word for word in _SEPARATORS.split(line.lower()) if word]
    if len(labels) <= len(ascii_lowercase):
        words = list("".join(words))
    return list(map(labels.index, words)) if set(words) <= set(labels) else []
