"""The SQL store."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import sqlalchemy as sa

from graspkit.errors import InputError
from graspkit.events.types import Event
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.stores.base import Store
from graspkit.stores.failures import StoreReadOnlyError, StoreVersionError
from graspkit.stores.sql import queries
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.database import (
    Database,
    EngineDatabase,
    T,
    Work,
    is_sqlite,
    make_engine,
    read_url,
)
from graspkit.stores.sql.joined import JoinedDatabase
from graspkit.stores.sql.journal import Folded, Loader, SqlJournal, save_snapshots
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

    def __init__(
        self,
        database: str | sa.URL | sa.Engine,
        *,
        prefix: str = "graspkit_",
        schema: str | None = None,
        timeout: float = 15.0,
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
        self._schema = Schema(prefix, schema, is_sqlite=is_sqlite(engine.dialect.name))
        self._database: Database = EngineDatabase(
            engine, self._schema.dialect, timeout, owned=engine is not database
        )
        self._loader, self._may_migrate = Loader(cache_size), migrate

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
        self._prepare()
        names, stamp = sorted(set(learners)), int.from_bytes(os.urandom(8), signed=True)

        def start(connection: Connection) -> dict[str, Folded]:
            queries.lock(connection, names)
            if self._database.is_joined and not connection.is_sqlite:
                queries.refuse_erased(connection, names)
            return self._take(connection, names, fold)

        only = names[0] if len(names) == 1 else None
        with self._database.transaction(start, only) as (connection, taken):
            journals = {name: SqlJournal(connection, taken[name], stamp) for name in names}
            asked = defaultdict(list)
            for learner, event_id in ids:
                journals[learner].found[event_id] = None
                if taken[learner].end.number:
                    asked[learner].append(event_id)
            for event, _, _ in queries.find(connection, asked):
                journals[event.learner].found[event.id] = event
            yield journals
            results = {name: journal.folded() for name, journal in journals.items()}
            written = {name: journal for name, journal in journals.items() if journal.added}
            queries.add(connection, [one for journal in written.values() for one in journal.added])
            save_snapshots(connection, fold, {name: results[name] for name in written})
            for name in names:
                if not results[name].end.number:  # locking made a row for someone with no events
                    queries.erase(connection, name)
            # Before the commit, so the next writer finds them. If that fails, so will their stamp.
            self._loader.give_back(results)
        self._database.note_write(partial(_stands, written, stamp))

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        taken = self._read(lambda connection: self._take(connection, [learner], fold))
        try:
            yield taken[learner].timeline.state
        finally:
            self._loader.give_back(taken)

    def states(self, learners: Sequence[str], fold: Fold) -> Iterator[LearnerState]:
        for start in range(0, len(learners), _LEARNERS_AT_ONCE):
            some = learners[start : start + _LEARNERS_AT_ONCE]
            taken = self._read(partial(self._take, learners=some, fold=fold))
            states = [taken[learner].timeline.state.copy() for learner in some]
            self._loader.give_back(taken)
            yield from states

    def events(self, learner: str) -> Sequence[Event]:
        log = self._read(lambda connection: queries.tails(connection, {learner: 0}))[learner]
        return tuple(stored.event for stored in log)

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        return self._read(lambda connection: queries.learners(connection, courses, problem))

    def scan(self) -> Iterator[Event]:
        """Every event. This neither creates nor upgrades tables, and reads those of any version."""
        learner, number = "", 0
        has_tables = self.schema_version() > 0
        while has_tables and (
            page := self._database.read(partial(queries.page, learner=learner, number=number))
        ):
            yield from (stored.event for stored in page)
            learner, number = page[-1].event.learner, page[-1].end.number

    def erase(self, learner: str) -> int:
        def delete(connection: Connection) -> int:
            if self._database.is_joined and not connection.is_sqlite:
                ((level,),) = connection.run("SHOW transaction_isolation")
                if level in ("repeatable read", "serializable"):
                    raise InputError(
                        f"erase() cannot join a {level.upper()} transaction, which may not see all "
                        "of the learner's events. Call it outside, or at READ COMMITTED."
                    )
            queries.lock(connection, [learner])
            return queries.erase(connection, learner)

        self._prepare()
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
        self._schema.is_current = False

    def _prepare(self, needed: int = SCHEMA_VERSION) -> None:
        """Bring the tables up to date. If they are read-only, the version `needed` will do."""
        if self._schema.is_current:
            return
        if (found := self.schema_version()) < SCHEMA_VERSION:
            if not self._may_migrate:
                raise StoreVersionError(
                    f"The tables in {self._database.name} are "
                    f"{f'at version {found}' if found else 'missing'}, and this graspkit needs "
                    f"version {SCHEMA_VERSION}. {self._database.how_to_migrate}"
                )
            try:
                self.migrate()
            except StoreReadOnlyError:
                if found < needed:
                    raise
                return
        # What a joined transaction sees may yet be rolled back.
        self._schema.is_current = not (self._database.is_joined and self._may_migrate)

    def _read(self, work: Work[T]) -> T:
        self._prepare(needed=1)
        return self._database.read(work)

    def _take(
        self, connection: Connection, learners: Iterable[str], fold: Fold
    ) -> dict[str, Folded]:
        return self._loader.take(connection, queries.ends(connection, learners), fold)


def _stands(written: Mapping[str, SqlJournal], stamp: int, connection: Connection) -> bool:
    """Whether a write is still there: a savepoint's roll-back may have taken it."""
    ids = {learner: [journal.added[-1].event.id] for learner, journal in written.items()}
    return any(stored.end.stamp == stamp for stored in queries.find(connection, ids))
