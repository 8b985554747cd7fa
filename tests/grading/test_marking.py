"""Grading and the learner's view, for all six problem types."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graspkit.course import Problem, ProblemType, Step, load_course
from graspkit.errors import DataError, InputError
from graspkit.grading import grade, present
from tests.grading.steps import problem
from tests.support import DATA, needs_data

CHOICE = problem("multiple_choice", "1", "red", "green", "blue", explanation="Grass.", hints=("G",))
TRUTH = problem("true_false", "false")
ORDER = problem("ordering", "2,0,1", "two", "three", "one")
PAIRS = problem("matching", "0,1,2,3", "cat|mammal", "ant | insect", "dog|mammal", "cod|fish")
ANIMALS = {"cat": "mammal", "ant": "insect", "dog": "mammal", "cod": "fish"}
SEEDS = st.integers() | st.text()


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        (CHOICE, "green", "blue"),
        (CHOICE, " green\n", "red"),
        (problem("scenario", "0", "2", "1", "0"), "2", "0"),
        (problem("multiple_choice", "1", "a b", "a  b"), "a  b", "a b"),
        (TRUTH, False, True),
        (TRUTH, " FALSE ", "true"),
        (problem("true_false", "0", "True", "False"), True, False),
        (ORDER, ["one", "two", "three"], ["two", "three", "one"]),
        (PAIRS, ANIMALS, {**ANIMALS, "dog": "fish"}),
        (PAIRS, list(ANIMALS.values()), ["mammal"] * 4),
        (problem("matching", "1,0", "a|x", "b|y"), {"a": "y", "b": "x"}, {"a": "x", "b": "y"}),
    ],
)
def test_right_is_right_and_wrong_is_wrong(asked, right, wrong):
    assert grade(asked, right).correct is True
    assert grade(asked, wrong).correct is False
    assert not grade(asked, wrong)
    assert grade(asked, grade(asked, wrong).expected)


@given(SEEDS)
def test_indices_are_those_of_the_view(seed):
    for asked, texts in [(ORDER, ["one", "two", "three"]), (PAIRS, ANIMALS.values())]:
        indices = list(map(present(asked, seed=seed).options.index, texts))
        assert grade(asked, indices, seed=seed)
        assert not grade(asked, indices[::-1], seed=seed)
    for asked, text in [(CHOICE, "green"), (TRUTH, "False")]:
        shown = present(asked, seed=seed).options
        assert [shown[i] for i in range(len(shown)) if grade(asked, i, seed=seed)] == [text]


@given(SEEDS)
def test_the_view_tells_nothing_of_the_key_or_the_written_order(seed):
    other = problem("multiple_choice", "0", "blue", "red", "green", hints=("B",))
    assert present(CHOICE, seed=seed) == present(other, seed=seed)
    assert "volt" not in present(problem("fill_blank", "volt", "volt"), seed=seed).to_json()
    assert present(ORDER, seed=seed).options != ("one", "two", "three")
    for pairs in (PAIRS, problem("matching", None, *PAIRS.steps[0].options)):
        view = present(pairs, seed=seed)
        assert view.left == tuple(ANIMALS)
        assert sorted(view.options) == ["fish", "insect", "mammal"]
        assert view.options != ("mammal", "insect", "fish")


def test_the_right_option_lands_anywhere_alike():
    places = Counter(present(CHOICE, seed=seed).options.index("green") for seed in range(900))
    assert all(250 < places[place] < 350 for place in range(3))
    pair = problem("ordering", "0,1", "a", "b")
    assert len({present(pair, seed=seed).options for seed in range(20)}) == 2


@given(SEEDS)
def test_shuffling_keeps_options_meaningful(seed):
    summed = problem("multiple_choice", "2", "x", "y", "All of the above")
    assert present(summed, seed=seed).options[-1] == "All of the above"
    assert present(problem("scenario", "0", "No", "Yes"), seed=seed).options == ("Yes", "No")
    for lettered in (
        problem("multiple_choice", "2", "x", "y", "Both A and B"),
        problem("multiple_choice", "1", "x", "y", "z", explanation="Option B is best."),
        problem("multiple_choice", "1", "x", "y", "z", explanation="If you chose B, well done."),
        problem("multiple_choice", "1", "x", "y", "z", explanation="C is wrong, as z is last."),
        problem("multiple_choice", "1", "x", "y", "z", hints=("Rule out the first option.",)),
        problem("multiple_choice", "1", "x", "y", "z", shuffle=False),
    ):
        assert present(lettered, seed=seed).options == lettered.steps[0].options


def test_an_author_can_insist_on_shuffling():
    asked = problem("multiple_choice", "1", "x", "y", explanation="Option B", shuffle=True)
    assert len({present(asked, seed=seed).options for seed in range(20)}) == 2


def test_each_step_has_its_own_view_and_key():
    steps = (CHOICE.steps[0], Step(("c",), "2 + 2 = _", ProblemType.FILL_BLANK, correct="4"))
    both = Problem("p", "course", "p", steps, ("c",), "Two things.")
    view = present(both, step=1, seed=0)
    assert (view.stem, view.question, view.step_count) == ("Two things.", "2 + 2 = _", 2)
    assert grade(both, "4", step=1)


def test_a_grade_turns_into_json():
    assert json.loads(grade(PAIRS, ANIMALS).to_json())["expected"] == ANIMALS
    assert grade(CHOICE, "red").to_dict() == {
        "correct": False,
        "expected": "green",
        "explanation": "Grass.",
        "score": 0,
    }


@pytest.mark.parametrize(
    ("asked", "answer", "more", "message"),
    [
        (CHOICE, 1, {}, "Pass the seed"),
        (CHOICE, "1", {"seed": 0}, "not among"),
        (CHOICE, -1, {"seed": 0}, "not among"),
        (CHOICE, True, {"seed": 0}, "not among"),
        (CHOICE, "red", {"step": 1}, "no step 1"),
        (CHOICE, "red", {"seed": 0.5}, "seed must be"),
        (TRUTH, "maybe", {}, "true or false"),
        (TRUTH, None, {}, "true or false"),
        (ORDER, "one,two,three", {}, "list of options"),
        (ORDER, ["one", "one", "two"], {}, "each of the 3"),
        (PAIRS, {"cat": "mammal"}, {}, "must map each"),
        (problem("fill_blank", "none"), None, {}, "text or a number"),
        (problem(None, None), "x", {}, "grade it yourself"),
        (None, "x", {}, "task without a problem"),
    ],
)
def test_a_malformed_answer_is_an_error_and_no_miss(asked, answer, more, message):
    with pytest.raises(InputError, match=message):
        grade(asked, answer, **more)


def test_a_key_that_does_not_fit_names_its_problem():
    with pytest.raises(DataError, match=r"'p'.*has index 1"):
        grade(problem("multiple_choice", "b", "a", "b"), "b")


def right_and_wrong(step):
    """Read straight from the file's fields, apart from the grader's own key."""
    if step.type == "true_false":
        return step.correct == "true", step.correct != "true"
    if step.type in ("fill_blank", "number"):
        return step.correct.upper(), step.correct + "1"
    if step.type == "ordering":
        order = [step.options[int(index)] for index in step.correct.split(",")]
        return order, order[::-1]
    if step.type == "matching":
        pairs = dict(map(str.strip, option.split("|")) for option in step.options)
        return pairs, dict.fromkeys(pairs, next(iter(pairs.values())))
    return step.options[int(step.correct)], step.options[int(step.correct) - 1]


@needs_data
def test_every_real_problem():
    paths = [*(DATA / "courses").glob("*.yaml"), DATA / "courses" / "academy" / "academy.yaml"]
    problems = [each for path in paths for each in load_course(path).problems.values()]
    assert len(problems) == 638
    for each in problems:
        right, wrong = right_and_wrong(each.steps[0])
        assert grade(each, right) and not grade(each, wrong), each.id
        assert not any("|" in text for text in present(each, seed=1).left)
