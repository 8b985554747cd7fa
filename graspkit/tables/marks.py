"""A gradebook's columns: which hold marks, which are totals, and what the marks are out of.

Logs and post-tests both come in this shape.
"""

import re
from functools import partial

import polars as pl

from graspkit.errors import DataError
from graspkit.tables.cells import Cells
from graspkit.tables.numbers import TRUTH, parse_numbers, tidied

# "Missing" is not in this list, because some gradebooks count it as 0.
_NOT_TAKEN = (
    *("absent", "abs", "excused", "exempt", "ex", "not tested", "not taken"),
    *("requires grading", "not yet graded"),  # Moodle, for an essay that nobody has marked
)
_WORDS = {word: str(number) for word, number in TRUTH.items()} | dict.fromkeys(_NOT_TAKEN)
SCORE_WORDS = {"post", "posttest", "test", "exam", "score", "pct", "percent", "percentage"}
_TOTALS = SCORE_WORDS | {
    *("overall", "total", "final", "delayed", "retention", "raw", "sum", "mean", "average"),
    *("grade", "mark", "marks", "points", "result", "proportion", "correct", "accuracy"),
    *("scale", "scaled", "earned", "current", "unposted"),
}
_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+|[^\w\s()\[\]:%.-]")
# The totals that Canvas and Moodle add: "Quizzes Current Score", "Course total (Real)".
_GROUP_TOTAL = re.compile(
    r"\b(current|final) (score|points|grade)$|\btotal \((real|percentage|letter)\)$", re.IGNORECASE
)
# A header can end with its full marks: "(/10)", "(out of 10)", "[max 10]", "(10 pts)", " /0.50".
# Without a space or brackets, the number needs two decimals, so that "Adding 1/2" is only a name.
_NUMBER = r"([1-9]\d*(?:[.,]\d\d?)?|0[.,]\d\d?)"
_FULL_MARKS = re.compile(
    rf"[(\[](?:/|out of|max:?) ?{_NUMBER}[)\]]$|[(\[]{_NUMBER} ?(?:points|pts|marks)[)\]]$"
    rf"| /{_NUMBER}$|(?<!\d)/(\d+[.,]\d\d)$",
    re.IGNORECASE,
)
# The labels of rows that are not learners, in lower case.
_FULL_MARKS_ROWS = [
    *("points possible", "possible points", "full marks", "out of"),
    *("max points", "max marks", "max score", "maximum points", "maximum marks"),
]
_SUMMARY_ROWS = [
    *("total", "totals", "mean", "maximum"),
    *("average", "class average", "group average", "overall average"),
]
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words(name: str) -> tuple[str, ...]:
    """A name without its letter case and separators: "KC_Area 2" is kc, area, 2."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", name).casefold()))


def is_total(name: str) -> bool:
    """Whether a name stands for the whole test, as "score" and "OverallScorePercentage" do."""
    found = words(without_marks(name))
    return _TOTALS.issuperset(found) and (bool(found) or "%" in name)


def is_group_total(name: str) -> bool:
    """Whether a gradebook's column sums up a group of other columns."""
    return bool(_GROUP_TOTAL.search(name))


def is_percentage(header: str) -> bool:
    return "%" in header or not {"pct", "percent", "percentage"}.isdisjoint(words(header))


def stated_marks(header: str) -> float | None:
    """The full marks that a header ends with, as "Ratios (out of 10)" does."""
    found = _FULL_MARKS.search(header)
    return float("".join(found.groups("")).replace(",", ".")) if found else None


def without_marks(name: str) -> str:
    return _FULL_MARKS.sub("", name)


class SheetRows:
    """Tells a gradebook's learners from its rows of averages, totals and full marks."""

    def __init__(self, cells: Cells, learner: str | None) -> None:
        self._cells = cells
        # Moodle writes "Overall average" in the first column, and leaves the learner's id blank.
        labels = cells.ids(cells.table.columns[0]).cast(pl.String)
        if learner:
            labels = cells.ids(learner).cast(pl.String).fill_null(labels)
        labels = labels.str.to_lowercase().str.strip_chars_end(":")
        self._gives_full_marks = labels.is_in(_FULL_MARKS_ROWS).fill_null(False)
        self.is_summary = self._gives_full_marks | labels.is_in(_SUMMARY_ROWS).fill_null(False)

    def full_marks(self, column: str) -> float | None:
        """What a row such as Canvas's "Points Possible" gives for this column, if anything."""
        cells, rows = self._cells, self._gives_full_marks
        if not rows.any():
            return None
        numbers = parse_numbers(
            _text(cells, column), cells.table, partial(cells.refuse_values, column)
        )
        stated = cells.spread(column, numbers).filter(rows).drop_nulls().unique().to_list()
        if len(stated) > 1 or min(stated, default=0) < 0:
            raise DataError(
                f"{cells.table.name}: the full marks of {column!r} must be one number, 0 or more."
            )
        return float(stated[0]) if stated else None


def holds_scores(cells: Cells, column: str) -> bool:
    """Whether most of a column's values look like marks."""
    text = _text(cells, column).drop_nulls()
    return 2 * text.str.contains(r"^[-\d.,\s]+(e[-+]?\d+|%|/\s*\d+)?$").sum() >= len(text)


def read_points(
    cells: Cells, column: str, max_column: str | None, full_marks: float | None
) -> tuple[pl.Series, pl.Series]:
    """Each row's points, and what they are out of: null where nothing says.

    Full marks are taken from the first of these that gives them: the cell itself (70% or 7/10), a
    header that names a percentage, `max_column`, and `full_marks`.
    """
    text = _text(cells, column)
    refuse = partial(cells.refuse_values, column)
    above, below = (
        parse_numbers(part.str.strip_chars(), cells.table, refuse)
        for part in text.str.splitn("/", 2).struct.unnest()
    )
    unread = above.is_null() | (text.str.contains("/") & ~(below > 0).fill_null(False))
    refuse(
        unread & text.is_not_null(),
        "is not a score. Write 7, 0.7, 70%, 7/10, right or wrong, and leave a missing one blank.",
    )
    points, out_of = cells.spread(column, above), cells.spread(column, below)
    cells.refuse(points < 0, column, "is below 0. Leave a missing score blank.")

    signed = text.str.contains("%")
    if out_of.count():
        refuse(
            above.is_not_null() & below.is_null(),
            "is not a fraction like 7/10, but other scores are.",
        )
    elif signed.any():
        refuse(~signed & (above > 1), "has no % sign, while other scores there have one.")
        out_of = out_of.fill_null(1.0)
    elif is_percentage(column) and (max_column or not full_marks):
        out_of = out_of.fill_null(100.0 if (points > 1).any() else 1.0)
    elif max_column:
        out_of = cells.numbers(max_column)
        lacking = points.is_not_null() & ~(out_of > 0).fill_null(False)
        cells.refuse(lacking, max_column, "must give the full marks, above 0.")
    elif full_marks:
        out_of = out_of.fill_null(full_marks)
    cells.refuse(points > out_of, column, "is above full marks. Fix it, or the full marks.")
    return points, out_of


def _text(cells: Cells, column: str) -> pl.Series:
    return tidied(cells.coded(column).values).replace(_WORDS)
