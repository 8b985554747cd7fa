"""A store that lives as long as the process."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from threading import RLock

from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import Event
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.stores.base import Journal, Store


class _Log:
    """One learner's events, with their indexes."""

    __slots__ = ("by_id", "events", "first_try", "journals", "lock")

    def __init__(self) -> None:
        self.lock = RLock()
        self.events: list[Event] = []
        self.by_id: dict[str, Event] = {}  # filled in by `find`, which most made-up ids never meet
        self.first_try: dict[str, Event] = {}  # by opportunity key
        self.journals: dict[str, _Journal] = {}  # by fold

    def find(self, event_id: str) -> Event | None:
        by_id = self.by_id
        for event in self.events[len(by_id) :]:
            by_id[event.id] = event
        return by_id.get(event_id)

    def is_repeat(self, event: Event) -> bool:
        key = opportunity_key(event)
        return key is not None and self.first_try.setdefault(key, event) is not event

    def truncate(self, length: int) -> None:
        while len(self.events) > length:
            event = self.events.pop()
            self.by_id.pop(event.id, None)
            if (key := opportunity_key(event)) is not None and self.first_try[key] is event:
                del self.first_try[key]


class _Journal(Journal):
    """It is its own context manager, which is several times quicker than a generator."""

    __slots__ = ("_folded", "_log")

    def __init__(self, log: _Log, learner: str, fold: Fold) -> None:
        super().__init__(learner, fold)
        self._log = log
        self._folded = 0  # how much of the log the timeline held when the last block began

    def find(self, event_id: str) -> Event | None:
        return self._log.find(event_id)

    def events(self) -> Sequence[Event]:
        return self._log.events

    def keep(self, event: Event) -> bool:
        self._log.events.append(event)
        return event.opportunity is not None and self._log.is_repeat(event)

    def __enter__(self) -> Journal:
        log = self._log
        log.lock.acquire()
        if self._folded != len(log.events):
            try:
                self._catch_up()
            except BaseException:
                self.timeline = None
                log.lock.release()
                raise
        return self

    def __exit__(self, failure: object, error: object, traceback: object) -> None:
        log = self._log
        if failure is None:
            self._folded = len(log.events)
        elif self._folded != len(log.events):
            log.truncate(self._folded)
            self.timeline = None
        log.lock.release()

    def _catch_up(self) -> None:
        """Fold in what tutors with other folds have written."""
        log = self._log
        for event in log.events[self._folded :]:
            if self.timeline and self.timeline.add(event, log.is_repeat(event)) is None:
                self.outgrow(self.timeline)
        self._folded = len(log.events)


class _Reading:
    """A journal's state, for the length of a block."""

    __slots__ = ("_journal",)

    def __init__(self, journal: _Journal) -> None:
        self._journal = journal

    def __enter__(self) -> LearnerState:
        journal = self._journal.__enter__()
        try:
            return journal.state()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    def __exit__(self, failure: object, error: object, traceback: object) -> None:
        self._journal.__exit__(failure, error, traceback)


class MemoryStore(Store):
    """Keeps events in memory. Tutors of several courses may share one."""

    def __init__(self) -> None:
        self._logs: dict[str, _Log] = {}

    def write(self, learner: str, fold: Fold) -> _Journal:
        log = self._logs.get(learner) or self._logs.setdefault(learner, _Log())
        return log.journals.get(fold.fingerprint) or log.journals.setdefault(
            fold.fingerprint, _Journal(log, learner, fold)
        )

    @contextmanager
    def write_many(
        self, learners: Collection[str], fold: Fold, ids: Iterable[tuple[str, str]] = ()
    ) -> Iterator[Mapping[str, Journal]]:
        with ExitStack() as stack:
            # One order of locking for all batches, so that two cannot wait on each other.
            yield {name: stack.enter_context(self.write(name, fold)) for name in sorted(learners)}

    def read(self, learner: str, fold: Fold) -> AbstractContextManager[LearnerState]:
        if learner not in self._logs:
            return nullcontext(fold.start(learner))
        return _Reading(self.write(learner, fold))

    def events(self, learner: str) -> Sequence[Event]:
        log = self._logs.get(learner) or _Log()
        with log.lock:
            return tuple(log.events)

    def learners(self, courses: Collection[str], problem: str | None = None) -> Sequence[str]:
        return [
            learner
            for learner in sorted(self._logs)
            if any(
                event.course in courses and problem in (None, event.problem)
                for event in self.events(learner)
            )
        ]

    def scan(self) -> Iterator[Event]:
        for learner in sorted(self._logs):
            yield from self.events(learner)

    def erase(self, learner: str) -> int:
        # A writer that already holds this log began before the erasure, and is erased with it.
        log = self._logs.pop(learner, None)
        return len(log.events) if log else 0
