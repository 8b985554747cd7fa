from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.simulation import AfmLearners, simulate
from tests.simulation.pools import FAMILIES, course_of, generated
from tests.support import EXAMPLES, START

OTHERS = ["guided", "random", "fixed-order", "mastery-easy", "mastery-hard", "focused-practice"]


def tutor_of(course, rights="", **settings):
    """Ada has a right answer for each letter of `rights`. P goes 0.25, 0.68, 0.924, mastered."""
    tutor = gk.Tutor(course, clock=lambda: START, **settings)
    for concept in rights:
        tutor.record("ada", concept=concept, correct=True, assistance="none")
    return tutor


def served(tutor, count, correct=False):
    problems = []
    while len(problems) < count and (task := tutor.next("ada")).kind != "done":
        if task.step == 0:
            problems.append(task.problem and task.problem.id)
        tutor.record("ada", task=task.id, correct=correct, assistance="none")
    return problems


def test_random_serves_the_whole_pool_before_any_problem_returns():
    course = course_of({f"p{n}": "a" for n in range(8)})
    orders = [served(tutor_of(course, selector="random", seed=seed), 8) for seed in (0, 0, 1)]
    assert sorted(orders[0]) == list(course.problems)
    assert orders[0] == orders[1] != orders[2]


def test_fixed_order_follows_the_file_or_serves_just_its_list():
    course = course_of({"x": "a", "y": "a", "z": "a"})
    assert served(tutor_of(course, selector="fixed-order"), 4) == ["x", "y", "z", "x"]
    listed = {"name": "fixed-order", "options": {"order": ["z", "x"]}}
    assert served(tutor_of(course, selector=listed), 4) == ["z", "x", "z", "x"]


def test_fixed_order_waits_for_prerequisites():
    course = course_of({"late": "b", "early": "a"}, prerequisites={"b": "a"})
    assert served(tutor_of(course, selector="fixed-order"), 4, True) == [*["early"] * 3, "late"]


def test_difficulty_is_the_mean_over_all_opportunities_and_ties_go_to_file_order():
    # 1 − P is 0.014 for a, which is mastered, 0.32 for b and 0.75 for c.
    course = course_of(
        {"done": "a", "b": "b", "c-once": "c a a a", "both": "b c", "again": "c b cb cb"}
    )
    assert tutor_of(course, "aaab", selector="mastery-easy").next("ada").problem.id == "c-once"
    assert tutor_of(course, "aaab", selector="mastery-hard").next("ada").problem.id == "both"


@pytest.mark.slow
def test_focused_practice_draws_by_p_and_then_by_share():
    course = course_of({"a": "a", "b": "b", "mixed": "a b"})
    tutor, picks = tutor_of(course, selector="focused-practice"), Counter()
    for learner in map(str, range(3000)):
        tutor.record(learner, concept="a", correct=True, assistance="none")
        picks[tutor.next(learner).problem.id] += 1 / 3000
    chance_of_a, share_of_a = 0.68 / (0.68 + 0.25), 0.32 / (0.32 + 0.75)
    assert picks["a"] == pytest.approx(chance_of_a / (1 + share_of_a), abs=0.025)
    assert picks["b"] == pytest.approx((1 - chance_of_a) / (2 - share_of_a), abs=0.025)


def overpractice_when_always_right(course, fast_forward):
    perfect = AfmLearners(dict.fromkeys(course.concepts, (50, 0)))
    settings = {"fast_forwards": fast_forward, "population": perfect, "learners": 1}
    return simulate(course, selectors="least-overpractice", **settings).runs[0].overpractice


def thrice(*patterns):
    return {f"{pattern} {n}": pattern for pattern in patterns for n in range(3)}


def test_least_overpractice_saves_a_concept_for_the_problems_that_need_it():
    # Each problem is free at the start, but c comes only with a: so b must be learned alone.
    assert overpractice_when_always_right(course_of(thrice("a", "ab", "b", "ac")), "off") == 0


def test_least_overpractice_looks_through_a_gate():
    course = course_of(thrice("b", "a", "bc"), prerequisites={"c": "a"})
    assert overpractice_when_always_right(course, "off") == 0


@pytest.mark.parametrize(
    ("fast_forward", "best"),
    [("off", "a b"), ("remaining-mastered", "b a a a"), ("any-mastered", "b a b a b")],
)
def test_least_overpractice_knows_what_will_be_skipped(fast_forward, best):
    patterns = ["a b", "b a a a"] + (["b a b a b"] if fast_forward == "any-mastered" else [])
    course = course_of({pattern: pattern for pattern in reversed(patterns)})
    tutor = tutor_of(course, "aaa", selector="least-overpractice", fast_forward=fast_forward)
    if fast_forward != "any-mastered":
        for _ in range(2):
            tutor.record("ada", concept="b", correct=True, assistance="none")
    assert tutor.next("ada").problem.id == best


@pytest.mark.slow
def test_least_overpractice_beats_the_others_on_the_equations_course():
    course = gk.load_course(EXAMPLES / "courses" / "equations.yaml")
    ours, *others = simulate(course, selectors=["least-overpractice", *OTHERS], learners=150).runs
    assert ours.overpractice < min(run.overpractice for run in others)


def test_one_selector_object_serves_two_courses():
    from graspkit.plugins import Group, build

    shared = build(Group.SELECTORS, "least-overpractice")
    first, second = (tutor_of(course_of({name: name}), selector=shared) for name in "ab")
    assert [each.next("ada").problem.id for each in (first, second, first)] == ["a", "b", "a"]


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.sampled_from(["least-overpractice", *OTHERS[1:]]),
    st.sampled_from(["off", "remaining-mastered", "any-mastered", "sometimes"]),
    st.sampled_from(FAMILIES),
    st.integers(0, 999),
    st.integers(1, 40),
    st.integers(1, 60),
)
def test_a_perfect_learner_gets_to_done(selector, fast_forward, family, seed, concepts, problems):
    course = generated(family, seed, concepts=concepts, problems=problems)
    perfect = AfmLearners(dict.fromkeys(course.concepts, (50, 0)))
    settings = {"selectors": selector, "fast_forwards": fast_forward, "population": perfect}
    (run,) = simulate(course, learners=1, **settings).runs
    assert (run.finished_share, run.mastered_share) == (1, 1)
