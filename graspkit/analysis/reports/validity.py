"""`validity`: does the claim predict a later, unaided test?"""

import os
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.fit import fit as fit_model
from graspkit.analysis.fitting.fit import reporter
from graspkit.analysis.fitting.rows import Evidence, Progress
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource
from graspkit.analysis.reports.before_test import (
    entries_before_test,
    log_of_entries,
    split_off_test,
)
from graspkit.analysis.reports.experiment import ExperimentDesign
from graspkit.analysis.reports.groups import Grouping
from graspkit.analysis.reports.posttest import (
    Conflicts,
    TestOptions,
    TestScores,
    also_checking_posttest,
    read_posttest,
)
from graspkit.analysis.reports.posttest_columns import NameMap
from graspkit.analysis.reports.replay import Pairs, with_log_codes
from graspkit.analysis.reports.tutor_rule import (
    CourseSource,
    ModelSource,
    Tutoring,
    check_options,
)
from graspkit.analysis.reports.validity_figures import ScoresWithPractice, Study, join
from graspkit.analysis.reports.validity_result import (
    LogMatching,
    ValidityStudy,
    matching_notes,
)
from graspkit.analysis.reports.wording import counted
from graspkit.core import TaskKind
from graspkit.errors import DataError, InputError
from graspkit.tables import Spelling, TableSource, listed

_PAIR = ["learner", "concept"]


def validity(
    log: "Log | LogSource",
    posttest: "TableSource | None" = None,
    *,
    test_rows: tuple[str, str] | None = None,
    course: CourseSource | None = None,
    model: ModelSource | None = None,
    fit: bool | None = None,
    evidence: Evidence | None = None,
    threshold: float | None = None,
    by: str | None = None,
    cluster: str | None = None,
    mapping: NameMap | None = None,
    conflicts: Conflicts | None = None,
    test_date: date | str | None = None,
    delay_days: float | None = None,
    max_score: float | None = None,
    columns: Mapping[str, str | None] | None = None,
    name: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    **spelling: Any,
) -> ValidityStudy:
    """Compare a tutor's claims and estimates with a later test, or with its own checks.

    Args:
        log: A tutor, whose course and model are then used, or anything that `read_log` reads.
        posttest: A file or frame, long or wide, with scores by concept or overall.
        test_rows: For a test that is in the log itself, a column and the value that marks its
            rows. With neither this nor `posttest`, the log's check tasks are the test.
        course: The course whose policy the tutor used. Without one, the default is assumed.
        model: The model that the tutor served.
        fit: Whether to cross-fit the estimates to the practice before the test. By default, they
            are fitted unless a course or a model gives the parameters.
        evidence: The evidence rule, where no course or model gives one. The default is `strict`.
        threshold: Call a pair mastered if its final estimate is at least this, in place of the
            tutor's rule.
        by: What names the arms or groups to compare: a column of the log or of the test, a key of
            `meta`, `profile` or `selector`.
        cluster: The column or key that names each learner's class, if whole classes were assigned.
        mapping: The concept, or several, for each of the test's names.
        conflicts: What to do with a learner who has different scores for the same thing: `drop`,
            `mean`, `first` or `last`. Until this is given, that is an error.
        test_date: The date of the scores that have none.
        delay_days: The delay to report where dates do not give one.
        max_score: The test's full marks.
        columns: The test's column for each role.
        name: What reports call the test.
        seed: Sets the folds of the fit.
        progress: Called with the share of the work that is done.
        **spelling: `encoding`, `sheet`, `decimal`, `date_order` and `time_zone` say how the
            post-test is written, as they do for a log in `read_log`.

    Returns:
        The findings in plain words, with every figure behind them.

    Raises:
        InputError: Options are out of range or do not go together, or a file cannot be opened.
        DataError: The log or the test cannot be read, or they have nothing in common.
    """
    check_options(seed, by, threshold=threshold)
    if cluster is not None and (by is None or not isinstance(cluster, str)):
        raise InputError("cluster must name one column, and needs `by` to name the arms.")
    if not isinstance(name, str | None):
        raise InputError(f"name is {name!r}. Give the text that reports should call the test.")
    report, tutoring = reporter(progress), Tutoring.of(log, course, model, evidence)
    options = TestOptions(
        mapping=mapping,
        conflicts=conflicts,
        test_date=test_date,
        delay_days=delay_days,
        max_score=max_score,
        columns=columns,
        by=by,
        cluster=cluster,
    )
    written = _spelling(spelling)
    with also_checking_posttest(posttest, options, written):
        # Read the log in the same time zone as the test, so that their times can be compared.
        log = tutoring.read(log, written.time_zone)
    if posttest is None:
        if options != TestOptions(delay_days=delay_days, by=by, cluster=cluster):
            raise InputError("Options for a post-test were given, but no post-test. Name it.")
        test, entries, answered = split_off_test(log, test_rows)
    elif test_rows is None:
        test = read_posttest(posttest, log, options, written)
        entries, answered = entries_before_test(log, test.frame), 0
    else:
        raise InputError("Give a post-test or the log's test rows, not both.")
    practice = log_of_entries(log, entries)
    _check_joinable(log, practice, test)

    pairs, internal = Pairs(practice), posttest is None and test_rows is None
    design = None if by is None else ExperimentDesign(log, practice, test, by, cluster)
    experiment = design.compare() if design else None
    grouping = Grouping(by, pairs) if by is not None and log.has_column(by) else None
    marks = with_log_codes(test.frame, log).with_columns(pl.col(_PAIR).to_physical().cast(pl.Int32))
    totals = join(marks, pairs, delay_days, totals=True)
    scores = join(marks, pairs, delay_days, totals=False) if test.concepts else totals
    if not len(scores.score):
        raise DataError(
            f"No score in {test.name} follows practice on the same concept in {log.source}. Check "
            "the concepts' names and the test's date."
        )
    claims, estimates = tutoring.rules(
        pairs, fit=fit, threshold=threshold, seed=seed, progress=lambda done: report(0.6 * done)
    )
    only_mastered = internal and _checks_only_mastered(tutoring, log)
    study = Study(scores, not test.concepts, test.scale_known, only_mastered, claims, estimates)
    findings, total = study.compare(grouping, design.cluster_codes() if design else None), None
    if test.concepts and len(totals.score):
        of_totals = attrs.evolve(study, scores=totals, are_totals=True, scale_known=False)
        total = of_totals.compare().overall

    fitted = estimates.fold is not None
    matching = _matching(log, test, scores, conflicts, len(log) - len(practice) - answered)
    rule = tutoring.describe(threshold)
    result = ValidityStudy.of_log(
        log,
        notes=(
            *test.notes,
            *matching_notes(matching),
            *tutoring.notes(log),
            *(() if posttest is None else _date_notes(log, test)),
            *(design.notes if design else ()),
            *(findings.by.notes() if findings.by else ()),
        ),
        rule=rule,
        test=name or _title(posttest, test),
        internal=internal,
        only_mastered=only_mastered,
        threshold=rule.policy.threshold,
        parameters="fitted" if fitted else "given" if tutoring.is_known else "default",
        scale_known=test.scale_known,
        total=total,
        experiment=experiment,
        matching=matching,
        model=fit_model(practice, "bkt", evidence=tutoring.evidence) if fitted else tutoring.model,
        **findings._asdict(),
    )
    report(1.0)
    return result


def _checks_only_mastered(tutoring: Tutoring, log: Log) -> bool:
    """Whether checks were answered under a policy that samples only mastered concepts."""
    profiles = tutoring.course.profiles if tutoring.course else {}
    used = log.frame.filter(kind=TaskKind.CHECK.value)["profile"].unique()
    policies = (profiles[name].policy if name in profiles else tutoring.policy for name in used)
    return any(policy.checks.among == "mastered" for policy in policies)


def _spelling(given: Mapping[str, Any]) -> Spelling:
    for unknown in given.keys() - attrs.fields_dict(Spelling).keys():
        raise InputError(
            f"validity has no option {unknown!r}. If it is one for the log, read that first: "
            f"validity(read_log(log, {unknown}=...), posttest)."
        )
    return Spelling(**given)


def _title(posttest: "TableSource | None", test: TestScores) -> str:
    if isinstance(posttest, str | os.PathLike):
        return PurePath(posttest).name
    return test.name if posttest is None else "a post-test"


def _check_joinable(log: Log, practice: Log, test: TestScores) -> None:
    if set(log.learners).isdisjoint(test.learners):
        raise DataError(
            f"No learner of {test.name} is in {log.source}: the test has "
            f"{listed(test.learners, 3)}, and the log {listed(log.learners, 3)}. Use the same ids "
            "in both, or name the test's learner column."
        )
    if not len(practice):
        raise DataError(
            f"Nothing in {log.source} comes before {test.name}. A date without a time means the "
            "start of that day: for a test on the day of practice, give its time too."
        )


def _matching(
    log: Log, test: TestScores, scores: ScoresWithPractice, conflicts: Conflicts | None, later: int
) -> LogMatching:
    logged, scored = set(log.learners), set(test.frame["learner"])
    usable = test.frame.filter(
        pl.col("learner").is_in(log.learners),
        pl.col("concept").is_not_null() == bool(test.concepts),
    )
    return LogMatching(
        learners=len(np.unique(scores.learner)),
        only_in_test=tuple(learner for learner in test.learners if learner not in logged),
        only_in_log=tuple(sorted(logged - scored - set(test.conflicting))),
        conflicting=test.conflicting,
        conflicts=conflicts,
        concepts=MappingProxyType(dict(test.concepts)),
        unmatched_names=test.unmatched_names,
        untested_concepts=(
            tuple(sorted(set(log.concepts) - set(test.frame["concept"]))) if test.concepts else ()
        ),
        blank_scores=test.blank,
        repeated_scores=test.repeated,
        unpractised_scores=usable.height - len(scores.score),
        opportunities_after_test=later,
    )


def _date_notes(log: Log, test: TestScores) -> Iterator[str]:
    if test.frame["at"].count() == 0:
        yield "The test has no date, so all of the log is taken to come before it."
    elif undated := log.frame["at"].null_count():
        yield (
            f"The log has no time for {counted(undated, 'opportunity', 'opportunities')}, which "
            "are taken to come before the test."
        )
