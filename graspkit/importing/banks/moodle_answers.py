"""Moodle's rules for answers, which are the same in a question and in a gap of a cloze question."""

import html
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from graspkit.importing.banks import keys
from graspkit.importing.banks.bank import BankQuestion
from graspkit.importing.banks.keys import CannotHold, Keys, Range, number
from graspkit.importing.banks.markup import PART_MARKS

_WILDCARD = re.compile(r"(?<!\\)\*")
# A gap is written {weight:TYPE:answer~answer}, and an answer %percent%text#feedback.
GAP_CODE = re.compile(r"\{\d*:([A-Z_]+):((?:\\.|(?!\{\d*:[A-Z_]+:)[^\\}])++)\}", re.S)
_BETWEEN_ANSWERS = re.compile(r"(?<!\\)~")
_BEFORE_FEEDBACK = re.compile(r"(?<![\\&])(?<!&amp;)#")
_MARK = re.compile(r"=|%(-?\d+(?:[.,]\d*)?)%")
_ESCAPED = re.compile(r"\\([}#~])")


class MoodleAnswer(NamedTuple):
    text: str
    percent: Decimal  # of the question's marks
    feedback: str = ""
    tolerance: str = ""


def fully_right(answers: Sequence[MoodleAnswer], question: BankQuestion) -> list[int]:
    """The indices of the answers that earn full marks."""
    if any(0 < answer.percent < 100 for answer in answers):
        question.losses.append(PART_MARKS)
    return [index for index, answer in enumerate(answers) if answer.percent >= 100]


def choice(answers: Sequence[MoodleAnswer], question: BankQuestion, *, several: bool) -> Keys:
    if several:  # the right options share the marks
        right = [index for index, answer in enumerate(answers) if answer.percent > 0]
    else:
        right = fully_right(answers, question)
    return keys.choice([answer.text for answer in answers], right, several=several)


def short_answer(
    answers: Sequence[MoodleAnswer], question: BankQuestion, *, case_sensitive: bool
) -> Keys:
    """Read a short-answer key.

    In Moodle, `*` matches any text, including a real `*` as in `V*I`. We keep only that literal
    meaning.
    """
    right = [answers[index].text for index in fully_right(answers, question)]
    patterns = [text for text in right if _WILDCARD.search(text)]
    exact = [text for text in right if text not in patterns]
    if patterns and not exact:
        raise CannotHold("every right answer has the wildcard *")
    if patterns:
        question.losses.append("Questions with the wildcard * in an answer, now only a character")
    texts = [text.replace("\\*", "*") for text in (*exact, *patterns)]
    return keys.typed(texts, case_sensitive=case_sensitive)


def numerical(answers: Sequence[MoodleAnswer], question: BankQuestion) -> Keys:
    right = [answers[index] for index in fully_right(answers, question)]
    return keys.numeric([Range(number(a.text), abs(number(a.tolerance or "0"))) for a in right])


def gap_answers(code: str) -> list[MoodleAnswer]:
    """The answers of one gap. Their texts and feedback are still HTML."""
    answers = []
    for written in filter(str.strip, _BETWEEN_ANSWERS.split(code)):
        mark = _MARK.match(written)
        percent = number(mark[1] or "100") if mark else Decimal(0)
        text, *feedback = _BEFORE_FEEDBACK.split(written[mark.end() if mark else 0 :], 1)
        text, said = (_ESCAPED.sub(r"\1", part).strip() for part in (text, "".join(feedback)))
        answers.append(MoodleAnswer(text, percent, said))
    return answers


def gap(kind: str, answers: Sequence[MoodleAnswer], question: BankQuestion) -> Keys:
    """The key of one gap. `kind` is its type, by its long name or its short one."""
    plain = [answer._replace(text=html.unescape(answer.text)) for answer in answers]
    if kind in ("SHORTANSWER", "SA", "MW", "SHORTANSWER_C", "SAC", "MWC"):
        return short_answer(plain, question, case_sensitive=kind.endswith("C"))
    if kind in ("NUMERICAL", "NM"):
        parts = [(answer, *answer.text.partition(":")) for answer in plain]
        return numerical([a._replace(text=v, tolerance=t) for a, v, _, t in parts], question)
    if found := re.fullmatch(r"(MULTICHOICE|MC|MULTIRESPONSE|MR)_?[VH]?(S?)", kind):
        key = choice(answers, question, several=found[1] in ("MULTIRESPONSE", "MR"))
        return key if found[2] else key | {"shuffle": False}
    raise CannotHold(f"it has a gap of the type {kind}")
