"""Finds the hints that give a step's answer away, in a source that does not say which do.

A scaffold's answer is the step's own if the step's grader accepts it. In prose, results are found
by their wording, so one that is put in other words is missed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graspkit.core import Problem, ProblemType, Step, grade, readable
from graspkit.core.marking import infer_marking
from graspkit.errors import DataError, PluginError, UnreadableError

_FORMULA = re.compile(r"\$\$(.+?)\$\$", re.S)
# What ends a sentence such as "The answer is 12." or "So we get 3x."
_CONCLUSION = re.compile(
    r"\b(?:is|are|be|gets?|gives(?: us)?|equals|equal to|simplifies to|answer:) +"
    r"(?=(\S.{0,200}?)(?:[.!]\s|[.!]?$))",
    re.I | re.M,
)
_EQUATION_IN_PROSE = re.compile(r"(?<!\S)[^\s=]+=\S+")
# A number or a word. Alone in a sentence, as in "Divide by 2", it is seldom the result.
_COMMONPLACE = re.compile(r"[-\\$\d.,%]*\w*")
_LETTER = re.compile(r"[^\W\d]")
_COMMAND = re.compile(r"\\[a-zA-Z]+")


class StepAnswer:
    """A step's answer, and the texts that match it.

    Args:
        marking: The step's `type`, `correct` and further keys, as a course file spells them.
        question: All that the learner is shown before any hint.
    """

    def __init__(self, marking: Mapping[str, Any], question: str) -> None:
        self._question = _plain(question)
        self._wrong_options: list[str] = []
        self._keys: list[str] = []
        self._typed: Mapping[str, Any] = {}  # these two stay empty for a step marked by hand
        if marking.get("type") == "multiple_choice":
            self._wrong_options = list(marking["options"])
            self._keys = [self._wrong_options.pop(marking["correct"])]
            self._typed = _as_typed(self._keys[0], self._wrong_options)
        elif "type" in marking:
            self._keys = [marking["correct"], *marking.get("accept", ())]
            self._typed = marking

    @classmethod
    def of_text(cls, answer: str) -> "StepAnswer":
        """An answer of which only the text is known, such as a scaffold's."""
        return cls({"type": "fill_blank", "correct": answer}, question="")

    def matches(self, text: str) -> bool:
        """Whether this text, given as the answer, is the step's own."""
        return self._is_key(text) or _is_right(self._typed, text)

    def is_stated_in(self, hint: str) -> bool:
        """Whether a hint's prose holds the answer as a result."""
        if any(map(self._is_finished_answer, _conclusions(hint))) or self._is_quoted_in(hint):
            return True
        formulas = _FORMULA.findall(hint) + _EQUATION_IN_PROSE.findall(_FORMULA.sub(" ", hint))
        return any(
            self._is_finished_answer(result)
            for formula in formulas
            if _plain(formula) not in self._question
            for result in _results(formula.strip(" .,;:?"))
        )

    def _is_key(self, text: str) -> bool:
        return _plain(text) in map(_plain, self._keys)

    def _is_finished_answer(self, text: str) -> bool:
        """It must have the key's form, since "Now work out 34/17" only asks for the answer 2."""
        return self._is_key(text) or _is_right({**self._typed, "requireForm": True}, text)

    def _is_quoted_in(self, hint: str) -> bool:
        """Whether an answer of several words is there, and is not just one option among others."""
        if any(_has_phrase(hint, option) for option in self._wrong_options):
            return False
        return any(
            _has_phrase(hint, key) and _plain(key) not in self._question
            for key in self._keys
            if " " in key and "$$" not in key
        )


def _conclusions(hint: str) -> list[str]:
    return [text.strip("\"'") for text in _CONCLUSION.findall(hint)]


def _results(formula: str) -> Iterator[str]:
    """The formula, and the last side of an equation that works something out."""
    if not _COMMONPLACE.fullmatch(formula):
        yield formula
    *earlier_sides, last_side = formula.split("=")
    if earlier_sides:
        # 2x=1 does not say that the answer is 1, but x=1 and 3-2=1 do.
        before = _COMMAND.sub("", earlier_sides[-1]).strip()
        is_worked_out = len(before) == 1 or not _LETTER.search(before)
        if is_worked_out or _LETTER.search(last_side):
            yield last_side


def _as_typed(right: str, wrong: Sequence[str]) -> Mapping[str, Any]:
    """A right option as a typed key, unless that would let a wrong option pass too."""
    try:
        typed = infer_marking(right, is_math="$$" in right)
    except ValueError:  # the option is blank
        return {}
    return {} if any(_is_right(typed, option) for option in wrong) else typed


def _is_right(marking: Mapping[str, Any], text: str) -> bool:
    if "type" not in marking:
        return False
    step = Step(
        concepts=(),
        type=ProblemType(marking["type"]),
        correct=marking["correct"],
        accept=tuple(marking.get("accept", ())),
        case_sensitive=marking.get("caseSensitive"),
        require_form=marking.get("requireForm"),
    )
    problem = Problem(id="", course="", local_id="", steps=(step,), concepts=())
    try:
        return grade(problem, text.replace("$$", "")).correct
    except (DataError, PluginError, UnreadableError):  # no odd hint may fail the whole import
        return False


def _plain(text: str) -> str:
    """Without the spacing and the marks in which two copies of one text may differ."""
    return "".join(text.replace("$$", "").split()).rstrip(".")


def _has_phrase(text: str, phrase: str) -> bool:
    words = re.escape(readable(phrase).rstrip(".").casefold())
    return bool(re.search(rf"(?<!\w){words}(?!\w)", readable(text).casefold()))
