"""Learners whose truth is known, written apart from the library's own."""

from math import exp, log
from random import Random

import polars as pl

from graspkit.analysis import read_log


def logistic(score):
    return 1 / (1 + exp(-score))


def logit(chance):
    return log(chance / (1 - chance))


def switching_log(learners=400, *, ability_sd=0.6, half_life=None, guess=None, stop=False):
    """BKT learners with ability, on two concepts whose problems 0 to 5 go from easy to hard.

    They give six answers on each, and six more four days later. With `stop`, they leave a concept
    after three right answers in a row.
    """
    rng, rows = Random(1), []
    for learner in range(learners):
        ability = rng.gauss(0, ability_sd)
        known = {concept: rng.random() < logistic(logit(0.3) + ability) for concept in "ab"}
        streak = dict.fromkeys("ab", 0)
        for day in 0, 4:
            for concept, learn in ("a", 0.3), ("b", 0.1):
                if day and half_life and rng.random() > 0.5 ** (day / half_life):
                    known[concept] = False
                for problem in rng.sample(range(6), 6):
                    if stop and streak[concept] == 3:
                        break
                    usual = logit(0.9 if known[concept] else 0.2)
                    blind = guess if guess and problem % 2 else 0.0
                    chance = max(blind, logistic(usual + ability - 0.4 * (problem - 2.5)))
                    right = rng.random() < chance
                    at = 1_700_000_000 + day * 86_400 + len(rows) * 0.01
                    rows.append((learner, concept, f"{concept}{problem}", right, at, blind))
                    streak[concept] = streak[concept] + 1 if right else 0
                    known[concept] |= rng.random() < logistic(logit(learn) + ability)
    schema = ["learner", "concept", "problem", "correct", "time", "guess"]
    return read_log(pl.DataFrame(rows, schema, orient="row"))
