"""The README's two commands, from a spreadsheet of questions to a web tutor."""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import EXAMPLES, ROOT

httpx = pytest.importorskip("httpx")

ADA = {"learner": "ada"}


def readme_commands():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    section = readme.split("## From a spreadsheet to a web tutor")[1]
    return re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].splitlines()


@pytest.fixture
def client(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    importing, serving = readme_commands()
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    subprocess.run(importing, shell=True, check=True, cwd=tmp_path, env=environment)
    # The test gives the server a free port, because port 8000 may be in use.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = subprocess.Popen(
            f"exec env {serving} --fd {listener.fileno()}",
            shell=True,
            cwd=tmp_path,
            env=environment,
            pass_fds=[listener.fileno()],
        )
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    try:
        with httpx.Client(base_url=address, timeout=60, trust_env=False) as opened:
            yield opened
    finally:
        server.terminate()
        server.wait()


def right_answer(question):
    """What a learner would send, worked out from the spreadsheet."""
    with (EXAMPLES / "questions.csv").open(encoding="utf-8") as file:
        (row,) = (row for row in csv.DictReader(file) if row["Question"] in question["question"])
    if not question["options"]:
        return row["Answer"]
    return question["options"].index(row[row["Answer"]])


@pytest.mark.slow
def test_a_learner_masters_the_spreadsheet(client, tmp_path):
    for page in ("/?learner=ada", "/teacher.html"):
        assert client.get(page).status_code == 200

    for _ in range(30):
        task = client.get("/api/next", params=ADA).json()
        if task["kind"] == "done":
            break
        view = client.get("/api/show", params=ADA | {"task": task["id"]}).json()
        sent = {"task": task["id"], "answer": right_answer(view["question"])}
        assert client.post("/api/submit", params=ADA, json=sent).json()["grade"]["correct"]

    assert client.get("/api/progress", params=ADA).json()["earned_share"] == 1
    assert (tmp_path / "tutor.db").exists()
