"""Works out settings by inheritance: defaults, then the academy, the course and the concept."""

from typing import Any, TypeVar

import attrs

from graspkit.course.document import Place
from graspkit.course.policy import BktParameters, DiagnosticPolicy, PluginChoice, Policy
from graspkit.course.scalars import frozen
from graspkit.course.specs import ConceptSpec, DiagnosticSpec, PluginSpec, PolicySpec, Spec

T = TypeVar("T")


def policy_from(base: Policy, spec: PolicySpec | ConceptSpec | None, place: Place) -> Policy:
    """Build the policy that is written at a location.

    If a setting is faulty, report it and keep the inherited value.
    """
    policy = _overlay(base, spec)
    if spec and spec.review and spec.review.model:
        policy = attrs.evolve(policy, review=attrs.evolve(policy.review, names_model=True))
    if policy.bkt is not base.bkt and (fault := degeneracy(policy.bkt) or _certainty(policy.bkt)):
        if place.at("bkt").is_intact:  # otherwise a default stands in for a faulty value
            place.at("bkt").report("degenerate-bkt", *fault)
        policy = attrs.evolve(policy, bkt=base.bkt)
    if policy.evidence.name == "base_rate":
        place.at("evidence").report(
            "invalid-value",
            "Under 'base_rate' no answer counts, so nothing could be mastered.",
            "It is for audits; use 'strict' in a course.",
        )
        policy = attrs.evolve(policy, evidence=base.evidence)
    return policy


def plugin_choice(spec: PluginSpec) -> PluginChoice:
    return PluginChoice(spec.name, frozen(spec.options or {}))


def diagnostic_from(spec: DiagnosticSpec | None) -> DiagnosticPolicy:
    return _overlay(DiagnosticPolicy(), spec)


def check_diagnostic(diagnostic: DiagnosticPolicy, place: Place) -> None:
    if diagnostic.min_questions > diagnostic.max_questions and place.is_intact:
        place.at("minQuestions").report(
            "invalid-value",
            f"'minQuestions' is above 'maxQuestions', which is {diagnostic.max_questions}.",
            "Lower 'minQuestions' or raise 'maxQuestions'.",
        )


def degeneracy(bkt: BktParameters) -> tuple[str, str] | None:
    """Check for BKT parameters under which answers tell nothing, or the opposite of what they
    should.

    Return the fault and its fix, if there is one.
    """
    if bkt.guess + bkt.slip >= 1:
        return (
            f"With pG {bkt.guess:g} and pS {bkt.slip:g}, a right answer does not show knowledge.",
            "Keep pG + pS below 1.",
        )
    if bkt.learn + bkt.forget >= 1:
        return (
            f"With pT {bkt.learn:g} and pF {bkt.forget:g}, being right is no better than a miss.",
            "Keep pT + pF below 1.",
        )
    if bkt.prior == 1:
        return "With pL0 1, no miss can lower the estimate.", "Keep pL0 below 1."
    return None


def _certainty(bkt: BktParameters) -> tuple[str, str] | None:
    """Check for parameters that let one answer give certainty.

    A research fit may hold pG at 0, but in a course one lucky answer would then prove mastery.
    """
    if bkt.guess == 0 and bkt.forget == 0:
        return (
            "With pG 0, one right answer proves mastery, and later misses cannot undo that.",
            "Keep pG above 0, such as 0.01 for typed answers.",
        )
    return None


def _overlay(base: T, spec: Spec | None) -> T:
    if spec is None:
        return base
    changes: dict[str, Any] = {}
    for field in attrs.fields(type(base)):  # type: ignore[arg-type]
        value = spec.__dict__.get(field.name)
        if isinstance(value, PluginSpec):
            changes[field.name] = plugin_choice(value)
        elif isinstance(value, Spec):
            changes[field.name] = _overlay(getattr(base, field.name), value)
        elif value is not None:
            changes[field.name] = value
    return attrs.evolve(base, **changes) if changes else base  # type: ignore[misc]
