"""Answer keys that do not fit their problem, or that give it away."""

from collections import Counter
from collections.abc import Iterator
from math import exp, lgamma, log

from graspkit.course.answers import TYPED, ChoiceKey, TextKey, TruthKey
from graspkit.course.findings import quoted
from graspkit.course.model import ProblemType
from graspkit.errors import InputError, MissingExtraError, PluginError
from graspkit.plugins.options import OptionsError
from graspkit.validation.checks.context import CheckContext, Fault, Question

# Keys are bunched if one position is right this much more often than chance would have it, and
# keys placed at random would do that this rarely.
_EXCESS = 0.25
_SIGNIFICANCE = 0.01
_MATHS = (ProblemType.NUMBER, ProblemType.EXPRESSION)
# A step's key, its field, and the types that read it.
_MARKING_KEYS = (
    ("accept", "accept", TYPED),
    ("grader", "grader", TYPED),
    ("tolerance", "tolerance", _MATHS),
    ("requireForm", "require_form", _MATHS),
    ("caseSensitive", "case_sensitive", (ProblemType.FILL_BLANK,)),
    ("ignoreAccents", "ignore_accents", (ProblemType.FILL_BLANK,)),
)


def misfit_keys(context: CheckContext) -> Iterator[Fault]:
    for question in context.questions:
        if question.misfit and context.layout.problems[question.problem.id].is_intact:
            fault, _, mend = question.misfit.rpartition(". ")
            key = "correct" if question.misfit.startswith("`correct`") else "options"
            yield Fault("answer-key", context.field(question, key), f"{fault}.", mend)


def unmarkable_keys(context: CheckContext) -> Iterator[Fault]:
    """Each typed key is marked as an answer to itself. A missing grader is reported once."""
    reported: set[str] = set()
    for question in context.questions:
        problem, step = question.problem, question.step
        if isinstance(question.key, TextKey) and context.layout.problems[problem.id].is_intact:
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


def _refused_keys(context: CheckContext, question: Question) -> Iterator[Fault]:
    # Imported here so that a course with no typed keys does not wait for the parsers.
    from graspkit.grading.graders import grader_for, key_fault, localised_key, typed_keys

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


def idle_marking_keys(context: CheckContext) -> Iterator[Fault]:
    for question in context.questions:
        step = question.step
        for key, field, types in _MARKING_KEYS:
            if getattr(step, field) and step.type and step.type not in types:
                message = f"A step of the type {step.type} makes no use of {key!r}."
                mend = f"Remove it, or use the type {' or '.join(types)}."
                yield Fault("ignored-setting", context.field(question, key), message, mend)


def duplicate_options(context: CheckContext) -> Iterator[Fault]:
    for question in context.questions:
        if isinstance(question.key, ChoiceKey):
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
        if isinstance(key, ChoiceKey):
            choices.setdefault(problem.course, []).append((key.index, len(step.options)))
        elif isinstance(key, TruthKey):
            truths.setdefault(problem.course, []).append((key.value, 2))
    for by_course, kind in ((choices, "choice"), (truths, "true/false")):
        for course, keys in by_course.items():
            if bunch := _bunch(keys):
                position, count = bunch
                answer = f"index {position}" if by_course is choices else str(position).lower()
                yield Fault(
                    "bunched-keys",
                    context.files[course].at("course"),
                    f"The key is {answer} in {count:,} of {len(keys):,} {kind} problems, so "
                    "always giving that answer pays.",
                    "Spread the right answers evenly.",
                )


def _bunch(keys: list[tuple[int, int]]) -> tuple[int, int] | None:
    """The overused position and its count, from each key's position and number of options."""
    [(position, count)] = Counter(position for position, _ in keys).most_common(1)
    total, positions = len(keys), max(options for _, options in keys)
    chance = sum(1 / options for _, options in keys if position < options) / total
    if count / total < chance + _EXCESS:
        return None
    # With mixed option counts the true tail is thinner than this binomial one, never fatter.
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
