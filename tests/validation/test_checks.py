"""The rules that compute something, against answers worked out another way."""

import json
from fractions import Fraction
from itertools import product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.course import build_course
from graspkit.validation import validate
from tests.course.samples import write
from tests.support import DATA, EXAMPLES, START, needs_data


def found(rule, **keys):
    report = validate(build_course({"course": {"id": "c"}, **keys}))
    return [finding for finding in report.findings if finding.rule == rule]


def asking(*problems, name="a"):
    listed = [{"id": f"{name}{n}", **problem} for n, problem in enumerate(problems)]
    return {"id": name, "knowledgePoints": [{"problems": listed}]}


def choice(count, correct=0):
    return {"type": "multiple_choice", "options": list(range(count)), "correct": correct}


@st.composite
def prerequisites(draw, size=7):
    """An acyclic graph, listed in any order."""
    needs = {
        str(n): draw(st.sets(st.integers(0, n - 1), max_size=3)) if n else () for n in range(size)
    }
    return {
        name: [str(n) for n in sorted(needs[name])] for name in draw(st.permutations(list(needs)))
    }


@given(prerequisites())
def test_redundant_edges_are_those_outside_the_transitive_reduction(needs):
    concepts = [{"id": name, "prerequisites": needed} for name, needed in needs.items()]
    graph = nx.DiGraph(needs)
    flagged = [
        (concepts[at]["id"], concepts[at]["prerequisites"][index])
        for _, at, _, index in (f.path for f in found("redundant-prerequisite", concepts=concepts))
    ]
    assert sorted(flagged) == sorted(graph.edges - nx.transitive_reduction(graph).edges)


@pytest.mark.slow
def test_redundant_edges_are_found_across_a_long_course():
    needs = [[f"c{n - 1}", "aside"] if n else [] for n in range(9000)]
    concepts = [{"id": f"c{n}", "prerequisites": needed} for n, needed in enumerate(needs)]
    concepts += [{"id": "aside"}, {"id": "last", "prerequisites": ["c0", "c8998", "c8999"]}]
    findings = found("redundant-prerequisite", concepts=concepts)
    assert len(findings) == 8998 + 2
    assert {f.message.split("'")[3] for f in findings if "'last'" in f.message} == {"c0", "c8998"}


@pytest.mark.slow
@given(
    prerequisites(), st.lists(st.integers(0, 3), min_size=7, max_size=7), st.sets(st.integers(0, 2))
)
def test_unreachable_is_reported_exactly_when_a_perfect_learner_gets_stuck(needs, homes, exams):
    concepts = [
        asking({}, name=name) | {"prerequisites": needed} | ({"section": home} if home < 3 else {})
        for (name, needed), home in zip(needs.items(), homes, strict=True)
    ]
    sections = [
        {"id": n, "sectionExam": {"questionCount": 1, "enabled": n in exams and n in homes}}
        for n in range(3)
    ]
    course = build_course({"course": {"id": "c"}, "sections": sections, "concepts": concepts})
    tutor = gk.Tutor(course, clock=lambda: START)
    while (task := tutor.next("ada")).kind != "done":
        tutor.record("ada", task=task.id, correct=True, assistance="none")
    is_stuck = any(tutor.state("ada", name).mastery_state != "mastered" for name in needs)
    assert {finding.rule for finding in validate(course).errors} == (
        {"unreachable"} if is_stuck else set()
    )


def test_two_courses_can_lock_each_other_through_their_exams(project):
    def course(name, other):
        first = asking({}, name="first") | {"section": "one", "prerequisites": [f"{other}:second"]}
        sections = [{"id": "one", "sectionExam": {"questionCount": 1}}, {"id": "two"}]
        concepts = [first, {"id": "second", "section": "two"}]
        return json.dumps({"course": {"id": name}, "sections": sections, "concepts": concepts})

    manifest = "academy: {id: s}\ncourses: [{id: a, file: a.yaml}, {id: b, file: b.yaml}]"
    write(project, {"top.yaml": manifest, "a.yaml": course("a", "b"), "b.yaml": course("b", "a")})
    [error] = validate(".").errors
    assert error.rule == "unreachable"
    assert "exam of a:one" in error.message and "exam of b:one" in error.message


def test_problems_can_be_locked_behind_an_exam():
    [finding] = found(
        "locked-problems",
        sections=[{"id": "one", "sectionExam": {"questionCount": 1}}, {"id": "two"}],
        concepts=[
            asking({}) | {"section": "one"},
            {"id": "b", "section": "one"},
            {"id": "c", "section": "two"},
        ],
        problems=[{"id": "p", "steps": [{"concepts": ["b", "c"]}]}],
    )
    assert finding.path == ("concepts", 1)


def exact_guessing_chance(lucky, threshold):
    total = 0
    for answers in product((True, False), repeat=5):
        known, streak, chance, mastered = Fraction(1, 10), 0, 1, False
        for right in answers:
            if_known, if_not = (
                (Fraction(9, 10), Fraction(1, 4)) if right else (Fraction(1, 10), Fraction(3, 4))
            )
            known = known * if_known / (known * if_known + (1 - known) * if_not)
            known += (1 - known) / 5
            streak = streak + 1 if right else 0
            mastered |= known >= threshold and streak >= 2
            chance *= lucky if right else 1 - lucky
        total += chance * mastered
    return total


@pytest.mark.parametrize("threshold", ["0.6", "0.85", "0.95"])
@pytest.mark.parametrize(
    ("problems", "lucky"),
    [
        ([{"type": "true_false", "correct": True}], "1/2"),
        ([choice(2)], "1/2"),
        ([choice(4)], "1/4"),
        ([choice(2)] * 9 + [choice(3)], "29/60"),
        ([choice(2), {"type": "fill_blank", "correct": "x"}], "1/4"),
        ([{"type": "ordering", "options": ["x", "y"], "correct": "1,0"}], "1/2"),
        ([{"type": "matching", "options": ["a|x", "b|x", "c|y"], "correct": "0,1,2"}], "1/3"),
    ],
)
def test_guessing_agrees_with_exact_arithmetic(problems, lucky, threshold):
    risk = exact_guessing_chance(Fraction(lucky), Fraction(threshold))
    policy = {"mastery": {"threshold": float(threshold), "guessRisk": 1}}
    findings = found("guessable", concepts=[asking(*problems)], policy=policy)
    assert len(findings) == (risk >= Fraction(1, 2))
    assert all(f"answers {float(risk):.0%} of" in finding.message for finding in findings)


@pytest.mark.parametrize(
    ("keys", "is_bunched"),
    [
        ([1] * 4, False),  # 4 / 4^4 = 1.6%: too few to tell
        ([1] * 5, True),
        ([0, 1, 2, 3] * 5, False),
        ([0, 1, 1, 2, 3] * 100, False),  # no accident, but too slight to pay
        ([0, 1, 1, 1, 2] * 10, True),
    ],
)
def test_bunched_keys_need_both_size_and_significance(keys, is_bunched):
    concept = asking(*(choice(4, key) for key in keys))
    assert len(found("bunched-keys", concepts=[concept])) == is_bunched


def test_a_concept_with_one_problem_is_warned_of_once_wherever_the_problem_is():
    def practising(name, *concepts):
        return {"id": name, "steps": [{"concepts": concepts}, {"concepts": concepts}]}

    concepts = [{"id": "alone"}, {"id": "twice"}, {"id": "unused"}, asking({})]
    problems = [practising("one", "alone", "twice"), practising("two", "twice")]
    findings = found("few-problems", concepts=concepts, problems=problems)
    assert sorted(each.path[:2] for each in findings) == [("concepts", 0), ("concepts", 3)]


def showing(url):
    return {"question": "Name it", "content": [{"type": "image", "url": url, "alt": "A part"}]}


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ({"question": "電圧の単位は？"}, {"question": "電流の単位は？"}, False),
        ({"question": "電圧の単位は？"}, {"question": "電圧の単位は"}, True),
        ({"question": "2+2"}, {"question": "2*2"}, False),
        ({"question": "x²"}, {"question": "x2"}, False),
        ({"question": "caf\u00e9"}, {"question": "cafe\u0301"}, True),
        ({"question": "1 mW?", "correct": "0.001"}, {"question": "1 MW?", "correct": "1e6"}, False),
        (
            {"question": "Which?", "options": [1, 2]},
            {"question": "Which?", "options": [3, 4]},
            False,
        ),
        (
            {"question": "Which?", "options": [1, 2]},
            {"question": "Which?", "options": [2, 1]},
            True,
        ),
        ({"question": "Name it", "x-image": "a"}, {"question": "Name it", "x-image": "b"}, True),
        (showing("a.png"), showing("a.png"), True),
        (showing("a.png"), showing("b.png"), False),
        ({}, {}, False),
    ],
)
def test_duplicate_questions(first, second, are_one):
    assert len(found("duplicate-question", concepts=[asking(first, second)])) == are_one


@pytest.mark.parametrize("word", ["word ", "слово ", "電圧", "ไฟฟ้า"])
def test_lessons_are_measured_in_any_script(word):
    for count in (100, 101):
        concept = {"id": "a", "knowledgePoints": [{"instruction": word * count}]}
        assert len(found("long-instruction", concepts=[concept])) == (count > 100)


def test_questions_from_one_template_do_not_overlap():
    template = (
        "Read the whole task with care, work it out on paper, and then type just one number "
        "into this box below: {}"
    )
    concepts = [asking({"question": template.format(n)}, name=f"c{n}") for n in range(5)]
    assert not found("overlapping-concepts", concepts=concepts)


def test_a_lesson_file_is_looked_for_beside_the_course(project):
    text = "course: {id: c}\nconcepts: [{id: a, knowledgePoints: [{workedExample: text/ü.md}]}]"
    path = write(project, {"in/course.yaml": text, "text/ü.md": ""})
    assert [finding.rule for finding in validate(path).findings] == ["missing-lesson"]
    write(project, {"in/text/ü.md": ""})
    assert validate(path).findings == ()


def test_the_example_courses_are_clean():
    assert validate(EXAMPLES / "courses").findings == ()


@needs_data
def test_real_courses_have_no_errors():
    report = validate(DATA / "courses", DATA / "fast-forwarding")
    assert (report.errors, len(report.files)) == ((), 11)
