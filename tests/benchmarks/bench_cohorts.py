"""Questions about a whole district, on a PostgreSQL cluster of its own with default settings.

Simulated learners each give 50 answers in a course of 200 concepts. GRASPKIT_BENCH_LEARNERS sets
how many there are. All but the first 200 are copies, made in SQL.
"""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random

import sqlalchemy as sa

import graspkit as gk
from tests.benchmarks.harness import Row, seconds
from tests.stores import postgres
from tests.support import START

LEARNERS = int(os.environ.get("GRASPKIT_BENCH_LEARNERS", 20_000))
ORIGINALS, EACH, CONCEPTS = 200, 50, 200
NOW = START + timedelta(days=14)


def make_tutor(url, threshold=0.85):
    concepts = ", ".join(f"{{id: concept-{number}}}" for number in range(CONCEPTS))
    policy = f"{{mastery: {{threshold: {threshold}}}}}"
    course = gk.parse_course(f"{{course: {{id: c}}, policy: {policy}, concepts: [{concepts}]}}")
    return gk.Tutor(course, store=url, clock=lambda: NOW)


def answers(learner, rng):
    """Each works on a concept until three answers in a row are right, or gives up after twelve."""
    skill, concept, tries = rng.uniform(0.4, 0.95), rng.randrange(CONCEPTS), []
    for number in range(EACH):
        tries.append(rng.random() < skill)
        yield {
            "learner": learner,
            "concept": f"concept-{concept}",
            "correct": tries[-1],
            "assistance": "none",
            "at": START + timedelta(hours=6 * number, seconds=rng.randrange(3600)),
        }
        if tries[-3:] == [True] * 3 or len(tries) == 12:
            concept, tries = (concept + 1) % CONCEPTS, []


def populate(url, engine):
    rng = Random(0)
    make_tutor(url, 0.8).record_many(a for n in range(ORIGINALS) for a in answers(f"l{n}", rng))
    with engine.connect() as connection:
        for name in ("graspkit_learners", "graspkit_events", "graspkit_enrolments"):
            columns = [column["name"] for column in sa.inspect(connection).get_columns(name)]
            connection.exec_driver_sql(
                f"INSERT INTO {name} SELECT n || '-' || {', '.join(columns)} "
                f"FROM generate_series(2, {LEARNERS // ORIGINALS}) AS n CROSS JOIN {name}"
            )
        connection.exec_driver_sql("VACUUM ANALYZE")


def rebuild(url):
    return make_tutor(url).rebuild


def count(url, question):
    tutor = make_tutor(url)
    tutor.next("l0")
    return lambda: sum(1 for _ in getattr(tutor, question)())


def preview(url):
    tutor, sample = make_tutor(url), 5000
    return partial(tutor.preview, make_tutor(None, 0.95).course, learners=tutor.learners()[:sample])


def timed(prepare, *given):
    call = prepare(*given)
    start = time.perf_counter()
    result = call()
    taken, status = time.perf_counter() - start, Path("/proc/self/status").read_text()
    return (
        taken,
        int(status.split("VmHWM:")[1].split()[0]) / 1024,
        isinstance(result, int) and result,
    )


def in_new_process(prepare, *given):
    """The seconds that a call takes, its process's peak megabytes, and any count that it gives."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, prepare, *given).result()


def on(url):
    engine = postgres.engine_for(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    populate(url, engine)
    taken, peak, learners = in_new_process(rebuild, url)
    rate = learners * EACH / taken
    yield Row(f"rebuild, {learners:,} learners", rate, "events/s", "50,000", peak_mb=peak)
    tutor = make_tutor(url)
    everyone = tutor.learners()
    classes = (Random(seed).sample(everyone, 30) for seed in range(1000))
    for question in ("due", "stuck"):
        taken, peak, rows = in_new_process(count, url, question)
        yield Row(f"{question}, everyone: {rows:,} rows", taken * 1e3, "ms", "1 s", peak_mb=peak)
        taken = seconds(lambda ask=getattr(tutor, question): list(ask(next(classes))))  # noqa: B008
        yield Row(f"{question}, a class of 30", taken * 1e3, "ms", "20 ms")
    yield Row("due, everyone: no rows", seconds(lambda: list(tutor.due(before=START))) * 1e3, "ms")
    taken = seconds(lambda: tutor.class_view(next(classes)))
    yield Row("class_view, a class of 30, not in cache", taken * 1e3, "ms")
    taken, peak, _ = in_new_process(preview, url)
    yield Row("preview", 5000 * EACH / taken, "events/s", peak_mb=peak)


def measure():
    if postgres.programs():
        with postgres.Cluster() as cluster:
            yield from on(cluster.url)
