"""The selector that practises where an answer is expected to teach most."""

import attrs
import numpy as np
import pytest

import graspkit as gk
from graspkit.analysis import fit
from graspkit.simulation import BktLearners, simulate
from graspkit.testing import check_selector
from tests.simulation.savings import A_WEEK_LATER, ANSWERS, Shuffled, curves, saving, with_interval
from tests.simulation.worlds import switching_log

# The first gains are 0.9 × 0.05 × 0.65, 0.2 × 0.4 × 0.65, 0.9 × 0.2 × 0.65 and 0.9 × 0.3 × 0.3.
CONCEPTS = """
course: {id: c}
concepts:
  - {id: slow, bkt: {pT: 0.05}}
  - {id: known, bkt: {pL0: 0.8, pT: 0.4}}
  - {id: usual}
  - {id: noisy, bkt: {pT: 0.3, pS: 0.25, pG: 0.45}}
"""


def tutor_of(problems=""):
    return gk.Tutor(gk.parse_course(CONCEPTS + problems), selector="most-gain")


def test_it_conforms():
    check_selector("most-gain")


def test_concepts_come_in_order_of_their_gain_and_none_is_given_up():
    tutor, served = tutor_of(), []
    while (task := tutor.next("ada")).kind != "done":
        served += task.concepts
        tutor.record("ada", task=task.id, correct=True, assistance="none")
    assert list(dict.fromkeys(served)) == ["usual", "noisy", "known", "slow"]


def test_the_gain_is_for_each_answer_and_only_towards_the_goal():
    tutor = tutor_of("""
problems:
  - {id: long, steps: [{concepts: [usual]}, {concepts: [slow]}, {concepts: [slow]}]}
  - {id: short, steps: [{concepts: [noisy]}]}
  - {id: drill, steps: [{concepts: [slow]}]}
""")
    assert tutor.next("ada").problem.id == "short"
    assert tutor.next("ada", goal="slow").problem.id == "drill"


def test_it_uses_a_models_rates_of_learning():
    # In this log, a is learned three times as fast as b.
    course = gk.parse_course("{course: {id: c}, concepts: [{id: b}, {id: a}]}")
    assert gk.Tutor(course, selector="most-gain").next("ada").concepts == ("b",)
    tutor = gk.Tutor(course, selector="most-gain", model=fit(switching_log(200)))
    assert tutor.next("ada").concepts == ("a",)


@pytest.mark.slow
def test_simulated_learners_with_little_time_learn_more_than_when_guided():
    selectors = ["guided", "most-gain"]
    guided, most_gain = simulate(
        gk.parse_course(CONCEPTS), selectors=selectors, learners=300, max_steps=6, workers=1
    ).runs
    assert most_gain.post_test > guided.post_test + 0.05


def model_with(**parameters):
    """A fit that does not judge mastery, in which each concept has these BKT parameters."""
    model = fit(switching_log(200))
    concepts = {
        name: attrs.evolve(model.concepts[name], parameters=gk.BktParameters(**own))
        for name, own in parameters.items()
    }
    return attrs.evolve(model, concepts=concepts)


def test_it_uses_the_fitted_chance_of_knowing_though_the_course_judges_mastery():
    # The course's P is 0.1 for both. By the fit, 1 − P is 0.1 for a and 0.5 for b, so the gains
    # are 0.1 × 0.3 × 0.65 = 0.0195 and 0.5 × 0.1 × 0.65 = 0.0325.
    model = model_with(a={"prior": 0.9, "learn": 0.3}, b={"prior": 0.5, "learn": 0.1})
    course = gk.parse_course("{course: {id: c}, concepts: [{id: a}, {id: b}]}")
    tutor, served = gk.Tutor(course, selector="most-gain", model=model), []
    while (task := tutor.next("ada")).kind != "done":
        served += task.concepts
        tutor.record("ada", task=task.id, correct=True, assistance="none")
    # One right answer takes b's P to 0.804, and its gain to 0.0127. Mastery still takes three each.
    assert served[:2] == ["b", "a"]
    assert sorted(served) == ["a"] * 3 + ["b"] * 3


@pytest.mark.parametrize("for_mastery", [False, True])
def test_the_fitted_chance_of_knowing_follows_the_answers(for_mastery):
    seen = []

    class Reader:
        def select(self, learner, candidates, rng):
            seen.append(learner.fitted_p_learned("a"))
            return candidates[0]

    model = model_with(a={"prior": 0.5, "learn": 0.1, "slip": 0.2, "guess": 0.4})
    course = gk.parse_course("{course: {id: c}, concepts: [{id: a}]}")
    tutor = gk.Tutor(course, selector=Reader(), model=attrs.evolve(model, for_mastery=for_mastery))
    for correct in (True, False):
        tutor.record("ada", concept="a", correct=correct, assistance="none")
    tutor.next("ada")
    # A right answer gives 2/3, and learning 0.7. A miss gives 0.14 / 0.32, and learning 0.49375.
    assert seen[-1] == pytest.approx(0.49375)


@pytest.mark.slow
def test_the_benchmarks_curves_are_what_simulate_gives_at_each_limit():
    course, limits = gk.parse_course(CONCEPTS), (5, 12, None)
    population, settings = BktLearners(half_life_days=9), {"learners": 20, "seed": 3}
    found = curves(course, population, "most-gain", limits, **settings).mean(0)
    for limit, point in zip(limits, found, strict=True):
        (run,) = simulate(
            course, selectors="most-gain", population=population, max_steps=limit, **settings
        ).runs
        assert (point[ANSWERS], point[A_WEEK_LATER]) == pytest.approx((run.steps, run.post_test))


def test_a_saving_is_the_share_of_answers_not_needed_for_the_same_score():
    guided = np.array([[0, 0, 0.2], [100, 0, 0.8]])
    ours = np.array([[0, 0, 0.2], [30, 0, 0.5], [100, 0, 0.8]])
    assert saving(ours, guided, 0.5, A_WEEK_LATER) == pytest.approx(0.4)
    assert saving(ours, guided, 1, A_WEEK_LATER) == pytest.approx(0)


@pytest.mark.slow
def test_with_a_quarter_of_the_time_it_needs_fewer_answers_than_a_random_order():
    course, limits = gk.parse_course(CONCEPTS), (0, 3, 6, 10, 15, 25, None)
    ours, placebo = (
        curves(course, BktLearners(), selector, limits, learners=100)
        for selector in ("most-gain", Shuffled())
    )
    _, low, _ = with_interval(lambda *both: saving(*both, 0.25, A_WEEK_LATER), ours, placebo)
    assert low > 0
