"""Fits BKT: once to all concepts pooled, then to each concept, shrunk toward that."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from itertools import pairwise, starmap

import numpy as np

from graspkit.analysis.fitting.histories import Histories
from graspkit.analysis.fitting.rows import Floats, parameter_table, rounded
from graspkit.analysis.fitting.scoring import Estimates, estimate
from graspkit.analysis.fitting.space import Space
from graspkit.course.policy import BktParameters
from graspkit.knowledge.model import ConceptFit

# Called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], object]

# With fewer than either, a concept is flagged as thin.
THIN_LEARNERS, THIN_OPPORTUNITIES = 20, 100
# The pooled fit takes only openings, so that a few long histories do not decide it.
_POOLED_HISTORIES, _POOLED_LENGTH = 5_000, 20
_BATCH_ANSWERS = 250_000
_EXECUTOR_BATCHES = 32


def fit_bkt(
    histories: Histories, space: Space, executor: Executor | None, progress: Progress
) -> tuple[BktParameters, list[ConceptFit]]:
    """The parameters of a typical concept, and the fit of each."""
    defaults = space.near(parameter_table([BktParameters()])[0])
    pooled = histories.pooled(_POOLED_HISTORIES, _POOLED_LENGTH)
    centre = estimate(pooled, space, defaults).positions[0]

    fits: list[ConceptFit] = []
    done = 0
    for batch, estimates in _estimate_batches(histories, space, centre, executor):
        fits += _concept_fits(batch, estimates, space)
        done += len(batch.symbols)
        progress(done / len(histories.symbols))
    return BktParameters(*rounded(space.at(centre)[0])), fits


def _estimate_batches(
    histories: Histories, space: Space, centre: Floats, executor: Executor | None
) -> Iterator[tuple[Histories, Estimates]]:
    if executor is None:
        for batch in _batches(histories, _BATCH_ANSWERS):
            yield batch, estimate(batch, space, centre)
        return
    size = min(_BATCH_ANSWERS, len(histories.symbols) // _EXECUTOR_BATCHES + 1)
    jobs = [
        (batch, executor.submit(estimate, batch, space, centre))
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
    """Runs of whole concepts, with about so many answers each."""
    sizes = histories.opportunities()
    cuts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // answers)) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(sizes)]):
        yield histories.part(first, end)


def _concept_fits(batch: Histories, estimates: Estimates, space: Space) -> Iterator[ConceptFit]:
    learners, opportunities = batch.learners(), batch.opportunities()
    return map(  # in the order of ConceptFit's fields
        ConceptFit,
        starmap(BktParameters, rounded(space.at(estimates.positions)[0])),
        starmap(BktParameters, rounded(estimates.standard_errors)),
        learners.tolist(),
        opportunities.tolist(),
        estimates.log_likelihood.round(3).tolist(),
        estimates.iterations.tolist(),
        estimates.converged.astype(bool).tolist(),
        ((learners < THIN_LEARNERS) | (opportunities < THIN_OPPORTUNITIES)).tolist(),
    )
