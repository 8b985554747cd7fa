import json

import pytest

from graspkit.cli import main
from tests.support import EXAMPLES

COURSE = """
course: {id: c}
concepts: [{id: "$a^$"}, {id: _b}]
problems:
  - {id: "x=1, y=2", steps: [{concepts: ["$a^$"]}, {concepts: [_b]}, {concepts: [_b]}]}
  - {id: other, steps: [{concepts: [_b]}]}
"""
BOTH = ["--fast-forward", "off", "--fast-forward", "remaining-mastered"]


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course.yaml").write_text(COURSE)
    (tmp_path / "afm.csv").write_text("concept,intercept,slope\n$a^$,50,0\n_b,50,0\n")
    (tmp_path / "order.txt").write_text("x=1, y=2\r\n\r\n")
    return ["simulate", "course.yaml", "--afm", "afm.csv", "--learners", "5"]


def test_json_has_a_run_for_each_pair(command, capsys):
    selector = ["--selector", "fixed-order:order=@order.txt"]
    never = ["--fast-forward", "sometimes:probability=0,threshold=0.5"]
    assert main([*command, *selector, *BOTH, *never, "--format", "json"]) == 0
    printed = capsys.readouterr()
    keys = ("selector", "fast_forward", "overpractice", "underpractice", "steps", "mastered_share")
    assert [tuple(run[key] for key in keys) for run in json.loads(printed.out)["runs"]] == [
        ("fixed-order", "off", 3, 0, 9, 1),
        ("fixed-order", "remaining-mastered", 0, 0, 6, 1),
        ("fixed-order", "sometimes", 3, 0, 9, 1),
    ]
    assert "15 of 15" in printed.err


def test_options_are_read_as_people_type_them_and_tell_namesakes_apart(command, capsys):
    words = ["--selector", "fixed-order:order=@order.txt", "--format", "json"]
    words += ["--fast-forward", "sometimes: probability = 0 , threshold = .5"]
    words += ["--fast-forward", "sometimes:probability=1"]
    assert main([*command, *words]) == 0
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [(run["fast_forward"], run["overpractice"]) for run in runs] == [
        ("sometimes:probability=0,threshold=0.5", 3),
        ("sometimes:probability=1", 0),
    ]


def test_the_table_shows_false_mastery_beside_overpractice(command, capsys):
    selector = ["--selector", 'fixed-order:order=["x=1, y=2"]']
    assert main([*command, *selector, *BOTH, "--by-concept"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[0][2:6] == ["overpractice", "change", "false", "mastery"]
    assert lines[2][:5] == ["fixed-order", "remaining-mastered", "0.00", "-100.0%", "0.0%"]
    assert ["fixed-order", "off", "_b", "3.00", "0.00"] in lines


def test_figures_take_any_concept_name(command, tmp_path):
    pytest.importorskip("matplotlib")
    assert main([*command, "--figures", "afm.csv"]) == 2
    assert main([*command, *BOTH, "--figures", "out"]) == 0
    for name in ("by-concept.png", "by-selector.png"):
        assert (tmp_path / "out" / name).read_bytes().startswith(b"\x89PNG")


def test_learners_cut_short_are_pointed_out(command, capsys):
    assert main([*command, "--max-steps", "2"]) == 0
    assert "100.0% of learners met a limit" in capsys.readouterr().err


def test_a_log_can_be_fitted(tmp_path):
    analysis = pytest.importorskip("graspkit.analysis")
    course, log = EXAMPLES / "courses" / "equations.yaml", tmp_path / "log.jsonl"
    assert main(["simulate", str(course), "--learners", "30", "--log", str(log)]) == 0
    assert "undo-addition" in analysis.fit(analysis.read_log(log)).concepts


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--learners", "0"], 2, "learners must"),
        (["--selector", "mastery-hrad"], 2, "Did you mean 'mastery-hard'"),
        (["--selector", "order=x"], 2, "NAME:KEY=VALUE"),
        (["--fast-forward", "sometimes:probability=2"], 2, "greater than the maximum"),
        (["--fast-forward", "sometimes:probability=0,5"], 2, "decimals with a point"),
        (["--fast-forward", "sometimes:probability=0,5,threshold=1"], 2, "'5' is not KEY=VALUE"),
        (["--fast-forward", "sometimes:probability=0,probability=1"], 2, "given twice"),
        (["--selector", "random:n=1"], 2, "takes no options"),
        (["--selector", 'fixed-order:order=["nope"]'], 1, "no problem 'nope'"),
        (["--afm", "missing.csv"], 2, "Cannot read missing.csv"),
        (["--afm", "order.txt"], 1, "no column"),
        (["--log", "missing/log.jsonl"], 2, "folder that exists"),
        (["--log", "course.yaml"], 2, "is an input"),
    ],
)
def test_faults_have_a_message_and_a_status(command, capsys, words, status, message):
    assert main([*command, *words]) == status
    assert message in capsys.readouterr().err
