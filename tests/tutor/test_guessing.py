"""Blind guessing does not bring mastery, partial scores are told apart, and waits fit the need."""

from datetime import timedelta
from random import Random

import pytest

import graspkit as gk
from tests.tutor.builders import Clock, answer, course, day, practise


def answers_to_mastery(tutor, learner, outcomes, **facts):
    """None if the outcomes run out first."""
    for count, correct in enumerate(outcomes, 1):
        result = tutor.record(learner, concept="a", correct=correct, assistance="none", **facts)
        if any(change.to_state == "mastered" for change in result.transitions):
            return count
    return None


@pytest.mark.slow
@pytest.mark.parametrize("guess", [1 / 4, 1 / 2])
def test_few_blind_guessers_are_ever_mastered(guess):
    def mastered(risk, learners):
        tutor, rng = gk.Tutor(course("a", policy={"mastery": risk}), clock=Clock()), Random(1)
        runs = ([rng.random() < guess for _ in range(200)] for _ in range(learners))
        counts = [answers_to_mastery(tutor, n, run, guess=guess) for n, run in enumerate(runs)]
        return sum(map(bool, counts)) / learners

    assert mastered({}, 400) <= 0.05
    assert mastered({"guessRisk": 1}, 50) > 0.9


def test_nearly_all_who_learn_are_mastered_within_thirty_answers():
    tutor, rng = gk.Tutor(course("a"), clock=Clock()), Random(0)

    def bkt_learner():
        knows = rng.random() < 0.1
        for _ in range(30):
            yield rng.random() < (0.9 if knows else 0.25)
            knows = knows or rng.random() < 0.2

    counts = [answers_to_mastery(tutor, n, bkt_learner(), guess=0.25) for n in range(300)]
    assert sum(map(bool, counts)) >= 0.97 * 300


# With 1/2 the ratio is 0.9, 2.07, 3.88, 7.05, 12.7 and then 22.9, which is past 1 / 0.05.
@pytest.mark.parametrize(("guess", "needed"), [(None, 3), (0, 3), (0.25, 3), (0.5, 6)])
def test_the_right_answers_that_mastery_takes(guess, needed):
    tutor = gk.Tutor(course("a"), clock=Clock())
    assert answers_to_mastery(tutor, "ada", [True] * 9, guess=guess) == needed


def test_the_chance_of_a_guess_comes_from_the_questions_type():
    coins = [{"id": f"p{n}", "type": "true_false", "correct": True} for n in range(9)]
    tutor = gk.Tutor(course({"id": "a", "knowledgePoints": [{"id": "k", "problems": coins}]}))
    for needed in range(6, 0, -1):
        assert tutor.explain("ada", "a").right_answers_needed == needed
        answer(tutor, tutor.next("ada"))
    assert tutor.state("ada", "a").mastery_state == "mastered"


@pytest.mark.parametrize("rule", ["face_value", "unaided_only"])
def test_second_tries_do_not_help_a_guesser_under_a_kind_rule(rule):
    tutor = gk.Tutor(course("a", policy={"evidence": rule}), clock=Clock())
    for _ in range(20):
        practise(tutor, "a", "1", guess=0.5)
        practise(tutor, "a", "1", guess=0.5, assistance="retry")
    assert tutor.state("ada", "a").mastery_state == "in_progress"


def test_a_good_learner_on_true_or_false_is_not_called_stuck():
    tutor = gk.Tutor(course("a"), clock=Clock())
    practise(tutor, "a", "1111011110111", guess=0.5)
    assert (tutor.state("ada", "a").mastery_state, list(tutor.stuck())) == ("in_progress", [])


def test_explain_tells_partly_right_from_wrong():
    tutor = gk.Tutor(course("a"), clock=Clock())
    for score in (0.95, 0.95, 0, 1):
        tutor.record("ada", concept="a", score=score, assistance="none")
    assert "1 right, 2 partly right and 1 wrong" in str(tutor.explain("ada", "a"))


def review_days(concepts, misses_every, days):
    """The days of each review, for a learner who masters all on day 0 and comes every day."""
    clock, names, reviews = Clock(), [f"c{n}" for n in range(concepts)], []
    tutor = gk.Tutor(course(*names), clock=clock)
    practise(tutor, names, "111")
    while (task := tutor.next("ada")).kind != "done" or task.next_review_at < day(days):
        if task.kind == "done":
            clock.wait(days=1 + (task.next_review_at - clock.now) // timedelta(days=1))
            continue
        is_missed = False
        if task.kind == "review" and task.concepts and tutor.state("ada", *task.concepts).basis:
            reviews.append((clock.now - day(0)).days)
            is_missed = bool(misses_every) and len(reviews) % misses_every == 0
        answer(tutor, task, not is_missed)
    return reviews


def test_a_learner_who_never_misses_is_seldom_reviewed():
    years = [days // 365 for days in review_days(1, None, 6 * 365)]
    assert years == [0, 0, 0, 1]


def test_a_learner_who_misses_a_quarter_is_reviewed_often():
    # One rung for each pass would give 8 a year to a learner who never misses.
    assert len(review_days(10, 4, 365)) / 10 > 10
