"""`predict`: for each row of a log, the chance a model gave it beforehand."""

import os

import polars as pl

from graspkit.analysis.fitting.rows import Floats, names, rows_of, unaided_right
from graspkit.analysis.fitting.trace import trace
from graspkit.analysis.fitting.walk import items_of, walk
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.errors import DataError
from graspkit.knowledge.model import Model, as_model


def predict(model: Model | str | os.PathLike[str], log: "Log | LogSource") -> pl.DataFrame:
    """The log's own table, with the column `p_correct`: the chance of an unaided right answer.

    It rests on the learner's earlier opportunities in this log alone. The tries of one
    opportunity share its prediction, and a row that belongs to none has null.
    """
    model, log = as_model(model), read_log(log)
    check_overlap(model, log)
    by_row = pl.Series(chances(model, log)).gather(log.opportunity_of_row())
    return log.table().with_columns(p_correct=by_row)


def chances(model: Model, log: Log) -> Floats:
    """The prediction for each opportunity of `log.frame`."""
    if model.extended is None:
        return trace(log, model, model.weights).step_chance()
    rows = rows_of(log)
    return walk(model.extended, rows, unaided_right(rows), names(log, "concepts"), items_of(log))


def check_overlap(model: Model, log: Log) -> None:
    """Refuse a log whose every prediction would come from defaults."""
    if model.concepts.keys().isdisjoint(log.concepts):
        raise DataError(
            f"The model has none of the concepts in {log.source}: it has "
            f"{list(model.concepts)[:3]}, and the log {list(log.concepts[:3])}. "
            "Read the log with the concept column or map that the model was fitted with."
        )
