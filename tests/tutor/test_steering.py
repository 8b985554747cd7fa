"""What a teacher and an app can ask for: goals, exclusions, skips, overrides and scores."""

import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.simulation import simulate
from tests.tutor.builders import (
    SELECTORS,
    Clock,
    answer,
    course,
    finish,
    practise,
    states,
    steps,
    taught,
)

LESSONS = course(
    taught("a", 4),
    taught("b", 4, prerequisites=["a"]),
    taught("c", 4),
    taught("d", 4, prerequisites=["b"]),
    taught("z", 4),
    problems=[steps("strays", "b", "z")],
    goals=[{"id": "one", "concepts": ["b", "c"]}, {"id": "two", "concepts": ["c", "d"]}],
)
EXAMINED = course(
    taught("a", 6, section="first"),
    taught("b", 6, section="first"),
    taught("c", 3, section="second"),
    "z",
    sections=[{"id": "first", "sectionExam": {"questionCount": 4}}, {"id": "second"}],
)


def met(served):
    return {concept for task in served for concept in task.concepts}


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(LESSONS, store=store, clock=clock)


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_goal_is_reached_by_its_own_way(clock, selector):
    tutor = gk.Tutor(LESSONS, selector=selector, clock=clock)
    planned = tutor.plan("ada", minutes=500, goal="one").activities
    assert {each.concept for each in planned} == set(tutor.path("ada", "one").concepts) == {*"abc"}
    assert met(finish(tutor, goal="one")) == {*"abc"}
    assert tutor.next("ada", goal="one").reason == "The goal is met."
    assert tutor.progress("ada", goal="two").earned_share == 0.5
    assert tutor.frontier("ada", goal="two") == ("d",)
    assert met(finish(tutor, goal=["two", "a"])) <= {*"acd"}
    assert tutor.frontier("ada") == ("z",)


def test_a_problem_that_strays_is_served_where_a_concept_has_no_other(clock):
    tutor = gk.Tutor(course("a", "z", problems=[steps("p", "a", "z")]), clock=clock)
    assert {task.problem.id for task in finish(tutor, goal="a")} == {"p"}


def test_a_problem_that_strays_stands_in_for_a_skipped_or_excluded_one(clock):
    tutor = gk.Tutor(course(taught("a", 1), "z", problems=[steps("p", "a", "z")]), clock=clock)
    assert tutor.next("ada", goal="a", exclude="a-0-0").problem.id == "p"
    tutor.skip("ada", task=tutor.next("ada", goal="a").id)
    assert tutor.next("ada", goal="a").problem.id == "p"


def test_a_diagnostic_never_asks_a_skipped_question_again(clock):
    tutor = gk.Tutor(course(*(taught(name, 1) for name in "abc")), clock=clock)
    tutor.start_diagnostic("ada")
    tutor.skip("ada", task=tutor.next("ada").id)
    assert [task.kind for task in finish(tutor)].count("diagnostic") == 2


def test_a_goal_reviews_only_what_it_rests_on(tutor, clock):
    finish(tutor)
    clock.wait(days=30)
    assert tutor.progress("ada", goal="one").mastered_share == 0
    assert tutor.progress("ada", goal="one").earned_share == 1
    assert [(t.kind, *t.concepts) for t in finish(tutor, goal="b")] == [
        ("review", "a"),
        ("review", "b"),
    ]
    assert tutor.next("ada", goal="b").next_review_at == tutor.state("ada", "b").review_due_at


def test_a_goal_takes_only_an_exam_that_locks_it(clock):
    tutor = gk.Tutor(EXAMINED, clock=clock)
    assert {task.kind for task in finish(tutor, goal="a") + finish(tutor, goal="b")} == {"learn"}
    assert tutor.progress("ada", goal="c").exams == {"first": False}
    assert [task.kind for task in finish(tutor, goal="c")] == ["exam"] * 4 + ["learn"] * 3
    assert tutor.state("ada", "z").mastery_state == "unstarted"


def test_a_new_goal_or_an_exclusion_leaves_a_begun_problem(clock):
    tutor = gk.Tutor(course("a", taught("b", 1), problems=[steps("p", "a", "a")]), clock=clock)
    answer(tutor, tutor.next("ada", goal="a"))
    assert tutor.next("ada").step == 1
    assert tutor.next("ada", goal="b").concepts == tutor.next("ada", exclude="p").concepts == ("b",)


def test_a_diagnostic_keeps_to_a_goal(tutor):
    tutor.start_diagnostic("ada", goal="one")
    asked = [task for task in finish(tutor, goal="one") if task.kind == "diagnostic"]
    assert asked and met(asked) <= {*"abc"}
    assert [states(tutor)[name].p_learned for name in "dz"] == [pytest.approx(0.1)] * 2


def test_a_simulation_works_to_a_goal():
    (run,) = simulate(LESSONS, goal="c", learners=20, workers=1).runs
    assert (run.mastered_share, run.finished_share, run.underpractice) == (1, 1, 0)
    assert run.steps < simulate(LESSONS, learners=20, workers=1).runs[0].steps / 3


@pytest.mark.parametrize(
    ("steering", "says"),
    [
        ({"goal": "once"}, "no goal or concept 'once'. Did you mean 'one'"),
        ({"goal": []}, "no concepts"),
        ({"goal": 3}, "is text, not int"),
        ({"exclude": ["a-0-9"]}, "no problem 'a-0-9'"),
        ({"exclude": 3}, "is text, not int"),
    ],
)
def test_bad_steering_is_refused(steering, says):
    with pytest.raises(gk.InputError, match=says):
        gk.Tutor(LESSONS).next("ada", **steering)


@pytest.mark.slow
@given(st.sets(st.sampled_from(list(EXAMINED.problems))), st.sampled_from(SELECTORS), st.booleans())
def test_no_kind_of_task_serves_an_excluded_problem(excluded, selector, diagnose):
    clock = Clock()
    tutor = gk.Tutor(EXAMINED, selector=selector, clock=clock)
    if diagnose:
        tutor.start_diagnostic("ada", max_questions=3)
    assert tutor.next("ada", exclude=excluded) == tutor.next(
        "ada", exclude=lambda problem: problem.id in excluded
    )
    served = finish(tutor, exclude=excluded)
    clock.wait(days=9)
    served += finish(tutor, exclude=excluded)
    assert not excluded & {task.problem.id for task in served if task.problem}
    assert [task.kind for task in served].count("exam") == 4
    assert tutor.progress("ada").mastered_share == 1


def test_an_excluded_exam_question_is_replaced_on_its_concept(store, clock):
    tutor = gk.Tutor(EXAMINED, store=store, clock=clock)
    practise(tutor, ["a", "b"], "111")
    answer(tutor, tutor.next("ada"))
    unshowable = tutor.next("ada")
    served = finish(tutor, goal="c", exclude=[unshowable.problem.id])[:3]
    assert [task.kind for task in served] == ["exam"] * 3
    assert served[-1].concepts == unshowable.concepts
    assert [e.score for e in tutor.events("ada") if e.type == "exam_result"] == [1]


def test_a_skip_is_no_evidence_and_keeps_its_problem_away(tutor, clock):
    first = tutor.next("ada")
    skips = [tutor.skip("ada", task=first.id, reason="no sound", event_id="s") for _ in range(2)]
    assert [(each.duplicate, each.transitions) for each in skips] == [(False, ()), (True, ())]
    assert tutor.state("ada", "a").total_attempts == 0
    served = finish(tutor)
    for _ in range(4):
        clock.wait(days=200)
        served += finish(tutor)
    assert first.problem not in [task.problem for task in served]
    assert (tutor.events("ada")[0].type, tutor.events("ada")[0].reason) == ("task_skip", "no sound")


def test_skipped_problems_come_back_in_turn_when_no_other_serves(clock):
    tutor, seen = gk.Tutor(course(taught("a", 2), "b"), clock=clock), []
    for _ in range(9):
        tutor.skip("ada", task=(task := tutor.next("ada")).id)
        seen.append(task.problem and task.problem.id)
    assert seen == ["a-0-0", "a-0-1", None] * 3


def test_a_skipped_exam_question_is_wrong(store, clock):
    tutor = gk.Tutor(EXAMINED, store=store, clock=clock)
    practise(tutor, ["a", "b"], "111")
    before = states(tutor)
    for _ in range(2):
        assert tutor.skip("ada", task=tutor.next("ada").id).counted
    assert states(tutor) == before
    for _ in range(2):
        answer(tutor, tutor.next("ada"))
    assert [(e.passed, e.score) for e in tutor.events("ada") if e.type == "exam_result"] == [
        (False, 0.5)
    ]


def test_a_learner_who_skips_everything_gets_out_of_a_diagnostic(tutor):
    tutor.start_diagnostic("ada", max_questions=3)
    for _ in range(3):
        task = tutor.next("ada")
        assert task.kind == "diagnostic"
        tutor.skip("ada", task=task.id)
    assert (tutor.next("ada").kind, tutor.progress("ada").earned_share) == ("learn", 0)


def test_a_teacher_sets_mastery_until_answers_earn_it(tutor):
    result = tutor.set_mastery("ada", ["b", "a"], by="teacher-7", reason="seen in class")
    assert [(t.concept, t.basis) for t in result.transitions] == [
        ("a", "teacher"),
        ("b", "teacher"),
    ]
    assert len(tutor.events("ada")) == 1
    why = tutor.explain("ada", "a")
    assert (why.override.action, why.override.by, why.evidence.unaided_right) == (
        "set_mastery", "teacher-7", 0,
    )  # fmt: skip
    assert "teacher-7 set it as mastered on 2026-03-02 (seen in class)." in str(why)
    assert tutor.next("ada", goal="b").kind == "done"
    bases = [(practise(tutor, "a", "1"), tutor.state("ada", "a").basis)[1] for _ in range(3)]
    assert bases == ["teacher", "teacher", "unaided"]
    tutor.void("ada", result.event_id)
    assert tutor.state("ada", "b").mastery_state == "unstarted"
    assert tutor.explain("ada", "a").override is None


def test_a_ruling_on_a_goal_covers_its_concepts(tutor):
    changes = tutor.set_mastery("ada", "one", by="teacher-7").transitions
    assert {change.concept for change in changes} == {"b", "c"}


def test_setting_mastery_clears_a_review_and_keeps_an_earned_claim(tutor, clock):
    practise(tutor, "a", "111")
    clock.wait(days=5)
    practise(tutor, "c", "111")
    tutor.set_mastery("ada", ["a", "c"], by="teacher-7")
    found = [(states(tutor)[name].mastery_state, states(tutor)[name].basis) for name in "ac"]
    assert found == [("mastered", "teacher"), ("mastered", "unaided")]


def test_a_reset_leaves_other_concepts_alone(tutor):
    practise(tutor, ["a", "c"], "111")
    before = states(tutor)
    results = [tutor.reset("ada", "a", by="teacher-7", event_id="r") for _ in range(2)]
    assert [(t.concept, t.to_state) for t in results[0].transitions] == [("a", "unstarted")]
    assert results[1].duplicate
    assert states(tutor)["c"] == before["c"]
    assert (states(tutor)["a"].total_attempts, tutor.next("ada").concepts) == (0, ("a",))
    assert "teacher-7 reset it" in str(tutor.explain("ada", "a"))
    with pytest.raises(gk.ConflictError, match="differs in: type"):
        tutor.set_mastery("ada", "a", by="teacher-7", event_id="r")
    tutor.void("ada", "r")
    assert states(tutor) == before


@pytest.mark.parametrize("wrong", [{"by": ""}, {"concept": []}, {"concept": ["a", "y"]}])
def test_a_bad_override_stores_nothing(tutor, wrong):
    with pytest.raises(gk.InputError):
        tutor.set_mastery("ada", **{"concept": "a", "by": "teacher-7"} | wrong)
    assert tutor.events("ada") == ()


def test_a_score_decides_unless_correct_is_given(store, clock):
    tutor = gk.Tutor(course("a", policy={"passScore": 0.6}), store=store, clock=clock)
    for outcome in ({"score": 0.6}, {"score": 0.59}, {"score": 0.1, "correct": True}):
        tutor.record("ada", concept="a", assistance="none", **outcome)
    assert [event.correct for event in tutor.events("ada")] == [True, False, True]


def test_score_duration_and_meta_survive_every_way_out(tutor, clock):
    meta = {"device": "tablet é\x00", "keys": [1, 2.5, None, {"deep": True}]}
    sent = {"task": tutor.next("ada").id, "score": 0.5, "duration": 12.5, "event_id": "x"}
    tutor.record("ada", assistance="none", meta=(mine := json.loads(json.dumps(meta))), **sent)
    mine["keys"].clear()
    tutor.events("ada")[0].meta["keys"].clear()
    assert tutor.record("ada", assistance="none", meta=meta, **sent).duplicate
    with pytest.raises(gk.ConflictError, match="meta"):
        tutor.record("ada", assistance="none", meta={}, **sent)
    imported, restored = gk.Tutor(LESSONS, clock=clock), gk.Tutor(LESSONS, clock=clock)
    imported.import_events(tutor.export_events("ada"))
    restored.restore(tutor.snapshot("ada"))
    for each in (tutor, imported, restored):
        (event,) = each.events("ada")
        assert (event.correct, event.score, event.duration, event.meta) == (False, 0.5, 12.5, meta)
        assert (event.selector, event.fast_forward) == ("guided", "remaining-mastered")


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 0


def looped():
    loop = {}
    loop.update(one=loop, two=loop)
    return loop


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        *(
            ({"score": x}, "score must be a share")
            for x in (1.1, -1, 10**5000, "1", True, float("nan"))
        ),
        *(({"duration": x}, "duration must be") for x in (-1, 1e9, float("nan"), timedelta(1))),
        ({"meta": [1]}, "a JSON object"),
        ({"meta": {"a": {1: 2}}}, "keys in meta"),
        ({"meta": {"a": float("inf")}}, "must be JSON"),
        ({"meta": {"a": "\ud800"}}, "must be JSON"),
        ({"meta": {"a": {1}}}, "must be JSON"),
        ({"meta": {"a": "é" * 4100}}, "8,192 bytes"),
        ({"meta": nested(17)}, "nested 16 deep"),
        ({"meta": looped()}, "meta may"),
    ],
)
def test_a_bad_score_duration_or_meta_stores_nothing(bad, says):
    tutor = gk.Tutor(LESSONS)
    with pytest.raises(gk.InputError, match=says):
        tutor.record("ada", concept="a", correct=True, assistance="none", **bad)
    assert tutor.events("ada") == ()
    tutor.record("ada", concept="a", correct=True, assistance="none", meta=nested(16))


def test_a_task_is_still_at_hand_after_next_has_moved_on(tutor, clock):
    practise(tutor, "c", "111")
    served = tutor.next("ada")
    clock.wait(days=2)
    assert tutor.next("ada").kind == "review"
    assert tutor.task("ada", served.id).to_dict() == served.to_dict()
    assert answer(tutor, served).transitions
    with pytest.raises(gk.InputError, match="not served to the learner 'bo'"):
        tutor.task("bo", served.id)
    with pytest.raises(gk.NotFoundError, match="has left the course"):
        gk.Tutor(course("a"), store=tutor.store).task("ada", served.id)


def test_a_partial_batch_keeps_the_sound_answers(tutor):
    sound = {"learner": "ada", "concept": "a", "correct": True, "assistance": "none"}
    batch = [
        sound | {"event_id": "x"},
        sound | {"at": "2099-01-01T00:00Z", "learner": "bo"},
        "nonsense",
        sound | {"event_id": "x", "correct": False},
        sound | {"event_id": "x"},
        sound | {"concept": "c"},
    ]
    with pytest.raises(gk.InputError, match="Nothing was stored"):
        tutor.record_many(batch)
    result = tutor.record_many(batch, partial=True)
    assert (result.recorded, result.duplicates, tutor.learners()) == (2, 1, ("ada",))
    assert [each.index for each in result.rejected] == [1, 2, 3]
    assert "ahead of the clock" in result.rejected[0].reason
