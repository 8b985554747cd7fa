"""How many answers, and how many minutes, a learner will need for a concept.

Plans, paths and forecasts all use this estimate. It considers several kinds of learner, and weighs
each by how well it explains this learner's recent answers. Each kind's answers are then put
through the real mastery rule, to see how many it takes.
"""

from collections import Counter
from functools import cached_property, lru_cache
from heapq import nlargest
from math import exp, fsum, log, sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from graspkit.course.indexes import ConceptIndex
from graspkit.course.policy import BktParameters
from graspkit.events.assistance import Assistance
from graspkit.knowledge.bkt import shifted
from graspkit.knowledge.knowledge import LOGITS_PER_LEVEL, USUAL_LEVEL
from graspkit.mastery import guessing, machine
from graspkit.mastery.rules import Rules
from graspkit.mastery.tracer import KnowledgeState
from graspkit.practice.engine import Engine
from graspkit.practice.fold import LearnerState

QUESTION_MINUTES = 1.5
CONCEPT_MINUTES = 10.0  # where the course gives no estimatedMinutes
MOST_ANSWERS = 150  # we assume that a learner who needs this many answers never earns the concept

# For each kind of learner and each concept, we sample the number of answers needed `_SAMPLES`
# times. A kind whose chance is below `_RARE` gets only `_FEW_SAMPLES`.
_SAMPLES, _FEW_SAMPLES, _RARE = 32, 8, 0.05
_RECENT_CONCEPTS = 20
_LEAST_WEIGHT = 0.002  # a kind of learner that is less likely than this is left out
# No real learner is exactly of one kind, so their answers count for less than the model says.
_TRUST_IN_ANSWERS = 0.8
# The course's estimate of pace counts as this many timed answers.
_COURSE_PACE_COUNTS = 1.0
# Standard deviations of the logarithm of pace: between learners, and between one's own days.
_PACE_BETWEEN_LEARNERS, _PACE_BETWEEN_DAYS = 0.6, 0.15


class Kind(NamedTuple):
    """A kind of learner. Both numbers are added to log-odds, and are 0 for a usual learner.

    Attributes:
        ability: For knowing a concept at the start, and for learning it from an answer.
        accuracy: For a right answer, whether the concept is known or not.
    """

    ability: float
    accuracy: float


def _normalised(weights: dict[Kind, float]) -> dict[Kind, float]:
    total = fsum(weights.values())
    return {kind: weight / total for kind, weight in weights.items()}


# How common each kind is taken to be. The lowest ability stands for a learner who only guesses.
_ABILITIES = {-5.0: 0.01, -2.0: 0.07, -1.0: 0.23, 0.0: 0.37, 1.0: 0.23, 2.0: 0.07, 4.0: 0.02}
_ACCURACIES = {-1.0: 0.15, 0.0: 0.65, 1.0: 0.2}
_POPULATION = {
    Kind(ability, accuracy): first * second
    for ability, first in _ABILITIES.items()
    for accuracy, second in _ACCURACIES.items()
}


class _Questions(NamedTuple):
    """What decides how answers on a concept go. Concepts that agree in it share their samples."""

    rules: Rules
    bkt: BktParameters
    difficulty: float  # in log-odds
    guesses: tuple[float, ...]  # the chance of a blind guess, at a few questions that stand for all

    def right_chances(self, kind: Kind) -> tuple[float, float]:
        """The chance of a right answer when the concept is not known, and when it is."""
        shift = kind.accuracy - self.difficulty
        unknown, known = shifted(self.bkt.guess, shift), shifted(1.0 - self.bkt.slip, shift)
        count = len(self.guesses)
        return (
            sum(max(guess, unknown) for guess in self.guesses) / count,
            sum(max(guess, known) for guess in self.guesses) / count,
        )


class _Progress(NamedTuple):
    """The part of a concept's record that the mastery rule reads."""

    odds: float
    streak: int
    guessing_ratio: float
    guessing_count: int


class Effort:
    """The estimate for one learner at one time."""

    def __init__(self, engine: Engine, state: LearnerState, now: float) -> None:
        self._engine, self._state, self._now = engine, state, now
        self._tracer, self._catalog = engine.fold.tracer, engine.catalog
        records = state.knowledge.records
        answered = (c for c, record in records.items() if record.attempts)
        self._recent = nlargest(
            _RECENT_CONCEPTS, map(ConceptIndex, answered), lambda c: (records[c].last_at, c)
        )

    @cached_property
    def kinds(self) -> dict[Kind, float]:
        """The chance that the learner is of each kind, the weakest kind first."""
        weights = _POPULATION
        for concept in self._recent:
            if answers := self._state.knowledge.record(concept).first_answers:
                questions = _questions(self._engine, concept)
                weights = _normalised(
                    {
                        kind: weight * _follow(questions, kind, answers)[0] ** _TRUST_IN_ANSWERS
                        for kind, weight in weights.items()
                    }
                )
        if weights is _POPULATION:
            return weights
        return _normalised({k: weight for k, weight in weights.items() if weight >= _LEAST_WEIGHT})

    def later_answers(self) -> tuple[int, int]:
        """How many recent answers on earned concepts were right, and how many were missed."""
        record = self._state.knowledge.record
        marks = Counter("".join(record(concept).later_answers for concept in self._recent))
        return marks["1"], marks["0"]

    def right_when_known(self, concept: ConceptIndex, kind: Kind) -> float:
        return _questions(self._engine, concept).right_chances(kind)[1]

    def answers(self, concept: ConceptIndex) -> dict[Kind, tuple[int, ...]]:
        """For each kind of learner, samples of the number of answers until mastery."""
        record, questions = self._state.knowledge.record(concept), _questions(self._engine, concept)
        progress = _Progress(
            record.odds, record.streak, record.guessing_ratio, record.guessing_count
        )
        streak = self._streak_for_accuracy(self._state.knowledge, concept)
        # A concept that has lapsed was known once, so its first answers say little of it now.
        so_far = record.first_answers if record.earned_at is None else record.later_answers
        return _samples(questions, self.kinds, so_far, progress, streak)

    def concept_minutes(self, concept: ConceptIndex) -> float:
        """The expected time until a concept is mastered."""
        return _mean(self.answers(concept), self.kinds) * self.answer_minutes(concept)

    def answer_minutes(self, concept: ConceptIndex) -> float:
        """The time for each answer on a new concept, with its share of the lessons."""
        return self._usual_minutes(concept) * self._slowness

    @cached_property
    def question_minutes(self) -> float:
        """The time for one question of a review or a test."""
        return self._towards_own_pace(QUESTION_MINUTES)

    def pace_spread(self) -> float:
        """How unsure the pace is, as the standard deviation of its logarithm."""
        unknown = _COURSE_PACE_COUNTS / (_COURSE_PACE_COUNTS + self._state.practice.pace.timed)
        return sqrt(unknown * _PACE_BETWEEN_LEARNERS**2 + _PACE_BETWEEN_DAYS**2)

    @cached_property
    def _slowness(self) -> float:
        """The learner's time for an answer, divided by the course's estimate of it."""
        if not (self._recent and self._state.practice.pace.timed):
            return 1.0
        record = self._state.knowledge.record
        usual = fmean(
            [self._usual_minutes(concept) for concept in self._recent],
            [record(concept).attempts for concept in self._recent],
        )
        return self._towards_own_pace(usual) / usual

    def _usual_minutes(self, concept: ConceptIndex) -> float:
        """The course's time for a concept, shared among the answers that a new learner needs."""
        streak = self._streak_for_accuracy(
            KnowledgeState(untouched=self._tracer.untouched), concept
        )
        minutes = self._catalog.concepts[concept].estimated_minutes or CONCEPT_MINUTES
        return minutes / _usual_answers(_questions(self._engine, concept), streak)

    def _towards_own_pace(self, minutes: float) -> float:
        """Move an estimate of the minutes for one answer towards the learner's own pace.

        The more of their answers were timed, the further it moves.
        """
        pace = self._state.practice.pace
        own_share = pace.timed / (pace.timed + _COURSE_PACE_COUNTS)
        return minutes * exp(own_share * log(pace.seconds / 60 / minutes)) if own_share else minutes

    def _streak_for_accuracy(self, knowledge: KnowledgeState, concept: ConceptIndex) -> int:
        """How many right answers in a row would reach the policy's `accuracy`, or 0 if none."""
        if not self._tracer.rules[concept].policy.mastery.accuracy:
            return 0
        needed = self._tracer.right_answers_needed(knowledge, concept, self._now)
        return knowledge.record(concept).streak + (MOST_ANSWERS if needed is None else needed)


def _mean(answers: dict[Kind, tuple[int, ...]], kinds: dict[Kind, float]) -> float:
    return fsum(weight * fmean(answers[kind]) for kind, weight in kinds.items())


def _questions(engine: Engine, concept: ConceptIndex) -> _Questions:
    """Describe a concept's questions.

    The difficulty is rounded, so that more concepts can share cached samples.
    """
    knowledge, rules = engine.fold.knowledge, engine.fold.tracer.rules[concept]
    levels = [step.level for step in knowledge.steps(concept)] or [USUAL_LEVEL]
    guesses = sorted(step.guess for step in knowledge.steps(concept)) or [0.0]
    difficulty = round(2 * LOGITS_PER_LEVEL * (fmean(levels) - USUAL_LEVEL)) / 2
    three = tuple(guesses[len(guesses) * sixths // 6] for sixths in (1, 3, 5))
    return _Questions(rules, knowledge.fitted[concept], difficulty, three)


@lru_cache(maxsize=4096)
def _usual_answers(questions: _Questions, streak: int) -> float:
    """The mean number of answers that a learner with no record needs."""
    start = _Progress(machine.fresh(questions.rules).odds, 0, 0.0, 0)
    return _mean(_samples(questions, _POPULATION, "", start, streak), _POPULATION)


@lru_cache(maxsize=16384)
def _follow(questions: _Questions, kind: Kind, answers: str) -> tuple[float, float]:
    """How likely these answers are for this kind, and the chance that they then know it."""
    when_unknown, when_known = questions.right_chances(kind)
    learns = shifted(questions.bkt.learn, kind.ability)
    likelihood, knows = 1.0, shifted(questions.bkt.prior, kind.ability)
    for mark in answers:
        known = knows * (when_known if mark == "1" else 1.0 - when_known)
        unknown = (1.0 - knows) * (when_unknown if mark == "1" else 1.0 - when_unknown)
        if chance := known + unknown:  # or else the parameters call this answer impossible
            likelihood, knows = likelihood * chance, (known + unknown * learns) / chance
    return likelihood, knows


def _samples(
    questions: _Questions, kinds: dict[Kind, float], so_far: str, start: _Progress, streak: int
) -> dict[Kind, tuple[int, ...]]:
    return {
        kind: _answers_needed(
            questions, kind, so_far, start, streak, _FEW_SAMPLES if weight < _RARE else _SAMPLES
        )
        for kind, weight in kinds.items()
    }


@lru_cache(maxsize=16384)
def _answers_needed(
    questions: _Questions,
    kind: Kind,
    so_far: str,
    start: _Progress,
    least_streak: int,
    samples: int,
) -> tuple[int, ...]:
    """Samples of how many more answers are needed for mastery.

    The answers must end with at least `least_streak` right ones in a row.
    """
    rules, guesses = questions.rules, questions.guesses
    when_unknown, when_known = questions.right_chances(kind)
    learns, risk = shifted(questions.bkt.learn, kind.ability), rules.policy.mastery.guess_risk
    random, counts = Random(repr(kind)).random, []
    knows_now = _follow(questions, kind, so_far)[1]
    for sample in range(samples):
        # The samples are spread evenly over the moment of learning, so that few are enough.
        luck, knows = (sample + 0.5) / samples, knows_now
        odds, streak, ratio, earlier = start
        count, is_done = 0, False
        while count < MOST_ANSWERS and not is_done:
            right = random() < (when_known if luck < knows else when_unknown)
            guess = guesses[(sample + count) % len(guesses)]
            ratio = guessing.ratio_after(ratio, earlier + count, right, guess, risk)
            odds, streak, is_mastered = _judged(rules, odds, streak, right)
            is_done = is_mastered and streak >= least_streak and guessing.allows_claim(ratio, guess)
            count, knows = count + 1, knows + (1.0 - knows) * learns
        counts.append(count)
    return tuple(counts)


@lru_cache(maxsize=32768)
def _judged(rules: Rules, odds: float, streak: int, right: bool) -> tuple[float, int, bool]:
    """The odds and the streak after an unaided answer, and whether they are enough for mastery."""
    standing = machine.Standing(machine.LEARNING, odds, streak)
    machine.judge(standing, rules.weights[Assistance.NONE][right][0], False, rules, 1.0, True)
    # Only two significant digits are kept, so that most steps are found in the cache.
    return float(f"{standing.odds:.2g}"), standing.streak, standing.stage == machine.MASTERED
