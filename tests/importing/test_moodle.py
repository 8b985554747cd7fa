from base64 import b64encode

import pytest

import graspkit as gk
from graspkit.render import to_html
from tests.importing.bank_files import (
    LEFT_OUT,
    PNG,
    answer,
    category,
    choice,
    embedded,
    is_right,
    question,
    quiz,
)


def pair(left, right):
    return f"<subquestion><text>{left}</text><answer><text>{right}</text></answer></subquestion>"


def word(text, group=1):
    return f"<selectoption><text>{text}</text><group>{group}</group></selectoption>"


METRES = "<units><unit><multiplier>1</multiplier><unit_name>m</unit_name></unit></units>"
ANSWERED = {
    "choice": (choice("2+2?", "<p>4<br></p>", "5", ""), ["4"], ["5"]),
    "several": (
        question(
            "multichoice",
            "Primes?",
            "<single>false</single>",
            *(answer(n, share) for n, share in (("2", 50), ("4", -100), ("5", 50))),
        ),
        [["5", "2"]],
        [["2"], ["2", "4", "5"]],
    ),
    "false first": (
        question("truefalse", "?", answer("false", 100), answer("true")),
        [False],
        [True],
    ),
    "old true": (question("truefalse", "?", answer("Vrai", 100), answer("Faux")), [True], [False]),
    "text": (
        question("shortanswer", "?", answer("R&D", 100), answer("a\\*b", 100), answer("*")),
        ["r&d", "a*b"],
        ["lab"],
    ),
    "case": (
        question("shortanswer", "?", "<usecase>1</usecase>", answer("Co", 100)),
        ["Co"],
        ["CO"],
    ),
    "tolerance": (
        question("numerical", "?", answer("3,14", 100, "<tolerance>0.01</tolerance>"), answer("*")),
        ["3.13", "3.15"],
        ["3.16"],
    ),
    "unit": (question("numerical", "?", answer("5", 100), METRES), ["5", "5 m"], ["6 m"]),
    "matching": (
        question("matching", "?", pair("|x|", "abs"), pair("x!", "factorial")),
        [["abs", "factorial"]],
        [["factorial", "abs"]],
    ),
    "spare side": (
        question("matching", "?", pair("cat", "mew"), pair("cow", "moo"), pair("", "baa")),
        [["mew", "moo"]],
        [["baa", "moo"]],
    ),
    "ordering": (
        question("ordering", "?", answer("ant", 1), answer("cat", 2), answer("cow", 3)),
        [["ant", "cat", "cow"]],
        [["cat", "ant", "cow"]],
    ),
    "cloze": (
        question("cloze", r"{1:SA:=C\##yes~%100%a&amp;b} {2:MCV:no~=&#233;} {:NM:=2,5:0.1~%0%3}"),
        [["c#", "&#233;", "2.6"], ["a&b", "&#233;", "2.5"]],
        [["c#", "no", "2.5"], ["c#", "&#233;", "2.7"]],
    ),
    "one gap": (question("cloze", "It is {1:SHORTANSWER_C:=Pa}."), ["Pa"], ["pa"]),
    "missing words": (
        question("gapselect", "[[2]] [[3]]", word("a"), word("b"), word("c", 2), word("d", 2)),
        [["b", "c"]],
        [["a", "c"]],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("source", "right", "wrong"), ANSWERED.values(), ids=ANSWERED)
def test_each_type_marks_as_moodle_does(file, only_problem, source, right, wrong):
    problem, notes = only_problem(file(quiz(source)))
    assert notes == {}
    assert all(is_right(problem, each) for each in right)
    assert not any(is_right(problem, each) for each in wrong)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (question("essay", "Discuss."), "its type is essay"),
        (question("stack", "Integrate."), "its type is stack"),
        (question("shortanswer", "?", answer("*paris*", 100)), "wildcard"),
        (question("multichoice", "?", answer("a", 100), answer("b", 100)), "several are right"),
        (question("multichoice", "?", answer("a", 50), answer("b")), "no answer is marked"),
        (choice("?", "a", "a", "b"), "the same text"),
        (choice("", "a", "b"), "no text"),
        (question("cloze", "Pick {1:MULTICHOICE}"), "not written as Moodle requires"),
        (question("cloze", "{1:MC:=Apple}"), "fewer than two"),
        (question("cloze", "{1:NUMERICAL:=zero}"), "'zero' is not a number"),
        (question("cloze", "{1:REGEXP:=a+}"), "a gap of the type REGEXP"),
        (question("ordering", "?", answer("alone")), "at least two"),
        (question("truefalse", "?", "<hidden>1</hidden>", answer("true", 100)), "hidden"),
    ],
)
def test_what_cannot_be_held_is_named_with_its_line(file, only_problem, source, reason):
    problem, notes = only_problem(file(quiz(source, choice("Kept?", "yes", "no", name="Other"))))
    [left_out] = notes.pop(LEFT_OUT)
    assert left_out.startswith("'Q' (bank.xml, line 3): ") and reason in left_out
    assert (problem.steps[0].question, notes) == ("Kept?", {})


def test_part_marks_and_wildcards_are_noted(file, only_problem):
    answers = answer("V*I", 100), answer("VI", 100), answer("V", 50)
    problem, notes = only_problem(file(quiz(question("shortanswer", "P?", *answers))))
    assert [is_right(problem, each) for each in ("VI", "V*I", "V")] == [True, True, False]
    assert ["part marks" in what or "wildcard" in what for what in notes] == [True, True]


def test_categories_become_concepts_and_sections(file, imported):
    paths = ["Maths/Sums", "Maths/Review", "Physics/Review", "Physics/AC//DC", "Maths/Sums"]
    parts = [category(path) + choice(f"{n}?", "a", "b") for n, path in enumerate(paths)]
    course, _ = imported(file(quiz(category("Empty"), *parts)))
    assert [(c.id, c.name, c.section) for c in course.concepts.values()] == [
        ("sums", "Sums", "maths"),
        ("maths-review", "Review", "maths"),
        ("physics-review", "Review", "physics"),
        ("ac-dc", "AC/DC", "physics"),
    ]
    assert [p.concepts[0] for p in course.problems.values()][::4] == ["sums", "sums"]


def test_pictures_maths_feedback_and_hints_are_kept(file, only_problem, tmp_path):
    source = question(
        "multichoice",
        r'<p>Find \(x^2\). <img alt="a > b" src="@@PLUGINFILE@@/my%20plot.png"></p>',
        "<generalfeedback><text>Square it.</text></generalfeedback>",
        "<correctfeedback><text>Your answer is correct.</text></correctfeedback>",
        "<incorrectfeedback><text>See page 4.</text></incorrectfeedback>",
        answer("9", 100),
        answer("6", 0, "<feedback><text>You doubled it.</text></feedback>"),
        "<hint><text>Multiply.</text></hint>",
        files=embedded("my plot.png") + embedded("unused.gif", b"GIF89a"),
    )
    problem, _ = only_problem(file(quiz(source)))
    step, [picture] = problem.steps[0], (tmp_path / "out" / "pictures").iterdir()
    page = to_html(step.question, problem.text_format)
    assert picture.read_bytes() == PNG and f'src="pictures/{picture.name}"' in page
    assert "<msup>" in page and step.hints == ("Multiply.",) and step.shuffle is False
    assert step.explanation == "Square it.\n<ul>\n<li><b>6</b>: You doubled it.</li>\n</ul>"
    assert dict(problem.extra["x-feedback"]) == {"wrong": "See page 4."}


def test_a_file_that_is_no_picture_is_not_written(file, only_problem, tmp_path):
    text, files = '<img src="@@PLUGINFILE@@/../run.sh">', embedded("../run.sh", b"echo")
    _, notes = only_problem(
        file(quiz(question("truefalse", text, answer("true", 100), files=files)))
    )
    assert list(notes) == ["Questions with a picture that the source does not hold"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["course.yaml"]


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("plain_text", "a<b\nc", "a&lt;b<br>\nc"),
        ("moodle_auto_format", "<b>a</b> b\nc", "<b>a</b> b<br>\nc"),
        ("markdown", r"**Is** \(a*b*c\)?", "<p><strong>Is</strong> $$a*b*c$$?</p>"),
    ],
)
def test_each_text_format_becomes_html(file, only_problem, format, text, expected):
    source = question("truefalse", text, answer("true", 100), format=format)
    assert only_problem(file(quiz(source)))[0].steps[0].question == expected


def test_underscores_of_the_author_are_no_input(file, only_problem):
    problem, _ = only_problem(file(quiz(question("cloze", "Name: ____ {1:SA:=a}{1:SA:=b}"))))
    assert problem.steps[0].question == "Name: " + "&#95;" * 4 + " ___ ___"


def test_a_bank_with_nothing_to_keep_lists_what_it_has(file):
    with pytest.raises(gk.DataError, match=r"left out: 1\n  'Q' \(bank.xml, line 3\): its type"):
        gk.import_course(file(quiz(question("essay", "Discuss."))))


def test_an_old_file_keeps_its_picture_and_each_gap_its_feedback(file, only_problem, tmp_path):
    old = f"<image>map.png</image><image_base64>\n{b64encode(PNG).decode()}\n</image_base64>"
    text = "{1:MC:Po#No~%100%Nile#Yes} {1:SA:=Cairo#Good,<br />well done~*#Try the delta.}"
    step = only_problem(file(quiz(question("cloze", text, old))))[0].steps[0]
    [picture] = (tmp_path / "out" / "pictures").iterdir()
    assert step.question == f'___ ___<img src="pictures/{picture.name}">'
    assert "<b>(1) Nile</b>: Yes" in step.explanation
    assert "<b>(2) …</b>: Try the delta." in step.explanation
