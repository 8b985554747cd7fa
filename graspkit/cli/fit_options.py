"""The options that `fit` and `evaluate` share."""

import argparse
from typing import Any

from graspkit.errors import InputError, PluginError
from graspkit.plugins import Group, build


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("fitting").add_argument
    add(
        "--evidence",
        default="strict",
        metavar="RULE",
        help="how assisted answers count; use the course's rule (default: strict)",
    )
    add(
        "--fix",
        action="append",
        default=[],
        type=_name_and_value,
        metavar="NAME=VALUE",
        help="hold a BKT parameter (pL0, pT, pS, pG or pF) at a value; may be repeated",
    )
    add("--forgetting", action="store_true", help="fit BKT's pF too, which is otherwise 0")


def fit_options(arguments: argparse.Namespace) -> dict[str, Any]:
    fixed = dict(arguments.fix)
    if len(fixed) < len(arguments.fix):
        raise InputError("A parameter is fixed twice. Give it once.")
    try:
        build(Group.EVIDENCE_RULES, arguments.evidence)
    except PluginError as error:  # report a wrong option now, before a long log is read
        raise InputError(str(error)) from error
    return {"evidence": arguments.evidence, "fixed": fixed, "forgetting": arguments.forgetting}


def _name_and_value(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write {text!r} as NAME=VALUE, such as pS=0.1") from None
