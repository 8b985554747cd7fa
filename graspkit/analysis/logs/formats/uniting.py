"""Finds answers that were written as a row for each concept.

Left apart, the first of those rows would give away the outcome of the others.
"""

import polars as pl

from graspkit.analysis.logs.draft import Draft, same_as_previous

# Rows are parts of one answer if they differ in outcome at most this often, relative to chance.
_SHARE_OF_CHANCE = 0.1
# Without a problem to go by, chance must have been enough for this many to differ.
_ENOUGH_BY_CHANCE = 5
_SAMPLED_RUNS = 1000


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


def unite_by_agreement(draft: Draft) -> None:
    """Unite sorted rows that differ only in their concept, unless their outcomes show steps."""
    mark = _mark(draft)
    if mark is None:
        return
    known = pl.col("problem" if draft.having("problem") else mark).is_not_null()
    in_run = known & known.shift() & same_as_previous("learner", mark)
    asked = draft.having("problem", "step", "attempt", "opportunity")
    suspect = draft.test(in_run & same_as_previous(mark, *asked) & ~same_as_previous("tag"))
    if not suspect.any():
        return
    draft.add(run=(~in_run.fill_null(False)).cum_sum())
    # A concept that comes again starts the next answer.
    turn = pl.col("row").cum_count().over("run", *asked, "tag")
    answer, outcome = ["run", *asked, "turn"], draft.having("correct", "assistance")

    runs = draft.rows["run"].filter(suspect)
    runs = runs.gather_every(len(runs) // _SAMPLED_RUNS + 1)
    sample = draft.rows.filter(pl.col("run").is_in(runs.implode())).with_columns(turn=turn)
    answers = sample.n_unique(answer)
    differing = sample.n_unique([*outcome, *answer]) - answers
    right = int(draft.rows["correct"].sum()) / draft.rows.height
    by_chance = (sample.height - answers) * 2 * right * (1 - right)
    telling = draft.having("problem") or by_chance >= _ENOUGH_BY_CHANCE
    if telling and differing <= _SHARE_OF_CHANCE * by_chance:
        draft.add(turn=turn)
        draft.unite([*outcome, *answer])


def _mark(draft: Draft) -> str | None:
    """The column that best tells one of a learner's answers from the next."""
    for column in draft.having("at", "rank", "problem", "opportunity", "order"):
        values = draft.rows[column].to_physical()
        if column == "problem" or values.min() != values.max():
            return column
    return None
