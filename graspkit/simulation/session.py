"""Takes one simulated learner through the real engine, and counts what happens."""

from collections import Counter
from datetime import UTC, datetime
from functools import cache
from math import inf
from random import Random

import attrs

from graspkit.course.policy import BktParameters
from graspkit.events.assistance import Assistance
from graspkit.events.types import TESTS, Event, EventType, ExamStart, TaskKind
from graspkit.knowledge import bkt
from graspkit.mastery.machine import MASTERED, MasteryState, state_at
from graspkit.mastery.memory import DAY
from graspkit.practice.engine import Choice, Engine
from graspkit.simulation.learners import MindMaker, Population
from graspkit.simulation.settings import between
from graspkit.simulation.tallies import Outcome, Totals

START = datetime(2020, 1, 6, tzinfo=UTC)
STEP_SECONDS = 10.0
# What a concept adds to underpractice when learning alone would never bring it to the threshold.
MAX_UNDERPRACTICE = 100

_DONE, _UNAIDED, _HINT = TaskKind.DONE, Assistance.NONE, Assistance.HINT


@attrs.frozen(kw_only=True)
class Limits:
    """When a learner stops, for the day or for good."""

    max_steps: int = attrs.field(validator=between(1, 10**12, whole=True))
    max_problems: int | None = attrs.field(default=None, validator=between(1, 10**12, whole=True))
    days: int | None = attrs.field(default=None, validator=between(1, 36_500, whole=True))
    steps_per_day: int | None = attrs.field(default=None, validator=between(1, 5000, whole=True))


class Classroom:
    """What the sessions of one run share."""

    def __init__(
        self,
        engine: Engine,
        population: Population,
        minds: MindMaker,
        limits: Limits,
    ) -> None:
        self.engine, self.population, self.minds, self.limits = engine, population, minds, limits
        # The fold reads no id or time from an event, so learners can share one for each outcome.
        self.event = cache(self._event)

    def _event(
        self,
        kind: TaskKind,
        concept: int | None,
        problem: int | None,
        step: int,
        correct: bool | None,
        level: Assistance,
    ) -> Event:
        catalog = self.engine.catalog
        event = Event(EventType.ANSWER, "", "", "", START, START, correct=correct, assistance=level)
        if problem is None:
            assert concept is not None
            named = catalog.concepts[concept]
            return event._replace(course=named.course, concepts=(named.local_id,), kind=kind)
        asked, concepts = catalog.problems[problem], catalog.stored_concepts(problem, step)
        event = event._replace(
            course=asked.course, concepts=concepts, problem=asked.local_id, step=step
        )
        return event._replace(type=EventType.SKIP) if correct is None else event._replace(kind=kind)


class Session:
    """One learner, from the first task to the last. Their events go to `log`, if it is given."""

    def __init__(self, room: Classroom, number: int, log: list[Event] | None = None) -> None:
        self._room, self._engine, self._log = room, room.engine, log
        # Every run meets the same learner, with the same luck on a concept whenever it comes up,
        # so runs differ by their plugins and little by chance.
        rng = Random(f"{room.engine.seed} {number}")
        self._luck = [Random(rng.getrandbits(64)).random for _ in room.engine.catalog.concepts]
        self._mind = room.minds(rng.gauss(0.0, room.population.ability_sd), self._luck)
        self._state = room.engine.fold.start(f"learner-{number}")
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
        return self._problems >= (limits.max_problems or inf) and not self._state.begun

    def _sit(self) -> bool:
        """One day's practice, which ends between problems. True if it ended at `done`."""
        state, choose = self._state, self._engine.choose
        enough = self._steps + (self._room.limits.steps_per_day or inf)
        while True:
            choice = choose(state, self._now)
            if choice.kind is _DONE:
                return True
            is_tired = self._steps >= enough and not (state.begun or state.programme.exam)
            if is_tired or self._is_spent():
                return False
            self._answer(choice)
            self._now += STEP_SECONDS
            if state.programme.exam:  # whose time may now be up
                self._mark_exam()

    def _answer(self, choice: Choice) -> None:
        kind, _, concept, problem, step, opens_exam, _ = choice
        room, engine, state, now = self._room, self._engine, self._state, self._now
        if opens_exam is not None:
            self._start_exam(opens_exam)
        event = room.event(kind, concept, problem, step, True, _UNAIDED)
        concepts = engine.fold.subject(event)[0]
        chance = self._mind.attempt(concepts)
        is_practice = kind not in TESTS
        if (draw := self._luck[concepts[0]]()) >= chance:
            helped = is_practice and draw < chance + (1.0 - chance) * room.population.hint_rate
            event = room.event(kind, concept, problem, step, helped, _HINT if helped else _UNAIDED)

        before = [state.record(each) for each in concepts]
        self._apply(event)
        for each, old in zip(concepts, before, strict=True):
            if state.records[each].stage < MASTERED:
                self._overpractice[each] = 0
            elif old.stage >= MASTERED and now <= old.due and is_practice:
                self._overpractice[each] += 1
        self._steps += 1
        self._problems += not step
        self._expected += chance
        if state.begun:
            for skipped in engine.steps_to_skip(state, now):
                self._apply(room.event(kind, None, problem, skipped, None, Assistance.SYSTEM))
                self._skipped += 1
        if state.programme.exam:
            self._mark_exam()

    def _start_exam(self, number: int) -> None:
        catalog = self._engine.catalog
        section, paper = (
            catalog.sections[number],
            self._engine.assessments.paper(self._state, number),
        )
        names = tuple(catalog.stored_id(section.course, catalog.problems[each]) for each in paper)
        start = ExamStart(section.local_id, names)
        self._apply(Event(EventType.EXAM_START, "", "", section.course, START, START, detail=start))

    def _mark_exam(self) -> None:
        for result in self._engine.assessments.results(self._state, self._now, START):
            self._apply(result)

    def _apply(self, event: Event) -> None:
        state = self._state
        state.overwritten.clear()  # nothing is ever undone here
        self._engine.fold.apply(state, event, self._now)
        state.count += 1
        if self._log is not None:
            at = datetime.fromtimestamp(self._now, UTC)
            self._log.append(event._replace(id=f"e{state.count}", at=at, arrived_at=at))

    def _sleep(self, began: float) -> None:
        """Until the next morning. A concept's half-life grows with each day it is practised on."""
        nights = (self._now - began) // DAY + 1
        self._now = began + nights * DAY
        if half_life := self._room.population.half_life_days:
            for concept, record in self._state.records.items():
                if record.last_at is not None:
                    self._days_practised[concept] += record.last_at >= began
                    lasts = half_life * self._days_practised[concept]
                    self._mind.fade(concept, 0.5 ** (nights / lasts))

    def _outcome(self, done: bool) -> Outcome:
        mastered = unfounded = 0
        underpractice = []
        for concept, rules in enumerate(self._engine.fold.rules):
            record = self._state.record(concept)
            if state_at(record, self._now) is MasteryState.MASTERED:
                mastered += 1
                unfounded += not self._mind.knows(concept)
            threshold = rules.policy.mastery.threshold
            underpractice.append(_steps_short(record.odds, rules.bkt, threshold))
        totals = Totals(
            overpractice=sum(self._overpractice),
            underpractice=sum(underpractice),
            steps=self._steps,
            skipped_steps=self._skipped,
            problems=self._problems,
            mastered_share=mastered / len(underpractice) if underpractice else 1.0,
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
