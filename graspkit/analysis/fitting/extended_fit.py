"""Fits the extended model on top of fitted BKT parameters.

Its trends depend on the difficulties and its difficulties on the trends, so the fit takes turns:
walk the log to get each opportunity's features, then regress the outcomes on them.
"""

from collections import Counter
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import attrs
import numpy as np

from graspkit.analysis.fitting.bkt_fit import Progress
from graspkit.analysis.fitting.regression import (
    FIRST_PRECISION,
    Design,
    Prior,
    reestimate_precision,
    regress,
)
from graspkit.analysis.fitting.rows import Floats, Integers, Rows, rounded, unaided_right
from graspkit.analysis.fitting.walk import EXPECTING, Items, coefficients_of, walk
from graspkit.course.policy import BktParameters
from graspkit.knowledge.extended import Extended, Trend, Weights

# These were chosen by cross-validation on six public logs. A weight is where a fit starts, and
# what it is shrunk toward: a small log gives about these.
_LEARNER_TRENDS = (
    Trend(decay=1.0, damping=2.0, weight=0.4),
    Trend(decay=0.97, damping=2.0, weight=0.45),
    Trend(decay=0.8, damping=1.0, weight=0.35),
    Trend(decay=0.3, damping=1.0, weight=0.25),
)
_CONCEPT_TRENDS = (
    Trend(decay=1.0, damping=1.0, weight=0.0),
    Trend(decay=0.8, damping=1.0, weight=0.15),
    Trend(decay=0.3, damping=1.0, weight=0.1),
)
_BKT_WEIGHT, _FIRST_WEIGHT, _GAP_WEIGHT = 0.35, -0.4, -0.1
# BKT was fitted to these very answers and so looks better than it is: its weight is held tightest.
_INTERCEPT_PRECISION, _BKT_PRECISION, _FEATURE_PRECISION, _CONCEPT_PRECISION = 1, 2000, 100, 2
_ROUNDS = 3
_TOLERANCE = 0.5


class _Columns(NamedTuple):
    """The regression's columns: the features, then an ease for each concept, problem and step."""

    features: int
    concepts: list[str]
    problems: list[str]
    steps: list[tuple[str, str]]

    def spans(self) -> list[slice]:
        """Where those four lie."""
        sizes = self.features, len(self.concepts), len(self.problems), len(self.steps)
        return [slice(sum(sizes[:n]), sum(sizes[: n + 1])) for n in range(4)]


def fit_extended(
    rows: Rows,
    concepts: list[str],
    items: Items,
    parameters: Mapping[str, BktParameters],
    typical: BktParameters,
    weights: Weights,
    progress: Progress,
) -> Extended:
    model = Extended(
        intercept=0.0,
        bkt_weight=_BKT_WEIGHT,
        first_weight=_FIRST_WEIGHT,
        gap_weight=_GAP_WEIGHT,
        learner_trends=_LEARNER_TRENDS,
        concept_trends=_CONCEPT_TRENDS,
        typical=typical,
        concept_difficulty={},
        problem_difficulty={},
        step_difficulty={},
        parameters=MappingProxyType(dict(parameters)),
        weights=weights,
    )
    columns = _columns(len(coefficients_of(model)), concepts, items)
    design, outcomes = _design(rows, items, columns), unaided_right(rows)
    features, concept_eases, problem_eases, step_eases = columns.spans()
    coefficients, precision = np.zeros(step_eases.stop), np.full(step_eases.stop, FIRST_PRECISION)
    coefficients[features] = coefficients_of(model)
    precision[features], precision[concept_eases] = _FEATURE_PRECISION, _CONCEPT_PRECISION
    precision[:2] = _INTERCEPT_PRECISION, _BKT_PRECISION

    prior = Prior(coefficients, precision)
    # With no difficulties yet, plain BKT is the best guess at what is expected of anyone.
    model = attrs.evolve(model, bkt_weight=1.0, first_weight=0.0, gap_weight=0.0)
    for done in range(1, _ROUNDS + 1):
        walk(model, rows, outcomes, concepts, items, design.dense)
        solution = regress(design, outcomes, prior, coefficients, _TOLERANCE)
        reestimate_precision(solution, precision, problem_eases)
        reestimate_precision(solution, precision, step_eases)
        coefficients = solution.coefficients
        model = _with_coefficients(model, columns, coefficients)
        progress(done / _ROUNDS)
    return model


def _columns(features: int, concepts: list[str], items: Items) -> _Columns:
    used = np.flatnonzero(np.bincount(items.of)).tolist()
    asked = [(problem, step) for problem, step in map(items.keys.__getitem__, used) if problem]
    step_counts = Counter(problem for problem, _ in asked)
    # The only step of a problem needs no difficulty of its own.
    steps = [(problem, step) for problem, step in asked if step and step_counts[problem] > 1]
    return _Columns(features, concepts, list(step_counts), steps)


def _design(rows: Rows, items: Items, columns: _Columns) -> Design:
    _, concept_eases, problem_eases, _ = columns.spans()
    column_of: dict[object, int] = {
        key: n for n, key in enumerate([*columns.problems, *columns.steps], problem_eases.start)
    }
    groups: Integers = np.array(
        [(column_of.get(key[0], -1), column_of.get(key, -1)) for key in items.keys], np.int32
    )
    sizes = np.diff(rows.starts)
    return Design(
        dense=np.empty((len(sizes), columns.features), np.float32),
        starts=rows.starts,
        columns=rows.concept + concept_eases.start,
        values=np.repeat(np.reciprocal(sizes, dtype=np.float32), sizes),
        groups=groups[:, : 2 if columns.steps else 1].take(items.of, axis=0),
    )


def _with_coefficients(model: Extended, columns: _Columns, coefficients: Floats) -> Extended:
    features, *eases = columns.spans()
    weights = rounded(coefficients[features])
    intercept, bkt_weight, first_weight, gap_weight = weights[:EXPECTING]
    given = model.learner_trends + model.concept_trends
    trends = tuple(
        attrs.evolve(t, weight=w) for t, w in zip(given, weights[EXPECTING:], strict=True)
    )
    concepts, problems, steps = ((0.0 - coefficients[span].round(5)).tolist() for span in eases)
    by_problem: dict[str, dict[str, float]] = {}
    for (problem, step), difficulty in zip(columns.steps, steps, strict=True):
        by_problem.setdefault(problem, {})[step] = difficulty
    return attrs.evolve(
        model,
        intercept=intercept,
        bkt_weight=bkt_weight,
        first_weight=first_weight,
        gap_weight=gap_weight,
        learner_trends=trends[: len(model.learner_trends)],
        concept_trends=trends[len(model.learner_trends) :],
        concept_difficulty=MappingProxyType(
            {name: value for name, value in zip(columns.concepts, concepts, strict=True) if value}
        ),
        problem_difficulty=MappingProxyType(dict(zip(columns.problems, problems, strict=True))),
        step_difficulty=MappingProxyType({k: MappingProxyType(v) for k, v in by_problem.items()}),
    )
