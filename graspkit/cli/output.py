"""Printing for every command: results to standard output, notes to standard error."""

import argparse
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from graspkit.values import to_json

# Control characters other than newline and tab, those that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def add_format(parser: argparse.ArgumentParser, *others: str) -> None:
    """Give a command its `--format` option."""
    parser.add_argument("--format", choices=("text", "json", *others), default="text")


def printable(text: str) -> str:
    """Text with terminal control codes spelt out, so that users' text stays text."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def show(text: str) -> None:
    print(printable(text))


def show_json(value: object) -> None:
    print(to_json(value, indent=2))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    """Give a function to call with the share that is done. Only a terminal shows the bar."""
    shown = ""

    def draw(share: float) -> None:
        nonlocal shown
        line = f"{label}: {share:4.0%} |{'#' * int(share * 25):<25}|"
        if line != shown and sys.stderr.isatty():
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            shown = line

    try:
        yield draw
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def width(text: str) -> int:
    """The terminal columns that text takes."""
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> str:
    """Aligned columns: the first `left` flush left, the rest flush right."""
    lines = [[" ".join(printable(str(cell)).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - width(cell))
        return cell + gap if column < left else gap + cell

    return "\n".join(
        "  ".join(padded(column, cell) for column, cell in enumerate(line)).rstrip()
        for line in lines
    )
