"""One course in many files."""

from pathlib import Path

import pytest

import graspkit as gk
from graspkit.course import dump_course, load_course, parse_course
from graspkit.validation import diff

MAIN = "course: {id: c}\ninclude: [units/*.yaml]\n"
FIRST = "sections: [{id: s}]\nconcepts:\n  - {id: a, section: s}\n"
SECOND = "concepts:\n  - {id: b, prerequisites: [a]}\ngoals: [{id: g, concepts: [b]}]\n"
PROBLEMS = "problems:\n" + "".join(
    f"  - {{id: p{n}, concepts: [a], question: '{n}?', type: number, correct: {n}}}\n"
    for n in range(3)
)
FILES = {
    "course.yaml": MAIN,
    "units/unit-2.yaml": FIRST + "include: [more/problems.yaml]\n",
    "units/unit-10.yaml": SECOND,
    "units/more/problems.yaml": PROBLEMS,
    "units/.#unit-2.yaml": "an editor's: own: file",
    "units/empty.yaml": "# to do\n",
}
WHOLE = f"""
course: {{id: c}}
sections: [{{id: s}}]
goals: [{{id: g, concepts: [b]}}]
concepts: [{{id: a, section: s}}, {{id: b, prerequisites: [a]}}]
{PROBLEMS}"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "repo/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")

    def write(changes=None):
        for name, text in (FILES | (changes or {})).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        return "course.yaml"

    return write


def errors(*paths):
    return [
        (found.rule, Path(found.file).as_posix(), found.line)
        for found in gk.validate(*paths).errors
    ]


def test_many_files_are_the_same_course_as_one(write):
    many, one = load_course(write()), parse_course(WHOLE)
    assert many.to_dict() == one.to_dict() == parse_course(dump_course(many)).to_dict()
    assert list(many.concepts) == ["a", "b"]
    assert diff(one, "course.yaml").changes == ()
    assert gk.validate(many).ok


def test_moving_things_between_files_changes_no_state(write):
    before = gk.Tutor(load_course(write()))
    for _ in range(3):
        task = before.next("ada")
        before.submit("ada", task=task.id, answer=task.problem.steps[0].correct)
    write(
        {
            "course.yaml": MAIN + SECOND + PROBLEMS,
            "units/unit-2.yaml": FIRST,
            "units/unit-10.yaml": "",
        }
    )
    after = gk.Tutor(load_course("course.yaml"), store=before.store)
    for concept in "ab":
        old, new = (tutor.progress("ada").concepts[concept] for tutor in (before, after))
        assert (old.p_learned, old.mastery_state) == (new.p_learned, new.mastery_state)
    assert after.progress("ada").concepts["a"].mastery_state == "mastered"


@pytest.mark.parametrize("target", [".", "units", "course.yaml", "units/more/problems.yaml"])
@pytest.mark.parametrize(
    ("name", "text", "rule", "line"),
    [
        ("units/unit-10.yaml", SECOND.replace("[a]", "[z]"), "dangling-reference", 2),
        (
            "units/unit-10.yaml",
            SECOND.replace("id: b", "id: a").split("goals")[0],
            "duplicate-id",
            2,
        ),
        ("units/unit-10.yaml", SECOND + "policy: {retries: 0}\n", "unknown-key", 4),
        ("units/more/problems.yaml", PROBLEMS.replace("correct: 1", "correct: x"), "answer-key", 3),
        ("units/more/problems.yaml", "- id: p\n", "include", 1),
        ("units/more/problems.yaml", "\ninclude: [../unit-2.yaml]\n", "include", 2),
        ("units/more/problems.yaml", "include: [../../course.yaml]\n", "include", 1),
        ("units/unit-2.yaml", FILES["units/unit-2.yaml"] + "a: b: c\n", "syntax", 5),
        ("course.yaml", MAIN + "a: b: c\n", "syntax", 3),
        ("course.yaml", MAIN.replace("]", ", unit/*.yaml]"), "include", 2),
        ("course.yaml", MAIN.replace("[", "").replace("]", ""), "invalid-value", 2),
    ],
)
def test_one_fault_is_one_finding_in_its_own_file(write, target, name, text, rule, line):
    write({name: text})
    assert errors(target) == [(rule, name, line)]


@pytest.mark.parametrize(
    "path",
    [
        "../out.yaml",
        "../*.yaml",
        "*/../../out.yaml",
        "link.yaml",
        "l*k.yaml",
        "up/out.yaml",
        "/out.yaml",
    ],
)
def test_nothing_outside_the_folder_is_read(write, path):
    write({"course.yaml": f"course: {{id: c}}\ninclude: ['{path}']\n", "../out.yaml": FIRST})
    Path("link.yaml").symlink_to("../out.yaml")
    Path("up").symlink_to("..")
    with pytest.raises(gk.CourseError, match="outside the course's folder"):
        load_course("course.yaml")


def test_a_wildcard_may_match_its_own_file_and_a_file_may_match_twice(write):
    write({"course.yaml": "course: {id: c}\ninclude: [units/unit-10.yaml, '**/*.yaml']\n"})
    assert list(load_course("course.yaml").concepts) == ["b", "a"]


def test_another_course_cannot_be_included(write):
    write({"units/other.yaml": "course: {id: other}\n"})
    assert errors("course.yaml") == [("include", "course.yaml", 2)]


def test_text_has_no_folder_to_include_from():
    with pytest.raises(gk.CourseError, match="load_course"):
        parse_course(MAIN)


def test_lint_and_lesson_paths_come_from_the_main_file(write):
    lonely = "concepts: [{id: z, knowledgePoints: [{instruction: lesson.md}]}]\n"
    write({"units/z.yaml": lonely, "lesson.md": "Read this."})
    rules = {found.rule for found in gk.validate(".").findings}
    assert "orphan" in rules and "missing-lesson" not in rules
    write({"course.yaml": MAIN + "lint: {orphan: off}\n"})
    assert "orphan" not in {found.rule for found in gk.validate(".").findings}


ACADEMY = "academy: {id: all}\ncourses: [{id: c, file: course.yaml}, {id: d, file: d.yaml}]\n"


def test_an_included_file_is_checked_through_its_academy(write):
    other = "course: {id: d}\nconcepts: [{id: x}]\n"
    needs_x = SECOND.replace("[a]", "['d:x']")
    write({"academy.yaml": ACADEMY, "d.yaml": other, "units/unit-10.yaml": needs_x})
    assert load_course("academy.yaml").concepts["c:b"].prerequisites == ("d:x",)
    assert errors("units/unit-10.yaml") == errors(".") == []


@pytest.mark.parametrize(
    ("old", "words"), [("c:gone", "cannot follow"), ("d:gone", "Write 'gone'")]
)
def test_a_former_id_that_names_a_course_is_an_error(write, old, words):
    other = f"course: {{id: d}}\nconcepts: [{{id: x, renamedFrom: ['{old}']}}]\n"
    write({"academy.yaml": ACADEMY, "d.yaml": other})
    with pytest.raises(gk.CourseError, match=words):
        load_course("academy.yaml")
