"""What a pupil sees: lessons, questions, hints and feedback."""

from tests.app.tabs import (
    PHONE,
    PupilTab,
    expect,
    goal_that_starts_with,
    only_algebra,
    only_circuits,
    typed_question,
)


@only_circuits
def test_a_pupil_is_taught_before_being_asked(device, site, learner):
    tab = PupilTab(device, site, learner)
    assert "Voltage is the energy that each unit of charge" in tab.text()
    assert "A battery gives 18 J to 2 C of charge." in tab.text()
    assert "The SI unit of voltage" not in tab.text()
    tab.press("Try a question")
    assert "The SI unit of voltage" in tab.text()

    tab.answer(right=False)
    tab.press("Show the answer")
    tab.press("Next")
    assert "Worked example" in tab.text()


@only_circuits
def test_a_pupil_on_a_phone_finishes_the_course(device, site, learner):
    tab, types = PupilTab(device, site, learner), set()
    tab.page.set_viewport_size(PHONE)
    while "All done for now" not in tab.text():
        assert not tab.scrolls_sideways()
        if tab.page.locator("#continue").is_visible():
            tab.press(tab.text("#continue"))
            continue
        types.add(tab.step.type)
        is_exam = tab.task.kind == "exam"
        tab.answer(right=True)
        if not is_exam:
            assert tab.text("#feedback").startswith("Right.")
            tab.press("Next")
    assert {"ordering", "matching", "fill_blank", "multiple_choice", "true_false"} <= types
    assert "6 of 6 topics mastered" in tab.text()
    assert {event.assistance for event in site.events(learner, "answer")} == {"none"}


def test_help_still_counts_after_a_visit_to_another_lesson(device, site, learner):
    tab = typed_question(device, site, learner)
    goal, hinted = tab.page.get_by_label("Goal").input_value(), tab.task
    tab.take_every_hint()
    other = goal_that_starts_with(site, learner, lambda step: True, besides=goal)
    tab.page.goto(f"/?learner={learner}&goal={other}")
    tab.settle()
    tab.pass_lesson().answer(right=True)

    back = PupilTab(device, site, learner, goal).pass_lesson()
    assert back.task.id == hinted.id
    assert back.hints.count() == len(back.step.hints)
    back.answer(right=True)
    assert "You got there with help." in back.text("#feedback")
    elsewhere, returned = site.events(learner, "answer")
    assert elsewhere.assistance == "none"
    assert returned.assistance in ("hint", "example", "answer")


def test_a_miss_can_be_tried_again_even_after_a_reload(device, site, learner):
    tab = typed_question(device, site, learner)
    task = tab.task
    tab.answer(right=False)
    assert tab.text("#feedback") == "Not quite. Have another go."
    tab.reload()
    assert tab.task.id == task.id
    tab.answer(right=True)
    assert "You got there in the end." in tab.text("#feedback")
    assert site.tutor.state(learner, task.concepts[0]).total_attempts == 1


def test_a_pupil_who_gives_up_is_shown_the_answer(device, site, learner):
    tab = typed_question(device, site, learner)
    tab.press("Get a hint")
    tab.press("Show the answer")
    assert tab.text(".expected").strip() == tab.step.correct
    assert [event.correct for event in site.events(learner, "answer")] == [False]


@only_algebra
def test_an_unreadable_answer_is_asked_for_again(device, site, learner):
    goal = goal_that_starts_with(site, learner, lambda step: step.type == "number")
    tab = PupilTab(device, site, learner, goal)
    tab.box.fill("<b>((")
    tab.press("Check")
    assert tab.text("#feedback")
    assert site.tutor.events(learner) == ()
    tab.answer(right=True)
    assert [event.assistance for event in site.events(learner, "answer")] == ["none"]


@only_algebra
def test_figures_are_pictures_and_maths_is_typeset(device, site, learner):
    def has_figure_and_maths(step):
        hints = " ".join(step.hints)
        return "![" in hints and "$$" in hints and "$$" in step.question

    tab = PupilTab(
        device, site, learner, goal_that_starts_with(site, learner, has_figure_and_maths)
    )
    tab.page.set_viewport_size(PHONE)
    tab.take_every_hint()
    picture = tab.page.locator("#hints img").first
    assert picture.evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 0
    expect(tab.page.locator("#question math").first).to_be_visible()
    expect(tab.page.locator("#hints math").first).to_be_visible()
    assert "![" not in tab.text() and "$$" not in tab.text()
    assert not tab.scrolls_sideways()


@only_algebra
def test_a_scaffold_asks_before_it_answers(device, site, learner):
    def asks_second(step):
        return len(step.hints) > 2 and step.hint_level(1) == "hint" != step.hint_level(2)

    tab = PupilTab(device, site, learner, goal_that_starts_with(site, learner, asks_second))
    tab.press("Get a hint")
    tab.press("Another hint")
    assert "Answer" not in tab.text("#hints")
    tab.press("Another hint")
    assert "Answer" in tab.hints.last.inner_text()
    tab.answer(right=True)
    assert site.events(learner, "answer")[0].assistance in ("example", "answer")


def test_the_keyboard_goes_from_a_hint_to_the_answer(device, site, learner):
    tab = typed_question(device, site, learner)
    task, hint_button = tab.task, tab.page.locator("#hint")
    hint_button.focus()
    for _ in tab.step.hints:
        tab.key("Enter")
        expect(hint_button).to_be_focused()
    assert tab.hints.count() == len(tab.step.hints)
    tab.key("Tab")
    tab.key("Enter")
    expect(tab.box).to_be_focused()
    assert tab.task.id == task.id
    assert site.events(learner, "task_skip") == site.events(learner, "answer") == []

    tab.page.keyboard.type(tab.step.correct)
    tab.key("Enter")
    expect(tab.button("Next")).to_be_focused()


def test_arrow_keys_move_through_the_goals_without_a_reload(device, site, learner):
    tab, second = PupilTab(device, site, learner), list(site.tutor.course.goals.values())[1]
    goals = tab.page.get_by_label("Goal")
    tab.page.evaluate("window.sameLoad = true")
    goals.focus()
    tab.page.keyboard.press("ArrowDown")
    tab.key("ArrowDown")
    expect(goals).to_be_focused()
    assert goals.input_value() == second.id
    assert tab.page.evaluate("window.sameLoad")
    assert f"0 of {len(second.concepts)} topic" in tab.text("#mastered")
