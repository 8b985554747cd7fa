"""What simulated learners feel, the post-test, and populations from outside the library."""

import math

import pytest

import graspkit as gk
from graspkit.course import BktParameters
from graspkit.simulation import BktLearners, simulate

NEVER_LEARN = BktLearners(parameters=BktParameters(prior=0, learn=0, guess=0.2))


def course_with(*problems):
    listed = [{"id": f"p{n}", **problem} for n, problem in enumerate(problems)]
    return gk.parse_course(f"{{course: {{id: c}}, concepts: [{{id: a}}], problems: {listed}}}")


def level(difficulty, **step):
    return {"difficulty": difficulty, "steps": [{"concepts": ["a"], **step}]}


def only(course, **settings):
    (run,) = simulate(course, **{"learners": 5, "workers": 1, **settings}).runs
    return run


class ByDifficulty:
    def __init__(self, extreme):
        self.extreme = extreme

    def select(self, learner, candidates, rng):
        return self.extreme(candidates, key=lambda each: each.problem.difficulty)


def test_serving_the_hardest_problems_first_takes_more_steps():
    course = course_with(*[level(1), level(5)] * 20)
    easy, hard = (only(course, selectors=ByDifficulty(each), learners=300) for each in (min, max))
    assert hard.steps > 1.15 * easy.steps
    assert hard.expected_success < easy.expected_success - 0.15


def test_each_level_of_difficulty_takes_from_the_log_odds():
    run = only(course_with(level(5)), population=NEVER_LEARN, max_steps=1)
    assert run.expected_success == pytest.approx(1 / (1 + 4 * math.exp(0.8)))


def test_nobody_does_worse_than_a_blind_guess():
    coin = level(5, type="true_false", question="Is it?", correct="true")
    assert only(course_with(coin), population=NEVER_LEARN, max_steps=1).expected_success == 0.5


def test_the_post_test_comes_a_week_later():
    knowers = BktParameters(prior=1, learn=0, slip=0.1, guess=0.2)
    population = BktLearners(parameters=knowers, half_life_days=7)
    run = only(course_with(level(3)), population=population, learners=2000, max_steps=1)
    assert run.post_test == pytest.approx((0.9 + 0.2) / 2, abs=0.025)


class Counting:
    """Gets a concept right once they have practised it twice."""

    def __init__(self, after=1.0):
        self.practised, self.after = [], after

    def for_course(self, course, parameters):
        return lambda rng: Counting(self.after)

    def chance(self, question):
        return self.after if self.knows(question.concepts[0]) else 0.0

    def practise(self, question, correct, assistance):
        self.practised += question.concepts

    def wait(self, days):
        pass

    def knows(self, concept):
        return self.practised.count(concept) >= 2


def test_a_researchers_own_population_is_tested_on_every_concept():
    course = gk.parse_course("{course: {id: c}, concepts: [{id: a}, {id: b, prerequisites: [a]}]}")
    assert only(course, population=Counting(), max_steps=2).post_test == 0.5
    run = only(course, population=Counting())
    assert (run.post_test, run.false_mastery, run.mastered_share) == (1, 0, 1)


@pytest.mark.parametrize("chance", [1.5, None, math.nan])
def test_a_chance_that_is_not_one_is_named(chance):
    with pytest.raises(gk.InputError, match=r"Counting\.chance returned"):
        only(course_with(level(3)), population=Counting(chance))
