"""What simulated learners meet on OATutor's content, and how long `next` takes there.

GRASPKIT_OATUTOR  a clone of CAHLR/OATutor-Content
"""

import os
from collections import Counter
from datetime import timedelta
from random import Random
from statistics import fmean, median
from time import perf_counter

import graspkit as gk
from graspkit.importing import import_course
from tests.benchmarks.harness import Row
from tests.support import START
from tests.tutor.builders import SELECTORS, Clock, answer, strays

# The chance of a right answer at first, and what each opportunity adds, up to 0.95.
LEARNERS = {"weak": (0.35, 0.04), "strong": (0.85, 0.03)}
DAYS = [*range(30), *range(40, 70)]


def term(course, selector, learner, seed):
    """25 steps a day. Returns the longest wait of a begun concept, in study days, and the days
    that were all reviews while new work was open."""
    clock, rng, (first, gain) = Clock(), Random(seed), LEARNERS[learner]
    tutor = gk.Tutor(course, selector=selector, clock=clock, seed=seed)
    practised, last_day, longest, all_reviews = Counter(), {}, 0, 0
    for number, day in enumerate(DAYS):
        clock.now, kinds = START + timedelta(days=day), set()
        for _ in range(25):
            if (task := tutor.next("ada")).kind == "done":
                break
            chance = min(0.95, first + gain * min(practised[name] for name in task.concepts))
            answer(tutor, task, rng.random() < chance)
            clock.wait(minutes=1)
            practised.update(task.concepts)
            last_day |= dict.fromkeys(task.concepts, number)
            kinds.add(task.kind)
        states = tutor.progress("ada").concepts.values()
        begun = [s for s in states if s.mastery_state == "in_progress" and not s.wheel_spinning]
        longest = max([longest, *(number - last_day[state.concept] for state in begun)])
        all_reviews += kinds == {"review"} and any(state.basis is None for state in states)
    return longest, all_reviews


def next_times(course, goals):
    """One learner's first 5,000 tasks, a minute apart, four in five of them right."""
    clock, rng, times = Clock(), Random(0), []
    tutor, goal = gk.Tutor(course, clock=clock), next(goals)
    while len(times) < 5000:
        clock.wait(minutes=1)
        start = perf_counter()
        task = tutor.next("ada", goal=goal)
        times.append((perf_counter() - start) * 1e6)
        if task.kind == "done":
            goal = next(goals, None)
        else:
            answer(tutor, task, rng.random() < 0.8)
    return times


def measure():
    if not (content := os.environ.get("GRASPKIT_OATUTOR")):
        return
    algebra = import_course(content, only="Elementary Algebra").course
    excluded = set(list(algebra.problems)[::3])
    wrong = sum(
        len(strays(gk.Tutor(algebra, selector=selector, clock=Clock()), goal, excluded))
        for selector in SELECTORS
        for goal in algebra.goals
    )
    runs = f"{len(algebra.goals)} goals, {len(SELECTORS)} selectors"
    yield Row(f"problems off the way or excluded, {runs}", wrong, "tasks", "0")
    for learner in LEARNERS:
        terms = [term(algebra, name, learner, seed) for name in SELECTORS for seed in range(3)]
        waits, days = zip(*terms, strict=True)
        yield Row(f"longest wait of a begun concept, {learner}", max(waits), "study days", "≤ 2")
        yield Row(f"all reviews while new work was open, {learner}", sum(days), "days", "0")
    library = import_course(content).course
    for label, goals in (("no goal", [None]), ("lesson by lesson", library.goals)):
        times = next_times(library, iter(goals))
        yield Row(f"next, OATutor's library, {label}: mean", fmean(times), "µs", "≤ 200")
        yield Row("  its median", median(times), "µs")
