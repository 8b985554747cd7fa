from contextlib import contextmanager
from itertools import count
from threading import RLock

import pytest

import graspkit as gk
from graspkit.events.opportunities import opportunity_key
from graspkit.stores import Journal, MemoryStore, SqlStore, Store
from graspkit.testing import ConformanceError, check_store
from tests.stores.builders import COURSE


@pytest.mark.slow
def test_memory():
    check_store(MemoryStore)


@pytest.mark.slow
def test_sqlite_in_memory():
    check_store(lambda: SqlStore("sqlite://"))


@pytest.mark.slow
@pytest.mark.parametrize("cache_size", [0, 2000])
def test_a_database_from_its_url(url, cache_size):
    numbers = count()
    check_store(lambda: SqlStore(url, prefix=f"t{next(numbers)}_", cache_size=cache_size))


@pytest.mark.slow
@pytest.mark.parametrize("url", ["sqlite", "pgbouncer"], indirect=True)
@pytest.mark.parametrize("level", [None, "AUTOCOMMIT", "SERIALIZABLE"])
def test_the_vendors_engine_in_any_mode(engine, level):
    numbers = count()
    theirs = engine.execution_options(isolation_level=level) if level else engine
    check_store(lambda: SqlStore(theirs, prefix=f"t{next(numbers)}_"))


class OwnJournal(Journal):
    def __init__(self, learner, fold, log):
        super().__init__(learner, fold)
        self.log = log

    def find(self, event_id):
        return next((event for event in self.log if event.id == event_id), None)

    def events(self):
        return self.log

    def keep(self, event):
        key, earlier = opportunity_key(event), set(map(opportunity_key, self.log))
        self.log.append(event)
        return key is not None and key in earlier


class ListStore(Store):
    """A vendor's own, as the manual of 0.2.0 had them write it."""

    def __init__(self):
        self.kept, self.lock = {}, RLock()

    @contextmanager
    def write_many(self, learners, fold, ids=()):
        with self.lock:
            journals = {name: OwnJournal(name, fold, self.events(name)) for name in learners}
            yield journals
            self.kept |= {name: journal.log for name, journal in journals.items()}

    @contextmanager
    def write(self, learner, fold):
        with self.write_many([learner], fold) as journals:
            yield journals[learner]

    @contextmanager
    def read(self, learner, fold):
        yield OwnJournal(learner, fold, self.events(learner)).state()

    def events(self, learner):
        return list(self.kept.get(learner, ()))

    def learners(self, courses, problem=None):
        events = (e for e in self.scan() if e.course in courses and problem in (None, e.problem))
        return sorted({event.learner for event in events})

    def scan(self):
        return (event for learner in sorted(self.kept) for event in self.events(learner))

    def erase(self, learner):
        return len(self.kept.pop(learner, ()))


@pytest.mark.slow
def test_a_store_with_a_journal_of_its_own():
    check_store(ListStore)
    with pytest.raises(gk.InputError, match="ListStore keeps no feed"):
        gk.Tutor(COURSE, store=ListStore()).transitions()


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
