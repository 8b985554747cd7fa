"""A row for each learner and a column for each item."""

import pytest

from graspkit.analysis import read_log
from tests.logs.helpers import column, dropped, refusal, rows

BOOK = "Student,Class,Q2,Q1,Total Score\nada,7b,1,0,1\nbo,7c,absent,right,1\n"
MARKS = [("ada", ["Q2"], True), ("ada", ["Q1"], False), ("bo", ["Q1"], True)]


def test_each_mark_is_an_answer_in_the_order_of_the_columns(saved):
    log = read_log(saved(BOOK))
    assert (log.format, rows(log)) == ("gradebook", MARKS)
    assert str(log.dropped[0]) == "1 row: no outcome (line 3)"
    assert log.column("class").to_list() == ["7b", "7b", "7c"]
    assert log.opportunity_of_row().to_list() == [0, 1, None, 2]
    assert log.table()["item"].to_list() == ["Q2", "Q1"] * 2


@pytest.mark.parametrize("table", [",add,sub\nQ1,1,1\nQ2,0,1\n", "item,skill\nQ1,add~~sub\nQ2,sub"])
def test_a_map_or_a_q_matrix_gives_the_concepts_and_says_what_is_an_item(saved, table):
    path = saved(",Q1,Q2,age\n1,1,0,12\n2,0,0,13\n")
    assert "line 2: '12' in the column 'age'" in refusal(path)
    log = read_log(path, concept_map=saved(table, "map.csv"))
    assert rows(log.subset("1")) == [("1", ["add", "sub"], True), ("1", ["sub"], False)]
    assert dropped(log) == {"no concept": 2}


def test_marks_are_shares_of_what_they_are_out_of(saved):
    path = saved("name,Ratios (out of 10),Area,Angles\nada,8,3/4,90%\n")
    assert "--pass-score" in refusal(path)
    assert column(read_log(path, pass_score=0.8), "correct") == [True, False, True]


def test_a_learner_on_many_rows_is_a_gradebook_only_if_the_caller_says(saved):
    path = saved("user,Q1,Q2\na,0,0\na,1,0\n")
    assert "--log-format gradebook" in refusal(path)
    assert column(read_log(path, format="gradebook"), "correct") == [False, False, True, False]


def test_ids_totals_and_a_row_of_full_marks_are_no_answers(saved):
    header = "Student,SIS User ID,Quiz 1,Quiz 2,Notes,Current Score\n"
    log = read_log(saved(header + "  Points Possible,,1,1,,\nMark,90,1E+00,0,,50\nTotal,,9,4\n"))
    assert rows(log) == [("Mark", ["Quiz 1"], True), ("Mark", ["Quiz 2"], False)]
    assert dropped(log) == {"a total": 4}


def test_a_last_line_without_a_line_break_counts_in_telling_a_gradebook(saved):
    assert len(read_log(saved("Name,Q1,Q2\nann,1,\nbo,0,1"))) == 3


def test_canvas_gives_full_marks_in_a_row_and_its_totals_are_no_items(saved):
    path = saved(
        "Student,ID,Ratios,Slopes,Survey,Quizzes Current Score,Quizzes Unposted Final Points\n"
        ",,Manual Posting,,,,\n"
        "    Points Possible,,10.00,20.00,0.00,(read only),(read only)\n"
        "a,1,2,3,0,16.7,5\nb,2,10,20,0,100,30\nc,3,8,15,0,76.7,23\n"
    )
    log = read_log(path, pass_score=0.8)
    assert log.concepts == ("Ratios", "Slopes")
    assert column(log, "correct") == [False, False, True, True, True, False]
    assert "Give a share" in refusal(path, pass_score=8)


@pytest.mark.parametrize(
    "text", ["Student,Ratios,Slopes\na,2,8\n", "Student,skill,score\na,x,2\na,y,8\n"]
)
def test_unknown_full_marks_are_asked_for(saved, text):
    path = saved(text)
    assert "--full-marks" in refusal(path, pass_score=0.8)
    assert "above full marks" in refusal(path, pass_score=0.8, full_marks=5)
    for options in {"pass_score": 0.8, "full_marks": 10}, {"pass_score": 8}:
        assert column(read_log(path, **options), "correct") == [False, True]


def test_moodle_gives_full_marks_in_the_header_and_a_row_for_each_attempt(saved):
    log = read_log(
        saved(
            "Surname,Email address,Time taken,Grade/1.00,Q. 1 /0.50,Q. 2 /0.50\n"
            "Ash,a@example.org,2 mins,0.00,0.00,-\n"
            "Ash,a@example.org,3 mins,1.00,0.50,0.50\n"
            "Overall average,,,0.50,0.25,0.50\n"
        )
    )
    assert (log.learners, log.concepts) == (("a@example.org",), ("Q. 1 /0.50", "Q. 2 /0.50"))
    assert column(log, "correct") == [False, True, True]
    assert dropped(log) == {"a total": 2, "no outcome": 1}


def test_canvass_student_analysis_is_refused_by_name(saved):
    header = "name,id,attempt,7: Two and two?,1.0,8: Name a prime,1.0,n correct,n incorrect,score\n"
    assert "Student Analysis" in refusal(saved(header + "a,1,1,four,1.0,nine,0.0,1,1,1.0\n"))


def test_an_essay_that_moodle_has_not_marked_is_blank(saved):
    text = "Username,Q. 1 /1.00,Q. 2 /2.00\na,0.00,2.00\nb,1.00,Requires grading\nMean,0.50,2.00\n"
    log = read_log(saved(text))
    assert log.frame["correct"].to_list() == [False, True, True]
    assert log.dropped[0].examples == ("line 4",)
