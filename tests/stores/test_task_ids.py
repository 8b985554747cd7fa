"""A client holds task ids, and cannot make or alter one."""

import base64
from zlib import crc32

import pytest

import graspkit as gk
from tests.stores.builders import COURSE, FORK, attempts, in_processes, worker

ANSWER = {"correct": True, "assistance": "none"}


def edited(task):
    """Ids that a client who has read the source could make from the one it was served."""
    number, payload, check = task.split(".")
    text = base64.urlsafe_b64decode(payload + "==").replace(b'["a"]', b'["a","b"]')
    wider = base64.urlsafe_b64encode(text).decode().rstrip("=")
    for body in (f"{number}.{wider}", f"7.{payload}"):
        yield f"{body}.{check}"
        yield f"{body}.{crc32(f'ada{body}'.encode())}"
    yield from (f"{task}=", f"{task} ", f"{number}.{payload}.", f"{number}.{payload}.é\ud800")


def test_with_a_database_an_edited_id_is_refused_by_default(url):
    task = worker(url).next("ada").id
    tutor = worker(url)
    for sent in edited(task):
        for call in (tutor.task, tutor.skip, lambda n, task: tutor.record(n, task=task, **ANSWER)):
            with pytest.raises(gk.InputError, match="not served"):
                call("ada", task=sent)
        with pytest.raises(gk.InputError, match="not served"):
            tutor.record_many([{"learner": "ada", "task": sent, **ANSWER}])
    with pytest.raises(gk.InputError, match="not served"):
        tutor.record("bob", task=task, **ANSWER)
    assert tutor.learners() == ()
    tutor.record("ada", task=task, **ANSWER)
    assert attempts(tutor) == 1


def test_part_of_a_learners_id_cannot_be_moved_into_the_task(sqlite_url):
    tutor = worker(sqlite_url)
    with pytest.raises(gk.InputError, match="not served"):
        tutor.record("pupil", task="1" + tutor.next("pupil1").id, **ANSWER)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_workers_that_start_at_once_sign_alike(url):
    served = FORK.SimpleQueue()
    assert in_processes(4, lambda _: served.put(worker(url).next("ada").id)) == [0] * 4
    assert {served.get() for _ in range(4)} == {worker(url).next("ada").id}


def test_each_database_has_its_own_key():
    with pytest.raises(gk.InputError, match="not served"):
        worker("sqlite://").record("ada", task=worker("sqlite://").next("ada").id, **ANSWER)


@pytest.mark.parametrize("in_memory", [True, False])
def test_secrets_can_be_rotated(sqlite_url, in_memory):
    def tutor(secret):
        return gk.Tutor(COURSE, store=None if in_memory else sqlite_url, secret=secret)

    old, new = "the old secret", b"the new secret"
    served = tutor(old).next("ada").id
    for other in (new, None):
        with pytest.raises(gk.InputError, match="not served"):
            tutor(other).task("ada", served)
    both = tutor([new, old])
    assert both.next("ada").id == tutor(new).next("ada").id != served
    both.record("ada", task=served, event_id="one", **ANSWER)
    assert attempts(both) == 1


def test_a_resend_is_a_duplicate_after_its_key_is_gone(sqlite_url):
    first = worker(sqlite_url)
    answer = {"task": first.next("ada").id, "event_id": "one", **ANSWER}
    first.record("ada", **answer)
    assert gk.Tutor(COURSE, store=sqlite_url, secret="another").record("ada", **answer).duplicate


@pytest.mark.parametrize("secret", ["", [], 7, ["hunter2", ""]])
def test_a_bad_secret_is_refused_and_not_shown(secret):
    with pytest.raises(gk.InputError, match="secret") as raised:
        gk.Tutor(COURSE, secret=secret)
    assert "hunter2" not in str(raised.value)
