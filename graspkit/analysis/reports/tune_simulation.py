"""For `tune`: what each policy would do to simulated learners who are like the log's.

A log ends before its slowest learners would be mastered, and never shows what they really knew.
Simulated learners go on for as long as a policy keeps them, and their knowledge can be seen.
"""

from collections.abc import Iterator
from datetime import timedelta
from random import Random
from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.rows import Integers
from graspkit.analysis.learners.answers import circumstances
from graspkit.analysis.learners.fitted import fit_learners
from graspkit.analysis.logs.reading import read_log
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.statistics import Flags
from graspkit.analysis.reports.tune_replay import quarters_by
from graspkit.analysis.reports.tune_result import MOST_ANSWERS, SimulatedPractice
from graspkit.analysis.reports.tutor_rule import Tutoring
from graspkit.core import (
    LOGITS_PER_LEVEL,
    MAX_ID_LENGTH,
    USUAL_LEVEL,
    Assistance,
    Concept,
    Course,
    MasteryPolicy,
    Model,
    Tutor,
)
from graspkit.simulation.population import Question, draw_answer
from graspkit.simulation.session import START, STEP_SECONDS

_CONCEPTS_EACH = 8
_SLOWEST_SHARE = 0.1


class _Asked(NamedTuple):
    """A question of the log.

    The first three fields are what a tutor is told. `question` is what the simulated learner gets,
    with its true difficulty.
    """

    problem: str | None
    difficulty: float | None
    guess: float
    question: Question


class _Pair(NamedTuple):
    """A simulated learner on one concept. The seed fixes their answers, whatever the policy."""

    learner: str
    concept: str
    ability: float
    seed: int


class Results(NamedTuple):
    """How one policy went for each simulated pair."""

    answers: Integers
    mastered: Flags
    knows: Flags  # after the last answer
    quarter: Integers  # by ability

    def summary(self, quarter: int | None = None) -> SimulatedPractice:
        """For everyone, or for one quarter. Where all are equally able, a quarter is everyone."""
        among = slice(None) if quarter not in self.quarter else self.quarter == quarter
        answers, mastered, knows = self.answers[among], self.mastered[among], self.knows[among]
        return SimulatedPractice(
            answers=float(answers.mean()),
            tail=float(np.sort(answers)[-max(1, round(_SLOWEST_SHARE * len(answers))) :].mean()),
            unfinished_share=float(np.mean(~mastered)),
            false_mastery=float(np.mean(~knows[mastered])) if mastered.any() else None,
        )


class Simulation:
    """Learners fitted to a log, who answer its questions until a policy calls them mastered."""

    def __init__(self, tutoring: Tutoring, pairs: Pairs, seed: int) -> None:
        self._tutoring, self._rng = tutoring, Random(seed)
        self.learners = fit_learners(pairs.log)
        self._unaided = Assistance.NONE if pairs.log.has_assistance else Assistance.UNKNOWN
        self._concepts_of: dict[int, list[str]] = {}
        for learner, concept in zip(pairs.learner.tolist(), pairs.concept.tolist(), strict=True):
            self._concepts_of.setdefault(learner, []).append(pairs.concepts[concept])

        self._course_ids = tutoring.concept_ids(pairs.concepts)
        self._questions: dict[str, list[_Asked]] = {}
        asked = circumstances(pairs.log)[pairs.opportunity].select("problem", "step", "difficulty")
        concepts = pl.Series(pairs.concepts).gather(pairs.spread(pairs.concept))
        guesses = np.nan_to_num(tutoring.rule(pairs).entry_guesses()).tolist()
        for (problem, step, stated), concept, guess in zip(
            asked.iter_rows(), concepts, guesses, strict=True
        ):
            felt = stated + self.learners.hidden_difficulty(problem, step)
            level = round(USUAL_LEVEL + stated / LOGITS_PER_LEVEL, 6) if stated else None
            question = Question((concept,), difficulty=felt, guess=guess)
            self._questions.setdefault(concept, []).append(_Asked(problem, level, guess, question))

    def new_pairs(self, count: int) -> list[_Pair]:
        """About `count` new pairs. Each learner has some of the concepts of a real one."""
        pairs, rng = list[_Pair](), self._rng
        real = list(self._concepts_of.values())
        while len(pairs) < count:
            name, ability = f"{len(pairs):06}", self.learners.draw_ability(rng)
            (own,) = rng.choices(
                real, [len(each) / min(len(each), _CONCEPTS_EACH) for each in real]
            )
            for concept in rng.sample(own, min(len(own), _CONCEPTS_EACH)):
                pairs.append(_Pair(name, concept, ability, rng.getrandbits(64)))
        return pairs

    def answers(self, pair: _Pair) -> Iterator[tuple[_Asked, bool, Assistance, bool]]:
        """Each question, how it ended and with what help, and whether the concept is then known."""
        rng, questions = Random(pair.seed), self._questions[pair.concept]
        learner = self.learners.learner([pair.concept], pair.ability, rng)
        for _ in range(MOST_ANSWERS):
            asked = questions[int(rng.random() * len(questions))]
            chance = learner.chance(asked.question)
            correct, level = draw_answer(chance, self.learners.hint_rate, rng.random())
            learner.practise(asked.question, correct, level)
            level = self._unaided if level is Assistance.NONE else level
            yield asked, correct, level, learner.knows(pair.concept)

    def through_tutor(
        self, pairs: list[_Pair], policy: MasteryPolicy | None, model: Model | None
    ) -> Results:
        """Record each pair's answers with a real `Tutor`, until it claims mastery.

        A `policy` of None is today's.
        """
        now, rows = START, []
        tutor = Tutor(self._course(policy), model=model, clock=lambda: now)
        for pair in pairs:
            for count, (asked, correct, level, knows) in enumerate(self.answers(pair), 1):
                now += timedelta(seconds=STEP_SECONDS)
                result = tutor.record(
                    pair.learner,
                    concept=self._course_ids.get(pair.concept, pair.concept),
                    problem=asked.problem and asked.problem[:MAX_ID_LENGTH],
                    difficulty=asked.difficulty,
                    guess=asked.guess or None,
                    correct=correct,
                    assistance=level,
                )
                mastered = any(change.basis for change in result.transitions)
                if mastered or count == MOST_ANSWERS:
                    rows.append((count, mastered, knows))
                    break
        answers, claimed, known = map(np.array, zip(*rows, strict=True))
        return Results(answers, claimed, known, _quarters(pairs))

    def _course(self, mastery: MasteryPolicy | None) -> Course:
        """The log's concepts, each with the settings that it has in the tutor's course."""
        tutoring, concepts = self._tutoring, {}
        general = tutoring.policy
        if tutoring.course is None and tutoring.model:
            general = attrs.evolve(general, evidence=tutoring.model.evidence)
        for name in self._questions:
            own = Concept(name, "log", name, name, general)
            if tutoring.course and name in self._course_ids:
                own = tutoring.course.concepts[self._course_ids[name]]
            policy = attrs.evolve(own.policy, mastery=mastery or own.policy.mastery)
            concepts[own.id] = Concept(own.id, "log", own.id, own.name, policy, own.own_bkt)
        return Course("log", "log", ("log",), concepts, {}, tuple(concepts), policy=general)


class Screening:
    """One simulated log, on which many policies can be replayed quickly."""

    def __init__(self, simulation: Simulation, pairs: list[_Pair]) -> None:
        # In the order of `Pairs`, so that `_knows` lines up with its entries.
        pairs = sorted(pairs, key=lambda pair: (pair.concept, pair.learner))
        rows, knows = [], []
        for pair in pairs:
            for place, (asked, correct, level, known) in enumerate(simulation.answers(pair)):
                # A learner's concepts take turns, so that no long run of practice on one of them
                # makes the predictor too sure of the learner.
                at = START.timestamp() + STEP_SECONDS * place
                rows.append((pair.learner, pair.concept, *asked[:3], correct, level.value, at))
                knows.append(known)
        frame = pl.DataFrame(rows, _COLUMNS, orient="row")
        self.pairs = Pairs(read_log(frame, separate_rows=True, concept_separator="~~"))
        self._knows, self._quarter = np.array(knows), _quarters(pairs)

    def results(self, claims: Integers) -> Results:
        """The results of a policy, given the answer at which it makes each pair's claim."""
        answers = np.minimum(claims + 1, MOST_ANSWERS)
        knows = self._knows[self.pairs.starts + answers - 1]
        return Results(answers, claims < MOST_ANSWERS, knows, self._quarter)


_COLUMNS = pl.Schema(
    {
        "learner": pl.String(),
        "concept": pl.String(),
        "problem": pl.String(),
        "difficulty": pl.Float64(),
        "guess": pl.Float64(),
        "correct": pl.Boolean(),
        "assistance": pl.String(),
        "time": pl.Float64(),
    }
)


def _quarters(pairs: list[_Pair]) -> Integers:
    return quarters_by(np.array([pair.ability for pair in pairs]))
