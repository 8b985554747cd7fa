"""Finds each concept's most probable BKT parameters, by Fisher scoring.

This is the work that an executor is handed. A concept's result does not depend on which others
share its batch.
"""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.histories import Histories
from graspkit.analysis.fitting.likelihood import likelihood
from graspkit.analysis.fitting.prefix_tree import Forest, forest_of
from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.analysis.fitting.space import Space

# The prior: positions are normal around a centre, with this standard deviation. Cross-validation
# on six public logs was level from 1.25 to 2.
SPREAD = 1.5
# A search ends when a further step promises less log likelihood than this, which is about a
# third of a standard error from the top. Going closer did not help in cross-validation.
TOLERANCE = 0.05
MAX_ITERATIONS = 200
_LONGEST_STEP = 1.5


class Estimates(NamedTuple):
    """A row for each concept."""

    positions: Floats
    standard_errors: Floats  # of the parameters
    log_likelihood: Floats
    iterations: Integers
    converged: Integers


class _Posterior(NamedTuple):
    """The log posterior at some positions, a row for each concept."""

    positions: Floats
    log_likelihood: Floats
    value: Floats
    gradient: Floats
    information: Floats


def estimate(histories: Histories, space: Space, centre: Floats) -> Estimates:
    """Fit each concept, from `centre` and shrunk toward it."""
    forest = forest_of(histories)
    count = len(forest.roots) - 1
    open_trees = np.arange(count)
    best = _posterior(forest, open_trees, np.tile(centre, (count, 1)), space, centre)
    reach, iterations = np.ones(count), np.zeros(count, np.int64)
    curvature = best.information.copy()
    for _ in range(MAX_ITERATIONS):
        gradient = best.gradient[open_trees]
        step = np.linalg.solve(curvature[open_trees], gradient[..., None])[..., 0]
        promising = (step * gradient).sum(axis=1) / 2 > TOLERANCE
        open_trees, step, gradient = open_trees[promising], step[promising], gradient[promising]
        if not len(open_trees):
            break
        step *= (reach[open_trees] / np.maximum(1, abs(step).max(axis=1) / _LONGEST_STEP))[:, None]
        tried = _posterior(forest, open_trees, best.positions[open_trees] + step, space, centre)
        better = tried.value > best.value[open_trees]
        for kept, new in zip(best, tried, strict=True):
            kept[open_trees[better]] = new[better]
        curvature[open_trees] = _corrected(
            best.information[open_trees], step, gradient - tried.gradient
        )
        reach[open_trees] = np.minimum(1, reach[open_trees] * np.where(better, 2, 0.5))
        iterations[open_trees] += 1

    converged = np.ones(count, np.int8)
    converged[open_trees] = 0
    stretch = space.at(best.positions)[1]
    covariance = stretch @ np.linalg.inv(best.information) @ stretch.mT
    errors = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
    return Estimates(best.positions, errors, best.log_likelihood, iterations, converged)


def _posterior(
    forest: Forest, trees: Integers, positions: Floats, space: Space, centre: Floats
) -> _Posterior:
    table, stretch = space.at(positions)
    value, gradient, information = likelihood(forest, trees, table)
    away = (positions - centre) / SPREAD
    return _Posterior(
        positions,
        value,
        value - (away**2).sum(axis=1) / 2,
        (gradient[:, None] @ stretch)[:, 0] - away / SPREAD,
        stretch.mT @ information @ stretch + np.eye(5) / SPREAD**2,
    )


def _corrected(curvature: Floats, step: Floats, fall: Floats) -> Floats:
    """The curvature, made to agree with the gradient's fall over a step (a damped BFGS update).

    Real learners are not BKT's, so the Fisher information alone would only creep to the top.
    """
    foreseen = (curvature @ step[..., None])[..., 0]
    expected, found = (step * foreseen).sum(axis=1), (step * fall).sum(axis=1)
    trust = 0.8 * expected / np.maximum(expected - found, 0.8 * expected)
    fall = foreseen + trust[:, None] * (fall - foreseen)
    fall, foreseen = (v / np.sqrt((step * v).sum(axis=1))[:, None] for v in (fall, foreseen))
    added: Floats = fall[..., None] * fall[:, None] - foreseen[..., None] * foreseen[:, None]
    return curvature + added
