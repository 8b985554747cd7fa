"""A log's answers, laid out for the learner model: by concept, then learner, then time."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graspkit.analysis.fitting.rows import Floats, Integers, rows_of, unaided_right
from graspkit.analysis.logs.log import Log
from graspkit.core import DAY, LOGITS_PER_LEVEL, USUAL_LEVEL

# A problem's id, and its step's name or index if the log has one.
StepKey = tuple[str, str | None]


class AnswerArrays(NamedTuple):
    """Each array has an entry for each concept of each opportunity. Ids are the log's codes."""

    opportunity: Integers  # the row of the log's frame
    learner: Integers
    concept: Integers
    place: Integers  # how many answers the learner gave on the concept before
    right: NDArray[np.bool_]  # and without help

    @classmethod
    def of(cls, log: Log) -> "AnswerArrays":
        rows = rows_of(log)
        order = np.argsort(rows.concept, kind="stable")
        opportunity = np.repeat(np.arange(len(log)), np.diff(rows.starts))[order]
        learner, concept = rows.learner[opportunity], rows.concept[order]
        is_first = (np.diff(learner, prepend=-1) != 0) | (np.diff(concept, prepend=-1) != 0)
        index = np.arange(len(order))
        place = index - np.maximum.accumulate(index * is_first)
        return cls(opportunity, learner, concept, place, unaided_right(rows)[opportunity] > 0)


def circumstances(log: Log) -> pl.DataFrame:
    """What each opportunity asked and when, with nothing about how it went.

    `day` counts calendar days in UTC, and `difficulty` is the stated one, in log-odds.
    """
    return log.frame.select(
        "learner",
        "concepts",
        pl.col("problem", "step").cast(pl.String),
        day=pl.lit(log.seconds // DAY).forward_fill().backward_fill().fill_null(0.0),
        difficulty=(LOGITS_PER_LEVEL * (pl.col("difficulty") - USUAL_LEVEL)).fill_null(0.0),
        guess=pl.col("guess").fill_null(0.0),
    )


def number_steps(asked: pl.DataFrame) -> tuple[list[StepKey], Integers]:
    """The steps that were asked, and each opportunity's place among them (-1 with no problem)."""
    keys = asked.select("problem", "step")
    steps = keys.drop_nulls("problem").unique(maintain_order=True)
    numbered = keys.join(
        steps.with_row_index(), keys.columns, "left", nulls_equal=True, maintain_order="left"
    )
    return steps.rows(), numbered["index"].cast(pl.Int64).fill_null(-1).to_numpy()


def spacing(answers: AnswerArrays, day: Floats) -> tuple[Floats, Integers]:
    """For each entry, two numbers about the learner's practice on its concept.

    They are the days since the last answer, and the number of earlier days with practice (at least
    1).
    """
    waited = np.maximum(np.diff(day[answers.opportunity], prepend=0.0), 0.0) * (answers.place > 0)
    breaks = np.cumsum(waited > 0)
    since_first = breaks - breaks[np.arange(len(breaks)) - answers.place]
    return waited, np.maximum(since_first, 1)
