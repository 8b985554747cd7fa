"""Compares a learner's answer with a step's key. Grading is all or nothing."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import attrs

from graspkit.course.answers import (
    TRUTHS,
    AnswerKey,
    ChoiceKey,
    OrderKey,
    PairsKey,
    TextKey,
    TruthKey,
)
from graspkit.course.model import Problem, ProblemType, Step
from graspkit.errors import InputError
from graspkit.grading.blanks import fills_blank
from graspkit.grading.presenting import Seed, shown_options, step_and_key
from graspkit.values import Value

# An option is its text or, given the seed, its index in the view.
Answer = bool | str | int | float | Sequence[str | int] | Mapping[str, str | int]
Expected = bool | str | tuple[str, ...] | Mapping[str, str]


@attrs.frozen
class Grade(Value):
    """Whether an answer is right, the answer that would be, and why. True in an `if` if right."""

    correct: bool
    expected: Expected = attrs.field(hash=False)
    explanation: str | None

    def __bool__(self) -> bool:
        return self.correct


class _Unreadable(Exception):
    """The answer is no answer to this step, right or wrong."""


def grade(problem: Problem, answer: Answer, *, step: int = 0, seed: Seed | None = None) -> Grade:
    """Grade an answer to a step. `seed` is the view's, and is needed only to answer by index.

    An answer of the wrong form is an `InputError`, so that no caller's bug counts as a miss.
    """
    asked, key = step_and_key(problem, step)
    try:
        if key is None:
            raise _Unreadable("it has no `type` or no `correct`. Add them, or grade it yourself.")
        expected = right_answer(asked, key)
        shown = None if seed is None else shown_options(asked, key, seed)
        return Grade(_agrees(answer, expected, asked, shown), expected, asked.explanation)
    except _Unreadable as error:
        raise InputError(f"Cannot grade the problem {problem.id!r}, step {step}: {error}") from None


def right_answer(step: Step, key: AnswerKey) -> Expected:
    """The key in the form of an answer."""
    match key:
        case TextKey(value) | TruthKey(value):
            return value
        case ChoiceKey(index):
            return step.options[index]
        case OrderKey(indices):
            return tuple(step.options[index] for index in indices)
        case PairsKey(pairs):
            return MappingProxyType(dict(pairs))


def _agrees(answer: object, expected: Expected, step: Step, shown: tuple[str, ...] | None) -> bool:
    if isinstance(expected, bool):
        return _truth(answer, shown) == expected
    if isinstance(expected, tuple):
        given = _options(_listed(answer), expected, shown)
        if sorted(given) != sorted(expected):
            raise _Unreadable(f"the answer must list each of the {len(expected)} options once.")
        return given == expected
    if isinstance(expected, Mapping):
        right = tuple(expected.values())
        return _options(_matched(answer, tuple(expected)), right, shown) == right
    if step.type is ProblemType.FILL_BLANK:
        return fills_blank(_typed(answer), expected)
    return _options([answer], step.options, shown) == (expected,)


def _typed(answer: object) -> str:
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        raise _Unreadable(f"the answer must be text or a number, not {type(answer).__name__}.")
    return str(answer)


def _truth(answer: object, shown: tuple[str, ...] | None) -> bool:
    if type(answer) is int:
        (answer,) = _options([answer], (), shown)
    if isinstance(answer, str):
        answer = TRUTHS.get(answer.strip().casefold(), answer)
    if not isinstance(answer, bool):
        raise _Unreadable(f"the answer must be true or false, not {answer!r:.80}.")
    return answer


def _listed(answer: object) -> Sequence[object]:
    if not isinstance(answer, list | tuple):
        raise _Unreadable(f"the answer must be a list of options, not {type(answer).__name__}.")
    return answer


def _matched(answer: object, left: tuple[str, ...]) -> Sequence[object]:
    """The option given for each left side, from a mapping or a list in their order."""
    if isinstance(answer, Mapping) and set(answer) == set(left):
        return [answer[side] for side in left]
    if isinstance(answer, list | tuple) and len(answer) == len(left):
        return answer
    raise _Unreadable(f"the answer must map each of {list(left)} to an option.")


def _options(
    given: Sequence[object], options: Sequence[str], shown: tuple[str, ...] | None
) -> tuple[str, ...]:
    """The options that some texts or indices stand for."""
    # A form can trim a text or change its line ends. Spacing counts where it is all that differs.
    by_text = {" ".join(text.split()): text for text in options} | {text: text for text in options}

    def option(item: object) -> str:
        if type(item) is int:
            if shown is None:
                raise _Unreadable(
                    "an index depends on the order shown. Pass the seed that present() was "
                    "given, or answer with the option's text."
                )
            if 0 <= item < len(shown):
                return shown[item]
        elif isinstance(item, str):
            for text in (item, " ".join(item.split())):
                if text in by_text:
                    return by_text[text]
        raise _Unreadable(f"{item!r:.80} is not among its options. Give one's text or index.")

    return tuple(map(option, given))
