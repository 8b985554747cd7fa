"""Merges histories that begin alike, so that BKT is worked out once for each distinct beginning."""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.histories import Histories
from graspkit.analysis.fitting.rows import Floats, Integers


class Forest(NamedTuple):
    """A tree for each concept. A node is a beginning after which some learner answered again.

    Nodes lie level by level, and within a level by their last answer. So a node seldom waits for
    the one before it, and the processor foresees the branch that `bkt.update` takes.
    """

    weights: Floats
    roots: Integers  # tree t has the nodes from roots[t] up to roots[t + 1]
    parent: Integers
    symbol: Integers  # the answer that led here from the parent
    asked: Integers  # how many answers came next
    right: Floats  # the sum of their weights


def forest_of(histories: Histories) -> Forest:
    most = int((histories.ends - histories.starts).sum())
    forest = Forest(
        histories.weights,
        roots=np.zeros(len(histories.firsts), np.int64),
        parent=np.zeros(most, np.uint32),
        symbol=np.zeros(most, np.uint8),
        asked=np.zeros(most, np.uint32),
        right=np.zeros(most),
    )
    _grow(histories, forest, *np.empty((2, 2, histories.learners().max()), np.int64))
    return forest


@kernel
def _grow(histories: Histories, forest: Forest, alive: Integers, reached: Integers) -> None:
    """`alive` and `reached` list unfinished histories and their nodes, for two levels in turn."""
    weights, symbols, starts, ends, firsts = histories
    node = -1
    for tree in range(len(firsts) - 1):
        node += 1
        count = forest.asked[node] = firsts[tree + 1] - firsts[tree]
        for place in range(count):
            alive[0, place], reached[0, place] = firsts[tree] + place, node
            forest.right[node] += weights[symbols[starts[firsts[tree] + place]]]
        depth = 0
        while count:
            old, new, depth, kept = depth % 2, 1 - depth % 2, depth + 1, 0
            for symbol in range(len(weights)):
                parent = -1
                for place in range(count):  # histories at the same node are side by side
                    history = alive[old, place]
                    following = starts[history] + depth
                    if following < ends[history] and symbols[following - 1] == symbol:
                        if reached[old, place] != parent:
                            node, parent = node + 1, reached[old, place]
                            forest.parent[node], forest.symbol[node] = parent, symbol
                        forest.asked[node] += 1
                        forest.right[node] += weights[symbols[following]]
                        alive[new, kept], reached[new, kept] = history, node
                        kept += 1
            count = kept
        forest.roots[tree + 1] = node + 1
