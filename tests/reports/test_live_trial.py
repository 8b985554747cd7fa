"""A simulated trial that a real tutor serves from SQLite, read by the commands that study it."""

import json
import random
from datetime import timedelta

import pytest

import graspkit as gk
from graspkit.analysis import audit, read_log, to_xapi
from graspkit.cli import main
from tests.support import START

pytestmark = pytest.mark.slow

COURSE = """
course: {id: sums}
policy:
  checks: {among: begun, share: 1, afterDays: 14}
profiles:
  control: {selector: guided, mastery: {threshold: 0.7, consecutiveCorrect: 1, guessRisk: 1}}
  new: {selector: mastery-hard, mastery: {threshold: 0.98}}
concepts: [{id: add}, {id: pairs}, {id: choose}]
problems:
  - id: add
    concepts: [add]
    variables: {a: {min: 2, max: 90}}
    type: number
    question: "{{a}} + 1 - {{a}}"
    correct: "{{a + 1 - a}}"
  - id: pairs
    concepts: [pairs]
    type: blanks
    question: The first two numbers are ___ and ___.
    blanks: [{type: number, correct: 1}, {type: number, correct: 2}]
  - id: choose
    concepts: [choose]
    type: multiple_choice
    question: Which is odd?
    options: ["1", "2", "4"]
    correct: 0
"""
# A wrong answer, and a right one. The wrong answer to `pairs` earns half the score.
ANSWERS = {"add": ("5", "1"), "pairs": (["1", "7"], ["1", "2"]), "choose": ("2", "1")}
LEARNERS, CLASSES = 96, 8


def take_part(tutor, learner, meta, rng):
    """Practise on one day, sync three earlier misses, and come back for the checks."""
    known = set()
    for day, tasks in (1, 14), (20, 4):
        for minute in range(tasks):
            at = START + timedelta(days=day, minutes=minute)
            if (task := tutor.next(learner, at=at)).kind == "done":
                break
            concept = task.concepts[0]
            answer = ANSWERS[concept][rng.random() < (0.9 if concept in known else 0.3)]
            tutor.submit(learner, task=task.id, answer=answer, at=at, meta=meta)
            if rng.random() < 0.3:
                known.add(concept)
        if day == 1 and rng.random() < 0.5:
            for second in range(3):
                late = {
                    "at": START + timedelta(days=1, minutes=8, seconds=1 + second),
                    "meta": meta,
                }
                tutor.record(learner, concept="add", correct=False, assistance="none", **late)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trial")


@pytest.fixture(scope="module")
def tutor(folder):
    (folder / "sums.yaml").write_text(COURSE)
    course, rng = gk.load_course(folder / "sums.yaml"), random.Random(0)
    end = START + timedelta(days=21)
    with gk.Tutor(course, store=f"sqlite:///{folder}/trial.db", clock=lambda: end) as tutor:
        for number in range(LEARNERS):
            learner, room = f"u{number}", number % CLASSES
            tutor.set_profile(learner, ("control", "new")[room % 2], at=START)
            if number >= CLASSES:  # one learner of each class never comes
                take_part(tutor, learner, {"class": f"room {room}"}, rng)
        yield tutor


def run(folder, capsys, command, *options):
    given = str(folder / "trial.db"), "--course", str(folder / "sums.yaml"), "--format", "json"
    assert main([command, *given, *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_audit_counts_the_claims_that_the_tutor_made(tutor, folder, capsys):
    learners = [f"u{number}" for number in range(LEARNERS)]
    assert any(event.type == "earned" for event in tutor.store.scan())
    found = run(folder, capsys, "audit", "--by", "profile")
    earned = sum(tutor.progress(learner).earned_share * len(ANSWERS) for learner in learners)
    standing = [tutor.state(learner, c).basis is not None for learner in learners for c in ANSWERS]
    assert found["badges"]["granted"] == round(earned)
    assert found["badges"]["standing"] == sum(standing)
    assert "mastered_share" in found["by"]["groups"]["new"]["differs_in"]
    notes = " ".join(found["notes"])
    assert "at least 98%" in notes and "synced late" in notes
    assert audit(tutor).rules["base_rate"].mastered_share == 0


def test_the_verdict_has_everyone_as_assigned(tutor, folder, capsys):
    found = run(folder, capsys, "validity", "--by", "profile", "--cluster", "class")
    (effect,) = found["effects"]
    assert (effect["group"], effect["against"]) == ("new", "control")
    # An answer teaches as much in either arm.
    assert effect["score"]["low"] < 0 < effect["score"]["high"]
    assert effect["answers"].keys() == {"value", "low", "high"}
    assert not any("Keep the rule" in sentence for sentence in found["advice"])
    checks = [e for e in tutor.store.scan() if e.type == "answer" and e.kind == "check"]
    for name, arm in found["experiment"]["arms"].items():
        own = [check.correct for check in checks if check.profile == name]
        assert (arm["learners"], arm["tested"]) == (48, 44)
        assert arm["score"]["value"] == pytest.approx(sum(own) / len(own))


def test_xapi_keeps_profiles_variants_and_partial_scores(tutor):
    direct = read_log(tutor).frame
    statements = to_xapi(tutor.store.scan(), home_page="https://example.org")
    assert read_log(statements).frame.rows() == direct.rows()
    assert 0.5 in direct["score"] and direct["variant"].n_unique() > 10
