"""The figures of Xia et al. (2025), from their code and from a separate implementation."""

import pytest

import graspkit as gk
from graspkit.simulation import AfmLearners, read_afm, simulate
from tests.support import DATA, needs_data

PAPER = DATA / "fast-forwarding"
pytestmark = needs_data


def compare(selector, learners):
    return simulate(
        gk.load_course(PAPER / "course.yaml"),
        selectors=selector,
        fast_forwards=["off", "remaining-mastered"],
        population=AfmLearners(read_afm(PAPER / "afm.csv")),
        learners=learners,
    ).runs


@pytest.mark.parametrize(
    ("selector", "learners", "without", "skipping", "within"),
    [
        ("random", 3000, 41, 34.5, 0.05),
        ("mastery-easy", 400, 34.4, 28.6, 0.05),
        ("mastery-hard", 10_000, 12.5, 3.6, 0.05),
        ("focused-practice", 400, 16.0, 14.5, 0.15),
    ],
)
def test_the_built_in_selectors(selector, learners, without, skipping, within):
    off, on = compare(selector, learners)
    assert off.overpractice == pytest.approx(without, rel=within)
    assert on.overpractice == pytest.approx(skipping, rel=within)
    assert on.underpractice == off.underpractice == 0


def test_the_deterministic_selector():
    order = (PAPER / "fixed-order.txt").read_text().splitlines()
    off, on = compare({"name": "fixed-order", "options": {"order": order}}, 100)
    assert (off.overpractice, on.overpractice) == pytest.approx((163, 149), rel=0.01)


def test_looking_ahead_beats_the_papers_best():
    _, on = compare("least-overpractice", 500)
    assert on.overpractice <= 1.5
    assert on.mastered_share == 1
