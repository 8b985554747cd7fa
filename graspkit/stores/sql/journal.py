"""One learner's log on a SQL store, during a write."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.practice.journal import Journal
from graspkit.stores.sql import queries
from graspkit.stores.sql.builds import Head
from graspkit.stores.sql.concept_rows import Layers
from graspkit.stores.sql.database import Work
from graspkit.stores.sql.loader import SHORT_LOG, Folded, LongReplay
from graspkit.stores.sql.queries import End, Stored

#: A function that runs queries. It uses the write's transaction, or any connection if the learner
#: is not locked yet.
Ask = Callable[[Work[Any]], Any]

_KEYS_PER_LOOKUP = 50  # one look-up costs about as much as reading the keys of this many events


class SqlJournal(Journal):
    """New events wait in `added` until the write ends."""

    def __init__(self, ask: Ask, loaded: Folded, head: Head, stamp: int) -> None:
        super().__init__(loaded.timeline.state.learner, loaded.timeline.fold, loaded.timeline)
        self._ask, self._loaded, self._stamp = ask, loaded, stamp
        self.added: list[Stored] = []
        self.head = head
        self.layers: Layers | None = None  # the stored rows, unless this version wrote them
        self.is_quick = False  # whether to raise `LongReplay` rather than read a long log
        self.found: dict[str, Event] = {}  # by id
        self._opened: set[bytes] = set()
        self._stored_keys: set[str | bytes] | None = None if loaded.end.number else set()
        self._lookups_left = 3 + loaded.end.number // _KEYS_PER_LOOKUP

    def find(self, event_id: str) -> Event | None:
        if event_id not in self.found and self._may_be_stored(event_id):
            for stored in self._ask(partial(queries.find, ids={self.learner: [event_id]})):
                self.found[event_id] = stored.event
        return self.found.get(event_id)

    def events(self) -> Sequence[Event]:
        if self.is_quick and self._loaded.end.number > SHORT_LOG:
            raise LongReplay(self.window)
        stored = self._ask(partial(queries.log, learner=self.learner))
        return [*stored, *(one.event for one in self.added)]

    def keep(self, event: Event) -> bool:
        opens, repeat = None, False
        if (key := opportunity_key(event)) is not None:
            opens = queries.digest(key)
            repeat = opens in self._opened or (
                self._may_be_stored(opens)
                and self._ask(partial(queries.is_opened, learner=self.learner, opens=opens))
            )
            self._opened.add(opens)
        end = End(self._loaded.end.number + len(self.added) + 1, self._stamp)
        self.added.append(Stored(event, end, None if repeat else opens))
        self.found[event.id] = event
        return repeat

    def folded(self) -> Folded:
        """The learner's timeline, including all the events that were appended."""
        if not self.added:
            return self._loaded
        self.state()
        assert self.timeline is not None
        saved = self._loaded.saved if self.timeline is self._loaded.timeline else 0
        return Folded(self.timeline, self.added[-1].end, saved)

    def _may_be_stored(self, key: str | bytes) -> bool:
        """False if this event id or digest is certainly not in the log.

        For the first few keys, this returns True and the caller looks each one up. Once those
        look-ups have cost as much as reading all the learner's keys, it reads them all.
        """
        if key in self.head.absent:
            return False
        self._lookups_left -= 1
        if self._stored_keys is None and self._lookups_left < 0:
            self._stored_keys = self._ask(partial(queries.keys, learner=self.learner))
        return self._stored_keys is None or key in self._stored_keys
