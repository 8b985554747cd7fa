"""The view of a step that may be sent to a learner."""

import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from typing import Any

import attrs

from graspkit.course.answers import TYPED, AnswerKey, OrderKey, PairsKey, TextKey, answer_key
from graspkit.course.model import Problem, ProblemType, Step, TextFormat
from graspkit.errors import DataError, GraspkitError, InputError
from graspkit.grading.characters import separators
from graspkit.grading.graders import grader_for
from graspkit.values import Value

Seed = int | str

_SUMS_UP = re.compile(r"\W*(all|none|both|neither|any) of (the above|these|the others)\b", re.I)
# "Option B", "If you chose B", "B is wrong" or "the first option".
_NAMES_A_POSITION = re.compile(
    r"\b(?i:(?:option|choice|answer|alternative)s?(?: is)?"
    r"|choo?s(?:e|ing)|(?:pick|select|answer)(?:ed|ing)?)"
    r" [(\"']?(?:[A-F]\b|[a-f]\))"
    r"|\b[A-F] (?:is|are|was|would be) (?:not |also |the )?(?:correct|incorrect|right|wrong|best)\b"
    r"|\b(?i:(?:first|second|third|fourth|last) (?:option|choice))\b"
)
_LISTS_LETTERS = re.compile(r"(?i:both |either |neither )?[A-F](,? (and |or |nor )?[A-F])+( only)?")


@attrs.frozen
class ProblemView(Value):
    """One step, with no key, explanation or hint in it.

    Attributes:
        stem: What the whole problem asks, if that differs from this step's `question`.
        options: In the order to show them. For matching, each right side once.
        left: For matching, what the options are matched to.
        hint_count: How many hints the step has. `Tutor.hint` gives them, one at a time.
        content: Pictures and other blocks: the whole problem's, then this step's.
        text_format: How all this text is written, as `graspkit.render.to_html` needs to know.
    """

    problem: str
    step: int
    step_count: int
    type: ProblemType | None
    stem: str | None
    question: str | None
    options: tuple[str, ...]
    left: tuple[str, ...]
    hint_count: int
    content: tuple[Mapping[str, Any], ...] = attrs.field(default=(), hash=False)
    text_format: TextFormat = TextFormat.TEXT


def present(problem: Problem, *, step: int = 0, seed: Seed) -> ProblemView:
    """Give one step as a learner may see it.

    Args:
        problem: `task.problem`, or one of `course.problems`.
        step: The index of the step.
        seed: Any whole number or text, such as the task's id. One seed always gives one order.

    Returns:
        The question and its options, with no key, explanation or hint.

    Raises:
        InputError: There is no such step, or the seed is of another type.
        DataError: The key does not fit its step.
    """
    asked, key = step_and_key(problem, step)
    if isinstance(key, TextKey):
        # Load libraries while the learner reads, so that their answer does not wait. Any fault is
        # for `grade` to raise: an app may show a step that it marks itself.
        with suppress(GraspkitError):
            grader_for(asked)
            separators(problem.locale)
    left = tuple(left for left, _ in key.pairs) if isinstance(key, PairsKey) else ()
    return ProblemView(
        problem.id,
        step,
        len(problem.steps),
        asked.type,
        None if problem.question == asked.question else problem.question,
        asked.question,
        shown_options(asked, key, seed),
        left,
        len(asked.hints),
        problem.content + tuple(block for block in asked.content if block not in problem.content),
        problem.text_format,
    )


def step_and_key(problem: Problem, step: int) -> tuple[Step, AnswerKey | None]:
    if not isinstance(problem, Problem):
        raise InputError(
            f"problem must be a Problem, not {type(problem).__name__}. Pass task.problem or "
            "course.problems[id]. A task without a problem is yours to ask and grade."
        )
    if type(step) is not int or not 0 <= step < len(problem.steps):
        raise InputError(
            f"The problem {problem.id!r} has no step {step!r}. "
            f"Give an index from 0 to {len(problem.steps) - 1}."
        )
    asked = problem.steps[step]
    if asked.type is ProblemType.MATCHING and asked.correct is None:
        # Its options are the true pairs, so they must not be shown as they stand.
        asked = attrs.evolve(asked, correct=",".join(map(str, range(len(asked.options)))))
    try:
        return asked, answer_key(asked)
    except ValueError as error:
        raise DataError(f"The problem {problem.id!r}, step {step}: {error}") from None


def shown_options(step: Step, key: AnswerKey | None, seed: Seed) -> tuple[str, ...]:
    if type(seed) not in (int, str):
        raise InputError(f"seed must be a whole number or text, such as task.id, not {seed!r}.")
    seed = ascii((seed, step.question))
    if isinstance(key, PairsKey):
        solved = tuple(dict.fromkeys(right for _, right in key.pairs))
        return _unsolved(solved, seed)
    if isinstance(key, OrderKey):
        return _unsolved(tuple(step.options[index] for index in key.indices), seed)
    if step.type is ProblemType.TRUE_FALSE:
        return ("True", "False")
    if step.type in TYPED:
        return ()
    if step.shuffle is False or (step.shuffle is None and _refers_to_letters(step)):
        return step.options
    if sorted(text.casefold() for text in step.options) in (["no", "yes"], ["false", "true"]):
        return tuple(sorted(step.options, key=str.casefold, reverse=True))  # as people expect them
    return tuple(sorted(_shuffled(step.options, seed), key=lambda text: bool(_SUMS_UP.match(text))))


def _shuffled(texts: tuple[str, ...], seed: str) -> tuple[str, ...]:
    """In an order that owes nothing to the written one, so that knowing the seed tells nothing."""
    return tuple(sorted(texts, key=lambda text: blake2b(ascii((seed, text)).encode()).digest()))


def _unsolved(solved: tuple[str, ...], seed: str) -> tuple[str, ...]:
    """Never already solved, except with two texts, where that rule would give the answer away."""
    orders = (_shuffled(solved, f"{seed}{attempt}") for attempt in count())
    return next(order for order in orders if order != solved or len(set(solved)) < 3)


def _refers_to_letters(step: Step) -> bool:
    """Whether shuffling would break an "Option B is…" or a "Both A and C"."""
    texts = (step.question or "", step.explanation or "", *step.hints, *step.options)
    return any(map(_NAMES_A_POSITION.search, texts)) or any(
        map(_LISTS_LETTERS.fullmatch, step.options)
    )
