"""A learner's state, kept equal to an in-order replay while events arrive in any order.

The last few opportunities can be undone. A retry or a late event that falls among them rewinds
and folds again; only one from further back, or a void, needs the whole log.
"""

from collections.abc import Sequence
from math import inf

from graspkit.mastery.events import Event, EventType
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState, Overwritten, Position
from graspkit.mastery.opportunities import grouped, opportunity_key, summed

WINDOW = 8

# One folded event or opportunity: its time, its tries, and what it replaced.
Entry = tuple[float, tuple[Event, ...], Overwritten, Position]

_VOID = EventType.VOID


class Timeline:
    __slots__ = ("fold", "horizon", "latest", "recent", "state")

    def __init__(self, fold: Fold, state: LearnerState) -> None:
        self.fold = fold
        self.state = state
        self.recent: list[Entry] = []
        self.horizon = -inf  # the time of the last entry that can no longer be undone
        self.latest = -inf

    @classmethod
    def replay(cls, fold: Fold, learner: str, events: Sequence[Event]) -> "Timeline":
        """Fold a learner's whole log, given in order of arrival."""
        timeline = cls(fold, fold.start(learner))
        courses = fold.catalog.courses
        timeline.state.count = sum(event.course in courses for event in events)
        for tries in grouped(list(filter(fold.concerns, events))):
            timeline._push(tries[0].at.timestamp(), tuple(tries))
        return timeline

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
        if event.type is _VOID:
            return None
        at = event.at.timestamp()
        if at >= self.latest:
            return self._push(at, (event,))
        if at < self.horizon:
            return None
        depth = sum(entry[0] > at for entry in self.recent)
        return self._refold(depth, (at, (event,)), replaces=False)

    def _add_try(self, event: Event) -> Overwritten | None:
        key = opportunity_key(event)
        for depth, (at, tries, _, _) in enumerate(reversed(self.recent), start=1):
            if opportunity_key(tries[0]) == key and event.at >= tries[0].at:
                tries = tuple(sorted((*tries, event), key=lambda one: one.at))
                return self._refold(depth, (at, tries), replaces=True)
        return None

    def _refold(
        self, depth: int, entry: tuple[float, tuple[Event, ...]], *, replaces: bool
    ) -> Overwritten:
        """Undo `depth` entries, and fold them again after `entry`, or with it for the first."""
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
        for at, tries in (entry, *undone[replaces:]):
            changes += self._push(at, tries)
        return changes

    def _push(self, at: float, tries: tuple[Event, ...]) -> Overwritten:
        state, recent = self.state, self.recent
        overwritten: Overwritten = []
        state.overwritten = overwritten
        recent.append((at, tries, overwritten, state.position()))
        self.fold.apply(state, summed(tries) if len(tries) > 1 else tries[0], at)
        self.latest = at
        if len(recent) > WINDOW:
            self.horizon = recent.pop(0)[0]
        return overwritten
