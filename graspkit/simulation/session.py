"""Takes one simulated learner through the real engine, and counts what happens."""

from collections import Counter
from datetime import UTC, datetime
from math import inf
from random import Random

import attrs

from graspkit.bits import members
from graspkit.course.policy import BktParameters
from graspkit.events.assistance import Assistance
from graspkit.events.types import TESTS, Event, TaskKind
from graspkit.knowledge import bkt
from graspkit.mastery.machine import MASTERED, is_mastered
from graspkit.mastery.memory import DAY
from graspkit.practice.engine import Engine
from graspkit.practice.step import Rehearsal, store_results
from graspkit.practice.tasks import Choice, concepts_asked
from graspkit.simulation.learners import MindMaker, Population, between
from graspkit.simulation.results import Outcome, Totals

START = datetime(2020, 1, 6, tzinfo=UTC)
STEP_SECONDS = 10.0
# What a concept adds to underpractice when learning alone would never bring it to the threshold.
MAX_UNDERPRACTICE = 100


@attrs.frozen(kw_only=True)
class Limits:
    """When a learner stops, for the day or for good."""

    max_steps: int = attrs.field(validator=between(1, 10**12, whole=True))
    max_problems: int | None = attrs.field(default=None, validator=between(1, 10**12, whole=True))
    days: int | None = attrs.field(default=None, validator=between(1, 36_500, whole=True))
    steps_per_day: int | None = attrs.field(default=None, validator=between(1, 5000, whole=True))


@attrs.frozen
class Classroom:
    """What the sessions of one run share."""

    engine: Engine
    population: Population
    minds: MindMaker
    limits: Limits
    goal: int | None  # a mask of concepts


class Session:
    """One learner, from the first task to the last. Their events go to `log`, if it is given."""

    def __init__(self, room: Classroom, number: int, log: list[Event] | None = None) -> None:
        self._room, self._engine = room, room.engine
        # Every run meets the same learner, with the same luck on a concept whenever it comes up,
        # so runs differ by their plugins and little by chance.
        rng = Random(f"{room.engine.seed} {number}")
        self._luck = [Random(rng.getrandbits(64)).random for _ in room.engine.catalog.concepts]
        self._mind = room.minds(rng.gauss(0.0, room.population.ability_sd), self._luck)
        self._state = room.engine.fold.start(f"learner-{number}")
        self._journal = Rehearsal(room.engine.fold, self._state, log)
        self._now = START.timestamp()
        self._overpractice = [0] * len(room.engine.catalog.concepts)
        self._days_practised: Counter[int] = Counter()
        self._steps = self._skipped = self._problems = 0
        self._expected = 0.0

    def run(self) -> Outcome:
        limits, day = self._room.limits, 1
        while True:
            began = self._now
            done = self._sit()
            if self._is_spent() or (day == limits.days if limits.days else done):
                return self._outcome(done)
            self._sleep(began)
            day += 1

    def _is_spent(self) -> bool:
        limits = self._room.limits
        if self._steps >= limits.max_steps:
            return True
        return self._problems >= (limits.max_problems or inf) and not self._state.place.begun

    def _sit(self) -> bool:
        """One day's practice, which ends between problems. True if it ended at `done`."""
        state = self._state
        enough = self._steps + (self._room.limits.steps_per_day or inf)
        while True:
            if state.assessments.exam:  # whose time may now be up
                moment = datetime.fromtimestamp(self._now, UTC)
                store_results(self._journal, moment, moment)
            choice = self._engine.choose(state, self._now, self._room.goal)
            if choice.kind is TaskKind.DONE:
                return True
            is_tired = self._steps >= enough and not (state.place.begun or state.assessments.exam)
            if is_tired or self._is_spent():
                return False
            self._answer(choice)
            self._now += STEP_SECONDS

    def _answer(self, choice: Choice) -> None:
        knowledge, now = self._state.knowledge, self._now
        concepts = concepts_asked(self._engine.catalog, choice)
        chance, draw = self._mind.attempt(concepts), self._luck[concepts[0]]()
        is_practice, hint_rate = choice.kind not in TESTS, self._room.population.hint_rate
        helped = is_practice and chance <= draw < chance + (1.0 - chance) * hint_rate
        level = Assistance.HINT if helped else Assistance.NONE

        before = [knowledge.record(each) for each in concepts]
        skipped = self._journal.answer(self._engine, choice, helped or draw < chance, level, now)
        for each, old in zip(concepts, before, strict=True):
            if knowledge.records[each].stage < MASTERED:
                self._overpractice[each] = 0
            elif is_practice and is_mastered(old, now):
                self._overpractice[each] += 1
        self._steps += 1
        self._skipped += len(skipped)
        self._problems += not choice.step
        self._expected += chance

    def _sleep(self, began: float) -> None:
        """Until the next morning. A concept's half-life grows with each day it is practised on."""
        nights = (self._now - began) // DAY + 1
        self._now = began + nights * DAY
        if half_life := self._room.population.half_life_days:
            for concept, record in self._state.knowledge.records.items():
                if record.last_at is not None:
                    self._days_practised[concept] += record.last_at >= began
                    lasts = half_life * self._days_practised[concept]
                    self._mind.fade(concept, 0.5 ** (nights / lasts))

    def _outcome(self, done: bool) -> Outcome:
        mastered = unfounded = 0
        rules, goal = self._engine.fold.tracer.rules, self._room.goal
        concepts = range(len(rules)) if goal is None else list(members(goal))
        underpractice = [0] * len(rules)
        for concept in concepts:
            record = self._state.knowledge.record(concept)
            if is_mastered(record, self._now):
                mastered += 1
                unfounded += not self._mind.knows(concept)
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
        )
        return (*totals, *self._overpractice, *underpractice)


def _steps_short(odds: float, parameters: BktParameters, threshold: float) -> int:
    """The learning steps, with no evidence, that would bring P to the threshold."""
    for steps in range(MAX_UNDERPRACTICE):
        if bkt.to_probability(odds) >= threshold:
            return steps
        # With slip and guess both at one half, an answer tells nothing.
        odds = bkt.update(odds, 1.0, parameters.learn, 0.5, 0.5, parameters.forget)
    return MAX_UNDERPRACTICE
