"""The facade vendors hold, and the values it returns."""

from graspkit.events.types import Event
from graspkit.mastery.tracer import ConceptState, Transition
from graspkit.practice.study_plan import Activity, GoalPath, StudyPlan
from graspkit.practice.tasks import Task
from graspkit.stores.cohorts import ConceptRow, TransitionPage
from graspkit.tutor.reading import ClassView, Evidence, Explanation, Override, Preview, Progress
from graspkit.tutor.tutor import Tutor
from graspkit.tutor.writing import BatchResult, RecordResult, Rejection

__all__ = [
    "Activity",
    "BatchResult",
    "ClassView",
    "ConceptRow",
    "ConceptState",
    "Event",
    "Evidence",
    "Explanation",
    "GoalPath",
    "Override",
    "Preview",
    "Progress",
    "RecordResult",
    "Rejection",
    "StudyPlan",
    "Task",
    "Transition",
    "TransitionPage",
    "Tutor",
]
