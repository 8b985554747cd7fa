"""The diagnostic: its posterior against exact arithmetic, and what it does for learners."""

import itertools
import json
import math
import os
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit import analysis
from graspkit.assessment.diagnostic import Diagnostic
from graspkit.assessment.diagnostic.prior import CERTAIN, PROFILES, Network
from graspkit.assessment.diagnostic.sampling import SAMPLES, sample
from graspkit.course.catalog import Catalog
from graspkit.knowledge.knowledge import Knowledge
from tests.benchmarks import real_tests
from tests.benchmarks.placement import compare, generated_course, model_of_others, wanderer
from tests.support import DATA, EXAMPLES, ROOT, START, needs_data

GENERATED = generated_course(30, seed=0)


def diagnostic_of(course, model=None):
    catalog = Catalog(course)
    return Diagnostic(catalog, Knowledge(catalog, model))


def chain(size, diagnostic="{}"):
    links = "".join(f", {{id: c{n}, prerequisites: [c{n - 1}]}}" for n in range(1, size))
    return gk.parse_course(
        f"course: {{id: chain, diagnostic: {diagnostic}}}\nconcepts: [{{id: c0}}{links}]"
    )


def take(course, knows, assistance="none", tutor=None, **options):
    """The tasks asked, and the concepts then placed."""
    tutor, tasks = tutor or gk.Tutor(course, clock=lambda: START), []
    tutor.start_diagnostic("ada", **options)
    while (task := tutor.next("ada")).kind == "diagnostic":
        tasks.append(task)
        tutor.record("ada", task=task.id, correct=knows(task.concepts[0]), assistance=assistance)
    states = tutor.progress("ada").concepts
    return tasks, {name for name, state in states.items() if state.basis == "placement"}


@pytest.mark.parametrize(
    "evidence",
    [
        {},
        {(3,): 1.3},
        {(0,): -2.0, (4,): 2.6},
        {(1,): -2, (2,): 1.3, (3,): 1.3},
        {(1, 4): 2.6, (3,): -2.0},
        {(1, 4): -4.0, (3, 4): -2.0, (2,): 1.3},
    ],
)
def test_samples_match_the_exact_posterior(evidence):
    needs, profiles = [(), (0,), (0,), (1, 2), (2,)], [(0.5, 0.25, 0.5, 0.75, 0.25), (0.875,) * 5]
    weights = {}
    for chances, flags in itertools.product(profiles, itertools.product((0, 1), repeat=5)):
        known = []
        for flag, before in zip(flags, needs, strict=True):
            known.append(flag and all(known[each] for each in before))
        prior = math.prod(c if flag else 1 - c for c, flag in zip(chances, flags, strict=True))
        ratios = (ratio for asked, ratio in evidence.items() if all(known[c] for c in asked))
        likelihood = math.exp(sum(ratios))
        weights[tuple(known)] = weights.get(tuple(known), 0) + prior * likelihood
    exact = [sum(w for k, w in weights.items() if k[c]) / sum(weights.values()) for c in range(5)]

    by_profile = [bytes(int(CERTAIN * p[c]) for p in profiles) * (PROFILES // 2) for c in range(5)]
    samples, log_likelihood = sample(Network(needs, by_profile), evidence)
    assert log_likelihood == pytest.approx(math.log(sum(weights.values()) / 2), abs=0.05)
    assert [flags.bit_count() / SAMPLES for flags in samples] == pytest.approx(exact, abs=0.05)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(GENERATED.order), st.none(), st.booleans()), max_size=40))
def test_no_concept_is_likelier_than_its_prerequisite(answers):
    p = diagnostic_of(GENERATED).assess(answers, (), 60).p_learned
    assert all(0 < p[after] <= p[before] < 1 for before, after in GENERATED.graph.edges)


@pytest.mark.slow
@pytest.mark.parametrize("reached", [0, 9, 25, 40])
@pytest.mark.parametrize("with_model", [False, True])
def test_it_finds_the_place_in_a_chain(reached, with_model):
    course = chain(40)
    tutor = gk.Tutor(course, model=model_of_others(course, practice=True) if with_model else None)
    tasks, placed = take(course, lambda name: int(name[1:]) < reached, tutor=tutor)
    assert len(tasks) <= 18 and all(task.problem is None for task in tasks)
    assert placed == {f"c{n}" for n in range(len(placed))}
    assert reached - 4 <= len(placed) <= reached


def test_assisted_answers_place_no_one():
    assert take(GENERATED, lambda _: True, "hint")[1] == set()


def test_the_courses_settings_bound_it():
    def asked(settings, knows=lambda _: True, **options):
        return len(take(chain(40, settings), knows, **options)[0])

    assert asked("{maxQuestions: 2}") == 2
    assert asked("{}", max_questions=1) == 1
    assert asked("{minQuestions: 30}") == 30
    assert asked("{convergenceThreshold: 0.9}") < asked("{convergenceThreshold: 0.02}")
    assert asked("{skipForBeginners: true, convergenceThreshold: 0.001}", lambda _: False) == 3


def test_it_repeats_no_problem_and_passes_over_what_is_mastered():
    course = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
    tutor = gk.Tutor(course, clock=lambda: START)
    for _ in range(3):
        tutor.record("ada", concept="voltage", correct=True, assistance="none")
    tasks, _ = take(course, lambda name: name != "power", tutor=tutor)
    assert len({task.problem.id for task in tasks}) == len(tasks) > 2
    assert all(task.concepts != ("voltage",) for task in tasks)
    assert tutor.state("ada", "voltage").basis == "unaided"


@pytest.mark.slow
def test_another_process_gives_the_same_assessment():
    answers = [("c3", None, True), ("c20", None, False)]
    script = (
        "from tests.learning.test_diagnostic import GENERATED, diagnostic_of\n"
        f"print(diagnostic_of(GENERATED).assess({answers}, (), 9).to_json())"
    )
    env = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=env, text=True)
    assert printed.strip() == diagnostic_of(GENERATED).assess(answers, (), 9).to_json()


@pytest.mark.slow
def test_it_beats_graspfuls_method_on_a_generated_course():
    ours, theirs = compare(generated_course(40, seed=3), wanderer, learners=25)
    assert ours.questions <= theirs.questions / 2
    assert ours.classified >= theirs.classified
    assert ours.precision >= 0.9


def with_problems(concepts, problems):
    """`problems` gives each step's concepts, as a string of their one-letter ids."""
    document = {
        "course": {"id": "c"},
        "concepts": [{"id": name} for name in concepts],
        "problems": [
            {"id": name, "steps": [{"concepts": list(step)} for step in steps]}
            for name, steps in problems.items()
        ],
    }
    return gk.parse_course(json.dumps(document))


def test_a_miss_on_two_concepts_is_blamed_on_the_one_not_shown_to_be_known():
    course = with_problems("abc", {"a1": ["a"], "a2": ["a"], "ab": ["ab"]})
    shown = [("a", "a1", True), ("a", "a2", True)]
    missed, passed = (
        diagnostic_of(course).assess([*shown, ("a", "ab", right)], (), 3).p_learned
        for right in (False, True)
    )
    assert missed["b"] < missed["c"] - 0.2 < missed["a"] - 0.4
    assert passed["b"] > passed["c"]


def test_it_asks_every_step_of_a_problem_and_counts_each_for_its_own_concepts():
    course = with_problems("abc", {"long": ["a", "bc", "a"]})
    tutor = gk.Tutor(course, clock=lambda: START)
    tasks, placed = take(course, lambda name: name == "a", tutor=tutor)
    assert [(task.problem.id, task.step) for task in tasks] == [("long", n) for n in range(3)]
    assert placed == {"a"} and tutor.state("ada", "c").p_learned < 0.6


def test_the_limit_holds_partway_through_a_problem():
    course = with_problems("ab", {"long": ["a", "b", "a"]})
    assert len(take(course, lambda _: False, max_questions=2)[0]) == 2


def test_a_question_that_cannot_be_missed_places_no_one():
    step = "{concepts: [a], question: q, type: multiple_choice, options: [x], correct: 0}"
    text = f"course: {{id: c}}\nconcepts: [{{id: a}}]\nproblems: [{{id: p, steps: [{step}]}}]"
    assert take(gk.parse_course(text), lambda _: True)[1] == set()


def test_predictions_follow_a_placement():
    course = chain(40)
    tutor = gk.Tutor(course)
    take(course, lambda name: int(name[1:]) < 20, tutor=tutor)
    assert tutor.predict("ada", "c2") > tutor.predict("ada", "c38") + 0.2


def test_it_keeps_to_the_concepts_given():
    course = with_problems("abc", {"ab": ["ab"], "ac": ["a", "c"], "c": ["c"]})
    diagnostic = diagnostic_of(course)
    first = diagnostic.assess((), (), 9, among="ab")
    assert set(first.p_learned) == {"a", "b"} and first.question[1] == "ab"
    assert diagnostic.assess([("a", "ab", True)], (), 9, among="ab").question is None


def test_what_is_allowed_changes_only_the_question():
    diagnostic = diagnostic_of(with_problems("ab", {"a1": ["a"], "a2": ["a"], "b1": ["b"]}))
    answers = [("a", "a1", True)]
    free = diagnostic.assess(answers, (), 9)
    some = diagnostic.assess(answers, (), 9, allowed=lambda _, problem: problem != "b1")
    none = diagnostic.assess(answers, (), 9, allowed=lambda *_: False)
    assert [each.question for each in (free, some, none)] == [("b", "b1"), ("a", "a2"), ("b", None)]
    assert some.is_allowed and not none.is_allowed
    assert free.p_learned == some.p_learned == none.p_learned


@pytest.mark.slow
def test_a_models_slip_and_guess_count_as_the_policys_do():
    text = "course: {id: c}\nconcepts: [{id: a}, {id: b, prerequisites: [a]}]\n"
    course, fixed = gk.parse_course(text), {"prior": 0.1, "learn": 0.2, "slip": 0.3, "guess": 0.6}
    log = [{"learner": "bo", "concept": name, "correct": True} for name in "ab"]
    tutors = (
        gk.Tutor(course, model=analysis.fit(log, "bkt", fixed=fixed)),
        gk.Tutor(gk.parse_course(text + "policy: {bkt: {pS: 0.3, pG: 0.6}}")),
    )
    for tutor in tutors:
        assert take(course, lambda _: True, tutor=tutor, max_questions=4)[1] == set()
    by_model, by_policy = ([each.state("ada", c).p_learned for c in "ab"] for each in tutors)
    assert by_model == by_policy


def rasch_learners(eases, count):
    random = Random(0)
    return [
        {
            item: random.random() < 1 / (1 + math.exp(-ability - ease))
            for item, ease in eases.items()
        }
        for ability in [random.gauss(0, 1.2) for _ in range(count)]
    ]


@pytest.mark.slow
def test_with_a_model_it_ranks_unasked_concepts_by_ability_and_ease():
    eases = {f"i{n}": (n * 7 % 12) / 3 - 1.5 for n in range(12)}
    course = real_tests.course_of({item: set() for item in eases}, "items")
    learners = rasch_learners(eases, 260)
    tutor = gk.Tutor(course, model=real_tests.fitted_model(course, learners[:200]))
    _, learned, rasch = real_tests.replay(tutor, real_tests.Rasch(learners[:200]), learners[200:])
    assert learned > rasch - 0.01 > 0.7


@pytest.mark.slow
def test_ability_moves_a_concept_less_if_it_told_other_learners_apart_less():
    eases = {f"i{n}": 0.0 for n in range(8)}
    random, learners = Random(1), rasch_learners(eases, 400)
    learners = [{**answers, "luck": random.random() < 0.5} for answers in learners]
    course = real_tests.course_of({item: set() for item in learners[0]}, "items")
    diagnostic = diagnostic_of(course, real_tests.fitted_model(course, learners))
    weak, strong = (
        diagnostic.assess([(f"i{n}", None, n < right) for n in range(7)], (), 7).p_learned
        for right in (1, 7)
    )
    assert strong["luck"] - weak["luck"] < 0.75 * (strong["i7"] - weak["i7"])


@pytest.mark.slow
def test_a_right_answer_to_a_hard_problem_says_more():
    course = with_problems("ab", {"q-easy": ["a"], "q-hard": ["a"], "q-other": ["b"]})
    learners = rasch_learners({"easy": 2, "hard": -2, "other": 0}, 100)
    diagnostic = diagnostic_of(course, real_tests.fitted_model(course, learners))
    easy, hard = (
        diagnostic.assess([("a", q, True)], (), 1).p_learned for q in ("q-easy", "q-hard")
    )
    assert hard["a"] > easy["a"] + 0.2 and hard["b"] > easy["b"]


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize("layout", ["items", "linked items"])
def test_on_real_answers_it_is_level_with_a_rasch_estimate(layout):
    skills, learners = real_tests.read_test("fractions")
    fitting, held_out, _ = real_tests.split(learners)
    course = real_tests.course_of(skills, layout)
    tutor = gk.Tutor(course, model=real_tests.fitted_model(course, fitting))
    predicted, learned, rasch = real_tests.replay(tutor, real_tests.Rasch(fitting), held_out[:60])
    assert min(predicted, learned) > rasch - 0.01


@pytest.mark.slow
@needs_data
@pytest.mark.parametrize(
    "name", ["academy/academy.yaml", "ab-nfpa-1001-firefighter-i.yaml", "electrical-nec.yaml"]
)
def test_real_courses_place_experts_and_not_guessers(name):
    course, random = gk.load_course(DATA / "courses" / name), Random(0)
    assert len(take(course, lambda _: True)[1]) >= 0.9 * len(course.concepts)
    lucky = [len(take(course, lambda _: random.random() < 0.2)[1]) for _ in range(20)]
    assert sum(lucky) <= 0.02 * 20 * len(course.concepts)
