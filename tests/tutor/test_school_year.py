"""What goes wrong over many days: a learner who is stuck, a break, and a review at a bad hour."""

from datetime import timedelta
from itertools import islice, pairwise
from pathlib import Path

import attrs

import graspkit as gk
from graspkit.knowledge.model_file import built_in
from graspkit.practice.selectors.guided import Guided
from tests.tutor.builders import answer, course, finish, practise, tasks, taught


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
