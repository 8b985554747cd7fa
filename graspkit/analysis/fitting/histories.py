"""Regroups a log for the BKT fit.

Each concept gets one history of weighted answers for each learner.

Histories that start the same way are merged in a tree, so that BKT is computed only once for each
shared prefix.
"""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import Floats, Integers, Rows


class Histories(NamedTuple):
    """Histories, concept after concept. Answers that are not evidence are left out."""

    weights: Floats  # the distinct weights that the evidence rule gives
    symbols: Integers  # each answer, as an index into `weights`
    starts: Integers  # history h is symbols[starts[h] : ends[h]]
    ends: Integers
    firsts: Integers  # concept c has the histories from firsts[c] up to firsts[c + 1]

    def learners(self) -> Integers:
        return np.diff(self.firsts)

    def opportunities(self) -> Integers:
        return np.diff(np.append(self.starts, self.ends[-1:])[self.firsts])

    def part(self, first: int, end: int) -> "Histories":
        """The histories of the concepts from `first` up to `end`."""
        kept = slice(self.firsts[first], self.firsts[end])
        starts, ends = self.starts[kept], self.ends[kept]
        symbols = self.symbols[starts[0] : ends[-1]]
        firsts = self.firsts[first : end + 1] - self.firsts[first]
        return Histories(self.weights, symbols, starts - starts[0], ends - starts[0], firsts)

    def pooled(self, histories: int, length: int) -> "Histories":
        """Pool the first answers of an even sample of all histories, as if they were on one
        concept.
        """
        every = max(1, len(self.starts) // histories)
        starts = self.starts[::every].copy()
        ends = np.minimum(self.ends[::every], starts + length)
        return Histories(self.weights, self.symbols, starts, ends, np.array([0, len(starts)]))


def histories_of(rows: Rows, weights: Floats, concepts: int) -> tuple[Integers, Histories]:
    """The codes of the concepts that have any evidence, and their histories."""
    counts = ~np.isnan(weights)
    distinct = np.array(sorted(set(weights[counts].tolist())))
    symbol_of = np.where(counts, np.searchsorted(distinct, weights), -1)
    # A counting sort: the first pass only counts, and the second knows where each answer goes.
    answers, learners = np.zeros((2, concepts), np.int64)
    nowhere = np.empty(0, np.uint8), np.empty(0, np.int64)
    _deal(rows, symbol_of, np.full(concepts, -1), answers, learners, *nowhere)
    present = np.flatnonzero(answers)
    firsts = np.append(0, learners[present].cumsum())
    symbols, starts = np.empty(answers.sum(), np.uint8), np.empty(learners.sum(), np.int64)
    places = answers.cumsum() - answers, learners.cumsum() - learners
    _deal(rows, symbol_of, np.full(concepts, -1), *places, symbols, starts)
    ends = np.append(starts[1:], len(symbols))
    return present, Histories(distinct, symbols, starts, ends, firsts)


@kernel
def _deal(
    rows: Rows,
    symbol_of: Integers,
    latest: Integers,  # this and the next two are by concept: its latest learner
    next_answer: Integers,
    next_history: Integers,
    symbols: Integers,
    starts: Integers,
) -> None:
    for opportunity in range(len(rows.learner)):
        symbol = symbol_of[rows.answer[opportunity]]
        if symbol < 0:
            continue
        for row in range(rows.starts[opportunity], rows.starts[opportunity + 1]):
            concept = rows.concept[row]
            if latest[concept] != rows.learner[opportunity]:
                latest[concept] = rows.learner[opportunity]
                if len(starts):
                    starts[next_history[concept]] = next_answer[concept]
                next_history[concept] += 1
            if len(symbols):
                symbols[next_answer[concept]] = symbol
            next_answer[concept] += 1


class Forest(NamedTuple):
    """A prefix tree for each concept. A node is a prefix after which some learner answered again.

    Nodes are stored level by level, and within a level they are sorted by their last answer. This
    is for speed: a node seldom depends on the one just before it, and the processor can predict the
    branch that `bkt.update` takes.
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
