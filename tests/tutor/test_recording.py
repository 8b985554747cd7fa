"""What `record` accepts, refuses and stores."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta

import pytest

import graspkit as gk
from tests.support import START
from tests.tutor.builders import answer, course, day, practise, steps, taught

COURSE = course(taught("a", 3), "b", problems=[steps("long", "a", "b")])
GOOD = {"concept": "a", "correct": True, "assistance": "none"}


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(COURSE, store=store, clock=clock)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"concept": "A"}, "Did you mean 'a'"),
        ({"concept": ["a", "z"]}, "no concept 'z'"),
        ({"concept": []}, "Say what was asked"),
        ({"concept": None}, "Say what was asked"),
        ({"concept": 7}, "must be text"),
        ({"assistance": None}, "assistance is required"),
        ({"assistance": "hints"}, "Did you mean 'hint'"),
        ({"assistance": "system"}, "must be one of"),
        ({"assistance": ["none"]}, "must be one of"),
        ({"correct": "no"}, "correct must be True or False"),
        ({"correct": 1}, "correct must be True or False"),
        ({"correct": None}, "correct must be True or False"),
        ({"at": "2026-03-01T10:00:00"}, "at has no UTC offset"),
        ({"at": datetime.fromisoformat("2026-03-01T10:00")}, "at has no UTC offset"),
        ({"at": "yesterday"}, "at is not an ISO 8601 time"),
        ({"at": date(2026, 3, 1)}, "at must be a datetime"),
        ({"at": "0001-01-01T00:00+05:00"}, "out of range"),
        ({"at": START + timedelta(minutes=5, seconds=1)}, "five minutes ahead"),
        ({"event_id": ""}, "event_id must have 1 to 255"),
        ({"event_id": 81}, "event_id must be text"),
        ({"opportunity": "a\x00"}, "NUL"),
        ({"learner": "\ud800"}, "surrogate"),
        ({"learner": "x" * 256}, "learner must have 1 to 255"),
        ({"learner": None}, "learner must be text"),
        ({"task": "1.abc.2"}, "task= alone"),
        ({"task": "1.abc.2", "concept": None}, "was not served"),
        ({"task": "done", "concept": None}, "nothing to record"),
        ({"problem": "long", "step": 2}, "has no step 2"),
        ({"problem": "long", "concept": None}, "several steps"),
        ({"problem": "lung", "concept": None}, "Did you mean 'long'"),
        ({"step": -1}, "step must be a whole number"),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(tutor, change, says):
    arguments = {"learner": "ada", **GOOD, **change}
    with pytest.raises(gk.InputError, match=says):
        tutor.record(**arguments)
    with pytest.raises(gk.InputError, match=f"Answer 2 of the batch.*{says}"):
        tutor.record_many([{"learner": "ada", **GOOD}, arguments])
    assert tutor.learners() == ()
    assert tutor.state("ada", "a").total_attempts == 0


def test_a_task_belongs_to_its_learner_and_course(tutor, store):
    task = tutor.next("ada")
    with pytest.raises(gk.InputError, match="another learner's"):
        answer(tutor, task, learner="bo")
    with pytest.raises(gk.InputError, match="that course's tutor"):
        answer(gk.Tutor(course("a", id="other"), store=store), task)
    assert not list(store.scan())


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"course": "course.yaml"}, "load_course"),
        ({"seed": "1"}, "seed"),
        ({"clock": START}, "clock must be a function"),
        ({"model": 3}, "model, or its path"),
        ({"selector": "guidde"}, "guided"),
    ],
)
def test_a_tutor_checks_its_arguments(arguments, says):
    with pytest.raises(gk.GraspkitError, match=says):
        gk.Tutor(**{"course": COURSE, **arguments})


def test_a_clock_without_an_offset_is_refused():
    with pytest.raises(gk.InputError, match="clock's time has no UTC offset"):
        gk.Tutor(COURSE, clock=datetime.now).record("ada", **GOOD)


def test_time_zones_are_equal(tutor):
    tutor.record("ada", **GOOD, at="2026-03-01T12:00+02:00")
    tutor.record("bo", **GOOD, at="2026-03-01T10:00Z")
    assert tutor.state("ada", "a") == tutor.state("bo", "a")


def test_a_resent_id_changes_nothing_whatever_the_clock_says(tutor, clock):
    assert not tutor.record("ada", **GOOD, event_id="r").duplicate
    clock.wait(hours=1)
    again = tutor.record("ada", **{**GOOD, "concept": ["a"]}, event_id="r")
    assert (again.event_id, again.duplicate, again.transitions) == ("r", True, ())
    assert tutor.record("ada", **GOOD, event_id="r", at=clock.now).duplicate
    assert not tutor.record("bo", **GOOD, event_id="r").duplicate
    assert len(tutor.events("ada")) == tutor.state("ada", "a").total_attempts == 1


@pytest.mark.parametrize(
    "change",
    [
        {"concept": "b"},
        {"concept": ["a", "b"]},
        {"concept": "unheard-of"},
        {"correct": False},
        {"assistance": "hint"},
        {"opportunity": "k"},
        {"problem": "long"},
        {"step": 1},
        {"at": day(-2)},
    ],
)
def test_a_resent_id_with_other_content_is_a_conflict(tutor, change):
    first = {**GOOD, "event_id": "r", "at": day(-1)}
    tutor.record("ada", **first)
    with pytest.raises(gk.ConflictError, match=f"differs in: {next(iter(change))}"):
        tutor.record("ada", **{**first, **change})
    assert len(tutor.events("ada")) == 1


def test_a_resent_id_is_recognised_after_its_concept_is_gone(tutor, store, clock):
    task = tutor.next("ada")
    answer(tutor, task, event_id="t")
    tutor.record("ada", **GOOD, event_id="r")
    changed = gk.Tutor(course("z"), store=store, clock=clock)
    assert changed.record("ada", **GOOD, event_id="r").duplicate
    assert answer(changed, task, event_id="t").duplicate


def test_ids_are_opaque_text(store, clock):
    names = ["Area (circle)", "a+b", "1.1", "1.10", "007", "7", "%", "数学", "a:b"]
    tutor = gk.Tutor(course(*names), store=store, clock=clock)
    for count, name in enumerate(names, start=1):
        practise(tutor, name, "0" * count, learner=name)
    for count, name in enumerate(names, start=1):
        attempts = {c: s.total_attempts for c, s in tutor.progress(name).concepts.items()}
        assert attempts == dict.fromkeys(names, 0) | {name: count}


def test_an_event_holds_what_was_asked(tutor):
    task = tutor.next("ada")
    result = answer(tutor, task, False, "hint")
    tutor.record("ada", problem="long", step=1, correct=True, assistance="none")
    first, second = tutor.events("ada")
    assert first.to_dict() == {
        "version": 3,
        "type": "answer",
        "id": result.event_id,
        "learner": "ada",
        "course": "c",
        "at": "2026-03-02T09:00:00+00:00",
        "arrived_at": "2026-03-02T09:00:00+00:00",
        "at_given": False,
        "concepts": ["a"],
        "problem": "a-0-0",
        "step": 0,
        "task": task.id,
        "opportunity": task.id,
        "difficulty": 3,
        "guess": 0,
        "kind": "learn",
        "correct": False,
        "assistance": "hint",
        "selector": "guided",
        "fast_forward": "remaining-mastered",
    }
    assert (second.concepts, second.kind) == (("b",), None)


def test_returned_values_are_immutable_and_turn_into_json(tutor):
    task = tutor.next("ada")
    values = [
        task,
        answer(tutor, task),
        tutor.state("ada", "a"),
        tutor.explain("ada", "a"),
        tutor.progress("ada"),
        tutor.events("ada")[0],
        tutor.class_view(),
        tutor.preview(COURSE),
        tutor.record_many([]),
        tutor.plan("ada", minutes=10),
        tutor.path("ada", "b"),
    ]
    for value in values:
        fields = json.loads(value.to_json())
        assert fields == value.to_dict() == json.loads(gk.to_json(value))
        with pytest.raises(AttributeError):
            setattr(value, next(iter(fields)), None)


@pytest.mark.slow
def test_threads_lose_nothing_and_count_nothing_twice(tutor):
    def send(number):
        tutor.next("ada")
        return tutor.record("ada", **GOOD, event_id=str(number // 2)).duplicate

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(send, range(200))) == 100
    assert tutor.state("ada", "a").total_attempts == 100


def test_a_failing_strategy_leaves_no_half_written_answer(store, clock):
    class Broken:
        def skip(self, learner, remaining, rng):
            raise ZeroDivisionError

    two_steps = course("a", problems=[steps("p", "a", "a")])
    tutor = gk.Tutor(two_steps, store=store, clock=clock, fast_forward=Broken())
    task = tutor.next("ada")
    with pytest.raises(gk.PluginError, match="Broken"):
        answer(tutor, task)
    assert (tutor.events("ada"), tutor.next("ada")) == ((), task)


def test_the_hook_hears_each_transition_once_it_is_stored(store, clock):
    heard = []

    def hook(change):
        heard.append((change.concept, change.to_state, len(tutor.events("ada"))))

    tutor = gk.Tutor(COURSE, store=store, clock=clock, on_transition=hook)
    practise(tutor, "a", "11")
    for _ in range(2):
        tutor.record("ada", **GOOD, event_id="third")
    tutor.void("ada", "third")
    assert heard == [("a", "in_progress", 1), ("a", "mastered", 3), ("a", "in_progress", 4)]
