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
