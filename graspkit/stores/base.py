"""What every store provides.

A store keeps each learner's events, of all courses, in order of arrival. States are only a cache. A
store may keep a `Timeline` for each `Fold.fingerprint`, but must apply any newer events before it
uses one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import TypeVar

from graspkit.errors import InputError
from graspkit.events.types import Event, problem_in
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal, ListJournal
from graspkit.stores.cohorts import CohortQuery, ConceptRow, TransitionPage

T = TypeVar("T")


def courses_of(event: Event) -> set[str]:
    """The event's course, and the others whose concepts it names, as `:course:concept`."""
    return {event.course, *(name.split(":")[1] for name in event.concepts if name.startswith(":"))}


class Store(ABC):
    """Safe to share between threads and tutors. A failure is a `StoreError`.

    A subclass needs only the four abstract methods. The others work from those, by replaying a
    learner's log for each call. Such a store has no feed and no signing key.
    """

    @abstractmethod
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> AbstractContextManager[Mapping[str, Journal]]:
        """Lock these learners, and give a journal for each.

        When the `with` block ends, the events that it appended must be durable. If it raises an
        error, nothing may be stored.

        `ids` are the (learner, event id) pairs that `Journal.find` will be asked for. A store may
        fetch them in advance, or ignore them.
        """

    @abstractmethod
    def events(self, learner: str) -> Sequence[Event]:
        """One learner's events in order of arrival."""

    @abstractmethod
    def scan(self) -> Iterator[Event]:
        """Every event, a learner at a time, each learner's in order of arrival."""

    @abstractmethod
    def erase(self, learner: str) -> int:
        """Remove every trace of a learner, in all courses. Returns the number of events."""

    @contextmanager
    def write(self, learner: str, fold: Fold) -> Iterator[Journal]:
        """As `write_many`, for one learner."""
        with self.write_many([learner], fold) as journals:
            yield journals[learner]

    def update(
        self,
        learner: str,
        fold: Fold,
        work: Callable[[Journal], T],
        event_id: str | None = None,
        task: str | None = None,
    ) -> T:
        """Call `work` with the learner's journal, and store what it appends.

        A store may call `work` again with a new journal, and then only the last call counts.
        `event_id` and `task` are what the journal will be asked about, to fetch beforehand.
        """
        with self.write(learner, fold) as journal:
            return work(journal)

    def update_many(
        self,
        learners: Collection[str],
        fold: Fold,
        work: Callable[[Journal], T],
        ids: Collection[tuple[str, str]] = (),
    ) -> list[T]:
        """As `update`, for several learners in one transaction. The results are in their order."""
        with self.write_many(learners, fold, ids) as journals:
            return [work(journals[learner]) for learner in sorted(learners)]

    def merge(
        self, source: str, into: str, fold: Fold, work: Callable[[Journal, Sequence[Event]], T]
    ) -> T:
        """Call `work` with the journal of `into` and the events of `source`, and erase `source`.

        Both happen in one transaction.
        """
        raise InputError(f"{type(self).__name__} cannot merge learners.")

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        """The learner's current state, which no writer changes before the block ends."""
        yield ListJournal(learner, fold, self.events(learner)).state()

    def states(self, learners: Sequence[str], fold: Fold) -> Iterator[LearnerState]:
        """The states of many learners, in the order given. Each is a copy."""
        for learner in learners:
            with self.read(learner, fold) as state:
                own = state.copy()
            yield own

    def logs(self, learners: Sequence[str]) -> Iterator[tuple[str, Sequence[Event]]]:
        """Each of these learners with their events, in the order given."""
        return ((learner, self.events(learner)) for learner in learners)

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        """The sorted ids of the learners who have an event in these courses.

        An event of another course counts too, if it names one of their concepts. With `problem`,
        only events on that problem count.
        """

        def matches(event: Event) -> bool:
            if problem is None:
                return not courses_of(event).isdisjoint(courses)
            return event.course in courses and problem_in(event) == problem

        return sorted({event.learner for event in self.scan() if matches(event)})

    def cohort(self, fold: Fold, query: CohortQuery) -> Iterator[ConceptRow]:
        """The rows that a query asks for, in order of learner and concept."""
        learners = self.learners(fold.catalog.courses) if query.learners is None else query.learners
        for state in self.states(sorted(learners), fold):
            yield from query.rows(fold, state)

    def rebuild(self, fold: Fold, progress: Callable[[float], object] | None = None) -> int:
        """Bring the stored states up to date, and return how many learners were replayed."""
        return 0

    def update_feed(self, fold: Fold, now: datetime) -> Sequence[str]:
        """Bring the feed up to date before it is read.

        If this fold's version is live, announce what its deploy has changed. Returns the learners
        whose exam has run out of time and has no result yet.
        """
        return ()

    def transitions(self, course: str, after: int, limit: int) -> TransitionPage:
        """The next `limit` transitions and exam results after a cursor. The first cursor is 0."""
        raise InputError(f"{type(self).__name__} keeps no feed of transitions.")

    def trim_transitions(self, course: str, through: int) -> int:
        """Delete the feed up to a cursor. Returns the number of entries deleted."""
        raise InputError(f"{type(self).__name__} keeps no feed of transitions.")

    def signing_key(self) -> str | None:
        """The secret with which all workers on this store sign task ids, if it keeps one."""
        return None

    def within(self, connection: object) -> "Store":
        """This store, working inside the caller's open transaction."""
        raise InputError(f"{type(self).__name__} has no transactions to join. Use a SQL store.")

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call back once what was just written is durable."""
        callback()

    def close(self) -> None:  # noqa: B027 (most stores hold nothing)
        """Release connections."""


def feed_page(store: Store, course: str, after: int, limit: int) -> TransitionPage:
    """Read a page of the feed, counting only transitions towards the limit.

    A reader that ignores exam results can then still treat a short page as the end of the feed.
    """
    page = TransitionPage((), after)
    while wanted := limit - len(page.transitions):
        more = store.transitions(course, page.cursor, wanted)
        transitions, exams = (
            page.transitions + more.transitions,
            page.exam_results + more.exam_results,
        )
        page = TransitionPage(transitions, more.cursor, exams)
        if len(more.transitions) + len(more.exam_results) < wanted:
            break
    return page
