"""What `graspkit audit` and `graspkit validity` share."""

import argparse
import textwrap
from collections.abc import Sequence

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


def verdict_text(verdict: Sequence[str]) -> str:
    answer, *support = verdict
    points = (
        textwrap.fill(point, _WIDTH, initial_indent="- ", subsequent_indent="  ")
        for point in support
    )
    return "\n".join([textwrap.fill(answer, _WIDTH), *points])
