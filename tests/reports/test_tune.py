"""`tune`, against a plain replay and against tutors that serve what it recommends."""

import numpy as np
import polars as pl
import pytest

import graspkit as gk
from graspkit.analysis import fit, read_log, tune
from graspkit.errors import DataError, InputError
from tests.reports import followed
from tests.reports.planted import school
from tests.reports.simulated import cohort, replay, spelt, taught
from tests.support import DATA, needs_data

pytestmark = pytest.mark.slow
SIX_IN_A_ROW = followed.POLICIES["six in a row"]


@pytest.fixture(scope="module")
def log():
    return followed.log_of(followed.switching, length=16)


@pytest.fixture(scope="module")
def tuning(log):
    """Six right answers in a row is wasteful, as one slip makes a learner start again."""
    return tune(log, course=followed.course_with(SIX_IN_A_ROW))


@pytest.fixture(scope="module")
def default(log):
    return tune(log)


def histories(log):
    return log.group_by("learner", "skill", maintain_order=True).agg("correct").rows()


def write_course(folder, block):
    path = folder / "course.yaml"
    path.write_text(f"course: {{id: c}}\n{block}concepts: {[{'id': f's{n}'} for n in range(12)]}")
    return gk.load_course(path)


def test_the_current_policy_matches_a_plain_replay_of_every_answer(log, default):
    costs, after = [], []
    for _, _, answers in histories(log):
        known = replay(answers)[1]
        claims = [n for n in range(2, 14) if known[n - 1] >= 0.85 and all(answers[n - 2 : n])]
        costs.append(claims[0] if claims else 13)
        after += [np.mean(answers[n : n + 3]) for n in claims[:1]]
    now = default.current
    assert (now.answers_in_log, now.claimed_share, now.accuracy_after) == pytest.approx(
        (np.mean(costs), len(after) / len(costs), np.mean(after))
    )
    assert now.policy == {"mastery": {"threshold": 0.85, "consecutiveCorrect": 2}}
    assert now.guesser == pytest.approx(0.78, abs=0.03)
    placebo = np.mean([answers[1:4] for _, _, answers in histories(log)])
    assert (default.placebo.answers, default.placebo.accuracy_after) == pytest.approx((1, placebo))


def test_answers_are_counted_past_the_end_of_the_log(default):
    answers, false_mastery = followed.served(followed.switching, {})
    now = default.current
    assert now.answers == pytest.approx(answers, rel=0.1)
    assert now.false_mastery == pytest.approx(false_mastery, abs=0.03)
    assert now.answers_in_log < now.answers < 16 < now.tail
    assert now.quarters[0].answers > now.answers > now.quarters[3].answers


def test_a_rule_that_only_moves_its_cost_to_the_slowest_is_not_advised(default):
    assert default.recommended == default.current and default.change is None
    assert "already as good" in default.verdict[0]


def test_following_the_advice_does_what_was_promised_and_a_placebo_does_not(log, tuning):
    promised = 1 - tuning.cross_check.answers / tuning.current.answers
    assert promised > 0.05 and f"{promised:.0%} fewer" in tuning.verdict[0]
    assert tuning.recommended in tuning.frontier
    today, advised, placebo = (
        followed.served(followed.switching, mastery, model)
        for mastery, model in (
            (SIX_IN_A_ROW, None),
            (tuning.recommended.policy["mastery"], fit(log)),
            ({"threshold": 0.01, "consecutiveCorrect": 1}, None),
        )
    )
    assert 1 - advised[0] / today[0] == pytest.approx(promised, abs=0.1)
    assert advised[1] < today[1] + 0.03 < placebo[1]


def test_the_verdict_quotes_the_trial(tuning):
    assert tuning.cross_check.answers == tuning.trial.candidate.answers
    assert tuning.current.answers == tuning.trial.current.answers
    assert f"{tuning.trial.candidate.tail:.1f} for the slowest tenth" in str(tuning)
    assert "chosen on these same learners" in tuning.to_html()


def test_a_log_on_which_a_placebo_ties_gets_no_advice():
    result = tune(followed.log_of(followed.unchanging, learners=60))
    assert result.verdict[0].startswith("This log cannot tell rules apart")
    assert result.change is None and result.to_dict()["placebo"]["answers"] == 1


def test_a_policy_that_only_looks_good_by_luck_is_not_advised():
    # Answers are coin tosses, so no policy is truly worth more than 50%.
    tosses = np.random.default_rng(3).choice(["0", "1"], (40, 10))
    result = tune(spelt(*map("".join, tosses)), accuracy=0.58)
    assert max(each.accuracy_after for each in result.frontier) >= 0.58
    assert result.change is None


def test_a_log_without_claims_gets_a_verdict_without_missing_figures():
    result = tune(spelt(*["0" * 10] * 40), accuracy=0.6)
    assert result.verdict[0].startswith("Today's rule gave no claim")
    assert " -" not in str(result)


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


def test_an_accuracy_gets_a_policy_that_reaches_it_and_states_its_cost(log, default):
    wanted = round(default.current.accuracy_after + 0.02, 2)
    result = tune(log, accuracy=wanted)
    assert result.recommended.accuracy_after >= wanted
    assert result.recommended.answers > result.current.answers
    assert f"{result.cross_check.answers:.1f} answers" in result.verdict[0]


def test_an_accuracy_out_of_reach_is_said_to_be():
    result = tune(school(60), accuracy=0.995)
    assert result.recommended == result.current
    assert result.verdict[0].startswith("No rule that was tried reaches")


def test_learners_who_were_let_go_early_are_counted_and_explained():
    log = school(150, leaving=True)
    result = tune(log)
    assert result.pairs == sum(len(answers) == 10 for _, _, answers in histories(log))
    assert result.left_after_claim == result.pairs_left_out == 150 * 12 - result.pairs
    assert "stopped early" in str(result)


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
def test_no_saving_is_promised_on_algebra():
    result = tune(DATA / "logs" / "algebra05.tsv")
    assert result.change is None and result.current.tail > 3 * result.current.answers
