"""YAML in; a frozen `Course`, or its structural faults, out.

On the way: `yaml_reader` (text to a `Document`), `shapes` (to the models in `specs`), `sources`
(a manifest's files), and `building` (to the values in `model`). `writing` leads back.
"""

from graspkit.course.findings import CourseError, Finding, Severity
from graspkit.course.loading import build_course, load_course, parse_course
from graspkit.course.model import (
    Concept,
    Course,
    Exam,
    KnowledgePoint,
    Problem,
    ProblemType,
    Section,
    Step,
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
    "build_course",
    "dump_course",
    "load_course",
    "parse_course",
    "save_course",
]
