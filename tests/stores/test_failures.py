"""A database that fails gives a typed error and no partial write, and works again afterwards."""

import sys
import traceback
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
import sqlalchemy as sa

import graspkit as gk
from graspkit.stores import SqlStore
from graspkit.stores.failures import (
    StoreFullError,
    StoreLockedError,
    StoreReadOnlyError,
    StoreUnreachableError,
    StoreVersionError,
)
from tests.stores.builders import (
    COURSE,
    RIGHT,
    attempts,
    contents,
    execute,
    fill,
    read_only,
    worker,
)
from tests.stores.postgres import engine_for, free_port


def test_a_learner_locked_by_another_transaction(url, engine):
    tutor = worker(url, timeout=0.2)
    tutor.record("ada", **RIGHT)
    with engine.connect() as connection:
        tutor.within(connection).record("ada", **RIGHT)
        with pytest.raises(StoreLockedError, match="locked"):
            tutor.record("ada", **RIGHT)
        assert attempts(tutor) == 1  # readers do not wait
    tutor.record("ada", **RIGHT)
    assert attempts(tutor) == 2


@pytest.mark.slow
def test_postgres_locks_one_learner_and_waits_no_longer_on_a_vendors_engine(postgres_url):
    engine = engine_for(postgres_url, poolclass=sa.NullPool)
    tutor = worker(engine, timeout=0.2)
    tutor.next("ada")
    with engine.connect() as connection:
        tutor.within(connection).record("ada", **RIGHT)
        tutor.record("bob", **RIGHT)
        with pytest.raises(StoreLockedError):
            tutor.record("ada", **RIGHT)
    with engine.connect() as connection:
        connection.exec_driver_sql("LOCK TABLE graspkit_events")
        with pytest.raises(StoreLockedError):
            worker(postgres_url, timeout=0.2).next("ada")
    assert tutor.learners() == ("bob",)


def test_sqlite_is_full(sqlite_url):
    engine = engine_for(sqlite_url, poolclass=sa.StaticPool)
    tutor = worker(engine)
    tutor.record("ada", **RIGHT)
    before = contents(engine)
    execute(engine, "PRAGMA max_page_count = 1")  # as many as it has now
    with pytest.raises(StoreFullError, match="is full"):
        fill(tutor, 500)
    assert (contents(engine), attempts(tutor)) == (before, 1)
    execute(engine, "PRAGMA max_page_count = 10000")
    fill(tutor, 500)
    assert attempts(tutor) == 501


@pytest.mark.slow
@pytest.mark.parametrize(("table", "size"), [("events", 1), ("events", 99), ("snapshots", 99)])
def test_postgres_is_full(postgres_url, table, size):
    """A trigger raises the server's error for a full disk, early or late in the write."""
    engine, tutor = engine_for(postgres_url, poolclass=sa.NullPool), worker(postgres_url)
    tutor.record("ada", **RIGHT)
    before = contents(engine)
    execute(
        engine,
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
        f"CREATE TRIGGER fail AFTER INSERT ON graspkit_{table} EXECUTE FUNCTION fail()",
    )
    with pytest.raises(StoreFullError):
        fill(tutor, size)
    assert (contents(engine), attempts(tutor)) == (before, 1)


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_a_read_only_database_can_still_be_read(url, engine):
    fill(worker(engine), 70)
    tutor = worker(read_only(url))
    for write in (lambda: tutor.record("ada", **RIGHT), lambda: tutor.erase("ada")):
        with pytest.raises(StoreReadOnlyError, match="read-only"):
            write()
    assert attempts(tutor) == 70


def test_a_folder_that_is_not_there(tmp_path):
    with pytest.raises(StoreUnreachableError, match=r"absent/tutor\.db cannot be reached"):
        worker(f"sqlite:///{tmp_path}/absent/tutor.db").next("ada")


def test_a_file_that_is_no_database_is_left_alone(tmp_path, sqlite_url):
    (tmp_path / "tutor.db").write_text("notes " * 100)
    with pytest.raises(gk.StoreError, match="not a database"):
        worker(sqlite_url).record("ada", **RIGHT)
    assert (tmp_path / "tutor.db").read_text() == "notes " * 100


@pytest.mark.slow
def test_a_server_that_goes_down_and_comes_back(cluster):
    tutor, idle = worker(cluster.url), worker(cluster.url)
    tutor.record("ada", **RIGHT)
    idle.next("ada")
    cluster.crash()
    for call in (lambda: tutor.record("ada", **RIGHT), lambda: tutor.next("ada")):
        with pytest.raises(StoreUnreachableError):
            call()
    cluster.start()
    tutor.record("ada", **RIGHT)
    idle.record("ada", **RIGHT)  # its pooled connection died unnoticed
    assert attempts(tutor) == 3


@pytest.mark.parametrize(
    ("template", "error"),
    [
        ("postgresql://app:{secret}@127.0.0.1:{port}/db", StoreUnreachableError),
        ("postgres://127.0.0.1:{port}/db?user=app&password={secret}", StoreUnreachableError),
        ("postgresql://app:x@{secret}@127.0.0.1:{port}/db", gk.InputError),
        ("postgresql://app:{secret}/db", gk.InputError),
        ("postgresql:/app:{secret}@127.0.0.1/db", gk.InputError),
        ("sqlite://app:{secret}@tutor.db", gk.InputError),
    ],
)
def test_no_error_shows_a_password(template, error):
    secret = "hunter" + "2"
    with pytest.raises(error) as raised:
        worker(template.format(secret=secret, port=free_port())).next("ada")
    assert secret not in "".join(traceback.format_exception(raised.value))


def test_a_newer_schema_is_refused(engine):
    fill(worker(engine), 1)
    execute(engine, "UPDATE graspkit_schema_version SET version = 99")
    before = contents(engine)
    with pytest.raises(StoreVersionError, match=r"version 99.*Upgrade graspkit"):
        worker(engine).record("ada", **RIGHT)
    assert contents(engine) == before


def test_a_newer_event_is_refused(engine):
    fill(worker(engine), 1)
    execute(engine, "UPDATE graspkit_events SET version = 99")
    with pytest.raises(StoreVersionError, match="format version 99"):
        worker(engine).next("ada")


def test_a_table_of_the_vendors_is_not_taken_over(engine):
    execute(engine, "CREATE TABLE events (id integer)")
    with pytest.raises(gk.StoreError, match="already exists"):
        worker(engine, prefix="").next("ada")
    assert contents(engine) == {"events": []}


@pytest.mark.parametrize(
    ("store", "says"),
    [
        ("tutor.db", "sqlite:///tutor.db"),
        ("", "not a database URL"),
        (3, "got int"),
        ("sqlite://tutor.db", "three slashes"),
        ("mysql://127.0.0.1/db", "not on 'mysql'"),
        ("sqlite+aiosqlite:///tutor.db", "cannot use the driver"),
        ("postgresql+pg8000://127.0.0.1/db", "cannot use the driver"),
        ("postgresql+misspelt://127.0.0.1/db", "cannot use the driver"),
    ],
)
def test_a_bad_address(store, says):
    with pytest.raises(gk.InputError, match=says):
        gk.Tutor(COURSE, store=store)


@pytest.mark.parametrize(
    "option",
    [
        {"prefix": "a; drop"},
        {"prefix": "p" * 41},
        {"schema": "tenant"},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"cache_size": -1},
    ],
)
def test_a_bad_option(option):
    with pytest.raises(gk.InputError, match=next(iter(option))):
        SqlStore("sqlite://", **option)


@pytest.mark.parametrize("text", ['{"cut', "[]", "[1,2,3,4,5,6]"])
def test_a_damaged_snapshot_is_rebuilt_from_the_log(engine, text):
    fill(worker(engine), 70)
    execute(engine, f"UPDATE graspkit_snapshots SET timeline = '{text}'")
    fill(worker(engine), 1)
    assert attempts(worker(engine)) == 71
    assert execute(engine, "SELECT number FROM graspkit_snapshots") == [(71,)]


def test_a_snapshot_under_a_new_name_never_writes_for_the_old(engine):
    fill(worker(engine), 70)
    for table in ("events", "snapshots", "learners"):
        execute(engine, f"UPDATE graspkit_{table} SET learner = 'pupil-1'")
    worker(engine).record("pupil-1", **RIGHT)
    assert (attempts(worker(engine), "pupil-1"), attempts(worker(engine))) == (71, 0)


@pytest.mark.parametrize("damage", ["assistance = 'x'", "concepts = '['", f"at_us = {2**62}"])
def test_a_damaged_event_is_named(engine, damage):
    worker(engine).record("ada", event_id="one", **RIGHT)
    execute(engine, f"UPDATE graspkit_events SET {damage}")
    with pytest.raises(gk.StoreError, match="'one' of 'ada' is damaged"):
        attempts(worker(engine))
    assert worker(engine).erase("ada") == 1


def test_damaged_text_in_sqlite_is_not_worth_trying_again(sqlite_url):
    engine = engine_for(sqlite_url, poolclass=sa.NullPool)
    fill(worker(engine), 1)
    execute(engine, "UPDATE graspkit_events SET course = CAST(x'ff' AS TEXT)")
    with pytest.raises(gk.StoreError, match="decode") as caught:
        attempts(worker(engine))
    assert type(caught.value) is gk.StoreError


def test_a_missing_driver_that_no_extra_brings(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg2", None)
    with pytest.raises(gk.InputError, match="Leave it out of the URL"):
        worker("postgresql+psycopg2:///tutor")


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["psycopg2", "pg8000"])
def test_a_lock_timeout_through_another_driver(pgbouncer_url, driver):
    address = sa.make_url(pgbouncer_url).set(drivername=f"postgresql+{driver}")
    engine = engine_for(address, poolclass=sa.NullPool)
    tutor = worker(engine, timeout=0.2)
    fill(tutor, 70)
    with engine.connect() as connection:
        tutor.within(connection).record("ada", opportunity="one", **RIGHT)
        with pytest.raises(StoreLockedError):
            tutor.record("ada", **RIGHT)
    assert attempts(worker(engine)) == 70


@pytest.mark.slow
@pytest.mark.parametrize("locked", [["ada"] * 8, [f"l{number}" for number in range(8)]])
def test_writes_that_wait_for_locks_leave_connections_for_others(postgres_url, locked):
    tutor, engine = worker(postgres_url), engine_for(postgres_url, poolclass=sa.NullPool)
    tutor.next("bob")
    with ThreadPoolExecutor(8) as pool, engine.connect() as connection:
        tutor.within(connection).record_many({"learner": name, **RIGHT} for name in locked)
        writes = [pool.submit(tutor.record, name, **RIGHT) for name in locked]
        assert not wait(writes, timeout=0.3).done
        tutor.next("bob")
        if len(set(locked)) == 1:
            tutor.record("bob", **RIGHT)
        assert not any(write.done() for write in writes)
        connection.commit()
    assert attempts(tutor, locked[0]) == 2 * locked.count(locked[0])


def test_erase_tells_the_truth_when_the_disk_fills_after_the_deletion(sqlite_url):
    def full(connection, cursor, statement, *_):
        if statement == "VACUUM":
            cursor.execute("PRAGMA max_page_count = 1")
            cursor.execute("CREATE TABLE filler AS SELECT zeroblob(10000000)")

    tutor = worker(sqlite_url)
    fill(tutor, 3)
    sa.event.listen(sa.Engine, "before_cursor_execute", full)
    try:
        with pytest.raises(StoreFullError, match="rows are deleted") as raised:
            tutor.erase("ada")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", full)
    assert "Nothing was stored" not in str(raised.value)
    assert attempts(tutor) == 0


@pytest.mark.parametrize("size", [1, 99])
def test_a_connection_that_breaks_during_a_write(postgres_url, size):
    engine, tutor = engine_for(postgres_url, poolclass=sa.NullPool), worker(postgres_url)
    tutor.record("ada", **RIGHT)
    execute(
        engine,
        "CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END';"
        "CREATE TRIGGER hang_up AFTER INSERT ON graspkit_events EXECUTE FUNCTION hang_up()",
    )
    with pytest.raises(StoreUnreachableError):
        fill(tutor, size)
    assert attempts(tutor) == 1
