"""For course authors: `validate` a course, `diff` two versions, and draw a `diagram`.

`discovery` finds the files, the `course` package reports their structural faults, `checks` adds
the rest, and `levels` applies the project's choices. `rules` lists every rule.
"""

from graspkit.validation.changes import Change, Diff, Impact, diff
from graspkit.validation.checking import validate
from graspkit.validation.diagrams import diagram
from graspkit.validation.report import Report
from graspkit.validation.rules import RULES, Rule
from graspkit.validation.schemas import json_schema, write_schemas

__all__ = [
    "RULES",
    "Change",
    "Diff",
    "Impact",
    "Report",
    "Rule",
    "diagram",
    "diff",
    "json_schema",
    "validate",
    "write_schemas",
]
