"""What the stores' tests share."""

import multiprocessing
import shutil
from contextlib import closing
from pathlib import Path

import attrs
import sqlalchemy as sa

import graspkit as gk
from graspkit.stores import SqlStore
from tests.stores.postgres import engine_for
from tests.support import START

FORK = multiprocessing.get_context("fork")
COURSE_TEXT = "course: {id: c}\nconcepts: [{id: a}, {id: b, prerequisites: [a]}]\n"
COURSE = gk.parse_course(COURSE_TEXT)
KEPT = Path(__file__).parent / "kept"
KEPT_COURSE = gk.load_course(KEPT / "version-1" / "course.yaml")
RIGHT = {"concept": "a", "correct": True, "assistance": "none"}
WRONG = {**RIGHT, "correct": False}


def worker(database, course=COURSE, on_transition=None, **options):
    """A tutor with a store, and so a cache, of its own."""
    store = SqlStore(database, **options)
    return gk.Tutor(course, store=store, clock=lambda: START, on_transition=on_transition)


def fill(tutor, count, learner="ada", answer=RIGHT):
    return tutor.record_many([{"learner": learner, **answer}] * count)


def attempts(tutor, learner="ada"):
    return tutor.state(learner, "a").total_attempts


def execute(engine, sql):
    with engine.begin() as connection:
        result = connection.execute(sa.text(sql))
        return result.all() if result.returns_rows else None


def contents(engine):
    """Every row of every table, as text."""
    names = sa.inspect(engine).get_table_names()
    return {name: sorted(map(repr, execute(engine, f"SELECT * FROM {name}"))) for name in names}


def statements(engine):
    """A list that grows by each statement the engine runs from now on."""
    seen = []
    sa.event.listen(engine, "before_cursor_execute", lambda *call: seen.append(call[2]))
    return seen


def in_processes(count, work):
    """Run `work(number)` in forked processes that start together. Returns their exit codes."""
    barrier = FORK.Barrier(count)

    def run(number):
        barrier.wait()
        work(number)

    processes = [FORK.Process(target=run, args=(number,)) for number in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def read_only(url):
    address = sa.make_url(url)
    if address.drivername == "sqlite":
        return f"sqlite:///file:{address.database}?mode=ro&uri=true"
    options = f"{address.query['options']} -cdefault_transaction_read_only=on"
    return address.update_query_dict({"options": options})


def flagged(tutor, learners, before):
    """The rows of `due`, and those of `stuck` that a class view can show, without their reasons."""
    spinning = [row for row in tutor.stuck(learners) if row.reason == "wheel_spinning"]
    return [
        [attrs.evolve(row, reason=None) for row in rows]
        for rows in (tutor.due(learners, before=before), spinning)
    ]


def rows_in_view(view):
    """What they should give, by a class view."""
    cells = [
        (name, view.learners[name][c])
        for name in sorted(view.learners)
        for c in sorted(view.concepts)
    ]
    due = [
        (name, cell) for name, cell in cells if cell.review_due_at and cell.review_due_at <= view.at
    ]
    stuck = [(name, cell) for name, cell in cells if cell.wheel_spinning]
    return [
        [
            gk.ConceptRow(name, c.concept, c.review_due_at, c.p_learned, c.total_attempts)
            for name, c in some
        ]
        for some in (due, stuck)
    ]


def load_kept(url, version):
    """Fill an empty database with what a release wrote."""
    folder, address = KEPT / f"version-{version}", sa.make_url(url)
    if address.drivername == "sqlite":
        shutil.copy(folder / "database.sqlite", address.database)
        return
    with closing(engine_for(url, poolclass=sa.NullPool).raw_connection()) as connection:
        connection.cursor().execute((folder / "postgres.sql").read_text(encoding="utf-8"))
        connection.commit()
