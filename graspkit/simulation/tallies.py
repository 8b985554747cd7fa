"""From each learner's outcome to means and intervals, in memory that does not grow with them."""

from collections.abc import Iterable, Sequence
from math import fsum, sqrt
from types import MappingProxyType
from typing import NamedTuple

from graspkit.simulation.results import ConceptResult, Run

_Z_95 = 1.959964
_SHARES = frozenset({"mastered_share", "expected_success", "false_mastery", "finished_share"})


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
