"""One write to a SQL store: lock learners, give out their journals, and store what was added."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from graspkit.events.types import Event
from graspkit.practice.fold import Fold
from graspkit.practice.journal import Journal
from graspkit.practice.news import Announced
from graspkit.practice.timeline import WINDOW
from graspkit.stores.sql import builds, concept_rows, queries, versions
from graspkit.stores.sql.builds import Head
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.database import Database, T
from graspkit.stores.sql.journal import Ask, SqlJournal
from graspkit.stores.sql.loader import Loader, save_snapshots
from graspkit.stores.sql.saving import Saving

_TRIES_WITHOUT_LOCK = 3


class Write:
    """One write, for one or more learners.

    `ids` are the (learner, event id) pairs that the journals will be asked for.
    """

    def __init__(
        self, database: Database, loader: Loader, fold: Fold, ids: Collection[tuple[str, str]]
    ) -> None:
        self._database, self._loader, self._fold, self._ids = database, loader, fold, ids
        self._stamp = secrets.randbits(63)

    @contextmanager
    def locked(
        self,
        learners: Sequence[str],
        event_id: str = "",
        opens: bytes = b"",
        is_quick: bool = False,
    ) -> Iterator[dict[str, SqlJournal]]:
        """Lock and load learners. When the block ends, store what it added to their journals.

        If it `is_quick`, the need for a long replay raises `LongReplay`.
        """

        def start(connection: Connection) -> dict[str, SqlJournal]:
            heads = self._lock(connection, learners, event_id, opens)
            return self._open(connection, heads, lambda work: work(connection), is_quick=is_quick)

        with self._database.transaction(start, _only(learners)) as (connection, journals):
            yield journals
            self._store(connection, journals)
        self._note(journals)

    def lock_last(
        self, learners: Sequence[str], work: Callable[[Journal], T], window: int = WINDOW
    ) -> list[T]:
        """Do the work with no lock held, and then lock the learners and store it.

        A long replay then delays no other writer. If someone else has written for a learner in the
        meantime, the work is done again for that learner.
        """
        journals: dict[str, SqlJournal] = {}
        results: dict[str, T] = {}

        def moved(heads: Mapping[str, Head]) -> dict[str, Head]:
            return {
                n: h
                for n, h in heads.items()
                if n not in journals or not h.matches(journals[n].head)
            }

        def do_work(opened: Mapping[str, SqlJournal]) -> None:
            journals.update(opened)
            for learner, journal in opened.items():
                journal.window = window
                results[learner] = work(journal)

        def open_unlocked(connection: Connection) -> dict[str, SqlJournal]:
            heads = moved(builds.heads(connection, self._fold, learners))
            return self._open(connection, heads, self._database.read)

        for _ in range(_TRIES_WITHOUT_LOCK):
            if not (opened := self._database.read(open_unlocked)):
                break
            do_work(opened)
        lock = partial(self._lock, learners=learners)
        with self._database.transaction(lock, _only(learners)) as (connection, heads):
            do_work(self._open(connection, moved(heads), lambda work: work(connection)))
            for learner, head in heads.items():
                journals[learner].head = head  # another version may have gone live
            self._store(connection, journals)
        self._note(journals)
        return [results[learner] for learner in learners]

    def merge(self, source: str, into: str, work: Callable[[Journal, Sequence[Event]], T]) -> T:
        """As `Store.merge`."""
        lock = partial(self._lock, learners=[source, into])
        with self._database.transaction(lock) as (connection, heads):
            journals = self._open(connection, {into: heads[into]}, lambda ask: ask(connection))
            result = work(journals[into], queries.log(connection, source))
            self._store(connection, journals)
            queries.erase(connection, source)
        self._note(journals)
        return result

    def _lock(
        self,
        connection: Connection,
        learners: Sequence[str],
        event_id: str = "",
        opens: bytes = b"",
    ) -> dict[str, Head]:
        queries.lock(connection, learners)
        if self._database.is_joined and not connection.is_sqlite:
            queries.refuse_erased(connection, learners)
        return builds.heads(connection, self._fold, learners, event_id, opens)

    def _open(
        self, connection: Connection, heads: Mapping[str, Head], ask: Ask, *, is_quick: bool = False
    ) -> dict[str, SqlJournal]:
        """Open a journal for each learner, in sorted order, and fetch what it will need."""
        fold, scope = self._fold, versions.scope_of(self._fold)
        ends = {learner: head.end for learner, head in heads.items()}
        taken = self._loader.take(connection, ends, fold, is_quick=is_quick)
        journals = {n: SqlJournal(ask, taken[n], heads[n], self._stamp) for n in sorted(heads)}

        own_builds = {n: head.builds.get(scope, builds.Build()) for n, head in heads.items()}
        others = [
            n for n in heads if ends[n].number and own_builds[n].version != fold.rulebook.version
        ]
        for learner, layers in concept_rows.load(connection, scope, others).items():
            build, journal = own_builds[learner], journals[learner]
            journal.layers = layers
            journal.last_announced = Announced(layers.claims(build.layer), build.standings())

        asked = defaultdict(list)
        for learner, event_id in self._ids:
            if learner in heads and ends[learner].number:
                heads[learner].absent.add(event_id)  # unless it is found below
                asked[learner].append(event_id)
        for event, _, _ in queries.find(connection, asked):
            journals[event.learner].found[event.id] = event
        for journal in journals.values():
            journal.is_quick = is_quick
        return journals

    def _store(self, connection: Connection, journals: Mapping[str, SqlJournal]) -> None:
        results = {name: journal.folded() for name, journal in journals.items()}
        written = [journal for journal in journals.values() if journal.added]
        if written and written[0].head.live != self._fold.rulebook.version:
            versions.make_live(connection, self._fold)
        queries.add(connection, [stored for journal in written for stored in journal.added])
        saving = Saving(connection, self._fold)
        for journal in written:
            saving.after_write(journal)
        saving.finish()
        save_snapshots(connection, self._fold, {j.learner: results[j.learner] for j in written})
        for name, folded in results.items():
            if not folded.end.number:  # locking made a row for someone with no events
                queries.erase(connection, name)
        # Cache the states before the commit, so that the next writer finds them. If the commit
        # fails, their stamp is not in the log, so they are never used.
        self._loader.give_back(results)

    def _note(self, journals: Mapping[str, SqlJournal]) -> None:
        """Give the database a way to check that this write was not rolled back."""
        if ids := {n: [j.added[-1].event.id] for n, j in journals.items() if j.added}:
            stamp = self._stamp
            self._database.note_write(
                lambda c: any(stored.end.stamp == stamp for stored in queries.find(c, ids))
            )


def _only(learners: Sequence[str]) -> str | None:
    return learners[0] if len(learners) == 1 else None
