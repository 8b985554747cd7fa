"""Importing, loading, validating, comparing, drawing and writing courses.

The peer of loading is PyYAML's C loader alone, which checks nothing and keeps no positions.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from graspkit.course import build_course, dump_course, load_course
from graspkit.validation import diagram, diff, validate
from tests.benchmarks.harness import Row, seconds, whole_process
from tests.course.samples import chain
from tests.support import DATA, EXAMPLES

GRASPKIT = [sys.executable, "-m", "graspkit"]


def command(name, *words, target="", repeats=3, status=0):
    taken, peak = whole_process([*GRASPKIT, *map(str, words)], repeats, status)
    return Row(f"graspkit {words[0]}, {name}", taken, "s", target, peak_mb=peak)


def calls(name, path, repeats):
    course, text = load_course(path), path.read_bytes()
    bare = seconds(lambda: yaml.load(text, yaml.CSafeLoader), repeats) * 1e3
    loading = seconds(lambda: load_course(path), repeats) * 1e3
    yield Row(f"load_course, {name}", loading, "ms", "", "yaml.CSafeLoader", bare)
    other = load_course(path)
    for call, run in {
        "validate": lambda: validate(path),
        "diff": lambda: diff(course, other),
        "diagram": lambda: diagram(course),
        "build_course": lambda: build_course(course.files[0]),
        "dump_course": lambda: dump_course(course),
    }.items():
        yield Row(f"{call}, {name}", seconds(run, repeats) * 1e3, "ms")


def oatutor(content, folder):
    library = Path(folder, "library.yaml")
    yield command("OATutor's library", "import", content, "-o", library, target="30", repeats=1)
    text = library.read_bytes()
    bare = seconds(lambda: yaml.load(text, yaml.CSafeLoader), 1)
    loading = seconds(lambda: load_course(library), 3)
    yield Row("load_course, OATutor's library", loading, "s", "2", "yaml.CSafeLoader", bare)
    yield command("OATutor's library", "validate", library, repeats=1)


def many_files(folder, count=200):
    """One course of 2,000 concepts and 6,000 problems, as one file and as many."""
    data = yaml.load(chain(2_000, problems=3), yaml.CSafeLoader)
    concepts, size = data["concepts"], len(data["concepts"]) // count
    files = {"one.yaml": data, "many.yaml": {"course": data["course"], "include": ["units/*.yaml"]}}
    for n in range(count):
        files[f"units/{n}.yaml"] = {"concepts": concepts[n * size : (n + 1) * size]}
    Path(folder, "units").mkdir()
    for name, content in files.items():
        Path(folder, name).write_text(yaml.dump(content, Dumper=yaml.CSafeDumper))
    one = seconds(lambda: load_course(Path(folder, "one.yaml")), 5)
    many = seconds(lambda: load_course(Path(folder, "many.yaml")), 5)
    yield Row(f"load_course, {count} files against one", many / one, "times", "1.5")


def measure():
    with TemporaryDirectory() as folder:
        yield from many_files(folder)
    code = f"import graspkit; graspkit.load_course({str(EXAMPLES / 'courses/circuits.yaml')!r})"
    taken, peak = whole_process([sys.executable, "-c", code], 7)
    yield Row("import graspkit and load a small course", taken, "s", "0.35", peak_mb=peak)
    if (real := DATA / "courses/electrical-nec.yaml").exists():
        name = "largest real course"
        yield command(name, "validate", real, target="0.21", repeats=7)
        yield command("all real courses", "validate", real.parent)
        yield command(name, "diff", real, real)
        yield command(name, "graph", real)
        yield from calls(name, real, 7)
    with TemporaryDirectory() as folder:
        if content := os.environ.get("GRASPKIT_OATUTOR"):  # a clone of CAHLR/OATutor-Content
            yield from oatutor(content, folder)

        def written(name, text):
            Path(folder, name).write_text(text)
            return Path(folder, name)

        for size, target in ((2_000, ""), (20_000, "4"), (200_000, "")):
            path = written(f"{size}.yaml", chain(size))
            repeats = 1 if size > 20_000 else 3
            yield command(f"chain of {size:,}", "validate", path, target=target, repeats=repeats)
        name, path = "chain of 20,000", Path(folder, "20000.yaml")
        yield command(name, "diff", path, path, repeats=1)
        yield command(name, "graph", path, repeats=1)
        yield from calls(name, path, 1)
        taught = written("taught.yaml", chain(20_000, problems=3))
        yield command(f"{name} with 60,000 problems", "validate", taught, repeats=1)
        faulty = written("faulty.yaml", chain(20_000).replace("difficulty", "dificulty"))
        yield command(f"{name} with 20,000 faults", "validate", faulty, repeats=1, status=1)
        for name, status, text in (
            ("4 MB, sound", 0, chain(36_000)),
            ("4 MB, all faults", 1, f"course: {{id: c}}\nconcepts: [{'1,' * 1_900_000}]"),
        ):
            yield command(name, "validate", written("4.yaml", text), repeats=1, status=status)
        rows = "".join(f"c{n},Concept {n},c{n - 1}; c{n // 2}\n" for n in range(1, 20_000))
        sheet = written("sheet.csv", f"id,name,prerequisites\nc0,First,\n{rows}")
        yield command("20,000 rows", "import", sheet, "-o", Path(folder, "o.yaml"), repeats=1)
