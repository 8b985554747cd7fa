"""Finds the practice that came before a test, so that later work cannot shape an estimate."""

import polars as pl

from graspkit.analysis.fitting.rows import rows_of, unaided_right
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.posttest import (
    TestScores,
)
from graspkit.analysis.reports.replay import with_log_codes
from graspkit.core import TaskKind
from graspkit.errors import DataError, InputError
from graspkit.tables import listed

_PAIR = ["learner", "concept"]
_IS_ANSWER = pl.col("ruling").is_null()


def split_off_test(log: Log, rows: tuple[str, str] | None) -> tuple[TestScores, pl.DataFrame, int]:
    """Take a test from the log's own rows, or from its check tasks if `rows` is None.

    Returns each pair's first test answer as its score, the entries before those answers, and how
    many test answers there are.
    """
    if rows is None:
        name, is_test = "check tasks", log.frame["kind"] == TaskKind.CHECK.value
        advice = (
            "Name a post-test, or have the tutor serve checks: set `checks: {share: 0.1, "
            "afterDays: 14}` in the course's policy."
        )
    elif isinstance(rows, tuple | list) and len(rows) == 2:
        column = log.column(rows[0])
        name, is_test = f"the rows with {rows[0]} {rows[1]}", column == str(rows[1])
        advice = f"The column holds {listed(column.drop_nulls().unique().sort().to_list())}."
    else:
        raise InputError(f"test_rows is {rows!r}. Give a column and a value: ('phase', 'test').")
    score = pl.Series(unaided_right(rows_of(log)), dtype=pl.Float64)
    entries = _entries(log, is_test=is_test, score=score)
    firsts = entries.filter("is_test").unique(_PAIR, keep="first", maintain_order=True)
    if firsts.is_empty():
        raise DataError(f"{log.source} has no answers to {name}. {advice}")
    scores = firsts.select(pl.col(_PAIR).cast(pl.String), "score", "at")
    learners, concepts = (tuple(scores[column].unique().sort()) for column in _PAIR)
    before = entries.filter(pl.col("is_test").fill_null(False).cum_sum().over(_PAIR) == 0)
    blank = pl.lit(None, pl.String)
    roster = scores.select("learner", arm=blank, cluster=blank).unique(maintain_order=True)
    return (
        TestScores(
            name,
            scores,
            scores.with_columns(arm=blank),
            roster,
            learners,
            {each: (each,) for each in concepts},
        ),
        before,
        int(is_test.sum()),
    )


def entries_before_test(log: Log, scores: pl.DataFrame) -> pl.DataFrame:
    """The log's entries, without those that are dated after the test.

    The date of the test for a pair is that of its own score, or of the learner's total if that is
    earlier. If the pair has neither, the date is that of the learner's last score, or else of the
    last score of anyone. Untested pairs need a date too, because they affect the fit.
    """
    entries = _entries(log)
    if scores["at"].count() == 0 or log.frame["at"].count() == 0:
        return entries
    dated = with_log_codes(scores, log).drop_nulls("at")
    by_learner = dated.group_by("learner").agg(
        last=pl.col("at").max(), total=pl.col("at").filter(pl.col("concept").is_null()).min()
    )
    entries = entries.join(dated.select(*_PAIR, own="at"), _PAIR, "left", maintain_order="left")
    entries = entries.join(by_learner, "learner", "left", maintain_order="left")
    cutoff = pl.coalesce(pl.min_horizontal("own", "total"), "last", pl.lit(scores["at"].max()))
    return entries.filter((pl.col("at") <= cutoff).fill_null(True))


def _entries(log: Log, **columns: pl.Series) -> pl.DataFrame:
    """A row for each concept of each opportunity, and for each ruling, as they happened.

    `index` is the opportunity's place in the log. A ruling has that of the next one.
    """
    opportunities = log.frame.select(
        "learner", "at", concept="concepts", **columns
    ).with_row_index()
    starts = opportunities.group_by("learner").agg(start=pl.col("index").min())
    rulings = with_log_codes(log.rulings.with_row_index("ruling"), log).join(
        starts, "learner", maintain_order="left"
    )
    rulings = rulings.select(
        *_PAIR, "at", "ruling", "start", index=pl.col("start") + pl.col("after")
    )
    entries = pl.concat([rulings, opportunities.explode("concept")], how="diagonal")
    return entries.sort("index", maintain_order=True) if rulings.height else entries


def log_of_entries(log: Log, entries: pl.DataFrame) -> Log:
    """The log of these entries alone."""
    kept = entries.filter(_IS_ANSWER).group_by("index", maintain_order=True).agg("concept")
    ruled = entries.filter(~_IS_ANSWER)
    end, start = (kept["index"].search_sorted(ruled[name], "left") for name in ("index", "start"))
    rulings = log.rulings[ruled["ruling"]].with_columns(after=end - start)
    return log.take(kept["index"], kept["concept"], rulings)
