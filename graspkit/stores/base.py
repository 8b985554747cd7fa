"""What every store provides.

A store keeps each learner's events, of all courses, in order of arrival. States are a cache: a
store may keep a `Timeline` for a fold's fingerprint, and must bring it up to date before use.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager

from graspkit.errors import InputError
from graspkit.events.types import Event
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal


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
