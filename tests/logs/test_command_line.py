"""The options that every command shares."""

import argparse

from graspkit.cli.log_options import add_log_options, read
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
