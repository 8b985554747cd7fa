"""Fitting, predicting and evaluating, beside hmm-scalable and pyBKT.

GRASPKIT_HMM_SCALABLE  the folder that holds `trainhmm` and `predicthmm`
GRASPKIT_PYBKT_PYTHON  a Python that has pyBKT's C++ build
GRASPKIT_HUGE          set it to add the run on 30 million rows
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

import graspkit as gk
from graspkit.analysis import bkt_blocks, evaluate, fit, predict, read_log
from graspkit.analysis.fitting.metrics import score
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.support import DATA

TRAIN, TEST = (DATA / "logs" / f"assist09-{part}.tsv" for part in ("train", "test"))
HMM = os.environ.get("GRASPKIT_HMM_SCALABLE")
PYBKT = os.environ.get("GRASPKIT_PYBKT_PYTHON")

# pyBKT is timed warm, reading included, both with and without its threads; the faster counts.
RUN_PYBKT = """
import json, statistics, sys, time
import pandas
from pyBKT.fit import E_step  # only the C++ build has it
from pyBKT.models import Model

def read(path):
    rows = pandas.read_csv(path, sep="\\t")
    return rows.assign(order_id=rows.index, skill_name="s" + rows.skill_id.astype(str))

times = {False: [], True: []}
for parallel in [False, True] * 3:
    start = time.perf_counter()
    model = Model(seed=0, num_fits=5, parallel=parallel)
    model.fit(data=read(sys.argv[1]))
    times[parallel].append(time.perf_counter() - start)
chances = model.predict(data=read(sys.argv[2])).sort_values("order_id").correct_predictions
print(json.dumps([min(map(statistics.median, times.values())), chances.fillna(0.5).tolist()]))
"""


def measure():
    if not TRAIN.exists():
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from beside_peers(folder)
        yield from calls(folder)
        yield from commands(folder, TRAIN, "assist09", repeats=3)
        yield from commands(folder, enlarged(folder, 10), "2.2M rows", repeats=1)
        yield from first_run(folder)
        if os.environ.get("GRASPKIT_HUGE"):
            yield from huge(folder)


def rows_of(path):
    return pl.read_csv(path, separator="\t")


def enlarged(folder, copies):
    """assist09 over and over, as new learners with a tenth of their answers flipped.

    Exact copies would flatter graspkit, which works out each distinct history only once.
    """
    rows, rng, path = rows_of(TRAIN), np.random.default_rng(0), folder / f"times-{copies}.tsv"
    with path.open("wb") as file:
        for copy in range(copies):
            rows.with_columns(
                pl.col("user_id") + 10_000 * copy,
                pl.col("correct") ^ pl.Series(rng.random(len(rows)) < 0.1).cast(pl.Int64),
            ).write_csv(file, separator="\t", include_header=not copy)
    return path


def for_hmm(folder, path):
    converted = folder / f"hmm-{path.name}"
    columns = rows_of(path).select(2 - pl.col("correct"), "user_id", "item_id", "skill_id")
    columns.write_csv(converted, separator="\t", include_header=False)
    return converted


def hmm_seconds(folder, path, repeats):
    if not HMM:
        return None
    train = [Path(HMM, "trainhmm"), "-s", "1.1", "-q", "1", for_hmm(folder, path), folder / "hmm"]
    return whole_process(train, repeats)[0]


def log_loss(chances):
    return score(np.asarray(chances), rows_of(TEST)["correct"].to_numpy()).log_loss


def beside_peers(folder):
    ours = log_loss(predict(fit(TRAIN, "bkt", bounded=False), TEST)["p_correct"])
    warm = partial(Row, "fit bkt, assist09, warm, with reading", unit="s")
    loss = partial(Row, "its test log loss, unbounded", ours, "nats", "<= 0.571, <= peer")
    took = seconds(lambda: fit(TRAIN, "bkt"), 9)
    if HMM:
        peer = hmm_seconds(folder, TRAIN, 5)
        yield warm(took, target="6x", peer_name="hmm-scalable", peer=peer)
        files = for_hmm(folder, TEST), folder / "hmm", folder / "hmm-chances"
        whole_process([Path(HMM, "predicthmm"), "-q", "1", "-p", "1", *files], 1)
        yield loss("hmm-scalable", log_loss(np.loadtxt(files[-1], usecols=0)))
    if PYBKT:
        peer, chances = json.loads(subprocess.check_output([PYBKT, "-c", RUN_PYBKT, TRAIN, TEST]))
        yield warm(took, target="30x", peer_name="pyBKT, C++", peer=peer)
        yield loss("pyBKT, C++", log_loss(chances))
    if not (HMM or PYBKT):
        yield from (warm(took), loss())


def calls(folder):
    log, model, path = read_log(TRAIN), fit(TRAIN, "extended"), folder / "extended.json"
    plain = fit(log, "bkt")
    fit(TEST, "afm")
    yield Row("fit extended, assist09", seconds(lambda: fit(TRAIN, "extended"), 3), "s", "<= 3")
    yield Row("its test AUC", evaluate(log, test=TEST).models["extended"].auc, "", ">= 0.785")
    for name, call in {
        "fit bkt with forgetting, assist09": lambda: fit(log, "bkt", forgetting=True),
        "fit afm, assist09": lambda: fit(log, "afm"),
        "predict bkt, assist09": lambda: predict(plain, log),
        "predict extended, assist09": lambda: predict(model, log),
        "evaluate bkt, assist09": lambda: evaluate(log, "bkt"),
        "save an extended model": lambda: model.save(path),
        "load an extended model": lambda: gk.load_model(path),
        "bkt_blocks, 149 concepts": lambda: bkt_blocks(model),
    }.items():
        yield Row(name, seconds(call, 3) * 1e3, "ms")

    course = gk.parse_course("course: {id: assist09}\n" + bkt_blocks(model))
    tutor = gk.Tutor(course, model=model)
    asked = {"concept": course.order[0], "problem": next(iter(model.extended.problem_difficulty))}
    record = partial(tutor.record, "ada", correct=True, assistance="none", **asked)
    foretell = partial(tutor.predict, "ada", **asked)
    yield Row("tutor.predict, extended, new learner", seconds(foretell, 2001) * 1e6, "us", "< 30")
    yield Row("tutor.record, extended", seconds(record, 10_000) * 1e6, "us")
    yield Row("tutor.predict, extended, after 10,000", seconds(foretell, 2001) * 1e6, "us", "< 30")


def command(*words, repeats=1):
    return whole_process([sys.executable, "-m", "graspkit", *words], repeats)


def commands(folder, log, size, repeats):
    model = folder / "model.json"
    took, peak = command("fit", log, "-o", model, "--model", "bkt", repeats=3)
    peer = hmm_seconds(folder, log, 3)
    target = "" if log == TRAIN else "3x"
    yield Row(
        f"graspkit fit --model bkt, {size}",
        took,
        "s",
        target,
        "hmm-scalable" if HMM else "",
        peer,
        peak,
    )
    for name, words in {
        "fit --model afm": (log, "-o", folder / "afm.csv"),
        "fit --model extended": (log, "-o", model),
        "predict": (model, log, "-o", folder / "out.csv"),
        "evaluate": (log,),
    }.items():
        took, peak = command(*name.split(), *words, repeats=repeats)
        yield Row(f"graspkit {name}, {size}", took, "s", peak_mb=peak)


def first_run(folder):
    for kind in "bkt", "extended":
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / f"empty-{kind}")):
            took, peak = command("fit", TRAIN, "-o", folder / "model.json", "--model", kind)
        yield Row(f"graspkit fit --model {kind}, first run", took, "s", peak_mb=peak)


def huge(folder):
    log = enlarged(folder, 137)
    for kind in "bkt", "extended":
        took, peak = command("fit", log, "-o", folder / "model.json", "--model", kind)
        yield Row(
            f"graspkit fit --model {kind}, 30M rows", took, "s", "<= 70 s, 4,000 MB", peak_mb=peak
        )
