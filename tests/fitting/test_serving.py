"""A saved model in a tutor: live predictions are the batch's."""

import json
import random
from datetime import timedelta
from pathlib import Path
from statistics import fmean

import attrs
import pytest

import graspkit as gk
from graspkit.analysis import fit, predict, read_log
from graspkit.knowledge.model import Validity
from tests.fitting.learners import DIFFICULTIES, table, varied_table
from tests.support import EXAMPLES, START

FIXTURE = Path(__file__).with_name("model-version-1.json")
LEVELS = ["none"] * 5 + ["retry", "hint", "example", "answer"]


def course(extra="", policy="{}"):
    problems = "".join(
        f"\n  - {{id: {name}, steps: [{{concepts: [{'abc'[int(name[1:]) % 3]}]}}]}}"
        for name in (*DIFFICULTIES, "p99")
    )
    return gk.parse_course(
        f"course: {{id: c}}\npolicy: {policy}\n"
        f"concepts: [{{id: a{extra}}}, {{id: b}}, {{id: c}}, {{id: z}}]\nproblems:{problems}"
    )


@pytest.fixture(scope="module")
def extended():
    return fit(varied_table(), "extended", for_mastery=True)


@pytest.mark.parametrize("kind", ["bkt", "extended"])
@pytest.mark.parametrize("rule", ["strict", "face_value", "tempered", "unaided_only"])
def test_live_and_batch_predictions_agree(kind, rule, tmp_path):
    fit(varied_table(), kind, evidence=rule, forgetting=True).save(tmp_path / "model.json")
    tutor = gk.Tutor(course(policy=f"{{evidence: {rule}}}"), model=tmp_path / "model.json")
    rng, rows, live = random.Random(0), [], []
    for _ in range(300):
        who, concepts = rng.choice("uvw"), rng.sample("abcz", rng.randint(1, 3))
        problem = rng.choice([*DIFFICULTIES, "p99", "not-in-the-course", None])
        right, level = rng.random() < 0.7, rng.choice(LEVELS)
        live.append(tutor.predict(who, concept=concepts, problem=problem))
        tutor.record(who, concept=concepts, problem=problem, correct=right, assistance=level)
        rows.append((who, concepts, problem, right, level))
    log = table(rows, ("learner", "concept", "problem", "correct", "assistance"))
    assert predict(tmp_path / "model.json", log)["p_correct"].to_list() == pytest.approx(live)


def practise(tutor, seed):
    """The tutor's prediction for each first try, as learners work through tasks with retries."""
    rng, chances, at = random.Random(seed), [], START
    for learner in map(str, range(8)):
        for _ in range(40):
            at += timedelta(seconds=20)
            if (task := tutor.next(learner, at=at)).kind == "done":
                break
            chances.append(tutor.predict(learner, problem=task.problem.id, step=task.step, at=at))
            for _ in range(2):
                right = rng.random() < 0.7
                tutor.record(learner, task=task.id, correct=right, assistance="none", at=at)
                if right:
                    break
    return chances


@pytest.mark.parametrize("kind", ["bkt", "extended"])
def test_a_model_of_a_tutors_own_events_is_served_as_it_predicts_them(kind):
    equations = gk.load_course(EXAMPLES / "courses" / "equations.yaml")
    before = gk.Tutor(equations)
    practise(before, seed=0)
    after = gk.Tutor(equations, model=fit(before.store, kind))
    live = practise(after, seed=1)
    log = read_log(after.store)
    rows = predict(after.model, log, course=equations).with_columns(index=log.opportunity_of_row())
    batch = rows.drop_nulls("index").unique("index").sort("index")["p_correct"]
    assert batch.to_list() == pytest.approx(live)


def test_an_override_beats_the_model_which_beats_the_policy(extended):
    tutor = gk.Tutor(course(", bkt: {pL0: 0.03}", "{bkt: {pL0: 0.07}}"), model=extended)
    assert [tutor.state("ada", name).p_learned for name in "abz"] == pytest.approx(
        [0.03, extended.parameters("b").prior, 0.07]
    )


def test_an_override_that_would_make_the_model_degenerate_is_refused():
    model = fit(varied_table(20), fixed={"slip": 0.4})
    with pytest.raises(gk.InputError, match="'a' does not go with the model"):
        gk.Tutor(course(", bkt: {pG: 0.7}"), model=model)


def test_forgetting_that_would_put_mastery_out_of_reach_is_refused():
    model = fit(table([("u", "a", 1)]), fixed={"forget": 0.2}, for_mastery=True)
    with pytest.raises(gk.InputError, match="'a' levels off"):
        gk.Tutor(course(), model=model)
    tutor = gk.Tutor(course(", bkt: {pF: 0.01}"), model=model)
    for _ in range(10):
        tutor.record("ada", concept="a", correct=True, assistance="none")
    assert tutor.state("ada", "a").mastery_state == "mastered"


def test_a_slip_that_caps_predictions_below_the_accuracy_traps_nobody():
    model = fit(varied_table(20), "bkt", fixed={"slip": 0.25})
    tutor = gk.Tutor(course(policy="{mastery: {accuracy: 0.8}}"), model=model)
    for count in range(1, 15):
        tutor.record("ada", concept="a", correct=True, assistance="none")
        assert (tutor.state("ada", "a").mastery_state == "mastered") is (count == 14)


def test_a_model_of_other_concepts_is_refused():
    with pytest.raises(gk.InputError, match="none of the concepts"):
        gk.Tutor(course(), model=fit(table([("u", "other", 1)])))


def test_the_extended_model_changes_no_mastery(extended):
    tutors = [gk.Tutor(course(), model=one) for one in (extended, fit(varied_table(), "bkt"))]
    rng = random.Random(0)
    for _ in range(60):
        answer = {"concept": rng.choice("abc"), "correct": rng.random() < 0.8, "at": START}
        states = []
        for tutor in tutors:
            tutor.record("ada", problem="p0", assistance="none", **answer)
            states.append(tutor.state("ada", answer["concept"], at=START))
        assert states[0] == attrs.evolve(states[1], accuracy=states[0].accuracy)


def test_target_success_serves_the_problem_nearest_its_target(extended):
    chances = {
        name: gk.Tutor(course(), model=extended).predict("ada", problem=name)
        for name in DIFFICULTIES
    }
    for name in "p0", "p6", "p11":
        selector = {"name": "target-success", "options": {"target": chances[name]}}
        assert gk.Tutor(course(), model=extended, selector=selector).next("ada").problem.id == name


def test_target_success_holds_success_nearer_80_percent_than_chance_does(extended):
    def miss(selector):
        tutor, rng = gk.Tutor(course(), model=extended, selector=selector), random.Random(0)
        for learner in map(str, range(30)):
            for _ in range(3):
                task = tutor.next(learner)
                chance = tutor.predict(
                    learner, task.concepts, problem=task.problem and task.problem.id
                )
                tutor.record(
                    learner, task=task.id, correct=rng.random() < chance, assistance="none"
                )
                yield abs(chance - 0.8)

    assert fmean(miss("target-success")) < fmean(miss("random")) / 2


def test_a_saved_model_loads_equal_and_saves_the_same_bytes(extended, tmp_path):
    model = extended.with_validity(Validity("exam", 14.0, 80, 0.5, (0.3, 0.6), internal=False))
    model.save(tmp_path / "one.json")
    loaded = gk.load_model(tmp_path / "one.json")
    loaded.save(tmp_path / "two.json")
    assert loaded == model
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    with pytest.raises(gk.InputError, match="validity"):
        model.with_validity("good")


def test_a_model_file_of_version_1_predicts_as_it_did():
    """The file was written by graspkit 0.1.0. Never write it anew: add one for a new version."""
    tutor = gk.Tutor(course(), model=FIXTURE)
    chances = [tutor.predict("ada", problem="p0")]
    for problem, right in ("p0", True), ("p4", False), ("p9", True):
        tutor.record("ada", problem=problem, correct=right, assistance="none")
        chances.append(tutor.predict("ada", problem="p3"))
    assert chances == pytest.approx([0.8991146, 0.8618258, 0.8032395, 0.8626821], abs=1e-6)


def test_a_model_file_of_version_2_predicts_as_it_did():
    """The file was written by graspkit 0.2.0. Never write it anew: add one for a new version."""
    tutor = gk.Tutor(course(), model=FIXTURE.with_name("model-version-2.json"))
    chances = [tutor.predict("ada", problem="p0", at=START)]
    for day, (problem, right) in enumerate([("p0", True), ("p4", False), ("p3", True)]):
        at = START + timedelta(day)
        tutor.record("ada", problem=problem, correct=right, assistance="none", at=at)
        chances.append(tutor.predict("ada", problem="p3", at=at + timedelta(1)))
    assert chances == pytest.approx([0.8677443, 0.729112, 0.6868749, 0.7680682], abs=1e-6)


def test_a_model_file_of_version_3_predicts_as_it_did():
    """The file was written by graspkit 0.3.0."""
    tutor = gk.Tutor(course(), model=FIXTURE.with_name("model-version-3.json"))
    assert tutor.predict("ada", "a") == pytest.approx(0.4301621, abs=1e-6)
    assert tutor.state("ada", "a").p_learned == pytest.approx(0.1)  # the course's, not the fit's


def test_a_model_of_version_1_predicts_a_log_as_it_serves_and_survives_saving(tmp_path):
    gk.load_model(FIXTURE).save(tmp_path / "again.json")
    assert gk.load_model(tmp_path / "again.json") == gk.load_model(FIXTURE)
    rows = [("u", "a", "p0", 1), ("u", "b", "p4", 0), ("u", "a", "p9", 1), ("u", "a", "p3", 1)]
    batch = predict(FIXTURE, table(rows, ("learner", "concept", "problem", "correct")))
    assert batch["p_correct"].to_list()[::3] == pytest.approx([0.8991146, 0.8626821], abs=1e-6)


@pytest.mark.parametrize(
    ("concepts", "matched"),
    [
        ("{id: box-and-whisker}", True),
        ("{id: plots, name: Box and Whisker}", True),
        ("{id: plots, name: Box and Whisker}, {id: again, name: box and whisker}", False),
        ("{id: plots, name: Box and Whisker}, {id: Box and Whisker}", False),
        ("{id: plots}", False),
    ],
)
def test_a_concept_is_matched_by_its_name_if_that_is_clear(concepts, matched):
    model = fit(table([("u", "Box and Whisker", 1), ("u", "z", 0)]), "bkt")
    named = gk.parse_course(f"{{course: {{id: c}}, concepts: [{concepts}, {{id: z}}]}}")
    why = gk.Tutor(named, model=model).explain("ada", next(iter(named.concepts)))
    assert (why.parameters == model.parameters("Box and Whisker")) is matched
    assert ("fit of 'Box and Whisker'" if matched else "does not have this concept") in str(why)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "Upgrade graspkit"),
        ('"version": 1', '"version": 1, "version": 1', "repeated"),
        ('"graspkit-model"', '"other"', "not a graspkit model"),
        ('"thin"', '"thinn"', "concepts > a > thin"),
        ('"forget": 0.0', '"forget": 0.999', "concepts > a > parameters: With pT"),
        ('"forget": 0.0', '"forget": NaN', "concepts > a > parameters > forget"),
        ('"forget": 0.0', '"forget": "0,1"', "concepts > a > parameters > forget"),
        ('"hint"', '"system"', "weights must list"),
        ("{", "[" * 100_000, "not a model's JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_model_file_is_refused_with_the_place(old, new, message, tmp_path):
    (tmp_path / "model.json").write_text(FIXTURE.read_text().replace(old, new, 1))
    with pytest.raises(gk.DataError, match=message):
        gk.load_model(tmp_path / "model.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_model_saved_again_by_an_editor_loads_the_same(encoding, tmp_path):
    text = json.dumps(json.loads(FIXTURE.read_text()), indent="\t", sort_keys=True)
    (tmp_path / "model.json").write_text(text, encoding, newline="\r\n")
    assert gk.load_model(tmp_path / "model.json") == gk.load_model(FIXTURE)


def test_a_model_cannot_be_changed(extended):
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        extended.extended = None
    with pytest.raises(TypeError):
        extended.extended.problem_difficulty["p0"] = 1.0
