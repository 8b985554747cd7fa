"""A section, or a course of an academy, is a goal, and its exam is part of it."""

import pytest
import yaml

import graspkit as gk
from tests.tutor.builders import course, day, finish, practise, taught

EXAM = {"questionCount": 2}
COURSE = course(
    taught("a", 4, section="one"),
    taught("b", 4, section="one"),
    taught("c", 4, section="last"),
    taught("free", 4),
    sections=[{"id": "one", "sectionExam": EXAM}, {"id": "last", "sectionExam": EXAM}],
    goals=[{"id": "unit", "concepts": ["a", "b"]}],
)


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(COURSE, store=store, clock=clock)


def kinds(tasks):
    return [task.kind for task in tasks]


@pytest.mark.parametrize("goal", ["one", "unit", ["a", "b"]])
def test_a_goal_that_holds_a_section_ends_with_its_exam(tutor, goal):
    for activities in (tutor.path("ada", goal), tutor.plan("ada", minutes=99, goal=goal)):
        assert [a.concept or a.section for a in activities.activities] == ["a", "b", "one"]
    assert tutor.progress("ada", goal=goal).exams == {"one": False}
    assert kinds(finish(tutor, goal=goal)) == ["learn"] * 6 + ["exam"] * 2
    assert tutor.progress("ada", goal=goal).exam_results == {"one": gk.ExamStanding(True, 1.0, 1)}
    assert tutor.path("ada", goal).activities == ()


def test_part_of_a_section_has_no_exam(tutor):
    assert kinds(finish(tutor, goal="a") + finish(tutor, goal="b")) == ["learn"] * 6
    assert tutor.progress("ada", goal="b").exams == {}


@pytest.mark.parametrize("goal", ["last", "c"])
def test_a_learner_who_works_by_goals_meets_the_last_exam(tutor, goal):
    finish(tutor, goal="unit")
    assert kinds(finish(tutor, goal=goal)) == ["learn"] * 3 + ["exam"] * 2
    assert tutor.progress("ada", goal=goal).exams == {"one": True, "last": True}


def test_the_exam_of_an_assignment_comes_before_work_that_is_due_later(tutor):
    work = [gk.Assignment("free", due=day(9)), gk.Assignment("one", due=day(2))]
    assert kinds(finish(tutor, assignments=work)) == ["learn"] * 6 + ["exam"] * 2 + ["learn"] * 3


def test_lessons_that_add_up_to_a_section_bring_its_exam(tutor):
    finish(tutor, assignments=[gk.Assignment("a", due=day(1)), gk.Assignment("b", due=day(2))])
    assert tutor.progress("ada").exams == {"one": True, "last": False}


def test_a_teacher_names_a_section(tutor):
    tutor.set_mastery("ada", "one", by="teacher")
    practise(tutor, "free", "111")
    assert [row.concept for row in tutor.due(goal="one", before=day(400))] == ["a", "b"]
    assert tutor.next("ada", goal="one").kind == "exam"
    practise(tutor, ["a", "free"], "0" * 12, learner="bo")
    assert [(row.learner, row.concept) for row in tutor.stuck(goal="one")] == [("bo", "a")]
    with pytest.raises(gk.NotFoundError, match="Did you mean 'last'"):
        tutor.next("ada", goal="lasst")


def test_a_goal_or_a_concept_wins_over_a_section_with_its_id():
    concepts = [{"id": name, "section": section} for name, section in ["ax", "bx", "xy", "cy"]]
    goals = [{"id": "y", "concepts": ["a"]}]
    tutor = gk.Tutor(course(*concepts, sections=[{"id": "x"}, {"id": "y"}], goals=goals))
    assert [list(tutor.progress("ada", goal=name).concepts) for name in "xy"] == [["x"], ["a"]]


def test_a_course_of_an_academy_is_a_goal(tmp_path, clock):
    for name in ("maths", "physics"):
        part = {
            "course": {"id": name},
            "sections": [{"id": "s", "sectionExam": EXAM}],
            "concepts": [taught("a", 4, section="s")],
        }
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(part))
    listed = [{"id": name, "file": f"{name}.yaml"} for name in ("maths", "physics")]
    manifest = tmp_path / "academy.yaml"
    manifest.write_text(yaml.safe_dump({"academy": {"id": "school"}, "courses": listed}))
    tutor = gk.Tutor(gk.load_course(manifest), clock=clock)
    assert {task.concepts for task in finish(tutor, goal="physics")} == {("physics:a",)}
    assert tutor.progress("ada").exams == {"maths:s": False, "physics:s": True}
    tutor.start_exam("ada", "maths:s")
    assert kinds(finish(tutor, goal="maths:s"))[:2] == ["exam"] * 2
    assert tutor.progress("ada", goal="maths").exams == {"maths:s": True}
