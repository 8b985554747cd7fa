"""The options that every command shares."""

import argparse
import sys
from contextlib import closing

import graspkit as gk
from graspkit.analysis import read_log
from graspkit.cli.log_options import add_log_options, read
from graspkit.stores import SqlStore
from tests.logs.helpers import rows


def test_options_reach_the_reader_and_drops_are_noted(saved, capsys):
    path = saved("Wer;skills;score;date\nZoë;a|b;0,5;01/02/2026\nZoë;;1;\n".encode("cp1252"))
    parser = argparse.ArgumentParser()
    add_log_options(parser)
    words = (
        "--column learner=Wer --encoding cp1252 --pass-score 0.5 --concept-separator | "
        "--date-order dmy --time-zone Europe/Berlin --log-format plain"
    )
    log = read(parser.parse_args(words.split()), str(path))
    assert rows(log) == [("Zoë", ["a", "b"], True)]
    assert log.frame["at"][0].isoformat() == "2026-01-31T23:00:00+00:00"
    printed = capsys.readouterr()
    assert (printed.out, "1 row: no concept (line 3)" in printed.err) == ("", True)
    assert "learner=Wer, concept=skills, correct=score, time=date" in printed.err
    assert "order of the file" not in printed.err


def test_a_log_without_a_time_is_noted(saved, capsys):
    parser = argparse.ArgumentParser()
    add_log_options(parser)
    read(parser.parse_args([]), str(saved("user,skill,correct\na,k,1\n")))
    assert "order of the file" in capsys.readouterr().err


def test_a_terminal_shows_progress(saved, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    parser = argparse.ArgumentParser()
    add_log_options(parser)
    read(parser.parse_args([]), str(saved("user,skill,correct\na,k,1\n")))
    assert "Reading: 100%" in capsys.readouterr().err


def test_progress_rises_through_a_file_and_ends_with_the_read(saved, monkeypatch):
    monkeypatch.setattr("graspkit.tables.text.BLOCK_BYTES", 1 << 16)
    shares = []
    log = read_log(saved("user,skill,correct\n" + "a,k,1\n" * 50_000), progress=shares.append)
    log.table()
    assert len(shares) > 4 and shares == sorted(set(shares)) and shares[-1] == 1


def test_a_database_reports_progress(tmp_path):
    url, shares = f"sqlite:///{tmp_path / 'a.db'}", []
    with closing(SqlStore(url)) as store:
        tutor = gk.Tutor(gk.parse_course("course: {id: sums}\nconcepts: [{id: add}]"), store=store)
        tutor.record("ada", concept="add", correct=True, assistance="none")
    read_log(url, progress=shares.append)
    assert 0 < shares[0] < shares[-1] == 1
