"""Whether `forecast`'s chance comes true, for simulated learners who then use the real tutor.

Each learner has an ability and a pace of their own. A usual learner gives ten answers in a
concept's `estimatedMinutes`. Half are new, and half have a record. Each is given a goal, a date and
some minutes a day, all at random. The placebo is the forecast for a twin to whom a teacher granted
the same concepts, so it knows the work and not the learner.

GRASPKIT_OATUTOR  a clone of CAHLR/OATutor-Content
GRASPKIT_LEARNERS  how many for each course and kind of learner (default 60)
"""

import os
import time
from datetime import timedelta
from random import Random
from statistics import fmean, median
from typing import NamedTuple

import graspkit as gk
from graspkit.importing import import_course
from graspkit.simulation import AfmLearners, BktLearners
from graspkit.simulation.population import Question
from tests.benchmarks.harness import Row
from tests.support import DATA, EXAMPLES
from tests.tutor.builders import Clock, day

GRAPHS = ("electrical-nec", "javascript-fundamentals", "ab-nfpa-1001-firefighter-i")


def bkt_learners(course, rng):
    return BktLearners(ability_sd=1.0, half_life_days=20)


def afm_learners(course, rng):
    """They improve little by little, and concepts differ in ways that the tutor is not told."""
    table = {name: (rng.gauss(-0.3, 0.6), rng.uniform(0.15, 0.45)) for name in course.concepts}
    return AfmLearners(table, ability_sd=1.0, half_life_days=20)


POPULATIONS = {"BKT": bkt_learners, "AFM": afm_learners}


class Case(NamedTuple):
    has_record: bool
    has_assignments: bool
    forecast: gk.Forecast
    placebo: gk.Forecast
    finished: bool
    minutes: float
    cpu_seconds: float


class Pupil:
    """Every other pupil's app sends no `duration`."""

    def __init__(self, tutor, clock, name, mind, rng):
        self.tutor, self.clock, self.name, self.mind, self.rng = tutor, clock, name, mind, rng
        usual = fmean(concept.estimated_minutes or 10 for concept in tutor.course.concepts.values())
        self.usual_minutes, self.is_timed = usual, rng.random() < 0.5
        self.seconds = 60 * usual / 10 * rng.lognormvariate(0, 0.5)
        self.minutes = 0.0

    def practise(self, number, minutes, **steering):
        """One day's sitting. A question that is begun in time is finished."""
        self.clock.now = day(number)
        while self.clock.now < day(number) + timedelta(minutes=minutes):
            if (task := self.tutor.next(self.name, **steering)).kind == "done":
                break
            asked = (
                Question.of(task.problem, task.step) if task.problem else Question(task.concepts)
            )
            right = self.rng.random() < self.mind.chance(asked)
            self.mind.practise(asked, right, gk.Assistance.NONE)
            took = self.seconds * self.rng.lognormvariate(-0.125, 0.5)  # whose mean is 1
            self.clock.wait(seconds=took)
            self.minutes += took / 60
            duration = took if self.is_timed else None
            self.tutor.record(
                self.name, task=task.id, correct=right, assistance="none", duration=duration
            )
        self.mind.wait(1)

    def has_finished(self, goal):
        progress = self.tutor.progress(self.name, goal=goal)
        return progress.earned_share == 1 and all(progress.exams.values())


def cases(course, population, count, seed):
    rng, clock = Random(seed), Clock()
    tutor = gk.Tutor(course, clock=clock, seed=seed)
    parameters = {name: concept.policy.bkt for name, concept in course.concepts.items()}
    new_mind = population(course, rng).for_course(course, parameters)
    for number in range(count):
        pupil = Pupil(tutor, clock, f"pupil-{number}", new_mind(rng), rng)
        has_record = number % 2 == 1
        today = rng.randint(1, 3) if has_record else 0
        goals = [*course.goals, *course.concepts] if len(course.goals) < 10 else [*course.goals]
        # Half of those with a record work by assignments, and may not have finished the last one.
        older = [gk.Assignment(rng.choice(goals), due=day(today))] if number % 4 == 3 else None
        for earlier in range(today):
            pupil.practise(earlier, 1.5 * pupil.usual_minutes, assignments=older)
        clock.now, twin = day(today), f"twin-{number}"
        states = tutor.progress(pupil.name).concepts
        if claimed := [name for name, state in states.items() if state.basis]:
            tutor.set_mastery(twin, claimed, by="teacher", at=day(today - 1))
        sizes = {goal: tutor.path(twin, goal).activities for goal in rng.sample(goals, 6)}
        sizes = {g: sum(each.kind != "review" for each in work) for g, work in sizes.items()}
        near = [g for g, size in sizes.items() if 0 < size <= 6 and not pupil.has_finished(g)]
        if not near:
            continue
        goal, days = near[0], rng.randint(1, 7)
        usual = sizes[goal] * pupil.usual_minutes
        minutes = max(5, round(usual * rng.lognormvariate(0, 0.6) / days))
        terms = {"by": day(today + days - 0.5), "minutes_per_day": minutes}
        steering = {"goal": goal}
        if older:
            steering = {"assignments": [*older, gk.Assignment(goal, due=terms["by"])]}
            terms |= steering
        start = time.process_time()
        forecast = tutor.forecast(pupil.name, goal, **terms)
        took = time.process_time() - start
        placebo = tutor.forecast(twin, goal, **terms)
        pupil.minutes, days_taken = 0.0, 0
        while days_taken < 100 and not pupil.has_finished(goal):
            pupil.practise(today + days_taken, minutes, **steering)
            days_taken += 1
        yield Case(
            has_record, bool(older), forecast, placebo, days_taken <= days, pupil.minutes, took
        )


def fifths(found):
    """For each fifth of the range: the number of cases, their mean chance, and what happened."""
    for fifth in range(5):
        if own := [case for case in found if min(int(5 * case.forecast.chance), 4) == fifth]:
            chance = fmean(case.forecast.chance for case in own)
            yield len(own), chance, fmean(case.finished for case in own)


def brier(found, which):
    return fmean((getattr(case, which).chance - case.finished) ** 2 for case in found)


def rows(name, found):
    for count, chance, happened in fifths(found):
        label = f"{name}: {count} forecasts of about {chance:.0%}, error"
        yield Row(label, 100 * (happened - chance), "points", "within 10")
    scores = brier(found, "forecast"), brier(found, "placebo")
    yield Row(f"{name}: Brier score", scores[0], "score", "", "placebo", scores[1])
    ratio = fmean(case.minutes for case in found) / fmean(case.forecast.minutes for case in found)
    yield Row(f"{name}: all minutes taken / all minutes forecast", ratio, "ratio")
    ratio = median(case.minutes / case.forecast.minutes for case in found)
    yield Row(f"{name}: the same, for the median learner", ratio, "ratio")


def courses():
    yield gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
    if source := os.environ.get("GRASPKIT_OATUTOR"):
        yield import_course(source, only="Elementary Algebra").course
    for path in (DATA / "courses" / f"{name}.yaml" for name in GRAPHS):
        if path.exists():
            yield gk.load_course(path)


def measure():
    count = int(os.environ.get("GRASPKIT_LEARNERS", "60"))
    found = {kind: [] for kind in POPULATIONS}
    for seed, course in enumerate(courses(), 100):
        times = []
        for kind, population in POPULATIONS.items():
            own = list(cases(course, population, count, seed))
            found[kind] += own
            times += [1000 * case.cpu_seconds for case in own]
        yield Row(f"{course.id}: a forecast, median", median(times), "ms", "≤ 50")
        yield Row(f"{course.id}: a forecast, slowest", max(times), "ms")
    for kind, own in found.items():
        yield from rows(f"{kind} learners", own)
    every = [case for own in found.values() for case in own]
    yield from rows("new learners", [case for case in every if not case.has_record])
    yield from rows("learners with a record", [case for case in every if case.has_record])
    yield from rows("learners with assignments", [case for case in every if case.has_assignments])
