"""show, hint, record_help and submit: the library keeps track of an attempt."""

import asyncio

import pytest

import graspkit as gk
from tests.tutor.builders import answer, course, practise, quizzed, until

EXAM = {"questionCount": 3, "passingScore": 1, "timeLimitMinutes": 10, "instructions": "Alone."}
SECTIONS = [{"id": "s", "sectionExam": EXAM}]


@pytest.fixture
def tutor(store, clock):
    return gk.Tutor(course(quizzed("a", 6), quizzed("b", 6)), store=store, clock=clock)


@pytest.fixture
def examiner(store, clock):
    return gk.Tutor(
        course(quizzed("a", 6, section="s"), sections=SECTIONS), store=store, clock=clock
    )


def evidence(tutor, concept="a"):
    seen = tutor.explain("ada", concept).evidence
    return seen.unaided_right, seen.unaided_wrong, seen.assisted


def submit(tutor, task, text="yes", **rest):
    return tutor.submit("ada", task=task.id, answer=text, **rest)


def test_a_hint_counts_after_a_visit_to_another_lesson(tutor, store, clock):
    task = tutor.next("ada", goal="a")
    assert tutor.hint("ada", task=task.id) == gk.Hint("Think.", "hint")
    submit(tutor, tutor.next("ada", goal="b"))
    other_worker = gk.Tutor(tutor.course, store=store, clock=clock)
    assert other_worker.next("ada", goal="a").id == task.id
    assert submit(other_worker, task).assistance == "hint"
    assert evidence(tutor) == (0, 0, 1)


def test_help_outlasts_a_skip_and_counts_once(store, clock):
    tutor = gk.Tutor(course(quizzed("a", 1)), store=store, clock=clock)
    first = tutor.next("ada")
    tutor.hint("ada", task=first.id)
    tutor.skip("ada", task=first.id)
    again = tutor.next("ada")
    assert (again.id != first.id, len(tutor.show("ada", again.id).hints)) == (True, 1)
    assert submit(tutor, again).assistance == "hint"
    third = tutor.next("ada")
    assert (tutor.show("ada", third.id).hints, submit(tutor, third).assistance) == ((), "none")


def test_two_tabs_make_one_opportunity(tutor):
    first = tutor.next("ada", goal="a")
    practise(tutor, "b", "1")
    second = tutor.next("ada", goal="a")
    answer(tutor, first)
    answer(tutor, second)
    assert tutor.state("ada", "a").total_attempts == 1


def test_one_step_served_for_two_reasons_counts_once(clock):
    tutor = gk.Tutor(course(quizzed("a", 1)), clock=clock)
    to_learn = tutor.next("ada")
    practise(tutor, "a", "111")
    clock.wait(days=3)
    to_review = tutor.next("ada")
    assert (to_learn.kind, to_review.kind) == ("learn", "review")
    submit(tutor, to_review)
    with pytest.raises(gk.ConflictError):
        submit(tutor, to_learn)
    answer(tutor, to_learn)
    assert tutor.state("ada", "a").total_attempts == 4


@pytest.mark.parametrize("selector", ["random", "focused-practice"])
def test_a_hint_does_not_change_what_is_next(selector):
    tutor = gk.Tutor(course(quizzed("a", 30)), selector=selector)
    for learner in "vwxyz":
        task = tutor.next(learner)
        tutor.hint(learner, task=task.id)
        assert tutor.next(learner) == task


def test_hints_come_in_order_with_their_levels(tutor):
    task = tutor.next("ada")
    assert tutor.show("ada", task.id).hints_left == 2
    first = tutor.hint("ada", task=task.id, event_id="h")
    assert tutor.hint("ada", task=task.id, event_id="h") == first
    submit(tutor, task, "no")
    assert tutor.hint("ada", task=task.id) == gk.Hint("It is yes.", "answer")
    view = tutor.show("ada", task.id)
    assert ([hint.assistance for hint in view.hints], view.hints_left) == (["hint", "answer"], 0)
    with pytest.raises(gk.InputError, match="no more hints"):
        tutor.hint("ada", task=task.id)
    assert submit(tutor, task).assistance == "answer"


@pytest.mark.parametrize(
    ("stated", "stored"), [("none", "example"), ("hint", "example"), ("answer", "answer")]
)
def test_record_raises_the_logged_help_and_never_lowers_it(tutor, stated, stored):
    task = tutor.next("ada")
    tutor.record_help("ada", task=task.id, assistance="example")
    answer(tutor, task, True, stated, event_id="e")
    assert tutor.events("ada")[-1].assistance == stored
    assert answer(tutor, task, True, stated, event_id="e").duplicate


def test_help_counts_for_an_answer_that_names_the_step_itself(tutor):
    task = tutor.next("ada")
    tutor.hint("ada", task=task.id)
    tutor.record("ada", problem=task.problem.id, correct=True, assistance="none")
    assert evidence(tutor) == (0, 0, 1)


def test_help_that_is_synced_after_its_answer_still_counts(tutor, clock):
    task, helped_at = tutor.next("ada"), clock.now
    clock.wait(minutes=1)
    answer(tutor, task)
    assert evidence(tutor) == (1, 0, 0)
    helped = tutor.record_help("ada", task=task.id, assistance="hint", at=helped_at)
    assert evidence(tutor) == (0, 0, 1)
    tutor.void("ada", helped.event_id)
    assert evidence(tutor) == (1, 0, 0)


def test_voided_help_does_not_count(tutor):
    task = tutor.next("ada")
    tutor.void("ada", tutor.record_help("ada", task=task.id, assistance="hint").event_id)
    assert submit(tutor, task).assistance == "none"


def test_a_miss_allows_one_retry_and_shows_no_key_until_then(tutor):
    task = tutor.next("ada")
    missed = submit(tutor, task, "no")
    assert (missed.grade, missed.can_retry) == (gk.Grade(False, None, None), True)
    resent = submit(tutor, task, "no")
    assert (resent.duplicate, resent.event_id, resent.can_retry) == (True, missed.event_id, True)
    last = submit(tutor, task, "never")
    assert last.grade == gk.Grade(False, "yes", "It just is.")
    assert (last.assistance, last.can_retry) == ("retry", False)
    with pytest.raises(gk.ConflictError, match="already answered"):
        submit(tutor, task)
    assert evidence(tutor) == (0, 0, 1)


@pytest.mark.parametrize("retries", [0, 3])
def test_the_policy_sets_the_retries(retries):
    tutor = gk.Tutor(course(quizzed("a", 2), policy={"retries": retries}))
    task = tutor.next("ada")
    offered = [submit(tutor, task, f"no {n}").can_retry for n in range(retries + 1)]
    assert offered == [True] * retries + [False]


def test_true_or_false_has_no_retry():
    problem = {"id": "p", "type": "true_false", "question": "?", "correct": "true"}
    tutor = gk.Tutor(course({"id": "a", "knowledgePoints": [{"id": "k", "problems": [problem]}]}))
    assert not submit(tutor, tutor.next("ada"), False).can_retry


def test_a_closed_task_takes_no_other_answer_or_hint_however_much_later(tutor, clock):
    task = tutor.next("ada")
    first = submit(tutor, task)
    for _ in range(40):
        answer(tutor, tutor.next("ada"), False)
    clock.wait(days=1)
    resent = submit(tutor, task)
    assert (resent.duplicate, resent.event_id, resent.grade) == (True, first.event_id, first.grade)
    with pytest.raises(gk.ConflictError):
        submit(tutor, task, "banana")
    with pytest.raises(gk.ConflictError):
        tutor.hint("ada", task=task.id)
    assert not tutor.show("ada", task.id).is_open


def test_an_event_id_is_good_for_one_answer(tutor):
    task = tutor.next("ada")
    submit(tutor, task, "no", event_id="e")
    with pytest.raises(gk.ConflictError, match="differs in: answer"):
        submit(tutor, task, "never", event_id="e")


def test_giving_up_shows_the_answer_and_is_a_miss(tutor):
    task = tutor.next("ada")
    result = tutor.submit("ada", task=task.id, give_up=True)
    assert (result.grade.expected, result.assistance, result.can_retry) == ("yes", "answer", False)
    assert not tutor.show("ada", task.id).is_open


@pytest.mark.parametrize("sent", [{}, {"answer": "yes", "give_up": True}, {"answer": ["yes"]}])
def test_a_callers_mistake_is_no_try(tutor, sent):
    with pytest.raises(gk.InputError):
        tutor.submit("ada", task=tutor.next("ada").id, **sent)
    assert tutor.events("ada") == ()


def test_a_skip_that_is_sent_twice_is_one(tutor):
    task = tutor.next("ada")
    assert [tutor.skip("ada", task=task.id).duplicate for _ in range(2)] == [False, True]
    assert len(tutor.events("ada")) == 1


def test_the_lesson_comes_first_and_again_after_a_miss(tutor):
    shown = []
    for text in ("yes", "no", "yes", "yes"):
        task = tutor.next("ada", goal="a")
        lesson = tutor.show("ada", task.id).lesson
        shown.append(lesson and lesson.parts[0].instruction)
        submit(tutor, task, text)
    assert shown == ["All about a.", None, "All about a.", None]


def test_help_twice_running_asks_for_an_unaided_try(tutor):
    wanted = []
    for level in ("hint", "example", "none", "none"):
        wanted.append((task := tutor.next("ada", goal="a")).wants_unaided)
        answer(tutor, task, True, level)
    assert wanted == [False, False, True, False]


def test_an_exam_shows_its_rules_and_result_and_nothing_between(examiner, clock):
    task = until(examiner, "exam")
    rules = examiner.show("ada", task.id).exam
    assert (rules.instructions, rules.question_count, rules.expires_at) == ("Alone.", 3, None)
    before = examiner.progress("ada")
    for answered in range(3):
        task = examiner.next("ada")
        view = examiner.show("ada", task.id)
        assert (view.exam.answered, view.hints_left, view.lesson) == (answered, 0, None)
        assert task.wants_unaided and examiner.progress("ada") == before
        with pytest.raises(gk.InputError, match="during a test"):
            examiner.hint("ada", task=task.id)
        result = submit(examiner, task, "no" if answered < 2 else "yes")
        assert (result.grade, result.transitions, result.can_retry) == (None, (), False)
    ended = examiner.show("ada", task.id).exam
    assert (ended.passed, ended.score) == (False, pytest.approx(1 / 3))
    assert examiner.progress("ada").concepts["a"].total_attempts == 6


def test_the_hook_hears_what_the_learner_may_not():
    heard = []
    loaded = course(quizzed("a", 6, section="s"), sections=SECTIONS)
    tutor = gk.Tutor(loaded, on_transition=heard.append)
    assert submit(tutor, until(tutor, "exam"), "no").transitions == ()
    assert heard[-1].to_state == "needs_review"


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_old_task_gives_nothing_of_an_exam_away(examiner, has_begun):
    kept = examiner.next("ada")
    practise(examiner, "a", "1111111")
    if has_begun:
        submit(examiner, examiner.next("ada", exclude=[kept.problem.id]))
    with pytest.raises(gk.InputError, match="during a test"):
        examiner.hint("ada", task=kept.id)
    for _ in range(2):
        result = submit(examiner, kept, "no")
        assert (result.grade, result.can_retry) == (None, False)


def test_a_late_exam_answer_is_told_so(examiner, clock):
    submit(examiner, until(examiner, "exam"))
    task = examiner.next("ada")
    clock.wait(minutes=11)
    assert not examiner.show("ada", task.id).is_open
    assert not submit(examiner, task).counted
    assert examiner.show("ada", task.id).exam.passed is False


def test_a_question_left_from_one_sitting_is_no_part_of_the_next(examiner, clock):
    submit(examiner, until(examiner, "exam"))
    kept = examiner.next("ada")
    clock.wait(minutes=11)
    submit(examiner, until(examiner, "exam"))
    with pytest.raises(gk.ConflictError):
        submit(examiner, kept)


def test_a_diagnostic_gives_no_marks_and_a_check_gives_no_help(store, clock):
    loaded = course(quizzed("a", 6), quizzed("b", 6), policy={"checks": {"share": 1}})
    tutor = gk.Tutor(loaded, store=store, clock=clock)
    tutor.start_diagnostic("ada", max_questions=2)
    before = tutor.progress("ada")
    assert submit(tutor, tutor.next("ada")).grade is None
    assert tutor.progress("ada") == before
    until(tutor, "done")
    clock.wait(days=15)
    check = tutor.next("ada")
    assert (check.kind, tutor.show("ada", check.id).hints_left) == ("check", 0)
    result = submit(tutor, check, "no")
    assert (result.grade.expected, result.can_retry) == ("yes", False)


def test_the_async_tutor_has_these_calls():
    async def main():
        tutor = gk.AsyncTutor(course(quizzed("a", 2)))
        task = (await tutor.next("ada")).id
        await tutor.hint("ada", task=task)
        await tutor.record_help("ada", task=task, assistance="example")
        view = await tutor.show("ada", task)
        return len(view.hints), (await tutor.submit("ada", task=task, answer="yes")).assistance

    assert asyncio.run(main()) == (1, "example")


@pytest.mark.parametrize("text", ["yes", "no"])
def test_a_goal_does_not_tell_how_an_exam_is_going(examiner, text):
    submit(examiner, until(examiner, "exam"), text)
    assert examiner.next("ada", goal="a") == examiner.next("ada")
    assert (examiner.frontier("ada"), examiner.path("ada", "a").concepts) == ((), ())
    assert [each.kind for each in examiner.plan("ada", minutes=60).activities] == ["exam"]


def test_an_exam_avoids_a_question_whose_hint_is_still_waiting(examiner):
    for learner in "uvwxyz":
        examiner.hint(learner, task=examiner.next(learner).id)
        practise(examiner, "a", "111", learner=learner)
        until(examiner, "done", learner)
        assert [e.score for e in examiner.events(learner) if e.type == "exam_result"] == [1]


def test_the_help_of_a_voided_answer_counts_for_the_next(tutor):
    task = tutor.next("ada")
    tutor.hint("ada", task=task.id)
    tutor.void("ada", submit(tutor, task).event_id)
    assert submit(tutor, tutor.next("ada")).assistance == "hint"
