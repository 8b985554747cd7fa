"""The view of a step that may be sent to a learner."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import attrs

from graspkit.course.model import Problem, ProblemType, Step, TextFormat
from graspkit.course.question_types.base import InputKind, KeyFault, Shown
from graspkit.errors import DataError, GraspkitError, InputError
from graspkit.grading.characters import separators
from graspkit.grading.graders import grader_for
from graspkit.grading.templates import Seed, variant_of
from graspkit.values import Value

_GAP = re.compile("_{3,}")


@attrs.frozen
class BlankView(Value):
    """One input of a question that has several. It is typed, or is a choice among `options`."""

    type: ProblemType | None
    input: InputKind
    options: tuple[str, ...]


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
        input: The control to answer it with. None if the step has no type.
        blanks: For the input `blanks`, each of them in order.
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
    input: InputKind | None = None
    blanks: tuple[BlankView, ...] = ()


def present(problem: Problem, *, step: int = 0, seed: Seed) -> ProblemView:
    """Give one step as a learner may see it.

    Args:
        problem: `task.problem`, or one of `course.problems`.
        step: The index of the step.
        seed: Any whole number or text, such as the task's id. One seed always gives one order
            of options, and one variant of a template.

    Returns:
        The question and its options, with no key, explanation or hint.

    Raises:
        InputError: There is no such step, or the seed is of another type.
        DataError: The key does not fit its step.
    """
    problem, asked = checked_step(problem, step, seed)
    # Load the grader's libraries now, while the learner reads, so that marking is quick. Ignore any
    # error here, because an app may show a step that it marks itself. `grade` will raise it.
    for part in (asked, *asked.blanks):
        if part.question_type.input is InputKind.TEXT and part.question_type.has_key:
            with suppress(GraspkitError):
                grader_for(part)
                separators(problem.locale)
    try:
        shown = shown_inputs(asked, seed)
    except KeyFault as fault:  # the pairs of a matching question are checked even with no key
        raise _misfit(problem, step, fault) from None
    return ProblemView(
        problem.id,
        step,
        len(problem.steps),
        asked.type,
        None if problem.question == asked.question else problem.question,
        asked.question,
        shown.options,
        shown.left,
        len(asked.hints),
        problem.content + tuple(block for block in asked.content if block not in problem.content),
        problem.text_format,
        asked.question_type.input if asked.type else None,
        tuple(
            BlankView(blank.type, blank.question_type.input, inputs.options)
            for blank, inputs in zip(asked.blanks, shown.blanks, strict=False)
        ),
    )


def with_numbered_gaps(view: ProblemView) -> ProblemView:
    """Number the gaps in a question, for an app that asks for its blanks below the text.

    Args:
        view: What `present` or `Tutor.show` gave.

    Returns:
        The view with `___(1)`, `___(2)` and so on in its text. It is unchanged unless it has
        several blanks, and its text has exactly one gap for each.
    """

    def numbered(text: str) -> str:
        numbers = count(1)
        return _GAP.sub(lambda gap: f"{gap[0]}({next(numbers)})", text)

    for field, text in (("question", view.question), ("stem", view.stem)):
        if text and len(_GAP.findall(text)) == len(view.blanks) > 1:
            changed: dict[str, Any] = {field: numbered(text)}
            return attrs.evolve(view, **changed)
    return view


def checked_step(problem: Problem, step: int, seed: Seed | None) -> tuple[Problem, Step]:
    """The problem with any variables filled in, and its step, whose key is known to fit."""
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
    if problem.variables and seed is None:
        raise InputError(
            f"The problem {problem.id!r} has variables. Pass the seed that it was shown with, such "
            "as task.id, so that the same variant is marked."
        )
    problem = problem if seed is None else variant_of(problem, seed)
    asked = problem.steps[step]
    try:
        if asked.question_type.has_key:
            asked.question_type.key()
    except KeyFault as fault:
        raise _misfit(problem, step, fault) from None
    return problem, asked


def _misfit(problem: Problem, step: int, fault: KeyFault) -> DataError:
    return DataError(f"The problem {problem.id!r}, step {step}: {fault}")


def shown_inputs(step: Step, seed: Seed) -> Shown:
    if type(seed) not in (int, str):
        raise InputError(f"seed must be a whole number or text, such as task.id, not {seed!r}.")
    return step.question_type.show(ascii((seed, step.question)))
