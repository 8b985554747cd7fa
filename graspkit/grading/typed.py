"""Chooses the built-in grader for a typed step, and lets it take the question into account."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import attrs

from graspkit.course.model import ProblemType, Step
from graspkit.grading.numbers import NumberGrader
from graspkit.grading.text import TextGrader, as_words

if TYPE_CHECKING:
    from graspkit.grading.expressions import ExpressionGrader

# Answers in words that any question in maths can get. Those in one group mean the same.
_USUAL_WORDS = (
    {"undefined", "und", "not defined", "does not exist", "dne"},
    {"no solution", "no solutions", "none", "∅"},
    {"no real solution", "no real solutions", "not a real number"},
    {"all real numbers", "all reals", "ℝ"},
    {"infinitely many", "infinitely many solutions"},
)
_INSTRUCTION = r"\b(?i:enter|type|write|input|put|answer)(?: in| with| as)?:? "
_OFFERED_WORD = re.compile(
    rf"{_INSTRUCTION}[\"“'‘«„]([^\W\d][^\W\d_ ]*(?: [^\W\d_]+){{0,4}})[.,]?[\"”'’»“]"
    rf"|{_INSTRUCTION}([A-Z]{{2,}})\b"
    r"|[\"“«„] ?([^\W\d_]{4,}(?: [^\W\d_]+){0,4}) ?[\"”»“]"  # quoted, in any language
)


@attrs.frozen
class MathsGrader:
    """Marks a number or an expression, where the answer may also be a word such as "undefined".

    Such a word is an answer, so it is right or wrong. If it were unreadable, as other words are,
    a learner could try it on every question for free.
    """

    by_value: "NumberGrader | ExpressionGrader"
    question: str

    def accepts(self, answer: str, key: str, locale: str | None) -> bool:
        if words := word_answer(key, self.question):
            if as_words(answer) in words:
                return True
            if not word_answer(answer, self.question):
                # Ask again for unreadable text here too. Otherwise the reply would reveal that the
                # key is a word.
                self.by_value.read_any(answer, locale)
            return False
        if word_answer(answer, self.question) and as_words(answer) != as_words(key):
            return False
        return self.by_value.accepts(answer, key, locale)


def built_in_grader(step: Step, stem: str | None) -> TextGrader | MathsGrader:
    """The grader for a step's type and settings. `stem` is the question of the whole problem."""
    question = "\n".join(dict.fromkeys(filter(None, (stem, step.question))))
    tolerance, require_form = step.tolerance or 0, step.require_form or False
    if step.type is ProblemType.EXPRESSION:
        from graspkit.grading.expressions import ExpressionGrader  # needs the math extra

        return MathsGrader(ExpressionGrader(tolerance, require_form, question), question)
    if step.type is ProblemType.NUMBER:
        return MathsGrader(NumberGrader(tolerance, bool(require_form)), question)
    return TextGrader(step.case_sensitive, bool(step.ignore_accents))


def word_answer(text: str, question: str) -> set[str] | None:
    """If the text is an answer in words, all the words that mean the same."""
    words = as_words(text)
    for group in _USUAL_WORDS:
        if words in group:
            return group
    return {words} if words in offered_words(question) else None


@lru_cache(maxsize=1024)
def offered_words(question: str) -> frozenset[str]:
    """The words that a question offers as answers: the UND of "If undefined, enter UND"."""
    found = _OFFERED_WORD.findall(question.replace("$$", ""))
    return frozenset(as_words("".join(groups)) for groups in found)
