"""Questions with several picks, several blanks or variables, in the browser."""

import re

import pytest

from tests.app.servers import serving
from tests.app.tabs import PHONE, PupilTab

COURSE = r"""
course: {id: types}
concepts: [{id: primes}, {id: lines}]
problems:
  - id: primes
    concepts: [primes]
    type: multi_select
    question: Which are prime?
    options: ["2", "4", "5"]
    correct: [0, 2]
  - id: point
    concepts: [lines]
    variables: {a: {min: 2, max: 9}}
    type: blanks
    question: "y = {{a}} and y = x meet at x = ___, which is ___ the y-axis. Whole? ___"
    blanks:
      - {type: number, correct: "{{a}}"}
      - {type: multiple_choice, options: [left of, <b>on</b>, right of], correct: 2}
      - {type: true_false, correct: true}
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("types")
    (folder / "course.yaml").write_text(COURSE)
    with serving(folder / "course.yaml", folder) as running:
        yield running


def test_several_options_can_be_ticked(device, site, learner):
    tab = PupilTab(device, site, learner, "primes")
    tab.press("Check")
    assert "Choose at least one" in tab.text() and site.events(learner, "answer") == []
    for option in "25":
        tab.page.get_by_role("checkbox", name=option).check()
    tab.reload()
    tab.press("Check")
    assert tab.text("#feedback").startswith("Right.")


def test_the_blanks_of_a_template_are_answered_together(device, site, learner):
    tab = PupilTab(device, site, learner, "lines")
    tab.page.set_viewport_size(PHONE)
    a = re.search(r"y = (\d)", tab.text())[1]
    assert "x = ___(1), which is ___(2) the y-axis. Whole? ___(3)" in tab.text()
    tab.box.fill(a)
    for option in ("<b>on</b>", "True"):
        tab.page.get_by_role("radio", name=option).check()
    tab.press("Check")
    assert "Partly right" in tab.text("#feedback") and not tab.scrolls_sideways()
    tab.press("Show the answer")
    assert tab.text(".expected").split() == [a, "right", "of", "True"]
    first, _ = site.events(learner, "answer")
    assert (first.score, first.variant) == (pytest.approx(2 / 3), f"a={a}")
