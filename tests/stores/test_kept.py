"""What each schema version wrote must open in every later version. Never regenerate these files.

If the states differ after a change to the fold or to a snapshot's layout, raise `FOLD_VERSION`.
"""

import pytest

import graspkit as gk
from tests.stores.builders import KEPT, KEPT_COURSE, load_kept, worker
from tests.support import START

TYPES = {1: "answer skip void diagnostic_start diagnostic_result exam_start exam_result"}
TYPES[2] = f"{TYPES[1]} task_skip set_mastery reset exam_strike"
TYPES[3] = f"{TYPES[2]} help earned set_profile exam_extension"
LEARNERS = {1: ("ada", "bob", "zoë"), 2: ("ada", "bob", "cy", "zoë")}
LEARNERS[3] = ("ada", "bob", "cy", "eve", "zoë")


def imported(version):
    tutor = gk.Tutor(KEPT_COURSE, clock=lambda: START)
    tutor.import_events((KEPT / f"version-{version}" / "export.jsonl").read_text(encoding="utf-8"))
    return tutor


@pytest.fixture(params=TYPES)
def version(request):
    return request.param


@pytest.fixture(params=["export", "sqlite", "postgres"])
def tutor(request, version):
    if request.param == "export":
        return imported(version)
    url = request.getfixturevalue(f"{request.param}_url")
    load_kept(url, version)
    return worker(url, KEPT_COURSE)


def test_it_opens_with_every_event_and_state(tutor, version):
    assert tutor.learners() == LEARNERS[version]
    assert {event.type for event in tutor.store.scan()} == set(TYPES[version].split())
    assert tutor.progress("ada").mastered_share == 1
    assert tutor.progress("ada").exams == {"first": True}
    assert tutor.state("bob", "a").basis == "placement"
    # Three right answers, and a wrong one that was voided.
    assert tutor.state("zoë", "a").p_learned == pytest.approx(0.9431, abs=1e-4)
    assert [tutor.state("zoë", concept).total_attempts for concept in "abc"] == [3, 1, 60]
    replay = imported(version)
    assert list(tutor.store.scan()) == list(replay.store.scan())
    assert tutor.class_view() == replay.class_view()


def test_it_carries_on(tutor, version):
    right = {"correct": True, "assistance": "none"}
    score = 1.0 if version > 1 else None
    assert tutor.record("zoë", concept="a", event_id="right-0", score=score, **right).duplicate
    tutor.record("zoë", concept="b", opportunity="visit", **right)
    assert tutor.state("zoë", "b").total_attempts == 1
    tutor.record("zoë", concept="b", **right)
    assert tutor.state("zoë", "b").total_attempts == 2


@pytest.mark.parametrize(("url", "cursor"), [("sqlite", 3), ("postgres", 13)], indirect=["url"])
def test_a_cursor_and_a_task_id_of_version_2_stay_good(url, cursor):
    load_kept(url, 2)
    tutor = worker(url, KEPT_COURSE)
    change = tutor.transitions(after=cursor).transitions[0]
    assert (change.learner, change.concept) == ("bob", "a")
    served = "0.WyJsZWFybiIsImtlcHQiLFsiYSJdLCJhMSIsMCxudWxsXQ.TnY2RgrlpQapPdL-nBgahkW5"
    assert tutor.task("dee", served).problem.id == "a1"
