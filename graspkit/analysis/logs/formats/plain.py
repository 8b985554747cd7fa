"""Tables with a learner, a concept and an outcome in each row, and whatever else they have."""

import polars as pl

from graspkit.analysis.logs.cells import Cells
from graspkit.analysis.logs.draft import (
    NO_CONCEPT,
    NO_LEARNER,
    NO_OUTCOME,
    Draft,
    highest_level,
    level,
    same_as_previous,
)
from graspkit.analysis.logs.formats.columns import (
    counts,
    ids,
    load,
    outcomes,
    stated_levels,
    timing,
)
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.roles import NAMES, Meaning, column_option
from graspkit.analysis.logs.table import Table, folded
from graspkit.analysis.logs.tags import Tags
from graspkit.errors import DataError
from graspkit.mastery.evidence import Assistance

# Without a problem to go by, this many rows must agree before chance is ruled out.
_ENOUGH_TO_UNITE = 20


def read_plain(table: Table, meaning: Meaning) -> Log:
    roles = meaning.assign(table, NAMES)
    draft = _draft(table, roles, meaning)
    draft.drop_blank(learner=NO_LEARNER, tag=NO_CONCEPT)
    _read_help(draft)
    draft.drop_blank(correct=NO_OUTCOME)
    if draft.having("rank") and "time" not in meaning.columns:
        _check_not_durations(draft, roles["time"])
    draft.sort(*draft.having("at", "rank", "order"))
    if folded(roles.get("order", "")) == "orderid":
        unite_by_order_id(draft)
    _unite_rows_per_concept(draft)
    if draft.having("opportunity"):
        _sum_by_key(draft)
    elif draft.having("attempt"):
        _sum_by_number(draft, roles["attempt"], chosen="attempt" in meaning.columns)
    return draft.finish(LogFormat.PLAIN, roles, table.frame)


def _draft(table: Table, roles: dict[str, str], meaning: Meaning) -> Draft:
    date_only = folded(roles.get("time", "")) == "date" and "time" not in meaning.columns
    clock = table.find("time") if date_only else None
    cells = load(table, roles, [clock] if clock else [])
    tags = Tags(meaning)
    columns = ids(cells, roles) | {"tag": tags.read(cells, roles["concept"])}
    cells.in_use = columns["learner"].is_not_null() & columns["tag"].is_not_null()
    columns["correct"] = outcomes(cells, roles["correct"], meaning)
    if "order" in roles and "order" not in meaning.columns and not cells.is_numeric(roles["order"]):
        del roles["order"]  # a log id such as a UUID gives no order
    for role, column in roles.items():
        try:
            columns |= _optional(cells, role, column, clock)
        except DataError as error:
            ignore = column_option(role, "")
            raise DataError(f"{error} Or ignore that column with {ignore}.") from None
    return Draft(table.name, columns, tags, cells.placer())


def _optional(cells: Cells, role: str, column: str, clock: str | None) -> dict[str, pl.Series]:
    match role:
        case "time":
            has_clock = clock is not None and cells.names(clock).str.contains(":").any()
            return timing(cells, cells.when(column, clock if has_clock else None))
        case "order":
            return {role: cells.when(column)}
        case "hints" | "attempts" | "attempt":
            return {role: counts(cells, column)}
        case "assistance":
            return {"stated": stated_levels(cells, column)}
        case "opportunity":
            return {role: cells.ids(column)}
    return {}


def _read_help(draft: Draft) -> None:
    """The level is the highest that any column shows, and unknown where all are blank."""
    shown = []
    if draft.having("stated"):
        draft.drop(pl.col("stated") == Assistance.SYSTEM.value, "a skipped step")
        shown.append(pl.col("stated"))
    for column, least, used in (("hints", 1, Assistance.HINT), ("attempts", 2, Assistance.RETRY)):
        if draft.having(column):
            helped = pl.col(column) >= least
            found = pl.when(helped).then(level(used)).when(~helped).then(level(Assistance.NONE))
            shown.append(found)
    if shown:
        draft.add(assistance=highest_level(*shown).fill_null(level(Assistance.UNKNOWN)))


def _check_not_durations(draft: Draft, column: str) -> None:
    if folded(column) == "time" and not draft.in_order("rank"):
        raise DataError(
            f"{draft.name}: the numbers in the column {column!r} may say when each answer came, or "
            f"how long it took. Sort by them with {column_option('time', column)}, or ignore "
            f"them with {column_option('time', '')}."
        )


def unite_by_order_id(draft: Draft) -> None:
    """ASSISTments, and so pyBKT, give an answer one `order_id`, and a row for each skill."""
    orders = draft.rows["order"].n_unique()
    if orders == draft.rows.height:
        return
    if draft.rows.select("learner", "order").n_unique() > orders:
        return  # learners share these numbers, so they only count
    key = ["learner", *draft.having("problem", "step", "at", "attempt"), "correct", "order"]
    draft.drop_repeats([*key, "tag"], among=pl.col("order").is_not_null())
    draft.unite(key)


def _unite_rows_per_concept(draft: Draft) -> None:
    """Unite neighbours that differ only in their concept, if no such rows differ in outcome.

    They are one answer, and left apart, the first would give away the outcome of the others.
    """
    if not draft.having("problem", "at"):
        return
    key = draft.having("learner", "problem", "step", "at", "rank", "attempt", "opportunity")
    known = pl.col(draft.having("problem", "at")[0]).is_not_null()
    continues = draft.test(known & same_as_previous(*key) & ~same_as_previous("tag"))
    if continues.sum() < (1 if draft.having("problem") else _ENOUGH_TO_UNITE):
        return
    if (draft.test(same_as_previous(*draft.having("correct", "assistance"))) | ~continues).all():
        draft.add(run=pl.lit(~continues).cum_sum())
        # A concept that comes again starts the next answer.
        draft.add(turn=pl.col("row").cum_count().over("run", "tag"))
        draft.unite(["run", "turn"])


def _sum_by_key(draft: Draft) -> None:
    if not draft.having("assistance"):
        draft.add(assistance=level(Assistance.UNKNOWN))
    draft.sum_tries(["learner", "tag", *draft.having("problem", "step"), "opportunity"])


def _sum_by_number(draft: Draft, column: str, chosen: bool) -> None:
    """Sum rows whose `attempt` counts the tries at one step, from 1."""
    step = ["learner", "tag", *draft.having("problem", "step")]
    attempt = pl.col("attempt").cast(pl.Int32)
    first = 0 if draft.rows["attempt"].min() == 0 else 1
    later = attempt > first
    if not chosen:
        follows = attempt == attempt.shift().over(step) + 1
        if not draft.having("problem"):
            follows &= ~pl.col("correct").shift().over(step)
        if draft.test(later & ~follows.fill_null(False)).any():
            rises = draft.rows.select(attempt.diff().over("learner", "tag") > 0).to_series()
            if rises.any() and rises.all():
                return  # it only numbers each learner's rows
            raise DataError(
                f"{draft.name}: the column {column!r} does not count each step's tries from 1. If "
                f"it is how many a row took, give {column_option('attempts', column)}; if it is "
                f"which try a row is, give attempt={column}; to ignore it, give attempt=."
            )
    used = pl.col("assistance") if draft.having("assistance") else level(Assistance.UNKNOWN)
    draft.add(
        assistance=highest_level(used, pl.when(later).then(level(Assistance.RETRY))),
        turn=(~later.fill_null(False)).cum_sum().over(step),
    )
    draft.sum_tries([*step, "turn"])
