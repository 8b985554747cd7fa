"""The file format as pydantic models. Use them to build a course from Python objects."""

from graspkit.course.specs.academy import AcademyFile, AcademyHeader, CourseEntry, PartSpec
from graspkit.course.specs.content import (
    CalloutBlock,
    ImageBlock,
    KnowledgePointSpec,
    LinkBlock,
    MultiStepProblemSpec,
    ProblemSpec,
    StepSpec,
    VideoBlock,
)
from graspkit.course.specs.course import (
    BlueprintEntry,
    ConceptSpec,
    CourseFile,
    CourseHeader,
    EncompassingSpec,
    ExamSpec,
    GoalSpec,
    SectionSpec,
)
from graspkit.course.specs.policy import (
    BktSpec,
    ChecksSpec,
    DiagnosticSpec,
    MasterySpec,
    PluginSpec,
    PolicySpec,
    RemediationSpec,
    ReviewSpec,
)

__all__ = [
    "AcademyFile",
    "AcademyHeader",
    "BktSpec",
    "BlueprintEntry",
    "CalloutBlock",
    "ChecksSpec",
    "ConceptSpec",
    "CourseEntry",
    "CourseFile",
    "CourseHeader",
    "DiagnosticSpec",
    "EncompassingSpec",
    "ExamSpec",
    "GoalSpec",
    "ImageBlock",
    "KnowledgePointSpec",
    "LinkBlock",
    "MasterySpec",
    "MultiStepProblemSpec",
    "PartSpec",
    "PluginSpec",
    "PolicySpec",
    "ProblemSpec",
    "RemediationSpec",
    "ReviewSpec",
    "SectionSpec",
    "StepSpec",
    "VideoBlock",
]
