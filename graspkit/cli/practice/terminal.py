"""Lines to and from the learner, wrapped to the terminal, with a course's text kept as text."""

import shutil
import sys
import textwrap
from contextlib import suppress
from typing import TextIO

from graspkit.cli.output import printable

_WIDEST = 100


class Terminal:
    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._is_live = sys.stdin.isatty()
        if self._is_live:
            with suppress(ImportError):  # Windows has none, and edits lines itself
                import readline  # noqa: F401

    def say(self, text: str = "", label: str = "") -> None:
        """Print wrapped text.

        Line breaks and indentation are kept, for code. Lines after the first are indented to follow
        the label.
        """
        width = min(shutil.get_terminal_size().columns, _WIDEST) - 1
        hanging = " " * len(label)
        for line in printable(text).rstrip().split("\n"):
            wrapped = textwrap.fill(
                line,
                width,
                initial_indent=label,
                subsequent_indent=hanging,
                break_long_words=False,
                break_on_hyphens=False,
            )
            print(wrapped or label.rstrip(), file=self._out)
            label = hanging

    def ask(self) -> str:
        """The next line that is not empty. Raises EOFError when input ends."""
        while True:
            if self._is_live and self._out is sys.stdout:
                line = input("> ")
            else:
                print("> ", end="", file=self._out, flush=True)
                line = input()
            if not self._is_live:
                self.say(line)
            if line.strip():
                return line.strip()
