import html
import random
import re

import pytest

import graspkit as gk
from graspkit.render import to_html
from tests.importing.sources import choice, library, problem, typed, write


@pytest.fixture
def imported_step(tmp_path):
    def run(step, hints):
        files = library() | problem("factor1", "Book: Algebra", step | {"hints": hints})
        return gk.import_course(write(tmp_path, files)).course.problems["factor1"].steps[0]

    return run


THREE = typed("Solve $$2x+1=7$$.", "$$3$$")
FACTORS = typed("Factor $$x^2+5x+6$$.", "$$(x+2)(x+3)$$")
LINES = choice("No solution", "No solution", "One solution")


@pytest.mark.parametrize(
    ("step", "answer", "level"),
    [
        (THREE, "$$3$$", "answer"),
        (THREE, "$$x=3.0$$", "answer"),
        (THREE, "$$2x=6$$", "example"),
        (FACTORS, r"$$\left(3+x\right) (x+2)$$", "answer"),
        (FACTORS, "$$x^2+2x+3x+6$$", "example"),
        (LINES, "No solution", "answer"),
        (LINES, "One solution", "example"),
        (choice("$$0.5$$", "$$0.5$$", "$$2$$"), r"$$\frac{1}{2}$$", "answer"),
        (choice("$$2(x+1)$$", "$$2(x+1)$$", "$$2x+2$$"), "$$2+2x$$", "example"),
        (choice("c", "a", "b"), "a", "example"),
        (typed("Find f.", "$$1 if x>1 and -1 if x<1$$"), "$$-1 if x>1 and 1 if x<1$$", "example"),
    ],
)
def test_a_scaffold_asks_first_and_then_answers(imported_step, step, answer, level):
    made = imported_step(step, [{"text": "What comes next?", "hintAnswer": [answer]}])
    assert made.hints == ("What comes next?", f"Answer: {answer}")
    assert made.hint_levels == ("hint", level)


@pytest.mark.parametrize(
    ("step", "text", "level"),
    [
        (THREE, "The answer is $$3$$.", "answer"),
        (THREE, "Halving gives us $$x=3$$, so check that.", "answer"),
        (THREE, "Halve both sides: x=3", "answer"),
        (THREE, "Divide by $$3$$.", "hint"),
        (THREE, "In $$6x=3$$, you would divide by six.", "hint"),
        (THREE, r"What is $$\frac{6}{2}$$?", "hint"),
        (THREE, "The answer is $$30$$.", "hint"),
        (FACTORS, "So $$x^2+5x+6=(x+3)(x+2)$$ holds.", "answer"),
        (FACTORS, "Look at $$x^2+5x+6$$.", "hint"),
        (LINES, "Parallel lines have no solution in common.", "answer"),
        (LINES, "Parallel lines have no solution, and others one solution.", "hint"),
    ],
)
def test_a_plain_hint_that_states_the_answer_counts_as_the_answer(imported_step, step, text, level):
    assert imported_step(step, [{"text": text}]).hint_levels == (level,)


def test_a_scaffolds_own_hints_come_between_its_question_and_its_answer(imported_step):
    inner = [{"text": "Count back."}, {"text": "The answer is $$6$$."}]
    scaffold = {
        "text": "7-1?",
        "choices": ["", "3", "6"],
        "hintAnswer": ["$$6$$"],
        "subHints": inner,
    }
    made = imported_step(THREE, [scaffold])
    assert list(zip(made.hints, made.hint_levels, strict=True)) == [
        ("7-1?\n- 3\n- 6", "hint"),
        ("Count back.", "hint"),
        ("The answer is $$6$$.", "example"),
        ("Answer: $$6$$", "example"),
    ]


def test_harmless_marks_are_not_escaped_and_a_video_is_a_link(imported_step):
    text = "x_1 = ___ * m**2, for $5 or $6 < y_2"
    hints = [{"text": text}, {"text": "##https://example.org/a_(b)##"}]
    made = imported_step(choice(">", "<", ">", "-"), hints)
    assert made.options == ("<", ">", "-")
    assert made.hints == (text, "[Video](https://example.org/a_%28b%29)")


@pytest.mark.slow
def test_as_markdown_the_text_shows_every_character_of_the_source(imported_step):
    marks = [*"*_`\\[]()<>&-+=|:!.$a1 \n", "___", "~~", "# ", "1. ", "&lt;", "<b>", "<a@b.c>"]
    draw = random.Random(0)
    texts = ["".join(draw.choices(marks, k=8)) for _ in range(2000)]
    texts = [text for text in texts if "$$" not in text]
    texts += ["a*b*c", "(___) and (___)", "[2](0.5)", "a|b\n-|-", "a\n===", "[a]: b", "a\\\nb"]
    made = imported_step(typed("?", "99"), [{"text": text} for text in texts])
    for text, hint in zip(texts, made.hints, strict=True):
        shown = html.unescape(re.sub("</?p>|<br>", "", to_html(hint, "markdown")))
        assert shown.split() == text.split()


def test_a_title_is_a_paragraph_of_its_own(imported_step):
    hints = [{"title": "Halve", "text": "Divide by two."}, {"title": "m**2", "text": "Square."}]
    shown = [to_html(hint, "markdown").split() for hint in imported_step(THREE, hints).hints]
    assert shown == [
        ["<p><strong>Halve</strong></p>", "<p>Divide", "by", "two.</p>"],
        ["<p>m**2</p>", "<p>Square.</p>"],
    ]


def test_a_step_whose_key_is_a_word_has_the_type_of_its_fellows(tmp_path):
    question = 'Solve the equation. If you cannot, enter "None".'
    steps = [typed(question, "$$4$$"), typed(question, "None")]
    files = library() | problem("half2", "Book: Algebra", *steps)
    files["skillModel.json"] |= {"half2a": ["divide"], "half2b": ["divide"]}
    made = gk.import_course(write(tmp_path, files)).course.problems["half2"]
    assert [step.type for step in made.steps] == ["number", "number"]
    assert gk.grade(made, "none", step=1) and not gk.grade(made, "none", step=0)
