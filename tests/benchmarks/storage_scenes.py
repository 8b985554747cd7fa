"""What `bench_releases` times. It runs under any release, so it uses only calls that they share.

python storage_scenes.py SCENE URL LEARNERS    (prints its figures as JSON)
"""

import json
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from statistics import median

import sqlalchemy as sa

import graspkit as gk

START = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
NOW = START + timedelta(days=200)
ORIGINALS, EACH = 100, 50


def make_tutor(url, concepts=200, problems=1000, learn=0.2):
    asked = {"type": "multiple_choice", "question": "?", "options": list("abcd"), "correct": 0}
    listed = []
    for concept in range(concepts):
        # Those that are answered cannot be guessed, so that every release finds the same claims.
        numbers = range(concept, problems, concepts)
        own = [{"id": f"p{n}", **(asked if n >= 5 * concepts else {})} for n in numbers]
        listed.append({"id": f"c{concept}", "knowledgePoints": [{"id": "k", "problems": own}]})
    course = {"course": {"id": "c"}, "policy": {"bkt": {"pT": learn}}, "concepts": listed}
    return gk.Tutor(gk.parse_course(json.dumps(course)), store=url, clock=lambda: NOW)


def answers(learner, count, concepts=200, days=150):
    """A learner works on a concept until three answers in a row are right, or twelve are given."""
    rng = Random(learner)
    skill, concept, tries = rng.uniform(0.4, 0.95), rng.randrange(concepts), []
    for number in range(count):
        tries.append(rng.random() < skill)
        yield {
            "learner": learner,
            "event_id": f"{rng.getrandbits(64):x}",
            "concept": f"c{concept}",
            "problem": f"p{concept + concepts * rng.randrange(5)}",
            "correct": tries[-1],
            "assistance": "none",
            "at": NOW - timedelta(days=days * (1 - number / count)),
        }
        if tries[-3:] == [True] * 3 or len(tries) == 12:
            concept, tries = (concept + 1) % concepts, []


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def multiply(url, factor, first_event=0):
    """Copy every stored learner under new names, in SQL, which is far quicker than recording."""
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    copies = f"""WITH RECURSIVE copies(n) AS (
        SELECT 1 UNION SELECT n + 1 FROM copies WHERE n + 1 < {factor})"""
    with engine.connect() as connection:
        tables = sa.inspect(connection)
        for table in tables.get_table_names():
            columns = [column["name"] for column in tables.get_columns(table)]
            if columns[0] == "learner":
                rest = "".join(f', "{name}"' for name in columns[1:]).replace(
                    '"timeline"', "replace(timeline, '\"' || learner, '\"' || n || '/' || learner)"
                )
                where = f"WHERE number >= {first_event}" if table == "graspkit_events" else ""
                connection.exec_driver_sql(
                    f"{copies} INSERT INTO {table} SELECT n || '/' || learner{rest} "
                    f"FROM copies CROSS JOIN {table} {where}"
                )
        connection.exec_driver_sql("ANALYZE" if engine.name == "sqlite" else "VACUUM ANALYZE")


def edits(url, learners):
    if not hasattr(gk.Tutor, "stuck"):
        return {}
    make_tutor(url).record_many(one for n in range(ORIGINALS) for one in answers(f"l{n}", EACH))
    multiply(url, learners // ORIGINALS)
    edited = make_tutor(url, problems=1100)
    edited.next("l0")
    first = timed(lambda: list(edited.stuck()))
    return {
        "first_stuck": 1e3 * first,
        "next_stuck": 1e3 * median(timed(lambda: list(edited.stuck())) for _ in range(3)),
        "due": 1e3 * median(timed(lambda: list(edited.due())) for _ in range(3)),
        "rebuild": learners * EACH / timed(make_tutor(url, problems=1100, learn=0.15).rebuild),
    }


def late(url, _):
    """Each event is its learner's first late one. The worker has the learner in its cache."""
    tutor, names = make_tutor(url), ["ada", "bob", "cy"]
    tutor.record_many(one for name in names for one in answers(name, 10_000, days=100))
    answer = {"concept": "c0", "correct": True, "assistance": "none", "at": NOW - timedelta(days=1)}
    times = [timed(lambda name=name: tutor.record(name, **answer)) for name in names]
    return {"late": 1e3 * median(times)}


def batch(url, _):
    tutor = make_tutor(url)
    tutor.record_many(answers("warm", 10))
    rows = [one for number in range(300) for one in answers(f"l{number}", 100)]
    rows.sort(key=lambda row: row["at"])
    return {"record_many": len(rows) / timed(lambda: tutor.record_many(rows))}


def cache(url, _):
    """2,000 learners of 2,459 events. Only snapshots and the logs' ends are copied."""
    shape = {"concepts": 600, "problems": 3000}
    make_tutor(url, **shape).record_many(
        one for number in range(4) for one in answers(f"long{number}", 2459, 600)
    )
    multiply(url, 501, first_event=2400)
    tutor = make_tutor(url, **shape)
    for number in range(2000):
        assert tutor.state(f"{number // 4 + 1}/long{number % 4}", "c0")
    return {
        "cache": int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    }


if __name__ == "__main__":
    scene, url, learners = sys.argv[1:]
    print(json.dumps(globals()[scene](url, int(learners))))
