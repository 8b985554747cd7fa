"""Assignments with dates: what is due first comes first, and nothing is begun before it opens."""

import asyncio

import pytest

import graspkit as gk
from graspkit.events.exports import read_export
from graspkit.simulation import simulate
from tests.tutor.builders import SELECTORS, answer, course, day, finish, practise, quizzed, taught


def concepts_of(tasks):
    return "".join(task.concepts[0] for task in tasks)


@pytest.mark.parametrize("selector", SELECTORS)
def test_what_is_due_first_comes_first(clock, selector):
    tutor = gk.Tutor(course(*(taught(name, 5) for name in "abcde")), selector=selector, clock=clock)
    work = [
        gk.Assignment("a"),
        gk.Assignment("b", due=day(9)),
        gk.Assignment("c", due=day(2)),
        gk.Assignment("d", due=day(-1)),
    ]
    assert concepts_of(finish(tutor, assignments=work)) == "dddcccbbbaaa"


def test_work_left_yesterday_waits_for_what_is_due_sooner(clock):
    tutor = gk.Tutor(course(taught("a", 9), taught("b", 9)), clock=clock)
    practise(tutor, "a", "0")
    clock.wait(days=1)
    work = [gk.Assignment("a", due=day(9)), gk.Assignment("b", due=day(2))]
    assert concepts_of(finish(tutor, assignments=work))[:4] == "bbba"


def test_nothing_is_begun_before_it_opens_and_done_says_when(clock):
    loaded = course(taught("a", 5), taught("b", 5), policy={"review": {"model": "none"}})
    tutor = gk.Tutor(loaded, clock=clock)
    work = [gk.Assignment("a", due=day(30)), gk.Assignment("b", opens=day(7), due=day(8))]
    assert concepts_of(finish(tutor, assignments=work)) == "aaa"
    done = tutor.next("ada", assignments=work)
    assert (done.reason, done.next_review_at) == ("Every open assignment is done.", day(7))
    assert tutor.next("ada", assignments=work, at=done.next_review_at).concepts == ("b",)
    assert tutor.next("bo", assignments=[]).reason == "No assignment is open."


def test_a_prerequisite_is_as_urgent_as_the_assignment_that_needs_it(clock):
    loaded = course(taught("a", 5), taught("b", 5), taught("c", 5, prerequisites=["b"]))
    work = [gk.Assignment("a", due=day(9)), gk.Assignment("c", due=day(2))]
    assert concepts_of(finish(gk.Tutor(loaded, clock=clock), assignments=work)) == "bbbcccaaa"


def test_older_work_keeps_one_task_in_ten_for_review(clock):
    old, new = [f"old{n}" for n in range(20)], [f"new{n}" for n in range(10)]
    tutor = gk.Tutor(course(*(taught(name, 5) for name in old + new)), clock=clock)
    practise(tutor, old, "111")
    clock.wait(days=7)
    work = [gk.Assignment(old, due=day(4)), gk.Assignment(new, due=day(11))]
    kinds = [task.kind for task in finish(tutor, assignments=work)]
    assert [kinds[n : n + 10].count("review") for n in (0, 10, 20)] == [1, 1, 1]
    assert kinds.count("review") == 20


def test_reviews_that_block_the_first_assignment_go_before_a_later_one(clock):
    blocked = taught("d", 5, prerequisites=list("abc"))
    tutor = gk.Tutor(course(*(taught(name, 5) for name in "abce"), blocked), clock=clock)
    practise(tutor, list("abc"), "111")
    clock.wait(days=7)
    work = [gk.Assignment("d", due=day(8)), gk.Assignment("e", due=day(20))]
    assert concepts_of(finish(tutor, assignments=work)) == "abcdddeee"


def test_an_exam_for_a_later_assignment_waits(clock):
    loaded = course(
        quizzed("a", 5, section="one"),
        taught("b", 5, section="two"),
        taught("c", 5),
        sections=[{"id": "one", "sectionExam": {"questionCount": 2}}, {"id": "two"}],
    )
    tutor = gk.Tutor(loaded, clock=clock)
    practise(tutor, "a", "111")
    work = [gk.Assignment("b", due=day(9)), gk.Assignment("c", due=day(2))]
    assert concepts_of(finish(tutor, assignments=work)) == "cccaabbb"


def test_a_wheel_spinning_assignment_does_not_block_the_next(clock):
    tutor = gk.Tutor(course(taught("a", 50), taught("b", 5)), clock=clock)
    work = [gk.Assignment("a", due=day(1)), gk.Assignment("b", due=day(2))]
    for _ in range(13):
        task = tutor.next("ada", assignments=work)
        answer(tutor, task, task.concepts == ("b",))
    assert tutor.state("ada", "b").mastery_state == "mastered"


def test_an_assigned_task_can_be_shown_helped_and_submitted(store, clock):
    tutor = gk.Tutor(course(quizzed("a", 3), quizzed("b", 3)), store=store, clock=clock)
    task = tutor.next("ada", assignments=[gk.Assignment("b", opens=day(0), due=day(4))])
    assert tutor.show("ada", task.id).question.question == "b 0?"
    assert tutor.hint("ada", task=task.id).text == "Think."
    result = tutor.submit("ada", task=task.id, answer="yes")
    assert (result.grade.correct, result.assistance) == (True, "hint")


def test_a_plan_follows_the_assignments(clock):
    tutor = gk.Tutor(course("a", "b", "c"), clock=clock)
    work = [
        gk.Assignment("a", due=day(5)),
        gk.Assignment("b", opens=day(1)),
        gk.Assignment("c", due="2000-01-01T00:00:00+01:00"),
    ]
    plan = tutor.plan("ada", minutes=60, assignments=work)
    assert [activity.concept for activity in plan.activities] == ["c", "a"]


def test_an_async_tutor_takes_assignments():
    async def ask():
        return await gk.AsyncTutor(course("a", "b")).next("ada", assignments=[gk.Assignment("b")])

    assert asyncio.run(ask()).concepts == ("b",)


@pytest.mark.parametrize(
    ("steering", "says"),
    [
        (lambda: {"assignments": [gk.Assignment("a", due="2030-01-01")]}, "due has no UTC"),
        (lambda: {"assignments": [gk.Assignment("a", opens=day(2), due=day(1))]}, "before it op"),
        (lambda: {"assignments": [gk.Assignment("b", opens=day(9))]}, "no goal or concept 'b'"),
        (lambda: {"assignments": gk.Assignment("a")}, "must be a list of Assignment"),
        (lambda: {"assignments": ["a"]}, "must be an Assignment"),
        (lambda: {"assignments": [gk.Assignment("a")], "goal": "a"}, "not both"),
    ],
)
def test_a_bad_assignment_is_refused(steering, says):
    with pytest.raises(gk.InputError, match=says):
        gk.Tutor(course("a")).next("ada", **steering())


def test_what_was_handed_in_and_forgotten_waits_for_this_weeks_work(clock):
    tutor = gk.Tutor(course(taught("a", 9), taught("b", 9)), clock=clock)
    practise(tutor, "a", "1110000")
    clock.wait(days=7)
    work = [gk.Assignment("a", due=day(4)), gk.Assignment("b", due=day(11))]
    assert concepts_of(finish(tutor, assignments=work))[:4] == "bbba"


def test_a_simulation_begins_when_the_first_assignment_opens(tmp_path):
    loaded = course("a", "b", "c", policy={"review": {"model": "none"}})
    work = [gk.Assignment("a", opens=day(100)), gk.Assignment("b", opens=day(107))]

    def practised(days):
        log = tmp_path / f"{days}.jsonl"
        simulate(loaded, assignments=work, days=days, learners=1, workers=1, log=log)
        return {event.concepts[0] for event in read_export(log.read_text())}

    assert (practised(days=7), practised(days=8)) == ({"a"}, {"a", "b"})
    with pytest.raises(gk.InputError, match="needs days"):
        simulate(loaded, assignments=work)
