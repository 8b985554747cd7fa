"""Finds answers that were written on several rows: one for each concept, or the same row again.

Left apart, the first of those rows would give away the outcome of the others. What marks them is
that their outcomes agree, so that is what is tested, here, for every table.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain
from math import gcd, sqrt
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graspkit.analysis.logs.tries import Tries, same_as_previous
from graspkit.errors import DataError
from graspkit.tables import column_option, folded
from graspkit.tables.table import as_text

# Rows are parts of one answer if they differ in outcome at most this often, relative to chance.
_SHARE_OF_CHANCE = 0.1
# Unless the tie is a close one, chance must have been enough for this many to differ.
_ENOUGH_BY_CHANCE = 5
_SAMPLED_ROWS = 5000
# Learning and streaks make an outcome correlate with the one before, but little more than with
# earlier ones. These are the most that it may exceed its correlation with the one `_EARLIER` back.
_EARLIER = 4
_MOST_EXCESS_IN_A_CONCEPT, _MOST_EXCESS_ACROSS_CONCEPTS = 0.6, 0.4
# Without problems or exact times, a few copied rows show best against the outcome two back.
_MOST_EXCESS_OVER_TWO_BACK = 0.15
_STANDARD_ERRORS = 3.5
# Real logs have at most 0.3% of their wrong answers in runs this long on one concept.
_LONG_RUN, _MOST_IN_LONG_RUNS = 40, 0.05

_Rows = NDArray[np.intp]


class _Tie(NamedTuple):
    """What the rows of one answer may have in common, besides their problem and step."""

    continues: pl.Expr  # whether a row is in the same run as the row before
    close: bool = False  # so close that even one pair of rows which agree is taken for one answer
    key: Sequence[str] = ()


def join_answer_rows(tries: Tries, roles: dict[str, str], chosen: bool) -> None:
    """`tries` are sorted. `chosen` is whether the caller named the `opportunity` column."""
    if folded(roles.get("order", "")) in ("orderid", "problemlogid"):
        _join_by_order_id(tries)
    _drop_copies(tries)
    for tie in _ties(tries, chosen):
        if _one_tag_a_problem(tries):
            break
        _join_if_outcomes_agree(tries, tie)


def _join_by_order_id(tries: Tries) -> None:
    """ASSISTments, and so pyBKT, give an answer one `order_id`, and a row for each skill."""
    orders = tries.rows["order"].n_unique()
    # Numbers that learners share only count their rows.
    if orders < tries.rows.height and tries.rows.n_unique(["learner", "order"]) == orders:
        key = ["learner", *tries.having("problem", "step", "at", "attempt"), "correct", "order"]
        tries.drop_repeats(["tag", *key])
        tries.join_concepts(key)


def _drop_copies(tries: Tries) -> None:
    """A row counts once if another has the same problem, second and every other named cell."""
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
    """Whether there are times, and finer ones than days or minutes."""
    return tries.varies("at") and (tries.rows["at"].to_physical() % 60_000_000 != 0).any()


def _one_tag_a_problem(tries: Tries) -> bool:
    """Then nothing is left to join. This is the usual case, and quick to tell."""
    if not tries.having("problem"):
        return False
    problem = tries.rows["problem"].to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    tag = tries.rows["tag"].to_numpy()
    tag_of = np.zeros(problem.max(initial=0) + 2, tag.dtype)
    tag_of[problem] = tag
    return bool((tag_of[problem] == tag).all())


def _ties(tries: Tries, chosen: bool) -> Iterator[_Tie]:
    learner, has_problem = same_as_previous("learner"), bool(tries.having("problem"))
    timed = tries.varies("at") or tries.varies("numeric_time")
    if tries.having("opportunity"):
        yield _Tie(learner, chosen, ["opportunity"])
    if timed:
        yield _Tie(learner & (_seconds_since_previous(tries) < 0.5), has_problem)
    if tries.varies("order"):
        yield _Tie(learner & (pl.col("order").diff() == 0))
    if has_problem:
        yield _Tie(same_as_previous("learner", "problem"), not timed)
        yield _Tie(learner)  # as in a file that is sorted by concept


def _seconds_since_previous(tries: Tries) -> pl.Expr:
    if tries.varies("at"):
        return pl.col("at").to_physical().diff() / 1e6
    return pl.col("numeric_time").diff() if tries.varies("numeric_time") else pl.lit(0)


def _join_if_outcomes_agree(tries: Tries, tie: _Tie) -> None:
    if not tries.holds(tie.continues & ~same_as_previous("tag")).any():
        return
    continues = tie.continues.fill_null(False)
    for name in [*tries.having("problem"), *tie.key]:
        continues &= pl.col(name).is_not_null() & pl.col(name).shift().is_not_null()
    tries.add(run=(~continues).cum_sum())
    asked = ["run", *tries.having("problem", "step", "attempt"), *tie.key]
    # A concept that comes again starts the next answer.
    turn = pl.col("row").cum_count().over(*asked, "tag")
    answer, outcome = [*asked, "turn"], ["correct", "assistance"]

    in_a_run = same_as_previous("run") | (pl.col("run") == pl.col("run").shift(-1))
    sample = tries.rows.filter(in_a_run).head(_SAMPLED_ROWS).with_columns(turn=turn)
    answers = sample.n_unique(answer)
    differing = sample.n_unique([*outcome, *answer]) - answers
    right = int(tries.rows["correct"].sum()) / tries.rows.height
    by_chance = (sample.height - answers) * 2 * right * (1 - right)
    telling = sample.height > answers and (tie.close or by_chance >= _ENOUGH_BY_CHANCE)
    if telling and differing <= _SHARE_OF_CHANCE * by_chance:
        again = tries.rows.n_unique([*asked, "tag"]) < tries.rows.height
        tries.add(turn=turn if again else pl.lit(1))
        tries.join_concepts([*outcome, *answer])


def refuse_leaks(tries: Tries) -> None:
    """Refuse if rows that nothing tells apart agree more than separate answers do."""
    if _sign_of_leak(tries) and (sign := _sign_of_leak(_each_history_once(tries))):
        raise DataError(
            f"{tries.table.name}: {sign}. One answer may be on several rows, which would give its "
            "outcome away to a model. Write each answer once, with its concepts joined by ~~, or "
            f"name a column that its rows share, as in {column_option('opportunity', 'NAME')}. If "
            "each row is an answer, give --separate-rows (separate_rows=True in Python)."
        )


def _each_history_once(tries: Tries) -> Tries:
    """Learners who all answered alike are no more evidence than one of them."""
    learners = tries.rows.group_by("learner").agg("tag", "correct").sort("learner")
    distinct = learners.unique(["tag", "correct"], keep="first")["learner"]
    once = copy(tries)
    once.rows = tries.rows.filter(pl.col("learner").is_in(distinct.implode()))
    return once


def _sign_of_leak(tries: Tries) -> str | None:
    marked = bool(tries.having("problem")) or tries.varies("at")
    correct, tag = tries.rows["correct"].to_numpy(), tries.rows["tag"].to_numpy()
    for rows in chain(
        _often_agreeing(tries, correct, tag, marked), _always_agreeing(tries, correct)
    ):
        agreeing = rows[correct[rows] == correct[rows - 1]]
        example = tries.place(tries.rows["row"][int(agreeing[0])])
        return (
            f"of {len(rows):,} rows like {example}, {len(agreeing):,} have the outcome of the row "
            "before"
        )
    return None if marked else _repeated_runs(tries)


def _with_earlier_rows(tries: Tries, condition: pl.Expr) -> _Rows:
    """The rows that meet a condition, and have enough of their learner's before them."""
    learner = pl.col("learner").to_physical()
    return np.flatnonzero(tries.holds(condition & (learner == learner.shift(_EARLIER))).to_numpy())


def _often_agreeing(
    tries: Tries, correct: NDArray[np.bool_], tag: NDArray[np.uint32], marked: bool
) -> Iterator[_Rows]:
    """Sets of rows that nothing parts from the row before, and that have its outcome too often."""

    def exceeds(rows: _Rows, back: int, most: float) -> bool:
        if len(rows) < 2 * _STANDARD_ERRORS**2:
            return False
        now, before, earlier = (_surprise(correct[rows - n], tag[rows - n]) for n in (0, 1, back))
        excess = float((now * before).mean() - max(0, (now * earlier).mean()))
        return excess > max(most, _STANDARD_ERRORS * sqrt(2 / len(rows)))

    alike = same_as_previous("learner", *tries.having("problem", "step"))
    close = _with_earlier_rows(tries, alike & (_seconds_since_previous(tries) <= 2))
    same_concept = tag[close] == tag[close - 1]
    again, across = close[same_concept], close[~same_concept]
    if marked and exceeds(again, _EARLIER, _MOST_EXCESS_IN_A_CONCEPT):
        yield again
    if exceeds(across, _EARLIER, _MOST_EXCESS_ACROSS_CONCEPTS) or (
        not (tries.having("problem") or _has_seconds(tries))
        and exceeds(across, 2, _MOST_EXCESS_OVER_TWO_BACK)
    ):
        yield across


def _always_agreeing(tries: Tries, correct: NDArray[np.bool_]) -> Iterator[_Rows]:
    """Sets of rows, each at one distance from the row before, that next to never differ from it.

    This is only across concepts: in real logs, an answer that is sent again seldom differs.
    """
    if not tries.having("problem", "at", "numeric_time"):
        return
    rows = _with_earlier_rows(tries, ~same_as_previous("tag"))
    seconds = _seconds_since_previous(tries).fill_null(0)
    gaps = tries.rows.select("row", gap=seconds)["gap"].to_numpy()
    distance = 2 * np.frexp(gaps[rows])[1].clip(0)  # in powers of two
    if tries.having("problem"):
        distance += tries.holds(same_as_previous("problem")).to_numpy()[rows]
    differing, by_chance = (
        np.bincount(distance, correct[rows] != correct[rows - n]) for n in (1, _EARLIER)
    )
    telling = (by_chance >= 4 * _ENOUGH_BY_CHANCE) & (differing <= _SHARE_OF_CHANCE * by_chance)
    yield from (rows[distance == each] for each in np.flatnonzero(telling))


def _surprise(correct: NDArray[np.bool_], tag: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Outcomes less their concept's rate, scaled so that a mean product is a correlation.

    A test in a fixed order has runs of easy and of hard concepts, which are no sign of a leak.
    """
    centred = correct - correct.mean()
    rates = np.bincount(tag, centred) / (np.bincount(tag) + 5)  # a rare concept's counts for less
    surprise: NDArray[np.float64] = centred - rates[tag]
    return surprise / (surprise.std() or 1)


def _repeated_runs(tries: Tries) -> str | None:
    """Without a problem or a time, copies of a row show only in how long its runs are."""
    starts = tries.holds(~same_as_previous("learner", "tag", "correct")).arg_true()
    lengths = starts.shift(-1, fill_value=tries.rows.height) - starts
    distinct = lengths.unique()
    if len(starts) >= 100 and len(distinct) > 3 and (copies := gcd(*distinct)) > 1:
        return f"every row comes {copies} times running"
    wrong = lengths.filter(~tries.rows["correct"].gather(starts))
    long = wrong.filter(wrong >= _LONG_RUN)
    if len(long) >= 10 and _MOST_IN_LONG_RUNS < int(long.sum()) / int(wrong.sum()) < 0.5:
        return f"{len(long):,} times, a wrong answer comes {_LONG_RUN} or more times running"
    return None
