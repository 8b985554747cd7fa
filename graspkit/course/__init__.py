"""Reads YAML into a frozen `Course`, or reports why it cannot be one.

`loading` calls each stage in turn. `yaml_reader` turns text into a `Document`, which knows where
each value is. `spec_reader` checks it against the file format in `specs`. `sources` does both for
every file of an academy, and `including` for the files that a course includes.
`building` resolves references and defaults, giving the values in
`model`. `writing` turns a course back into YAML. `question_types` has a class for each type of
question.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graspkit.course.findings import CourseError, Finding, Severity
from graspkit.course.model import (
    Concept,
    Course,
    Exam,
    Goal,
    KnowledgePoint,
    Problem,
    ProblemType,
    Section,
    Step,
    TextFormat,
)
from graspkit.course.policy import (
    BktParameters,
    CheckPolicy,
    DiagnosticPolicy,
    MasteryPolicy,
    PluginChoice,
    Policy,
    RemediationPolicy,
    ReviewPolicy,
)
from graspkit.course.question_types.base import InputKind
from graspkit.course.variables import Variable

if TYPE_CHECKING:
    from graspkit.course.loading import build_course, load_course, parse_course
    from graspkit.course.writing import dump_course, save_course

__all__ = [
    "BktParameters",
    "CheckPolicy",
    "Concept",
    "Course",
    "CourseError",
    "DiagnosticPolicy",
    "Exam",
    "Finding",
    "Goal",
    "InputKind",
    "KnowledgePoint",
    "MasteryPolicy",
    "PluginChoice",
    "Policy",
    "Problem",
    "ProblemType",
    "RemediationPolicy",
    "ReviewPolicy",
    "Section",
    "Severity",
    "Step",
    "TextFormat",
    "Variable",
    "build_course",
    "dump_course",
    "load_course",
    "parse_course",
    "save_course",
]

# Imported on first use: they load pydantic and PyYAML, which the values above do not need.
_HOMES = {
    **dict.fromkeys(("build_course", "load_course", "parse_course"), "loading"),
    **dict.fromkeys(("dump_course", "save_course"), "writing"),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
