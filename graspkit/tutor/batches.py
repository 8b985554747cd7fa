"""Many writes in one transaction. Late events among them cost one replay, at the end."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from graspkit.errors import ConflictError, InputError, suggestion
from graspkit.events.types import Event, Void
from graspkit.stores.base import Journal, Store
from graspkit.tutor.answers import EVENT_ID, FIELDS, TASK, Given, require_same
from graspkit.tutor.arguments import checked_id, past_time
from graspkit.tutor.recorder import Recorder
from graspkit.tutor.results import BatchResult, Transition

_KEYS = frozenset({"learner", *FIELDS})


class Batch:
    """Remembers the learners' records as they were, to tell what the batch changed."""

    def __init__(self, recorder: Recorder, journals: Mapping[str, Journal]) -> None:
        self._recorder = recorder
        self._journals = journals
        self._before = {learner: journal.state().copy() for learner, journal in journals.items()}
        self._recorded = self._duplicates = 0

    def add(self, event: Event, *, duplicate: bool) -> None:
        self._tally(duplicate)
        if not duplicate:
            self._journals[event.learner].append(event)

    def answer(self, learner: str, given: Given, now: datetime) -> None:
        recorder, journal = self._recorder, self._journals[learner]
        if given[TASK] is not None:  # what follows from a task depends on the state so far
            self._tally(recorder.answer(journal, given).duplicate)
        elif given[EVENT_ID] is not None and recorder.resent(journal, given):
            self._tally(True)
        else:
            self.add(recorder.answers.event(learner, given, now)[0], duplicate=False)

    def finish(self, arrived_at: datetime) -> BatchResult:
        transitions: list[Transition] = []
        for learner, journal in self._journals.items():
            before = self._before[learner]
            now = (journal.latest() or arrived_at).timestamp()
            self._recorder.store_results(journal, now, arrived_at)
            after = journal.state()
            transitions += self._recorder.transitions(before.replaced_by(after), after, now)
        return BatchResult(self._recorded, self._duplicates, tuple(transitions))

    def _tally(self, duplicate: bool) -> None:
        self._duplicates += duplicate
        self._recorded += not duplicate


def record_many(
    recorder: Recorder, store: Store, answers: Iterable[Mapping[str, Any]]
) -> BatchResult:
    if isinstance(answers, Mapping | str) or not isinstance(answers, Iterable):
        raise InputError(f"Pass a list of answers, not {type(answers).__name__}.")
    rows: list[tuple[str, Given]] = []
    number = 0
    try:
        for number, answer in enumerate(answers, start=1):  # noqa: B007 (an error names it)
            rows.append(_row(answer))
        learners = {learner for learner, _ in rows}
        ids = [(learner, str(given[EVENT_ID])) for learner, given in rows if given[EVENT_ID]]
        with store.write_many(learners, recorder.engine.fold, ids) as journals:
            batch, now = Batch(recorder, journals), recorder.now()
            for number, (learner, given) in enumerate(rows, start=1):  # noqa: B007
                batch.answer(learner, given, now)
            return batch.finish(now)
    except (InputError, ConflictError) as error:
        raise type(error)(f"Answer {number} of the batch: {error} Nothing was stored.") from None


def import_events(recorder: Recorder, store: Store, events: Sequence[Event]) -> BatchResult:
    """Store events as they are. The skips and results that followed from them are among them."""
    ids = [(event.learner, event.id) for event in events]
    with store.write_many({learner for learner, _ in ids}, recorder.engine.fold, ids) as journals:
        batch, now = Batch(recorder, journals), recorder.now()
        for event in events:
            if stored := journals[event.learner].find(event.id):
                _confirm_same(stored, event)
            else:
                _confirm_past(event, now)
            batch.add(event, duplicate=stored is not None)
        return batch.finish(now)


def _row(answer: object) -> tuple[str, Given]:
    if not isinstance(answer, Mapping):
        raise InputError(f"Give the arguments of record() as a mapping, not {answer!r:.60}.")
    if not answer.keys() <= _KEYS:
        unknown = str(next(key for key in answer if key not in _KEYS))
        raise InputError(f"record() has no argument {unknown!r}.{suggestion(unknown, _KEYS)}")
    if (event_id := answer.get("event_id")) is not None:
        checked_id("event_id", event_id)  # before it goes into a query
    given: Given = tuple(map(answer.get, FIELDS))  # type: ignore[assignment]
    return checked_id("learner", answer.get("learner")), given


def _confirm_same(stored: Event, event: Event) -> None:
    fields = set(Event._fields) - {"at", "at_given", "arrived_at"}
    same = {name: getattr(stored, name) == getattr(event, name) for name in sorted(fields)}
    if isinstance(stored.detail, Void) and isinstance(event.detail, Void):
        same["detail"] = stored.detail.target == event.detail.target  # the reasons may differ
    require_same(stored, same, event.at if event.at_given else None)


def _confirm_past(event: Event, now: datetime) -> None:
    try:
        past_time(event.at, now)
    except InputError as error:
        raise InputError(f"The event {event.id!r} of {event.learner!r}: {error}") from None
