"""Tries a sample of each template's variants."""

from collections.abc import Iterator
from contextlib import suppress

from graspkit.course.findings import quoted
from graspkit.course.model import Problem
from graspkit.course.question_types.base import InputKind
from graspkit.errors import GraspkitError
from graspkit.grading import templates
from graspkit.grading.graders import grader_for, key_fault, typed_keys
from graspkit.grading.templates import VariantFault
from graspkit.validation.checks.context import CheckContext, Fault

# To mark a key takes far longer than to fill in a variant, so only the first few are marked.
_KEYS_MARKED = 20


def faulty_variants(context: CheckContext) -> Iterator[Fault]:
    for name, template in context.course.problems.items():
        whole = context.layout.problems[name]
        if not (template.variables and whole.is_intact):
            continue
        try:
            found = _first_fault(template)
        except GraspkitError as error:  # an extra is not installed, or the locale is unknown
            yield Fault("faulty-variant", whole.at("variables"), str(error), "")
            continue
        if found:
            values, fault = found
            place = whole.at("steps", fault.step, fault.key)
            yield Fault(
                "faulty-variant",
                whole.at(fault.key) if place.value is None else place,
                f"In the variant {quoted(values)}: {fault.message}",
                "Change the text, or the values that the variables may take.",
            )


def _first_fault(template: Problem) -> tuple[str, VariantFault] | None:
    for turn, number in enumerate(templates.variant_numbers(template, order=0)):
        values = templates.values_of(template, number)
        try:
            variant = templates.with_values(template, values)
            templates.check_variant(template, variant)
            if turn < _KEYS_MARKED:
                _check_typed_keys(variant)
                _check_braces(variant)
        except VariantFault as fault:
            return templates.label(values), fault
    return None


def _check_braces(variant: Problem) -> None:
    """Outside LaTeX, a {{ that is left over is a formula that was not closed, or holds braces."""
    texts = [(0, "question", variant.question)]
    for index, step in enumerate(variant.steps):
        texts += [(index, "question", step.question), (index, "explanation", step.explanation)]
        texts += [(index, "options", option) for option in step.options]
        texts += [(index, "hints", hint) for hint in step.hints]
    for index, key, text in texts:
        if any("{{" in prose for prose in (text or "").split("$$")[::2]):
            message = "A {{ is left in the text. A formula ends with }}, and has no braces inside."
            raise VariantFault(message, key, index)


def _check_typed_keys(variant: Problem) -> None:
    for index, step in enumerate(variant.steps):
        for part in (step, *step.blanks):
            if not (part.question_type.input is InputKind.TEXT and part.question_type.has_key):
                continue
            with suppress(GraspkitError):  # a grader that is missing has a finding of its own
                for key in typed_keys(part, variant.locale):
                    if fault := key_fault(grader_for(part), key):
                        message = f"The key {quoted(key)} would not be accepted. {fault}"
                        raise VariantFault(message, "correct" if part is step else "blanks", index)
