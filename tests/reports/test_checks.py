"""From a real tutor's checks, through a validity study, back into what the tutor explains."""

from collections import defaultdict
from datetime import timedelta

import pytest

import graspkit as gk
from graspkit.analysis import audit, validity
from graspkit.errors import DataError, InputError
from tests.reports.simulated import TEST_DAY, cohort, replay
from tests.support import START

COURSE = """
course: {id: c}
policy: {checks: {share: 1, afterDays: 14}, review: {model: none}}
concepts: [{id: skill-0}, {id: skill-1}]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("course") / "course.yaml"
    path.write_text(COURSE)
    return gk.load_course(path)


@pytest.fixture(scope="module")
def tutor(course):
    """Of 40 learners, every fourth needs a hint on the checks, then practises again."""
    tutor = gk.Tutor(course, clock=lambda: START + timedelta(days=99))
    for number in range(40):
        learner, misses = f"pupil-{number}", number % 3
        for at in START, START + timedelta(days=15):
            while (task := tutor.next(learner, at=at)).kind != "done":
                level = "hint" if task.kind == "check" and number % 4 == 0 else "none"
                tutor.record(learner, task=task.id, correct=misses <= 0, assistance=level, at=at)
                misses -= 1
    return tutor


def test_checks_are_the_test_and_are_labelled_internal(tutor):
    study = validity(tutor, fit=False)
    mastered = study.overall.mastered
    assert (mastered.learners, mastered.scores, mastered.score.value) == (40, 80, 0.75)
    assert study.overall.delay_days.median == 15
    assert study.internal and study.validity.internal
    assert "internal" in str(study) and "internal" in study.to_html()
    events = [event for n in range(40) for event in tutor.events(f"pupil-{n}")]
    before = defaultdict(list)
    for event in events:
        if event.at == START:
            before[event.learner, event.concepts].append(event.correct)
    finals = [replay(answers)[1][-1] for answers in before.values()]
    assert study.overall.mean_estimate == pytest.approx(sum(finals) / 80)
    later = [event for event in events if event.at > START and event.kind != "check"]
    assert study.matching.opportunities_after_test == len(later) > 0


def test_checks_and_reviews_are_not_overpractice(tutor):
    assert audit(tutor).overpractice.overpractice == 0


def test_a_log_without_checks_says_how_to_get_them():
    with pytest.raises(DataError, match="checks: "):
        validity(cohort(5).log)
    with pytest.raises(InputError, match="no post-test"):
        validity(cohort(5).log, conflicts="drop")


def test_an_attached_result_is_saved_and_explained(course, tmp_path):
    group = cohort(60, 2)
    study = validity(group.log, group.test, test_date=TEST_DAY, name="the spring exam")
    assert "next answers only" in str(gk.Tutor(course, model=study.model).explain("x", "skill-1"))

    assert study.validated_model() == study.model.with_validity(study)
    study.validated_model().save(tmp_path / "model.json")
    explained = str(gk.Tutor(course, model=tmp_path / "model.json").explain("x", "skill-1"))
    correlation = f"{study.concepts['skill-1'].correlation.value:.2f}"
    for fact in "the spring exam", "21 days", "60 learners", correlation:
        assert fact in explained


def checked_cohort(among):
    """All of one arm answer right. In the other, every second learner never does."""
    policy = f"policy: {{checks: {{share: 1, afterDays: 14, among: {among}}}}}"
    course = gk.parse_course(f"course: {{id: c}}\n{policy}\nconcepts: [{{id: a}}]")
    tutor = gk.Tutor(course, clock=lambda: START + timedelta(days=99))
    for number in range(60):
        learner, meta = f"pupil-{number}", {"arm": "new" if number < 30 else "control"}
        given = {"correct": number >= 30 or number % 2 == 0, "assistance": "none", "meta": meta}
        for day, tasks in (0, 30), (14, 1):
            for _ in range(tasks):
                at = START + timedelta(days=day)
                if (task := tutor.next(learner, at=at)).kind != "done":
                    tutor.record(learner, task=task.id, at=at, **given)
    return validity(tutor, by="arm")


def test_checks_of_begun_concepts_reach_those_who_were_never_mastered():
    study = checked_cohort("begun")
    assert [arm.tested for arm in study.experiment.arms.values()] == [30, 30]
    assert study.effects[0].score.value == pytest.approx(-0.5)
    assert (study.overall.not_mastered.learners, study.overall.delay_days.median) == (15, 14)


def test_checks_of_mastered_concepts_hide_an_arms_failures_and_the_verdict_says_so():
    study = checked_cohort("mastered")
    assert study.effects[0].score.value == 0
    assert "among: begun" in study.verdict[0]


def test_a_begun_concept_is_checked_once_counting_from_its_first_answer():
    tutor = gk.Tutor(
        gk.parse_course(COURSE.replace("share: 1", "share: 1, among: begun")),
        clock=lambda: START + timedelta(days=99),
    )
    for day, correct in enumerate([True] * 4 + [False] * 4):  # mastered, and then lost
        at = START + timedelta(days=day)
        tutor.record("ada", concept="skill-0", correct=correct, assistance="none", at=at)
    assert tutor.next("ada", at=START + timedelta(days=13)).kind != "check"
    due = START + timedelta(days=14)
    task = tutor.next("ada", at=due)
    assert task.kind == "check"
    tutor.record("ada", task=task.id, correct=False, assistance="none", at=due)
    assert tutor.next("ada", at=START + timedelta(days=40)).kind != "check"


def test_a_begun_concept_is_checked_with_its_own_problem_after_its_prerequisite_lapses():
    course = gk.parse_course("""
course: {id: c}
policy: {checks: {share: 1, among: begun}}
concepts: [{id: a}, {id: b, prerequisites: [a]}]
problems: [{id: on-b, concepts: [b], type: number, question: One?, correct: 1}]
""")
    tutor, due = gk.Tutor(course, clock=lambda: START + timedelta(days=99)), START + timedelta(15)
    for concept, correct in [("a", True)] * 4 + [("b", False)] + [("a", False)] * 5:
        tutor.record("ada", concept=concept, correct=correct, assistance="none", at=START)
    tutor.record("ada", task=tutor.next("ada", at=due).id, correct=False, assistance="none", at=due)
    task = tutor.next("ada", at=due)
    assert (task.kind, task.problem.id) == ("check", "on-b")
