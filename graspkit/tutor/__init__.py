"""The `Tutor` class that apps call, and the values that it returns."""

from graspkit.assessment.exams import ExamStanding
from graspkit.events.types import Event
from graspkit.mastery.tracer import ConceptState
from graspkit.practice.forecast import Forecast
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.practice.stuck import StuckReason
from graspkit.practice.study_plan import Activity, GoalPath, StudyPlan
from graspkit.practice.tasks import Task
from graspkit.stores.cohorts import ConceptRow, TransitionPage
from graspkit.tutor.assignments import Assignment
from graspkit.tutor.explaining import Evidence, Explanation, Override
from graspkit.tutor.reading import ClassView, Preview, Progress
from graspkit.tutor.results import BatchResult, RecordResult, Rejection, SubmitResult
from graspkit.tutor.showing import ExamView, Hint, Lesson, LessonPart, TaskView
from graspkit.tutor.tutor import Tutor

__all__ = [
    "Activity",
    "Assignment",
    "BatchResult",
    "ClassView",
    "ConceptRow",
    "ConceptState",
    "Event",
    "Evidence",
    "ExamStanding",
    "ExamUpdate",
    "ExamView",
    "Explanation",
    "Forecast",
    "GoalPath",
    "Hint",
    "Lesson",
    "LessonPart",
    "Override",
    "Preview",
    "Progress",
    "RecordResult",
    "Rejection",
    "StuckReason",
    "StudyPlan",
    "SubmitResult",
    "Task",
    "TaskView",
    "Transition",
    "TransitionPage",
    "Tutor",
]
