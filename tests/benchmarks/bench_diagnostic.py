"""The diagnostic on real and simulated learners, beside its peers, and the time a question takes.

Run as a module, it prints the full comparison on simulated learners.
"""

import time
from random import Random
from statistics import fmean

import graspkit as gk
from graspkit.cli.output import table
from tests.benchmarks import real_tests
from tests.benchmarks.harness import Row
from tests.benchmarks.placement import (
    POPULATIONS,
    Score,
    answers_rightly,
    compare,
    generated_course,
    measure_tutor,
    model_of_others,
    wanderer,
)
from tests.support import DATA

COURSES = {
    "academy": "academy/academy.yaml",
    "firefighter": "ab-nfpa-1001-firefighter-i.yaml",
    "electrical": "electrical-nec.yaml",
}


def comparisons(learners):
    for name, file in COURSES.items() if DATA.is_dir() else ():
        course = gk.load_course(DATA / "courses" / file)
        yield name, {kind: compare(course, draw, learners) for kind, draw in POPULATIONS.items()}


def with_models(learners):
    """The mean score over all courses and populations, by the log that a model was fitted to."""
    for log, practice in (("none", None), ("a test", False), ("practice", True)):
        scores = []
        for file in COURSES.values():
            course = gk.load_course(DATA / "courses" / file)
            model = None if practice is None else model_of_others(course, practice)
            for population in POPULATIONS.values():
                random = Random(0)
                knowledge = [population(course, random) for _ in range(learners)]
                scores.append(measure_tutor(gk.Tutor(course, model=model), knowledge, random))
        yield log, mean(scores)


def mean(scores):
    return Score(*map(fmean, zip(*scores, strict=True)))


def question_times(size):
    """Milliseconds from recording an answer to having the next question."""
    course, random, times = generated_course(size, seed=1), Random(1), []
    tutor = gk.Tutor(course)
    for learner in "abc":
        known = wanderer(course, random)
        tutor.start_diagnostic(learner)
        task = tutor.next(learner)
        while task.kind == "diagnostic":
            right = answers_rightly(task.concepts[0] in known, random)
            start = time.perf_counter()
            tutor.record(learner, task=task.id, correct=right, assistance="none")
            task = tutor.next(learner)
            times.append(1000 * (time.perf_counter() - start))
    return times


def measure():
    for size, target in ((200, "< 20"), (2000, "")):
        times = question_times(size)
        yield Row(f"diagnostic question, {size} concepts, mean", fmean(times), "ms", target)
        yield Row(f"diagnostic question, {size} concepts, slowest", max(times), "ms", target)
    for name in real_tests.TESTS if DATA.is_dir() else ():
        *ours, rasch = real_tests.result(name, "items", fitted=True)
        for score, auc in zip(("predict", "P"), ours, strict=True):
            what = f"diagnostic, {name}, real: 1 − AUC of {score}"
            yield Row(what, 1 - auc, "share", "the peer's", "Rasch", 1 - rasch)
    for name, by_population in comparisons(learners=40):
        ours, theirs = map(mean, zip(*by_population.values(), strict=True))
        what = f"diagnostic, {name}, simulated"
        for figure, value, peer, unit, target in (
            ("questions", ours.questions, theirs.questions, "count", "half the peer's"),
            ("misclassified", 1 - ours.classified, 1 - theirs.classified, "share", "the peer's"),
            ("false placements", 1 - ours.precision, 1 - theirs.precision, "share", "≤ 0.1"),
        ):
            yield Row(f"{what}: {figure}", value, unit, target, "Graspful", peer)


def cells(ours, theirs):
    shares = (f"{one:.1%} ({other:.1%})" for one, other in zip(ours[1:], theirs[1:], strict=True))
    return (f"{ours.questions:.1f} ({theirs.questions:.1f})", *shares)


if __name__ == "__main__":
    rows = []
    for name, by_population in comparisons(learners=200):
        by_population["all"] = tuple(map(mean, zip(*by_population.values(), strict=True)))
        rows += [(name, kind, *cells(*scores)) for kind, scores in by_population.items()]
    print("Simulated learners. Graspful's method is in brackets.")
    print(table(("course", "learners", *Score._fields), rows, left=2))
    rows = [(log, *(f"{value:.3f}" for value in score)) for log, score in with_models(learners=40)]
    print(table(("model's log", *Score._fields), rows, left=1))
