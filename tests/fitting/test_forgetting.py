"""Forgetting: what a fit learns of it, and the reviews that follow."""

from datetime import timedelta
from itertools import pairwise

import polars as pl
import pytest

import graspkit as gk
from graspkit.analysis import fit, predict
from graspkit.mastery.memory import FittedForgetting
from graspkit.testing import check_memory_model
from tests.benchmarks import bench_claims
from tests.fitting.learners import fading_table, varied_table
from tests.support import DATA, START, needs_data
from tests.tutor.builders import course, practise

RATES = {"fact": 0.7, "procedure": 0.15}


@pytest.fixture(scope="module")
def model():
    return fit(fading_table(RATES, 1500))


def mastering(model, concept, **policy):
    tutor = gk.Tutor(
        course(*model.concepts, policy=policy), model=model, clock=lambda: START + timedelta(5000)
    )
    practise(tutor, concept, "11111", at=START)
    return tutor


def waits(tutor, concept, count):
    """The days between reviews that are each passed when due."""
    times = [START]
    for _ in range(count):
        times.append(tutor.state("ada", concept, at=times[-1]).review_due_at)
        practise(tutor, concept, "1", at=times[-1])
    return [(later - earlier) / timedelta(1) for earlier, later in pairwise(times)]


def test_predictions_fall_as_each_concepts_learners_forget(model):
    rows = predict(model, fading_table(RATES, seed=1))
    returns = rows.with_columns(days=pl.col("at").diff().dt.total_days())[4::8]
    means = returns.group_by("concept", "days").agg(pl.col("p_correct").mean())
    assert len(means) == 8
    for concept, days, chance in means.rows():
        odds = 9 * (1 + days) ** -RATES[concept]
        assert chance == pytest.approx(odds / (1 + odds), abs=0.07), (concept, days)


def test_facts_come_back_sooner_than_procedures_and_waits_grow(model):
    fact = waits(mastering(model, "fact"), "fact", 4)
    assert fact == sorted(fact) and fact[0] < 3 and fact[-1] > 1.3 * fact[0]
    assert waits(mastering(model, "procedure"), "procedure", 1)[0] > 3 * fact[0]


def test_a_course_that_names_a_memory_model_keeps_it(model):
    tutor = mastering(model, "procedure", review={"model": "half-life"})
    assert waits(tutor, "procedure", 1) == pytest.approx([0.737], abs=0.001)


def test_a_log_without_delays_leaves_reviews_on_the_ladder():
    assert waits(mastering(fit(varied_table()), "a"), "a", 1) == pytest.approx([0.737], abs=0.001)


def test_waiting_never_helps_whatever_the_log_shows():
    tutor = mastering(fit(fading_table({"a": -0.5})), "a")
    chances = [tutor.predict("ada", "a", at=START + timedelta(days)) for days in (0, 1, 30, 900)]
    assert chances == sorted(chances, reverse=True)
    assert waits(tutor, "a", 1)[0] < 366


@pytest.mark.parametrize("rates", [(0.5, 0.1), (0.0, 0.0), (5.0, 5.0)])
def test_the_fitted_memory_model_conforms(rates):
    check_memory_model(FittedForgetting(*rates))


@needs_data
@pytest.mark.parametrize("name", ["algebra05.tsv", "cloze.csv.gz"])
def test_promises_are_kept_to_real_learners_who_were_held_out(name):
    rows = bench_claims.promises(name, gk.analysis.read_log(DATA / "logs" / name))
    limits = {"within 3": 3, "within 5": 5}
    checked = {row.name: abs(row.value) <= limits[row.target] for row in rows if row.target}
    assert len(checked) >= 7 and all(checked.values()), checked
