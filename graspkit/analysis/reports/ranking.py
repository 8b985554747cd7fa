"""AUC as a mean of one term per answer, so that a resample needs no sort of its own."""

import numpy as np

from graspkit.analysis.fitting.rows import Floats, Integers
from graspkit.analysis.reports.replay import run_starts, stable_order
from graspkit.analysis.reports.statistics import Flags, Numbers, divide


def auc_terms(chances: Floats, right: Flags, group: Integers) -> Floats:
    """Terms whose mean is the mean of the groups' AUCs, weighted by their answers.

    An answer's placement is the share of its group's answers with the other outcome that it is
    ranked correctly against. Its term is its group's AUC plus its own influence on it, so the
    mean over a resample is that resample's AUC to first order. NaN in a group with one outcome.
    """
    order = np.argsort(chances)
    order = order[stable_order(group[order])]
    group, right = group[order], right[order]

    # Answers with equal chances in one group are ties, and share their terms.
    starts = run_starts(group, chances[order])
    sizes = np.diff(starts, append=len(order))
    rights = np.add.reduceat(right, starts, dtype=float)
    wrongs, group = sizes - rights, group[starts]
    all_right, all_wrong = np.bincount(group, rights), np.bincount(group, wrongs)

    def share_below(counts: Floats, totals: Numbers) -> Floats:
        earlier_groups = totals.cumsum() - totals
        return divide(counts.cumsum() - counts / 2 - earlier_groups[group], totals[group])

    right_placement = share_below(wrongs, all_wrong)
    wrong_placement = 1.0 - share_below(rights, all_right)
    auc = divide(np.bincount(group, rights * right_placement), all_right)[group]
    answers = all_right + all_wrong
    if_right = auc + (right_placement - auc) * divide(answers, all_right)[group]
    if_wrong = auc + (wrong_placement - auc) * divide(answers, all_wrong)[group]

    terms = np.empty(len(order))
    terms[order] = np.where(right, np.repeat(if_right, sizes), np.repeat(if_wrong, sizes))
    return terms
