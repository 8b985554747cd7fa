"""`validity` with `by`: the arms of an experiment, compared as they were assigned."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

import graspkit as gk
from graspkit.analysis import read_log, to_xapi, validity
from graspkit.cli import main
from graspkit.errors import DataError, InputError
from tests.reports.trials import share_with_an_effect, trial


def compared(log, test, **options):
    return validity(log, test, by="arm", fit=False, **options)


def ends(estimate):
    return estimate.low, estimate.high


def test_an_arm_whose_weak_learners_are_never_mastered_shows_its_whole_loss():
    # A third of the new arm learn nothing. Those who are mastered score alike in both arms.
    rng = np.random.default_rng(0)
    failed = (np.arange(240) >= 120) & (np.arange(240) % 3 == 0)
    scores = np.where(failed, 0.38, 0.8) + rng.uniform(-0.1, 0.1, 240)
    rows = [
        (learner, "control" if learner < 120 else "new", "a", not failed[learner])
        for learner in range(240)
        for _ in range(10 if failed[learner] else 4)
    ]
    log = pl.DataFrame(rows, ["learner", "arm", "skill", "correct"], orient="row")
    study = compared(log, pl.DataFrame({"learner": range(240), "a": scores}))
    (effect,) = study.effects
    welch = stats.ttest_ind(scores[120:], scores[:120], equal_var=False).confidence_interval()
    assert (effect.group, effect.against) == ("new", "control")
    assert effect.score.value == pytest.approx(-0.14, abs=0.015)
    assert ends(effect.score) == pytest.approx(welch, abs=0.001)
    assert effect.answers.value == pytest.approx(2)
    assert study.verdict[0].startswith('Arm "new" scored lower than arm "control"')
    assert "The arms, as assigned" in study.to_html()


def test_those_who_never_practised_or_missed_the_test_count_in_their_arm():
    log, test = trial(0, classes=4)
    number = pl.col("learner")
    test = test.with_columns(score=pl.when((number < 60) | (number % 2 == 0)).then("score"))
    study = compared(log.filter(number % 4 > 0).drop("arm"), test)
    for name, arm in study.experiment.arms.items():
        own = test.filter(arm=name)
        answers = log.filter(number % 4 > 0, arm=name).height
        assert (arm.learners, arm.tested) == (40, own["score"].count())
        assert arm.score.value == pytest.approx(own["score"].mean())
        assert arm.answers.value == pytest.approx(answers / 40)
    assert "from 75% in one arm to 100% in another" in str(study)


def test_a_learner_who_changes_arm_counts_in_the_first():
    log, test = trial(0, classes=4)
    test = test.drop("arm")
    later = log.filter(learner=0).with_columns(arm=pl.lit("new"), skill=pl.lit("b"))
    moved, plain = compared(pl.concat([log, later]), test), compared(log, test)
    assert moved.effects[0].score == plain.effects[0].score
    assert moved.effects[0].answers.value == pytest.approx(
        plain.effects[0].answers.value - later.height / 40
    )


def test_learners_who_are_in_both_arms_are_compared_with_themselves():
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.2, 0.8, (40, 1)) + rng.normal([0, 0.05], 0.04, (40, 2))
    rows = [(n, skill, arm, 1) for n in range(40) for skill, arm in (("a", "old"), ("b", "young"))]
    log = pl.DataFrame(rows, ["learner", "skill", "arm", "correct"], orient="row")
    wide = pl.DataFrame({"learner": range(40), "a": scores[:, 0], "b": scores[:, 1]})
    totals = log.select("learner", "arm", score=pl.Series(scores.ravel()))
    paired = stats.ttest_rel(scores[:, 1], scores[:, 0]).confidence_interval()
    for test in wide, totals:
        assert ends(compared(log, test).effects[0].score) == pytest.approx(paired)


def test_classes_of_one_size_give_the_interval_of_their_means(tmp_path, capsys):
    log, test = trial(1, classes=8, by_class=True)
    log.write_csv(tmp_path / "log.csv")
    test.drop("arm", "class").write_csv(tmp_path / "test.csv")
    files = str(tmp_path / "log.csv"), str(tmp_path / "test.csv")
    main(["validity", *files, "--by", "arm", "--cluster", "class", "--no-fit", "--format", "json"])
    (effect,) = json.loads(capsys.readouterr().out)["effects"]
    means = test.group_by("arm", "class").agg(pl.mean("score"))
    expected = stats.ttest_ind(*(means.filter(arm=arm)["score"] for arm in ("new", "control")))
    low, high = expected.confidence_interval()
    assert (effect["score"]["low"], effect["score"]["high"]) == pytest.approx((low, high))


def test_one_class_in_an_arm_gives_no_interval():
    study = compared(*trial(0, classes=2, by_class=True), cluster="class")
    assert ends(study.effects[0].score) == (None, None)
    assert "at least two tested clusters" in study.verdict[0] and study.to_html()


def test_a_stray_learners_score_cannot_be_found_by_subtraction():
    log, test = trial(0, classes=4)
    test = test.with_columns(arm=pl.when(learner=0).then(pl.lit("stray")).otherwise("arm"))
    study = compared(log, test)
    assert sum(arm.tested for arm in study.experiment.arms.values()) == 70
    assert "stray" not in json.dumps(study.experiment.to_dict())


def test_columns_that_cannot_be_used_are_named():
    log, test = trial(0, classes=2)
    with pytest.raises(DataError, match="no column 'room'"):
        compared(log, test, cluster="room")
    with pytest.raises(InputError, match="needs `by`"):
        validity(log, test, cluster="class")


@pytest.mark.slow
@pytest.mark.parametrize("by_class", [False, True])
def test_identical_arms_seldom_show_an_effect(by_class):
    cluster = "class" if by_class else None
    assert share_with_an_effect(60, cluster, by_class=by_class) <= 0.1


@pytest.mark.slow
def test_an_effect_of_the_size_it_could_show_is_shown_about_four_times_in_five():
    size = compared(*trial(0)).effects[0].detectable
    assert 0.65 <= share_with_an_effect(60, None, effect=size) <= 0.95


def tutor_with_profiles(arms):
    """Every fourth learner never answers, and the others answer twice."""
    course = "course: {id: c}\nconcepts: [{id: a}]\nprofiles: {control: {}, new: {}}"
    tutor = gk.Tutor(gk.parse_course(course))
    for number in range(40):
        learner = f"u{number}"
        if arm := arms[number // 20]:
            tutor.set_profile(learner, arm)
        for _ in range(2 if number % 4 else 0):
            tutor.record(learner, concept="a", correct=True, assistance="none")
    return tutor


@pytest.mark.parametrize("control", ["control", None])
def test_profiles_are_arms_and_a_learner_who_never_answered_counts(control):
    tutor = tutor_with_profiles([control, "new"])
    if control:  # after the trial, everyone gets the new profile
        for number in range(20):
            tutor.set_profile(f"u{number}", "new")
    scores = [(f"u{n}", (0.8 if n % 4 else 0.2) + 0.1 * (n >= 20)) for n in range(40)]
    study = validity(tutor, pl.DataFrame(scores, ["learner", "a"], orient="row"), by="profile")
    arms = study.experiment.arms
    assert list(arms) == [control or "default", "new"]
    assert [(arm.learners, arm.answers.value) for arm in arms.values()] == [(20, 1.5)] * 2
    assert [arm.score.value for arm in arms.values()] == pytest.approx([0.65, 0.75])


def test_a_profile_is_read_from_a_tutor_an_export_and_xapi(tmp_path):
    tutor = tutor_with_profiles([None, "new"])
    events, path = list(tutor.store.scan()), tmp_path / "events.jsonl"
    path.write_text("\n".join(event.to_json() for event in events))
    for source in tutor, path, to_xapi(events, home_page="https://example.org"):
        log = read_log(source)
        assert dict(log.frame["profile"].value_counts().rows()) == {None: 30, "new": 30}
        assert log.column("profile").to_list() == log.frame["profile"].to_list()
    assert read_log(path).assigned_profiles.height == 20


def test_unequal_classes_have_bell_and_mccaffreys_degrees_of_freedom():
    log, test = trial(2, classes=8, by_class=True, sizes=[90, 12, 10, 30, 15, 8, 20, 25])
    # The general form, with a regression's matrices: each row is how one class's removal moves the
    # coefficient, as a linear function of the scores.
    design = np.c_[np.ones(test.height), test["arm"] == "new"]
    room, rows = test["class"].to_numpy(), []
    for left_out in range(8):
        without = np.linalg.pinv(design * (room != left_out)[:, None])
        rows.append((without - np.linalg.pinv(design))[1] * np.sqrt(3 / 4))
    moves = np.array(rows)
    eigenvalues = np.linalg.eigvalsh(moves @ moves.T)
    freedom = eigenvalues.sum() ** 2 / np.square(eigenvalues).sum()
    reach = stats.t.ppf(0.975, freedom) * np.linalg.norm(moves @ test["score"].to_numpy())
    score = compared(log, test, cluster="class").effects[0].score
    assert freedom < 4  # classes of one size would give 6
    assert ends(score) == pytest.approx((score.value - reach, score.value + reach))


def test_a_group_of_one_class_has_no_interval_among_the_figures_about_claims():
    study = compared(*trial(0, classes=2, by_class=True, sizes=40), cluster="class")
    for group in study.by.groups.values():
        assert ends(group.figures["mastered_share"]) == (None, None)
        assert not group.differs_in
