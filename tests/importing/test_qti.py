import pytest

from tests.importing.bank_files import (
    LEFT_OUT,
    PNG,
    box,
    compare,
    is_right,
    item,
    labels,
    material,
    qti,
    rule,
    zipped,
)

CHOICE = (labels("a<b", "b", ""), rule(compare(0)))
PET, HUE = "response_pet", "response_hue"
GAPS = (
    labels("cat", "dog", ident=PET) + labels("red", "tan", ident=HUE),
    rule(compare(0, ident=PET), points=50),
    rule(compare(1, ident=HUE), points=50),
)


def between(low, high):
    return compare(low, "vargte") + compare(high, "varlte")


ANSWERED = {
    "choice": (item("multiple_choice", "?", *CHOICE), ["a&lt;b"], ["b"]),
    "truth": (item("true_false", "?", labels("True", "False"), rule(compare(1))), [False], [True]),
    "several": (
        item(
            "multiple_answers",
            "?",
            labels("2", "4", "5", cardinality="Multiple"),
            rule(f"<and>{compare(0)}<not>{compare(1)}</not>{compare(2)}</and>"),
        ),
        [["2", "5"]],
        [["2"], ["2", "4", "5"]],
    ),
    "text": (
        item("short_answer", "?", box(), rule(compare("ohm"), compare("R&amp;D"))),
        ["Ohm", "r&d"],
        ["volt"],
    ),
    "margin": (
        item("numerical", "?", box("Decimal"), rule(f"<or>{compare(2)}{between(1.9, 2.1)}</or>")),
        ["1.9", "2.1"],
        ["2.11"],
    ),
    "range": (item("numerical", "?", box("Decimal"), rule(between(1, 4))), ["1", "4"], ["4.1"]),
    "dropdowns": (
        item("multiple_dropdowns", "A [hue] [pet] [sic]", *GAPS),
        [["tan", "cat"]],
        [["red", "cat"]],
    ),
    "typed gaps": (
        item("fill_in_multiple_blanks", "A [hue] [pet]", *GAPS),
        [["red", "dog"], ["tan", "cat"]],
        [["cat", "red"]],
    ),
    "matching": (
        item(
            "matching",
            "?",
            labels("mew", "moo", ident="a", left="cow")
            + labels("mew", "moo", ident="b", left="cat"),
            rule(compare(1, ident="a"), points=50),
            rule(compare(0, ident="b"), points=50),
        ),
        [{"cow": "moo", "cat": "mew"}],
        [{"cow": "mew", "cat": "moo"}],
    ),
    "ordering": (
        item(
            "ordering",
            "?",
            labels("b", "c", "a", cardinality="Ordered"),
            rule(*map(compare, "201")),
        ),
        [["a", "b", "c"]],
        [["b", "c", "a"]],
    ),
}


@pytest.mark.parametrize(("source", "right", "wrong"), ANSWERED.values(), ids=ANSWERED)
def test_each_type_marks_as_canvas_does(file, only_problem, source, right, wrong):
    problem, notes = only_problem(file(qti(source)))
    assert notes == {}
    assert all(is_right(problem, each) for each in right)
    assert not any(is_right(problem, each) for each in wrong)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (item("calculated", "[x]+1?", box("Decimal")), "its type is calculated_question"),
        (item("multiple_choice", "?", labels("a", "b"), rule(compare(7))), "does not have"),
        (item("multiple_choice", "?", labels("a", "b")), "no answer is marked"),
        (item("short_answer", "?", box(), rule(compare("a", "varsubstring"))), "<varsubstring>"),
        (item("numerical", "?", box("Decimal"), rule(compare(3, "vargte"))), "only one end"),
        (
            item("numerical", "?", box("Decimal"), rule(between(1, 2)), rule(compare(9))),
            "different tolerances",
        ),
        (item("multiple_dropdowns", "A [pet]", *GAPS), "the gap [hue]"),
        (item("multiple_choice", "?", *CHOICE, parent_stimulus_item_ident="x"), "a passage"),
    ],
)
def test_what_cannot_be_held_is_named_with_its_line(file, only_problem, source, reason):
    problem, notes = only_problem(
        file(qti(source, item("multiple_choice", "?", *CHOICE, ident="k")))
    )
    [left_out] = notes[LEFT_OUT]
    assert left_out.startswith("'Question' (bank.xml, line 2): ") and reason in left_out
    assert problem.id == "k"


def test_feedback_formulas_and_a_passage_are_kept(file, only_problem):
    shown_for_b = (
        f"<respcondition><conditionvar>{compare(1)}</conditionvar>"
        '<displayfeedback linkrefid="1_fb"/></respcondition>'
    )
    said = {"general_fb": "Compare.", "1_fb": "Too short.", "correct_fb": "Well done."}
    feedback = "".join(
        f'<itemfeedback ident="{i}">{material(said[i])}</itemfeedback>' for i in said
    )
    text = '<img class="equation_image" src="/equation_images/x" data-equation-content="x&lt;2">'
    asked = item(
        "multiple_choice",
        text,
        *CHOICE,
        shown_for_b,
        feedback=feedback,
        parent_stimulus_item_ident="p",
    )
    problem, _ = only_problem(file(qti(item("text_only", "<p>Read.</p>", ident="p"), asked)))
    assert problem.steps[0].question == "<p>Read.</p>\n$$x&lt;2$$"
    assert problem.steps[0].explanation == "Compare.\n<ul>\n<li><b>b</b>: Too short.</li>\n</ul>"
    assert dict(problem.extra["x-feedback"]) == {"right": "Well done."}


def test_a_cartridge_gives_each_question_once_with_its_pictures(tmp_path, imported):
    text = '<img src="$IMS-CC-FILEBASE$/Uploaded%20Media/plot?canvas_download=1">'
    copy = item(
        "multiple_choice", text, *CHOICE, ident="copy", assessment_question_identifierref="b"
    )
    own = item("multiple_choice", "Own?", *CHOICE, ident="own")
    files = {
        "imsmanifest.xml": "<manifest/>",
        "quiz/assessment_qti.xml": qti(item("multiple_choice", "Poorer", *CHOICE, ident="own")),
        "quiz/assessment_meta.xml": "<quiz><title>Quiz</title></quiz>",
        "non_cc_assessments/quiz.xml.qti": qti(copy, own),
        "non_cc_assessments/bank.xml.qti": qti(
            item("multiple_choice", text, *CHOICE, ident="b"),
            ident="x",
            title="Plots",
            is_bank=True,
        ),
        "web_resources/Uploaded Media/plot": PNG,
        "web_resources/handout.xml": "<not closed",
        "__MACOSX/quiz/._assessment_qti.xml": b"\0\5",
    }
    course, notes = imported(zipped(tmp_path / "export.imscc", files))
    assert {p.id: p.concepts for p in course.problems.values()} == {
        "b": ("plots",),
        "own": ("quiz",),
    }
    [picture] = (tmp_path / "out" / "pictures").iterdir()
    assert course.problems["b"].steps[0].question == f'<img src="pictures/{picture.name}">'
    assert course.problems["own"].steps[0].question == "Own?"
    assert list(notes) == ["Questions of a quiz that a bank has too, kept once"]
