"""multi_select, blanks, problems that stand alone, and options that keep their place."""

import io
import re
from itertools import combinations, product

import pytest

import graspkit as gk
from graspkit.cli import main
from graspkit.course import build_course, dump_course, parse_course
from graspkit.course.problem_types import QUESTION_TYPES
from graspkit.validation import diff
from tests.grading.steps import problem
from tests.support import ROOT

PRIMES = {"type": "multi_select", "options": ["2", "4", "5"], "correct": [0, 2]}
SIDE = {"type": "multiple_choice", "options": ["left", "on", "right"], "correct": 2}
POINT = {"type": "blanks", "blanks": [{"type": "number", "correct": 2.5}, SIDE]}


def course_of(asked, **more):
    problems = [{"id": "p", "concepts": ["a"], "question": "Which?", **asked}]
    return build_course(
        {"course": {"id": "c"}, "concepts": [{"id": "a"}], "problems": problems} | more
    )


def findings(asked):
    try:
        found = gk.validate(course_of(asked)).findings
    except gk.CourseError as error:
        found = error.findings
    return [each for each in found if each.rule not in ("few-problems", "guessable")]


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("graspkit/course/problem_types.py", r'^ +\w+ = "{}"$'),
        ("docs/course-format.md", r"^\|.*`{}`"),
        ("docs/grading.md", r"^\|.*`{}`"),
    ],
)
def test_every_type_is_listed(file, line):
    text = (ROOT / file).read_text(encoding="utf-8")
    missing = [name for name in QUESTION_TYPES if not re.search(line.format(name), text, re.M)]
    assert not missing, f"Add {missing} to the list of question types in {file}."


def test_only_the_exact_set_of_options_is_right():
    primes = course_of(PRIMES).problems["p"]
    sets = [chosen for size in (1, 2, 3) for chosen in combinations("542", size)]
    assert [chosen for chosen in sets if gk.grade(primes, chosen)] == [("5", "2")]
    assert primes.steps[0].blind_chance == 1 / len(sets)
    view = gk.present(primes, seed=3)
    assert view.input == "choices"
    assert gk.grade(primes, [view.options.index("2"), "5"], seed=3).expected == ("2", "5")
    with pytest.raises(gk.UnreadableError):
        gk.grade(primes, [])
    with pytest.raises(gk.InputError, match="list of options"):
        gk.grade(primes, "25")


def test_blanks_score_the_share_that_is_right():
    point = course_of(POINT).problems["p"]
    view = gk.present(point, seed=1)
    assert [blank.input for blank in view.blanks] == ["text", "choice"]
    assert "2.5" not in view.to_json()
    right = view.blanks[1].options.index("right")
    grades = [gk.grade(point, each, seed=1) for each in (["5/2", right], [1, right], [1, "on"])]
    assert [(each.correct, each.score) for each in grades] == [(True, 1), (False, 0.5), (False, 0)]
    assert grades[2].expected == ("2.5", "right")
    with pytest.raises(gk.UnreadableError, match="Blank 1"):
        gk.grade(point, ["dunno", "on"])
    with pytest.raises(gk.InputError, match="2 items"):
        gk.grade(point, ["2.5"])


def test_the_blind_chance_of_blanks_is_that_of_guessing_them_all():
    blanks = [SIDE, {"type": "true_false", "correct": True}]
    chosen = course_of({"type": "blanks", "blanks": blanks}).problems["p"]
    marks = [gk.grade(chosen, each).correct for each in product(SIDE["options"], (True, False))]
    assert chosen.steps[0].blind_chance == pytest.approx(sum(marks) / len(marks))
    assert course_of(POINT).problems["p"].steps[0].blind_chance == 0


@pytest.mark.parametrize(("pass_score", "passing"), [(0.3, 19), (0.6, 7), (0.7, 1)])
def test_the_blind_chance_of_blanks_follows_the_pass_score(pass_score, passing):
    course = course_of({"type": "blanks", "blanks": [SIDE] * 3}, policy={"passScore": pass_score})
    asked = course.problems["p"]
    marks = [gk.grade(asked, each).correct for each in product(SIDE["options"], repeat=3)]
    assert sum(marks) == passing
    assert asked.steps[0].blind_chance == pytest.approx(passing / 27)


def test_a_profile_with_a_lower_pass_score_has_a_higher_blind_chance():
    blanks = {"type": "blanks", "blanks": [{"type": "number", "correct": 1}, SIDE]}
    tutor = gk.Tutor(course_of(blanks, profiles={"mild": {"passScore": 0.5}}))
    tutor.set_profile("ada", "mild")
    for learner, guess, correct in (("bo", 0, False), ("ada", 1 / 3, True)):
        tutor.submit(learner, task=tutor.next(learner).id, answer=["7", "right"])
        answer = list(tutor.store.events(learner))[-1]
        assert (answer.guess or 0, answer.correct) == (pytest.approx(guess), correct)


def test_diff_finds_options_that_moved_in_a_blank():
    moved = SIDE | {"options": ["above", *SIDE["options"]]}
    old, new = (course_of({"type": "blanks", "blanks": [SIDE, each]}) for each in (SIDE, moved))
    [change] = [each for each in diff(old, new).changes if each.kind == "options-moved"]
    assert "blank 2, the right answer was 'right' and is now 'on'" in change.message


@pytest.mark.parametrize(("pass_score", "is_right"), [(1, False), (0.5, True)])
def test_blanks_are_one_opportunity_with_a_score(pass_score, is_right):
    tutor = gk.Tutor(course_of(POINT, policy={"passScore": pass_score}))
    task = tutor.next("ada")
    result = tutor.submit("ada", task=task.id, answer=["2.5", "on"])
    assert (result.grade.correct, result.grade.score) == (is_right, 0.5)
    assert (result.grade.expected is None) == result.can_retry == (not is_right)
    assert tutor.submit("ada", task=task.id, answer=["2.5", "on"]).duplicate
    [event] = tutor.store.events("ada")
    assert (event.correct, event.score) == (is_right, 0.5)


@pytest.mark.parametrize("asked", [PRIMES, POINT])
def test_the_new_types_are_valid_and_are_written_back(asked):
    assert findings(asked) == []
    assert parse_course(dump_course(course_of(asked))).problems == course_of(asked).problems


@pytest.mark.parametrize(
    ("asked", "path", "words"),
    [
        (SIDE | {"correct": [0, 1]}, ("correct",), "multi_select"),
        (SIDE | {"correct": "0,1"}, ("correct",), "multi_select"),
        ({"type": "expression", "correct": [0, 1]}, ("correct",), "quotes"),
        (PRIMES | {"correct": [0, 3]}, ("correct",), "from 0 to 2"),
        (PRIMES | {"correct": [0, 0]}, ("correct",), "each once"),
        (PRIMES | {"correct": []}, ("correct",), "empty"),
        (PRIMES | {"options": ["2", "4", "2"]}, ("options", 2), "twice"),
        ({"type": "multiple_choice", "options": ["x", "y"]}, ("options",), "no `correct`"),
        ({"options": ["x", "y"], "correct": 0}, ("options",), "no `type`"),
        ({"type": "blanks"}, ("blanks",), "needs a list"),
        ({"type": "blanks", "blanks": [{"correct": 1}]}, ("blanks", 0), "needs a `type`"),
        ({"type": "blanks", "blanks": [PRIMES]}, ("blanks", 0, "type"), "cannot have"),
        (POINT | {"blanks": [SIDE, SIDE | {"correct": 3}]}, ("blanks", 1, "correct"), "0 to 2"),
        (
            POINT | {"blanks": [{"type": "number", "correct": "x"}]},
            ("blanks", 0, "correct"),
            "not a",
        ),
        (SIDE | {"blanks": [SIDE]}, ("blanks",), "no use"),
        ({"steps": [{"concepts": ["a"]}]}, ("concepts",), "each step"),
    ],
)
def test_a_fault_is_found_where_it_is(asked, path, words):
    [found] = findings(asked)
    assert found.path == ("problems", 0, *path) and words in found.message


def test_a_description_on_a_concept_is_not_taken_for_a_misspelling():
    with pytest.raises(gk.CourseError) as error:
        parse_course("course: {id: c}\nconcepts: [{id: a, description: About ratios}]")
    [found] = error.value.findings
    assert "instruction" in found.mend and "Did you mean" not in found.message


@pytest.mark.parametrize(
    "last",
    [
        "All the above",
        "None of them",
        "All these choices are correct",
        "None of these answers",
        "<p>None of the above.</p>",
        "Ninguna de las anteriores",
        "Todas las respuestas son correctas",
        "Aucune de ces réponses",
        "Keine der genannten",
    ],
)
def test_an_option_about_the_others_stays_last(last):
    asked = problem("multiple_choice", "0", "All metals", "Todos los metales", "z", last)
    orders = {gk.present(asked, seed=seed).options for seed in range(60)}
    assert len(orders) == 6 and {order[-1] for order in orders} == {last}


def test_the_labels_of_a_figure_keep_their_order():
    asked = problem("multiple_choice", "2", *"ABCD")
    assert {gk.present(asked, seed=seed).options for seed in range(20)} == {tuple("ABCD")}


@pytest.mark.parametrize(
    ("asked", "lines", "said"),
    [
        (PRIMES | {"shuffle": False}, "a\nc, a\n", ["all that are right", "Not right.", "Right."]),
        (POINT, "2.5\non\n5/2\nright\n", ["Blank 2 of 2", "Partly right: 50%", "Right."]),
        (POINT, "1\nskip\n", ["Answer: 2.5\n        right"]),
        (POINT | {"question": "At ___, so _____."}, "", ["At ___(1), so _____(2)."]),
        (POINT | {"question": "Not ___ but ___, so ___."}, "", ["Not ___ but ___, so ___."]),
        (
            {
                "textFormat": "html",
                "question": "<style>p {}</style><p>Is <b>x</b><sup>2</sup>\n &lt; $$a<b$$?</p>"
                "<table><tr><td>1</td> <td>2</td></tr></table><pre>if a:\n  b</pre>"
                '<img src="x.png" alt="A plot">',
                "type": "multiple_choice",
                "options": ["<i>R&amp;D</i>", "no"],
                "correct": 0,
                "explanation": "<ul><li><p>One</p></li><li>Two</li></ul>",
            },
            "skip\n",
            [
                "\nIs x^(2) < a<b?\n1 | 2\nif a:\n  b\n[image] A plot x.png\n",
                ") R&D\n",
                "Answer: R&D\n- One\n- Two\n",
            ],
        ),
    ],
)
def test_the_terminal_asks_them(asked, lines, said, tmp_path, monkeypatch, capsys):
    (path := tmp_path / "c.yaml").write_text(dump_course(course_of(asked)))
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    assert main(["practice", str(path), "--no-save"]) == 0
    out = capsys.readouterr().out
    assert [words for words in said if words not in out] == []


def test_the_terminal_opens_one_problem_though_it_is_locked(tmp_path, monkeypatch, capsys):
    steps = [
        {"concepts": ["b"], "question": "{{n}} + 1?", "type": "number", "correct": "{{n + 1}}"},
        {"concepts": ["b"], "question": "And {{n}} + 2?", "type": "number", "correct": "{{n + 2}}"},
    ]
    problems = [
        {"id": "p", "concepts": ["a"]},
        {"id": "q", "variables": {"n": {"oneOf": [4]}}, "steps": steps},
    ]
    concepts = [{"id": "a"}, {"id": "b", "prerequisites": ["a"]}]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.yaml").write_text(
        dump_course(course_of({}, concepts=concepts, problems=problems))
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("5\n6\n7\n"))
    assert main(["practice", "c.yaml", "--problem", "q"]) == 0
    out = capsys.readouterr().out
    assert "And 4 + 2?" in out and out.count("Right.") == out.count(">") == 2
    assert [path.name for path in tmp_path.iterdir()] == ["c.yaml"]
    assert main(["practice", "c.yaml", "--problem", "qq"]) != 0
    assert "'q'" in capsys.readouterr().err
