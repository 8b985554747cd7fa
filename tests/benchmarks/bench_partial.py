"""Would partial scores be better evidence than misses? Held-out log loss of BKT on FORGET-SE."""

import csv
from collections import defaultdict
from random import Random

import numpy as np
from scipy.optimize import minimize

from tests.benchmarks.harness import Row
from tests.support import DATA

FOLDS = 5
DEFAULT = (0.1, 0.2, 0.1, 0.25)
BOUNDS = [(0.01, 0.99), (0.001, 0.6), (0.01, 0.45), (0.01, 0.5)]


def scores_by_concept():
    """For each concept, a row of scores for each learner, padded with NaN."""
    with open(DATA / "logs" / "forget-se.csv", encoding="utf-8-sig") as file:
        answers = sorted(csv.DictReader(file), key=lambda row: int(row["log_id"]))
    learners = sorted({row["user_id"] for row in answers})
    Random(0).shuffle(learners)
    scores = defaultdict(lambda: {learner: [] for learner in learners})
    for row in answers:
        scores[row["sequence_id"]][row["user_id"]].append(float(row["correct"]))
    for own in scores.values():
        longest = max(map(len, own.values()))
        yield np.array([each + [np.nan] * (longest - len(each)) for each in own.values()])


def losses(parameters, scores, pass_score, partial):
    """Each learner's summed log loss on whether their answers pass."""
    prior, learn, slip, guess = parameters
    known, total = np.full(len(scores), prior), np.zeros(len(scores))
    for score in scores.T:
        asked, passed = ~np.isnan(score), score >= pass_score
        chance = known * (1 - slip) + (1 - known) * guess
        total -= asked * np.log(np.where(passed, chance, 1 - chance))
        weight = np.where(passed, 1.0, np.nan_to_num(score) * partial)
        knows = known * (1 - slip) ** weight * slip ** (1 - weight)
        does_not = (1 - known) * guess**weight * (1 - guess) ** (1 - weight)
        known = (knows + does_not * learn) / (knows + does_not)
    return total


def held_out(scores, pass_score, partial, fitted):
    if not fitted:
        return losses(DEFAULT, scores, pass_score, partial)
    found, fold = np.zeros(len(scores)), np.arange(len(scores)) % FOLDS
    for each in range(FOLDS):
        training = (scores[fold != each], pass_score, partial)
        best = minimize(lambda *given: losses(*given).sum(), DEFAULT, training, bounds=BOUNDS).x
        found[fold == each] = losses(best, scores[fold == each], pass_score, partial)
    return found


def measure():
    if not DATA.is_dir():
        return
    tables = list(scores_by_concept())
    answers = sum(np.isfinite(table).sum() for table in tables)
    for pass_score in (1.0, 0.7):
        for fitted in (False, True):
            as_miss, as_partial = (
                sum(held_out(table, pass_score, partial, fitted) for table in tables)
                for partial in (False, True)
            )
            worse = as_partial - as_miss
            margin = 1.96 * worse.std() * len(worse) ** 0.5 / answers
            name = f"log loss, pass at {pass_score}, {'fitted' if fitted else 'default'} parameters"
            beside = f"as partial evidence: {worse.sum() / answers:+.4f} ± {margin:.4f}"
            yield Row(name, as_miss.sum() / answers, "nats", peer_name=beside)
