"""`graspkit import`: a course file from OATutor content, a CASE package or a spreadsheet."""

import argparse

from graspkit.cli.output import add_format, progress_bar, show, show_json
from graspkit.importing import import_course

_NAMES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="an OATutor content folder, a CASE package, or a spreadsheet or CSV of concepts",
    )
    parser.add_argument("-o", "--output", required=True, metavar="COURSE", help="the file to write")
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the output even if it was edited"
    )
    parser.add_argument("--only", metavar="NAME", help="the one OATutor course to import")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    parser.add_argument("--encoding", default="utf-8", help="of a CSV file (default: utf-8)")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress_bar("Importing") as progress:
        result = import_course(
            arguments.source,
            arguments.output,
            overwrite=arguments.overwrite,
            only=arguments.only,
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
    for note in result.notes:
        show(f"\n{note.what}: {len(note.names):,}")
        for name in note.names[:_NAMES_SHOWN]:
            show(f"  {' '.join(name.splitlines())}")
        if len(note.names) > _NAMES_SHOWN:
            show(f"  and {len(note.names) - _NAMES_SHOWN:,} more, which --format json lists")
    return 0
