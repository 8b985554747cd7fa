"""A log in the making: the steps from input rows to opportunities that every format shares."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from types import MappingProxyType

import numpy as np
import polars as pl

from graspkit.analysis.logs.log import KIND, LEVEL, Dropped, Log, LogFormat
from graspkit.analysis.logs.tags import Tags
from graspkit.errors import DataError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.opportunities import summed
from graspkit.events.types import Answer
from graspkit.tables.times import TIME

NO_LEARNER = "no learner"
NO_CONCEPT = "no concept"
NO_OUTCOME = "no outcome"
REPEATED = "repeats an earlier row"
MAX_COUNT = 2**16 - 1

_SOMETIME = datetime(2000, 1, 1, tzinfo=UTC)
_TRY = partial(
    Answer, id="", learner="", course="", concepts=(), at=_SOMETIME, arrived_at=_SOMETIME
)
_ROW, _LEADER = pl.col("row"), pl.col("leader")


def level(assistance: Assistance) -> pl.Expr:
    return pl.lit(assistance.value, LEVEL)


def highest_level(*levels: pl.Expr) -> pl.Expr:
    """The most help that any of these shows, or null where all are null."""
    code = pl.max_horizontal(each.to_physical() for each in levels)
    return pl.lit(pl.Series(LEVEL.categories, dtype=LEVEL)).gather(code)


def same_as_previous(*columns: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift()) for name in columns)


class Draft:
    """`rows` has the columns of `Log.frame` that the source gives, with `tag` for the concepts,
    `row` for the index in the input, and whatever else a format works with.
    """

    def __init__(
        self,
        name: str,
        columns: Mapping[str, pl.Series],
        tags: Tags,
        place: Callable[[int], str],
    ) -> None:
        self.name = name
        self.rows = pl.DataFrame(dict(columns)).with_row_index("row")
        self._height = self.rows.height
        self._tags = tags
        self._place = place
        self._dropped: list[Dropped] = []
        self._merged: list[pl.DataFrame] = []  # each `row` that became part of a `leader`

    def having(self, *columns: str) -> list[str]:
        return [name for name in columns if name in self.rows.columns]

    def add(self, **columns: pl.Expr) -> None:
        self.rows = self.rows.with_columns(**columns)

    def test(self, condition: pl.Expr) -> pl.Series:
        return self.rows.select(condition.fill_null(False)).to_series()

    def drop(self, condition: pl.Expr, reason: str) -> None:
        unwanted = self.test(condition)
        if unwanted.any():
            self._report(self.rows["row"].filter(unwanted), reason)
            self.rows = self.rows.filter(~unwanted)

    def refuse(self, condition: pl.Expr, why: str) -> None:
        for row in self.rows["row"].filter(self.test(condition)).head(1):
            raise DataError(f"{self.name}, {self._place(row)} {why}.")

    def drop_blank(self, **reasons: str) -> None:
        for column, reason in reasons.items():
            if self.rows[column].has_nulls():
                self.drop(pl.col(column).is_null(), reason)

    def drop_repeats(self, key: Sequence[str], among: pl.Expr | None = None) -> None:
        """Keep the first of the rows that share a key. The others still belong to it."""
        repeat = ~pl.struct(key).is_first_distinct()
        repeats = self.test(repeat if among is None else repeat & among)
        if repeats.any():
            led = self.rows.select("row", leader=_ROW.first().over(key))
            self._merged.append(led.filter(repeats))
            self.drop(pl.lit(repeats), REPEATED)

    def sort(self, *keys: str) -> None:
        """By learner, then by these columns, with ties as they are."""
        keys = tuple(key for key in keys if self.rows[key].min() != self.rows[key].max())
        for key in keys[:1]:
            if self.rows[key].has_nulls() and self.in_order(key):
                keys = ()  # a row without a time stays where the file has it
            else:
                self.drop_blank(**{key: "no time, in a log that is not in order"})
        self._sort_by(["learner"])
        if keys and (len(keys) > 1 or not self._rises(keys[0])):
            self._sort_by(["learner", *keys])

    def in_order(self, key: str) -> bool:
        self._sort_by(["learner"])
        return self._rises(key)

    def _rises(self, key: str) -> bool:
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

    def unite(self, key: Sequence[str]) -> None:
        """Rows that share a key are one answer, written once for each of its concepts."""
        groups = self._groups(key)
        self._merge(groups, self._summaries(groups))

    def sum_tries(self, key: Sequence[str]) -> None:
        """Rows that share a key are the tries of one opportunity, in order."""
        groups = self._groups(key)
        right = pl.col("correct").cast(pl.UInt32)
        late = groups.select((right.cum_sum().over("leader") > right).alias("late")).to_series()
        self._report(groups["row"].filter(late), "a try after a right one")
        code = pl.col("assistance").to_physical().cast(pl.UInt32) * 2 + right
        totals = self._summaries(
            groups.filter(~late),
            code.cast(pl.String).alias("tries"),
            *(pl.col(name).sum().clip(0, MAX_COUNT) for name in self.having("hints")),
        ).with_columns(pl.col("tries").list.join(" "))
        # Few runs of tries differ, so the tutor's own rule is asked once about each.
        sums = pl.DataFrame(
            [(tries, *_summed(tries)) for tries in totals["tries"].unique()],
            schema={"tries": pl.String, "correct": pl.Boolean, "assistance": LEVEL},
            orient="row",
        )
        self._merge(groups, totals.join(sums, on="tries", maintain_order="left").drop("tries"))

    def _groups(self, key: Sequence[str]) -> pl.DataFrame:
        """The rows that share their key, each with the first of its group. A null shares none."""
        shared = pl.col(key[-1]).is_not_null() & pl.struct(key).is_duplicated()
        return self.rows.filter(shared).with_columns(leader=_ROW.first().over(key))

    def _summaries(self, groups: pl.DataFrame, *more: pl.Expr) -> pl.DataFrame:
        tags = pl.col("tag").drop_nulls()
        summaries = groups.group_by("leader", maintain_order=True).agg(tags, *more)
        return summaries.with_columns(tag=self._tags.united(summaries["tag"]))

    def _merge(self, groups: pl.DataFrame, summaries: pl.DataFrame) -> None:
        if groups.height:
            followers = groups.select("row", "leader").filter(_ROW != _LEADER)
            self._merged.append(followers)
            leaders = self.rows.filter(~_ROW.is_in(followers["row"].implode()))
            changes = summaries.rename({"leader": "row"})
            self.rows = leaders.update(
                changes.cast({n: leaders[n].dtype for n in changes.columns}), on="row"
            )

    def _report(self, rows: pl.Series, reason: str) -> None:
        if len(rows):
            examples = tuple(self._place(row) for row in rows.bottom_k(3).sort())
            self._dropped.append(Dropped(reason, len(rows), examples))

    def finish(
        self, format: LogFormat, roles: Mapping[str, str], table: Callable[[], pl.DataFrame]
    ) -> Log:
        if self.rows.is_empty():
            causes = "; ".join(map(str, self._dropped)) or "it has no rows"
            raise DataError(f"{self.name} has no answers to read: {causes}.")
        if self.having("step") and not self.having("sitting"):
            self._number_sittings()
        absent = {
            "problem": pl.lit(None, pl.Enum([])),
            "step": pl.lit(None, pl.Enum([])),
            "sitting": pl.lit(None, pl.UInt32),
            "at": pl.lit(None, TIME),
            "correct": pl.lit(None),
            "assistance": level(Assistance.UNKNOWN),
            "hints": pl.lit(None, pl.UInt16),
            "kind": pl.lit(None, KIND),
        }
        frame = self.rows.select(
            "learner",
            self._tags.concepts(self.rows["tag"]).alias("concepts"),
            *(name if self.having(name) else blank.alias(name) for name, blank in absent.items()),
        )
        rows, merged, height = self.rows["row"], self._merged, self._height

        def opportunity_of_row() -> pl.Series:
            index = pl.repeat(None, height, dtype=pl.UInt32, eager=True).alias("opportunity")
            index.scatter(rows, pl.int_range(len(rows), dtype=pl.UInt32, eager=True))
            for followers in reversed(merged):
                index.scatter(followers["row"], index.gather(followers["leader"]))
            return index

        columns, dropped = MappingProxyType(dict(roles)), tuple(self._dropped)
        return Log(frame, self.name, format, columns, dropped, opportunity_of_row, table)

    def _number_sittings(self) -> None:
        """A sitting lasts while the problem does, or until its first step comes again."""
        new_run = ~same_as_previous("learner", *self.having("problem"))
        step = pl.col("step").to_physical()
        first_step = pl.when(new_run).then(step).forward_fill()
        starts = new_run | (step == first_step).fill_null(True)
        self.add(sitting=pl.when(step.is_not_null()).then(starts.cum_sum().cast(pl.UInt32)))


def _summed(codes: str) -> tuple[bool | None, Assistance | None]:
    tries = [divmod(int(code), 2) for code in codes.split()]
    total = summed(
        [_TRY(assistance=ANSWER_LEVELS[used], correct=bool(right)) for used, right in tries]
    )
    return total.correct, total.assistance
