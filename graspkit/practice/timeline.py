"""A learner's state, kept equal to an in-order replay while events arrive in any order.

A timeline keeps the last few opportunities, and checkpoints of the state among them. A retry, a
void or a late event that falls there is folded again from a checkpoint. One from further back
needs the whole log. The timeline replayed from it keeps more, as a learner who had one such event
is likely to have others.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import Annotated

from pydantic import ConfigDict, PlainSerializer, PlainValidator, TypeAdapter, ValidationError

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

WINDOW = 8
_WIDEST = 512
# Measured with tracemalloc, and rounded up. A recent event takes about as much as a record.
_BYTES_WHEN_EMPTY, _BYTES_PER_RECORD, _BYTES_PER_COPIED_RECORD, _BYTES_PER_NAME = (
    4000,
    1300,
    60,
    150,
)


@dataclass(slots=True)
class Entry:
    """One folded event, or the sum of an opportunity's tries."""

    event: Annotated[Event, PlainValidator(from_row), PlainSerializer(to_row)]
    retried_at: datetime | None = None  # the time of the last try, where there are several


@dataclass
class _Saved:
    __pydantic_config__ = ConfigDict(ser_json_inf_nan="constants")

    checkpoint: LearnerState
    recent: list[Entry]
    horizon: datetime | None
    count: int
    digest: str  # of what the state depends on, from `Rulebook.digest_for`


class Timeline:
    """At least the last `window` opportunities can be changed without the log."""

    def __init__(self, fold: Fold, state: LearnerState, window: int = WINDOW) -> None:
        self.fold, self.state, self.window = fold, state, window
        self._stride = max(WINDOW, window // 8)
        self._recent: list[Entry] = []
        self._checkpoints: list[LearnerState] = []  # the state before every stride-th entry
        self._horizon: datetime | None = None  # the time of the last entry that was dropped

    @classmethod
    def replay(
        cls, fold: Fold, learner: str, events: Sequence[Event], window: int = WINDOW
    ) -> "Timeline":
        """Fold a learner's whole log, given in order of arrival."""
        timeline = cls(fold, fold.start(learner), window)
        own = list(filter(fold.concerns, events))
        groups = grouped(own)
        for tries in groups[:-window]:
            fold.apply(timeline.state, summed(tries))
            timeline._horizon = tries[0].at
        for tries in groups[-window:]:
            timeline._push(Entry(summed(tries), tries[-1].at if len(tries) > 1 else None))
        for event in own:
            timeline._note_arrival(event)
        return timeline

    @classmethod
    def from_json(cls, fold: Fold, text: str) -> "Timeline | None":
        """Read what `to_json` wrote. None if something that the learner met has changed since."""
        try:
            saved = _codec().validate_json(text, context=fold.catalog)
        except (KeyError, ValidationError):  # an id is gone, or another release wrote the text
            return None
        if saved.digest != fold.rulebook.digest_for(saved.checkpoint):
            return None
        saved.checkpoint.knowledge.untouched = fold.of(saved.checkpoint).tracer.untouched
        timeline = cls(fold, saved.checkpoint)
        timeline._horizon = saved.horizon
        for entry in saved.recent:
            timeline._push(entry)
        timeline.state.count = saved.count
        return timeline

    def to_json(self) -> str:
        """A checkpoint and what came after it, by field name, for a store to cache."""
        number = max(len(self._recent) - WINDOW, 0) // self._stride
        first = number * self._stride
        checkpoint = self._checkpoints[number] if self._recent else self.state
        saved = _Saved(
            checkpoint=checkpoint,
            recent=self._recent[first:],
            horizon=self._recent[first - 1].event.at if first else self._horizon,
            count=self.state.count,
            digest=self.fold.rulebook.digest_for(checkpoint),
        )
        return _codec().dump_json(saved, exclude_defaults=True, context=self.fold.catalog).decode()

    @property
    def size(self) -> int:
        """About how many bytes of memory this timeline takes."""
        state, copies = self.state, len(self._checkpoints)
        records = len(state.knowledge.records)
        names = len(state.attempts.numbers) + len(state.met.problems) + len(state.met.concepts)
        masks = (
            state.practice.seen.bit_length() // 4 + _BYTES_PER_COPIED_RECORD * records
        ) * copies
        recent = len(self._recent) + len(state.attempts.recent)
        return (
            _BYTES_WHEN_EMPTY
            + _BYTES_PER_RECORD * (records + recent)
            + _BYTES_PER_NAME * names
            + masks
        )

    @property
    def latest(self) -> datetime | None:
        """The time of the last event that counts."""
        return self._recent[-1].event.at if self._recent else self._horizon

    @property
    def next_window(self) -> int:
        """The window size for the timeline that will replace this one after a replay."""
        return min(self.window * 8, _WIDEST)

    def add(self, event: Event, repeat: bool) -> Replaced | None:
        """Fold in the event that arrived last, and return the records it replaced.

        `repeat` says that an earlier event has the same `opportunity_key`. None means that this
        timeline is of no more use, and the log must be replayed.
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
        index = bisect_right(self._recent, event.at, key=attrgetter("event.at"))
        return self._refold(index, [Entry(event), *self._recent[index:]])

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
        key = opportunity_key(event)
        for index, entry in reversed(list(enumerate(self._recent))):
            if opportunity_key(entry.event) != key:
                continue
            last_try_at = entry.retried_at or entry.event.at
            if event.at < last_try_at:
                return None
            if event.at - last_try_at > RETRY_WINDOW:
                return self._insert(event)
            total = Entry(tried_again(entry.event, event), event.at)
            return self._refold(index, [total, *self._recent[index + 1 :]])
        return None

    def _take_out(self, event_id: str) -> Replaced | None:
        """Undo an event that has no other tries.

        One try of several cannot be undone here, because the others might then be grouped
        differently.
        """
        for index, entry in enumerate(self._recent):
            if entry.event.id == event_id and entry.retried_at is None:
                return self._refold(index, self._recent[index + 1 :])
        return None

    def _refold(self, index: int, entries: list[Entry]) -> Replaced:
        """Replace all entries from `index` on with `entries`, and fold them again."""
        number = index // self._stride
        first = number * self._stride
        old, self.state = self.state, self._checkpoints[number]
        entries = self._recent[first:index] + entries
        del self._recent[first:], self._checkpoints[number:]
        for entry in entries:
            self._push(entry)
        self.state.count = old.count
        return old.knowledge.replaced_by(self.state.knowledge)

    def _push(self, entry: Entry) -> Replaced:
        recent, stride = self._recent, self._stride
        if len(recent) % stride == 0:
            if len(recent) >= self.window + stride:
                self._horizon = recent[stride - 1].event.at
                del recent[:stride], self._checkpoints[0]
            self._checkpoints.append(self.state.copy())
        recent.append(entry)
        return self.fold.apply(self.state, entry.event)


@cache
def _codec() -> TypeAdapter[_Saved]:
    return TypeAdapter(_Saved)
