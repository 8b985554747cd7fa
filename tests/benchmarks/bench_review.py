"""Reviews that implicit credit saves over a simulated 180 days; and grading, plans and practice.

The simulated memory is none of the tutor's models. It is the same with and without credit: only
what the tutor is told differs. Run as a module, this prints the full comparison.
"""

import sys
from datetime import timedelta
from itertools import chain, pairwise
from math import exp, log
from random import Random
from statistics import fmean
from typing import NamedTuple

import attrs

import graspkit as gk
from graspkit.cli.output import table
from graspkit.course import PluginChoice, ReviewPolicy
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.benchmarks.placement import generated_course
from tests.support import DATA, EXAMPLES, START

DAYS = 180
LESSON_TASKS_A_DAY = 6
# From each model's default upwards: the tutor with credit is matched on retention among these.
THRESHOLDS = {
    "half-life": (0.6, 0.7, 0.75, 0.8, 0.85, 0.9),
    "fsrs": (0.9, 0.91, 0.92, 0.93, 0.95),
}
CIRCUITS = EXAMPLES / "courses" / "circuits.yaml"
ACADEMY = DATA / "courses" / "academy" / "academy.yaml"


class Learner:
    """Recall halves every half-life, which grows more the harder a successful recall was.

    A right answer exercises each encompassed concept with chance `transfer` × its weight.
    """

    learns = 0.4  # the chance of learning a concept from one task
    first_days = exp(1.4)  # the median half-life of what was just learned

    def __init__(self, course, transfer, seed):
        self.course, self.transfer, self.random = course, transfer, Random(seed)
        self.first_half_life = {
            name: self.random.lognormvariate(log(self.first_days), 0.5) for name in course.order
        }
        self.memories = {}  # concept: half-life, day of last use

    def recall(self, concept, day):
        half_life, used = self.memories[concept]
        return 0.5 ** ((day - used) / half_life)

    def answer(self, concepts, day):
        random = self.random.random
        recalled = [c for c in concepts if c in self.memories and random() < self.recall(c, day)]
        right = random() < (0.95 if len(recalled) == len(concepts) else 0.2)
        for concept in concepts:
            first = self.first_half_life[concept]
            if concept in recalled:
                self.exercise(concept, day)
            elif concept in self.memories:  # the feedback brings it back
                self.memories[concept] = max(first, 0.7 * self.memories[concept][0]), day
            elif random() < self.learns:
                self.memories[concept] = first, day
        return right

    def exercise(self, concept, day):
        growth = 1 + 5 * (1 - self.recall(concept, day))
        self.memories[concept] = self.memories[concept][0] * growth, day
        for part, weight in self.course.concepts[concept].encompassing.items():
            if part in self.memories and self.random.random() < self.transfer * weight:
                self.exercise(part, day)


class Outcome(NamedTuple):
    """Means per learner."""

    retention: float  # true recall of what was learned, just before each day's sitting
    reviews: float
    tasks: float  # of every kind, so that relearning after a lapse is counted


def half_a_year(tutor, name, learner):
    kinds, recalls = [], []
    for day in range(DAYS):
        recalls += [learner.recall(concept, day) for concept in learner.memories]
        at, lessons = START + timedelta(days=day), 0
        while (task := tutor.next(name, at=at)).kind != "done":
            lessons += task.kind == "learn"
            if lessons > LESSON_TASKS_A_DAY:
                break
            right = learner.answer(task.concepts, day)
            tutor.record(name, task=task.id, correct=right, assistance="none", at=at)
            kinds.append(task.kind)
            at += timedelta(seconds=30)
    return Outcome(fmean(recalls), kinds.count("review"), len(kinds))


def outcome(course, model, threshold, credit, transfer, learners):
    review = ReviewPolicy(PluginChoice(model), threshold)
    concepts = {
        name: attrs.evolve(
            concept,
            policy=attrs.evolve(concept.policy, review=review),
            encompassing=concept.encompassing if credit else {},
        )
        for name, concept in course.concepts.items()
    }
    end = START + timedelta(days=DAYS)
    tutor = gk.Tutor(attrs.evolve(course, concepts=concepts), clock=lambda: end)
    runs = [half_a_year(tutor, str(n), Learner(course, transfer, n)) for n in range(learners)]
    return Outcome(*map(fmean, zip(*runs, strict=True)))


def comparison(course, model, transfer, learners):
    """Without credit, with it, and with it at a threshold that gives the retention without.

    The last is interpolated between two thresholds, and None if none gives that much.
    """
    plain = outcome(course, model, None, False, transfer, learners)
    credited = (outcome(course, model, t, True, transfer, learners) for t in THRESHOLDS[model])
    default = next(credited)
    if default.retention >= plain.retention:
        return plain, default, default
    for low, high in pairwise(chain([default], credited)):
        if high.retention >= plain.retention:
            share = (plain.retention - low.retention) / (high.retention - low.retention)
            matched = Outcome(*(a + share * (b - a) for a, b in zip(low, high, strict=True)))
            return plain, default, matched
    return plain, default, None


def courses():
    return [gk.load_course(path) for path in (CIRCUITS, ACADEMY) if path.exists()]


def measure():
    for course in courses():
        plain, _, matched = comparison(course, "half-life", 1.0, learners=60)
        name = f"reviews in {DAYS} simulated days, {course.id}, retention {plain.retention:.3f}"
        yield Row(name, matched.reviews, "count", "", "no implicit credit", plain.reviews)

    problems = list(gk.load_course(CIRCUITS).problems.values())
    answers = [(p, p.steps[0].correct) for p in problems if p.steps[0].type == "fill_blank"]
    spent = seconds(lambda: [gk.present(problem, seed=1) for problem in problems])
    yield Row("present", 1e6 * spent / len(problems), "µs")
    spent = seconds(lambda: [gk.grade(*answer) for answer in answers])
    yield Row("grade a blank", 1e6 * spent / len(answers), "µs")
    for size in (200, 2000):
        tutor = gk.Tutor(generated_course(size, seed=1))
        plan = seconds(lambda tutor=tutor: tutor.plan("ada", minutes=60))
        path = seconds(lambda tutor=tutor: tutor.path("ada", tutor.course.order[-1]))
        yield Row(f"plan an hour, {size} concepts", 1000 * plan, "ms")
        yield Row(f"path to the last of {size} concepts", 1000 * path, "ms")
    script = 'yes skip | head -n "$1" | "$0" -m graspkit practice "$2" --no-save'
    for answered in (0, 100, 1000):
        spent, peak = whole_process(["sh", "-c", script, sys.executable, str(answered), CIRCUITS])
        yield Row(f"graspkit practice, {answered} answers", spent, "s", peak_mb=peak)


def cells(plain, default, matched):
    yield from (f"{each.reviews:.0f} at {each.retention:.3f}" for each in (plain, default))
    if matched is None:
        yield from ("not reached", "", "")
    else:
        yield f"{matched.reviews:.0f}"
        yield f"{1 - matched.reviews / plain.reviews:.0%}"
        yield f"{1 - matched.tasks / plain.tasks:.0%}"


if __name__ == "__main__":
    rows = [
        (course.id, model, transfer, *cells(*comparison(course, model, transfer, learners=100)))
        for course in courses()
        for model in THRESHOLDS
        for transfer in (1, 0.5)
    ]
    header = ("course", "model", "transfer", "no credit", "credit", "at equal retention")
    print(f"Reviews for each simulated learner over {DAYS} days, at a mean true retention.")
    print(table((*header, "reviews saved", "tasks saved"), rows, left=2))
