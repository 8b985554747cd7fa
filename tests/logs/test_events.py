"""graspkit's own events, from wherever they are kept."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.analysis import read_log, to_xapi
from graspkit.course.loading import parse_course
from graspkit.events.assistance import ANSWER_LEVELS, HELP_LEVELS, Assistance
from graspkit.events.opportunities import effective
from graspkit.events.types import Answer, DiagnosticResult, Help, StepSkip, TaskKind, Void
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


@pytest.mark.slow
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
    own = [event.to_dict() for event in tutor.events("bo")]
    old_snapshot = {"format": "graspkit-snapshot", "version": 1, "learner": "bo", "events": own}
    assert rows(read_log(saved(json.dumps(old_snapshot))), *FIELDS) == EXPECTED[2:]


def test_overlapping_exports_count_once(saved):
    export = export_of(practised())
    assert rows(read_log(saved(export * 2)), *FIELDS) == EXPECTED
    assert "line 11 has the same id as an earlier event" in refusal(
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


def event(id, minute=0, type=Answer, arrived_at=START, **fields):
    at = START + timedelta(minutes=minute)
    return type(id=id, learner="ada", course="sums", at=at, arrived_at=arrived_at, **fields)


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


# Minutes that are just within the two hours of a retry, and just beyond them.
MINUTES = st.sampled_from([0, 1, 2, 120, 121, 241, 242])
# Two ids of one attempt, another attempt, and two ids of format version 2 with the same number.
TASKS = st.sampled_from(["0-a.learn.x", "0-a.review.y", "1-a.learn.x", "7.first.x", "7.second.x"])
ANSWERS = st.fixed_dictionaries(
    {
        "minute": MINUTES,
        "concepts": st.sampled_from([("add",), ("add", "sub"), ("sub", "add")]),
        "correct": st.booleans(),
        "assistance": st.just(Assistance.NONE) | st.sampled_from(ANSWER_LEVELS),
        "variant": st.sampled_from([None, "a=1", "a=2"]),
        "difficulty": st.sampled_from([None, 1.5, 4]),
        "guess": st.sampled_from([None, 0.25]),
    }
)
BY_CONCEPT = st.builds(dict, ANSWERS, opportunity=st.sampled_from([None, "key", "0-a"]))
BY_TASK = st.builds(lambda answer, id: answer | {"task": id, "opportunity": id}, ANSWERS, TASKS)
HELP = st.builds(
    dict,
    type=st.just(Help),
    minute=MINUTES,
    task=TASKS,
    kind=st.just(TaskKind.LEARN),
    assistance=st.sampled_from(HELP_LEVELS),
    at_given=st.booleans(),
)


@pytest.mark.slow
@settings(max_examples=150)
@given(BY_TASK, st.lists(BY_CONCEPT | BY_TASK | HELP, max_size=14), st.sets(st.integers(1, 14)))
def test_the_log_holds_what_the_tutor_counts(first, others, voided):
    events = [
        event(str(number), arrived_at=START + timedelta(seconds=number), **fields)
        for number, fields in enumerate([first, *others])
    ]
    events += [event(f"v{n}", type=Void, target=str(n)) for n in sorted(voided)[:2]]
    names = ("at", "correct", "assistance", "variant", "difficulty", "guess")
    counted = [(sorted(e.concepts), *(getattr(e, n) for n in names)) for e in effective(events)]
    by_time = sorted(events, key=lambda each: each.at)  # as `Tutor.events` lists them
    for source in (events, by_time, to_xapi(by_time, home_page="https://example.org")):
        log = read_log(source)
        assert rows(log, "concepts", *names) == counted
        assert column(log, "learner") == ["ada"] * len(counted)


def helped(**options):
    """A vendor's three questions. The second's help is synced late, and the third is put aside."""
    now = START
    tutor = gk.Tutor(COURSE, clock=lambda: now, **options)

    def answer(task, minutes, correct, **question):
        nonlocal now
        now += timedelta(minutes=minutes)
        tutor.record("ada", task=task, correct=correct, assistance="none", **question)

    task = tutor.next("ada").id
    tutor.record_help("ada", task=task, assistance="hint")
    answer(task, 1, True, problem="q1", variant="a=3", difficulty=4, guess=0.25)
    task = tutor.next("ada").id
    answer(task, 10, True, problem="q2")
    late = {"type": "help", "assistance": "example", "at": now - timedelta(minutes=1)}
    now += timedelta(minutes=1)
    tutor.record_many([{"learner": "ada", "task": task, **late}])
    task = tutor.next("ada").id
    answer(task, 1, False, problem="q3")
    answer(task, 180, True, problem="q3")
    return tutor


@pytest.mark.slow
def test_help_and_a_vendors_questions_come_through_every_source(saved, tmp_path):
    url = f"sqlite:///{tmp_path}/tutor.db"
    helped(store=url).close()
    tutor = helped()
    dicts = [event.to_dict() for event in tutor.events("ada")]
    write_csv(read_log(tutor).table(), tmp_path / "events.csv")
    statements = to_xapi(tutor.events("ada"), home_page="https://example.org")
    # A record store adds the time of arrival, and need not keep the order.
    stored = [
        each | {"stored": (START + timedelta(days=1, seconds=number)).isoformat()}
        for number, each in enumerate(statements)
    ]
    for source in (
        tutor,
        url,
        saved(tutor.export_events("ada"), "export.jsonl"),
        saved(tutor.snapshot("ada"), "snapshot.json"),
        dicts,
        pd.DataFrame(dicts),
        tmp_path / "events.csv",
        statements,
        stored[::-1],
        stored[3:] + stored[:3],
    ):
        log = read_log(source)
        assert rows(log, "problem", "correct", "assistance", "variant", "difficulty", "guess") == [
            ("q1", True, "hint", "a=3", 4, 0.25),
            ("q2", True, "example", None, None, None),
            ("q3", False, "none", None, None, None),
            ("q3", True, "none", None, None, None),
        ]
        assert dropped(log) == {"help, which counts through its answer": 2}
    assert sum(tutor.state("ada", name).total_attempts for name in ("add", "sub")) == 4


def test_late_help_counts_though_its_workers_clock_was_slow():
    step = {"concepts": ("add",), "task": "0-a.x", "kind": TaskKind.LEARN}
    answer = event("1", 5, **step, opportunity="0-a.x", correct=True, assistance=Assistance.NONE)
    earlier = START - timedelta(seconds=1)
    help = event("2", 4, Help, earlier, **step, assistance=Assistance.HINT, at_given=True)
    assert column(read_log([answer, help]), "assistance") == ["hint"]


def test_late_help_changes_no_statement_that_was_sent():
    events = helped().events("ada")
    together = to_xapi(events, home_page="https://example.org")
    assert together == [to_xapi([each], home_page="https://example.org")[0] for each in events]
    assert [each["verb"]["display"]["en"] for each in together[:2]] == ["asked", "answered"]
    assert "result" not in together[0]


@pytest.mark.parametrize(("name", "value"), [("difficulty", 6), ("guess", 1)])
def test_a_difficulty_or_guess_that_no_tutor_stores_is_refused(name, value):
    events = [event("1", concepts=("add",), correct=True, assistance="none", **{name: value})]
    for source in (events, to_xapi(events, home_page="https://example.org")):
        assert f"has a {name}" in refusal(source)


def test_a_field_that_is_not_used_hides_no_key_of_meta():
    tutor = gk.Tutor(COURSE)
    tutor.record("ada", concept="add", correct=True, assistance="none", meta={"variant": "B"})
    assert read_log(tutor).column("variant").to_list() == ["B"]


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
        assert log.rulings.drop("learner", "p_learned", "at", "profile").rows() == [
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
