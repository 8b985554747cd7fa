"""A reader that keeps its cursor gets every transition once."""

import os
import signal

import pytest
import sqlalchemy as sa

import graspkit as gk
from tests.stores.builders import RIGHT, fill, in_processes, worker
from tests.stores.postgres import engine_for

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def who(page):
    return [change.learner for change in page.transitions]


@pytest.fixture
def postgres_engine(postgres_url):
    return engine_for(postgres_url, poolclass=sa.NullPool)


def test_a_worker_that_dies_before_its_hook_loses_nothing(url):
    def record(_):
        fill(worker(url, on_transition=lambda _: os.kill(os.getpid(), signal.SIGKILL)), 3)

    assert in_processes(1, record) == [-signal.SIGKILL]
    (change,) = worker(url).transitions().transitions
    assert (change.learner, change.to_state, change.basis) == ("ada", "mastered", "unaided")


def test_a_roll_back_leaves_nothing_in_the_feed(engine):
    tutor = worker(engine)
    with engine.connect() as connection:
        tutor.within(connection).record("ada", **RIGHT)
    assert who(tutor.transitions()) == []


def test_writers_that_commit_out_of_order(postgres_engine):
    tutor = worker(postgres_engine)
    tutor.next("ada")
    with postgres_engine.begin() as slow:
        tutor.within(slow).record("ada", **RIGHT)
        tutor.record("bob", **RIGHT)
        first = tutor.transitions()
    second = tutor.transitions(after=first.cursor)
    assert (who(first), who(second)) == (["bob"], ["ada"])
    assert who(tutor.transitions()) == ["bob", "ada"]  # every reader sees one order


def test_a_cursor_from_a_transaction_that_rolled_back_passes_over_nothing(postgres_engine):
    tutor = worker(postgres_engine)
    tutor.next("ada")
    with postgres_engine.begin() as slow:
        tutor.within(slow).record("ada", **RIGHT)
        tutor.record("bob", **RIGHT)
        with postgres_engine.connect() as reader:
            cursor = tutor.within(reader).transitions().cursor
    assert "ada" in who(tutor.transitions(after=cursor))


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_a_transaction_that_cannot_see_new_rows_may_not_read_the_feed(postgres_engine, level):
    """It would number the rows that it sees after others that it does not, and pass over those."""
    tutor = worker(postgres_engine)
    tutor.record("ada", **RIGHT)
    with (
        postgres_engine.execution_options(isolation_level=level).connect() as reader,
        pytest.raises(gk.InputError, match="READ COMMITTED"),
    ):
        tutor.within(reader).transitions()


def test_a_trim_spares_what_commits_after_it(postgres_engine):
    tutor = worker(postgres_engine)
    tutor.next("ada")
    with postgres_engine.begin() as slow:
        tutor.within(slow).record("ada", **RIGHT)
        tutor.record("bob", **RIGHT)
        cursor = tutor.transitions().cursor
    assert tutor.trim_transitions(cursor) == 1
    assert who(tutor.transitions(after=cursor)) == ["ada"]


def test_a_cursor_outlives_the_rows_that_it_points_at(url):
    tutor, cursor = worker(url), None
    for learner in ("ada", "bob", "cy"):
        tutor.record(learner, **RIGHT)
        page = tutor.transitions(after=cursor)
        assert who(page) == [learner]
        cursor = page.cursor
        tutor.erase(learner) if learner == "ada" else tutor.trim_transitions(cursor)
        assert who(tutor.transitions()) == []


def test_a_restored_snapshot_is_no_news(url):
    elsewhere, tutor = gk.Tutor(worker(url).course), worker(url)
    elsewhere.record("ada", at="2020-01-01T00:00Z", **RIGHT)
    elsewhere.record("bob", at="2020-01-01T00:00Z", **RIGHT)
    tutor.restore(elsewhere.snapshot("ada"))
    tutor.import_events(elsewhere.export_events("bob"))
    assert who(tutor.transitions()) == ["bob"]


@pytest.mark.parametrize("given", [{"after": -1}, {"after": "x"}, {"after": 2**63}, {"limit": 0}])
def test_a_bad_cursor_or_limit(given):
    with pytest.raises(gk.InputError, match=next(iter(given))):
        worker("sqlite://").transitions(**given)
