"""The chance of finishing a goal by a date, and the minutes that it takes."""

import pytest

import graspkit as gk
from tests.benchmarks import bench_forecast
from tests.support import EXAMPLES
from tests.tutor.builders import Clock, answer, course, day, practise, until

CIRCUITS = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
NAMES = "abcdefgh"
FLAT = course(*NAMES)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def tutor(clock):
    return gk.Tutor(FLAT, clock=clock)


def ahead(tutor, goal=("g", "h"), days=2, minutes=10, learner="ada", **rest):
    return tutor.forecast(learner, goal, by=day(days), minutes_per_day=minutes, **rest)


def work(tutor, clock, learner, outcomes, seconds, *, timed=True):
    """The same outcomes on each of six concepts."""
    for concept in NAMES[:6]:
        for outcome in outcomes:
            clock.wait(seconds=0 if timed else seconds)
            practise(tutor, concept, outcome, learner=learner, duration=seconds if timed else None)


def with_exam(**terms):
    exam = {"questionCount": 5, "passingScore": 1, **terms}
    return course({"id": "a", "section": "s"}, sections=[{"id": "s", "sectionExam": exam}])


def test_more_days_or_more_minutes_give_a_better_chance(tutor):
    by_days = [ahead(tutor, days=days).chance for days in (-1, 0.5, 2, 5, 60)]
    assert by_days == sorted(set(by_days))
    assert by_days[0] == 0
    assert by_days[-1] > 0.95
    assert ahead(tutor, minutes=5).chance < ahead(tutor, minutes=20).chance


def test_what_was_earned_is_finished_even_once_it_is_forgotten(tutor):
    practise(tutor, "a", "1110000")
    assert ahead(tutor, "a", days=-1) == gk.Forecast("a", 1.0, 0.0)


def test_it_only_reads_and_gives_the_same_result_again(tutor):
    practise(tutor, "g", "01")
    before, first = tutor.snapshot("ada"), ahead(tutor)
    other = gk.Tutor(FLAT, clock=Clock())
    other.restore(before)
    assert first == ahead(tutor) == ahead(other)
    assert tutor.snapshot("ada") == before


@pytest.mark.parametrize("timed", [True, False])
def test_a_learner_who_never_misses_needs_three_answers_at_their_own_pace(tutor, clock, timed):
    work(tutor, clock, "ada", "111", 20, timed=timed)
    work(tutor, clock, "bo", "111", 200, timed=timed)
    # They may yet miss, so the estimate is a little more than three answers.
    assert 3 * 20 < 60 * tutor.path("ada", "h").minutes < 4.5 * 20
    assert 3 * 200 < 60 * tutor.path("bo", "h").minutes < 4.5 * 200


def test_a_break_or_a_batch_says_nothing_of_pace(tutor, clock):
    work(tutor, clock, "ada", "111", 3600, timed=False)
    work(tutor, clock, "bo", "111", 0, timed=False)
    assert tutor.path("ada", "h").minutes == tutor.path("bo", "h").minutes > 3


def test_a_weak_record_lowers_the_chance_on_other_concepts(tutor, clock):
    work(tutor, clock, "ada", "111", 60)
    work(tutor, clock, "bo", "000100001000010111", 60)
    strong, weak = (ahead(tutor, learner=name, days=2.5, at=day(1)) for name in ("ada", "bo"))
    assert weak.chance < 0.6 < 0.9 < strong.chance
    assert weak.minutes > 3 * strong.minutes


def test_minutes_that_were_spent_today_are_gone(tutor, clock):
    work(tutor, clock, "ada", "111", 60)
    assert ahead(tutor, "h", days=0.4).chance == 0
    assert ahead(tutor, "h", days=1.4, at=day(1)).chance > 0.9


def test_path_and_plan_give_the_same_minutes_where_no_review_comes_up(tutor, clock):
    work(tutor, clock, "ada", "0111", 45)
    minutes = ahead(tutor, "h", minutes=600).minutes
    assert minutes == tutor.path("ada", "h").minutes
    assert minutes == tutor.plan("ada", minutes=600, goal="h").minutes


def test_prerequisites_and_their_reviews_take_time(clock):
    tutor = gk.Tutor(course("a", {"id": "b", "prerequisites": ["a"]}), clock=clock)
    assert ahead(tutor, "b", minutes=600).minutes == pytest.approx(20, abs=0.5)
    assert ahead(tutor, "b", minutes=4).minutes > 21.5


def test_a_resting_concept_waits_for_tomorrow(tutor):
    while (task := tutor.next("ada", goal="a")).kind != "done":
        answer(tutor, task, False)
    assert ahead(tutor, "a", days=0.4, minutes=600).chance == 0
    assert ahead(tutor, "a", days=9, minutes=600).chance > 0


def test_a_profile_and_the_risk_of_guessing_count(clock):
    problems = [
        {"id": f"p{n}", "concepts": ["a"], "type": "true_false", "question": "So?", "correct": True}
        for n in range(3)
    ]
    profiles = {"easy": {"mastery": {"guessRisk": 1}}}
    tutor = gk.Tutor(course("a", problems=problems, profiles=profiles), clock=clock)
    tutor.set_profile("bo", "easy")
    for learner in ("ada", "bo"):
        practise(tutor, "a", "1", learner=learner, guess=0.5, duration=60)
    assert ahead(tutor, "a").minutes > 1.5 * ahead(tutor, "a", learner="bo").minutes


@pytest.mark.slow
def test_an_exam_must_be_passed_within_its_limits(clock):
    chances = {}
    for name, terms in {
        "any": {},
        "one": {"maxSittings": 1},
        "slow": {"retakeAfterHours": 99},
    }.items():
        tutor = gk.Tutor(with_exam(**terms), clock=clock)
        practise(tutor, "a", "111")
        first = ahead(tutor, "s", minutes=60).chance
        while (task := tutor.next("ada")).kind == "exam":
            answer(tutor, task, False)
        chances[name] = first, ahead(tutor, "s", minutes=60).chance
    assert 0.3 < chances["one"][0] < 0.7 < chances["any"][0]
    assert chances["one"][1] == chances["slow"][1] == 0 < chances["any"][1]
    tutor.record_exam("ada", "s", passed=True)
    assert ahead(tutor, "s").chance == 1


@pytest.mark.parametrize("test", ["exam", "diagnostic"])
def test_it_gives_away_no_mark_of_a_test_under_way(test):
    seen = []
    for right in (True, False):
        tutor = gk.Tutor(CIRCUITS, clock=(clock := Clock()))
        if test == "diagnostic":
            tutor.start_diagnostic("ada")
        until(tutor, test)
        clock.wait(hours=2)
        for _ in range(2):
            answer(tutor, tutor.next("ada"), right, duration=40)
        assert tutor.next("ada").kind == test
        seen.append((ahead(tutor, "power", minutes=20), tutor.path("ada", "power")))
    assert seen[0] == seen[1]


def test_earlier_assignments_come_first_and_none_begins_before_it_opens(tutor):
    own, earlier = gk.Assignment("h", due=day(2)), gk.Assignment(list("abc"), due=day(1))
    later, shut = gk.Assignment(list("abc"), due=day(9)), gk.Assignment("h", opens=day(3))
    alone = ahead(tutor, "h", assignments=[own]).chance
    assert ahead(tutor, "h", assignments=[own, later]).chance == alone > 0.7
    assert ahead(tutor, "h", assignments=[own, earlier]).chance < 0.3
    assert ahead(tutor, "h", assignments=[shut]).chance == 0


def test_earlier_work_counts_only_as_far_as_it_stands_in_the_way(tutor):
    wide = [gk.Assignment(list(NAMES), due=day(1))]
    assert ahead(tutor, "a", minutes=600, assignments=wide).minutes < 11

    for learner in ("ada", "bo"):
        practise(tutor, "a", "0" * 12, learner=learner)
    work = [gk.Assignment("a", due=day(1)), gk.Assignment("h", due=day(2))]
    assert tutor.next("ada", assignments=work).concepts == ("h",)  # the stuck concept gives way
    alone = ahead(tutor, "h", learner="bo").chance
    assert ahead(tutor, "h", assignments=work).chance == pytest.approx(alone, abs=0.1)


@pytest.mark.parametrize("minutes", [0, -1, 1441, float("nan"), "30", True])
def test_bad_minutes_are_refused(tutor, minutes):
    with pytest.raises(gk.InputError, match="minutes_per_day"):
        ahead(tutor, minutes=minutes)


def test_a_date_needs_an_offset(tutor):
    with pytest.raises(gk.InputError, match="by"):
        tutor.forecast("ada", "a", by="2026-03-06", minutes_per_day=10)


@pytest.mark.slow
def test_the_chance_comes_true_and_beats_a_placebo():
    found = list(bench_forecast.cases(CIRCUITS, bench_forecast.bkt_learners, 160, seed=5))
    known = [case for case in found if case.has_record]
    assert bench_forecast.brier(known, "forecast") < bench_forecast.brier(known, "placebo")
    assert sum(case.forecast.chance - case.finished for case in found) / len(
        found
    ) == pytest.approx(0, abs=0.1)
