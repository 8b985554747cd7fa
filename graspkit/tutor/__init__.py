"""The facade vendors hold, and the values it returns."""

from graspkit.tutor.explanation import Evidence, Explanation
from graspkit.tutor.overviews import ClassView, Preview, Progress
from graspkit.tutor.results import BatchResult, RecordResult, Transition
from graspkit.tutor.tutor import Tutor

__all__ = [
    "BatchResult",
    "ClassView",
    "Evidence",
    "Explanation",
    "Preview",
    "Progress",
    "RecordResult",
    "Transition",
    "Tutor",
]
