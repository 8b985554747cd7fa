"""Serving a fit leaves the amount of practice alone, unless the user chooses the trade."""

import json
import random
from pathlib import Path
from statistics import fmean

import pytest

import graspkit as gk
from graspkit.analysis import audit, fit, read_log, workload
from graspkit.cli import main
from tests.fitting.learners import bkt_rows, table
from tests.support import DATA, START

# As in real logs, learning is slow and a right answer says little.
SLOW = {"a": (0.3, 0.06, 0.15, 0.4), "b": (0.4, 0.1, 0.12, 0.35)}
REAL_LOGS = [
    "algebra05.tsv",
    "assist09-train.tsv",
    "assist09-hints.csv",
    "cloze.csv.gz",
    "datashop-steps.txt",
    "forget-se.csv",
    "kdd-cup.tsv",
]


@pytest.fixture(scope="module")
def rows():
    return table(bkt_rows(SLOW, 300, 15))


def practise(served, truth, learners=400):
    """Mean answers to master a concept in a real tutor, and the share who then know it.

    Learners behave as the model `truth` says. Each has their own luck, whatever is served.
    """
    names = list(truth.concepts)
    concepts = [{"id": f"c{n}", "name": name} for n, name in enumerate(names)]
    course = gk.parse_course(json.dumps({"course": {"id": "c"}, "concepts": concepts}))
    tutor = gk.Tutor(course, model=served, clock=lambda: START)
    sizes = [fitted.learners for fitted in truth.concepts.values()]
    counts, knew = [], []
    for learner in range(learners):
        rng = random.Random(learner)
        (number,) = rng.choices(range(len(names)), sizes)
        given, concept = truth.parameters(names[number]), f"c{number}"
        knows, count = rng.random() < given.prior, 0
        while count < 100:
            right, count = rng.random() < (1 - given.slip if knows else given.guess), count + 1
            tutor.record(learner, concept=concept, correct=right, assistance="none")
            knows = rng.random() < given.learn or knows
            if tutor.state(learner, concept).mastery_state == "mastered":
                knew.append(knows)
                break
        counts.append(count)
    return fmean(counts), fmean(knew)


def test_only_a_fit_for_mastery_adds_practice_and_workload_foretells_it(rows):
    model, strict = fit(rows), fit(rows, for_mastery=True)
    before, after, chosen = (practise(served, model) for served in (None, model, strict))
    assert after[0] == pytest.approx(before[0], rel=0.25)
    assert chosen[0] > 1.5 * before[0]
    stated = workload(model)
    assert stated == workload(strict)
    for promised, (answers, known) in (stated.default, after), (stated.fitted, chosen):
        assert promised.answers == pytest.approx(answers, rel=0.15)
        assert promised.known == pytest.approx(known, abs=0.07)


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL_LOGS)
def test_a_fit_to_a_real_log_leaves_the_practice_alone(name):
    if not (path := DATA / "logs" / name).exists():
        pytest.skip("no real logs")
    log = read_log(path, pass_score=1) if name == "forget-se.csv" else read_log(path)
    model = fit(log)
    assert audit(log, model=model).badges.granted == audit(log, fit=False).badges.granted
    assert practise(model, model)[0] == pytest.approx(practise(None, model)[0], rel=0.25)


def test_the_choice_is_saved_and_explained(rows, tmp_path):
    course = gk.parse_course("{course: {id: c}, policy: {bkt: {pL0: 0.07}}, concepts: [{id: a}]}")
    for for_mastery in False, True:
        model = fit(rows, for_mastery=for_mastery)
        model.save(tmp_path / "model.json")
        why = gk.Tutor(course, model=tmp_path / "model.json").explain("ada", "a")
        assert why.parameters.prior == (model.parameters("a").prior if for_mastery else 0.07)
        assert ("not fitted for mastery" in why.parameters_from) is not for_mastery


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_of_an_earlier_release_still_decides_mastery(version, tmp_path):
    model = gk.load_model(Path(__file__).with_name(f"model-version-{version}.json"))
    model.save(tmp_path / "again.json")
    course = gk.parse_course("{course: {id: c}, concepts: [{id: a}]}")
    for served in model, tmp_path / "again.json":
        assert gk.Tutor(course, model=served).explain("u", "a").parameters == model.parameters("a")


@pytest.mark.parametrize("option", [[], ["--for-mastery"]])
def test_the_command_states_the_workload_either_way(rows, option, tmp_path, capsys):
    rows.write_csv(tmp_path / "log.csv")
    assert main(["fit", str(tmp_path / "log.csv"), "-o", str(tmp_path / "m.json"), *option]) == 0
    said, stated = capsys.readouterr().out, workload(tmp_path / "m.json")
    assert f"{stated.default.answers} with the default parameters" in said
    assert f"{stated.fitted.answers} with the fitted parameters" in said
    assert ("add --for-mastery" in said) is not gk.load_model(tmp_path / "m.json").for_mastery
