"""What goes wrong over many days: a learner who is stuck, a break, and a review at a bad hour."""

from datetime import timedelta
from itertools import islice, pairwise
from pathlib import Path

import attrs
import pytest

import graspkit as gk
from graspkit.knowledge.model_file import built_in
from graspkit.practice.selectors.guided import Guided
from graspkit.simulation import AfmLearners, simulate
from tests.tutor.builders import SELECTORS, answer, course, finish, practise, steps, tasks, taught


def chain(length):
    names = [f"c{n}" for n in range(length)]
    later = (taught(name, 4, prerequisites=[before]) for before, name in pairwise(names))
    return course(taught("c0", 4), *later)


def test_after_a_break_new_work_waits_only_for_its_direct_prerequisite(clock):
    tutor = gk.Tutor(chain(140), clock=clock)
    practise(tutor, [f"c{n}" for n in range(100)], "111")
    clock.wait(days=14)
    served = finish(tutor)
    kinds = [task.kind for task in served]
    assert [task.concepts[0] for task in served[:6]] == ["c99", "c0", "c1", "c2", "c3", "c100"]
    assert max(kinds[n : n + 10].count("review") for n in range(190)) == 5
    assert kinds.count("review") == 100


def test_a_review_that_falls_due_this_afternoon_is_served_at_noon(clock):
    tutor = gk.Tutor(course(taught("a", 5)), clock=clock)
    finish(tutor)
    clock.wait(hours=8)
    assert tutor.next("ada").kind == "done"
    clock.wait(hours=5)
    assert [each.kind for each in tutor.plan("ada", minutes=10).activities] == ["review"]
    assert [task.reason for task in finish(tutor)] == ["a will soon be due for review."]
    assert tutor.next("ada").next_review_at > clock.now + timedelta(days=1)


def test_an_early_review_does_not_come_back_once_all_its_problems_are_skipped(clock):
    tutor = gk.Tutor(course(taught("a", 3)), clock=clock)
    finish(tutor)
    clock.wait(hours=13)
    assert len([tutor.skip("ada", task=task.id) for task in islice(tasks(tutor), 9)]) == 3


def one_concept(*points):
    """Each knowledge point is a mapping from its problems' ids to their stated difficulties."""
    listed = [
        {"id": f"k{n}", "problems": [{"id": id, "difficulty": level} for id, level in own.items()]}
        for n, own in enumerate(points)
    ]
    return course({"id": "a", "knowledgePoints": listed})


def missed(tutor, count):
    served = []
    for task in islice(tasks(tutor), count):
        answer(tutor, task, False)
        served.append(task.problem.id)
    return served


def test_guided_goes_by_fitted_difficulty(clock):
    loaded, selector = one_concept({"hard": 3, "fair": 3, "easy": 3}), Guided()
    fitted = attrs.evolve(built_in(), problem_difficulty={"hard": 3.0, "fair": 0.1, "easy": -2.0})
    older = gk.load_model(Path(__file__).parents[1] / "fitting" / "model-version-2.json")
    concepts = {"a": next(iter(older.concepts.values()))}
    model = attrs.evolve(older, concepts=concepts, extended=fitted)
    assert missed(gk.Tutor(loaded, selector=selector, clock=clock), 3) == ["hard", "fair", "easy"]
    tutor = gk.Tutor(loaded, model=model, selector=selector, clock=clock)
    assert missed(tutor, 3) == ["easy", "fair", "hard"]


def test_a_failing_learner_gets_an_easy_problem_before_the_next_knowledge_point(clock):
    loaded = one_concept({"e1": 1, "e2": 1, "e3": 1}, {"h1": 4, "h2": 4}, {"x1": 5})
    assert missed(gk.Tutor(loaded, clock=clock), 4) == ["e1", "h1", "e2", "e3"]
    assert [task.problem.id for task in finish(gk.Tutor(loaded, clock=clock))] == ["e1", "h1", "x1"]


def until_done(tutor, respond, **steering):
    """The tasks of a sitting, and the `done` that ends it."""
    served = []
    while (task := tutor.next("ada", **steering)).kind != "done":
        respond(task)
        served.append(task)
        assert len(served) < 200
    return served, task


@pytest.mark.slow
@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("problems", [(), (1,), (40,)])
def test_a_concept_that_is_always_missed_rests_until_tomorrow(clock, selector, problems):
    tutor = gk.Tutor(
        course(taught("a", *problems) | {"name": "Sums"}), selector=selector, clock=clock
    )
    served, done = until_done(tutor, lambda task: answer(tutor, task, False))
    assert (len(served), done.concepts) == (30, ("a",))
    assert done.reason == "Stuck on Sums for today. Ask for help, or try again tomorrow."
    assert done.next_review_at == clock.now + timedelta(hours=12)
    assert tutor.plan("ada", minutes=10).activities == ()
    clock.now = done.next_review_at
    assert len(until_done(tutor, lambda task: answer(tutor, task, False))[0]) == 10
    clock.wait(days=1)
    assert until_done(tutor, lambda task: answer(tutor, task))[1].concepts == ()
    assert tutor.progress("ada").mastered_share == 1


@pytest.mark.parametrize("work", ["learn", "review", "check"])
def test_a_concept_that_is_always_skipped_rests(store, clock, work):
    checks = {"review": {"model": "none"}, "checks": {"share": 1, "afterDays": 1}}
    loaded = course(taught("a", 3), policy=checks if work == "check" else {})
    tutor = gk.Tutor(loaded, store=store, clock=clock)
    if work != "learn":
        finish(tutor)
        clock.wait(days=5)
    served, done = until_done(tutor, lambda task: tutor.skip("ada", task=task.id))
    assert ([task.kind for task in served], done.concepts) == ([work] * 30, ("a",))
    assert done.next_review_at == clock.now + timedelta(hours=12)


def test_a_skip_counts_for_the_concept_that_the_problem_was_served_for(clock):
    tutor = gk.Tutor(course("a", "b", problems=[steps("p", "a", "b")]), clock=clock)
    practise(tutor, "a", "111")
    assert until_done(tutor, lambda task: tutor.skip("ada", task=task.id))[1].concepts == ("b",)


def test_a_rest_begins_in_the_middle_of_a_problem_and_stops_shared_problems(clock):
    problems = [steps("long", *"aaaaaaa"), steps("shared", "b", "a")]
    tutor = gk.Tutor(course("a", "b", problems=problems), clock=clock)
    served, done = until_done(tutor, lambda task: answer(tutor, task, False), goal="a")
    assert [task.concepts for task in served].count(("a",)) == 30
    assert tutor.next("ada", goal="b").concepts == done.concepts == ("a",)


def test_other_work_goes_on_while_a_concept_rests(clock):
    tutor = gk.Tutor(course(taught("a", 3), taught("b", 3)), clock=clock)
    practise(tutor, "a", "0" * 30)
    assert [task.concepts for task in finish(tutor)] == [("b",)] * 3
    assert tutor.next("ada", goal="b").reason == "The goal is met."


def test_a_void_or_a_teacher_ends_a_rest(store, clock):
    tutor = gk.Tutor(course("a"), store=store, clock=clock)
    last = practise(tutor, "a", "0" * 30)
    assert tutor.next("ada").kind == "done"
    tutor.void("ada", last.event_id)
    assert tutor.next("ada").kind == "learn"
    practise(tutor, "a", "0")
    tutor.reset("ada", "a", by="teacher")
    assert tutor.next("ada").kind == "learn"


def test_a_learner_who_needs_many_right_answers_is_not_stuck(clock):
    tutor = gk.Tutor(course("a", policy={"mastery": {"consecutiveCorrect": 40}}), clock=clock)
    practise(tutor, "a", "0")
    assert len(finish(tutor)) == 40


def test_on_a_later_day_a_run_of_right_answers_may_finish(clock):
    tutor = gk.Tutor(course("a"), clock=clock)
    practise(tutor, "a", "0" * 30)
    clock.wait(days=1)
    practise(tutor, "a", "0" * 9)
    finish(tutor)
    assert tutor.state("ada", "a").mastery_state == "mastered"


def test_an_early_review_that_is_synced_later_keeps_its_time(clock):
    tutor = gk.Tutor(course(taught("a", 5)), clock=clock)
    finish(tutor)
    clock.wait(hours=13)
    task, answered_at = tutor.next("ada"), clock.now
    clock.wait(days=2)
    answer(tutor, task, at=answered_at)
    assert tutor.events("ada")[-1].at == answered_at


def test_a_simulated_learner_rests_only_where_there_are_days():
    never_learns = AfmLearners({"a": (-9.0, 0.0)})
    settings = {"population": never_learns, "learners": 1, "workers": 1, "max_steps": 200}
    (endless,) = simulate(course("a"), **settings).runs
    (three_days,) = simulate(course("a"), days=3, **settings).runs
    assert (endless.steps, three_days.steps, three_days.finished_share) == (200, 30 + 10 + 10, 0)
