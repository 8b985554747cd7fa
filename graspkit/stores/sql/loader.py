"""Loads learners' states: from this worker's cache, from a snapshot, or from the whole log.

Each write puts a random number, its stamp, on its events. A cached state remembers the number and
the stamp of its last event, and is used only if the log still has both. So a roll-back, an erasure
or a restored backup is always noticed, and no cache has to be told about it.
"""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import attrs

from graspkit.errors import GraspkitError, InputError
from graspkit.events.opportunities import opportunity_key
from graspkit.practice.fold import Fold
from graspkit.practice.timeline import WINDOW, Timeline
from graspkit.stores.sql import queries
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.queries import UNREADABLE, End, Stored
from graspkit.stores.sql.versions import scope_of

#: The most memory that one store's cache takes, by `Timeline.size`.
CACHE_BYTES = 256 * 2**20
#: A log of up to this many events may be replayed under a lock. That takes a few milliseconds.
SHORT_LOG = 200
# About as many events as can be read and folded in the time it takes to load a snapshot.
_WORTH_A_SNAPSHOT = 64
_SNAPSHOT_EVERY = 32
_EVENTS_AT_ONCE = 10_000


class LongReplay(Exception):
    """A long log must be replayed, but a lock is held.

    The store catches this, releases the lock, and does the work again without it.
    """

    def __init__(self, window: int = WINDOW) -> None:
        self.window = window  # for the timeline that is replayed


@attrs.define
class Folded:
    """A timeline, and how much of the log it holds."""

    timeline: Timeline
    end: End
    # The event number of the last snapshot from which this state can be reached without a replay.
    saved: int = 0

    def catch_up(self, tail: Sequence[Stored]) -> bool:
        """Apply the newer events. Return False if the whole log must be replayed instead.

        `tail` must start with the last event that this timeline already includes.
        """
        if not tail or tail[0].end != self.end:
            return False
        for event, _, opens in tail[1:]:
            repeat = opens is None and opportunity_key(event) is not None
            if self.timeline.add(event, repeat) is None:
                return False
        self.end = tail[-1].end
        return True


class Loader:
    """Loads timelines, and caches them.

    `take` removes a timeline from the cache, and `give_back` returns it. Only one thread has it in
    between, so no lock is needed.
    """

    def __init__(self, cache_size: int) -> None:
        if type(cache_size) is not int or cache_size < 0:
            raise InputError(f"cache_size must be a whole number from 0: got {cache_size!r}.")
        self._cache_size = cache_size
        # Keyed by learner and fingerprint. Each timeline is kept with its size in bytes. The least
        # recently used comes first.
        self._cache: OrderedDict[tuple[str, str], tuple[Folded, int]] = OrderedDict()
        # Bytes added since the cache was last measured, minus the room that was free.
        self._uncounted = 0

    def take(
        self, connection: Connection, ends: Mapping[str, End], fold: Fold, *, is_quick: bool = False
    ) -> dict[str, Folded]:
        """The current timeline of each learner, given where their logs end.

        If it `is_quick`, this raises `LongReplay` where it would have to replay a long log.
        """
        current: dict[str, Folded] = {}
        behind: dict[str, Folded] = {}
        for learner, end in ends.items():
            cached, size = self._cache.pop((learner, fold.fingerprint), (None, 0))
            self._uncounted -= size
            if not end.number:
                current[learner] = Folded(Timeline(fold, fold.start(learner)), end)
            elif cached and cached.end == end:
                current[learner] = cached
            elif cached and end.number - cached.end.number <= _WORTH_A_SNAPSHOT:
                behind[learner] = cached
        if len(current) == len(ends):
            return current
        current |= _caught_up(connection, behind)

        # Another version's snapshot is good too, unless something that the learner met has changed.
        for is_own in (True, False):
            long = [n for n in ends if n not in current and ends[n].number >= _WORTH_A_SNAPSHOT]
            saved = _snapshots(connection, long, fold, is_own=is_own)
            current |= _caught_up(connection, saved)
            behind = saved | behind

        windows = {learner: folded.timeline.next_window for learner, folded in behind.items()}
        for some in batches({n: ends[n].number for n in ends if n not in current}):
            if is_quick and any(ends[learner].number > SHORT_LOG for learner in some):
                raise LongReplay
            for learner, log in queries.tails(connection, dict.fromkeys(some, 0)):
                events, window = [one.event for one in log], windows.get(learner, WINDOW)
                timeline = Timeline.replay(fold, learner, events, window)
                current[learner] = Folded(timeline, log[-1].end if log else End())
        return current

    def give_back(self, taken: Mapping[str, Folded]) -> None:
        for learner, folded in taken.items():
            if folded.end.number:
                size = folded.timeline.size
                self._cache[learner, folded.timeline.fold.fingerprint] = folded, size
                self._uncounted += size
        with suppress(KeyError):  # other threads took the rest
            while len(self._cache) > self._cache_size:
                self._uncounted -= self._cache.popitem(last=False)[1][1]
            # A running total could drift between threads, so it only says when to measure anew.
            if self._uncounted > 0:
                total = sum(size for _, size in list(self._cache.values()))
                while total > CACHE_BYTES * 0.9:
                    total -= self._cache.popitem(last=False)[1][1]
                self._uncounted = -CACHE_BYTES // 10

    def forget(self, learner: str) -> None:
        for key in list(self._cache):
            if key[0] == learner:
                self._cache.pop(key, None)


def batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    """Learners in groups whose logs, of these lengths, can be held in memory together."""
    batch: list[str] = []
    total = 0
    for learner, size in sizes.items():
        batch.append(learner)
        total += max(size, 10)  # the state of a learner with few events takes room too
        if total >= _EVENTS_AT_ONCE:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def save_snapshots(connection: Connection, fold: Fold, states: Mapping[str, Folded]) -> None:
    """Save a snapshot for each of these locked learners who would otherwise load slowly."""
    due = {
        learner: folded
        for learner, folded in states.items()
        if folded.end.number >= max(_WORTH_A_SNAPSHOT, folded.saved + _SNAPSHOT_EVERY)
    }
    if not due:
        return
    scope, version = scope_of(fold), fold.rulebook.version
    rows = [(n, version, scope, *f.end, f.timeline.to_json()) for n, f in due.items()]
    queries.save_snapshots(connection, rows)
    queries.prune_snapshots(connection, due, scope)
    for folded in due.values():
        folded.saved = folded.end.number


def _snapshots(
    connection: Connection, learners: Sequence[str], fold: Fold, *, is_own: bool
) -> dict[str, Folded]:
    """The latest snapshot of each learner that is good for the fold."""
    version = fold.rulebook.version
    rows = queries.snapshots(connection, learners, scope_of(fold), version, is_own=is_own)
    found: dict[str, Folded] = {}
    for learner, number, stamp, text in rows:
        with suppress(GraspkitError, *UNREADABLE):  # the log replaces a damaged one
            timeline = None if learner in found else Timeline.from_json(fold, text)
            if timeline and timeline.state.learner == learner:  # or it was renamed in SQL
                found[learner] = Folded(timeline, End(number, stamp), number)
    return found


def _caught_up(connection: Connection, starts: dict[str, Folded]) -> dict[str, Folded]:
    tails = queries.tails(connection, {name: start.end.number for name, start in starts.items()})
    return {name: starts[name] for name, tail in tails if starts[name].catch_up(tail)}
