"""The example app, served by uvicorn and used through headless Chromium."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

import graspkit as gk
from tests.grading.test_marking import right_and_wrong
from tests.support import EXAMPLES, ROOT

httpx = pytest.importorskip("httpx")
playwright = pytest.importorskip("playwright.sync_api")

COURSE = gk.load_course(EXAMPLES / "courses" / "circuits.yaml")
FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('app')}/tutor.db"


@pytest.fixture(scope="module")
def address(database):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = ["uvicorn", "examples.fastapi_tutor.app:app", "--fd", str(listener.fileno())]
        server = subprocess.Popen(
            [sys.executable, "-m", *app, "--log-level", "warning"],
            cwd=ROOT,
            env={**os.environ, "DATABASE_URL": database},
            pass_fds=[listener.fileno()],
        )
        port = listener.getsockname()[1]
    yield f"http://127.0.0.1:{port}"
    server.terminate()
    server.wait()


@pytest.fixture
def page():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS.split()
        )
        opened, errors = browser.new_page(viewport={"width": 1000, "height": 620}), []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        browser.close()
    assert errors == []


@pytest.fixture
def tutor(address, database):
    with gk.Tutor(COURSE, store=database) as opened:
        yield opened


@pytest.fixture
def client(address):
    with httpx.Client(base_url=f"{address}/api/", timeout=60, trust_env=False) as opened:
        yield opened


def button(page, name):
    return page.get_by_role("button", name=name)


def answer_rightly(page, task):
    step = task.problem.steps[task.step]
    playwright.expect(page.locator("#question")).to_have_text(step.question)
    right, _ = right_and_wrong(step)
    if step.type == "fill_blank":
        page.get_by_label("Answer").fill(step.correct)
    elif isinstance(right, str | bool):
        page.get_by_role("radio", name=str(right), exact=True).check()
    else:
        texts = right if isinstance(right, list) else right.values()
        for select, text in zip(page.locator("fieldset select").all(), texts, strict=True):
            select.select_option(label=text)
    with page.expect_response("**/api/answer*"):
        button(page, "Check").click()


def test_a_learner_picks_a_goal_and_then_finishes_the_course(address, tutor, page, tmp_path):
    page.goto(f"{address}/?learner=ada")
    with page.expect_navigation():
        page.get_by_label("Goal").select_option("quantities")
    button(page, "Hint").click()
    page.get_by_text("Alessandro Volta").wait_for()
    page.reload()  # which must not wipe out the hint
    page.get_by_text("Alessandro Volta").wait_for()
    page.screenshot(path=tmp_path / "hint.png")
    for goal, concepts in (("quantities", 3), (None, 6)):
        while (task := tutor.next("ada", goal=goal)).kind != "done":
            answer_rightly(page, task)
            if task.kind != "exam":
                playwright.expect(page.locator("#feedback")).to_contain_text("Right.")
                if len(tutor.events("ada")) == 8:
                    page.screenshot(path=tmp_path / "right.png")
                button(page, "Next").click()
        page.get_by_text("All done for now.").wait_for()
        playwright.expect(page.locator("li.mastered")).to_have_count(concepts)
        page.get_by_label("Goal").select_option("")
    assert [event.assistance for event in tutor.events("ada")[:2]] == ["hint", "none"]


def test_an_answer_outlives_a_lost_connection_and_a_skip_is_no_evidence(address, tutor, page):
    page.goto(f"{address}/?learner=bo")
    page.route("**/api/answer*", lambda route: route.abort())
    page.get_by_label("Answer").fill("volt")
    button(page, "Check").click()
    page.get_by_text("Your answer is kept").wait_for()
    page.goto("about:blank")
    page.unroute("**/api/answer*")
    assert tutor.events("bo") == ()
    page.goto(f"{address}/?learner=bo")
    with page.expect_response("**/api/skip*"):
        button(page, "Skip").click()
    answer, skip = tutor.events("bo")
    assert (answer.correct, skip.type) == (True, "task_skip")


def test_a_teacher_sees_who_is_stuck_and_overrides(address, tutor, page, tmp_path):
    name = "<b>Di</b>"
    for _ in range(12):
        tutor.record(name, concept="voltage", correct=False, assistance="none")
    page.goto(f"{address}/teacher.html")
    page.get_by_text(f"{name} is stuck on Voltage.").wait_for()
    page.screenshot(path=tmp_path / "class.png")
    button(page, f"{name}, Voltage: stuck").click()
    page.get_by_label("Reason").fill("Showed me in class")
    page.screenshot(path=tmp_path / "override.png")
    button(page, "Mark as mastered").click()
    page.get_by_text("Nobody.").wait_for()
    override = tutor.explain(name, "voltage").override
    assert (override.by, override.reason) == ("teacher", "Showed me in class")
    button(page, f"{name}, Voltage: set by teacher").click()
    button(page, "Start afresh").click()
    button(page, f"{name}, Voltage: unstarted").wait_for()


def test_a_resend_gets_the_first_grade(client, tutor):
    def post(name, learner="cy", **more):
        return client.post(name, params={"learner": learner}, json={"task": task, **more})

    shown = client.get("next", params={"learner": "cy"})
    assert "joule" not in shown.text and '"volt"' not in shown.text
    task = shown.json()["task"]["id"]
    tutor.set_mastery("cy", "voltage", by="t")  # so that `next` has moved on
    assert post("answer", answer=[0]).status_code == 422
    assert post("answer", "someone else", answer="volt").status_code == 422
    first = post("answer", answer="ampere").json()
    assert (first["grade"]["correct"], first["grade"]["expected"]) == (False, "volt")
    post("hint")
    assert post("answer", answer="ampere").json() == post("answer", answer="volt").json() == first
    assert post("skip").status_code == 409
    assert [event.type for event in tutor.events("cy")] == ["set_mastery", "answer"]


def test_an_exam_gives_nothing_away(client, tutor):
    who = {"learner": "eve"}
    tutor.set_mastery("eve", COURSE.sections["foundations"].concepts, by="t")
    while (shown := client.get("next", params=who).json())["task"]["kind"] == "exam":
        view, sent = shown["view"], {"task": shown["task"]["id"]}
        assert (view["hint_count"], view["hints"]) == (0, [])
        assert client.post("hint", params=who, json=sent).status_code == 403
        sent["answer"] = {
            "fill_blank": "?",
            "ordering": list(range(len(view["options"]))),
            "matching": [0] * len(view["left"]),
        }.get(view["type"], 0)
        for _ in range(2):
            assert client.post("answer", params=who, json=sent).json() == {"grade": None}
    assert sum(event.type == "answer" for event in tutor.events("eve")) == 6


def test_an_earlier_task_gives_nothing_away_during_an_exam(client, tutor):
    def post(name, **more):
        return client.post(name, params={"learner": "fay"}, json={"task": earlier.id, **more})

    earlier = tutor.next("fay")
    assert post("answer", answer="ampere").json()["grade"]["expected"] == "volt"
    tutor.set_mastery("fay", COURSE.sections["foundations"].concepts, by="t")
    while (task := tutor.next("fay")).kind == "exam":
        assert post("answer", answer="ampere").json() == {"grade": None}
        assert post("hint").status_code == 403
        tutor.record("fay", task=task.id, correct=True, assistance="none")
    assert tutor.progress("fay").exams == {"foundations": True}
    assert post("answer", answer="ampere").json()["grade"]["expected"] == "volt"
