"""`graspkit import`: a course file from a question bank, a curriculum or OATutor content."""

import argparse
from collections.abc import Iterable

from graspkit.cli.log_options import role_and_column
from graspkit.cli.output import add_format, progress_bar, show, show_json
from graspkit.importing import ImportNote, import_course

_NAMES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a spreadsheet of questions or concepts, Moodle XML, QTI 1.2 (also as .zip or "
        ".imscc), a CASE package, or an OATutor content folder",
    )
    parser.add_argument("-o", "--output", required=True, metavar="COURSE", help="the file to write")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the output even if it was edited"
    )
    parser.add_argument("--split", action="store_true", help="write a file for each section")
    parser.add_argument("--only", metavar="NAME", help="the one OATutor course to import")
    add_table_options(parser)
    add_format(parser)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=role_and_column,
        metavar="ROLE=NAME",
        help="read a role (question, correct, concept, prerequisites, ...) from a column, or with "
        "no NAME from none; may be repeated",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    parser.add_argument("--encoding", default="utf-8", help="of a CSV file (default: utf-8)")


def run(arguments: argparse.Namespace) -> int:
    with progress_bar("Importing") as progress:
        result = import_course(
            arguments.source,
            arguments.output,
            overwrite=arguments.overwrite,
            split=arguments.split,
            only=arguments.only,
            columns=dict(arguments.column),
            sheet=arguments.sheet,
            encoding=arguments.encoding,
            progress=progress,
        )
    if arguments.format == "json":
        show_json(result)
        return 0
    counts = ", ".join(
        f"{n:,} {noun[: -1 if n == 1 else None]}" for noun, n in result.counts.items() if n
    )
    show(f"Wrote {arguments.output}: {counts}.")
    show_notes(result.notes)
    return 0


def show_notes(notes: Iterable[ImportNote]) -> None:
    for note in notes:
        show(f"\n{note.what}: {len(note.names):,}")
        for name in note.names[:_NAMES_SHOWN]:
            show(f"  {' '.join(name.splitlines())}")
        if len(note.names) > _NAMES_SHOWN:
            show(f"  and {len(note.names) - _NAMES_SHOWN:,} more, which --format json lists")
