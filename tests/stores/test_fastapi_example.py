"""The example app, served by uvicorn and used through headless Chromium."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

import graspkit as gk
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
        yield browser.new_page(viewport={"width": 1000, "height": 620})
        browser.close()


def answer_rightly(page, task):
    view = gk.present(task.problem, step=task.step, seed=task.id)
    guesses = {"fill_blank": "?", "ordering": view.options, "matching": [0] * len(view.left)}
    guess = guesses.get(view.type, 0)
    expected = gk.grade(task.problem, guess, step=task.step, seed=task.id).expected
    if view.type == "fill_blank":
        page.get_by_label("Answer").fill(expected)
    elif isinstance(expected, str | bool):
        page.get_by_role("radio", name=str(expected), exact=isinstance(expected, str)).check()
    else:
        texts = expected if isinstance(expected, tuple) else expected.values()
        for select, text in zip(page.locator("select").all(), texts, strict=True):
            select.select_option(text)
    page.get_by_role("button", name="Check").click()
    playwright.expect(page.locator("#feedback")).to_contain_text("Right.", timeout=30_000)


def test_a_learner_finishes_the_course_in_a_browser(address, database, page, tmp_path):
    errors, tutor = [], gk.Tutor(COURSE, store=database)
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{address}/?learner=ada")
    page.get_by_role("button", name="Hint").click()
    page.get_by_text("Alessandro Volta").wait_for()
    page.reload()  # which must not wipe out the hint
    while (task := tutor.next("ada")).kind != "done":
        page.get_by_role("button", name="Check").wait_for()
        answer_rightly(page, task)
        if len(tutor.events("ada")) in (1, 8):
            page.screenshot(path=tmp_path / f"after-{len(tutor.events('ada'))}.png")
        page.get_by_role("button", name="Next").click()
    page.get_by_text("All done for now.").wait_for()
    assert page.locator("li.mastered").count() == len(COURSE.concepts)
    assert [event.assistance for event in tutor.events("ada")[:2]] == ["hint", "none"]
    assert errors == []


def test_the_key_stays_on_the_server_and_a_resent_answer_counts_once(address, database):
    with httpx.Client(base_url=f"{address}/learners/", timeout=60, trust_env=False) as client:
        shown = client.get("bob")
        assert "joule" not in shown.text and '"volt"' not in shown.text
        sent = {"task": shown.json()["task"]["id"], "answer": "ampere"}
        assert client.post("bob/answers", json={**sent, "answer": ["a"]}).status_code == 422
        assert client.post("cy/answers", json=sent).status_code == 409
        assert client.post("bob/answers", json=sent).json()["grade"]["correct"] is False
        assert client.post("bob/answers", json=sent).status_code == 409
    assert len(gk.Tutor(COURSE, store=database).events("bob")) == 1
