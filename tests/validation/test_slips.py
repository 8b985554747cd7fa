"""Faults that leave a course valid, but change what it asks or how it marks."""

import pytest

import graspkit as gk
from graspkit.validation import diff, validate
from tests.course.samples import position, write
from tests.importing import sources

TOP = """\
course: {id: c, textFormat: markdown}
lint: {few-problems: off, missing-answer: off, guessable: off}
concepts: [{id: a}]
problems:
  - id: p
    concepts: [a]
"""


def course(*lines):
    return TOP + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("line", "rule", "start"),
    [
        ("question: Ça 🔌 packet #3. Which?", "cut-by-comment", "Ça"),
        ("question: What is the # of protons?", "cut-by-comment", "What"),
        ("question: Look at\n      packet #3.", "cut-by-comment", "Look"),
        ("options:\n    - Pin #1\n    - Ground", "cut-by-comment", "Pin"),
        ("options: [1,024, 256]", "split-by-comma", "1,024"),
        ("options: [$500, $1,500]", "split-by-comma", "$1"),
        ("options: [1,024,256]", "split-by-comma", "1,024"),
        ("options: [(1, 2), (2, 1)]", "split-by-comma", "(1"),
        ("hints: [First add, then divide.]", "split-by-comma", "First"),
        (r'question: "\frac{1}{2} \times 3"', "lost-backslash", r'"\frac'),
        (r'hints: ["Is x \neq 3?"]', "lost-backslash", '"Is'),
        ("content: [{type: image, url: gone.png, alt: A}]", "missing-image", "gone"),
        ("question: See ![A](figs/gone%20away.png).", "missing-image", "See"),
        ("textFormat: html\n    hints: ['<img src=\"gone.png\">']", "missing-image", "'<img"),
    ],
)
def test_a_slip_is_found_where_it_is(check, line, rule, start, line_end):
    text = course(line)
    [found] = check(text.replace("\n", line_end))
    assert (found.rule, (found.line, found.column)) == (rule, position(text, start))
    assert found.mend


@pytest.mark.parametrize(
    "line",
    [
        "question: 'Look at packet #3.'",
        "question: Is C# compiled?  # easy",
        "question: Which port? # ask about UDP too.",
        "question: |\n      x = 1 #one",
        "correct: 2 #the third",
        "options: [1,2,3]",
        "options: [100,200,300]",
        "options: [1, 24, '1,024']",
        "hints: [Add., then divide.]",
        r'question: "One\nnext line\tthen \\frac{1}{2}"',
        r"question: '\frac{1}{2}'",
        "question: See ![A](here%20it.png), ![B](https://example.org/b.png) and `![C](c.png)`.",
        "textFormat: text\n    question: What does ![A](a.png) show?",
        "question: |\n      <<<<<<< HEAD\n      =======\n      >>>>>>> main",
    ],
)
def test_what_is_meant_is_left_alone(check, project, line):
    (project / "here it.png").write_bytes(b"")
    assert check(course(line)) == ()


def test_conflict_markers_are_named_in_a_folder_and_on_loading(project):
    text = TOP + "<<<<<<< HEAD\n    question: A\n=======\n    question: B\n>>>>>>> main\n"
    path = write(project, {"c.yaml": text})
    assert [(f.rule, f.line) for f in validate(".").findings] == [("merge-conflict", 7)]
    with pytest.raises(gk.CourseError, match="conflict markers"):
        gk.load_course(path)


def test_only_a_concept_among_others_with_problems_needs_one(check):
    [found] = check(TOP.replace("[{id: a}]", "[{id: a}, {id: b}]"))
    assert found.rule == "no-problems" and "'b'" in found.message
    assert check("course: {id: c}\nconcepts: [{id: a}, {id: b}]") == ()


@pytest.mark.parametrize(
    ("kind", "question", "key", "is_found"),
    [
        ("expression", r"Simplify $$6\left(7y+8\right)-30y-15$$", "12y+63", True),
        ("expression", "Simplify 6(7y+8) - 30y - 15.", "12y+63", True),
        ("expression", "Factor completely: $$81y^2-100$$", "(9x-10)(9x+10)", True),
        ("number", "Work out $$24+3(-5+9)$$", "15", True),
        ("fill_blank", "Calculate 7*8 = ___", "54", True),
        ("expression", "Simplify $$6(7y+8)-30y-15$$", "12y+33", False),
        ("expression", r"Simplify $$\sqrt{16n^2}$$", "4n", False),
        ("number", "Divide $$2/3$$", "0.67", False),
        ("number", "Evaluate $$2x+1$$ when x is three", "7", False),
        ("number", "Evaluate $$f(2)$$", "7", False),
        ("number", r"Evaluate $$\lim_{x\to 2}(x+1)$$", "3", False),
        ("number", "Add 5", "12", False),
        ("expression", "Factor the greatest common factor: $$2x+4$$", "2", False),
        ("fill_blank", "Factor $$x^2+1$$", "prime", False),
    ],
)
def test_a_key_must_equal_the_expression_asked(check, kind, question, key, is_found):
    found = check(course(f"type: {kind}", f"question: '{question}'", f"correct: {key}"))
    assert [each.rule for each in found] == ["unequal-key"] * is_found


def test_import_lists_unequal_keys(tmp_path):
    step = sources.typed("Simplify $$2(x+3)$$", "$$2x+3$$")
    files = sources.library() | sources.problem("factor1", "Book: Algebra", step)
    files = {
        name: content | {"title": "Brackets", "body": ""} if "factor1.json" in name else content
        for name, content in files.items()
    }
    notes = gk.import_course(sources.write(tmp_path, files)).notes
    assert [note.names for note in notes if "not equal" in note.what] == [("factor1a",)]


@pytest.mark.parametrize(
    ("options", "correct", "expected"),
    [
        ("[watt, ohm, volt]", 1, [("options-moved", "was 'volt' and is now 'ohm'")]),
        ("[ohm, Volt]", 1, [("answer-changed", "was 'volt' and is now 'Volt'")]),
        ("[watt, ohm, volt]", 2, []),
    ],
)
def test_diff_names_the_old_and_new_answers(options, correct, expected):
    old, new = (
        gk.parse_course(course("type: multiple_choice", f"options: {each}", f"correct: {key}"))
        for each, key in (("[ohm, volt]", 1), (options, correct))
    )
    changes = [change for change in diff(old, new).changes if change.kind != "problem-changed"]
    assert [change.kind for change in changes] == [kind for kind, _ in expected]
    assert all(words in changes[0].message for _, words in expected)
