import pytest

from tests.tutor.builders import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["memory", "sqlite"])
def store(request, tmp_path):
    """What several tutors can share."""
    from graspkit.stores import open_store

    opened = open_store(None if request.param == "memory" else f"sqlite:///{tmp_path}/tutor.db")
    yield opened
    opened.close()
