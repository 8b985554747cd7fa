"""`inspect`, on logs with planted faults and on sound ones."""

import numpy as np
import polars as pl
import pytest

from graspkit.analysis import inspect
from tests.reports.planted import (
    miskeyed,
    problem_alarms,
    real_miskeys,
    school,
)
from tests.support import needs_data

WORLDS = [
    {"world": w, "leaving": leaving} for w in ("graded", "all-or-none") for leaving in (False, True)
]


def flags(findings, key):
    return {getattr(each, key): each.flags for each in findings}


def answered_by_chance(log, problem, chance):
    drawn = pl.Series(np.random.default_rng(problem).random(len(log)) < chance)
    return log.with_columns(correct=pl.when(problem=problem).then(drawn).otherwise("correct"))


def test_each_kind_of_faulty_problem_gets_its_flag_and_the_worst_comes_first():
    log = miskeyed(school(900), [20], options=4)
    for problem, chance in (3, 0.5), (9, 0.995), (40, 0.0):
        log = answered_by_chance(log, problem, chance)
    strong = pl.col("correct").mean().over("learner") > 0.8
    log = log.with_columns(
        correct=pl.col("correct")
        & ((pl.col("problem") != 50) | strong & (pl.int_range(pl.len()) % 3 == 0))
    )
    result = inspect(log)
    found = {problem: each[0] for problem, each in flags(result.problems, "problem").items()}
    assert found == {
        "20": "miskeyed",
        "40": "miskeyed",
        "50": "too-hard",
        "3": "undiscriminating",
        "9": "too-easy",
    }
    assert [each.flags[0] for each in result.problems[:3]] == ["miskeyed", "miskeyed", "too-hard"]
    wrong_key = next(each for each in result.problems if each.problem == "20")
    own = log.filter(problem=20)
    assert (wrong_key.answers, wrong_key.accuracy) == pytest.approx(
        (len(own), own["correct"].mean())
    )
    assert wrong_key.stronger_accuracy < wrong_key.weaker_accuracy


def test_a_problem_that_most_get_right_is_not_said_to_have_a_wrong_key():
    log = school(900)
    lucky = pl.Series(np.random.default_rng(0).random(len(log)) < 0.45)
    reversed_outcome = pl.when(problem=20).then(~pl.col("correct") | lucky).otherwise("correct")
    (found,) = inspect(log.with_columns(correct=reversed_outcome)).problems
    assert 0.6 < found.accuracy < 0.8 and found.stronger_accuracy < found.weaker_accuracy
    assert found.flags == ("undiscriminating",)


def test_one_step_of_a_problem_is_flagged_alone():
    log = miskeyed(school(300), [8]).with_columns(
        step=pl.col("problem") % 2, problem=pl.col("problem") // 2, time=pl.int_range(pl.len())
    )
    (found,) = (
        each
        for each in inspect(
            log.unique(["learner", "problem", "step"], maintain_order=True)
        ).problems
        if "miskeyed" in each.flags
    )
    assert (found.problem, found.step) == ("4", "0")


@pytest.mark.parametrize("world", WORLDS, ids=str)
def test_under_one_percent_of_sound_problems_are_flagged(world):
    assert problem_alarms(200, 6, **world)[0] < 0.01


@needs_data
@pytest.mark.parametrize("options", [2, 4])
def test_most_miskeys_planted_in_a_real_log_are_found(options):
    assert real_miskeys("logs/forget-se.csv", options, 8, pass_score=1)[0] >= 0.8


@pytest.mark.parametrize("world", WORLDS, ids=str)
def test_only_flat_skills_are_called_flat_though_the_strong_leave_early(world):
    result = inspect(school(500, slopes={0: 0}, **world))
    assert [each.concept for each in result.concepts if {"flat", "rising"} & {*each.flags}] == [
        "s0"
    ]


def test_a_rising_curve_is_drawn_from_the_log():
    log = school(300, slopes={2: -0.6})
    found = next(each for each in inspect(log).concepts if each.concept == "s2")
    nth = pl.int_range(pl.len()).over("learner").alias("nth")
    right = log.filter(skill="s2").group_by(nth, maintain_order=True).agg(pl.col("correct").mean())
    assert found.flags[0] == "rising"
    assert [step.missed for step in found.curve] == pytest.approx((1 - right["correct"]).to_list())
    assert [step.fitted for step in found.curve] == pytest.approx(
        (1 - right["correct"]).to_list(), abs=0.07
    )


def test_skills_that_all_know_or_many_cannot_master():
    rng = np.random.default_rng(0)
    rows = [
        (learner, skill, rng.random() < chance + 0.02 * nth)
        for learner in range(100)
        for skill, chance in (("known", 0.97), ("wall", 0.02), ("fine", 0.6))
        for nth in range(12)
    ]
    result = inspect(pl.DataFrame(rows, ["learner", "skill", "correct"], orient="row"))
    assert flags(result.concepts, "concept") == {
        "wall": ("wheel-spinning",),
        "known": ("already-known",),
    }


def test_the_findings_do_not_depend_on_a_courses_prerequisites(tmp_path):
    log, course = school(300, 3, slopes={0: 0}), tmp_path / "course.yaml"
    course.write_text(
        "course: {id: c}\nconcepts: [{id: s0}, {id: s1, prerequisites: [s0]}, {id: s2}]"
    )
    result = inspect(log, course=course)
    assert result.findings == inspect(log).findings
    assert "prerequisite" not in result.to_html()


def test_a_small_log_flags_nothing_and_says_why():
    result = inspect(miskeyed(school(20, slopes={0: 0}), [8]))
    assert not result.findings
    assert result.verdict[0].startswith("Too little data")
    assert result.coverage["problems"].too_little_data == 72
