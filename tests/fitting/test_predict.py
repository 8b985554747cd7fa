import math
import random
from statistics import correlation, fmean

import attrs
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import evaluate, fit, predict, read_log
from graspkit.analysis.fitting.metrics import auc, score
from tests.fitting.learners import DIFFICULTIES, table, textbook, varied_table
from tests.support import DATA, needs_data

KINDS = ("bkt", "extended")


@pytest.fixture(scope="module")
def models():
    return {kind: fit(varied_table(), kind) for kind in KINDS}


def test_bkt_predictions_are_the_textbooks_in_input_order(models):
    rows = [("v", "a", 1), ("u", "b", 0), ("v", "a", 0), ("u", "new", 1), ("v", "a", 1)]
    a, b = (attrs.astuple(models["bkt"].parameters(name)) for name in "ab")
    first, second, third = textbook([1, 0, 1], *a)
    result = predict(models["bkt"], table(rows))
    assert result.drop("p_correct").rows() == rows
    assert result["p_correct"].to_list() == pytest.approx(
        [first, textbook([0], *b)[0], second, 0.315, third]
    )


@pytest.mark.parametrize("kind", KINDS)
@given(
    steps=st.lists(
        st.tuples(
            st.sampled_from("uv"), st.sets(st.sampled_from("abc"), min_size=1), st.booleans()
        ),
        min_size=1,
    ),
    data=st.data(),
)
def test_no_prediction_rests_on_its_own_outcome_or_a_later_one(models, kind, steps, data):
    cut = data.draw(st.integers(0, len(steps) - 1))
    rows = [(who, sorted(concepts), right) for who, concepts, right in steps]
    flipped = rows[:cut] + [(who, concepts, not right) for who, concepts, right in rows[cut:]]
    one, other = (predict(models[kind], table(each))["p_correct"] for each in (rows, flipped))
    assert one[: cut + 1].to_list() == other[: cut + 1].to_list()


@pytest.mark.parametrize("row_per_skill", [False, True])
def test_coin_flips_on_three_concepts_cannot_be_predicted(row_per_skill):
    rng = random.Random(0)
    rows = [
        (f"u{n // 40}", rng.sample("abcdef", 3), rng.randrange(2), f"p{rng.randrange(500)}", n)
        for n in range(6000)
    ]
    log = table(rows, ("user_id", "skill_name", "correct", "problem_id", "order_id"))
    evaluation = evaluate(log.explode("skill_name") if row_per_skill else log)
    assert evaluation.opportunities == 6000
    assert all(abs(scores.auc - 0.5) < 0.03 for scores in evaluation.models.values())


def test_the_extended_model_finds_difficulty_and_ability(models):
    extended = models["extended"].extended
    found = [extended.difficulty(problem) for problem in DIFFICULTIES]
    assert correlation(found, list(DIFFICULTIES.values())) > 0.9
    rows = [("able", "a", "p0", 1)] * 8 + [("weak", "a", "p0", 0)] * 8
    rows += [(who, "b", "p1", 1) for who in ("able", "new", "weak")]
    log = table(rows, ("learner", "concept", "problem", "correct"))
    able, new, weak = predict(models["extended"], log)["p_correct"][-3:]
    assert able > new > weak


def test_each_model_beats_the_simpler_one_on_unseen_learners():
    evaluation = evaluate(varied_table())
    assert (evaluation.opportunities, evaluation.learners, evaluation.folds) == (6000, 150, 5)
    constant, built_in, bkt, _, extended = evaluation.models.values()
    assert built_in.log_loss > extended.log_loss
    assert constant.log_loss > bkt.log_loss > extended.log_loss
    assert constant.auc < bkt.auc < extended.auc
    assert extended.calibration_error < 0.03
    assert evaluate(varied_table()) == evaluation != evaluate(varied_table(), seed=1)


@pytest.mark.parametrize("script", ["01", "0111111", "0011", "000111111111", "1", "0"])
def test_answers_that_follow_a_script_give_a_fit_no_worse_than_none(script):
    rows = [(f"u{n}", "a", int(right)) for n in range(300) for right in (script * 60)[:60]]
    scores = evaluate(read_log(table(rows), separate_rows=True), "extended", folds=2).models
    assert scores["extended"].log_loss < scores["built-in"].log_loss


def test_folds_hold_out_whole_learners():
    # Each learner has a concept of their own, so only their own answers could tell its rate.
    rows = [(f"u{n}", f"c{n}", n % 2) for n in range(40) for _ in range(30)]
    assert evaluate(table(rows), "bkt").models["skill-difficulty"].log_loss > math.log(2) - 0.01


def test_a_test_log_is_scored_as_predict_predicts_it(models):
    test = varied_table(30, seed=1)
    evaluation = evaluate(varied_table(), test=test)
    for kind in KINDS:
        pairs = predict(models[kind], test).select("p_correct", "correct").rows()
        loss = fmean(-math.log(chance if right else 1 - chance) for chance, right in pairs)
        assert evaluation.models[kind].log_loss == pytest.approx(loss)


def test_scores_match_values_worked_out_by_hand():
    scores = score(np.array([0.12, 0.18, 0.8, 0.8]), np.array([0.0, 1.0, 0.0, 1.0]))
    assert scores.auc == 2.5 / 4
    assert scores.log_loss == pytest.approx(-math.log(0.88 * 0.18 * 0.2 * 0.8) / 4)
    assert scores.rmse == pytest.approx(math.sqrt((0.0144 + 0.6724 + 0.64 + 0.04) / 4))
    assert scores.calibration_error == pytest.approx((0.35 + 0.3) / 2)
    assert auc(np.array([0.1, 0.2]), np.ones(2)) is None


@pytest.mark.parametrize("kind", KINDS)
def test_the_smallest_log_is_fitted_and_predicted(kind):
    log = table([("u", "a", 1)])
    assert 0.3 < predict(fit(log, kind), log)["p_correct"].item() < 1


def test_calls_that_cannot_give_a_meaningful_result_are_refused(models):
    log = table([("u", "other", 1)])
    with pytest.raises(gk.DataError, match="none of the concepts"):
        predict(models["bkt"], log)
    with pytest.raises(gk.InputError, match="bkt or extended model"):
        predict(read_log(log), models["bkt"])
    with pytest.raises(gk.DataError, match="fewer than two learners"):
        evaluate(log)
    with pytest.raises(gk.InputError, match="folds"):
        evaluate(log, folds=1)
    with pytest.raises(gk.InputError, match="Choose from"):
        evaluate(log, "afm")


def test_a_row_without_a_concept_keeps_its_place_and_has_no_prediction(models):
    log = pl.DataFrame({"learner": ["u"] * 3, "concept": ["a", None, "a"], "correct": [1, 1, 0]})
    assert predict(models["bkt"], log)["p_correct"].is_null().to_list() == [False, True, False]


@needs_data
def test_accuracy_on_assist09():
    train, test = (DATA / "logs" / f"assist09-{part}.tsv" for part in ("train", "test"))
    scores = evaluate(train, test=test).models
    assert scores["bkt-unbounded"].log_loss <= 0.571 < scores["bkt"].log_loss <= 0.574
    assert scores["built-in"].auc >= 0.71
    assert scores["extended"].auc >= 0.785


@pytest.mark.parametrize("problems", [3000, 1500, 100])
def test_problems_that_differ_only_by_luck_are_predicted_alike(problems):
    rng = random.Random(0)
    rows = [
        (f"u{n % 100}", "a", f"p{rng.randrange(problems)}", rng.randrange(2)) for n in range(3000)
    ]
    columns = "learner", "concept", "problem", "correct"
    newcomers = [(f"new{n}", "a", f"p{n}", 1) for n in range(problems)]
    chances = predict(fit(table(rows, columns)), table(newcomers, columns))["p_correct"]
    assert chances.std() < 0.04
