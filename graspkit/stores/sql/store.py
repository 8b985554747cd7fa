"""The SQL store."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import sqlalchemy as sa

from graspkit.errors import InputError
from graspkit.events.types import Event
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.stores.base import Store
from graspkit.stores.sql.database import Database
from graspkit.stores.sql.engines import check_backend, make_engine, read_url
from graspkit.stores.sql.joined import Joined, require_read_committed
from graspkit.stores.sql.journal import SqlJournal
from graspkit.stores.sql.loading import Folded, Loader
from graspkit.stores.sql.queries import Queries
from graspkit.stores.sql.rows import ID, LEARNER, NUMBER, STAMP, to_event
from graspkit.stores.sql.scrubbing import overwriting, scrub
from graspkit.stores.sql.tables import Tables
from graspkit.stores.sql.translation import shown

_LEARNERS_AT_ONCE = 1000
_EVENTS_AT_ONCE = 10_000
_LONGEST_TIMEOUT = 3600


class SqlStore(Store):
    """Keeps events in SQLite or PostgreSQL. It connects, and creates its tables, on first use.

    `database` is a URL or your own SQLAlchemy engine. Table names start with `prefix`, and are in
    `schema` if one is given. `timeout` is how many seconds to wait for a lock or a connection.
    `cache_size` is how many learners' states this worker keeps; none is ever served stale.
    """

    def __init__(
        self,
        database: str | sa.URL | sa.Engine,
        *,
        prefix: str = "graspkit_",
        schema: str | None = None,
        timeout: float = 15.0,
        cache_size: int = 2000,
    ) -> None:
        if type(timeout) not in (int, float) or not 0 < timeout <= _LONGEST_TIMEOUT:
            raise InputError(
                f"timeout must be seconds, above 0 and up to {_LONGEST_TIMEOUT}: got {timeout!r}."
            )
        if type(cache_size) is not int or cache_size < 0:
            raise InputError(f"cache_size must be a whole number from 0: got {cache_size!r}.")
        if isinstance(database, sa.Engine):
            engine = database
            check_backend(engine.dialect.name)
            moved = engine.get_execution_options().get("schema_translate_map") or {}
            schema = moved.get(schema, schema)
        else:
            engine = make_engine(read_url(database), timeout)
        if schema is not None and engine.dialect.name == "sqlite":
            raise InputError("SQLite has no schemas. Use prefix= to keep tables apart.")
        tables = Tables(prefix, schema)
        self._own = Database(engine, tables, timeout, owned=engine is not database)
        self._database: Database | Joined = self._own
        self._queries = Queries(tables, engine.dialect.name)
        self._loader = Loader(self._queries, cache_size)

    def __repr__(self) -> str:
        return f"SqlStore({shown(self._own.engine.url)!r})"

    @contextmanager
    def write(self, learner: str, fold: Fold) -> Iterator[Journal]:
        with self.write_many((learner,), fold) as journals:
            yield journals[learner]

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        if not learners:
            yield {}
            return
        queries, names = self._queries, set(learners)
        stamp = int.from_bytes(os.urandom(8), signed=True)
        with self._database.transaction(partial(queries.lock, learners=names)) as connection:
            if self._database is not self._own and not self._own.is_sqlite:
                queries.refuse_erased(connection, names)
            taken = self._loader.take(connection, names, fold)
            journals = {
                learner: SqlJournal(connection, queries, self._loader.logs, loaded, stamp)
                for learner, loaded in taken.items()
            }
            if unknown := [pair for pair in ids if taken[pair[0]].log is None]:
                found = {
                    (row[LEARNER], row[ID]): row for row in queries.find_many(connection, unknown)
                }
                for pair in unknown:
                    journals[pair[0]].note(pair[1], found.get(pair))
            yield journals
            results = {learner: journal.folded() for learner, journal in journals.items()}
            rows = [row for learner in sorted(journals) for row in journals[learner].rows]
            if rows:
                queries.add(connection, rows)
                self._save(connection, fold, {n: results[n] for n in names if journals[n].rows})
            for learner, folded in results.items():
                if not folded.number:  # locking made a row for someone who has done nothing
                    queries.erase(connection, learner)
                # Before the commit, so the next writer finds it. If that fails, so will its stamp.
                self._loader.give_back(learner, folded)
        if isinstance(self._database, Joined):
            last = [(learner, j.rows[-1][ID]) for learner, j in journals.items() if j.rows]
            self._database.last_write_stands = partial(self._stands, last, stamp)

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        folded = self._take((learner,), fold)[learner]
        try:
            yield folded.timeline.state
        finally:
            self._loader.give_back(learner, folded)

    def states(self, learners: Sequence[str], fold: Fold) -> Iterator[LearnerState]:
        for start in range(0, len(learners), _LEARNERS_AT_ONCE):
            some = learners[start : start + _LEARNERS_AT_ONCE]
            taken = self._take(set(some), fold)
            states = [taken[learner].timeline.state.copy() for learner in some]
            for learner, folded in taken.items():
                self._loader.give_back(learner, folded)
            yield from states

    def events(self, learner: str) -> Sequence[Event]:
        rows = self._database.read(partial(self._queries.tails, wanted={learner: 0}))
        return tuple(map(to_event, rows))

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        return self._database.read(
            partial(self._queries.learners, courses=courses, problem=problem)
        )

    def scan(self) -> Iterator[Event]:
        page = partial(self._queries.page, size=_EVENTS_AT_ONCE)
        after = ("", 0)
        while rows := self._database.read(partial(page, after=after)):
            yield from map(to_event, rows)
            after = (rows[-1][LEARNER], rows[-1][NUMBER])

    def erase(self, learner: str) -> int:
        queries = self._queries
        with (
            self._database.transaction(partial(queries.lock, learners=[learner])) as connection,
            overwriting(connection),
        ):
            if self._database is not self._own:
                require_read_committed(connection)
            count = queries.erase(connection, learner)
        self._loader.forget(learner)
        if self._database is self._own:
            scrub(self._own)
        return count

    def within(self, connection: object) -> "SqlStore":
        """This store, inside the transaction of a SQLAlchemy `Connection` or `Session`."""
        joined = copy.copy(self)
        joined._database = Joined(self._own, connection)
        return joined

    def after_commit(self, callback: Callable[[], object]) -> None:
        if isinstance(self._database, Joined):
            self._database.after_commit(callback)
        else:
            callback()

    def close(self) -> None:
        """Close the connections of an engine that this store made. Later use opens new ones."""
        if self._database is self._own:
            self._own.close()

    def _take(self, learners: Collection[str], fold: Fold) -> dict[str, Folded]:
        return self._database.read(partial(self._loader.take, learners=learners, fold=fold))

    def _save(self, connection: sa.Connection, fold: Fold, written: dict[str, Folded]) -> None:
        """Snapshot those who would otherwise take long to load."""
        due = {learner: folded for learner, folded in written.items() if folded.needs_snapshot}
        if not due:
            return
        course = fold.catalog.course.id
        shared = {"fingerprint": fold.fingerprint, "course": course}
        self._queries.save(
            connection,
            [
                {"learner": learner, "number": folded.number, "stamp": folded.stamp, **shared}
                | {"timeline": folded.timeline.to_json()}
                for learner, folded in due.items()
            ],
        )
        if rebuilt := [learner for learner, folded in due.items() if not folded.saved]:
            self._queries.prune(connection, rebuilt, course)
        for folded in due.values():
            folded.saved = folded.number

    def _stands(self, ids: list[tuple[str, str]], stamp: int, connection: sa.Connection) -> bool:
        """Whether a write is still there: a savepoint's roll-back may have taken it."""
        return any(row[STAMP] == stamp for row in self._queries.find_many(connection, ids))
