"""Checks a plugin's options against the JSON Schema that it declares."""

import json
from typing import Any

from graspkit.errors import PluginError
from graspkit.values import to_json

Schema = dict[str, Any]
# A schema made of only these accepts an empty set of options.
_UNDEMANDING = frozenset({"type", "properties", "additionalProperties", "title", "description"})


class OptionsError(PluginError):
    """The options are wrong. The plugin itself is fine."""


def declared_schema(label: str, factory: object) -> Schema | None:
    """A copy of the factory's `options_schema`. `label` names the plugin in errors."""
    declared = getattr(factory, "options_schema", None)
    try:
        schema = json.loads(to_json(declared))
    except (TypeError, ValueError, RecursionError) as error:
        raise _bad_schema(label, error) from error
    if schema is not None and not isinstance(schema, dict):
        raise _bad_schema(label, "it must be a dict")
    return schema


def check_schema(label: str, schema: Schema | None) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema or {})
    except SchemaError as error:
        raise _bad_schema(label, error) from error


def check_options(label: str, schema: Schema | None, options: dict[str, Any]) -> None:
    if schema is None:
        if options:
            raise OptionsError(f"{label} takes no options, but was given {list(options)}.")
        return
    if not options and _UNDEMANDING.issuperset(schema):
        return  # jsonschema is slow to import, and most courses give no options
    from jsonschema import Draft202012Validator
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    check_schema(label, schema)
    try:
        json.dumps(options, allow_nan=False)  # NaN would pass every bound
    except (TypeError, ValueError) as error:
        raise OptionsError(f"{label} has options that are not JSON values: {error}.") from error
    try:
        # An empty registry keeps a remote $ref from being fetched.
        errors = list(Draft202012Validator(schema, registry=Registry()).iter_errors(options))
    except (Unresolvable, RecursionError) as error:
        raise _bad_schema(label, error) from error
    if errors:
        faults = "; ".join(
            f"{'.'.join(map(str, error.path)) or 'options'}: {error.message:.200}"
            for error in errors[:5]
        )
        known = ", ".join(schema.get("properties", ())) or "none"
        raise OptionsError(f"{label} has bad options. {faults}. It takes: {known}.")


def _bad_schema(label: str, reason: object) -> PluginError:
    first_line = str(reason).partition("\n")[0]
    return PluginError(f"{label} declares a bad options_schema: {first_line}.")
