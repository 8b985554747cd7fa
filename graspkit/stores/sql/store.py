"""The SQL store."""

import copy
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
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
from graspkit.stores.sql import concept_states, feed, queries
from graspkit.stores.sql.concept_states import Change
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
from graspkit.stores.sql.journal import Folded, Loader, SqlJournal, batches, save_snapshots
from graspkit.stores.sql.schema import SCHEMA_VERSION, Schema

_LEARNERS_AT_ONCE = 1000
_LONGEST_TIMEOUT = 3600


class SqlStore(Store):
    """Keeps events in SQLite or PostgreSQL. It connects on first use.

    Args:
        database: A URL, or your own SQLAlchemy engine, which is never closed or changed.
        prefix: Starts each table's name.
        schema: A PostgreSQL schema for the tables, created if it is missing.
        timeout: Seconds to wait for a lock or a connection.
        cache_size: How many learners' states this worker keeps. None is ever served stale.
        migrate: Whether to create or upgrade the tables on first use. If not, tables that are
            missing or old raise `StoreVersionError`.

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
        self._spare_key = secrets.token_hex()  # for old tables that are read-only, and have none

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
        return self._prepare_to_read() or self._spare_key

    def write(self, learner: str, fold: Fold) -> AbstractContextManager[Journal]:
        return self.write_answer(learner, fold, None, None)

    @contextmanager
    def write_answer(
        self, learner: str, fold: Fold, event_id: str | None, task: str | None
    ) -> Iterator[Journal]:
        opens = queries.digest(attempt_key(task)) if task else b""
        with self._write([learner], fold, event_id or "", opens) as (_, journals):
            yield journals[learner]

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        if not learners:
            yield {}
            return
        with self._write(sorted(set(learners)), fold) as (connection, journals):
            asked = defaultdict(list)
            for learner, event_id in ids:
                if journals[learner].head.end.number:
                    journals[learner].head.absent.add(event_id)  # unless it is found below
                    asked[learner].append(event_id)
            for event, _, _ in queries.find(connection, asked):
                journals[event.learner].found[event.id] = event
            yield journals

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
        if self._prepare_to_read() and problem is None:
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
        self._prepare()
        self._refresh(fold, query.learners)
        learners = query.learners
        if learners is None:
            learners = self._read(partial(concept_states.candidates, fold=fold, query=query))
        for some in _pages(sorted(learners)):
            rows, stale = self._read(
                partial(concept_states.select, fold=fold, query=query, learners=some)
            )
            states = self._states(sorted(stale), fold)
            replayed = [row for state in states for row in query.rows(fold, state)]
            yield from merge(rows, replayed, key=attrgetter("learner"))

    def rebuild(
        self,
        fold: Fold,
        progress: Callable[[float], object] | None = None,
        learners: Sequence[str] | None = None,
    ) -> int:
        self._prepare()
        stale = self._stale(fold, learners)
        # Workers that rebuild at once take different orders, and skip what the others have done.
        SystemRandom().shuffle(stale)
        rebuilt = seen = 0
        for batch in self._batches(stale):
            rebuilt += self._rebuild(batch, fold)
            seen += len(batch)
            if progress:
                progress(seen / len(stale))
        return rebuilt

    def transitions(self, course: str, after: int, limit: int) -> TransitionPage:
        self._prepare()
        self._require_read_committed("transitions")
        run = self._database.read if self._schema.dialect.is_sqlite else self._database.write
        return run(partial(feed.page, course=course, after=after, limit=limit))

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

    def _prepare_to_read(self) -> str | None:
        """As `_prepare`, but old tables will do if they are read-only."""
        try:
            return self._prepare()
        except StoreReadOnlyError:
            if not self.schema_version():
                raise
            return None

    def _require_read_committed(self, call: str) -> None:
        if self._database.is_joined and not self._schema.dialect.is_sqlite:
            self._database.read(partial(queries.require_read_committed, call=call))

    def _read(self, work: Work[T]) -> T:
        self._prepare_to_read()
        return self._database.read(work)

    @contextmanager
    def _write(
        self, learners: Sequence[str], fold: Fold, event_id: str = "", opens: bytes = b""
    ) -> Iterator[tuple[Connection, dict[str, SqlJournal]]]:
        """Lock and load learners. When the block ends, store what it added to their journals."""
        self._prepare()
        stamp, joined = secrets.randbits(63), self._database.is_joined

        def start(connection: Connection) -> dict[str, SqlJournal]:
            queries.lock(connection, learners)
            if joined and not connection.is_sqlite:
                queries.refuse_erased(connection, learners)
            heads = queries.heads(connection, learners, event_id, opens)
            taken = self._loader.take(connection, {n: heads[n].end for n in learners}, fold)
            return {n: SqlJournal(connection, taken[n], heads[n], stamp) for n in learners}

        only = learners[0] if len(learners) == 1 else None
        with self._database.transaction(start, only) as (connection, journals):
            yield connection, journals
            results = {name: journal.folded() for name, journal in journals.items()}
            written = [journal for journal in journals.values() if journal.added]
            queries.add(connection, [stored for journal in written for stored in journal.added])
            concept_states.save(connection, fold, [journal.change() for journal in written])
            feed.add(connection, fold.catalog.course.id, [t for j in written for t in j.announced])
            save_snapshots(connection, fold, {j.learner: results[j.learner] for j in written})
            for name in learners:
                if not results[name].end.number:  # locking made a row for someone with no events
                    queries.erase(connection, name)
            # Cached before the commit, so that the next writer finds them. If the commit fails,
            # the log lacks their stamp, and they are never used.
            self._loader.give_back(results)
        if written:
            self._database.note_write(partial(_stands, written, stamp))

    def _refresh(self, fold: Fold, learners: Sequence[str] | None) -> None:
        """Rebuild on the way to an answer, if that can be done. The answer is right either way."""
        if not self._database.is_joined:  # there, learners would stay locked until the commit
            self._try_to_rebuild(fold, learners)

    def _try_to_rebuild(self, fold: Fold, learners: Sequence[str] | None) -> None:
        with suppress(StoreReadOnlyError, StoreLockedError, StoreFullError):
            self.rebuild(fold, None, learners)

    def _stale(self, fold: Fold, learners: Sequence[str] | None) -> list[str]:
        return self._read(partial(concept_states.stale, fold=fold, learners=learners))

    def _rebuild(self, learners: Sequence[str], fold: Fold) -> int:
        """Replay with no lock held, and store the states of those who did nothing meanwhile."""
        taken = self._read(lambda c: self._take(c, concept_states.stale(c, fold, learners), fold))

        def store(connection: Connection) -> int:
            heads = queries.heads(connection, queries.lock_idle(connection, taken))
            same = {name: taken[name] for name in heads if heads[name].end == taken[name].end}
            changes = [Change(same[name].timeline.state, heads[name].enrolments) for name in same]
            concept_states.save(connection, fold, changes)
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


def _stands(written: Iterable[SqlJournal], stamp: int, connection: Connection) -> bool:
    """Whether a write is still there: a savepoint's roll-back may have taken it."""
    ids = {journal.learner: [journal.added[-1].event.id] for journal in written}
    return any(stored.end.stamp == stamp for stored in queries.find(connection, ids))
