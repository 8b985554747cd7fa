"""BKT, the evidence rules and the state machine, against values worked out by hand or exactly."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import graspkit as gk
from tests.tutor.builders import Clock, course, day, practise

HELPED = ["retry", "hint", "example", "answer"]


def tutor_with(clock=None, **policy):
    return gk.Tutor(course("a", "b", policy=policy), clock=clock or Clock())


def test_a_new_learner_is_unstarted_and_knowing_is_not_answering_rightly():
    tutor = tutor_with()
    state = tutor.state("ada", "a")
    assert (state.mastery_state, state.total_attempts, state.last_attempt_at) == (
        "unstarted",
        0,
        None,
    )
    assert state.p_learned == approx(0.1)
    assert 0.4 < tutor.predict("ada", concept="a") < 0.7


def test_three_right_answers_master_a_concept():
    tutor, seen = tutor_with(), []
    for _ in range(3):
        result = practise(tutor, "a", "1")
        changes = [(t.from_state, t.to_state) for t in result.transitions]
        seen.append((round(tutor.state("ada", "a").p_learned, 4), changes))
    assert seen == [
        (0.4286, [("unstarted", "in_progress")]),
        (0.7838, []),
        (0.9431, [("in_progress", "mastered")]),
    ]


def test_the_estimate_does_not_stick_at_one():
    tutor = tutor_with()
    practise(tutor, "a", "1" * 26 + "0" * 100)
    assert tutor.state("ada", "a").p_learned == approx(0.23, abs=0.005)
    practise(tutor, "b", "1" * 1000 + "0" * 600)
    assert tutor.state("ada", "b").p_learned == approx(0.23, abs=0.005)


def exact_trace(answers, prior, learn, slip, guess, forget, threshold, run, lapse, rule):
    """The table of states in exact arithmetic, with no time passing."""
    p, state, streak, misses = prior, "unstarted", 0, 0
    for correct, level in answers:
        helped = level in HELPED
        if state == "unstarted":
            state = "in_progress"
        if not (helped and rule == "unaided_only"):
            right = correct and not (helped and rule == "strict")
            known, unknown = (1 - slip, guess) if right else (slip, 1 - guess)
            p = p * known / (p * known + (1 - p) * unknown)
            p = p * (1 - forget) + (1 - p) * learn
            streak, misses = (streak + 1, 0) if right else (0, misses + 1)
            if state == "in_progress":
                state = "mastered" if p >= threshold and streak >= run else state
            elif right:
                state = "mastered" if p >= threshold else state
            elif misses >= lapse if lapse else p < threshold:
                state = "in_progress"
            elif p < threshold:
                state = "needs_review"
        yield p, state, streak


def hundredths(low, high):
    return st.integers(low, high).map(lambda n: Fraction(n, 100))


@pytest.mark.slow
@given(
    answers=st.lists(
        st.tuples(
            st.sampled_from([True, True, True, False]),
            st.sampled_from(["none"] * 8 + ["unknown", *HELPED]),
        ),
        min_size=10,
        max_size=80,
    ),
    bkt=st.tuples(*(hundredths(*r) for r in [(1, 70), (5, 50), (1, 30), (1, 40), (0, 3)])),
    threshold=st.sampled_from([Fraction(n, 100003) for n in (70000, 85000, 90000)]),
    run=st.integers(1, 4),
    lapse=st.integers(0, 3),
    rule=st.sampled_from(["strict", "face_value", "unaided_only"]),
)
def test_the_state_machine_agrees_with_exact_arithmetic(answers, bkt, threshold, run, lapse, rule):
    tutor = tutor_with(
        bkt=dict(zip(["pL0", "pT", "pS", "pG", "pF"], map(float, bkt), strict=True)),
        mastery={"threshold": float(threshold), "consecutiveCorrect": run, "lapseAfter": lapse},
        evidence=rule,
    )
    expected, before = exact_trace(answers, *bkt, threshold, run, lapse, rule), "unstarted"
    for count, ((correct, level), (p, name, streak)) in enumerate(
        zip(answers, expected, strict=True)
    ):
        result = tutor.record("ada", concept="a", correct=correct, assistance=level)
        state = tutor.state("ada", "a")
        assert state.p_learned == approx(float(p), rel=1e-9)
        assert (state.mastery_state, state.consecutive_correct) == (name, streak)
        assert state.total_attempts == count + 1
        changes = [(t.from_state, t.to_state) for t in result.transitions]
        assert changes == ([] if name == before else [(before, name)])
        before = name


@pytest.mark.parametrize(
    ("level", "weight"), [("retry", 0.75), ("hint", 0.5), ("example", 0.25), ("answer", 0.0)]
)
def test_tempered_weighs_the_two_likelihoods(level, weight):
    tutor = tutor_with(evidence="tempered")
    practise(tutor, "a", "1", assistance=level)
    known = 0.1 * 0.9**weight * 0.1 ** (1 - weight)
    posterior = known / (known + 0.9 * 0.25**weight * 0.75 ** (1 - weight))
    state = tutor.state("ada", "a")
    assert state.p_learned == approx(posterior + (1 - posterior) * 0.2)
    assert state.consecutive_correct == (weight > 0.5)


@pytest.mark.parametrize(
    ("rule", "levels", "basis"),
    [
        ("strict", ["none"] * 3, "unaided"),
        ("strict", ["hint"] * 9, None),
        ("strict", ["unknown"] * 3, "unknown"),
        ("strict", ["none", "none", "unknown"], "unknown"),
        ("strict", ["unknown"] * 3 + ["none"] * 3, "unaided"),
        ("face_value", ["none"] * 3, "unaided"),
        ("face_value", ["none", "none", "hint"], "assisted"),
        ("face_value", ["hint"] * 3 + ["none"] * 3, "unaided"),
        ("unaided_only", ["none", "none", "hint", "none"], "assisted"),
    ],
)
def test_a_claim_says_what_it_rests_on(rule, levels, basis):
    tutor = tutor_with(evidence=rule)
    for level in levels:
        practise(tutor, "a", "1", assistance=level)
    assert tutor.explain("ada", "a").basis == basis


@pytest.mark.parametrize(
    ("tries", "as_one"),
    [
        ([(False, "none"), (False, "none"), (True, "none")], (True, "retry")),
        ([(False, "example"), (True, "hint")], (True, "example")),
        ([(False, "unknown"), (True, "unknown")], (True, "retry")),
        ([(True, "none"), (False, "answer")], (True, "none")),
        ([(False, "none"), (False, "hint")], (False, "hint")),
    ],
)
@pytest.mark.parametrize("rule", ["strict", "face_value", "tempered", "unaided_only"])
def test_tries_count_once_as_their_sum(clock, rule, tries, as_one):
    tutor = tutor_with(clock, evidence=rule)
    tutor.record("bo", concept="a", correct=as_one[0], assistance=as_one[1])
    task = tutor.next("ada")
    for correct, level in tries:
        tutor.record("ada", task=task.id, correct=correct, assistance=level)
        tutor.record("cy", concept="a", opportunity="k", correct=correct, assistance=level)
        clock.wait(seconds=5)
    assert tutor.state("ada", "a") == tutor.state("bo", "a") == tutor.state("cy", "a")
    assert tutor.state("ada", "a").total_attempts == 1
    assert len(tutor.events("ada")) == len(tries)


def test_every_concept_of_a_step_is_credited_in_any_order():
    tutor = tutor_with()
    practise(tutor, ["a", "b"], "101")
    practise(tutor, ["b", "a", "b"], "101", learner="bo")
    practise(tutor, "a", "101", learner="cy")
    assert len({tutor.state(who, c).p_learned for who in ("ada", "bo") for c in "ab"}) == 1
    assert tutor.state("ada", "a") == tutor.state("cy", "a")


def test_a_concept_overrides_the_policy():
    special = {"id": "b", "bkt": {"pL0": 0.5}, "mastery": {"consecutiveCorrect": 4}}
    tutor = gk.Tutor(course("a", special, policy={"bkt": {"pG": 0.2}}))
    assert tutor.explain("ada", "b").parameters == gk.course.BktParameters(prior=0.5, guess=0.2)
    practise(tutor, ["a", "b"], "111")
    assert tutor.frontier("ada") == ("b",)


def half_life(tutor, clock):
    """Measured from the retention ten days on."""
    from datetime import timedelta
    from math import log2

    return -10 / log2(tutor.state("ada", "a", at=clock.now + timedelta(days=10)).retention)


def test_retention_decays_and_reading_changes_nothing(clock):
    tutor = tutor_with(clock)
    practise(tutor, "a", "111")
    later = tutor.state("ada", "a", at=day(2))
    assert (later.mastery_state, later.retention) == ("needs_review", approx(0.25))
    earlier = tutor.state("ada", "a", at=day(-5))
    assert (earlier.mastery_state, earlier.retention) == ("mastered", 1.0)
    assert tutor.state("ada", "a", at=day(0.73)).mastery_state == "mastered"
    assert tutor.state("ada", "a", at=day(0.74)).mastery_state == "needs_review"


def test_passed_reviews_climb_the_ladder(clock):
    tutor = tutor_with(clock)
    practise(tutor, "a", "111")
    # Each is 2.7 rungs up: 7 + 0.7 × 7, 60 + 0.4 × 60, 480 + 0.1 × 480, 1920 + 0.8 × 1920.
    for expected in (11.9, 84, 528, 3456, 3840):
        clock.now = tutor.state("ada", "a").review_due_at
        (change,) = practise(tutor, "a", "1").transitions
        assert (change.from_state, change.to_state) == ("needs_review", "mastered")
        assert half_life(tutor, clock) == approx(expected)


@pytest.mark.parametrize(("gap", "expected"), [(1, 11.9), (30, 30), (365, 365), (5000, 3840)])
def test_recall_after_a_long_gap_earns_a_longer_wait(clock, gap, expected):
    tutor = tutor_with(clock)
    practise(tutor, "a", "111")
    clock.wait(days=gap)
    practise(tutor, "a", "1")
    assert half_life(tutor, clock) == approx(expected)


def test_a_right_answer_just_after_a_miss_shows_no_long_recall(clock):
    tutor = tutor_with(clock)
    practise(tutor, "a", "111")
    clock.wait(days=365)
    practise(tutor, "a", "01")
    assert half_life(tutor, clock) == approx(2.4)  # 0.7 of a rung, with every review missed


def test_a_miss_drops_a_rung_and_a_lapse_starts_again(clock):
    tutor = tutor_with(clock)
    practise(tutor, "a", "111")
    for _ in range(3):
        clock.now = tutor.state("ada", "a").review_due_at
        practise(tutor, "a", "1")
    practise(tutor, "a", "0")
    assert half_life(tutor, clock) == approx(264)  # rung 8.1, less one
    practise(tutor, "a", "0")
    assert tutor.state("ada", "a").mastery_state == "in_progress"
    practise(tutor, "a", "11")
    assert half_life(tutor, clock) == approx(1)


def test_twenty_repeats_in_one_sitting_earn_next_to_nothing(clock):
    tutor = tutor_with(clock)
    for _ in range(23):
        clock.wait(seconds=30)
        practise(tutor, "a", "1")
    assert 1 <= half_life(tutor, clock) < 1.05


def test_with_no_memory_model_nothing_falls_due():
    tutor = tutor_with(review={"model": "none"})
    practise(tutor, ["a", "b"], "111")
    assert tutor.next("ada", at=day(9000)).kind == "done"
    assert tutor.next("ada").next_review_at is None
