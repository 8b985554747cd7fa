"""A log, an evidence rule and BKT parameters, as the flat arrays that kernels read."""

from collections.abc import Callable, Iterable
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graspkit.analysis.logs.log import Log
from graspkit.core import (
    ANSWER_LEVELS,
    BktParameters,
    EvidenceRule,
    EvidenceTable,
    Group,
    PluginChoice,
    Strict,
    build,
    checked_weights,
)

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
# A rule's registered name, that name with options (as in a course's policy), or a rule itself.
Evidence = str | PluginChoice | EvidenceRule
# Called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], object]

# The columns of a table of parameters, in the order of BktParameters' fields.
PRIOR, LEARN, SLIP, GUESS, FORGET = range(5)


class Rows(NamedTuple):
    """A log's opportunities, by learner and then as they happened. Ids are the log's codes."""

    learner: Integers
    answer: Integers  # 2 · assistance level + correct: an index into `by_answer`
    starts: Integers  # the concepts of opportunity i are concept[starts[i] : starts[i + 1]]
    concept: Integers

    def only(self, kept: NDArray[np.bool_]) -> "Rows":
        """The rows of these opportunities alone."""
        sizes = np.diff(self.starts)
        starts = np.append(0, sizes[kept].cumsum()).astype(self.starts.dtype)
        concept = self.concept[np.repeat(kept, sizes)]
        return Rows(self.learner[kept], self.answer[kept], starts, concept)


def rows_of(log: Log) -> Rows:
    frame = log.frame
    starts = np.zeros(len(frame) + 1, np.uint32)
    np.cumsum(frame["concepts"].list.len().to_numpy(), out=starts[1:])
    answer = frame["assistance"].to_physical().cast(pl.UInt8) * 2 + frame["correct"].cast(pl.UInt8)
    return Rows(
        learner=codes(frame["learner"]),
        answer=answer.to_numpy(writable=True),
        starts=starts,
        concept=codes(frame["concepts"].explode()),
    )


def codes(ids: pl.Series) -> Integers:
    """An id column's codes, with -1 for none."""
    # numba would compile a kernel again for a read-only array.
    return ids.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(writable=True)


def names(log: Log, column: str) -> list[str]:
    """The ids that a column's codes stand for."""
    dtype = log.frame.schema[column]
    ids = dtype.inner if isinstance(dtype, pl.List) else dtype
    assert isinstance(ids, pl.Enum)
    return ids.categories.to_list()


def tabulate(evidence: Evidence) -> tuple[PluginChoice, EvidenceTable]:
    """What an evidence rule is called, and the weight it gives to each kind of answer."""
    if isinstance(evidence, str):
        evidence = PluginChoice(evidence)
    if isinstance(evidence, PluginChoice):
        choice, rule = evidence, build(Group.EVIDENCE_RULES, evidence.name, evidence.options)
    else:
        choice, rule = PluginChoice(type(evidence).__name__), build(Group.EVIDENCE_RULES, evidence)
    weigh = partial(checked_weights, choice.name, rule)
    table: EvidenceTable = {
        level: (weigh(False, level)[0], weigh(True, level)[0]) for level in ANSWER_LEVELS
    }
    return choice, MappingProxyType(table)


def by_answer(weights: EvidenceTable) -> Floats:
    """The weight of each value of `Rows.answer`: NaN where it is not evidence."""
    return np.array([weights[level] for level in ANSWER_LEVELS], dtype=float).ravel()


def unaided_right(rows: Rows) -> Floats:
    """1 for each opportunity that was right without help, and 0 for the others.

    This is the outcome that models predict.
    """
    return by_answer(tabulate(Strict())[1]).astype(np.float32)[rows.answer]


def parameter_table(parameters: Iterable[BktParameters]) -> Floats:
    table = [
        (given.prior, given.learn, given.slip, given.guess, given.forget) for given in parameters
    ]
    return np.array(table, dtype=float).reshape(-1, 5)


def rounded(values: Floats) -> Any:
    """Round to six significant digits, as lists.

    That is more precise than the data, and it hides tiny differences between processors.
    """
    scale = 10.0 ** (5 - np.floor(np.log10(np.maximum(abs(values), 1e-17))))
    return (np.rint(values * scale) / scale + 0.0).tolist()  # + 0.0 drops the sign of -0
