"""Holds a log's tries, and turns them into opportunities. Every format shares these steps."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np
import polars as pl

from graspkit.analysis.logs.concepts import Tags
from graspkit.analysis.logs.log import KIND, LEVEL, CorrectMeans, Dropped, Input, Log, LogFormat
from graspkit.core import RETRY_WINDOW, Assistance
from graspkit.errors import DataError
from graspkit.tables import Cells
from graspkit.tables.times import TIME

NO_LEARNER = "no learner"
NO_CONCEPT = "no concept"
NO_OUTCOME = "no outcome"
REPEATED = "repeats an earlier row"
SKIPPED = "a skipped step"
MAX_COUNT = 2**16 - 1

_ROW, _LEADER = pl.col("row"), pl.col("leader")
# The columns of `Log.frame` after learner and concepts.
_FRAME = {
    "problem": pl.Enum([]),
    "step": pl.Enum([]),
    "sitting": pl.UInt32(),
    "at": TIME,
    "correct": pl.Boolean(),
    "assistance": LEVEL,
    "hints": pl.UInt16(),
    "kind": KIND,
    "score": pl.Float64(),
    "duration": pl.Float64(),
    "meta": pl.String(),
    "variant": pl.Enum([]),
    "difficulty": pl.Float64(),
    "guess": pl.Float64(),
    "profile": pl.Enum([]),
}


def level(assistance: Assistance) -> pl.Expr:
    return pl.lit(assistance.value, LEVEL)


def highest_level(*levels: pl.Expr) -> pl.Expr:
    """The most help that any of these shows, or null where all are null."""
    code = pl.max_horizontal(each.to_physical() for each in levels)
    return pl.lit(pl.Series(LEVEL.categories, dtype=LEVEL)).gather(code)


def same_as_previous(*columns: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift()) for name in columns)


class Tries:
    """The rows of a log while it is being read, with a record of the rows that were left out.

    `rows` has those columns of `Log.frame` that the source gives. It also has `tag` for the
    concepts, `row` for the position in the input, and any columns that the format needs. A time
    that is only a number, and not a date, is in `numeric_time`.
    """

    def __init__(self, cells: Cells, columns: Mapping[str, pl.Series], tags: Tags) -> None:
        self.table = cells.table
        self.rows = pl.DataFrame(dict(columns)).with_row_index("row")
        self.correct_means = CorrectMeans.LAST_TRY
        self._places = cells.places
        self._tags = tags
        self._dropped: list[Dropped] = []
        self._merged: list[pl.DataFrame] = []
        if not self.having("assistance"):
            self.add(assistance=level(Assistance.UNKNOWN))

    def having(self, *columns: str) -> list[str]:
        return [name for name in columns if name in self.rows.columns]

    def counts(self, column: str) -> pl.Expr:
        """A column of counts, or nulls if the log does not have it."""
        return pl.col(column) if self.having(column) else pl.lit(None, pl.UInt16)

    def add(self, **columns: pl.Expr) -> None:
        self.rows = self.rows.with_columns(**columns)

    def holds(self, condition: pl.Expr) -> pl.Series:
        return self.rows.select(condition.fill_null(False)).to_series()

    def place(self, row: int) -> str:
        return self.table.place(self._places[row])

    def refuse(self, condition: pl.Expr, why: str) -> None:
        for row in self.rows["row"].filter(self.holds(condition)).bottom_k(1):
            raise DataError(f"{self.table.name}, {self.place(row)} {why}")

    def drop(self, condition: pl.Expr, reason: str) -> None:
        unwanted = self.holds(condition)
        if unwanted.any():
            self._report(self.rows["row"].filter(unwanted), reason)
            self.rows = self.rows.filter(~unwanted)

    def drop_blank(self, **reasons: str) -> None:
        for column, reason in reasons.items():
            if self.rows[column].has_nulls():
                self.drop(pl.col(column).is_null(), reason)

    def drop_repeats(self, key: Sequence[str]) -> None:
        """Keep the first of the rows that share a key, and record the others as part of it."""
        groups = self._groups(key)
        self._report(groups.filter(_ROW != _LEADER)["row"], REPEATED)
        self._merge(groups)

    def sort(self, *keys: str) -> None:
        """Sort by learner, then by any of these columns that exist. Ties keep their order."""
        keys = tuple(filter(self.varies, keys))
        for key in keys[:1]:
            if self.rows[key].has_nulls() and self.in_order(key):
                keys = ()  # a row without a time stays where the file has it
            else:
                self.drop_blank(**{key: "no time, in a log that is not in order"})
        self._sort_by(["learner"])
        if keys and (len(keys) > 1 or not self.in_order(keys[0])):
            self._sort_by(["learner", *keys])

    def varies(self, column: str) -> bool:
        return bool(self.having(column)) and self.rows[column].min() != self.rows[column].max()

    def seconds_since_previous(self) -> pl.Expr:
        """The time from the row before to each row. It is 0 in a log without times."""
        if self.varies("at"):
            return pl.col("at").to_physical().diff() / 1e6
        return pl.col("numeric_time").diff() if self.varies("numeric_time") else pl.lit(0)

    def in_order(self, key: str) -> bool:
        self._sort_by(["learner"])
        known = self.rows.select("learner", key).drop_nulls()
        falls = same_as_previous("learner") & (pl.col(key) < pl.col(key).shift())
        return not known.select(falls.any()).item()

    def _sort_by(self, keys: Sequence[str]) -> None:
        if len(keys) == 1 and self.rows[keys[0]].to_physical().is_sorted():
            return
        # numpy's stable sort makes use of the runs that logs have, and needs little memory.
        by = [self.rows[key].to_physical().fill_null(0).to_numpy() for key in reversed(keys)]
        order = pl.Series(np.lexsort(by).astype(np.uint32))
        del by
        columns = self.rows.get_columns()
        self.rows = pl.DataFrame()
        for number, column in enumerate(columns):  # one at a time, to hold few copies
            columns[number] = column.gather(order)
        self.rows = pl.DataFrame(columns)

    def join_concepts(self, key: Sequence[str]) -> None:
        """Join the rows that share a key into one answer, which has all of their concepts."""
        groups = self._groups(key)
        self._merge(groups, self._totals(groups))

    def sum_tries(self, key: Sequence[str]) -> None:
        """Combine the rows that share a key into one opportunity. They are its tries, in order.

        This applies the tutor's rule (`events.opportunities.summed`) to the whole log at once. A
        right try ends the opportunity, and the last try gives its outcome. Its help is the most
        that any try had, and at least `retry`.
        """
        self._sum(self._groups(key))

    def sum_attempts(self, key: Sequence[str]) -> None:
        """As `sum_tries`, for keys that follow the tutor's rule (`events.opportunities.grouped`).

        A try after a long pause begins a new opportunity, and the first try gives the concepts.
        """
        # With each group's rows side by side, the row before is the try before.
        groups = self._groups(key).sort("leader", maintain_order=True)
        begins = (_ROW == _LEADER) | (pl.col("at").diff() > RETRY_WINDOW)
        leader, tag = pl.when(begins).then(_ROW).forward_fill(), pl.when(begins).then("tag")
        self._sum(groups.with_columns(leader=leader, tag=tag))

    def _sum(self, groups: pl.DataFrame) -> None:
        right = pl.col("correct").cast(pl.UInt32)
        late = groups.select(right.cum_sum().over("leader") > right).to_series()
        self._report(groups["row"].filter(late), "a try after a right one")
        totals = self._totals(
            groups.filter(~late),
            pl.len(),
            pl.col("assistance").to_physical().max(),
            pl.col(self.having("correct", "score")).last(),
            *(pl.col(name).sum().clip(0, MAX_COUNT) for name in self.having("hints")),
            *(pl.when(pl.col(n).count() > 0).then(pl.sum(n)) for n in self.having("duration")),
        )
        retry = pl.when(pl.col("len") > 1).then(level(Assistance.RETRY))
        totals = totals.with_columns(assistance=highest_level(pl.col("assistance"), retry))
        self._merge(groups, totals.drop("len"))

    def sum_numbered(self, step: Sequence[str], first: int = 1) -> None:
        """Combine the tries at a `step`. In each opportunity, `attempt` counts from `first`."""
        self.add(turn=(pl.col("attempt") <= first).fill_null(False).cum_sum().over(step))
        self.sum_tries([*step, "turn"])

    def order_ties(self, step: Sequence[str]) -> None:
        """Sort a step's tries by their numbers, if they share one time and are out of order."""
        attempt, tie = pl.col("attempt").cast(pl.Int32), [*step, "at"]
        falls = same_as_previous("learner", "at") & (attempt < attempt.shift())
        if not self.having("at") or not self.holds(falls).any():
            return
        # The end of one opportunity and the start of the next may share a second too.
        continues = ((attempt.diff() == 1) & ~pl.col("correct").shift()).over(step)
        self.add(continues=continues.fill_null(False), position=pl.int_range(pl.len()))
        position = pl.col("position")
        sortable = (attempt.n_unique() == pl.len()) & ~pl.col("continues").first()
        moved = pl.when(sortable.over(tie)).then(position.sort_by("attempt").over(tie))
        self.rows = self.rows.select(pl.all().gather(moved.otherwise(position)))

    def _groups(self, key: Sequence[str]) -> pl.DataFrame:
        """The rows that share their key with another, each with its group's first row as `leader`.

        A row whose last key column is null is in no group.
        """
        shared = pl.col(key[-1]).is_not_null() & pl.struct(key).is_duplicated()
        return self.rows.filter(shared).with_columns(leader=_ROW.first().over(key))

    def _totals(self, groups: pl.DataFrame, *more: pl.Expr) -> pl.DataFrame:
        totals = groups.group_by(row="leader").agg(pl.col("tag").drop_nulls(), *more)
        return totals.with_columns(tag=self._tags.united(totals["tag"]))

    def _merge(self, groups: pl.DataFrame, totals: pl.DataFrame | None = None) -> None:
        if groups.is_empty():
            return
        followers = groups.select("row", "leader").filter(_ROW != _LEADER)
        self._merged.append(followers)
        self.rows = self.rows.filter(~_ROW.is_in(followers["row"].implode()))
        if totals is not None:
            totals = totals.cast({name: self.rows[name].dtype for name in totals.columns})
            self.rows = self.rows.update(totals, on="row", include_nulls=True)

    def _report(self, rows: pl.Series, reason: str) -> None:
        if len(rows):
            # The marks of a gradebook's learner are separate rows here, but share one line.
            examples = tuple(dict.fromkeys(self.place(row) for row in rows.bottom_k(3).sort()))
            self._dropped.append(Dropped(reason, len(rows), examples))

    def to_log(self, format: LogFormat, roles: Mapping[str, str]) -> Log:
        name = self.table.name
        if self.rows.is_empty():
            causes = "; ".join(map(str, self._dropped)) or "it has no rows"
            raise DataError(f"{name} has no answers to read: {causes}.")
        if self.having("step") and not self.having("sitting"):
            self._number_sittings()
        frame = self.rows.select(
            "learner",
            self._tags.concepts(self.rows["tag"]).alias("concepts"),
            *(n if self.having(n) else pl.lit(None, dtype).alias(n) for n, dtype in _FRAME.items()),
        )
        return Log(
            frame,
            name,
            format,
            MappingProxyType(dict(roles)),
            self.correct_means,
            tuple(self._dropped),
            Input(self.table, len(self._places), tuple(self._merged)),
            self.rows.select(self.having("row", "seconds")),
        )

    def _number_sittings(self) -> None:
        """Number the visits to problems.

        A visit begins with a new problem, or when the first step of the same problem comes again.
        """
        new_run = ~same_as_previous("learner", *self.having("problem"))
        step = pl.col("step").to_physical()
        first_step = pl.when(new_run).then(step).forward_fill()
        starts = new_run | (step == first_step).fill_null(True)
        self.add(sitting=pl.when(step.is_not_null()).then(starts.cum_sum().cast(pl.UInt32)))
