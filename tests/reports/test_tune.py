"""`tune`, against a plain replay and against tutors that serve what it recommends."""

import numpy as np
import polars as pl
import pytest

import graspkit as gk
from graspkit.analysis import fit, read_log, tune
from graspkit.errors import DataError, InputError
from tests.reports.planted import school
from tests.reports.simulated import cohort, replay, spelt, taught
from tests.support import DATA, needs_data


@pytest.fixture(scope="module")
def log():
    """Some skills are easy, and the default policy makes everyone prove those three times."""
    drawn = school(200, seed=1)
    easy = pl.col("skill").is_in(["s0", "s1", "s2", "s3", "s4"]) & pl.Series(
        np.random.default_rng(0).random(len(drawn)) < 0.8
    )
    return drawn.with_columns(correct=pl.col("correct") | easy)


@pytest.fixture(scope="module")
def tuning(log):
    return tune(log)


def histories(log):
    return log.group_by("learner", "skill", maintain_order=True).agg("correct").rows()


def outcome(claims):
    """From each pair's answers, and how many of them its claim took, if it came within seven."""
    after = [np.mean(answers[took : took + 3]) for answers, took in claims if took]
    return np.mean([took or 7 for _, took in claims]), len(after) / len(claims), np.mean(after)


def figures(result):
    return result.answers, result.claimed_share, result.accuracy_after


def write_course(folder, block):
    path = folder / "course.yaml"
    path.write_text(f"course: {{id: c}}\n{block}concepts: {[{'id': f's{n}'} for n in range(12)]}")
    return gk.load_course(path)


def test_the_current_policy_matches_a_plain_replay(log, tuning):
    def took(answers):
        known = replay(answers)[1]
        return next(
            (n for n in range(2, 8) if known[n - 1] >= 0.85 and all(answers[n - 2 : n])), None
        )

    expected = outcome([(answers, took(answers)) for _, _, answers in histories(log)])
    assert figures(tuning.current) == pytest.approx(expected)
    assert tuning.current.policy == {"mastery": {"threshold": 0.85, "consecutiveCorrect": 2}}
    assert tuning.current.guesser == pytest.approx(0.78, abs=0.03)


def test_the_recommendation_is_cheaper_and_no_worse(tuning):
    now, new = tuning.current, tuning.recommended
    assert new.answers < 0.9 * now.answers
    assert (
        new.claimed_share >= now.claimed_share and new.accuracy_after >= now.accuracy_after - 0.005
    )
    assert new in tuning.frontier and "fewer answers" in tuning.verdict[0]
    assert new.answers - 0.1 < tuning.cross_check.answers < now.answers - 0.2
    costs = [quarter.answers for quarter in new.quarters]
    assert costs == sorted(costs, reverse=True)


def test_the_verdict_quotes_learners_who_did_not_choose_the_policy(tuning):
    held_out = tuning.cross_check
    assert figures(held_out) != figures(tuning.recommended)
    assert f"{1 - held_out.answers / tuning.current.answers:.0%} fewer" in tuning.verdict[0]
    assert f"{held_out.claimed_share:.0%} of the time" in str(tuning)
    assert "chosen on these same learners" in tuning.to_html()


def test_a_policy_that_only_looks_good_by_luck_is_not_advised():
    # Answers are coin tosses, so no policy is truly worth more than 50%.
    tosses = np.random.default_rng(3).choice(["0", "1"], (40, 10))
    result = tune(spelt(*map("".join, tosses)), accuracy=0.58)
    assert max(each.accuracy_after for each in result.frontier) >= 0.58
    assert result.change is None


def test_a_log_without_badges_gets_a_verdict_without_missing_figures():
    result = tune(spelt(*["0" * 10] * 40), accuracy=0.6)
    assert result.verdict[0].startswith("Today's rule gave no badge")
    assert " -" not in str(result)


def test_a_tutor_that_serves_the_block_with_the_fit_does_as_promised(log, tuning, tmp_path):
    tutor, claims = (
        gk.Tutor(write_course(tmp_path, tuning.policy_block), model=fit(log, for_mastery=True)),
        [],
    )
    for learner, skill, rows in (
        log.group_by("learner", "skill", maintain_order=True)
        .agg(pl.struct("problem", "correct"))
        .rows()
    ):
        claimed = []
        for row in rows:
            tutor.record(
                learner,
                concept=skill,
                problem=str(row["problem"]),
                correct=row["correct"],
                assistance="unknown",
            )
            claimed.append(tutor.state(learner, skill).basis is not None)
        claims.append(
            (
                [row["correct"] for row in rows],
                claimed.index(True) + 1 if any(claimed[:7]) else None,
            )
        )
    answers, claimed_share, after = outcome(claims)
    assert answers == pytest.approx(tuning.recommended.answers, abs=0.1)
    assert (claimed_share, after) == pytest.approx(figures(tuning.recommended)[1:], abs=0.015)


def test_a_threshold_that_is_low_beside_an_accuracy_places_no_more(tmp_path):
    problems = [{"id": f"p{n}", "steps": [{"concepts": [f"s{n}"]}]} for n in range(12)]
    placed = []
    for mastery in "{}", "{threshold: 0.1, accuracy: 0.7}", "{threshold: 0.1}":
        block = f"policy: {{mastery: {mastery}}}\nproblems: {problems}\n"
        tutor = gk.Tutor(write_course(tmp_path, block))
        tutor.start_diagnostic("ada", max_questions=3)
        while (task := tutor.next("ada")).kind == "diagnostic":
            tutor.record("ada", task=task.id, correct=True, assistance="none")
        placed.append(sum(tutor.state("ada", f"s{n}").basis == "placement" for n in range(12)))
    assert placed[0] == placed[1] < placed[2]


def test_a_policy_that_is_already_good_is_kept(log, tuning, tmp_path):
    again = tune(
        log, course=write_course(tmp_path, tuning.policy_block), model=fit(log, for_mastery=True)
    )
    assert again.recommended == again.current and again.change is None
    assert "already as good" in again.verdict[0]


def test_an_accuracy_gets_the_cheapest_policy_that_reaches_it(log, tuning):
    wanted = round(tuning.current.accuracy_after + 0.04, 2)
    result = tune(log, accuracy=wanted)
    reaching = [each.answers for each in result.frontier if each.accuracy_after >= wanted]
    assert result.recommended.accuracy_after >= wanted
    assert result.recommended.answers == min(reaching)
    assert f"passed {result.cross_check.claimed_share:.0%} of the time" in result.verdict[0]


def test_an_accuracy_out_of_reach_is_said_to_be():
    result = tune(school(60), accuracy=0.995)
    assert result.recommended == result.current
    assert result.verdict[0].startswith("No rule that was tried reaches")


def test_learners_who_were_let_go_early_are_counted_and_explained():
    log = school(150, leaving=True)
    result = tune(log)
    assert result.pairs == sum(len(answers) == 10 for _, _, answers in histories(log))
    assert result.left_after_claim == result.pairs_left_out == 150 * 12 - result.pairs
    assert "let go early" in str(result)


def test_a_log_that_stops_at_mastery_supports_no_change():
    result = tune(taught(300)[0])
    assert result.is_skewed and result.recommended == result.current
    assert result.verdict[0].startswith("This log cannot show")


def test_a_few_learners_and_skills_with_commas_get_no_recommendation():
    log = pl.concat(spelt(*["1011101111"] * 3, skill=name) for name in ("a", "b", "a, b"))
    result = tune(read_log(log, concept_separator="~~"))
    assert result.verdict[0].startswith("Too little data")


def test_short_histories_shorten_the_horizon_or_are_refused():
    assert tune(cohort(200, most=8).log).horizon == 5
    with pytest.raises(DataError, match="Too little data"):
        tune(spelt(*["10101"] * 40))
    with pytest.raises(InputError, match="between 0 and 1"):
        tune(spelt("1"), accuracy=80)


@needs_data
def test_algebra_needs_far_fewer_answers():
    result = tune(DATA / "logs" / "algebra05.tsv")
    now = result.current
    assert figures(now) == pytest.approx((4.23, 0.85, 0.79), abs=0.006)
    for new in result.recommended, result.cross_check:
        assert new.answers <= 0.7 * now.answers
        assert new.claimed_share >= now.claimed_share
        assert new.accuracy_after >= now.accuracy_after - 0.01
