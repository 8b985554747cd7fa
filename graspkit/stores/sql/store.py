"""The SQL store."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from heapq import merge
from operator import attrgetter
from random import SystemRandom

import sqlalchemy as sa

from graspkit.errors import InputError
from graspkit.events.opportunities import attempt_key
from graspkit.events.types import Event
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.stores.base import Store
from graspkit.stores.cohorts import CohortQuery, ConceptRow, TransitionPage
from graspkit.stores.failures import (
    StoreFullError,
    StoreLockedError,
    StoreReadOnlyError,
    StoreVersionError,
)
from graspkit.stores.sql import builds, feed, queries, versions
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.database import (
    TIMEOUT,
    Database,
    EngineDatabase,
    T,
    Work,
    is_sqlite,
    make_engine,
    read_url,
)
from graspkit.stores.sql.joined import JoinedDatabase
from graspkit.stores.sql.loader import Folded, Loader, LongReplay, batches, save_snapshots
from graspkit.stores.sql.saving import Saving
from graspkit.stores.sql.schema import SCHEMA_VERSION, Schema
from graspkit.stores.sql.versions import Usable, Versions
from graspkit.stores.sql.writing import Write

_LEARNERS_AT_ONCE = 1000
_LONGEST_TIMEOUT = 3600


class SqlStore(Store):
    """Keeps events in SQLite or PostgreSQL. It connects on first use.

    Args:
        database: A URL, or your own SQLAlchemy engine, which is never closed or changed.
        prefix: Starts each table's name.
        schema: A PostgreSQL schema for the tables, created if it is missing.
        timeout: Seconds to wait for a lock or a connection.
        cache_size: How many learners' states this worker keeps at most, within 256 MB. None is
            ever served stale.
        migrate: Whether to create the tables on first use, and upgrade old ones on the first
            write. If not, those calls raise `StoreVersionError`.

    Raises:
        InputError: The URL or an option is wrong.
    """

    #: The version of the tables that this graspkit needs.
    SCHEMA_VERSION = SCHEMA_VERSION

    def __init__(
        self,
        database: str | sa.URL | sa.Engine,
        *,
        prefix: str = "graspkit_",
        schema: str | None = None,
        timeout: float = TIMEOUT,
        cache_size: int = 2000,
        migrate: bool = True,
    ) -> None:
        if type(timeout) not in (int, float) or not 0 < timeout <= _LONGEST_TIMEOUT:
            raise InputError(
                f"timeout must be seconds, above 0 and up to {_LONGEST_TIMEOUT}: got {timeout!r}."
            )
        if isinstance(database, sa.Engine):
            engine = database
            moved = engine.get_execution_options().get("schema_translate_map") or {}
            schema = moved.get(schema, schema)
        else:
            engine = make_engine(read_url(database), timeout)
        tables = Schema(prefix, schema, is_sqlite=is_sqlite(engine.dialect.name))
        own = EngineDatabase(engine, tables.dialect, timeout, owned=engine is not database)
        self._open(own, tables, cache_size, migrate=migrate)

    def _open(self, database: Database, schema: Schema, cache_size: int, *, migrate: bool) -> None:
        self._database, self._schema = database, schema
        self._loader, self._may_migrate = Loader(cache_size), migrate
        self._versions = Versions()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._database.name!r})"

    def schema_version(self) -> int:
        """The version of the tables, or 0 if there are none. It changes nothing.

        Raises:
            StoreVersionError: They are a newer graspkit's.
        """
        return self._database.read(self._schema.version)

    def migrate(self) -> int:
        """Create or upgrade the tables now, wholly or not at all.

        Returns:
            The version that they had, or 0 if there were none.

        Raises:
            StoreVersionError: They are a newer graspkit's.
        """
        return self._database.write(self._schema.upgrade)

    def signing_key(self) -> str:
        if self._layout() < 2:
            return self._schema.spare_key
        return self._schema.key or self._database.read(self._schema.read_key)

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        with self._write(fold, list(ids)).locked(sorted(set(learners))) as journals:
            yield journals

    def update(
        self,
        learner: str,
        fold: Fold,
        work: Callable[[Journal], T],
        event_id: str | None = None,
        task: str | None = None,
    ) -> T:
        """Lock the learner first, because most writes need no replay.

        If this one needs a long replay, release the lock and start again with `lock_last`.
        """
        opens = queries.digest(attempt_key(task)) if task else b""
        is_quick = not self._database.is_joined
        try:
            with self._write(fold).locked([learner], event_id or "", opens, is_quick) as journals:
                return work(journals[learner])
        except LongReplay as needed:
            return self._write(fold).lock_last([learner], work, needed.window)[0]

    def update_many(
        self,
        learners: Collection[str],
        fold: Fold,
        work: Callable[[Journal], T],
        ids: Collection[tuple[str, str]] = (),
    ) -> list[T]:
        # In the caller's transaction, locking comes first. SQLite refuses a write after a read
        # there, if anyone else has written in between.
        if self._database.is_joined:
            return super().update_many(learners, fold, work, ids)
        return self._write(fold, ids).lock_last(sorted(learners), work) if learners else []

    def merge(
        self, source: str, into: str, fold: Fold, work: Callable[[Journal, Sequence[Event]], T]
    ) -> T:
        write = self._write(fold)
        self._require_read_committed("merge")
        result = write.merge(source, into, work)
        self._loader.forget(source)
        return result

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        taken = self._read(lambda connection: self._take(connection, [learner], fold))
        try:
            yield taken[learner].timeline.state
        finally:
            self._loader.give_back(taken)

    def states(self, learners: Sequence[str], fold: Fold) -> Iterator[LearnerState]:
        for some in _pages(learners):
            self._refresh(fold, some)
            yield from self._states(some, fold)

    def events(self, learner: str) -> Sequence[Event]:
        return tuple(self._read(partial(queries.log, learner=learner)))

    def logs(self, learners: Sequence[str]) -> Iterator[tuple[str, Sequence[Event]]]:
        for batch in self._batches(learners):
            for learner, tail in self._read(partial(queries.tails, starts=dict.fromkeys(batch, 0))):
                yield learner, [stored.event for stored in tail]

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        if self._layout() >= 2 and problem is None:
            return self._database.read(partial(queries.enrolled, courses=courses))
        return self._database.read(partial(queries.learners, courses=courses, problem=problem))

    def scan(self) -> Iterator[Event]:
        """Every event. This neither creates nor upgrades tables, and reads those of any version."""
        learner, number = "", 0
        has_tables = self.schema_version() > 0
        while has_tables and (
            page := self._database.read(partial(queries.page, learner=learner, number=number))
        ):
            yield from (stored.event for stored in page)
            learner, number = page[-1].event.learner, page[-1].end.number

    def count_events(self) -> int:
        """How many events `scan` would give now. It too changes nothing."""
        return self._database.read(queries.count) if self.schema_version() > 0 else 0

    def cohort(self, fold: Fold, query: CohortQuery) -> Iterator[ConceptRow]:
        if self._layout() < SCHEMA_VERSION:
            yield from super().cohort(fold, query)
            return
        usable, learners = self._usable(fold), query.learners
        # A sitting that has run out of time may leave its learner stuck, which no row says yet.
        out_of_time = partial(builds.out_of_time, fold=fold, now=query.now)
        unmarked = set() if query.due_by else set(self._read(out_of_time))
        if learners is None:
            candidates = partial(builds.candidates, fold=fold, query=query, usable=usable)
            learners = list(unmarked.union(self._read(candidates)))
        for some in _pages(sorted(learners)):
            select = partial(builds.select, fold=fold, query=query, usable=usable, learners=some)
            rows, stale = self._read(select)
            if stale:
                self._refresh(fold, sorted(stale))
                rows, stale = self._read(select)
            states = self._states(sorted(stale | unmarked.intersection(some)), fold)
            replayed = [row for state in states for row in query.rows(fold, state)]
            if unmarked:
                rows = (row for row in rows if row.learner not in unmarked)
            yield from merge(rows, replayed, key=attrgetter("learner"))

    def rebuild(self, fold: Fold, progress: Callable[[float], object] | None = None) -> int:
        self._prepare()
        usable = self._usable(fold)
        return self._rebuild(fold, usable, None, progress, announce=usable.is_live)

    def update_feed(self, fold: Fold, now: datetime) -> Sequence[str]:
        if self._layout() < SCHEMA_VERSION:
            return ()
        self._require_read_committed("transitions")
        with suppress(StoreReadOnlyError):
            usable = self._usable(fold)
            if not usable.is_live:
                if fold.rulebook.version in self._read(partial(versions.last_deploys, fold=fold)):
                    return ()  # a later version has taken its place
                self._database.write(partial(versions.make_live, fold=fold))
            self._rebuild(fold, usable._replace(is_live=True), None, None, announce=True)
            return self._read(partial(builds.out_of_time, fold=fold, now=now))
        return ()

    def transitions(self, course: str, after: int, limit: int) -> TransitionPage:
        if (layout := self._layout()) < 2:
            return TransitionPage((), after)
        self._require_read_committed("transitions")
        run = self._database.read if self._schema.dialect.is_sqlite else self._database.write
        return run(lambda connection: feed.page(connection, course, after, limit, layout))

    def trim_transitions(self, course: str, through: int) -> int:
        self._prepare()
        return self._database.write(partial(feed.trim, course=course, through=through))

    def erase(self, learner: str) -> int:
        def delete(connection: Connection) -> int:
            queries.lock(connection, [learner])
            return queries.erase(connection, learner)

        self._prepare()
        self._require_read_committed("erase")
        count = self._database.write(delete)
        self._loader.forget(learner)
        self._database.wipe_deleted(self._schema.tables)
        return count

    def within(self, connection: object) -> "SqlStore":
        """This store, inside the transaction of a SQLAlchemy `Connection` or `Session`."""
        joined = copy.copy(self)
        joined._database = JoinedDatabase(self._database, self._schema.name, connection)
        return joined

    def after_commit(self, callback: Callable[[], object]) -> None:
        self._database.after_commit(callback)

    def close(self) -> None:
        """Close the connections of an engine that this store made. Later use opens new ones."""
        self._database.close()
        self._schema.key = None  # a database in memory is gone

    def _prepare(self) -> str:
        """Bring the tables up to date, and return the signing key."""
        schema = self._schema
        if schema.key:
            return schema.key
        if (found := self.schema_version()) < SCHEMA_VERSION:
            if not self._may_migrate:
                raise StoreVersionError(
                    f"The tables in {self._database.name} are "
                    f"{f'at version {found}' if found else 'missing'}, and this graspkit needs "
                    f"version {SCHEMA_VERSION}. {self._database.how_to_migrate}"
                )
            self.migrate()
        key = self._database.read(schema.read_key)
        remember = partial(setattr, schema, "key", key)
        if self._may_migrate:  # in a joined transaction, a migration may yet be rolled back
            self._database.after_commit(remember, lambda c: schema.version(c) == SCHEMA_VERSION)
        else:
            remember()
        return key

    def _layout(self) -> int:
        """The version of the tables, for a read. Missing ones are created, but none is altered."""
        if not self._schema.key:
            if 0 < (found := self.schema_version()) < SCHEMA_VERSION:
                return found
            self._prepare()
        return SCHEMA_VERSION

    def _require_read_committed(self, call: str) -> None:
        if self._database.is_joined and not self._schema.dialect.is_sqlite:
            self._database.read(partial(queries.require_read_committed, call=call))

    def _read(self, work: Work[T]) -> T:
        self._layout()
        return self._database.read(work)

    def _write(self, fold: Fold, ids: Collection[tuple[str, str]] = ()) -> Write:
        self._prepare()
        return Write(self._database, self._loader, fold, ids)

    def _usable(self, fold: Fold) -> Usable:
        return self._read(partial(self._versions.usable, fold=fold))

    def _refresh(self, fold: Fold, learners: Sequence[str] | None) -> None:
        """Rebuild stale learners before a read, if possible. The read is correct either way."""
        if not self._database.is_joined:  # there, learners would stay locked until the commit
            self._try_to_rebuild(fold, learners)

    def _try_to_rebuild(self, fold: Fold, learners: Sequence[str] | None) -> None:
        with suppress(StoreReadOnlyError, StoreLockedError, StoreFullError):
            if self._layout() == SCHEMA_VERSION:
                self._rebuild(fold, self._usable(fold), learners, None, announce=False)

    def _stale(self, fold: Fold, learners: Sequence[str] | None) -> list[str]:
        if self._layout() < SCHEMA_VERSION:
            return []
        usable = self._usable(fold)
        return self._read(partial(builds.stale, fold=fold, usable=usable, learners=learners))

    def _rebuild(
        self,
        fold: Fold,
        usable: Usable,
        learners: Sequence[str] | None,
        progress: Callable[[float], object] | None,
        *,
        announce: bool,
    ) -> int:
        """Give stale learners rows that the fold can use, and return how many were replayed."""
        stale_of = partial(builds.stale, fold=fold, usable=usable, or_unannounced=announce)
        stale = self._read(partial(stale_of, learners=learners))
        # Workers that rebuild at once take different orders, and skip what the others have done.
        SystemRandom().shuffle(stale)

        def reuse_rows(some: Sequence[str], connection: Connection) -> list[str]:
            idle = queries.lock_idle(connection, some)
            heads = builds.heads(connection, fold, stale_of(connection, learners=idle))
            versions.register(connection, fold)
            saving = Saving(connection, fold)
            saving.without_replay(heads, usable, self._versions)
            saving.finish()
            return stale_of(connection, learners=some)

        rebuilt = done = 0
        for some in _pages(stale):
            left = self._database.write(partial(reuse_rows, some))
            done += len(some) - len(left)
            for batch in list(self._batches(left)) or [[]]:
                still_stale = self._read(partial(stale_of, learners=batch))
                rebuilt += self._replay(still_stale, fold, announce=announce)
                done += len(batch)
                if progress:
                    progress(done / len(stale))
        return rebuilt

    def _replay(self, learners: Sequence[str], fold: Fold, *, announce: bool) -> int:
        """Replay with no lock held, and store the states of those who did nothing meanwhile."""
        taken = self._read(partial(self._take, learners=learners, fold=fold))

        def store(connection: Connection) -> int:
            heads = builds.heads(connection, fold, queries.lock_idle(connection, taken))
            same = {n: taken[n] for n, h in heads.items() if h.end.number and h.end == taken[n].end}
            saving = Saving(connection, fold)
            states = {name: folded.timeline.state for name, folded in same.items()}
            saving.after_replay(states, heads, announce=announce)
            saving.finish()
            save_snapshots(connection, fold, same)
            return len(same)

        try:
            return self._database.write(store) if taken else 0
        finally:
            self._loader.give_back(taken)

    def _batches(self, learners: Sequence[str]) -> Iterator[list[str]]:
        """Learners in groups whose logs can be held in memory together."""
        for some in _pages(learners):
            ends = self._read(partial(queries.ends, learners=some))
            yield from batches({learner: ends[learner].number for learner in some})

    def _states(self, learners: Sequence[str], fold: Fold) -> list[LearnerState]:
        taken = self._read(partial(self._take, learners=learners, fold=fold)) if learners else {}
        states = [taken[learner].timeline.state.copy() for learner in learners]
        self._loader.give_back(taken)
        return states

    def _take(
        self, connection: Connection, learners: Iterable[str], fold: Fold
    ) -> dict[str, Folded]:
        return self._loader.take(connection, queries.ends(connection, learners), fold)


def _pages(learners: Sequence[str]) -> Iterator[Sequence[str]]:
    return (learners[n : n + _LEARNERS_AT_ONCE] for n in range(0, len(learners), _LEARNERS_AT_ONCE))
