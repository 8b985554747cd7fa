import itertools
import math
import random
from types import SimpleNamespace as Plugin

import pytest

from graspkit import testing
from graspkit.plugins import Group, installed
from tests.simulation.pools import course_of

CHECKS = {
    Group.SELECTORS: testing.check_selector,
    Group.FAST_FORWARD: testing.check_fast_forward,
    Group.EVIDENCE_RULES: testing.check_evidence_rule,
    Group.MEMORY_MODELS: testing.check_memory_model,
    Group.GRADERS: testing.check_grader,
}
BUILT_IN = [(plugin.group, plugin.name) for plugin in installed() if plugin.package == "graspkit"]
CALLS, OWN_GENERATOR = itertools.count(), random.Random(0)


@pytest.mark.slow
@pytest.mark.parametrize(("group", "name"), BUILT_IN)
def test_every_built_in_conforms(group, name):
    if name == "fsrs":
        pytest.importorskip("fsrs")
    CHECKS[group](name)


@pytest.mark.parametrize(
    ("select", "message"),
    [
        (lambda learner, offers, rng: None, "not eligible"),
        (lambda learner, offers, rng: offers[0].problem, "not eligible"),
        (lambda learner, offers, rng: OWN_GENERATOR.choice(offers), "different choices"),
        (lambda learner, offers, rng: offers[next(CALLS) % len(offers)], "different choices"),
        (lambda learner, offers, rng: min(offers, key=lambda o: o.problem.id), "AttributeError"),
    ],
)
def test_faulty_selectors_fail(select, message):
    with pytest.raises(testing.ConformanceError, match=message):
        testing.check_selector(Plugin(select=select))


@pytest.mark.slow
def test_a_check_on_ones_own_course_ends_even_if_no_learner_could():
    testing.check_selector(
        {"name": "fixed-order", "options": {"order": ["p"]}}, course_of({"p": "a"})
    )
    hopeless = course_of({"p": "a"}, policy={"bkt": {"pL0": 0, "pT": 0}})
    with pytest.raises(testing.ConformanceError, match="never ends"):
        testing.check_selector("random", hopeless)


@pytest.mark.parametrize(
    ("skip", "message"),
    [
        (lambda learner, remaining, rng: len(remaining), "not mastered"),
        (lambda learner, remaining, rng: -1, "number of steps"),
        (lambda learner, remaining, rng: False, "number of steps"),
        (
            lambda learner, remaining, rng: int(
                all(map(learner.is_mastered, remaining[0].concepts))
                and OWN_GENERATOR.random() < 0.5
            ),
            "different choices",
        ),
    ],
)
def test_faulty_strategies_fail(skip, message):
    with pytest.raises(AssertionError, match=message):
        testing.check_fast_forward(Plugin(skip=skip))


@pytest.mark.parametrize(
    ("weigh", "message"),
    [
        (lambda correct, level: 2 * correct, "from 0 to 1"),
        (lambda correct, level: None, "nothing can be mastered"),
        (lambda correct, level: math.nan, "from 0 to 1"),
        (lambda correct, level: {"none": float(correct)}[level], "KeyError"),
        (lambda correct, level: OWN_GENERATOR.random(), "two different weights"),
        (lambda correct, level: float(not correct), "unaided right answer as a miss"),
        (lambda correct, level: 1.0, "wrong answer at the level 'none' as right"),
        (
            lambda correct, level: float(correct) if level == "none" else 0.4 * (not correct),
            "above a",
        ),
        (lambda correct, level: correct * (0.8 if level == "none" else 1), "above an unaided"),
    ],
)
def test_faulty_evidence_rules_fail(weigh, message):
    with pytest.raises(testing.ConformanceError, match=message):
        testing.check_evidence_rule(Plugin(weigh=weigh))


def weekly(**changes):
    parts = {
        "update": lambda memory, day, right, weight, threshold: (day,) if right else memory,
        "retention": lambda memory, day: 0.5 ** (max(0, day - memory[0]) / 7),
    }
    return Plugin(**{**parts, **changes})


def test_a_plain_memory_model_conforms():
    testing.check_memory_model(weekly())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"update": lambda memory, day, *_: [day]}, "tuple of finite numbers"),
        ({"update": lambda memory, day, *_: (day + OWN_GENERATOR.random(),)}, "pure"),
        ({"update": lambda memory, day, *_: memory or (day,)}, "reviews never end"),
        ({"update": lambda memory, day, right, *_: (day + (not right),)}, "more after a miss"),
        ({"retention": lambda memory, day: 1 - (day - memory[0]) / 1e6}, "outside 0 to 1"),
        ({"retention": lambda memory, day: 0.5 ** abs(day - memory[0])}, "rise"),
        ({"due_day": lambda memory, threshold: memory[0] + 1}, "due_day"),
        ({"default_threshold": 60}, "default_threshold"),
    ],
)
def test_faulty_memory_models_fail(changes, message):
    with pytest.raises(testing.ConformanceError, match=message):
        testing.check_memory_model(weekly(**changes))
