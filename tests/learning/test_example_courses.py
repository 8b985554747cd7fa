"""The example courses load, use what they claim to, and their algebra is right."""

import re
from fractions import Fraction

import pytest

from graspkit.course import load_course
from graspkit.course.model import ProblemType
from tests.support import EXAMPLES

CIRCUITS = load_course(EXAMPLES / "courses" / "circuits.yaml")
EQUATIONS = load_course(EXAMPLES / "courses" / "equations.yaml")
EQUATION = re.compile(r"[−(\dx][−+\d x()/]* = [−+\d x]*[\dx]$")


def solution(text):
    """The root of the linear equation that the text ends with, in exact arithmetic."""
    left, right = EQUATION.search(text)[0].replace("−", "-").split(" = ")
    difference = re.sub(r"(\d)([x(])", r"\1*\2", f"({left}) - ({right})")
    at_0, at_1 = (eval(difference, {"x": Fraction(x)}) for x in (0, 1))
    return at_0 / (at_0 - at_1)


def test_the_solver_these_tests_rely_on():
    assert solution("Solve −2(x − 3) = 10") == -2
    assert solution("Solve (2x + 1)/3 = 5") == 7
    assert solution("Gather: 5x + 1 = 2x + 2") == Fraction(1, 3)


@pytest.mark.parametrize("course", [CIRCUITS, EQUATIONS], ids=lambda course: course.id)
def test_every_step_can_be_asked_hinted_graded_and_explained(course):
    for problem in course.problems.values():
        for step in problem.steps:
            assert step.question and step.hints and step.explanation, problem.id
            assert step.question_type.key() is not None, problem.id


def test_circuits_uses_every_problem_type():
    used = {step.type for problem in CIRCUITS.problems.values() for step in problem.steps}
    assert used >= set(ProblemType) - {
        ProblemType.NUMBER,
        ProblemType.EXPRESSION,
        ProblemType.BLANKS,
        ProblemType.MULTI_SELECT,
    }


def test_each_step_with_its_key_filled_in_keeps_the_solution():
    assert sum(problem.question.startswith("Solve") for problem in EQUATIONS.problems.values()) > 60
    for problem in EQUATIONS.problems.values():
        root = solution(problem.question)
        for step in problem.steps:
            filled = step.question.replace("___", step.correct.replace("-", "−"))
            assert solution(filled) == root, (problem.id, filled)
            # No other number would do, so the key is the only right answer.
            other = str(int(step.correct) + 100).replace("-", "−")
            assert solution(step.question.replace("___", other)) != root, problem.id


def test_solved_equations_end_in_a_foundational_skill():
    for problem in EQUATIONS.problems.values():
        if problem.question.startswith("Solve"):
            (last,) = problem.steps[-1].concepts
            assert not EQUATIONS.concepts[last].prerequisites
