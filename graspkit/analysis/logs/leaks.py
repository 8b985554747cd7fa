"""Refuses a table in which one answer seems to be on several rows that no exact key joins.

Because learners improve and have streaks, an outcome correlates with the one before it. But it
correlates almost as much with earlier outcomes. A copied row correlates far more with its original
than with earlier rows. This module measures that difference, and calls it the excess.
"""

from collections.abc import Iterator
from math import gcd, sqrt

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graspkit.analysis.logs.tries import Tries, same_as_previous
from graspkit.errors import DataError
from graspkit.tables import column_option

# A row is compared with the one before it, and with the one this many rows back.
_EARLIER = 4
# The largest excess that separate answers show. It is higher within a concept, because a learner
# who sends the same answer again seldom changes it.
_MOST_EXCESS_IN_A_CONCEPT, _MOST_EXCESS_ACROSS_CONCEPTS = 0.6, 0.4
_STANDARD_ERRORS = 3.5
_CLOSE_SECONDS = 2
# Real logs have at most 0.3% of their wrong answers in runs this long on one concept.
_LONG_RUN, _MOST_IN_LONG_RUNS = 40, 0.05


def refuse_leaks(tries: Tries) -> None:
    """Raise `DataError` if neighbouring rows agree more often than separate answers do."""
    if _sign_of_leak(tries, tries.rows) is None:
        return
    # Learners who gave exactly the same answers count as one, because they add no evidence.
    histories = tries.rows.group_by("learner").agg("tag", "correct").sort("learner")
    distinct = histories.unique(["tag", "correct"], keep="first")["learner"]
    if sign := _sign_of_leak(tries, tries.rows.filter(pl.col("learner").is_in(distinct.implode()))):
        raise DataError(
            f"{tries.table.name}: {sign}. One answer may be on several rows, which would give its "
            "outcome away to a model. Write each answer once, with its concepts joined by ~~, or "
            f"name a column that its rows share, as in {column_option('opportunity', 'NAME')}. If "
            "each row is an answer, give --separate-rows (separate_rows=True in Python)."
        )


def _sign_of_leak(tries: Tries, rows: pl.DataFrame) -> str | None:
    correct, tag = rows["correct"].to_numpy(), rows["tag"].to_numpy()
    learner = pl.col("learner").to_physical()
    for suspect, most in _suspects(tries):
        chosen = rows.select(suspect & (learner == learner.shift(_EARLIER))).to_series()
        places = chosen.arg_true().to_numpy().astype(np.intp)
        if len(places) < 2 * _STANDARD_ERRORS**2:
            continue
        now, before, earlier = (
            _standardised(correct[places - back], tag[places - back]) for back in (0, 1, _EARLIER)
        )
        excess = (now * before).mean() - max(0, (now * earlier).mean())
        if excess > max(most, _STANDARD_ERRORS * sqrt(2 / len(places))):
            agreeing = places[correct[places] == correct[places - 1]]
            example = tries.place(rows["row"][int(agreeing[0])])
            return (
                f"of {len(places):,} rows like {example}, {len(agreeing):,} have the outcome of "
                "the row before"
            )
    return None if tries.having("problem") or tries.varies("at") else _repeated_runs(rows)


def _suspects(tries: Tries) -> Iterator[tuple[pl.Expr, float]]:
    """The kinds of rows that may be copies of the row before, and the excess allowed for each."""
    same_problem = same_as_previous("learner", *tries.having("problem"))
    same_step = same_problem & same_as_previous("learner", *tries.having("step"))
    same_concept, close = same_as_previous("tag"), tries.seconds_since_previous() <= _CLOSE_SECONDS
    if tries.having("problem") or tries.varies("at"):
        yield same_step & close & same_concept, _MOST_EXCESS_IN_A_CONCEPT
    yield same_step & close & ~same_concept, _MOST_EXCESS_ACROSS_CONCEPTS
    # The rows of one answer may also be named as steps, or written a few seconds apart.
    yield same_problem & ~same_concept, _MOST_EXCESS_ACROSS_CONCEPTS


def _standardised(correct: NDArray[np.bool_], tag: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Subtract each concept's success rate from its outcomes, and scale them to variance 1.

    The mean product of two such columns is their correlation. The rates are subtracted because a
    test in a fixed order has runs of easy and of hard concepts, and those are not a leak.
    """
    centred = correct - correct.mean()
    # The rate of a rare concept is uncertain, so it is given less weight.
    rates = np.bincount(tag, centred) / (np.bincount(tag) + 5)
    surprise: NDArray[np.float64] = centred - rates[tag]
    return surprise / (surprise.std() or 1)


def _repeated_runs(rows: pl.DataFrame) -> str | None:
    """Look for copied rows in a log with no problem or time, by the lengths of its runs."""
    starts = rows.select(~same_as_previous("learner", "tag", "correct")).to_series().arg_true()
    lengths = starts.shift(-1, fill_value=rows.height) - starts
    distinct = lengths.unique()
    if len(starts) >= 100 and len(distinct) > 3 and (copies := gcd(*distinct)) > 1:
        return f"every row comes {copies} times running"
    wrong = lengths.filter(~rows["correct"].gather(starts))
    long = wrong.filter(wrong >= _LONG_RUN)
    if len(long) >= 10 and _MOST_IN_LONG_RUNS < int(long.sum()) / int(wrong.sum()) < 0.5:
        return f"{len(long):,} times, a wrong answer comes {_LONG_RUN} or more times running"
    return None
