import pytest

from graspkit.course import ProblemType, dump_course, load_course, parse_course
from tests.course.samples import ACADEMY, WHOLE, faults, spoiled, write

STEPS = """\
course: {id: c, locale: de}
concepts:
  - id: a
    knowledgePoints:
      - problems:
          - {id: half, type: number, correct: 0.5, tolerance: 0.01}
problems:
  - id: pie
    content: [{type: image, url: pie.png, alt: A pie}]
    type: fill_blank
    correct: CO
    accept: [carbon monoxide]
    caseSensitive: true
    steps:
      - concepts: [a]
        content: [{type: callout, title: Note, body: Look.}]
        type: multiple_choice
        options: [x, y]
        correct: 0
        shuffle: false
      - {concepts: [a]}
"""


@pytest.mark.parametrize("text", [STEPS, dump_course(parse_course(STEPS))], ids=["read", "saved"])
def test_steps_hold_their_marking_keys_and_content(text):
    problems = parse_course(text).problems
    [half], (choice, blank) = problems["half"].steps, problems["pie"].steps
    assert (half.type, half.correct, half.tolerance) == (ProblemType.NUMBER, "0.5", 0.01)
    assert (choice.shuffle, choice.accept, choice.content[0]["body"]) == (False, (), "Look.")
    assert (blank.accept, blank.case_sensitive, blank.content) == (("carbon monoxide",), True, ())
    assert problems["pie"].content == ({"type": "image", "url": "pie.png", "alt": "A pie"},)
    assert problems["pie"].locale == "de"


def test_policy_keys_and_their_defaults():
    def settings(policy):
        review = policy.review
        return policy.pass_score, policy.mastery.accuracy, review.max_share, review.names_model

    assert settings(parse_course(STEPS).policy) == (1, None, 0.5, False)
    assert settings(parse_course(WHOLE).concepts["ohms-law"].policy) == (0.8, 0.7, 0.4, True)


def test_an_academy_qualifies_goals_and_lends_its_locale(tmp_path):
    files = dict(ACADEMY)
    files["academy.yaml"] = files["academy.yaml"].replace("name: School", "locale: fr")
    files["courses/physics.yaml"] += 'goals: [{id: motion, concepts: [speed, "maths:add"]}]\n'
    academy = load_course(write(tmp_path, files))
    assert academy.goals["physics:motion"].concepts == ("physics:speed", "maths:add")
    assert academy.locale == academy.problems["maths:share"].locale == "fr"


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("id: week", "id: voltage", "duplicate-id"),
        ("id: week", "id: ohm", "duplicate-id"),
        ("goals:\n", "goals:\n  - {id: week, concepts: [voltage]}\n", "duplicate-id"),
        ('["ohms-law"]', "[ohms-lw]", "dangling-reference"),
        ('["ohms-law"]', "[]", "invalid-value"),
        ("locale: en-GB", "locale: British English", "invalid-value"),
        ("passScore: 0.8", "passScore: 0", "invalid-value"),
        ("{model: none}", "{maxShare: 0.2}", "invalid-value"),
    ],
)
def test_faults(old, new, rule):
    assert [found.rule for found in faults(spoiled((old, new)))] == [rule]
