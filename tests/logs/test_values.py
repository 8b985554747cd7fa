"""Ids, scores and times: each is read as it was meant, or refused with the option that says."""

from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graspkit.analysis import read_log
from graspkit.errors import DataError
from graspkit.tables.cells import Cells
from graspkit.tables.opening import open_table
from graspkit.tables.table import Spelling
from tests.logs.helpers import column, dropped, refusal, rows


def log_with(**columns):
    count = len(next(iter(columns.values())))
    return pl.DataFrame({"learner": ["a"] * count, "skill": "k", "correct": "1"} | columns)


def test_ids_are_neither_patterns_nor_numbers(saved):
    ids = ["Area (circle)", "a+b", "1.1", "1.10", "007", "7", "NA", "null", "[x]", "a;b", "A+B"]
    log = read_log(saved("learner,skill,correct\n" + "".join(f"{i},{i},1\n" for i in ids)))
    assert log.concepts == log.learners == tuple(sorted(ids))


def test_na_among_numbered_skills_is_no_skill():
    assert dropped(read_log(log_with(skill=["1", "NA", "2"]))) == {"no concept": 1}


def test_the_order_of_a_rows_concepts_does_not_matter():
    assert column(read_log(log_with(skill=["a~~b", "b ~~ a~~b"])), "concepts") == [["a", "b"]] * 2


def test_a_plural_column_needs_its_separator_named():
    frame = log_with(skills=["a;b", "a"]).drop("skill")
    assert "--concept-separator" in refusal(frame)
    assert read_log(frame, concept_separator=";").concepts == ("a", "b")
    assert read_log(frame, concept_separator="~~").concepts == ("a", "a;b")


def test_partial_scores_need_a_pass_score():
    frame = log_with(correct=["1", "0,5", "0.7999999999999999", "0", "90%"])
    assert "row 1: '0,5'" in refusal(frame) and "--pass-score" in refusal(frame)
    assert column(read_log(frame, pass_score=0.8), "correct") == [True, False, True, False, True]


def test_minus_one_is_no_answer_only_beside_zero():
    assert dropped(read_log(log_with(correct=["1", "-1", "0"]))) == {"no outcome": 1}
    assert "--pass-score" in refusal(log_with(correct=["1", "-1"]))


def numbers(*cells, **spelling):
    table = open_table(pl.DataFrame({"x": cells}), spelling=Spelling(**spelling))
    return Cells(table, ["x"]).numbers("x").to_list()


def test_numbers_take_their_decimal_mark_from_their_column():
    assert numbers("1,234", "0,5", "1.000,5", "n/a") == [1.234, 0.5, 1000.5, None]
    assert numbers("1,234", "0.5", "1 000", "−2", "85 %", "１２") == [1234, 0.5, 1000, -2, 0.85, 12]
    assert numbers("1,234", decimal="comma") == [1.234]
    with pytest.raises(DataError, match="--decimal"):
        numbers("1,234", "5")
    with pytest.raises(DataError, match="'inf' in the column 'x' is not a number"):
        numbers("1", "inf")


@pytest.mark.slow
@pytest.mark.parametrize(
    "written",
    [
        "2026-03-22T14:05:00Z",
        "2026-03-22 14:05:00.0",
        "2026-03-22T16:05:00+02:00",
        "2026-03-22T08:35:00.000-0530",
        "2026-03-22 15:05:00+01",
        "2026-03-22 14:05:00 UTC",
        "2026/03/22 14:05",
        "22/03/2026 14:05",
        "3/22/2026 2:05:00 PM",
        "3/22/26 14:05",
        "22.03.2026, 14:05",
        "22 March 2026 14:05",
        "22-Mar-26 14:05",
        "Sun, 22 Mar 2026 14:05:00 GMT",
        "March 22nd, 2026 2:05 p.m.",
        "1774188300",
        "1774188300000",
        "1774188300.000",
        "1774188300000000000",
    ],
)
def test_each_spelling_of_one_moment(written):
    moment = datetime(2026, 3, 22, 14, 5, tzinfo=UTC)
    assert column(read_log(log_with(timestamp=[written] * 2)), "at") == [moment] * 2


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(st.integers(0, 10**15), st.booleans(), st.sampled_from([0, 120, -330])),
        min_size=1,
        max_size=4,
    )
)
def test_iso_times_agree_with_python(drawn):
    moments = [
        datetime(2000, 1, 1, tzinfo=timezone(timedelta(minutes=offset)))
        + timedelta(microseconds=micros - whole * (micros % 10**6))
        for micros, whole, offset in drawn
    ]
    log = read_log(log_with(at=[moment.isoformat() for moment in moments]))
    assert column(log, "at") == sorted(moments)


def test_day_or_month_first_is_shown_by_the_column_or_asked():
    def months(*dates, **options):
        return [at.month for at in column(read_log(log_with(date=dates), **options), "at")]

    assert months("01/02/2026", "13/02/2026") == [2, 2]
    assert months("01/02/2026", "01/13/2026") == [1, 1]
    assert months("01/02/2026", date_order="dmy") == months("01.02.2026") == [2]
    assert "--date-order" in refusal(log_with(date=["01/02/2026", "03/02/2026"]))
    assert "--date-order" in refusal(log_with(date=["13/02/2026", "02/13/2026"]))


@pytest.mark.parametrize(
    "bad", ["2026-02-30", "soon", "26-03-02", "2026-03-02 25:00", "12", "0001-01-01"]
)
def test_an_unreadable_time_names_its_row(bad):
    assert f"row 2: {bad!r}" in refusal(log_with(at=["2026-03-01", "2026-03-02", bad]))


def test_a_time_without_an_offset_among_others_needs_a_zone():
    frame = log_with(
        at=["2026-01-05T12:00:00+02:00", "2026-01-05T10:00:00Z", "2026-01-05T11:00:00"]
    )
    assert "column 'at' has no offset" in refusal(frame)
    assert len(set(column(read_log(frame, time_zone="Europe/Paris"), "at"))) == 1


def test_times_around_a_clock_change():
    frame = log_with(at=["2026-03-29 02:30:00", "2026-10-25 02:30:00"])
    assert [at.hour for at in column(read_log(frame, time_zone="Europe/Paris"), "at")] == [1, 0]


def test_date_and_time_in_two_columns():
    frame = log_with(date=["2026-03-02"] * 2, time=["10:00", "9:30"], skill=["late", "early"])
    assert column(read_log(frame), "concepts") == [["early"], ["late"]]


def test_small_numbers_give_an_order_and_no_date():
    log = read_log(log_with(timestamp=["10", "9"], skill=["late", "early"]))
    assert rows(log, "concepts", "at") == [(["early"], None), (["late"], None)]


def test_a_time_that_may_be_a_duration_is_asked_about():
    frame = log_with(time=["10", "9"], skill=["x", "y"])
    assert "how long it took" in refusal(frame)
    assert column(read_log(frame, columns={"time": "time"}), "concepts") == [["y"], ["x"]]
    assert column(read_log(frame, columns={"time": None}), "concepts") == [["x"], ["y"]]


def test_a_row_without_a_time_stays_only_in_a_log_that_is_in_order():
    assert len(read_log(log_with(at=["2026-03-01", None, "2026-03-02"]))) == 3
    log = read_log(log_with(at=["2026-03-02", None, "2026-03-01"]))
    assert dropped(log) == {"no time, in a log that is not in order": 1}


def test_ids_as_pandas_and_web_pages_leave_them():
    log = read_log(log_with(learner=["7.0", "12.0"], skill=["a\u00a0cafe\u0301", "a café"]))
    assert (log.learners, log.concepts) == (("12", "7"), ("a café",))


def test_ids_that_differ_in_case_are_kept_apart_and_reported():
    log = read_log(log_with(skill=["add", "ADD", "sub"]))
    assert (len(log.concepts), log.lookalikes) == (3, (("ADD", "add"),))


def test_a_spreadsheets_serial_days():
    assert column(read_log(log_with(date=["46103"])), "at") == [datetime(2026, 3, 22, tzinfo=UTC)]
    assert column(read_log(log_with(at=["46103.25"])), "at")[0].hour == 6
    assert column(read_log(log_with(at=["46103"])), "at") == [None]


def test_a_frame_of_small_integers():
    frame = pl.DataFrame({"user": [1], "skill": [2], "correct": [1]}).cast(pl.Int8)
    assert rows(read_log(frame)) == [("1", ["2"], True)]
