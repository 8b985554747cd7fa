"""Fits BKT in two stages.

The first fit pools all concepts. Then each concept is fitted, and shrunk towards the pooled result.

Each fit finds the most probable parameters by Fisher scoring. A concept's result does not depend
on which others share its batch, so an executor may split the work as it likes.
"""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.bounds import Bounds
from graspkit.analysis.fitting.histories import Forest, Histories, forest_of
from graspkit.analysis.fitting.likelihood import likelihood
from graspkit.analysis.fitting.rows import Floats, Integers, Progress, parameter_table, rounded
from graspkit.core import BktParameters, ConceptFit

# With fewer than either, a concept is flagged as thin.
THIN_LEARNERS, THIN_OPPORTUNITIES = 20, 100
# The pooled fit uses only the start of each history, so that a few long histories do not dominate
# it.
_POOLED_HISTORIES, _POOLED_LENGTH = 5_000, 20
_BATCH_ANSWERS = 250_000
_EXECUTOR_BATCHES = 32
# The prior: positions are normal around a centre, with these standard deviations. Slip and guess
# have a tighter prior, because short histories cannot separate them from initial knowledge.
SPREAD = np.array([1.5, 1.5, 0.75, 0.75, 1.5])
# A search ends when the next step would gain less log likelihood than this. That is about a third
# of a standard error from the maximum. Going closer did not help in cross-validation.
TOLERANCE = 0.05
MAX_ITERATIONS = 200
_LONGEST_STEP = 1.5


class BktEstimates(NamedTuple):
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


def fit_bkt(
    histories: Histories, bounds: Bounds, executor: Executor | None, progress: Progress
) -> list[ConceptFit]:
    defaults = bounds.near(parameter_table([BktParameters()])[0])
    pooled = histories.pooled(_POOLED_HISTORIES, _POOLED_LENGTH)
    centre = estimate(pooled, bounds, defaults).positions[0]

    fits: list[ConceptFit] = []
    done = 0
    for batch, estimates in _estimate_batches(histories, bounds, centre, executor):
        fits += _concept_fits(batch, estimates, bounds)
        done += len(batch.symbols)
        progress(done / len(histories.symbols))
    return fits


def _estimate_batches(
    histories: Histories, bounds: Bounds, centre: Floats, executor: Executor | None
) -> Iterator[tuple[Histories, BktEstimates]]:
    if executor is None:
        for batch in _batches(histories, _BATCH_ANSWERS):
            yield batch, estimate(batch, bounds, centre)
        return
    size = min(_BATCH_ANSWERS, len(histories.symbols) // _EXECUTOR_BATCHES + 1)
    jobs = [
        (batch, executor.submit(estimate, batch, bounds, centre))
        for batch in _batches(histories, size)
    ]
    try:
        for batch, job in jobs:
            yield batch, job.result()
    except BaseException:
        for _, job in jobs:
            job.cancel()
        raise


def _batches(histories: Histories, answers: int) -> Iterator[Histories]:
    """Split the concepts into batches that each have about the given number of answers."""
    sizes = histories.opportunities()
    cuts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // answers)) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(sizes)]):
        yield histories.part(first, end)


def _concept_fits(
    batch: Histories, estimates: BktEstimates, bounds: Bounds
) -> Iterator[ConceptFit]:
    learners, opportunities = batch.learners(), batch.opportunities()
    return map(  # in the order of ConceptFit's fields
        ConceptFit,
        starmap(BktParameters, rounded(bounds.parameters(estimates.positions))),
        starmap(BktParameters, rounded(estimates.standard_errors)),
        learners.tolist(),
        opportunities.tolist(),
        estimates.log_likelihood.round(3).tolist(),
        estimates.iterations.tolist(),
        estimates.converged.astype(bool).tolist(),
        ((learners < THIN_LEARNERS) | (opportunities < THIN_OPPORTUNITIES)).tolist(),
    )


def estimate(histories: Histories, bounds: Bounds, centre: Floats) -> BktEstimates:
    """Fit each concept, from `centre` and shrunk toward it."""
    forest = forest_of(histories)
    count = len(forest.roots) - 1
    open_trees = np.arange(count)
    best = _posterior(forest, open_trees, np.tile(centre, (count, 1)), bounds, centre)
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
        tried = _posterior(forest, open_trees, best.positions[open_trees] + step, bounds, centre)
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
    _, stretch = bounds.with_derivatives(best.positions)
    covariance = stretch @ np.linalg.inv(best.information) @ stretch.mT
    errors = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
    return BktEstimates(best.positions, errors, best.log_likelihood, iterations, converged)


def _posterior(
    forest: Forest, trees: Integers, positions: Floats, bounds: Bounds, centre: Floats
) -> _Posterior:
    table, stretch = bounds.with_derivatives(positions)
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
    """Correct the curvature with the change of the gradient over a step (a damped BFGS update).

    Real learners do not follow BKT exactly, so with the Fisher information alone the search would
    converge very slowly.
    """
    foreseen = (curvature @ step[..., None])[..., 0]
    expected, found = (step * foreseen).sum(axis=1), (step * fall).sum(axis=1)
    trust = 0.8 * expected / np.maximum(expected - found, 0.8 * expected)
    fall = foreseen + trust[:, None] * (fall - foreseen)
    fall, foreseen = (v / np.sqrt((step * v).sum(axis=1))[:, None] for v in (fall, foreseen))
    added: Floats = fall[..., None] * fall[:, None] - foreseen[..., None] * foreseen[:, None]
    return curvature + added
