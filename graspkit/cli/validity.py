"""`graspkit validity`: compare mastery estimates with a later test."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from graspkit import analysis
from graspkit.cli import log_options, report_options
from graspkit.cli.output import note, progress_bar, table
from graspkit.cli.overwriting import refuse_overwriting
from graspkit.errors import InputError, shortened

if TYPE_CHECKING:
    from graspkit.analysis.reports.validity_result import LogMatching
    from graspkit.tables.table import Spelling

_HEADER = (
    "skill",
    "learners",
    "r: final (95%)",
    "r: mean",
    "over-prediction",
    "if mastered",
    "days",
)
_KEY = """
r: the score's correlation with the final estimate, and with the mean prediction.
over-prediction: in points of 100. if mastered: the mean score of those called mastered."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    report_options.add_report_options(parser)
    report_options.add_study_options(parser)
    add = parser.add_argument
    add("posttest", nargs="?", help="scores, long or wide (default: the log's own check tasks)")
    add(
        "--test-rows",
        type=_column_and_value,
        metavar="COLUMN=VALUE",
        help="the log's own rows that are the test, in place of a post-test",
    )
    add("--cluster", metavar="COLUMN", help="the classes, if --by was assigned to whole classes")
    add("--evidence", metavar="RULE", help="the evidence rule, without a course or model")
    add("--attach", metavar="JSON", help="write the model, with this result attached")

    add = parser.add_argument_group("reading the post-test").add_argument
    add("--name", metavar="TEXT", help="what reports call the test (default: its file's name)")
    add(
        "--map",
        action="append",
        default=[],
        metavar="NAME=CONCEPT|FILE",
        help="the concept that a test's skill or item tests, or a table of both; may be repeated",
    )
    add(
        "--conflicts",
        choices=("drop", "mean", "first", "last"),
        help="how to treat a learner with different scores for the same thing",
    )
    add("--test-sheet", metavar="NAME", help="of a workbook")
    add("--test-encoding", metavar="NAME", help="if it is not the log's")
    add("--test-date", metavar="DATE", help="for scores without a date; later work is not used")
    add("--delay-days", type=float, metavar="X", help="from practice to test, if dates do not say")
    add("--max-score", type=float, metavar="X", help="full marks, if scores are not from 0 to 1")
    add(
        "--test-column",
        action="append",
        default=[],
        type=log_options.role_and_column,
        metavar="ROLE=NAME",
        help="as --column, for the roles learner, concept, item, score, max and time",
    )


def run(arguments: argparse.Namespace) -> int:
    # A result may be attached to a model in place, but a report must not replace the model.
    refuse_overwriting([arguments.html], [arguments.model])
    inputs = *log_options.sources(arguments), arguments.posttest, *arguments.map
    refuse_overwriting([arguments.html, arguments.attach], inputs)
    if arguments.attach and not arguments.model and Path(arguments.attach).is_file():
        raise InputError(
            f"{arguments.attach} exists, and a newly fitted model would replace it. To study it, "
            "name it with --model too. Otherwise, name a new file."
        )
    study = _study(arguments)
    for line in _names(study.matching):
        note(line)
    model = study.validated_model() if arguments.attach else None
    details = *_arms(study), *report_options.group_tables(study.by), _table(study)
    report_options.deliver(study, arguments, details)
    if model:
        model.save(arguments.attach)
        note(f"Wrote {arguments.attach}.")
    return 0


def _column_and_value(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as COLUMN=VALUE, such as phase=posttest")
    return column.strip(), value.strip()


def _study(arguments: argparse.Namespace) -> "analysis.ValidityStudy":
    validity = analysis.validity  # first, so that a missing extra is named
    from graspkit.analysis.reports.posttest import TestOptions, also_checking_posttest

    shared = attrs.evolve(log_options.spelling(arguments), sheet=None)
    encoding = arguments.test_encoding or shared.encoding
    written = attrs.evolve(shared, sheet=arguments.test_sheet, encoding=encoding)
    options = TestOptions(
        mapping=_mapping(arguments.map, shared) or None,
        conflicts=arguments.conflicts,
        test_date=arguments.test_date,
        delay_days=arguments.delay_days,
        max_score=arguments.max_score,
        columns=dict(arguments.test_column) or None,
        by=arguments.by,
        cluster=arguments.cluster,
    )
    with also_checking_posttest(arguments.posttest, options, written):
        log = log_options.read(arguments, arguments.log)
    with progress_bar("Comparing") as progress:
        return validity(
            log,
            arguments.posttest,
            test_rows=arguments.test_rows,
            evidence=arguments.evidence,
            name=arguments.name,
            progress=progress,
            **report_options.given(arguments) | attrs.asdict(options),
            **attrs.asdict(written),
        )


def _mapping(words: list[str], spelling: "Spelling") -> dict[str, list[str]]:
    from graspkit.analysis.reports.posttest_columns import read_name_map

    mapping: dict[str, list[str]] = {}
    for word in words:
        name, equals, concept = word.partition("=")
        pairs = [(name.strip(), concept.strip())] if equals else read_name_map(word, spelling)
        for name, concept in pairs:
            mapping.setdefault(name, []).append(concept)
    return mapping


def _names(matching: "LogMatching") -> Iterator[str]:
    from graspkit.tables.table import listed

    for label, names in (
        ("Conflicting learners", matching.conflicting),
        ("Learners only in the test", matching.only_in_test),
        ("Learners only in the log", matching.only_in_log),
        ("Names only in the test", matching.unmatched_names),
        ("Skills without a score", matching.untested_concepts),
    ):
        if names:
            yield f"{label}: {listed(names, 20)}."


def _arms(study: "analysis.ValidityStudy") -> Iterator[str]:
    from graspkit.analysis.reports.wording import ranged

    if study.experiment:
        rows = (
            (
                shortened(name),
                f"{arm.learners:,}",
                f"{arm.tested:,}",
                ranged(arm.score, "share" if study.scale_known else "score"),
                ranged(arm.answers, "number"),
            )
            for name, arm in study.experiment.arms.items()
        )
        yield table(("arm", "assigned", "tested", "score (95%)", "answers (95%)"), rows)


def _table(study: "analysis.ValidityStudy") -> str:
    from graspkit.analysis.reports.wording import figure, ranged

    rows = [("overall", study.overall), *study.concepts.items()]
    text = table(
        _HEADER,
        (
            (
                shortened(name),
                f"{row.learners:,}{'*' * row.too_little_data}",
                ranged(row.correlation, "correlation"),
                figure(row.mean_prediction_correlation, "correlation"),
                ranged(row.over_prediction, "points"),
                figure(row.mastered.score, "share" if study.scale_known else "score"),
                figure(row.delay_days.median if row.delay_days else None, "number"),
            )
            for name, row in rows
        ),
    )
    return text + _KEY + "\n* too little data" * any(row.too_little_data for _, row in rows)
