"""What to practise next: the frontier, selectors, Fast-Forward, diagnostics, exams, grading."""

from graspkit.practice.candidates import Candidate, Candidates
from graspkit.practice.protocols import FastForward, Selector
from graspkit.practice.view import LearnerView

__all__ = ["Candidate", "Candidates", "FastForward", "LearnerView", "Selector"]
