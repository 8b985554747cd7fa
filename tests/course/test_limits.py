import gc
import subprocess
import sys

import pytest

from graspkit.course import build_course, save_course
from graspkit.errors import InputError
from tests.course.samples import faults

HEAD = "course: {id: c}\n"
LAUGHS = "x-0: &a0 [x, x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(45))
MERGES = "x-0: &a0 {k: v}\n" + "".join(
    f"x-{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(45)
)
PAST_A_LIMIT = {
    "aliases": lambda: LAUGHS,
    "merges": lambda: MERGES,
    "aliased text": lambda: f"x-a: &a {'x' * 10**6}\nx-b: [{'*a, ' * 10**4}]",
    "nested lists": lambda: "x-a: " + "[" * 10**6,
    "nested blocks": lambda: "x-a:\n" + "- " * 10**5,
    "nested aliases": lambda: (
        "x-0: &a0 []\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))
    ),
    "aliased faults": lambda: (
        f"x-k: &k {{problems: [{'1, ' * 400}]}}\n"
        f"concepts: [{{id: a, knowledgePoints: [{'*k, ' * 400}]}}]"
    ),
    "empty lists": lambda: f"x-a: [{'[],' * 4_000_000}]",
    "short items": lambda: "x-a:\n" + "- a\n" * 2_000_000,
    "faulty items": lambda: f"concepts: [{'1,' * 1_900_000}]",
    "faulty inner items": lambda: f"concepts: [{('{id: a, tags: [' + '[],' * 900 + ']},') * 900}]",
    "unknown keys": lambda: "".join(f"k{n}: 1\n" for n in range(400_000)),
    "repeated keys": lambda: "x-a:\n" * 600_000,
    "repeated ids": lambda: f"concepts: [{'{id: a},' * 250_000}]",
    "size": lambda: "#" * (32 * 2**20),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20, 400 * 2**20))
import graspkit
for path in sys.argv[1:]:
    print(*[found.rule for found in graspkit.validate(path).findings])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path):
    paths = [tmp_path / name for name in PAST_A_LIMIT]
    for path, text in zip(paths, PAST_A_LIMIT.values(), strict=True):
        path.write_text(HEAD + text())
    printed = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True)
    assert printed.splitlines() == ["limit"] * len(paths)


@pytest.mark.slow
def test_faults_between_parts_stop_at_the_limit():
    found = faults(HEAD + f"concepts: [{{id: a, prerequisites: [{'z,' * 100_100}]}}]")
    assert [finding.rule for finding in found] == ["limit", *["dangling-reference"] * 100_000]


@pytest.mark.slow
def test_a_course_that_could_not_be_loaded_again_is_not_saved(tmp_path):
    for text in ("é" * 2**24, "a," * 2_000_001):
        course = build_course({"course": {"id": "c", "description": text}})
        with pytest.raises(InputError, match="could not be loaded again"):
            save_course(course, tmp_path / "course.yaml")
    assert not list(tmp_path.iterdir())


def test_nesting_is_read_up_to_the_limit():
    assert not faults(HEAD + "x-a: " + "[" * 49 + "]" * 49)
    assert [found.rule for found in faults(HEAD + "x-a: " + "[" * 50 + "]" * 50)] == ["limit"]


@pytest.mark.parametrize("line", ["x-a: &a [*a]", "x-a: !!python/object/apply:os.getcwd []"])
def test_recursive_aliases_and_python_tags_are_refused(line):
    assert [(found.rule, found.line) for found in faults(HEAD + line)] == [("syntax", 2)]


def test_loading_leaves_the_garbage_collector_as_it_was():
    assert faults("course: 1")
    assert gc.isenabled()
