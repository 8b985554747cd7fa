"""`graspkit practice`, with a learner who reads the screen and types."""

import json
import re

import pytest

import graspkit as gk
from graspkit.cli import main
from tests.grading.test_marking import right_and_wrong
from tests.support import DATA, EXAMPLES, needs_data

CIRCUITS = EXAMPLES / "courses" / "circuits.yaml"
ONE_QUESTION = """
course: {{id: tiny}}
concepts:
  - id: a
    knowledgePoints:
      - id: k
        instruction: {instruction}
        problems:
          - {{id: p, type: fill_blank, question: {question}, correct: {key}, hints: [Think]}}
"""


@pytest.fixture
def practise(tmp_path, monkeypatch, capsys):
    """Runs a session on some lines, or on a function from the screen to a line."""
    monkeypatch.chdir(tmp_path)

    def run(course, typist, *options, status=0):
        screens, lines = [], None if callable(typist) else iter(typist)

        def read(prompt=""):
            screens.append("".join(capsys.readouterr()))
            line = typist(screens[-1]) if lines is None else next(lines, None)
            if line is None or len(screens) > 2000:
                raise EOFError
            return line

        monkeypatch.setattr("builtins.input", read)
        assert main(["practice", str(course), *options]) == status
        run.last = capsys.readouterr()
        return "".join([*screens, *run.last])

    return run


def tiny(folder, instruction="Read.", question="Say it.", key="it"):
    path = folder / "tiny.yaml"
    path.write_text(ONE_QUESTION.format(instruction=instruction, question=question, key=key))
    return path


def saved_events(path):
    tutor = gk.Tutor(gk.load_course(path))
    with open(f"{path.stem}.progress.jsonl", encoding="utf-8") as file:
        tutor.import_events(file)
    return tutor.events("me")


def saved_answers(path):
    answers = [event for event in saved_events(path) if event.type == "answer"]
    return [(answer.correct, answer.assistance) for answer in answers]


def squeezed(text):
    return "".join(text.split())


def expert(path):
    """Finds the question on the screen, and types the letters that stand by the right options."""
    steps = [step for problem in gk.load_course(path).problems.values() for step in problem.steps]
    by_question = {squeezed(step.question): step for step in steps}

    def answer(screen):
        if "set yourself one" in screen:
            return "yes"
        shown = squeezed(screen.rpartition("\n--- ")[2])
        question = max(
            (q for q in by_question if q in shown), key=lambda q: shown.rfind(q) + len(q) * 1.01
        )
        step = by_question[question]
        right, _ = right_and_wrong(step)
        if step.type in ("true_false", "fill_blank", "number"):
            return str(right)
        options = re.findall(r"^  ([a-z])\) (.*(?:\n(?: {5}.*)?(?=\n))*)", screen, re.M)
        letters = {squeezed(text): letter for letter, text in options}
        texts = [right] if isinstance(right, str) else right
        texts = texts.values() if isinstance(texts, dict) else texts
        return " ".join(letters[squeezed(text)] for text in texts)

    return answer


def test_an_expert_finishes_and_the_next_session_knows_it(practise):
    screen = practise(CIRCUITS, expert(CIRCUITS))
    assert "Not right" not in screen
    assert screen.count("Lesson: Voltage is the energy") == 1
    assert "The exam is over: 100%, passed." in screen
    assert "6 of 6 concepts mastered, 1 of 1 exams passed." in screen
    assert "The next review is due" in practise(CIRCUITS, [])
    assert "0 of 6" in practise(CIRCUITS, [], "--learner", "bo")
    assert "0 of 6" in practise(CIRCUITS, [], "--no-save")


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize("name", ["academy/academy.yaml", "ab-nfpa-1001-firefighter-i.yaml"])
def test_an_expert_finishes_real_courses(practise, name):
    path = DATA / "courses" / name
    screen = practise(path, expert(path), "--no-save")
    assert "Not right" not in screen
    assert "Everything is mastered." in screen


def test_a_diagnostic_gives_no_help_and_places_an_expert(practise):
    assert "no hints during a test" in practise(CIRCUITS, ["hint"], "--diagnostic")
    assert "Concepts you can skip: 6." in practise(CIRCUITS, expert(CIRCUITS))


@pytest.mark.parametrize(
    ("lines", "stored"),
    [
        (["", "progress", "why", "plan", "help", " IT "], [(True, "none")]),
        (["no", "it"], [(False, "none"), (True, "retry")]),
        (["no", "nor"], [(False, "none"), (False, "retry")]),
        (["no", "no", "it"], [(False, "none"), (True, "retry")]),
        (["?", "hint", "no", "it"], [(False, "hint"), (True, "hint")]),
        (["lesson", "hint", "it"], [(True, "example")]),
        (["skip"], [(False, "answer")]),
        (["no", "skip"], [(False, "none"), (False, "answer")]),
        (["no", "pass"], [(False, "none")]),
        (["hint", "quit", "it"], []),
        (["hint", "pass", "it"], [(True, "hint")]),
    ],
)
def test_help_is_stored_with_the_answer(practise, tmp_path, lines, stored):
    practise(path := tiny(tmp_path), lines)
    assert saved_answers(path) == stored


def test_a_hint_waits_for_the_next_session(practise, tmp_path):
    practise(path := tiny(tmp_path), ["hint", "quit"])
    assert "Hint: Think" in practise(path, ["it"])
    assert saved_answers(path) == [(True, "hint")]


def test_each_write_is_saved_before_the_next_line_is_read(practise, tmp_path):
    path, lines, counts = tiny(tmp_path), ["hint", "lesson", "no", "pass"], []

    def typist(screen):
        if len(lines) < 4:
            counts.append(len(saved_events(path)))
        return lines.pop(0) if lines else None

    practise(path, typist)
    assert counts == [1, 2, 3, 4]


@pytest.mark.parametrize("retries", [0, 2])
def test_the_policy_sets_the_retries(practise, tmp_path, retries):
    path = tiny(tmp_path)
    path.write_text(f"{path.read_text()}policy: {{retries: {retries}}}")
    screen = practise(path, ["one", "two", "three"][: retries + 1])
    assert screen.count("Try again, or type hint.") == retries
    assert screen.count("Answer: it") == 1


def test_the_lesson_comes_back_after_a_miss_and_not_after_a_right_answer(practise, tmp_path):
    assert practise(tiny(tmp_path), ["it"], "--no-save").count("Lesson: Read.") == 1
    assert practise(tiny(tmp_path), ["skip"], "--no-save").count("Lesson: Read.") == 2


EXAM = """
course: {id: tested}
sections: [{id: s, sectionExam: {questionCount: 3, passingScore: 0.6}}]
concepts:
  - id: a
    section: s
    knowledgePoints:
      - id: k
        instruction: Read.
        problems:
          - {id: p, type: fill_blank, question: One, correct: it, hints: [Think], explanation: So}
          - {id: q, type: fill_blank, question: Two, correct: it, hints: [Think], explanation: So}
          - {id: r, type: fill_blank, question: Three, correct: it, hints: [Think], explanation: So}
"""


@pytest.mark.parametrize("kind", ["exam", "diagnostic"])
def test_a_test_looks_the_same_after_a_right_answer_and_a_wrong_one(practise, tmp_path, kind):
    (path := tmp_path / "tested.yaml").write_text(EXAM)
    tutor = gk.Tutor(gk.load_course(path))
    if kind == "diagnostic":
        tutor.start_diagnostic("me")
    while (task := tutor.next("me")).kind != kind:
        tutor.record("me", task=task.id, correct=True, assistance="none")

    def screen_after(answer):
        (tmp_path / "tested.progress.jsonl").write_text(tutor.export_events("me"))
        screen = practise(path, [answer, "why", "plan", "progress", "hint", "lesson"])
        return screen.replace(f"> {answer}\n", "")

    screen = screen_after("it")
    assert screen == screen_after("wrong") == screen_after("skip")
    assert screen.count("That must wait until the test is over.") == 3
    assert screen.count("Pass mark: 60%") == (kind == "exam")
    assert "Think" not in screen


MATHS = r"""
course: {id: maths, locale: de}
concepts: [{id: a}, {id: b}]
goals: [{id: second, name: Lesson two, concepts: [b]}]
problems:
  - {id: half, steps: [{concepts: [a], type: number, question: Halve 1., correct: 0.5}]}
  - id: factors
    question: Factorise $$\frac{x^2-1}{2}$$.
    content: [{type: image, url: graph.png, alt: A parabola}]
    hints: ['See ![the roots](graph.png)', 'Use $$\sqrt{1}$$.']
    steps: [{concepts: [b], type: expression, correct: '\frac{(x-1)(x+1)}{2}', requireForm: true}]
"""


@pytest.fixture
def maths(tmp_path):
    (tmp_path / "graph.png").touch()
    (path := tmp_path / "maths.yaml").write_text(MATHS)
    return path


def test_a_goal_of_maths(practise, maths):
    lines = ["(x+1", "?", "?", "(x^2-1)/2", "x"]
    screen = practise(maths, lines, "--goal", "second")
    link = (maths.parent / "graph.png").resolve().as_uri()
    for shown in (
        "Lesson two: 0 of 1 concepts mastered.",
        "Factorise (x²-1)/2.",
        f"[image] A parabola {link}",
        "could not be read",
        f"Hint 1 of 2: See [image] the roots {link}",
        "Hint 2 of 2: Use √1.",
        "the right value, but not the form",
        "Answer: (x-1)(x+1)/2",
    ):
        assert squeezed(shown) in squeezed(screen)
    assert "Halve" not in screen
    assert saved_answers(maths) == [(False, "hint"), (False, "hint")]
    assert "Did you mean 'second'" in practise(maths, [], "--goal", "secnod", status=2)


def test_unreadable_text_is_no_try_and_the_answer_is_shown_in_the_locale(practise, maths):
    assert "Answer: 0,5" in practise(maths, ["a half", "0,5", "skip"], "--goal", "a")
    assert saved_answers(maths) == [(True, "none"), (False, "answer")]


def test_passing_brings_another_question_and_no_evidence(practise, maths):
    screen = practise(maths, ["pass"], "--format", "json")
    assert "Halve" in screen and "Factorise" in screen
    states = json.loads(practise.last.out)["concepts"].values()
    assert [state["total_attempts"] for state in states] == [0, 0]


def test_a_key_may_be_spelt_like_a_command(practise, tmp_path):
    practise(path := tiny(tmp_path, key="quit"), ["quit"])
    assert saved_answers(path) == [(True, "none")]


def test_learners_grade_themselves_where_there_is_no_problem(practise, tmp_path):
    (path := tmp_path / "bare.yaml").write_text("course: {id: bare}\nconcepts: [{id: a}]")
    practise(path, ["perhaps", "y", "no"])
    assert saved_answers(path) == [(True, "unknown"), (False, "unknown")]


def test_a_question_with_no_key_still_has_hints_and_an_explanation(practise, tmp_path):
    (path := tmp_path / "open.yaml").write_text(
        "course: {id: open}\nconcepts: [{id: a}]\nproblems:\n"
        "  - {id: p, steps: [{concepts: [a], question: Why, hints: [Think], explanation: Because}]}"
    )
    assert "Because" in practise(path, ["hint", "yes", "skip"])
    assert saved_answers(path) == [(True, "hint"), (False, "unknown")]


def test_json_goes_alone_to_standard_output(practise, tmp_path):
    practise(tiny(tmp_path), ["it"] * 3, "--format", "json")
    assert json.loads(practise.last.out)["mastered_share"] == 1


def test_a_courses_text_stays_text(practise, tmp_path):
    screen = practise(tiny(tmp_path, question=r'"\e[2J\e]0;x\a"'), [])
    assert "\x1b" not in screen and r"\x1b[2J" in screen


def test_lesson_files_are_read_only_from_the_courses_folder(practise, tmp_path):
    (folder := tmp_path / "course").mkdir()
    (folder / "own.md").write_text("Inside.")
    (tmp_path / "other.md").write_text("Outside.")
    assert "Lesson: Inside." in practise(tiny(folder, instruction="own.md"), [])
    assert "Outside." not in practise(tiny(folder, instruction="../other.md"), [])
    assert "course's folder" in practise(tiny(folder, instruction="x" * 300 + ".md"), [])
    assert r"Lesson: a\x00.md" in practise(tiny(folder, instruction=r'"a\0.md"'), [])


@pytest.mark.parametrize("content", [b"my notes", b"\xff\xfe\x00"])
def test_a_file_that_is_not_progress_is_left_alone(practise, tmp_path, content):
    (notes := tmp_path / "notes.txt").write_bytes(content)
    assert "notes.txt" in practise(CIRCUITS, ["volt"], "--state", str(notes), status=1)
    assert notes.read_bytes() == content


def test_two_sessions_share_a_file(practise, tmp_path):
    path, other = tiny(tmp_path), gk.Tutor(gk.load_course(tiny(tmp_path)))
    other.record("me", concept="a", correct=False, assistance="none")
    lines = ["it"]

    def typist(screen):
        if lines:
            (tmp_path / "tiny.progress.jsonl").write_text(other.export_events("me"))
            return lines.pop()
        return None

    practise(path, typist)
    assert saved_answers(path) == [(False, "none"), (True, "none")]
