"""The plugins that a course names are built, as a tutor would build them."""

from collections.abc import Iterator

from graspkit.course.document import Place
from graspkit.course.findings import quoted
from graspkit.course.inheritance import diagnostic_from
from graspkit.course.policy import Policy
from graspkit.course.specs import PluginSpec
from graspkit.errors import MissingExtraError, PluginError
from graspkit.mastery.evidence import Strict
from graspkit.mastery.memory import NoDecay
from graspkit.mastery.rules import Rules
from graspkit.plugins import Group, build, installed
from graspkit.validation.checks.context import CheckContext, Fault


def unusable_plugins(context: CheckContext) -> Iterator[Fault]:
    verdicts: dict[tuple[Group, str], tuple[str, str] | None] = {}
    for group, spec, place in _named(context):
        if not place.is_intact:
            continue
        if (key := (group, repr(spec))) not in verdicts:
            verdicts[key] = _verdict(context, group, spec)
        if verdict := verdicts[key]:
            rule, message = verdict
            yield Fault(
                rule, place.at("name" if rule == "unknown-plugin" else "options"), message, ""
            )


def ignored_settings(context: CheckContext) -> Iterator[Fault]:
    """Report settings that an academy ignores.

    One tutor serves all its courses, with one selector, one Fast-Forward strategy and one
    diagnostic.
    """
    used = context.course.policy
    for source in context.sources.courses:
        own, diagnostic = context.layout.policies[source.id], source.spec.course.diagnostic
        differences = {
            ("policy", "selector"): own.selector != used.selector,
            ("policy", "fastForward"): own.fast_forward != used.fast_forward,
            ("course", "diagnostic"): diagnostic_from(diagnostic) != context.course.diagnostic,
        }
        for path, differs in differences.items():
            if differs and (place := source.place.at(*path)).value is not None:
                message = f"An academy has one {path[1]!r} for all its courses, and it is not this."
                yield Fault("ignored-setting", place, message, "Move it to the manifest.")


def _named(context: CheckContext) -> Iterator[tuple[Group, PluginSpec, Place]]:
    manifest = context.sources.manifest
    policies = [(manifest.policy, context.top.at("policy"))] if manifest else []
    profiles = (manifest or context.sources.courses[0].spec).profiles or {}
    policies += [(spec, context.top.at("profiles", name)) for name, spec in profiles.items()]
    for source in context.sources.courses:
        policies.append((source.spec.policy, source.place.at("policy")))
        for concept, written in source.items("concepts"):
            if concept.review and concept.review.model:
                place = written.at("review", "model")
                yield Group.MEMORY_MODELS, concept.review.model, place
    for policy, top in policies:
        if policy is None:
            continue
        for group, spec, path in (
            (Group.SELECTORS, policy.selector, ["selector"]),
            (Group.FAST_FORWARD, policy.fast_forward, ["fastForward"]),
            (Group.EVIDENCE_RULES, policy.evidence, ["evidence"]),
            (
                Group.MEMORY_MODELS,
                policy.review.model if policy.review else None,
                ["review", "model"],
            ),
        ):
            if spec:
                yield group, spec, top.at(*path)


def _verdict(context: CheckContext, group: Group, spec: PluginSpec) -> tuple[str, str] | None:
    """The validation rule that a plugin breaks, if any, and the message."""
    try:
        plugin = build(group, spec.name, spec.options)
        if group is Group.EVIDENCE_RULES:
            Rules.build(Policy(), Policy().bkt, plugin, NoDecay())
        elif group is Group.MEMORY_MODELS:
            Rules.build(Policy(), Policy().bkt, Strict(), plugin).remember(None, 0.0, True, 1.0)
    except MissingExtraError as error:
        return "unknown-plugin", str(error)
    except PluginError as error:
        loads = any((p.group, p.name, p.error) == (group, spec.name, None) for p in installed())
        return "plugin-options" if loads else "unknown-plugin", str(error)
    if group is Group.SELECTORS and not context.lost("concepts", "knowledgePoints", "problems"):
        for name in getattr(plugin, "pool", None) or ():
            if name not in context.course.problems:
                fix = context.top.document.suggestion(name, context.course.problems)
                message = f"The selector lists {quoted(name)}, but no problem has that id."
                return "plugin-options", f"{message} {fix or 'Remove it.'}"
    return None
