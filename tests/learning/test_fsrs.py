"""The fsrs memory model, against the fsrs package used directly."""

import math
import sys
from datetime import timedelta

import pytest
from fsrs import Card, Rating, Scheduler
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.course import parse_course
from graspkit.errors import MissingExtraError, PluginError
from graspkit.mastery.fsrs_memory import Fsrs
from tests.support import START

MODEL = Fsrs()
DAY = timedelta(days=1)
WEIGHTS = [*Scheduler().parameters[:2], 9.0, *Scheduler().parameters[3:20], 0.5]
GAPS = st.integers(0, 400).map(timedelta)


def day_of(moment):
    return moment.timestamp() / 86400


def tutor_with(model):
    text = f"course: {{id: c}}\npolicy: {{review: {{model: {model}}}}}\nconcepts: [{{id: a}}]"
    return gk.Tutor(parse_course(text), clock=lambda: START + 9999 * DAY)


@pytest.mark.slow
@given(st.lists(st.tuples(GAPS, st.booleans()), max_size=12), st.booleans())
def test_any_history_in_whole_days_agrees_with_the_package(history, own_weights):
    model, package = (Fsrs(WEIGHTS), Scheduler(WEIGHTS)) if own_weights else (MODEL, Scheduler())
    now = START
    card, _ = package.review_card(Card(card_id=1), Rating.Good, now)
    memory = model.update(None, day_of(now), True, 1.0, 0.9)
    for gap, right in history:
        now += gap
        expected = package.get_card_retrievability(card, now)
        assert model.retention(memory, day_of(now)) == pytest.approx(expected)
        card, _ = package.review_card(card, Rating.Good if right else Rating.Again, now)
        memory = model.update(memory, day_of(now), right, 1.0, 0.9)
        assert memory[:2] == pytest.approx((card.stability, card.difficulty))


@given(st.floats(0.01, 3000), st.floats(0.55, 0.999))
def test_a_review_is_due_just_when_retention_falls_below_the_threshold(stability, threshold):
    memory = (stability, 5.0, 20000.375)
    due = MODEL.due_day(memory, threshold)
    assert MODEL.retention(memory, due - 1e-5) >= threshold - 1e-12
    assert MODEL.retention(memory, due + 1e-5) < threshold + 1e-12


def test_answers_23_hours_apart_earn_nearly_what_25_do():
    def stability(hours):
        memory = None
        for number in range(30):
            memory = MODEL.update(memory, number * hours / 24, True, 1.0, 0.9)
        return memory[0]

    assert 0.85 < stability(23) / stability(25) < 1


def test_extreme_times_and_thresholds():
    memory = MODEL.update(None, 100.0, True, 1.0, 0.9)
    assert MODEL.retention(memory, -700_000.0) == 1.0
    assert 0.0 < MODEL.retention(memory, 2_900_000.0) < 0.2
    assert MODEL.due_day(memory, 1e-300) == math.inf


def test_implicit_credit_is_a_share_of_a_review():
    memory = MODEL.update(None, 0.0, True, 1.0, 0.9)
    whole, half = (MODEL.update(memory, 4.0, True, weight, 0.9) for weight in (1.0, 0.5))
    assert half[0] == pytest.approx((memory[0] + whole[0]) / 2)
    assert half[2] == 2.0
    for _ in range(20):
        half = MODEL.update(half, 4.0, True, 0.5, 0.9)
    assert half[0] < 1.05 * whole[0]


def test_a_tutor_reviews_at_ninety_percent():
    tutor, package = tutor_with("fsrs"), Scheduler()
    for _ in range(3):
        tutor.record("ada", concept="a", correct=True, assistance="none", at=START)
    card, _ = package.review_card(Card(card_id=1), Rating.Good, START)
    for days, kind in [(0, "done"), (2, "done"), (3, "review"), (40, "review")]:
        at = START + days * DAY
        expected = package.get_card_retrievability(card, at)
        assert tutor.state("ada", "a", at=at).retention == pytest.approx(expected)
        assert tutor.next("ada", at=at).kind == kind
        assert (expected < 0.9) == (kind == "review")


def test_weights_out_of_the_packages_bounds_are_refused():
    with pytest.raises(PluginError, match="out of bounds"):
        tutor_with(f"{{name: fsrs, options: {{parameters: {[-1] * 21}}}}}")


def test_without_the_package_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsrs", None)
    with pytest.raises(MissingExtraError, match=r"graspkit\[fsrs\]"):
        tutor_with("fsrs")
