"""The grader of a `fill_blank` step, under the name that its entry point gives."""

from graspkit.grading.text import TextGrader

__all__ = ["TextGrader"]
