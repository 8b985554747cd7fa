"""Logs with planted faults, and how often `inspect` finds them or cries wolf.

python -m tests.reports.planted [LOGS]
"""

import sys
from collections import Counter

import numpy as np
import polars as pl
from scipy.special import expit

from graspkit.analysis import inspect, read_log
from graspkit.cli.output import table
from tests.support import DATA

ITEMS = 6  # of each skill


def school(learners, skills=12, *, seed=0, world="graded", slopes=None, leaving=False, most=10):
    """Sound problems of varied difficulty, in random order. Nothing here uses graspkit.

    In the `graded` world, ability and practice add up in logits, and `slopes` gives some skills
    another gain from practice than 0.8. In the `all-or-none` world, a skill is learnt at once, and
    a slope of 0 means never. If `leaving`, three right answers in a row end a skill.
    """
    rng = np.random.default_rng(seed)
    shape = learners, skills, most
    slope = np.array([(slopes or {}).get(skill, 0.8) for skill in range(skills)])[:, None]
    item = rng.integers(ITEMS, size=shape) + ITEMS * np.arange(skills)[:, None]
    if world == "graded":
        level = rng.normal(0, 0.8, (learners, 1, 1)) + rng.normal(0, 0.6, (learners, skills, 1))
        skill = level + rng.normal(-0.3, 0.5, (skills, 1)) + slope * np.log1p(np.arange(most))
        sharpness, difficulty = (
            rng.lognormal(0, 0.25, item.max() + 1),
            rng.normal(0, 0.7, item.max() + 1),
        )
        chance = expit(sharpness[item] * (skill - difficulty[item]))
    else:
        learnt = rng.random(shape) < np.where(np.arange(most), 0.2 * (slope > 0), 0.3)
        chance = np.where(learnt.cumsum(axis=2), 0.9, 0.25)
    right = rng.random(shape) < chance
    streak = np.zeros(shape, bool)
    streak[..., 3:] = right[..., :-3] & right[..., 1:-2] & right[..., 2:-1]
    kept = ~(streak.cumsum(axis=2).astype(bool) & leaving)
    learner, skill, _ = np.nonzero(kept)
    rows = {"learner": learner, "skill": skill, "problem": item[kept], "correct": right[kept]}
    return pl.DataFrame(rows).with_columns(
        learner=pl.format("pupil-{}", "learner"), skill=pl.format("s{}", "skill")
    )


def miskeyed(log, problems, seed=0, options=2):
    """Those who knew are marked wrong, and those who did not may hit on the wrong key."""
    lucky = pl.Series(np.random.default_rng(seed).random(len(log)) < 1 / (options - 1))
    right = pl.col("correct")
    return log.with_columns(
        correct=pl.when(pl.col("problem").is_in(problems)).then(~right & lucky).otherwise(right)
    )


def real_miskeys(name, options, rounds, **reading):
    """A tenth of the problems with 150 answers or more, miskeyed anew in each round."""
    log = read_log(DATA / name, **reading).frame.select(
        pl.col("learner", "problem").cast(pl.String),
        "correct",
        skill=pl.col("concepts").list.first().cast(pl.String),
    )
    busy = log.filter(pl.len().over("problem") >= 150)["problem"].unique().sort()
    found = []
    for seed in range(rounds):
        planted = busy.sample(max(len(busy) // 10, 1), seed=seed).to_list()
        problems = inspect(miskeyed(log, planted, seed, options)).problems
        flagged = {each.problem for each in problems if "miskeyed" in each.flags}
        found += [problem in flagged for problem in planted]
    return np.mean(found), len(found)


def problem_alarms(learners, rounds, **world):
    results = [inspect(school(learners, seed=seed, **world)) for seed in range(rounds)]
    tested = sum(each.coverage["problems"].tested for each in results)
    return sum(len(each.problems) for each in results) / tested, tested


def flat_rates(learners, rounds, **world):
    """Of 12 skills, the first two are flat."""
    tally = Counter()
    for seed in range(rounds):
        for each in inspect(school(learners, seed=seed, slopes={0: 0, 1: 0}, **world)).concepts:
            tally[each.concept in ("s0", "s1")] += bool({"flat", "rising"} & {*each.flags})
    return tally[True] / (2 * rounds), tally[False] / (10 * rounds)


def main(rounds):
    def show(header, rows):
        cells = ([f"{x:.1%}" if isinstance(x, float) else x for x in row] for row in rows)
        print(table(header, cells), end="\n\n", flush=True)

    if DATA.is_dir():
        logs = {
            "logs/cloze.csv.gz": {},
            "logs/forget-se.csv": {"pass_score": 1},
            "logs/algebra05.tsv": {},
            "tests/fractions.csv": {},
            "tests/ecpe.csv": {},
        }
        rows = (
            (name, n, *real_miskeys(name, n, rounds, **how))
            for name, how in logs.items()
            for n in (2, 4)
        )
        show(("log", "options", "miskeys found", "of"), rows)
    worlds = [
        (
            f"{world}, {learners}{', leaving' * leaving}",
            learners,
            {"world": world, "leaving": leaving},
        )
        for world in ("graded", "all-or-none")
        for learners in (100, 500)
        for leaving in (False, True)
    ]
    rows = (
        (name, *problem_alarms(n, rounds, **w), *flat_rates(n, rounds, **w))
        for name, n, w in worlds
    )
    show(("learners", "sound problems flagged", "of", "flat found", "sound called flat"), rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
