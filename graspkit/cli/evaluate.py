"""`graspkit evaluate`: how well each model predicts learners it was not fitted on."""

import argparse
from typing import Final

from graspkit import analysis
from graspkit.cli.fit_options import add_fit_options, fit_options
from graspkit.cli.log_options import add_log_options, read
from graspkit.cli.output import add_format, progress_bar, show, show_json, table

_MODELS: Final = ("bkt", "bkt-unbounded", "extended")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", metavar="LOG")
    add("--model", action="append", choices=_MODELS, help="may be repeated (default: all)")
    split = parser.add_mutually_exclusive_group().add_argument
    split("--folds", type=int, default=5, metavar="N", help="of whole learners (default: 5)")
    split("--test", metavar="LOG", help="fit on all of the first log, and score on this one")
    add("--seed", type=int, default=0, metavar="S", help="deals the folds (default: 0)")
    add_format(parser)
    add_fit_options(parser)
    add_log_options(parser)


def run(arguments: argparse.Namespace) -> int:
    options = fit_options(arguments)
    log = read(arguments, arguments.log)
    test = None if arguments.test is None else read(arguments, arguments.test)
    with progress_bar("Evaluating") as progress:
        evaluation = analysis.evaluate(
            log,
            arguments.model or _MODELS,
            folds=arguments.folds,
            seed=arguments.seed,
            test=test,
            progress=progress,
            **options,
        )
    if arguments.format == "json":
        show_json(evaluation)
    else:
        show(_text(evaluation))
    return 0


def _text(evaluation: "analysis.Evaluation") -> str:
    rows = [
        (name, *map(_figure, (one.auc, one.log_loss, one.rmse, one.calibration_error)))
        for name, one in evaluation.models.items()
    ]
    split = f"{evaluation.folds} folds by learner" if evaluation.folds else "the test log"
    return (
        f"Scored on {evaluation.opportunities:,} opportunities of {evaluation.learners:,} "
        f"learners ({split}).\n"
    ) + table(("model", "AUC", "log loss", "RMSE", "calibration error"), rows)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"
