"""Takes one simulated learner through the real engine, and counts what happens."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, cached_property, lru_cache
from math import inf
from random import Random
from statistics import fmean

import attrs

from graspkit.core import (
    DAY,
    MASTERED,
    TESTS,
    BktParameters,
    Choice,
    Engine,
    Event,
    Rehearsal,
    Request,
    TaskKind,
    bkt,
    is_mastered,
    store_results,
)
from graspkit.errors import InputError
from graspkit.simulation.learners import between
from graspkit.simulation.population import LearnerMaker, Question, draw_answer
from graspkit.simulation.results import Outcome, Totals

START = datetime(2020, 1, 6, tzinfo=UTC)
STEP_SECONDS = 10.0
# How long after a learner's last practice the post-test is taken.
POST_TEST_DAYS = 7
# What a concept adds to underpractice when learning alone would never bring it to the threshold.
MAX_UNDERPRACTICE = 100


@attrs.frozen(kw_only=True)
class Limits:
    """When a learner stops, for the day or for good."""

    max_steps: int = attrs.field(validator=between(1, 10**12, whole=True))
    max_problems: int | None = attrs.field(default=None, validator=between(1, 10**12, whole=True))
    days: int | None = attrs.field(default=None, validator=between(1, 36_500, whole=True))
    steps_per_day: int | None = attrs.field(default=None, validator=between(1, 5000, whole=True))


@attrs.frozen(slots=False)
class Classroom:
    """What the sessions of one run share."""

    engine: Engine
    make_learner: LearnerMaker
    hint_rate: float
    limits: Limits
    request: Request

    @cached_property
    def question(self) -> Callable[[int | None, int | None, int], tuple[Question, tuple[int, ...]]]:
        """The question for a concept, problem and step, with the positions of its concepts."""
        catalog = self.engine.catalog

        @cache
        def find(
            concept: int | None, problem: int | None, step: int
        ) -> tuple[Question, tuple[int, ...]]:
            if problem is not None:
                asked = Question.of(catalog.problems[problem], step)
            else:
                assert concept is not None
                asked = Question((catalog.concepts[concept].id,))
            return asked, catalog.numbers(asked.concepts)

        return find


class Session:
    """One learner, from the first task to the last. Their events go to `log`, if it is given."""

    def __init__(self, room: Classroom, number: int, log: list[Event] | None = None) -> None:
        self._room, self._engine = room, room.engine
        # Every run gets the same learner, with the same random numbers for each concept.
        # Differences between runs then come mostly from their plugins, and not from chance.
        rng = Random(f"{room.engine.seed} {number}")
        self._luck = [Random(rng.getrandbits(64)).random for _ in room.engine.catalog.concepts]
        self._learner = room.make_learner(rng)
        self._state = room.engine.fold.start(f"learner-{number}")
        self._journal = Rehearsal(room.engine.fold, self._state, log)
        self._now = START.timestamp()
        self._overpractice = [0] * len(room.engine.catalog.concepts)
        self._steps = self._skipped = self._problems = 0
        self._expected = 0.0
        self._has_no_sitting_left = False

    def run(self) -> Outcome:
        limits, day = self._room.limits, 1
        while True:
            began = self._now
            done = self._sit()
            is_over = day == limits.days if limits.days else done or self._has_no_sitting_left
            if is_over or self._is_spent():
                return self._outcome(done)
            self._sleep(began)
            day += 1

    def _is_spent(self) -> bool:
        limits = self._room.limits
        if self._steps >= limits.max_steps:
            return True
        return self._problems >= (limits.max_problems or inf) and not self._state.practice.begun

    def _sit(self) -> bool:
        """One day's practice, which ends between problems. True if nothing was left to do."""
        state = self._state
        enough = self._steps + (self._room.limits.steps_per_day or inf)
        while True:
            if state.assessments.exam:  # whose time may now be up
                moment = datetime.fromtimestamp(self._now, UTC)
                store_results(self._journal, moment, moment)
            choice = self._engine.choose(state, self._now, self._room.request)
            if choice.kind is TaskKind.DONE:
                self._has_no_sitting_left = choice.exam_opens_at == inf and not choice.stuck
                return not choice.stuck and choice.exam_opens_at is None
            is_tired = self._steps >= enough and not (
                state.practice.begun or state.assessments.exam
            )
            if is_tired or self._is_spent():
                return False
            self._answer(choice)
            self._now += STEP_SECONDS

    def _answer(self, choice: Choice) -> None:
        knowledge, now = self._state.knowledge, self._now
        question, concepts = self._room.question(choice.concept, choice.problem, choice.step)
        chance, is_practice = self._chance(question), choice.kind not in TESTS
        hint_rate = self._room.hint_rate if is_practice else 0.0
        correct, assistance = draw_answer(chance, hint_rate, self._luck[concepts[0]]())
        self._learner.practise(question, correct, assistance)

        before = list(map(knowledge.record, concepts))
        skipped = self._journal.answer(self._engine, choice, correct, assistance, now)
        for each, old in zip(concepts, before, strict=True):
            if knowledge.records[each].stage < MASTERED:
                self._overpractice[each] = 0
            elif is_practice and is_mastered(old, now):
                self._overpractice[each] += 1
        self._steps += 1
        self._skipped += len(skipped)
        self._problems += not choice.step
        self._expected += chance

    def _chance(self, question: Question) -> float:
        chance = self._learner.chance(question)
        if not isinstance(chance, int | float) or not 0.0 <= chance <= 1.0:
            raise InputError(
                f"{type(self._learner).__name__}.chance returned {chance!r:.40} for a question on "
                f"{question.concepts[0]!r}. Return a number from 0 to 1."
            )
        return chance

    def _sleep(self, began: float) -> None:
        """Move the time on to the next day's session, and let the learner forget."""
        nights = (self._now - began) // DAY + 1
        self._now = began + nights * DAY
        self._learner.wait(nights)

    def _post_test(self, concepts: Sequence[int]) -> float | None:
        """The expected score, some days later, on one usual question for each concept."""
        self._learner.wait(POST_TEST_DAYS)
        chances = [self._chance(self._room.question(each, None, 0)[0]) for each in concepts]
        return fmean(chances) if chances else None

    def _outcome(self, done: bool) -> Outcome:
        mastered = unfounded = 0
        rules, goal = self._engine.fold.tracer.rules, self._room.request.goal_at(self._now)
        concepts = range(len(rules)) if goal is None else list(goal)
        underpractice = [0] * len(rules)
        for concept in concepts:
            record = self._state.knowledge.record(concept)
            if is_mastered(record, self._now):
                mastered += 1
                unfounded += not self._learner.knows(self._engine.catalog.concepts[concept].id)
            threshold = rules[concept].policy.mastery.threshold
            underpractice[concept] = _steps_short(record.odds, rules[concept].bkt, threshold)
        totals = Totals(
            overpractice=sum(self._overpractice),
            underpractice=sum(underpractice),
            steps=self._steps,
            skipped_steps=self._skipped,
            problems=self._problems,
            mastered_share=mastered / len(concepts) if concepts else 1.0,
            expected_success=self._expected / self._steps if self._steps else None,
            false_mastery=unfounded / mastered if mastered else None,
            finished_share=done,
            post_test=self._post_test(concepts),
        )
        return (*totals, *self._overpractice, *underpractice)


@lru_cache(maxsize=4096)  # concepts that were never practised share their odds
def _steps_short(odds: float, parameters: BktParameters, threshold: float) -> int:
    """The learning steps, with no evidence, that would bring P to the threshold."""
    for steps in range(MAX_UNDERPRACTICE):
        if bkt.to_probability(odds) >= threshold:
            return steps
        # With slip and guess both at one half, an answer tells nothing.
        odds = bkt.update(odds, 1.0, parameters.learn, 0.5, 0.5, parameters.forget)
    return MAX_UNDERPRACTICE
