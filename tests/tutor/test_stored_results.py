"""Marks and states do not depend on which worker wrote, its clock, or the order of arrival."""

from datetime import timedelta
from itertools import permutations

import pytest
import sqlalchemy as sa
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.stores.failures import StoreVersionError
from tests.tutor.builders import Clock, answer, course, practise, states, steps, taught

RIGHT = {"correct": True, "assistance": "none"}


def examined(bank=6, **exam):
    exam = {"questionCount": 4, "passingScore": 1, "timeLimitMinutes": 10} | exam
    return course(
        taught("a", bank, section="one"),
        taught("b", 2, section="two"),
        sections=[{"id": "one", "sectionExam": exam}, {"id": "two"}],
    )


@pytest.fixture
def tutor(store, clock):
    """Ada is ready for the exam."""
    ready = gk.Tutor(examined(), store=store, clock=clock)
    practise(ready, "a", "1" * 12)
    return ready


def sit(tutor, outcomes, learner="ada"):
    paper = []
    for outcome in outcomes:
        paper.append(task := tutor.next(learner))
        assert task.kind == "exam"
        answer(tutor, task, outcome == "1", learner=learner)
    return paper


def marks(tutor, learner="ada"):
    """Those that stand."""
    events = tutor.events(learner)
    voided = {event.target for event in events if event.type == "void"}
    results = [e for e in events if e.type == "exam_result" and e.id not in voided]
    return [(result.passed, result.score) for result in results]


def test_workers_with_two_banks_and_pass_marks_share_a_sitting(store, clock):
    old = gk.Tutor(examined(6, questionCount=6), store=store, clock=clock)
    new = gk.Tutor(examined(30, questionCount=6, timeLimitMinutes=1), store=store, clock=clock)
    for turns in range(0, 64, 3):
        learner, asked = str(turns), set()
        practise(old, "a", "111", learner=learner)
        for number in range(6):
            asked.add(sit(new if turns >> number & 1 else old, "1", learner)[0].problem.id)
            if not turns & 1:  # it began with ten minutes, and keeps them
                clock.wait(minutes=1)
        assert (len(asked), marks(old, learner)) == (6, [(True, 1.0)])
        assert old.frontier(learner) == new.frontier(learner) == ("b",)


def test_a_slow_clock_reorders_nothing(tutor, store, clock):
    slow = gk.Tutor(tutor.course, store=store, clock=lambda: clock.now - timedelta(seconds=60))
    sit(tutor, "1")
    sit(slow, "0")
    sit(tutor, "11")
    assert marks(tutor) == [(False, 0.75)]
    practise(tutor, "b", "111")
    practise(slow, "b", "0")
    assert tutor.state("ada", "b").consecutive_correct == 0


@pytest.mark.parametrize("dated", [False, True])
def test_a_fast_clock_ages_nothing_else(store, clock, dated):
    tutor = gk.Tutor(course("a", "b"), store=store, clock=clock)
    fast = gk.Tutor(tutor.course, store=store, clock=lambda: clock.now + timedelta(days=1))
    practise(fast, "a", "1")
    (transition,) = practise(tutor, "b", "111", at=clock.now if dated else None).transitions
    assert transition.to_state == tutor.state("ada", "b").mastery_state == "mastered"
    assert tutor.state("ada", "b").last_attempt_at == clock.now


@pytest.mark.parametrize("order", list(permutations(["answer", "practice", "retake"]))[:4])
def test_an_answer_given_in_time_counts_whenever_it_is_synced(tutor, clock, order):
    sit(tutor, "111")
    last, given_at = tutor.next("ada"), clock.now + timedelta(minutes=9)
    clock.wait(hours=1)
    for write in order:
        if write == "answer":
            assert answer(tutor, last, at=given_at).counted
        elif write == "practice":
            practise(tutor, "a", "1")
        elif (task := tutor.next("ada")).kind == "exam":
            answer(tutor, task, False)
    assert marks(tutor) == [(True, 1.0)]
    assert tutor.next("ada").concepts == ("b",)


def test_an_imported_answer_corrects_the_mark_too(tutor, clock):
    sit(tutor, "111")
    tablet = gk.Tutor(tutor.course, clock=clock)
    tablet.import_events(tutor.export_events("ada"))
    sit(tablet, "1")
    header, *lines, _result = tablet.export_events("ada").splitlines()
    clock.wait(hours=1)
    practise(tutor, "a", "1")
    assert marks(tutor) == [(False, 0.75)]
    tutor.import_events([header.replace(f": {len(lines) + 1}", f": {len(lines)}"), *lines])
    assert marks(tutor) == [(True, 1.0)]


def test_voiding_the_only_missed_question_marks_the_exam_again(tutor):
    paper = sit(tutor, "1101")
    assert marks(tutor) == [(False, 0.75)]
    for _ in range(2):
        tutor.void_problem(paper[2].problem.id, reason="wrong key")
        assert marks(tutor) == [(True, 1.0)]
    assert [e.passed for e in tutor.events("ada") if e.type == "exam_result"] == [
        False,
        True,
    ]
    assert tutor.next("ada").concepts == ("b",)


@pytest.mark.parametrize("void_after", range(4))
def test_a_voided_question_gives_one_mark_whenever_it_is_voided(store, clock, void_after):
    tutor = gk.Tutor(examined(passingScore=0.6), store=store, clock=clock)
    practise(tutor, "a", "1" * 12)
    broken = sit(tutor, "110")[2].problem.id
    events = [lambda: clock.wait(minutes=1), lambda: clock.wait(hours=1)]
    events.append(lambda: practise(tutor, "a", "1"))
    events.insert(void_after, lambda: tutor.void_problem(broken))
    for happen in events:
        happen()
        assert tutor.next("ada").kind != "exam" or tutor.next("ada").problem.id != broken
    assert marks(tutor) == [(True, 2 / 3)]


def test_voiding_a_skipped_question_marks_the_exam_again(tutor):
    sit(tutor, "111")
    tutor.skip("ada", task=(broken := tutor.next("ada")).id)
    tutor.void_problem(broken.problem.id)
    assert marks(tutor) == [(True, 1.0)]


def test_a_failed_sitting_with_every_answer_voided_leaves_no_result(tutor):
    for task in sit(tutor, "0000"):
        tutor.void_problem(task.problem.id)
    assert (marks(tutor), tutor.next("ada").kind) == ([], "exam")


def test_a_sitting_finished_on_a_tablet_replaces_its_time_out_here(tutor, clock):
    sit(tutor, "111")
    tablet = gk.Tutor(tutor.course, clock=clock)
    tablet.import_events(tutor.export_events("ada"))
    sit(tablet, "1")
    clock.wait(hours=1)
    practise(tutor, "a", "1")
    tutor.import_events(tablet.export_events("ada"))
    assert marks(tutor) == [(True, 1.0)]


def test_a_void_announces_the_state_that_a_read_gives(clock):
    tutor = gk.Tutor(course("a"), clock=clock)
    practise(tutor, "a", "111")
    miss = practise(tutor, "a", "0")
    clock.wait(days=30)
    assert tutor.void("ada", miss.event_id).transitions == ()


def test_a_void_takes_no_pass_away(store, clock):
    tutor = gk.Tutor(examined(passingScore=0.75), store=store, clock=clock)
    practise(tutor, "a", "1" * 12)
    tutor.void_problem(sit(tutor, "1101")[0].problem.id)
    assert (marks(tutor), tutor.progress("ada").exams) == ([(True, 0.75)], {"one": True})


def test_a_result_from_outside_is_never_marked_again(tutor):
    paper = sit(tutor, "10")
    tutor.record_exam("ada", "one", passed=False, score=0.1)
    tutor.void_problem(paper[1].problem.id)
    assert marks(tutor) == [(False, 0.1)]


def test_the_result_says_when_an_exam_answer_did_not_count(tutor, clock):
    first = tutor.next("ada")
    assert answer(tutor, first, False).counted
    assert not answer(tutor, first).counted
    second = tutor.next("ada")
    clock.wait(minutes=11)
    assert [answer(tutor, second, event_id="x").counted for _ in range(2)] == [False, False]
    assert marks(tutor) == [(False, 0.0)]


def test_one_failing_hook_keeps_no_transition_from_the_others(store, clock):
    heard = []

    def hook(transition):
        heard.append(transition.learner)
        if len(heard) == 3:
            raise RuntimeError("the gradebook is down")

    tutor = gk.Tutor(course("a"), store=store, clock=clock, on_transition=hook)
    with pytest.raises(RuntimeError, match="gradebook"):
        tutor.record_many({"learner": str(n), "concept": "a", **RIGHT} for n in range(100))
    assert len(set(heard)) == len(tutor.learners()) == 100


def test_values_leave_a_fastapi_route_as_objects(clock):
    tutor, app = gk.Tutor(course(taught("a", 2)), clock=clock), FastAPI()

    @app.get("/undeclared")
    def undeclared():
        return practise(tutor, "a", "1", event_id="x")

    @app.get("/declared")
    def declared() -> gk.Task:
        return tutor.next("ada")

    client = TestClient(app)
    result = client.get("/undeclared").json()
    assert (result["event_id"], result["transitions"][0]["to_state"]) == ("x", "in_progress")
    assert client.get("/declared").json()["problem"] == "a-0-0"
    assert client.get("/openapi.json").status_code == 200


def test_an_unknown_type_of_event_asks_for_an_upgrade(sqlite_url, clock):
    with gk.Tutor(course("a"), store=sqlite_url, clock=clock) as tutor:
        practise(tutor, "a", "1")
        with sa.create_engine(sqlite_url, poolclass=sa.NullPool).begin() as connection:
            connection.exec_driver_sql("UPDATE graspkit_events SET type = 'wager'")
        with pytest.raises(StoreVersionError, match=r"'wager'.*Upgrade"):
            tutor.events("ada")


def rich(a=(), b=(), exam=(), policy=(), problem=("a", "b"), section="one"):
    return course(
        taught("a", 6, section="one") | dict(a),
        taught("b", 6, section=section) | dict(b),
        sections=[{"id": "one", "sectionExam": {"questionCount": 3} | dict(exam)}, {"id": "two"}],
        problems=[steps("p", *problem)],
        policy=dict(policy),
    )


@pytest.mark.parametrize(
    "change",
    [
        {"b": {"encompassing": [{"concept": "a", "weight": 1}]}},
        {"a": {"prerequisites": ["b"]}},
        {"a": {"renamedFrom": ["gone"]}},
        {"a": {"bkt": {"pT": 0.1}}},
        {"a": {"mastery": {"consecutiveCorrect": 5}}},
        {"a": {"review": {"threshold": 0.9}}},
        {"policy": {"evidence": "face_value"}},
        {"policy": {"review": {"model": "none"}}},
        {"policy": {"checks": {"share": 1}}},
        {"policy": {"remediation": {"stuckAfter": 1}}},
        {"exam": {"enabled": False}},
        {"exam": {"timeLimitMinutes": 5}},
        {"exam": {"passingScore": 0.5}},
        {"section": "two"},
        {"problem": ("a", "b", "b")},
        {"problem": ("a", "a")},
    ],
    ids=str,
)
def test_no_cached_state_outlives_a_change_that_affects_it(change):
    """Stores serve a cached state to any fold with the same fingerprint."""
    from graspkit.practice.fold import Fold

    assert Fold(rich(**change)).fingerprint != Fold(rich()).fingerprint == Fold(rich()).fingerprint


def test_a_worker_on_a_changed_course_agrees_with_a_replay(store, clock):
    before = gk.Tutor(rich(), store=store, clock=clock)
    practise(before, ["a", "b"], "1" * 70)
    clock.wait(days=2)
    practise(before, "b", "1" * 40)
    changed = rich(b={"encompassing": [{"concept": "a", "weight": 1}]})
    replay = gk.Tutor(changed, clock=clock)
    replay.import_events(before.export_events("ada"))
    assert states(gk.Tutor(changed, store=store, clock=clock)) == states(replay) != states(before)


STEPS = st.lists(st.sampled_from(["a", "b", "c", "d", "ab", "cd", "e"]), min_size=1, max_size=4)


@pytest.mark.slow
@given(
    st.lists(STEPS, min_size=2, max_size=10),
    st.sampled_from(["guided", "random", "mastery-hard", "least-overpractice"]),
    st.sampled_from(["remaining-mastered", "any-mastered", "sometimes"]),
    st.lists(st.booleans(), max_size=12),
)
def test_a_plan_lists_what_next_then_serves(problems, selector, fast_forward, outcomes):
    loaded = course(
        *"abc",
        {"id": "d", "prerequisites": ["a"]},
        {"id": "e", "prerequisites": ["b", "d"]},
        problems=[steps(f"p{number}", *each) for number, each in enumerate(problems)],
    )
    tutor = gk.Tutor(loaded, selector=selector, fast_forward=fast_forward, clock=Clock())
    for outcome in outcomes:
        if (task := tutor.next("ada")).kind != "done":
            answer(tutor, task, outcome)
    planned = [each.concept for each in tutor.plan("ada", minutes=10_000).activities]
    served = []
    while (task := tutor.next("ada")).kind != "done":
        if task.kind == "learn":
            served += [c for c in task.concepts if states(tutor)[c].mastery_state != "mastered"]
        elif task.step == 0:
            served += [c for c in loaded.concepts if f"{c} is " in task.reason[:6]]
        answer(tutor, task)
    assert planned == list(dict.fromkeys(served))
