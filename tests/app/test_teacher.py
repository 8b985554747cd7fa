"""The teacher's page."""

import pytest

from tests.app.tabs import PHONE, Tab, expect


@pytest.fixture
def concept(site):
    return site.tutor.course.concepts[next(iter(site.tutor.course.goals.values())).concepts[0]]


@pytest.fixture
def pupil(site, learner, concept):
    """Someone who is stuck, and whose name looks like markup."""
    name = f"<b>{learner}</b>"
    for _ in range(12):
        site.tutor.record(name, concept=concept.id, correct=False, assistance="none")
    return name


def test_enter_decides_nothing_until_an_action_is_chosen(device, site, pupil, concept):
    tab = Tab(device, "/teacher.html")
    assert f"Stuck on {concept.name}." in tab.text(f"#stuck li:has-text('{pupil}')")
    tab.press(f"{pupil}, {concept.name}: Stuck")
    tab.page.get_by_label("Reason").fill("Showed me in class")
    tab.key("Enter")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    assert site.tutor.explain(pupil, concept.id).override is None

    tab.page.get_by_label("Mark as mastered").check()
    tab.press("Save")
    override = site.tutor.explain(pupil, concept.id).override
    assert (override.by, override.reason) == ("teacher", "Showed me in class")
    assert pupil not in tab.text("#stuck")
    expect(tab.button(f"{pupil}, {concept.name}: Set by teacher")).to_be_focused()

    tab.press("Undo")
    assert site.tutor.state(pupil, concept.id).basis is None
    assert pupil in tab.text("#stuck")


def test_a_reset_can_be_taken_back_on_a_later_visit(device, site, pupil, concept):
    tab = Tab(device, "/teacher.html")
    tab.press(f"Decide for {pupil}")
    tab.page.get_by_label("Start afresh").check()
    tab.page.get_by_label("Reason").fill("<i>Was ill</i>")
    tab.press("Save")
    assert site.tutor.state(pupil, concept.id).total_attempts == 0

    tab.reload()
    tab.press(f"{pupil}, {concept.name}: Not started")
    assert "Reason: <i>Was ill</i>" in tab.text("dialog")
    tab.press("Take it back")
    assert site.tutor.state(pupil, concept.id).total_attempts == 12


def test_the_class_is_shown_by_goal(device, site, pupil):
    tab, course = Tab(device, "/teacher.html"), site.tutor.course
    assert tab.page.locator("table").bounding_box()["width"] < 2 * tab.page.viewport_size["width"]
    goal = list(course.goals.values())[1]
    tab.choose_goal(goal.id)
    names = [course.concepts[concept].name for concept in goal.concepts]
    assert tab.page.locator("thead th").all_inner_texts() == ["Learner", *names]


def test_names_stay_in_sight_on_a_phone(device, pupil):
    tab = Tab(device, "/teacher.html")
    tab.page.set_viewport_size(PHONE)
    row = tab.page.get_by_role("row").filter(has_text=pupil)
    row.get_by_role("button").last.scroll_into_view_if_needed()
    assert tab.page.locator("#scroller").evaluate("(box) => box.scrollLeft") > 0
    expect(row.get_by_role("rowheader")).to_be_in_viewport(ratio=0.9)
    assert not tab.scrolls_sideways()
