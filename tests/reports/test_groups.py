"""`by=`: the figures for each group, and the gaps between groups."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import graspkit as gk
from graspkit.analysis import audit, validity
from graspkit.errors import DataError
from tests.reports.simulated import cohort, spelt
from tests.support import EXAMPLES

NUMBER = pl.col("learner").str.strip_prefix("pupil-").cast(pl.Int32)


def split(log, below, first="old", second="new"):
    return log.with_columns(
        arm=pl.when(below > NUMBER).then(pl.lit(first)).otherwise(pl.lit(second))
    )


def test_a_group_that_needs_fewer_answers_is_found_with_students_interval():
    rng = np.random.default_rng(0)
    misses = np.append(rng.integers(1, 5, 80), rng.integers(0, 3, 60))
    result = audit(split(spelt(*("0" * each + "1111" for each in misses)), 80), by="arm", fit=False)
    old, new = result.by.groups.values()
    assert (result.by.reference, old.learners, new.learners) == ("old", 80, 60)
    answers = np.where(misses, misses + 2, 3)  # after a miss, two right answers are enough
    welch = stats.ttest_ind(answers[80:], answers[:80], equal_var=False).confidence_interval()
    gap = new.differences["answers"]
    assert gap.value == pytest.approx(answers[80:].mean() - answers[:80].mean())
    assert (gap.low, gap.high) == pytest.approx(welch, abs=0.015)
    assert new.differs_in == ("answers",)
    assert 'group "new" took' in result.verdict[0] and "fewer answers" in result.verdict[0]


def test_groups_are_compared_on_the_same_skills():
    # Both do alike on each skill, but one has mostly the hard skill.
    hard, easy = "0000111", "1111"
    parts = {
        ("old", "easy"): [easy] * 50,
        ("old", "hard"): [hard] * 12,
        ("new", "easy"): [easy] * 12,
        ("new", "hard"): [hard] * 40,
    }
    log = pl.concat(
        spelt(*each, skill=skill).with_columns(pl.col("learner") + arm + skill, arm=pl.lit(arm))
        for (arm, skill), each in parts.items()
    )
    old, new = audit(log, by="arm", fit=False).by.groups.values()
    assert new.figures["answers"].value - old.figures["answers"].value > 1.5
    assert new.differences["answers"].value == pytest.approx(0, abs=1e-9)
    assert not new.differs_in


def test_equal_groups_seldom_differ():
    logs = (split(cohort(120, seed=seed, hints=0.3).log, 70) for seed in range(30))
    verdicts = [audit(log.drop("assistance"), by="arm", fit=False).verdict[0] for log in logs]
    assert sum("no group clearly differs" in verdict for verdict in verdicts) >= 26


def test_a_claim_that_is_worth_less_in_one_group_is_found():
    group = cohort(300)
    test = group.test.with_columns(pl.col("score") * pl.when(NUMBER < 180).then(1).otherwise(0.7))
    study = validity(split(group.log, 180, "north", "south"), test, by="arm")
    south = study.by.groups["south"]
    assert (
        south.differences["mastered_score"].low
        < -0.3 * 0.87
        < south.differences["mastered_score"].high
    )
    assert "lower with a claim" in study.verdict[-1]


def test_a_small_group_is_not_even_named():
    group = cohort(49)
    log = split(group.log, 40, "large", "tiny-school")
    for result in audit(log, by="arm"), validity(log, group.test, by="arm"):
        assert (list(result.by.groups), result.by.hidden_groups) == (["large"], 1)
        assert "tiny-school" not in result.to_json() + result.to_html()


@pytest.mark.parametrize("stray", ["tiny-school", None])
def test_one_learner_cannot_be_found_by_subtraction(stray):
    log = split(spelt(*["111"] * 40, "0" * 10 + "11111"), 40, "large", stray)
    result, plain = audit(log, by="arm", fit=False), audit(log, fit=False)
    assert result.badges == plain.badges
    assert result.by.withheld_learners == 9 and "subtracting" in result.notes[-1]

    scores = np.random.default_rng(0).random(41)
    test = pl.DataFrame({"learner": log["learner"].unique(maintain_order=True), "score": scores})
    study = validity(log, test, by="arm", fit=False)
    shown = study.by.groups["large"].figures["mastered_score"].value
    assert study.overall.mastered.score.value == pytest.approx(scores.mean())
    assert 41 * scores.mean() - 40 * shown != pytest.approx(scores[-1], abs=0.01)


def test_the_one_claim_in_a_group_that_is_shown_is_hidden_too():
    log = split(spelt(*["111"] * 40, *["000"] * 19, "0011111"), 40)
    by = audit(log, by="arm", fit=False).by
    assert by.groups["new"].figures["answers"] is None
    assert (by.hidden_groups, by.withheld_learners) == (0, 9)


def test_a_stray_learner_does_not_spoil_a_comparison():
    log = split(spelt(*["00111"] * 32, *["111"] * 31), 32)
    log = log.with_columns(arm=pl.when(NUMBER < 62).then("arm").otherwise(pl.lit("stray")))
    assert audit(log, by="arm", fit=False).by.groups["new"].differs_in == ("answers",)


def test_groups_too_small_to_compare_leave_the_verdict_first():
    log = split(cohort(40, hints=0.3).log, 20)
    result, plain = audit(log, by="arm", fit=False), audit(log, fit=False)
    assert (result.verdict[:-1], result.advice) == (plain.verdict, plain.advice)
    assert result.verdict[-1].startswith("Nothing can be compared")


def test_too_many_groups_are_refused():
    log = spelt(*["1"] * 1010).with_columns(room=NUMBER // 10)
    with pytest.raises(DataError, match="101 groups"):
        audit(log, by="room")


@pytest.mark.parametrize(
    ("by", "names"), [("selector", {"guided", "random"}), ("device", {"pad", "pc"})]
)
def test_a_tutors_log_splits_by_selector_or_meta(by, names):
    course = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
    first = gk.Tutor(course)
    for tutor, device in (
        (first, "pad"),
        (gk.Tutor(course, selector="random", store=first.store), "pc"),
    ):
        for number in range(10):
            learner = f"{device}-{number}"
            task = tutor.next(learner)
            tutor.record(
                learner, task=task.id, correct=True, assistance="none", meta={"device": device}
            )
    assert set(audit(first, by=by).by.groups) == names


def test_each_profile_is_replayed_under_its_own_rule():
    tutor = gk.Tutor(
        gk.parse_course("""
course: {id: c}
policy: {mastery: {threshold: 0.7}}
concepts: [{id: a}, {id: b}]
profiles: {strict: {mastery: {threshold: 0.99}, bkt: {pT: 0.05}}}
""")
    )
    answers = {}
    for number in range(60):
        learner, profile = f"u{number}", "strict" if number % 2 else None
        tutor.set_profile(learner, profile)
        count = 0
        while (task := tutor.next(learner)).kind != "done":
            tutor.record(learner, task=task.id, correct=True, assistance="none")
            count += 1
        answers[profile or "default"] = count / 2
    assert answers["strict"] > answers["default"]
    for fit in False, True:
        groups = audit(tutor, by="profile", fit=fit).by.groups
        assert {name: each.figures["answers"].value for name, each in groups.items()} == answers
        assert [each.figures["mastered_share"].value for each in groups.values()] == [1, 1]
        assert groups["strict"].differs_in == ("answers",)
