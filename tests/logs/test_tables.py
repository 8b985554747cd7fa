"""Plain tables, ASSISTments, DataShop and the KDD Cup: from rows to opportunities."""

import json
import random

import polars as pl
import pytest

from graspkit.analysis import read_log
from tests.logs.helpers import CLEAN, CLEAN_ROWS, column, dropped, refusal, rows

OUTCOME = ("correct", "assistance")


def test_a_log_without_help_columns_is_unknown(saved):
    log = read_log(saved(CLEAN))
    assert (column(log, "assistance"), log.has_assistance) == (["unknown"] * 3, False)
    assert json.loads(log.to_json())["opportunities"] == 3


def test_any_columns_can_be_mapped(saved):
    path = saved("Mark book\nWho,Topic,OK,skill\nada,add,1,z\nada,sub,0,z\nbo,add,0,z\n")
    log = read_log(path, columns={"learner": "who", "concept": "Topic", "correct": "OK"})
    assert rows(log) == CLEAN_ROWS
    assert "Did you mean 'Topic'?" in refusal(path, columns={"learner": "Who", "concept": "Topik"})


def test_a_concept_map_gives_problems_their_concepts(saved):
    path = saved("learner,item,correct\na,q1,1\na,q2,0\na,q3,0\n")
    table = saved("problem,concept\nq1,x\nq1,y\nq2,y\n", "map.csv")
    for concept_map in (table, {"q1": ["x", "y"], "q2": "y"}):
        log = read_log(path, concept_map=concept_map)
        assert (column(log, "concepts"), dropped(log)) == ([["x", "y"], ["y"]], {"no concept": 1})


def test_dropped_rows_are_reported_with_their_lines(saved):
    log = read_log(saved(CLEAN + "\n,add,1\ncy,,1\ncy,add,\ncy,add,NA\n"))
    assert [str(each) for each in log.dropped] == [
        "1 row: no learner (line 6)",
        "1 row: no concept (line 7)",
        "2 rows: no outcome (line 8, line 9)",
    ]


def test_the_highest_level_that_any_column_shows(saved):
    lines = ["1,0,1,", "1,0,3,", "0,2,3,", "1,1,1,Answer", "1,,,", "1,,,none", ",,,system"]
    header = "learner,skill,correct,hints,attempts,assistance\n"
    log = read_log(saved(header + "".join(f"a,k,{line}\n" for line in lines)))
    assert column(log, "assistance") == ["none", "retry", "hint", "answer", "unknown", "none"]
    assert dropped(log) == {"a skipped step": 1}
    assert "is none of" in refusal(saved(header + "a,k,1,0,1,lots\n"))
    assert "is not a count" in refusal(saved(header + "a,k,1,-2,1,\n"))


@pytest.mark.parametrize(("name", "values"), [("attempt", "1231"), ("opportunity", "xxxy")])
def test_wrong_wrong_right_is_one_opportunity(name, values):
    frame = pl.DataFrame(
        {"learner": "a", "skill": "k", "correct": [0, 0, 1, 1], name: list(values)}
    )
    log = read_log(frame)
    assert rows(log, *OUTCOME) == [(True, "retry"), (True, "unknown")]
    assert log.opportunity_of_row().to_list() == [0, 0, 0, 1]


def test_an_attempt_column_that_counts_something_else():
    frame = pl.DataFrame({"learner": "a", "skill": "k", "correct": [1, 1, 1], "attempt": [1, 2, 3]})
    assert column(read_log(frame), "assistance") == ["unknown"] * 3
    frame = frame.with_columns(attempt=pl.Series([1, 3, 1]))
    assert "--column attempts=attempt" in refusal(frame)
    log = read_log(frame, columns={"attempts": "attempt"})
    assert column(log, "assistance") == ["none", "retry", "none"]


def test_an_answer_with_a_row_for_each_concept_is_one_opportunity():
    frame = pl.DataFrame({"learner": "a", "item": list("ppqq"), "skill": list("xyxz")})
    log = read_log(frame.with_columns(correct=pl.Series([1, 1, 0, 0])))
    assert rows(log, "concepts", "correct") == [(["x", "y"], True), (["x", "z"], False)]
    assert log.opportunity_of_row().to_list() == [0, 0, 1, 1]
    # Where such rows differ as chance would have it, they are the steps of a problem.
    assert len(read_log(frame.with_columns(correct=pl.Series([1, 1, 0, 1])))) == 4


def rows_per_concept(same_outcome):
    """600 coin flips on three concepts each. Problems come twice running, and a few times tie."""
    draw, answers, second = random.Random(0), [], 1_700_000_000
    for number in range(600):
        problem, correct = draw.randrange(8), draw.random() < 0.5
        second += 20 * (number % 200 != 7)
        answers += [
            {
                "user": number // 30,
                "skill": problem + 10 * part,
                "correct": correct if same_outcome else draw.random() < 0.5,
                "problem": problem,
                "timestamp": second,
                "ts": number % 30,
                "order_id": number % 30,
                "log_id": number,
                "opportunity": number,
            }
            for part in range(3)
        ]
    return pl.DataFrame(answers)


@pytest.mark.slow
@pytest.mark.parametrize(
    "marks",
    ["problem", "timestamp", "problem timestamp", "ts", "order_id", "log_id", "opportunity"],
)
def test_rows_per_concept_are_united_by_whatever_they_share(marks):
    columns = ["user", "skill", "correct", *marks.split()]
    frame, options = rows_per_concept(same_outcome=True)[columns], {}
    if marks == "timestamp":  # some separate answers share a second, so it is no exact key
        assert "--column opportunity=" in refusal(frame)
        options = {"columns": {"opportunity": "timestamp"}}
    log = read_log(frame, **options)
    of_answer = log.opportunity_of_row().reshape((600, 3)).arr.n_unique()
    assert of_answer.max() == 1
    assert len(log) >= 597  # two answers in one second may be taken for one
    assert len(read_log(rows_per_concept(same_outcome=False)[columns])) == 1800


def test_rows_per_concept_need_not_stand_together():
    frame = rows_per_concept(same_outcome=True)["user", "skill", "correct", "problem", "timestamp"]
    assert len(read_log(frame.sort("skill"))) == 600


def test_a_day_of_right_answers_is_not_one_answer():
    frame = pl.DataFrame({"user": "a", "skill": range(60), "correct": 1})
    days = pl.Series("date", ["2026-03-02", "2026-03-03"] * 30)
    assert len(read_log(frame.with_columns(days))) == 60


def test_attempts_that_run_up_are_tries():
    frame = pl.DataFrame({"user": "a", "skill": "k", "item": list("pppq"), "correct": [0, 0, 1, 1]})
    running = frame.with_columns(attempts=pl.Series([1, 2, 3, 1]))
    assert rows(read_log(running), *OUTCOME) == [(True, "retry"), (True, "none")]
    assert len(read_log(running, columns={"attempts": "attempts"})) == 4
    assert len(read_log(frame.with_columns(attempts=pl.Series([1, 2, 2, 1])))) == 4


def test_files_joined_end_to_end(saved):
    log = read_log(saved(f"{CLEAN}\ufeff{CLEAN},add,1\n"))
    assert (log.learners, len(log), len(log.table())) == (("ada", "bo"), 6, 7)
    assert str(log.dropped[0]) == "1 row: no learner (line 9)"


@pytest.mark.parametrize("skills", [["a;b", "a", "b"], ["a|b", "b|c", "a|c"], ["a, b", "a", "b"]])
def test_concepts_joined_by_an_unnamed_mark_are_refused(skills):
    frame = pl.DataFrame({"user": "a", "skill": skills, "correct": 1})
    assert "--concept-separator" in refusal(frame)
    assert read_log(frame, concept_separator="~~").concepts == tuple(sorted(skills))


def test_a_name_may_hold_a_comma():
    skills = ["Area", "Area, circle", "Area, square", "Edge, circle", "Edge, square"]
    frame = pl.DataFrame({"user": "a", "skill": skills, "correct": 1})
    assert read_log(frame).concepts == tuple(skills)


def test_null_among_numbered_learners_is_nobody(saved):
    log = read_log(saved("user,skill,correct_first_attempt\n1.0,k,1\nNULL,k,1\nnan,k,0\n"))
    assert (log.learners, dropped(log)) == (("1",), {"no learner": 2})


@pytest.mark.parametrize(
    "time", ["2026-03-02 09:00:00:000", "Mon Mar 02 2026 10:00:00 GMT+0100 (Central European Time)"]
)
def test_times_as_java_and_javascript_write_them(time):
    log = read_log([{"user": "a", "skill": "k", "correct": 1, "completed_at": time}])
    assert column(log, "at")[0].isoformat() == "2026-03-02T09:00:00+00:00"


def test_an_order_id_that_learners_share_only_counts():
    frame = pl.DataFrame({"order_id": 1, "user_id": list("aabb"), "skill_name": list("xyxy")})
    assert len(read_log(frame.with_columns(correct=1))) == 4


def test_shuffled_timed_rows_give_the_same_log():
    draw = random.Random(0)
    answers = [
        {"user": draw.choice("abc"), "kc": draw.choice("xyz"), "correct": n % 3 > 0, "ts": n}
        for n in range(200)
    ]
    assert read_log(answers).frame.equals(read_log(draw.sample(answers, 200)).frame)


def test_sittings_and_subsets():
    frame = pl.DataFrame(
        {"learner": list("aaaaab"), "problem": list("ppppqq"), "step": list("121211")}
    )
    log = read_log(frame.with_columns(skill=pl.lit("k"), correct=1))
    assert column(log, "sitting") == [1, 1, 2, 2, 3, 4]
    assert log.subset(["b", "nobody"]).opportunity_of_row().to_list() == [None] * 5 + [0]


ASSISTMENTS = """\
order_id,user_id,problem_id,correct,attempt_count,skill_id,skill_name,hint_count,bottom_hint
100,7,p4,0,1,1.0,Area,0,
9,7,p1,0,2,1.0,Area,0,
10,7,p2,0,1,1.0,Area,3,1.0
11,7,p3,0,1,NA,,0,
12,7,p3,0,0,5.0,,1,0.0
10,7,p2,0,1,2.0,Angles,3,1.0
9,7,p1,0,2,1.0,Area,0,
101,7,p5,1,1,1_2,Area,0,
"""


def test_assistments(saved):
    log = read_log(saved(ASSISTMENTS))
    assert log.format == "assistments"
    assert rows(log, "concepts", *OUTCOME) == [
        (["Area"], True, "retry"),
        (["Angles", "Area"], True, "answer"),
        (["5"], True, "hint"),
        (["Area"], False, "none"),
        (["Angles", "Area"], True, "none"),
    ]
    assert dropped(log) == {"no concept": 1, "repeats an earlier row": 1}
    assert log.opportunity_of_row().to_list() == [3, 0, 1, None, 2, 1, 0, 4]


def test_assistments_without_an_order_id(saved):
    header = "user_id,problem_id,skill_id,correct,attempt_count,hint_count,bottom_hint\n"
    log = read_log(saved(header + "7,p,1,1,1,0,\n7,p,2,1,1,0,\n"))
    assert (log.format, column(log, "concepts")) == ("assistments", [["1", "2"]])


def tabs(*lines):
    return "".join(line.replace("|", "\t") + "\n" for line in lines)


STEPS = tabs(
    "Sample|Anon Student Id|Problem Name|Problem View|Step Name|First Transaction Time|"
    "First Attempt|Incorrects|Hints|Corrects|KC (Fine)|KC (Single-KC)|KC (Coarse)",
    "all|s|p|1|b|2007-05-18 10:00:02|incorrect|1|0|1|y|one|c",
    "all|s|p|1|a|2007-05-18 10:00:01|correct|2|1|2|x~~y|one|c",
    "all|s|p|1|c|2007-05-18 10:00:03|hint|0|2|0|x|one|c",
    "all|s|p|2|a|2007-05-18 10:00:04|incorrect|1|0|0|x|one|c",
    "all|s|p|2|b|2007-05-18 10:00:05|study|0|0|0|x|one|c",
    "some|s|p|1|b|2007-05-18 10:00:02|incorrect|1|0|1|y|one|c",
)


def test_datashop_steps(saved):
    path = saved(STEPS)
    assert '--column "concept=KC (Fine)"' in refusal(path)
    log = read_log(path, columns={"concept": "Fine"})
    assert rows(log, "concepts", *OUTCOME, "hints") == [
        (["x", "y"], True, "none", 0),
        (["y"], True, "retry", 0),
        (["x"], False, "hint", 2),
        (["x"], False, "none", 0),
    ]
    assert dropped(log) == {"no outcome": 1, "repeats an earlier row": 1}
    assert len(set(column(log, "sitting"))) == 2
    assert read_log(saved(STEPS.replace("Coarse", "Default"))).concepts == ("c",)


def test_datashop_transactions(saved):
    path = saved(
        tabs(
            "Anon Student Id|Time|Time Zone|Problem Name|Problem View|Step Name|Attempt At Step|"
            "Outcome|KC (Default)|KC Category (Default)|KC (Default)",
            "s|2007-01-18 10:00:01|US/Eastern|p||a|1|HINT|||",
            "s|2007-01-18 10:00:02|US/Eastern|p||b|1|CORRECT|y|cat|",
            "s|2007-01-18 10:00:03|US/Eastern|p||a|2|CORRECT|x|cat|y",
            "s|2007-01-18 10:00:04|US/Eastern|p||b|2|INCORRECT|y|cat|",
            "s|2007-01-18 10:00:05|US/Eastern|p|||||||",
            "s|2007-01-18 10:00:06|US/Eastern|p||a|1|INCORRECT|x|cat|y",
        )
    )
    log = read_log(path)
    assert rows(log, "step", "concepts", *OUTCOME, "hints") == [
        ("a", ["x", "y"], True, "hint", 1),
        ("b", ["y"], True, "none", 0),
        ("a", ["x", "y"], False, "none", 0),
    ]
    assert dropped(log) == {"no outcome": 1, "a try after a right one": 1}
    assert column(log, "at")[0].hour == 15


@pytest.mark.parametrize("ending", [".1", "_duplicated_0"])
def test_datashop_skill_columns_that_a_frame_renamed(ending):
    answer = {"Anon Student Id": "s", "Outcome": "CORRECT", "KC (A)": "x", f"KC (A){ending}": "y"}
    assert column(read_log(pl.DataFrame([answer])), "concepts") == [["x", "y"]]


def test_kdd_cup_without_tallies_is_unknown(saved):
    header = "Row|Anon Student Id|Correct First Attempt|KC(Default)"
    log = read_log(saved(tabs(header, "2|s|0|[SkillRule: a; {b, c}]", "1|s|1|x", "3|s|1|")))
    assert log.format == "kdd-cup"
    assert rows(log, "concepts", *OUTCOME) == [
        (["x"], True, "unknown"),
        (["[SkillRule: a; {b, c}]"], False, "unknown"),
    ]
    assert "no outcome" in refusal(saved(tabs(header, "1|s||x")))


def test_another_column_follows_the_opportunities(saved):
    log = read_log(saved("user,skill,correct,Phase\nb,k,1,test\na,,1,x\na,k,0,practice\na,k,1,\n"))
    assert log.column("phase").to_list() == ["practice", None, "test"]
    assert log.subset("b").column("phase").to_list() == ["test"]


def test_assistments_scaffolds_open_responses_and_late_attempts(saved):
    header = "order_id,user_id,skill_id,correct,attempt_count,hint_count,original,answer_type\n"
    lines = ["1,1,0,0,algebra", "1,1,0,1,open_response", "1,2,0,1,algebra"]
    log = read_log(saved(header + "".join(f"{n},7,1,{line}\n" for n, line in enumerate(lines))))
    assert rows(log, *OUTCOME) == [(True, "example"), (True, "none")]
    assert dropped(log) == {"an open response, which is always marked right": 1}


def test_datashop_tries_in_one_second_follow_their_numbers(saved):
    def read(*tries):
        header = "Anon Student Id|Time|Step Name|Attempt At Step|Outcome|KC (Default)"
        lines = [f"s|2007-01-18 10:00:0{second}|a|{rest}|x" for second, rest in tries]
        return rows(read_log(saved(tabs(header, *lines))), *OUTCOME)

    assert read((1, "2|CORRECT"), (1, "1|HINT")) == [(True, "hint")]
    two_views = read((1, "1|HINT"), (2, "2|CORRECT"), (2, "1|CORRECT"))
    assert two_views == [(True, "hint"), (True, "none")]


@pytest.mark.parametrize(("counts", "seconds"), [([40, 10], [10, 40]), ([1, 0], [None, None])])
def test_a_count_of_seconds_gives_gaps_but_no_dates(counts, seconds):
    log = read_log(pl.DataFrame({"user": "a", "skill": "k", "correct": 1, "timestamp": counts}))
    assert (log.seconds.to_list(), column(log, "at")) == (seconds, [None, None])
