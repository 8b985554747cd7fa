"""What `next` serves: gating, the guided selector, the pool, Fast-Forward, review, remediation."""

import os
import subprocess
import sys
from itertools import islice

import pytest
from pytest import approx

import graspkit as gk
from tests.support import EXAMPLES
from tests.tutor.builders import answer, course, day, finish, practise, steps, tasks, taught

SELECTORS = [
    "guided", "random", "fixed-order", "mastery-easy", "mastery-hard", "focused-practice",
    "least-overpractice", "target-success",
]  # fmt: skip


def needing(name, *prerequisites, **rest):
    return {"id": name, "prerequisites": list(prerequisites), **rest}


def problem_ids(served):
    return [task.problem and task.problem.id for task in served]


def test_the_frontier_follows_mastery_and_decay(clock):
    tutor = gk.Tutor(course("a", "b", needing("c", "a", "b")), clock=clock)
    practise(tutor, "a", "111")
    assert tutor.frontier("ada") == ("b",)
    practise(tutor, "b", "111")
    assert tutor.frontier("ada") == ("c",)
    assert tutor.frontier("ada", at=day(5)) == ("a", "b")


def test_gating_binds_next_and_not_record(clock):
    tutor = gk.Tutor(course("a", needing("b", "a")), clock=clock)
    practise(tutor, "b", "111")
    assert tutor.state("ada", "b").mastery_state == "mastered"
    task = tutor.next("ada")
    assert (task.concepts, task.problem) == (("a",), None)


def test_guided_takes_knowledge_points_in_turn_from_easy_to_hard(clock):
    concept = taught("a", 2, 2)
    concept["knowledgePoints"][0]["problems"][1]["difficulty"] = 1
    tutor = gk.Tutor(course(concept, policy={"mastery": {"consecutiveCorrect": 4}}), clock=clock)
    assert problem_ids(finish(tutor)) == ["a-0-1", "a-1-0", "a-0-0", "a-1-1"]


def test_guided_shows_unseen_knowledge_points_and_then_nothing_mastered(clock):
    tutor = gk.Tutor(course(taught("a", 2, 2, 2, 2), taught("b", 2, 2, 2, 2, 2)), clock=clock)
    expected = [f"a-{k}-0" for k in range(4)] + [f"b-{k}-0" for k in range(5)]
    assert problem_ids(finish(tutor)) == expected


def test_guided_prefers_what_unlocks_most_and_stays_with_it(clock):
    tutor = gk.Tutor(course("a", "b", needing("c", "b"), needing("d", "c")), clock=clock)
    assert "".join(task.concepts[0] for task in finish(tutor)) == "bbbcccaaaddd"


def test_no_problem_returns_until_the_pool_is_used_up(clock):
    tutor, served = gk.Tutor(course(taught("a", 3)), clock=clock), []
    for task in islice(tasks(tutor), 30):
        answer(tutor, task, False)
        served.append(task)
    names = problem_ids(served)
    assert all(len(set(names[start : start + 3])) == 3 for start in range(0, 30, 3))
    assert len({task.id for task in served}) == 30


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("name", ["circuits", "equations"])
def test_a_perfect_learner_finishes_under_every_selector(clock, name, selector):
    loaded = gk.load_course(EXAMPLES / "courses" / f"{name}.yaml")
    tutor = gk.Tutor(loaded, selector=selector, clock=clock)
    finish(tutor)
    assert tutor.progress("ada").mastered_share == 1


@pytest.mark.slow
def test_the_same_history_gives_the_same_task_in_any_process():
    program = f"""
import graspkit as gk
course = gk.load_course({str(EXAMPLES / "courses" / "equations.yaml")!r})
tutor = gk.Tutor(course, selector="random", seed=5)
for _ in range(15):
    task = tutor.next("ada")
    assert task == tutor.next("ada")
    tutor.record("ada", task=task.id, correct=False, assistance="none")
    print(task.id)
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    }
    assert len(outputs) == 1


def test_next_moves_on_though_the_clock_that_dates_an_answer_is_slow(store, clock):
    tutor = gk.Tutor(course("a", problems=[steps("p", "a", "a", "a")]), store=store, clock=clock)
    answer(tutor, tutor.next("ada"))
    answer(tutor, tutor.next("ada"), at=day(-0.001))
    assert tutor.next("ada").step == 2


def test_next_moves_on_after_a_task_from_before_an_erasure(clock):
    tutor = gk.Tutor(course("a", problems=[steps("p", "a", "a", "a")]), clock=clock)
    practise(tutor, "a", "0" * 20)
    task = tutor.next("ada")
    tutor.erase("ada")
    answer(tutor, task)
    answer(tutor, tutor.next("ada"))
    assert tutor.next("ada").step == 2


LONG = course("a", "b", "c", problems=[steps("p", "a", "b", "c")])


@pytest.mark.parametrize(
    ("strategy", "mastered", "skipped", "then"),
    [
        ("remaining-mastered", ["b", "c"], (1, 2), 0),
        ("remaining-mastered", ["b"], (), 1),
        ("remaining-mastered", ["c"], (), 1),
        ("any-mastered", ["b"], (1,), 2),
        ("off", ["b", "c"], (), 1),
    ],
)
def test_fast_forward(store, clock, strategy, mastered, skipped, then):
    tutor = gk.Tutor(LONG, fast_forward=strategy, store=store, clock=clock)
    practise(tutor, mastered, "111")
    assert answer(tutor, tutor.next("ada")).skipped == skipped
    assert tutor.next("ada").step == then
    skips = [(e.step, e.assistance) for e in tutor.events("ada") if e.type == "skip"]
    assert skips == [(step, "system") for step in skipped]
    assert tutor.state("ada", mastered[0]).total_attempts == 3


def test_a_first_step_is_never_skipped(clock):
    tutor = gk.Tutor(LONG, fast_forward="any-mastered", clock=clock)
    practise(tutor, ["a", "b"], "111")
    assert tutor.next("ada").step == 0


def test_a_step_due_for_review_is_not_skipped(clock):
    tutor = gk.Tutor(LONG, clock=clock)
    practise(tutor, ["b", "c"], "111")
    task = tutor.next("ada")
    clock.wait(days=2)
    assert answer(tutor, task).skipped == ()
    assert tutor.next("ada").step == 1


def test_a_retry_does_not_skip_twice(clock):
    tutor = gk.Tutor(LONG, clock=clock)
    practise(tutor, ["b", "c"], "111")
    task = tutor.next("ada")
    assert (answer(tutor, task, False).skipped, answer(tutor, task).skipped) == ((1, 2), ())


def test_done_says_when_to_return_and_reviews_come_prerequisites_first(clock):
    tutor = gk.Tutor(course(needing("b", "a"), "a"), clock=clock)
    practise(tutor, "b", "111")
    clock.wait(hours=1)
    practise(tutor, "a", "111")
    assert (tutor.next("ada").next_review_at - day(0)).total_seconds() / 86400 == approx(
        0.737, 1e-3
    )
    clock.wait(days=200)
    assert [(t.kind, *t.concepts) for t in finish(tutor)] == [("review", "a"), ("review", "b")]


def test_at_the_time_done_names_the_review_is_served(clock):
    tutor = gk.Tutor(course("a"), clock=clock)
    finish(tutor)
    for _ in range(8):
        clock.now = tutor.next("ada").next_review_at
        assert clock.now == tutor.state("ada", "a").review_due_at
        assert [task.kind for task in finish(tutor)] == ["review"]


def encompassing(name, **weights):
    edges = [{"concept": concept, "weight": weight} for concept, weight in weights.items()]
    return needing(name, *weights, encompassing=edges)


def test_implicit_credit_follows_the_strongest_path_and_grants_no_mastery(clock):
    chain = course("a", "z", encompassing("b", a=0.8), encompassing("c", b=0.5, a=0.1, z=1.0))
    direct = course("a", encompassing("c", a=0.4))
    retentions = []
    for loaded, assistance in ((chain, "none"), (direct, "none"), (chain, "hint")):
        tutor = gk.Tutor(loaded, clock=lambda: day(1))
        practise(tutor, "a", "111", at=day(0))
        practise(tutor, "c", "1", assistance=assistance)
        retentions.append(tutor.state("ada", "a").retention)
        assert tutor.state("ada", "a").total_attempts == 3
    assert retentions[0] == approx(retentions[1])
    assert retentions[0] > retentions[2] == approx(0.5)
    tutor = gk.Tutor(chain, clock=clock)
    practise(tutor, "c", "1" * 20)
    assert tutor.state("ada", "z").mastery_state == "unstarted"


def test_one_review_covers_those_it_encompasses(clock):
    tutor = gk.Tutor(course("a", "b", encompassing("c", a=1.0, b=1.0)), clock=clock)
    finish(tutor)
    clock.wait(days=2)
    assert [task.concepts for task in finish(tutor)] == [("c",)]


def test_implicit_credit_does_not_put_off_a_review_for_ever(clock):
    tutor = gk.Tutor(course("a", encompassing("b", a=1.0)), clock=clock)
    finish(tutor)
    for _ in range(50):
        clock.wait(days=15)
        practise(tutor, "b", "1")
    assert (tutor.next("ada").kind, tutor.next("ada").concepts) == ("review", ("a",))


def test_a_stuck_learner_revisits_the_weakest_prerequisite_and_comes_back(clock):
    tutor, served = gk.Tutor(course("a", "b", needing("c", "a", "b")), clock=clock), []
    practise(tutor, "a", "111111")
    practise(tutor, "b", "111")
    for task in islice(tasks(tutor), 5):
        answer(tutor, task, task.kind == "remediate")
        served.append((task.kind, *task.concepts))
    assert served == [("learn", "c")] * 3 + [("remediate", "b"), ("learn", "c")]


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("sizes", [(), (3,), (40,)])
def test_wheel_spinning_is_flagged_and_other_work_is_offered(clock, selector, sizes):
    loaded = course(taught("a", *sizes), taught("b", *sizes), taught("c", *sizes))
    tutor = gk.Tutor(loaded, selector=selector, clock=clock)
    hard = tutor.next("ada").concepts[0]
    for task in islice(tasks(tutor), 30):
        answer(tutor, task, task.concepts != (hard,))
    assert tutor.frontier("ada") == (hard,)
    assert tutor.state("ada", hard).wheel_spinning
    assert "a teacher should help" in str(tutor.explain("ada", hard))
    finish(tutor)
    assert not tutor.state("ada", hard).wheel_spinning


@pytest.mark.parametrize("selector", SELECTORS)
def test_wheel_spinning_does_not_give_way_for_ever_to_what_is_mastered(selector):
    tutor = gk.Tutor(course(taught("a", 3), taught("b", 3)), selector=selector)
    for _ in range(28):
        task = tutor.next("ada")
        answer(tutor, task, task.concepts == ("a",))
    assert tutor.state("ada", "b").wheel_spinning
    finish(tutor, limit=20)
    assert tutor.progress("ada").mastered_share == 1


def test_wheel_spinning_gives_way_though_the_other_pool_is_used_up(clock):
    tutor, served = gk.Tutor(course(taught("a", 50), taught("b", 2)), clock=clock), ""
    for task in islice(tasks(tutor), 14):
        answer(tutor, task, task.concepts == ("b",))
        served += task.concepts[0]
    assert served == "a" * 10 + "bbba"


@pytest.mark.parametrize("due_for_review", [False, True])
def test_answers_that_are_no_evidence_block_no_other_work(clock, due_for_review):
    tutor = gk.Tutor(course("a", "b", policy={"evidence": "unaided_only"}), clock=clock)
    if due_for_review:
        practise(tutor, "a", "111", at=day(-9))
    for task in islice(tasks(tutor), 20):
        answer(tutor, task, *((False, "hint") if task.concepts == ("a",) else ()))
    assert (tutor.frontier("ada"), tutor.state("ada", "a").wheel_spinning) == (("a",), True)
    finish(tutor)


def test_implicit_credit_does_not_make_up_for_a_miss(clock):
    tutor = gk.Tutor(course("a", encompassing("b", a=1.0)), clock=clock)
    practise(tutor, "a", "1" * 9, at=day(-2))
    practise(tutor, "a", "1", at=day(-1))
    practise(tutor, "a", "0")
    due_at = tutor.state("ada", "a").review_due_at
    clock.wait(hours=2)
    practise(tutor, "b", "1")
    assert tutor.state("ada", "a").review_due_at == due_at


def test_one_check_does_not_use_up_another(clock):
    policy = {"review": {"model": "none"}, "checks": {"share": 1, "afterDays": 14}}
    tutor = gk.Tutor(course("a", "b", problems=[steps("p", "a", "b")], policy=policy), clock=clock)
    practise(tutor, "a", "111", at=day(-14))
    practise(tutor, "b", "111", at=day(-1))
    assert [task.kind for task in finish(tutor)] == ["check", "check"]
    assert tutor.next("ada").next_review_at == day(13)


def test_guided_shows_the_lessons_of_a_concept_mastered_on_the_way(clock):
    both = course("a", taught("b", 1), problems=[steps("p", "ab", "b", "b")])
    assert "b-0-0" in problem_ids(finish(gk.Tutor(both, clock=clock)))


def test_checks_are_opt_in_delayed_and_served_once(clock):
    policy = {"review": {"model": "none"}, "checks": {"share": 0.5, "afterDays": 10}}
    tutor = gk.Tutor(course(*map(str, range(100)), policy=policy), clock=clock)
    finish(tutor)
    assert tutor.next("ada").next_review_at == day(10)
    clock.wait(days=10)
    checks = finish(tutor)
    assert {task.kind for task in checks} == {"check"}
    assert 35 <= len({task.concepts for task in checks}) == len(checks) <= 65
    assert tutor.next("ada", at=day(900)).kind == "done"
