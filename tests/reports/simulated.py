"""Simulated learners whose knowledge is known. They share no code with graspkit."""

from datetime import UTC, datetime, timedelta
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

# graspkit's defaults, so that `fit=False` is the true model.
PRIOR, LEARN, SLIP, GUESS = 0.1, 0.2, 0.1, 0.25
FIRST_DAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
TEST_DAY = FIRST_DAY + timedelta(days=21)


class Cohort(NamedTuple):
    log: pl.DataFrame
    test: pl.DataFrame  # long: learner, skill, score
    truth: pl.DataFrame  # the same rows: practice, and whether the skill was known when it ended


def cohort(learners, skills=3, *, seed=0, most=10, forgetting=0.0, items=4, hints=0.0):
    """Each pair practises from 2 to `most` times, then answers `items` questions on the test.

    `forgetting` is the chance that a known skill is lost before the test, or a function from the
    amount of practice to that chance. `hints` is the share of misses that a hint turns around.
    """
    rng = np.random.default_rng(seed)
    pairs = learners * skills
    practice = rng.integers(2, most + 1, pairs)
    known = rng.random(pairs) < PRIOR
    right = np.empty((pairs, most), bool)
    for place in range(most):
        right[:, place] = rng.random(pairs) < np.where(known, 1 - SLIP, GUESS)
        known |= (place < practice) & (rng.random(pairs) < LEARN)
    pair, place = np.nonzero(np.arange(most) < practice[:, None])
    right = right[pair, place]
    hinted = ~right & (rng.random(len(right)) < hints)

    ids = pl.DataFrame({"pair": np.arange(pairs)}).select(
        learner=pl.format("pupil-{}", pl.col("pair") // skills),
        skill=pl.format("skill-{}", pl.col("pair") % skills),
    )
    log = ids[pair].with_columns(
        correct=pl.Series(right | hinted).cast(pl.Int8),
        assistance=pl.when(pl.Series(hinted)).then(pl.lit("hint")).otherwise(pl.lit("none")),
        timestamp=pl.lit(FIRST_DAY) + pl.duration(minutes=pl.Series(place)),
    )
    lost = rng.random(pairs) < (forgetting(practice) if callable(forgetting) else forgetting)
    score = rng.binomial(items, np.where(known & ~lost, 1 - SLIP, GUESS)) / items
    truth = ids.with_columns(practice=pl.Series(practice), known=pl.Series(known))
    return Cohort(log, ids.with_columns(score=pl.Series(score)), truth)


def taught(learners, skills=3, seed=0):
    """A log in which each pair practises until the default policy's claim, and a test after it."""
    rng, log, test = np.random.default_rng(seed), [], []
    for learner, skill in product(range(learners), range(skills)):
        knows, answers = rng.random() < PRIOR, []
        while not (answers[-2:] == [1, 1] and replay(answers)[1][-1] >= 0.85):
            answers.append(int(rng.random() < (1 - SLIP if knows else GUESS)))
            knows = knows or rng.random() < LEARN
        pair = f"pupil-{learner}", f"skill-{skill}"
        log += [(*pair, answer) for answer in answers]
        test.append((*pair, rng.binomial(4, 1 - SLIP if knows else GUESS) / 4))
    return (
        pl.DataFrame(log, ["learner", "skill", "correct"], orient="row"),
        pl.DataFrame(test, ["learner", "skill", "score"], orient="row"),
    )


def planted_over_prediction(forgetting, most=10):
    """Those who knew and forgot score GUESS where 1 - SLIP is expected."""
    knew = np.mean([1 - (1 - PRIOR) * (1 - LEARN) ** count for count in range(2, most + 1)])
    return forgetting * knew * (1 - SLIP - GUESS)


def replay(answers):
    """The textbook equations: the chance of each answer, and P(learned) after it.

    An answer is 1, 0, a weight in between, or None for no evidence.
    """
    known, chances, after = PRIOR, [], []
    for weight in answers:
        chances.append(known * (1 - SLIP) + (1 - known) * GUESS)
        if weight is not None:
            if_known = known * (1 - SLIP) ** weight * SLIP ** (1 - weight)
            if_not = (1 - known) * GUESS**weight * (1 - GUESS) ** (1 - weight)
            known = if_known / (if_known + if_not)
            known += (1 - known) * LEARN
        after.append(known)
    return chances, after


_SPELT = {
    "1": (True, "none"),
    "0": (False, "none"),
    "r": (True, "retry"),
    "h": (True, "hint"),
    "a": (True, "answer"),
    "u": (True, "unknown"),
}


def spelt(*sequences, skill="s"):
    """A log with one learner for each text: 1 and 0 are unaided; r, h, a and u end right."""
    rows = [
        (f"pupil-{number}", skill, *_SPELT[letter])
        for number, sequence in enumerate(sequences)
        for letter in sequence
    ]
    return pl.DataFrame(rows, ["learner", "skill", "correct", "assistance"], orient="row")
