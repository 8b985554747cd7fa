"""Fits the extended model. The fit starts from the built-in weights, and is shrunk towards them.

The trends depend on the difficulties, and the difficulties depend on the trends. So the fit
alternates two steps: replay the log to get each answer's features, then regress the outcomes on
those features.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.metrics import log_loss
from graspkit.analysis.fitting.regression import (
    FIRST_PRECISION,
    Design,
    Prior,
    estimate_precision,
    regress,
)
from graspkit.analysis.fitting.replay import (
    FEATURE_UNIT,
    Answers,
    Terms,
    answers_of,
    replay_extended,
)
from graspkit.analysis.fitting.rows import Floats, Integers, Progress, names
from graspkit.analysis.logs.log import Log
from graspkit.core import CIRCUMSTANCES, FORGETTING, Extended, Predictor, built_in

# The priors' precisions, for the intercept and for the other weights. They were chosen by
# cross-validation on public logs.
_SHARED_PRECISIONS, _CONCEPT_PRECISIONS = (2.0, 50.0), (3.0, 30.0)
_CONCEPT_FORGETTING_PRECISION = 100.0
_FEW_LEARNERS = 50.0  # with fewer learners than about this, the priors are tighter
_FIRST, _REPEAT, _PAUSE = map(
    CIRCUMSTANCES.index, ("first_weight", "repeat_weight", "pause_weight")
)
# For each round: the share of a large log that it uses, and its number of Newton steps. The last
# round uses the whole log, and starts near the maximum.
_ROUNDS = ((1 / 64, 2), (1 / 8, 1), (1, 1))
_SMALL_LOG = 250_000
_TOLERANCE = 0.5
# Each step is checked on `_CHECKED` answers. Their log loss may rise by `_SETBACK`, because it
# rises a little when the fit moves from a sample that contained them to the whole log.
_CHECKED, _SETBACK, _HALVINGS = 50_000, 0.05, 8
# Reviews are scheduled by fitted forgetting only if so many answers came after a delay.
_LEAST_DELAYED, _FADED_IN_A_DAY = 200, 0.4


class _DifficultyEffects(NamedTuple):
    """The problems, and then the steps, that each get a difficulty."""

    problems: list[str]
    steps: list[tuple[str, str]]
    groups: Integers  # for each item, the indexes of its effects, or -1
    concept: Integers  # for each effect, a concept that it practises


class _Found(NamedTuple):
    shared: Floats
    weights: Floats  # by concept
    effects: Floats
    eases: Floats  # by item
    delayed: int  # how many answers showed forgetting


def fit_extended(log: Log, progress: Progress) -> Extended:
    (answers, keys), concepts = answers_of(log), names(log, "concepts")
    effects, start = _effects_of(answers, keys), attrs.evolve(built_in(), lift=0.0)
    found = _take_turns(start, answers, len(concepts), effects, progress)
    model = with_weights(start, monotone(found.shared).round(5).tolist())
    weights = _without_needless_repeats(monotone(found.weights), answers)
    part = sample(answers, _SMALL_LOG)
    chances, _ = replay_extended(Predictor(start), part, _terms(part, weights, found.eases))
    # With few learners, the lift mostly measures their own ability, so trust it less.
    trust = 1.0 / (1.0 + (_scarcity(part.rows.learner) / 3) ** 2)
    lift = trust * lift_of(chances, part.outcomes) + (1.0 - trust) * built_in().lift

    adjustments = ((weights - model.weights()).round(5) + 0.0).tolist()  # + 0.0 makes -0 into 0
    seen = np.flatnonzero(np.bincount(answers.rows.concept)).tolist()
    own = {concepts[code]: adjustments[code] for code in seen}
    difficulties = iter((0.0 - found.effects.round(5)).tolist())
    by_problem = {problem: next(difficulties) for problem in effects.problems}
    by_step: dict[str, dict[str, float]] = {}
    for problem, step in effects.steps:
        by_step.setdefault(problem, {})[step] = next(difficulties)
    return attrs.evolve(
        model,
        lift=round(lift, 5),
        fitted_forgetting=found.delayed >= _LEAST_DELAYED,
        concept_difficulty=MappingProxyType({name: 0.0 - row[0] for name, row in own.items()}),
        usual_levels=MappingProxyType(_usual_levels(log)),
        concept_adjustments=MappingProxyType({name: tuple(row[1:]) for name, row in own.items()}),
        problem_difficulty=MappingProxyType(by_problem),
        step_difficulty=MappingProxyType({k: MappingProxyType(v) for k, v in by_step.items()}),
    )


def _usual_levels(log: Log) -> dict[str, float]:
    """The mean difficulty that each concept's answers state, for those that state any."""
    stated = log.frame.select("concepts", "difficulty").drop_nulls("difficulty").explode("concepts")
    means = stated.group_by("concepts").agg(pl.col("difficulty").cast(pl.Float64).mean().round(3))
    return dict(means.sort("concepts").iter_rows())


def _take_turns(
    start: Extended,
    answers: Answers,
    concepts: int,
    effects: _DifficultyEffects,
    progress: Progress,
) -> _Found:
    prior = _prior(start.weights(), concepts, len(effects.concept), answers.rows.learner)
    coefficients, problems = prior.mean, len(effects.problems)
    predictor, check = Predictor(start), sample(answers, _CHECKED)
    for done, (share, newton_steps) in enumerate(_ROUNDS, 1):
        part = sample(answers, max(_SMALL_LOG, share * len(answers.item)))
        rows = part.rows
        features = np.empty((len(rows.concept), len(start.weights())), np.int16)
        design = Design(
            rows.starts, rows.concept, features, FEATURE_UNIT, part.item, effects.groups, concepts
        )
        terms = _terms(part, *design.expand(coefficients))
        replay_extended(predictor, part, terms, features=features)
        proposed, information = regress(
            design, part.outcomes, prior, coefficients, _TOLERANCE, newton_steps
        )
        coefficients = _safe_step(partial(_loss, predictor, check, design), coefficients, proposed)
        # Estimate the spread from the full Newton step. A shortened step would wrongly look like a
        # wide spread.
        values, precision = design.parts(proposed)[2], design.parts(prior.precision)[2]
        # Problems differ much on some concepts and hardly on others, so each has its own spread.
        for kind in slice(problems), slice(problems, None):
            precision[kind] = estimate_precision(
                values[kind], information[kind], precision[kind], effects.concept[kind]
            )
        progress((done / len(_ROUNDS)) ** 3)
    (shared, _, values), (weights, eases) = design.parts(coefficients), design.expand(coefficients)
    return _Found(shared, weights, values, eases, _delayed(design))


def _safe_step(loss: Callable[[Floats], float], old: Floats, new: Floats) -> Floats:
    """Shorten a step until it is still good when the log is replayed with it.

    The regression treats the trends as fixed, but its own step changes them. On very regular
    answers, such as scripted ones, a full step can make every prediction wrong.
    """
    allowed = loss(old) + _SETBACK
    for _ in range(_HALVINGS):
        if loss(new) <= allowed:
            return new
        new = (old + new) / 2
    return old


def _loss(predictor: Predictor, answers: Answers, design: Design, coefficients: Floats) -> float:
    chances, _ = replay_extended(predictor, answers, _terms(answers, *design.expand(coefficients)))
    return log_loss(chances, answers.outcomes)


def lift_of(chances: Floats, outcomes: Floats) -> float:
    """The logits that bring the mean chance to the mean outcome: one damped Newton step.

    The intercept cannot do that, as the trends undo most of any change to it.
    """
    information = (chances * (1.0 - chances)).sum() + _SHARED_PRECISIONS[1]
    return round(float(np.clip((outcomes - chances).sum() / information, -1.0, 1.0)), 5)


def _terms(answers: Answers, weights: Floats, eases: Floats) -> Terms:
    return Terms(weights, answers.item, -eases, np.zeros(len(eases)))


def _delayed(design: Design) -> int:
    """About how many answers came a day or more after a concept was learned."""
    faded = design.features[:, FORGETTING].sum(axis=1, dtype=np.int32)
    by_row = np.add.reduceat(faded, design.starts[:-1], dtype=np.int32)
    return int(np.count_nonzero(by_row < -_FADED_IN_A_DAY / design.unit))


def _without_needless_repeats(weights: Floats, answers: Answers) -> Floats:
    """Give the same predictions, but treat a concept's only problem as its typical problem.

    Every answer after the first on such a concept is a repeat. So the log cannot show how much
    repeating helps. This does not apply if the problem has variants.
    """
    lowest, highest = np.full((2, len(weights)), [[answers.variant.max()], [0]], np.int32)
    variants = np.repeat(answers.variant, np.diff(answers.rows.starts))
    np.minimum.at(lowest, answers.rows.concept, variants)
    np.maximum.at(highest, answers.rows.concept, variants)
    moved = weights[:, _REPEAT] * ((lowest == highest) & (highest > 0))
    weights[:, [0, _FIRST, _REPEAT]] += moved[:, None] * (1, -1, -1)
    return weights


def with_weights(model: Extended, weights: Sequence[float]) -> Extended:
    """A model with other shared weights, given in the order of `Extended.weights`."""
    given = iter(weights)
    return attrs.evolve(
        model,
        **{name: next(given) for name in (*CIRCUMSTANCES, "first_trend_weight")},  # type: ignore[arg-type]
        learner_trends=tuple(attrs.evolve(t, weight=next(given)) for t in model.learner_trends),
        concept_trends=tuple(attrs.evolve(t, weight=next(given)) for t in model.concept_trends),
    )


def sample(answers: Answers, size: float) -> Answers:
    """A sample with about this many opportunities. It takes whole learners, evenly spaced."""
    if size >= len(answers.item):
        return answers
    learner = answers.rows.learner
    present = np.flatnonzero(np.bincount(learner))
    kept = np.zeros(present[-1] + 1, bool)
    # With a fractional step, rounding can make `arange` reach its stop, so stop just short.
    places = np.arange(0, len(present) - 1e-6, len(learner) / size)
    kept[present[places.astype(int)]] = True
    return answers.only(kept[learner])


def _effects_of(answers: Answers, keys: list[tuple[str | None, str | None]]) -> _DifficultyEffects:
    used = np.flatnonzero(np.bincount(answers.item)).tolist()
    asked = [(problem, step) for problem, step in map(keys.__getitem__, used) if problem]
    step_counts = Counter(problem for problem, _ in asked)
    # The only step of a problem needs no difficulty of its own.
    steps = [(problem, step) for problem, step in asked if step and step_counts[problem] > 1]
    place: dict[object, int] = {key: n for n, key in enumerate([*step_counts, *steps])}
    groups = np.array([(place.get(key[0], -1), place.get(key, -1)) for key in keys], np.int32)
    by_item, by_effect = np.zeros(len(keys), np.int32), np.zeros(len(place) + 1, np.int32)
    by_item[answers.item] = answers.rows.concept[answers.rows.starts[:-1]]
    by_effect[groups[used]] = by_item[used, None]  # the index -1 writes to the spare last entry
    return _DifficultyEffects(
        list(step_counts), steps, groups[:, : 2 if steps else 1].copy(), by_effect[:-1]
    )


def _scarcity(learner: Integers) -> float:
    """How scarce the data is.

    It is above 1 with few learners, or if a few gave most of the answers.

    One learner's answers are not independent. So a few learners give little information, even if
    each has many answers.
    """
    sizes = np.bincount(learner).astype(float)
    return float(_FEW_LEARNERS * (sizes**2).sum() / sizes.sum() ** 2)


def _prior(weights: Sequence[float], concepts: int, effects: int, learner: Integers) -> Prior:
    shared, own = (
        np.repeat(precisions, [1, len(weights) - 1])
        for precisions in (_SHARED_PRECISIONS, _CONCEPT_PRECISIONS)
    )
    own[FORGETTING] = _CONCEPT_FORGETTING_PRECISION
    scarcity = _scarcity(learner)
    shared, own = shared * (1.0 + scarcity**2), own * (1.0 + scarcity / 3)
    precision = np.concatenate([shared, np.tile(own, concepts), np.full(effects, FIRST_PRECISION)])
    return Prior(np.pad(weights, (0, len(precision) - len(weights))), precision)


def monotone(weights: Floats) -> Floats:
    """Weights under which waiting never raises accuracy, and spacing never speeds forgetting."""
    weights, massed = weights.copy(), FORGETTING.start
    weights[..., _PAUSE] = np.minimum(weights[..., _PAUSE], 0.0)
    rates = weights[..., FORGETTING]
    mean = rates.mean(axis=-1)
    weights[..., massed], weights[..., massed + 1] = (
        np.maximum(rates[..., 0], mean),
        np.minimum(rates[..., 1], mean),
    )
    weights[..., FORGETTING] = np.maximum(weights[..., FORGETTING], 0.0)
    return weights
