"""The checks that run after loading. Each takes a `CheckContext` and yields `Fault`s.

A course with structural faults is checked too, with its faulty parts left out. One fault should
give one finding, so a check must not report what may be caused by a part that was left out.
"""

from collections.abc import Iterator

from graspkit.validation.checks import (
    content,
    files,
    graph,
    keys,
    mastery,
    plugins,
    slips,
    templates,
)
from graspkit.validation.checks.context import CheckContext, Fault

_CHECKS = (
    plugins.unusable_plugins,
    plugins.ignored_settings,
    graph.locks,
    graph.redundant_prerequisites,
    graph.repeated_prerequisites,
    graph.orphans,
    graph.encompassing_cycles,
    graph.empty_courses,
    mastery.unmasterable,
    mastery.guessable,
    templates.faulty_variants,
    keys.misfit_keys,
    keys.missing_keys,
    keys.unmarkable_keys,
    keys.unequal_keys,
    keys.idle_marking_keys,
    keys.duplicate_options,
    keys.bunched_keys,
    content.repeats,
    content.few_problems,
    content.concepts_without_problems,
    content.flat_difficulty,
    files.missing_lessons,
    files.missing_images,
    slips.yaml_slips,
    content.long_instructions,
    content.few_worked_examples,
)


def faults_in(context: CheckContext) -> Iterator[Fault]:
    for check in _CHECKS:
        yield from check(context)
