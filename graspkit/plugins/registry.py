"""Finds plugins by their entry points, and builds them.

An entry point names a class or factory, which is called with the options as keyword arguments.
Its `options_schema` attribute, if it has one, is the JSON Schema that the options must fit.
"""

import os
import sys
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import attrs

from graspkit.course.policy import PluginChoice
from graspkit.errors import InputError, MissingExtraError, PluginError, suggestion
from graspkit.plugins.options import check_options, check_schema, declared_schema
from graspkit.values import Value, plain


class Group(StrEnum):
    """The entry-point groups."""

    SELECTORS = "graspkit.selectors"
    FAST_FORWARD = "graspkit.fast_forward"
    EVIDENCE_RULES = "graspkit.evidence_rules"
    MEMORY_MODELS = "graspkit.memory_models"
    GRADERS = "graspkit.graders"


_NOUNS = {
    Group.SELECTORS: "selector",
    Group.FAST_FORWARD: "Fast-Forward strategy",
    Group.EVIDENCE_RULES: "evidence rule",
    Group.MEMORY_MODELS: "memory model",
    Group.GRADERS: "grader",
}
_METHODS = {
    Group.SELECTORS: ("select",),
    Group.FAST_FORWARD: ("skip",),
    Group.EVIDENCE_RULES: ("weigh",),
    Group.MEMORY_MODELS: ("update", "retention"),
    Group.GRADERS: ("accepts",),
}


@attrs.frozen
class PluginInfo(Value):
    """An installed plugin. `error` says why it cannot be used, if it cannot."""

    group: Group
    name: str
    package: str
    summary: str = ""
    options: Mapping[str, Any] | None = attrs.field(default=None, hash=False)  # a JSON Schema
    error: str | None = None


def installed() -> tuple[PluginInfo, ...]:
    """Every registered plugin, broken ones included."""
    return tuple(
        _describe(group, point)
        for group, named in _registered().items()
        for name in sorted(named)
        for point in named[name]
    )


def build(group: Group, plugin: object, options: Mapping[str, Any] | None = None) -> Any:
    """Build the plugin with this name and options.

    If an object is given instead, check it and return it.
    """
    if isinstance(plugin, str):
        label = f"The {_NOUNS[group]} {plugin!r}"
        factory = _load(group, plugin)
        given = plain(options or {})
        check_options(label, declared_schema(label, factory), given)
        try:
            plugin = factory(**given)
        except MissingExtraError:
            raise
        except (Exception, SystemExit) as error:
            raise PluginError(f"{label} could not be built: {error!r}.") from error
    elif isinstance(plugin, type):
        raise PluginError(f"The {_NOUNS[group]} {plugin.__name__} is a class. Pass an instance.")
    else:
        label = f"The {_NOUNS[group]} {type(plugin).__name__}"
    for method in _METHODS[group]:
        if not callable(getattr(plugin, method, None)):
            raise PluginError(f"{label} has no {method}() method. Add one.")
    return plugin


def build_plugin(group: Group, given: object) -> tuple[str, Any]:
    """A plugin and its name, from a name, a {name, options} mapping, a policy or an object."""
    if isinstance(given, Mapping):
        options = given.get("options", {})
        if set(given) - {"options"} != {"name"} or not isinstance(options, Mapping):
            raise InputError(f"Name a plugin as {{'name': ..., 'options': {{...}}}}, not {given}.")
        given = PluginChoice(given["name"], options)
    if isinstance(given, PluginChoice):
        return given.name, build(group, given.name, given.options)
    return given if isinstance(given, str) else type(given).__name__, build(group, given)


def require_registered(group: Group, name: str) -> list[EntryPoint]:
    """Return the entry points with this name, or raise an error if there are none."""
    named = _registered()[group]
    if name not in named:
        raise PluginError(
            f"No {_NOUNS[group]} is named {name!r}.{suggestion(name, named)} "
            f"Installed: {', '.join(sorted(named))}."
        )
    return named[name]


def _load(group: Group, name: str) -> Any:
    noun = _NOUNS[group]
    point, *rivals = require_registered(group, name)
    if rivals:
        packages = " and ".join(sorted(map(_package, (point, *rivals))))
        raise PluginError(
            f"The {noun} {name!r} is registered by {packages}. Uninstall or rename one."
        )
    try:
        return point.load()
    except MissingExtraError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"The {noun} {name!r} of {_package(point)} failed to import: {error!r}."
        ) from error


def _describe(group: Group, point: EntryPoint) -> PluginInfo:
    try:
        factory = _load(group, point.name)
        label = f"The {_NOUNS[group]} {point.name!r}"
        schema = declared_schema(label, factory)
        check_schema(label, schema)
    except (PluginError, MissingExtraError) as error:
        return PluginInfo(group, point.name, _package(point), error=str(error))
    summary = str(factory.__doc__ or "").strip().partition("\n")[0]
    return PluginInfo(group, point.name, _package(point), summary, schema)


def _package(point: EntryPoint) -> str:
    return point.dist.name if point.dist else point.module


def _registered() -> dict[Group, dict[str, list[EntryPoint]]]:
    # A scan reads every installed package. So scan again only if a package may have been installed
    # or removed.
    folders = [folder for folder in sys.path if os.path.exists(folder)]
    return _scan(tuple((folder, os.stat(folder).st_mtime_ns) for folder in folders))


@lru_cache(maxsize=1)
def _scan(_search_path: object) -> dict[Group, dict[str, list[EntryPoint]]]:
    points = entry_points()
    found: dict[Group, dict[str, list[EntryPoint]]] = {group: {} for group in Group}
    for group, named in found.items():
        for point in points.select(group=group):
            named.setdefault(point.name, []).append(point)
    return found
