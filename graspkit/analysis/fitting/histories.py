"""Regroups a log by concept: one history of weighted answers for each learner of each."""

from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import Floats, Integers, Rows


class Histories(NamedTuple):
    """Histories, concept after concept. Answers that are no evidence are left out."""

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
        """Those of the concepts from `first` up to `end`, without the others' answers."""
        kept = slice(self.firsts[first], self.firsts[end])
        starts, ends = self.starts[kept], self.ends[kept]
        symbols = self.symbols[starts[0] : ends[-1]]
        firsts = self.firsts[first : end + 1] - self.firsts[first]
        return Histories(self.weights, symbols, starts - starts[0], ends - starts[0], firsts)

    def pooled(self, histories: int, length: int) -> "Histories":
        """The openings of about so many, taken evenly from all concepts, as if of one concept."""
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
