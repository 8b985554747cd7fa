"""xAPI statements, in and out."""

import json
from datetime import timedelta
from uuid import UUID

import pytest

from graspkit.analysis import read_log, to_xapi
from graspkit.errors import InputError
from tests.logs.helpers import column, dropped, refusal, rows
from tests.logs.test_events import practised
from tests.support import START

SITE = "https://example.org"
QUESTION = {"type": "http://adlnet.gov/expapi/activities/cmi.interaction"}
OUTCOME = ("correct", "assistance")


def said(minute, verb, path, success=None, **more):
    return {
        "actor": {"mbox": "mailto:ada@example.org"},
        "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}"},
        "object": {"id": f"{SITE}/{path}", "definition": QUESTION},
        "timestamp": (START + timedelta(minutes=minute)).isoformat(),
        "result": {} if success is None else {"success": success},
    } | more


def part_of(path):
    return {"contextActivities": {"parent": [{"id": f"{SITE}/{path}", "definition": QUESTION}]}}


def test_help_counts_for_the_next_answer_to_its_problem():
    log = read_log(
        [
            said(5, "evaluated", "p", True),
            said(0, "asked", "p/hint/1"),
            said(1, "asked", "p/hint/2"),
            said(2, "evaluated", "q", True),
            said(6, "evaluated", "p", True),
            said(7, "evaluated", "r", False),
            said(8, "asked", "r/answer"),
            said(9, "evaluated", "r", True),
            said(10, "asked", "q/answer"),
        ]
    )
    assert rows(log, *OUTCOME, "hints") == [
        (True, "none", 0),
        (True, "hint", 2),
        (True, "none", 0),
        (True, "answer", 0),
    ]
    assert dropped(log) == {"help that no answer followed": 1}


def test_one_account_name_at_two_home_pages_is_two_learners():
    accounts = [("https://a.example", "7"), ("https://b.example", "7"), ("https://b.example", "8")]
    actors = [{"account": {"homePage": home, "name": name}} for home, name in accounts]
    log = read_log([said(0, "answered", "p", False, actor=actor) for actor in actors])
    assert log.learners == ("8", "https://a.example#7", "https://b.example#7")


def test_an_attempt_id_need_not_be_a_number():
    context = {"extensions": {"http://id.tincanapi.com/extension/attempt-id": "6f1c-22"}}
    log = read_log([said(0, "answered", "p", True, context=context)])
    assert rows(log, *OUTCOME) == [(True, "unknown")]


def test_tries_are_summed_until_a_pause():
    tries = [(0, False), (1, False), (2, True), (3, False), (600, True)]
    log = read_log([said(minute, "answered", "p", right) for minute, right in tries])
    assert rows(log, *OUTCOME) == [(True, "retry"), (False, "unknown"), (True, "unknown")]


def test_a_submission_counts_once_for_each_of_its_questions():
    log = read_log(
        [
            said(0, "asked", "p/hint/1"),
            said(1, "attempted", "p"),
            said(1, "attempted", "p", False),
            said(1, "evaluated", "p", False),
            said(1, "evaluated", "p_1", True, context=part_of("p")),
            said(1, "evaluated", "p_2", False, context=part_of("p")),
        ]
    )
    assert rows(log, "step", *OUTCOME) == [
        (f"{SITE}/p_1", True, "hint"),
        (f"{SITE}/p_2", False, "hint"),
    ]
    assert log.concepts == (f"{SITE}/p",)


def test_concepts_come_from_a_map_or_from_objectives():
    objective = {
        "id": "urn:add",
        "definition": {"type": "http://adlnet.gov/expapi/activities/objective"},
    }
    statements = [
        said(0, "answered", "p", True, context={"contextActivities": {"other": objective}})
    ]
    assert read_log(statements).concepts == ("urn:add",)
    assert read_log(statements, concept_map={f"{SITE}/p": "sub"}).concepts == ("sub",)


def test_scores_without_success():
    statements = [said(0, "answered", "p", result={"score": {"raw": 3, "min": 1, "max": 5}})]
    assert "'0.5'" in refusal(statements) and "--pass-score" in refusal(statements)
    assert column(read_log(statements, pass_score=0.5), "correct") == [True]


def test_every_container(saved, tmp_path):
    statements = [said(0, "answered", "p", True, id="a"), said(1, "answered", "q", False, id="b")]
    files = [
        saved(json.dumps(statements, indent=2), "array.json"),
        saved(json.dumps({"statements": statements, "more": ""}), "page.json"),
        saved("\n".join(map(json.dumps, statements)), "lines.jsonl"),
    ]
    for source in (*files, tmp_path):
        assert column(read_log(source), "correct") == [True, False]
    assert dropped(read_log(tmp_path)) == {"repeats an earlier row": 4}


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"verb": {}}, "item 1 is not an xAPI statement: it has no 'id'"),
        ({"result": "fine"}, "wrong type"),
        ({"timestamp": "noon"}, "item 1: 'noon'"),
    ],
)
def test_a_faulty_statement_is_named(change, says):
    assert says in refusal(
        [said(0, "answered", "p", True), said(1, "answered", "p", True) | change]
    )


def test_exported_statements_carry_their_assistance():
    events = practised().events("ada")
    statements = to_xapi(events, home_page=SITE)
    *answers, void = json.loads(json.dumps(statements))
    levels = [each["context"]["extensions"]["urn:graspkit:xapi:assistance"] for each in answers]
    assert levels == ["none"] * 4 + ["hint"]
    assert [each["result"]["success"] for each in answers] == [False, False, True, True, True]
    assert answers[0]["actor"]["account"] == {"homePage": SITE, "name": "ada"}
    assert void["object"] == {"objectType": "StatementRef", "id": answers[3]["id"]}
    assert len({UUID(each["id"]) for each in statements}) == 6
    assert to_xapi(events, home_page=SITE) == statements


def test_export_checks_its_arguments():
    with pytest.raises(InputError, match="home_page"):
        to_xapi([], home_page="my site")
    with pytest.raises(InputError, match="takes events"):
        to_xapi(practised(), home_page=SITE)


def test_a_question_in_a_forum_is_no_help():
    log = read_log([said(0, "asked", "forum/7"), said(1, "answered", "p", True)])
    assert rows(log, *OUTCOME) == [(True, "unknown")]
    assert dropped(log) == {"a question that is about no problem": 1}
    log = read_log([said(0, "asked", "p"), said(1, "answered", "p", True)])
    assert rows(log, *OUTCOME) == [(True, "hint")]


@pytest.mark.parametrize("stored", [("01.9", "01.2"), ("01", "01")])
def test_tries_in_one_second_follow_the_order_of_storing(stored):
    right, wrong, first = (f"2026-03-02T09:00:{second}Z" for second in (*stored, "00"))
    newest_first = [
        said(0, "answered", "p", True, stored=right),
        said(0, "answered", "p", False, stored=wrong),
        said(-1, "answered", "q", True, stored=first),
    ]
    assert rows(read_log(newest_first), *OUTCOME) == [(True, "unknown"), (True, "retry")]


@pytest.mark.parametrize(
    "verbs", ["answered evaluated answered evaluated", "completed failed completed passed"]
)
def test_a_submission_under_two_verbs_counts_once(verbs):
    statements = [said(n / 60, verb, "pq"[n // 2], n > 1) for n, verb in enumerate(verbs.split())]
    log = read_log(statements)
    assert rows(log, *OUTCOME) == [(False, "unknown"), (True, "unknown")]
    assert dropped(log) == {"the same submission under another verb": 2}


def test_the_total_of_an_untyped_parent_is_dropped():
    context = {"contextActivities": {"parent": [{"id": f"{SITE}/set"}]}}
    parts = [said(n, "answered", f"set?subContentId={n}", n > 0, context=context) for n in (0, 1)]
    total = said(2, "answered", "set", result={"score": {"raw": 1, "max": 2}})
    assert column(read_log([*parts, total]), "correct") == [False, True]


def test_one_page_of_several_is_not_the_log(saved, tmp_path):
    page = {"statements": [said(0, "answered", "p", True)], "more": "/statements?more=2"}
    assert "'more'" in refusal(saved(json.dumps(page), "1.json"))
    saved(json.dumps({"statements": [said(1, "answered", "q", True)], "more": ""}), "2.json")
    assert len(read_log(tmp_path)) == 2


@pytest.mark.parametrize(
    ("result", "pass_score", "correct"),
    [
        ({"success": True, "score": {"raw": 10}}, 80, True),
        ({"success": False, "score": {"scaled": 1}}, None, False),
        ({"score": {"raw": 85, "max": 100, "scaled": 0.85}}, 80, True),
        ({"score": {"raw": 75, "max": 100}}, 0.8, False),
        ({"score": {"scaled": -1}}, None, False),
    ],
)
def test_success_comes_before_any_score(result, pass_score, correct):
    beside = said(1, "answered", "q", result={"score": {"raw": 0, "max": 100}})
    log = read_log([said(0, "answered", "p", result=result), beside], pass_score=pass_score)
    assert column(log, "correct") == [correct, False]


def test_a_pass_score_in_points_cannot_mark_a_share():
    statements = [said(0, "answered", "p", result={"score": {"scaled": 0.9}})]
    assert "--pass-score 0.8" in refusal(statements, pass_score=80)


@pytest.mark.parametrize(("number", "level"), [(48213, "unknown"), (2, "retry")])
def test_a_large_attempt_id_is_no_count(number, level):
    context = {"extensions": {"http://id.tincanapi.com/extension/attempt-id": number}}
    log = read_log([said(0, "answered", "p", True, context=context)])
    assert column(log, "assistance") == [level]


@pytest.mark.slow
def test_a_fault_late_in_a_file_is_named_by_its_line(saved):
    lines = [json.dumps(said(0, "answered", "p", True, timestamp=None, id=n)) for n in range(6000)]
    assert len(read_log(saved("\n".join([*lines, "", lines[0].replace("0}", "-1}")])))) == 6001
    faulty = json.dumps(said(0, "answered", "p", True, actor={"account": {}}))
    assert "line 6001 is not an xAPI statement" in refusal(saved("\n".join([*lines, faulty])))


def test_what_php_and_javascript_leave_in_statements(saved):
    result = {"success": True, "response": "half \ud83d", "score": []}
    context = {"extensions": [], "contextActivities": []}
    statements = [said(0, "answered", "p", result=result, context=context)]
    for source in (statements, saved(json.dumps(statements))):
        assert column(read_log(source), "correct") == [True]
