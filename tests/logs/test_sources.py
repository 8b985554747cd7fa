"""Tables as people and programs save them."""

import csv
import gzip
import io
import json
import os
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import read_log
from graspkit.errors import GraspkitError, InputError
from graspkit.tables import frames, text
from graspkit.tables.writing import write_csv
from tests.logs.helpers import CLEAN, CLEAN_ROWS, column, dropped, refusal, rows

RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))
SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no last newline": CLEAN.strip(),
    "title": 'Term 1; "autumn, 2026\nStudent:,all\n\n' + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n , ,\n  \n"),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "quotes after spaces": CLEAN.replace(",add", ', "add" '),
    "header case": CLEAN.replace("learner,skill,correct", "User ID,Skill-Name,IS_CORRECT"),
    "trailing separators": CLEAN.replace("1\n", "1,\n"),
    "empty column": CLEAN.replace(",", ",,"),
    "words": CLEAN.replace("1", "TRUE").replace("0", "No"),
    "decimal commas": CLEAN.replace(",", ";").replace("0", "0,00").replace("1", "1,0"),
    "total row": CLEAN + "Total,,57\n",
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
}


@pytest.fixture(params=[None, 7], ids=["one block", "many blocks"])
def blocks(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(text, "BLOCK_BYTES", request.param)
        monkeypatch.setattr(frames, "BLOCK_ROWS", 2)


@pytest.mark.slow
@pytest.mark.parametrize("form", SAVED_AS)
def test_each_form_gives_the_clean_result(saved, form, blocks):
    assert rows(read_log(saved(SAVED_AS[form]))) == CLEAN_ROWS


def test_another_encoding_is_named_not_guessed(saved):
    path = saved((CLEAN + "zoë,add,1\n").encode("cp1252"))
    assert "line 5" in refusal(path) and "--encoding" in refusal(path)
    assert read_log(path, encoding="cp1252").learners == ("ada", "bo", "zoë")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "is empty"),
        ("learner,skill,correct\n", "no rows"),
        ("who,what,correct\na,b,1\n", "no column for learner or concept"),
        ("learner,skill,correct,correct\na,b,1,0\n", "2 columns named 'correct'"),
        (CLEAN + "cy,Area, circle,1\n", "line 5 has more cells"),
        (CLEAN + 'cy,"add,1\ndi,add,1\n', "line 5: the quote"),
        ("Title\n\n" + CLEAN + '\ncy,"a\nb",1\ncy,add,maybe\n', "line 10: 'maybe'"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "Cannot read"),
        (b"\x89PNG\r\n\x00\x00", "not utf-8 text"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        ('{"learner": "a"}\n{"learner": oops}\n', "line 2 is not valid JSON"),
        ('[{"learner": "a"},\n', "ends in the middle"),
        ('{"a": 1}\n{"a":' + "[" * 100_000 + "]" * 100_000 + "}\n", "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, content, says, blocks):
    assert says in refusal(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(gk.InputError, match=r"nowhere\.csv"):
        read_log(tmp_path / "nowhere.csv")


def test_a_path_is_no_pattern(saved, tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "log[1]*.parquet")
    assert rows(read_log(tmp_path / "log[1]*.parquet")) == CLEAN_ROWS
    assert rows(read_log(saved(CLEAN, "log[1]*.csv"))) == CLEAN_ROWS


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")
def test_a_pipe_can_be_read_twice():
    reading, writing = os.pipe()
    os.write(writing, CLEAN.encode())
    os.close(writing)
    log = read_log(f"/dev/fd/{reading}")
    os.close(reading)
    assert (rows(log), log.table().height) == (CLEAN_ROWS, 3)


def test_tab_separated_quotes_are_text(saved, blocks):
    skills = ['"to" is left', '"open', 'left of "to"', 'close"']
    path = saved("learner\tskill\tcorrect\n" + "".join(f"a\t{skill}\t1\n" for skill in skills))
    assert column(read_log(path), "concepts") == [[skill] for skill in skills]


IDS = st.text('ab1.,;|"\n é', min_size=1, max_size=6).filter(lambda name: name == name.strip())


@pytest.mark.slow
@given(
    st.lists(st.tuples(IDS, st.booleans()), min_size=1), st.sampled_from(",;\t"), st.integers(5, 60)
)
def test_what_the_csv_module_writes_reads_back(tmp_path_factory, answers, separator, block):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows([("learner", "skill", "correct"), *((a, "k", b) for a, b in answers)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", block)
        log = read_log(path)
    assert rows(log, "learner", "correct") == sorted(answers, key=lambda answer: answer[0])


@pytest.mark.slow
@given(st.text('ab01.,;\t"\n\r {}[]:-', max_size=40), st.sampled_from(["", CLEAN, '{"learner":']))
def test_no_text_gives_a_traceback(tmp_path_factory, tail, start):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(start + tail)
    try:
        log = read_log(path)
    except GraspkitError as error:
        assert "any.csv" in str(error)
    else:
        assert len(log.opportunity_of_row()) == log.table().height


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(lines):
                sheet.write_row(number + 1, 1, line)
    return path


SHEET = [
    ["Term 1"],
    [],
    ["Student", "Skill", "Correct", "Date"],
    [7, "1.10", True, datetime.fromisoformat("2026-02-01T10:30")],
    [],
    [7, 1.1, 0, datetime.fromisoformat("2026-01-02")],
]


def test_a_workbook_is_read_from_the_sheet_that_has_a_log(tmp_path):
    log = read_log(workbook(tmp_path / "a.xlsx", notes=[["Read me"]], empty=[], log=SHEET))
    assert rows(log) == [("7", ["1.1"], False), ("7", ["1.10"], True)]
    assert column(log, "at")[1] == datetime(2026, 2, 1, 10, 30, tzinfo=UTC)


def test_two_sheets_with_a_log_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", first=SHEET, second=[*SHEET, [7, "a", "?"]])
    assert "--sheet first" in refusal(path)
    assert len(read_log(path, sheet="first")) == 2
    assert "row 8: '?'" in refusal(path, sheet="second")
    assert "no sheet 'third'" in refusal(path, sheet="third")


@pytest.mark.slow
def test_frames_are_read_and_left_alone(tmp_path, blocks):
    columns = {
        "user_id": [2, 1, 1, 1],
        "skill_id": [3.0, 10.0, None, 3.0],
        "correct": [True, False, True, True],
        "timestamp": [datetime(2026, 3, day, tzinfo=UTC) for day in (1, 4, 3, 2)],
    }
    pandas, polars = pd.DataFrame(columns), pl.DataFrame(columns)
    polars.write_parquet(tmp_path / "log.parquet")
    typed = pandas.convert_dtypes().astype({"user_id": "category"}).set_index("user_id")
    for source in (
        pandas,
        typed,
        polars,
        polars.lazy(),
        tmp_path / "log.parquet",
        polars.to_dicts(),
    ):
        log = read_log(source)
        assert rows(log) == [("1", ["3"], True), ("1", ["10"], False), ("2", ["3"], True)]
        assert dropped(log) == {"no concept": 1}
        assert log.opportunity_of_row().to_list() == [2, 1, None, 0]
    assert pandas.equals(pd.DataFrame(columns)) and polars.equals(pl.DataFrame(columns))


def test_lists_of_concepts_survive_every_container(tmp_path):
    columns = {
        "learner": ["a", "a", "a"],
        "concepts": [["y", "x"], ["x"], []],
        "correct": [1, 0, 1],
    }
    pd.DataFrame(columns).to_csv(tmp_path / "pandas.csv")
    pl.DataFrame(columns).write_ndjson(tmp_path / "log.jsonl")
    write_csv(pl.DataFrame(columns), tmp_path / "ours.csv")
    for source in (pd.DataFrame(columns), pl.DataFrame(columns), *tmp_path.iterdir()):
        assert column(read_log(source), "concepts") == [["x", "y"], ["x"]]


def test_json_values_of_mixed_types(saved, blocks):
    lines = [
        {"learner": 7, "skill": "x", "correct": True},
        {"learner": "7", "skill": ["x", "y"], "correct": 0, "hints": 2},
    ]
    log = read_log(saved("\n".join(map(json.dumps, lines))))
    assert rows(log) == [("7", ["x"], True), ("7", ["x", "y"], False)]
    assert column(log, "assistance") == ["unknown", "hint"]


@pytest.mark.parametrize(
    "options",
    [
        {"format": "sql"},
        {"columns": {"lerner": "x"}},
        {"columns": ["learner"]},
        {"encoding": "klingon"},
        {"time_zone": "Mars/Olympus"},
        {"date_order": "ymd"},
        {"pass_score": float("nan")},
        {"concept_separator": ""},
    ],
)
def test_a_wrong_option_is_a_wrong_call(saved, options):
    with pytest.raises(InputError):
        read_log(saved(CLEAN), **options)


@pytest.mark.parametrize("source", [None, 3, b"log.csv", [1, 2]])
def test_a_wrong_source_is_a_wrong_call(source):
    with pytest.raises(InputError, match="Give a path"):
        read_log(source)


def test_written_text_is_never_a_formula(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "-2+3", "+x", "\tx", "-1.5", "a=b", None]
    write_csv(pl.DataFrame({"=name": cells, "number": [-1] * 8}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as stream:
        header, *lines = csv.reader(stream)
    assert header == ["'=name", "number"]
    safe = ["'=1+1", "' @SUM(A1)", "'-2+3", "'+x", "'\tx", "-1.5", "a=b", ""]
    assert lines == [[cell, "-1"] for cell in safe]


NUMERALS = st.sampled_from(["0", "7", "07", "+7", "-7", "10", " 7", "99999999", "9" * 20])


@pytest.mark.slow
@given(st.lists(NUMERALS, min_size=1, max_size=5), st.integers(5, 60))
def test_a_log_of_numbers_keeps_their_spelling(tmp_path_factory, skills, block):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    path.write_text("user,skill,correct\n" + "".join(f"1,{skill},1\n" for skill in skills))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", block)
        log = read_log(path)
        assert log.table()["skill"].cast(pl.String).to_list() == skills
    assert column(log, "concepts") == [[skill.strip()] for skill in skills]


def test_a_web_address_is_not_fetched():
    with pytest.raises(InputError, match="Save it to a file"):
        read_log("https://example.invalid/log.csv")


@pytest.mark.parametrize("cell", [b"\xff", {"a": b"x"}, [[1]], timedelta(1), Decimal("1.5")])
def test_other_columns_of_any_type_pass_through(tmp_path, cell):
    log = read_log(pl.DataFrame(RECORDS).with_columns(other=pl.Series([cell] * 3)))
    write_csv(log.table(), tmp_path / "out.csv")
    assert rows(read_log(tmp_path / "out.csv")) == CLEAN_ROWS
