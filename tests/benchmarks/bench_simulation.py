"""The simulator, the selectors' picks, and the `simulate` and `plugins` commands."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random
from statistics import median, quantiles

import graspkit as gk
from graspkit import testing
from graspkit.plugins import installed
from graspkit.simulation import AfmLearners, read_afm, simulate
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.reports.planted import school
from tests.simulation.pools import generated
from tests.support import DATA, EXAMPLES

PAPER = DATA / "fast-forwarding"
EQUATIONS = EXAMPLES / "courses" / "equations.yaml"
GRASPKIT = [sys.executable, "-m", "graspkit"]
BOTH = ["off", "remaining-mastered"]
SELECTORS = ["random", "fixed-order", "mastery-easy", "mastery-hard", "focused-practice"]


def measure():
    if PAPER.is_dir():
        yield from paper()
    yield from picks()
    yield from calls()
    yield from commands()
    yield from like_a_log()


def paper():
    course, order = gk.load_course(PAPER / "course.yaml"), PAPER / "fixed-order.txt"
    population = AfmLearners(read_afm(PAPER / "afm.csv"))
    settings = {"fast_forwards": BOTH, "population": population, "learners": 10_000}
    fixed = {"name": "fixed-order", "options": {"order": order.read_text().splitlines()}}
    five = [fixed if name == "fixed-order" else name for name in SELECTORS]
    for label, selectors, target in (
        ("five selectors", five, "≥ 3,000"),
        ("least-overpractice", ["least-overpractice"], ""),
    ):
        took = seconds(partial(simulate, course, selectors=selectors, **settings), 1)
        rate = 2 * len(selectors) * 10_000 / took
        yield Row(f"simulate, paper's data, {label}", rate, "learners/s", target)


def pick_times(course, selector, most=300):
    """The seconds that `next` takes at each problem's start, for a learner who is mostly right."""
    tutor, rng, times = gk.Tutor(course, selector=selector), Random(0), []
    for learner in map(str, range(most)):
        while len(times) < most:
            start = time.perf_counter()
            task = tutor.next(learner)
            took = time.perf_counter() - start
            if task.kind == "done":
                break
            if task.kind == "learn" and task.step == 0:
                times.append(took)
            tutor.record(learner, task=task.id, correct=rng.random() < 0.8, assistance="none")
    return times


def picks():
    for family, concepts, problems in (
        ("mixed", 20, 10_000),
        ("dense", 200, 10_000),
        ("gated", 2000, 10_000),
        ("mixed", 200, 100_000),
    ):
        course = generated(family, 500, concepts=concepts, problems=problems)
        size = f"{problems:,} {family} problems, {concepts:,} concepts"
        times = pick_times(course, "least-overpractice")
        target = "< 5" if problems == 10_000 else ""
        yield Row(f"least-overpractice pick, {size}", 1e3 * median(times), "ms", target)
        yield Row("  its 99th percentile", 1e3 * quantiles(times, n=100)[-1], "ms", target)
        built = seconds(partial(gk.Tutor, course, selector="least-overpractice"), 1)
        yield Row("  building the tutor, with its index", built, "s")
        for selector in SELECTORS if concepts == 20 else ():
            yield Row(f"{selector} pick, {size}", 1e3 * median(pick_times(course, selector)), "ms")


def calls():
    for concepts in (50, 500):
        course = generated("gated", 500, concepts=concepts, problems=8 * concepts)
        start = time.perf_counter()
        (run,) = simulate(course, learners=5000 // concepts).runs
        rate = run.steps * (5000 // concepts) / (time.perf_counter() - start)
        yield Row(f"simulate, guided, {concepts} concepts", rate, "steps/s")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "afm.csv"
        for rows in (1000, 10_000):
            lines = (f"c{number},1.25,0.05\n" for number in range(rows))
            table.write_text("concept,intercept,slope\n" + "".join(lines))
            yield Row(f"read_afm, {rows:,} rows", 1e3 * seconds(lambda: read_afm(table)), "ms")
    yield Row("plugins.installed", 1e3 * seconds(installed), "ms")
    for check, name in (
        (testing.check_selector, "mastery-hard"),
        (testing.check_fast_forward, "sometimes"),
        (testing.check_evidence_rule, "tempered"),
        (testing.check_memory_model, "half-life"),
    ):
        yield Row(check.__name__, 1e3 * seconds(partial(check, name)), "ms")


def commands():
    with tempfile.TemporaryDirectory() as folder:
        simulating = ["simulate", str(EQUATIONS)]
        for label, words in (
            ("plugins", ["plugins"]),
            ("simulate, equations, 1,000 learners", simulating),
            ("simulate, equations, 10,000 learners", [*simulating, "--learners", "10000"]),
            ("simulate --log, 1,000 learners", [*simulating, "--log", f"{folder}/log.jsonl"]),
            ("simulate --figures, 1,000 learners", [*simulating, "--figures", folder]),
        ):
            took, peak = whole_process([*GRASPKIT, *words], repeats=1)
            yield Row(f"graspkit {label}", took, "s", peak_mb=peak)


def like_a_log():
    with tempfile.TemporaryDirectory() as folder:
        log, course = Path(folder) / "log.csv", Path(folder) / "course.yaml"
        school(1000, 20).write_csv(log)
        course.write_text(f"course: {{id: c}}\nconcepts: {[{'id': f's{n}'} for n in range(20)]}")
        took, peak = whole_process([*GRASPKIT, "simulate", course, "--like", log], repeats=1)
        yield Row("graspkit simulate --like, 200,000 answers", took, "s", "< 20", peak_mb=peak)
