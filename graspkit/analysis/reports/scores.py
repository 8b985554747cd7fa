"""Test scores under the log's names, whether from an outside test or the tutor's own checks."""

from collections.abc import Mapping

import attrs
import polars as pl

from graspkit.analysis.fitting.rows import rows_of, unaided_right
from graspkit.analysis.logs.log import Log
from graspkit.errors import DataError
from graspkit.events.types import TaskKind

CHECKS = "check tasks"


@attrs.frozen(eq=False)
class TestScores:
    """`frame` has learner, concept (null for a total), score and at: one row for each score."""

    name: str
    frame: pl.DataFrame
    learners: tuple[str, ...]  # everyone named, also without a score
    concepts: Mapping[str, tuple[str, ...]]
    scale_known: bool = True
    unmatched_names: tuple[str, ...] = ()
    conflicting: tuple[str, ...] = ()
    blank: int = 0
    repeated: int = 0
    notes: tuple[str, ...] = ()


def check_scores(log: Log) -> TestScores:
    """Each learner's first check on each concept: 1 if it was right and unaided."""
    checks = (
        log.frame.with_columns(score=pl.Series(unaided_right(rows_of(log)), dtype=pl.Float64))
        .filter(pl.col("kind") == TaskKind.CHECK.value)
        .explode("concepts")
        .select(
            pl.col("learner").cast(pl.String),
            pl.col("concepts").cast(pl.String).alias("concept"),
            "score",
            "at",
        )
        .unique(["learner", "concept"], keep="first", maintain_order=True)
    )
    if checks.is_empty():
        raise DataError(
            f"{log.source} has no answers to check tasks. Name a post-test, or have the tutor "
            "serve checks: set `checks: {share: 0.1, afterDays: 14}` in the course's policy."
        )
    concepts = {name: (name,) for name in checks["concept"].unique().sort()}
    return TestScores(CHECKS, checks, tuple(checks["learner"].unique().sort()), concepts)
