"""Begun work is finished, and reviews leave room to learn."""

from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from tests.tutor.builders import SELECTORS, Clock, answer, course, finish, practise, steps, taught


def test_a_concept_that_runs_out_of_problems_soon_returns(clock):
    wide = course(taught("first", 2), *(taught(f"c{n}", 3) for n in range(200)))
    served = finish(gk.Tutor(wide, clock=clock))
    assert [n for n, task in enumerate(served, 1) if task.concepts == ("first",)] == [1, 2, 5]


@pytest.mark.slow
@given(
    st.lists(st.integers(1, 3), min_size=3, max_size=12),
    st.sampled_from(["guided", "fixed-order", "mastery-easy", "least-overpractice"]),
    st.integers(0, 99),
)
def test_used_up_concepts_wait_five_tasks_at_most_and_no_problem_comes_twice(sizes, selector, seed):
    loaded = course(*(taught(f"c{n}", size) for n, size in enumerate(sizes)))
    tutor, rng = gk.Tutor(loaded, selector=selector, clock=Clock()), Random(seed)
    last, asked, number = {}, {}, 0
    while (task := tutor.next("ada")).kind != "done":
        (concept,), number = task.concepts, number + 1
        state = tutor.state("ada", concept)
        if len(asked.get(concept, ())) == sizes[int(concept[1:])] and state.total_attempts < 10:
            assert state.basis or number - last[concept] <= 6
        if last.get("problem") == task.problem:
            assert len(tutor.frontier("ada")) == 1
        answer(tutor, task, rng.random() < 0.7)
        last[concept], last["problem"] = number, task.problem
        asked.setdefault(concept, set()).add(task.problem)


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
def test_a_used_up_concept_keeps_returning_until_it_is_mastered(clock, selector):
    loaded = course(*(taught(f"c{n}", 9) for n in range(60)), taught("short", 2))
    tutor = gk.Tutor(loaded, selector=selector, clock=clock)
    for _ in range(2):
        answer(tutor, tutor.next("ada", goal="short"), False)
    places = [n for n, task in enumerate(finish(tutor)) if task.concepts == ("short",)]
    assert max(later - earlier for earlier, later in pairwise([-1, *places])) <= 6


def test_a_long_problem_does_not_keep_a_used_up_concept_waiting(clock):
    long = [steps(f"p{n}", *"bbbbb") for n in range(3)]
    loaded = course(taught("a", 2), "b", problems=long, policy={"fastForward": "off"})
    places = [
        n for n, t in enumerate(finish(gk.Tutor(loaded, clock=clock))) if t.concepts == ("a",)
    ]
    assert max(later - earlier for earlier, later in pairwise(places)) <= 6


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
def test_work_left_yesterday_comes_first_under_any_selector(clock, selector):
    tutor = gk.Tutor(
        course(*(taught(f"c{n}", 5) for n in range(30))), selector=selector, clock=clock
    )
    for name in ("c20", "c7", "c29"):
        practise(tutor, name, "0")
    clock.wait(days=1)
    assert [task.concepts for task in finish(tutor)[:3]] == [("c20",), ("c7",), ("c29",)]


def test_a_claim_on_one_problem_alone_says_so(clock):
    tutor = gk.Tutor(course(taught("a", 1), taught("b", 9)), clock=clock)
    answer(tutor, tutor.next("ada"), True, "answer")
    served = finish(tutor)
    assert served[0].concepts == ("b",)
    assert [tutor.state("ada", name).basis for name in "ab"] == ["repeated", "unaided"]
    assert "one and the same problem" in str(tutor.explain("ada", "a"))
    practise(tutor, "a", "1", problem="from-our-own-bank")
    assert tutor.state("ada", "a").basis == "unaided"


def back_from_a_break(clock, review=None, **last):
    """Thirty concepts are due, and thirty are new."""
    concepts = [taught(f"c{n}", 3) for n in range(59)]
    loaded = course(*concepts, taught("last", 3, **last), policy={"review": review or {}})
    tutor = gk.Tutor(loaded, clock=clock)
    practise(tutor, [f"c{n}" for n in range(30)], "111")
    clock.wait(days=10)
    return tutor


@pytest.mark.parametrize(("share", "most"), [(None, 5), (0.3, 3), (0, 0), (1, 10)])
def test_reviews_keep_to_their_share_while_new_work_is_open(clock, share, most):
    tutor = back_from_a_break(clock, None if share is None else {"maxShare": share})
    kinds = [task.kind for task in finish(tutor)]
    assert kinds.count("review") == 30
    assert max(kinds[n : n + 10].count("review") for n in range(50)) == most


def test_reviews_that_unlock_new_work_go_first(clock):
    tutor = back_from_a_break(clock, prerequisites=["c25", "c28"])
    assert [task.concepts for task in finish(tutor)[:3]] == [("c25",), ("c28",), ("c0",)]


def test_a_due_prerequisite_that_cannot_be_shown_still_holds_back_its_dependents(clock):
    loaded = course(taught("a", 1), taught("b", 1, prerequisites=["a"]), taught("c", 1))
    tutor = gk.Tutor(loaded, clock=clock)
    practise(tutor, ["a", "b", "c"], "111")
    clock.wait(days=9)
    served = finish(tutor, exclude=["a-0-0"])
    assert [(*t.concepts, bool(t.problem)) for t in served] == [
        ("c", True), ("a", False), ("b", True),
    ]  # fmt: skip
