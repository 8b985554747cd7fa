"""The costs of storage, with older releases beside them. Each scene runs in a process of its own.

GRASPKIT_BENCH_RELEASES names the folders that hold older releases, separated as in PATH.
GRASPKIT_BENCH_LEARNERS sets the size of the district. The targets are for 20,000.
It runs on a PostgreSQL cluster of its own, or on SQLite where there is none.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from tests.benchmarks.harness import Row
from tests.stores import postgres
from tests.support import ROOT

RELEASES = list(filter(None, os.environ.get("GRASPKIT_BENCH_RELEASES", "").split(os.pathsep)))
LEARNERS = int(os.environ.get("GRASPKIT_BENCH_LEARNERS", 4000))
FIGURES = {
    "first_stuck": (
        f"first stuck() after 100 new problems, {LEARNERS:,} learners",
        "ms",
        "2 × next",
    ),
    "next_stuck": ("the next stuck()", "ms", "as 0.2.0"),
    "due": ("due(), everyone", "ms", "as 0.2.0"),
    "rebuild": ("rebuild after new BKT parameters for all concepts", "events/s", "100,000"),
    "late": ("an event a day late, in a log of 10,000", "ms", "35"),
    "record_many": ("record_many, 300 × 100", "events/s", "40,000"),
    "cache": ("a worker after reading 2,000 long logs", "MB", "under 500"),
}


@contextmanager
def empty_database():
    if postgres.programs():
        with postgres.Cluster() as cluster:
            yield str(sa.make_url(cluster.url).set(drivername="postgresql+psycopg"))
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield f"sqlite:///{folder}/bench.db"


def run(scene, folder):
    script = Path(__file__).with_name("storage_scenes.py")
    with empty_database() as url:
        command = [sys.executable, "-P", script, scene, url, str(LEARNERS)]
        return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}))


def measure():
    for scene in ("edits", "late", "batch", "cache"):
        older = {folder: run(scene, folder) for folder in RELEASES}
        for figure, value in run(scene, str(ROOT)).items():
            name, unit, target = FIGURES[figure]
            peers = [(folder, said[figure]) for folder, said in older.items() if figure in said]
            for peer in peers or [()]:
                yield Row(name, value, unit, target, *peer)
