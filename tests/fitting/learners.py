"""Simulated learners, and BKT as the textbook writes it, to check the fits against."""

import math
import random
from datetime import timedelta

import polars as pl

from graspkit.analysis import read_log
from tests.support import START


def textbook(answers, prior, learn, slip, guess, forget=0.0):
    """The chance of a right answer before each of these, which are weights from 0 to 1."""
    known, chances = prior, []
    for weight in answers:
        chances.append(known * (1 - slip) + (1 - known) * guess)
        if_known = known * (1 - slip) ** weight * slip ** (1 - weight)
        if_not = (1 - known) * guess**weight * (1 - guess) ** (1 - weight)
        known = if_known / (if_known + if_not)
        known = known * (1 - forget) + (1 - known) * learn
    return chances


def table(rows, columns=("learner", "concept", "correct")):
    return pl.DataFrame(list(rows), list(columns), orient="row")


def bkt_rows(concepts, learners, length, seed=0):
    """`concepts` maps a name to its prior, learn, slip, guess and, optionally, forget."""
    rng = random.Random(seed)
    for learner in range(learners):
        for concept, (prior, learn, slip, guess, *forget) in concepts.items():
            knows = rng.random() < prior
            for _ in range(length):
                yield f"u{learner}", concept, int(rng.random() < (1 - slip if knows else guess))
                knows = rng.random() < (1 - sum(forget) if knows else learn)


def bkt_log(concepts, learners, length, seed=0):
    return read_log(table(bkt_rows(concepts, learners, length, seed)))


DIFFICULTIES = {f"p{number}": (number - 5.5) / 3 for number in range(12)}


def varied_table(learners=150, length=40, seed=0):
    """Learners of differing ability, on problems of differing difficulty, who gain by practice."""
    rng, rows = random.Random(seed), []
    for learner in range(learners):
        ability, practice = rng.gauss(0, 1), dict.fromkeys("abc", 0)
        for _ in range(length):
            number = rng.randrange(12)
            concept, problem = "abc"[number % 3], f"p{number}"
            score = ability - DIFFICULTIES[problem] + 0.1 * practice[concept]
            right = rng.random() < 1 / (1 + math.exp(-score))
            rows.append((f"u{1000 * seed + learner}", concept, problem, int(right)))
            practice[concept] += 1
    return table(rows, ("learner", "concept", "problem", "correct"))


def fading_table(rates, learners=300, seed=0):
    """Learners who practise each concept, then come back twice. `rates` is by concept.

    After practice their odds of a right answer are 9, times (1 + days) ^ −rate. Recall after
    a gap halves the rate.
    """
    rng, rows = random.Random(seed), []
    for learner in range(learners):
        for concept, rate in rates.items():
            at, fading = START, rate
            for days in (0, 0, 0, 0, rng.choice([1, 4, 15, 60]), 0, 0, rng.choice([1, 4, 15])):
                at += timedelta(days, 30)
                odds = 9 * (1 + days) ** -fading
                rows.append((f"u{learner}", concept, int(rng.random() < odds / (1 + odds)), at))
                fading = rate / 2 if days and rows[-1][2] else fading
    return table(rows, ("learner", "concept", "correct", "at"))
