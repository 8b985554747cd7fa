"""Keeps a learner's state correct when events arrive out of order.

A timeline keeps the opportunities of about the last two days, and checkpoints: copies of the state
at points among them. If a retry, a void or a late event falls in that period, the timeline goes
back to a checkpoint and applies the later events again.

An older one needs a replay of the whole log. The new timeline then keeps more opportunities,
because a learner who had one such event is likely to have others.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from operator import attrgetter
from typing import Annotated, Any

from pydantic import ConfigDict, PlainSerializer, PlainValidator, TypeAdapter, ValidationError

from graspkit.bits import members
from graspkit.events.codec import from_row, to_row
from graspkit.events.opportunities import (
    RETRY_WINDOW,
    grouped,
    opportunity_key,
    summed,
    tried_again,
)
from graspkit.events.types import Earned, Event, Help, Void
from graspkit.mastery.tracer import Replaced
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.rulebook import Met

# The fewest and the most opportunities that a timeline keeps.
WINDOW, _WIDEST = 8, 512
# Between those numbers, it keeps the opportunities of this span, so that a sync a day late fits.
_KEPT_SPAN = timedelta(days=2)
# Checkpoints take memory, so the older ones are this many opportunities apart.
_LONG_SEGMENT = 64
# In bytes. Measured with tracemalloc, and rounded up.
_SIZE_WHEN_EMPTY = 4000
_SIZE_OF_RECORD = 1300  # or of a recent event, which takes about as much
_SIZE_OF_COPIED_RECORD = 60
_SIZE_OF_NAME = 150


@dataclass(slots=True)
class Entry:
    """One folded event, or the sum of an opportunity's tries."""

    event: Annotated[Event, PlainValidator(from_row), PlainSerializer(to_row)]
    retried_at: datetime | None = None  # the time of the last try, where there are several


@dataclass(slots=True)
class _Segment:
    """Some entries in order of time, and the state before the first of them."""

    checkpoint: LearnerState
    entries: list[Entry]


@dataclass
class _Header:
    """The first line of a snapshot. It tells whether the rest is worth reading."""

    met: Met
    compared: list[str]
    digest: str


@dataclass
class _Body:
    __pydantic_config__ = ConfigDict(ser_json_inf_nan="constants")

    checkpoint: LearnerState
    recent: list[Entry]
    horizon: datetime | None
    count: int


class Timeline:
    """A state with its recent events.

    At least the last `window` opportunities can be changed without reading the log.
    """

    def __init__(self, fold: Fold, state: LearnerState, window: int = WINDOW) -> None:
        self.fold, self.state, self.window = fold, state, window
        self.latest: datetime | None = None  # the time of the last event that counts
        self.refolded = 0  # how many entries were folded again, since a journal last set this to 0
        self._segments: list[_Segment] = []
        self._horizon: datetime | None = None  # the time of the last entry that was dropped

    @classmethod
    def replay(
        cls, fold: Fold, learner: str, events: Sequence[Event], window: int = WINDOW
    ) -> "Timeline":
        """Fold a learner's whole log, given in order of arrival."""
        timeline = cls(fold, fold.start(learner), window)
        own = list(filter(fold.concerns, events))
        groups = grouped(own)
        old = bisect_left(groups, -_KEPT_SPAN, key=lambda tries: tries[0].at - groups[-1][0].at)
        dropped = max(0, min(old, len(groups) - window), len(groups) - _WIDEST)
        for tries in groups[:dropped]:
            fold.apply(timeline.state, summed(tries))
        if dropped:
            timeline._horizon = groups[dropped - 1][0].at
        for tries in groups[dropped:]:
            timeline._push(Entry(summed(tries), tries[-1].at if len(tries) > 1 else None))
        for event in own:
            timeline._note_arrival(event)
        return timeline

    @classmethod
    def from_json(cls, fold: Fold, text: str) -> "Timeline | None":
        """Read what `to_json` wrote. None if something that the learner met has changed since."""
        first_line, _, rest = text.partition("\n")
        try:
            header = _codec(_Header).validate_json(first_line)
            if header.digest != fold.rulebook.digest_for(header.met, header.compared):
                return None
            body = _codec(_Body).validate_json(rest, context=fold.catalog)
        except (KeyError, ValidationError):  # an id is gone, or another release wrote the text
            return None
        state = body.checkpoint
        state.met, state.knowledge.untouched = header.met, fold.of(state).tracer.untouched
        timeline = cls(fold, state)
        timeline.latest = timeline._horizon = body.horizon
        for entry in body.recent:
            timeline._push(entry)
        timeline.state.count = body.count
        return timeline

    def to_json(self) -> str:
        """A recent checkpoint and what came after it, as two lines of JSON for a store to cache."""
        older, newer = self._segments[:-2], self._segments[-2:]
        checkpoint = newer[0].checkpoint if newer else self.state
        catalog, met = self.fold.catalog, checkpoint.met
        compared = [catalog.concepts[each].id for each in members(checkpoint.practice.compared)]
        header = _Header(met, compared, self.fold.rulebook.digest_for(met, compared))
        body = _Body(
            checkpoint=replace(checkpoint, met=Met()),
            recent=[entry for segment in newer for entry in segment.entries],
            horizon=older[-1].entries[-1].event.at if older else self._horizon,
            count=self.state.count,
        )
        lines = (
            _codec(_Header).dump_json(header),
            _codec(_Body).dump_json(body, exclude_defaults=True, context=catalog),
        )
        return b"\n".join(lines).decode()

    @property
    def size(self) -> int:
        """About how many bytes of memory this timeline takes."""
        state, records = self.state, len(self.state.knowledge.records)
        names = len(state.attempts.numbers) + len(state.met.problems) + len(state.met.concepts)
        checkpoint = state.practice.seen.bit_length() // 4 + _SIZE_OF_COPIED_RECORD * records
        recent = self._length() + len(state.attempts.recent)
        return (
            _SIZE_WHEN_EMPTY
            + _SIZE_OF_RECORD * (records + recent)
            + _SIZE_OF_NAME * names
            + checkpoint * len(self._segments)
        )

    @property
    def next_window(self) -> int:
        """The window size for the timeline that will replace this one after a replay."""
        return min(self.window * 8, _WIDEST)

    def add(self, event: Event, repeat: bool) -> Replaced | None:
        """Apply the event that has just arrived, and return the records that it replaced.

        `repeat` says that an earlier event has the same `opportunity_key`. A result of None means
        that this timeline cannot take the event. The caller must then drop it, and replay the log.
        """
        if not self.fold.concerns(event):
            return {}
        self._note_arrival(event)
        if isinstance(event, Help):
            return None if self.state.attempts.is_late(event) else {}
        if repeat:
            return self._add_try(event)
        if isinstance(event, Void):
            return self._take_out(event.target)
        return self._insert(event)

    def _insert(self, event: Event) -> Replaced | None:
        if (latest := self.latest) is None or event.at >= latest:
            return self._push(Entry(event))
        if self._horizon and event.at < self._horizon:
            return None
        if self.refolded > max(self.state.count, _LONG_SEGMENT):
            return None  # this is a batch of late events, and one replay after it costs less
        recent = self._recent()
        index = bisect_right(recent, event.at, key=attrgetter("event.at"))
        return self._refold(index, [Entry(event), *recent[index:]])

    def _note_arrival(self, event: Event) -> None:
        self.state.attempts.add(event)
        self.state.met.add(event)
        # The count seeds the selector. `Help` and `Earned` events must not change the next
        # task, so they are not counted.
        if event.course in self.fold.catalog.courses and not isinstance(event, Help | Earned):
            self.state.count += 1

    def _add_try(self, event: Event) -> Replaced | None:
        """Add a try to the last opportunity with the same key.

        If that one was too long ago, start a new opportunity.
        """
        key, recent = opportunity_key(event), self._recent()
        for index in reversed(range(len(recent))):
            entry = recent[index]
            if opportunity_key(entry.event) != key:
                continue
            last_try_at = entry.retried_at or entry.event.at
            if event.at < last_try_at:
                return None
            if event.at - last_try_at > RETRY_WINDOW:
                return self._insert(event)
            total = Entry(tried_again(entry.event, event), event.at)
            return self._refold(index, [total, *recent[index + 1 :]])
        return None

    def _take_out(self, event_id: str) -> Replaced | None:
        """Undo an event that has no other tries.

        One try of several cannot be undone here, because the others might then be grouped
        differently.
        """
        recent = self._recent()
        for index, entry in enumerate(recent):
            if entry.event.id == event_id and entry.retried_at is None:
                return self._refold(index, recent[index + 1 :])
        return None

    def _refold(self, index: int, entries: list[Entry]) -> Replaced:
        """Replace all entries from `index` on with `entries`, and fold them again."""
        recent, old = self._recent(), self.state
        first = len(recent)
        while first > index or self.state is old:
            segment = self._segments.pop()
            first, self.state = first - len(segment.entries), segment.checkpoint
        self.latest = recent[first - 1].event.at if first else self._horizon
        for entry in recent[first:index] + entries:
            self._push(entry)
        self.state.count = old.count
        self.refolded += len(entries) + 1
        return old.knowledge.replaced_by(self.state.knowledge)

    def _push(self, entry: Entry) -> Replaced:
        """Fold in an entry that comes after all the others."""
        segments, self.latest = self._segments, entry.event.at
        if not segments or len(segments[-1].entries) >= WINDOW:
            self._thin_out(entry.event.at)
            segments.append(_Segment(self.state.copy(), []))
        segments[-1].entries.append(entry)
        return self.fold.apply(self.state, entry.event)

    def _thin_out(self, now: datetime) -> None:
        """Save memory: drop old entries that are not needed, and join two short segments."""
        segments = self._segments
        while len(segments) > 1:
            last_at = segments[0].entries[-1].event.at
            needed = _WIDEST if now - last_at <= _KEPT_SPAN else self.window
            if self._length() - len(segments[0].entries) < needed:
                break
            self._horizon = last_at
            del segments[0]
        if len(segments) > 2 and len(segments[-3].entries) < _LONG_SEGMENT:
            segments[-3].entries.extend(segments[-2].entries)
            del segments[-2]

    def _recent(self) -> list[Entry]:
        return [entry for segment in self._segments for entry in segment.entries]

    def _length(self) -> int:
        return sum([len(segment.entries) for segment in self._segments])


@cache
def _codec(part: type) -> TypeAdapter[Any]:
    return TypeAdapter(part)
