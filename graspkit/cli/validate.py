"""`graspkit validate`: every fault in course files, for people or for CI."""

import argparse
import sys

from graspkit.cli.output import add_format, note, printable, show, show_json, width
from graspkit.course.findings import Finding
from graspkit.validation import Report, validate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a course, a manifest or a folder")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--config", metavar="FILE", help="rule levels (default: the nearest .graspkit.yaml)"
    )
    add_format(parser, "github", "sarif")


def run(arguments: argparse.Namespace) -> int:
    report = validate(*arguments.paths, config=arguments.config)
    if arguments.format == "json":
        show_json(report)
    elif arguments.format == "sarif":
        print(report.to_sarif())
    else:
        if report.findings and arguments.format == "github":
            show(report.to_github())
        elif report.findings:
            show("\n".join(map(_explained, report.findings)))
        sys.stdout.flush()  # so that the summary comes last in a log of both streams
        note(_summary(report))
    return int(bool(report.findings if arguments.strict else report.errors))


def _explained(found: Finding) -> str:
    """The finding, its source line with a caret, and the fix."""
    fault = found.message.removesuffix(found.mend).rstrip()
    lines = [f"{found.location}: {found.severity}: {fault} [{found.rule}]"]
    margin = " " * len(str(found.line))
    if found.excerpt.strip():
        excerpt = found.excerpt.replace("\t", " ")
        indent = " " * width(printable(excerpt[: found.caret]))
        lines += [f"  {found.line} | {excerpt}", f"  {margin} | {indent}^"]
    if found.mend:
        lines.append(f"  {margin} = {found.mend}")
    # A line break in a file's name must not start a line that CI would take for a command.
    return "".join(line.replace("\n", "\\n") + "\n" for line in lines)


def _summary(report: Report) -> str:
    counts = {"error": report.errors, "warning": report.warnings, "file": report.files}
    errors, warnings, files = (
        f"{len(items):,} {noun}{'s' * (len(items) != 1)}" for noun, items in counts.items()
    )
    return f"{errors} and {warnings} in {files}."
