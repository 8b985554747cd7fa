"""Replays a whole log through the BKT equations, as a tutor would have seen it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.replay import per_opportunity
from graspkit.analysis.fitting.rows import (
    FORGET,
    GUESS,
    LEARN,
    PRIOR,
    SLIP,
    Floats,
    Integers,
    Rows,
    by_answer,
    names,
    parameter_table,
    rows_of,
)
from graspkit.analysis.logs.log import Log
from graspkit.course.policy import BktParameters
from graspkit.knowledge import bkt
from graspkit.knowledge.extended import EvidenceTable
from graspkit.knowledge.model import Model


class Trace(NamedTuple):
    """One entry per (opportunity, concept), in the order of `log.frame.explode("concepts")`."""

    rows: Rows
    before: Floats  # P(learned) before the opportunity
    after: Floats  # and after it
    chance: Floats  # of a right answer, before it

    def step_chance(self) -> Floats:
        """One chance per opportunity."""
        return per_opportunity(self.rows, self.chance)


def trace(
    log: Log,
    parameters: BktParameters | Mapping[str, BktParameters] | Model,
    weights: EvidenceTable,
) -> Trace:
    """Trace every learner. A concept without parameters gets the defaults, as in a course."""
    concepts = names(log, "concepts")
    if isinstance(parameters, BktParameters):
        table = parameter_table([parameters] * len(concepts))
    else:
        find = parameters.parameters if isinstance(parameters, Model) else parameters.get
        table = parameter_table(find(concept) or BktParameters() for concept in concepts)
    rows = rows_of(log)
    before, after, chance = np.empty((3, len(rows.concept)))
    owner, odds = np.full(len(concepts), -1), np.empty(len(concepts))
    _trace(rows, by_answer(weights), table, owner, odds, before, after, chance)
    return Trace(rows, before, after, chance)


@kernel
def _trace(
    rows: Rows,
    weights: Floats,
    table: Floats,
    owner: Integers,  # for each concept, the learner whose odds are held
    odds: Floats,
    before: Floats,
    after: Floats,
    chance: Floats,
) -> None:
    for opportunity in range(len(rows.learner)):
        weight = weights[rows.answer[opportunity]]
        for row in range(rows.starts[opportunity], rows.starts[opportunity + 1]):
            concept = rows.concept[row]
            learn, forget = table[concept, LEARN], table[concept, FORGET]
            slip, guess = table[concept, SLIP], table[concept, GUESS]
            if owner[concept] != rows.learner[opportunity]:
                owner[concept] = rows.learner[opportunity]
                odds[concept] = bkt.to_odds(table[concept, PRIOR])
            before[row] = bkt.to_probability(odds[concept])
            chance[row] = bkt.p_correct(odds[concept], slip, guess)
            if not np.isnan(weight):
                odds[concept] = bkt.update(odds[concept], weight, learn, slip, guess, forget)
            after[row] = bkt.to_probability(odds[concept])
