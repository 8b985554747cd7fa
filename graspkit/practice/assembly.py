"""Builds the plugins that a course names, and the fold that runs on them."""

from collections.abc import Mapping
from typing import Any

from graspkit.course.catalog import Catalog
from graspkit.course.model import Course
from graspkit.course.policy import BktParameters, PluginChoice
from graspkit.errors import InputError
from graspkit.knowledge.model import Model
from graspkit.mastery.fitted import Fitted
from graspkit.mastery.fold import Fold
from graspkit.mastery.rules import Rules
from graspkit.plugins import Group, build


def build_plugin(group: Group, given: object) -> tuple[str, Any]:
    """A plugin and its name, from a name, a {name, options} mapping or an object."""
    if isinstance(given, Mapping):
        options = given.get("options", {})
        if set(given) - {"options"} != {"name"} or not isinstance(options, Mapping):
            raise InputError(f"Name a plugin as {{'name': ..., 'options': {{...}}}}, not {given}.")
        given = PluginChoice(given["name"], options)
    if isinstance(given, PluginChoice):
        return given.name, build(group, given.name, given.options)
    return given if isinstance(given, str) else type(given).__name__, build(group, given)


def build_fold(course: Course, model: Model | None = None) -> Fold:
    catalog = Catalog(course)
    fitted = Fitted(catalog, model)
    plugins: dict[tuple[Group, PluginChoice], Any] = {}
    shared: dict[object, Rules] = {}

    def plugin(group: Group, choice: PluginChoice) -> Any:
        if (group, choice) not in plugins:
            plugins[group, choice] = build_plugin(group, choice)[1]
        return plugins[group, choice]

    def rules(concept: int, bkt: BktParameters) -> Rules:
        policy = catalog.concepts[concept].policy
        key = (policy, bkt)
        if (found := shared.get(key)) is None:
            evidence = plugin(Group.EVIDENCE_RULES, policy.evidence)
            memory = plugin(Group.MEMORY_MODELS, policy.review.model)
            found = shared[key] = Rules.build(policy, bkt, evidence, memory)
        return found

    return Fold(catalog, [rules(*pair) for pair in enumerate(fitted.parameters)], fitted)
