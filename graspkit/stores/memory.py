"""A store that lives as long as the process."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from operator import itemgetter
from threading import Lock, RLock

from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.mastery.tracer import Transition
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.practice.timeline import Timeline
from graspkit.stores.base import Store, courses_of
from graspkit.stores.cohorts import TransitionPage


class _Log:
    """One learner's events, with their indexes and the timelines folded from them."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.events: list[Event] = []
        self.by_id: dict[str, Event] = {}
        self.first_try: dict[str, Event] = {}  # by opportunity key
        self.timelines: dict[str, tuple[Timeline, int]] = {}  # by fold, with how much each holds

    def is_repeat(self, event: Event) -> bool:
        key = opportunity_key(event)
        return key is not None and self.first_try.setdefault(key, event) is not event

    def truncate(self, length: int) -> None:
        while len(self.events) > length:
            event = self.events.pop()
            del self.by_id[event.id]
            if (key := opportunity_key(event)) is not None and self.first_try[key] is event:
                del self.first_try[key]


class _MemoryJournal(Journal):
    def __init__(self, log: _Log, learner: str, fold: Fold, timeline: Timeline | None) -> None:
        super().__init__(learner, fold, timeline)
        self._log = log

    def find(self, event_id: str) -> Event | None:
        return self._log.by_id.get(event_id)

    def events(self) -> Sequence[Event]:
        return self._log.events

    def keep(self, event: Event) -> bool:
        self._log.events.append(event)
        self._log.by_id[event.id] = event
        return self._log.is_repeat(event)


class MemoryStore(Store):
    """Keeps events in memory. Tutors of several courses may share one."""

    def __init__(self) -> None:
        self._logs: dict[str, _Log] = {}
        self._feeds = defaultdict[str, list[tuple[int, Transition]]](list)  # by course
        self._positions, self._feed_lock = count(1), Lock()

    @contextmanager
    def write(self, learner: str, fold: Fold) -> Iterator[Journal]:
        log = self._logs.get(learner) or self._logs.setdefault(learner, _Log())
        with log.lock:
            timeline, folded = log.timelines.pop(fold.fingerprint, (None, 0))
            length = len(log.events)
            if timeline and folded < length:  # tutors with other folds have written since
                added = (timeline.add(event, log.is_repeat(event)) for event in log.events[folded:])
                timeline = None if None in added else timeline
            journal = _MemoryJournal(log, learner, fold, timeline)
            try:
                yield journal
            except BaseException:
                if len(log.events) > length:
                    log.truncate(length)
                    journal.timeline = None
                raise
            finally:
                if journal.timeline:
                    log.timelines[fold.fingerprint] = journal.timeline, len(log.events)
            if journal.announced:
                with self._feed_lock:
                    if self._logs.get(learner) is log:  # not erased meanwhile
                        feed = self._feeds[fold.catalog.course.id]
                        feed += [(next(self._positions), one) for one in journal.announced]

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        with ExitStack() as stack:
            # One order of locking for all batches, so that two cannot wait on each other.
            yield {name: stack.enter_context(self.write(name, fold)) for name in sorted(learners)}

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        if learner not in self._logs:
            yield fold.start(learner)
            return
        with self.write(learner, fold) as journal:
            yield journal.state()

    def events(self, learner: str) -> Sequence[Event]:
        log = self._logs.get(learner) or _Log()
        with log.lock:
            return tuple(log.events)

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        def matches(event: Event) -> bool:
            if problem is None:
                return not courses_of(event).isdisjoint(courses)
            return event.course in courses and event.problem == problem

        return [name for name in sorted(self._logs) if any(map(matches, self.events(name)))]

    def scan(self) -> Iterator[Event]:
        for learner in sorted(self._logs):
            yield from self.events(learner)

    def erase(self, learner: str) -> int:
        # A writer that already holds this log began before the erasure, and is erased with it.
        with self._feed_lock:
            log = self._logs.pop(learner, None)
            for feed in self._feeds.values():
                feed[:] = [entry for entry in feed if entry[1].learner != learner]
        return len(log.events) if log else 0

    def transitions(self, course: str, after: int, limit: int) -> TransitionPage:
        with self._feed_lock:
            feed = self._feeds[course]
            start = bisect_right(feed, after, key=itemgetter(0))
            page = feed[start : start + limit]
        return TransitionPage(tuple(one for _, one in page), page[-1][0] if page else after)

    def trim_transitions(self, course: str, through: int) -> int:
        with self._feed_lock:
            feed = self._feeds[course]
            end = bisect_right(feed, through, key=itemgetter(0))
            del feed[:end]
        return end
