"""School years of simulated learners under the default tutor, with and without assignments.

A year has 36 weeks of five school days, and then a holiday. The learners' memory is that of
`bench_review`, which is none of the tutor's models. Run as a module with a course file and a kind
of learner, this prints the first weeks' tasks for a person to read.

GRASPKIT_OATUTOR  a clone of CAHLR/OATutor-Content
"""

import os
import sys
from collections import Counter
from datetime import timedelta
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import graspkit as gk
from graspkit.importing import import_course
from tests.benchmarks.bench_review import Learner
from tests.benchmarks.harness import Row
from tests.support import DATA, START
from tests.tutor.builders import Clock, answer

WEEKS, SCHOOL_DAYS = 36, 5
GRAPHS = ("electrical-nec.yaml", "javascript-fundamentals.yaml")


class Pupil(Learner):
    def takes(self, task, day):
        return self.answer(task.concepts, day)


class Perfect(Pupil):
    def takes(self, task, day):
        return True


class Weak(Pupil):
    learns, first_days = 0.15, 2.0


class Guessing(Pupil):
    def takes(self, task, day):
        chance = task.problem.steps[task.step].blind_chance if task.problem else 0
        return self.random.random() < chance


PUPILS = {"perfect": Perfect, "average": Pupil, "weak": Weak, "guessing": Guessing}


class Answered(NamedTuple):
    task: gk.Task
    right: bool | None  # None for `done`


def sitting(tutor, clock, pupil, day, answers, **steering):
    """One day's tasks, with the `done` that ended it, if any."""
    clock.now, log = START + timedelta(days=day), []
    for _ in range(answers):
        if (task := tutor.next("ada", **steering)).kind == "done":
            return [*log, Answered(task, None)]
        log.append(Answered(task, pupil.takes(task, day)))
        answer(tutor, *log[-1])
        clock.wait(minutes=1)
    return log


def school_days(year):
    return [364 * year + 7 * week + day for week in range(WEEKS) for day in range(SCHOOL_DAYS)]


class Year(NamedTuple):
    answers: int
    reviews: float  # for each concept that was earned by the end of the year
    earned: float  # the share of the course
    retention: float  # true recall of all that was truly learned, before each sitting
    most_on_one_concept: int  # in one day


def years(course, kind, seed, count):
    clock, pupil = Clock(), PUPILS[kind](course, 1.0, seed)
    tutor = gk.Tutor(course, clock=clock, seed=seed)
    for year in range(count):
        kinds, recalls, most = Counter(), [], 0
        for day in school_days(year):
            recalls += [pupil.recall(concept, day) for concept in pupil.memories]
            served = [t for t, right in sitting(tutor, clock, pupil, day, 20) if right is not None]
            kinds.update(task.kind for task in served)
            most = max([most, *Counter(c for task in served for c in task.concepts).values()])
        earned = tutor.progress("ada").earned_share
        reviews = kinds["review"] / max(1, earned * len(course.concepts))
        yield Year(kinds.total(), reviews, earned, fmean(recalls or [0]), most)


def a_lesson_a_week(course, kind, seed, steering):
    """The share of each lesson earned by its Friday, and the share of tasks on older reviews."""
    clock, pupil = Clock(), PUPILS[kind](course, 1.0, seed)
    tutor, lessons = gk.Tutor(course, clock=clock, seed=seed), list(course.goals)[:WEEKS]
    mondays = [START + timedelta(weeks=week) for week in range(WEEKS)]
    work = [
        gk.Assignment(lesson, opens=monday, due=monday + timedelta(days=SCHOOL_DAYS))
        for lesson, monday in zip(lessons, mondays, strict=True)
    ]
    earned, is_older_review = [], []
    for week, lesson in enumerate(lessons):
        asked = {
            "assignments": {"assignments": work},
            "all released lessons": {"goal": lessons[: week + 1]},
            "this week's lesson": {"goal": lesson},
        }[steering]
        own = set(course.goals[lesson].concepts)
        for day in range(7 * week, 7 * week + SCHOOL_DAYS):
            is_older_review += [
                task.kind == "review" and own.isdisjoint(task.concepts)
                for task, right in sitting(tutor, clock, pupil, day, 10, **asked)
                if right is not None
            ]
        earned.append(tutor.progress("ada", goal=lesson).earned_share)
    return fmean(earned), fmean(is_older_review)


def year_rows(course):
    for kind in PUPILS:
        count, seeds = (3, 1) if kind == "perfect" else (3, 2) if kind == "average" else (1, 2)
        runs = [list(years(course, kind, seed, count)) for seed in range(seeds)]
        for number, same_year in enumerate(zip(*runs, strict=True), 1):
            year = Year(*map(fmean, zip(*same_year, strict=True)))
            name = f"{course.id}, {kind}, year {number}"
            if kind != "guessing":
                target = {1: "≤ 3", 3: "< 0.5"}.get(number, "") if kind == "perfect" else ""
                yield Row(f"{name}: reviews a concept", year.reviews, "count", target)
            if kind in ("average", "weak"):
                yield Row(f"{name}: simulated retention", year.retention, "share")
            if number == 1:
                yield Row(f"{name}: answers", year.answers, "count")
                yield Row(f"{name}: earned", year.earned, "share")
                most = max(each.most_on_one_concept for each in same_year)
                yield Row(f"{name}: most tasks on a concept in a day", most, "count", "≤ 30")


def assignment_rows(course):
    for kind in ("perfect", "average", "weak"):
        for steering in ("assignments", "all released lessons", "this week's lesson"):
            seeds = range(1 if kind == "perfect" else 3)
            runs = [a_lesson_a_week(course, kind, seed, steering) for seed in seeds]
            earned, reviews = map(fmean, zip(*runs, strict=True))
            name = f"a lesson a week, {kind}, by {steering}"
            target = "≥ 0.9" if steering == "assignments" else ""
            yield Row(f"{name}: earned by Friday", earned, "share", target)
            yield Row(f"{name}: older reviews", reviews, "share of tasks")


def measure():
    if source := os.environ.get("GRASPKIT_OATUTOR"):
        algebra = import_course(source, only="Elementary Algebra").course
        yield from year_rows(algebra)
        yield from assignment_rows(algebra)
    for path in (DATA / "courses" / name for name in GRAPHS):
        if path.exists():
            yield from year_rows(gk.load_course(path))


def described(log):
    """Runs of tasks on one concept, with + for a right answer and - for a miss."""
    for (kind, concepts), run in groupby(log, lambda each: (each.task.kind, each.task.concepts)):
        run = list(run)
        marks = "".join("+" if each.right else "-" for each in run)
        yield run[0].task.reason if kind == "done" else f"{kind} {' '.join(concepts)} {marks}"


if __name__ == "__main__":
    course, clock = gk.load_course(sys.argv[1]), Clock()
    tutor, pupil = gk.Tutor(course, clock=clock), PUPILS[sys.argv[2]](course, 1.0, 0)
    for day in school_days(0)[:15]:
        print(f"day {day}:", "; ".join(described(sitting(tutor, clock, pupil, day, 20))))
