"""Writes that join the vendor's transaction, and hooks that wait for its commit."""

import pytest
import sqlalchemy as sa
from sqlalchemy.orm import Session

import graspkit as gk
from graspkit.stores.failures import StoreLockedError
from tests.stores.builders import RIGHT, WRONG, attempts, execute, fill, worker
from tests.stores.postgres import engine_for

NOTE = sa.text("INSERT INTO notes VALUES (1)")


@pytest.fixture(params=["connection", "session"])
def connect(request, engine):
    execute(engine, "CREATE TABLE notes (id integer PRIMARY KEY)")
    return engine.connect if request.param == "connection" else lambda: Session(engine)


@pytest.mark.parametrize("first_use", [True, False])
@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_record_shares_the_fate_of_the_transaction(engine, connect, ending, first_use):
    heard = []
    tutor = worker(engine, on_transition=lambda _: heard.append(attempts(worker(engine))))
    if not first_use:
        tutor.next("ada")
    with connect() as connection:
        joined = tutor.within(connection)
        joined.record("ada", **RIGHT)
        connection.execute(NOTE)
        assert (attempts(joined), heard) == (1, [])
        getattr(connection, ending)()
    kept = int(ending == "commit")
    assert (attempts(tutor), len(execute(engine, "SELECT * FROM notes"))) == (kept, kept)
    assert heard == [1] * kept  # another connection could see the event by then


def test_a_state_that_was_rolled_back_is_never_served(engine, connect):
    tutor = worker(engine)
    tutor.next("ada")
    with connect() as connection:
        fill(tutor.within(connection), 70)
    fill(worker(engine), 70, answer=WRONG)
    assert tutor.state("ada", "a").mastery_state == "in_progress"


def test_a_refused_write_leaves_the_transaction_usable(engine, connect):
    tutor = worker(engine)
    with connect() as connection:
        joined = tutor.within(connection)
        joined.record("ada", event_id="one", **RIGHT)
        with pytest.raises(gk.ConflictError):
            joined.record_many(
                [{"learner": "bob", **RIGHT}, {"learner": "ada", "event_id": "one", **WRONG}]
            )
        connection.execute(NOTE)
        connection.commit()
    assert execute(engine, "SELECT learner FROM graspkit_learners") == [("ada",)]
    assert execute(engine, "SELECT * FROM notes") == [(1,)]


def test_no_hook_for_what_a_savepoint_took_back(engine, connect):
    heard = []
    tutor = worker(engine, on_transition=lambda change: heard.append(change.learner))
    with connect() as connection:
        tutor.within(connection).record("ada", **RIGHT)
        savepoint = connection.begin_nested()
        tutor.within(connection).record("bob", **RIGHT)
        savepoint.rollback()
        connection.commit()
        tutor.within(connection).record("cy", **RIGHT)
        connection.commit()
    assert heard == list(tutor.learners()) == ["ada", "cy"]


def test_erasing_one_of_a_batch_does_not_silence_the_others(engine, connect):
    heard = []
    tutor = worker(engine, on_transition=lambda change: heard.append(change.learner))
    with connect() as connection:
        tutor.within(connection).record_many({"learner": n, **RIGHT} for n in ("ada", "bob"))
        tutor.within(connection).erase("bob")
        connection.commit()
    assert "ada" in heard


def test_no_hook_when_postgres_turns_the_commit_down(postgres_url):
    engine, heard = engine_for(postgres_url, poolclass=sa.NullPool), []
    execute(engine, "CREATE TABLE notes (id integer UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    tutor = worker(engine, on_transition=heard.append)
    with pytest.raises(sa.exc.IntegrityError), engine.begin() as connection:
        tutor.within(connection).record("ada", **RIGHT)
        connection.execute(NOTE)
        connection.execute(NOTE)
    with engine.begin() as connection:
        tutor.within(connection).record("ada", **RIGHT)
        with pytest.raises(sa.exc.DataError):
            connection.execute(sa.text("SELECT 1 / 0"))
    assert (heard, attempts(tutor)) == ([], 0)


def test_an_erasure_rolls_back_too(engine, connect):
    tutor = worker(engine)
    fill(tutor, 3)
    with connect() as connection:
        assert tutor.within(connection).erase("ada") == 3
    assert attempts(tutor) == 3


def test_a_sqlite_engine_that_says_begin_itself(sqlite_url):
    """The set-up that SQLAlchemy's manual gives for savepoints on SQLite."""
    engine, heard = engine_for(sqlite_url, connect_args={"isolation_level": None}), []
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    tutor = worker(engine, on_transition=heard.append)
    tutor.record("bob", **RIGHT)
    with engine.connect() as connection:
        tutor.within(connection).record("cy", **RIGHT)
    with engine.begin() as connection:
        tutor.within(connection).record("ada", **RIGHT)
    assert tutor.erase("bob") == 1
    assert (tutor.learners(), [change.learner for change in heard]) == (("ada",), ["bob", "ada"])


def test_only_a_transaction_can_be_joined(engine):
    tutor = worker(engine)
    with pytest.raises(gk.InputError, match="Connection or Session, not Engine"):
        tutor.within(engine)
    with (
        engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection,
        pytest.raises(gk.InputError, match="autocommit"),
    ):
        tutor.within(connection).record("ada", **RIGHT)
    with (
        engine.execution_options(schema_translate_map={None: "other"}).connect() as connection,
        pytest.raises(gk.InputError, match="another database or schema"),
    ):
        tutor.within(connection).record("ada", **RIGHT)
    assert tutor.learners() == ()


@pytest.fixture(params=["REPEATABLE READ", "SERIALIZABLE"])
def behind(request, postgres_url):
    """A tutor, and its twin in a transaction that sees ada's first two answers and no later."""
    tutor = worker(postgres_url)
    fill(tutor, 2)
    engine = engine_for(postgres_url, isolation_level=request.param, poolclass=sa.NullPool)
    with engine.connect() as connection:
        joined = tutor.within(connection)
        assert attempts(joined) == 2
        yield tutor, joined, connection


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 20])
@pytest.mark.parametrize("erased", [False, True])
def test_a_transaction_that_is_behind_is_told_to_try_again(behind, size, erased):
    tutor, joined, connection = behind
    tutor.erase("ada") if erased else fill(tutor, 1)
    with pytest.raises(StoreLockedError):
        fill(joined, size)
    connection.rollback()
    fill(joined, size)
    connection.commit()
    assert attempts(tutor) == len(tutor.events("ada")) == size + (0 if erased else 3)


def test_an_erasure_that_could_miss_events_is_refused(behind):
    tutor, joined, connection = behind
    fill(tutor, 1)
    with pytest.raises(gk.InputError, match="READ COMMITTED"):
        joined.erase("ada")
    connection.commit()
    assert tutor.erase("ada") == 3


def test_a_connection_to_another_file_is_refused(tmp_path, sqlite_url, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutor = worker(sqlite_url)
    with (
        engine_for("sqlite:///other.db", poolclass=sa.NullPool).begin() as connection,
        pytest.raises(gk.InputError, match="another database"),
    ):
        tutor.within(connection).record("ada", **RIGHT)
    with engine_for("sqlite:///tutor.db", poolclass=sa.NullPool).begin() as connection:
        tutor.within(connection).record("ada", **RIGHT)
    assert attempts(tutor) == 1


def test_a_connection_to_another_postgres_database_is_refused(postgres_url):
    tutor = worker(sa.make_url(postgres_url).set(database="another"))
    with (
        engine_for(postgres_url, poolclass=sa.NullPool).begin() as connection,
        pytest.raises(gk.InputError, match="another database"),
    ):
        tutor.within(connection).record("ada", **RIGHT)


def test_the_commit_of_a_joined_transaction_is_the_vendors_alone(engine, connect):
    def refuse(_):
        raise PermissionError

    heard = []
    tutor = worker(engine, on_transition=heard.append)
    tutor.next("ada")
    with connect() as connection:
        connection.execute(NOTE)
        tutor.within(connection).record("ada", **RIGHT)
        inner = connection.connection() if isinstance(connection, Session) else connection
        sa.event.listen(inner, "commit", refuse)
        driver = inner.connection.driver_connection
        with pytest.raises(PermissionError):
            connection.commit()
        driver.rollback()  # SQLAlchemy leaves the transaction open when a listener raises
    assert (heard, attempts(tutor), execute(engine, "SELECT * FROM notes")) == ([], 0, [])


def test_a_last_write_that_adds_nothing_does_not_silence_those_before(engine):
    heard = []
    tutor = worker(engine, on_transition=lambda change: heard.append(change.learner))
    for learner in ("ada", "bob"):
        worker(engine).record(learner, problem="p", event_id="one", **RIGHT)
    worker(engine).void("bob", "one")
    with engine.begin() as connection:
        tutor.within(connection).void_problem("p")
    assert heard == ["ada"]
