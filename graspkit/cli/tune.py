"""`graspkit tune`: find the mastery policy that costs the fewest answers."""

import argparse
from collections.abc import Iterator

from graspkit import analysis
from graspkit.cli import report_options
from graspkit.cli.output import table

_SETTINGS = ("threshold", "streak", "accuracy")
_FIGURES = ("answers", "tail", "false", "claimed", "right after", "guesser")
_KEY = """\
Simulated: answers to a claim, the same for the slowest tenth (tail), and the share of
claims that came too soon (false). From the log: claimed, and right after."""
_IN_SAMPLE = "The rule was chosen on this table's learners. The verdict's figures are held out."
_SERVING = """\
# Keep the policy's other settings. Serve this with the model that `graspkit fit` makes
# from this log, with the course's rule as --evidence."""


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
    return report_options.run(analysis.tune, "Tuning", arguments, _details)


def _details(result: "analysis.Tuning") -> Iterator[str]:
    from graspkit.analysis.reports.wording import figure, percent

    labels = {id(result.recommended): "recommended", id(result.current): "current"}
    labels[id(result.placebo)] = "placebo"
    rows = (
        (
            labels.get(id(each), ""),
            each.mastery.threshold,
            each.mastery.consecutive_correct,
            each.mastery.accuracy or "off",
            figure(each.answers, "score"),
            figure(each.tail, "number"),
            percent(each.false_mastery),
            percent(each.claimed_share),
            figure(each.accuracy_after, "share"),
            percent(each.guesser),
        )
        for each in (result.current, result.placebo, *result.frontier)
    )
    yield table(("", *_SETTINGS, *_FIGURES), rows)
    yield _KEY
    if result.change:
        yield _IN_SAMPLE
    yield f"{_SERVING if result.change else '# Keep this.'}\n{result.policy_block.rstrip()}"
