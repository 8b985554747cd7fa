"""`fit_learners`, on logs whose truth is known and on real ones."""

import json

import polars as pl
import pytest

import graspkit as gk
from graspkit.analysis import fit_learners, read_log
from graspkit.cli import main
from graspkit.simulation import simulate
from tests.simulation.pools import course_of
from tests.simulation.worlds import switching_log
from tests.support import DATA, needs_data

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def log():
    return switching_log()


@pytest.fixture(scope="module")
def learners(log):
    return fit_learners(log)


def figures(frame):
    """Accuracy at four opportunities, the gap after a right answer, and the learners' spread."""
    pair = "learner", "concepts"
    rows = frame.explode("concepts").with_columns(
        right=pl.col("correct") & pl.col("assistance").is_in(["none", "unknown"])
    )
    rows = rows.with_columns(
        number=pl.int_range(1, pl.len() + 1).over(pair), before=pl.col("right").shift().over(pair)
    )
    accuracy = [rows.filter(number=number)["right"].mean() for number in (1, 3, 5, 10)]
    gap = rows.filter(before=True)["right"].mean() - rows.filter(before=False)["right"].mean()
    each = rows.group_by("learner").agg(pl.col("right").mean(), pl.len())
    return accuracy, gap, each.filter(pl.col("len") >= 20)["right"].std()


def assert_alike(simulated, real):
    assert simulated[0] == pytest.approx(real[0], abs=0.04)
    assert simulated[1] == pytest.approx(real[1], abs=0.06)
    assert simulated[2] == pytest.approx(real[2], rel=0.2)


@pytest.mark.parametrize("stop", [False, True])
def test_the_truth_is_recovered_even_if_practice_stops_at_mastery(stop):
    learners = fit_learners(switching_log(1200, stop=stop))
    assert learners.ability_sd == pytest.approx(0.6, abs=0.12)
    assert learners.concepts["a"].learn == pytest.approx(0.3, abs=0.06)
    assert learners.concepts["b"].learn == pytest.approx(0.1, abs=0.03)
    assert learners.concepts["b"].guess == pytest.approx(0.2, abs=0.05)
    hardest, easiest = (learners.difficulties[name, None] for name in ("a5", "a0"))
    assert hardest - easiest == pytest.approx(2.0, abs=0.4)
    assert learners.half_life_days is None


def test_forgetting_is_found_where_the_log_shows_it():
    assert fit_learners(switching_log(half_life=4)).half_life_days == pytest.approx(4, rel=0.45)


def test_learners_who_are_alike_are_found_to_be():
    assert fit_learners(switching_log(ability_sd=0)).ability_sd < 0.25


def test_nobody_does_worse_than_a_stated_guess():
    log = switching_log(guess=0.5)
    imitated = fit_learners(log).imitate(log)
    for problem in "b4", "b5":  # the harder one can be guessed
        real, simulated = (
            each.filter(problem=problem)["correct"] for each in (log.frame, imitated)
        )
        assert simulated.mean() == pytest.approx(real.mean(), abs=0.05)


def test_imitation_keeps_the_rows_and_never_reads_their_outcomes(log, learners):
    imitated = learners.imitate(log, seed=3)
    assert imitated.schema == log.frame.schema
    assert imitated.drop("correct").equals(log.frame.drop("correct"))
    flipped = read_log(log.table().with_columns(~pl.col("correct").cast(pl.Boolean)))
    assert learners.imitate(flipped, seed=3).equals(imitated)
    assert not learners.imitate(log, seed=4).equals(imitated)


def test_realism_compares_the_log_with_its_imitation(log, learners):
    realism = learners.realism
    for side, frame in ("real", log.frame), ("simulated", learners.imitate(log)):
        accuracy, gap, spread = figures(frame)
        assert [each[side] for each in realism.accuracy.values()] == pytest.approx(accuracy)
        assert (realism.streak_gap[side], realism.learner_sd[side]) == pytest.approx((gap, spread))
    assert not learners.compare(switching_log(ability_sd=2)).is_close


def test_a_courses_problems_are_as_hard_as_the_log_found_them(learners):
    def success(problem):
        course = course_of({problem: "a"})
        (run,) = simulate(course, population=learners, learners=200, max_steps=1, workers=1).runs
        return run.expected_success

    assert success("a0") > success("a5") + 0.2


def test_a_course_that_shares_no_concept_is_refused(learners):
    with pytest.raises(gk.DataError, match="none of the concepts"):
        simulate(course_of({"p": "z"}), population=learners)


@pytest.mark.parametrize("answers", [[True], [False] * 30, [True] * 30])
def test_a_tiny_log_is_not_called_realistic(answers):
    log = pl.DataFrame({"learner": "ada", "concept": "a", "correct": answers})
    assert not fit_learners(log).realism.is_close


def test_simulate_like_a_log(log, learners, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    log.table().write_csv("log.csv")
    (tmp_path / "course.yaml").write_text("{course: {id: c}, concepts: [{id: a}, {id: new}]}")
    command = ["simulate", "course.yaml", "--like", "log.csv", "--learners", "50"]
    assert main([*command, "--format", "json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["realism"]["accuracy"]["1"] == learners.realism.accuracy["1"].to_dict()
    assert 0.7 < printed["runs"][0]["post_test"] < 0.95
    assert main(command) == 0
    assert "does not tell which order teaches best" in capsys.readouterr().out
    assert main([*command, "--ability-sd", "1"]) == 2
    assert main([*command, "--log", "log.csv"]) == 2


@needs_data
def test_learners_fitted_to_half_of_assistments_are_like_the_other_half():
    log = read_log(DATA / "logs" / "assist09-train.tsv")
    fitted, others = log.subset(log.learners[::2]), log.subset(log.learners[1::2])
    assert_alike(figures(fit_learners(fitted).imitate(others)), figures(others.frame))
