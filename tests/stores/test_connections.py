"""How many connections tutors take on PostgreSQL, and roles that are limited."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

import graspkit as gk
from graspkit.stores.failures import StoreUnreachableError
from tests.stores.builders import COURSE, COURSE_TEXT, RIGHT, attempts, execute, fill, worker
from tests.stores.postgres import engine_for


@pytest.fixture
def owner(postgres_url):
    worker(postgres_url).store.migrate()
    return engine_for(postgres_url, poolclass=sa.NullPool)


@pytest.fixture
def role(owner):
    """The URL of a role that may use the tables, and does not own them."""
    name = f"role_{uuid.uuid4().hex}"
    ((schema,),) = execute(owner, "SELECT current_schema()")
    execute(owner, f"CREATE ROLE {name} LOGIN PASSWORD 'test'")
    for what in ("SCHEMA", "ALL TABLES IN SCHEMA", "ALL SEQUENCES IN SCHEMA"):
        execute(owner, f"GRANT ALL ON {what} {schema} TO {name}")
    yield owner.url.set(username=name, password="test")
    execute(owner, f"DROP OWNED BY {name}")
    execute(owner, f"DROP ROLE {name}")


def sessions(owner, role):
    sql = f"SELECT pid FROM pg_stat_activity WHERE usename = '{role.username}'"
    return set(execute(owner, sql))


@pytest.mark.slow
def test_two_hundred_courses_share_eight_connections(owner, role):
    execute(owner, f"ALTER ROLE {role.username} CONNECTION LIMIT 8")
    courses = [gk.parse_course(COURSE_TEXT.replace("id: c", f"id: c{n}")) for n in range(200)]
    tutors = [gk.Tutor(course, store=role) for course in courses]
    with ThreadPoolExecutor(20) as threads:
        list(threads.map(lambda tutor: tutor.record(tutor.course.id, **RIGHT), tutors))
    assert [attempts(tutor, tutor.course.id) for tutor in tutors] == [1] * 200


def test_closing_one_tutor_leaves_the_connections_to_the_others(owner, role):
    first, second = gk.Tutor(COURSE, store=role), gk.Tutor(COURSE, store=role)
    first.record("ada", **RIGHT)
    second.record("ada", **RIGHT)
    before = sessions(owner, role)
    first.close()
    assert attempts(second) == 2
    assert sessions(owner, role) == before != set()


def test_a_server_with_no_connection_left_says_so(owner, role):
    execute(owner, f"ALTER ROLE {role.username} CONNECTION LIMIT 0")
    with pytest.raises(StoreUnreachableError, match="has no connection left") as caught:
        worker(role).next("ada")
    assert "Check the URL" not in str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize("count", [60, 5100])
def test_a_large_write_under_row_level_security(owner, role, count):
    for table in sa.inspect(owner).get_table_names():
        execute(owner, f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
        execute(owner, f"CREATE POLICY everyone ON {table} USING (true)")
    fill(worker(role), count)
    assert attempts(worker(role)) == len(worker(role).events("ada")) == count
