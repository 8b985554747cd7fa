"""A vendor's own questions: fits and batch predictions treat them as the live tutor does."""

import random
from datetime import timedelta

import pytest

import graspkit as gk
from graspkit.analysis import fit, predict, read_log, to_xapi
from tests.support import START

NO_PROBLEMS = gk.parse_course("course: {id: c}\nconcepts: [{id: a}, {id: b}, {id: z}]")
SOME_PROBLEMS = gk.parse_course("""
course: {id: c}
concepts: [{id: a}, {id: b}, {id: z}]
problems:
  - {id: q0, difficulty: 5, steps: [{concepts: [a]}]}
  - {id: hard, difficulty: 4, steps: [{concepts: [a]}]}
  - {id: easy, difficulty: 1, steps: [{concepts: [z]}]}
""")


def practise(tutor, concepts, problems, learners=3):
    """The tutor's prediction before each answer, in the order of the log."""
    rng, chances, at = random.Random(0), [], START
    for learner in map(str, range(learners)):
        for _ in range(80):
            at += timedelta(minutes=rng.choice([1, 5, 600]))
            question = {
                "concept": rng.sample(concepts, rng.choice([1, 1, 2])),
                "problem": rng.choice(problems),
                "variant": rng.choice([None, "x=1", "x=2"]),
                "difficulty": rng.choice([None, 1, 4.5]),
                "guess": rng.choice([None, 0, 0.25]),
                "at": at,
            }
            chances.append(tutor.predict(learner, **question))
            tutor.record(learner, correct=rng.random() < 0.7, assistance="none", **question)
    return chances


def tutor_of(course, model=None):
    return gk.Tutor(course, model=model, clock=lambda: START + timedelta(days=365))


@pytest.fixture(scope="module", params=["built-in", "fitted"])
def model(request):
    """The fitted one has met neither the concept z nor the problem q2."""
    if request.param == "built-in":
        return None
    tutor = tutor_of(NO_PROBLEMS)
    practise(tutor, ["a", "b"], ["q0", "q1"], learners=8)
    return fit(tutor)


@pytest.mark.parametrize(
    ("course", "given"),
    [(NO_PROBLEMS, None), (NO_PROBLEMS, NO_PROBLEMS), (SOME_PROBLEMS, SOME_PROBLEMS)],
    ids=["course not given", "no problems", "some problems"],
)
def test_batch_predictions_are_the_tutors(model, course, given):
    tutor = tutor_of(course, model)
    live = practise(tutor, ["a", "b", "z"], ["q0", "q1", "q2", None])
    for source in (tutor, to_xapi(tutor.store.scan(), home_page="https://example.org")):
        assert predict(model, source, course=given)["p_correct"].to_list() == pytest.approx(live)


def test_a_question_beside_a_task_gets_a_difficulty_that_the_tutor_serves():
    tutor, rng = tutor_of(NO_PROBLEMS), random.Random(0)
    for learner in map(str, range(60)):
        for number in range(3):
            problem, chance = rng.choice([("easy", 0.9), ("hard", 0.2)])
            tutor.record(
                learner,
                task=tutor.next(learner).id,
                problem=problem,
                variant=f"n={number}",
                correct=rng.random() < chance,
                assistance="none",
            )
    model = fit(tutor)
    assert model.extended.problem_difficulty.keys() == {"easy", "hard"}
    assert not model.extended.step_difficulty
    served = tutor_of(NO_PROBLEMS, model)
    easy, hard = (served.predict("new", "a", problem=name) for name in ("easy", "hard"))
    assert easy > hard + 0.4


def test_a_fit_tells_a_new_variant_from_a_repeat():
    """Here the same variant again is easy, and any other is hard."""
    tutor, rng = tutor_of(NO_PROBLEMS), random.Random(0)
    for learner in map(str, range(80)):
        last = None
        for _ in range(12):
            variant = rng.choice("xy")
            correct = rng.random() < (0.95 if variant == last else 0.3)
            asked = {"concept": "a", "problem": "template", "variant": variant}
            tutor.record(learner, correct=correct, assistance="none", **asked)
            last = variant
    served = tutor_of(NO_PROBLEMS, fit(read_log(tutor)))
    served.record("new", correct=True, assistance="none", **asked | {"variant": "x"})
    again, other = (served.predict("new", **asked | {"variant": name}) for name in "xy")
    assert again > other + 0.25


@pytest.mark.parametrize(("level", "chance"), [(1, 0.85), (5, 0.3)])
def test_a_fit_does_not_count_the_logs_usual_difficulty_twice(level, chance, tmp_path):
    tutor, rng = tutor_of(NO_PROBLEMS), random.Random(0)
    for learner in map(str, range(400)):
        for _ in range(3):
            right = rng.random() < chance
            tutor.record(learner, concept="a", difficulty=level, correct=right, assistance="none")
    fit(tutor).save(tmp_path / "model.json")
    served = tutor_of(NO_PROBLEMS, tmp_path / "model.json")
    usual = served.predict("new", "a", difficulty=level)
    assert usual == pytest.approx(chance, abs=0.05)
    assert served.predict("new", "a") == pytest.approx(usual)
    assert (served.predict("new", "a", difficulty=3) > usual) is (level == 5)
    batch = predict(tmp_path / "model.json", tutor)["p_correct"]
    assert batch.mean() == pytest.approx(chance, abs=0.04)
