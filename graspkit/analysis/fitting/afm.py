"""Fits the additive factors model, which the simulator draws its learners from.

logit P(right) = ability + Σ over the step's concepts of intercept + slope · earlier opportunities
"""

import os
from collections.abc import Mapping
from types import MappingProxyType

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.regression import (
    FIRST_PRECISION,
    Design,
    Prior,
    reestimate_precision,
    regress,
)
from graspkit.analysis.fitting.rows import Floats, Rows, rounded
from graspkit.tables.writing import write_csv
from graspkit.values import Value

# Intercepts are shrunk toward their mean, and slopes toward 0.
_MEAN_PRECISION, _INTERCEPT_PRECISION, _SLOPE_PRECISION = 0.1, 0.5, 16.0
_PINNED = 1e18
_LEAST_ROUNDS = 4
_TOLERANCE = 0.01


@attrs.frozen
class AfmConcept(Value):
    """A concept's learning curve, in logits, and the data behind it."""

    intercept: float
    slope: float  # never negative
    opportunities: int


@attrs.frozen
class AfmFit(Value):
    """Learning curves by concept, and the standard deviation of the learners' abilities."""

    concepts: Mapping[str, AfmConcept] = attrs.field(hash=False, repr=False)
    ability_sd: float

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the CSV table that the simulator reads: concept, intercept, slope."""
        curves = [(name, fit.intercept, fit.slope) for name, fit in self.concepts.items()]
        write_csv(pl.DataFrame(curves, ["concept", "intercept", "slope"], orient="row"), path)


def fit_afm(rows: Rows, weights: Floats, concepts: list[str]) -> AfmFit:
    """Fit the opportunities that are evidence, with their weights as the outcomes."""
    outcomes = weights.astype(np.float32)[rows.answer]
    counted = ~np.isnan(outcomes)
    rows, outcomes = _only(rows, counted), outcomes[counted]
    count = len(concepts)
    intercepts, slopes = slice(1, 1 + count), slice(1 + count, 1 + 2 * count)
    abilities = slice(slopes.stop, slopes.stop + int(rows.learner.max()) + 1)
    columns = [rows.concept + intercepts.start, rows.concept + slopes.start]
    design = Design(
        dense=np.diff(rows.starts).astype(np.float32)[:, None].copy(),  # the mean intercept's
        starts=rows.starts * 2,
        columns=np.column_stack(columns).ravel(),
        values=np.column_stack([np.ones(len(rows.concept), np.float32), _earlier(rows)]).ravel(),
        groups=(rows.learner + abilities.start)[:, None].copy(),
    )
    coefficients: Floats = np.zeros(abilities.stop)
    precision = np.full(abilities.stop, FIRST_PRECISION)
    precision[0], precision[intercepts] = _MEAN_PRECISION, _INTERCEPT_PRECISION
    precision[slopes] = _SLOPE_PRECISION

    prior, rounds = Prior(np.zeros(abilities.stop), precision), 0
    # Practice does not lower the chance of success: a slope that would fall is pinned at 0.
    while (falling := coefficients[slopes] < 0).any() or rounds < _LEAST_ROUNDS:
        precision[slopes][falling] = _PINNED
        coefficients[precision == _PINNED] = 0.0
        solution = regress(design, outcomes, prior, coefficients, _TOLERANCE)
        reestimate_precision(solution, precision, abilities)
        coefficients, rounds = solution.coefficients, rounds + 1
        coefficients[precision == _PINNED] = 0.0

    curves = map(
        AfmConcept,
        rounded(coefficients[0] + coefficients[intercepts]),
        rounded(coefficients[slopes]),
        np.bincount(rows.concept, minlength=count).tolist(),
    )
    fits = {name: fit for name, fit in zip(concepts, curves, strict=True) if fit.opportunities}
    return AfmFit(MappingProxyType(fits), round(float(precision[abilities.start]) ** -0.5, 4))


def _only(rows: Rows, kept: np.ndarray) -> Rows:
    sizes = np.diff(rows.starts)
    starts = np.append(0, sizes[kept].cumsum()).astype(rows.starts.dtype)
    return Rows(rows.learner[kept], rows.answer[kept], starts, rows.concept[np.repeat(kept, sizes)])


def _earlier(rows: Rows) -> Floats:
    """For each (opportunity, concept): how many opportunities the learner had on it before."""
    pairs = pl.DataFrame(
        {"learner": np.repeat(rows.learner, np.diff(rows.starts)), "concept": rows.concept}
    )
    earlier = pairs.select(pl.int_range(pl.len(), dtype=pl.UInt32).over("learner", "concept"))
    return earlier.to_series().cast(pl.Float32).to_numpy()
