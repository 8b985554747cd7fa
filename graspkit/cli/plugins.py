"""`graspkit plugins`: list what is installed, and check it."""

import argparse
import json
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout

import attrs

from graspkit.cli.output import add_format, show, show_json
from graspkit.errors import GraspkitError, InputError, MissingExtraError, suggestion
from graspkit.plugins import Group, PluginInfo, installed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these plugins or packages")
    parser.add_argument(
        "--check", action="store_true", help="run the conformance checks; exit 1 if one fails"
    )
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # what a plugin prints is not part of the result
        plugins = _named(installed(), arguments.names)
        checks = [_checked(plugin, arguments.names) for plugin in plugins if arguments.check]
        plugins = [plugin for plugin, _ in checks] or plugins
    if arguments.format == "json":
        show_json({"plugins": plugins})
    else:
        show("\n".join(_lines(plugins, arguments.check)))
    return int(any(failed for _, failed in checks))


def _named(plugins: tuple[PluginInfo, ...], names: list[str]) -> list[PluginInfo]:
    known = {name for plugin in plugins for name in (plugin.name, plugin.package)}
    for name in names:
        if name not in known:
            raise InputError(f"No installed plugin is named {name!r}.{suggestion(name, known)}")
    return [each for each in plugins if not names or each.name in names or each.package in names]


def _checked(plugin: PluginInfo, names: list[str]) -> tuple[PluginInfo, bool]:
    """Check a plugin. Return it with its error, if any, and whether the command should fail."""
    from graspkit import testing

    check = {
        Group.SELECTORS: testing.check_selector,
        Group.FAST_FORWARD: testing.check_fast_forward,
        Group.EVIDENCE_RULES: testing.check_evidence_rule,
        Group.MEMORY_MODELS: testing.check_memory_model,
        Group.GRADERS: testing.check_grader,
    }[plugin.group]
    try:
        check(plugin.name)  # type: ignore[operator]
    except MissingExtraError as error:  # an extra is optional, unless its plugin was asked for
        return attrs.evolve(plugin, error=str(error)), plugin.name in names
    except GraspkitError as error:
        return attrs.evolve(plugin, error=plugin.error or str(error)), True
    return plugin, plugin.error is not None


def _lines(plugins: list[PluginInfo], checked: bool) -> list[str]:
    lines, group = [], None
    for plugin in plugins:
        if plugin.group is not group:
            lines.append(f"\n{plugin.group}" if group else plugin.group.value)
            group = plugin.group
        passed = ", passes" if checked and not plugin.error else ""
        lines.append(f"  {plugin.name} ({plugin.package}{passed})  {plugin.summary}".rstrip())
        properties = (plugin.options or {}).get("properties", {})
        lines += [f"      {name}: {_option(schema)}" for name, schema in properties.items()]
        if plugin.error:
            lines.append(f"      error: {plugin.error}")
    return lines


def _option(schema: object) -> str:
    facts = dict(schema) if isinstance(schema, Mapping) else {}
    kind, description = facts.pop("type", "any"), facts.pop("description", "")
    details = [f"{key} {json.dumps(value)}" for key, value in facts.items()]
    return f"{', '.join([str(kind), *details])}. {description}".rstrip()
