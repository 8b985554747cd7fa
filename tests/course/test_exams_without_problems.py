import pytest

from graspkit.course import parse_course
from tests.course.samples import faults


def course(blueprint, *written):
    """An exam of five questions on a and b. Each concept in `written` has one problem."""
    entries = [{"conceptId": name, "minQuestions": least} for name, least in blueprint.items()]
    return f"""
course: {{id: c}}
sections: [{{id: s, sectionExam: {{questionCount: 5, blueprint: {entries}}}}}]
concepts: [{{id: a, section: s}}, {{id: b, section: s}}]
problems: {[{"id": name, "steps": [{"concepts": [name]}]} for name in written]}
"""


@pytest.mark.parametrize(
    ("blueprint", "written"), [({}, ()), ({"a": 2, "b": 3}, ()), ({"a": 1, "b": 2}, ("a",))]
)
def test_the_vendor_asks_about_concepts_with_no_problem(blueprint, written):
    exam = parse_course(course(blueprint, *written)).sections["s"].exam
    assert (exam.blueprint, exam.problems, exam.question_count) == (blueprint, written, 5)


@pytest.mark.parametrize(
    ("blueprint", "written", "said"),
    [
        ({}, ("a", "b"), "its section has 2"),
        ({"a": 2}, ("a",), "which has 1"),
        ({"a": 3, "b": 3}, (), "needs 6 questions"),
    ],
)
def test_an_exam_that_cannot_be_put_together_is_refused(blueprint, written, said):
    [found] = faults(course(blueprint, *written))
    assert found.rule == "exam" and said in found.message
