"""Post-tests in the shapes that people keep them in."""

import polars as pl
import pytest

from graspkit.analysis import read_log, validity
from graspkit.errors import DataError, InputError
from tests.reports.simulated import TEST_DAY, cohort

GROUP = cohort(40)
LONG = GROUP.test
WIDE = LONG.pivot("skill", index="learner", values="score")
SKILLS = pl.col("^skill-.*$")
TOTALS = LONG.group_by("learner").agg(pl.col("score").mean()).sort("learner")
# Four questions on each skill, of which the first few were right.
ITEMS = LONG.join(pl.DataFrame({"n": range(4)}), how="cross").select(
    "learner",
    "skill",
    item=pl.format("{}/{}", "skill", "n"),
    correct=(pl.col("n") < pl.col("score") * 4).cast(pl.Int8),
)
ITEM_MAP = dict(ITEMS.select("item", "skill").unique().iter_rows())


@pytest.fixture(scope="module")
def study():
    log = read_log(GROUP.log)
    return lambda test, **options: validity(log, test, fit=False, **options)


def gist(found):
    parts = (found.overall, *(found.concepts[name] for name in sorted(found.concepts)))
    return [n for p in parts for n in (p.correlation.value, p.over_prediction.high)]


def renamed(spell):
    return WIDE.rename({f"skill-{n}": spell(n) for n in range(3)})


BY_SKILL = {
    "wide": (WIDE, {}),
    "other headers": (
        LONG.rename({"learner": "Student ID", "skill": "KC", "score": "Post-test"}),
        {},
    ),
    "case and spaces": (renamed(lambda n: f"Skill {n}"), {}),
    "labelled columns": (renamed(lambda n: f"post_skill-{n}_score"), {}),
    "mapped": (
        renamed("Part {}".format),
        {"mapping": {f"Part {n}": f"skill-{n}" for n in range(3)}},
    ),
    "points": (WIDE.with_columns(SKILLS * 4), {"max_score": 4}),
    "points beside full marks": (LONG.with_columns(pl.col("score") * 8, out_of=8), {}),
    "count beside total": (
        LONG.select("learner", "skill", correct=pl.col("score") * 4, total=4),
        {},
    ),
    "up to 100": (WIDE.with_columns(SKILLS * 100), {"max_score": 100}),
    "a row of full marks": (
        pl.concat(
            [
                WIDE.head(1).with_columns(SKILLS * 0 + 8, learner=pl.lit("Points Possible")),
                WIDE.with_columns(SKILLS * 8),
            ]
        ),
        {},
    ),
    "percent signs": (LONG.with_columns(score=pl.format("{}%", pl.col("score") * 100)), {}),
    "percent signs beside full marks": (
        LONG.with_columns(score=pl.format("{}%", pl.col("score") * 100), points_possible=4),
        {},
    ),
    "a percent header beside full marks": (
        LONG.select("learner", "skill", percent=pl.col("score") * 100, out_of=120),
        {},
    ),
    "fractions": (LONG.with_columns(score=pl.format("{} / 8", pl.col("score") * 8)), {}),
    "points earned": (
        LONG.select(name="learner", skill="skill", PointsEarned=pl.col("score") * 4, max_points=4),
        {},
    ),
    "full marks in headers": (
        WIDE.select(
            "learner",
            (pl.col("skill-0") * 4).alias("Skill 0 (out of 4)"),
            (pl.col("skill-1") * 8).alias("skill-1 /8"),
            (pl.col("skill-2") * 20).alias("skill-2 [20 pts]"),
        ),
        {},
    ),
    "items": (ITEMS, {}),
    "items without ids": (ITEMS.drop("item"), {"conflicts": "mean"}),
    "items mapped": (ITEMS.drop("skill"), {"mapping": ITEM_MAP}),
    "items wide": (ITEMS.pivot("item", index="learner", values="correct"), {"mapping": ITEM_MAP}),
    "exact repeats": (pl.concat([LONG, LONG.head(7)]), {}),
    "other columns": (
        WIDE.with_columns(
            teacher=pl.lit("Ms K"), test=pl.lit("May"), total=pl.sum_horizontal(SKILLS)
        ),
        {},
    ),
    "named columns": (
        LONG.rename({"learner": "Who", "skill": "What", "score": "How"}),
        {"columns": {"learner": "Who", "concept": "What", "score": "How"}},
    ),
    "pandas": (WIDE.to_dict(as_series=False), {}),
}


@pytest.mark.parametrize("shape", BY_SKILL)
def test_every_shape_gives_the_same_result(study, shape):
    test, options = BY_SKILL[shape]
    if shape == "pandas":
        test = pytest.importorskip("pandas").DataFrame(test)
    assert gist(study(test, **options)) == pytest.approx(gist(study(LONG)))


@pytest.mark.parametrize(
    "test",
    [
        TOTALS,
        TOTALS.rename({"score": "OverallScore"}),
        TOTALS.select("learner", (pl.col("score") * 100).alias("Exam (%)")),
        TOTALS.with_columns(pretest=0.1, grade=7).rename({"score": "posttest"}),
        TOTALS.with_columns(skill=pl.lit("Total")),
        TOTALS.select("learner", (pl.col("score") * 12).alias("Total (/12)")),
        TOTALS.select("learner", grade=7, total=pl.format("{}%", pl.col("score") * 100)),
        ITEMS.drop("skill"),
    ],
)
def test_an_overall_score_is_set_beside_the_learners_mean_estimate(study, test):
    found, by_skill = study(test), study(LONG).overall
    assert dict(found.concepts) == {}
    assert found.overall.correlation.value == pytest.approx(by_skill.correlation.value)
    assert found.overall.over_prediction.value == pytest.approx(by_skill.over_prediction.value)


def test_a_spreadsheets_export_reads_as_the_clean_file(study, tmp_path):
    dated = WIDE.with_columns(pl.lit("23.03.2026 09:00").alias("Test date"))
    body = dated.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
    path = tmp_path / "test.csv"
    path.write_text(f"Spring test;;;;\r\n;;;;\r\n{body};;;;\r\n", encoding="utf-8-sig", newline="")
    assert study(path).concepts == study(LONG, test_date=TEST_DAY).concepts


def test_points_without_full_marks_give_correlations_but_no_over_prediction(study):
    found = study(WIDE.with_columns(SKILLS * 20))
    assert found.overall.correlation.value == pytest.approx(study(LONG).overall.correlation.value)
    assert (found.scale_known, found.overall.over_prediction) == (False, None)
    assert any("--max-score" in note for note in found.notes)


def test_points_beside_percentages_are_not_taken_for_them(study):
    mixed = WIDE.with_columns(pl.col("skill-0") * 100, pl.col("skill-1") * 4)
    assert not study(mixed).scale_known
    assert not study(WIDE.with_columns(SKILLS * 100)).scale_known


def test_a_limit_in_a_skills_own_name_is_not_full_marks():
    log = pl.DataFrame({"learner": "x", "skill": ["Sums (max 10)"], "correct": 1})
    test = pl.DataFrame({"learner": ["x"], "Sums (max 10)": 12, "Sums (max 20)": 3})
    found = validity(log, test, fit=False)
    assert (found.scale_known, found.matching.unmatched_names) == (False, ("Sums (max 20)",))


def test_an_absence_is_a_blank_and_no_zero(study):
    others = pl.when(pl.col("learner") != "pupil-2").then(pl.col("score").cast(pl.String))
    found = study(LONG.with_columns(score=others.otherwise(pl.lit("Absent"))))
    assert gist(found) == gist(study(LONG.filter(pl.col("learner") != "pupil-2")))
    assert found.matching.blank_scores == 3


@pytest.mark.parametrize("test", [LONG, WIDE.with_columns(teacher=pl.lit("Ms K")), TOTALS])
def test_a_faulty_log_does_not_hide_the_tests_conflicts(test):
    log = GROUP.log.with_columns(pl.col("correct") / 2)
    twice = pl.concat([test, test.head(1).with_columns(pl.col(pl.Float64) * 0 + 0.1)])
    with pytest.raises(DataError, match=r"--pass-score.*\n.*1 learner: 'pupil-0'.*--conflicts"):
        validity(log, twice)
    for settled, options in (test, {}), (twice, {"conflicts": "drop"}):
        with pytest.raises(DataError, match=r"--pass-score[^\n]*$"):
            validity(log, settled, **options)


def test_conflicts_for_most_learners_point_to_a_pre_test(study):
    with pytest.raises(DataError, match="pre-test"):
        study(pl.concat([LONG.with_columns(score=0.1), LONG]))


def test_a_time_zone_holds_for_the_log_and_the_test():
    log = pl.DataFrame({"learner": "x", "skill": "a", "correct": 1, "at": ["2026-03-02 09:00"]})
    test = pl.DataFrame({"learner": "x", "score": 1, "date": ["2026-03-02 15:00"]})
    assert validity(log, test, time_zone="Asia/Tokyo").overall.delay_days.median == 0.25


def test_a_stated_delay_is_used_only_where_dates_give_none(study):
    assert study(LONG).overall.delay_days is None
    assert study(LONG, delay_days=30).validity.delay_days == 30
    assert round(study(LONG, delay_days=30, test_date=TEST_DAY).validity.delay_days) == 21


def test_a_total_on_its_own_scale_is_correlated_too(study):
    found = study(WIDE.with_columns(total=pl.sum_horizontal(SKILLS) * 7))
    assert found.total.correlation.value == pytest.approx(found.overall.correlation.value)
    assert (found.scale_known, found.total.over_prediction) == (True, None)


@pytest.mark.parametrize(
    ("conflicts", "scores"),
    [("drop", []), ("first", [0.2]), ("last", [0.8]), ("mean", [0.5])],
)
def test_conflicts_are_named_and_treated_as_told(study, conflicts, scores):
    others = TOTALS.filter(pl.col("learner") != "pupil-3").with_columns(date=pl.lit("2026-04-01"))
    retaken = {"learner": "pupil-3", "score": [0.8, 0.2], "date": ["2026-04-09", "2026-04-02"]}
    test = pl.concat([others, pl.DataFrame(retaken)])
    with pytest.raises(DataError, match=r"1 learner: 'pupil-3'.*--conflicts"):
        study(test)
    found = study(test, conflicts=conflicts)
    assert found.matching.conflicting == ("pupil-3",)
    assert found.overall.score.value == pytest.approx(pl.Series([*others["score"], *scores]).mean())


def test_everything_left_out_is_reported():
    unpractised = (pl.col("learner") == "pupil-5") & (pl.col("skill") == "skill-0")
    test = WIDE.rename({"skill-2": "essay"}).with_columns(
        pl.col("learner").replace("pupil-1", "PUPIL-1"),
        pl.when(pl.col("learner") != "pupil-2").then("skill-1"),
    )
    found = validity(GROUP.log.filter(~unpractised), pl.concat([test, test.tail(1)]), fit=False)
    assert found.matching.to_dict() == {
        "learners": 39,
        "only_in_test": ["PUPIL-1"],
        "only_in_log": ["pupil-1"],
        "conflicting": [],
        "conflicts": None,
        "concepts": {"skill-0": ["skill-0"], "skill-1": ["skill-1"]},
        "unmatched_names": ["essay"],
        "untested_concepts": ["skill-2"],
        "blank_scores": 1,
        "repeated_scores": 2,
        "unpractised_scores": 1,
        "opportunities_after_test": 0,
    }
    assert sum(note.startswith("Left out") for note in found.notes) == 7
    assert any("leading zeros keep 1 id" in note for note in found.notes)


def test_ids_stay_text_and_question_numbers_are_not_skills():
    skills = ["1", "1.1", "1.10", "007", "a+b", "time"]
    log = pl.DataFrame({"learner": "007", "skill": skills, "correct": 1})
    columns = ["KC1", "KC 1.10", "7", "a b", "time", "Q1", "pre_1.1", "Test 1"]
    test = pl.DataFrame({"learner": ["007", "7"], **dict.fromkeys(columns, 1)})
    matching = validity(log, test, fit=False).matching
    assert dict(matching.concepts) == {"KC1": ("1",), "KC 1.10": ("1.10",), "time": ("time",)}
    assert matching.only_in_test == ("7",)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("who,score\npupil-1,1", {}, "no column for learner"),
        ("learner,score", {}, "no scores"),
        ("learner,score\npupil-1,", {}, "is blank"),
        ("learner,score\nnobody,1", {}, "No learner of .* 'nobody'"),
        ("learner,Q1,Q2\npupil-1,1,0", {}, "names 'Q1', 'Q2'.*--map"),
        ("learner,skill,score\npupil-1,essay,1", {}, "names 'essay'"),
        ("learner,exam,delayed\npupil-1,1,0", {}, "several columns"),
        ("learner,skill-0,skill-0\npupil-1,1,0", {}, "2 columns named"),
        ("learner,score\npupil-1,1\npupil-2,B+", {}, "line 3: 'B\\+'"),
        ("learner,grade,Q1\npupil-1,7,1", {}, "no score that fits"),
        ("learner,score,time\npupil-1,1,35", {}, "line 2.*ignore the column"),
        ("learner,score\npupil-1,-99", {}, "line 2.*below 0"),
        ("learner,score\npupil-1,3/0", {}, "line 2.*is not a score"),
        ("learner,score\npupil-1,3/10/2026", {}, "line 2.*is not a score"),
        ("learner,score\npupil-1,3/10\npupil-2,1", {}, "line 3.*not a fraction"),
        ("learner,score\n,1", {}, "line 2.*no learner"),
        ("learner,score\npupil-1,12", {"max_score": 10}, "line 2.*above full marks"),
        ("learner,score,max\npupil-1,0,0", {}, "line 2.*full marks"),
        ("learner,score\npupil-1,50%\npupil-2,70", {}, "line 3.*no % sign"),
        ("learner,score,date\npupil-1,1,04/05/2026", {}, "line 2.*--date-order"),
        ("learner,A\npupil-1,1", {"mapping": {"A": "skil-0"}}, "Did you mean 'skill-0'"),
        ("learner,A\npupil-1,1", {"mapping": {"skill-0": "A"}}, "which the test lacks"),
        ("learner,score\npupil-1,1\npupil-1,0", {"conflicts": "drop"}, "no score is left"),
    ],
)
def test_a_faulty_test_is_refused_with_its_cause(study, tmp_path, text, options, message):
    path = tmp_path / "test.csv"
    path.write_text(f"{text}\n")
    with pytest.raises(DataError, match=message):
        study(path, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"conflicts": "best"},
        {"max_score": 0},
        {"delay_days": -1},
        {"test_date": "04/05/2026"},
        {"columns": {"pupil": "learner"}},
        {"mapping": ["a"]},
        {"model": 3},
        {"name": 3},
        {"pass_score": 1},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        validity(GROUP.log, LONG, **options)
