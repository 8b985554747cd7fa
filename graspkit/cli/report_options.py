"""What `audit`, `validity`, `tune` and `inspect` share: their options, and how they print."""

import argparse
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from graspkit.cli import log_options
from graspkit.cli.output import add_format, note, progress_bar, show, show_json, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.errors import shortened

if TYPE_CHECKING:
    from graspkit.analysis.reports.groups import Breakdown
    from graspkit.analysis.reports.page import ReportPage

_WIDTH = 88
# GitHub Actions runs a line that starts with `::` as a command. A name from a log could start a
# line that way.
_CI_COMMAND = re.compile(r"^( *)::", re.MULTILINE)
_Report = TypeVar("_Report", bound="ReportPage")


def add_report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", help="a log file or a database URL")
    add("--model", metavar="JSON", help="the model that the tutor served")
    add("--html", metavar="FILE", help="also write a self-contained report")
    add_format(parser)
    log_options.add_log_options(
        parser, course="the tutor's course, whose rule of mastery to replay (default: graspkit's)"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the fit's folds (default: 0)")


def add_study_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that only `audit` and `validity` have."""
    add = parser.add_argument
    add(
        "--fit",
        action=argparse.BooleanOptionalAction,
        help="cross-fit the estimates' parameters (default: unless a course or model gives them)",
    )
    add(
        "--threshold",
        type=float,
        metavar="X",
        help="the P(learned) that counts as mastered, in place of the tutor's rule",
    )
    add(
        "--by",
        metavar="COLUMN",
        help="compare the groups of a column, a key of meta, profile or selector",
    )
    add_seed(parser)


def given(arguments: argparse.Namespace) -> dict[str, Any]:
    """The values of this command's shared options, as keyword arguments for its report function."""
    shared = ("course", "model", "seed", "fit", "threshold", "by", "accuracy")
    return {name: getattr(arguments, name) for name in shared if name in arguments}


def run(
    report: Callable[..., _Report],
    label: str,
    arguments: argparse.Namespace,
    details: Callable[[_Report], Iterable[str]],
) -> int:
    """Read the log, make a report on it under a progress bar, and deliver that."""
    refuse_overwriting([arguments.html], [*log_options.sources(arguments), arguments.model])
    log = log_options.read(arguments, arguments.log)
    with progress_bar(label) as progress:
        result = report(log, progress=progress, **given(arguments))
    return deliver(result, arguments, details(result))


def deliver(report: "ReportPage", arguments: argparse.Namespace, details: Iterable[str]) -> int:
    """Write the page if one is wanted, and print the report. `details` follow its advice."""
    for line in (report.rule.description, *report.notes):
        note(line)
    if arguments.html:
        report.save_html(arguments.html)
        note(f"Wrote {arguments.html}.")
    if arguments.format == "json":
        show_json(report)
    else:
        verdict = bulleted(report.verdict[0], report.verdict[1:])
        text = "\n\n".join([verdict, bulleted("What to do:", report.advice), *details])
        show(_CI_COMMAND.sub(r"\1\\::", text))
    return 0


def bulleted(heading: str, points: Sequence[str]) -> str:
    filled = (textwrap.fill(p, _WIDTH, initial_indent="- ", subsequent_indent="  ") for p in points)
    return "\n".join([textwrap.fill(heading, _WIDTH), *filled])


def group_tables(by: "Breakdown | None") -> Iterator[str]:
    from graspkit.analysis.reports.wording import ranged

    if by and by.groups:
        header = by.column, "learners", *(each.heading.lower() for each in by.measures.values())
        rows = (
            (
                shortened(name),
                f"{group.learners:,}",
                *(ranged(group.figures[key], each.kind) for key, each in by.measures.items()),
            )
            for name, group in by.groups.items()
        )
        yield table(header, rows)
