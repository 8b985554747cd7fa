"""Validity's statistics, on simulated learners and against scipy."""

import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

from graspkit.analysis import fit, read_log, validity
from graspkit.errors import DataError, InputError
from tests.reports.coverage import coverage, validity_figures
from tests.reports.simulated import (
    FIRST_DAY,
    GUESS,
    LEARN,
    PRIOR,
    SLIP,
    TEST_DAY,
    cohort,
    planted_over_prediction,
    replay,
    taught,
)
from tests.support import DATA, needs_data


def by_hand(group):
    """The test's rows, with each pair's final estimate and mean prediction."""
    answers = group.log.group_by("learner", "skill", maintain_order=True).agg("correct")
    traces = [replay(each.to_list()) for each in answers["correct"]]
    return group.test.with_columns(
        final=pl.Series([after[-1] for _, after in traces]),
        mean=pl.Series([float(np.mean(chances)) for chances, _ in traces]),
    )


def figures(estimate):
    return estimate.value, estimate.low, estimate.high


def test_statistics_agree_with_scipy():
    group = cohort(150, items=1)
    study, rows = validity(group.log, group.test, fit=False, threshold=0.95), by_hand(group)
    for skill, found in study.concepts.items():
        final, mean, score = rows.filter(skill=skill).select("final", "mean", "score").to_numpy().T
        for ours, predictor in (
            (found.correlation, final),
            (found.mean_prediction_correlation, mean),
        ):
            theirs = stats.pearsonr(predictor, score)
            low, high = theirs.confidence_interval()
            assert ours.value == pytest.approx(theirs.statistic)
            # Never narrower than the interval for normal data, and here not much wider.
            assert low - 0.04 < ours.low <= low + 1e-9
            assert high - 1e-9 <= ours.high < high + 0.04

        gap = final * (1 - SLIP) + (1 - final) * GUESS - score
        expected = gap.mean(), *stats.ttest_1samp(gap, 0).confidence_interval()
        assert figures(found.over_prediction) == pytest.approx(expected)

        passed = score[final >= 0.95]
        wilson = stats.binomtest(int(passed.sum()), len(passed)).proportion_ci(method="wilson")
        assert found.mastered.learners == len(passed)
        assert found.mastered.score.value == pytest.approx(passed.mean())
        assert figures(found.mastered.score)[1:] == pytest.approx(wilson, abs=0.006)

    learners = rows.group_by("learner").agg(pl.col("final", "score").mean())
    overall = stats.pearsonr(learners["final"], learners["score"]).statistic
    assert study.overall.correlation.value == pytest.approx(overall)


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("forgetting", [0.0, 0.3])
def test_a_planted_over_prediction_is_recovered_and_no_other(forgetting, fitted):
    groups = (cohort(300, forgetting=forgetting, seed=seed) for seed in range(8))
    studies = [validity(group.log, group.test, fit=fitted) for group in groups]
    gaps = [study.overall.over_prediction.value for study in studies]
    assert np.mean(gaps) == pytest.approx(planted_over_prediction(forgetting), abs=0.012)
    finding = "promised more" if forgetting else "no clear over-prediction"
    assert sum(finding in str(study) for study in studies) >= 7


def test_over_prediction_is_placed_by_amount_of_practice():
    group = cohort(1500, forgetting=lambda practice: 0.4 * (practice >= 8), seed=2)
    least, middle, most = validity(group.log, group.test, fit=False).overall.by_practice
    assert [(b.fewest, b.most) for b in (least, middle, most)] == [(2, 4), (5, 7), (8, 10)]
    assert abs(least.over_prediction.value) < 0.02 > abs(middle.over_prediction.value)
    knew = group.truth.filter(pl.col("practice") >= 8)["known"].mean()
    assert most.over_prediction.low < 0.4 * knew * (1 - SLIP - GUESS) < most.over_prediction.high


def test_intervals_cover_about_95_percent_with_fitting_on():
    held = coverage(validity_figures, 100, 50, population=10_000)
    assert min(held.values()) > 0.85
    assert 0.92 < np.mean(list(held.values())) < 0.98


def test_a_learner_counts_once_however_many_skills_repeat_them():
    group = cohort(60, 1)
    log, test = (
        pl.concat(frame.with_columns(skill=pl.lit(name)) for name in "abcd") for frame in group[:2]
    )
    study = validity(log, test, fit=False)
    once = figures(study.concepts["a"].over_prediction)
    assert figures(study.overall.over_prediction) == pytest.approx(once)


def test_being_tested_on_an_easier_skill_makes_no_correlation():
    # Within each class the scores are shuffled, so only the choice of skill links the two sides.
    hard, easy = cohort(300, 1, most=2, seed=1), cohort(300, 1, most=20, seed=2)
    other = [pl.col("learner", "skill") + "b"]
    log = pl.concat([hard.log, easy.log.with_columns(other)])
    test = pl.concat(
        frame.with_columns(pl.col("score").shuffle(0))
        for frame in (hard.test, easy.test.with_columns(other))
    )
    found = validity(log, test, fit=False).overall.correlation
    assert found.low < 0 < found.high < 0.15


def test_the_verdict_says_how_many_skills_are_predicted():
    group = cohort(200)
    score = pl.col("score")
    test = group.test.with_columns(
        pl.when(skill="skill-0").then(1 - score).otherwise(score).alias("score")
    )
    assert "clearly above 0 for 2 of 3 skills" in str(validity(group.log, test, fit=False))


def test_a_kept_promise_is_called_that_though_everyone_has_the_same_estimate():
    log, test = taught(300)
    study = validity(log, test)
    assert study.overall.not_mastered.scores == 0
    assert study.verdict[0].startswith("The claims held up")
    assert "says little here" in str(study) and "weakly" not in str(study)
    assert "promised too much" in validity(log, test.with_columns(pl.col("score") * 0.8)).verdict[0]


def test_the_mastered_are_compared_with_the_others_within_each_skill():
    # Scores have nothing to do with practice, but the easy skill is both mastered and passed more.
    rng = np.random.default_rng(0)
    chances = {"easy": 0.88, "hard": 0.3}
    rows = [(f"pupil-{n}", skill, chance) for n in range(400) for skill, chance in chances.items()]
    log = [(who, skill, rng.random() < chance) for who, skill, chance in rows for _ in range(4)]
    test = [(who, skill, rng.binomial(5, chance) / 5) for who, skill, chance in rows]
    study = validity(
        pl.DataFrame(log, ["learner", "skill", "correct"], orient="row"),
        pl.DataFrame(test, ["learner", "skill", "score"], orient="row"),
    )
    overall = study.overall
    assert overall.mastered.score.value - overall.not_mastered.score.value > 0.3
    assert overall.mastered_lead.low < 0 < overall.mastered_lead.high < 0.08
    assert "no clearly better than the others" in str(study)


def test_skills_that_are_far_over_predicted_are_named():
    group = cohort(150, 6)
    score = pl.when(skill="skill-4").then(0.0).otherwise("score")
    study = validity(group.log, group.test.with_columns(score=score))
    assert study.over_predicted == ("skill-4",)
    assert '"skill-4" by 7' in study.verdict[1]


def test_a_test_in_the_log_is_scored_on_first_attempts():
    group = cohort(50, items=1)
    first = group.test.select(
        "learner",
        "skill",
        correct=pl.col("score").cast(pl.Int8),
        assistance=pl.lit("none"),
        timestamp=TEST_DAY,
    )
    again = first.with_columns(
        pl.col("timestamp") + timedelta(minutes=1), correct=pl.lit(1, pl.Int8)
    )
    parts = {"practice": group.log, "test": pl.concat([first, again])}
    log = pl.concat(part.with_columns(phase=pl.lit(name)) for name, part in parts.items())
    study = validity(log, test_rows=("phase", "test"), fit=False)
    assert study.overall == validity(group.log, group.test, test_date=TEST_DAY, fit=False).overall
    assert [(band.from_days, band.scores) for band in study.overall.by_delay] == [(7, 150)]
    with pytest.raises(DataError, match="'practice'"):
        validity(log, test_rows=("phase", "exam"))


def test_a_test_of_something_else_shows_no_link():
    study = validity(cohort(400, seed=1).log, cohort(400, seed=2).test)
    assert study.overall.correlation.low < 0 < study.overall.correlation.high
    assert study.verdict[0].startswith("Mastery estimates predict the test weakly at best.")


@pytest.mark.parametrize("overall", [False, True])
def test_evidence_after_the_test_reaches_neither_estimates_nor_fit(overall):
    group = cohort(60)
    test = group.test.filter(pl.col("learner") != "pupil-0", pl.col("skill") != "skill-2")
    if overall:
        test = test.group_by("learner").agg(pl.col("score").mean())
    test = test.with_columns(date=pl.lit(TEST_DAY))
    later = group.log.with_columns(
        pl.col("timestamp") + timedelta(days=22), correct=pl.lit(0, pl.Int8)
    )
    clean, mixed = validity(group.log, test), validity(pl.concat([group.log, later]), test)
    assert (mixed.overall, mixed.concepts, mixed.model) == (
        clean.overall,
        clean.concepts,
        clean.model,
    )
    assert mixed.matching.opportunities_after_test == len(later)
    assert clean.overall.delay_days.median == pytest.approx(21, abs=0.01)


def test_each_score_has_its_own_date_even_within_one_step():
    days = [FIRST_DAY + timedelta(days=day) for day in range(3)]
    log = pl.DataFrame({"learner": "x", "skill": "a~~b", "correct": 1, "timestamp": days})
    dates = [days[0] + timedelta(hours=12), days[2] + timedelta(days=5)]
    test = pl.DataFrame({"learner": "x", "skill": ["a", "b"], "score": 1, "date": dates})
    a, b = validity(log, test, fit=False).concepts.values()
    assert (a.mean_estimate, b.mean_estimate) == pytest.approx((0.4286, 0.9431), abs=1e-4)
    assert (a.delay_days.median, b.delay_days.median) == (0.5, 5)


def test_a_test_before_all_practice_is_refused():
    group = cohort(12)
    with pytest.raises(DataError, match="give its time"):
        validity(group.log, group.test, test_date=FIRST_DAY.date())


@pytest.mark.parametrize(("learners", "has_figures"), [(1, False), (9, False), (20, True)])
def test_too_little_data_is_called_that(learners, has_figures):
    group = cohort(learners)
    study = validity(group.log, group.test)
    assert study.verdict[0].startswith("Too little data")
    overall = json.loads(study.to_json())["overall"]
    assert overall["too_little_data"]
    assert (overall["correlation"] is not None) == has_figures


@pytest.mark.parametrize("score", [0.0, 0.3, 1.0])
def test_equal_scores_have_no_correlation_and_cannot_be_attached(score):
    group = cohort(40)
    study = validity(group.log, group.test.with_columns(score=score), fit=False)
    assert study.overall.correlation is None
    assert study.overall.score.low < study.overall.score.high
    assert "No correlation" in study.verdict[0]
    with pytest.raises(DataError, match="no correlation to attach"):
        fit(group.log).with_validity(study)


def test_the_evidence_rule_decides_what_is_over_predicted():
    group = cohort(400, hints=0.8)
    strict, lenient = (
        validity(group.log, group.test, fit=False, evidence=rule).overall.over_prediction
        for rule in ("strict", "face_value")
    )
    assert strict.high < 0.04 < 0.1 < lenient.low


def test_a_given_model_is_used_as_it_is():
    group = cohort(50, hints=0.5)
    defaults = {"prior": PRIOR, "learn": LEARN, "slip": SLIP, "guess": GUESS}
    model = fit(group.log, evidence="face_value", fixed=defaults)
    study = validity(group.log, group.test, model=model)
    assert (study.parameters, study.model) == ("given", model)
    assert (
        study.overall == validity(group.log, group.test, fit=False, evidence="face_value").overall
    )
    with pytest.raises(InputError, match="Give it alone"):
        validity(group.log, group.test, model=model, evidence="strict")


@needs_data
def test_forget_se_names_its_conflicts_and_then_shows_a_weak_correlation():
    log = read_log(DATA / "logs" / "forget-se.csv", pass_score=1)
    exam = DATA / "logs" / "forget-se-exam.csv"
    twice = pl.read_csv(exam, infer_schema=False).filter(pl.len().over("user_id") > 1)["user_id"]
    with pytest.raises(DataError, match="18 learners") as caught:
        validity(log, exam)
    assert all(learner in str(caught.value) for learner in twice)
    for conflicts, learners in ("drop", 150), ("mean", 168):
        study = validity(log, exam, conflicts=conflicts)
        assert (study.overall.learners, len(study.concepts)) == (learners, 10)
        assert set(study.matching.conflicting) == set(twice)
        assert 0 < study.overall.correlation.value < study.overall.correlation.high < 0.3
        assert set(study.over_predicted[:2]) == {"7", "10"}
        assert '"7" by' in study.verdict[1] and '"10" by' in study.verdict[1]


@needs_data
def test_claims_on_facts_fade_over_days():
    study = validity(DATA / "logs" / "cloze.csv.gz", test_rows=("phase", "posttest"))
    assert "promised too much" in study.verdict[0]
    at_once, next_day, later = (band.score.value for band in study.overall.by_delay[:3])
    assert at_once > next_day > later
