"""`graspkit concepts`: write a course's concepts as a table, or read prerequisites from one."""

import argparse

from graspkit.cli.import_ import add_table_options, show_notes
from graspkit.cli.output import add_format, show, show_json
from graspkit.importing import export_concepts, merge_prerequisites


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("course", metavar="COURSE", help="a course file")
    direction = parser.add_mutually_exclusive_group(required=True)
    direction.add_argument("-o", "--output", metavar="SHEET", help="the CSV file to write")
    direction.add_argument(
        "--merge", metavar="SHEET", help="give the course the prerequisites of this sheet"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    add_table_options(parser)
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is not None:
        export_concepts(arguments.course, arguments.output, overwrite=arguments.overwrite)
        if arguments.format == "json":
            show_json({"output": arguments.output})
        else:
            show(f"Wrote {arguments.output}. Fill in its prerequisites, and give it to --merge.")
        return 0
    result = merge_prerequisites(
        arguments.merge,
        arguments.course,
        columns=dict(arguments.column),
        sheet=arguments.sheet,
        encoding=arguments.encoding,
    )
    if arguments.format == "json":
        show_json(result)
        return 0
    added, removed = len(result.added), len(result.removed)
    show(f"Prerequisites in {arguments.course}: {added:,} added, {removed:,} removed.")
    show_notes(result.notes)
    return 0
