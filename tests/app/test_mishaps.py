"""Two tabs, double clicks, lost replies and a server that fails."""

import pytest

from tests.app.tabs import PupilTab, expect, goal_that_starts_with, typed_question


@pytest.mark.parametrize(
    ("site", "typed"),
    [
        ("circuits", "banana"),
        ("algebra", "987654"),
        ("algebra", "banana"),
    ],
    indirect=["site"],
)
def test_a_second_tab_is_told_that_the_question_is_answered(device, site, learner, typed):
    first, second = typed_question(device, site, learner), typed_question(device, site, learner)
    first.answer(right=True)
    second.box.fill(typed)
    second.press("Check")
    assert second.text("#feedback").startswith("Already answered")
    assert len(site.events(learner, "answer")) == 1
    second.press("Next")
    assert second.task.id != first.task.id


def test_two_tabs_each_keep_an_answer_while_the_server_is_down(device, site, learner):
    first = typed_question(device, site, learner)
    other = goal_that_starts_with(site, learner, lambda step: True, besides=first.task.concepts[0])
    second = PupilTab(device, site, learner, other).pass_lesson()
    asked = [tab.task.problem.id for tab in (first, second)]
    for tab in (first, second):
        tab.page.route("**/api/**", lambda route: route.abort())
        tab.answer(right=True)
        assert "cannot be reached. Your answer is kept" in tab.text("#trouble")
    for tab in (first, second):
        tab.page.close()
    assert site.tutor.events(learner) == ()

    later = PupilTab(device, site, learner)
    assert "has now been sent" in later.text("#notice")
    assert [event.problem for event in site.events(learner, "answer")] == asked
    later.reload()
    assert later.text("#notice") == ""


def test_a_double_click_skips_once_however_quick_the_server_is(device, site, learner):
    tab = PupilTab(device, site, learner).pass_lesson()
    tab.press("Skip")
    # The next question is already there when the second half of the double click lands.
    tab.pass_lesson().button("Skip").hover()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.settle()
    assert len(site.events(learner, "task_skip")) == 1


def test_a_skip_whose_reply_is_lost_is_one_skip(device, site, learner):
    tab = typed_question(device, site, learner)
    task = tab.task
    tab.lose_replies("skip")
    tab.press("Skip")
    tab.mend_network()
    tab.press("Try again")
    assert tab.task.id != task.id
    assert len(site.events(learner, "task_skip")) == 1


def test_a_hint_whose_reply_is_lost_is_one_hint(device, site, learner):
    def has_two_hints(step):
        return len(step.hints) > 1

    # Circuits opens each concept with a step that has one hint.
    tab = PupilTab(device, site, learner).pass_lesson()
    while not has_two_hints(tab.step):
        tab.press("Skip")
        tab.pass_lesson()
    tab.lose_replies("hint")
    tab.press("Get a hint")
    assert len(site.tutor.show(learner, tab.task.id).hints) == 1
    tab.mend_network()
    tab.press("Get a hint")
    assert tab.hints.count() == len(site.tutor.show(learner, tab.task.id).hints) == 1


def test_an_answer_whose_reply_is_lost_is_one_answer(device, site, learner):
    tab = typed_question(device, site, learner)
    tab.lose_replies("submit")
    tab.answer(right=True)
    tab.mend_network()
    tab.press("Check")
    assert tab.text("#feedback .headline") == "Right."
    assert len(site.events(learner, "answer")) == 1


def test_a_request_that_hangs_is_given_up(device, site, learner):
    device.clock.install()
    tab = typed_question(device, site, learner)
    hanging = []
    tab.page.route("**/api/submit?*", lambda route: hanging.append(route), times=1)
    tab.enter(right=True)
    with tab.page.expect_request("**/api/submit?*"):
        tab.button("Check").click()
    tab.page.clock.fast_forward("01:00")
    expect(tab.page.get_by_role("alert")).to_contain_text("taking too long")
    hanging[0].abort()
    tab.press("Try again")
    assert tab.text("#feedback .headline") == "Right."


def test_a_server_error_is_called_what_it_is(device, site, learner):
    tab = typed_question(device, site, learner)
    tab.page.route("**/api/submit?*", lambda route: route.fulfill(status=500, body="Error"))
    tab.answer(right=True)
    assert "Something went wrong on the server." in tab.text("#trouble")
    assert tab.box.input_value() == tab.step.correct
    tab.mend_network()
    tab.press("Try again")
    assert tab.text("#feedback .headline") == "Right."
    assert not tab.page.locator("#trouble").is_visible()


def test_an_answer_that_always_fails_does_not_hold_the_pupil_up(device, site, learner):
    tab = typed_question(device, site, learner)
    task = tab.task
    tab.page.route("**/api/submit?*", lambda route: route.fulfill(status=500, body="Error"))
    tab.answer(right=True)
    tab.reload()
    tab.press("Skip")
    assert tab.task.id != task.id


def test_a_reload_keeps_the_typed_text_and_the_hints(device, site, learner):
    tab = typed_question(device, site, learner)
    tab.press("Get a hint")
    tab.box.fill("half of an ans")
    tab.reload()
    assert tab.box.input_value() == "half of an ans"
    assert tab.hints.count() == 1
