"""Replays a whole log through a model's equations, as a tutor would have met each answer.

An entry is one concept of one opportunity, in the order of `log.frame.explode("concepts")`.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graspkit.analysis.fitting.compiled import kernel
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
    codes,
    names,
    parameter_table,
    rows_of,
    unaided_right,
)
from graspkit.analysis.logs.log import Log
from graspkit.core import BktParameters, EvidenceTable, Predictor, bkt, extended

Flags = NDArray[np.bool_]
NO_RESTARTS: Flags = np.empty(0, bool)
# A fit keeps features as 16-bit multiples of this, so that 30 million rows of them take 900 MB.
FEATURE_UNIT = 1 / 1024
_LARGEST_FEATURE = 31.0
_NO_FEATURES = np.empty((0, 0), np.int16)
_CIRCUMSTANCES = len(extended.CIRCUMSTANCES)


class Answers(NamedTuple):
    """The parts of a log that the extended model reads.

    Every field except `rows` has one value for each opportunity.
    """

    rows: Rows
    outcomes: Floats  # 1 for right without help, else 0
    seconds: Floats  # 0 in a log without times
    item: Integers  # which problem and step is asked, where 0 is no problem
    variant: Integers  # likewise, but each variant of an item has a number of its own

    def only(self, kept: Flags) -> "Answers":
        return Answers(
            self.rows.only(kept),
            self.outcomes[kept],
            self.seconds[kept],
            self.item[kept],
            self.variant[kept],
        )


class Terms(NamedTuple):
    """An extended model in a log's codes."""

    weights: Floats  # by concept
    question: Integers  # for each opportunity, an index into the next two
    difficulty: Floats
    guess: Floats
    # For a model of version 1: its BKT term for each entry, before the answer and after.
    offsets: Floats = np.empty((2, 0))
    # For the chance after each entry: the difficulty and guess of each concept's typical problem.
    typical: Floats = np.empty((0, 2))
    # Like `question`, for the chance before each opportunity, if a course tells more than the log.
    predicted: Integers = np.empty(0, np.int32)


def answers_of(log: Log) -> tuple[Answers, list[tuple[str | None, str | None]]]:
    """A log's answers, and the problem and step that each item stands for."""
    problems, steps = [None, *names(log, "problem")], [None, *names(log, "step")]
    item, keys = codes(log.frame["problem"]) + 1, [(name, steps[0]) for name in problems]
    if len(steps) > 1:
        pairs = item.astype(np.int64) * len(steps) + codes(log.frame["step"]) + 1
        distinct, item = np.unique(np.append(0, pairs * (item > 0)), return_inverse=True)
        item = item[1:]
        keys = [(problems[n // len(steps)], steps[n % len(steps)]) for n in distinct.tolist()]
    rows, seconds = rows_of(log), log.seconds.fill_null(0).to_numpy(writable=True)
    item = item.astype(np.int32, copy=False)
    return Answers(rows, unaided_right(rows), seconds, item, _variants(log, item)), keys


def _variants(log: Log, item: Integers) -> Integers:
    """A number for each variant of each item. Only the same variant again is a repeat."""
    count = len(names(log, "variant"))
    if not count:
        return item
    pairs = item.astype(np.int64) * (count + 1) + codes(log.frame["variant"]) + 1
    # A variant has no meaning without a problem, so such answers keep the number 0.
    _, numbers = np.unique(np.append(0, pairs * (item > 0)), return_inverse=True)
    return numbers[1:].astype(np.int32)


def per_opportunity(rows: Rows, chances: Floats) -> Floats:
    """The mean of each opportunity's entries."""
    if len(chances) == len(rows.learner):
        return chances
    means: Floats = np.add.reduceat(chances, rows.starts[:-1]) / np.diff(rows.starts)
    return means


def replay_bkt(
    rows: Rows,
    parameters: Iterable[BktParameters],
    evidence: EvidenceTable,
    restart: Flags = NO_RESTARTS,
) -> Floats:
    """BKT's chance of a right answer before each entry and, in a second row, after it."""
    chances = np.empty((2, len(rows.concept)))
    _replay_bkt(rows, by_answer(evidence), parameter_table(parameters), restart, chances)
    return chances


def replay_extended(
    predictor: Predictor,
    answers: Answers,
    terms: Terms,
    restart: Flags = NO_RESTARTS,
    features: Integers = _NO_FEATURES,
) -> tuple[Floats, Floats]:
    """The chance before each opportunity and, if `terms.typical` is given, after each entry.

    An entry with `restart` meets its concept as new. A fit gives `features` to have them filled
    in, and gets no chances.
    """
    before = np.empty(0 if len(features) else len(answers.item))
    after = np.empty(len(answers.rows.concept) if len(terms.typical) else 0)
    learner = np.zeros(len(predictor.new_learner))
    concepts = np.zeros((len(terms.weights), len(predictor.new_concept)))
    settings = tuple(np.array(each, float) for each in (*predictor.decays, *predictor.dampings))
    histories = learner, concepts
    _replay_extended(
        answers, terms, predictor.model.lift, settings, restart, histories, features, before, after
    )
    return before, after


@kernel
def _replay_bkt(
    rows: Rows, weights: Floats, table: Floats, restart: Flags, chances: Floats
) -> None:
    owner, odds = np.full(len(table), -1), np.empty(len(table))  # by concept
    for row in range(len(rows.learner)):
        weight = weights[rows.answer[row]]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            concept = rows.concept[entry]
            learn, forget = table[concept, LEARN], table[concept, FORGET]
            slip, guess = table[concept, SLIP], table[concept, GUESS]
            if owner[concept] != rows.learner[row] or (len(restart) and restart[entry]):
                owner[concept] = rows.learner[row]
                odds[concept] = bkt.to_odds(table[concept, PRIOR])
            chances[0, entry] = bkt.p_correct(odds[concept], slip, guess)
            if not np.isnan(weight):
                odds[concept] = bkt.update(odds[concept], weight, learn, slip, guess, forget)
            chances[1, entry] = bkt.p_correct(odds[concept], slip, guess)


@kernel
def _replay_extended(  # type: ignore[no-untyped-def]
    answers: Answers,
    terms: Terms,
    lift: float,
    settings,  # the decays of the learner's trends and of the concepts', then their dampings
    restart: Flags,
    histories,  # of the learner whose turn it is, and of their work on each concept
    features: Integers,
    before: Floats,
    after: Floats,
) -> None:
    """`Predictor.predict` and then `Predictor.observe`, for each opportunity."""
    rows, outcomes, seconds, _, variants = answers
    weights, questions, difficulty, guess, offsets, typical, predicted = terms
    learner_decays, concept_decays, learner_dampings, concept_dampings = settings
    learner, concepts = histories
    owner = np.full(len(concepts), -1)  # whose history each row of `concepts` holds
    trends = np.empty(weights.shape[1] - _CIRCUMSTANCES)
    for row in range(len(outcomes)):
        who, at, problem = rows.learner[row], seconds[row], float(variants[row])
        question = questions[row]
        first, end = rows.starts[row], rows.starts[row + 1]
        if row and who != rows.learner[row - 1]:
            learner.fill(0.0)

        expected, ahead, share = -difficulty[question], lift, 1.0 / (end - first)
        for entry in range(first, end):
            concept = rows.concept[entry]
            if owner[concept] != who or (len(restart) and restart[entry]):
                owner[concept] = who
                concepts[concept].fill(0.0)
            given = extended.circumstances(learner, concepts[concept], problem, at)
            extended.trends(trends, learner, concepts[concept], learner_dampings, concept_dampings)
            expected += share * _dot(weights, concept, 0, given)
            expected += share * offsets[0, entry] if offsets.size else 0.0
            ahead += share * _dot(weights, concept, _CIRCUMSTANCES, trends)
            if len(features):
                _keep(features, entry, 0, given, share)
                _keep(features, entry, _CIRCUMSTANCES, trends, share)
        if len(before):
            known = predicted[row] if len(predicted) else question
            harder = difficulty[known] - difficulty[question]
            before[row] = extended.chance_of(expected + ahead - harder, guess[known])

        surprise, information = extended.surprise_of(outcomes[row], expected, guess[question])
        extended.update_learner(learner, learner_decays, surprise, information)
        for entry in range(first, end):
            history = concepts[rows.concept[entry]]
            extended.update_concept(
                learner, history, concept_decays, surprise, information, problem, at
            )
        for entry in range(first, end if len(after) else first):
            concept = rows.concept[entry]
            given = extended.circumstances(learner, concepts[concept], extended.NO_PROBLEM, at)
            extended.trends(trends, learner, concepts[concept], learner_dampings, concept_dampings)
            score = _dot(weights, concept, 0, given) + _dot(weights, concept, len(given), trends)
            score += lift + (offsets[1, entry] if offsets.size else 0.0)
            after[entry] = extended.chance_of(score - typical[concept, 0], typical[concept, 1])


@kernel
def _dot(weights: Floats, concept: int, start: int, values: Floats | tuple[float, ...]) -> float:
    total = 0.0
    for i in range(len(values)):
        total += weights[concept, start + i] * values[i]
    return total


@kernel
def _keep(
    features: Integers, entry: int, start: int, values: Floats | tuple[float, ...], share: float
) -> None:
    for i in range(len(values)):
        value = min(max(values[i] * share, -_LARGEST_FEATURE), _LARGEST_FEATURE)
        features[entry, start + i] = np.rint(value / FEATURE_UNIT)
