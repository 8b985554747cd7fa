"""`graspkit diff`: what a course change does to live learners."""

import argparse

from graspkit.cli.output import add_format, note, show, show_json
from graspkit.validation import diff


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the course or manifest that learners are on")
    parser.add_argument("new", metavar="NEW", help="the version to replace it")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        metavar="ID",
        help="a concept, section or course whose progress you mean to give up (repeatable)",
    )
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    result = diff(arguments.old, arguments.new, allow=arguments.allow)
    if arguments.format == "json":
        show_json(result)
    else:
        for change in result.changes:
            show(f"{change.impact}: {change.message} [{change.kind}]")
        if not result.changes:
            show("Nothing changes for learners.")
        elif not result.ok:
            note("Some progress would be lost. Fix the course, or accept it with --allow ID.")
    return int(not result.ok)
