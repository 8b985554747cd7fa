"""Repeats the comparison of the rules under other BKT parameters."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import permutations
from types import MappingProxyType

import attrs

from graspkit.analysis.fitting.fit import fit
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.audit_result import RuleResult, Sensitivity
from graspkit.analysis.reports.replay import Parameters
from graspkit.analysis.reports.scoring import LENIENT, RULES, STRICT, Scorer
from graspkit.course.policy import BktParameters
from graspkit.errors import DataError

_CHANGES: Mapping[str, Mapping[str, float]] = {
    "prior 0.5": {"prior": 0.5},
    "learning rate 0.05": {"learn": 0.05},
    "slip 0.05, guess 0.1": {"slip": 0.05, "guess": 0.1},
    "slip 0.2, guess 0.3": {"slip": 0.2, "guess": 0.3},
}
# AUCs closer than this are level, and neither keep nor break an order.
_LEVEL = 0.0005


def fitted_parameters(training: Log, rule: str, concepts: tuple[str, ...]) -> Parameters:
    """Parameters for these concepts: the defaults for one that `training` lacks."""
    model = fit(training, "bkt", evidence=rule)
    return {concept: model.parameters(concept) or BktParameters() for concept in concepts}


def sensitivity(
    scorer: Scorer, results: Mapping[str, RuleResult], parameters: Parameters, training: Log | None
) -> Iterator[Sensitivity]:
    """`results` are the audit's own, under `parameters`, which were fitted on any `training`."""
    for label, by_rule in _settings(parameters, training):
        scores = {rule: scorer.score_briefly(rule, by_rule[rule]) for rule in RULES}
        aucs = {rule: auc for rule, (auc, _) in scores.items()}
        shares = {rule: share for rule, (_, share) in scores.items()}
        swapped = any(
            _leads(results[one].auc, results[other].auc) and _leads(aucs[other], aucs[one])
            for one, other in permutations((STRICT, *LENIENT), 2)
        )
        yield Sensitivity(label, MappingProxyType(aucs), MappingProxyType(shares), not swapped)


def _settings(
    parameters: Parameters, training: Log | None
) -> Iterator[tuple[str, dict[str, Parameters]]]:
    if training is not None:
        # Parameters fitted under `strict` suit it best, so each rule also gets its own.
        own = dict.fromkeys(RULES, parameters)
        for rule in LENIENT:
            with suppress(DataError):  # nothing is evidence under this rule
                own[rule] = fitted_parameters(training, rule, tuple(parameters))
        yield "fitted for each rule", own
        yield "defaults", dict.fromkeys(RULES, dict.fromkeys(parameters, BktParameters()))
    for label, change in _CHANGES.items():
        changed = {name: attrs.evolve(given, **change) for name, given in parameters.items()}
        yield label, dict.fromkeys(RULES, changed)


def _leads(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and one > other + _LEVEL
