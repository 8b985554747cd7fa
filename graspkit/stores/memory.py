"""A store that lives as long as the process."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from operator import itemgetter
from threading import Lock, RLock

from graspkit.assessment.exams import ExamStanding
from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.mastery.machine import ConceptRecord
from graspkit.practice import news
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.journal import Journal
from graspkit.practice.news import Announced, ExamUpdate, Transition
from graspkit.practice.timeline import Timeline
from graspkit.stores.base import Store, T
from graspkit.stores.cohorts import TransitionPage


@dataclass(slots=True)
class _Told:
    """What a course's feed last said about a learner.

    `fingerprint` and `length` say for which rules and how many events that was true.
    """

    fingerprint: str = ""
    length: int = 0  # of the log
    records: dict[str, ConceptRecord] = field(default_factory=dict)  # by concept id
    exams: dict[str, ExamStanding] = field(default_factory=dict)
    exam_ends_at: float | None = None

    def announced(self) -> Announced:
        claims = {concept: news.claim_of(self.records[concept]) for concept in sorted(self.records)}
        return Announced(claims, self.exams)

    def note(self, journal: Journal, length: int) -> None:
        """Remember what a journal has announced."""
        state, concepts = journal.state(), journal.fold.catalog.concepts
        if journal.last_announced is None:
            for number in journal.touched_concepts():
                self.records[concepts[number].id] = state.knowledge.record(number)
        else:
            self.records = {concepts[n].id: record for n, record in state.knowledge.records.items()}
        if journal.announced_exams:
            self.exams = news.with_updates(self.exams, journal.announced_exams)
        self.fingerprint, self.length = journal.fold.fingerprint, length
        self.exam_ends_at = news.exam_ends_at(state)


class _Log:
    """One learner's events, with their indexes and the timelines folded from them."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.events: list[Event] = []
        self.by_id: dict[str, Event] = {}
        self.first_try: dict[str, Event] = {}  # by opportunity key
        # By fingerprint, each with the number of events that it includes.
        self.timelines: dict[str, tuple[Timeline, int]] = {}
        self.told = defaultdict[str, _Told](_Told)  # by course

    def open(self, learner: str, fold: Fold) -> Journal:
        """Make a journal. It takes the cached timeline, and `close` puts that back."""
        timeline, folded = self.timelines.pop(fold.fingerprint, (None, 0))
        if timeline and folded < len(self.events):  # tutors with other folds have written since
            added = (timeline.add(event, self.is_repeat(event)) for event in self.events[folded:])
            timeline = None if None in added else timeline
        return _MemoryJournal(self, learner, fold, timeline)

    def close(self, journal: Journal) -> None:
        if journal.timeline:
            self.timelines[journal.fold.fingerprint] = journal.timeline, len(self.events)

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
        self._feeds = defaultdict[str, list[tuple[int, Transition | ExamUpdate]]](list)  # by course
        self._positions, self._feed_lock = count(1), Lock()
        self._live: dict[str, Fold] = {}  # by course
        self._deployed: set[tuple[str, str]] = set()  # courses and versions that have been live

    @contextmanager
    def write(self, learner: str, fold: Fold) -> Iterator[Journal]:
        log = self._lock(learner)
        try:
            journal, length = log.open(learner, fold), len(log.events)
            told = log.told[fold.catalog.course.id]
            if length and (told.length != length or told.fingerprint != fold.fingerprint):
                journal.last_announced = told.announced()
            try:
                yield journal
            except BaseException:
                if len(log.events) > length:
                    log.truncate(length)
                    journal.timeline = None
                log.close(journal)
                raise
            if len(log.events) > length:
                self._announce(log, journal)
                if self._live.get(fold.catalog.course.id) is not fold:
                    self._make_live(fold)
            log.close(journal)
        finally:
            log.lock.release()

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        with ExitStack() as stack:
            # One order of locking for all batches, so that two cannot wait on each other.
            yield {name: stack.enter_context(self.write(name, fold)) for name in sorted(learners)}

    @contextmanager
    def read(self, learner: str, fold: Fold) -> Iterator[LearnerState]:
        if (log := self._logs.get(learner)) is None:
            yield fold.start(learner)
            return
        with log.lock:
            timeline, folded = log.timelines.get(fold.fingerprint, (None, 0))
            if timeline and folded == len(log.events):
                yield timeline.state
                return
            journal = log.open(learner, fold)
            try:
                yield journal.state()
            finally:
                log.close(journal)

    def merge(
        self, source: str, into: str, fold: Fold, work: Callable[[Journal, Sequence[Event]], T]
    ) -> T:
        with self.write_many([source, into], fold) as journals:
            result = work(journals[into], journals[source].events())
            self.erase(source)
        return result

    def events(self, learner: str) -> Sequence[Event]:
        log = self._logs.get(learner) or _Log()
        with log.lock:
            return tuple(log.events)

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

    def rebuild(self, fold: Fold, progress: Callable[[float], object] | None = None) -> int:
        """No states are stored, but the live version announces what it has changed."""
        if self._is_live(fold):
            self._announce_everyone(fold)
        return 0

    def update_feed(self, fold: Fold, now: datetime) -> Sequence[str]:
        course = fold.catalog.course.id
        if (course, fold.rulebook.version) not in self._deployed:
            self._make_live(fold)
        if not self._is_live(fold):
            return ()
        self._announce_everyone(fold)
        ends = {name: log.told[course].exam_ends_at for name, log in self._logs.copy().items()}
        return sorted(name for name, end in ends.items() if end and end < now.timestamp())

    def transitions(self, course: str, after: int, limit: int) -> TransitionPage:
        with self._feed_lock:
            feed = self._feeds[course]
            start = bisect_right(feed, after, key=itemgetter(0))
            page = feed[start : start + limit]
        return TransitionPage.of([one for _, one in page], page[-1][0] if page else after)

    def trim_transitions(self, course: str, through: int) -> int:
        with self._feed_lock:
            feed = self._feeds[course]
            end = bisect_right(feed, through, key=itemgetter(0))
            del feed[:end]
        return end

    def _lock(self, learner: str) -> _Log:
        """Lock the learner's log, and return it.

        If it was erased or merged while this call waited, lock the learner's new log instead.
        """
        while True:
            log = self._logs.get(learner) or self._logs.setdefault(learner, _Log())
            log.lock.acquire()
            if self._logs.get(learner) is log:
                return log
            log.lock.release()

    def _is_live(self, fold: Fold) -> bool:
        live = self._live.get(fold.catalog.course.id)
        return live is not None and live.rulebook.version == fold.rulebook.version

    def _make_live(self, fold: Fold) -> None:
        self._live[fold.catalog.course.id] = fold
        self._deployed.add((fold.catalog.course.id, fold.rulebook.version))

    def _announce_everyone(self, fold: Fold) -> None:
        for learner, log in sorted(self._logs.copy().items()):
            with log.lock:
                told = log.told[fold.catalog.course.id]
                is_current = (told.fingerprint, told.length) == (fold.fingerprint, len(log.events))
                if log.events and not is_current:
                    journal = log.open(learner, fold)
                    journal.last_announced = told.announced()
                    journal.announce(log.events[-1].arrived_at)
                    self._announce(log, journal)
                    log.close(journal)

    def _announce(self, log: _Log, journal: Journal) -> None:
        course = journal.fold.catalog.course.id
        log.told[course].note(journal, len(log.events))
        entries: list[Transition | ExamUpdate] = [*journal.announced, *journal.announced_exams]
        if entries:
            with self._feed_lock:
                if self._logs.get(journal.learner) is log:  # not erased meanwhile
                    self._feeds[course] += [(next(self._positions), one) for one in entries]
