"""Compares a learner's answer with a step's key. Grading is all or nothing."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from types import MappingProxyType

import attrs

from graspkit.course.answers import (
    TRUTHS,
    ChoiceKey,
    OrderKey,
    PairsKey,
    TextKey,
    TruthKey,
)
from graspkit.course.model import Problem, Step
from graspkit.errors import DataError, InputError, UnreadableError
from graspkit.grading.characters import is_blank
from graspkit.grading.graders import grader_for, key_fault, localised_key, marks_right, typed_keys
from graspkit.grading.presenting import Seed, shown_options, step_and_key
from graspkit.values import Value

LONGEST_ANSWER = 20_000  # characters given to any grader. The built-in ones take fewer

# An option is its text or, given the seed, its index in the view.
Answer = bool | str | int | float | Decimal | Sequence[str | int] | Mapping[str, str | int]
Expected = bool | str | tuple[str, ...] | Mapping[str, str]


@attrs.frozen
class Grade(Value):
    """Whether an answer is right, the answer that would be, and why. True in an `if` if right.

    `expected` and `explanation` are None while `Tutor.submit` allows another try.
    """

    correct: bool
    expected: Expected | None = attrs.field(hash=False)
    explanation: str | None

    def __bool__(self) -> bool:
        return self.correct


class _Malformed(Exception):
    """The caller gave what is no answer to this step, right or wrong."""


def grade(
    problem: Problem,
    answer: Answer,
    *,
    step: int = 0,
    seed: Seed | None = None,
    locale: str | None = None,
) -> Grade:
    """Mark an answer to one step of a problem.

    Args:
        problem: `task.problem`, or one of `course.problems`.
        answer: Typed text or a number; an option's text or its index in the view; or a list or
            mapping of options.
        step: The index of the step.
        seed: The seed that `present` was given. Needed only to answer by index.
        locale: How this learner writes numbers, such as `de`. By default, the course's.

    Returns:
        Whether the answer is right, with the right answer and the explanation.

    Raises:
        UnreadableError: The typed text is neither right nor wrong. Ask the learner again.
        InputError: The answer has the wrong shape, so that no caller's bug counts as a miss; or
            the step has no key, or the locale is unknown.
        DataError: The key does not fit its step. `validate` finds such keys beforehand.
        PluginError: The step's grader is not installed, or failed.
        MissingExtraError: An expression needs the `math` extra, and a locale the `locale` extra.
    """
    asked, key = step_and_key(problem, step)
    place = f"Cannot grade the problem {problem.id!r}, step {step}"
    try:
        if key is None:
            raise _Malformed("it has no `type` or no `correct`. Add them, or grade it yourself.")
        if isinstance(key, TextKey):
            return _grade_typed(problem, asked, answer, locale, place)
        expected = _right_answer(asked, key)
        shown = None if seed is None else shown_options(asked, key, seed)
        return Grade(_agrees(answer, expected, asked, shown), expected, asked.explanation)
    except _Malformed as error:
        raise InputError(f"{place}: {error}") from None


def _grade_typed(
    problem: Problem, step: Step, answer: object, locale: str | None, place: str
) -> Grade:
    if not isinstance(locale, str | None):
        raise _Malformed(f"locale must be text such as 'de', not {type(locale).__name__}.")
    grader, locale = grader_for(step, problem.question), locale or problem.locale
    keys = typed_keys(step, problem.locale)
    expected = localised_key(step, keys[0], locale)
    # A Python number has no separators for a locale to settle.
    typed_in = locale if isinstance(answer, str) else None
    reasons = []
    for key in keys:
        try:
            if marks_right(grader, _typed(answer), key, typed_in):
                return Grade(True, expected, step.explanation)
        except UnreadableError as error:
            if fault := key_fault(grader, key):
                raise DataError(f"{place}: the key {key!r:.80} is of no use. {fault}") from None
            reasons.append(error.reason)
    # If any key could read it, it is a miss. Asking again would give free guesses at that key.
    if len(reasons) == len(keys):
        raise UnreadableError(reasons[0], place)
    return Grade(False, expected, step.explanation)


def expected_answer(problem: Problem, step: int) -> Expected | None:
    """What a `Grade` would give as `expected`, for a learner who gives up."""
    asked, key = step_and_key(problem, step)
    if isinstance(key, TextKey):
        return localised_key(asked, typed_keys(asked, problem.locale)[0], problem.locale)
    return None if key is None else _right_answer(asked, key)


def _right_answer(step: Step, key: ChoiceKey | TruthKey | OrderKey | PairsKey) -> Expected:
    match key:
        case TruthKey(value):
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
            raise _Malformed(f"the answer must list each of the {len(expected)} options once.")
        return given == expected
    if isinstance(expected, Mapping):
        right = tuple(expected.values())
        return _options(_matched(answer, tuple(expected)), right, shown) == right
    return _options([answer], step.options, shown) == (expected,)


def _typed(answer: object) -> str:
    if isinstance(answer, bool) or not isinstance(answer, str | int | float | Decimal):
        raise _Malformed(f"the answer must be text or a number, not {type(answer).__name__}.")
    if isinstance(answer, float):
        return format(Decimal(str(answer)), "f")  # str alone gives 5e-05
    if _is_huge(answer) or len(text := str(answer)) > LONGEST_ANSWER:
        raise UnreadableError("It is too long.")
    if is_blank(text):
        raise UnreadableError("Nothing was typed.")
    return text


def _is_huge(value: object) -> bool:
    """Python refuses to write out an int of more than 4,300 digits."""
    return isinstance(value, int) and value.bit_length() > 4000


def _shown(value: object) -> str:
    is_quotable = isinstance(value, str | int | None) and not _is_huge(value)
    return f"{value!r:.80}" if is_quotable else f"this {type(value).__name__}"


def _truth(answer: object, shown: tuple[str, ...] | None) -> bool:
    if type(answer) is int:
        (answer,) = _options([answer], (), shown)
    if isinstance(answer, str):
        answer = TRUTHS.get(answer.strip().casefold(), answer)
    if not isinstance(answer, bool):
        raise _Malformed(f"the answer must be true or false, not {_shown(answer)}.")
    return answer


def _listed(answer: object) -> Sequence[object]:
    if not isinstance(answer, list | tuple):
        raise _Malformed(f"the answer must be a list of options, not {type(answer).__name__}.")
    return answer


def _matched(answer: object, left: tuple[str, ...]) -> Sequence[object]:
    """The option given for each left side, from a mapping or a list in their order."""
    if isinstance(answer, Mapping) and set(answer) == set(left):
        return [answer[side] for side in left]
    if isinstance(answer, list | tuple) and len(answer) == len(left):
        return answer
    raise _Malformed(f"the answer must map each of {list(left)} to an option.")


def _options(
    given: Sequence[object], options: Sequence[str], shown: tuple[str, ...] | None
) -> tuple[str, ...]:
    """The options that some texts or indices stand for."""
    # A form can trim a text or change its line ends. Spacing counts where it is all that differs.
    by_text = {" ".join(text.split()): text for text in options} | {text: text for text in options}

    def option(item: object) -> str:
        if type(item) is int:
            if shown is None:
                raise _Malformed(
                    "an index depends on the order shown. Pass the seed that present() was "
                    "given, or answer with the option's text."
                )
            if 0 <= item < len(shown):
                return shown[item]
        elif isinstance(item, str):
            for text in (item, " ".join(item.split())):
                if text in by_text:
                    return by_text[text]
        raise _Malformed(
            f"{_shown(item)} is not among its options. Give one's text, or its index as an int."
        )

    return tuple(map(option, given))
