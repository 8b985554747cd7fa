"""`fit`: a log in, a model out."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Literal, overload

import attrs
import numpy as np

from graspkit.analysis.fitting.afm import AfmFit, fit_afm
from graspkit.analysis.fitting.bkt_fit import fit_bkt
from graspkit.analysis.fitting.bounds import bounds_of
from graspkit.analysis.fitting.extended_fit import fit_extended
from graspkit.analysis.fitting.histories import histories_of
from graspkit.analysis.fitting.rows import Evidence, Progress, by_answer, names, rows_of, tabulate
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.core import Model
from graspkit.errors import DataError, InputError, suggestion

MODELS = ("extended", "bkt", "afm")
_BKT_SHARE = 0.15  # of the time that an extended fit takes


@overload
def fit(
    log: "Log | LogSource",
    model: Literal["extended", "bkt"] = "extended",
    *,
    for_mastery: bool = False,
    evidence: Evidence = "strict",
    fixed: Mapping[str, float] | None = None,
    forgetting: bool = False,
    bounded: bool = True,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Model: ...


@overload
def fit(
    log: "Log | LogSource",
    model: Literal["afm"],
    *,
    evidence: Evidence = "strict",
    progress: Progress | None = None,
) -> AfmFit: ...


def fit(
    log: "Log | LogSource",
    model: str = "extended",
    *,
    for_mastery: bool = False,
    evidence: Evidence = "strict",
    fixed: Mapping[str, float] | None = None,
    forgetting: bool = False,
    bounded: bool = True,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Model | AfmFit:
    """Fit a model to a log. The same log always gives the same model.

    Args:
        log: A `Log`, or anything that `read_log` reads.
        model: `extended` fits BKT, and beside it the extended model for predictions and, from a
            log with times, for reviews. `bkt` fits BKT alone. `afm` is for the simulator.
        for_mastery: Whether a tutor should judge mastery with the fitted BKT parameters, in place
            of the course's. That often takes far more answers, and `workload` says how many.
            A `bkt` model is always for mastery.
        evidence: The rule that weighs assisted answers for BKT. Use the course's.
        fixed: BKT parameters to hold at given values, such as `{"slip": 0.1}`.
        forgetting: Whether to fit BKT's pF, which counts answers and not time.
        bounded: Whether BKT keeps to parameters that a tutor can teach with. False is for research.
        executor: Where to run the BKT fit, split by concept.
        progress: Called with the share of the work that is done.

    Returns:
        A `Model` for a tutor to serve, or an `AfmFit`.

    Raises:
        InputError: An option is wrong, or does not go with the model.
        DataError: The log cannot be read, or nothing in it is evidence under the rule.
    """
    if model not in MODELS:
        raise InputError(
            f"There is no model {model!r}.{suggestion(str(model), MODELS)} "
            f"Choose from {', '.join(MODELS)}."
        )
    if model == "afm" and (for_mastery or fixed or forgetting or executor or not bounded):
        raise InputError(
            "Mastery, fixed parameters, forgetting, bounds and executors are for BKT, not for afm."
        )
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor is {executor!r}. Give a concurrent.futures.Executor.")
    report = reporter(progress)
    bounds = bounds_of(fixed or {}, forgetting, bounded)
    rule, weights = tabulate(evidence)
    log = read_log(log)
    rows, concepts = rows_of(log), names(log, "concepts")
    if np.isnan(by_answer(weights))[rows.answer].all():
        raise DataError(
            f"Nothing in {log.source} is evidence under the rule {rule.name!r}, so there is "
            "nothing to fit. Choose another evidence rule or log."
        )
    if model == "afm":
        curves = fit_afm(rows, by_answer(weights), concepts)
        report(1.0)
        return curves

    part = 1.0 if model == "bkt" else _BKT_SHARE
    present, histories = histories_of(rows, by_answer(weights), len(concepts))
    fits = fit_bkt(histories, bounds, executor, lambda share: report(share * part))
    fitted = Model({concepts[c]: one for c, one in zip(present, fits, strict=True)}, rule, weights)
    if model == "bkt":
        return fitted
    del rows, histories  # free the memory, which matters for a large log
    extended = fit_extended(log, lambda share: report(part + share * (1.0 - part)))
    return attrs.evolve(fitted, extended=extended, for_mastery=bool(for_mastery))


def reporter(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress is {progress!r}. Give a function of the share that is done.")
    return progress or (lambda share: None)
