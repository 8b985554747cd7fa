"""The likelihood of a concept's answers under BKT parameters, and its gradient.

The log likelihood is Σ w log p + (1 − w) log(1 − p) over answers of weight w, where p is the
chance that the tutor's own equations give just before the answer.
"""

from math import log

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.histories import Forest
from graspkit.analysis.fitting.rows import FORGET, GUESS, LEARN, PRIOR, SLIP, Floats, Integers
from graspkit.core import bkt

# A parameter held at 0 could make an answer impossible, and the likelihood -inf.
_LEAST = np.array([1e-9, 1e-9, 1e-9, 1e-9, 0.0])
_ODDS = 5
_Five = tuple[float, float, float, float, float]
_ZEROS: _Five = (0.0, 0.0, 0.0, 0.0, 0.0)


def likelihood(forest: Forest, trees: Integers, table: Floats) -> tuple[Floats, Floats, Floats]:
    """For each tree and its row of parameters: log likelihood, gradient and Fisher information."""
    count = len(trees)
    sums = np.empty(count), np.empty((count, 5)), np.empty((count, 5, 5))
    # A node's parent is at most two levels back in the array. No level has more nodes than the root
    # has answers.
    widest = int(forest.asked[forest.roots[trees]].max())
    ring = np.empty((1 << (2 * widest).bit_length(), 6))
    answers = np.empty((len(forest.weights), 3))
    _accumulate(forest, trees, np.maximum(table, _LEAST), ring, answers, *sums)
    return sums


@kernel
def _accumulate(
    forest: Forest,
    trees: Integers,
    table: Floats,
    ring: Floats,  # for recent nodes: the log odds' derivative by each parameter, then the odds
    answers: Floats,  # by symbol: the likelihood ratio, then its log's derivative by slip and guess
    value: Floats,
    gradient: Floats,
    information: Floats,
) -> None:
    weights, roots, parents, symbols, asked, right = forest
    wrap = np.uint32(len(ring) - 1)
    for row in range(len(trees)):
        prior, learn, forget = table[row, PRIOR], table[row, LEARN], table[row, FORGET]
        slip, guess = table[row, SLIP], table[row, GUESS]
        for symbol, weight in enumerate(weights):
            answers[symbol, 0] = bkt.update(1.0, weight, 0.0, slip, guess, 0.0)
            answers[symbol, 1] = (1.0 - weight) / slip - weight / (1.0 - slip)
            answers[symbol, 2] = (1.0 - weight) / (1.0 - guess) - weight / guess
        total, product = 0.0, 1.0
        # Tuples stay in the processor's registers. The last five are the information's rows.
        rising = priors = learns = slips = guesses = forgets = _ZEROS
        root, end = np.uint32(roots[trees[row]]), np.uint32(roots[trees[row] + 1])
        for node in range(root, end):
            if node == root:
                odds = bkt.to_odds(prior)
                slopes = (1.0 / (prior * (1.0 - prior)), 0.0, 0.0, 0.0, 0.0)
            else:
                past, symbol = parents[node] & wrap, symbols[node]
                odds = bkt.update(ring[past, _ODDS], weights[symbol], learn, slip, guess, forget)
                # The chain rule through that update: Bayes' rule, then the learning step.
                seen = min(ring[past, _ODDS] * answers[symbol, 0], bkt.MAX_ODDS)
                per_known = 1.0 / (seen * (1.0 - forget) + learn)
                per_unknown = 1.0 / (seen * forget + 1.0 - learn)
                carried = seen * ((1.0 - forget) * per_known - forget * per_unknown)
                moved = per_known + per_unknown
                slopes = (
                    carried * ring[past, PRIOR],
                    carried * ring[past, LEARN] + moved,
                    carried * (ring[past, SLIP] + answers[symbol, 1]),
                    carried * (ring[past, GUESS] + answers[symbol, 2]),
                    carried * ring[past, FORGET] - seen * moved if forget else 0.0,
                )
            here = np.uint32(node) & wrap
            ring[here, _ODDS] = odds
            for i in range(5):
                ring[here, i] = slopes[i]

            chance = bkt.p_correct(odds, slip, guess)
            count, rights = float(asked[node]), right[node]
            # true for most nodes, which then need only one logarithm
            if count == 1.0 and rights * (1.0 - rights) == 0.0:
                product *= rights * chance + (1.0 - rights) * (1.0 - chance)
                if product < 1e-250:
                    total, product = total + log(product), 1.0
            else:
                total += rights * log(chance) + (count - rights) * log(1.0 - chance)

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
            rising = _plus(rising, (rights - count * chance) * precision, by)
            priors = _plus(priors, count * precision * by[PRIOR], by)
            learns = _plus(learns, count * precision * by[LEARN], by)
            slips = _plus(slips, count * precision * by[SLIP], by)
            guesses = _plus(guesses, count * precision * by[GUESS], by)
            forgets = _plus(forgets, count * precision * by[FORGET], by)

        value[row] = total + log(product)
        for i in range(5):
            gradient[row, i] = rising[i]
        # Only one triangle is read, so the compiler drops the work on the other.
        triangle = priors[:1] + learns[:2] + slips[:3] + guesses[:4] + forgets
        for i in range(5):
            for j in range(i + 1):
                information[row, i, j] = information[row, j, i] = triangle[i * (i + 1) // 2 + j]


@kernel
def _plus(sums: _Five, times: float, by: _Five) -> _Five:
    a, b, c, d, e = by
    return (
        sums[0] + times * a,
        sums[1] + times * b,
        sums[2] + times * c,
        sums[3] + times * d,
        sums[4] + times * e,
    )
