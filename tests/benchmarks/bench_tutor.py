"""The tutor's calls on the memory store, beside one update in fsrs and in pyBKT.

GRASPKIT_PYBKT_PYTHON  a Python that has pyBKT's C++ build
"""

import gc
import os
import subprocess
import sys
import tracemalloc
from datetime import timedelta
from itertools import count
from random import Random
from statistics import fmean, median
from time import perf_counter, process_time

import fsrs

import graspkit as gk
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.support import DATA, EXAMPLES, START

CALLS = 2000
ROUNDS = 15
REVIEW_CARD = "fsrs review_card"
RUN_ROSTER = """
import random, statistics, time
import pandas as pd
from pyBKT.models import Model, Roster
rng, skills = random.Random(0), [f"c{n}" for n in range(40)]
model = Model(seed=0, num_fits=1, parallel=False)
rows = [(n, n % 5, skills[n // 10], int(rng.random() < 0.7)) for n in range(400)]
model.fit(data=pd.DataFrame(rows, columns=["order_id", "user_id", "skill_name", "correct"]))
roster, rounds = Roster(["ada"], skills, model=model), []
for _ in range(15):
    start = time.process_time()
    for n in range(2000):
        roster.update_state(skills[n % 40], "ada", int(n % 5 > 0))
    rounds.append((time.process_time() - start) / 2000 * 1e6)
print(statistics.median(rounds))
"""


def layered_course(size, seed=1):
    """Each concept needs up to two of the fifty before it, and has four problems."""
    rng = Random(seed)
    lines = ["course: {id: generated}", "concepts:"]
    for n in range(size):
        needs = rng.sample(range(max(0, n - 50), n), min(n, rng.randint(0, 2)))
        problems = ", ".join(f"{{id: p{n}-{k}}}" for k in range(4))
        lines.append(
            f"  - {{id: c{n}, prerequisites: [{', '.join(f'c{k}' for k in needs)}],"
            f" knowledgePoints: [{{id: k, problems: [{problems}]}}]}}"
        )
    return gk.parse_course("\n".join(lines))


def microseconds(work):
    """Per call, for a function that makes CALLS of them."""
    start = process_time()
    work()
    return (process_time() - start) / CALLS * 1e6


def side_by_side(ours):
    """Medians of alternating rounds. Both read the clock, and one answer in five is wrong."""
    rng = Random(0)
    outcomes = [rng.random() < 0.8 for _ in range(CALLS)]
    ratings = [fsrs.Rating.Good if right else fsrs.Rating.Again for right in outcomes]
    scheduler = fsrs.Scheduler()
    cards = [fsrs.Card(card_id=n) for n in range(40)]

    def theirs():
        for n, rating in enumerate(ratings):
            cards[n % 40], _ = scheduler.review_card(cards[n % 40], rating)

    rounds = [(microseconds(ours(outcomes)), microseconds(theirs)) for _ in range(ROUNDS)]
    return tuple(map(median, zip(*rounds, strict=True)))


def record_rows():
    course = layered_course(40)
    names, serial = list(course.concepts), count()

    def recording(tutor, learner, with_ids=False):
        def prepare(outcomes):
            who = learner or f"new-{next(serial)}"
            ids = [f"request-{next(serial)}" if with_ids else None for _ in outcomes]
            rows = list(zip(names * CALLS, outcomes, ids, strict=False))

            def work():
                for name, right, event_id in rows:
                    tutor.record(
                        who, concept=name, correct=right, assistance="none", event_id=event_id
                    )

            return work

        return prepare

    for label, learner, with_ids in (
        ("record", None, False),
        ("record, with an event id", None, True),
        ("record, one learner's 30,000 events", "ada", False),
    ):
        ours, theirs = side_by_side(recording(gk.Tutor(course), learner, with_ids))
        yield Row(label, ours, "µs", "", REVIEW_CARD, theirs)
        if label == "record" and (python := os.environ.get("GRASPKIT_PYBKT_PYTHON")):
            theirs = float(subprocess.check_output([python, "-c", RUN_ROSTER]))
            yield Row(label, ours, "µs", "2x", "pyBKT Roster.update_state", theirs)
    ours, theirs = side_by_side(recording_tasks)
    yield Row("record, by task", ours, "µs", "", REVIEW_CARD, theirs)


def recording_tasks(outcomes):
    """Tasks that one tutor served, recorded again on another, so that `next` is not timed."""
    course, served, learner = layered_course(40), [], 0
    first, second = gk.Tutor(course), gk.Tutor(course)
    for right in outcomes:
        while (task := first.next(str(learner))).kind == "done":
            learner += 1
        first.record(str(learner), task=task.id, correct=right, assistance="none")
        served.append((str(learner), task.id, right))

    def work():
        for who, task, right in served:
            second.record(who, task=task, correct=right, assistance="none")

    return work


def loop_rows(label, course, steps, target, selector=None):
    """Mean times over learners who are right four times in five and answer once a minute."""
    rng, now = Random(2), START
    tutor = gk.Tutor(course, selector=selector, clock=lambda: now)
    nexts, records, learner = [], [], 0
    for _ in range(steps):
        now += timedelta(minutes=1)
        name, right, start = str(learner), rng.random() < 0.8, perf_counter()
        task = tutor.next(name)
        middle = perf_counter()
        if task.kind == "done":
            learner += 1
            continue
        tutor.record(name, task=task.id, correct=right, assistance="none")
        records.append(perf_counter() - middle)
        nexts.append(middle - start)
    yield Row(f"next, {label}", fmean(nexts) * 1e6, "µs", target)
    yield Row(f"record a task, {label}", fmean(records) * 1e6, "µs")


def history_rows():
    course = layered_course(50)
    for length in (10, 10_000):
        tutor = gk.Tutor(course, clock=lambda: START)
        tutor.record_many(
            {"learner": "ada", "concept": f"c{n % 3}", "correct": True, "assistance": "none"}
            for n in range(length)
        )
        took = seconds(lambda tutor=tutor: tutor.next("ada"), 500)
        yield Row(f"next, after {length:,} events", took * 1e6, "µs", "flat")


def other_call_rows(size):
    course, rng = layered_course(size), Random(3)
    tutor = gk.Tutor(course, clock=lambda: START)
    names = list(course.concepts)
    answers = [
        {"learner": str(n % 30), "concept": rng.choice(names), "correct": rng.random() < 0.8}
        | {"assistance": "none", "problem": "own-item" if n < 30 else None}
        for n in range(size * 100)
    ]
    took = seconds(lambda: tutor.record_many(answers), 1)
    yield Row(f"record_many, {len(answers):,} answers", took / len(answers) * 1e6, "µs each")
    export, snapshot = tutor.export_events("1"), tutor.snapshot("1")
    events = iter(tutor.events("2"))
    calls = {
        "Tutor()": lambda: gk.Tutor(course),
        "state": lambda: tutor.state("1", "c7"),
        "predict": lambda: tutor.predict("1", "c7"),
        "frontier": lambda: tutor.frontier("1"),
        "explain": lambda: str(tutor.explain("1", "c7")),
        "progress": lambda: tutor.progress("1"),
        "events": lambda: tutor.events("1"),
        "void": lambda: tutor.void("2", next(events).id),
        "class_view of 30": tutor.class_view,
        "preview of 30": lambda: tutor.preview(course),
        "export_events": lambda: tutor.export_events("1"),
        "import_events": lambda: gk.Tutor(course).import_events(export),
        "restore": lambda: gk.Tutor(course).restore(snapshot),
    }
    for name, call in calls.items():
        label = f"{name}, {size:,} concepts, {len(answers) // 30:,} events each"
        yield Row(label, seconds(call) * 1e3, "ms")


def memory_row():
    tutor = gk.Tutor(layered_course(100), clock=lambda: START)

    def teach(learner):
        for concept in [*tutor.course.concepts] * 4:
            tutor.record(learner, concept=concept, correct=True, assistance="none")
        tutor.next(learner)

    teach("first")
    # A second tutor with other rules folds the same events again, and so adds only state.
    text = "course: {id: generated}\npolicy: {bkt: {pT: 0.21}}\nconcepts:\n"
    text += "".join(f"  - id: c{n}\n" for n in range(100))
    other = gk.Tutor(gk.parse_course(text), store=tutor.store, clock=lambda: START)
    other.next("first")
    for learner in range(50):
        teach(str(learner))
    gc.collect()
    tracemalloc.start()
    for learner in range(50):
        other.next(str(learner))
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return Row("a learner with 100 concepts started, events aside", size / 50e3, "kB")


def measure():
    yield from record_rows()
    circuits, equations = (EXAMPLES / "courses" / f"{n}.yaml" for n in ("circuits", "equations"))
    real = [*sorted(DATA.glob("courses/*.yaml")), *DATA.glob("courses/academy/academy.yaml")]
    for path in (circuits, equations, *real):
        yield from loop_rows(path.stem, gk.load_course(path), 5000, "< 100")
    yield from loop_rows("10,000 concepts", layered_course(10_000), 30_000, "< 1,000")
    yield from history_rows()
    for size in (100, 1000):
        yield from other_call_rows(size)
    yield memory_row()
    program = f"import graspkit as gk; gk.load_course({str(circuits)!r})"
    for label, more in (("load a small course", ""), ("load, Tutor and next", ".next('ada')")):
        code = program.replace("gk.load", "gk.Tutor(gk.load") + ")" + more if more else program
        took, peak = whole_process([sys.executable, "-c", code], repeats=7)
        yield Row(f"import, {label}", took, "s", "" if more else "≤ 0.35", peak_mb=peak)
