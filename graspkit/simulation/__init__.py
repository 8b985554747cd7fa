"""Simulated learners, run on the real engine, to compare selectors and Fast-Forward strategies.

`comparison` sets up the runs and `workers` spreads them over cores. In each `session`, one of the
`learners` answers what the engine serves; `results` sums up the outcomes.
`figures` needs the analysis extra, so it is imported by name.
"""

from graspkit.simulation.afm_table import read_afm
from graspkit.simulation.comparison import simulate
from graspkit.simulation.learners import AfmLearners, BktLearners
from graspkit.simulation.results import Comparison, ConceptResult, Run

__all__ = [
    "AfmLearners",
    "BktLearners",
    "Comparison",
    "ConceptResult",
    "Run",
    "read_afm",
    "simulate",
]
