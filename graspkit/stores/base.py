"""What every store provides.

A store keeps each learner's events, of all courses, in order of arrival. States are a cache: a
store may keep a `Timeline` for a fold's fingerprint, and must bring it up to date before use.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime

from graspkit.errors import InputError
from graspkit.events.types import Event
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState, Overwritten
from graspkit.mastery.timeline import WINDOW, Timeline


class Journal(ABC):
    """One learner's log and state, held by one writer at a time."""

    __slots__ = ("_window", "fold", "learner", "timeline")

    def __init__(self, learner: str, fold: Fold, timeline: Timeline | None = None) -> None:
        self.learner = learner
        self.fold = fold
        self.timeline = timeline  # None until the log has been replayed
        self._window = WINDOW

    @abstractmethod
    def find(self, event_id: str) -> Event | None:
        """The learner's event with this id, in any course."""

    @abstractmethod
    def events(self) -> Sequence[Event]:
        """All of the learner's events in order of arrival, those just appended included."""

    @abstractmethod
    def keep(self, event: Event) -> bool:
        """Add an event to the log. True if an earlier one has the same `opportunity_key`."""

    def state(self) -> LearnerState:
        return (self.timeline or self._replay()).state

    def latest(self) -> datetime | None:
        """The time of the last event that counts."""
        recent = (self.timeline or self._replay()).recent
        return recent[-1][1][0].at if recent else None

    def fold_in(self, event: Event) -> tuple[Timeline, Overwritten]:
        """As `append`, with any replay done at once. Also returns the records it replaced."""
        timeline = self.timeline or self._replay()
        replaced = timeline.add(event, self.keep(event))
        if replaced is None:
            self.outgrow(timeline)
            before, timeline = timeline.state, self._replay()
            replaced = before.replaced_by(timeline.state)
        return timeline, replaced

    def append(self, event: Event) -> None:
        """Log an event and fold it in.

        If that takes a replay, it waits until the state is next asked for, so a batch of late
        events costs only one.
        """
        repeat = self.keep(event)
        if self.timeline and self.timeline.add(event, repeat) is None:
            self.outgrow(self.timeline)

    def outgrow(self, timeline: Timeline) -> None:
        """Drop a timeline that could not take an event."""
        self.timeline, self._window = None, timeline.wider

    def _replay(self) -> Timeline:
        self.timeline = Timeline.replay(self.fold, self.learner, self.events(), self._window)
        return self.timeline


class Store(ABC):
    """Safe to share between threads and tutors. A failure is a `StoreError`."""

    @abstractmethod
    def write(self, learner: str, fold: Fold) -> AbstractContextManager[Journal]:
        """Lock one learner. What the block appends is durable once it ends, or lost if it fails."""

    @abstractmethod
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> AbstractContextManager[Mapping[str, Journal]]:
        """As `write`, for several learners in one transaction.

        `ids` are the (learner, event id) pairs that `find` will be asked for, to fetch at once.
        """

    @abstractmethod
    def read(self, learner: str, fold: Fold) -> AbstractContextManager[LearnerState]:
        """The learner's current state, which no writer changes before the block ends."""

    def states(self, learners: Sequence[str], fold: Fold) -> Iterator[LearnerState]:
        """The states of many learners, in the order given. Each is the caller's own."""
        for learner in learners:
            with self.read(learner, fold) as state:
                own = state.copy()
            yield own

    @abstractmethod
    def events(self, learner: str) -> Sequence[Event]:
        """One learner's events in order of arrival."""

    @abstractmethod
    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        """Sorted: those with an event in one of these courses, on this problem if one is given."""

    @abstractmethod
    def scan(self) -> Iterator[Event]:
        """Every event, a learner at a time, each learner's in order of arrival."""

    @abstractmethod
    def erase(self, learner: str) -> int:
        """Remove every trace of a learner, in all courses. Returns the number of events."""

    def within(self, connection: object) -> "Store":
        """This store, working inside the caller's open transaction."""
        raise InputError(f"{type(self).__name__} has no transactions to join. Use a SQL store.")

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call back once what was just written is durable."""
        callback()

    def close(self) -> None:  # noqa: B027 (most stores hold nothing)
        """Release connections."""
