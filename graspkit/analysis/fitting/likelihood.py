"""How well BKT parameters foretell a concept's answers, and which way they would do better.

The log likelihood is Σ w log p + (1 − w) log(1 − p) over answers of weight w, where p is the
chance that the tutor's own equations give just before the answer.
"""

from math import log

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.prefix_tree import Forest
from graspkit.analysis.fitting.rows import FORGET, GUESS, LEARN, PRIOR, SLIP, Floats, Integers
from graspkit.mastery import bkt

# A parameter held at 0 could make an answer impossible, and the likelihood -inf.
_LEAST = np.array([1e-9, 1e-9, 1e-9, 1e-9, 0.0])
_ODDS = 5


def likelihood(forest: Forest, trees: Integers, table: Floats) -> tuple[Floats, Floats, Floats]:
    """For each tree and its row of parameters: log likelihood, gradient and Fisher information."""
    count = len(trees)
    sums = np.empty(count), np.zeros((count, 5)), np.zeros((count, 5, 5))
    # A parent is at most two levels back, and no level is wider than the root has answers.
    widest = int(forest.asked[forest.roots[trees]].max())
    ring = np.empty((1 << (2 * widest).bit_length(), 6))
    _accumulate(forest, trees, np.maximum(table, _LEAST), ring, *sums)
    return sums


@kernel
def _accumulate(
    forest: Forest,
    trees: Integers,
    table: Floats,
    ring: Floats,  # for recent nodes: the log odds' derivative by each parameter, then the odds
    value: Floats,
    gradient: Floats,
    information: Floats,
) -> None:
    wrap = np.uint32(len(ring) - 1)
    for row in range(len(trees)):
        prior, learn, forget = table[row, PRIOR], table[row, LEARN], table[row, FORGET]
        slip, guess = table[row, SLIP], table[row, GUESS]
        root, end = forest.roots[trees[row]], forest.roots[trees[row] + 1]
        total, product = 0.0, 1.0
        for node in range(root, end):
            if node == root:
                odds = bkt.to_odds(prior)
                slopes = (1.0 / (prior * (1.0 - prior)), 0.0, 0.0, 0.0, 0.0)
            else:
                past, weight = forest.parent[node] & wrap, forest.weights[forest.symbol[node]]
                odds = bkt.update(ring[past, _ODDS], weight, learn, slip, guess, forget)
                # The chain rule through that update: Bayes' rule, then the learning step.
                seen = bkt.update(ring[past, _ODDS], weight, 0.0, slip, guess, 0.0)
                per_known = 1.0 / (seen * (1.0 - forget) + learn)
                per_unknown = 1.0 / (seen * forget + 1.0 - learn)
                carried = seen * ((1.0 - forget) * per_known - forget * per_unknown)
                moved = per_known + per_unknown
                by_slip = (1.0 - weight) * (1.0 / slip) - weight * (1.0 / (1.0 - slip))
                by_guess = (1.0 - weight) * (1.0 / (1.0 - guess)) - weight * (1.0 / guess)
                slopes = (
                    carried * ring[past, PRIOR],
                    carried * ring[past, LEARN] + moved,
                    carried * (ring[past, SLIP] + by_slip),
                    carried * (ring[past, GUESS] + by_guess),
                    carried * ring[past, FORGET] - seen * moved if forget else 0.0,
                )
            here = np.uint32(node) & wrap
            ring[here, _ODDS] = odds
            for i in range(5):
                ring[here, i] = slopes[i]

            chance = bkt.p_correct(odds, slip, guess)
            asked, right = float(forest.asked[node]), forest.right[node]
            if asked == 1.0 and right * (1.0 - right) == 0.0:  # most nodes: share one logarithm
                product *= right * chance + (1.0 - right) * (1.0 - chance)
                if product < 1e-250:
                    total, product = total + log(product), 1.0
            else:
                total += right * log(chance) + (asked - right) * log(1.0 - chance)

            unknown = 1.0 / (1.0 + odds)
            known = odds * unknown
            rise = (1.0 - slip - guess) * known * unknown
            by = (  # the chance's derivatives
                rise * slopes[PRIOR],
                rise * slopes[LEARN],
                rise * slopes[SLIP] - known,
                rise * slopes[GUESS] + unknown,
                rise * slopes[FORGET],
            )
            precision = 1.0 / (chance * (1.0 - chance))
            for i in range(5):
                gradient[row, i] += (right - asked * chance) * precision * by[i]
                for j in range(5):
                    information[row, i, j] += asked * precision * by[i] * by[j]
        value[row] = total + log(product)
