"""What to practise next, and what one step of practice does to a learner."""

from graspkit.practice.candidates import Candidates, Selector
from graspkit.practice.fast_forward import FastForward
from graspkit.practice.offers import Candidate
from graspkit.practice.view import LearnerView

__all__ = ["Candidate", "Candidates", "FastForward", "LearnerView", "Selector"]
