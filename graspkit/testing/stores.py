"""The conformance check for stores. It tests all that a tutor needs from one, on a small course."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from attrs import evolve

from graspkit.course import Course, parse_course
from graspkit.errors import ConflictError
from graspkit.events import types as events
from graspkit.events.assistance import Assistance
from graspkit.events.types import MAX_ID_LENGTH, TaskKind
from graspkit.practice.fold import Fold
from graspkit.stores import Store
from graspkit.testing.conformance import checking, require
from graspkit.tutor import Tutor

_NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
_RIGHT: dict[str, Any] = {"concept": "a", "correct": True, "assistance": "none"}


def check_store(new_store: Callable[[], Store]) -> None:
    """Raise `ConformanceError` unless the store keeps every promise of `Store`.

    Args:
        new_store: Gives an empty store each time it is called. Each is closed after use.

    Raises:
        ConformanceError: It breaks the contract. The message says how.
    """
    for check in _CHECKS:
        store = new_store()
        try:
            with checking(f"The store {type(store).__name__}"):
                check(store)
        finally:
            store.close()


def _course(name: str = "one", threshold: float = 0.85) -> Course:
    return parse_course(
        f"course: {{id: {name}}}\n"
        f"policy: {{mastery: {{threshold: {threshold}}}}}\n"
        "concepts: [{id: a}, {id: b, prerequisites: [a]}, {id: c}]\n"
    )


def _tutor(store: Store, name: str = "one", threshold: float = 0.85) -> Tutor:
    return Tutor(_course(name, threshold), store=store, clock=lambda: _NOW)


def _require_replay(tutor: Tutor, learner: str, when: str) -> None:
    replay = Tutor(tutor.course, clock=lambda: _NOW)
    replay.import_events(tutor.export_events(learner))
    expected = replay.progress(learner)
    require(
        tutor.progress(learner) == expected,
        f"gave a state that differs from a replay of its log {when}.",
    )
    in_class = tutor.class_view([learner, "nobody"]).learners[learner]
    require(in_class == expected.concepts, f"gave a stale state from states() {when}.")


def _keeps_events_whole(store: Store) -> None:
    early = datetime(1969, 12, 31, 23, 59, 59, 1, tzinfo=UTC)
    common: dict[str, Any] = {"id": "", "learner": "ada", "course": "one", "at_given": True}
    common |= {"at": early, "arrived_at": _NOW, "concepts": ("a", "gone é")}
    answer = events.Answer(**common, correct=False, assistance=Assistance.HINT)
    kinds = (
        evolve(answer, problem="p", step=0, task="t", opportunity="t", kind=TaskKind.REVIEW),
        evolve(answer, opportunity="key", at=_NOW, at_given=False),
        events.StepSkip(**common, problem="p", step=1),
        evolve(answer, score=1 / 3, duration=2.5, meta={"a": [1, {"é": None}]}, selector="guided"),
        events.TaskSkip(**common, task="t", kind=TaskKind.LEARN, problem="p", reason="no sound"),
        events.SetMastery(**common, by="teacher", reason="seen in class"),
        events.Reset(**common, by="teacher"),
        events.Void(**common, target="99", reason="mis-keyed"),
        events.DiagnosticStart(**common, max_questions=5),
        events.DiagnosticResult(**common, p_learned=(0.1, 1 / 3)),
        events.ExamStart(**common, section="s", problems=("p", "q")),
        events.ExamExtension(**common, section="s", sitting="1", time_limit_minutes=30),
        events.ExamStrike(**common, sitting="1", question=":one:p"),
        events.ExamResult(**common, section="s", passed=True, score=0.5),
    )
    sent = [evolve(event, id=str(99 - number)) for number, event in enumerate(kinds)]
    fold = Fold(_course())
    with store.write("ada", fold) as journal:
        for event in sent:
            journal.append(event)
        require(list(journal.events()) == sent, "left just-appended events out of the journal.")
    require(list(store.events("ada")) == sent, "changed events, or their order of arrival.")
    with store.write("ada", fold) as journal:
        require([journal.find(event.id) for event in sent] == sent, "did not find an event by id.")
        require(journal.find("absent") is None, "found an event that was never stored.")


def _keeps_ids_apart(store: Store) -> None:
    names = ["ada", "Ada", "ada ", "ad%", "ad_", "a'\"\\b\t\n", "007", "7", "é", "e\u0301"]
    names.append("\U0001f989" * MAX_ID_LENGTH)
    tutor = _tutor(store)
    tutor.record_many({"learner": a, "event_id": b, **_RIGHT} for a in names for b in names)
    require(list(tutor.learners()) == sorted(names), "merged, lost or misordered learners.")
    rows = tutor.class_view(names[::-1]).learners
    require(list(rows) == names[::-1], "gave states in a different order from the one requested.")
    for name in names:
        require([e.id for e in store.events(name)] == names, f"mixed up the ids of {name!r}.")
        require(rows[name]["a"].total_attempts == len(names), f"lost the state of {name!r}.")
    scanned = [(event.learner, event.id) for event in store.scan()]
    require(scanned == [(a, b) for a in sorted(names) for b in names], "scanned another log.")


def _counts_once(store: Store) -> None:
    tutor = _tutor(store)
    batch = [{"learner": "ada", "event_id": str(n), **_RIGHT} for n in range(200)]
    tutor.record_many(batch[:150])
    require(tutor.record("ada", event_id="0", **_RIGHT).duplicate, "stored a resent event again.")
    result = tutor.record_many(batch + batch[-1:])
    require((result.recorded, result.duplicates) == (50, 151), "missed duplicates in a batch.")
    with suppress(ConflictError):
        _tutor(store, "two").record("ada", event_id="0", **_RIGHT)
    require(len(store.events("ada")) == 200, "let another course reuse an event id.")


def _writes_all_or_nothing(store: Store) -> None:
    tutor = _tutor(store)
    tutor.record("ada", event_id="kept", **_RIGHT)
    batch = [{"learner": name, "opportunity": "lost", **_RIGHT} for name in ("ada", "bob")]
    with suppress(ConflictError):
        tutor.record_many([*batch, {**batch[0], "event_id": "kept"}])
    require([e.id for e in store.scan()] == ["kept"], "kept part of a write that failed.")
    require(tutor.state("ada", "a").total_attempts == 1, "kept the state of a write that failed.")
    require(tutor.learners() == ("ada",), "lists a learner whose only write failed.")
    tutor.record_many(batch)
    require(tutor.state("ada", "a").total_attempts == 2, "remembered a try that was rolled back.")


def _matches_a_replay(store: Store) -> None:
    """Check that stored states equal a replay of the log, after late events, retries and voids.

    The workers use two versions of one course, and a second course.
    """
    tutors = (_tutor(store), _tutor(store, threshold=0.99), _tutor(store, "two"))
    rng = Random(0)
    for number in range(240):
        tutor = rng.choice(tutors)
        late = rng.choice((0, 0, 0, 0, 0, 3, 100))
        tutor.record(
            "ada",
            concept=rng.choice("abc"),
            correct=rng.random() < 0.7,
            assistance=rng.choice(("none", "none", "hint")),
            opportunity=rng.choice((None, str(number // 8), str(number % 20))),
            event_id=str(number),
            at=_NOW - timedelta(hours=240 - number + late),
        )
        if number % 50 == 49:
            tutor.void("ada", str(number - 20))
        if number % 15 == 14:
            _require_replay(rng.choice(tutors), "ada", f"after {number + 1} answers")


def _finds_learners(store: Store) -> None:
    _tutor(store).record("bob", problem="p", **_RIGHT)
    _tutor(store).record("ada", problem="q", **_RIGHT)
    _tutor(store, "two").record("cy", problem="p", **_RIGHT)
    _tutor(store).next("dee")
    require(list(store.learners(["one"])) == ["ada", "bob"], "misreported a course's learners.")
    found = store.learners(["one", "two"], "p")
    require(list(found) == ["bob", "cy"], "misreported who answered a problem.")


def _erases(store: Store) -> None:
    one, two = _tutor(store), _tutor(store, "two")
    one.record_many([{"learner": name, **_RIGHT} for name in ("ada", "bob")] * 100)
    two.record("ada", event_id="again", **_RIGHT)
    require(store.erase("ada") == 101, "miscounted the events it erased.")
    require({event.learner for event in store.scan()} == {"bob"}, "erased too much or too little.")
    require(not two.state("ada", "a").total_attempts, "served an erased learner's state.")
    require(store.erase("ada") == 0, "erased a learner twice.")
    # The store must not mistake a new log for the old one because it has the same length.
    wrong = {"learner": "ada", **_RIGHT, "correct": False}
    two.record_many([wrong] * 100 + [{**wrong, "event_id": "again"}])
    for tutor in (one, two):
        _require_replay(tutor, "ada", "after an erasure")


def _answers_cohorts(store: Store) -> None:
    lenient, strict, later = _tutor(store), _tutor(store, threshold=0.99), _NOW + timedelta(365)
    lenient.record_many([{"learner": name, **_RIGHT} for name in ("bob", "ada")] * 3)
    strict.record_many([{"learner": "cy", **_RIGHT, "correct": False}] * 30)
    strict.rebuild()
    lenient.record_many([{"learner": "bob", **_RIGHT}] * 3)
    for tutor, expected in ((strict, ["bob"]), (lenient, ["ada", "bob"])):
        due = [row.learner for row in tutor.due(before=later)]
        require(due == expected, f"gave {due} as due, not {expected}.")
        require([row.learner for row in tutor.stuck()] == ["cy"], "misreported who is stuck.")


def _feeds_transitions(store: Store) -> None:
    if type(store).transitions is Store.transitions:
        return  # a feed is optional
    tutor = _tutor(store)
    _tutor(store, "two").record("ada", **_RIGHT)
    results = [tutor.record(name, **_RIGHT) for name in ("ada", "bob", "cy") * 3]
    caused = tuple(change for result in results for change in result.transitions)
    first = tutor.transitions(limit=4)
    rest = tutor.transitions(after=first.cursor)
    require(
        first.transitions + rest.transitions == caused,
        "gave transitions in the feed that differ from those it stored.",
    )
    require(tutor.trim_transitions(first.cursor) == 4, "miscounted the transitions it trimmed.")
    require(tutor.transitions() == rest, "trimmed too much or too little of the feed.")
    store.erase("cy")
    require(tutor.transitions().transitions == caused[4:5], "left an erased learner in the feed.")
    tutor.trim_transitions(rest.cursor)
    require(tutor.transitions(after=rest.cursor).cursor == rest.cursor, "moved an idle cursor.")
    news = tutor.record("dee", **_RIGHT).transitions
    require(tutor.transitions(after=rest.cursor).transitions == news, "reused a cursor.")


def _serves_threads(store: Store) -> None:
    tutor = _tutor(store)

    def send(worker: int) -> int:
        stored = 0
        for number in range(15):
            stored += not tutor.record("ada", event_id=f"shared {number}", **_RIGHT).duplicate
            order = ("ada", "bob") if worker % 2 else ("bob", "ada")
            tutor.record_many({"learner": name, **_RIGHT} for name in order)
            tutor.next("ada")
        return stored

    with ThreadPoolExecutor(4) as pool:
        require(sum(pool.map(send, range(4))) == 15, "let two threads store the same event.")
    counts = [tutor.state(name, "a").total_attempts for name in ("ada", "bob")]
    require(counts == [75, 60], f"lost updates between threads: counted {counts}, not [75, 60].")
    _require_replay(tutor, "ada", "after concurrent writes")


_CHECKS = (
    _keeps_events_whole,
    _keeps_ids_apart,
    _counts_once,
    _writes_all_or_nothing,
    _matches_a_replay,
    _finds_learners,
    _erases,
    _answers_cohorts,
    _feeds_transitions,
    _serves_threads,
)
