"""Sitting the exam of circuits: six questions in 15 minutes, with five to get right."""

import pytest

from tests.app.tabs import PupilTab, only_circuits

pytestmark = only_circuits


@pytest.fixture
def tab(device, site, learner):
    while (task := site.tutor.next(learner)).kind != "exam":
        site.tutor.record(learner, task=task.id, correct=True, assistance="none")
    return PupilTab(device, site, learner)


def test_the_rules_the_limit_and_a_pass_are_shown(tab):
    for rule in ("Work on your own.", "6 questions", "80% to pass", "15 minutes"):
        assert rule in tab.text("main")
    tab.press("Start the exam")
    for number in range(1, 7):
        assert f"question {number} of 6" in tab.text("main")
        assert ("minutes left" in tab.text("main")) == (number > 1)
        assert not tab.button("hint").is_visible()
        tab.answer(right=number != 3)
    assert "You passed" in tab.text("main") and "Your score: 83%" in tab.text("main")
    tab.press("Continue")
    assert tab.task.kind != "exam"


def test_nothing_gives_a_miss_away_before_the_end(tab):
    tab.press("Start the exam")
    progress = tab.text("#progress")
    for _ in range(5):
        with tab.page.expect_response("**/api/submit?*") as sent:
            tab.answer(right=False)
        reply = sent.value.json()
        assert (reply["grade"], reply["transitions"], reply["can_retry"]) == (None, [], False)
        assert tab.text("#feedback") == ""
        assert tab.text("#progress") == progress
    tab.answer(right=False)
    assert "Not passed this time" in tab.text("main") and "Your score: 0%" in tab.text("main")
    assert tab.text("#progress") != progress


def test_a_pupil_is_told_that_an_answer_came_too_late(tab, site):
    tab.press("Start the exam")
    tab.answer(right=True)
    site.set_clock_ahead(16)
    tab.answer(right=True)
    assert "after the time was up" in tab.text("#notice")
    assert "Your score: 17%" in tab.text("main")


def test_a_pupil_who_left_an_exam_sees_its_result_on_returning(tab, device, site, learner):
    tab.press("Start the exam")
    tab.answer(right=True)
    tab.page.close()
    site.set_clock_ahead(60)
    assert "Your score: 17%" in PupilTab(device, site, learner).text("main")


def test_a_double_click_skips_one_exam_question(tab, site, learner):
    tab.press("Start the exam")
    tab.button("Skip (counts as wrong)").dblclick()
    tab.settle()
    for _ in range(5):
        tab.answer(right=True)
    assert "You passed" in tab.text("main")
    assert len(site.events(learner, "task_skip")) == 1


def test_a_second_sitting_starts_with_the_rules_and_has_its_own_result(tab, site, learner):
    tab.press("Start the exam")
    for _ in range(6):
        tab.press("Skip")
    assert "Your score: 0%" in tab.text("main")
    while (task := site.tutor.next(learner)).kind != "exam":
        site.tutor.record(learner, task=task.id, correct=True, assistance="none")
    tab.press("Continue")
    tab.reload()
    tab.press("Start the exam")
    for _ in range(6):
        tab.answer(right=True)
    assert "Your score: 100%" in tab.text("main")
