"""Simulated trials with a known effect, and how often `validity` finds one.

python -m tests.reports.trials [TRIALS]
"""

import sys

import numpy as np
import polars as pl

from graspkit.analysis import validity


def trial(seed, classes=12, *, by_class=False, effect=0.0, uneven=False, sizes=20):
    """A log and a test. Classes differ in level, and have these `sizes` unless `uneven`."""
    rng = np.random.default_rng(seed)
    room = np.repeat(np.arange(classes), rng.integers(8, 35, classes) if uneven else sizes)
    learner = np.arange(len(room))
    is_new = room % 2 == 1 if by_class else learner % 2 == 1
    if not by_class and uneven:
        is_new = rng.permutation(is_new)
    level = 0.5 + rng.normal(0, 0.06, classes)[room] * by_class + rng.normal(0, 0.1, len(room))
    test = pl.DataFrame(
        {
            "learner": learner,
            "arm": np.where(is_new, "new", "control"),
            "class": room,
            "score": (level + effect * is_new).clip(0, 1),
        }
    )
    log = test[np.repeat(learner, rng.integers(3, 9, len(room)))]
    right = rng.random(log.height) < log["score"].to_numpy()
    return log.drop("score").with_columns(skill=pl.lit("a"), correct=right), test


def share_with_an_effect(trials, cluster, **world):
    studies = (
        validity(*trial(seed, **world), by="arm", cluster=cluster, fit=False)
        for seed in range(trials)
    )
    return np.mean(["score" in study.effects[0].differs_in for study in studies])


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    for label, cluster, by_class in (
        ("by learner", None, False),
        ("by class, with --cluster", "class", True),
        ("by class, without it", None, True),
    ):
        print(
            f"{label}: {share_with_an_effect(count, cluster, by_class=by_class, uneven=True):.1%}"
        )
