"""One locked learner's log during a write. New events wait here until the block ends."""

from collections.abc import Sequence

import sqlalchemy as sa

from graspkit.events.types import Event
from graspkit.practice.journal import Journal
from graspkit.stores.sql.loading import Folded
from graspkit.stores.sql.logs import Logs
from graspkit.stores.sql.queries import Queries
from graspkit.stores.sql.rows import ID, OPENS, Row, opportunity_digest, to_event, to_row

# One look-up costs about as much as reading the keys of this many events.
_KEYS_PER_LOOKUP = 50
_FREE_LOOKUPS = 3  # more than one answer needs


class SqlJournal(Journal):
    def __init__(
        self, connection: sa.Connection, queries: Queries, logs: Logs, loaded: Folded, stamp: int
    ) -> None:
        super().__init__(loaded.timeline.state.learner, loaded.timeline.fold, loaded.timeline)
        self._connection, self._queries, self._logs = connection, queries, logs
        self._loaded, self._stamp = loaded, stamp
        self.rows: list[Row] = []
        self._added: dict[str, Event] = {}
        self._found: dict[str, Row | None] = {}  # None for an id known not to be stored
        self._opened: set[bytes | None] = set()
        self._stored_ids: set[str] | None = None  # once known, `_opened` is complete too
        self._lookups_left = _FREE_LOOKUPS + loaded.number // _KEYS_PER_LOOKUP
        if loaded.log is not None:
            self._hold(loaded.log)

    def note(self, event_id: str, row: Row | None) -> None:
        """Take the answer to a `find` that is yet to come."""
        self._found[event_id] = row

    def find(self, event_id: str) -> Event | None:
        if event_id in self._added:
            return self._added[event_id]
        if event_id not in self._found:
            if self._stored_ids is None and self._may_look_up():
                self.note(event_id, self._queries.find(self._connection, self.learner, event_id))
            elif event_id in (self._stored_ids or ()):
                self._hold(self._queries.tails(self._connection, {self.learner: 0}))
        row = self._found.get(event_id)
        return None if row is None else to_event(row)

    def events(self) -> Sequence[Event]:
        log = self._loaded.log
        if log is None:
            return (*self._logs.read(self._connection, self.learner), *self._added.values())
        return (*map(to_event, log), *self._added.values())

    def keep(self, event: Event) -> bool:
        digest = opportunity_digest(event)
        repeat = False
        if digest is not None:
            ask = self._stored_ids is None and self._may_look_up()
            repeat = digest in self._opened or (
                ask and self._queries.is_opened(self._connection, self.learner, digest)
            )
            self._opened.add(digest)
        number = self._loaded.number + len(self.rows) + 1
        self.rows.append(to_row(event, number, self._stamp, None if repeat else digest))
        self._added[event.id] = event
        return repeat

    def folded(self) -> Folded:
        """Where the learner stands with all that was appended."""
        loaded = self._loaded
        if not self.rows:
            return loaded
        self.state()
        assert self.timeline is not None
        saved = loaded.saved if self.timeline is loaded.timeline else 0
        return Folded(self.timeline, loaded.number + len(self.rows), self._stamp, saved)

    def _may_look_up(self) -> bool:
        """Ask key by key until that has cost as much as reading all keys, and then read them."""
        self._lookups_left -= 1
        if self._lookups_left >= 0:
            return True
        keys = self._queries.keys(self._connection, self.learner)
        self._stored_ids = {event_id for event_id, _ in keys}
        self._opened.update(digest for _, digest in keys)
        return False

    def _hold(self, log: Sequence[Row]) -> None:
        self._found = {row[ID]: row for row in log}
        self._stored_ids = set(self._found)
        self._opened.update([row[OPENS] for row in log])
