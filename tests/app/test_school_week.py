"""Assignments with dates, stuck learners and exam results, on both pages."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.app.servers import serving
from tests.app.tabs import PHONE, PupilTab, Tab, only_circuits

RETAKES = """
course: {id: retakes, name: Retakes}
sections: [{id: s, name: Basics, sectionExam: {questionCount: 2, retakeAfterHours: 24}}]
concepts: [{id: a, section: s}]
"""


@pytest.fixture(scope="module")
def retakes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("retakes")
    (folder / "course.yaml").write_text(RETAKES)
    with serving(folder / "course.yaml", folder) as running:
        yield running


@pytest.fixture
def goals(site):
    return list(site.tutor.course.goals.values())[:2]


def in_days(days):
    return datetime.now(UTC) + timedelta(days=days)


def work_until_done(site, learner, goal=None, *, right=lambda task: True, **rest):
    while (task := site.tutor.next(learner, goal=goal)).kind != "done":
        site.tutor.record(learner, task=task.id, correct=right(task), assistance="none", **rest)


def row(tab, card, learner):
    return tab.page.locator(f"{card} li").filter(has_text=learner)


def test_a_pupil_gets_the_open_assignment_and_then_waits_for_the_next(device, site, learner, goals):
    first, second = goals
    site.assign({"goal": second.id, "opens": in_days(0.2)}, {"goal": first.id, "due": in_days(3)})
    tab = PupilTab(device, site, learner)
    assert tab.text("#goal option:checked") == "My assignments"
    assert set(tab.task.concepts) <= set(first.concepts)
    assert "0%" in row(tab, "#assignments", first.name).inner_text()

    work_until_done(site, learner, first.id)
    tab.reload()
    assert "Every open assignment is done." in tab.text("main")
    assert "There is more for you on" in tab.text("main")
    assert "Finished" in row(tab, "#assignments", first.name).inner_text()
    assert "Not open" in row(tab, "#assignments", second.name).inner_text()

    site.set_clock_ahead(6 * 60)
    tab.reload()
    assert set(tab.task.concepts) <= set(second.concepts)


def test_a_stuck_pupil_is_told_so_and_the_teacher_is_told_why(device, site, learner, goals):
    concept = site.tutor.course.concepts[goals[0].concepts[0]]
    site.assign({"goal": concept.id})
    work_until_done(site, learner, concept.id, right=lambda task: False)
    said = PupilTab(device, site, learner).text("main")
    assert "Time to ask for help" in said and f"Stuck on {concept.name} for today." in said

    listed = row(Tab(device, "/teacher.html"), "#stuck", learner).inner_text()
    assert "Much practice, no mastery" in listed
    assert site.tutor.explain(learner, concept.id).summary in listed


@pytest.mark.parametrize("site", ["retakes"], indirect=True)
def test_a_pupil_is_told_to_wait_for_a_retake(device, site, learner):
    work_until_done(site, learner, right=lambda task: task.kind != "exam")
    said = PupilTab(device, site, learner).text("main")
    assert "Your exam must wait" in said and "can be taken again from" in said


def test_the_teacher_sees_who_may_miss_a_date(device, site, learner, goals):
    goal, slow, quick, done = goals[0], f"<i>{learner}</i>", f"{learner}-quick", f"{learner}-done"
    work_until_done(site, slow, goal.concepts[0], duration=800)
    work_until_done(site, quick, goal.concepts[0], duration=10)
    work_until_done(site, done, goal.id)
    site.assign({"goal": goal.id, "due": in_days(1.5)}, {"goal": goals[1].id, "opens": in_days(5)})
    tab = Tab(device, "/teacher.html")
    assert tab.page.locator("#dates h3").all_inner_texts() == [goal.name]
    assert "Likely to miss" in row(tab, "#dates", slow).inner_text()
    assert quick not in tab.text("#dates") and done not in tab.text("#dates")
    tab.page.set_viewport_size(PHONE)
    assert not tab.scrolls_sideways()

    site.assign({"goal": goal.id, "due": in_days(-1)})
    tab.reload()
    assert "Late" in row(tab, "#dates", quick).inner_text()
    assert done not in tab.text("#dates")


@only_circuits
def test_the_teacher_sees_exam_results_and_who_keeps_failing(device, site, learner):
    failing, passing = f"{learner}-failing", f"{learner}-passing"
    for score in (0.2, 0.3, 0.5):
        site.tutor.record_exam(failing, "foundations", passed=False, score=score)
    site.tutor.record_exam(passing, "foundations", passed=True)
    tab = Tab(device, "/teacher.html")
    assert "50%, after 3 sittings.\n\nNot passed" in row(tab, "#exams", failing).inner_text()
    assert "No score, after 1 sitting.\n\nPassed" in row(tab, "#exams", passing).inner_text()
    assert "Keeps failing the exam" in row(tab, "#stuck", failing).inner_text()
