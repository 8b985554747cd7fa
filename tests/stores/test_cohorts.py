"""`due` and `stuck` give what `class_view` would, whoever wrote and under whichever course."""

from datetime import timedelta
from itertools import pairwise
from random import Random

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graspkit as gk
from graspkit.assessment.diagnostic import Diagnostic
from graspkit.practice.timeline import Timeline
from graspkit.stores import MemoryStore, SqlStore
from graspkit.stores.sql import loader, queries
from tests.stores.builders import (
    RIGHT,
    WRONG,
    contents,
    execute,
    fill,
    flagged,
    in_processes,
    read_only,
    rows_in_view,
    worker,
)
from tests.stores.postgres import engine_for
from tests.support import EXAMPLES, START

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
LATER = START + timedelta(days=400)
# The query that the manual of 0.2.0 gave.
LATEST = """
    SELECT s.learner, s.concept, s.mastery_state, s.total_attempts FROM graspkit_concept_states s
    JOIN graspkit_enrolments e ON e.learner = s.learner AND e.course = s.course
    AND s.fingerprint = substr(e.fingerprints, 1, 32) ORDER BY 1, 2
"""


def course(threshold=0.85, name="c"):
    return gk.parse_course(course_text(threshold, name))


def course_text(threshold, name):
    return f"""
        course: {{id: {name}}}
        policy: {{mastery: {{threshold: {threshold}}}, remediation: {{wheelSpinningAfter: 4}}}}
        concepts: [{{id: a}}, {{id: b, encompassing: [{{concept: a, weight: 0.5}}]}}, {{id: Z}}]
        goals: [{{id: unit, concepts: [b, Z]}}]
    """


def pairs(rows):
    return [(row.learner, row.concept) for row in rows]


def teach(tutor, count=3):
    """Learners who have just mastered `a` at the default threshold, and not at 0.99."""
    names = [f"l{number:04}" for number in range(count)]
    tutor.record_many({"learner": name, **RIGHT} for name in names for _ in range(3))
    return [(name, "a") for name in names]


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request):
    if request.param == "memory":
        return MemoryStore()
    return SqlStore(request.getfixturevalue(f"{request.param}_url"))


@pytest.fixture
def academy(tmp_path):
    """The courses `c` and `other` as one."""
    for name in ("c", "other"):
        (tmp_path / f"{name}.yaml").write_text(course_text(0.85, name))
    (tmp_path / "academy.yaml").write_text(
        "academy: {id: all}\ncourses: [{id: c, file: c.yaml}, {id: other, file: other.yaml}]"
    )
    return gk.load_course(tmp_path / "academy.yaml")


@pytest.fixture
def replays(monkeypatch):
    """The learners whose logs are replayed from now on."""
    seen, replay = [], Timeline.replay
    monkeypatch.setattr(Timeline, "replay", lambda *given: seen.append(given[1]) or replay(*given))
    return seen


def test_who_is_due_and_who_is_stuck(store):
    tutor = gk.Tutor(course(), store=store, clock=lambda: START)
    for learner, concept in (("bob", "a"), ("bob", "Z"), ("ada", "a")):
        fill(tutor, 3, learner, {**RIGHT, "concept": concept})
    fill(tutor, 4, "cy", {**WRONG, "concept": "b"})
    due = tutor.state("ada", "a").review_due_at
    assert pairs(tutor.due()) == pairs(tutor.due(before=due - timedelta(seconds=1))) == []
    assert pairs(tutor.due(before=due)) == [("ada", "a"), ("bob", "Z"), ("bob", "a")]
    assert pairs(tutor.due(["stranger", "ada"], before=due)) == [("ada", "a")]
    assert pairs(tutor.due(goal="unit", before=due)) == [("bob", "Z")]
    assert pairs(tutor.due([], before=due)) == pairs(tutor.stuck(goal="a")) == []
    (row,) = tutor.stuck()
    assert (row.learner, row.concept, row.total_attempts, row.review_due_at) == ("cy", "b", 4, None)
    with pytest.raises(gk.NotFoundError):
        tutor.due(goal="nowhere")  # at the call, before any row is asked for


@pytest.mark.slow
@settings(max_examples=4, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 2**32))
def test_no_answer_is_stale_whichever_version_wrote(store, academy, seed):
    courses = [course(), course(0.6), course(0.95), course(0.99), course(name="other"), academy]
    tutors = [gk.Tutor(one, store=store, clock=lambda: START) for one in courses]
    rng, names = Random(seed), ["ada", "bob", "é"]
    for turn in range(60):
        tutor, learner = rng.choice(tutors), rng.choice(names)
        concept = rng.sample(list(tutor.course.concepts), rng.choice((1, 1, 2)))
        action = rng.choice(["answer"] * 8 + ["void", "grant", "reset", "erase", "rebuild"])
        if action == "answer":
            at = START - timedelta(days=60 - turn + rng.choice((0, 0, 30)))
            answer = {**rng.choice((RIGHT, WRONG)), "concept": concept, "at": at}
            fill(tutor, rng.choice((1, 3, 5)), learner, answer)
        elif action == "void" and (
            events := [e for e in tutor.events(learner) if e.type != "void"]
        ):
            tutor.void(learner, rng.choice(events).id)
        elif action in ("grant", "reset"):
            (tutor.reset if action == "reset" else tutor.set_mastery)(learner, concept, by="t")
        elif action == "erase":
            tutor.erase(learner)
        else:
            tutor.rebuild()
        asked, some = rng.choice(tutors), rng.choice((None, names[:2]))
        replay = gk.Tutor(asked.course, clock=lambda: START)
        replay.import_events("".join(map(asked.export_events, names)))
        at = rng.choice((START, LATER))
        if turn % 2:
            assert asked.class_view(some, at=at) == replay.class_view(some, at=at)
        assert flagged(asked, some, at) == rows_in_view(replay.class_view(some, at=at))


def test_an_answer_in_an_academy_counts_in_each_course_that_it_names(store, academy):
    whole = gk.Tutor(academy, store=store, clock=lambda: START)
    fill(whole, 3, "ada", {**RIGHT, "concept": ["c:a", "other:a"]})
    for name in ("c", "other"):
        part = gk.Tutor(course(name=name), store=store)
        assert part.learners() == ("ada",)
        assert pairs(part.due(before=LATER)) == [("ada", "a")]
        assert flagged(part, None, LATER) == rows_in_view(part.class_view(at=LATER))


def test_the_table_is_written_with_the_event_for_the_vendors_own_sql(engine):
    old, new = worker(engine, course()), worker(engine, course(0.99))
    teach(old, 1)
    assert execute(engine, LATEST) == [("l0000", "a", "mastered", 3)]
    with engine.connect() as connection:
        old.within(connection).record("l0000", **RIGHT)
    new.rebuild()
    assert execute(engine, LATEST) == [("l0000", "a", "mastered", 3)]  # it is not deployed
    old.record("l0000", **RIGHT)
    assert execute(engine, LATEST) == [("l0000", "a", "mastered", 4)]
    assert len(execute(engine, "SELECT * FROM graspkit_concept_states")) == 1


def test_current_rows_are_given_with_no_replay(url, replays):
    everyone = teach(worker(url, course()), 1200)  # more than a page
    fill(worker(url, course(name="other")), 2, "l0000")
    replays.clear()
    fresh = worker(url, course())
    assert pairs(fresh.due(before=LATER)) == everyone
    assert (pairs(fresh.stuck()), replays) == ([], [])


@pytest.mark.parametrize("ask", [gk.Tutor.class_view, lambda tutor: list(tutor.due())])
def test_a_rebuild_is_done_once_and_not_in_every_worker(url, replays, ask):
    for learner in ("ada", "bob"):
        fill(worker(url, course()), 70, learner)
    replays.clear()
    for _ in range(3):
        ask(worker(url, course(0.99)))
    assert sorted(replays) == ["ada", "bob"]


@pytest.mark.slow
def test_a_learner_who_is_away_is_rebuilt_once_for_each_of_many_versions(url, replays):
    fill(worker(url, course()), 70)
    versions = [course(percent / 100) for percent in range(70, 80)]
    for live, coming in pairwise(versions):
        fill(worker(url, live), 1, "bob")
        worker(url, live).rebuild()
        worker(url, coming).rebuild()
        replays.clear()
        worker(url, live).class_view()
        worker(url, coming).class_view()
        assert "ada" not in replays


def test_a_rebuild_holds_few_logs_at_a_time(sqlite_url, monkeypatch):
    monkeypatch.setattr(loader, "_EVENTS_AT_ONCE", 100)
    for number in range(10):
        fill(worker(sqlite_url, course()), 70, f"l{number}")
    held, tails = [], queries.tails

    def count_whole_logs(connection, starts):
        held.append(list(starts.values()).count(0))
        return tails(connection, starts)

    monkeypatch.setattr(queries, "tails", count_whole_logs)
    worker(sqlite_url, course(0.99)).class_view()
    assert [count for count in held if count] == [2] * 5


def test_a_class_in_a_diagnostic_is_viewed_without_assessing_anyone(sqlite_url, monkeypatch):
    tutor = worker(sqlite_url, gk.load_course(EXAMPLES / "courses" / "circuits.yaml"))
    tutor.start_diagnostic("ada")
    tutor.record("ada", task=tutor.next("ada").id, correct=True, assistance="none")
    assert tutor.next("ada").kind == "diagnostic"
    monkeypatch.setattr(Diagnostic, "assess", lambda *_, **__: pytest.fail("it was assessed"))
    assert list(worker(sqlite_url, tutor.course).class_view().learners) == ["ada"]


@pytest.mark.slow
def test_a_rebuild_can_be_resumed_and_shared(url):
    teach(worker(url, course()), 2500)

    def stop(share):
        assert 0 < share < 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        worker(url, course(0.99)).rebuild(progress=stop)
    shares = []
    assert 0 < worker(url, course(0.99)).rebuild(progress=shares.append) < 2500
    assert shares[-1] == 1
    assert in_processes(3, lambda _: worker(url, course(0.6)).rebuild()) == [0] * 3
    assert worker(url, course(0.6)).rebuild() == 0


def test_a_rebuild_ahead_of_a_deploy_misses_no_later_answer(url):
    old, new = worker(url, course()), worker(url, course(0.99))
    everyone = teach(old)
    assert (new.rebuild(), old.rebuild()) == (3, 0)
    fill(old, 3, "l0001")
    assert pairs(new.due(before=LATER)) == [("l0001", "a")]
    assert pairs(old.due(before=LATER)) == everyone


def test_an_answer_during_a_rebuild_is_neither_held_up_nor_overwritten(url, monkeypatch):
    old, new, replay = worker(url, course(), timeout=1), worker(url, course(0.99)), Timeline.replay
    teach(old, 1)

    def interrupted(*given):
        monkeypatch.undo()
        fill(old, 3, "l0000")
        return replay(*given)

    monkeypatch.setattr(Timeline, "replay", interrupted)
    assert new.rebuild() == 0
    assert pairs(new.due(before=LATER)) == [("l0000", "a")]


@pytest.mark.slow
def test_a_write_by_another_version_hides_nobody_from_a_query_under_way(url):
    old, new = worker(url, course()), worker(url, course(0.6))
    everyone = teach(new, 1001)
    rows = new.due(before=LATER)
    first = next(rows)
    old.record(everyone[-1][0], **RIGHT)
    assert pairs([first, *rows]) == everyone


def test_a_locked_learner_holds_up_no_rebuild(postgres_url):
    old, new = worker(postgres_url, course()), worker(postgres_url, course(0.6), timeout=1)
    everyone = teach(old)
    with engine_for(postgres_url, poolclass=sa.NullPool).connect() as connection:
        old.within(connection).record("l0001", **RIGHT)
        assert new.rebuild() == 2
        assert pairs(new.due(before=LATER)) == everyone


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_a_replica_or_a_joined_transaction_answers_rightly_and_writes_nothing(url, engine):
    everyone = teach(worker(engine, course(0.99)))
    before = contents(engine)
    assert pairs(worker(read_only(url), course()).due(before=LATER)) == everyone
    with engine.begin() as connection:
        assert pairs(worker(engine, course()).within(connection).due(before=LATER)) == everyone
    assert contents(engine) == before


def test_the_rows_of_old_versions_do_not_pile_up(engine):
    teach(worker(engine, course()), 1)
    for threshold in (0.6, 0.7, 0.8, 0.9):
        worker(engine, course(threshold)).rebuild()
    assert len(execute(engine, "SELECT * FROM graspkit_concept_rows")) <= 2
