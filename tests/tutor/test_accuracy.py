"""The built-in predictor, and accuracy as a condition of mastery."""

import json
import math
import random
from datetime import timedelta

import pytest

import graspkit as gk
from graspkit.knowledge.model_file import BUILT_IN_FILE
from graspkit.simulation import simulate
from tests.benchmarks.bench_claims import mastered
from tests.support import EXAMPLES, START
from tests.tutor.builders import SELECTORS, answer, course, day, finish, practise, states, steps

CHOICE = {"type": "multiple_choice", "options": ["w", "x", "y", "z"], "correct": 0}


def problem(name, difficulty=3, **step):
    return {"id": name, "difficulty": difficulty, "steps": [{"concepts": ["a"], **step}]}


def demanding(accuracy, *concepts, **rest):
    return gk.Tutor(course(*concepts or "a", policy={"mastery": {"accuracy": accuracy}}, **rest))


def answers_to_master(tutor, concept="a"):
    count = 0
    while tutor.state("ada", concept).mastery_state != "mastered":
        practise(tutor, concept, "1")
        count += 1
    return count


def test_the_first_two_predictions_follow_the_documented_formula():
    w = json.loads(BUILT_IN_FILE.read_text())["extended"]
    tutor = gk.Tutor(course("a"))
    expected = 1 / (1 + math.exp(-w["intercept"] - w["first_weight"]))
    first = w["intercept"] + w["first_weight"] + w["lift"]
    assert tutor.predict("ada", "a") == pytest.approx(1 / (1 + math.exp(-first)))

    practise(tutor, "a", "1", at=START)
    ahead = sum(
        trend["weight"] * (1 - expected) / (expected * (1 - expected) + trend["damping"])
        for trend in w["learner_trends"] + w["concept_trends"]
    )
    second = w["intercept"] + w["practice_weight"] * math.log(2) + ahead + w["lift"]
    assert tutor.predict("ada", "a", at=START) == pytest.approx(1 / (1 + math.exp(-second)))


def test_with_no_model_predictions_follow_ability_help_and_time():
    tutor = gk.Tutor(course("a", "b"))
    practise(tutor, "a", "1111", at=START)
    practise(tutor, "a", "1111", learner="helped", assistance="hint", at=START)
    ada, new, helped = (tutor.predict(who, "b", at=START) for who in ("ada", "new", "helped"))
    assert ada > new > helped
    now, tomorrow, later = (tutor.predict("ada", "a", at=START + timedelta(d)) for d in (0, 1, 30))
    assert now > tomorrow > later


def test_stated_difficulty_options_and_repeats_count():
    problems = [problem("easy", 1), problem("usual"), problem("hard", 5), problem("pick", **CHOICE)]
    tutor = gk.Tutor(course("a", problems=[*problems, problem("other")]))
    easy, usual, hard, pick = (tutor.predict("ada", problem=each["id"]) for each in problems)
    assert easy > usual > hard
    assert pick == pytest.approx(0.25 + 0.75 * usual)

    for learner, name in ("ada", "usual"), ("bo", "pick"):
        tutor.record(learner, problem=name, correct=True, assistance="none")
    assert tutor.predict("ada", problem="usual") > tutor.predict("ada", problem="other")
    assert tutor.predict("ada", problem="other") > tutor.predict("bo", problem="other")


def test_state_and_explain_give_the_accuracy_where_the_condition_is_off():
    tutor = gk.Tutor(course("a", problems=[problem("p", 4, **CHOICE), problem("q", 2)]))
    practise(tutor, "a", "111", at=START)
    for at in START, START + timedelta(5):
        chance = tutor.predict("ada", "a", at=at)
        assert tutor.state("ada", "a", at=at).accuracy == chance
        assert f"on a typical problem, is {chance:.3f}." in str(tutor.explain("ada", "a", at=at))


def test_a_placement_moves_the_prediction_of_concepts_that_were_not_asked():
    chain = course("c0", *({"id": f"c{n}", "prerequisites": [f"c{n - 1}"]} for n in range(1, 30)))
    tutor = gk.Tutor(chain)
    tutor.start_diagnostic("ada")
    while (task := tutor.next("ada")).kind == "diagnostic":
        answer(tutor, task, int(task.concepts[0][1:]) < 15)
    unasked = [s for s in tutor.progress("ada").concepts.values() if not s.total_attempts]
    placed, others = ([s.accuracy for s in unasked if bool(s.basis) is b] for b in (True, False))
    assert min(placed) > max(others) + 0.1


@pytest.mark.parametrize("accuracy", [0.5, 0.8, 0.9])
def test_mastery_waits_for_the_accuracy_and_explain_counts_the_answers(accuracy):
    tutor = demanding(accuracy)
    practise(tutor, "a", "00")
    needed = tutor.explain("ada", "a").right_answers_needed
    practise(tutor, "a", "1" * (needed - 1))
    before = tutor.state("ada", "a")
    assert before.accuracy < accuracy or before.p_learned < 0.85
    assert answers_to_master(tutor) == 1
    assert tutor.state("ada", "a").accuracy >= accuracy


def test_a_concept_can_ask_for_its_own_accuracy():
    special = {"id": "b", "mastery": {"accuracy": 0.9}}
    plain, strict = (answers_to_master(gk.Tutor(course("a", special)), name) for name in "ab")
    assert plain == 3 < strict


@pytest.mark.slow
def test_blind_guessers_are_seldom_mastered_and_learners_are():
    assert mastered(options=4, learn=0.0, learners=200) <= 8
    assert mastered(options=4, learn=0.2, learners=200) >= 95


def test_steps_are_not_skipped_until_the_accuracy_is_reached():
    def skipped(accuracy):
        tutor = demanding(accuracy, "a", "b", problems=[steps("p", "b", "a")])
        practise(tutor, "a", "111")
        return answer(tutor, tutor.next("ada")).skipped

    assert skipped(0.5) and not skipped(0.95)


def test_plans_and_the_simulator_allow_for_it():
    easy, hard = demanding(0.5), demanding(0.9)
    for tutor in easy, hard:
        practise(tutor, "a", "11")
    assert easy.plan("ada", minutes=60).minutes < hard.plan("ada", minutes=60).minutes
    few, many = (simulate(each.course, learners=20).runs[0].steps for each in (easy, hard))
    assert many > 1.3 * few


@pytest.mark.parametrize("rate", [0.6, 1.0])
def test_a_learner_who_cannot_reach_it_is_flagged_and_gets_other_work(rate):
    unreachable = {"id": "a", "mastery": {"accuracy": 0.9999}}
    tutor, rng = gk.Tutor(course(unreachable, "b")), random.Random(0)
    for _ in range(30):
        task = tutor.next("ada")
        answer(tutor, task, task.concepts == ("b",) or rng.random() < rate)
    assert [row.concept for row in tutor.stuck()] == ["a"]
    assert tutor.state("ada", "b").mastery_state == "mastered"


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
def test_a_run_shows_an_accuracy_that_predictions_level_off_below(selector):
    taught = demanding(0.95, "a", {"id": "b", "prerequisites": ["a"]}).course
    tutor, run = gk.Tutor(taught, selector=selector), 59
    assert 0.95**run < 0.05 < 0.95 ** (run - 1)
    assert tutor.explain("ada", "a").right_answers_needed == run
    assert [each.concept for each in tutor.plan("ada", minutes=600).activities] == ["a", "b"]
    assert len(finish(tutor)) == 2 * run
    assert tutor.state("ada", "a").accuracy < 0.95
    assert not list(tutor.stuck())


def test_a_teachers_grant_waives_it_until_a_reset():
    tutor = demanding(0.95)
    tutor.set_mastery("ada", "a", by="teacher", at=START)
    assert tutor.explain("ada", "a", at=day(2)).right_answers_needed == 1
    for outcomes in "1", "1110", "01111":
        practise(tutor, "a", outcomes, at=day(2))
        state = tutor.state("ada", "a", at=day(2))
        assert (state.mastery_state, state.basis) == ("mastered", "teacher")
    tutor.reset("ada", "a", by="teacher", at=day(3))
    practise(tutor, "a", "11111", at=day(3))
    assert tutor.state("ada", "a", at=day(3)).mastery_state == "in_progress"


def test_a_class_view_gives_each_learners_accuracy_on_concepts_not_met():
    hard = problem("p", 5) | {"steps": [{"concepts": ["d"]}]}
    tutor = gk.Tutor(course(*"abc", {"id": "d", "bkt": {"pL0": 0.3}}, problems=[hard]))
    practise(tutor, "a", "111", at=START)
    practise(tutor, "b", "000", learner="bo", at=START)
    rows = tutor.class_view(at=START).learners
    assert rows == {who: states(tutor, who, at=START) for who in ("ada", "bo")}
    assert rows["ada"]["c"].accuracy > rows["bo"]["c"].accuracy > rows["bo"]["d"].accuracy


def test_matching_is_easier_to_guess_where_right_sides_repeat():
    pairs = {"type": "matching", "options": ["cat|pet", "dog| pet", "oak|tree"], "correct": "0,1,2"}
    tutor = gk.Tutor(course("a", problems=[problem("typed"), problem("pairs", **pairs)]))
    typed = tutor.predict("ada", problem="typed")
    assert tutor.predict("ada", problem="pairs") == pytest.approx(1 / 3 + 2 / 3 * typed)


def test_validate_knows_that_accuracy_stops_guessers(tmp_path):
    coin = {"type": "true_false", "question": "So?", "correct": True}

    def rules(**mastery):
        text = {"course": {"id": "c"}, "concepts": [{"id": "a"}], "policy": {"mastery": mastery}}
        mastery["guessRisk"] = 1
        (tmp_path / "c.json").write_text(json.dumps(text | {"problems": [problem("p", **coin)]}))
        return {finding.rule for finding in gk.validate(tmp_path / "c.json").findings}

    assert "guessable" in rules(threshold=0.3)
    assert "guessable" not in rules(threshold=0.3, accuracy=0.9)
    assert "unmasterable" in rules(accuracy=0.999) - rules(accuracy=0.99)


@pytest.mark.parametrize("name", ["circuits", "equations"])
def test_the_built_in_model_predicts_a_log_as_it_served_it(name):
    analysis = pytest.importorskip("graspkit.analysis")
    taught = gk.load_course(EXAMPLES / "courses" / f"{name}.yaml")
    tutor, rng, at, live = gk.Tutor(taught), random.Random(0), START, []
    for _ in range(200):
        at += timedelta(seconds=rng.choice([10, 600, 90_000]))
        asked = rng.choice(list(taught.problems.values())[:12])
        where = {"problem": asked.id, "step": rng.randrange(len(asked.steps)), "at": at}
        live.append(tutor.predict("ada", **where))
        tutor.record("ada", correct=rng.random() < 0.7, assistance="none", **where)
    batch = analysis.predict(None, tutor.store, course=taught)["p_correct"]
    assert batch.to_list() == pytest.approx(live)
