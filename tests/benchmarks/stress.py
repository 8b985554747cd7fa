"""Many workers record at once while they are killed and PostgreSQL is crashed. Nothing may be lost.

    python -m tests.benchmarks.stress sqlite
    python -m tests.benchmarks.stress postgres    (starts a cluster of its own)
    python -m tests.benchmarks.stress pgbouncer   (the same, behind PgBouncer)

A tenth of the events are late, and a tenth are sent by two workers. A killed worker's successor
starts at its first unacknowledged event, so an acknowledged event that was lost stays lost.
Meanwhile a reader follows the feed.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, suppress
from datetime import timedelta
from multiprocessing.connection import wait
from operator import attrgetter
from random import Random

import attrs
import sqlalchemy as sa

import graspkit as gk
from graspkit.stores.failures import StoreLockedError, StoreUnreachableError
from tests.stores.builders import execute, flagged, rows_in_view
from tests.stores.postgres import Cluster, engine_for, pgbouncer
from tests.support import EXAMPLES, START

COURSE = EXAMPLES / "courses" / "equations.yaml"
END = START + timedelta(days=30)
PATIENCE = 120  # seconds without any acknowledgement


def make_tutor(store=None):
    return gk.Tutor(gk.load_course(COURSE), store=store, clock=lambda: END, secret="stress")


def make_answers(count, rng):
    """A quarter go to two learners, whom all workers fight over. The rest are spread thin."""
    concepts = list(gk.load_course(COURSE).concepts)
    answers = []
    for number in range(count):
        shared = rng.random() < 0.25
        seconds_late = rng.randrange(1, count) if rng.random() < 0.1 else 0
        answers.append(
            {
                "learner": f"busy-{number % 2}" if shared else f"own-{rng.randrange(count // 100)}",
                "event_id": str(number),
                "concept": rng.choice(concepts),
                "opportunity": rng.choice((None, str(number // 200))),
                "correct": rng.random() < 0.7,
                "assistance": rng.choice(("none", "none", "none", "hint")),
                # No two share a time, so the right state does not depend on who arrived first.
                "at": START + timedelta(seconds=number - seconds_late, microseconds=number),
            }
        )
    return answers


def work(url, answers, pipe):
    tutor = make_tutor(url)
    for answer in answers:
        while True:
            try:
                pipe.send(tutor.record(**answer).duplicate)
                break
            except (StoreUnreachableError, StoreLockedError) as error:
                pipe.send(type(error).__name__)
                time.sleep(0.1)


class Worker:
    """One share of the answers, and whichever process is sending it."""

    def __init__(self, context, url, answers):
        self._context, self._url, self.answers = context, url, answers
        self.acknowledged = 0
        self.start()

    def start(self):
        self.pipe, theirs = self._context.Pipe(duplex=False)
        left = self.answers[self.acknowledged :]
        self.process = self._context.Process(target=work, args=(self._url, left, theirs))
        self.process.start()
        theirs.close()

    def stop(self):
        self.process.kill()
        self.process.join()


class Reader:
    """Follows the feed by its cursor."""

    def __init__(self, url):
        self.tutor, self.cursor, self.read = make_tutor(url), None, []

    def read_on(self):
        page = self.tutor.transitions(after=self.cursor)
        self.read += page.transitions
        self.cursor = page.cursor
        return page.transitions


def send_all(url, shares, kills, crashes, cluster, reader, rng):
    """Returns how often each event was acknowledged as new, and a tally of what happened."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["graspkit.tutor", "graspkit.stores.sql", __name__])
    total = sum(map(len, shares))
    kill_at = set(rng.sample(range(1, total * 9 // 10), kills))
    crash_at = {total * (number + 1) // (crashes + 1) for number in range(crashes)}
    workers = [Worker(context, url, share) for share in shares]
    as_new, tally, heard = Counter(), Counter(), time.monotonic()
    try:
        while workers:
            ready = wait([worker.pipe for worker in workers], timeout=PATIENCE)
            assert time.monotonic() - heard < PATIENCE, "the workers are stuck"
            for worker in [worker for worker in workers if worker.pipe in ready]:
                try:
                    message = worker.pipe.recv()
                except (EOFError, OSError):
                    worker.process.join()
                    assert worker.process.exitcode in (0, -9), "a worker failed"
                    if worker.acknowledged == len(worker.answers):
                        workers.remove(worker)
                    else:
                        tally["kills"] += 1
                        worker.start()
                    continue
                if isinstance(message, str):
                    tally[message] += 1
                    continue
                as_new[worker.answers[worker.acknowledged]["event_id"]] += not message
                worker.acknowledged += 1
                heard = time.monotonic()
                tally.update(acknowledged=1, duplicates=message)
                if tally["acknowledged"] % 10 == 0:
                    with suppress(StoreUnreachableError, StoreLockedError):
                        reader.read_on()
                if tally["acknowledged"] in kill_at:
                    rng.choice(workers).stop()
                if tally["acknowledged"] in crash_at:
                    cluster.crash()
                    cluster.start()
                    tally["crashes"] += 1
    finally:
        for worker in workers:
            worker.stop()
    return as_new, tally


def check_table(url, view):
    sql = "SELECT learner, concept, p_learned, total_attempts, basis FROM graspkit_concept_states"
    assert sorted(execute(engine_for(url, poolclass=sa.NullPool), sql)) == sorted(
        (learner, cell.concept, cell.p_learned, cell.total_attempts, cell.basis)
        for learner, cells in view.learners.items()
        for cell in cells.values()
        if cell.total_attempts
    ), "the table of states differs from a replay"


def sent(events):
    """Those that workers sent. The tutor adds one where a late miss breaks a claim it had made."""
    return [event for event in events if event.type != "earned"]


def check_feed(reader, answers):
    """Each learner's transitions are those that their answers cause, in the order they arrived."""
    while reader.read_on():
        pass
    as_arrived, by_id = make_tutor(), {answer["event_id"]: answer for answer in answers}
    results = [as_arrived.record(**by_id[event.id]) for event in sent(reader.tutor.store.scan())]
    caused = [change for result in results for change in result.transitions]
    assert sorted(reader.read, key=attrgetter("learner")) == caused, "the feed differs"


def run(url, *, events, processes, kills, cluster=None, crashes=0, seed=0):
    """Raises AssertionError if anything was lost or counted twice. Returns what happened."""
    rng = Random(seed)
    answers = make_answers(events, rng)
    shares = [[] for _ in range(processes)]
    for answer in answers:
        for share in rng.sample(shares, 2 if rng.random() < 0.1 else 1):
            share.append(answer)
    reader = Reader(url)
    as_new, tally = send_all(url, shares, kills, crashes, cluster, reader, rng)
    check_feed(reader, answers)
    assert max(as_new.values()) == 1, "an event was acknowledged as new twice"

    in_order = make_tutor()
    for answer in sorted(answers, key=lambda answer: answer["at"]):
        in_order.record(**answer)
    check_table(url, in_order.class_view())
    with reader.tutor as tutor:
        assert tutor.rebuild() == 0, "a write left a learner stale"
        assert sorted(e.id for e in sent(tutor.store.scan())) == sorted(
            a["event_id"] for a in answers
        )
        assert tutor.learners() == in_order.learners()
        for learner in in_order.learners():
            assert sent(tutor.events(learner)) == sent(in_order.events(learner)), learner
            found, expected = tutor.progress(learner), in_order.progress(learner)
            assert found.earned_share >= expected.earned_share, learner
            assert attrs.evolve(found, earned_share=expected.earned_share) == expected, learner
            assert tutor.next(learner) == in_order.next(learner), learner
        assert flagged(tutor, None, END) == rows_in_view(in_order.class_view())
    return {
        "events": events,
        "learners": len(in_order.learners()),
        "fed": len(reader.read),
        **tally,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=("sqlite", "postgres", "pgbouncer"))
    size = {"events": 20_000, "processes": 8, "kills": 40}
    database = parser.parse_args().database
    if database == "sqlite":
        with tempfile.TemporaryDirectory() as folder:
            print(run(f"sqlite:///{folder}/stress.db", **size))
    else:
        reach = pgbouncer if database == "pgbouncer" else nullcontext
        with Cluster() as cluster, reach(cluster.url) as url:
            print(run(url, cluster=cluster, crashes=3, **size))


if __name__ == "__main__":
    main()
