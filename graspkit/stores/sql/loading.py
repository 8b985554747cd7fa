"""Brings learners' states up to date: from this worker's cache, a snapshot, or the whole log.

Logs only grow, and each write leaves a random stamp on its events. So whatever was folded up to
some event is good exactly if the log still has that event's stamp in that place. No roll-back,
erasure or restored backup can make a stale state pass, and nothing ever has to be invalidated.
"""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from contextlib import suppress

import attrs
import sqlalchemy as sa

from graspkit.errors import GraspkitError
from graspkit.practice.fold import Fold
from graspkit.practice.timeline import WINDOW, Timeline
from graspkit.stores.sql.logs import Logs
from graspkit.stores.sql.queries import Queries
from graspkit.stores.sql.rows import LEARNER, NUMBER, STAMP, UNREADABLE, Row, is_repeat, to_event

# About as many events as can be read and folded in the time it takes to load a snapshot.
_WORTH_A_SNAPSHOT = 64
_SNAPSHOT_EVERY = 32


@attrs.define
class Folded:
    """A timeline, and how much of the log it holds."""

    timeline: Timeline
    number: int = 0
    stamp: int = 0
    saved: int = 0  # the number of the last snapshot known to lead here without a replay
    log: list[Row] | None = None  # all rows, if loading happened to read them

    @property
    def needs_snapshot(self) -> bool:
        return self.number >= max(_WORTH_A_SNAPSHOT, self.saved + _SNAPSHOT_EVERY)

    def catch_up(self, rows: Sequence[Row]) -> bool:
        """Fold in the rows from this one's last on. False if that cannot give the right state."""
        if not rows or (rows[0][NUMBER], rows[0][STAMP]) != (self.number, self.stamp):
            return False
        for row in rows[1:]:
            event = to_event(row)
            if self.timeline.add(event, is_repeat(row, event)) is None:
                return False
        self.number, self.stamp = rows[-1][NUMBER], rows[-1][STAMP]
        return True


class Loader:
    """A caller has what it took to itself until it gives it back, so threads need no lock."""

    def __init__(self, queries: Queries, cache_size: int) -> None:
        self.logs = Logs(queries, keep=cache_size > 0)
        self._queries = queries
        self._cache_size = cache_size
        self._cache: OrderedDict[tuple[str, str], Folded] = OrderedDict()

    def take(
        self, connection: sa.Connection, learners: Collection[str], fold: Fold
    ) -> dict[str, Folded]:
        """Each learner's current timeline, in at most five queries."""
        queries, fingerprint = self._queries, fold.fingerprint
        ends = {row[0]: row for row in queries.ends(connection, dict.fromkeys(learners, 0))}
        current: dict[str, Folded] = {}
        behind: dict[str, Folded] = {}
        for learner in learners:
            _, number, stamp = ends.get(learner) or (learner, None, None)
            cached = self._cache.pop((learner, fingerprint), None)
            if number is None:
                current[learner] = Folded(Timeline(fold, fold.start(learner)), log=[])
            elif cached and (cached.number, cached.stamp) == (number, stamp):
                current[learner] = cached
            elif cached and number - cached.number <= _WORTH_A_SNAPSHOT:
                behind[learner] = cached
        if len(current) == len(learners):
            return current
        current |= self._caught_up(connection, behind)

        long = {n: 0 for n in learners if n not in current and ends[n][NUMBER] >= _WORTH_A_SNAPSHOT}
        saved: dict[str, Folded] = {}
        snapshots = queries.snapshots(connection, long, fingerprint=fingerprint)
        for learner, number, stamp, text in snapshots:
            with suppress(GraspkitError, *UNREADABLE):  # the log replaces a damaged one
                saved[learner] = Folded(Timeline.from_json(fold, text), number, stamp, number)
        current |= self._caught_up(connection, saved)

        rest = {learner: 0 for learner in learners if learner not in current}
        for learner, rows in self._tails(connection, rest).items():
            outgrown = behind.get(learner) or saved.get(learner)
            window = outgrown.timeline.wider if outgrown else WINDOW
            timeline = Timeline.replay(fold, learner, list(map(to_event, rows)), window)
            number, stamp = (rows[-1][NUMBER], rows[-1][STAMP]) if rows else (0, 0)
            current[learner] = Folded(timeline, number, stamp, log=rows)
        return current

    def give_back(self, learner: str, folded: Folded) -> None:
        if not folded.number:
            return
        folded.log = None
        self._cache[learner, folded.timeline.fold.fingerprint] = folded
        if len(self._cache) > self._cache_size:
            with suppress(KeyError):  # other threads took the rest
                self._cache.popitem(last=False)

    def forget(self, learner: str) -> None:
        self.logs.forget(learner)
        for key in list(self._cache):
            if key[0] == learner:
                self._cache.pop(key, None)

    def _caught_up(self, connection: sa.Connection, starts: dict[str, Folded]) -> dict[str, Folded]:
        tails = self._tails(connection, {name: start.number for name, start in starts.items()})
        return {name: start for name, start in starts.items() if start.catch_up(tails[name])}

    def _tails(self, connection: sa.Connection, starts: dict[str, int]) -> dict[str, list[Row]]:
        tails: dict[str, list[Row]] = {learner: [] for learner in starts}
        for row in self._queries.tails(connection, starts):
            tails[row[LEARNER]].append(row)
        return tails
