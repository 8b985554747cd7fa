"""Embeddable knowledge tracing: load a course, hold a `Tutor`, ask what is next, record answers.

Names are imported on first use, so a command pays only for what it needs. The optional parts are
`graspkit.analysis`, `graspkit.render`, `graspkit.simulation` and `graspkit.testing`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# To export a name, import it here for type checkers and add it to `__all__`. If it is neither an
# error nor exported by `graspkit.tutor`, also say in `_HOMES` where it is.
if TYPE_CHECKING:
    from graspkit.course import (
        BktParameters,
        Course,
        CourseError,
        Finding,
        InputKind,
        MasteryPolicy,
        PluginChoice,
        Problem,
        ProblemType,
        Severity,
        Step,
        TextFormat,
        Variable,
        load_course,
        parse_course,
    )
    from graspkit.errors import (
        ConflictError,
        DataError,
        GraspkitError,
        InputError,
        MissingExtraError,
        NotFoundError,
        PluginError,
        StoreError,
        UnreadableError,
    )
    from graspkit.events.assistance import Assistance
    from graspkit.events.types import EventType, TaskKind
    from graspkit.grading import BlankView, Grade, ProblemView, grade, present, variant_of
    from graspkit.importing import export_concepts, import_course, merge_prerequisites
    from graspkit.knowledge.model import Validity
    from graspkit.knowledge.model_file import load_model
    from graspkit.mastery.machine import Basis, MasteryState
    from graspkit.tutor import (
        Activity,
        Assignment,
        BatchResult,
        ClassView,
        ConceptRow,
        ConceptState,
        Event,
        Evidence,
        ExamStanding,
        ExamUpdate,
        ExamView,
        Explanation,
        Forecast,
        GoalPath,
        Hint,
        Lesson,
        LessonPart,
        Override,
        Preview,
        Progress,
        RecordResult,
        Rejection,
        StuckReason,
        StudyPlan,
        SubmitResult,
        Task,
        TaskView,
        Transition,
        TransitionPage,
        Tutor,
    )
    from graspkit.tutor.asynchronous import AsyncTutor
    from graspkit.validation import Report, validate
    from graspkit.values import to_json

__all__ = [
    "Activity",
    "Assignment",
    "Assistance",
    "AsyncTutor",
    "Basis",
    "BatchResult",
    "BktParameters",
    "BlankView",
    "ClassView",
    "ConceptRow",
    "ConceptState",
    "ConflictError",
    "Course",
    "CourseError",
    "DataError",
    "Event",
    "EventType",
    "Evidence",
    "ExamStanding",
    "ExamUpdate",
    "ExamView",
    "Explanation",
    "Finding",
    "Forecast",
    "GoalPath",
    "Grade",
    "GraspkitError",
    "Hint",
    "InputError",
    "InputKind",
    "Lesson",
    "LessonPart",
    "MasteryPolicy",
    "MasteryState",
    "MissingExtraError",
    "NotFoundError",
    "Override",
    "PluginChoice",
    "PluginError",
    "Preview",
    "Problem",
    "ProblemType",
    "ProblemView",
    "Progress",
    "RecordResult",
    "Rejection",
    "Report",
    "Severity",
    "Step",
    "StoreError",
    "StuckReason",
    "StudyPlan",
    "SubmitResult",
    "Task",
    "TaskKind",
    "TaskView",
    "TextFormat",
    "Transition",
    "TransitionPage",
    "Tutor",
    "UnreadableError",
    "Validity",
    "Variable",
    "export_concepts",
    "grade",
    "import_course",
    "load_course",
    "load_model",
    "merge_prerequisites",
    "parse_course",
    "present",
    "to_json",
    "validate",
    "variant_of",
]

_HOMES = {
    "course": (
        "BktParameters",
        "Course",
        "CourseError",
        "Finding",
        "MasteryPolicy",
        "PluginChoice",
        "Problem",
        "ProblemType",
        "Variable",
        "InputKind",
        "Severity",
        "Step",
        "TextFormat",
        "load_course",
        "parse_course",
    ),
    "events.types": ("EventType", "TaskKind"),
    "events.assistance": ("Assistance",),
    "mastery.machine": ("Basis", "MasteryState"),
    "knowledge.model": ("Validity",),
    "knowledge.model_file": ("load_model",),
    "importing": ("export_concepts", "import_course", "merge_prerequisites"),
    "grading": ("BlankView", "Grade", "ProblemView", "grade", "present", "variant_of"),
    "tutor.asynchronous": ("AsyncTutor",),
    "validation": ("Report", "validate"),
    "values": ("to_json",),
}
_PACKAGES = ("analysis", "render", "simulation", "stores", "testing", "validation")

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name):
        if name in _PACKAGES:
            return import_module(f"graspkit.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'graspkit' has no attribute {name!r}")
        usual = "errors" if name.endswith("Error") else "tutor"
        home = next((module for module, names in _HOMES.items() if name in names), usual)
        value = globals()[name] = getattr(import_module(f"graspkit.{home}"), name)
        return value

    def __dir__():
        return [*__all__, *_PACKAGES]
