"""A learner's state, kept equal to an in-order replay while events arrive in any order.

The last few opportunities can be undone. A retry, a void or a late event that falls among them
rewinds and folds again. One from further back needs the whole log, and the timeline replayed
from it keeps more to undo, as a learner who had one such event is likely to have more.
"""

from bisect import bisect_right
from collections.abc import Sequence
from math import inf
from operator import itemgetter

from graspkit.events.opportunities import grouped, opportunity_key, summed
from graspkit.events.types import Event, Void
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState, Overwritten, Position

WINDOW = 8
_WIDEST = 512

# One folded event or opportunity: its time, its tries, and what it replaced.
Entry = tuple[float, tuple[Event, ...], Overwritten, Position]


class Timeline:
    __slots__ = ("fold", "horizon", "latest", "recent", "state", "window")

    def __init__(self, fold: Fold, state: LearnerState, window: int = WINDOW) -> None:
        self.window = window
        self.fold = fold
        self.state = state
        self.recent: list[Entry] = []
        self.horizon = -inf  # the time of the last entry that can no longer be undone
        self.latest = -inf

    @classmethod
    def replay(
        cls, fold: Fold, learner: str, events: Sequence[Event], window: int = WINDOW
    ) -> "Timeline":
        """Fold a learner's whole log, given in order of arrival."""
        timeline = cls(fold, fold.start(learner), window)
        courses = fold.catalog.courses
        timeline.state.count = sum(event.course in courses for event in events)
        for tries in grouped(list(filter(fold.concerns, events))):
            timeline._push(tries[0].at.timestamp(), tuple(tries))
        return timeline

    @property
    def wider(self) -> int:
        """The window for the replay that takes this timeline's place."""
        return min(self.window * 8, _WIDEST)

    def add(self, event: Event, repeat: bool) -> Overwritten | None:
        """Fold in the event that arrived last, and return the records it replaced, oldest first.

        `repeat` says that an earlier event has the same `opportunity_key`. None means that this
        timeline is of no more use, and the log must be replayed.
        """
        if event.course in self.fold.catalog.courses:
            self.state.count += 1
        elif not self.fold.concerns(event):
            return []
        if repeat:
            return self._add_try(event)
        if type(event.detail) is Void:
            return self._take_out(event.detail.target)
        at = event.at.timestamp()
        if at >= self.latest:
            return self._push(at, (event,))
        if at < self.horizon:
            return None
        depth = len(self.recent) - bisect_right(self.recent, at, key=itemgetter(0))
        return self._refold(depth, [(at, (event,))], replaces=False)

    def _add_try(self, event: Event) -> Overwritten | None:
        key = opportunity_key(event)
        for depth, (at, tries, _, _) in enumerate(reversed(self.recent), start=1):
            if opportunity_key(tries[0]) == key and event.at >= tries[0].at:
                tries = tuple(sorted((*tries, event), key=lambda one: one.at))
                return self._refold(depth, [(at, tries)], replaces=True)
        return None

    def _take_out(self, event_id: str) -> Overwritten | None:
        """Undo an event that stands alone. One try of several may move the others in time."""
        for depth, (_, tries, _, _) in enumerate(reversed(self.recent), start=1):
            # One entry must stay, to say how far time has come.
            if len(tries) == 1 and tries[0].id == event_id and len(self.recent) > 1:
                changes = self._refold(depth, [], replaces=True)
                self.latest = self.recent[-1][0]
                return changes
        return None

    def _refold(
        self, depth: int, entries: list[tuple[float, tuple[Event, ...]]], *, replaces: bool
    ) -> Overwritten:
        """Undo `depth` entries; fold `entries`, then the undone, less the first if replaced."""
        state = self.state
        state.overwritten = changes = []
        undone = []
        for _ in range(depth):
            at, tries, overwritten, position = self.recent.pop()
            for concept, old in reversed(overwritten):
                state.put(concept, state.record(concept), old)
            state.move_to(position)
            undone.append((at, tries))
        undone.reverse()
        for at, tries in (*entries, *undone[replaces:]):
            changes += self._push(at, tries)
        return changes

    def _push(self, at: float, tries: tuple[Event, ...]) -> Overwritten:
        state, recent = self.state, self.recent
        overwritten: Overwritten = []
        state.overwritten = overwritten
        recent.append((at, tries, overwritten, state.position()))
        self.fold.apply(state, summed(tries) if len(tries) > 1 else tries[0], at)
        self.latest = at
        if len(recent) > self.window:
            self.horizon = recent.pop(0)[0]
        return overwritten
