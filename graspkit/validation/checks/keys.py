"""Answer keys that do not fit their problem, or that give it away."""

from collections import Counter
from collections.abc import Iterator
from math import exp, lgamma, log

from graspkit.course.answers import ChoiceKey, TruthKey
from graspkit.course.findings import quoted
from graspkit.validation.checks.subject import Fault, Subject

# Keys are bunched if one position is right this much more often than chance would have it, and
# keys placed at random would do that this rarely.
_EXCESS = 0.25
_SIGNIFICANCE = 0.01


def misfit_keys(subject: Subject) -> Iterator[Fault]:
    for question in subject.questions:
        if question.misfit and subject.layout.problems[question.problem.id].is_intact:
            fault, _, mend = question.misfit.rpartition(". ")
            key = "correct" if question.misfit.startswith("`correct`") else "options"
            yield Fault("answer-key", subject.field(question, key), f"{fault}.", mend)


def duplicate_options(subject: Subject) -> Iterator[Fault]:
    for question in subject.questions:
        if isinstance(question.key, ChoiceKey):
            first: dict[str, int] = {}
            for index, option in enumerate(question.step.options):
                if first.setdefault(option, index) != index:
                    message = f"The option {quoted(option)} is given twice."
                    place = subject.field(question, "options").at(index)
                    yield Fault("duplicate-option", place, message, "Reword or remove one.")
                    break


def bunched_keys(subject: Subject) -> Iterator[Fault]:
    choices: dict[str, list[tuple[int, int]]] = {}
    truths: dict[str, list[tuple[int, int]]] = {}
    for problem, step, _, key, _ in subject.questions:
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
                    subject.files[course].at("course"),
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
