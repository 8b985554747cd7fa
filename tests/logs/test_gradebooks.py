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
