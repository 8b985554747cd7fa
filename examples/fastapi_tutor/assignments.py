"""The work that is set. The tutor does not store it, so this app reads it from a file."""

import json
import os
from pathlib import Path

import graspkit as gk

from .settings import course


def assignments() -> list[gk.Assignment]:
    """The same for the whole class. Take each learner's from your own database instead."""
    if not (path := os.environ.get("ASSIGNMENTS")):
        return []
    return [gk.Assignment(**each) for each in json.loads(Path(path).read_text("utf-8-sig"))]


def title(assignment: gk.Assignment) -> str:
    named = {**course.concepts, **course.sections, **course.goals}
    ids = [assignment.goal] if isinstance(assignment.goal, str) else assignment.goal
    return ", ".join(named[each].name if each in named else each for each in ids)
