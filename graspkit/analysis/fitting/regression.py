"""Logistic regression in which each concept has its own weights, drawn towards shared ones.

    score = Σ over the row's concepts of (shared weights + the concept's adjustments) · features
            + the effects of the groups that the row's item is in

Every coefficient has a normal prior. The search is Newton's method, with conjugate gradients for
each step: a pass costs what the data hold, and no matrix of all columns by all is ever built.
"""

from collections.abc import Callable
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.core import logistic

_MAX_DIRECTIONS = 100
_EXACTNESS = 0.01  # a step is solved until this share of its squared residual is left
# The prior for an estimated spread. It has the weight of five known effects with variance 0.5.
_KNOWN_EFFECTS, _KNOWN_VARIANCE = 5.0, 0.5
FIRST_PRECISION = 1 / _KNOWN_VARIANCE
PINNED = 1e12  # the precision that holds a coefficient at its prior mean


class Design(NamedTuple):
    """A row for each outcome, with an entry for each of the row's concepts."""

    starts: Integers  # row i has the entries from starts[i] up to starts[i + 1]
    concept: Integers  # by entry
    features: NDArray[Any]  # by entry, as multiples of `unit`, so that they can be small integers
    unit: float
    item: Integers  # by row
    groups: Integers  # for each item, the effects that it has, where -1 is none
    concepts: int

    def parts(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the shared weights, each concept's adjustments, and the effects."""
        width = self.features.shape[1]
        end = width * (1 + self.concepts)
        return vector[:width], vector[width:end].reshape(-1, width), vector[end:]

    def expand(self, vector: Floats) -> tuple[Floats, Floats]:
        """Each concept's whole weights, and the sum of each item's effects."""
        shared, adjustments, effects = self.parts(vector)
        return shared + adjustments, np.append(effects, 0.0)[self.groups].sum(axis=1)

    def collect(self, by_concept: Floats, by_item: Floats, size: int) -> Floats:
        """The transpose of `expand`: sums by concept and by item, as sums by coefficient."""
        effects = size - by_concept.size - by_concept.shape[1]
        repeated = np.repeat(by_item, self.groups.shape[1])
        by_effect = np.bincount(self.groups.ravel() + 1, repeated, effects + 1)[1:]
        return np.concatenate([by_concept.sum(axis=0), by_concept.ravel(), by_effect])


class Prior(NamedTuple):
    """An independent normal belief on each coefficient."""

    mean: Floats
    precision: Floats


class Solution(NamedTuple):
    coefficients: Floats
    information: Floats  # the information that the data gives on each effect, with all else fixed


def regress(
    design: Design, outcomes: Floats, prior: Prior, start: Floats, tolerance: float, steps: int = 50
) -> Solution:
    """Find the most probable coefficients.

    Stop within `tolerance` of the maximum, or at the limit on steps.
    """
    residuals, variances = np.empty((2, len(outcomes)), np.float32)

    def log_posterior(coefficients: Floats) -> float:
        weights, eases = design.expand(coefficients)
        fit = _measure(design, outcomes, weights * design.unit, eases, residuals, variances)
        return fit - float((prior.precision * (coefficients - prior.mean) ** 2).sum()) / 2

    coefficients, value = start, log_posterior(start)
    for _ in range(steps):
        gradient, blocks, information = _derivatives(design, residuals, variances, len(start))
        gradient -= prior.precision * (coefficients - prior.mean)
        rough_solve = _rough_solver(design, blocks, information, prior.precision)
        step = _newton_step(design, variances, prior.precision, gradient, rough_solve)
        promise = (step * gradient).sum() / 2
        while promise > tolerance and (tried := log_posterior(coefficients + step)) < value:
            step, promise = step / 2, promise / 2
        coefficients = coefficients + step
        if not promise > tolerance:
            break
        value = tried
    return Solution(coefficients, information)


def estimate_precision(
    effects: Floats, information: Floats, precision: Floats, family: Integers | None = None
) -> Floats:
    """Estimate how widely the effects are spread, with MacKay's update.

    The effects have mean 0, and were fitted under `precision`. Each `family` gets its own spread,
    which is shrunk towards the spread of all effects.
    """
    pull = effects * (information + precision)
    for _ in range(10):
        determined = information / (information + precision)
        squares = (pull / (information + precision)) ** 2
        known_squares = _KNOWN_EFFECTS * _KNOWN_VARIANCE
        variance = (squares.sum() + known_squares) / (determined.sum() + _KNOWN_EFFECTS)
        if family is None:
            precision = np.full(len(effects), 1 / variance)
        else:
            known = np.bincount(family, determined) + _KNOWN_EFFECTS
            precision = (known / (np.bincount(family, squares) + _KNOWN_EFFECTS * variance))[family]
    return precision


def _derivatives(
    design: Design, residuals: Floats, variances: Floats, size: int
) -> tuple[Floats, Floats, Floats]:
    """The log likelihood's gradient, and its information on each concept's weights and effect."""
    width = design.features.shape[1]
    by_concept, by_item = np.zeros((design.concepts, width)), np.zeros((2, len(design.groups)))
    blocks = np.zeros((design.concepts, width, width))
    _differentiate(design, residuals, variances, by_concept, blocks, by_item)
    information = design.parts(design.collect(by_concept, by_item[1], size))[2]
    gradient = design.collect(by_concept * design.unit, by_item[0], size)
    return gradient, blocks * design.unit**2, information


def _rough_solver(
    design: Design, blocks: Floats, information: Floats, precision: Floats
) -> Callable[[Floats], Floats]:
    """Solve Newton's equations approximately, as if weights and effects were independent."""
    on_shared, on_adjustments, on_effects = design.parts(precision)
    own = np.linalg.inv(blocks + on_adjustments[..., None] * np.eye(len(on_shared)))
    passed_on = blocks @ own
    # What is left for the shared weights once each concept has adjusted (the Schur complement).
    left = np.linalg.inv(np.diag(on_shared) + (passed_on * on_adjustments[:, None]).sum(axis=0))

    def solve(vector: Floats) -> Floats:
        shared, adjustments, effects = design.parts(vector)
        shared = left @ (shared - np.einsum("cij,cj->i", passed_on, adjustments))
        adjustments = np.einsum("cij,cj->ci", own, adjustments - blocks @ shared)
        return np.concatenate([shared, adjustments.ravel(), effects / (information + on_effects)])

    return solve


def _newton_step(
    design: Design,
    variances: Floats,
    precision: Floats,
    gradient: Floats,
    rough_solve: Callable[[Floats], Floats],
) -> Floats:
    step, residual = np.zeros(len(precision)), gradient
    direction = rough_solve(residual)
    # Products are summed by hand, as a BLAS dot product varies with its number of threads.
    size = first_size = (residual * direction).sum()
    for _ in range(_MAX_DIRECTIONS):
        if size <= first_size * _EXACTNESS:
            break
        weights, eases = design.expand(direction)
        by_concept, by_item = np.zeros_like(weights), np.zeros_like(eases)
        _times_information(design, variances, weights * design.unit, eases, by_concept, by_item)
        bent = precision * direction + design.collect(by_concept * design.unit, by_item, len(step))
        length = size / (direction * bent).sum()
        step, residual = step + length * direction, residual - length * bent
        ahead = rough_solve(residual)
        size, last_size = (residual * ahead).sum(), size
        direction = ahead + size / last_size * direction
    return step


@kernel
def _measure(
    design: Design,
    outcomes: Floats,
    weights: Floats,
    eases: Floats,
    residuals: Floats,
    variances: Floats,
) -> float:
    """The log likelihood. Fills in each outcome's residual and variance."""
    total = 0.0
    for row in range(len(outcomes)):
        score = _score(design, row, weights, eases)
        likelier = logistic(abs(score))
        chance = likelier if score > 0.0 else 1.0 - likelier
        total += outcomes[row] * score - max(score, 0.0) + log(likelier)
        residuals[row], variances[row] = outcomes[row] - chance, chance * (1.0 - chance)
    return total


@kernel
def _differentiate(
    design: Design,
    residuals: Floats,
    variances: Floats,
    gradients: Floats,
    blocks: Floats,
    by_item: Floats,  # the gradient, then the information
) -> None:
    """Add up the gradient and the information.

    Terms between two concepts are left out of `blocks`. Multiplying by the row's number of concepts
    makes up for them.
    """
    values = np.empty(design.features.shape[1])
    for row in range(len(residuals)):
        by_item[0, design.item[row]] += residuals[row]
        by_item[1, design.item[row]] += variances[row]
        first, end = design.starts[row], design.starts[row + 1]
        for entry in range(first, end):
            concept = np.uint32(design.concept[entry])
            for i in range(len(values)):
                values[i] = design.features[entry, i]
                gradients[concept, i] += residuals[row] * values[i]
            for i in range(len(values)):
                times = variances[row] * (end - first) * values[i]
                for j in range(len(values)):
                    blocks[concept, i, j] += times * values[j]


@kernel
def _times_information(
    design: Design,
    variances: Floats,
    weights: Floats,
    eases: Floats,
    by_concept: Floats,
    by_item: Floats,
) -> None:
    """Multiply the information matrix by a direction, and add the result to the last two
    arguments.
    """
    for row in range(len(variances)):
        amount = variances[row] * _score(design, row, weights, eases)
        by_item[design.item[row]] += amount
        for entry in range(design.starts[row], design.starts[row + 1]):
            concept = np.uint32(design.concept[entry])
            for i in range(weights.shape[1]):
                by_concept[concept, i] += amount * design.features[entry, i]


@kernel
def _score(design: Design, row: int, weights: Floats, eases: Floats) -> float:
    score: float = eases[design.item[row]]
    for entry in range(design.starts[row], design.starts[row + 1]):
        concept = np.uint32(design.concept[entry])
        for i in range(weights.shape[1]):
            score += weights[concept, i] * design.features[entry, i]
    return score
