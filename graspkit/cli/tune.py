"""`graspkit tune`: find the mastery policy that costs the fewest answers."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import log_options, report_options
from graspkit.cli.output import progress_bar, table
from graspkit.cli.overwriting import refuse_overwriting

_HEADER = ("", "threshold", "streak", "accuracy", "answers", "claimed", "right after", "guesser")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    report_options.add_report_options(parser)
    report_options.add_seed(parser)
    parser.add_argument(
        "--accuracy",
        type=float,
        metavar="X",
        help="the share that must be right after a claim (default: as much as today)",
    )


def run(arguments: argparse.Namespace) -> int:
    refuse_overwriting([arguments.html], report_options.sources(arguments))
    log, options = log_options.read(arguments, arguments.log), report_options.given(arguments)
    with progress_bar("Tuning") as progress:
        result = analysis.tune(log, accuracy=arguments.accuracy, progress=progress, **options)
    return report_options.deliver(result, arguments, _details(result))


def _details(result: "analysis.Tuning") -> Iterator[str]:
    from graspkit.analysis.reports.wording import figure, percent

    labels = {id(result.recommended): "recommended", id(result.current): "current"}
    rows = (
        (
            labels.get(id(each), ""),
            each.mastery.threshold,
            each.mastery.consecutive_correct,
            each.mastery.accuracy or "off",
            figure(each.answers, "score"),
            percent(each.claimed_share),
            figure(each.accuracy_after, "share"),
            percent(each.guesser),
        )
        for each in (result.current, *result.frontier)
    )
    yield table(_HEADER, rows)
    serving = "Serve this with the model that `graspkit fit` makes from this log."
    yield f"# {serving if result.change else 'Keep this.'}\n{result.policy_block.rstrip()}"
