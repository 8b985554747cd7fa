"""Finds concepts that practice does not help, that everyone knows, or on which many are stuck.

If the learners who do well stop early, a plain learning curve looks flat even though everyone
learns. So the curve is fitted with a level for each learner: logit P(right) = start + slope ·
log(nth answer) + the learner's level. Stopping early does not bias that slope, because it depends
only on answers that the fit has seen.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import bdtrc, expit, logsumexp, ndtr

from graspkit.analysis.fitting.rows import Floats
from graspkit.analysis.reports.inspect_result import (
    ConceptFinding,
    Coverage,
    CurveStep,
    flagged,
)
from graspkit.analysis.reports.replay import Pairs, Replay
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FEWEST_LEARNERS,
    Flags,
    Numbers,
    discoveries,
)

_LENGTH = 10  # of a curve, in answers
_PRACTICE = np.log(np.arange(1, _LENGTH + 1))
# A curve needs enough learners with this many answers.
_SHORTEST = 3
# A useful slope doubles the odds of a right answer by the tenth answer. A curve is flat if its
# slope is significantly below that, and its estimate is below the flat slope.
_USEFUL_SLOPE, _FLAT_SLOPE = 0.3, 0.15
# From this accuracy at the first answer, there is little left to learn.
_KNOWN = 0.85
_MANY_SPINNING = 0.2
# Learners' levels are normal, and are integrated out at these points.
_LEVELS, _LEVEL_WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_LOG_WEIGHTS = np.log(_LEVEL_WEIGHTS / _LEVEL_WEIGHTS.sum())
# A weak prior on start, slope and spread, so that a curve at 0 or 100% still has a best fit.
_PRIOR, _PRECISION = np.array([0.0, 0.0, 1.0]), np.array([0.1, 0.1, 0.5])
_STEP = 1e-4


def inspect_concepts(
    pairs: Pairs, replayed: Replay, spinning_after: int
) -> tuple[list[ConceptFinding], Coverage]:
    def by_concept(values: Numbers | None) -> Numbers:
        return np.bincount(pairs.concept, values, len(pairs.concepts))

    learners, at_once = by_concept(None), by_concept(pairs.right[pairs.starts])
    enough = learners >= ENOUGH_LEARNERS
    has_curve = by_concept(pairs.lengths >= _SHORTEST) >= ENOUGH_LEARNERS
    slope, error = np.full((2, len(learners)), np.nan)
    fitted = np.full((len(learners), _LENGTH), np.nan)
    if has_curve.any():
        slope[has_curve], error[has_curve], fitted[has_curve] = _fit_curves(pairs, has_curve)

    spun = by_concept(replayed.claimed >= spinning_after)

    def clearly_above(share: float, count: Floats) -> Floats:
        return np.where(enough, bdtrc(count - 1, learners.astype(int), share), np.nan)

    can_learn = at_once < _KNOWN * learners
    rising = discoveries(ndtr(slope / error))
    flat = discoveries(ndtr((slope - _USEFUL_SLOPE) / error)) & (slope < _FLAT_SLOPE)
    flags = {
        "rising": rising,
        "flat": flat & can_learn & ~rising,
        "wheel-spinning": discoveries(clearly_above(_MANY_SPINNING, spun)) & (spinning_after > 0),
        "already-known": discoveries(clearly_above(_KNOWN, at_once)) & ~rising,
    }
    answers = by_concept(pairs.lengths)
    findings = [
        ConceptFinding(
            flags=raised,
            answers=int(answers[code]),
            learners=int(learners[code]),
            concept=pairs.concepts[code],
            first_accuracy=float(at_once[code] / learners[code]),
            spinning_share=float(spun[code] / learners[code]),
            spinning_after=spinning_after,
            curve=_curve(pairs, code, fitted[code]),
        )
        for code, raised in flagged(flags)
    ]
    return findings, Coverage(int(has_curve.sum()), int(((learners > 0) & ~has_curve).sum()))


def _curve(pairs: Pairs, code: int, fitted: Floats) -> tuple[CurveStep, ...]:
    first, end = np.searchsorted(pairs.concept, (code, code + 1))
    own = slice(pairs.starts[first], pairs.starts[end - 1] + pairs.lengths[end - 1])
    counts, rights = (np.bincount(pairs.place[own], each) for each in (None, pairs.right[own]))
    return tuple(
        CurveStep(place + 1, count, 1 - right / count, None if np.isnan(fit) else 1 - fit)
        for place, (count, right, fit) in enumerate(
            zip(counts.tolist(), rights.tolist(), fitted.tolist(), strict=False)
        )
        if count >= FEWEST_LEARNERS
    )


def _fit_curves(pairs: Pairs, chosen: Flags) -> tuple[Floats, Floats, Floats]:
    """Each chosen concept's slope, its standard error, and its curve if nobody had left early."""
    early = pairs.right & (pairs.place < _LENGTH)
    kept, number = chosen[pairs.concept], (chosen.cumsum() - 1)[pairs.concept]
    weighted = pairs.total(early * np.log1p(pairs.place))
    # The likelihood needs only this sum, and how many pairs have each length and number right.
    columns = number, np.minimum(pairs.lengths, _LENGTH), pairs.total(early).astype(int)
    shape = int(chosen.sum()), _LENGTH + 1, _LENGTH + 1
    cells, count = np.unique(
        np.ravel_multi_index([c[kept] for c in columns], shape), return_counts=True
    )
    concept, length, right = np.unravel_index(cells, shape)
    practice_right, size = np.bincount(number[kept], weighted[kept]), np.bincount(concept, count)

    def logits(curves: Floats) -> Floats:
        start, slope, spread = curves.T[..., None, None]
        found: Floats = start + slope * _PRACTICE[:, None] + spread * _LEVELS
        return found

    def loss(curves: Floats) -> tuple[Floats, Floats]:
        """Each concept's negative log posterior, and its gradient."""
        logit = logits(curves)
        chance = expit(logit)
        normaliser, expected, expected_practice = (
            each.cumsum(axis=1)[concept, length - 1]
            for each in (np.logaddexp(0, logit), chance, chance * _PRACTICE[:, None])
        )
        joint = right[:, None] * logit[concept, 0] - normaliser + _LOG_WEIGHTS
        likelihood = logsumexp(joint, axis=1)
        level, surplus = np.exp(joint - likelihood[:, None]), right[:, None] - expected
        terms = surplus, -expected_practice, surplus * _LEVELS
        gradient = np.column_stack(
            [np.bincount(concept, count * (level * t).sum(axis=1)) for t in terms]
        )
        gradient[:, 1] += practice_right
        fit, away = (
            np.bincount(concept, count * likelihood) + curves[:, 1] * practice_right,
            curves - _PRIOR,
        )
        return (_PRECISION * away**2).sum(axis=1) / 2 - fit, _PRECISION * away - gradient

    def mean_loss(flat: Floats) -> tuple[float, Floats]:
        value, gradient = loss(flat.reshape(-1, 3))
        return float((value / size).sum()), (gradient / size[:, None]).ravel()

    # The concepts share nothing, so one search fits them all.
    curves = minimize(mean_loss, np.tile(_PRIOR, len(size)), jac=True, method="L-BFGS-B").x.reshape(
        -1, 3
    )
    curvature = np.stack([loss(curves + _STEP * way)[1] - loss(curves)[1] for way in np.eye(3)], 1)
    variance = np.linalg.pinv(curvature / _STEP)[:, 1, 1]
    error = np.sqrt(np.where(variance > 0, variance, np.nan))
    return curves[:, 1], error, expit(logits(curves)) @ np.exp(_LOG_WEIGHTS)
