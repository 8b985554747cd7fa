"""A lesson is written in the course, or names the file that holds it."""

import re

_is_path = re.compile(r"[\w./-]+\.(?:md|txt|html)", re.IGNORECASE).fullmatch


def lesson_file(lesson: str | None) -> str | None:
    """The path that an instruction or worked example names, if that is all it says."""
    text = (lesson or "").strip()
    return text if _is_path(text) else None
