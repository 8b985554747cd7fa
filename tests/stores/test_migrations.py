"""An old database is upgraded once and wholly, and only by those who may."""

import os
import signal

import pytest
import sqlalchemy as sa

import graspkit as gk
from graspkit.cli import main
from graspkit.stores import SqlStore
from graspkit.stores.failures import StoreReadOnlyError, StoreVersionError
from tests.stores.builders import (
    KEPT,
    KEPT_COURSE,
    RIGHT,
    attempts,
    contents,
    execute,
    in_processes,
    load_kept,
    read_only,
    worker,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
EVENTS = 88


@pytest.fixture
def old(url):
    load_kept(url, 1)
    return url


def version(engine):
    return execute(engine, "SELECT version FROM graspkit_schema_version")


@pytest.mark.slow
def test_many_workers_start_at_once(old, engine):
    def record(number):
        worker(old, KEPT_COURSE).record("zoë", event_id=f"new-{number}", **RIGHT)

    assert in_processes(8, record) == [0] * 8
    assert (version(engine), attempts(worker(old, KEPT_COURSE), "zoë")) == ([(3,)], 3 + 8)
    assert len(execute(engine, "SELECT * FROM graspkit_signing_key")) == 1


def test_a_worker_killed_midway_leaves_the_database_as_it_was(old, engine):
    def die(connection, cursor, statement, *_):
        if "DELETE FROM graspkit_snapshots" in statement:
            os.kill(os.getpid(), signal.SIGKILL)

    def upgrade(_):
        sa.event.listen(sa.Engine, "after_cursor_execute", die)
        worker(old).record("ada", **RIGHT)

    before = contents(engine)
    engine.dispose()
    assert in_processes(1, upgrade) == [-signal.SIGKILL]
    assert contents(engine) == before
    assert attempts(worker(old, KEPT_COURSE), "zoë") == 3
    assert SqlStore(old).migrate() == 1
    assert version(engine) == [(3,)]


def test_an_upgrade_in_a_transaction_that_rolls_back_is_done_again(old, engine):
    tutor = worker(engine, KEPT_COURSE)
    with engine.connect() as connection:
        tutor.within(connection).record("zoë", **RIGHT)
    assert version(engine) == [(1,)]
    task = tutor.next("zoë")
    tutor.record("zoë", task=task.id, correct=True, assistance="none")
    assert worker(old, KEPT_COURSE).task("zoë", task.id).kind == task.kind


def test_a_worker_of_version_1_can_write_no_more(old, engine):
    SqlStore(old).migrate()
    for learner in ("ada", "newcomer"):
        with pytest.raises(sa.exc.IntegrityError):
            execute(
                engine,
                f"INSERT INTO graspkit_learners (learner) VALUES ('{learner}') "
                "ON CONFLICT (learner) DO UPDATE SET learner = '' WHERE 1 = 0",
            )


def test_an_upgrade_can_be_forbidden_and_run_beforehand(old, engine, capsys):
    tutor, before = worker(old, KEPT_COURSE, migrate=False), contents(engine)
    with pytest.raises(StoreVersionError, match=r"at version 1.*graspkit migrate"):
        tutor.record("ada", **RIGHT)
    assert main(["migrate", old, "--check"]) == 1
    assert main(["rebuild", str(KEPT / "version-1" / "course.yaml"), old]) == 1
    assert contents(engine) == before
    assert [main(["migrate", old]), main(["migrate", old, "--check"])] == [0, 0]
    assert main(["rebuild", str(KEPT / "version-1" / "course.yaml"), old]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Upgraded version 1 to version 3.",
        "The tables are at version 3, the latest.",
        "Rebuilt the states of 3 learners.",
    ]
    assert (tutor.rebuild(), attempts(tutor, "zoë")) == (0, 3)


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize("kept", [1, 2])
def test_a_read_alters_no_table(url, engine, kept):
    load_kept(url, kept)
    tutor, before = worker(url, KEPT_COURSE), contents(engine)

    def read():
        return (
            tutor.preview(KEPT_COURSE),
            tutor.class_view(),
            tutor.next("zoë"),
            list(tutor.due(before="2030-01-01T00:00Z")),
            list(tutor.stuck()),
            tutor.export_events("ada"),
        )

    as_it_is = read()
    assert contents(engine) == before
    feed = tutor.transitions()
    assert (version(engine), bool(feed.transitions)) == ([(kept,)], kept == 2)
    tutor.store.migrate()
    assert read() == as_it_is
    assert tutor.transitions().transitions[: len(feed.transitions)] == feed.transitions


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_an_upgrade_from_version_2_keeps_the_states_and_announces_no_claim_again(url, engine):
    load_kept(url, 2)
    sql = """SELECT learner, concept, mastery_state, p_learned, review_due_at, basis
        FROM graspkit_concept_states s JOIN graspkit_enrolments e USING (learner, course)
        WHERE s.fingerprint = substr(e.fingerprints, 1, 32) ORDER BY 1, 2"""
    tutor, before = worker(url, KEPT_COURSE), execute(engine, sql)
    cursor = tutor.transitions().cursor
    assert SqlStore(url).migrate() == 2
    assert execute(engine, sql) == before != []
    page = tutor.transitions(after=cursor)
    assert page.transitions == ()
    assert ("ada", "first", True) in [(e.learner, e.section, e.passed) for e in page.exam_results]
    with pytest.raises(sa.exc.IntegrityError):  # how a worker of version 2 begins a write
        execute(engine, "INSERT INTO graspkit_learners VALUES ('ada', 2) ON CONFLICT DO NOTHING")


def test_reading_a_log_alters_nothing(old, engine, tmp_path):
    from graspkit.analysis import read_log

    before, files = contents(engine), {path: path.read_bytes() for path in tmp_path.glob("*.db")}
    assert len(list(SqlStore(old).scan())) == EVENTS
    assert list(SqlStore(old, prefix="absent_").scan()) == []
    for source in (old, SqlStore(old), worker(old, KEPT_COURSE)):
        assert read_log(source).frame["learner"].n_unique() == 3
    assert contents(engine) == before
    assert all(path.read_bytes() == held for path, held in files.items())


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_a_read_only_copy_of_version_1_still_gives_states(old):
    tutor = worker(read_only(old), KEPT_COURSE)
    assert tutor.class_view().learners["zoë"]["a"].total_attempts == 3
    assert tutor.task("zoë", tutor.next("zoë").id).kind == "learn"
    with pytest.raises(StoreReadOnlyError):
        tutor.record("zoë", **RIGHT)


def test_an_upgrade_finds_those_whom_only_another_courses_events_name(old, engine):
    execute(
        engine, """UPDATE graspkit_events SET concepts = '["\\:other\\:x"]' WHERE learner = 'ada'"""
    )
    other = gk.parse_course(
        "{course: {id: other}, concepts: [{id: x}], policy: {remediation: {wheelSpinningAfter: 1}}}"
    )
    tutor = worker(old, other)
    due = tutor.state("ada", "x").review_due_at
    assert [(row.learner, row.concept) for row in tutor.due(["ada"], before=due)] == [("ada", "x")]
