"""One course, served by two workers that share a PostgreSQL schema."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import graspkit as gk
from tests.stores import postgres
from tests.support import ROOT


@dataclass
class Site:
    course_file: Path
    tutor: gk.Tutor  # the test's own, on the same database
    workers: list[str]
    minutes_ahead_file: Path
    assignments_file: Path

    def assign(self, *work):
        draft = self.assignments_file.with_suffix(".new")
        draft.write_text(json.dumps(work, default=str))
        draft.replace(self.assignments_file)

    def set_clock_ahead(self, minutes):
        # Replaced in one step, so that a worker never reads half a file.
        draft = self.minutes_ahead_file.with_suffix(".new")
        draft.write_text(str(minutes))
        draft.replace(self.minutes_ahead_file)

    def events(self, learner, kind):
        return [event for event in self.tutor.events(learner) if event.type == kind]


@contextmanager
def serving(course_file, folder):
    if not postgres.SERVER:
        postgres.missing("set GRASPKIT_TEST_POSTGRES to a server's URL")
    clock_file = folder / "minutes-ahead"
    clock_file.write_text("0")
    work_file = folder / "assignments.json"
    work_file.write_text("[]")
    with postgres.own_schema() as url, ExitStack() as stack:
        settings = {"COURSE": course_file, "DATABASE_URL": url, "MINUTES_AHEAD_FILE": clock_file}
        settings["ASSIGNMENTS"] = work_file
        workers = [stack.enter_context(worker(settings)) for _ in range(2)]
        tutor = stack.enter_context(gk.Tutor(gk.load_course(course_file), store=url))
        yield Site(course_file, tutor, workers, clock_file, work_file)


@contextmanager
def worker(settings):
    # The socket is listening already, so a request simply waits until the worker has started.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = ["uvicorn", "tests.app.worker:app", "--fd", str(listener.fileno())]
        process = subprocess.Popen(
            [sys.executable, "-m", *command, "--log-level", "warning"],
            cwd=ROOT,
            env=os.environ | {name: str(value) for name, value in settings.items()},
            pass_fds=[listener.fileno()],
        )
        port = listener.getsockname()[1]
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()
