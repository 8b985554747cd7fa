"""Joins the rows of an answer that was written once for each concept, or simply twice.

If such rows stayed apart, the first would give the outcome of the others away to a model. Rows are
joined only by an exact key. `leaks.py` then refuses a log in which some seem to be left.
"""

import numpy as np
import polars as pl

from graspkit.analysis.logs.tries import Tries, same_as_previous
from graspkit.tables import Roles, folded
from graspkit.tables.table import as_text

# A program that writes an answer's rows one after another takes less than this, in seconds.
_ONE_MOMENT = 0.5
# Without a problem, a quiz's rows may share a time and all be right. So such rows are joined only
# if this many are right, and this many wrong.
_FEWEST_OF_EACH = 10


def join_answer_rows(tries: Tries, roles: Roles, chosen: bool) -> None:
    """Join the rows of each answer, and drop exact copies.

    `tries` must be sorted. `chosen` says whether the caller named the `opportunity` column.
    """
    if folded(roles.get("order", "")) in ("orderid", "problemlogid"):
        _join_by_order_id(tries)
    _drop_copies(tries)
    if _one_tag_a_problem(tries):
        return
    if tries.having("opportunity"):
        _join(tries, "opportunity", always=chosen)
    if tries.varies("at") or tries.varies("numeric_time"):
        tries.add(
            moment=(tries.seconds_since_previous().abs() >= _ONE_MOMENT).fill_null(True).cum_sum()
        )
        _join(tries, "moment")
    elif tries.having("problem"):
        _join(tries, "problem")
    if tries.varies("order"):
        _join(tries, "order")


def _join(tries: Tries, column: str, *, always: bool = False) -> None:
    """Join a learner's rows that share this column's value, their problem and their outcome.

    Unless `always`, nothing is joined if any rows with one key differ in outcome. That shows that
    they are separate answers, such as the steps of a problem.
    """
    asked = [*dict.fromkeys(["learner", *tries.having("problem", "step", "attempt"), column])]
    if not tries.holds(pl.struct(asked).is_duplicated()).any():
        return
    has_key = pl.all_horizontal(pl.col({column, *tries.having("problem")}).is_not_null())
    # When a concept comes again, the next answer has begun.
    tries.add(turn=pl.when(has_key).then(pl.col("row").cum_count().over(*asked, "tag")))
    keyed, answer = tries.rows.drop_nulls("turn"), [*asked, "turn"]
    with_outcome, answers = ["correct", "assistance", *answer], keyed.n_unique(answer)
    outcomes = keyed.filter(pl.struct(answer).is_duplicated())["correct"]
    is_enough = tries.having("problem") or min(outcomes.sum(), (~outcomes).sum()) >= _FEWEST_OF_EACH
    if always or (is_enough and keyed.n_unique(with_outcome) == answers):
        tries.join_concepts(with_outcome)


def _join_by_order_id(tries: Tries) -> None:
    """ASSISTments, and so pyBKT, give an answer one `order_id`, and a row for each skill."""
    orders = tries.rows["order"].n_unique()
    # If two learners have the same number, it is a counter of rows and not the id of an answer.
    if orders < tries.rows.height and tries.rows.n_unique(["learner", "order"]) == orders:
        key = ["learner", *tries.having("problem", "step", "at", "attempt"), "correct", "order"]
        tries.drop_repeats(["tag", *key])
        tries.join_concepts(key)


def _drop_copies(tries: Tries) -> None:
    """Drop a row that repeats another in its problem, its time and every other named column."""
    if not (tries.having("problem") and tries.varies("at")):
        return
    if not tries.holds(same_as_previous("learner", "at")).any():
        return
    key = pl.struct("learner", "at", "problem", "tag", "correct")
    if _has_seconds(tries) and tries.holds(key.is_duplicated()).any():
        table = tries.table
        named = [name for name, written in zip(table.columns, table.header, strict=True) if written]
        hashes = pl.concat(
            pl.DataFrame({column.name: as_text(column) for column in rows}).hash_rows()
            for rows, _ in table.blocks(named)
        )
        tries.add(content=pl.lit(hashes).gather(pl.col("row")))
        tries.drop_repeats(["learner", "at", "content"])


def _has_seconds(tries: Tries) -> bool:
    """Whether the log has times that are exact to the second."""
    return tries.varies("at") and (tries.rows["at"].to_physical() % 60_000_000 != 0).any()


def _one_tag_a_problem(tries: Tries) -> bool:
    """Whether all rows of a problem have the same concepts. If so, there is nothing to join."""
    if not tries.having("problem"):
        return False
    problem = tries.rows["problem"].to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    tag = tries.rows["tag"].to_numpy()
    tag_of = np.zeros(problem.max(initial=0) + 2, tag.dtype)
    tag_of[problem] = tag
    return bool((tag_of[problem] == tag).all())
