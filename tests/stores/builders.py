"""What the stores' tests share."""

import sqlalchemy as sa

import graspkit as gk
from graspkit.stores import SqlStore
from tests.support import START

COURSE_TEXT = "course: {id: c}\nconcepts: [{id: a}, {id: b, prerequisites: [a]}]\n"
COURSE = gk.parse_course(COURSE_TEXT)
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
