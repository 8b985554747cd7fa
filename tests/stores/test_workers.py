"""Workers that share nothing but the database."""

import gc
import os
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.practice.fold import Fold
from graspkit.practice.timeline import Timeline
from graspkit.stores.sql import loader
from tests.benchmarks import stress
from tests.stores.builders import (
    COURSE,
    COURSE_TEXT,
    FORK,
    RIGHT,
    WRONG,
    attempts,
    contents,
    execute,
    fill,
    in_processes,
    statements,
    worker,
)
from tests.stores.postgres import engine_for, pgbouncer
from tests.support import START

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def with_threshold(threshold):
    return gk.parse_course(f"{COURSE_TEXT}policy: {{mastery: {{threshold: {threshold}}}}}")


@pytest.mark.slow
def test_first_use_by_many_at_once_with_the_same_event(url):
    def record(_):
        os._exit(worker(url).record("ada", event_id="one", **RIGHT).duplicate + 10)

    assert sorted(in_processes(8, record)) == [10] + [11] * 7
    assert attempts(worker(url)) == 1


def test_mastery_survives_a_kill_as_record_returns(url):
    def master(_):
        tutor = worker(url)
        while not any(t.to_state == "mastered" for t in tutor.record("ada", **RIGHT).transitions):
            pass
        os.kill(os.getpid(), signal.SIGKILL)

    assert in_processes(1, master) == [-signal.SIGKILL]
    assert worker(url).state("ada", "a").mastery_state == "mastered"


def test_a_tutor_in_use_can_be_forked(url):
    tutor = worker(url)
    tutor.record("ada", **RIGHT)
    assert in_processes(4, lambda _: [tutor.record("ada", **RIGHT) for _ in range(20)]) == [0] * 4
    assert attempts(tutor) == 81


def test_a_child_keeps_its_commits_when_the_parent_closes(sqlite_url):
    tutor, step = worker(sqlite_url), FORK.Barrier(2)
    tutor.record("ada", **RIGHT)

    def child():
        tutor.record("ada", **RIGHT)
        step.wait()
        step.wait()
        tutor.record("ada", **RIGHT)

    process = FORK.Process(target=child)
    process.start()
    step.wait()
    tutor.store.close()
    step.wait()
    process.join()
    assert attempts(worker(sqlite_url)) == 3


def test_more_threads_than_connections(url):
    tutor = worker(url)
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda n: tutor.record(f"l{n % 2}", event_id=str(n), **RIGHT), range(200)))
    assert [attempts(tutor, name) for name in ("l0", "l1")] == [100, 100]


@pytest.mark.slow
def test_stress_on_sqlite(sqlite_url):
    report = stress.run(sqlite_url, events=1200, processes=4, kills=5)
    assert report["kills"] and report["duplicates"]


@pytest.mark.slow
@pytest.mark.parametrize("reach", [nullcontext, pgbouncer], ids=["direct", "pooled"])
def test_stress_on_postgres_with_a_crash(cluster, reach):
    with reach(cluster.url) as url:
        report = stress.run(url, events=1200, processes=4, kills=5, cluster=cluster, crashes=1)
    assert report["kills"] and report["duplicates"] and report["crashes"] == 1


@pytest.mark.slow
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 2**32))
def test_any_worker_gives_what_one_in_memory_would(url, seed):
    rng, expected = Random(seed), gk.Tutor(COURSE, clock=lambda: START)
    workers = [worker(url), worker(url), worker(url, cache_size=0)]
    workers[0].erase("ada")
    for turn in range(12):
        batch = [
            {
                "learner": "ada",
                "event_id": f"{turn}-{number}",
                "opportunity": rng.choice((None, str(turn), str(turn // 3))),
                "at": START - timedelta(hours=20 - turn + rng.choice((0, 0, 0, 5))),
                **rng.choice((RIGHT, WRONG)),
            }
            for number in range(rng.choice((1, 1, 2, 30, 70)))
        ]
        assert rng.choice(workers).record_many(batch) == expected.record_many(batch)
        assert rng.choice(workers).progress("ada") == expected.progress("ada")


def test_an_erased_learner_who_returns_is_not_mistaken_for_the_old(url):
    first, second = worker(url), worker(url)
    fill(first, 70)
    assert first.state("ada", "a").mastery_state == "mastered"
    second.erase("ada")
    fill(second, 71, answer=WRONG)
    assert first.state("ada", "a") == second.state("ada", "a")
    assert first.state("ada", "a").mastery_state == "in_progress"


def test_a_long_log_is_not_folded_again(url, monkeypatch):
    tutor = worker(url)
    fill(tutor, 1000)
    for _ in range(80):
        tutor.record("ada", **RIGHT)
    folded, apply = [], Fold.apply
    monkeypatch.setattr(Fold, "apply", lambda *given: folded.append(1) or apply(*given))
    assert (attempts(tutor), len(folded)) == (1080, 0)
    assert attempts(worker(url)) == 1080
    assert len(folded) < 48  # those in the snapshot, and those since it was saved


def test_snapshots_are_only_a_cache_and_old_ones_go(engine):
    for threshold in (0.8, 0.85, 0.9, 0.95, 0.99):
        fill(worker(engine, with_threshold(threshold)), 70)
    assert execute(engine, "SELECT number FROM graspkit_snapshots ORDER BY 1") == [
        (210,),
        (280,),
        (350,),
    ]
    before = worker(engine, with_threshold(0.99)).progress("ada")
    execute(engine, "DELETE FROM graspkit_snapshots")
    assert worker(engine, with_threshold(0.99)).progress("ada") == before


def test_a_snapshot_is_not_served_to_another_version_of_the_course(url):
    old, new = worker(url), worker(url, with_threshold(0.99999))
    fill(old, 70, answer=WRONG)
    fill(old, 4)
    assert worker(url).state("ada", "a").mastery_state == "mastered"
    assert new.state("ada", "a").mastery_state == "in_progress"


def test_reads_and_duplicates_write_nothing(engine):
    tutor = worker(engine)
    fill(tutor, 70)
    tutor.record("ada", event_id="one", **RIGHT)
    before = contents(engine)
    changed = worker(engine, with_threshold(0.9))
    changed.next("ada")
    changed.next("stranger")
    tutor.preview(changed.course)
    assert changed.record("ada", event_id="one", **RIGHT).duplicate
    assert contents(engine) == before


def test_a_class_takes_a_few_queries_whatever_its_size(engine):
    sizes = {f"l{number}": (1, 70, 3)[number % 3] for number in range(150)}
    tutor = worker(engine)
    tutor.record_many({"learner": n, **RIGHT} for n, size in sizes.items() for _ in range(size))
    fresh = worker(engine)
    fresh.next("l0")
    seen = statements(engine)
    view = fresh.class_view()
    assert {name: row["a"].total_attempts for name, row in view.learners.items()} == sizes
    assert len(seen) <= 7


def test_ids_named_beforehand_are_found_in_one_query(engine):
    tutor, names = worker(engine), [f"l{number}" for number in range(5)]
    tutor.record_many({"learner": n, "event_id": f'{n} "é"', **RIGHT} for n in names)
    pairs = [(a, f'{b} "é"') for a in names for b in names]
    seen = statements(engine)
    with tutor.store.write_many(names, Fold(COURSE), pairs) as journals:
        seen.clear()
        found = [journals[learner].find(name) for learner, name in pairs]
        assert seen == []
    assert list(filter(None, found)) == list(tutor.store.scan())


def test_late_events_after_an_erasure_elsewhere_replay_the_new_log(url):
    first, second = worker(url), worker(url)
    late = {**RIGHT, "at": START - timedelta(days=1)}
    fill(first, 300)
    first.record("ada", **late)
    second.record("ada", **RIGHT)
    first.record("ada", **late)
    assert attempts(first) == 303
    second.erase("ada")
    fill(second, 310, answer=WRONG)
    first.record("ada", **late)
    assert (attempts(first), first.state("ada", "a").mastery_state) == (311, "in_progress")


@pytest.mark.parametrize("size", [1, 10, 100])  # each is sent to PostgreSQL in another way
def test_a_batch_of_any_size_keeps_its_text(url, size):
    odd, tutor = "\\N\t\\.\n\r'\"%s é", worker(url)
    names = [f"{number:03}{odd}" for number in range(size)]
    answer = {**RIGHT, "opportunity": odd, "meta": {odd: odd}}
    sent = tutor.record_many({"learner": name, **answer} for name in names for _ in range(2))
    stored = [(e.learner, e.opportunity, e.meta) for e in worker(url).store.scan()]
    assert stored == [(name, odd, {odd: odd}) for name in names for _ in range(2)]
    assert tutor.transitions().transitions == sent.transitions


def test_each_try_at_one_task_takes_the_same_work(sqlite_url, monkeypatch):
    tutor, folded, apply = worker(sqlite_url), [], Fold.apply
    answer = {"task": tutor.next("ada").id, "correct": False, "assistance": "none"}
    monkeypatch.setattr(Fold, "apply", lambda *given: folded.append(1) or apply(*given))
    fill(tutor, 2000, answer=answer)
    tutor.record("ada", **answer)
    assert (attempts(tutor), len(folded)) == (1, 2001)


def test_an_engine_that_streams_its_results(postgres_url):
    engine = engine_for(postgres_url, execution_options={"stream_results": True})
    fill(worker(engine), 3)
    assert attempts(worker(engine)) == 3
    engine.dispose()


@pytest.mark.parametrize("call", ["record", "record_many", "cold"])
def test_a_replay_holds_no_lock_and_a_write_made_meanwhile_is_kept(url, monkeypatch, call):
    tutor, other, replay = worker(url), worker(url, timeout=1), Timeline.replay
    fill(other, 300)
    late = {"learner": "ada", **WRONG, "at": START - timedelta(days=2)}

    def interrupted(*given):
        monkeypatch.undo()
        other.record("ada", **RIGHT)
        return replay(*given)

    monkeypatch.setattr(Timeline, "replay", interrupted)
    if call == "record_many":
        assert tutor.record_many([late, {**late, "learner": "bob"}]).recorded == 2
    elif call == "record":
        tutor.record(**late)
    else:
        worker(url, with_threshold(0.9)).record("ada", **WRONG)
    assert [attempts(one) for one in (tutor, other, worker(url))] == [302] * 3


@pytest.mark.slow
def test_the_cache_is_bounded_in_bytes(sqlite_url, monkeypatch):
    tutor = worker(sqlite_url)
    names = [f"l{number}" for number in range(150)]
    tutor.record_many({"learner": name, **RIGHT} for name in names for _ in range(12))

    def bytes_kept():
        fresh = worker(sqlite_url)
        fresh.state("nobody", "a")
        tracemalloc.start()
        fresh.class_view(names)
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return kept

    unbounded = bytes_kept()
    monkeypatch.setattr(loader, "CACHE_BYTES", unbounded // 4)
    assert bytes_kept() < unbounded / 3
