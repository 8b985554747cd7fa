import json
from pathlib import Path

import polars as pl
import pytest
import yaml

import graspkit as gk
from graspkit.analysis import audit, inspect, tune, validity
from graspkit.cli import main
from tests.reports.planted import miskeyed, school
from tests.reports.simulated import cohort

GROUP = cohort(40, hints=0.5)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    GROUP.log.write_csv("log.csv")
    GROUP.test.write_csv("test.csv")


def run(line):
    return main(line.split())


def test_audit_gives_the_functions_json(capsys):
    assert run("audit log.csv --no-fit --threshold 0.9 --format json --html out.html") == 0
    printed, result = (
        json.loads(capsys.readouterr().out),
        audit("log.csv", fit=False, threshold=0.9),
    )
    assert printed == result.to_dict()
    assert (printed["opportunities"], printed["pairs"]) == (len(GROUP.log), 120)
    assert all(0 <= r["auc"] <= 1 >= r["mastered_share"] for r in printed["rules"].values())
    assert Path("out.html").read_text("utf-8") == result.to_html()


def test_audit_prints_a_row_for_each_rule_only_where_help_is_recorded(capsys):
    assert run("audit log.csv") == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("tempered"))
    assert f"{audit('log.csv').rules['tempered'].auc:.3f}" in row
    assert run("audit log.csv --column assistance=") == 0
    printed = capsys.readouterr().out
    assert "no assistance data" in printed and "tempered" not in printed


def test_a_skills_name_is_no_command_to_a_terminal_or_to_ci(capsys):
    GROUP.log.with_columns(skill=pl.lit("::error::\x1b[2J")).write_csv("log.csv")
    assert run("audit log.csv --no-fit") == 0
    assert "\n\\::error::\\x1b[2J " in capsys.readouterr().out


def test_tune_prints_a_policy_that_a_course_takes(capsys):
    school(80).write_csv("long.csv")
    assert run("tune long.csv --format json --html out.html") == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == tune("long.csv").to_dict()
    for each in printed["current"], printed["recommended"], *printed["frontier"]:
        assert each.keys() >= {"policy", "answers", "claimed_share", "accuracy_after"}
    assert run("tune long.csv") == 0
    text = capsys.readouterr().out
    assert yaml.safe_load(text[text.index("\npolicy:") :]) == {
        "policy": printed["recommended"]["policy"]
    }


def test_inspect_prints_each_finding_with_its_next_step(capsys):
    miskeyed(school(200), [8]).write_csv("long.csv")
    assert run("inspect long.csv --format json") == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == inspect("long.csv").to_dict()
    assert printed["problems"][0]["problem"] == "8"
    assert run("inspect long.csv") == 0
    assert '1. Problem "8" may have a wrong answer key' in capsys.readouterr().out


def test_a_course_gives_its_rule_to_a_plain_table(capsys):
    Path("c.yaml").write_text(
        "course: {id: c}\npolicy: {mastery: {consecutiveCorrect: 11}}\nconcepts: [{id: skill-0}]"
    )
    assert run("audit log.csv --course c.yaml --format json") == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["badges"]["granted"] == 0
    assert "11 right answers in a row" in printed.err and "lacks 2 skills" in printed.err


def test_validity_prints_writes_and_attaches(capsys):
    assert run("validity log.csv test.csv --html out.html --attach model.json") == 0
    study = validity("log.csv", "test.csv")
    assert f"{study.concepts['skill-2'].correlation.value:.2f}" in capsys.readouterr().out
    assert Path("out.html").read_text("utf-8") == study.to_html()
    assert gk.load_model("model.json") == study.validated_model()

    assert run("validity log.csv test.csv --attach model.json") == 2  # it would be lost
    assert run("validity log.csv test.csv --model model.json --attach model.json --name May") == 0
    assert gk.load_model("model.json").validity.test == "May"


def test_validity_names_conflicts_until_told_how_to_treat_them(capsys):
    pl.concat([GROUP.test, GROUP.test.head(1).with_columns(score=0.1)]).write_csv("test.csv")
    assert run("validity log.csv test.csv --html out.html") == 1
    assert "'pupil-0'" in capsys.readouterr().err and not Path("out.html").exists()
    assert run("validity log.csv test.csv --conflicts drop --format json") == 0
    printed = capsys.readouterr()
    assert "'pupil-0'" in printed.err
    assert json.loads(printed.out)["overall"]["learners"] == 39


def test_one_run_names_the_logs_fault_and_the_tests(capsys):
    GROUP.log.with_columns(pl.col("correct") / 2).write_csv("log.csv")
    pl.concat([GROUP.test, GROUP.test.head(1).with_columns(score=0.1)]).write_csv("test.csv")
    assert run("validity log.csv test.csv") == 1
    said = capsys.readouterr().err
    assert "--pass-score" in said and "'pupil-0'" in said and "--conflicts" in said
    assert run("validity log.csv test.csv --pass-score 0.5 --conflicts drop") == 0


def test_a_test_may_have_an_encoding_of_its_own(capsys):
    for name, encoding in ("log.csv", "utf-8"), ("test.csv", "cp1252"):
        Path(name).write_text(Path(name).read_text().replace("pupil", "élève"), encoding)
    assert run("validity log.csv test.csv --test-encoding cp1252 --format json") == 0
    assert json.loads(capsys.readouterr().out)["overall"]["learners"] == 40


def test_names_are_mapped_by_word_and_by_file(capsys):
    renamed = GROUP.test.with_columns(pl.col("skill").str.replace("skill", "part"))
    renamed.rename({"learner": "who"}).write_csv("renamed.csv")
    Path("map.csv").write_text("Name;Concept\npart-1;skill-1\npart-2;skill-2\n")
    options = "--map part-0=skill-0 --map map.csv --test-column learner=who --format json"
    assert run(f"validity log.csv renamed.csv {options}") == 0
    expected = validity("log.csv", "test.csv").to_dict()["concepts"]
    assert json.loads(capsys.readouterr().out)["concepts"] == expected


def test_a_log_and_its_test_may_be_sheets_of_one_workbook(capsys):
    with pytest.importorskip("xlsxwriter").Workbook("book.xlsx") as book:
        GROUP.log.drop("timestamp").write_excel(book, "Practice")
        GROUP.test.write_excel(book, "Spring")
    assert (
        run("validity book.xlsx book.xlsx --sheet Practice --test-sheet Spring --format json") == 0
    )
    expected = validity("log.csv", "test.csv").to_dict()["concepts"]
    assert json.loads(capsys.readouterr().out)["concepts"] == expected


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("audit absent.csv", 2),
        ("audit log.csv --threshold 95", 2),
        ("audit log.csv --html log.csv", 2),
        ("audit log.csv --html absent/out.html", 2),
        ("audit log.csv --by school", 1),
        ("tune log.csv --accuracy 80", 2),
        ("inspect log.csv --course absent.yaml", 2),
        ("validity log.csv test.csv --test-rows phase=test", 2),
        ("validity log.csv", 1),
        ("validity log.csv absent.csv", 2),
        ("validity log.csv test.csv --attach test.csv", 2),
        ("validity log.csv test.csv --no-fit --attach model.json --html out.html", 2),
        ("validity log.csv test.csv --evidence lenient", 1),
    ],
)
def test_a_fault_has_its_status_and_changes_no_file(line, status, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(line) == status
    assert capsys.readouterr().out == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", ["audit {}", "validity {} test.csv", "tune {}", "inspect {}"])
@pytest.mark.parametrize(
    "source",
    [
        "sqlite:///kept",
        "sqlite+pysqlite:///kept",
        "sqlite:///kept?timeout=5",
        "--course=kept log.csv",
        "--model=kept log.csv",
        "--concept-map=kept log.csv",
    ],
)
def test_a_report_replaces_nothing_that_the_log_is_read_from(command, source, capsys):
    Path("kept").write_text("kept")
    assert run(f"{command.format(source)} --html kept") == 2
    assert "would overwrite" in capsys.readouterr().err
    assert Path("kept").read_text() == "kept"
