"""A log that has been read: one row per opportunity, whatever the source looked like."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any

import attrs
import polars as pl

from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.types import TaskKind
from graspkit.tables import Cells, open_table
from graspkit.values import Value, plain

LEVEL = pl.Enum([level.value for level in ANSWER_LEVELS])
KIND = pl.Enum([kind.value for kind in TaskKind])


class LogFormat(StrEnum):
    GRASPKIT = "graspkit"
    ASSISTMENTS = "assistments"
    DATASHOP_STEPS = "datashop-steps"
    DATASHOP_TRANSACTIONS = "datashop-transactions"
    KDD_CUP = "kdd-cup"
    PLAIN = "plain"
    XAPI = "xapi"


@attrs.frozen
class Dropped(Value):
    """Input rows that add no evidence, for one reason. `examples` says where the first few are."""

    reason: str
    count: int
    examples: tuple[str, ...]

    def __str__(self) -> str:
        more = ", ..." if self.count > len(self.examples) else ""
        rows = "1 row" if self.count == 1 else f"{self.count:,} rows"
        return f"{rows}: {self.reason} ({', '.join(self.examples)}{more})"


@attrs.frozen(eq=False, repr=False)
class Log(Value):
    """What `read_log` returns. `frame` has these columns:

    learner     Enum         never null
    concepts    List(Enum)   one or more, sorted, each once
    problem     Enum         or null
    step        Enum         its name, or its index as text; or null
    sitting     UInt32       shared by the steps of one sitting of a problem; null without steps
    at          Datetime     the first try, in UTC; or null
    correct     Boolean      how it ended; never null
    assistance  LEVEL        never null; its codes index `ANSWER_LEVELS`
    hints       UInt16       or null
    kind        KIND         the task's kind, or null

    Rows are sorted by learner, then as they happened, with ties in input order. The categories of
    the four id columns are sorted text, so `to_physical()` gives codes that do not depend on the
    order of the input. A category may be unused.
    """

    _frame: pl.DataFrame
    source: str  # the file's name, or what else was read
    format: LogFormat
    columns: Mapping[str, str]  # for a table: the column that each role was read from
    dropped: tuple[Dropped, ...]
    _opportunity_of_row: Callable[[], pl.Series]
    _table: Callable[[], pl.DataFrame]

    @property
    def frame(self) -> pl.DataFrame:
        """The opportunities. It shares memory with the log, but changing it leaves the log be."""
        return self._frame.clone()

    @property
    def learners(self) -> tuple[str, ...]:
        """The learners that have an opportunity, sorted."""
        return tuple(self._frame["learner"].unique().sort())

    @property
    def concepts(self) -> tuple[str, ...]:
        """The concepts that have an opportunity, sorted."""
        return tuple(self._frame["concepts"].explode().unique().sort())

    @property
    def has_assistance(self) -> bool:
        """Whether any opportunity says what help was used."""
        return bool((self._frame["assistance"] != Assistance.UNKNOWN.value).any())

    @property
    def lookalikes(self) -> tuple[tuple[str, ...], ...]:
        """Learners, or concepts, whose ids differ only in case or width. They are kept apart."""
        groups: list[tuple[str, ...]] = []
        for names in (self._frame["learner"], self._frame["concepts"].explode()):
            ids = names.unique().sort().cast(pl.String).to_frame("id")
            key = pl.col("id").str.normalize("NFKC").str.to_lowercase().alias("key")
            alike = ids.filter(key.is_duplicated()).group_by(key, maintain_order=True).agg("id")
            groups += map(tuple, alike["id"].to_list())
        return tuple(groups)

    def table(self) -> pl.DataFrame:
        """The input's rows in its own order, without empty ones. A file is read again for this."""
        return self._table()

    def opportunity_of_row(self) -> pl.Series:
        """For each row of `table()`, the index in `frame` of its opportunity, or null."""
        return self._opportunity_of_row()

    def column(self, name: str) -> pl.Series:
        """Another column of the input, or a key of the events' `meta`, for each opportunity.

        Args:
            name: The column or the key. A file is read again for it.

        Returns:
            Text in the order of `frame`, from the first row of each opportunity; null if blank.

        Raises:
            DataError: The input has no such column or key.
        """
        cells = open_table(self.table())
        column = cells.require(name)
        values = Cells(cells, [column]).ids(column).cast(pl.String)
        rows = pl.DataFrame({"value": values, "index": self.opportunity_of_row()})
        firsts = rows.drop_nulls("index").unique("index", keep="first").sort("index")
        return firsts["value"].alias(name)

    def subset(self, learners: Iterable[str]) -> "Log":
        """The log of these learners alone. Every id keeps its code, and `table()` every row."""
        names = [learners] if isinstance(learners, str) else list(learners)
        column = self._frame["learner"]
        wanted = pl.Series(names, dtype=pl.String).cast(column.dtype, strict=False).drop_nulls()
        kept = column.to_physical().is_in(wanted.to_physical().implode())

        def opportunity_of_row() -> pl.Series:
            new_index = pl.select(pl.when(kept).then(kept.cum_sum() - 1)).to_series()
            return new_index.gather(self.opportunity_of_row()).alias("opportunity")

        frame = self._frame.filter(kept)
        return attrs.evolve(self, frame=frame, opportunity_of_row=opportunity_of_row)

    def to_dict(self) -> dict[str, Any]:
        """A summary. The opportunities themselves are in `frame`."""
        return {
            "source": self.source,
            "format": self.format.value,
            "columns": dict(self.columns),
            "opportunities": len(self),
            "learners": len(self.learners),
            "concepts": len(self.concepts),
            "has_assistance": self.has_assistance,
            "dropped": plain(self.dropped),
        }

    def __len__(self) -> int:
        return self._frame.height

    def __repr__(self) -> str:
        return f"<Log {self.source!r} ({self.format}): {len(self):,} opportunities>"
