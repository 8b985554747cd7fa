"""The same model from other processes, executors and installs."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

import graspkit
from graspkit.analysis import fit
from tests.fitting.learners import bkt_log, varied_table

MANY = {f"c{n}": (0.1 + n / 60, 0.2, 0.1, 0.2) for n in range(40)}


def python(code, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_shuffled_rows_in_another_process_give_the_same_file(tmp_path):
    rows = varied_table().with_columns(timestamp=1_700_000_000 + pl.int_range(pl.len()))
    fit(rows, "extended").save(tmp_path / "here.json")
    rows.sample(fraction=1, shuffle=True, seed=0).write_csv(tmp_path / "log.csv")
    code = "from graspkit.analysis import fit; fit('log.csv', 'extended').save('there.json')"
    python(code, tmp_path, PYTHONHASHSEED="7", POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    assert (tmp_path / "here.json").read_bytes() == (tmp_path / "there.json").read_bytes()


def test_an_executor_gets_the_concepts_in_parts_and_changes_nothing():
    class Counting(ThreadPoolExecutor):
        jobs = 0

        def submit(self, *job):
            self.jobs += 1
            return super().submit(*job)

    log = bkt_log(MANY, 60, 8)
    with Counting(2) as executor:
        assert fit(log, "extended", executor=executor) == fit(log, "extended")
    assert executor.jobs > 10


def test_a_dask_cluster_gives_the_same_model():
    distributed = pytest.importorskip("distributed")
    log = bkt_log(MANY, 60, 8)
    expected = fit(log, forgetting=True)
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address=None, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert fit(log, forgetting=True, executor=client.get_executor()) == expected


def test_an_extended_model_is_served_without_the_analysis_extra(tmp_path):
    fit(varied_table(20), "extended").save(tmp_path / "model.json")
    code = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "numba", "polars", "scipy"]))
import graspkit as gk
course = gk.parse_course("{course: {id: c}, concepts: [{id: a}]}")
tutor = gk.Tutor(course, model="model.json", selector="target-success")
before = tutor.predict("ada", "a")
tutor.record("ada", task=tutor.next("ada").id, correct=True, assistance="none")
assert tutor.predict("ada", "a") > before
"""
    python(code, tmp_path)


FIT_AND_COUNT_CACHE_HITS = """
import os, graspkit, polars as pl
from graspkit.analysis.fitting.likelihood import _accumulate
assert graspkit.__file__.startswith(os.getcwd())
log = pl.DataFrame({"learner": ["u"], "concept": ["a"], "correct": [1]})
assert graspkit.analysis.fit(log, "bkt").concepts["a"].converged
print(sum(_accumulate.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A copy of the package that takes no cache, even from root: a file is in the folder's way."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    copy, caches = tmp_path / "graspkit", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(graspkit.__file__).parent, copy, ignore=caches)
    (copy / "analysis" / "fitting" / "__pycache__").touch()
    return tmp_path


def cache_hits(install, home):
    return int(python(FIT_AND_COUNT_CACHE_HITS, install, HOME=str(home), XDG_CACHE_HOME=str(home)))


def test_a_read_only_install_caches_for_the_user_until_the_equations_change(install):
    assert [cache_hits(install, install / "home") for _ in range(2)] == [0, 1]
    with (install / "graspkit" / "knowledge" / "bkt.py").open("a") as equations:
        equations.write("# changed\n")
    assert cache_hits(install, install / "home") == 0


def test_fitting_works_with_nowhere_to_cache(install):
    assert cache_hits(install, Path(os.devnull, "home")) == 0
