"""`evaluate`: how well models predict learners they were not fitted on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from hashlib import blake2b
from types import MappingProxyType
from typing import Literal

import attrs
import numpy as np

from graspkit.analysis.fitting.fit import fit, reporter
from graspkit.analysis.fitting.metrics import Scores, score
from graspkit.analysis.fitting.predict import chances, check_overlap
from graspkit.analysis.fitting.replay import per_opportunity
from graspkit.analysis.fitting.rows import Evidence, Floats, Progress, names, rows_of, unaided_right
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.errors import DataError, InputError
from graspkit.values import Value

BASELINE, BUILT_IN = "skill-difficulty", "built-in"
_Kind = Literal["bkt", "bkt-unbounded", "extended"]
KINDS: tuple[_Kind, ...] = ("bkt", "bkt-unbounded", "extended")
# The baseline adds this many imaginary answers to each concept, at the success rate of the whole
# log.
_BASELINE_ANSWERS = 2.0


@attrs.frozen
class Evaluation(Value):
    """Scores over all held-out opportunities.

    Attributes:
        folds: None where a test log was given.
        models: `skill-difficulty` and `built-in`, and then the models that were fitted.
    """

    opportunities: int
    learners: int
    folds: int | None
    models: Mapping[str, Scores] = attrs.field(hash=False)


def evaluate(
    log: "Log | LogSource",
    models: _Kind | Sequence[_Kind] = KINDS,
    *,
    folds: int = 5,
    seed: int = 0,
    test: "Log | LogSource | None" = None,
    evidence: Evidence = "strict",
    fixed: Mapping[str, float] | None = None,
    forgetting: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score models on whether the answers of held-out learners were right and unaided.

    Beside them stand a baseline that knows only each concept's rate of such answers, and the
    built-in model, which a tutor uses without a fit.

    Args:
        log: A `Log`, or anything that `read_log` reads.
        models: Any of `bkt`, `bkt-unbounded` and `extended`.
        folds: Into how many parts the learners are dealt, to hold each out in turn.
        seed: Deals the folds.
        test: A log of other learners. With it, the models are fitted once, to all of `log`.
        evidence: As for `fit`.
        fixed: As for `fit`.
        forgetting: As for `fit`.
        executor: As for `fit`.
        progress: Called with the share of the work that is done.

    Returns:
        Each model's AUC, log loss, RMSE and calibration.

    Raises:
        InputError: An option is wrong.
        DataError: A log cannot be read, no learner can be held out, or `test` has learners of
            `log` or none of its concepts.
    """
    kinds = list(dict.fromkeys([models] if isinstance(models, str) else models))
    if not kinds or not set(kinds) <= set(KINDS):
        raise InputError(f"Cannot evaluate {models!r}. Choose from {', '.join(KINDS)}.")
    if not isinstance(folds, int) or folds < 2:
        raise InputError(f"folds is {folds!r}. Give a whole number of 2 or more.")
    report, log = reporter(progress), read_log(log)
    folds = min(folds, len(log.learners)) if test is None else 1
    splits = folds_of(log, folds, seed) if test is None else [_apart(log, read_log(test))]
    fit_to = partial(fit, evidence=evidence, fixed=fixed, forgetting=forgetting, executor=executor)

    predicted: dict[str, list[Floats]] = defaultdict(list)
    outcomes, learners = [], 0
    for done, (training, held_out) in enumerate(splits, 1):
        model = fit_to(training, "extended" if "extended" in kinds else "bkt")
        if test is not None:
            check_overlap(model, held_out)
        # An extended model already contains the BKT model that `bkt` would fit.
        fitted = {"extended": model, "bkt": attrs.evolve(model, extended=None, for_mastery=True)}
        if "bkt-unbounded" in kinds:
            fitted["bkt-unbounded"] = fit_to(training, "bkt", bounded=False)
        predicted[BASELINE].append(_baseline(training, held_out))
        predicted[BUILT_IN].append(chances(held_out))
        for kind in kinds:
            predicted[kind].append(chances(held_out, fitted[kind]))
        outcomes.append(unaided_right(rows_of(held_out)))
        learners += len(held_out.learners)
        report(done / folds)

    truth = np.concatenate(outcomes)
    scores = {name: score(np.concatenate(parts), truth) for name, parts in predicted.items()}
    return Evaluation(
        len(truth), learners, folds if test is None else None, MappingProxyType(scores)
    )


def _apart(training: Log, test: Log) -> tuple[Log, Log]:
    """Refuse a test log that has learners of the training log."""
    if shared := sorted(set(training.learners).intersection(test.learners)):
        raise DataError(
            f"The learners overlap: {len(shared):,} of the {len(test.learners):,} in {test.source} "
            f"are also in {training.source}, such as {shared[0]!r:.60}, so the scores would "
            "be too good. Leave out the test log to have learners held out, or give it "
            "only other learners, with ids of their own."
        )
    return training, test


def folds_of(log: Log, folds: int, seed: int) -> Iterator[tuple[Log, Log]]:
    if folds < 2:
        raise DataError(
            f"{log.source} has fewer than two learners, so none can be held out. "
            "Give a larger log, or a test log."
        )
    # A hash gives the same folds under every version of Python and numpy.
    dealt = sorted(log.learners, key=lambda name: blake2b(f"{seed} {name}".encode()).digest())
    for fold in range(folds):
        training = [name for place, name in enumerate(dealt) if place % folds != fold]
        yield log.subset(training), log.subset(dealt[fold::folds])


def _baseline(training: Log, held_out: Log) -> Floats:
    rows, concepts = rows_of(training), names(training, "concepts")
    outcomes = np.repeat(unaided_right(rows), np.diff(rows.starts))
    overall = (outcomes.sum(dtype=float) + 0.5) / (len(outcomes) + 1)
    right = np.bincount(rows.concept, outcomes, len(concepts)) + overall * _BASELINE_ANSWERS
    asked = np.bincount(rows.concept, None, len(concepts)) + _BASELINE_ANSWERS
    rate_of = dict(zip(concepts, right / asked, strict=True))
    rates = np.array([rate_of.get(name, overall) for name in names(held_out, "concepts")])
    rows = rows_of(held_out)
    return per_opportunity(rows, rates[rows.concept])
