"""Replays a whole log through the extended model, as `Extended.observe` does one answer."""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import (
    FORGET,
    GUESS,
    LEARN,
    PRIOR,
    SLIP,
    Floats,
    Integers,
    Rows,
    by_answer,
    codes,
    names,
    parameter_table,
)
from graspkit.analysis.logs.log import Log
from graspkit.knowledge import bkt
from graspkit.knowledge.extended import Extended, Trend, absence, fade, lead, logistic, logit

# The features of an opportunity: these four, the learner's trends, then the concepts' trends.
_INTERCEPT, _BKT, _FIRST, _GAP = range(4)
EXPECTING = 4
_NO_FEATURES = np.empty((0, 0), np.float32)


class Items(NamedTuple):
    """The distinct things that a log's opportunities ask."""

    keys: list[tuple[str | None, str | None]]  # problem and step
    of: Integers  # for each opportunity, an index into `keys`


class _Terms(NamedTuple):
    """An `Extended`, in a log's codes."""

    weights: Floats  # of the evidence rule
    table: Floats  # BKT parameters by concept
    concept_difficulty: Floats
    item_difficulty: Floats
    coefficients: Floats  # one for each feature
    learner_trends: Floats  # rows of (decay, damping)
    concept_trends: Floats


class _Running(NamedTuple):
    """What is kept of the learner being walked. All but the first are by concept."""

    learner_sums: Floats  # rows of (surprise, information)
    concept_sums: Floats
    owner: Integers  # the learner whom the concept's entries are about
    odds: Floats
    count_then: Floats


def items_of(log: Log) -> Items:
    problems, steps = [None, *names(log, "problem")], [None, *names(log, "step")]
    problem = codes(log.frame["problem"]) + 1
    if len(steps) == 1:
        return Items([(name, None) for name in problems], problem)
    pairs = problem.astype(np.int64) * len(steps) + codes(log.frame["step"]) + 1
    distinct, of = np.unique(pairs, return_inverse=True)
    keys = [(problems[pair // len(steps)], steps[pair % len(steps)]) for pair in distinct.tolist()]
    return Items(keys, of.astype(np.int32))


def coefficients_of(model: Extended) -> Floats:
    """The weight of each feature."""
    trends = (trend.weight for trend in (*model.learner_trends, *model.concept_trends))
    return np.array(
        [model.intercept, model.bkt_weight, model.first_weight, model.gap_weight, *trends], float
    )


def walk(
    model: Extended,
    rows: Rows,
    outcomes: Floats,
    concepts: list[str],
    items: Items,
    features: Floats = _NO_FEATURES,
) -> Floats:
    """Each opportunity's chance, from those before it. Fills in `features`, if it is given."""
    terms = _Terms(
        by_answer(model.weights),
        parameter_table(model.parameters.get(name, model.typical) for name in concepts),
        np.array([model.concept_difficulty.get(name, 0.0) for name in concepts], float),
        np.array([model.difficulty(problem, step) for problem, step in items.keys], float),
        coefficients_of(model),
        _trend_table(model.learner_trends),
        _trend_table(model.concept_trends),
    )
    running = _Running(
        np.empty((len(model.learner_trends), 2)),
        np.empty((len(concepts), len(model.concept_trends), 2)),
        np.full(len(concepts), -1),
        *np.empty((2, len(concepts))),
    )
    chances = np.empty(len(outcomes))
    _walk(
        rows,
        outcomes,
        items.of,
        terms,
        running,
        np.empty_like(terms.coefficients),
        features,
        chances,
    )
    return chances


def _trend_table(trends: tuple[Trend, ...]) -> Floats:
    return np.array([(trend.decay, trend.damping) for trend in trends], float).reshape(-1, 2)


@kernel
def _walk(
    rows: Rows,
    outcomes: Floats,
    item: Integers,
    terms: _Terms,
    running: _Running,
    feature: Floats,
    features: Floats,
    chances: Floats,
) -> None:
    weights, table, concept_difficulty, item_difficulty, coefficients, own, each = terms
    learner_sums, concept_sums, owner, odds, count_then = running
    count = 0.0
    for at in range(len(outcomes)):
        learner, first, end = rows.learner[at], rows.starts[at], rows.starts[at + 1]
        if at == 0 or learner != rows.learner[at - 1]:
            count = 0.0
            learner_sums.fill(0.0)

        # Predict, from nothing of this opportunity but what it asks.
        feature.fill(0.0)
        feature[_INTERCEPT], share = 1.0, 1.0 / (end - first)
        score = -item_difficulty[item[at]]
        for t in range(len(own)):
            feature[EXPECTING + t] = lead(learner_sums[t, 0], learner_sums[t, 1], own[t, 1])
        for row in range(first, end):
            c = rows.concept[row]
            if owner[c] != learner:
                owner[c], odds[c] = learner, bkt.to_odds(table[c, PRIOR])
                concept_sums[c].fill(0.0)
                feature[_FIRST] += share
            else:
                feature[_GAP] += share * absence(count, count_then[c])
            feature[_BKT] += share * logit(bkt.p_correct(odds[c], table[c, SLIP], table[c, GUESS]))
            score -= share * concept_difficulty[c]
            for t in range(len(each)):
                ahead = lead(concept_sums[c, t, 0], concept_sums[c, t, 1], each[t, 1])
                feature[EXPECTING + len(own) + t] += share * ahead
        for k in range(EXPECTING):
            score += coefficients[k] * feature[k]
        expected = logistic(score)
        for k in range(EXPECTING, len(feature)):
            score += coefficients[k] * feature[k]
        chances[at] = logistic(score)
        for k in range(features.shape[1]):
            features[at, k] = feature[k]

        # Then observe.
        outcome, weight, count = float(outcomes[at]), weights[rows.answer[at]], count + 1.0
        for t in range(len(own)):
            sums = fade(learner_sums[t, 0], learner_sums[t, 1], own[t, 0], outcome, expected)
            learner_sums[t, 0], learner_sums[t, 1] = sums
        for row in range(first, end):
            c = rows.concept[row]
            count_then[c] = count
            for t in range(len(each)):
                sums = fade(
                    concept_sums[c, t, 0], concept_sums[c, t, 1], each[t, 0], outcome, expected
                )
                concept_sums[c, t, 0], concept_sums[c, t, 1] = sums
            if not np.isnan(weight):
                slip, guess = table[c, SLIP], table[c, GUESS]
                odds[c] = bkt.update(
                    odds[c], weight, table[c, LEARN], slip, guess, table[c, FORGET]
                )
