"""Problems with variables."""

import re
from fractions import Fraction

import pytest

import graspkit as gk
from graspkit.course import build_course, dump_course, parse_course
from graspkit.validation import diff

SOLVE = {
    "variables": {"a": {"min": 2, "max": 9}, "x": {"oneOf": [-3, 4, 7]}},
    "type": "number",
    "question": "Solve {{a}}x = {{a*x}}",
    "correct": "{{x}}",
    "hints": ["Divide by {{a}}."],
    "explanation": "x = {{x}}",
}


def course_of(*problems, **more):
    listed = [
        {"id": f"p{n}", **({} if "steps" in asked else {"concepts": ["c"]}), **asked}
        for n, asked in enumerate(problems)
    ]
    return build_course(
        {"course": {"id": "k"}, "concepts": [{"id": "c"}], "problems": listed} | more
    )


def written(text, locale=None, **values):
    variables = {name: {"oneOf": [value]} for name, value in values.items()}
    header = {"id": "k", "locale": locale} if locale else {"id": "k"}
    course = course_of({"question": text, "variables": variables}, course=header)
    return gk.present(course.problems["p0"], seed=0).question


def solution(view):
    """Worked out from what the learner sees."""
    a, product = re.fullmatch(r"Solve (\d)x = (-?\d+)", view.question).groups()
    return str(Fraction(int(product), int(a)))


@pytest.mark.parametrize(
    ("text", "a", "b", "expected"),
    [
        ("{{a}}x + {{b}}", 2, -3, "2x - 3"),
        ("{{a}}x+{{b}}y", -1, -1, "-x-y"),
        ("{{a}}x - {{b}}", 1, -3, "x + 3"),
        ("x^2 - {{b}}x", 0, -3, "x^2 + 3x"),
        ("{{a}} - {{b}}", 5, -3, "5 - (-3)"),
        ("{{a}} × {{b}} and {{a}}/{{b}}", 5, -3, "5 × (-3) and 5/(-3)"),
        ("1 + {{b}}^2", 0, -3, "1 + (-3)^2"),
        ("{{b}}<sup>2</sup> and {{b}}&sup3;", 0, -3, "(-3)<sup>2</sup> and (-3)&sup3;"),
        ("- {{b}} or\n+ {{b}}", 0, -3, "- -3 or\n+ -3"),
        ("2{{b}}", 0, -3, "2(-3)"),
        ("Cold - {{b}} degrees, or {{b}}.", 0, -3, "Cold - (-3) degrees, or -3."),
        ("{{a}}V, {{a}}m, {{a}}x{{b}}, {{a}}yd", 1, 3, "1V, 1m, 1x3, 1yd"),
        ("{{a+b}}", 0.1, 0.2, "0.3"),
        ("{{a/b}} {{a/b}}x {{b/a}} {{1/8}}", 2, 6, "1/3 (1/3)x 3 0.125"),
        ("{{2ab - a^2}} {{b^2}} {{-b}}", 2, -3, "-16 9 3"),
        ("{{round(a/b, 2)}} {{round(a, 2)}} {{round(-a/2, 0)}}", 5, 8, "0.63 5.00 -3"),
        ("{{sqrt(a)}} {{sqrt(b)}} {{abs(1-b)}} {{round(pi a, 1)}}", 2, 16, "1.41421 4 15 6.3"),
        ("{{a}} pays {{b}}", "Ana", "2.50", "Ana pays 2.50"),
        (
            r"$$x^{{a}} + \frac{{a}}{{b}} + y^{{{a}}}$$",
            12,
            5,
            r"$$x^{12} + \frac{12}{5} + y^{12}$$",
        ),
        (r"$$\frac{1}{\sqrt{x}} \cdot {{b}}$$", 0, -2, r"$$\frac{1}{\sqrt{x}} \cdot (-2)$$"),
    ],
)
def test_numbers_are_written_as_by_hand(text, a, b, expected):
    assert written(text, a=a, b=b) == expected


def test_names_may_be_words_and_decimals_follow_the_locale():
    assert written("{{cost * rate_2}} $${{cost}}$$", "de", cost=1.5, rate_2=3) == "4,5 $$1{,}5$$"
    asked = SOLVE | {"variables": {"a": {"oneOf": [2]}, "x": {"oneOf": [1.125]}}}
    problem = course_of(asked, course={"id": "k", "locale": "de"}).problems["p0"]
    assert gk.grade(problem, "1,125", seed=0)


def test_braces_stay_in_a_problem_with_no_variables():
    problem = course_of({"question": "$$x^{{2}}$$"}).problems["p0"]
    assert gk.present(problem, seed=0).question == "$$x^{{2}}$$"


def test_a_range_steps_by_its_last_decimal_place():
    asked = {"question": "{{a}}", "variables": {"a": {"min": -0.1, "max": "0.2"}}}
    problem = course_of(asked).problems["p0"]
    shown = {gk.present(problem, seed=seed).question for seed in range(50)}
    assert shown == {"-0.1", "0.0", "0.1", "0.2"}


def test_every_way_of_showing_and_marking_a_task_has_the_same_variant():
    course = course_of(SOLVE)
    tutor = gk.Tutor(course)
    for learner in map(str, range(10)):
        task = tutor.next(learner)
        other_worker = gk.Tutor(parse_course(dump_course(course)), store=tutor.store)
        view = other_worker.show(learner, task.id).question
        for problem in (task.problem, course.problems["p0"]):
            assert gk.present(problem, seed=task.id) == view
            assert gk.grade(problem, solution(view), seed=task.id)
        assert gk.grade(task.problem, solution(view))
        assert tutor.submit(learner, task=task.id, answer="99").can_retry
        assert tutor.hint(learner, task=task.id).text == f"Divide by {view.question[6]}."
        marked = other_worker.submit(learner, task=task.id, answer=solution(view)).grade
        assert marked.correct and marked.explanation == f"x = {solution(view)}"
        answers = [event for event in tutor.store.events(learner) if event.type == "answer"]
        assert [each.variant for each in answers] == [
            f"a={view.question[6]},x={solution(view)}"
        ] * 2
    with pytest.raises(gk.InputError, match="Pass the seed"):
        gk.grade(course.problems["p0"], "4")


def test_a_learner_has_every_variant_before_any_comes_again():
    tutor, asked = gk.Tutor(course_of(SOLVE)), []
    for number in range(30):
        task = tutor.next("ada")
        assert tutor.next("ada").id == task.id
        asked.append(task.problem.question)
        for _ in range(2):  # the second is a resend
            tutor.record(
                "ada", task=task.id, correct=False, assistance="none", event_id=str(number)
            )
    assert len(set(asked[:24])) == 24 and asked[24:] == asked[:6]
    assert len({tutor.next(f"learner {n}").problem.question for n in range(20)}) > 8


def test_one_template_is_enough_for_mastery_and_an_exam_asks_a_new_variant():
    exam = {"questionCount": 1}
    more = {
        "concepts": [{"id": "c", "section": "s"}],
        "sections": [{"id": "s", "sectionExam": exam}],
    }
    tutor, asked, kinds = gk.Tutor(course_of(SOLVE, **more)), [], []
    while (task := tutor.next("ada")).kind != "done":
        view = tutor.show("ada", task.id).question
        tutor.submit("ada", task=task.id, answer=solution(view))
        asked.append(view.question)
        kinds.append(task.kind)
    progress = tutor.progress("ada")
    assert kinds[-1] == "exam" and progress.exams["s"] and len(set(asked)) == len(asked)
    assert progress.concepts["c"].basis == "unaided"


def test_all_steps_of_a_problem_share_a_variant():
    step = {"concepts": ["c"], "type": "number", "question": "{{a}}", "correct": "{{a}}"}
    asked = {"variables": {"a": {"min": 1, "max": 1000}}, "steps": [step] * 3}
    tutor, seen = gk.Tutor(course_of(asked)), []
    for _ in range(9):
        task = tutor.next("ada")
        seen.append((task.step, tutor.show("ada", task.id).question.question))
        tutor.submit("ada", task=task.id, give_up=True)
    assert [step for step, _ in seen] == [0, 1, 2] * 3
    assert [len({text for _, text in seen[n : n + 3]}) for n in (0, 3, 6)] == [1, 1, 1]
    assert len({text for _, text in seen}) == 3


def test_a_task_is_not_marked_once_its_variables_have_changed():
    old = gk.Tutor(course_of(SOLVE))
    task = old.next("ada")
    reworded = gk.Tutor(course_of(SOLVE | {"explanation": "Divide."}), store=old.store)
    assert reworded.task("ada", task.id).problem.variant == task.problem.variant
    wider = SOLVE | {"variables": SOLVE["variables"] | {"a": {"min": 2, "max": 12}}}
    new = gk.Tutor(course_of(wider), store=old.store)
    with pytest.raises(gk.NotFoundError, match="variables"):
        new.submit("ada", task=task.id, answer="4")
    assert new.show("ada", new.next("ada").id).is_open
    assert new.record("ada", task=task.id, correct=True, assistance="none").counted


CHOICE = {
    "variables": {"a": {"min": 1, "max": 5}},
    "type": "multiple_choice",
    "options": ["{{2a}}", "{{a^2}}"],
    "correct": 0,
}


def test_the_tutor_passes_over_faulty_variants_and_can_skip_a_broken_template():
    problem = course_of(CHOICE | {"question": "{{1/(a-3)}}"}).problems["p0"]
    assert {gk.variant_of(problem, seed).variant for seed in range(50)} == {"a=1", "a=4", "a=5"}
    tutor = gk.Tutor(course_of(SOLVE | {"question": "{{b}}"}))
    task = tutor.next("ada")
    with pytest.raises(gk.DataError, match="No variable is named 'b'"):
        tutor.show("ada", task.id)
    assert not tutor.skip("ada", task=task.id).duplicate


@pytest.mark.parametrize(
    ("asked", "path", "words"),
    [
        (CHOICE, ("options",), "'a=2': Two options are both '4'"),
        (SOLVE | {"hints": ["{{1/(a-9)}}"]}, ("hints",), "divides by zero"),
        (SOLVE | {"correct": "{{sqrt(x)}}", "tolerance": 0.01}, ("correct",), "x=-3"),
        (SOLVE | {"correct": "{{pi*a}}"}, ("correct",), "irrational"),
        (SOLVE | {"question": "{{a % 3}}"}, ("question",), "remainder"),
        (SOLVE | {"correct": "{{a}}+{{x}}"}, ("correct",), "would not be accepted"),
        (SOLVE | {"question": "{{9^9^9^a}}"}, ("question",), "too large"),
        (SOLVE | {"question": "{{a}x"}, ("question",), "is left"),
        (SOLVE | {"question": "{{a +}}"}, ("question",), "ends too soon"),
        (SOLVE | {"question": "{{__import__('os')}}"}, ("question",), "No variable"),
        (
            SOLVE | {"type": "blanks", "blanks": [{"type": "number", "correct": "{{y}}"}]},
            ("blanks",),
            "'y'",
        ),
        (SOLVE | {"variables": {"a": {"min": 3, "max": 2}}}, ("variables", "a"), "above"),
        (SOLVE | {"variables": {"a": {"min": 3}}}, ("variables", "a"), "either"),
        (SOLVE | {"variables": {"a": {"min": 1, "mx": 3}}}, ("variables", "a", "mx"), "'max'"),
        (SOLVE | {"variables": {"a": {"min": "b", "max": 3}}}, ("variables", "a", "min"), "plain"),
        (SOLVE | {"variables": {"a b": {"oneOf": [1]}}}, ("variables", "a b"), "cannot name"),
    ],
)
def test_a_faulty_template_is_found(asked, path, words):
    try:
        [found] = gk.validate(course_of(asked)).errors
    except gk.CourseError as error:
        [found] = error.findings
    assert found.path == ("problems", 0, *path) and words in found.message


def test_a_sound_template_has_no_finding_and_a_new_range_is_a_change():
    assert gk.validate(course_of(SOLVE)).findings == ()
    wider = SOLVE | {"variables": SOLVE["variables"] | {"a": {"min": 2, "max": 12}}}
    assert [each.kind for each in diff(course_of(SOLVE), course_of(wider)).changes] == [
        "problem-changed"
    ]
