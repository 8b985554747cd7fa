"""Cuts a log off at the test, and sets each score beside the estimate that came before it."""

import numpy as np
import polars as pl

from graspkit.analysis.fitting.rows import GUESS, SLIP, Floats, names, parameter_table
from graspkit.analysis.fitting.trace import trace
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.comparison import Cases
from graspkit.analysis.reports.replay import Pairs, Parameters
from graspkit.analysis.reports.tracing import Tracing
from graspkit.course.policy import BktParameters
from graspkit.events.types import TaskKind
from graspkit.knowledge import bkt

_PAIR = ["learner", "concept"]
_REFITS = pl.col("^refit .*$")
_DAY = 86_400_000_000  # microseconds


def before_test(log: Log, scores: pl.DataFrame) -> Log:
    """The log without what is dated after the test.

    A pair's test is its own score, or the learner's total if that came first. Without either, it
    is the learner's last score, or else anyone's: later work must not shape the fit either.
    """
    dated = _coded(scores, log).drop_nulls("at")
    if scores["at"].count() == 0 or log.frame["at"].count() == 0:
        return log
    by_learner = dated.group_by("learner").agg(
        last=pl.col("at").max(), total=pl.col("at").filter(pl.col("concept").is_null()).min()
    )
    entries = (
        _entries(log)
        .join(dated.select(*_PAIR, own="at"), _PAIR, "left", maintain_order="left")
        .join(by_learner, "learner", "left", maintain_order="left")
    )
    cutoff = pl.coalesce(pl.min_horizontal("own", "total"), "last", pl.lit(scores["at"].max()))
    return _keeping(log, entries.filter((pl.col("at") <= cutoff).fill_null(True)))


def before_checks(log: Log) -> Log:
    """The log up to each pair's first check."""
    checks = (pl.col("kind") == TaskKind.CHECK.value).fill_null(False)
    return _keeping(log, _entries(log).filter(checks.cum_sum().over(_PAIR) == 0))


def estimates(log: Log, tracing: Tracing, threshold: float) -> pl.DataFrame:
    """One row for each pair: how it stood at the end of the log."""
    traced = trace(log, tracing.parameters, tracing.weights)
    pairs = Pairs(traced.rows)
    last = pairs.ends - 1

    def expected(parameters: Parameters, after: Floats) -> Floats:
        given = (parameters.get(name, BktParameters()) for name in names(log, "concepts"))
        slip, guess = parameter_table(given)[pairs.concept[last]][:, [SLIP, GUESS]].T
        final = after[pairs.order[last]]
        known, unknown = (bkt.p_correct(odds, slip, guess) for odds in (bkt.MAX_ODDS, 0.0))
        score: Floats = final * known + (1.0 - final) * unknown
        return score

    refitted = {
        f"refit {number}": expected(parameters, trace(log, parameters, tracing.weights).after)
        for number, parameters in enumerate(tracing.refits or [tracing.parameters])
    }
    frame = log.frame
    return pl.DataFrame(
        {
            "learner": frame["learner"].gather(pairs.opportunity[last]),
            "concept": frame["concepts"].explode().gather(pairs.order[last]),
            "estimate": traced.after[pairs.order[last]],
            "expected": expected(tracing.parameters, traced.after),
            "mean_prediction": pairs.total(traced.chance[pairs.order]) / pairs.lengths,
            "practice": pairs.lengths,
            "mastered": pairs.mastered(traced, tracing.weights, threshold)[last],
            "practised_at": frame["at"].gather(pairs.opportunity[last]),
            **refitted,
        }
    )


def beside_concepts(scores: pl.DataFrame, pairs: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Each score on a concept, with its pair's estimates."""
    return _coded(scores, log).join(pairs, _PAIR).sort("concept", "learner")


def beside_totals(scores: pl.DataFrame, pairs: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Each total, with the learner's mean estimates over the concepts they practised."""
    learners = pairs.group_by("learner").agg(
        pl.col("estimate", "expected", "mean_prediction", "practice").mean(),
        _REFITS.mean(),
        pl.col("mastered").all(),
        pl.col("practised_at").max(),
    )
    totals = _coded(scores, log).filter(pl.col("concept").is_null())
    return totals.join(learners, "learner").sort("learner")


def cases_of(joined: pl.DataFrame, delay_days: float | None) -> Cases:
    """`delay_days` stands in where either side has no date."""
    waited = (pl.col("at") - pl.col("practised_at")).dt.total_microseconds()
    columns = joined.with_columns(
        pl.col(_PAIR).to_physical().fill_null(0),
        refitted=pl.concat_arr(_REFITS),
        practice_rank=((pl.col("practice").rank() - 0.5) / pl.len()).over("concept"),
        delay=(waited / _DAY).fill_null(np.nan if delay_days is None else delay_days),
    )
    return Cases._make(columns[name].to_numpy() for name in Cases._fields)


def _entries(log: Log) -> pl.DataFrame:
    return log.frame.with_row_index().explode("concepts").rename({"concepts": "concept"})


def _keeping(log: Log, entries: pl.DataFrame) -> Log:
    kept = entries.group_by("index", maintain_order=True).agg("concept")
    return log.take(kept["index"], kept["concept"])


def _coded(scores: pl.DataFrame, log: Log) -> pl.DataFrame:
    """The scores of the log's learners, with its own types of id."""
    frame = log.frame.clear().explode("concepts")
    return scores.with_columns(
        pl.col("learner").cast(frame["learner"].dtype, strict=False),
        pl.col("concept").cast(frame["concepts"].dtype),
    ).drop_nulls("learner")
