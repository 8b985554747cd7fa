"""Whole logs, for replays. Late events come in bursts, so the last few long ones are kept.

As in `loading`, a kept log is used only if the database still has its last event's stamp.
"""

from typing import NamedTuple

import sqlalchemy as sa

from graspkit.events.types import Event
from graspkit.stores.sql.queries import Queries
from graspkit.stores.sql.rows import STAMP, to_event

_WORTH_KEEPING = 200  # events
_MAX_KEPT = 50_000  # events of all learners together


class _Kept(NamedTuple):
    events: tuple[Event, ...]
    stamp: int


class Logs:
    def __init__(self, queries: Queries, *, keep: bool) -> None:
        self._queries = queries
        self._keep = keep
        self._kept: dict[str, _Kept] = {}  # the last used last

    def read(self, connection: sa.Connection, learner: str) -> tuple[Event, ...]:
        known, stamp = self._kept.pop(learner, ((), 0))
        rows = self._queries.tails(connection, {learner: len(known)})
        if known and not (rows and rows[0][STAMP] == stamp):
            return self.read(connection, learner)
        events = (*known[:-1], *map(to_event, rows))
        if self._keep and _WORTH_KEEPING <= len(events) <= _MAX_KEPT:
            self._kept[learner] = _Kept(events, rows[-1][STAMP])
            self._trim()
        return events

    def forget(self, learner: str) -> None:
        self._kept.pop(learner, None)

    def _trim(self) -> None:
        room = _MAX_KEPT
        for learner, kept in reversed(self._kept.copy().items()):
            room -= len(kept.events)
            if room < 0:
                self.forget(learner)
