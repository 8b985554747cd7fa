"""Conformance checks for the authors of plugins and stores.

Each plugin check takes what a `Tutor` or a course would: a registered name, a mapping with `name`
and `options`, or an object. It returns nothing, or raises `ConformanceError`.
"""

from graspkit.testing.conformance import ConformanceError
from graspkit.testing.graders import check_grader
from graspkit.testing.mastery import check_evidence_rule, check_memory_model
from graspkit.testing.practice import check_fast_forward, check_selector
from graspkit.testing.stores import check_store

__all__ = [
    "ConformanceError",
    "check_evidence_rule",
    "check_fast_forward",
    "check_grader",
    "check_memory_model",
    "check_selector",
    "check_store",
]
