import csv
import io
import json
import sys

import pytest

import graspkit as gk
from graspkit.analysis import bkt_blocks, evaluate, fit, predict
from graspkit.cli import main
from tests.fitting.learners import table, varied_table

COURSE = "course: {id: c}  # kept\nconcepts: [{id: a}, {id: b}, {id: c}]\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    varied_table(30, 20).sample(fraction=1, shuffle=True, seed=0).write_csv("log.csv")
    (tmp_path / "course.yaml").write_text(COURSE)
    return tmp_path


def run(line):
    return main(line.split())


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("kind", ["bkt", "extended"])
def test_fit_then_predict_give_what_the_functions_give(kind, capsys):
    assert run(f"fit log.csv -o m.json --model {kind} --fix pS=0.1 --forgetting") == 0
    model = fit("log.csv", kind, fixed={"slip": 0.1}, forgetting=True)
    assert gk.load_model("m.json") == model
    assert f"{model.parameters('b').forget:.3f}" in capsys.readouterr().out.splitlines()[2]

    assert run("predict m.json log.csv -o out.csv --format json") == 0
    assert json.loads(capsys.readouterr().out)["predicted"] == 600
    rows = rows_of("out.csv")
    assert [float(row.pop("p_correct")) for row in rows] == list(
        predict(model, "log.csv")["p_correct"]
    )
    assert rows == rows_of("log.csv")


def test_json_output_holds_the_diagnostics(capsys):
    assert run("fit log.csv -o m.json --format json") == 0
    assert json.loads(capsys.readouterr().out)["concepts"] == fit("log.csv").to_dict()["concepts"]


def test_fit_says_what_mastery_takes_and_what_the_bounds_cost(capsys):
    assert run("fit log.csv -o m.json --for-mastery --format json") == 0
    said = json.loads(capsys.readouterr().out)
    tutor, answers = gk.Tutor(gk.load_course("course.yaml"), model="m.json"), 0
    while tutor.state("ada", "b").mastery_state != "mastered":
        tutor.record("ada", concept="b", correct=True, assistance="none")
        answers += 1
    assert (said["model"], said["right_answers_to_master"]["b"]) == ("extended", answers)
    assert run("fit log.csv -o m.json --unbounded --format json") == 0
    assert json.loads(capsys.readouterr().out)["bkt_log_loss"] == said["bkt_log_loss"]
    assert gk.load_model("m.json") == fit("log.csv", bounded=False)


def test_evaluate_shows_each_model_beside_the_constant(capsys):
    assert run("evaluate log.csv --folds 3 --format json") == 0
    assert json.loads(capsys.readouterr().out) == evaluate("log.csv", folds=3).to_dict()
    varied_table(5, seed=1).write_csv("test.csv")
    assert run("evaluate log.csv --model bkt --test test.csv") == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[2:]] == ["skill-difficulty", "built-in", "bkt"]


def test_a_course_takes_its_blocks_in_place(folder, capsys):
    assert run("fit log.csv -o m.json --write-into course.yaml --format yaml") == 0
    assert "# kept" in (folder / "course.yaml").read_text()
    fitted = gk.load_model("m.json").parameters("b")
    assert gk.load_course("course.yaml").concepts["b"].policy.bkt == fitted
    assert capsys.readouterr().out == bkt_blocks("m.json")


def test_the_simulator_runs_on_an_afm_fit(capsys):
    assert run("fit log.csv -o afm.csv --model afm") == 0
    hint = capsys.readouterr().out.split(" add ")[-1]
    assert run(f"simulate course.yaml --afm afm.csv --learners 5 --format json {hint}") == 0
    assert json.loads(capsys.readouterr().out)["runs"][0]["steps"] > 0


def test_users_text_stays_text(capsys):
    table([("=HYPERLINK(1)", "\x1b[2Ja", 1)]).write_csv("odd.csv")
    assert run("fit odd.csv -o m.json") == run("predict m.json odd.csv -o out.csv") == 0
    assert "\x1b" not in capsys.readouterr().out
    assert rows_of("out.csv")[0]["learner"] == "'=HYPERLINK(1)"


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    assert run("evaluate log.csv") == 0
    assert "Evaluating: 100%" in sys.stderr.getvalue()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit log.csv -o log.csv", 2, "would overwrite"),
        ("fit sqlite:///tutor.db -o tutor.db", 2, "would overwrite"),
        ("fit log.csv -o course.yaml --write-into ./course.yaml", 2, "would overwrite"),
        ("fit log.csv -o m.json --write-into missing.yaml", 2, "missing.yaml"),
        ("fit log.csv -o m.csv --model afm --write-into course.yaml", 2, "no bkt blocks"),
        ("fit log.csv -o nowhere/m.json", 2, "folder that exists"),
        ("fit log.csv -o m.json --fix pS=0.1 --fix pS=0.2", 2, "twice"),
        ("fit log.csv -o m.json --evidence strct", 2, "strict"),
        ("fit course.yaml -o m.json", 1, "course.yaml"),
        ("predict log.csv course.yaml -o out.csv", 1, "not a model's JSON"),
        ("predict m.json log.csv -o log.csv", 2, "would overwrite"),
        ("predict m.json log.csv -o out.csv", 2, "Cannot read the model"),
        ("evaluate log.csv --test log.csv", 1, "The learners overlap: 30 of the 30"),
        ("evaluate log.csv --folds 1", 2, "2 or more"),
    ],
)
def test_a_failed_command_names_the_cause_and_changes_no_file(
    line, status, message, folder, capsys
):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(line) == status
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
