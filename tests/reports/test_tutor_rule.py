"""One meaning of "mastered": a report's claims are the tutor's."""

import random
from datetime import timedelta
from functools import cache

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import audit, fit, inspect, read_log, validity
from graspkit.errors import DataError, InputError
from graspkit.simulation import BktLearners, simulate
from tests.reports.simulated import cohort, spelt
from tests.support import DATA, EXAMPLES, START, needs_data

POLICIES = [
    "{}",
    "{evidence: face_value, mastery: {threshold: 0.7, consecutiveCorrect: 1}}",
    "{evidence: {name: tempered, options: {hint: 0.8}}, mastery: {lapseAfter: 0}}",
    "{evidence: unaided_only, bkt: {pL0: 0.5, pF: 0.02}, mastery: {consecutiveCorrect: 0}}",
    "{mastery: {threshold: 0.5, accuracy: 0.8}}",
]
CONCEPTS = """
concepts:
  - {id: a}
  - {id: b, prerequisites: [a], bkt: {pT: 0.4}, mastery: {consecutiveCorrect: 3}}
problems:
  - {id: a1, steps: [{concepts: [a]}]}
  - {id: a2, steps: [{concepts: [a]}]}
  - {id: b1, steps: [{concepts: [b]}]}
"""
MOSTLY = st.sampled_from([True, True, True, False])
ANSWER = st.tuples(
    st.just("answer"),
    st.sampled_from(["a", "b", ("a", "b")]),
    MOSTLY,
    st.sampled_from(["none", "none", "none", "hint", "unknown"]),
)
OTHER = st.tuples(
    st.sampled_from(["set_mastery", "reset", "void", "diagnostic"]),
    st.sampled_from("ab"),
    MOSTLY,
    st.none(),
)
WAIT = st.sampled_from([0, 0, 60, 3_000_000])
EVENT = st.sampled_from([ANSWER] * 7 + [OTHER]).flatmap(lambda kind: kind)
HISTORY = st.lists(st.tuples(WAIT, EVENT), min_size=8, max_size=30)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    @cache
    def load(policy="{}", concepts=CONCEPTS):
        path = tmp_path_factory.mktemp("course") / "course.yaml"
        path.write_text(f"course: {{id: c}}\npolicy: {policy}\n{concepts}")
        return gk.load_course(path)

    return load


def live(course, history, on_transition):
    """A tutor whose one learner has been through the history."""
    now = START
    tutor = gk.Tutor(course, clock=lambda: now, on_transition=on_transition)
    for concept in "ab":
        tutor.record("ada", concept=concept, correct=False, assistance="none")
    for wait, (action, concept, correct, level) in history:
        now += timedelta(seconds=wait)
        if action == "answer":
            tutor.record("ada", concept=concept, correct=correct, assistance=level)
        elif action == "void":
            if (last := tutor.events("ada")[-1]).type in ("answer", "set_mastery", "reset") and len(
                tutor.events("ada")
            ) > 2:
                tutor.void("ada", last.id)
        elif action == "diagnostic":
            tutor.start_diagnostic("ada")
            while (task := tutor.next("ada")).kind == "diagnostic":
                tutor.record("ada", task=task.id, correct=correct, assistance="none")
        else:
            getattr(tutor, action)("ada", concept, by="teacher")
    return tutor


@pytest.mark.parametrize("policy", POLICIES)
@settings(max_examples=50)
@given(history=HISTORY)
def test_the_audits_claims_are_the_tutors(course, policy, history):
    claims = []
    tutor = live(course(policy), history, claims.append)
    result = audit(tutor)
    assert result.badges.standing == sum(tutor.state("ada", c).basis is not None for c in "ab")
    if not any(action == "void" for _, (action, *_) in history):  # a void takes a claim back
        assert result.badges.granted == len({t.concept for t in claims if t.to_state == "mastered"})


PROFILES = """
profiles:
  loose: {evidence: face_value, bkt: {pL0: 0.5}, mastery: {threshold: 0.6, consecutiveCorrect: 1}}
  strict: {bkt: {pT: 0.05}, mastery: {threshold: 0.99, lapseAfter: 0}}
concepts: [{id: a}]
"""


@pytest.mark.parametrize("seed", range(3))
def test_a_replay_follows_profiles_that_change_are_dated_back_or_are_voided(course, seed):
    now, rng = START + timedelta(days=1), random.Random(seed)
    tutor, learners = gk.Tutor(course("{}", PROFILES), clock=lambda: now), list("abcdefghi")
    for learner in learners:
        for minute in range(12):
            at = START + timedelta(minutes=minute)
            level = rng.choice(["none", "none", "hint"])
            tutor.record(learner, concept="a", correct=rng.random() < 0.7, assistance=level, at=at)
            if rng.random() < 0.15:
                rng.choice([tutor.reset, tutor.set_mastery])(learner, "a", by="teacher", at=at)
            if rng.random() < 0.3:
                dated = at - timedelta(seconds=rng.choice([0, 150]))
                profile, name = rng.choice(["loose", "strict", None]), f"profile-{minute}"
                tutor.set_profile(learner, profile, at=dated, event_id=name)
                if rng.random() < 0.3:
                    tutor.void(learner, name)
    test = pl.DataFrame({"learner": learners, "a": 1})
    states = [tutor.state(learner, "a") for learner in learners]
    overall = validity(tutor, test).overall
    assert overall.mastered.scores == sum(state.basis is not None for state in states)
    assert overall.mean_estimate == pytest.approx(sum(state.p_learned for state in states) / 9)


def test_a_profile_in_another_course_of_the_store_is_no_arm(course):
    tutor = gk.Tutor(course("{}", PROFILES))
    other = gk.Tutor(gk.parse_course(f"course: {{id: other}}\n{PROFILES}"), store=tutor.store)
    other.set_profile("ada", "loose")
    tutor.record("ada", concept="a", correct=True, assistance="none")
    log = read_log(tutor)
    assert log.assigned_profiles.is_empty() and log.frame["profile"].to_list() == [None]


def test_claims_follow_the_difficulty_and_guess_of_a_vendors_questions(course):
    own = course("{mastery: {threshold: 0.5, accuracy: 0.8}}", "concepts: [{id: a}]")
    counts = set()
    for question in (
        {"problem": "q", "difficulty": 5},
        {"problem": "q", "difficulty": 1},
        {"problem": "q", "guess": 0.5},
        {"difficulty": 5},
    ):
        tutor = gk.Tutor(own, clock=lambda: START)
        tutor.record("ada", concept="a", correct=False, assistance="none", **question)
        for count in range(1, 30):
            asked = {"task": tutor.next("ada").id, "variant": f"n={count}", **question}
            tutor.record("ada", correct=True, assistance="none", **asked)
            is_claimed = tutor.state("ada", "a").basis is not None
            assert audit(tutor).badges.standing == is_claimed
            if is_claimed:
                counts.add(count)
                break
    assert len(counts) > 1  # so the stated values did matter


def test_a_vendors_problem_is_inspected_with_its_variants_together(course):
    tutor, rng = gk.Tutor(course("{}", "concepts: [{id: a}]")), random.Random(0)
    for learner in map(str, range(80)):
        for number in range(8):
            question = {"concept": "a", "problem": f"q{number}", "variant": f"n={learner}"}
            correct = rng.random() < (0.03 if number == 5 else 0.7)
            tutor.record(learner, correct=correct, assistance="none", **question)
    worst = inspect(tutor).problems[0]
    assert (worst.problem, worst.step, worst.answers) == ("q5", None, 80)


def test_answers_by_concept_in_a_diagnostic_count_only_through_its_result(course):
    tutor = gk.Tutor(course(), clock=lambda: START)
    tutor.start_diagnostic("ada")
    tutor.record("ada", concept="a", correct=True, assistance="none")
    assert read_log(tutor).frame["kind"].to_list() == ["diagnostic"]
    assert tutor.state("ada", "a").basis is None
    assert audit(tutor, threshold=0.4).badges.granted == 0
    # The same answer in practice does reach that threshold.
    tutor.record("bo", concept="a", correct=True, assistance="none")
    assert audit(tutor, threshold=0.4).badges.granted == 1


def test_a_default_tutor_that_mastered_everything_is_audited_so(tmp_path):
    path = tmp_path / "log.jsonl"
    circuits = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
    run = simulate(circuits, population=BktLearners(hint_rate=0.3), learners=200, log=path).runs[0]
    assert run.mastered_share == 1
    for result in audit(path), audit(path, course=circuits):
        assert result.rules["strict"].mastered_share == result.badges.mastered_share.value == 1
    assert "assumed" in audit(path).rule.description
    assert "assumed" not in audit(path, course=circuits).rule.description


@needs_data
def test_the_headline_is_the_share_that_a_lenient_tutor_calls_assisted(course):
    log = read_log(DATA / "logs" / "assist09-hints.csv")
    tutor, bases = gk.Tutor(course("{evidence: face_value}", "concepts: [{id: a}, {id: b}]")), {}
    ids = dict(zip(log.concepts, "ab", strict=True))
    for learner, (concept,), correct, level in log.frame[
        "learner", "concepts", "correct", "assistance"
    ].rows():
        done = tutor.record(learner, concept=ids[concept], correct=correct, assistance=level)
        for change in done.transitions:
            if change.to_state == "mastered":
                bases.setdefault((learner, concept), change.basis)
    share = list(bases.values()).count("assisted") / len(bases)
    assert f"{share:.1%} of the" in audit(log).verdict[0]
    assert audit(tutor).verdict[0].startswith(f"{share:.1%} of the")


def test_a_claim_that_help_only_brought_sooner_rests_on_help():
    result = audit(spelt(*["hh1111"] * 3, *["1111"] * 9), fit=False)
    assert result.contrasts["face_value"].mastered_share.value == 0
    assert "25.0% of the" in result.verdict[0]


def test_a_model_gives_its_parameters_and_is_not_refitted(course):
    log = spelt(*["11"] * 12, skill="a")  # the defaults need three
    model = fit(cohort(50, 1).log.with_columns(skill=pl.lit("a")), "bkt", fixed={"prior": 0.4})
    assert audit(log).badges.granted == 0
    for result in audit(log, model=model), audit(log, model=model, course=course()):
        assert (result.badges.granted, result.fitted_learners) == (12, 0)
    with pytest.raises(InputError, match="Give it alone"):
        audit(log, model=model, fit=True)


def test_a_course_is_matched_by_name_and_refused_if_nothing_matches(course):
    named = course("{}", "concepts: [{id: box, name: Box plots, mastery: {threshold: 0.7}}]")
    assert audit(spelt("11", skill="Box plots"), course=named).badges.granted == 1
    with pytest.raises(DataError, match="none of the concepts"):
        audit(spelt("11"), course=named)


def test_validity_takes_a_teachers_word_only_from_before_the_test(course):
    tutor = gk.Tutor(course(), clock=lambda: START + timedelta(days=30))
    for number in range(12):
        learner = f"pupil-{number}"
        tutor.record(learner, concept="a", correct=False, assistance="none", at=START)
        tutor.set_mastery(learner, "a", by="t", at=START + timedelta(days=1 if number < 5 else 20))
    test = pl.DataFrame({"learner": [f"pupil-{n}" for n in range(12)], "skill": "a", "score": 1})
    study = validity(tutor, test, test_date=START + timedelta(days=10))
    assert (study.overall.mastered.scores, study.overall.not_mastered.scores) == (5, 7)
