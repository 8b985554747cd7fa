import os
from pathlib import Path

import pytest

import graspkit as gk
from graspkit.simulation import AfmLearners, read_afm, simulate
from graspkit.testing import check_selector

# The paper's data is not part of this repository.
PAPER = Path(os.environ.get("GRASPKIT_DATA", "data")) / "fast-forwarding"

COURSE = """
course: {id: scores}
concepts: [{id: a}, {id: b}, {id: c}]
problems:
  - {id: two-over-one, steps: [{concepts: [a]}, {concepts: [b]}]}
  - {id: three-over-one, steps: [{concepts: [a, b]}, {concepts: [c]}]}
  - {id: three-over-two, steps: [{concepts: [a]}, {concepts: [b, c]}]}
"""


@pytest.mark.parametrize("name", ["mastery-hard-as-coded", "mastery-easy-as-coded"])
def test_conformance(name):
    check_selector(name)


def test_only_the_last_step_divides():
    course = gk.parse_course(COURSE)
    hard = gk.Tutor(course, selector="mastery-hard-as-coded")
    easy = gk.Tutor(course, selector="mastery-easy-as-coded")
    assert hard.next("ada").problem.id == "three-over-one"
    assert easy.next("ada").problem.id == "three-over-two"


def test_a_problem_whose_last_step_is_mastered_is_passed_over():
    tutor = gk.Tutor(gk.parse_course(COURSE), selector="mastery-hard-as-coded")
    for _ in range(3):
        tutor.record("ada", concept="b", correct=True, assistance="none")
    # The other two now score the same, so the first of them is served.
    assert tutor.next("ada").problem.id == "three-over-one"


@pytest.mark.skipif(not PAPER.is_dir(), reason="set GRASPKIT_DATA to the paper's data")
def test_the_papers_figures():
    result = simulate(
        gk.load_course(PAPER / "course.yaml"),
        selectors=["mastery-hard-as-coded", "mastery-easy-as-coded"],
        fast_forwards=["off", "remaining-mastered"],
        population=AfmLearners(read_afm(PAPER / "afm.csv")),
        learners=2000,
    )
    hard, easy = (result.change(run) for run in result.runs[1::2])
    assert hard == pytest.approx(-0.357, abs=0.01)
    assert easy == pytest.approx(0, abs=0.01)
