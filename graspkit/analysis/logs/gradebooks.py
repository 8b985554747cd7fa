"""Gradebooks: a row for each learner, and a column for each item."""

import attrs
import polars as pl

from graspkit.analysis.logs.columns import (
    NAMES,
    UNKNOWN_FULL_MARKS,
    check_is_share,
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
from graspkit.tables.marks import (
    SheetRows,
    holds_scores,
    is_group_total,
    is_total,
    read_points,
    stated_marks,
    words,
)
from graspkit.tables.table import unique_names

LEARNER_NAMES = (
    *(*NAMES["learner"], "participant_id", "participant", "username", "sid", "id"),
    *("student_number", "email", "email_address", "name"),
)
# Numbers about a learner that are not marks. Moodle writes the last two.
_NOT_MARKS = (*LEARNER_NAMES, "attempt", "id_number", "last_downloaded_from_this_course")
# A few learners may have sat the test twice.
_LEAST_SHARE_DISTINCT = 0.8


def is_gradebook(table: Table, options: Options) -> bool:
    """Whether the table has a row for each learner, and no column for an item or an outcome."""
    outcome = [name for name in NAMES["correct"] if name != "score"]
    if any(map(table.all_named, [*NAMES["concept"], *NAMES["problem"], *outcome])):
        return False
    learner = options.columns.get("learner") or _learner(table)
    if learner is None or options.columns.keys() - {"learner", "time"}:
        return False
    cells = Cells(open_table(table.sample()), table.columns)
    learners = cells.ids(table.require(learner))
    once_each = learners.n_unique() >= _LEAST_SHARE_DISTINCT * len(learners)
    items = _items(table, cells, _roles(table, options))
    # Moodle gives each attempt at a quiz a row, and states the full marks of every question.
    return len(items) > 1 and (once_each or all(map(stated_marks, items)))


def read_gradebook(table: Table, options: Options) -> Log:
    """Read each mark as an answer, in the order of the columns.

    Without a concept map, each item is a concept of its own.
    """
    if table.all_named("n correct") and table.all_named("n incorrect"):
        raise DataError(
            f"{table.name} is a Student Analysis from Canvas, which cannot be read as it is: its "
            "columns of marks have no names. Keep the column of learners and those of marks, and "
            "give each of the latter its question and full marks as a header, such as 'Q1 /2'."
        )
    roles, cells = _roles(table, options), Cells(table, table.columns)
    items = _items(table, cells, roles)
    if not items:
        raise DataError(f"{table.name} has no column of marks. It has {listed(table.columns)}.")
    sheet = SheetRows(cells, roles.get("learner"))
    cells.in_use = ~sheet.is_summary
    if "learner" in roles:
        cells.in_use &= cells.ids(roles["learner"]).is_not_null()
    scores = pl.DataFrame({item: _scores(cells, sheet, item, options) for item in items})
    rows = pl.int_range(len(cells) * len(items), eager=True) // len(items)
    others = table.frame().drop(items)[rows]
    *_, item, score = unique_names([*others.columns, "item", "score"])
    marks = others.with_columns(
        pl.Series(item, items * len(cells), pl.String),
        pl.Series(score, scores.to_numpy().ravel(order="C"), nan_to_null=True),
    )
    long = frame_table(marks, table.name, table.spelling, cells.places.gather(rows), table.unit)
    used = roles | {"concept": item, "problem": item, "correct": score}
    options = attrs.evolve(
        options, concept_separator=options.concept_separator or "~~", full_marks=None
    )
    tries = load_tries(load_cells(long, used), used, options)
    tries.drop(pl.lit(sheet.is_summary.gather(rows)), "a total")
    tries.drop_blank(learner=NO_LEARNER, tag=NO_CONCEPT, correct=NO_OUTCOME)
    tries.sort("at", "numeric_time")
    return tries.to_log(LogFormat.GRADEBOOK, roles | {"correct": listed(items)})


def _learner(table: Table) -> str | None:
    """The learner's column. R and pandas write it first, without a header."""
    return table.find(*LEARNER_NAMES) or (None if table.header[0] else table.columns[0])


def _roles(table: Table, options: Options) -> Roles:
    names = {"learner": [_learner(table) or "learner"], "time": NAMES["time"]}
    return name_columns(table, names, options)


def _items(table: Table, cells: Cells, roles: Roles) -> list[str]:
    """The columns that hold marks. Totals, ids and columns with no header are left out."""
    ids = [column for name in _NOT_MARKS for column in table.all_named(name)]
    return [
        column
        for column, written in zip(table.columns, table.header, strict=True)
        if written and column not in (*roles.values(), *ids) and not is_total(column)
        if not is_group_total(column)
        and words(column)[-1:] != ("id",)
        and cells.names(column).count()
        if holds_scores(cells, column)
    ]


def _scores(cells: Cells, sheet: SheetRows, item: str, options: Options) -> pl.Series:
    """Each mark as a share of its full marks, or in points if the pass score is in points too."""
    in_row = sheet.full_marks(item)
    is_unmapped = options.concept_map is not None and item not in options.concept_map
    if is_unmapped or in_row == 0:  # Canvas gives 0 points possible to work that is not marked
        return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    full_marks = in_row or stated_marks(item) or options.full_marks
    points, out_of = read_points(cells, item, None, full_marks)
    scores = points / out_of.fill_null(1)
    or_no_item = " If it is no item, leave it out of a --concept-map."
    if out_of.count():
        check_is_share(options.pass_score)
    elif options.pass_score is None or options.pass_score <= 1:
        cells.refuse(points > 1, item, UNKNOWN_FULL_MARKS + or_no_item)
    if options.pass_score is None:
        cells.refuse(~scores.is_in([0.0, 1.0]), item, partial_score(scores) + or_no_item)
    return scores if cells.in_use is None else scores.set(~cells.in_use, None)
