"""`graspkit predict`: write a log's rows, each with the model's prediction before that answer."""

import argparse

from graspkit import analysis
from graspkit.cli.log_options import add_log_options, read, sources
from graspkit.cli.output import add_format, progress_bar, show, show_json
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.course import load_course
from graspkit.knowledge.model_file import load_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("log", metavar="LOG")
    add("-o", "--output", required=True, metavar="FILE", help="CSV: the log, with p_correct")
    add_format(parser)
    add_log_options(parser)


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    refuse_overwriting([output], [arguments.model, *sources(arguments)])
    model, log = load_model(arguments.model), read(arguments, arguments.log)
    course = load_course(arguments.course) if arguments.course else None
    from graspkit.tables.writing import write_csv  # reading has checked for the extra

    with progress_bar("Predicting") as progress:
        rows = analysis.predict(model, log, course=course)
        progress(0.5)
        write_csv(rows, output)

    predicted = rows["p_correct"].count()
    unseen = [concept for concept in log.concepts if concept not in model.concepts]
    if arguments.format == "json":
        show_json({"rows": len(rows), "predicted": predicted, "unseen_concepts": unseen})
        return 0
    show(f"Wrote {len(rows):,} rows to {output}, {predicted:,} of them with a prediction.")
    if unseen:
        show(f"Concepts that the model has not seen: {len(unseen):,}, such as {unseen[0]!r}.")
    return 0
