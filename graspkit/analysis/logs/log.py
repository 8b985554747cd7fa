"""A log that has been read: one row per opportunity, whatever the source looked like."""

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

import attrs
import polars as pl

from graspkit.core import ANSWER_LEVELS, Assistance, TaskKind
from graspkit.tables import Cells, Table
from graspkit.tables.table import numbered
from graspkit.values import Value, plain

LEVEL = pl.Enum([level.value for level in ANSWER_LEVELS])
KIND = pl.Enum([kind.value for kind in TaskKind])
RULINGS = pl.Schema(
    {
        "learner": pl.String(),
        "concept": pl.String(),
        "after": pl.UInt32(),
        "type": pl.String(),
        "p_learned": pl.Float64(),
        "at": pl.Datetime("us", "UTC"),
        "profile": pl.String(),
    }
)
ASSIGNED = pl.Schema({"learner": pl.String(), "profile": pl.String()})


class LogFormat(StrEnum):
    GRASPKIT = "graspkit"
    ASSISTMENTS = "assistments"
    DATASHOP_STEPS = "datashop-steps"
    DATASHOP_TRANSACTIONS = "datashop-transactions"
    KDD_CUP = "kdd-cup"
    PLAIN = "plain"
    GRADEBOOK = "gradebook"
    XAPI = "xapi"
    CALIPER = "caliper"


class CorrectMeans(StrEnum):
    """Says whether a row's outcome is that of its first try or of its last."""

    FIRST_TRY = "first-try"
    LAST_TRY = "last-try"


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


class Input(NamedTuple):
    """The table that a log was read from."""

    table: Table
    height: int
    # One frame for each step that joined rows. It gives each `row` and the `leader` that it joined.
    merged: tuple[pl.DataFrame, ...]


@attrs.frozen(eq=False, repr=False)
class Log(Value):
    """What `read_log` returns.

    Attributes:
        source: The file's name, or what else was read.
        format: The kind of log.
        columns: For a table, the column that each role was read from.
        correct_means: How the input's outcomes were read. In `frame`, `correct` is always how
            the opportunity ended.
        dropped: Each reason for leaving rows out.
    """

    _frame: pl.DataFrame
    source: str
    format: LogFormat
    columns: Mapping[str, str]
    correct_means: CorrectMeans
    dropped: tuple[Dropped, ...]
    _input: Input
    _origins: pl.DataFrame  # for each opportunity, its first `row`, and `seconds` without dates
    _rulings: pl.DataFrame = attrs.field(factory=lambda: pl.DataFrame(schema=RULINGS))
    _assigned_profiles: pl.DataFrame = attrs.field(factory=lambda: pl.DataFrame(schema=ASSIGNED))
    json_extras = (
        ("opportunities", int),
        ("learners", int),
        ("concepts", int),
        ("has_assistance", bool),
    )

    def __attrs_post_init__(self) -> None:
        assert self._frame.height == self._origins.height, "use take() to keep some opportunities"

    @property
    def frame(self) -> pl.DataFrame:
        """The opportunities, by learner and then as they happened, with ties in input order.

        | Column | Type | Holds |
        |---|---|---|
        | `learner` | Enum | Never null |
        | `concepts` | List(Enum) | One or more, sorted, each once |
        | `problem`, `step` | Enum | A step's name, or its index as text |
        | `sitting` | UInt32 | Shared by the steps of one sitting of a problem |
        | `at` | Datetime | The first try, in UTC |
        | `correct` | Boolean | How it ended; never null |
        | `assistance` | Enum | Never null; its codes index `ANSWER_LEVELS` |
        | `hints` | UInt16 | How many |
        | `kind` | Enum | The task's kind |
        | `score`, `duration`, `meta` | Float64, Float64, String | A share, seconds, and JSON |
        | `variant` | Enum | Which of a template's questions was asked |
        | `difficulty`, `guess` | Float64 | What the answer stated of its question |
        | `profile` | Enum | The learner's at the time; null for the course's own policy |

        The categories of the id columns are sorted text, so `to_physical()` gives codes that do
        not depend on the order of the input. A category may be unused. The frame shares memory
        with the log, but changing it does not change the log.
        """
        return self._frame.clone()

    @property
    def seconds(self) -> pl.Series:
        """Each opportunity's Unix time, or the log's own count of seconds if it has no dates."""
        if "seconds" in self._origins.columns:
            return self._origins["seconds"].cast(pl.Float64)
        return (self._frame["at"].to_physical() / 1e6).alias("seconds")

    @property
    def rulings(self) -> pl.DataFrame:
        """A tutor's events that set mastery without an answer, a row for each concept.

        These are placements, overrides, resets and `earned` events. The columns are `learner`,
        `concept`, `type`, `p_learned`, `at`, `profile` and `after`, which counts the learner's
        opportunities that came before. Logs from other software have no rows here.
        """
        return self._rulings.clone()

    @property
    def assigned_profiles(self) -> pl.DataFrame:
        """The `learner` and `profile` of each `set_profile` event, in order for each learner.

        It includes learners who never answered. Only a tutor's own events give any rows.
        """
        return self._assigned_profiles.clone()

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
        return self._input.table.frame()

    def opportunity_of_row(self) -> pl.Series:
        """For each row of `table()`, the index in `frame` of its opportunity, or null."""
        index = pl.repeat(None, self._input.height, dtype=pl.UInt32, eager=True)
        index.scatter(self._origins["row"], numbered(0, len(self)))
        for followers in reversed(self._input.merged):
            index.scatter(followers["row"], index.gather(followers["leader"]))
        return index.alias("opportunity")

    def column(self, name: str) -> pl.Series:
        """A key of `meta`, or another column of the input, for each opportunity.

        Args:
            name: The key or the column, such as `selector`. A file is read again for a column.

        Returns:
            Text in the order of `frame`, or null. A column's is that of the first try.

        Raises:
            DataError: The input has no such column or key.
        """
        table = self._input.table
        if not table.find(name) and (in_meta := self._key_of_meta(name)) is not None:
            return in_meta
        column = table.require(name)
        ids = Cells(table, [column]).ids(column)
        values = ids.gather(self._origins["row"]).cast(pl.String).alias(name)
        # Events have columns such as `variant` even if unused, and those must not hide a key.
        if not values.count() and (in_meta := self._key_of_meta(name)) is not None:
            return in_meta
        return values

    def has_column(self, name: str) -> bool:
        """Whether `column` can give this column or key.

        Args:
            name: The key or the column.
        """
        return bool(self._input.table.find(name)) or self._key_of_meta(name) is not None

    def _key_of_meta(self, name: str) -> pl.Series | None:
        """Each opportunity's value for a key of `meta`, or None if no opportunity has the key."""
        meta = self._frame["meta"]
        found = {text: json.loads(text).get(name) for text in meta.drop_nulls().unique()}
        values = {
            text: value if isinstance(value, str) else json.dumps(value)
            for text, value in found.items()
            if value is not None
        }
        return meta.replace_strict(values, default=None).alias(name) if values else None

    def subset(self, learners: Iterable[str]) -> "Log":
        """The log of these learners alone. Every id keeps its code, and `table()` every row.

        Args:
            learners: Their ids. Unknown ones are passed over.
        """
        names = [learners] if isinstance(learners, str) else list(learners)
        column = self._frame["learner"]
        wanted = pl.Series(names, dtype=pl.String).cast(column.dtype, strict=False).drop_nulls()
        kept = column.to_physical().is_in(wanted.to_physical().implode())
        rulings = self._rulings.filter(pl.col("learner").is_in(names))
        assigned = self._assigned_profiles.filter(pl.col("learner").is_in(names))
        return attrs.evolve(self.take(kept.arg_true(), rulings=rulings), assigned_profiles=assigned)

    def take(
        self,
        index: pl.Series,
        concepts: pl.Series | None = None,
        rulings: pl.DataFrame | None = None,
    ) -> "Log":
        """The log of some opportunities alone.

        Args:
            index: Their places in `frame`, in order.
            concepts: For each of them, the concepts to keep, if not all.
            rulings: What to have as `rulings`, if not this log's.
        """
        frame = self._frame[index]
        frame = frame if concepts is None else frame.with_columns(concepts=concepts)
        rulings = self._rulings if rulings is None else rulings
        return attrs.evolve(self, frame=frame, origins=self._origins[index], rulings=rulings)

    def to_dict(self) -> dict[str, Any]:
        """A summary. The opportunities themselves are in `frame`."""
        return {
            "source": self.source,
            "format": self.format.value,
            "columns": dict(self.columns),
            "correct_means": self.correct_means.value,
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
