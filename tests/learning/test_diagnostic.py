"""The diagnostic: its posterior against exact arithmetic, and what it does for learners."""

import itertools
import math
import os
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.assessment.diagnostic import Diagnostic
from graspkit.assessment.diagnostic.lanes import CERTAIN
from graspkit.assessment.diagnostic.posterior import SAMPLES, Network, sample
from graspkit.assessment.diagnostic.prior import PROFILES
from graspkit.course.catalog import Catalog
from tests.benchmarks.placement import compare, generated_course, wanderer
from tests.support import DATA, EXAMPLES, ROOT, START, needs_data

GENERATED = generated_course(30, seed=0)


def diagnostic_of(course):
    catalog = Catalog(course)
    return Diagnostic(catalog, [concept.policy.bkt for concept in catalog.concepts])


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


@pytest.mark.parametrize("evidence", [{}, {3: 1.3}, {0: -2.0, 4: 2.6}, {1: -2, 2: 1.3, 3: 1.3}])
def test_samples_match_the_exact_posterior(evidence):
    needs, profiles = [(), (0,), (0,), (1, 2), (2,)], [(0.5, 0.25, 0.5, 0.75, 0.25), (0.875,) * 5]
    weights = {}
    for chances, flags in itertools.product(profiles, itertools.product((0, 1), repeat=5)):
        known = []
        for flag, before in zip(flags, needs, strict=True):
            known.append(flag and all(known[each] for each in before))
        prior = math.prod(c if flag else 1 - c for c, flag in zip(chances, flags, strict=True))
        likelihood = math.exp(sum(ratio for each, ratio in evidence.items() if known[each]))
        weights[tuple(known)] = weights.get(tuple(known), 0) + prior * likelihood
    exact = [sum(w for k, w in weights.items() if k[c]) / sum(weights.values()) for c in range(5)]

    lanes = [bytes(int(CERTAIN * p[c]) for p in profiles) * (PROFILES // 2) for c in range(5)]
    samples = sample(Network(needs, lanes), evidence)
    assert [flags.bit_count() / SAMPLES for flags in samples] == pytest.approx(exact, abs=0.05)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(GENERATED.order), st.none(), st.booleans()), max_size=40))
def test_no_concept_is_likelier_than_its_prerequisite(answers):
    p = diagnostic_of(GENERATED).assess(answers, (), 60).p_learned
    assert all(0 < p[after] <= p[before] < 1 for before, after in GENERATED.graph.edges)


@pytest.mark.parametrize("reached", [0, 9, 25, 40])
def test_it_finds_the_place_in_a_chain(reached):
    tasks, placed = take(chain(40), lambda name: int(name[1:]) < reached)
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


def test_another_process_gives_the_same_assessment():
    answers = [("c3", None, True), ("c20", None, False)]
    script = (
        "from tests.learning.test_diagnostic import GENERATED, diagnostic_of\n"
        f"print(diagnostic_of(GENERATED).assess({answers}, (), 9).to_json())"
    )
    env = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=env, text=True)
    assert printed.strip() == diagnostic_of(GENERATED).assess(answers, (), 9).to_json()


def test_it_beats_graspfuls_method_on_a_generated_course():
    ours, theirs = compare(generated_course(40, seed=3), wanderer, learners=25)
    assert ours.questions <= theirs.questions / 2
    assert ours.classified >= theirs.classified
    assert ours.precision >= 0.9


@needs_data
@pytest.mark.parametrize(
    "name", ["academy/academy.yaml", "ab-nfpa-1001-firefighter-i.yaml", "electrical-nec.yaml"]
)
def test_real_courses_place_experts_and_not_guessers(name):
    course, random = gk.load_course(DATA / "courses" / name), Random(0)
    assert len(take(course, lambda _: True)[1]) >= 0.9 * len(course.concepts)
    lucky = [len(take(course, lambda _: random.random() < 0.2)[1]) for _ in range(20)]
    assert sum(lucky) <= 0.02 * 20 * len(course.concepts)
