"""The rules beyond structure. Each check takes a `Subject` and yields `Fault`s.

A course with structural faults is checked too, less its faulty parts. So that one fault gives one
finding, a check keeps quiet wherever what it sees may be no more than such a gap.
"""

from collections.abc import Iterator

from graspkit.validation.checks import gating, keys, lessons, links, mastery, plugins, questions
from graspkit.validation.checks.subject import Fault, Subject

_CHECKS = (
    plugins.unusable_plugins,
    plugins.ignored_settings,
    gating.locks,
    links.redundant_prerequisites,
    links.repeated_prerequisites,
    links.orphans,
    links.encompassing_cycles,
    links.empty_courses,
    mastery.unmasterable,
    mastery.guessable,
    keys.misfit_keys,
    keys.unmarkable_keys,
    keys.idle_marking_keys,
    keys.duplicate_options,
    keys.bunched_keys,
    questions.repeats,
    questions.few_problems,
    questions.flat_difficulty,
    lessons.missing_lessons,
    lessons.long_instructions,
    lessons.few_worked_examples,
)


def faults_in(subject: Subject) -> Iterator[Fault]:
    for check in _CHECKS:
        yield from check(subject)
