import pytest

from tests.stores.conftest import postgres_url, sqlite_url  # noqa: F401 (fixtures)
from tests.tutor.builders import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request):
    """What several tutors can share."""
    from graspkit.stores import open_store

    url = None if request.param == "memory" else request.getfixturevalue(f"{request.param}_url")
    opened = open_store(url)
    yield opened
    opened.close()
