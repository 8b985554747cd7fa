"""What `graspkit audit` and `graspkit validity` share."""

import argparse
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from graspkit.errors import InputError

_WIDTH = 88


def add_study_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--no-fit", dest="fit", action="store_false", help="use the default BKT parameters")
    add(
        "--threshold",
        type=float,
        default=0.95,
        metavar="X",
        help="the P(learned) that counts as mastered (default: 0.95)",
    )
    add("--html", metavar="FILE", help="also write a self-contained report")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse to write over an input, or to write one file twice."""
    taken = {Path(name.removeprefix("sqlite:///")).resolve() for name in inputs if name}
    for name in filter(None, outputs):
        if Path(name).resolve() in taken:
            raise InputError(f"{name} would be overwritten. Name another file to write.")
        taken.add(Path(name).resolve())


def verdict_text(verdict: Sequence[str]) -> str:
    answer, *support = verdict
    points = (
        textwrap.fill(point, _WIDTH, initial_indent="- ", subsequent_indent="  ")
        for point in support
    )
    return "\n".join([textwrap.fill(answer, _WIDTH), *points])
