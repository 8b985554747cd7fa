"""The sample of learners with which the extended fit starts on a large log."""

from collections import Counter

import polars as pl

from graspkit.analysis import read_log
from graspkit.analysis.fitting.extended_fit import sample
from graspkit.analysis.fitting.replay import answers_of


def test_a_fractional_step_does_not_go_past_the_last_learner():
    # The step is 34 / 14 learners. Rounding makes `arange(0, 17, 34 / 14)` end with 17 itself.
    rows = [(learner, "a", right) for learner in range(17) for right in (False, True)]
    answers, _ = answers_of(
        read_log(pl.DataFrame(rows, ["learner", "concept", "correct"], orient="row"))
    )
    kept = Counter(sample(answers, 14).rows.learner.tolist())
    assert list(kept.values()) == [2] * 7
