"""The chance that a learner finishes a goal by a date, and the minutes that it will take.

It simulates the coming days many times. Each run draws a kind of learner and a pace from `Effort`,
and spends each day's minutes on reviews, new concepts and exams. Running the real engine that often
would take seconds, so a run only counts answers, and picks no problems.
"""

from collections import Counter
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from math import ceil, exp, inf
from random import Random
from statistics import NormalDist, fmean
from typing import NamedTuple

import attrs

from graspkit.course.indexes import ConceptIndex, ConceptSet
from graspkit.errors import InputError
from graspkit.mastery import machine
from graspkit.mastery.memory import DAY, Memory
from graspkit.mastery.rules import Rules
from graspkit.practice import resting, reviews
from graspkit.practice.effort import MOST_ANSWERS, Effort, Kind
from graspkit.practice.engine import Engine
from graspkit.practice.fold import LearnerState
from graspkit.practice.goals import ExamOf, Milestone
from graspkit.practice.practice_state import RECENT_TASKS
from graspkit.practice.request import Assigned, Request
from graspkit.practice.study_plan import diagnostic_minutes, exam_minutes, in_order
from graspkit.values import Value

_LAST_DAY = 1000  # a run that is not finished by this day counts as never finishing
# A long run takes more time to play, so a large goal gets fewer runs.
_FEWEST_RUNS, _MOST_RUNS, _STEPS_FOR_ALL_RUNS = 16, 256, 8_000
# Before a learner has done any review, we assume that they remember this share of what they knew.
# That assumption has the weight of `_USUAL_COUNTS` real reviews.
_USUALLY_REMEMBERED, _USUAL_COUNTS = 0.93, 8.0
_MOST_SITTINGS = 20
_REVIEWS_AHEAD = 8  # how many waits are computed for a concept. Later reviews repeat the last wait


@attrs.frozen
class Forecast(Value):
    """A prediction of how a learner's work on a goal will go.

    Attributes:
        chance: That every concept is earned by the date, and every exam is passed. From 0 to 1.
        minutes: The practice that it is expected to take, with reviews, however long that is
            past the date. It is 0 for a goal that is finished.
    """

    goal: str | tuple[str, ...]
    chance: float
    minutes: float


@attrs.frozen
class ForecastRequest:
    """The arguments of a forecast.

    Attributes:
        name: The goal as the caller gave it.
        by: The date, in seconds since 1970.
        request: How `next` will be steered: by this goal, or by assignments.
    """

    goal: ConceptSet
    name: str | tuple[str, ...]
    by: float
    minutes_per_day: float = attrs.field()
    request: Request

    @minutes_per_day.validator
    def _check(self, _: object, given: object) -> None:
        if isinstance(given, bool) or not isinstance(given, int | float) or not 0 < given <= 1440:
            raise InputError(
                f"minutes_per_day must be a number above 0 and at most 1,440, not {given!r:.60}."
            )


class _Job(NamedTuple):
    """A concept to learn or an exam to pass."""

    milestone: Milestone
    opens: int  # the first day for it. Today is day 0
    after: frozenset[Milestone]  # the jobs that must be done first
    rests_on: tuple[ConceptIndex, ...]  # if one of these is due, its review comes first
    answers: dict[Kind, tuple[int, ...]]  # empty for an exam
    minutes: float  # for one answer, or for the first sitting of the exam
    gives_way_after: float = inf  # after this many more answers it is wheel-spinning


def forecast(terms: ForecastRequest, engine: Engine, state: LearnerState, now: float) -> Forecast:
    """Make a forecast. This does not change the state, and gives the same result each time."""
    ahead = _Ahead(terms, engine, state, now)
    if not ahead.wanted:
        return Forecast(terms.name, 1.0, 0.0)
    runs: list[_Run] = []
    steps = 0
    while len(runs) < _MOST_RUNS and (len(runs) < _FEWEST_RUNS or steps < _STEPS_FOR_ALL_RUNS):
        runs.append(_Run(ahead, len(runs)))
        steps += runs[-1].play()
    chance = fmean(run.finished_at <= terms.by for run in runs)
    # The time for new work is known without the runs, and so is the same as in `path`.
    minutes = ahead.minutes + fmean(run.extra_minutes for run in runs)
    return Forecast(terms.name, round(chance, 2), round(minutes, 1))


class _Ahead:
    """The work that lies ahead of a learner, which is the same in every run."""

    def __init__(
        self, terms: ForecastRequest, engine: Engine, state: LearnerState, now: float
    ) -> None:
        self.terms, self.engine, self.state, self.now = terms, engine, state, now
        self.effort = effort = Effort(engine, state, now)
        self.later_answers, self.random = effort.later_answers(), Random(0)
        self._learner = learner = engine.situation(state, now, terms.request)
        self._waits: dict[tuple[Rules, Memory | None], list[float]] = {}

        self.wanted = frozenset(self._still_to_do(terms.goal))
        self.jobs = self._jobs_in_order()
        self.test_minutes = diagnostic_minutes(state, effort)
        self.minutes = self.test_minutes + sum(
            job.minutes
            if isinstance(job.milestone, ExamOf)
            else effort.concept_minutes(job.milestone)
            for job in self.jobs
        )

        # These concepts are reviewed whenever they are due. Any other is reviewed only when a job
        # needs it.
        self.reviewed = (
            learner.route.goal | terms.goal | (learner.route.concepts & learner.gates.claimed)
        )
        self.review_share = reviews.share(learner) / RECENT_TASKS
        needed = ConceptSet.of(each for job in self.jobs for each in job.rests_on)
        self.due = {  # in days from now
            concept: max((state.knowledge.record(concept).due - now) / DAY, -1.0)
            for concept in (self.reviewed | needed) & learner.gates.claimed
        }
        self.due |= {concept: -1.0 for concept in state.assessments.owed if concept in needed}

    def wait(self, concept: ConceptIndex, passed: int) -> float:
        """The days until a concept's next review, after `passed` more are passed on time."""
        record, rules = self.state.knowledge.record(concept), self.engine.fold.tracer.rules[concept]
        waits = self._waits.get((rules, record.memory))
        if waits is None:
            waits = self._waits[rules, record.memory] = []
            right, missed = self.later_answers
            miss_share = (missed + 1) / (right + missed + _USUAL_COUNTS)
            memory, at = record.memory, max(self.now, record.due if record.memory else 0.0)
            for _ in range(_REVIEWS_AHEAD):
                memory, due = rules.remember(memory, at, True, 1.0, miss_share)
                waits.append(min((due - at) / DAY, _LAST_DAY))
                at += max(ceil(waits[-1]), 1) * DAY
        return waits[min(passed, _REVIEWS_AHEAD - 1)]

    def _jobs_in_order(self) -> list[_Job]:
        """The jobs in the order of their assignments' due dates, up to the goal's last job."""
        jobs: dict[Milestone, _Job] = {}
        for assigned in _due_first(self.terms):
            opens = self._first_day(assigned.opens)
            for milestone, after in self._still_to_do(assigned.goal).items():
                if milestone not in jobs and not self.wanted <= jobs.keys():
                    jobs[milestone] = self._job(milestone, opens, after)
        return list(jobs.values())

    def _still_to_do(self, goal: ConceptSet) -> dict[Milestone, list[Milestone]]:
        """The unearned concepts and unpassed exams of a goal, and all that they must wait for."""
        gates, tests = self._learner.gates, self.state.assessments
        waits = self.engine.router.waits(goal, gates, tests.passed, tests.owed)
        record = self.state.knowledge.record
        needed: set[Milestone] = {each for each in goal if not machine.is_earned(record(each))}
        needed |= {each for each in waits if isinstance(each, ExamOf)}
        ordered = in_order(waits, self.terms.name)
        for milestone in reversed(ordered):
            if milestone in needed:  # a claimed concept needs at most a review, and is no job
                needed.update(
                    each
                    for each in waits[milestone]
                    if isinstance(each, ExamOf) or each not in gates.claimed
                )
        return {m: [each for each in waits[m] if each in needed] for m in ordered if m in needed}

    def _first_day(self, time: float) -> int:
        return ceil(min(max((time - self.now) / DAY, 0.0), _LAST_DAY))

    def _job(self, milestone: Milestone, opens: int, after: Iterable[Milestone]) -> _Job:
        effort = self.effort
        if isinstance(milestone, ExamOf):
            sitting = self.state.assessments.exam
            if not (sitting and sitting.section == milestone.section):
                opens_at = self.engine.exams.opens_at(self.state.assessments, milestone.section)
                opens = max(opens, self._first_day(opens_at))
            rests_on = tuple(ConceptSet(self.engine.exams.sections[milestone.section]))
            minutes = exam_minutes(self.engine, self.state, milestone.section, self.now, effort)
            return _Job(milestone, opens, frozenset(after), rests_on, {}, minutes)
        if milestone in self._learner.resting:
            opens = max(opens, 1)
        rests_on = self.engine.catalog.prerequisites[milestone]
        answers, minutes = effort.answers(milestone), effort.answer_minutes(milestone)
        limit = self.engine.fold.tracer.rules[milestone].policy.remediation.wheel_spinning_after
        gives_way_after = (limit or inf) - self.state.knowledge.record(milestone).effort
        return _Job(milestone, opens, frozenset(after), rests_on, answers, minutes, gives_way_after)


def _due_first(terms: ForecastRequest) -> list[Assigned]:
    """The assignments that are due no later than the goal, in order, and then the goal itself."""
    every, goal = terms.request.assignments or (), terms.goal
    last = next((each.due for each in every if goal <= each.goal), terms.by)
    earlier = [each for each in every if each.due <= last]
    # Where several are due at once, the goal may be the last of them to be done.
    earlier.sort(key=lambda each: (each.due, each.goal.overlaps(goal)))
    return [*earlier, Assigned(goal, -inf, terms.by)]


class _Run:
    """One simulation of the coming days."""

    def __init__(self, ahead: _Ahead, number: int) -> None:
        self._ahead, self._random, effort = ahead, ahead.random, ahead.effort
        # Adding an irrational step, modulo 1, spreads the runs evenly over the kinds of learner and
        # the paces, however many runs there are.
        self._kind = _at_quantile(effort.kinds, (0.5 + number * 0.7548776662) % 1)
        quantile = (0.5 + number * 0.5698402910) % 1
        self._slowness = exp(effort.pace_spread() * NormalDist().inv_cdf(quantile))
        self._question = effort.question_minutes * self._slowness
        self._recall = self._draw_recall()

        self._jobs = list(ahead.jobs)
        self._done: set[Milestone] = set()
        self._left_for_today: set[Milestone] = set()
        self._answers_left: dict[Milestone, float] = {}
        self._answers_given: dict[Milestone, float] = {}
        self._sittings, self._retake_day = Counter[int](), dict[int, int]()
        self._is_hopeless = any(
            job.opens >= _LAST_DAY for job in ahead.jobs if job.milestone in ahead.wanted
        )
        self._due, self._passed = dict(ahead.due), dict[ConceptIndex, int]()
        self._queue = [(due, c) for c, due in self._due.items() if c in ahead.reviewed]
        heapify(self._queue)
        spent = ahead.state.practice.pace.spent_today(ahead.now) / 60
        self._left = max(ahead.terms.minutes_per_day - spent, 0.0) - ahead.test_minutes  # today
        self._day = self._steps = 0
        self.finished_at, self.extra_minutes = inf, 0.0

    def play(self) -> int:
        """Simulate until the goal is finished, and return the number of steps taken."""
        ahead = self._ahead
        while self._day < _LAST_DAY and not self._is_hopeless:
            if self._left > 0:  # a learner finishes the question that they are on
                self._left += self._question / 2
            today = self._left
            self._review_until(today * (1.0 - ahead.review_share))
            self._left_for_today.clear()
            while self._left > 0 and (job := self._next_job()):
                if self._work_on(job):
                    self._jobs.remove(job)
                    self._done.add(job.milestone)
                if ahead.wanted <= self._done:
                    self.finished_at = ahead.now + self._day * DAY + (today - self._left) * 60
                    return self._steps
            self._review_until(0.0)
            # A task that ran over the day's minutes takes them from the next day.
            self._left = ahead.terms.minutes_per_day + min(self._left, 0.0)
            self._day += 1
            self._steps += 1
        return self._steps

    def _next_job(self) -> _Job | None:
        """The first open job. A wheel-spinning concept is chosen only if no other is open."""
        self._steps += 1
        first_spinning = None
        for job in self._jobs:
            is_open = job.opens <= self._day and job.after <= self._done
            if is_open and job.milestone not in self._left_for_today:
                if self._answers_given.get(job.milestone, 0) < job.gives_way_after:
                    return job
                first_spinning = first_spinning or job
        return first_spinning

    def _work_on(self, job: _Job) -> bool:
        """Spend what is left of the day on a job. Returns whether that finished it."""
        for concept in job.rests_on:
            if self._left > 0 and self._due.get(concept, inf) < self._day:
                self._review(concept)
        if self._left <= 0:
            return False
        if isinstance(job.milestone, ExamOf):
            self._left_for_today.add(job.milestone)
            return self._sit(job, job.milestone.section)
        return self._learn(job, job.milestone)

    def _learn(self, job: _Job, concept: ConceptIndex) -> bool:
        if concept not in self._answers_left:
            self._answers_left[concept] = self._random.choice(job.answers[self._kind])
        given, each = self._answers_given.get(concept, 0), job.minutes * self._slowness
        if given < job.gives_way_after:
            allowed = job.gives_way_after - given
        else:
            self._left_for_today.add(concept)
            allowed = resting.tasks_in_a_day(
                self._ahead.state.knowledge.record(concept).effort + given
            )
        time_allows = self._left / each
        count = min(self._answers_left[concept], time_allows, allowed)
        self._left = (time_allows - count) * each  # exactly 0 if the time ran out
        self._answers_left[concept] -= count
        self._answers_given[concept] = round(given + count, 9)  # so that it reaches whole numbers
        if self._answers_left[concept] > 1e-6:
            return False
        if round(given + count) >= MOST_ANSWERS:
            self._give_up(job)
            return False
        self._schedule(concept)
        return True

    def _sit(self, job: _Job, section: int) -> bool:
        """Sit an exam until it is passed or must wait, and return whether it was passed.

        The missed questions are reviewed between sittings.
        """
        exam, random = self._ahead.engine.exams.exam(section), self._random.random
        earlier = self._ahead.state.assessments.failed.count(section)
        while self._left > 0 and self._day >= self._retake_day.get(section, 0):
            self._sittings[section] += 1
            self._steps += 1
            if self._sittings[section] == 1:
                self._left -= job.minutes * self._slowness
            else:
                self._spend_extra(exam.question_count)
            right = sum(random() < self._recall for _ in range(exam.question_count))
            if right / exam.question_count >= exam.passing_score:
                return True
            if earlier + self._sittings[section] >= (exam.max_sittings or earlier + _MOST_SITTINGS):
                self._give_up(job)
                break
            self._spend_extra((exam.question_count - right) / self._recall)
            self._retake_day[section] = self._day + ceil((exam.retake_after_hours or 0.0) / 24)
        return False

    def _give_up(self, job: _Job) -> None:
        """Drop a job that will never be done. The run fails if the job is part of the goal."""
        self._jobs.remove(job)
        self._is_hopeless |= job.milestone in self._ahead.wanted

    def _review_until(self, minutes_left: float) -> None:
        while self._left > minutes_left and self._queue and self._queue[0][0] < self._day:
            due, concept = heappop(self._queue)
            if due == self._due[concept]:  # or else it was reviewed out of turn
                self._review(concept)

    def _review(self, concept: ConceptIndex) -> None:
        """Review until an answer is right. After two misses, one more answer is needed."""
        misses = 0
        while self._random.random() > self._recall:
            misses += 1
        self._spend_extra(1 + misses + (misses >= 2))
        self._passed[concept] = max(self._passed.get(concept, -1) + 1 - misses, 0)
        self._schedule(concept)

    def _schedule(self, concept: ConceptIndex) -> None:
        self._steps += 1
        wait = self._ahead.wait(concept, self._passed.setdefault(concept, 0))
        self._due[concept] = self._day + wait
        if concept in self._ahead.reviewed:
            heappush(self._queue, (self._day + wait, concept))

    def _spend_extra(self, questions: float) -> None:
        self._left -= questions * self._question
        self.extra_minutes += questions * self._question

    def _draw_recall(self) -> float:
        """The chance of a right answer in a review or an exam."""
        ahead = self._ahead
        known = ahead.effort.right_when_known(ahead.terms.goal.lowest(), self._kind)
        usual = _USUALLY_REMEMBERED * max(known, 0.1)
        right, missed = ahead.later_answers
        drawn = self._random.betavariate(
            right + _USUAL_COUNTS * usual, missed + _USUAL_COUNTS * (1.0 - usual)
        )
        return max(drawn, 0.1)


def _at_quantile(weights: dict[Kind, float], quantile: float) -> Kind:
    for kind, weight in weights.items():
        if (quantile := quantile - weight) < 0:
            return kind
    return next(reversed(weights))
