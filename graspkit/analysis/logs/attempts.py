"""The tutor's rules for its own events, applied to a whole log at once.

`graspkit.events.opportunities` defines them for one learner. They are used here for events and
for the xAPI statements that stand for events. A property test holds the two equal.
"""

import polars as pl

from graspkit.analysis.logs.tries import Tries, highest_level

CARRIED_HELP = "help, which counts through its answer"


def attempt_keys(task: pl.Expr) -> pl.Expr:
    """`attempt_key` for a column of task ids."""
    first = task.str.splitn(".", 2).struct[0]
    return pl.when(first.str.contains("-", literal=True)).then(first).otherwise(task)


def check_questions(tries: Tries) -> None:
    """Refuse a stated difficulty or guess that the tutor would have refused."""
    tries.refuse(~pl.col("difficulty").is_between(1, 5), "has a difficulty outside 1 to 5.")
    tries.refuse(
        ~pl.col("guess").is_between(0, 1, closed="left"),
        "has a guess that is below 0, or is 1 or more.",
    )


def take_out_help(tries: Tries, is_help: pl.Expr, *, attempt: str, level: str) -> None:
    """Add late help to the answers that it belongs to, and then drop the rows of help.

    An answer is stored with the help that had arrived by then. Help that arrived after an answer,
    but is dated before it, is added here.
    """
    if not tries.holds(is_help).any():
        return
    rows = tries.rows
    if tries.varies("stored"):  # a record store may list statements in any order
        rows = rows.sort("stored", maintain_order=True)
    rows = rows.select(
        "row",
        "learner",
        "at",
        "at_given",
        "arrived_at",
        attempt,
        level,
        is_help=is_help.fill_null(False),
    ).with_row_index("place")
    dated_help, answers = rows.filter("is_help", "at_given"), rows.filter(~pl.col("is_help"))
    # A store lists events as they arrived, which holds even if workers' clocks differ. But
    # `Tutor.events` lists them by time, and then only `arrived_at` shows which came later.
    is_listed_later = pl.col("place_of_help") > pl.col("place")
    arrived_later = is_listed_later | (pl.col("arrived_at_of_help") > pl.col("arrived_at"))
    late = answers.join(dated_help, on=["learner", attempt], suffix="_of_help").filter(
        arrived_later, pl.col("at_of_help") < pl.col("at")
    )
    if late.height:
        both = pl.col(level), pl.col(f"{level}_of_help")
        most = late.group_by("row").agg(each.to_physical().max() for each in both)
        raised = most.select("row", highest_level(*both).cast(rows[level].dtype).alias(level))
        tries.rows = tries.rows.update(raised, on="row")
    tries.drop(is_help, CARRIED_HELP)
