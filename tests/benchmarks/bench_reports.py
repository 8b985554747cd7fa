"""`audit` and `validity` on simulated logs, as calls and as commands. Neither has a peer."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from graspkit.analysis import audit, read_log, validity
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.reports.simulated import TEST_DAY, cohort
from tests.support import DATA

GRASPKIT = (sys.executable, "-m", "graspkit")
# 25 skills, each practised 8 times on average.
LEARNERS = {"100k": 500, "1M": 5_010}


def measure():
    with TemporaryDirectory() as name:
        folder = Path(name)
        for size, learners in LEARNERS.items():
            yield from _simulated(size, learners, folder)
        if DATA.is_dir():
            logs, page = DATA / "logs", ("--html", folder / "page.html")
            yield _command(
                "audit --html, assist09-hints", "audit", logs / "assist09-hints.csv", *page
            )
            files = logs / "forget-se.csv", logs / "forget-se-exam.csv"
            told = "--pass-score", "1", "--conflicts", "drop"
            yield _command("validity --html, FORGET-SE", "validity", *files, *told, *page)


def _simulated(size, learners, folder):
    group = cohort(learners, 25, most=14, hints=0.5, forgetting=0.2)
    log_file, test_file, page = folder / "log.csv", folder / "test.csv", folder / "page.html"
    group.log.write_csv(log_file)
    group.test.write_csv(test_file)
    log, dated = read_log(log_file), {"test_date": TEST_DAY}
    result, study = audit(log), validity(log, test_file, **dated)  # also compiles the kernels
    target = "15 s" if size == "1M" else ""

    for name, call, goal in (
        ("audit()", lambda: audit(log), target),
        ("audit(fit=False)", lambda: audit(log, fit=False), target),
        ("Audit.to_html()", result.to_html, ""),
        ("validity()", lambda: validity(log, test_file, **dated), ""),
        ("validity(model=)", lambda: validity(log, test_file, model=study.model, **dated), ""),
        ("ValidityStudy.to_html()", study.to_html, ""),
    ):
        yield Row(f"{name}, {size} events", seconds(call, 3), "s", goal)
    yield _command(f"audit --html, {size} events", "audit", log_file, "--html", page, target=target)
    words = log_file, test_file, "--test-date", TEST_DAY.isoformat(), "--html", page
    yield _command(f"validity --html, {size} events", "validity", *words)


def _command(name, *words, target=""):
    took, peak = whole_process([*GRASPKIT, *map(str, words)])
    return Row(f"graspkit {name}", took, "s", target, peak_mb=peak)
