"""The facade vendors hold, and the values it returns."""

from graspkit.events.types import Event
from graspkit.mastery.concept_state import ConceptState
from graspkit.practice.tasks import Task
from graspkit.tutor.explanation import Evidence, Explanation
from graspkit.tutor.overviews import ClassView, Preview, Progress
from graspkit.tutor.results import BatchResult, RecordResult, Transition
from graspkit.tutor.tutor import Tutor

__all__ = [
    "BatchResult",
    "ClassView",
    "ConceptState",
    "Event",
    "Evidence",
    "Explanation",
    "Preview",
    "Progress",
    "RecordResult",
    "Task",
    "Transition",
    "Tutor",
]
