"""Questions about a whole district, on a PostgreSQL cluster of its own with default settings.

Simulated learners each give 50 answers in a course of 200 concepts. All but the first 200 are
copies, made in SQL. For ten times as many, only states are copied: the queries read nothing else.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random

import sqlalchemy as sa

import graspkit as gk
from tests.benchmarks.harness import Row, seconds
from tests.stores import postgres
from tests.support import START

LEARNERS, PREVIEWED = 20_000, 2000
ORIGINALS, EACH, CONCEPTS = 200, 50, 200
LONG, LONG_EACH = 1000, 2000  # a class with long logs
NOW = START + timedelta(days=14)


def make_tutor(url, threshold=0.85):
    concepts = ", ".join(f"{{id: concept-{number}}}" for number in range(CONCEPTS))
    policy = f"{{mastery: {{threshold: {threshold}}}}}"
    course = gk.parse_course(f"{{course: {{id: c}}, policy: {policy}, concepts: [{concepts}]}}")
    return gk.Tutor(course, store=url, clock=lambda: NOW)


def answers(learner, rng, count=EACH):
    """Each works on a concept until three answers in a row are right, or gives up after twelve."""
    skill, concept, tries = rng.uniform(0.4, 0.95), rng.randrange(CONCEPTS), []
    for number in range(count):
        tries.append(rng.random() < skill)
        yield {
            "learner": learner,
            "concept": f"concept-{concept}",
            "correct": tries[-1],
            "assistance": "none",
            "at": START + timedelta(hours=300 * number / count, seconds=rng.randrange(60)),
        }
        if tries[-3:] == [True] * 3 or len(tries) == 12:
            concept, tries = (concept + 1) % CONCEPTS, []


def multiply(engine, factor, *tables):
    with engine.connect() as connection:
        for name in (f"graspkit_{table}" for table in tables):
            columns = [column["name"] for column in sa.inspect(connection).get_columns(name)]
            connection.exec_driver_sql(
                f"INSERT INTO {name} SELECT n || '/{factor}-' || {', '.join(columns)} "
                f"FROM generate_series(2, {factor}) AS n CROSS JOIN {name}"
            )
        connection.exec_driver_sql("VACUUM ANALYZE")


def rebuild(url):
    return make_tutor(url).rebuild


def class_view(url):
    return make_tutor(url).class_view


def count(url, question):
    tutor = make_tutor(url)
    tutor.next("l0")
    return lambda: sum(1 for _ in getattr(tutor, question)())


def preview(url):
    tutor = make_tutor(url)
    return partial(
        tutor.preview, make_tutor(None, 0.95).course, learners=tutor.learners()[:PREVIEWED]
    )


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


def questions(url):
    tutor = make_tutor(url)
    everyone = tutor.learners()
    classes = (Random(seed).sample(everyone, 30) for seed in range(1000))
    for question in ("due", "stuck"):
        taken, peak, rows = in_new_process(count, url, question)
        yield Row(f"{question}, everyone: {rows:,} rows", taken * 1e3, "ms", peak_mb=peak)
        taken = seconds(lambda: list(getattr(tutor, question)(next(classes))))  # noqa: B023
        yield Row(f"{question}, a class of 30", taken * 1e3, "ms")
    yield Row("due, everyone: no rows", seconds(lambda: list(tutor.due(before=START))) * 1e3, "ms")


def district(url):
    engine = postgres.engine_for(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    rng, before = Random(0), make_tutor(url, 0.8)
    before.record_many(one for n in range(ORIGINALS) for one in answers(f"l{n}", rng))
    multiply(engine, LEARNERS // ORIGINALS, "learners", "events", "enrolments")
    taken, peak, learners = in_new_process(rebuild, url)
    yield Row(f"rebuild, {learners:,} learners", learners * EACH / taken, "events/s", peak_mb=peak)
    yield from questions(url)
    taken, peak, _ = in_new_process(preview, url)
    yield Row("preview", PREVIEWED * EACH / taken, "events/s", peak_mb=peak)
    multiply(engine, 10, "enrolments", "builds", "concept_rows")
    yield from (replace(row, name=f"10 × as many: {row.name}") for row in questions(url))


def long_logs(url):
    engine = postgres.engine_for(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    rng, before = Random(0), make_tutor(url, 0.8)
    before.record_many(one for n in range(10) for one in answers(f"l{n}", rng, LONG_EACH))
    multiply(engine, LONG // 10, "learners", "events", "enrolments")
    for worker in ("first", "second"):
        taken, peak, _ = in_new_process(class_view, url)
        name = f"class_view, {LONG:,} × {LONG_EACH:,} events, after a change: {worker} worker"
        yield Row(name, taken * 1e3, "ms", peak_mb=peak)


def measure():
    for scene in (district, long_logs) if postgres.programs() else ():
        with postgres.Cluster() as cluster:
            yield from scene(cluster.url)
