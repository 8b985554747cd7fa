"""Finds problems that look miskeyed, tell learners apart poorly, or are far too easy or hard.

An item is a problem, or one step of it. A sound one is answered better by learners who do well
elsewhere, and its slope says how much better.
"""

import numpy as np
from scipy.special import bdtr, bdtrc, logit, ndtr, ndtri

from graspkit.analysis.fitting.rows import Floats, Integers, codes, names, unaided_right
from graspkit.analysis.reports.inspect_result import Coverage, ProblemFinding, flagged
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    SHRINKAGE_ANSWERS,
    Flags,
    discoveries,
    divide,
    means,
)

# A slope needs this many right answers, and as many misses.
_FEWEST_OUTCOMES = 5
# Items with this many answers are corrected for multiple testing separately. Otherwise thousands of
# rarely answered items would hide faults in the few that matter most.
_MANY_ANSWERS = 150
# An item tells learners apart poorly if its slope is significantly below the first share of the
# typical slope, and its estimate is below the second.
_SOUND_SLOPE, _WEAK_SLOPE = 0.75, 0.25
# Below this share of the typical slope, weaker learners do better than stronger ones.
_REVERSED_SLOPE = -0.1
# A wrong key marks everyone who knows the answer as wrong. With two options, the others guess right
# about half the time. So if clearly more than half are right, a reversed slope has another cause.
_MOST_RIGHT_WITH_A_WRONG_KEY = 0.6
# An item is too hard or too easy if its accuracy is significantly beyond these shares, and is also
# this many standard deviations from that of similar items.
_HARD, _EASY, _OUTLYING = 0.25, 0.9, 2.5
_FEWEST_PEERS = 3


def inspect_problems(pairs: Pairs) -> tuple[list[ProblemFinding], Coverage]:
    frame, rows = pairs.log.frame, pairs.rows
    problem, step = codes(frame["problem"]), codes(frame["step"])
    named = problem >= 0
    if not named.any():
        return [], Coverage(0, 0)
    learner, concept = rows.learner[named], rows.concept[rows.starts[:-1]][named]
    right = unaided_right(rows)[named].astype(float)
    item, first = _numbered(problem[named], step[named] + 1)
    own, own_first = _numbered(item, learner)
    answers, learners = np.bincount(item), np.bincount(item[own_first])
    accuracy, enough = means(item, right), learners >= ENOUGH_LEARNERS
    if not enough.any():
        return [], Coverage(0, len(answers))

    surprise = right - accuracy[item]
    practice = np.log1p(pairs.by_opportunity(pairs.place))[named]
    standing = _relative_ability(surprise, practice, item, own, learner, concept)
    slope, error = _slopes(standing, surprise, accuracy, item, own, item[own_first])
    sloped = (
        enough & (np.minimum(accuracy, 1 - accuracy) * answers >= _FEWEST_OUTCOMES) & (error > 0)
    )
    slope, error = np.where(sloped, slope, np.nan), np.where(sloped, error, np.nan)
    typical = max(float(np.median(slope[sloped])), 0.0) if sloped.any() else 0.0
    tail, busy = ndtr((slope - _SOUND_SLOPE * typical) / error), answers >= _MANY_ANSWERS
    low = discoveries(np.where(busy, tail, np.nan)) | discoveries(np.where(busy, np.nan, tail))
    peers, hard, easy = _extremes(accuracy, learners, enough, concept[first])
    is_reversed = low & (slope < _REVERSED_SLOPE * typical)
    # A key may also be wrong if almost nobody is right, and strong learners do no better.
    miskeyed = (is_reversed & (accuracy < _MOST_RIGHT_WITH_A_WRONG_KEY)) | (hard & ~(slope > error))
    flags = {
        "miskeyed": miskeyed,
        "too-hard": hard & ~miskeyed,
        "undiscriminating": low & (slope < _WEAK_SLOPE * typical) & ~miskeyed,
        "too-easy": easy,
    }

    stronger, weaker = (
        divide(np.bincount(item, right * half), np.bincount(item, half))
        for half in (standing > 0, standing <= 0)
    )
    problems, steps = names(pairs.log, "problem"), [*names(pairs.log, "step"), None]
    where = np.flatnonzero(named)[first]
    findings = [
        ProblemFinding(
            flags=raised,
            answers=int(answers[each]),
            learners=int(learners[each]),
            problem=problems[problem[where[each]]],
            step=steps[step[where[each]]],
            concept=pairs.concepts[concept[first[each]]],
            accuracy=float(accuracy[each]),
            peer_accuracy=float(peers[each]),
            stronger_accuracy=float(np.nan_to_num(stronger[each], nan=accuracy[each])),
            weaker_accuracy=float(np.nan_to_num(weaker[each], nan=accuracy[each])),
        )
        for each, raised in flagged(flags)
    ]
    return findings, Coverage(int(enough.sum()), int((~enough).sum()))


def _numbered(one: Integers, other: Integers) -> tuple[Integers, Integers]:
    """A number for each combination of two codes, and where each number first occurs."""
    both = one.astype(np.int64) * (int(other.max()) + 1) + other
    _, first, number = np.unique(both, return_index=True, return_inverse=True)
    return number, first


def _relative_ability(
    surprise: Floats,
    practice: Floats,
    item: Integers,
    own: Integers,
    learner: Integers,
    concept: Integers,
) -> Floats:
    """For each answer, how much stronger its learner is than the others who answered that item.

    Strength is judged from the learner's answers to other items, and from how much they have
    practised. Answers on the same concept get a weight of their own.
    """

    def elsewhere(group: Integers) -> Floats:
        total, count = (
            np.bincount(group, each)[group] - np.bincount(own, each)[own]
            for each in (surprise, None)
        )
        found: Floats = total / (np.maximum(count, 0) + SHRINKAGE_ANSWERS)
        return found

    signs = elsewhere(learner), elsewhere(_numbered(learner, concept)[0]), practice
    centred = np.column_stack([sign - means(item, sign)[item] for sign in signs])
    weights = np.linalg.lstsq(centred.T @ centred, centred.T @ surprise)[0]
    standing: Floats = centred @ weights
    return standing


def _slopes(
    standing: Floats,
    surprise: Floats,
    accuracy: Floats,
    item: Integers,
    own: Integers,
    item_of_own: Integers,
) -> tuple[Floats, Floats]:
    """Each item's slope in logits, to first order, and its standard error.

    The error is the larger of that for independent answers and that for whole learners.
    """
    spread, variance = np.bincount(item, standing**2), accuracy * (1 - accuracy)
    plain = np.nan_to_num(divide(np.bincount(item, standing * surprise), spread))
    by_learner = np.bincount(own, standing * (surprise - plain[item] * standing))
    noise = np.maximum(np.bincount(item_of_own, by_learner**2), variance * spread)
    return divide(plain, variance), divide(np.sqrt(noise), variance * spread)


def _extremes(
    accuracy: Floats, learners: Integers, enough: Flags, concept: Integers
) -> tuple[Floats, Flags, Flags]:
    """The accuracy of each item's peers, and whether the item is far too hard or far too easy.

    Its peers are the items of its concept. If there are few of those, they are all the log's items.
    Each learner counts once.
    """
    peers = np.full(len(accuracy), np.median(accuracy[enough]))
    for code in np.flatnonzero(np.bincount(concept[enough]) >= _FEWEST_PEERS):
        peers[concept == code] = np.median(accuracy[enough & (concept == code)])
    right = accuracy * learners
    lead = np.subtract(
        *(logit((share * learners + 0.5) / (learners + 1)) for share in (accuracy, peers))
    )
    # A concept's median item has no lead by definition, and would make the others' look large.
    leads = abs(lead[enough & (accuracy != peers)])
    far = _OUTLYING * np.median(leads) / ndtri(0.75) if len(leads) else np.inf
    hard, easy = (
        discoveries(np.where(enough, tail, np.nan))
        for tail in (
            bdtr(np.ceil(right), learners, _HARD),
            bdtrc(np.floor(right) - 1, learners, _EASY),
        )
    )
    return peers, hard & (lead < -far), easy & (lead > far)
