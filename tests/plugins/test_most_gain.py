"""The selector that practises where an answer is expected to teach most."""

import graspkit as gk
from graspkit.analysis import fit
from graspkit.simulation import simulate
from graspkit.testing import check_selector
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


def test_simulated_learners_with_little_time_learn_more_than_when_guided():
    selectors = ["guided", "most-gain"]
    guided, most_gain = simulate(
        gk.parse_course(CONCEPTS), selectors=selectors, learners=300, max_steps=6, workers=1
    ).runs
    assert most_gain.post_test > guided.post_test + 0.05
