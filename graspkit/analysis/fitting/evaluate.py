"""`evaluate`: how well models predict learners they were not fitted on."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from hashlib import blake2b
from types import MappingProxyType
from typing import Literal

import attrs
import numpy as np

from graspkit.analysis.fitting.bkt_fit import Progress
from graspkit.analysis.fitting.fit import fit, reporter
from graspkit.analysis.fitting.metrics import Scores, score
from graspkit.analysis.fitting.predict import chances, check_overlap
from graspkit.analysis.fitting.rows import Evidence, Floats, names, rows_of, unaided_right
from graspkit.analysis.fitting.trace import per_opportunity
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.errors import DataError, InputError
from graspkit.values import Value

BASELINE = "skill-difficulty"
_Served = Literal["bkt", "extended"]
_SERVED: tuple[_Served, ...] = ("bkt", "extended")
# The baseline counts the whole log's rate as so many more answers on each concept.
_BASELINE_ANSWERS = 2.0


@attrs.frozen
class Evaluation(Value):
    """Scores over all held-out opportunities: the baseline's, then each model's."""

    opportunities: int
    learners: int
    folds: int | None  # None where a test log was given
    models: Mapping[str, Scores] = attrs.field(hash=False)


def evaluate(
    log: "Log | LogSource",
    models: _Served | Sequence[_Served] = _SERVED,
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
    """Cross-validate with folds of whole learners or, given `test`, fit on `log` and score on it.

    Every model is scored on whether an answer was right and unaided, beside a baseline that knows
    only each concept's rate of such answers. The options from `evidence` on are those of `fit`.
    """
    kinds = list(dict.fromkeys([models] if isinstance(models, str) else models))
    if not kinds or not set(kinds) <= set(_SERVED):
        raise InputError(f"Cannot evaluate {models!r}. Choose from {', '.join(_SERVED)}.")
    if not isinstance(folds, int) or folds < 2:
        raise InputError(f"folds is {folds!r}. Give a whole number of 2 or more.")
    report, log = reporter(progress), read_log(log)
    folds = min(folds, len(log.learners)) if test is None else 1
    splits = _folds(log, folds, seed) if test is None else [(log, read_log(test))]

    predicted: dict[str, list[Floats]] = {name: [] for name in (BASELINE, *kinds)}
    outcomes, learners = [], 0
    for done, (training, held_out) in enumerate(splits, 1):
        # An extended model holds the very BKT model that `bkt` would give.
        model = fit(
            training,
            "extended" if "extended" in kinds else "bkt",
            evidence=evidence,
            fixed=fixed,
            forgetting=forgetting,
            executor=executor,
        )
        if test is not None:
            check_overlap(model, held_out)
        for kind in kinds:
            served = model if kind == "extended" else attrs.evolve(model, extended=None)
            predicted[kind].append(chances(served, held_out))
        predicted[BASELINE].append(_baseline(training, held_out))
        outcomes.append(unaided_right(rows_of(held_out)))
        learners += len(held_out.learners)
        report(done / folds)

    truth = np.concatenate(outcomes)
    scores = {name: score(np.concatenate(parts), truth) for name, parts in predicted.items()}
    return Evaluation(
        len(truth), learners, folds if test is None else None, MappingProxyType(scores)
    )


def _folds(log: Log, folds: int, seed: int) -> Iterator[tuple[Log, Log]]:
    if folds < 2:
        raise DataError(
            f"{log.source} has fewer than two learners, so none can be held out. "
            "Give a larger log, or a test log."
        )
    # A hash deals the same folds under every version of Python and numpy.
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
