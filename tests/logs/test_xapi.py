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
