"""Tables with a learner, a concept and an outcome in each row, and whatever else they have."""

import polars as pl

from graspkit.analysis.logs.draft import (
    NO_CONCEPT,
    NO_LEARNER,
    NO_OUTCOME,
    Draft,
    highest_level,
    level,
)
from graspkit.analysis.logs.formats.columns import (
    counts,
    ids,
    load,
    outcomes,
    stated_levels,
    timing,
)
from graspkit.analysis.logs.formats.uniting import unite_by_agreement, unite_by_order_id
from graspkit.analysis.logs.log import Log, LogFormat
from graspkit.analysis.logs.roles import NAMES, Meaning, column_option
from graspkit.analysis.logs.tags import Tags
from graspkit.errors import DataError
from graspkit.events.assistance import Assistance
from graspkit.tables.cells import Cells
from graspkit.tables.table import Table, folded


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
    unite_by_agreement(draft)
    if draft.having("opportunity"):
        _sum_by_key(draft)
    elif draft.having("attempt"):
        _sum_by_number(draft, roles["attempt"], chosen="attempt" in meaning.columns)
    elif "attempts" not in meaning.columns and _attempts_run_up(draft):
        draft.add(attempt=pl.col("attempts"))
        _sum_by_number(draft, roles["attempts"], chosen=True)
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


def _sum_by_key(draft: Draft) -> None:
    if not draft.having("assistance"):
        draft.add(assistance=level(Assistance.UNKNOWN))
    draft.sum_tries(["learner", "tag", *draft.having("problem", "step"), "opportunity"])


def _attempts_run_up(draft: Draft) -> bool:
    """Whether `attempts` is the count so far: each above 1 follows a wrong try with one fewer."""
    if len(draft.having("attempts", "problem")) < 2:
        return False
    step = ["learner", "tag", *draft.having("problem", "step")]
    attempts = pl.col("attempts")
    follows = (attempts == attempts.shift() + 1) & ~pl.col("correct").shift()
    fits = ((attempts <= 1) | follows.over(step).fill_null(False)).all()
    # The opening nearly always settles it, and quickly.
    parts = (draft.rows.head(1000), draft.rows)
    return draft.test(attempts > 1).any() and all(rows.select(fits).item() for rows in parts)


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
