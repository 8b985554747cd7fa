"""`validity`: does the badge predict a later, unaided test?"""

import os
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import chain
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

import attrs
import polars as pl

from graspkit.analysis.fitting.predict import check_overlap
from graspkit.analysis.fitting.rows import Evidence
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.analysis.reports import joining
from graspkit.analysis.reports.comparison import compare, curve
from graspkit.analysis.reports.posttest import (
    Conflicts,
    TestOptions,
    naming_both_faults,
    read_posttest,
)
from graspkit.analysis.reports.posttest_names import NameMap
from graspkit.analysis.reports.replay import THRESHOLD, check_threshold
from graspkit.analysis.reports.scores import CHECKS, TestScores, check_scores
from graspkit.analysis.reports.tracing import tracing_of
from graspkit.analysis.reports.validity_result import Matching, ValidityStudy
from graspkit.analysis.reports.validity_verdict import matching_notes, verdict
from graspkit.analysis.reports.wording import counted
from graspkit.errors import DataError, InputError
from graspkit.events.types import TaskKind
from graspkit.knowledge.model import Model
from graspkit.knowledge.model_file import load_model
from graspkit.tables.opening import TableSource
from graspkit.tables.table import Spelling, listed


def validity(
    log: "Log | LogSource",
    posttest: "TableSource | None" = None,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    fit: bool = True,
    evidence: Evidence | None = None,
    threshold: float = THRESHOLD,
    mapping: NameMap | None = None,
    conflicts: Conflicts | None = None,
    test_date: date | str | None = None,
    delay_days: float | None = None,
    max_score: float | None = None,
    columns: Mapping[str, str | None] | None = None,
    name: str | None = None,
    **spelling: Any,
) -> ValidityStudy:
    """Compare mastery estimates with a post-test or, without one, with the log's own checks.

    The estimates are those of `model`, or else of a model fitted under `evidence` (default
    `strict`) to the practice before the test; `fit=False` takes the default parameters.

    The post-test is a file or frame, long or wide, with scores by concept or overall. `mapping`
    gives the concept (or several) for each of its names, `columns` its column for a role, and
    `max_score` its full marks. `test_date` dates the scores that have no date, and `delay_days`
    is the delay to report where dates do not give one. Learners with conflicting scores are an
    error until `conflicts` is `drop`, `mean`, `first` or `last`. `name` is what reports call the
    test. `encoding`, `sheet`, `decimal`, `date_order` and `time_zone` say how the post-test is
    written, as they do for a log in `read_log`.
    """
    check_threshold(threshold)
    if not isinstance(name, str | None):
        raise InputError(f"name is {name!r}. Give the text that reports should call the test.")
    given = _given_model(model, fit, evidence)
    options = TestOptions(
        mapping=mapping,
        conflicts=conflicts,
        test_date=test_date,
        delay_days=delay_days,
        max_score=max_score,
        columns=columns,
    )
    for unknown in spelling.keys() - attrs.fields_dict(Spelling).keys():
        raise InputError(
            f"validity has no option {unknown!r}. If it is one for the log, read that first: "
            f"validity(read_log(log, {unknown}=...), posttest)."
        )
    written = Spelling(**spelling)
    with naming_both_faults(posttest, options, written):
        log = read_log(log, time_zone=written.time_zone)  # or the two would be on different clocks
    internal = posttest is None
    if posttest is None:
        if options != TestOptions():
            raise InputError("Options for a post-test were given, but no post-test. Name it.")
        test, practice = check_scores(log), joining.before_checks(log)
    else:
        test = read_posttest(posttest, log, options, written)
        practice = joining.before_test(log, test.frame)
    _check_joinable(log, practice, test)

    if given:
        check_overlap(given, log)
    tracing = tracing_of(practice, given, fit, "strict" if evidence is None else evidence)
    pairs = joining.estimates(practice, tracing, threshold)
    if internal:  # the tutor checks only what it has called mastered
        pairs = pairs.with_columns(mastered=True)

    by_concept = joining.beside_concepts(test.frame, pairs, log)
    totals = joining.beside_totals(test.frame, pairs, log)
    joined = by_concept if test.concepts else totals
    if joined.is_empty():
        raise DataError(
            f"No score in {test.name} follows practice on the same concept in {log.source}. Check "
            "the concepts' names and the test's date."
        )
    cases = joining.cases_of(joined, delay_days)
    parts = by_concept.partition_by("concept", as_dict=True)
    concepts = {
        concept: compare(joining.cases_of(parts[concept,], delay_days), test.scale_known)
        for concept in dict.fromkeys(chain.from_iterable(test.concepts.values()))
        if (concept,) in parts
    }
    total = None
    if test.concepts and not totals.is_empty():
        total = compare(joining.cases_of(totals, delay_days), scale_known=False)
    matching = _matching(log, practice, test, joined, conflicts, internal)
    study = ValidityStudy(
        verdict=(),
        notes=(*test.notes, *matching_notes(matching), *_notes(log, test, given, internal)),
        source=PurePath(log.source).name,
        test=name or _title(posttest),
        dropped_rows=sum(dropped.count for dropped in log.dropped),
        internal=internal,
        threshold=threshold,
        parameters="given" if given else "fitted" if tracing.model else "default",
        scale_known=test.scale_known,
        overall=compare(cases, test.scale_known),
        concepts=MappingProxyType(concepts),
        total=total,
        estimate_curve=curve(cases, cases.estimate, test.scale_known),
        mean_prediction_curve=curve(cases, cases.mean_prediction, test.scale_known),
        matching=matching,
        model=tracing.model,
    )
    return attrs.evolve(study, verdict=tuple(verdict(study)))


def _given_model(
    model: Model | str | os.PathLike[str] | None, fit: bool, evidence: Evidence | None
) -> Model | None:
    if model is None:
        return None
    if evidence is not None or not fit:
        raise InputError("A model brings its own parameters and evidence rule. Give it alone.")
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model):
        raise InputError(f"model is a {type(model).__name__}. Give a Model, or its path.")
    return model


def _title(posttest: "TableSource | None") -> str:
    if isinstance(posttest, str | os.PathLike):
        return PurePath(posttest).name
    return CHECKS if posttest is None else "a post-test"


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
    log: Log,
    practice: Log,
    test: TestScores,
    joined: pl.DataFrame,
    conflicts: Conflicts | None,
    internal: bool,
) -> Matching:
    logged, scored = set(log.learners), set(test.frame["learner"])
    usable = test.frame.filter(
        pl.col("learner").is_in(log.learners),
        pl.col("concept").is_not_null() == bool(test.concepts),
    )
    later = len(log) - len(practice)
    return Matching(
        learners=joined["learner"].n_unique(),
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
        unpractised_scores=usable.height - joined.height,
        opportunities_after_test=later
        - int((log.frame["kind"] == TaskKind.CHECK.value).sum()) * internal,
    )


def _notes(log: Log, test: TestScores, given: Model | None, internal: bool) -> Iterator[str]:
    if given and (unseen := set(log.concepts) - set(given.concepts)):
        yield f"The model lacks {counted(len(unseen), 'skill')}, which took the default parameters."
    if internal:
        return
    if test.frame["at"].count() == 0:
        yield "The test has no date, so all of the log is taken to come before it."
    elif undated := log.frame["at"].null_count():
        yield (
            f"The log has no time for {counted(undated, 'opportunity', 'opportunities')}, which "
            "are taken to come before the test."
        )
