"""Marking typed answers. The peer, where it is installed, is Math-Verify, which uses SymPy.

With GRASPKIT_OATUTOR naming a checkout of OATutor's content, it also marks every typed key there.
"""

import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from statistics import median
from tempfile import TemporaryDirectory

import graspkit as gk
from graspkit.grading.latex import readable_maths
from tests.benchmarks.harness import Row, seconds
from tests.grading.steps import mark, problem

NUMBERS = [
    ("42", "42"),
    ("0.375", "3/8"),
    ("1500", "1,500"),
    (r"\frac{3}{2}", "1 1/2"),
    ("0.0052", "5.2e-3"),
    ("-7", "7"),
    ("0.125", "12.5%"),
]
EXPRESSIONS = [
    (r"\frac{x+1}{2}", "x/2+1/2"),
    ("x^2+5x+6", "(x+2)(x+3)"),
    ("x^2+5x+6", "(x+1)(x+6)"),
    (r"\frac{5x-12}{(x-3)(x-2)}", "3/(x-3)+2/(x-2)"),
    (r"2\sqrt{3}", r"\sqrt{12}"),
    (r"\sin(2x)", r"2\sin(x)\cos(x)"),
    ("y=2x+3", "2x-y=-3"),
]
# Each is as costly as the limits allow, and most agree with the key at every point.
HOSTILE = [
    "9^9^9^9",
    "(x+1)^99999",
    "x" + "+x-x" * 99,
    "x+0(" + "+".join(["arcsin(x+i)"] * 30) + ")",
    "x+0(" + "+".join(["(x+i)^999"] * 45) + ")",
    "x+0(" + "+".join(["1.0000001^999999"] * 90) + ")",
    "a" + "\u0301\u0316" * 999,
    "(" * 2000,
    r"\pi " + "U" * 1990,
]
FIRST_CALL = """
import sys, time, graspkit as gk
step = "{concepts: [a], type: expression, correct: x/2}"
text = "{course: {id: c, locale: de}, concepts: [{id: a}], problems: [{id: p, steps: [%s]}]}"
asked = gk.parse_course(text % step).problems["p"]
if sys.argv[1] == "with":
    gk.present(asked, seed=0)
start = time.perf_counter()
assert gk.grade(asked, "0,5x")
print(time.perf_counter() - start)
"""


def typical(kind, pairs):
    return median(seconds(partial(mark, problem(kind, key), typed), 101) for key, typed in pairs)


def peer(pairs):
    """Its key is parsed beforehand, as ours is cached."""
    if not find_spec("math_verify"):
        return None
    from math_verify import parse, verify

    def once(key, typed):
        return verify(key, parse(f"${typed}$"))

    return median(seconds(partial(once, parse(f"${key}$"), typed), 9) for key, typed in pairs)


def library(source):
    with TemporaryDirectory() as folder:
        gk.import_course(source, f"{folder}/library.yaml")
        course = gk.load_course(f"{folder}/library.yaml")
    typed = [
        (asked, index, step)
        for asked in course.problems.values()
        for index, step in enumerate(asked.steps)
        if step.question_type.input == "text"
    ]
    right, times = 0, {kind: [] for kind in ("fill_blank", "number", "expression")}
    for asked, index, step in typed:
        with suppress(gk.GraspkitError):
            right += gk.grade(asked, step.correct, step=index).correct
        # Adding 0 keeps an expression from being recognised as the very key.
        answer = readable_maths(step.correct) + "+0" * (step.type == "expression")
        if not step.require_form:
            times[step.type].append(seconds(partial(mark, asked, answer, step=index), 1))
    name = f"OATutor's {len(typed):,} typed keys that mark themselves right"
    yield Row(name, right, "keys", "99.5%")
    for kind, taken in times.items():
        yield Row(f"OATutor, median {kind}", median(taken) * 1e6, "µs")
    yield Row("OATutor, slowest", max(map(max, times.values())) * 1e3, "ms", "100")


def measure():
    for kind, pairs, target in (("number", NUMBERS, "50"), ("expression", EXPRESSIONS, "5,000")):
        theirs = peer(pairs)
        ours = typical(kind, pairs) * 1e6
        yield Row(
            f"grade, median {kind}", ours, "µs", target, "Math-Verify", theirs and theirs * 1e6
        )
    yield Row("grade, text", typical("fill_blank", [("group by", "GROUP BY")]) * 1e6, "µs")
    slowest = max(
        seconds(partial(mark, problem(kind, key), typed), 3)
        for kind, key in (("fill_blank", "x"), ("number", "1"), ("expression", "x+a-a+b-b+c-c"))
        for typed in HOSTILE
    )
    yield Row("grade, slowest hostile answer", slowest * 1e3, "ms", "100")
    for shown in ("with", "without"):
        runs = [
            subprocess.check_output([sys.executable, "-c", FIRST_CALL, shown]) for _ in range(3)
        ]
        name = f"first grade in a process, {shown} present before it"
        yield Row(name, median(map(float, runs)) * 1e3, "ms", "100")
    if source := os.environ.get("GRASPKIT_OATUTOR"):
        yield from library(source)
