"""What schema version 1 wrote must open in every later version. Never regenerate these files.

If the states differ after a change to the fold or to a snapshot's layout, raise `FOLD_VERSION`.
"""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

import graspkit as gk
from tests.stores.postgres import engine_for
from tests.support import START

KEPT = Path(__file__).parent / "kept" / "version-1"
COURSE = gk.load_course(KEPT / "course.yaml")
TYPES = "answer skip void diagnostic_start diagnostic_result exam_start exam_result"


def imported():
    tutor = gk.Tutor(COURSE, clock=lambda: START)
    tutor.import_events((KEPT / "export.jsonl").read_text(encoding="utf-8"))
    return tutor


@pytest.fixture(params=["export", "sqlite", "postgres"])
def tutor(request, tmp_path):
    if request.param == "export":
        return imported()
    url = request.getfixturevalue(f"{request.param}_url")
    if request.param == "sqlite":
        shutil.copy(KEPT / "database.sqlite", tmp_path / "tutor.db")
    else:
        with closing(engine_for(url, poolclass=sa.NullPool).raw_connection()) as connection:
            connection.cursor().execute((KEPT / "postgres.sql").read_text(encoding="utf-8"))
            connection.commit()
    return gk.Tutor(COURSE, store=url, clock=lambda: START)


def test_it_opens_with_every_event_and_state(tutor):
    assert tutor.learners() == ("ada", "bob", "zoë")
    assert {event.type for event in tutor.store.scan()} == set(TYPES.split())
    assert tutor.progress("ada").mastered_share == 1
    assert tutor.progress("ada").exams == {"first": True}
    assert tutor.state("bob", "a").basis == "placement"
    # Three right answers, and a wrong one that was voided.
    assert tutor.state("zoë", "a").p_learned == pytest.approx(0.9431, abs=1e-4)
    assert [tutor.state("zoë", concept).total_attempts for concept in "abc"] == [3, 1, 60]
    replay = imported()
    assert list(tutor.store.scan()) == list(replay.store.scan())
    assert tutor.class_view() == replay.class_view()


def test_it_carries_on(tutor):
    right = {"correct": True, "assistance": "none"}
    assert tutor.record("zoë", concept="a", event_id="right-0", **right).duplicate
    tutor.record("zoë", concept="b", opportunity="visit", **right)
    assert tutor.state("zoë", "b").total_attempts == 1
    tutor.record("zoë", concept="b", **right)
    assert tutor.state("zoë", "b").total_attempts == 2
