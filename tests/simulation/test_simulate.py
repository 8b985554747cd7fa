import json
import math
import os
import subprocess
import sys
from statistics import fmean, stdev

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.course import BktParameters
from graspkit.events.exports import read_export
from graspkit.simulation import AfmLearners, BktLearners, simulate
from tests.simulation.pools import FAMILIES, LYNNETTE, course_of, generated
from tests.support import DATA, EXAMPLES, needs_data

BOTH = ["off", "remaining-mastered"]
# Under the paper's policy, right answers give P = 0.68, 0.924, 0.986: three master a concept.
TWO = course_of({"both": "a b b"})


def always(right, course, **traits):
    return AfmLearners(dict.fromkeys(course.concepts, (50 if right else -50, 0)), **traits)


def only(course, **settings):
    (run,) = simulate(course, **{"learners": 20, "workers": 1, **settings}).runs
    return run


def test_overpractice_is_counted_by_concept_and_fast_forward_cuts_it():
    comparison = simulate(TWO, fast_forwards=BOTH, population=always(True, TWO), learners=3)
    off, on = comparison.runs
    # Three problems give a three opportunities and b six. With skips, b stops at its third.
    assert (off.steps, off.problems, off.overpractice, off.skipped_steps) == (9, 3, 3, 0)
    assert (off.concepts["a"].overpractice, off.concepts["b"].overpractice) == (0, 3)
    assert (on.steps, on.overpractice, on.skipped_steps) == (6, 0, 3)
    assert (on.mastered_share, on.finished_share, on.underpractice) == (1, 1, 0)
    assert comparison.change(on) == -1
    assert comparison.run("guided", "off") is off


def test_underpractice_is_the_learning_steps_still_needed():
    run = only(TWO, population=always(True, TWO), max_steps=1)
    # 0.32 × 0.8^n ≤ 0.05 at n = 9, and 0.75 × 0.8^n at n = 13.
    assert (run.concepts["a"].underpractice, run.concepts["b"].underpractice) == (9, 13)
    assert (run.underpractice, run.finished_share, run.false_mastery) == (22, 0, None)


def test_a_limit_on_problems_lets_the_last_one_end():
    run = only(TWO, fast_forwards="off", population=always(True, TWO), max_problems=2)
    assert (run.problems, run.steps, run.mastered_share) == (2, 6, 0.5)


def test_a_learner_who_masters_nothing_still_stops():
    run = only(TWO, population=always(False, TWO), learners=1)
    assert (run.steps, run.finished_share, run.mastered_share) == (1000, 0, 0)


def test_afm_success_sums_over_a_steps_concepts_and_their_opportunities():
    course = course_of({"p": "ab a"})
    population = AfmLearners({"a": (0.5, 0.25), "b": (-1.5, 9)})
    expected = fmean(1 / (1 + math.exp(-x)) for x in (0.5 - 1.5, 0.5 + 0.25))
    run = only(course, population=population, max_steps=2)
    assert run.expected_success == pytest.approx(expected)


def test_false_mastery_of_bkt_learners_is_what_bayes_rule_says():
    policy = {**LYNNETTE, "mastery": {**LYNNETTE["mastery"], "threshold": 0.6}}
    run = only(course_of({"p": "a"}, policy=policy), learners=6000, max_steps=1)
    # One right answer, which has the chance 0.25 × 0.9 + 0.75 × 0.2, leaves P = 0.68.
    assert run.mastered_share == pytest.approx(0.375, abs=0.02)
    assert run.false_mastery == pytest.approx(0.32, abs=0.03)


def test_hints_fool_only_a_rule_that_takes_them_at_face_value():
    def run(rule):
        course = course_of({"p": "a"}, policy={**LYNNETTE, "evidence": rule})
        return only(course, population=always(False, course, hint_rate=1), max_steps=10)

    assert (run("face_value").mastered_share, run("face_value").false_mastery) == (1, 1)
    assert run("strict").mastered_share == 0


def test_ability_is_normal_on_the_log_odds_scale():
    course = course_of({"p": "a"})
    population = AfmLearners({"a": (2, 0)}, ability_sd=2)
    run = only(course, population=population, learners=4000, max_steps=1)
    points = [z / 100 for z in range(-600, 601)]
    weights = [math.exp(-z * z / 2) for z in points]
    expected = fmean([1 / (1 + math.exp(-2 - 2 * z)) for z in points], weights)
    assert run.expected_success == pytest.approx(expected, abs=0.015)


def test_learners_forget_overnight_and_reviews_are_not_overpractice():
    knowers = BktParameters(prior=1, learn=0, slip=0, guess=0)
    never_reviewed = course_of({"p": "a"})
    forgetful = BktLearners(parameters=knowers, half_life_days=2)
    run = only(never_reviewed, population=forgetful, days=3, learners=3000)
    assert run.false_mastery == pytest.approx(0.5, abs=0.03)

    reviewed = course_of({"p": "a"}, policy={})
    run = only(reviewed, population=BktLearners(parameters=knowers), days=2)
    assert (run.steps, run.overpractice) == (3 + 1, 0)


def test_a_day_ends_between_problems(tmp_path):
    log = tmp_path / "log.jsonl"
    only(TWO, fast_forwards="off", population=always(True, TWO), steps_per_day=2, log=log)
    days = [event.at.day for event in read_export(log.read_text()) if event.learner == "learner-1"]
    assert days == [6, 6, 6, 7, 7, 7, 8, 8, 8]


def test_intervals_are_those_of_the_logged_learners(tmp_path):
    run = only(TWO, fast_forwards="off", learners=400, log=tmp_path / "log.jsonl")
    lines = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    steps = [line["events"] for line in lines if "format" in line]
    margin = 1.96 * stdev(steps) / 20
    assert run.intervals["steps"] == pytest.approx(
        (fmean(steps) - margin, fmean(steps) + margin), 1e-4
    )


def assert_a_tutor_does_the_same(course, selector, log, **settings):
    only(course, selectors=selector, learners=2, seed=7, log=log, **settings)
    events = read_export(log.read_text())
    tutor = gk.Tutor(course, selector=selector, seed=7)
    for event in events:
        if event.type == "answer":
            task = tutor.next(event.learner, at=event.at)
            answer = {"correct": event.correct, "assistance": event.assistance, "at": event.at}
            tutor.record(event.learner, task=task.id, **answer)

    def facts(event):
        fields = attrs.asdict(event)
        own = ("id", "arrived_at", "at_given", "task", "opportunity", "sitting")
        return event.type, {name: fields[name] for name in fields if name not in own}

    served = [event for learner in tutor.learners() for event in tutor.events(learner)]
    assert list(map(facts, served)) == list(map(facts, events))
    return events


@settings(max_examples=12)
@given(
    st.sampled_from(FAMILIES),
    st.integers(0, 999),
    st.sampled_from(["guided", "random", "focused-practice", "least-overpractice"]),
)
def test_the_simulator_serves_what_a_tutor_would(tmp_path_factory, family, seed, selector):
    log = tmp_path_factory.mktemp("logs") / "log.jsonl"
    course = generated(family, seed, concepts=5)
    population = BktLearners(hint_rate=0.3, half_life_days=5)
    assert_a_tutor_does_the_same(course, selector, log, population=population, days=4)


@needs_data
def test_an_academy_with_exams_is_simulated_as_a_tutor_serves_it(tmp_path):
    course = gk.load_course(DATA / "courses" / "academy" / "academy.yaml")
    events = assert_a_tutor_does_the_same(course, "guided", tmp_path / "log.jsonl", days=2)
    assert sum(event.type == "exam_result" and event.passed for event in events) == 2 * 7


def test_a_log_of_several_runs_imports_into_a_tutor(tmp_path):
    simulate(TWO, fast_forwards=BOTH, learners=2, log=tmp_path / "log.jsonl")
    tutor = gk.Tutor(TWO)
    tutor.import_events((tmp_path / "log.jsonl").read_text())
    assert len(tutor.learners()) == 4
    assert {tutor.next(learner).kind for learner in tutor.learners()} == {"done"}


def test_workers_change_neither_result_nor_log_and_the_seed_does(tmp_path):
    course = gk.load_course(EXAMPLES / "courses" / "equations.yaml")

    def result(workers, seed):
        log, seen = tmp_path / "log.jsonl", []
        comparison = simulate(
            course,
            selectors=["random", "focused-practice"],
            population=BktLearners(ability_sd=1),
            learners=80,
            max_steps=15,
            seed=seed,
            workers=workers,
            log=log,
            progress=lambda *counts: seen.append(counts),
        )
        assert seen == sorted(seen) and seen[-1] == (160, 160)
        return comparison.to_json(), log.read_text()

    assert result(1, 0) == result(3, 0) != result(3, 1)


def test_workers_need_no_main_guard_and_take_a_local_selector(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import graspkit as gk\n"
        "class Last:\n"
        "    def select(self, learner, candidates, rng): return candidates[-1]\n"
        "print('once')\n"
        "course = gk.parse_course('{course: {id: c}, concepts: [{id: a}]}')\n"
        "result = gk.simulation.simulate(course, selectors=[Last()], workers=2)\n"
        "print(result.runs[0].selector, result.runs[0].mastered_share)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "once\nLast 1.0\n"


def test_a_plugin_that_fails_in_a_worker_is_named_and_no_log_is_left(tmp_path):
    class Picky:
        def select(self, learner, candidates, rng):
            return None if learner.id == "learner-300" else candidates[0]

    with pytest.raises(gk.PluginError, match=r"'Picky'.*not eligible"):
        simulate(TWO, selectors=Picky(), learners=400, workers=2, log=tmp_path / "log.jsonl")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there are no workers without fork")
def test_a_worker_that_dies_is_reported():
    class Fatal:
        def select(self, learner, candidates, rng):
            os._exit(3)

    with pytest.raises(gk.GraspkitError, match="worker ended early"):
        simulate(TWO, selectors=Fatal(), learners=400, workers=2)


def test_the_courses_own_selector_keeps_its_options_and_namesakes_are_numbered():
    policy = {**LYNNETTE, "selector": {"name": "fixed-order", "options": {"order": ["short"]}}}
    course = course_of({"long": "a a a a", "short": "a"}, policy=policy)
    runs = simulate(
        course,
        selectors=["fixed-order", {"name": "fixed-order"}],
        population=always(True, course),
        learners=1,
    ).runs
    assert [(run.selector, run.problems) for run in runs] == [
        ("fixed-order", 3),
        ("fixed-order #2", 1),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate("course.yaml"), "load_course"),
        (lambda: simulate(TWO, learners=0), "learners must be a whole number"),
        (lambda: simulate(TWO, learners=2.5), "learners must be a whole number"),
        (lambda: simulate(TWO, workers=0), "workers must"),
        (lambda: simulate(TWO, seed="x"), "seed must"),
        (lambda: simulate(TWO, max_steps=-1), "max_steps must"),
        (lambda: simulate(TWO, days=True), "days must"),
        (lambda: simulate(TWO, selectors=[]), "empty"),
        (lambda: simulate(TWO, selectors="randon"), "Did you mean 'random'"),
        (lambda: simulate(TWO, population="afm"), "population must"),
        (lambda: simulate(TWO, population=AfmLearners({"a": (0, 0)})), "no row for .*'b'"),
        (lambda: BktLearners(ability_sd=math.nan), "ability_sd must"),
        (lambda: BktLearners(parameters=BktParameters(slip=2)), "slip must"),
        (lambda: AfmLearners("afm.csv"), "read_afm"),
        (lambda: AfmLearners({"a": ("1", 0)}), "coefficient of 'a'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(gk.GraspkitError, match=message):
        call()
