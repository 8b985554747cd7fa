import asyncio
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

import graspkit as gk
from tests.stores.builders import COURSE, RIGHT, WRONG, attempts, worker
from tests.stores.postgres import engine_for
from tests.support import START


def test_it_has_every_call_of_the_tutor_with_the_same_arguments():
    def parameters(function):
        return list(inspect.signature(function).parameters.values())

    assert parameters(gk.AsyncTutor) == parameters(gk.Tutor)
    for name, method in vars(gk.Tutor).items():
        if not name.startswith("_"):
            twin = getattr(gk.AsyncTutor, name)
            assert parameters(twin) == parameters(method)
            assert inspect.iscoroutinefunction(twin) == (name != "within")


def test_concurrent_calls_count_once_and_errors_come_through(url):
    async def main():
        async with gk.AsyncTutor(COURSE, store=url, clock=lambda: START) as tutor:
            calls = (tutor.record("ada", event_id=str(n % 10), **RIGHT) for n in range(30))
            assert sum(result.duplicate for result in await asyncio.gather(*calls)) == 20
            with pytest.raises(gk.ConflictError):
                await tutor.record("ada", event_id="0", **WRONG)
            return await tutor.next("ada")

    assert asyncio.run(main()) == worker(url).next("ada")
    assert attempts(worker(url)) == 10


def test_the_loop_runs_while_a_call_waits_for_a_lock(url, engine):
    """Only the loop can release the lock, so a call that blocked it would time out."""

    async def main():
        tutor = gk.AsyncTutor(COURSE, store=url)
        await tutor.next("ada")
        with engine.connect() as connection:
            await tutor.within(connection).record("ada", **RIGHT)
            waiting = asyncio.create_task(tutor.record("ada", **RIGHT))
            await asyncio.sleep(0.05)
            assert not waiting.done()
            connection.commit()
        await waiting

    asyncio.run(main())
    assert attempts(worker(url)) == 2


def test_a_cancelled_record_finishes_and_its_async_hook_is_awaited():
    entered, go = threading.Event(), threading.Event()

    def clock():
        entered.set()
        go.wait()
        return START

    async def main():
        heard = asyncio.Queue()
        tutor = gk.AsyncTutor(COURSE, clock=clock, on_transition=heard.put)
        call = asyncio.create_task(tutor.record("ada", event_id="one", **RIGHT))
        await asyncio.to_thread(entered.wait)
        call.cancel()
        go.set()
        assert (await asyncio.wait_for(heard.get(), 30)).to_state == "in_progress"
        assert (await tutor.record("ada", event_id="one", **RIGHT)).duplicate
        with pytest.raises(gk.InputError, match="cannot await"):
            tutor.within(object())

    asyncio.run(main())


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["psycopg", "asyncpg"])
@pytest.mark.parametrize("kind", ["connection", "session"])
def test_it_joins_an_async_transaction(pgbouncer_url, kind, driver):
    async def main():
        heard = asyncio.Queue()
        tutor = gk.AsyncTutor(COURSE, store=pgbouncer_url, on_transition=heard.put)
        address = sa.make_url(pgbouncer_url).set(drivername=f"postgresql+{driver}")
        engine = create_async_engine(address)
        async with engine.connect() if kind == "connection" else AsyncSession(engine) as theirs:
            await tutor.within(theirs).record("bob", **RIGHT)
            await theirs.rollback()
            await tutor.within(theirs).record_many([{"learner": "ada", **RIGHT}] * 70)
            assert heard.empty()
            await theirs.commit()
            due = await tutor.within(theirs).due(before="2100-01-01T00:00Z")
            assert [row.learner async for row in due] == ["ada"]
        await engine.dispose()
        assert (heard.qsize(), heard.get_nowait().learner) == (1, "ada")
        assert await tutor.learners() == ("ada",)

    asyncio.run(main())


def test_cohorts_and_the_feed(url):
    async def main():
        tutor = gk.AsyncTutor(COURSE, store=url, clock=lambda: START)
        await tutor.record_many([{"learner": 7, **RIGHT}] * 3 + [{"learner": 8, **WRONG}] * 30)
        due = [row.learner async for row in await tutor.due(before="2100-01-01T00:00Z")]
        stuck = [row.learner for row in await tutor.stuck()]
        return due, stuck, len((await tutor.transitions()).transitions)

    assert asyncio.run(main()) == (["7"], ["8"], 2)


def test_writes_for_one_locked_learner_leave_threads_for_others(postgres_url):
    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))
        tutor = gk.AsyncTutor(COURSE, store=postgres_url)
        await tutor.next("bob")
        with engine_for(postgres_url, poolclass=sa.NullPool).begin() as connection:
            await tutor.within(connection).record("ada", **RIGHT)
            writes = [asyncio.create_task(tutor.record("ada", **RIGHT)) for _ in range(8)]
            await asyncio.sleep(0.05)
            await tutor.record("bob", **RIGHT)
            await tutor.within(connection).record("ada", **RIGHT)
            assert not any(write.done() for write in writes)
        await asyncio.gather(*writes)

    asyncio.run(main())
    assert attempts(worker(postgres_url)) == 10
