"""Learners' states on a SQL store: loading them, and adding to them during a write.

Logs only grow, and each write leaves a random stamp on its events. So whatever was folded up to
some event is good exactly if the log still has that event's stamp in that place. No roll-back,
erasure or restored backup can make a stale state pass, and no cache has to be invalidated.
"""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import attrs

from graspkit.errors import GraspkitError, InputError
from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.practice.fold import Fold
from graspkit.practice.journal import Journal
from graspkit.practice.timeline import WINDOW, Timeline
from graspkit.stores.base import courses_of
from graspkit.stores.sql import queries
from graspkit.stores.sql.concept_states import Change
from graspkit.stores.sql.connection import Connection
from graspkit.stores.sql.queries import UNREADABLE, End, Head, Stored

# About as many events as can be read and folded in the time it takes to load a snapshot.
_WORTH_A_SNAPSHOT = 64
_SNAPSHOT_EVERY = 32
_EVENTS_AT_ONCE = 10_000
_KEYS_PER_LOOKUP = 50  # one look-up costs about as much as reading the keys of this many events


@attrs.define
class Folded:
    """A timeline, and how much of the log it holds."""

    timeline: Timeline
    end: End
    saved: int = 0  # the number of the last snapshot known to lead here without a replay

    def catch_up(self, tail: Sequence[Stored]) -> bool:
        """Fold in the log from this one's end on. False if that cannot give the right state."""
        if not tail or tail[0].end != self.end:
            return False
        for event, _, opens in tail[1:]:
            repeat = opens is None and opportunity_key(event) is not None
            if self.timeline.add(event, repeat) is None:
                return False
        self.end = tail[-1].end
        return True


class Loader:
    """Gets states from this worker's cache, a snapshot, or the whole log.

    A caller has what it took to itself until it gives it back, so threads need no lock.
    """

    def __init__(self, cache_size: int) -> None:
        if type(cache_size) is not int or cache_size < 0:
            raise InputError(f"cache_size must be a whole number from 0: got {cache_size!r}.")
        self._cache_size = cache_size
        self._cache: OrderedDict[tuple[str, str], Folded] = OrderedDict()

    def take(
        self, connection: Connection, ends: Mapping[str, End], fold: Fold
    ) -> dict[str, Folded]:
        """The current timeline of each learner, given where their logs end."""
        current: dict[str, Folded] = {}
        behind: dict[str, Folded] = {}
        for learner, end in ends.items():
            cached = self._cache.pop((learner, fold.fingerprint), None)
            if not end.number:
                current[learner] = Folded(Timeline(fold, fold.start(learner)), end)
            elif cached and cached.end == end:
                current[learner] = cached
            elif cached and end.number - cached.end.number <= _WORTH_A_SNAPSHOT:
                behind[learner] = cached
        if len(current) == len(ends):
            return current
        current |= _caught_up(connection, behind)

        long = [n for n in ends if n not in current and ends[n].number >= _WORTH_A_SNAPSHOT]
        saved: dict[str, Folded] = {}
        for learner, number, stamp, text in queries.snapshots(connection, long, fold.fingerprint):
            with suppress(GraspkitError, *UNREADABLE):  # the log replaces a damaged one
                timeline = Timeline.from_json(fold, text)
                if timeline and timeline.state.learner == learner:  # or it was renamed in SQL
                    saved[learner] = Folded(timeline, End(number, stamp), number)
        current |= _caught_up(connection, saved)

        for some in batches({n: ends[n].number for n in ends if n not in current}):
            for learner, log in queries.tails(connection, dict.fromkeys(some, 0)):
                outgrown = behind.get(learner) or saved.get(learner)
                window = outgrown.timeline.next_window if outgrown else WINDOW
                timeline = Timeline.replay(fold, learner, [one.event for one in log], window)
                current[learner] = Folded(timeline, log[-1].end if log else End())
        return current

    def give_back(self, taken: Mapping[str, Folded]) -> None:
        for learner, folded in taken.items():
            if folded.end.number:
                self._cache[learner, folded.timeline.fold.fingerprint] = folded
        with suppress(KeyError):  # other threads took the rest
            while len(self._cache) > self._cache_size:
                self._cache.popitem(last=False)

    def forget(self, learner: str) -> None:
        for key in list(self._cache):
            if key[0] == learner:
                self._cache.pop(key, None)


def _caught_up(connection: Connection, starts: dict[str, Folded]) -> dict[str, Folded]:
    tails = queries.tails(connection, {name: start.end.number for name, start in starts.items()})
    return {name: starts[name] for name, tail in tails if starts[name].catch_up(tail)}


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
    """Snapshot those of these locked learners who would otherwise take long to load."""
    due = {
        learner: folded
        for learner, folded in states.items()
        if folded.end.number >= max(_WORTH_A_SNAPSHOT, folded.saved + _SNAPSHOT_EVERY)
    }
    if not due:
        return
    course = fold.catalog.course.id
    rows = [(n, fold.fingerprint, course, *f.end, f.timeline.to_json()) for n, f in due.items()]
    queries.save_snapshots(connection, rows)
    queries.prune_snapshots(connection, [n for n, f in due.items() if not f.saved], course)
    for folded in due.values():
        folded.saved = folded.end.number


class SqlJournal(Journal):
    """One locked learner's log. New events wait in `added` until the write ends."""

    def __init__(self, connection: Connection, loaded: Folded, head: Head, stamp: int) -> None:
        super().__init__(loaded.timeline.state.learner, loaded.timeline.fold, loaded.timeline)
        self._connection, self._loaded, self._stamp = connection, loaded, stamp
        self.added: list[Stored] = []
        self.head = head
        self.found: dict[str, Event] = {}  # by id
        self._opened: set[bytes] = set()
        self._stored_keys: set[str | bytes] | None = None if loaded.end.number else set()
        self._lookups_left = 3 + loaded.end.number // _KEYS_PER_LOOKUP

    def find(self, event_id: str) -> Event | None:
        if event_id not in self.found and self._may_be_stored(event_id):
            for stored in queries.find(self._connection, {self.learner: [event_id]}):
                self.found[event_id] = stored.event
        return self.found.get(event_id)

    def events(self) -> Sequence[Event]:
        return queries.log(self._connection, self.learner) + [one.event for one in self.added]

    def keep(self, event: Event) -> bool:
        opens, repeat = None, False
        if (key := opportunity_key(event)) is not None:
            opens = queries.digest(key)
            repeat = opens in self._opened or (
                self._may_be_stored(opens)
                and queries.is_opened(self._connection, self.learner, opens)
            )
            self._opened.add(opens)
        end = End(self._loaded.end.number + len(self.added) + 1, self._stamp)
        self.added.append(Stored(event, end, None if repeat else opens))
        self.found[event.id] = event
        return repeat

    def folded(self) -> Folded:
        """Where the learner stands with all that was appended."""
        if not self.added:
            return self._loaded
        self.state()
        assert self.timeline is not None
        saved = self._loaded.saved if self.timeline is self._loaded.timeline else 0
        return Folded(self.timeline, self.added[-1].end, saved)

    def change(self) -> Change:
        courses = {course for stored in self.added for course in courses_of(stored.event)}
        return Change(self.state(), self.head.enrolments, courses, self.changed_concepts())

    def _may_be_stored(self, key: str | bytes) -> bool:
        """Ask key by key until that has cost as much as reading all keys, and then read them."""
        if key in self.head.absent:
            return False
        self._lookups_left -= 1
        if self._stored_keys is None and self._lookups_left < 0:
            self._stored_keys = queries.keys(self._connection, self.learner)
        return self._stored_keys is None or key in self._stored_keys
