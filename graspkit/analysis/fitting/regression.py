"""Logistic regression with normal priors, over a few dense and very many sparse columns.

Newton's method, with conjugate gradients for each step: a pass costs what the data hold, and no
matrix of all columns by all columns is ever built.
"""

from math import exp, log1p
from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.knowledge.extended import logistic

_MAX_STEPS, _MAX_DIRECTIONS = 50, 100
_EXACTNESS = 0.01  # a step is solved until this share of its squared residual is left
# The belief that an estimated spread starts from: as if five effects of variance 0.5 were known.
_KNOWN_EFFECTS, _KNOWN_VARIANCE = 5.0, 0.5
FIRST_PRECISION = 1 / _KNOWN_VARIANCE


class Design(NamedTuple):
    """A row for each outcome. The dense columns are numbered first."""

    dense: Floats
    starts: Integers  # row i has values[k] in columns[k], for k from starts[i] up to starts[i + 1]
    columns: Integers
    values: Floats
    groups: Integers  # row i has 1 in each of the columns groups[i], where -1 is none


class Prior(NamedTuple):
    """An independent normal belief on each coefficient."""

    mean: Floats
    precision: Floats


class Solution(NamedTuple):
    coefficients: Floats
    information: Floats  # what the data alone hold on each coefficient, given the others


class _Point(NamedTuple):
    value: float
    gradient: Floats
    information: Floats  # the diagonal
    dense_information: Floats


def regress(
    design: Design, outcomes: Floats, prior: Prior, start: Floats, tolerance: float
) -> Solution:
    """The most probable coefficients, to within `tolerance` of the highest log posterior."""
    variances = np.empty(len(outcomes), np.float32)

    def point_at(coefficients: Floats) -> _Point:
        width, away = design.dense.shape[1], coefficients - prior.mean
        sums = -prior.precision * away, np.zeros(len(start)), np.zeros((width, width))
        value = _measure(design, outcomes, coefficients, variances, *sums)
        return _Point(value - (prior.precision * away**2).sum() / 2, *sums)

    coefficients, point = start, point_at(start)
    for _ in range(_MAX_STEPS):
        step = _newton_step(design, variances, prior.precision, point)
        promise = (step * point.gradient).sum() / 2
        while promise > tolerance and (tried := point_at(coefficients + step)).value < point.value:
            step, promise = step / 2, promise / 2
        coefficients = coefficients + step
        if not promise > tolerance:
            break
        point = tried
    return Solution(coefficients, point.information)


def reestimate_precision(solution: Solution, precision: Floats, effects: slice) -> None:
    """Give these effects, whose mean is 0, the spread that the data show (MacKay's update)."""
    information, shared = solution.information[effects], precision[effects]
    pull = solution.coefficients[effects] * (information + shared)
    for _ in range(20):
        determined = (information / (information + shared)).sum()
        squares = ((pull / (information + shared)) ** 2).sum()
        shared[:] = (determined + _KNOWN_EFFECTS) / (squares + _KNOWN_EFFECTS * _KNOWN_VARIANCE)


def _newton_step(design: Design, variances: Floats, precision: Floats, point: _Point) -> Floats:
    width = design.dense.shape[1]
    dense_inverse = np.linalg.inv(point.dense_information + np.diag(precision[:width]))
    diagonal = point.information + precision

    def scaled(residual: Floats) -> Floats:
        result = residual / diagonal
        result[:width] = dense_inverse @ residual[:width]
        return result

    step, residual = np.zeros(len(precision)), point.gradient
    direction = scaled(residual)
    # Products are summed by hand, as a BLAS dot product varies with its number of threads.
    size = first_size = (residual * direction).sum()
    for _ in range(_MAX_DIRECTIONS):
        if size <= first_size * _EXACTNESS:
            break
        bent = precision * direction
        _bend(design, variances, direction, bent)
        length = size / (direction * bent).sum()
        step, residual = step + length * direction, residual - length * bent
        ahead = scaled(residual)
        size, last_size = (residual * ahead).sum(), size
        direction = ahead + size / last_size * direction
    return step


@kernel
def _measure(
    design: Design,
    outcomes: Floats,
    coefficients: Floats,
    variances: Floats,
    gradient: Floats,
    information: Floats,
    dense_information: Floats,
) -> float:
    """The log likelihood. Fills in the outcomes' variances, and adds to the last three."""
    dense, starts, columns, values, groups = design
    total = 0.0
    for row in range(len(outcomes)):
        score = _times(design, row, coefficients)
        chance = logistic(score)
        total += outcomes[row] * score - max(score, 0.0) - log1p(exp(-abs(score)))
        variance = variances[row] = chance * (1.0 - chance)
        _add(design, row, outcomes[row] - chance, gradient)
        for i in range(dense.shape[1]):
            for j in range(dense.shape[1]):
                dense_information[i, j] += variance * dense[row, i] * dense[row, j]
        for k in range(starts[row], starts[row + 1]):
            information[columns[k]] += variance * values[k] ** 2
        for k in range(groups.shape[1]):
            if groups[row, k] >= 0:
                information[groups[row, k]] += variance
    return total


@kernel
def _bend(design: Design, variances: Floats, direction: Floats, result: Floats) -> None:
    """Add the information matrix times `direction` to `result`."""
    for row in range(len(variances)):
        _add(design, row, variances[row] * _times(design, row, direction), result)


@kernel
def _times(design: Design, row: int, vector: Floats) -> float:
    """One row times a vector."""
    dense, starts, columns, values, groups = design
    total = 0.0
    for k in range(dense.shape[1]):
        total += dense[row, k] * vector[k]
    for k in range(starts[row], starts[row + 1]):
        total += values[k] * vector[columns[k]]
    for k in range(groups.shape[1]):
        if groups[row, k] >= 0:
            total += vector[groups[row, k]]
    return total


@kernel
def _add(design: Design, row: int, amount: float, vector: Floats) -> None:
    """Add so much of one row to a vector."""
    dense, starts, columns, values, groups = design
    for k in range(dense.shape[1]):
        vector[k] += amount * dense[row, k]
    for k in range(starts[row], starts[row + 1]):
        vector[columns[k]] += amount * values[k]
    for k in range(groups.shape[1]):
        if groups[row, k] >= 0:
            vector[groups[row, k]] += amount
