"""The log is the truth: replay, late events, voids, exports, and course changes."""

import io
import json
from datetime import timedelta
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.practice.fold import Fold
from graspkit.practice.timeline import Timeline
from tests.support import EXAMPLES
from tests.tutor.builders import Clock, answer, course, day, finish, practise, states, taught

CIRCUITS = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
EQUATIONS = gk.load_course(EXAMPLES / "courses" / "equations.yaml")
ACTIONS = ["task"] * 8 + ["retry", "retry", "own", "late", "wait", "void", "diagnose"]
ACTIONS += ["skip", "set_mastery", "reset"]
SHARING_A_STORE = settings(
    max_examples=25,
    phases=[Phase.generate],  # shrinking so long a history takes minutes
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def act(tutor, clock, action, rng, served):
    outcome = {"correct": rng.random() < 0.85, "assistance": rng.choice(["none"] * 7 + ["hint"])}
    outcome |= rng.choice([{}, {"score": rng.random(), "duration": 3, "meta": {"k": [1]}}])
    concept = rng.choice(list(tutor.course.concepts))
    clock.wait(seconds=rng.choice([0, 40]))
    if action == "task" and (task := tutor.next("ada")).kind != "done":
        served.append(task)
        slow = timedelta(seconds=rng.choice([0, 0, 0, 90]))
        tutor.record("ada", task=task.id, at=clock.now - slow, **outcome)
    elif action == "retry" and served:
        tutor.record("ada", task=rng.choice([served[-1], rng.choice(served)]).id, **outcome)
    elif action == "own":
        tutor.record("ada", concept=concept, opportunity=rng.choice([None, "k"]), **outcome)
    elif action == "late":
        at = clock.now - (clock.now - day(-0.01)) * rng.random() ** 3
        tutor.record("ada", concept=concept, opportunity=rng.choice([None, "k"]), at=at, **outcome)
    elif action == "wait":
        clock.wait(hours=rng.choice([0.2, 3, 30, 900]))
    elif action == "void" and (standing := [e for e in tutor.events("ada") if e.type != "void"]):
        tutor.void("ada", rng.choice([standing[-1], rng.choice(standing)]).id)
    elif action == "skip" and (task := tutor.next("ada", goal=concept)).kind != "done":
        served.append(task)
        tutor.skip("ada", task=task.id)
    elif action in ("set_mastery", "reset"):
        at = clock.now - (clock.now - day(-0.01)) * rng.choice([0, rng.random()])
        getattr(tutor, action)("ada", concept, by="teacher-7", at=at)
    elif action == "diagnose":
        tutor.start_diagnostic("ada", max_questions=3)


@pytest.mark.slow
@SHARING_A_STORE
@given(
    name=st.sampled_from(["circuits", "equations"]),
    actions=st.lists(st.sampled_from(ACTIONS), min_size=30, max_size=120),
    seed=st.integers(0, 2**32),
)
def test_live_state_equals_replay(store, name, actions, seed):
    loaded = CIRCUITS if name == "circuits" else EQUATIONS
    clock, rng, served, heard = Clock(), Random(seed), [], []
    tutor = gk.Tutor(loaded, store=store, clock=clock, on_transition=heard.append)
    tutor.erase("ada")
    for action in actions:
        act(tutor, clock, action, rng, served)
    # Newest first, so that nothing can be folded as it arrives. Ties keep their order.
    header, *lines = tutor.export_events("ada").splitlines()
    times = {event.id: event.at for event in tutor.events("ada")}
    lines.sort(key=lambda line: times[json.loads(line)["id"]], reverse=True)
    replayed = gk.Tutor(loaded, clock=clock, secret=store.signing_key())
    replayed.import_events([header, *lines])
    restarted = gk.Tutor(loaded, store=store, clock=clock)
    assert replayed.progress("ada") == tutor.progress("ada") == restarted.progress("ada")
    assert replayed.events("ada") == tutor.events("ada")
    assert replayed.next("ada") == tutor.next("ada") == restarted.next("ada")
    claimed = {t.concept: t.basis is not None for t in heard}
    assert {c for c, held in claimed.items() if held} == {
        c for c in loaded.concepts if tutor.state("ada", c).basis
    }


@pytest.mark.slow
@SHARING_A_STORE
@given(st.permutations(range(40)), st.lists(st.booleans(), min_size=40, max_size=40))
def test_any_order_of_arrival_gives_the_state_of_the_right_order(store, order, outcomes):
    tutor = gk.Tutor(course("a", "b"), store=store, clock=lambda: day(20))
    answers = [
        {"concept": "ab"[n // 2 % 2], "opportunity": str(n // 2), "at": day(n / 2)}
        | {"correct": right, "assistance": "none"}
        for n, right in enumerate(outcomes)
    ]
    for learner in ("in order", "late", "batch"):
        tutor.erase(learner)
    for n in range(40):
        tutor.record("in order", **answers[n])
        tutor.record("late", **answers[order[n]])
    tutor.record_many({"learner": "batch", **answers[n]} for n in order)
    assert states(tutor, "late") == states(tutor, "in order") == states(tutor, "batch")


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(course(taught("a", 3), "b"), store=store, clock=clock)


def test_a_batch_reports_duplicates_and_net_transitions(tutor):
    rows = [
        {"learner": "ada", "concept": "a", "correct": True, "assistance": "none", "event_id": name}
        for name in "xyzx"
    ]
    result = tutor.record_many(rows)
    assert (result.recorded, result.duplicates) == (3, 1)
    assert [(t.from_state, t.to_state) for t in result.transitions] == [("unstarted", "mastered")]
    with pytest.raises(gk.InputError, match="Did you mean 'assistance'"):
        tutor.record_many([{"learner": "ada", "asistance": "none"}])


def test_a_void_keeps_the_audit_trail(tutor):
    practise(tutor, "a", "11")
    practise(tutor, "a", "11", learner="bo")
    practise(tutor, "a", "1", event_id="x")
    result = tutor.void("ada", "x", reason="cheated")
    assert [t.to_state for t in result.transitions] == ["in_progress"]
    assert tutor.state("ada", "a") == tutor.state("bo", "a")
    assert tutor.void("ada", "x").duplicate
    assert practise(tutor, "a", "1", event_id="x").duplicate
    *_, voided, void = tutor.events("ada")
    assert (voided.id, void.target, void.reason) == ("x", "x", "cheated")
    with pytest.raises(gk.NotFoundError):
        tutor.void("ada", "y")
    with pytest.raises(gk.InputError, match="itself a void"):
        tutor.void("ada", void.id)


def test_voiding_a_problem_reaches_every_learner(tutor):
    for learner in ("ada", "bo"):
        for _ in range(2):
            answer(tutor, tutor.next(learner), False, learner=learner)
    assert tutor.void_problem("a-0-0", reason="wrong key").recorded == 2
    assert [tutor.state(who, "a").total_attempts for who in ("ada", "bo")] == [1, 1]
    again = tutor.void_problem("a-0-0")
    assert (again.recorded, again.duplicates) == (0, 2)
    with pytest.raises(gk.NotFoundError):
        tutor.void_problem("a-0-9")


def test_erase_and_export_cover_every_course(tutor, store, clock):
    other = gk.Tutor(course("a", id="other"), store=store, clock=clock)
    practise(tutor, "a", "1")
    practise(other, "a", "00")
    practise(other, "a", "0", learner="bo")
    assert (len(tutor.events("ada")), len(other.events("ada"))) == (1, 2)
    before, export = (states(tutor), states(other)), tutor.export_events("ada")
    assert tutor.erase("ada") == 3
    assert [event.learner for event in store.scan()] == ["bo"]
    assert other.state("ada", "a").mastery_state == "unstarted"
    assert tutor.import_events(io.StringIO(export)).recorded == 3
    assert tutor.import_events("\ufeff" + export.replace("\n", "\r\n\r\n")).duplicates == 3
    assert (states(tutor), states(other)) == before


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda text: text[:-20], "Line 3 of the export.*Invalid JSON"),
        (lambda text: text[: text.rindex("{")], "cut short"),
        (lambda text: text.partition("\n")[2], "should have the format"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade graspkit"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "Line 2.*Upgrade graspkit"),
        (lambda text: text.replace('"answer"', '"wager"'), "Line 2.*'wager'.*Upgrade graspkit"),
        (lambda text: text.replace('"correct": false', '"correct": "no"'), "Line 3.*correct"),
        (lambda text: text.replace('"ada"', '"bo"', 1), "among those of 'bo'"),
        (lambda text: text.replace("2026", "2096"), "ahead of the clock"),
        (lambda text: "", "empty"),
    ],
)
def test_a_spoilt_export_is_refused_whole(tutor, spoil, says):
    practise(tutor, "a", "10")
    export = tutor.export_events("ada")
    tutor.erase("ada")
    with pytest.raises(gk.GraspkitError, match=says):
        tutor.import_events(spoil(export))
    assert tutor.events("ada") == ()


def test_a_snapshot_carries_a_learner_between_tutors(clock):
    kept, steps = gk.Tutor(CIRCUITS).snapshot("ada"), 0
    while True:
        tutor = gk.Tutor(CIRCUITS, clock=clock)
        tutor.restore(kept)
        if (task := tutor.next("ada")).kind == "done":
            break
        answer(tutor, task)
        kept, steps = tutor.snapshot("ada"), steps + 1
    assert steps == len(finish(gk.Tutor(CIRCUITS, clock=clock)))


def test_progress_follows_ids_through_a_course_change(tutor, store, clock):
    task = tutor.next("ada")
    practise(tutor, ["a", "b"], "11")
    renamed = course("first", {"id": "z", "renamedFrom": ["a"]})
    changed = gk.Tutor(renamed, store=store, clock=clock)
    answer(changed, task)
    assert [s.mastery_state for s in states(changed).values()] == ["unstarted", "mastered"]
    assert [s.total_attempts for s in states(tutor).values()] == [3, 2]


def test_old_and_new_workers_each_serve_their_own_rules(tutor, store, clock):
    stricter = course("a", "b", policy={"mastery": {"threshold": 0.98}})
    new = gk.Tutor(stricter, store=store, clock=clock)
    for worker in (tutor, new, tutor):
        practise(worker, "a", "1")
    assert (tutor.frontier("ada"), new.frontier("ada")) == (("b",), ("a", "b"))


def test_a_preview_says_who_gains_and_loses(tutor):
    practise(tutor, "a", "111")
    practise(tutor, "b", "11", learner="bo")
    practise(tutor, "a", "11111", learner="cy")
    changed = course(
        {"id": "z", "renamedFrom": ["a"], "mastery": {"threshold": 0.98}},
        {"id": "b", "mastery": {"threshold": 0.7}},
    )
    assert tutor.preview(changed).to_dict() == {
        "learners": 3,
        "gained": {"bo": ["b"]},
        "lost": {"ada": ["a"]},
    }


def test_moving_a_course_into_an_academy_keeps_progress(tutor, store, clock, tmp_path):
    practise(tutor, "a", "111")
    (tmp_path / "c.yaml").write_text("course: {id: c}\nconcepts: [{id: a}]")
    (tmp_path / "d.yaml").write_text("course: {id: d}\nconcepts: [{id: a, prerequisites: ['c:a']}]")
    (tmp_path / "academy.yaml").write_text(
        "academy: {id: all}\ncourses: [{id: c, file: c.yaml}, {id: d, file: d.yaml}]"
    )
    academy = gk.Tutor(gk.load_course(tmp_path / "academy.yaml"), store=store, clock=clock)
    assert academy.frontier("ada") == ("d:a",)
    both = practise(academy, ["d:a", "c:a"], "1", event_id="x")
    assert practise(academy, ["c:a", "d:a"], "1", event_id="x").duplicate
    alone = gk.Tutor(course("a", id="d"), store=store, clock=clock)
    assert [t.state("ada", "a").total_attempts for t in (tutor, alone)] == [4, 1]
    alone.void("ada", both.event_id)
    assert [t.state("ada", "a").total_attempts for t in (tutor, alone)] == [3, 0]


def test_an_id_with_a_colon_names_no_other_course(tutor, store, clock):
    practise(gk.Tutor(course("c:a", id="other"), store=store, clock=clock), "c:a", "111")
    assert tutor.state("ada", "a").total_attempts == 0


def test_a_class_view_agrees_with_each_learner(tutor):
    practise(tutor, "a", "111")
    practise(tutor, "b", "0", learner="bo")
    view = tutor.class_view(at=day(2))
    assert {who: dict(row) for who, row in view.learners.items()} == {
        who: states(tutor, who, at=day(2)) for who in ("ada", "bo")
    }
    assert list(tutor.class_view(["new"], ["b"]).learners["new"]) == ["b"]


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.sampled_from(ACTIONS), min_size=70, max_size=120), st.integers(0, 2**32))
def test_a_stored_state_holds_all_that_the_live_one_does(actions, seed):
    """A store falls back on the log if it cannot load one, so no public call would show a loss."""
    clock, rng, served, fold = Clock(), Random(seed), [], Fold(CIRCUITS)
    tutor = gk.Tutor(CIRCUITS, clock=clock)
    for action in actions:
        act(tutor, clock, action, rng, served)
        live = Timeline.replay(fold, "ada", tutor.store.events("ada"))
        loaded = Timeline.from_json(fold, live.to_json())
        assert (loaded.state, loaded.latest) == (live.state, live.latest)


def test_a_batch_of_old_tasks_replays_the_log_once(clock, monkeypatch):
    problems = [{"id": f"p{n}", "steps": [{"concepts": [f"c{n}"]}] * 3} for n in range(50)]
    loaded = course(*(f"c{n}" for n in range(50)), "z", problems=problems)
    tablet, server, rows = gk.Tutor(loaded, clock=clock), gk.Tutor(loaded, clock=clock), []
    for _ in range(150):
        clock.wait(seconds=1)
        answer(tablet, task := tablet.next("ada"))
        rows.append({"task": task.id, "correct": True, "assistance": "none", "at": clock.now})
    clock.wait(hours=1)
    practise(server, "z", "1" * 100)
    replays, replay = [], Timeline.replay
    monkeypatch.setattr(Timeline, "replay", lambda *given: replays.append(1) or replay(*given))
    server.record_many({"learner": "ada", **row} for row in reversed(rows))
    assert (len(replays), server.progress("ada").mastered_share) == (1, 1)


def test_a_huge_id_is_refused_in_few_words(tutor):
    huge = "x" * 2_000_000
    answer(tutor, task := tutor.next("ada"))
    export = tutor.export_events("ada").replace(task.id, huge).replace('"ada"', '"bo"')
    for call in (
        lambda: tutor.record("ada", task=huge, correct=True, assistance="none"),
        lambda: tutor.import_events(export),
        lambda: tutor.state("ada", huge),
        lambda: tutor.next("ada", goal=huge),
        lambda: tutor.void("ada", huge),
    ):
        with pytest.raises(gk.InputError) as refusal:
            call()
        assert len(str(refusal.value)) < 300


def test_an_event_a_day_late_needs_no_replay(store, clock, monkeypatch):
    loaded = course("a", "b")
    tutor, in_order = gk.Tutor(loaded, store=store, clock=clock), gk.Tutor(loaded, clock=clock)
    clock.wait(days=5)
    answer = {"learner": "ada", "concept": "a", "assistance": "none"}
    rows = [{**answer, "correct": n % 3 > 0, "at": day(n / 100)} for n in range(500)]
    late = {**answer, "correct": False, "at": day(4.005)}
    tutor.record_many(rows)
    in_order.record_many([*rows, late])
    monkeypatch.delattr(Timeline, "replay")
    tutor.record(**late)
    assert states(tutor) == states(in_order)
