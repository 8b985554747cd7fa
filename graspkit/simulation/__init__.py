"""Simulated learners, run on the real engine, to compare selectors and Fast-Forward strategies.

`comparison` sets up the runs and `workers` spreads them over cores. In each `session`, a learner
answers what the engine serves; `results` sums up the outcomes. `population` says what a learner
must be able to do, and `learners` has the built-in ones.
`figures` needs the analysis extra, so it is imported by name.
"""

from graspkit.simulation.afm_table import read_afm
from graspkit.simulation.comparison import simulate
from graspkit.simulation.learners import AfmLearners, BktLearners
from graspkit.simulation.population import Learner, Population, Question
from graspkit.simulation.results import Comparison, ConceptResult, Likeness, Realism, Run

__all__ = [
    "AfmLearners",
    "BktLearners",
    "Comparison",
    "ConceptResult",
    "Learner",
    "Likeness",
    "Population",
    "Question",
    "Realism",
    "Run",
    "read_afm",
    "simulate",
]
