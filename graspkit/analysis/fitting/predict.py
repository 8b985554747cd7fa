"""`predict`: for each row of a log, the model's prediction before that answer."""

import os
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import polars as pl

from graspkit.analysis.fitting.replay import (
    NO_RESTARTS,
    Flags,
    Terms,
    answers_of,
    per_opportunity,
    replay_bkt,
    replay_extended,
)
from graspkit.analysis.fitting.rows import Floats, names, rows_of
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.core import (
    LOGITS_PER_LEVEL,
    USUAL_LEVEL,
    BktParameters,
    Catalog,
    Course,
    Extended,
    Item,
    Knowledge,
    Model,
    Predictor,
    as_model,
    built_in,
    logit,
    names_among,
)
from graspkit.errors import DataError, InputError


def predict(
    model: Model | str | os.PathLike[str] | None,
    log: "Log | LogSource",
    *,
    course: Course | None = None,
) -> pl.DataFrame:
    """Predict each row of a log from the learner's earlier opportunities in it.

    Args:
        model: A fitted model or its path, or None for the built-in one.
        log: A `Log`, or anything that `read_log` reads.
        course: With it, the predictions also use what a tutor on that course would: the stated
            difficulty and the options of problems that the model has not seen. A difficulty or
            guess that an answer itself states is used with or without a course.

    Returns:
        The log's own table, with the column `p_correct`: the chance of an unaided right answer.
        The tries of one opportunity share a prediction, and a row that belongs to none has null.

    Raises:
        InputError: The model is not a model, or the course not a course.
        DataError: A file cannot be read, or the model has none of the log's concepts.
    """
    if course is not None and not isinstance(course, Course):
        raise InputError(f"course is {course!r:.60}. Give what `load_course` returns.")
    model, log = None if model is None else as_model(model), read_log(log)
    if model and not course:
        check_overlap(model, log)
    by_row = pl.Series(chances(log, model, course)).gather(log.opportunity_of_row())
    return log.table().with_columns(p_correct=by_row)


def chances(log: Log, model: Model | None = None, course: Course | None = None) -> Floats:
    """The prediction for each opportunity of `log.frame`."""
    return _Replay(log, model, course).run(NO_RESTARTS, after=False)


def accuracy_after(
    log: Log, model: Model | None = None, course: Course | None = None, restart: Flags = NO_RESTARTS
) -> Floats:
    """What `mastery.accuracy` is tested against: the chance on a typical problem of a concept.

    There is one number after each entry of `log.frame.explode("concepts")`. An entry with
    `restart` meets its concept as new, as after a reset.
    """
    return _Replay(log, model, course).run(restart, after=True)


class _Replay:
    """Replays a log with a model and an optional course.

    It refers to concepts and problems by the log's codes.
    """

    def __init__(self, log: Log, model: Model | None, course: Course | None) -> None:
        self._log, self._model = log, model
        self._extended = model.extended if model else built_in()
        self._names = names(log, "concepts")  # by code, as the model has them
        self._in_course: dict[int, int] = {}  # from a concept's code to its position
        if course:
            self._catalog = Catalog(course)
            self._knowledge = knowledge = Knowledge(self._catalog, model)
            self._extended = knowledge.predictor.model if knowledge.predictor else None
            codes = {name: code for code, name in enumerate(self._names)}
            for position, name in enumerate(names_among(codes, self._catalog)):
                if name is not None:
                    self._in_course[codes[name]] = position
                    self._names[codes[name]] = knowledge.names[position]

    def run(self, restart: Flags, *, after: bool) -> Floats:
        """The chances before each opportunity, or else on a typical problem after each entry."""
        if (extended := self._extended) is None:
            assert self._model
            rows = rows_of(self._log)
            parameters = [self._model.parameters(name) or BktParameters() for name in self._names]
            for code, position in self._in_course.items():
                parameters[code] = self._knowledge.parameters[position]
            both = replay_bkt(rows, parameters, self._model.weights, restart)
            return both[1] if after else per_opportunity(rows, both[0])

        answers, keys = answers_of(self._log)
        difficulty = np.array([extended.difficulty(*key) for key in keys])
        weights = np.array([extended.weights(name) for name in self._names])
        terms = Terms(weights, answers.item, difficulty, np.zeros(len(keys)))
        if extended.typical:  # version 1
            parameters = [extended.parameters.get(name, extended.typical) for name in self._names]
            both = replay_bkt(answers.rows, parameters, extended.evidence, restart)
            terms = terms._replace(offsets=extended.bkt_weight * np.vectorize(logit)(both))
        terms = self._as_stated(extended, terms)
        if after:
            terms = terms._replace(typical=self._typical())
        before, afterwards = replay_extended(Predictor(extended), answers, terms, restart)
        return afterwards if after else before

    def _as_stated(self, extended: Extended, terms: Terms) -> Terms:
        """Add what the course, or the answer itself, states of each distinct question."""
        frame = self._log.frame
        if not (self._in_course or frame["difficulty"].count() or frame["guess"].count()):
            return terms
        concepts = pl.col("concepts").to_physical()
        asked = frame.select(concepts, "problem", "step", "difficulty", "guess")
        steps = asked.with_row_index().group_by(asked.columns).agg("index")
        observed, predicted = terms.question.copy(), terms.question.astype(np.int32)
        difficulty, guess = terms.difficulty.tolist(), terms.guess.tolist()
        for codes, problem, step, level, chance, rows in steps.iter_rows():
            index = int(step) if step and step.isdecimal() else None
            item = Item("", problem, index, None, level, chance)
            if all(code in self._in_course for code in codes):
                both = self._stated_in_course(codes, item)
            else:
                both = [_stated_alone(extended, [self._names[c] for c in codes], item)] * 2
            for question, (logits, floor) in zip((observed, predicted), both, strict=True):
                # Keep a fitted difficulty if there is one. A log can have a name for a step that
                # the course knows only by its number.
                difficulty.append(difficulty[terms.question[rows[0]]] or logits)
                guess.append(floor)
                question[rows] = len(guess) - 1
        stated = np.array(difficulty), np.array(guess)
        return Terms(terms.weights, observed, *stated, terms.offsets, predicted=predicted)

    def _stated_in_course(self, codes: Sequence[int], item: Item) -> list[tuple[float, float]]:
        """The difficulty and guess with which the tutor takes in an answer, and predicts it.

        The item has the log's name for its problem.
        """
        concepts = tuple(self._in_course[code] for code in codes)
        course, problem = self._catalog.concepts[concepts[0]].course, item.problem
        if problem and (number := self._catalog.problem_at.get(problem)) is not None:
            known = self._catalog.problems[number]
            course, problem = known.course, known.local_id
            item = item.filled_in(*self._catalog.difficulty_and_guess(number, item.step))
        elif problem and self._catalog.course.is_academy:
            problem = problem.removeprefix(f"{course}:")
        item = item._replace(course=course, problem=problem)
        items = item._replace(asks_course=False), item
        questions = (self._knowledge.question(concepts, each) for each in items)
        return [(asked.difficulty, asked.guess) for asked in questions]

    def _typical(self) -> Floats:
        typical = np.zeros((len(self._names), 2))
        for code, position in self._in_course.items():
            question = self._knowledge.question((position,), None)
            typical[code] = question.difficulty, question.guess
        return typical


def _stated_alone(model: Extended, concepts: Sequence[str], item: Item) -> tuple[float, float]:
    """An item's difficulty and guess, as in a tutor whose course has no problems of its own."""
    if model.typical or item.problem in model.problem_difficulty:
        return 0.0, 0.0
    usual = fmean([model.usual_levels.get(name, USUAL_LEVEL) for name in concepts])
    level = usual if item.difficulty is None else item.difficulty
    # A fitted concept's difficulty already allows for guessing.
    unfitted = sum(name not in model.concept_difficulty for name in concepts) / len(concepts)
    return LOGITS_PER_LEVEL * (level - usual), unfitted * (item.guess or 0.0)


def check_overlap(model: Model, log: Log) -> None:
    """Refuse a log that has none of the model's concepts.

    Every prediction would come from defaults.
    """
    if model.concepts.keys().isdisjoint(log.concepts):
        raise DataError(
            f"The model has none of the concepts in {log.source}: it has "
            f"{list(model.concepts)[:3]}, and the log {list(log.concepts[:3])}. "
            "Read the log with the concept column or map that the model was fitted with."
        )
