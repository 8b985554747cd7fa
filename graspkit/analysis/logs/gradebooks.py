"""Gradebooks: a row for each learner, and a column for each item."""

import attrs
import polars as pl

from graspkit.analysis.logs.columns import (
    NAMES,
    load_cells,
    load_tries,
    name_columns,
    partial_score,
)
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import NO_CONCEPT, NO_LEARNER, NO_OUTCOME
from graspkit.errors import DataError
from graspkit.tables import Cells, Roles, Table, listed, open_table
from graspkit.tables.frames import frame_table
from graspkit.tables.marks import holds_scores, is_total, read_points, stated_marks, words
from graspkit.tables.table import unique_names

LEARNER_NAMES = (
    *(*NAMES["learner"], "participant_id", "participant", "username", "sid", "id"),
    *("student_number", "email", "name"),
)
_SUMMARIES = ["points possible", "total", "totals", "average", "class average", "mean", "maximum"]
# A few learners may have sat the test twice.
_LEAST_SHARE_DISTINCT = 0.8


def is_gradebook(table: Table, options: Options) -> bool:
    """Whether no column names a row's item or outcome, and learners have a row each."""
    outcome = [name for name in NAMES["correct"] if name != "score"]
    if any(map(table.all_named, [*NAMES["concept"], *NAMES["problem"], *outcome])):
        return False
    learner = options.columns.get("learner") or _learner(table)
    if learner is None or options.columns.keys() - {"learner", "time"}:
        return False
    cells = Cells(open_table(table.sample()), table.columns)
    learners = cells.ids(table.require(learner))
    once_each = learners.n_unique() >= _LEAST_SHARE_DISTINCT * len(learners)
    return once_each and len(_items(table, cells, _roles(table, options))) > 1


def read_gradebook(table: Table, options: Options) -> Log:
    """Each mark is an answer, in the order of the columns. Without a map, an item is a concept."""
    roles, cells = _roles(table, options), Cells(table, table.columns)
    items = _items(table, cells, roles)
    if not items:
        raise DataError(f"{table.name} has no column of marks. It has {listed(table.columns)}.")
    if "learner" in roles:
        learners = cells.ids(roles["learner"]).cast(pl.String).str.to_lowercase()
        cells.in_use = (~learners.is_in(_SUMMARIES)).fill_null(False)
    scores = pl.DataFrame({item: _scores(cells, item, options) for item in items})
    rows = pl.int_range(len(cells) * len(items), eager=True) // len(items)
    others = table.frame().drop(items)[rows]
    *_, item, score = unique_names([*others.columns, "item", "score"])
    marks = others.with_columns(
        pl.Series(item, items * len(cells), pl.String),
        pl.Series(score, scores.to_numpy().ravel(order="C"), nan_to_null=True),
    )
    long = frame_table(marks, table.name, table.spelling, cells.places.gather(rows), table.unit)
    used = roles | {"concept": item, "problem": item, "correct": score}
    options = attrs.evolve(options, concept_separator=options.concept_separator or "~~")
    tries = load_tries(load_cells(long, used), used, options)
    tries.drop(pl.col("learner").cast(pl.String).str.to_lowercase().is_in(_SUMMARIES), "a total")
    tries.drop_blank(learner=NO_LEARNER, tag=NO_CONCEPT, correct=NO_OUTCOME)
    tries.sort("at", "numeric_time")
    return tries.to_log(LogFormat.GRADEBOOK, roles | {"correct": listed(items)})


def _learner(table: Table) -> str | None:
    """R and pandas write the names of rows in a first column without a header."""
    return table.find(*LEARNER_NAMES) or (None if table.header[0] else table.columns[0])


def _roles(table: Table, options: Options) -> Roles:
    names = {"learner": [_learner(table) or "learner"], "time": NAMES["time"]}
    return name_columns(table, names, options)


def _items(table: Table, cells: Cells, roles: Roles) -> list[str]:
    """The named columns of marks, but for totals and other ids of the learner."""
    ids = [column for name in LEARNER_NAMES for column in table.all_named(name)]
    return [
        column
        for column, written in zip(table.columns, table.header, strict=True)
        if written and column not in (*roles.values(), *ids) and not is_total(column)
        if words(column)[-1:] != ("id",) and cells.names(column).count()
        if holds_scores(cells, column)
    ]


def _scores(cells: Cells, item: str, options: Options) -> pl.Series:
    """Shares where the cell or the header gives full marks, else points."""
    if options.concept_map is not None and item not in options.concept_map:
        return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    points, out_of = read_points(cells, item, None, stated_marks(item))
    scores = points / out_of.fill_null(1)
    if options.pass_score is None:
        why = f"{partial_score(scores)} If it is no item, leave it out of a --concept-map."
        cells.refuse(~scores.is_in([0.0, 1.0]), item, why)
    return scores if cells.in_use is None else scores.set(~cells.in_use, None)
