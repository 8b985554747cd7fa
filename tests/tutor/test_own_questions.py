"""A vendor who keeps its own questions records them beside a task, or by concept."""

import pytest

import graspkit as gk
from tests.tutor.builders import answer, course, finish, practise, quizzed, until


def examined(*concepts, **exam):
    exam = {"questionCount": 4, "passingScore": 0.75} | exam
    return course(*concepts, sections=[{"id": "s", "sectionExam": exam}])


def test_the_question_is_stored_and_can_be_voided(store):
    tutor = gk.Tutor(course("a"), store=store)
    own = {"problem": "item-17", "variant": "a=3", "difficulty": 4, "guess": 0.25}
    task = tutor.next("ada")
    answer(tutor, task, event_id="e", **own)
    (stored,) = tutor.events("ada")
    assert {name: getattr(stored, name) for name in own} == own
    assert answer(tutor, task, event_id="e", **own).duplicate
    with pytest.raises(gk.ConflictError, match="variant"):
        answer(tutor, task, event_id="e", **own | {"variant": "a=4"})
    assert tutor.void_problem("item-17").recorded == 1
    assert tutor.state("ada", "a").total_attempts == 0


@pytest.mark.parametrize(
    "bad",
    [{"difficulty": 0}, {"difficulty": "hard"}, {"guess": 1}, {"variant": 3}, {"problem": 17}],
)
def test_a_bad_description_is_refused_by_name(bad):
    tutor = gk.Tutor(course("a"))
    with pytest.raises(gk.InputError, match=next(iter(bad))):
        answer(tutor, tutor.next("ada"), **bad)


def test_a_task_with_a_problem_takes_no_other():
    tutor = gk.Tutor(course(quizzed("a", 2)))
    with pytest.raises(gk.InputError, match="asks the course's problem 'a0'"):
        answer(tutor, tutor.next("ada"), problem="item-17")


@pytest.mark.parametrize(("varies", "basis"), [(True, "unaided"), (False, "repeated")])
def test_variants_of_one_template_are_not_repeats(varies, basis):
    tutor = gk.Tutor(course("a"))
    for number in range(3):
        answer(tutor, tutor.next("ada"), problem="sum", variant=f"n={number * varies}")
    assert tutor.state("ada", "a").basis == basis


def test_stated_difficulty_and_guess_count_as_the_courses_own_do(clock):
    chosen = {"type": "multiple_choice", "options": list("wxyz"), "correct": 0, "difficulty": 5}
    point = {"id": "k", "problems": [{"id": name, **chosen} for name in "pq"]}
    written = gk.Tutor(course({"id": "a", "knowledgePoints": [point]}), clock=clock)
    own, stated = gk.Tutor(course("a"), clock=clock), {"difficulty": 5, "guess": 0.25}
    answer(written, written.next("ada"))
    answer(own, own.next("ada"), problem="p", **stated)
    predicted = own.predict("ada", "a", problem="q", **stated)
    assert predicted == pytest.approx(written.predict("ada", problem="q"))
    assert predicted < own.predict("ada", "a", problem="q", difficulty=1, guess=0.25)


def test_an_answer_by_concept_ends_a_remediation():
    tutor = gk.Tutor(course("a", {"id": "b", "prerequisites": ["a"]}))
    practise(tutor, "a", "111")
    practise(tutor, "b", "000")
    assert tutor.next("ada").kind == "remediate"
    practise(tutor, "a", "1")
    assert tutor.next("ada").kind == "learn"


def test_answers_by_concept_count_for_a_diagnostic():
    tutor = gk.Tutor(course("a", "b", "c"))
    tutor.start_diagnostic("ada", max_questions=3)
    practise(tutor, "a", "11")
    assert tutor.next("ada").reason == "Question 3 of the diagnostic."
    practise(tutor, "a", "1")
    assert (tutor.next("ada").kind, tutor.state("ada", "a").basis) == ("learn", "placement")


def test_an_answer_by_concept_counts_for_a_check_only_once_it_is_due(clock):
    policy = {"checks": {"share": 1, "afterDays": 5}, "review": {"model": "none"}}
    tutor = gk.Tutor(course("a", policy=policy), clock=clock)
    practise(tutor, "a", "1111")
    clock.wait(days=6)
    assert tutor.next("ada").kind == "check"
    practise(tutor, "a", "1")
    assert tutor.next("ada").kind == "done"
    assert [event.kind for event in tutor.events("ada")] == [None] * 4 + ["check"]


def test_the_vendor_asks_a_whole_exam_from_one_template(store):
    loaded = examined({"id": "a", "section": "s"}, {"id": "b", "section": "s"})
    tutor, asked = gk.Tutor(loaded, store=store), []
    until(tutor, "exam")
    for number, is_right in enumerate([True, False, True, False]):
        asked += (task := tutor.next("ada")).concepts
        own = "flawed" if number == 1 else "template"
        assert answer(tutor, task, is_right, problem=own, variant=str(number)).counted
    assert (sorted(asked), tutor.show("ada", task.id).exam.score) == (list("aabb"), 0.5)
    tutor.void_problem("flawed")
    assert tutor.show("ada", task.id).exam.score == pytest.approx(2 / 3)
    finish(tutor)
    assert tutor.progress("ada").exams == {"s": True}


def test_a_blueprint_mixes_written_questions_with_the_vendors():
    blueprint = [{"conceptId": "b", "minQuestions": 1}]
    loaded = examined(
        quizzed("a", 6, section="s"), {"id": "b", "section": "s"}, blueprint=blueprint
    )
    paper = [task for task in finish(gk.Tutor(loaded)) if task.kind == "exam"]
    assert [(*task.concepts, task.problem is None) for task in paper] == [("a", False)] * 3 + [
        ("b", True)
    ]


def test_help_in_practice_does_not_count_against_the_vendors_exam_question():
    tutor = gk.Tutor(examined({"id": "a", "section": "s"}, passingScore=1))
    tutor.record_help("ada", task=tutor.next("ada").id, assistance="example")
    tutor.set_mastery("ada", "a", by="teacher")
    assert len(finish(tutor)) == 4


def test_a_task_keeps_its_help_though_an_answer_by_concept_came_between():
    tutor = gk.Tutor(course("a"))
    task = tutor.next("ada")
    tutor.record_help("ada", task=task.id, assistance="answer")
    practise(tutor, "a", "11")
    answer(tutor, task, problem="item-17")
    levels = [event.assistance for event in tutor.events("ada") if event.type == "answer"]
    assert levels == ["answer", "none", "answer"]
