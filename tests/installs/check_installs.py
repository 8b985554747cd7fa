"""Clean installs, outside the checkout. They are slow, so only `make installs` runs them."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import EXAMPLES, ROOT

FIRST_EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
TUTOR = (
    "import graspkit as gk\ncourse = gk.parse_course('{course: {id: c}, concepts: [{id: a}]%s}')\n"
)
RECORD = ".record('ada', concept='a', correct=True, assistance='none')"
MARK = """import graspkit as gk
course = gk.parse_course('''{course: {id: c, locale: %s}, concepts: [{id: a}],
    problems: [{id: p, steps: [{concepts: [a], type: %s, correct: 0.5}]}]}''')
assert gk.grade(course.problems["p"], "0,5")
"""
# What each extra is for. The base install must refuse each, naming the extra.
USES = {
    "sql": TUTOR % "" + "gk.Tutor(course, store='sqlite:///t.db')" + RECORD,
    "postgres": "import psycopg\nfrom graspkit.stores import SqlStore",
    "django": "from graspkit.django import DjangoStore",
    "fsrs": TUTOR % ", policy: {review: {model: fsrs}}" + "gk.Tutor(course)" + RECORD,
    "html": "from graspkit.render import to_html\nassert '<math' in to_html('$$x$$', 'markdown')",
    "locale": MARK % ("de", "number"),
    "math": MARK % ("de", "expression"),
    "analysis": """
import pathlib
from graspkit import analysis
rows = [f"s{n},a,{int(k + n % 4 > 3)},{int(k == n % 8)}" for n in range(60) for k in range(8)]
pathlib.Path("log.csv").write_text("\\n".join(["learner,skill,correct,hints", *rows]))
assert analysis.fit(analysis.read_log("log.csv")).parameters("a").learn > 0.2
from graspkit.cli import main
assert main(["audit", "log.csv", "--html", "audit.html"]) == 0
""",
    "xml": """
import pathlib, graspkit as gk
asked = "<questiontext><text>It is {1:SA:=red}.</text></questiontext>"
pathlib.Path("bank.xml").write_text(f'<quiz><question type="cloze">{asked}</question></quiz>')
assert gk.import_course("bank.xml").counts["problems"] == 1
""",
    "test": "import graspkit.testing, hypothesis, pytest",
}


def uv(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], **options)


def environment(folder, version, *requirements):
    """A new environment's Python, with these installed."""
    if uv("venv", "--no-python-downloads", "--python", version, folder / "env").returncode:
        pytest.skip(f"Python {version} is not installed")
    python = folder / "env" / "bin" / "python"
    uv("pip", "install", "--python", python, *requirements, check=True)
    return python


def run(python, code):
    return subprocess.run(
        [python, "-c", code], cwd=python.parents[2], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that one is checked too."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, ROOT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel", "git"])
def source(request):
    if request.param == "git":
        if not (ROOT / ".git").exists():
            pytest.skip("this is not a git checkout")
        return f"git+{ROOT.as_uri()}"
    return request.getfixturevalue("wheel").as_uri()


@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_the_base_install(tmp_path, version, source):
    python = environment(tmp_path, version, f"graspkit @ {source}")
    assert (done := run(python, FIRST_EXAMPLE)).returncode == 0, done.stderr
    course = EXAMPLES / "courses" / "circuits.yaml"
    for command in (["validate", course], ["plugins"], ["simulate", course, "--learners", "5"]):
        subprocess.run([python.with_name("graspkit"), *command], cwd=tmp_path, check=True)
    for shipped in ("py.typed", "schemas/course.schema.json"):
        assert list(tmp_path.glob(f"env/lib/*/site-packages/graspkit/{shipped}"))
    for extra in ("sql", "django", "fsrs", "html", "analysis", "xml"):
        assert f"graspkit[{extra}]" in run(python, USES[extra]).stderr.splitlines()[-1]


@pytest.mark.parametrize("extra", USES)
@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_each_extra_alone(tmp_path, version, source, extra):
    python = environment(tmp_path, version, f"graspkit[{extra}] @ {source}")
    assert (done := run(python, USES[extra])).returncode == 0, done.stderr


def test_the_lowest_declared_versions_pass_the_tests(tmp_path):
    lowest = tmp_path / "lowest.txt"
    declared = ["--extra", "all", "--extra", "test", "--resolution", "lowest-direct"]
    uv("pip", "compile", ROOT / "pyproject.toml", *declared, "--output-file", lowest, check=True)
    plugin = next(EXAMPLES.glob("*/pyproject.toml")).parent
    python = environment(
        tmp_path, "3.11", "--constraint", lowest, "--editable", f"{ROOT}[dev]", plugin
    )
    path = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [python, "-m", "pytest", "-q", "-n", "auto"], cwd=ROOT, env=os.environ | path, check=True
    )
