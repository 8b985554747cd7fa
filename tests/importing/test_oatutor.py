import json

import pytest

import graspkit as gk
from graspkit.cli import main
from graspkit.course import BktParameters
from tests.importing.sources import PARAMETERS, choice, library, typed, write

STEP = "content-pool/factor1/steps/factor1a/factor1a.json"


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "source", library())


def named(notes):
    return "\n".join(name for names in notes.values() for name in names)


def test_the_library_is_one_course_whose_lessons_are_goals(source, imported):
    course, _ = imported(source)
    assert {goal.id: goal.concepts for goal in course.goals.values()} == {
        "book-algebra/lesson-1.1": ("divide",),
        "book-algebra/lesson-1.2": ("divide", "factor_it"),
        "algebra-på-svenska/lesson-1.2": ("bråk",),
    }
    assert list(course.problems) == ["half10", "factor1", "half2", "del1"]
    assert course.concepts["factor_it"].name == "Factor it"


def test_shared_parameters_go_in_the_policy_so_that_a_fitted_model_can_replace_them(
    source, imported
):
    course, _ = imported(source)
    divide, factor = course.concepts["divide"], course.concepts["factor_it"]
    assert (divide.policy.bkt, divide.own_bkt) == (BktParameters(0.2, 0.15, 0.1, 0.05), {})
    assert (factor.policy.bkt.slip, factor.policy.mastery.threshold) == (0.3, 0.7)
    assert divide.policy.mastery.threshold == 0.9


def test_a_problem_keeps_its_text_steps_hints_figures_and_credit(source, imported, tmp_path):
    course, _ = imported(source)
    problem = course.problems["half2"]
    first, second = problem.steps
    assert problem.question == "Title of half2\nSay $$a^2\\neq b$$.\nthen look:"
    assert problem.extra == {"x-source": "https://example.org/book", "x-license": "CC BY 4.0"}
    assert (tmp_path / "out" / problem.content[0]["url"]).read_bytes() == b"GIF one"
    assert first.hints == (
        "**Look**\n\nAt this.\n![Figure 2](oatutor-figures/half2-figure2.gif)",
        "**Halve**\n\nWhat is half of $$6$$?\n- 2\n- 3",
        "Divide by two.",
        "Answer: 3",
    )
    assert course.text_format == problem.text_format == "markdown"
    assert (tmp_path / "out/oatutor-figures/half2-figure2.gif").read_bytes() == b"GIF two"
    assert (second.concepts, second.options) == (("divide", "factor_it"), ("$$y$$", "$$x$$"))
    assert (second.correct, second.shuffle) == ("1", False)
    assert course.extra["x-hintSources"] == ("Us",)


def test_answers_are_marked_as_learners_type_them(source, imported):
    problems = imported(source)[0].problems
    assert gk.grade(problems["half2"], "1/4")
    assert gk.grade(problems["factor1"], "(x+3)(x+2)")
    assert not gk.grade(problems["factor1"], "x^2+5x+6")
    assert problems["half10"].steps[0].question == "Halve 8."
    assert gk.grade(problems["half10"], "4")


def test_all_that_changes_is_named(source, imported):
    assert imported(source)[1] == {
        "Steps with a blank skill, which is left out": ("half2a",),
        "Choices that repeat an option, which is kept once": ("half2b",),
        "Problems with variables, kept with their first values only": ("half10",),
        "Problems that name no licence": ("half10",),
        "Courses whose language is kept only if they are imported alone": ("Algebra på svenska",),
        "Skills with no problem, left out": ("'' in book-algebra/lesson-1.1",),
    }


def test_one_course_is_picked_by_a_part_of_its_name_and_keeps_its_language(source, imported):
    course, _ = imported(source, only="SVENSKA")
    assert (list(course.problems), list(course.goals)) == (["del1"], ["lesson-1.2"])
    assert course.locale == "sv"
    assert gk.grade(course.problems["del1"], "1,5")


@pytest.mark.parametrize("only", ["algebra", "Geometry"])
def test_a_name_that_picks_no_one_course_lists_them(source, only):
    with pytest.raises(gk.InputError, match="'Book: Algebra', 'Algebra på svenska'"):
        gk.import_course(source, only=only)


@pytest.mark.parametrize(
    ("file", "content", "name", "is_kept"),
    [
        (STEP, b"{", "factor1a.json", False),
        (STEP, typed("?", "1") | {"stepAnswer": []}, "at stepAnswer", False),
        (STEP, typed("?", "$$ $$"), "factor1a", True),
        (STEP, typed("?", "1") | {"stepAnswer": ["1", "one of them"]}, "factor1a", True),
        (STEP, choice("a", "a"), "factor1a", True),
        (STEP, choice("c", "a", "b"), "factor1a", True),
        (STEP, typed("##gone.gif##", "1"), "factor1/gone.gif", True),
        (
            STEP.replace("factor1a.json", "tutoring/factor1aDefaultPathway.json"),
            7,
            "factor1a",
            True,
        ),
        ("skillModel.json", {"del1a": ["bråk"]}, "factor1a", False),
        (
            "bkt-params/defaultBKTParams.json",
            {"divide": PARAMETERS | {"probGuess": 1}},
            "divide",
            True,
        ),
    ],
)
def test_a_faulty_part_is_named_and_the_rest_is_kept(
    source, imported, file, content, name, is_kept
):
    course, notes = imported(write(source, {file: content}))
    assert name in named(notes)
    assert ("factor1" in course.problems, "del1" in course.problems) == (is_kept, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "inner",
    [
        "content-pool/half2",
        "content-pool/half2/half2.json",
        "content-pool/half2/figures",
        "content-pool/half2/figures/figure1.gif",
        "content-pool/half2/steps/half2a",
        "content-pool/half2/steps/half2a/tutoring",
    ],
)
def test_links_out_of_the_folder_are_named_and_not_followed(source, imported, tmp_path, inner):
    before = imported(source)[1]
    (source / inner).rename(tmp_path / "elsewhere")
    (source / inner).symlink_to(tmp_path / "elsewhere")
    course, notes = imported(source)
    assert "half2" in named({what: names for what, names in notes.items() if what not in before})
    problem = course.problems.get("half2")
    assert not (problem and problem.content and problem.steps[0].hints)


def test_a_figure_cannot_name_a_file_elsewhere(source, imported, tmp_path):
    (tmp_path / "private.gif").write_text("private")
    write(source, {STEP: typed(f"##../../../../private.gif## ##{tmp_path}/private.gif##", "1")})
    (source / "content-pool/factor1/figures").mkdir()
    assert imported(source)[0].problems["factor1"].steps[0].content == ()


def test_a_failure_leaves_the_old_course_in_place(source, tmp_path):
    output = write(tmp_path / "out", {"course.yaml": b"old", "oatutor-figures": b"a file"})
    with pytest.raises(gk.InputError, match="Cannot write"):
        gk.import_course(source, output / "course.yaml", overwrite=True)
    assert {file.name: file.read_bytes() for file in output.iterdir()} == {
        "course.yaml": b"old",
        "oatutor-figures": b"a file",
    }


def test_the_command_writes_the_same_file_wherever_the_source_is(source, tmp_path, capsys):
    moved = write(tmp_path / "moved", dict(reversed(library().items())))
    assert main(["import", str(source), "-o", str(tmp_path / "a.yaml")]) == 0
    shown = capsys.readouterr().out
    assert "3 concepts, 3 goals, 4 problems, 5 steps, 4 hints, 2 figures." in shown
    assert "Problems that name no licence: 1\n  half10\n" in shown
    assert main(["import", str(moved), "-o", str(tmp_path / "b.yaml"), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["counts"]["problems"] == 4
    assert (tmp_path / "a.yaml").read_bytes() == (tmp_path / "b.yaml").read_bytes()


def test_another_folder_is_told_what_is_missing(tmp_path):
    with pytest.raises(gk.DataError, match="no content-pool"):
        gk.import_course(tmp_path)
