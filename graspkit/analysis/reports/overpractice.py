"""Practice that a log's learners no longer needed, and what Fast-Forwarding would have skipped."""

import numpy as np

from graspkit.analysis.fitting.rows import names, tabulate, unaided_right
from graspkit.analysis.fitting.trace import trace
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.audit_result import FastForward, Overpractice
from graspkit.analysis.reports.replay import Pairs, Parameters, run_starts
from graspkit.analysis.reports.scoring import STRICT
from graspkit.analysis.reports.statistics import Flags
from graspkit.events.types import TaskKind

_ASSESSMENTS = [TaskKind.DIAGNOSTIC.value, TaskKind.EXAM.value, TaskKind.CHECK.value]
# These revisit mastered concepts on purpose.
_DELIBERATE = [*_ASSESSMENTS, TaskKind.REVIEW.value, TaskKind.REMEDIATE.value]


def overpractice(
    log: Log, parameters: Parameters, threshold: float
) -> tuple[Overpractice, dict[str, Overpractice], FastForward | None]:
    """The whole log's overpractice, each concept's (most first), and Fast-Forwarding's saving."""
    weights = tabulate(STRICT)[1]
    traced = trace(log, parameters, weights)
    pairs = Pairs(traced.rows)
    mastered = pairs.mastered(traced, weights, threshold)
    already = np.roll(mastered, 1) & (pairs.place > 0)
    last_unmastered = np.maximum.reduceat(np.where(mastered, -1, pairs.place), pairs.starts)
    over = pairs.place > pairs.spread(last_unmastered + 1)
    over &= ~_of_kind(log, _DELIBERATE)[pairs.opportunity]
    skipped = _skipped(log, pairs, already)

    concepts = names(log, "concepts")
    saved = over & (skipped is not None and skipped[pairs.opportunity])
    counts = np.column_stack(
        [
            np.bincount(pairs.concept[which], minlength=len(concepts))
            for which in (pairs.starts, slice(None), over, saved)
        ]
    )

    def summary(pair_count: int, opportunities: int, extra: int, saving: int) -> Overpractice:
        shares = extra / opportunities, extra / pair_count
        return Overpractice(
            pair_count, opportunities, extra, *shares, None if skipped is None else saving
        )

    by_concept = {
        concepts[code]: summary(*counts[code].tolist())
        for code in np.argsort(-counts[:, 2], kind="stable")
        if counts[code, 0]
    }
    total = summary(*counts.sum(axis=0).tolist())
    if skipped is None:
        return total, by_concept, None
    count = int(skipped.sum())
    accuracy = int(unaided_right(traced.rows)[skipped].sum(dtype=int)) / count if count else None
    return total, by_concept, FastForward(len(log), count, count / len(log), accuracy)


def _skipped(log: Log, pairs: Pairs, already: Flags) -> Flags | None:
    """For each opportunity: whether its problem would have ended before it. None without steps.

    A problem ends, though never before its first step, once every concept of its remaining steps
    is mastered. `already` says whether an entry's pair was mastered as that entry began.
    """
    sitting = log.frame["sitting"]
    if sitting.drop_nulls().n_unique() == sitting.count():
        return None
    # An opportunity outside any sitting gets one of its own.
    sittings = np.where(
        sitting.is_null().to_numpy(), -1 - np.arange(len(log)), sitting.fill_null(0).to_numpy()
    )
    order = np.argsort(sittings, kind="stable")
    starts = run_starts(sittings[order])
    lengths = np.diff(starts, append=len(order))
    first = np.repeat(starts, lengths)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))

    # An unmastered entry keeps its problem going from just after its pair's previous entry, or
    # from the problem's start, up to itself: all that while the pair was unmastered and to come.
    until = position[pairs.opportunity]
    previous = np.roll(until, 1)
    same_sitting = (pairs.place > 0) & (first[previous] == first[until])
    since = np.where(same_sitting, previous + 1, first[until])
    size = len(order) + 1
    opened, closed = (np.bincount(edge[~already], minlength=size) for edge in (since, until + 1))
    ends_here = (opened - closed).cumsum()[:-1] == 0
    ends_here[starts] = False
    endings = ends_here.cumsum()
    skipped: Flags = (endings > endings[first])[position] & ~_of_kind(log, _ASSESSMENTS)
    return skipped


def _of_kind(log: Log, kinds: list[str]) -> Flags:
    return log.frame["kind"].is_in(kinds).fill_null(False).to_numpy()
