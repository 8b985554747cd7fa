"""The rules' figures, against a plain replay and scipy."""

import json
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from graspkit.analysis import audit, read_log
from graspkit.errors import InputError
from tests.reports.simulated import cohort, replay, spelt
from tests.support import DATA, needs_data

WEIGHTS = {
    "strict": {"1": 1, "0": 0, "r": 0, "h": 0, "a": 0},
    "face_value": {"1": 1, "0": 0, "r": 1, "h": 1, "a": 1},
    "tempered": {"1": 1, "0": 0, "r": 0.75, "h": 0.5, "a": 0},
    "unaided_only": {"1": 1, "0": 0},
    "base_rate": {},
}


def replayed(sequence, rule):
    return replay([WEIGHTS[rule].get(letter) for letter in sequence])


def scipy_auc(chances, outcomes):
    chances, outcomes = np.asarray(chances), np.asarray(outcomes, bool)
    right, wrong = chances[outcomes], chances[~outcomes]
    return stats.mannwhitneyu(right, wrong).statistic / len(right) / len(wrong)


def sequences(count, seed):
    """Learners of differing ability, so that their answers are far from independent."""
    rng = np.random.default_rng(seed)
    return [
        "".join(rng.choice([*"10rha"], rng.integers(1, 13), p=[able, *[(1 - able) / 4] * 4]))
        for able in rng.uniform(0.1, 0.95, count)
    ]


@pytest.mark.parametrize("rule", WEIGHTS)
def test_each_rule_matches_a_plain_replay(rule):
    by_skill = {"a": sequences(60, 1), "b": sequences(35, 2)}
    log = pl.concat(spelt(*each, skill=skill) for skill, each in by_skill.items())
    chances, outcomes, traces, hints = defaultdict(list), defaultdict(list), [], []
    for skill, each in by_skill.items():
        for sequence in each:
            predicted, after = replayed(sequence, rule)
            chances[skill] += predicted
            outcomes[skill] += [letter == "1" for letter in sequence]
            traces.append(after)
            hints.append(np.mean([letter in "ha" for letter in sequence]))

    result = audit(log, fit=False, threshold=0.95)
    found = result.rules[rule]
    assert (result.opportunities, result.pairs, result.learners) == (len(log), 95, 60)
    pooled = scipy_auc(chances["a"] + chances["b"], outcomes["a"] + outcomes["b"])
    assert found.auc == pytest.approx(pooled, abs=1e-4)
    within = [scipy_auc(chances[skill], outcomes[skill]) for skill in "ab"]
    sizes = [len(outcomes[skill]) for skill in "ab"]
    assert found.within_skill_auc == pytest.approx(np.average(within, weights=sizes), abs=1e-4)
    assert found.mastered_share == pytest.approx(np.mean([max(t) >= 0.95 for t in traces]))
    if rule == "base_rate":
        assert found.hint_correlation is None
    else:
        expected = stats.pearsonr(hints, [after[-1] for after in traces]).statistic
        assert found.hint_correlation == pytest.approx(expected)
    first = found.learning_curve[0]
    right_at_once = np.mean([s[0] == "1" for each in by_skill.values() for s in each])
    assert (first.count, first.observed, first.predicted) == pytest.approx(
        (95, right_at_once, 0.315)
    )


def test_intervals_match_scipys_bootstrap_of_learners_ranked_anew():
    learners = sequences(150, 3)
    outcomes = [np.array([letter == "1" for letter in each]) for each in learners]
    chances = {rule: [np.array(replayed(s, rule)[0]) for s in learners] for rule in WEIGHTS}

    def aucs(drawn):
        truth = np.concatenate([outcomes[i] for i in drawn])
        strict, lenient = (
            scipy_auc(np.concatenate([chances[rule][i] for i in drawn]), truth)
            for rule in ("strict", "face_value")
        )
        return strict, lenient - strict

    low, high = stats.bootstrap(
        (np.arange(150),), aucs, n_resamples=800, method="percentile", random_state=0
    ).confidence_interval
    result = audit(spelt(*learners), fit=False)
    ours = result.rules["strict"].estimate("auc"), result.contrasts["face_value"].auc
    for found, lowest, highest in zip(ours, low, high, strict=True):
        assert (found.low, found.high) == pytest.approx(
            (lowest, highest), abs=0.12 * (highest - lowest)
        )


def test_a_share_of_many_learners_has_the_textbook_interval():
    learners = ["1111", "0"] * 4500
    low, high = audit(spelt(*learners), fit=False).rules["strict"].intervals["mastered_share"]
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / 9000**0.5, rel=0.1)


def test_early_claims_are_those_strict_had_not_made_by_then():
    # Four answers that count as right reach 0.95.
    log = spelt("hhhh001", "1h1110", "111111", "11110", "hhhh", "0000")
    claims = audit(log, fit=False, threshold=0.95).early_claims["face_value"]
    assert (claims.badges, claims.share.value) == pytest.approx((5, 3 / 5))
    assert (claims.early.pairs, claims.early.opportunities) == (2, 5)
    assert claims.early.accuracy.value == pytest.approx(2 / 5)
    assert (claims.agreed.pairs, claims.agreed.accuracy.value) == pytest.approx((2, 2 / 3))
    assert claims.difference.value == pytest.approx(2 / 5 - 2 / 3)
    assert claims.difference.low is None


def test_three_correct_with_and_without_hints_and_at_equal_length():
    hinted, unhinted = ["h11100", "h11110", "hh1110"], ["0111" + "10", "r111" + "11", "111" + "1h"]
    neither = ["111", "11h11", "u1111"]  # no later work; never reached; help unknown
    streak = audit(spelt(*hinted, *unhinted, *neither), fit=False).three_correct
    assert streak.pairs == 8
    assert (streak.hinted.pairs, streak.hinted.accuracy.value) == pytest.approx((3, 1 / 5))
    assert (streak.unhinted.pairs, streak.unhinted.accuracy.value) == pytest.approx((3, 4 / 6))
    # Only paths of four answers are found on both sides.
    assert streak.difference_at_equal_length.value == pytest.approx(1 / 4 - 3 / 4)


def test_the_threshold_sets_mastery():
    log = spelt("111")  # 0.9431
    shares = [
        audit(log, fit=False, threshold=t).rules["strict"].mastered_share for t in (0.94, 0.95)
    ]
    assert shares == [1, 0]


def test_a_prior_above_the_threshold_is_not_mastery():
    result = audit(spelt("hhh"), fit=False, threshold=0.05)
    assert result.rules["base_rate"].mastered_share == 0
    assert result.rules["unaided_only"].mastered_share == 0


def test_a_fit_scores_every_learner_and_never_on_their_own_answers():
    # Each learner has a skill of their own, so only a fit that saw them could know anything of it.
    rng = np.random.default_rng(0)
    log = pl.concat(
        spelt("".join(rng.choice([*"1h"], 30, p=[able, 1 - able])), skill=f"s{n}").with_columns(
            learner=pl.lit(f"pupil-{n}")
        )
        for n, able in enumerate(rng.uniform(0.1, 0.9, 40))
    )
    result = audit(log, threshold=0.95)
    assert (result.learners, result.fitted_learners, result.opportunities) == (40, 40, 1200)
    assert result.rules["base_rate"].auc == 0.5
    assert result.rules["strict"].auc == pytest.approx(audit(log, fit=False).rules["strict"].auc)


def test_no_fit_and_no_seed_moves_the_claims():
    log = read_log(cohort(60, hints=0.5).log)
    assert audit(log, seed=1).badges == audit(log, seed=2).badges == audit(log, fit=False).badges


def test_sensitivity_repeats_the_comparison_under_other_parameters():
    log = read_log(cohort(300, hints=0.6).log)
    result = audit(log, threshold=0.95)
    settings = {setting.parameters: setting for setting in result.sensitivity}
    assert settings["fitted for each rule"].auc["strict"] == pytest.approx(
        result.rules["strict"].auc
    )
    assert settings["fitted for each rule"].auc["face_value"] != result.rules["face_value"].auc
    assert settings["defaults"].auc["base_rate"] == 0.5
    assert settings["prior 0.5"].mastered_share["strict"] > result.rules["strict"].mastered_share
    ranked = sorted(list(WEIGHTS)[:4], key=lambda rule: result.rules[rule].auc)
    assert (ranked[0], ranked[-1]) != ("strict", "face_value")
    assert settings["defaults"].same_order


def test_the_verdict_finds_planted_inflation():
    verdict = str(audit(cohort(400, hints=0.6).log))
    assert "claims rest on that help" in verdict
    assert "held up worse" in verdict


def test_a_log_without_assistance_is_told_so():
    result = audit(cohort(40).log.drop("assistance"), fit=False)
    assert "no assistance data" in result.verdict[0]
    assert (result.has_assistance, dict(result.rules), result.three_correct) == (False, {}, None)
    assert result.as_recorded.auc > 0.6
    assert result.overpractice.overpractice > 0


def test_a_log_where_nobody_took_help_says_that_the_rules_agree():
    assert "No help was recorded" in audit(cohort(40).log, fit=False).verdict[0]


def test_one_learner_is_too_little_data():
    result = audit(spelt("1h01"))
    assert result.verdict[0].startswith("Too little data")
    assert (result.fitted_learners, dict(result.rules["strict"].intervals)) == (0, {})
    assert "default parameters" in result.notes[0]


def test_steps_with_several_concepts_leak_no_label():
    rng = np.random.default_rng(0)
    rows = {"learner": np.arange(6000) // 20, "correct": rng.integers(0, 2, 6000)}
    log = pl.DataFrame(rows).with_columns(skill=pl.lit("a~~b~~c"), hints=pl.lit(0))
    result = audit(log, fit=False)
    assert (result.opportunities, result.pairs) == (6000, 900)
    assert result.rules["strict"].auc == pytest.approx(0.5, abs=0.025)


def test_the_order_of_timed_rows_changes_nothing():
    log = cohort(50, hints=0.5).log.with_row_index("order_id")
    assert audit(log).to_json() == audit(log.sample(fraction=1, shuffle=True, seed=1)).to_json()


@pytest.mark.parametrize(
    "options", [{"threshold": 95}, {"threshold": float("nan")}, {"threshold": "x"}, {"seed": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        audit(spelt("1"), **options)


@settings(max_examples=30)
@given(st.lists(st.text("10rhau", min_size=1, max_size=9), min_size=1, max_size=14), st.booleans())
def test_any_small_log_gives_json(learners, fitted):
    result = json.loads(audit(spelt(*learners), fit=fitted).to_json())
    assert result["overpractice"]["opportunities"] == sum(map(len, learners))
    if rules := result["rules"]:
        shares = [rules[rule]["mastered_share"] for rule in ("strict", "tempered", "face_value")]
        assert shares == sorted(shares)


@needs_data
def test_a_fitted_share_is_steady_over_seeds_and_its_interval_holds_the_fits_error():
    log = read_log(DATA / "logs" / "assist09-hints.csv")
    shares = [
        audit(log, threshold=0.95, seed=seed).rules["strict"].estimate("mastered_share")
        for seed in range(4)
    ]
    values = [share.value for share in shares]
    assert max(values) - min(values) < 0.06
    assert all(share.low < np.mean(values) < share.high for share in shares)


@needs_data
def test_assistments_gives_the_reference_figures():
    result = audit(DATA / "logs" / "assist09-hints.csv", fit=False, threshold=0.95)
    assert (result.opportunities, result.pairs) == (10_791, 1_218)
    found = {
        name: (round(r.mastered_share, 4), round(r.auc, 4)) for name, r in result.rules.items()
    }
    assert found["strict"] == (0.6273, 0.62)
    assert found["face_value"] == (0.6765, 0.5714)
    assert found["unaided_only"] == (0.6034, 0.6039)
