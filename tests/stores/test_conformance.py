from itertools import count

import pytest

from graspkit.stores import MemoryStore, SqlStore
from graspkit.testing import ConformanceError, check_store


def test_memory():
    check_store(MemoryStore)


def test_sqlite_in_memory():
    check_store(lambda: SqlStore("sqlite://"))


@pytest.mark.parametrize("cache_size", [0, 2000])
def test_a_database_from_its_url(url, cache_size):
    numbers = count()
    check_store(lambda: SqlStore(url, prefix=f"t{next(numbers)}_", cache_size=cache_size))


@pytest.mark.parametrize("level", [None, "AUTOCOMMIT", "SERIALIZABLE"])
def test_the_vendors_engine_in_any_mode(engine, level):
    numbers = count()
    theirs = engine.execution_options(isolation_level=level) if level else engine
    check_store(lambda: SqlStore(theirs, prefix=f"t{next(numbers)}_"))


class Forgetful(MemoryStore):
    def erase(self, learner):
        return len(self.events(learner))


class Sorting(MemoryStore):
    def events(self, learner):
        return sorted(super().events(learner), key=lambda event: event.at)


class Stale(MemoryStore):
    def __init__(self):
        super().__init__()
        self.seen = {}

    def states(self, learners, fold):
        for state in super().states(learners, fold):
            yield self.seen.setdefault(state.learner, state)


@pytest.mark.parametrize(
    ("store", "says"),
    [(Forgetful, "erased too much or too little"), (Sorting, "order of arrival"), (Stale, "stale")],
)
def test_a_faulty_store_fails(store, says):
    with pytest.raises(ConformanceError, match=says):
        check_store(store)
