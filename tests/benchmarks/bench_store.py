"""The SQL store through `Tutor`, beside a bare one-row insert and commit through SQLAlchemy.

PostgreSQL runs as a cluster of its own on loopback, with default settings. The bare insert has the
same durability as the store: on SQLite, a write-ahead log that is synced at each commit.
GRASPKIT_BENCH_EVENTS sets the size of the large database.
"""

import asyncio
import os
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import cycle
from random import Random
from statistics import fmean
from uuid import uuid4

import sqlalchemy as sa

import graspkit as gk
from graspkit.stores import SqlStore
from tests.benchmarks.harness import Row, seconds
from tests.stores import postgres
from tests.support import EXAMPLES, START
from tests.tutor.builders import course

COURSE = gk.load_course(EXAMPLES / "courses" / "equations.yaml")
CONCEPTS = list(COURSE.concepts)
LARGE = int(os.environ.get("GRASPKIT_BENCH_EVENTS", 5_000_000))
EACH = 100  # events for each learner
ROUNDS = 600
BARE = "bare insert and commit"


def history(learners, each):
    """Answers as a vendor would import them: in order of time, the learners interleaved."""
    rng = Random(0)
    return [
        {
            "learner": learner,
            "event_id": f"{rng.getrandbits(64):x}",
            "concept": rng.choice(CONCEPTS),
            "correct": rng.random() < 0.7,
            "assistance": "none",
            "at": START + timedelta(minutes=number),
        }
        for number in range(each)
        for learner in learners
    ]


def names(prefix, number):
    return [f"{prefix}-{index}" for index in range(number)]


def bare_insert(engine):
    columns = (sa.Column("id", sa.Integer, primary_key=True), sa.Column("body", sa.Text))
    table = sa.Table("bare", sa.MetaData(), *columns)
    table.create(engine)
    insert = table.insert()

    def call():
        with engine.begin() as connection:
            connection.execute(insert, {"body": "x" * 100})

    return call


def side_by_side(calls, rounds=ROUNDS):
    """Mean microseconds of each call, so snapshots count. Taking turns shares out any noise."""
    times = defaultdict(list)
    for _ in range(rounds + 20):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
    return {name: 1e6 * fmean(taken[20:]) for name, taken in times.items()}


def loop(tutor, learners):
    """`next` and `record` for these learners in turn. An id makes it the costliest `record`."""
    turns, turn = cycle(learners), {}

    def ask():
        turn["learner"] = next(turns)
        turn["task"] = tutor.next(turn["learner"])

    def answer():
        task = turn["task"]
        asked = {"concept": CONCEPTS[0]} if task.kind == "done" else {"task": task.id}
        event_id = uuid4().hex
        tutor.record(turn["learner"], **asked, correct=False, assistance="none", event_id=event_id)

    return ask, answer


def submitting(url):
    """`next` and `submit` on questions that take almost no time to mark."""
    asked = {"type": "true_false", "question": "?", "correct": "true"}
    problems = [{"id": f"p{number}", **asked} for number in range(50)]
    concept = {"id": "a", "knowledgePoints": [{"id": "k", "problems": problems}]}
    # Every answer is right, so the concept never rests, and this rule keeps it from being mastered.
    policy = {"mastery": {"consecutiveCorrect": 400}}
    tutor = gk.Tutor(course(concept, id="quiz", policy=policy), store=url)
    turns, turn = cycle(names("submits", 20)), {}

    def ask():
        turn["learner"] = next(turns)
        turn["task"] = tutor.next(turn["learner"]).id

    return ask, lambda: tutor.submit(turn["learner"], task=turn["task"], answer=True)


def live(label, url, engine):
    tutor = gk.Tutor(COURSE, store=url)
    cold = gk.Tutor(COURSE, store=SqlStore(url, cache_size=0))
    theirs = gk.Tutor(COURSE, store=engine)
    tutor.record_many(history(["long", "long-cold"], 10_000))
    calls = {BARE: bare_insert(engine)}
    cases = {
        "": (tutor, names("few", 20)),
        ", learner with 10,000": (tutor, ["long"]),
        ", not in this worker's cache": (cold, names("cold", 20)),
        ", learner with 10,000, not in cache": (cold, ["long-cold"]),
        ", vendor's engine": (theirs, names("theirs", 20)),
    }
    for case, (which, learners) in cases.items():
        calls[f"next{case}"], calls[f"record{case}"] = loop(which, learners)
    calls["next, before submit"], calls["submit"] = submitting(url)
    right = {"concept": CONCEPTS[0], "correct": True, "assistance": "none"}
    calls["record, own sequencing"] = lambda: tutor.record("own", **right)
    calls["record, resent"] = lambda: tutor.record("resent", event_id="same", **right)

    def joined():
        with engine.begin() as connection:
            theirs.within(connection).record("joined", **right)

    calls["record, in the vendor's transaction"] = joined
    times = side_by_side(calls)
    bare = times.pop(BARE)
    for name, value in times.items():
        peer = ("2.5 × bare at most", BARE, bare) if name.startswith(("record", "submit")) else ()
        yield Row(f"{label}: {name}", value, "µs", *peer)
    late = datetime.now(UTC) - timedelta(days=1)
    taken = seconds(lambda: tutor.record("long", at=late, **right))
    yield Row(f"{label}: record, a day late, learner with 10,000", taken * 1e3, "ms")

    async def awaited():
        async with gk.AsyncTutor(COURSE, store=url) as async_tutor:
            await async_tutor.record("async", **right)
            start = time.perf_counter()
            for _ in range(ROUNDS):
                await async_tutor.record("async", **right)
            return 1e6 * (time.perf_counter() - start) / ROUNDS

    yield Row(f"{label}: AsyncTutor.record, own sequencing", asyncio.run(awaited()), "µs")


def batches(label, url):
    tutor = gk.Tutor(COURSE, store=SqlStore(url, prefix="batch_"))
    tutor.learners()
    for learners, each in ((100, EACH), (1000, EACH), (10_000, 5), (1, 50_000)):
        answers = history(names(f"{learners}x{each}", learners), each)
        rate = len(answers) / seconds(lambda: tutor.record_many(answers), 1)  # noqa: B023
        yield Row(f"{label}: record_many, {learners:,} × {each:,}", rate, "events/s")

    pupils = names(f"1000x{EACH}", 1000)
    export = "".join(map(tutor.export_events, pupils[:300]))
    other = gk.Tutor(COURSE, store=SqlStore(url, prefix="imported_"))
    other.learners()
    rate = 300 * EACH / seconds(lambda: other.import_events(export), 1)
    yield Row(f"{label}: import_events, 300 × {EACH}", rate, "events/s")

    more = history(pupils, EACH + 20)[-20 * len(pupils) :]
    rate = len(more) / seconds(lambda: tutor.record_many(more), 1)
    yield Row(f"{label}: record_many, 1,000 × 20 after {EACH}", rate, "events/s")

    cold = gk.Tutor(COURSE, store=SqlStore(url, prefix="batch_", cache_size=0))
    leaving = iter(pupils)
    calls = {
        "class_view, 100 learners": lambda: cold.class_view(pupils[:100]),
        "class_view, 1,000 learners": lambda: cold.class_view(pupils),
        "class_view, 1,000 learners in cache": lambda: tutor.class_view(pupils),
        "preview, 100 learners": lambda: cold.preview(COURSE, learners=pupils[:100]),
        "learners, 11,101": tutor.learners,
        f"export_events, {EACH + 20} events": lambda: tutor.export_events(pupils[0]),
        f"erase, {EACH + 20} events": lambda: tutor.erase(next(leaving)),
    }
    for name, call in calls.items():
        yield Row(f"{label}: {name}", seconds(call, 3) * 1e3, "ms")


def grow(engine, prefix, learners):
    """Copy the one stored learner under new names, in SQL: far quicker than recording."""
    numbers = (
        "WITH RECURSIVE copies(n) AS "
        f"(SELECT 0 UNION ALL SELECT n + 1 FROM copies WHERE n < {learners - 1}) "
    )
    with engine.begin() as connection:
        for name in ("learners", "events", "snapshots", "enrolments", "builds", "concept_rows"):
            table = sa.Table(prefix + name, sa.MetaData(), autoload_with=connection)
            rest = "".join(f', "{column.name}"' for column in list(table.c)[1:])
            rest = rest.replace('"timeline"', "replace(timeline, 'original', 'copy-' || n)")
            connection.exec_driver_sql(
                f"{numbers} INSERT INTO {table.name} SELECT 'copy-' || n{rest} "
                f"FROM copies CROSS JOIN (SELECT * FROM {table.name} LIMIT {EACH}) AS one"
            )
    with engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        in_sqlite = engine.name == "sqlite"
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)" if in_sqlite else "CHECKPOINT")


def at_scale(label, url, engine):
    """Each call is for a learner that this worker has not seen, anywhere in the table."""
    calls = {}
    for prefix, learners in (("small_", ROUNDS + 20), ("large_", LARGE // EACH)):
        tutor = gk.Tutor(COURSE, store=SqlStore(url, prefix=prefix))
        tutor.record_many(history(["original"], EACH))
        grow(engine, prefix, learners)
        chosen = Random(0).sample(names("copy", learners), ROUNDS + 20)
        calls[prefix, "next"], calls[prefix, "record"] = loop(tutor, chosen)
    times = side_by_side(calls)
    for call in ("next", "record"):
        name, few = f"{label}: {call}, {LARGE:,} stored", f"{(ROUNDS + 20) * EACH:,} stored"
        yield Row(name, times["large_", call], "µs", "as with few", few, times["small_", call])


def on(label, url):
    engine = postgres.engine_for(url)
    yield from live(label, url, engine)
    yield from batches(label, url)
    yield from at_scale(label, url, engine)
    engine.dispose()


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from on("SQLite", f"sqlite:///{folder}/bench.db")
    if postgres.programs():
        with postgres.Cluster() as cluster:
            yield from on("PostgreSQL", cluster.url)
