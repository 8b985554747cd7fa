"""`audit`: did hints earn the badge?"""

from collections.abc import Iterator
from hashlib import blake2b
from pathlib import PurePath
from types import MappingProxyType

import attrs

from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.analysis.reports.audit_result import Audit
from graspkit.analysis.reports.audit_verdict import verdict
from graspkit.analysis.reports.claims import early_claims, three_correct
from graspkit.analysis.reports.overpractice import overpractice
from graspkit.analysis.reports.replay import THRESHOLD, check_threshold
from graspkit.analysis.reports.scoring import LENIENT, RULES, STRICT, Scorer
from graspkit.analysis.reports.sensitivity import fitted_parameters, sensitivity
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS
from graspkit.analysis.reports.wording import counted
from graspkit.course.policy import BktParameters
from graspkit.errors import DataError, InputError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance


def audit(
    log: "Log | LogSource", *, fit: bool = True, threshold: float = THRESHOLD, seed: int = 0
) -> Audit:
    """Run the five evidence rules over the same sequences, and compare what they claim.

    Parameters are fitted under `strict` on one half of the learners, and every rule is scored
    with them on the other half. With `fit=False`, everyone is scored with the default parameters.
    Mastery is P(learned) first reaching `threshold`. `seed` sets the halves and the resamples.
    """
    check_threshold(threshold)
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"The seed is {seed!r}. Give a whole number of 0 or more.")
    log = read_log(log)
    if not len(log):
        raise DataError(f"{log.source} has no opportunities to audit.")
    training, scored = _halves(log, seed) if fit else (None, log)
    if training is None:
        parameters = dict.fromkeys(log.concepts, BktParameters())
    else:
        parameters = dict(fitted_parameters(training, STRICT, log.concepts))
    total, by_concept, fast_forward = overpractice(log, parameters, threshold)

    scorer = Scorer(scored, threshold, seed)
    compares = log.has_assistance
    strict = scorer.score(STRICT, parameters)
    others = {rule: scorer.score(rule, parameters) for rule in RULES[1:] if compares}
    rules = {rule: each.result for rule, each in ({STRICT: strict} | others).items() if compares}
    contrasts = {rule: scorer.contrast(each, strict) for rule, each in others.items()}
    early = {
        rule: early_claims(scorer.pairs, scorer.by_pair, each.claimed, strict.claimed)
        for rule, each in others.items()
        if rule in LENIENT
    }
    levels = dict(scored.frame["assistance"].value_counts().iter_rows())
    result = Audit(
        verdict=(),
        notes=tuple(_notes(log, training, scored, fit)),
        source=PurePath(log.source).name,
        dropped_rows=sum(dropped.count for dropped in log.dropped),
        threshold=threshold,
        fitted_learners=0 if training is None else len(training.learners),
        learners=len(scored.learners),
        opportunities=len(scored),
        pairs=len(scorer.pairs),
        has_assistance=compares,
        assistance=MappingProxyType({level.value: levels.get(level, 0) for level in ANSWER_LEVELS}),
        accuracy=float(scorer.outcomes.mean(dtype=float)),
        rules=MappingProxyType(rules),
        as_recorded=None if compares else strict.result,
        contrasts=MappingProxyType(contrasts),
        early_claims=MappingProxyType(early),
        three_correct=three_correct(scorer.pairs, scorer.by_pair) if compares else None,
        sensitivity=tuple(sensitivity(scorer, rules, parameters, training)) if compares else (),
        overpractice=total,
        overpractice_by_concept=MappingProxyType(by_concept),
        fast_forward=fast_forward,
    )
    return attrs.evolve(result, verdict=tuple(verdict(result)))


def _halves(log: Log, seed: int) -> tuple[Log | None, Log]:
    """The learners to fit on and to score. A hash of the id keeps each in place as a log grows."""
    halves: tuple[list[str], list[str]] = ([], [])
    for learner in log.learners:
        halves[blake2b(f"{seed} {learner}".encode()).digest()[0] % 2].append(learner)
    if not all(halves):
        return None, log
    return log.subset(halves[0]), log.subset(halves[1])


def _notes(log: Log, training: Log | None, scored: Log, fit: bool) -> Iterator[str]:
    if fit and training is None:
        yield "There are too few learners to fit on one half, so the default parameters were used."
    if training is not None and (unseen := set(scored.concepts) - set(training.concepts)):
        yield (
            f"The default parameters were used for {counted(len(unseen), 'skill')} that nobody in "
            "the fitted half practised."
        )
    if len(scored.learners) < FEWEST_LEARNERS:
        yield f"Intervals need at least {FEWEST_LEARNERS} scored learners."
        if len(log.learners) >= FEWEST_LEARNERS:
            yield f"--no-fit (fit=False in Python) would score all {len(log.learners):,}."
    unknown = int((scored.frame["assistance"] == Assistance.UNKNOWN.value).sum())
    if unknown and log.has_assistance:
        yield (
            f"Help was not recorded for {unknown:,} of the {len(scored):,} scored opportunities. "
            "Every rule takes those as given, so the rules may differ more than is shown."
        )
