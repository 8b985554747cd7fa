"""Each rule of `next`, alone: what it gives where it applies, and that it is silent elsewhere."""

from pathlib import Path

import pytest

import graspkit as gk
from graspkit.course.indexes import ConceptSet, OfferSet
from graspkit.practice import ending, narrowing, rules
from graspkit.practice.engine import Engine
from graspkit.practice.fold import Fold
from graspkit.practice.tasks import Choice
from graspkit.practice.timeline import Timeline
from graspkit.tutor.assignments import request_for
from tests.tutor.builders import answer, course, day, finish, practise, quizzed, steps, taught

EXAMINED = course(
    quizzed("a", 3, section="one"),
    taught("b", 3),
    sections=[{"id": "one", "sectionExam": {"questionCount": 2}}],
)
CHAIN = course(taught("a", 2), taught("b", 2, prerequisites=["a"]), taught("c", 2))


def situation(tutor, clock, goal=None, assignments=None):
    fold = Fold(tutor.course)
    state = Timeline.replay(fold, "ada", tutor.events("ada")).state
    request = request_for(fold.catalog, goal, None, assignments)
    return Engine(fold).situation(state, clock.now.timestamp(), request)


def ids(learner, offers):
    return " ".join(learner.catalog.problems[offer].id for offer in offers)


def given_by(rule, tutor, clock, **steering):
    """The kind of each thing that a rule yields, with the ids of its problems."""
    learner = situation(tutor, clock, **steering)
    return [
        (each.kind, ids(learner, [each.problem] if isinstance(each, Choice) else each.offers))
        for each in rule(learner)
    ]


def kinds(rule, tutor, clock, **steering):
    return [kind for kind, _ in given_by(rule, tutor, clock, **steering)]


def kept_by(rule, tutor, clock, **steering):
    learner = situation(tutor, clock, **steering)
    return ids(learner, rule(learner, learner.gates.eligible))


def test_the_manual_lists_every_rule_in_order():
    manual = (Path(__file__).parents[2] / "docs" / "practice.md").read_text(encoding="utf-8")
    for listed in (rules.RULES, narrowing.NARROWING_RULES):
        sentences = [rule.__doc__.splitlines()[0] for rule in listed]
        lines = "".join(f"{n}. {text}\n" for n, text in enumerate(sentences, 1))
        assert lines + "\n" in manual, f"Put this list in docs/practice.md:\n{lines}"
    assert ending.review_early.__doc__ in manual
    assert ending.done.__doc__ in manual


def test_finish_the_problem(clock):
    tutor = gk.Tutor(course("a", "b", problems=[steps("p", "a", "a")]), clock=clock)
    assert given_by(rules.finish_the_problem, tutor, clock) == []
    answer(tutor, tutor.next("ada"))
    assert given_by(rules.finish_the_problem, tutor, clock) == [("learn", "p")]
    assert given_by(rules.finish_the_problem, tutor, clock, goal="b") == []


def test_begin_and_continue_an_exam(clock):
    tutor = gk.Tutor(EXAMINED, clock=clock)
    assert kinds(rules.begin_an_exam, tutor, clock) == []
    practise(tutor, "a", "111")
    assert kinds(rules.begin_an_exam, tutor, clock) == ["exam"]
    assert kinds(rules.continue_the_exam, tutor, clock) == []
    answer(tutor, tutor.next("ada"))
    assert kinds(rules.continue_the_exam, tutor, clock) == ["exam"]
    assert kinds(rules.continue_the_exam, tutor, clock, goal="b") == []


def test_begin_an_exam_that_waited(clock):
    tutor = gk.Tutor(EXAMINED, clock=clock)
    assert kinds(rules.begin_an_exam_that_waited, tutor, clock) == []
    for _ in range(3):
        tutor.record_exam("ada", "one", passed=False)
    practise(tutor, "a", "111")
    assert kinds(rules.begin_an_exam, tutor, clock) == []
    assert kinds(rules.begin_an_exam_that_waited, tutor, clock) == ["exam"]


def test_continue_the_diagnostic(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    assert kinds(rules.continue_the_diagnostic, tutor, clock) == []
    tutor.start_diagnostic("ada")
    assert kinds(rules.continue_the_diagnostic, tutor, clock) == ["diagnostic"]


def test_check_what_has_lasted(clock):
    policy = {"checks": {"share": 1, "afterDays": 2}}
    tutor = gk.Tutor(course(taught("a", 2), policy=policy), clock=clock)
    practise(tutor, "a", "111")
    assert given_by(rules.check_what_has_lasted, tutor, clock) == []
    clock.wait(days=2)
    assert given_by(rules.check_what_has_lasted, tutor, clock) == [("check", "a-0-0 a-0-1")]


def test_unblock_the_assignment(clock):
    tutor, rule = gk.Tutor(CHAIN, clock=clock), rules.unblock_the_assignment
    practise(tutor, "a", "111")
    clock.wait(days=9)
    work = [gk.Assignment("b", due=day(11)), gk.Assignment("c", due=day(12))]
    assert given_by(rule, tutor, clock, assignments=work) == [("review", "a-0-0 a-0-1")]
    work[1] = gk.Assignment("c", due=day(10))
    assert given_by(rule, tutor, clock, assignments=work) == []


@pytest.mark.parametrize(("share", "within"), [(0.5, ["review"]), (0, [])])
def test_review_within_the_share_and_the_rest(clock, share, within):
    tutor = gk.Tutor(course(taught("a", 2), policy={"review": {"maxShare": share}}), clock=clock)
    practise(tutor, "a", "111")
    assert kinds(rules.review_the_rest, tutor, clock) == []
    clock.wait(days=9)
    assert kinds(rules.review_within_the_share, tutor, clock) == within
    assert kinds(rules.review_the_rest, tutor, clock) == ["review"]


def test_remediate(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    practise(tutor, "a", "111")
    practise(tutor, "b", "00")
    assert given_by(rules.remediate, tutor, clock) == []
    practise(tutor, "b", "0")
    assert given_by(rules.remediate, tutor, clock) == [("remediate", "a-0-0 a-0-1")]


def test_learn(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    assert given_by(rules.learn, tutor, clock) == [("learn", "a-0-0 a-0-1 c-0-0 c-0-1")]
    practise(tutor, "a", "111")
    assert given_by(rules.learn, tutor, clock, goal="b") == [("learn", "b-0-0 b-0-1")]


def test_finish_the_lessons(clock):
    tutor = gk.Tutor(course(taught("a", 1, 1, 1, 1)), clock=clock)
    for _ in range(3):
        answer(tutor, tutor.next("ada"))
    assert given_by(rules.finish_the_lessons, tutor, clock) == [("learn", "a-3-0")]
    assert given_by(rules.finish_the_lessons, tutor, clock, goal="a") == []


def test_wheel_spinning_gives_way(clock):
    tutor, rule = gk.Tutor(CHAIN, clock=clock), narrowing.wheel_spinning_gives_way
    practise(tutor, "a", "0" * 9)
    assert kept_by(rule, tutor, clock) == "a-0-0 a-0-1 c-0-0 c-0-1"
    practise(tutor, "a", "0")
    assert kept_by(rule, tutor, clock) == "c-0-0 c-0-1"
    practise(tutor, "c", "0" * 20)
    assert kept_by(rule, tutor, clock) == "a-0-0 a-0-1"


def test_what_is_due_first(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    work = [gk.Assignment("a", due=day(2)), gk.Assignment("c", due=day(1))]
    assert kept_by(narrowing.what_is_due_first, tutor, clock, assignments=work) == "c-0-0 c-0-1"


def test_begun_work_returns(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    practise(tutor, "c", "0")
    assert kept_by(narrowing.begun_work_returns, tutor, clock) == "a-0-0 a-0-1 c-0-0 c-0-1"
    clock.wait(days=1)
    assert kept_by(narrowing.begun_work_returns, tutor, clock) == "c-0-0 c-0-1"


def test_long_problems_wait(clock):
    problems = [steps("only", "a"), steps("short", *"bb"), steps("long", *"bbbbbb")]
    tutor = gk.Tutor(course("a", "b", problems=problems), clock=clock)
    assert kept_by(narrowing.long_problems_wait, tutor, clock) == "only short long"
    answer(tutor, tutor.next("ada", goal="a"))
    assert kept_by(narrowing.long_problems_wait, tutor, clock) == "only short"


def test_unserved_problems_first(clock):
    tutor = gk.Tutor(CHAIN, clock=clock)
    answer(tutor, tutor.next("ada"))
    assert kept_by(narrowing.unserved_problems_first, tutor, clock) == "a-0-1 c-0-0 c-0-1"


def test_the_selector_is_asked_once_for_each_problem(clock):
    class First:
        calls = 0

        def select(self, learner, candidates, rng):
            First.calls += 1
            return candidates.helpful()[0]

    tutor = gk.Tutor(course(taught("a", 40), taught("b", 40)), selector=First(), clock=clock)
    practise(tutor, "a", "0" * 10)
    assert len(finish(tutor)) == First.calls


@pytest.mark.parametrize(("left", "right"), [({0, 3, 70}, {3, 5}), ({1}, set()), ({2}, {2, 900})])
def test_typed_sets_behave_like_sets(left, right):
    one, other = OfferSet.of(left), OfferSet.of(right)
    combined = [one & other, one | other, one - other, one ^ other]
    assert list(map(set, combined)) == [left & right, left | right, left - right, left ^ right]
    assert (one <= other, 3 in one, len(one)) == (left <= right, 3 in left, len(left))
    assert one == OfferSet.of(left) != ConceptSet.of(left)
