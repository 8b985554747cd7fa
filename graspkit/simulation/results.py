"""What a simulation reports. Every figure is a mean over learners."""

from collections.abc import Mapping

import attrs

from graspkit.errors import NotFoundError
from graspkit.values import Value

# The 95% confidence interval of each mean, by name. None where one learner is all there is.
Intervals = Mapping[str, tuple[float, float] | None]


@attrs.frozen
class ConceptResult(Value):
    """One concept under one selector and strategy."""

    overpractice: float
    underpractice: float
    intervals: Intervals = attrs.field(hash=False)


@attrs.frozen
class Run(Value):
    """One selector with one Fast-Forward strategy."""

    selector: str
    fast_forward: str
    overpractice: float  # opportunities on concepts since they last became mastered
    underpractice: float  # learning steps that would still be needed to reach the threshold
    steps: float  # answered
    skipped_steps: float
    problems: float
    mastered_share: float
    expected_success: float | None  # the true chance of an unaided right answer, over all steps
    false_mastery: float | None  # of the mastered concepts, the share not known; None if none is
    finished_share: float  # of learners: those who reached `done` before any limit
    overpractice_sd: float  # between learners
    intervals: Intervals = attrs.field(hash=False)
    concepts: Mapping[str, ConceptResult] = attrs.field(hash=False, repr=False)


@attrs.frozen
class Comparison(Value):
    """The runs of one simulation, all on the same simulated learners."""

    course: str
    learners: int
    seed: int
    runs: tuple[Run, ...]

    def run(self, selector: str, fast_forward: str) -> Run:
        """The run with these names."""
        for run in self.runs:
            if (run.selector, run.fast_forward) == (selector, fast_forward):
                return run
        known = [(run.selector, run.fast_forward) for run in self.runs]
        raise NotFoundError(f"No run is {(selector, fast_forward)}. There are: {known}.")

    def change(self, run: Run) -> float | None:
        """The relative change in overpractice from the same selector's run with `off`, if any."""
        for other in self.runs:
            if other is not run and (other.selector, other.fast_forward) == (run.selector, "off"):
                return run.overpractice / other.overpractice - 1 if other.overpractice else None
        return None
