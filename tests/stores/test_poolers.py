"""Behind a pooler, each transaction may run in a session that other clients have used."""

import asyncio

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import create_async_engine

import graspkit as gk
from tests.stores.builders import COURSE, RIGHT, attempts, execute, worker
from tests.stores.postgres import engine_for

LEFT_BEHIND = """
    SELECT name FROM pg_prepared_statements
    UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND name = 'lock_timeout'
"""


@pytest.fixture
def other_client(pgbouncer_url):
    options = {"prepare_threshold": None}
    return engine_for(pgbouncer_url, poolclass=sa.NullPool, connect_args=options)


@pytest.fixture(params=["url", "engine", "autocommit engine"])
def connect(request, pgbouncer_url):
    options = {"isolation_level": "AUTOCOMMIT"} if "autocommit" in request.param else {}
    if request.param == "url":
        return lambda: worker(pgbouncer_url)
    return lambda: worker(engine_for(pgbouncer_url, **options))


def test_one_tutors_statement_never_stands_for_anothers(connect, other_client):
    first, second = connect(), connect()
    for _ in range(8):
        first.record("ada", **RIGHT)
    with other_client.begin() as holding:
        holding.exec_driver_sql("SELECT 1")
        for number in range(8):
            second.erase(f"leaver-{number}")
    for _ in range(4):
        first.next("ada")
    assert len(connect().events("ada")) == 8


def test_nothing_is_left_in_the_session(connect, other_client):
    tutor = connect()
    for _ in range(8):
        tutor.record("ada", task=tutor.next("ada").id, correct=False, assistance="none")
    assert execute(other_client, LEFT_BEHIND) == []


def test_a_joined_connection_prepares_only_its_owners_statements(pgbouncer_url):
    engine = engine_for(pgbouncer_url, poolclass=sa.NullPool)
    tutor = worker(engine, on_transition=lambda _: None)
    with engine.connect() as connection:
        for number in range(8):
            tutor.within(connection).record(f"l{number}", **RIGHT)
            connection.commit()
        assert connection.exec_driver_sql(LEFT_BEHIND).all() == []
        assert connection.connection.driver_connection.prepare_threshold == 5


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["psycopg", "asyncpg"])
def test_an_async_transaction(pgbouncer_url, other_client, driver):
    async def main():
        tutor = gk.AsyncTutor(COURSE, store=pgbouncer_url, on_transition=lambda _: None)
        unnamed = {"prepared_statement_cache_size": 0, "prepared_statement_name_func": str}
        engine = create_async_engine(
            sa.make_url(pgbouncer_url).set(drivername=f"postgresql+{driver}"),
            connect_args=unnamed if driver == "asyncpg" else {},
        )
        async with engine.connect() as connection:
            before = execute(other_client, LEFT_BEHIND)
            for _ in range(8):
                await tutor.within(connection).record("ada", **RIGHT)
                await connection.commit()
            assert set(execute(other_client, LEFT_BEHIND)) <= set(before)
        await engine.dispose()

    asyncio.run(main())
    assert attempts(worker(pgbouncer_url)) == 8
