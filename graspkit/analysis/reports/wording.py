"""Formats figures and intervals. The verdicts, the tables and the pages all use these."""

from collections.abc import Sequence

from graspkit.analysis.reports.statistics import Estimate
from graspkit.errors import shortened

Words = tuple[str, ...]  # the sentences of a verdict, or of its advice
MISSING = "-"
# Each kind's scale and layout. Points are a difference of shares, out of 100.
_FORMATS = {
    "percent": (1, "{:.0%}"),
    "share": (1, "{:.1%}"),
    "points": (100, "{:+z.1f}"),
    "whole points": (100, "{:z.0f}"),
    "auc": (1, "{:.3f}"),
    "auc gap": (1, "{:+z.3f}"),
    "correlation": (1, "{:z.2f}"),
    "count": (1, "{:,}"),
    "number": (1, "{:z,.1f}"),
    "number gap": (1, "{:+z,.1f}"),
    "score": (1, "{:z,.2f}"),
}


def figure(value: Estimate | float | None, kind: str) -> str:
    """A figure without its interval."""
    if value is None:
        return MISSING
    scale, layout = _FORMATS[kind]
    return layout.format(scale * (value.value if isinstance(value, Estimate) else value))


def percent(value: Estimate | float | None) -> str:
    return figure(value, "percent")


def points(gap: Estimate | float) -> str:
    """The size of a difference between shares, in percentage points and without its sign."""
    size = abs(gap.value if isinstance(gap, Estimate) else gap)
    return counted(round(100 * size), "point")


def interval(estimate: Estimate | float | None, kind: str) -> str:
    """A figure's interval, such as `3% to 8%`. It is empty if the figure has none."""
    if not isinstance(estimate, Estimate) or estimate.low is None:
        return ""
    return f"{figure(estimate.low, kind)} to {figure(estimate.high, kind)}"


def ranged(estimate: Estimate | None, kind: str) -> str:
    """A figure with its interval in brackets."""
    between = interval(estimate, kind)
    return figure(estimate, kind) + (f" ({between})" if between else "")


def quoted(name: str) -> str:
    return f'"{shortened(name)}"'


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def joined(parts: Sequence[str], most: int = 4) -> str:
    """ "a, b and c", or the first few and "2 more"."""
    if len(parts) > most:
        parts = [*parts[: most - 1], f"{len(parts) - most + 1:,} more"]
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
