"""Runs the examples of the README and the manual, a page at a time, as a reader would.

Python blocks share one namespace. In console blocks, `$ graspkit` lines are run, and must exit 0
unless they end in `# exits 1`. A block with a title is first saved under that name.
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import EXAMPLES, ROOT

BLOCK = re.compile(r'^```(\w*)(?: +title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def steps(page):
    """Python statements that do what the page shows."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        language, title, body = block.groups()
        if title:
            yield f"_save({title!r}, {body!r})"
        elif language == "python":
            padded = "\n" * (text.count("\n", 0, block.start()) + 1) + body
            yield f"exec(compile({padded!r}, {page.name!r}, 'exec'))"
        elif language == "console":
            for line in body.replace("\\\n", " ").splitlines():
                if line.startswith("$ graspkit"):
                    yield f"_run({line[2:]!r}, {int(line.endswith('# exits 1'))})"


PRELUDE = f"""
def _save(name, text):
    import pathlib
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text, encoding="utf-8")

def _run(line, status):
    import subprocess
    command = {shlex.quote(sys.executable)!r} + " -m " + line
    done = subprocess.run(command, shell=True, capture_output=True, text=True, input="")
    assert done.returncode == status, (line, done.returncode, done.stdout, done.stderr)
"""

PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(steps(page))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "page.py").write_text("\n".join([PRELUDE, *steps(page)]), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_demo_shows_each_part_of_the_loop():
    shown = subprocess.check_output([sys.executable, EXAMPLES / "demo.py"], text=True)
    for part in (
        "ohms-law waits for: voltage, current, resistance",
        "voltage: in_progress",
        "earned: 100% of the goal",
        "Predicted accuracy without help",
        "(3+x)(x+2) is right",
        "x^2+5x+6 is wrong",
        "fast-forward:",
        "review: ",
        "Voltage is mastered. It rests on unaided answers.",
    ):
        assert part in " ".join(shown.split())


def test_the_library_loads_no_extra():
    program = (
        "import sys, graspkit as gk\n"
        f"gk.Tutor(gk.load_course({str(EXAMPLES / 'courses' / 'circuits.yaml')!r})).next('ada')\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sqlalchemy", "numpy", "polars", "numba", "fsrs", "pytest"} & set(loaded)
