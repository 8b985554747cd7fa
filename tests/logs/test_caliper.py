"""IMS Caliper's grade and item events."""

import json

from graspkit.analysis import read_log
from tests.logs.helpers import dropped, refusal, rows

CONTEXT = "http://purl.imsglobal.org/ctx/caliper/v1p1"
ADA = {"id": "urn:ada", "type": "Person"}


def event(minute, type, action, target, generated):
    time = f"2026-03-02T09:{minute:02}:00.000Z"
    fields = {"type": type, "action": action, "object": target, "generated": generated}
    return {
        "@context": CONTEXT,
        "id": f"urn:uuid:{minute}",
        "actor": ADA,
        "eventTime": time,
    } | fields


def item(name):
    return {"id": name, "isPartOf": {"id": "quiz"}, "learningObjectives": [{"id": "add"}]}


def graded(minute, attempt, given, out_of=2):
    return event(minute, "GradeEvent", "Graded", attempt, {"scoreGiven": given, "maxScore": out_of})


def attempt(id, assignable, count=1):
    return {"id": id, "assignee": "urn:ada", "assignable": assignable, "count": count}


def test_grades_are_tries_and_the_quizs_total_is_none(saved):
    events = [
        graded(1, attempt("a1", item("q1")), 0),
        graded(2, attempt("a2", item("q1"), 2) | {"duration": "PT1M30S"}, 2),
        event(3, "AssessmentItemEvent", "Completed", item("q2"), {"attempt": {"id": "a3"}}),
        event(4, "AssessmentItemEvent", "Skipped", item("q3"), None),
        graded(50, "a3", 0),
        graded(51, "a3", 2),
        graded(52, attempt("a4", "quiz"), 6, 6),
    ]
    envelope = {"sensor": "s", "dataVersion": CONTEXT, "data": events}
    for source in (events, saved(json.dumps(envelope), "sent.json")):
        log = read_log(source)
        assert (log.format, log.learners, log.concepts) == ("caliper", ("urn:ada",), ("add",))
        assert rows(log, "problem", "correct", "assistance", "duration") == [
            ("q1", True, "retry", 90),
            ("q2", True, "unknown", None),
        ]
        assert log.frame["at"].dt.minute().to_list() == [1, 3]
        assert dropped(log)["the total of questions that are read one by one"] == 1


def test_a_partial_grade_needs_a_pass_score():
    events = [graded(1, attempt("a1", "essay"), 7, 10)]
    assert "--pass-score" in refusal(events)
    assert rows(read_log(events, pass_score=0.7), "correct", "score") == [(True, 0.7)]


def test_full_marks_may_be_stated_on_the_item_alone():
    question = item("q1") | {"maxScore": 5}
    events = [graded(1, attempt("a1", question), 1, None), graded(2, attempt("a2", "q1"), 5, None)]
    assert rows(read_log(events[:1], pass_score=0.8), "correct", "score") == [(False, 0.2)]
    assert "--full-marks" in refusal(events[1:], pass_score=0.8)
    assert rows(read_log(events[1:], full_marks=5), "correct") == [(True,)]


def test_what_one_event_describes_holds_for_the_others():
    described_apart = {"@context": CONTEXT, "type": "Attempt", **attempt("a2", "q2")}
    events = [
        graded(1, attempt("a1", item("q1")), 2),
        event(2, "AssessmentItemEvent", "Completed", "q1", {"attempt": "a1"}),
        event(3, "AssessmentItemEvent", "Started", item("q2"), None),
        graded(4, "a2", 0),
        graded(5, attempt("a3", "quiz"), 2, 4),
        described_apart,
    ]
    log = read_log(events)
    assert (log.learners, log.concepts) == (("urn:ada",), ("add",))
    assert rows(log, "problem", "correct") == [("q1", True), ("q2", False)]


def test_a_total_that_nothing_links_to_its_items_is_refused():
    part, whole = attempt("a1", "https://a.example/7/items/1"), attempt("a2", "https://a.example/7")
    assert "isPartOf" in refusal([graded(1, part, 2), graded(2, whole, 2)])
    assert len(read_log([graded(1, part | {"isPartOf": "a2"}, 2), graded(2, whole, 2)])) == 1


def test_grades_of_attempts_without_an_id_are_all_read():
    events = [graded(1, attempt(None, item("q1")), 2), graded(2, attempt(None, item("q2")), 0)]
    assert rows(read_log(events), "problem", "correct") == [("q1", True), ("q2", False)]


def test_an_item_that_is_worth_no_points_is_not_a_miss():
    events = [graded(1, attempt("a1", item("q1")), 2), graded(2, attempt("a2", item("poll")), 0, 0)]
    assert rows(read_log(events), "problem", "correct") == [("q1", True)]


def test_a_single_objective_need_not_be_in_a_list():
    alone = item("q1") | {"learningObjectives": {"id": "add"}}
    assert read_log([graded(1, attempt("a1", alone), 2)]).concepts == ("add",)
