"""An answer that is written on several rows never gives away its own outcome."""

import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graspkit.analysis import evaluate, read_log
from graspkit.errors import DataError
from tests.logs.helpers import refusal


def coin_flips(seed, *, gap_ms=0, copies=1, least=2):
    """30 learners answer 40 problems each by tossing a coin. A row for each concept, and copy."""
    draw, rows = random.Random(seed), []
    concepts = [draw.sample(range(12), draw.randint(least, 3)) for _ in range(60)]
    for answer in range(1200):
        problem, correct = draw.randrange(60), draw.random() < 0.5
        start = 1_700_000_000_000 + 30_000 * answer + draw.randrange(1000)
        for part, concept in enumerate(concepts[problem] * copies):
            marks = {"timestamp": start + part * gap_ms, "order_id": answer, "log_id": len(rows)}
            rows.append(
                {"user": answer // 40, "skill": concept, "correct": correct, "item": problem}
                | marks
                | {"submission": answer}
            )
    return pl.DataFrame(rows)


def auc_of_the_previous_outcome(log):
    """What any model could get from the row before. For a yes-or-no score, AUC is this mean."""
    frame = log.frame.with_columns(before=pl.col("correct").shift().over("learner"))
    hit, alarm = (frame.filter(correct=outcome)["before"].mean() for outcome in (True, False))
    return (hit + 1 - alarm) / 2


@pytest.mark.slow
@settings(max_examples=30, deadline=None)
@given(
    seed=st.integers(0, 9),
    marks=st.sets(st.sampled_from(["item", "timestamp", "order_id", "log_id"])),
    gap_ms=st.sampled_from([0, 1, 40, 900]),
    copies=st.sampled_from([1, 2]),
    least=st.sampled_from([1, 2]),
    by_concept=st.booleans(),
)
def test_coin_flips_in_any_layout_cannot_be_predicted(seed, marks, by_concept, **layout):
    frame = coin_flips(seed, **layout).select("user", "skill", "correct", *sorted(marks))
    if by_concept and marks - {"item"}:
        frame = frame.sort("skill", maintain_order=True)
    try:
        log = read_log(frame)
    except DataError as error:
        assert "One answer may be on several rows" in str(error)
    else:
        assert auc_of_the_previous_outcome(log) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("marks", ["timestamp", "timestamp item", "item", "order_id"])
def test_rows_a_millisecond_apart_are_read_as_one_answer(marks):
    log = read_log(coin_flips(0, gap_ms=1).select("user", "skill", "correct", *marks.split()))
    assert len(log) == 1200


def test_a_file_sorted_by_concept_is_tied_by_its_problems():
    frame = coin_flips(0).sort("skill", maintain_order=True)
    assert len(read_log(frame["user", "skill", "correct", "item"])) == 1200


def test_rows_with_nothing_to_tie_them_are_refused_and_both_hints_work():
    frame = coin_flips(0)["user", "skill", "correct", "submission"]
    assert "--separate-rows" in refusal(frame) and "--column opportunity=" in refusal(frame)
    assert len(read_log(frame, columns={"opportunity": "submission"})) == 1200
    assert len(read_log(frame, separate_rows=True)) == frame.height


def test_copies_of_rows_with_nothing_to_tie_them_are_refused():
    frame = coin_flips(0).unique("submission", maintain_order=True)
    frame = frame.with_columns(skill=pl.col("submission") // 10)["user", "skill", "correct"]
    assert len(read_log(frame)) == 1200
    assert "every row comes 2 times" in refusal(frame[pl.int_range(2400, eager=True) // 2])
    often = [row for row in range(1200) for _ in range(45 if row % 40 == 0 else 1)]
    assert "40 or more times running" in refusal(frame[often + list(range(1200)) * 2])


@pytest.mark.parametrize("block", [1, 3, 12])
def test_learners_who_learn_are_not_taken_for_a_leak(block):
    draw, rows = random.Random(block), []
    for user in range(200):
        known = [draw.random() < 0.2 for _ in range(5)]
        for turn in range(60):
            skill = turn // block % 5
            rows.append((user, skill, draw.random() < (0.95 if known[skill] else 0.1)))
            known[skill] |= draw.random() < 0.25
    assert len(read_log(pl.DataFrame(rows, ["user", "skill", "correct"], orient="row"))) == 12_000


def test_many_learners_with_one_history_are_not_taken_for_a_leak():
    history = list(zip("aaaabba", [0, 0, 0, 0, 0, 1, 1], strict=True))
    rows = [(user, *answer) for user in range(200) for answer in history]
    assert len(read_log(pl.DataFrame(rows, ["user", "skill", "correct"], orient="row"))) == 1400


@pytest.mark.slow
@pytest.mark.parametrize("marks", ["timestamp", "item", "order_id"])
def test_a_fitted_model_cannot_predict_coin_flips(marks):
    frame = coin_flips(1, gap_ms=1, least=1)["user", "skill", "correct", marks]
    for scores in evaluate(frame, models=["bkt", "extended"], folds=2).to_dict()["models"].values():
        assert scores["auc"] == pytest.approx(0.5, abs=0.05)


def test_rows_of_one_answer_are_refused_when_seconds_apart_or_named_as_steps():
    frame = coin_flips(0, gap_ms=5000)
    assert "several rows" in refusal(frame["user", "skill", "correct", "timestamp"])
    assert "several rows" in refusal(frame.select("user", "skill", "correct", "item", step="skill"))


def streaks(draw):
    good = True
    for turn in range(48):
        good ^= draw.random() < 0.12
        yield turn, draw.randrange(8), 0.9 if good else 0.2


def fixed_test(_):
    return [(turn, turn % 8, 0.9 if turn % 8 < 4 else 0.2) for turn in range(48)]


def problems_of_three_steps(draw):
    for problem in range(16):
        chance = draw.choice([0.9, 0.4])
        yield from ((problem, problem % 3 * 3 + step, chance) for step in range(3))


@pytest.mark.parametrize("history", [streaks, fixed_test, problems_of_three_steps])
@pytest.mark.parametrize("marks", [[], ["item"]])
def test_separate_answers_that_often_agree_are_not_taken_for_a_leak(history, marks):
    draw = random.Random(0)
    rows = [
        (user, item, skill, draw.random() < chance)
        for user in range(150)
        for item, skill, chance in history(draw)
    ]
    frame = pl.DataFrame(rows, ["user", "item", "skill", "correct"], orient="row")
    assert len(read_log(frame.select("user", "skill", "correct", *marks))) == 7200
