"""Where two readings differ, the log is refused, and every option that the refusal names works."""

import argparse
import ast
import re
import shlex

import polars as pl
import pytest

from graspkit.analysis import read_log
from graspkit.cli.log_options import add_log_options, read
from tests.logs.helpers import column, dropped, refusal, rows

OUTCOME = ("correct", "assistance")
HINT = re.compile(r"""(--[a-z-]+(?: "[^"]*"| '[^']*'| [^ (]+)?) \((\w+)=(.*?) in Python\)""")


def following(path, **options):
    """The log that each hint of a refusal gives, by what is typed. Python's must give the same."""
    parser = argparse.ArgumentParser()
    add_log_options(parser)
    logs = {}
    for typed, name, value in HINT.findall(refusal(path, **options)):
        if "NAME" not in typed:
            logs[typed] = read(parser.parse_args(shlex.split(typed)), str(path))
            assert read_log(path, **{name: ast.literal_eval(value)}).frame.equals(logs[typed].frame)
    return logs


def first_attempts(header):
    """Six learners miss once, take a hint, and get the next problem right."""
    return header + "\n" + "".join(f"u{n},k,p,0,1\nu{n},k,q,1,0\n" for n in range(6))


def test_helped_answers_that_are_never_right_may_be_first_tries(saved):
    logs = following(saved(first_attempts("user,skill,item,correct,hint_count")))
    first, last = logs["--correct-means first-try"], logs["--correct-means last-try"]
    assert rows(first, *OUTCOME)[:2] == [(True, "hint"), (True, "none")]
    assert rows(last, *OUTCOME)[:2] == [(False, "hint"), (True, "none")]
    assert (first.correct_means, last.correct_means) == ("first-try", "last-try")


def test_a_header_or_a_right_helped_answer_settles_which_try(saved):
    log = read_log(saved(first_attempts("user,skill,item,correct_first_attempt,hints")))
    assert (log.correct_means, rows(log, *OUTCOME)[0]) == ("first-try", (True, "hint"))
    log = read_log(saved(first_attempts("user,skill,item,correct,hints") + "v,k,p,1,2\n"))
    assert (log.correct_means, rows(log, *OUTCOME)[0]) == ("last-try", (False, "hint"))


@pytest.mark.parametrize(
    "times", [("1400000300000000", "1400000100000000"), ("3 May 2026 10:00", "1 May 2026 10:00")]
)
def test_an_unused_time_that_would_reorder_rows_is_asked_about(saved, times):
    path = saved("user,skill,correct,Graded On\na,late,1,{}\na,early,0,{}\n".format(*times))
    logs = following(path)
    assert column(logs['--column "time=Graded On"'], "concepts") == [["early"], ["late"]]
    assert column(logs["--column time="], "concepts") == [["late"], ["early"]]


def test_an_unused_time_that_agrees_with_the_file_is_used(saved):
    lines = ["a,k,1,2010-05-06,2026-03-02,31", "a,k,0,2010-05-06,2026-03-03,4"]
    log = read_log(saved("\n".join(["user,skill,correct,born,wann,time_taken", *lines])))
    assert (log.columns["time"], [at.day for at in column(log, "at")]) == ("wann", [2, 3])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "value", "role", "level"),
    [
        ("numberOfTries", 3, "attempts", "retry"),
        ("asked_for_help", "yes", "hints", "hint"),
        ("solution_viewed", 1, "answer_shown", "answer"),
    ],
)
def test_an_unused_column_of_help_is_asked_about(saved, header, value, role, level):
    logs = following(saved(f"user,skill,correct,{header}\na,k,1,{value}\n"))
    assert column(logs[f"--column {role}={header}"], "assistance") == [level]
    assert column(logs[f"--column {role}="], "assistance") == ["unknown"]


def test_columns_that_only_sound_like_help_are_passed_over(saved):
    header = "user,skill,correct,attempt_id,max_attempts,hint_text,solution,help_requests,version"
    assert len(read_log(saved(f"{header}\na,k,1,48213,3,Try ten,42,0,1.2.30\n"))) == 1


def test_junyis_columns(saved):
    header = "user_id,exercise,time_done,correct,count_attempts,hint_used"
    path = saved(f"{header}\n7,e,1500000900000000,true,1,false\n7,e,1500000000000000,false,2,false")
    log = following(path)["--column concept=exercise"]
    assert rows(log, *OUTCOME) == [(False, "retry"), (True, "none")]


def test_numbers_joined_by_underscores_are_asked_about(saved):
    logs = following(saved("user,skill,correct\na,2_7,1\na,7,0\na,2,0\n"))
    assert logs["--concept-separator _"].concepts == ("2", "7")
    assert logs['--concept-separator "~~"'].concepts == ("2", "2_7", "7")
    sections = read_log(saved("user,skill,correct\na,1_1,1\na,1_2,0\na,2_1,0\n"))
    assert sections.concepts == ("1_1", "1_2", "2_1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("user,skills,correct\na,x|y,1\na,x,1\n", 2),
        ("user,skill,score\na,k,7\na,k,10\n", 1),
        ("user,skill,correct,time\na,k,1,9\na,k,0,3\n", 2),
        ("user,skill,correct,Attempt No\na,k,1,1\na,k,1,3\na,k,1,1\n", 3),
        ("user,skill,correct,date\na,k,1,01/02/2026\n", 2),
        ("user,skill,correct,at\na,k,1,2026-03-02T09:00Z\na,k,1,2026-03-02T10:00\n", 2),
        ("user,skill,correct,hints\na,k,1,some\n", 1),
        ("skill,correct\nk,1\n", 1),
        ("user,skill,correct\nzoë,k,1\n".encode("cp1252"), 1),
        ("Anon Student Id,Outcome,KC (Costs $5),KC (B)\ns,CORRECT,x,y\n", 1),
    ],
)
def test_every_hint_can_be_pasted(saved, content, count):
    assert len(following(saved(content))) == count


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("7,2,1\n7,2,0\n", "no header: it starts with '7,2,1'"),
        ("2\n5,6\n0,1\n1\n5\n1\n", "three lines"),
        ('uid,concepts,responses\n1,"3,3,8","1,0,1"\n2,8,1\n', "a row for each answer"),
        ('{"user": "1", "items": ["5", "6"], "results": [0, 1]}', "a row for each answer"),
    ],
)
def test_another_shape_is_told_the_shape_that_is_needed(saved, content, says):
    assert says in refusal(saved(content))


RUNNING = "user,skill,item,correct,hintCount,bottomHint,attemptCount\n" + "".join(
    f"a,k,p,{line}\n" for line in ("0,0,0,1", "0,1,0,2", "0,2,1,3", "1,2,0,4")
)


@pytest.mark.parametrize("other", ["", "b,k,q,0,0,0,1\nb,k,q,1,0,0,3\n", "b,k,q,1,0,0,5\n" * 9])
def test_one_learner_never_changes_how_anothers_counts_are_read(saved, other):
    log = read_log(saved(RUNNING + other))
    assert rows(log.subset("a"), *OUTCOME, "hints") == [(True, "answer", 2)]


def test_a_row_that_comes_twice_counts_once_unless_any_cell_differs():
    answer = {"user": "a", "item": "q", "skill": "k", "correct": 1, "at": 1_700_000_000_123}
    later = answer | {"at": 1_700_000_009_000}
    log = read_log([answer, answer, later])
    assert (len(log), dropped(log)) == (2, {"repeats an earlier row": 1})
    assert log.opportunity_of_row().to_list() == [0, 0, 1]
    assert len(read_log([answer | {"part": 1}, answer | {"part": 2}, later])) == 3
    by_day = pl.DataFrame([answer] * 3).with_columns(
        at=pl.Series(["2026-03-02"] * 2 + ["2026-03-03"])
    )
    assert len(read_log(by_day)) == 3


def test_a_header_with_the_word_first_is_the_first_try(saved):
    path = saved("user,skill,Right first time,hints\na,k,0,1\n")
    log = read_log(path, columns={"correct": "Right first time"})
    assert (log.correct_means, log.frame["correct"].to_list()) == ("first-try", [True])


@pytest.mark.parametrize(("header", "missed"), [("correct_first_attempt", 0), ("retries", 1)])
def test_a_missed_first_try_beside_the_outcome_is_a_retry(saved, header, missed):
    log = read_log(saved(f"user,skill,correct,{header}\na,k,1,{missed}\na,k,1,{1 - missed}\n"))
    assert log.frame["assistance"].to_list() == ["retry", "none"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("user,skill,correct,was_retried\na,k,1,1", "--column retries=was_retried"),
        ("user,skill,correct,logged\na,k,1,1700000300\na,k,0,1700000100", "--column time=logged"),
        ("user,skill,correct\na,4+9,1\na,4,1\na,9,0", '--concept-separator "+"'),
        ("ada,add,1\nbo,add,0", "add a line above it"),
    ],
)
def test_other_spellings_of_a_doubt(saved, text, says):
    assert says in refusal(saved(text))
