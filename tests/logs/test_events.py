"""graspkit's own events, from wherever they are kept."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import read_log, to_xapi
from graspkit.course.loading import parse_course
from graspkit.events.assistance import ANSWER_LEVELS, Assistance
from graspkit.events.opportunities import effective
from graspkit.events.types import Answer, DiagnosticResult, StepSkip, TaskKind, Void
from graspkit.tables.writing import write_csv
from tests.logs.helpers import column, dropped, refusal, rows
from tests.support import START

COURSE = parse_course("course: {id: sums}\nconcepts: [{id: add}, {id: sub}]")
FIELDS = ("learner", "concepts", "correct", "assistance")
EXPECTED = [
    ("ada", ["add"], True, "retry"),
    ("ada", ["add", "sub"], True, "hint"),
    ("bo", ["sub"], False, "none"),
]


def practised(**options):
    tutor = gk.Tutor(COURSE, clock=lambda: START, **options)
    tutor.record("bo", concept="sub", correct=False, assistance="none")
    for correct in (False, False, True):
        tutor.record("ada", concept="add", correct=correct, assistance="none", opportunity="q1")
    tutor.record("ada", concept="sub", correct=True, assistance="none", event_id="mistake")
    tutor.record("ada", concept=["sub", "add"], correct=True, assistance="hint", opportunity="q1")
    tutor.void("ada", "mistake")
    return tutor


def export_of(tutor):
    return tutor.export_events("bo") + tutor.export_events("ada")


def test_every_source_of_events_gives_the_same_log(saved, tmp_path):
    tutor = practised()
    events = list(tutor.store.scan())
    practised(store=f"sqlite:///{tmp_path}/tutor.db").close()
    write_csv(read_log(tutor).table(), tmp_path / "events.csv")
    for source in (
        tutor,
        tutor.store,
        events,
        [event.to_dict() for event in events],
        pd.DataFrame(event.to_dict() for event in events),
        saved(export_of(tutor), "export.jsonl"),
        saved("\n".join(event.to_json() for event in events), "bare.jsonl"),
        saved(json.dumps([event.to_dict() for event in events], indent=1), "array.json"),
        tmp_path / "events.csv",
        tmp_path / "tutor.db",
        f"sqlite:///{tmp_path}/tutor.db",
    ):
        log = read_log(source)
        assert (log.format, rows(log, *FIELDS)) == ("graspkit", EXPECTED)
        assert dropped(log) == {"voided": 1, "an event that is no answer": 1}
        assert len(log.opportunity_of_row()) == log.table().height == 7
    assert rows(read_log(saved(tutor.snapshot("bo"))), *FIELDS) == EXPECTED[2:]


def test_overlapping_exports_count_once(saved):
    export = export_of(practised())
    assert rows(read_log(saved(export * 2)), *FIELDS) == EXPECTED
    assert "line 11 has an earlier event's id" in refusal(
        saved(export + export.replace("false", "true"))
    )


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"version": 1, "learner"', '"version": 2, "learner"', "upgrade"),
        ('"version": 3', '"version": 4', "Upgrade"),
        ('"events": 6', '"events": 7', "cut short"),
        ("+00:00", "", "column 'at' has no offset"),
        ('"hint"', '"lots"', "'lots'"),
        ('"hint"', '"system"', "'system'"),
        ('"correct": false, ', "", "line 2: '' in the column 'correct'"),
        ('"target"', '"aim"', "no target"),
    ],
)
def test_a_damaged_export_is_refused(saved, old, new, says):
    assert says in refusal(saved(export_of(practised()).replace(old, new)))


def test_reading_creates_no_database_and_no_table(tmp_path):
    assert "no graspkit store" in refusal(f"sqlite:///{tmp_path}/typo.db")
    assert not list(tmp_path.iterdir())
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE shop (x)")
    before = (tmp_path / "other.db").read_bytes()
    assert "no graspkit store" in refusal(tmp_path / "other.db")
    assert (tmp_path / "other.db").read_bytes() == before


def test_an_empty_store_says_so():
    assert "no answers" in refusal(gk.Tutor(COURSE))


def test_a_course_picks_its_events_and_renames_them():
    store = practised().store
    other = parse_course("course: {id: words}\nconcepts: [{id: add}]")
    gk.Tutor(other, store=store).record("cy", concept="add", correct=True, assistance="none")
    assert read_log(store).concepts == ("sums:add", "sums:sub", "words:add")
    renamed = parse_course("course: {id: sums}\nconcepts: [{id: plus, renamedFrom: [add]}]")
    for log in (read_log(store, course=renamed), read_log(gk.Tutor(renamed, store=store))):
        assert rows(log, "learner", "concepts") == [("ada", ["plus"])] * 2


def event(id, minute=0, type=Answer, **fields):
    at = START + timedelta(minutes=minute)
    return type(id=id, learner="ada", course="sums", at=at, arrived_at=START, **fields)


def test_skips_are_no_evidence_and_checks_keep_their_kind():
    step = {"concepts": ("add",), "problem": "p"}
    events = [
        event("1", **step, step=0, kind=TaskKind.CHECK, correct=True, assistance=Assistance.NONE),
        event("2", type=StepSkip, **step, step=1, assistance=Assistance.SYSTEM),
    ]
    for source in (events, to_xapi(events, home_page="https://example.org")):
        log = read_log(source)
        assert rows(log, "problem", "step", "kind") == [("p", "0", "check")]
        assert dropped(log) == {"a skipped step": 1}


TRIES = st.tuples(
    st.integers(0, 3),
    st.sampled_from([None, "key", "task"]),
    st.sampled_from([("add",), ("add", "sub"), ("sub", "add")]),
    st.booleans(),
    st.sampled_from(ANSWER_LEVELS),
)


@given(st.lists(TRIES, min_size=1, max_size=8), st.sets(st.integers(1, 8)))
def test_the_log_holds_what_the_tutor_counts(tries, voided):
    events = [
        event(
            str(number),
            minute,
            concepts=("sub",) if key == "task" else concepts,
            task=key if key == "task" else None,
            opportunity=key,
            correct=correct,
            assistance=level,
        )
        for number, (minute, key, concepts, correct, level) in enumerate(tries)
    ]
    events += [event(f"v{n}", type=Void, target=str(n)) for n in voided]
    counted = [(e.at, sorted(e.concepts), e.correct, e.assistance) for e in effective(events)]
    for source in (events, to_xapi(events, home_page="https://example.org")):
        log = read_log(source)
        assert rows(log, "at", "concepts", "correct", "assistance") == counted
        assert column(log, "learner") == ["ada"] * len(counted)


def test_score_duration_and_meta_come_through_every_source(saved, tmp_path):
    tutor = gk.Tutor(COURSE, clock=lambda: START)
    meta = {"device": "tablét", "class": {"year": 7}}
    for score, duration in ((0.25, 1e-7), (1, 12.5)):
        given = {"score": score, "duration": duration, "meta": meta, "opportunity": "q"}
        tutor.record("ada", concept="add", assistance="none", **given)
    tutor.record("ada", task=tutor.next("ada").id, correct=False, assistance="none")
    write_csv(read_log(tutor).table(), tmp_path / "events.csv")
    statements = to_xapi(tutor.events("ada"), home_page="https://example.org")
    assert statements[1]["result"] == {
        "success": True,
        "score": {"scaled": 1},
        "duration": "PT12.5S",
    }
    dicts = [event.to_dict() for event in tutor.events("ada")]
    export = saved(tutor.export_events("ada"))
    for source in (tutor, export, dicts, tmp_path / "events.csv", statements):
        log = read_log(source)
        assert rows(log, "score", "duration") == [(1, 12.5000001), (None, None)]
        assert json.loads(log.frame["meta"][0]) == meta
        assert log.column("device").to_list() == ["tablét", None]
        assert log.column("selector").to_list() == [None, "guided"]


def test_a_teachers_acts_and_skipped_tasks_are_no_answers(saved):
    tutor = gk.Tutor(COURSE, clock=lambda: START)
    tutor.skip("ada", task=tutor.next("ada").id)
    tutor.set_mastery("ada", "sub", by="teacher")
    for correct in (False, True):
        tutor.record("ada", concept="add", correct=correct, assistance="none", opportunity="q")
    tutor.reset("ada", ["add", "sub"], by="teacher")
    tutor.reset("ada", "add", by="teacher", event_id="mistake")
    tutor.void("ada", "mistake")
    for source in (tutor, saved(tutor.export_events("ada"))):
        log = read_log(source)
        assert rows(log) == [("ada", ["add"], True)]
        assert log.rulings.drop("learner", "p_learned", "at").rows() == [
            ("sub", 0, "set_mastery"),
            ("add", 1, "reset"),
            ("sub", 1, "reset"),
        ]
        assert log.subset("bo").rulings.is_empty()
    assert len(read_log(to_xapi(tutor.events("ada"), home_page="https://example.org"))) == 1


def test_a_placement_is_a_ruling_with_its_estimates():
    placed = event("1", 1, DiagnosticResult, concepts=("sub", "add"), p_learned=(0.9, 0.2))
    answer = event("2", concepts=("add",), correct=True, assistance=Assistance.NONE)
    rulings = read_log([placed, answer]).rulings
    assert rulings["concept", "after", "p_learned"].rows() == [("sub", 1, 0.9), ("add", 1, 0.2)]


@pytest.mark.parametrize(
    "start", ["sqlite+aiosqlite", "sqlite+mystery", "postgresql+asyncpg", "postgresql+mystery"]
)
def test_a_driver_that_cannot_be_used_is_named(tmp_path, start):
    with pytest.raises(gk.GraspkitError, match=start.partition("+")[2]):
        read_log(f"{start}:///{tmp_path}/tutor.db")
