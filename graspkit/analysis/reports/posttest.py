"""Reads a post-test. It resolves repeated marks, scales the marks, and sums them by concept."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from math import ceil, inf
from typing import Literal, get_args
from zoneinfo import ZoneInfo

import attrs
import polars as pl

from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.posttest_columns import ROLES, Marks, NameMap, read_marks
from graspkit.analysis.reports.wording import counted
from graspkit.errors import DataError, InputError
from graspkit.tables.opening import TableSource, open_table
from graspkit.tables.roles import check_chosen, expected_headers
from graspkit.tables.table import Spelling, Table, check_choice, listed, option
from graspkit.tables.times import TIME

Conflicts = Literal["drop", "mean", "first", "last"]
_MARK = ["learner", "name", "item", "arm"]
_MOST_IDS = 100


@attrs.frozen(eq=False)
class TestScores:
    """A post-test that has been read.

    Attributes:
        frame: A row for each score, with its learner, concept (null for a total), score and at.
        by_arm: The same, with the `arm` that the test gives each score, or null.
        roster: Each `learner`, `arm` and `cluster` that the test names, with or without a score.
    """

    name: str
    frame: pl.DataFrame
    by_arm: pl.DataFrame
    roster: pl.DataFrame
    learners: tuple[str, ...]  # everyone named, also without a score
    concepts: Mapping[str, tuple[str, ...]]
    scale_known: bool = True
    unmatched_names: tuple[str, ...] = ()
    conflicting: tuple[str, ...] = ()
    blank: int = 0
    repeated: int = 0
    notes: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class TestOptions:
    """The options that say how to read a post-test. `validity` describes each of them."""

    mapping: NameMap | None = None
    conflicts: Conflicts | None = None
    test_date: date | str | None = None
    delay_days: float | None = None
    max_score: float | None = None
    columns: Mapping[str, str | None] | None = None
    by: str | None = None
    cluster: str | None = None

    @property
    def groups(self) -> dict[str, str | None]:
        return {"arm": self.by, "cluster": self.cluster}

    def __attrs_post_init__(self) -> None:
        check_choice("conflicts", self.conflicts, get_args(Conflicts))
        top = self.max_score
        if top is not None and not (isinstance(top, int | float) and 0 < top < inf):
            raise InputError(f"max_score is {top!r}. Give the test's full marks, above 0.")
        days = self.delay_days
        if days is not None and not (isinstance(days, int | float) and 0 <= days < inf):
            raise InputError(f"delay_days is {days!r}. Give a number of days, 0 or more.")
        check_chosen({} if self.columns is None else self.columns)


def read_posttest(
    source: TableSource, log: Log, options: TestOptions, spelling: Spelling
) -> TestScores:
    columns, mapping = options.columns or {}, options.mapping or {}
    given_date = _moment(options.test_date, spelling)
    table = _opened(source, columns, spelling)
    marks = read_marks(table, log.concepts, mapping, columns, options.max_score, options.groups)

    filled = marks.frame.drop_nulls("points")
    if filled.is_empty():
        raise DataError(f"Every score in {table.name} is blank.")
    notes = list(_renamings(marks, mapping))
    if marks.total and marks.unmatched and not marks.concepts:
        notes.append(f"No column matches a skill, so {marks.total!r} is the score.")
    filled = _dated(filled, given_date, notes)
    filled, scale_known = _scaled(filled, log, notes)
    settled, conflicting, repeated = _resolve_repeats(filled, table.name, options.conflicts)
    if settled.is_empty():
        raise DataError(f"Every learner of {table.name} has conflicts, so no score is left.")

    concepts = pl.DataFrame(
        [(name, concept) for name, found in marks.concepts.items() for concept in found],
        {"name": pl.String, "concept": pl.String},
        orient="row",
    )
    by_concept = settled.join(concepts, "name", "left", maintain_order="left")

    def scores(*keys: str) -> pl.DataFrame:
        return by_concept.group_by(keys, maintain_order=True).agg(
            score=(pl.col("share") * pl.col("weight")).sum() / pl.col("weight").sum(),
            at=pl.col("at").min(),
        )

    named = marks.frame.select("learner", "arm", "cluster").drop_nulls("learner")
    return TestScores(
        name=table.name,
        frame=scores("learner", "concept"),
        by_arm=scores("learner", "concept", "arm"),
        roster=named.unique(maintain_order=True),
        learners=marks.learners,
        concepts=marks.concepts,
        scale_known=scale_known,
        unmatched_names=marks.unmatched,
        conflicting=conflicting,
        blank=marks.frame["learner"].count() - filled.height,
        repeated=repeated,
        notes=tuple(notes),
    )


@contextmanager
def also_checking_posttest(
    source: "TableSource | None", options: TestOptions, spelling: Spelling
) -> Iterator[None]:
    """Wrap the reading of a log. If it has a fault, report any in the post-test with it."""
    try:
        yield
    except DataError as of_log:
        try:
            if source is not None:
                _check_alone(source, options, spelling)
        except DataError as of_test:
            raise DataError(f"{of_log}\nAlso: {of_test}") from None
        raise


def _check_alone(source: TableSource, options: TestOptions, spelling: Spelling) -> None:
    """Raise for the faults that can be found without the log: a bad file, or conflicting scores."""
    columns = options.columns or {}
    table = _opened(source, columns, spelling)
    try:
        marks = read_marks(table, None, {}, columns, None, options.groups).frame.drop_nulls(
            "points"
        )
    except DataError:
        return  # the fault may be in a column that matches no concept, and so is never read
    shares = marks.with_columns(share=pl.col("points") / pl.col("out_of").fill_null(1), weight=1)
    _resolve_repeats(shares, table.name, options.conflicts)


def _opened(source: TableSource, columns: Mapping[str, str | None], spelling: Spelling) -> Table:
    return open_table(source, expected_headers(ROLES, columns), spelling)


def _renamings(marks: Marks, mapping: NameMap) -> Iterator[str]:
    told = set(map(str, mapping))
    guessed = [
        f"{name!r} as {found[0]!r}"
        for name, found in marks.concepts.items()
        if name not in told and found != (name,)
    ]
    if guessed:
        more = f" and {len(guessed) - 3} more" if len(guessed) > 3 else ""
        yield f"Matched by likeness to the log's skills: {', '.join(guessed[:3])}{more}."


def _moment(given: date | str | None, spelling: Spelling) -> datetime | None:
    if given is None:
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip())
    except ValueError:
        raise InputError(
            f"The test's date is {given!r}. Write it as 2026-03-22 or 2026-03-22T14:05:00Z."
        ) from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(spelling.time_zone) if spelling.time_zone else UTC)
    return moment.astimezone(UTC)


def _dated(marks: pl.DataFrame, given: datetime | None, notes: list[str]) -> pl.DataFrame:
    """Date each undated mark with the given date, or else with the test's earliest date.

    The earliest date is the cautious choice: it counts the least practice as coming first.
    """
    at = pl.col("at")
    marks = marks.with_columns(at.fill_null(at.min().over("learner")))
    if given is None and 0 < (undated := marks["at"].null_count()) < marks.height:
        notes.append(f"The test's earliest date was used for {counted(undated, 'undated score')}.")
    return marks.with_columns(at.fill_null(pl.lit(given, TIME)).fill_null(at.min()))


def _scaled(marks: pl.DataFrame, log: Log, notes: list[str]) -> tuple[pl.DataFrame, bool]:
    """Add each mark's weight, and its share of full marks (or its points, if those are unknown)."""
    # A total beside scores by concept has a scale of its own, and so has a row of sums.
    main = pl.col("name").is_not_null() == bool(marks["name"].count())
    open_ended = marks.filter(
        main, pl.col("out_of").is_null(), pl.col("learner").is_in(log.learners)
    )
    top = max(open_ended["points"].top_k(1), default=0.0)
    known = top <= 1
    if not known:
        notes.append(
            f"Scores go up to {top:g} and full marks are not stated, so over-prediction cannot be "
            f"worked out. State them, as in {option('max_score', ceil(top))}."
        )
    out_of = pl.col("out_of").fill_null(1.0)
    return marks.with_columns(share=pl.col("points") / out_of, weight=out_of), known


def _resolve_repeats(
    marks: pl.DataFrame, name: str, conflicts: Conflicts | None
) -> tuple[pl.DataFrame, tuple[str, ...], int]:
    """One row for each mark, the learners with conflicting ones, and the count of exact repeats."""
    share, at = pl.col("share"), pl.col("at")
    chosen = {
        "first": (share.first(), at.first()),
        "last": (share.last(), at.last()),
        "mean": (share.mean(), at.min()),
    }.get(str(conflicts), (share.first(), at.min()))
    grouped = (
        marks.sort("at", maintain_order=True)
        .group_by(_MARK)
        .agg(*chosen, pl.col("weight").max(), rows=pl.len(), differs=share.min() != share.max())
        .sort(_MARK)
    )
    conflicting = tuple(grouped.filter("differs")["learner"].unique().sort())
    if conflicting and conflicts is None:
        most = len(conflicting) > max(marks["learner"].n_unique() / 2, 1)
        doubt = " So many suggests that it holds two tests: remove any pre-test's rows." * most
        raise DataError(
            f"{name} has conflicting scores for {counted(len(conflicting), 'learner')}: "
            f"{listed(conflicting, _MOST_IDS)}. Fix the file, or say how to treat them with "
            f"{option('conflicts', 'drop')}, mean, first or last.{doubt}"
        )
    theirs = pl.col("learner").is_in(conflicting)
    repeated = grouped.filter(~theirs).select((pl.col("rows") - 1).sum()).item()
    return grouped.filter(~theirs) if conflicts == "drop" else grouped, conflicting, repeated
