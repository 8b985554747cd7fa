"""The adaptive diagnostic: what a learner probably knows, and what to ask next.

`prior` says which kinds of learner to expect, `posterior` samples what this one knows, `questions`
picks what to ask, and `assessment` decides when to stop. `lanes` is the arithmetic they run on.
"""

from graspkit.assessment.diagnostic.assessment import Assessment, Diagnostic

__all__ = ["Assessment", "Diagnostic"]
