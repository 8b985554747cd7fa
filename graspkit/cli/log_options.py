"""The options of every command that reads a log."""

import argparse
from typing import TYPE_CHECKING, Any

from graspkit import analysis
from graspkit.cli.output import note, progress_bar

if TYPE_CHECKING:
    from graspkit.tables.table import Spelling

_SPELLING = ("encoding", "sheet", "decimal", "date_order", "time_zone")
_MEANING = (
    "correct_means",
    "separate_rows",
    "pass_score",
    "full_marks",
    "concept_separator",
    "concept_map",
    "course",
)


def add_log_options(
    parser: argparse.ArgumentParser,
    course: str | None = "read only this course's events, under its current ids",
) -> None:
    """`course` is the help for `--course`, or None if the command names its course already."""
    add = parser.add_argument_group("reading the log").add_argument
    add("--log-format", metavar="NAME", help="the kind of log, if it is detected wrongly")
    add(
        "--column",
        action="append",
        default=[],
        type=role_and_column,
        metavar="ROLE=NAME",
        help="read a role (learner, concept, correct, time, ...) from a column, or with no "
        "NAME from none; may be repeated",
    )
    add(
        "--correct-means",
        choices=("first-try", "last-try"),
        help="which try the outcome is of, where a row stands for several",
    )
    add("--separate-rows", action="store_true", help="each row is an answer of its own")
    add("--pass-score", type=float, metavar="X", help="the lowest partial score that is right")
    add("--full-marks", type=float, metavar="X", help="what scores are out of, if the log omits it")
    add("--concept-separator", metavar="TEXT", help="what joins a row's concepts (default: ~~)")
    add("--concept-map", metavar="FILE", help="a table that gives each problem's concepts")
    if course:
        add("--course", metavar="FILE", help=course)
    add("--encoding", metavar="NAME", help="of a text file (default: utf-8)")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--decimal", choices=("point", "comma"), help="the decimal mark, where 1,234 is unclear")
    add("--date-order", choices=("dmy", "mdy"), help="where 01/02/2026 is unclear")
    add("--time-zone", metavar="ZONE", help="of times without an offset (default: UTC)")


def read(arguments: argparse.Namespace, source: str) -> "analysis.Log":
    """Read a log as the options say, and tell the user what was left out."""
    with progress_bar("Reading") as progress:
        log = analysis.read_log(
            source,
            format=arguments.log_format,
            columns=dict(arguments.column),
            progress=progress,
            **_given(arguments, *_SPELLING, *_MEANING),
        )
    note(f"Read {len(log):,} opportunities from {log.source} ({log.format}).")
    if log.columns:
        note(f"  Columns: {', '.join(f'{role}={name}' for role, name in log.columns.items())}")
        if log.correct_means == "first-try":
            note("  The outcome is read as that of the first try.")
        if not log.columns.keys() & {"time", "order"}:
            note("  No column gives a time or an order, so rows count in the order of the file.")
    for dropped in log.dropped:
        note(f"  Dropped {dropped}")
    if alike := log.lookalikes:
        example = " and ".join(map(repr, alike[0]))
        note(f"  Ids that differ only in case are kept apart: {len(alike):,}, such as {example}.")
    return log


def sources(arguments: argparse.Namespace) -> tuple[str | None, ...]:
    """Every file or database that `read` may open, so that no output overwrites one of them."""
    return arguments.log, arguments.concept_map, arguments.course


def spelling(arguments: argparse.Namespace) -> "Spelling":
    """The options about how a table is written. They also apply to the command's other tables."""
    from graspkit.tables.table import Spelling

    return Spelling(**_given(arguments, *_SPELLING))


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def role_and_column(text: str) -> tuple[str, str | None]:
    role, equals, column = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as ROLE=NAME, such as learner=Pupil")
    return role.strip(), column.strip() or None
