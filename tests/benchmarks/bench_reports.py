"""The four reports as whole commands, with their pages. None has a peer."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from tests.benchmarks.harness import Row, whole_process
from tests.reports.planted import school
from tests.support import DATA

GRASPKIT = (sys.executable, "-m", "graspkit")
SKILLS = 50
# Each skill is practised ten times.
LEARNERS = {"100k": 200, "1M": 2_000}


def measure():
    with TemporaryDirectory() as name:
        folder = Path(name)
        page = "--html", folder / "page.html"
        for size, learners in LEARNERS.items():
            log, test = _simulated(learners, folder)
            commands = {
                "audit": ("audit", log),
                "audit --threshold --by": ("audit", log, "--threshold", "0.95", "--by", "school"),
                "validity": ("validity", log, test),
                "tune": ("tune", log),
                "inspect": ("inspect", log),
            }
            for label, words in commands.items():
                target = ("30 s" if label == "tune" else "15 s") * (size == "1M")
                yield _row(f"{label}, {size} events", *words, *page, target=target)
        if DATA.is_dir():
            logs = DATA / "logs"
            yield _row("audit, assist09-hints", "audit", logs / "assist09-hints.csv", *page)
            cloze = logs / "cloze.csv.gz", "--test-rows", "phase=posttest"
            yield _row("validity, cloze", "validity", *cloze, *page)
            for command in "tune", "inspect":
                yield _row(f"{command}, algebra05", command, logs / "algebra05.tsv", *page)


def _simulated(learners, folder):
    log, rng = school(learners, SKILLS, slopes=dict.fromkeys(range(5), 0)), np.random.default_rng(0)
    log.group_by("learner", "skill").agg(score=pl.col("correct").tail(4).mean()).write_csv(
        folder / "test.csv"
    )
    hinted = ~pl.col("correct") & pl.Series(rng.random(len(log)) < 0.5)
    log.with_columns(
        correct=pl.col("correct") | hinted,
        assistance=pl.when(hinted).then(pl.lit("hint")).otherwise(pl.lit("none")),
        school=pl.col("learner").str.tail(1),
    ).write_csv(folder / "log.csv")
    return folder / "log.csv", folder / "test.csv"


def _row(name, *words, target=""):
    took, peak = whole_process([*GRASPKIT, *map(str, words)], repeats=1)
    return Row(f"graspkit {name}", took, "s", target, peak_mb=peak)
