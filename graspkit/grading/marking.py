"""Compares a learner's answer with a step's key."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

import attrs

from graspkit.course.model import Problem, Step
from graspkit.course.question_types.base import Expected as Expected
from graspkit.course.question_types.base import MalformedAnswer, is_huge
from graspkit.errors import DataError, InputError, UnreadableError
from graspkit.grading.characters import is_blank
from graspkit.grading.graders import grader_for, key_fault, localised_key, marks_right, typed_keys
from graspkit.grading.presenting import checked_step, shown_inputs
from graspkit.grading.templates import Seed
from graspkit.values import Value

LONGEST_ANSWER = 20_000  # characters given to any grader. The built-in ones take fewer

# An option is its text or, given the seed, its index in the view.
_OneAnswer = bool | str | int | float | Decimal
Answer = _OneAnswer | Sequence[_OneAnswer] | Mapping[str, str | int]


@attrs.frozen
class Grade(Value):
    """Whether an answer is right, the answer that would be, and why. True in an `if` if right.

    `expected` and `explanation` are None while `Tutor.submit` allows another try.
    `score` is the share of a question's blanks that are right. For other types it is 0 or 1.
    """

    correct: bool
    expected: Expected | None = attrs.field(hash=False)
    explanation: str | None
    score: float = attrs.Factory(lambda grade: float(grade.correct), takes_self=True)

    def __bool__(self) -> bool:
        return self.correct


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
        answer: Typed text or a number; an option's text or its index in the view; a list or
            mapping of options; or a list with an answer for each blank.
        step: The index of the step.
        seed: The seed that `present` was given. Needed to answer by index, and for a template.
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
    problem, asked = checked_step(problem, step, seed)
    question, place = asked.question_type, f"Cannot grade the problem {problem.id!r}, step {step}"
    try:
        if not question.has_key:
            raise MalformedAnswer(
                "it has no `type` or no `correct`. Add them, or grade it yourself."
            )
        if not isinstance(locale, str | None):
            raise MalformedAnswer(f"locale must be text such as 'de', not {type(locale).__name__}.")
        typed = _TypedMarker(problem, asked, locale or problem.locale, place)
        shown = None if seed is None else shown_inputs(asked, seed)
        score = float(question.score(answer, shown, typed))
    except MalformedAnswer as error:
        raise InputError(f"{place}: {error}") from None
    except UnreadableError as error:
        raise UnreadableError(error.reason, place) from None
    return Grade(score >= asked.pass_score, question.expected(typed), asked.explanation, score)


def expected_answer(problem: Problem, step: int, locale: str | None = None) -> Expected | None:
    """What a `Grade` would give as `expected`, for a learner who gives up."""
    problem, asked = checked_step(problem, step, None)
    question, typed = asked.question_type, _TypedMarker(problem, asked, locale or problem.locale)
    return question.expected(typed) if question.has_key else None


@attrs.frozen
class _TypedMarker:
    """Marks typed text for a question type. `locale` is the learner's."""

    problem: Problem
    asked: Step
    locale: str | None
    place: str = ""

    def expected(self, step: Step) -> str:
        return localised_key(step, typed_keys(step, self.problem.locale)[0], self.locale)

    def accepts(self, step: Step, answer: object) -> bool:
        # A blank has no question of its own, so its grader reads that of its step.
        stem = f"{self.problem.question or ''} {self.asked.question or ''}"
        grader = grader_for(step, self.problem.question if step is self.asked else stem)
        keys = typed_keys(step, self.problem.locale)
        # A Python number has no separators, so the locale does not apply.
        typed_in = self.locale if isinstance(answer, str) else None
        reasons = []
        for key in keys:
            try:
                if marks_right(grader, _typed(answer), key, typed_in):
                    return True
            except UnreadableError as error:
                if fault := key_fault(grader, key):
                    message = f"{self.place}: the key {key!r:.80} cannot be used. {fault}"
                    raise DataError(message) from None
                reasons.append(error.reason)
        # Ask again only if the answer is unreadable for every key. Otherwise it is a miss, or the
        # learner would get free guesses.
        if len(reasons) == len(keys):
            raise UnreadableError(reasons[0])
        return False


def _typed(answer: object) -> str:
    if isinstance(answer, bool) or not isinstance(answer, str | int | float | Decimal):
        raise MalformedAnswer(f"the answer must be text or a number, not {type(answer).__name__}.")
    if isinstance(answer, float):
        return format(Decimal(str(answer)), "f")  # str alone gives 5e-05
    if is_huge(answer) or len(text := str(answer)) > LONGEST_ANSWER:
        raise UnreadableError("It is too long.")
    if is_blank(text):
        raise UnreadableError("Nothing was typed.")
    return text
