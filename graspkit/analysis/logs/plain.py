"""Tables with a learner, a concept and an outcome in each row, and whatever else they have."""

import polars as pl

from graspkit.analysis.logs.answer_rows import join_answer_rows
from graspkit.analysis.logs.columns import (
    HELP_COUNTS,
    NAMES,
    load_cells,
    load_tries,
    name_columns,
)
from graspkit.analysis.logs.doubts import (
    refuse_durations,
    refuse_unstated_first_try,
    refuse_unused_help,
    unused_time,
)
from graspkit.analysis.logs.leaks import refuse_leaks
from graspkit.analysis.logs.log import CorrectMeans, Log, LogFormat
from graspkit.analysis.logs.options import Options
from graspkit.analysis.logs.tries import (
    NO_CONCEPT,
    NO_LEARNER,
    NO_OUTCOME,
    SKIPPED,
    Tries,
    highest_level,
    level,
    same_as_previous,
)
from graspkit.core import Assistance
from graspkit.errors import DataError
from graspkit.tables import Roles, Table, column_option, folded

# The usual gap between a learner's rows, if the numbers in a `timestamp` column are seconds.
_SECONDS_APART = (2, 600)
_CORRECT: pl.Expr = pl.col("correct")


def read_plain(table: Table, options: Options) -> Log:
    roles = name_columns(table, NAMES, options)
    refuse_unused_help(table, roles, options)
    if time := unused_time(table, roles, options):
        roles["time"] = time
    tries = _load(table, roles, options)
    refuse_durations(tries, roles, options)
    first_try = "first" in folded(roles["correct"])
    usual = CorrectMeans.FIRST_TRY if first_try else CorrectMeans.LAST_TRY
    read_rows(tries, roles, options, usual)
    if tries.having("opportunity"):
        tries.sum_tries([*_step(tries), "opportunity"])
    elif tries.having("attempt"):
        _sum_by_number(tries, roles["attempt"], chosen="attempt" in options.columns)
    elif "attempts" not in options.columns and tries.correct_means is CorrectMeans.LAST_TRY:
        _sum_by_running_count(tries)
    if not (first_try or options.correct_means):
        refuse_unstated_first_try(tries, roles)
    if not options.separate_rows:
        refuse_leaks(tries)
    if tries.having("numeric_time") and folded(roles["time"]) in ("timestamp", "ts"):
        _keep_seconds(tries)
    return tries.to_log(LogFormat.PLAIN, roles)


def _load(table: Table, roles: Roles, options: Options) -> Tries:
    date_only = folded(roles.get("time", "")) == "date" and "time" not in options.columns
    clock = table.find("time") if date_only else None
    cells = load_cells(table, roles, [clock] if clock else [])
    if clock and not cells.names(clock).str.contains(":").any():
        clock = None
    if "order" in roles and "order" not in options.columns and not cells.is_numeric(roles["order"]):
        del roles["order"]  # a log id such as a UUID gives no order
    return load_tries(cells, roles, options, time=lambda: cells.when(roles["time"], clock))


def read_rows(tries: Tries, roles: Roles, options: Options, usual: CorrectMeans) -> None:
    """Reduce the rows to one for each try, in order, each with its level of help.

    `usual` says which try the outcome belongs to, unless the caller chose `correct_means`.
    """
    tries.correct_means = CorrectMeans(options.correct_means or usual)
    tries.drop_blank(learner=NO_LEARNER, tag=NO_CONCEPT)
    if tries.having("stated"):
        tries.drop(pl.col("stated") == Assistance.SYSTEM.value, SKIPPED)
    tries.drop_blank(correct=NO_OUTCOME)
    if tries.having("stated", *HELP_COUNTS):
        _read_help(tries)
    tries.sort("at", "numeric_time", "order")
    if not options.separate_rows:
        join_answer_rows(tries, roles, chosen="opportunity" in options.columns)


def _read_help(tries: Tries) -> None:
    """Give each row the highest level of help that any column shows, or else `unknown`."""
    first_try = tries.correct_means is CorrectMeans.FIRST_TRY
    retried = tries.counts("attempts") > 1
    missed_first = (tries.counts("retries") > 0) | (tries.counts("first_try") == 0)
    shown = {
        Assistance.RETRY: retried & ~_CORRECT if first_try else retried | (missed_first & _CORRECT),
        Assistance.HINT: tries.counts("hints") > 0,
        Assistance.ANSWER: tries.counts("answer_shown") > 0,
    }
    levels: list[pl.Expr] = [pl.when(used).then(level(name)) for name, used in shown.items()]
    counts = (tries.counts(name) for name in HELP_COUNTS if name != "answer_shown")
    counted = pl.any_horizontal(count.is_not_null() for count in counts)
    levels += [pl.when(counted).then(level(Assistance.NONE)), *map(pl.col, tries.having("stated"))]
    tries.add(assistance=highest_level(*levels).fill_null(level(Assistance.UNKNOWN)))
    if first_try:
        # The end is not recorded, but a learner who takes help goes on until the answer is right.
        tries.add(correct=_CORRECT | (pl.col("assistance") >= Assistance.RETRY.value))


def _step(tries: Tries) -> list[str]:
    return ["learner", "tag", *tries.having("problem", "step")]


def _sum_by_number(tries: Tries, column: str, chosen: bool) -> None:
    """Join the tries of each step, in a log whose `attempt` column numbers them."""
    step, attempt = _step(tries), pl.col("attempt").cast(pl.Int32)
    first = 0 if tries.rows["attempt"].min() == 0 else 1
    tries.order_ties(step)
    follows = attempt > attempt.shift()
    if not tries.having("problem"):
        follows &= ~_CORRECT.shift()
    if not chosen and tries.holds((attempt > first) & ~follows.over(step).fill_null(False)).any():
        rises = tries.rows.select(attempt.diff().over("learner", "tag") > 0).to_series()
        if rises.any() and rises.all():
            return  # it only numbers each learner's rows
        raise DataError(
            f"{tries.table.name}: the column {column!r} does not count each step's tries from 1. "
            f"If it is how many a row took, give {column_option('attempts', column)}. If it is "
            f"which try a row is, give {column_option('attempt', column)}. To ignore it, give "
            f"{column_option('attempt', None)}."
        )
    retry = pl.when(attempt > first).then(level(Assistance.RETRY))
    tries.add(assistance=highest_level(pl.col("assistance"), retry))
    tries.sum_numbered(step, first)


def _sum_by_running_count(tries: Tries) -> None:
    """Join the tries of a problem where `attempts` is a running count, and not a total.

    It is a running count for a learner if most of their counts above 1 come straight after a wrong
    try at the same problem that has a lower count.
    """
    if not (tries.having("problem") and tries.varies("attempts")):
        return
    step, attempts = _step(tries), pl.col("attempts")
    problem = pl.col("problem").to_physical().cast(pl.UInt64) * 2**32
    again = ~(problem + pl.col("learner").to_physical()).is_first_distinct()
    retries = tries.rows.select("learner", again=again).filter(tries.holds(attempts > 1))
    if not (retries.group_by("learner").mean()["again"] > 0.5).any():
        return  # which is quicker to tell
    tries.add(follows=((attempts > attempts.shift()) & ~_CORRECT.shift()).over(step))
    follows = pl.col("follows").fill_null(False)
    tries.add(follows=follows & (2 * follows.sum() > (attempts > 1).sum()).over("learner"))
    for hints in map(pl.col, tries.having("hints")):  # so far, too
        before = hints.shift().over(step)
        tries.add(hints=pl.when(follows & (hints >= before)).then(hints - before).otherwise(hints))
    tries.add(turn=(~follows).cum_sum().over(step))
    tries.sum_tries([*step, "turn"])


def _keep_seconds(tries: Tries) -> None:
    """Keep times that count seconds from the start of a study. They give gaps, but no dates."""
    gap = pl.col("numeric_time").diff().filter(same_as_previous("learner"))
    if tries.rows.select(gap.median().is_between(*_SECONDS_APART)).item():
        tries.add(seconds=pl.col("numeric_time"))
