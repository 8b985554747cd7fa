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
    PINNED,
    Design,
    Prior,
    estimate_precision,
    regress,
)
from graspkit.analysis.fitting.rows import Floats, Rows, rounded
from graspkit.tables.writing import write_csv
from graspkit.values import Value

# Intercepts are shrunk toward their mean, and slopes toward 0.
_MEAN_PRECISION, _INTERCEPT_PRECISION, _SLOPE_PRECISION = 0.1, 0.5, 16.0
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
    rows, outcomes = rows.only(counted), outcomes[counted]
    count, learners = len(concepts), int(rows.learner.max()) + 1
    features = np.column_stack([np.ones(len(rows.concept), np.float32), _earlier(rows)])
    groups = np.arange(learners, dtype=np.int32)[:, None].copy()  # each learner has an ability
    design = Design(rows.starts, rows.concept, features, 1.0, rows.learner, groups, count)
    prior = Prior(*np.zeros((2, 2 * (1 + count) + learners)))
    on_shared, on_curves, on_abilities = design.parts(prior.precision)
    on_shared[:], on_abilities[:] = (_MEAN_PRECISION, PINNED), FIRST_PRECISION
    on_curves[:] = _INTERCEPT_PRECISION, _SLOPE_PRECISION

    coefficients, rounds = prior.mean.copy(), 0
    # Practice does not lower the chance of success: a slope that would fall is pinned at 0.
    while (falling := design.parts(coefficients)[1][:, 1] < 0).any() or rounds < _LEAST_ROUNDS:
        on_curves[falling, 1] = PINNED
        coefficients[prior.precision == PINNED] = 0.0
        coefficients, information = regress(design, outcomes, prior, coefficients, _TOLERANCE)
        abilities = design.parts(coefficients)[2]
        on_abilities[:] = estimate_precision(abilities, information, on_abilities)
        coefficients[prior.precision == PINNED] = 0.0
        rounds += 1

    intercepts, slopes = rounded(design.expand(coefficients)[0].T)
    curves = map(AfmConcept, intercepts, slopes, np.bincount(rows.concept, None, count).tolist())
    fits = {name: fit for name, fit in zip(concepts, curves, strict=True) if fit.opportunities}
    return AfmFit(MappingProxyType(fits), round(float(on_abilities[0]) ** -0.5, 4))


def _earlier(rows: Rows) -> Floats:
    """For each concept of each opportunity, how many opportunities the learner had on it before."""
    pairs = pl.DataFrame(
        {"learner": np.repeat(rows.learner, np.diff(rows.starts)), "concept": rows.concept}
    )
    earlier = pairs.select(pl.int_range(pl.len(), dtype=pl.UInt32).over("learner", "concept"))
    return earlier.to_series().cast(pl.Float32).to_numpy()
