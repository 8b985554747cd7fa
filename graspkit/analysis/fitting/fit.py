"""`fit`: a log in, a model out."""

from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Literal, overload

import attrs
import numpy as np

from graspkit.analysis.fitting.afm import AfmFit, fit_afm
from graspkit.analysis.fitting.bkt_fit import Progress, fit_bkt
from graspkit.analysis.fitting.extended_fit import fit_extended
from graspkit.analysis.fitting.histories import histories_of
from graspkit.analysis.fitting.rows import Evidence, by_answer, names, rows_of, tabulate
from graspkit.analysis.fitting.space import space_of
from graspkit.analysis.fitting.walk import items_of
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.errors import DataError, InputError, suggestion
from graspkit.knowledge.model import Model

MODELS = ("bkt", "extended", "afm")
_BKT_SHARE = 0.1  # of the time that an extended fit takes


@overload
def fit(
    log: "Log | LogSource",
    model: Literal["bkt", "extended"] = "bkt",
    *,
    evidence: Evidence = "strict",
    fixed: Mapping[str, float] | None = None,
    forgetting: bool = False,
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
    model: str = "bkt",
    *,
    evidence: Evidence = "strict",
    fixed: Mapping[str, float] | None = None,
    forgetting: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Model | AfmFit:
    """Fit a model to a log, or to anything `read_log` reads. The same log gives the same model.

    `model` is `bkt` or `extended`, which a tutor serves, or `afm`, which the simulator runs on.
    `evidence` is the rule that weighs assisted answers: use the course's. `fixed` holds BKT
    parameters at given values, such as `{"slip": 0.1}`, and `forgetting` fits pF too. An
    `executor` gets the BKT fit, split by concept. `progress` is told the share that is done.
    """
    if model not in MODELS:
        raise InputError(
            f"There is no model {model!r}.{suggestion(str(model), MODELS)} "
            f"Choose from {', '.join(MODELS)}."
        )
    if model == "afm" and (fixed or forgetting or executor):
        raise InputError("Fixed parameters, forgetting and executors are for BKT, not for afm.")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor is {executor!r}. Give a concurrent.futures.Executor.")
    report = reporter(progress)
    space = space_of(fixed or {}, forgetting)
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
    typical, fits = fit_bkt(histories, space, executor, lambda share: report(share * part))
    fitted = Model({concepts[c]: one for c, one in zip(present, fits, strict=True)}, rule, weights)
    if model == "bkt":
        return fitted
    parameters = {name: one.parameters for name, one in fitted.concepts.items()}
    extended = fit_extended(
        rows,
        concepts,
        items_of(log),
        parameters,
        typical,
        weights,
        lambda share: report(part + share * (1.0 - part)),
    )
    return attrs.evolve(fitted, extended=extended)


def reporter(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress is {progress!r}. Give a function of the share that is done.")
    return progress or (lambda share: None)
