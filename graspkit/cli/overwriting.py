"""Checks a command's output paths, so that a typing mistake cannot overwrite a log or a model."""

import os
import re
from collections.abc import Iterable

from graspkit.errors import InputError

_SQLITE_URL = re.compile(r"\s*sqlite[\w+]*:///(?:file:)?([^?]+)")


def refuse_overwriting(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse to write over an input, be it a file or a SQLite URL, or to write one file twice."""
    taken = {}
    for name in filter(None, inputs):
        database = _SQLITE_URL.match(name)
        taken[os.path.realpath(database[1] if database else name)] = f"{name}, which is an input"
    for name in filter(None, outputs):
        if (path := os.path.realpath(name)) in taken:
            raise InputError(f"Writing {name} would overwrite {taken[path]}. Name another file.")
        taken[path] = "another output"
