"""A log's evidence, regrouped into one sequence for each learner and concept."""

from collections.abc import Mapping

import numpy as np

from graspkit.analysis.fitting.rows import Floats, Integers, Rows, by_answer, unaided_right
from graspkit.analysis.fitting.trace import Trace
from graspkit.analysis.reports.statistics import Flags, Numbers
from graspkit.course.policy import BktParameters
from graspkit.errors import InputError
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.knowledge.extended import EvidenceTable

Parameters = Mapping[str, BktParameters]  # by concept

THRESHOLD = 0.95


def check_threshold(threshold: float) -> None:
    if not isinstance(threshold, int | float) or not 0 < threshold < 1:
        raise InputError(f"The threshold is {threshold!r}. Give a number between 0 and 1, as 0.95.")


class Pairs:
    """An entry is one concept of one opportunity. Entries are sorted by pair, then by time.

    `order` puts a `Trace`'s arrays in that order.
    """

    def __init__(self, rows: Rows) -> None:
        opportunity = np.repeat(np.arange(len(rows.learner), dtype=np.int32), np.diff(rows.starts))
        # Rows are sorted by learner and time already, so a stable sort by concept does the rest.
        self.order = stable_order(rows.concept)
        self.opportunity = opportunity[self.order]
        self.concept = rows.concept[self.order]
        self.learner = rows.learner[self.opportunity]
        self.answer = rows.answer[self.opportunity]
        self.right = unaided_right(rows)[self.opportunity] > 0
        self.starts = run_starts(self.concept, self.learner)
        self.lengths = np.diff(self.starts, append=len(self.order))
        self.ends = self.starts + self.lengths
        # For each entry, how many of its pair came before it.
        self.place = (np.arange(len(self.order)) - self.spread(self.starts)).astype(np.int32)

    def __len__(self) -> int:
        return len(self.starts)

    def spread(self, values: Numbers) -> Numbers:
        """One value per pair, as one per entry."""
        return np.repeat(values, self.lengths)

    def total(self, values: Numbers) -> Floats:
        """The sum of each pair's entries."""
        return np.add.reduceat(values, self.starts, dtype=float)

    def first(self, flags: Flags) -> Integers:
        """The place of each pair's first flagged entry, or its length if it has none."""
        places = np.where(flags, self.place, len(self.order))
        first: Integers = np.minimum(np.minimum.reduceat(places, self.starts), self.lengths)
        return first

    def used(self, *levels: Assistance) -> Flags:
        """Whether each entry has one of these levels of help."""
        return np.repeat([level in levels for level in ANSWER_LEVELS], 2)[self.answer]

    def mastered(self, trace: Trace, weights: EvidenceTable, threshold: float) -> Flags:
        """Whether each entry leaves its pair mastered. As in a tutor, a prior alone never does."""
        counted = ~np.isnan(by_answer(weights))[self.answer]
        begun = self.place >= self.spread(self.first(counted))
        mastered: Flags = begun & (trace.after[self.order] >= threshold)
        return mastered


def stable_order(codes: Integers) -> Integers:
    """The order that sorts codes and keeps ties. Up to 16 bits, numpy takes linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(int(codes.max()))), kind="stable")


def run_starts(*columns: Numbers) -> Integers:
    """Where each run of equal rows begins."""
    begins = np.zeros(len(columns[0]), bool)
    begins[:1] = True
    for column in columns:
        begins[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(begins)
