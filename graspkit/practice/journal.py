"""One learner's log and state during a write. Each store has a subclass that keeps the events."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import datetime

from graspkit.assessment.state import AssessmentState
from graspkit.events.opportunities import opportunity_key
from graspkit.events.types import (
    Event,
    EventType,
    Help,
    SetProfile,
    Stamp,
    Void,
    derived_event_id,
    new_event_id,
)
from graspkit.mastery.tracer import KnowledgeState, Replaced
from graspkit.practice import news
from graspkit.practice.attempts import Attempts
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.news import Announced, ExamUpdate, Transition
from graspkit.practice.stuck import wider_reasons
from graspkit.practice.timeline import WINDOW, Timeline


class Journal(ABC):
    """A learner's log and state for the length of one write. Only one writer holds it at a time.

    `timeline` is the learner's state if the store has it at hand. Otherwise the log is replayed.
    """

    def __init__(self, learner: str, fold: Fold, timeline: Timeline | None = None) -> None:
        self.learner, self.fold, self.timeline = learner, fold, timeline
        # A store with a feed sets this if it may differ from the state that the write began with.
        self.last_announced: Announced | None = None
        # What this write adds to the store's feed.
        self.announced: tuple[Transition, ...] = ()
        self.announced_exams: tuple[ExamUpdate, ...] = ()
        self.window = WINDOW  # for the next replay
        self.has_appended = self._has_lost_timeline = self._may_change_profile = False
        self._outcomes_before = timeline.state.assessments.outcomes if timeline else ()
        self._stuck_before = wider_reasons(fold, timeline.state) if timeline else {}
        self._before: Replaced = {}
        # the knowledge before a late event made a replay necessary
        self._before_replay: KnowledgeState | None = None
        if timeline:
            timeline.refolded = 0
        self._latest = timeline.latest if timeline else None
        self._attempts = timeline.state.attempts if timeline else None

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
        """The learner's state, with all that has been appended."""
        return (self.timeline or self._replay()).state

    def tests(self) -> AssessmentState:
        return self.state().assessments

    def attempts(self) -> Attempts:
        """The learner's attempts. Unlike the rest of the state, they never wait for a replay."""
        return self._attempts or self.state().attempts

    def profile_at(self, at: datetime) -> str | None:
        """The learner's profile at a time. This does not wait for a replay either."""
        knowledge = self._before_replay or self.state().knowledge
        return knowledge.profile_at(at.timestamp()) if knowledge.profiles else None

    @property
    def awaits_replay(self) -> bool:
        """Whether a late event has made the state out of date.

        The log is replayed when the state is next read.
        """
        return self._before_replay is not None

    def latest(self) -> datetime | None:
        """The time of the learner's last event."""
        if self.timeline is None and not self.awaits_replay:
            self._replay()
        return self._latest

    def stamp(self, now: datetime, at: datetime | None = None, id: str | None = None) -> Stamp:
        """Make the stamp of a new event, with the time and id that the caller gave, if any.

        A time that the clock fills in never goes before the learner's last event, so a worker with
        a slow clock cannot reorder them.
        """
        return {
            "id": id or self.new_id(),
            "learner": self.learner,
            "at": at or max(now, self.latest() or now),
            "arrived_at": now,
            "at_given": at is not None,
            "stated_at": None,
        }

    def derived_stamp(self, now: datetime, at: datetime) -> Stamp:
        """Make the stamp of an event that results from other events. It gets its time from them."""
        return self.stamp(now, at) | {"at_given": False}

    def new_id(self) -> str:
        return new_event_id()

    def append(self, event: Event) -> None:
        """Log an event and fold it in.

        If that takes a replay, it waits until the state is next asked for, so a batch of late
        events costs only one.
        """
        latest, timeline = self.latest(), self.timeline
        repeat, self.has_appended = self.keep(event), True
        if not self.fold.concerns(event):
            return
        if not isinstance(event, Void | Help) and (latest is None or event.at > latest):
            self._latest = event.at
        if self.fold.catalog.course.profiles and isinstance(event, SetProfile | Void):
            self._may_change_profile = True
        if timeline is None:
            self.attempts().add(event)
            return
        if (replaced := timeline.add(event, repeat)) is None:
            self._before_replay = timeline.state.knowledge
            self.window = max(self.window, timeline.next_window)
            self.timeline, self._has_lost_timeline = None, True
        else:
            self._note(replaced)

    def void(self, target: Event, reason: str | None, now: datetime) -> None:
        """A void names its target's concepts, so that every course which has them sees it."""
        stamp = self.stamp(now, id=derived_event_id(EventType.VOID, target.id))
        course, concepts = target.course, target.concepts
        self.append(
            Void(**stamp, course=course, concepts=concepts, target=target.id, reason=reason)
        )

    def announce(self, at: datetime) -> None:
        """Work out what to add to the feed.

        This compares the state with what was last announced, with both taken at the same time.
        """
        fold, state = self.fold, self.state()
        if self.last_announced is not None:
            claims, exams = self.last_announced
            self.announced = news.transitions(self.learner, claims, news.claims_of(fold, state), at)
            self.announced_exams = news.exam_updates(fold, state, exams, at)
            return
        self.announced = ()
        for concept in sorted(self._before):
            old, new = self._before[concept], state.knowledge.record(concept)
            if not news.are_alike(old, new, at):
                name = fold.catalog.concepts[concept].id
                before, after = {name: news.claim_of(old)}, {name: news.claim_of(new)}
                self.announced += news.transitions(self.learner, before, after, at)
        if state.assessments.outcomes is not self._outcomes_before:
            exams = fold.assessor.exams.standings(self._outcomes_before)
            self.announced_exams = news.exam_updates(fold, state, exams, at)

    @property
    def has_refolded(self) -> bool:
        """Whether this write has had earlier events folded again, as a late one or a retry does."""
        return self._has_lost_timeline or bool(self.timeline and self.timeline.refolded)

    def no_longer_earned(self) -> dict[int, float]:
        """The concepts that were earned before this write but are not now, each with the time it
        was earned.
        """
        record = self.state().knowledge.record
        return {
            concept: old.earned_at
            for concept, old in self._before.items()
            if old.earned_at is not None and record(concept).earned_at is None
        }

    def touched_concepts(self) -> Iterable[int]:
        """The concepts whose records this write may have changed."""
        return self._before

    def changed_concepts(self) -> set[int]:
        """The concepts whose record, or reason to be stuck, this write has changed."""
        state = self.state()
        changed = {c for c, record in self._before.items() if record != state.knowledge.record(c)}
        changed |= {
            c for c, _ in self._stuck_before.items() ^ wider_reasons(self.fold, state).items()
        }
        return changed | state.knowledge.records.keys() if self._may_change_profile else changed

    def _note(self, replaced: Replaced) -> None:
        for concept, record in replaced.items():
            self._before.setdefault(concept, record)

    def _replay(self) -> Timeline:
        self.timeline = Timeline.replay(self.fold, self.learner, self.events(), self.window)
        self._latest, self._attempts = self.timeline.latest, self.timeline.state.attempts
        if self._before_replay:
            self._note(self._before_replay.replaced_by(self.timeline.state.knowledge))
            self._before_replay = None
        else:
            self._outcomes_before = self.timeline.state.assessments.outcomes
            self._stuck_before = wider_reasons(self.fold, self.timeline.state)
        return self.timeline


class ListJournal(Journal):
    """A journal for a store that reads a learner's whole log. It stores `added` when a write ends.

    Args:
        learner: Whose log it is.
        fold: As the store was given it.
        events: The learner's stored events, in order of arrival.
    """

    def __init__(self, learner: str, fold: Fold, events: Iterable[Event]) -> None:
        super().__init__(learner, fold)
        self.added: list[Event] = []
        self._by_id = {event.id: event for event in events}
        self._keys = set(map(opportunity_key, self._by_id.values()))

    def find(self, event_id: str) -> Event | None:
        return self._by_id.get(event_id)

    def events(self) -> Sequence[Event]:
        return list(self._by_id.values())

    def keep(self, event: Event) -> bool:
        key = opportunity_key(event)
        is_repeat = key is not None and key in self._keys
        self._keys.add(key)
        self._by_id[event.id] = event
        self.added.append(event)
        return is_repeat
