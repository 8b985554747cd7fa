"""The model whose estimates a validity study examines: given, fitted, or the defaults."""

from contextlib import suppress
from typing import NamedTuple

from graspkit.analysis.fitting.fit import fit as fit_model
from graspkit.analysis.fitting.rows import Evidence, tabulate
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.replay import Parameters
from graspkit.course.policy import BktParameters
from graspkit.errors import DataError
from graspkit.knowledge.extended import EvidenceTable
from graspkit.knowledge.model import Model

REFITS = 10


class Tracing(NamedTuple):
    """`refits` each leave out a tenth of the learners. Their spread is the error of the fit.

    Without that error, chance in the fit would often be reported as over-prediction.
    """

    model: Model | None
    parameters: Parameters
    weights: EvidenceTable
    refits: tuple[Parameters, ...] = ()


def tracing_of(practice: Log, given: Model | None, fit: bool, evidence: Evidence) -> Tracing:
    if given:
        return Tracing(given, _parameters(given), given.weights)
    if not fit:
        return Tracing(None, {}, tabulate(evidence)[1])
    model, learners = fit_model(practice, "bkt", evidence=evidence), practice.learners
    parameters, refits = _parameters(model), []
    for left_out in range(REFITS if len(learners) >= REFITS else 0):
        kept = [name for place, name in enumerate(learners) if place % REFITS != left_out]
        with suppress(DataError):  # the others gave no evidence
            refit = fit_model(practice.subset(kept), "bkt", evidence=evidence)
            refits.append(parameters | _parameters(refit))
    return Tracing(model, parameters, model.weights, tuple(refits))


def _parameters(model: Model) -> dict[str, BktParameters]:
    return {concept: fitted.parameters for concept, fitted in model.concepts.items()}
