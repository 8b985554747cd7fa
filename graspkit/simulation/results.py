"""What a simulation reports. Only running sums are kept, so more learners take no more memory."""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum, sqrt
from types import MappingProxyType
from typing import NamedTuple

import attrs

from graspkit.errors import NotFoundError
from graspkit.values import Value

# The 95% confidence interval of each mean, by name. It is None with fewer than two learners.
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
    post_test: float | None  # the expected score a week later, on every concept, mastered or not
    overpractice_sd: float  # between learners
    intervals: Intervals = attrs.field(hash=False)
    concepts: Mapping[str, ConceptResult] = attrs.field(hash=False, repr=False)


@attrs.frozen
class Likeness(Value):
    """One figure of a real log, and the same figure when simulated learners answer its rows."""

    real: float
    simulated: float


@attrs.frozen
class Realism(Value):
    """How far a simulated log is from the real one. A figure with too few answers is left out.

    Attributes:
        accuracy: The share right without help at a concept's opportunity "1", "3", "5" and "10".
        streak_gap: That share after a right answer on the concept, minus that after a miss.
        learner_sd: The standard deviation of that share between learners.
        is_close: Whether there are figures, and they are within 4 points, 6 points and 20%.
    """

    accuracy: Mapping[str, Likeness] = attrs.field(hash=False)
    streak_gap: Likeness | None
    learner_sd: Likeness | None
    is_close: bool


@attrs.frozen
class Comparison(Value):
    """The runs of one simulation, all on the same simulated learners.

    `realism` is None unless the learners were fitted to a log.
    """

    course: str
    learners: int
    seed: int
    runs: tuple[Run, ...]
    realism: Realism | None = None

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


_Z_95 = 1.959964
_SHARES = frozenset(
    {"mastered_share", "expected_success", "false_mastery", "finished_share", "post_test"}
)


class Totals(NamedTuple):
    """One learner's figures, named as in `Run`."""

    overpractice: int
    underpractice: int
    steps: int
    skipped_steps: int
    problems: int
    mastered_share: float
    expected_success: float | None
    false_mastery: float | None
    finished_share: bool
    post_test: float | None


# The totals, then overpractice for each concept, then underpractice for each.
Outcome = tuple[float | None, ...]
# For each place in an outcome: how many learners have a value, their sum, and that of squares.
Sums = list[tuple[int, float, float]]


def sums(outcomes: Iterable[Outcome]) -> Sums:
    columns = ([x for x in column if x is not None] for column in zip(*outcomes, strict=True))
    return [(len(xs), fsum(xs), fsum([x * x for x in xs])) for xs in columns]


def added(first: Sums, second: Sums) -> Sums:
    return [(a[0] + b[0], a[1] + b[1], a[2] + b[2]) for a, b in zip(first, second, strict=True)]


def summarise(selector: str, fast_forward: str, concepts: Sequence[str], tallied: Sums) -> Run:
    totals = dict(zip(Totals._fields, tallied, strict=False))
    over = tallied[len(totals) : len(totals) + len(concepts)]
    under = tallied[len(totals) + len(concepts) :]
    by_concept = {
        name: ConceptResult(
            too_much[1] / too_much[0],
            too_little[1] / too_little[0],
            MappingProxyType(
                {"overpractice": _interval(*too_much), "underpractice": _interval(*too_little)}
            ),
        )
        for name, too_much, too_little in zip(concepts, over, under, strict=True)
    }
    means = {name: total / count if count else None for name, (count, total, _) in totals.items()}
    intervals = {name: _interval(*each, share=name in _SHARES) for name, each in totals.items()}
    return Run(
        selector,
        fast_forward,
        **means,  # type: ignore[arg-type]
        overpractice_sd=_deviation(*totals["overpractice"]),
        intervals=MappingProxyType(intervals),
        concepts=MappingProxyType(by_concept),
    )


def _deviation(count: int, total: float, squares: float) -> float:
    return sqrt(max(0.0, squares - total * total / count) / (count - 1)) if count > 1 else 0.0


def _interval(
    count: int, total: float, squares: float, *, share: bool = False
) -> tuple[float, float] | None:
    """mean ± 1.96 standard errors, kept to the values that are possible."""
    if count < 2:
        return None
    mean, margin = total / count, _Z_95 * _deviation(count, total, squares) / sqrt(count)
    return max(0.0, mean - margin), min(1.0, mean + margin) if share else mean + margin
