"""Practice that a log's learners no longer needed, and what Fast-Forwarding would have skipped."""

import numpy as np

from graspkit.analysis.fitting.rows import unaided_right
from graspkit.analysis.reports.audit_result import FastForwardFigures, Overpractice
from graspkit.analysis.reports.replay import Pairs, Replay
from graspkit.analysis.reports.statistics import Flags, run_starts
from graspkit.core import MASTERED, TESTS, TaskKind


def overpractice(
    pairs: Pairs, replayed: Replay
) -> tuple[Overpractice, dict[str, Overpractice], FastForwardFigures | None]:
    """The whole log's overpractice, each concept's (most first), and Fast-Forwarding's saving."""
    log, mastered = pairs.log, replayed.stage >= MASTERED
    already = np.roll(mastered, 1) & (pairs.place > 0)
    last_unmastered = np.maximum.reduceat(np.where(mastered, -1, pairs.place), pairs.starts)
    over = pairs.place > pairs.spread(last_unmastered + 1)
    # These revisit mastered concepts on purpose.
    over &= ~pairs.of_kind(*TESTS, TaskKind.REVIEW, TaskKind.REMEDIATE)[pairs.opportunity]
    skipped = _skipped(pairs, already)

    concepts, concept = pairs.concepts, pairs.spread(pairs.concept)
    saved = over & (skipped is not None and skipped[pairs.opportunity])
    counts = np.column_stack(
        [
            np.bincount(concept[which], minlength=len(concepts))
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
    accuracy = int(unaided_right(pairs.rows)[skipped].sum(dtype=int)) / count if count else None
    return total, by_concept, FastForwardFigures(len(log), count, count / len(log), accuracy)


def _skipped(pairs: Pairs, already: Flags) -> Flags | None:
    """Whether Fast-Forwarding would have skipped each opportunity. None if the log has no steps.

    It ends a problem when all the concepts of the remaining steps are mastered, but never before
    the first step. `already` says whether each entry's pair was mastered before that entry.
    """
    sitting = pairs.log.frame["sitting"]
    if sitting.drop_nulls().n_unique() == sitting.count():
        return None
    # An opportunity outside any sitting gets one of its own.
    sittings = np.where(
        sitting.is_null().to_numpy(), -1 - np.arange(len(sitting)), sitting.fill_null(0).to_numpy()
    )
    order = np.argsort(sittings, kind="stable")
    starts = run_starts(sittings[order])
    lengths = np.diff(starts, append=len(order))
    first = np.repeat(starts, lengths)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))

    # A problem goes on while any later step has an unmastered concept. So each unmastered entry
    # keeps the steps before it from being skipped, back to the pair's previous entry or to the
    # start of the problem.
    until = position[pairs.opportunity]
    previous = np.roll(until, 1)
    same_sitting = (pairs.place > 0) & (first[previous] == first[until])
    since = np.where(same_sitting, previous + 1, first[until])
    size = len(order) + 1
    opened, closed = (np.bincount(edge[~already], minlength=size) for edge in (since, until + 1))
    ends_here = (opened - closed).cumsum()[:-1] == 0
    ends_here[starts] = False
    endings = ends_here.cumsum()
    skipped: Flags = (endings > endings[first])[position] & ~pairs.of_kind(*TESTS)
    return skipped
