import pytest

import graspkit as gk
from tests.simulation.pools import course_of


def skipped(steps, strategy, learner="ada", **options):
    """The steps skipped after the first, when a is mastered (P = 0.986) and b is new."""
    tutor = gk.Tutor(course_of({"p": steps}), fast_forward={"name": strategy, "options": options})
    for _ in range(3):
        tutor.record(learner, concept="a", correct=True, assistance="none")
    task = tutor.next(learner)
    return tutor.record(learner, task=task.id, correct=True, assistance="none").skipped


@pytest.mark.parametrize(
    ("strategy", "ending", "middle"),
    [("off", (), ()), ("remaining-mastered", (1, 2), ()), ("any-mastered", (1, 2), (1,))],
)
def test_what_each_strategy_skips(strategy, ending, middle):
    assert skipped("b a a", strategy) == ending
    assert skipped("b a ab a", strategy) == middle


@pytest.mark.parametrize("strategy", ["remaining-mastered", "any-mastered", "sometimes"])
def test_a_strategy_can_ask_for_more_than_mastery_and_never_less(strategy):
    always = {"probability": 1} if strategy == "sometimes" else {}
    assert skipped("b a", strategy, threshold=0.98, **always) == (1,)
    assert skipped("b a", strategy, threshold=0.99, **always) == ()
    assert skipped("a b", strategy, threshold=0.1, **always) == ()


@pytest.mark.slow
def test_sometimes_skips_at_its_probability_and_the_same_way_each_time():
    def sample():
        return [skipped("b a", "sometimes", str(n), probability=0.25) for n in range(150)]

    first = sample()
    assert first.count((1,)) / 150 == pytest.approx(0.25, abs=0.09)
    assert first == sample()
