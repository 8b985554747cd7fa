"""Answer keys that do not fit their problem, or that give it away."""

from collections import Counter
from collections.abc import Iterator
from math import exp, lgamma, log

from pydantic.alias_generators import to_camel

from graspkit.course.findings import quoted
from graspkit.course.problem_types import QUESTION_TYPES
from graspkit.course.question_types.base import InputKind
from graspkit.course.question_types.choice import MultipleChoice
from graspkit.course.question_types.true_false import TrueFalse
from graspkit.errors import InputError, MissingExtraError, PluginError
from graspkit.grading.graders import grader_for, key_fault, localised_key, typed_keys
from graspkit.grading.latex import readable_maths
from graspkit.grading.questions import expression_to_rewrite
from graspkit.plugins.options import OptionsError
from graspkit.validation.checks.context import CheckContext, Fault, KeyedStep

# Keys are bunched if one position is right much more often than by chance. `_EXCESS` is how
# much more often. `_SIGNIFICANCE` is how unlikely that must be for random keys.
_EXCESS = 0.25
_SIGNIFICANCE = 0.01
# The fields of a step that only some types read.
_SETTINGS = sorted({field for each in QUESTION_TYPES.values() for field in each.settings})


def misfit_keys(context: CheckContext) -> Iterator[Fault]:
    for question in context.questions:
        if (fault := question.misfit) and context.layout.problems[question.problem.id].is_intact:
            key, *within = fault.path
            place = context.field(question, str(key)).at(*within)
            yield Fault("answer-key", place, fault.message, fault.fix)


def missing_keys(context: CheckContext) -> Iterator[Fault]:
    """Options suggest that graspkit is to mark the answer, which takes a type and a key."""
    for question in context.questions:
        step = question.step
        if step.options and not step.question_type.has_key and question.place.is_intact:
            missing = [key for key in ("type", "correct") if getattr(step, key) is None]
            yield Fault(
                "missing-answer",
                context.field(question, "options"),
                f"This has `options` but no `{'` or `'.join(missing)}`, so it cannot be marked.",
                "Add what is missing. If your app marks it, turn this rule off.",
            )


def unmarkable_keys(context: CheckContext) -> Iterator[Fault]:
    """Check that each typed key is marked right when it is given as the answer.

    A missing grader is reported once.
    """
    reported: set[str] = set()
    for question in context.inputs:
        problem, step = question.problem, question.step
        is_typed = question.key is not None and step.question_type.input is InputKind.TEXT
        # The keys of a template's variants are checked with the template.
        if is_typed and problem.variant is None and context.layout.problems[problem.id].is_intact:
            try:
                yield from _refused_keys(context, question)
            except (InputError, MissingExtraError, PluginError) as error:
                rule = "plugin-options" if isinstance(error, OptionsError) else "unknown-plugin"
                place = context.field(question, "grader" if step.grader else "type")
                if isinstance(error, InputError):
                    rule, place = "answer-key", context.files[problem.course].at("course", "locale")
                if str(error) not in reported:
                    reported.add(str(error))
                    yield Fault(rule, place, str(error), "")


def _refused_keys(context: CheckContext, question: KeyedStep) -> Iterator[Fault]:
    step, locale = question.step, question.problem.locale
    grader = grader_for(step, question.problem.question)
    for index, key in enumerate(typed_keys(step, locale)):
        if fault := key_fault(grader, key, locale, typed=localised_key(step, key, locale)):
            place = context.field(question, "accept" if index else "correct")
            yield Fault(
                "answer-key",
                place.at(index - 1) if index else place,
                f"The key {quoted(key)} would not be accepted as an answer. {fault}",
                "Rewrite it, or change the step's type.",
            )


def unequal_keys(context: CheckContext) -> Iterator[Fault]:
    """Steps that ask to simplify or work out an expression, and whose key has another value."""
    for question in context.questions:
        problem, step = question.problem, question.step
        if question.key is None or step.grader or not question.place.is_intact:
            continue
        if not (keys := _keys_as_maths(question)):
            continue
        if not (asked := expression_to_rewrite(problem.question or "", step.question or "")):
            continue
        try:
            from graspkit.grading.inference import differs_from_all
        except MissingExtraError:  # a course with no expressions needs no maths library
            return
        if differs_from_all(asked, keys, step.tolerance or 0):
            yield Fault(
                "unequal-key",
                context.field(question, "correct"),
                f"The key {quoted(readable_maths(keys[0]))} is not equal to "
                f"{quoted(readable_maths(asked))}, so the right answer would be marked wrong.",
                "Correct the key or the question. Look for lost brackets.",
            )


def _keys_as_maths(question: KeyedStep) -> list[str]:
    step = question.step
    if isinstance(step.question_type, MultipleChoice):
        return [step.question_type.key()]
    is_typed = step.question_type.input is InputKind.TEXT
    return typed_keys(step, question.problem.locale) if is_typed else []


def idle_marking_keys(context: CheckContext) -> Iterator[Fault]:
    for question in context.inputs:
        step = question.step
        for field in _SETTINGS:
            if getattr(step, field) and step.type and field not in step.question_type.settings:
                key = to_camel(field)
                types = [name for name, each in QUESTION_TYPES.items() if field in each.settings]
                message = f"A step of the type {step.type} makes no use of {key!r}."
                fix = f"Remove it, or use the type {' or '.join(types)}."
                yield Fault("ignored-setting", context.field(question, key), message, fix)


def duplicate_options(context: CheckContext) -> Iterator[Fault]:
    for question in context.inputs:
        is_chosen = question.step.question_type.input in (InputKind.CHOICE, InputKind.CHOICES)
        if is_chosen and question.key is not None:
            first: dict[str, int] = {}
            for index, option in enumerate(question.step.options):
                if first.setdefault(option, index) != index:
                    message = f"The option {quoted(option)} is given twice."
                    place = context.field(question, "options").at(index)
                    yield Fault("duplicate-option", place, message, "Reword or remove one.")
                    break


def bunched_keys(context: CheckContext) -> Iterator[Fault]:
    choices: dict[str, list[tuple[int, int]]] = {}
    truths: dict[str, list[tuple[int, int]]] = {}
    for problem, step, _, key, _ in context.questions:
        asked = step.question_type
        if key is not None and isinstance(asked, MultipleChoice):
            choices.setdefault(problem.course, []).append((asked.right_index, len(step.options)))
        elif key is not None and isinstance(asked, TrueFalse):
            truths.setdefault(problem.course, []).append((asked.key(), 2))
    for by_course, kind in ((choices, "choice"), (truths, "true/false")):
        for course, keys in by_course.items():
            if bunch := _bunch(keys):
                position, count = bunch
                answer = f"index {position}" if by_course is choices else str(position).lower()
                yield Fault(
                    "bunched-keys",
                    context.files[course].at("course"),
                    f"The key is {answer} in {count:,} of {len(keys):,} {kind} problems, so "
                    "a learner can score by always giving that answer.",
                    "Spread the right answers evenly.",
                )


def _bunch(keys: list[tuple[int, int]]) -> tuple[int, int] | None:
    """The overused position and its count, from each key's position and number of options."""
    [(position, count)] = Counter(position for position, _ in keys).most_common(1)
    total, positions = len(keys), max(options for _, options in keys)
    chance = sum(1 / options for _, options in keys if position < options) / total
    if count / total < chance + _EXCESS:
        return None
    # With mixed option counts, this binomial tail is an upper bound on the true one.
    tail = sum(
        exp(
            lgamma(total + 1)
            - lgamma(hits + 1)
            - lgamma(total - hits + 1)
            + hits * log(chance)
            + (total - hits) * log(1 - chance)
        )
        for hits in range(count, total + 1)
    )
    return (position, count) if tail * positions < _SIGNIFICANCE else None
