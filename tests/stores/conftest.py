import pytest

from tests.stores import postgres


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/tutor.db"


@pytest.fixture
def postgres_url():
    if not postgres.SERVER:
        postgres.missing("set GRASPKIT_TEST_POSTGRES to a server's URL")
    with postgres.own_schema() as url:
        yield url


@pytest.fixture
def pgbouncer_url(postgres_url):
    with postgres.pgbouncer(postgres_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def url(request):
    """An empty database of each kind."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def engine(url):
    """The vendor's own engine on that database."""
    made = postgres.engine_for(url)
    yield made
    made.dispose()


@pytest.fixture
def cluster():
    if not postgres.programs():
        postgres.missing("its server programs are not installed")
    with postgres.Cluster() as running:
        yield running
