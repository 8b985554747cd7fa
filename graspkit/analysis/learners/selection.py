"""How a learner's ability is related to the amount that they practised.

In a real log, strong learners often meet more concepts, and finish each one sooner. A simulated
learner who takes a real one's place must follow the same pattern, or the two logs cannot be
compared.
"""

from random import Random
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri

from graspkit.analysis.fitting.rows import Floats
from graspkit.analysis.logs.log import Log

# Keeps the slopes near 0 where there are few learners, or all practised alike.
_RIDGE = 1.0


def workloads(log: Log) -> Floats:
    """A row for each learner, in order: the logarithms of their concepts and their answers."""
    each = log.frame.group_by("learner", maintain_order=True).agg(
        pl.col("concepts").explode().n_unique(), pl.len()
    )
    counts: Floats = each.drop("learner").to_numpy().astype(float)
    return np.log(counts)


class Selection(NamedTuple):
    """A linear regression of ability on workload."""

    usual_workload: tuple[float, ...]
    slopes: tuple[float, ...]
    residual_sd: float

    @classmethod
    def fit(cls, workload: Floats, ability: Floats) -> "Selection":
        usual = workload.mean(axis=0)
        away = workload - usual
        slopes = np.linalg.solve(away.T @ away + _RIDGE * np.eye(len(usual)), away.T @ ability)
        return cls(tuple(usual), tuple(slopes), float((ability - away @ slopes).std()))

    def draw_abilities(self, workload: Floats, rng: Random) -> Floats:
        """Draw an ability for each row of `workload`.

        The draws are evenly spaced quantiles, so that a small class is not strong or weak by
        chance.
        """
        count = len(workload)
        ranks = np.array(rng.sample(range(count), count))
        expected = (workload - self.usual_workload) @ self.slopes
        abilities: Floats = expected + self.residual_sd * ndtri((ranks + 0.5) / count)
        return abilities
