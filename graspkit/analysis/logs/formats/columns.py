"""Reads the roles that several kinds of table share."""

from collections.abc import Iterable, Mapping

import polars as pl

from graspkit.analysis.logs.draft import MAX_COUNT
from graspkit.analysis.logs.log import LEVEL
from graspkit.analysis.logs.roles import Meaning
from graspkit.events.assistance import Assistance
from graspkit.tables.cells import Cells
from graspkit.tables.table import Table, option

_YES = ("true", "yes", "y", "t", "correct", "right", "pass", "passed")
_NO = ("false", "no", "n", "f", "incorrect", "wrong", "fail", "failed")
TRUTH = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)


def load(table: Table, roles: Mapping[str, str], more: Iterable[str] = ()) -> Cells:
    ordinal = ("time", "order")
    coded = [column for role, column in roles.items() if role not in ordinal]
    return Cells(table, [*coded, *more], ordinal=[roles[r] for r in ordinal if r in roles])


def ids(cells: Cells, roles: Mapping[str, str]) -> dict[str, pl.Series]:
    wanted = ("learner", "problem", "step")
    return {role: cells.ids(roles[role]) for role in wanted if role in roles}


def outcomes(cells: Cells, column: str, meaning: Meaning) -> pl.Series:
    scores = cells.distinct_numbers(column, TRUTH)
    if meaning.pass_score is not None:
        # Exports hold scores such as 0.7999999999999999.
        return cells.spread(column, scores >= meaning.pass_score - 1e-9)
    if (scores == 0).any():
        scores = scores.replace(-1, None)  # pyBKT's mark for no answer
    cells.refuse_values(
        column,
        ~scores.is_in([0.0, 1.0]),
        "is a partial score, or one on another scale than 0 and 1. Name the lowest score that "
        f"counts as right, as in {option('pass_score', 1)}.",
    )
    return cells.spread(column, scores == 1)


def counts(cells: Cells, column: str) -> pl.Series:
    numbers = cells.distinct_numbers(column, TRUTH)
    cells.refuse_values(column, (numbers < 0) | (numbers % 1 != 0), "is not a count.")
    return cells.spread(column, numbers.clip(0, MAX_COUNT).cast(pl.UInt16))


def stated_levels(cells: Cells, column: str) -> pl.Series:
    """Assistance as a column names it. The codes are those of `LEVEL`, with `system` after them."""
    names = [*LEVEL.categories, Assistance.SYSTEM.value]
    return cells.words(column, {name: name for name in names}, pl.Enum(names))


def timing(cells: Cells, when: pl.Series) -> dict[str, pl.Series]:
    """Times as `at`, or numbers that are no dates as `rank`."""
    return {"rank": when} if when.dtype.is_numeric() else {"at": cells.zoned(when)}
