"""Figures as the verdicts, tables and pages spell them."""

from graspkit.analysis.reports.statistics import Estimate

MISSING = "-"
_FORMATS = {
    "share": "{:.1%}",
    "auc": "{:.3f}",
    "auc gap": "{:+z.3f}",
    "correlation": "{:z.2f}",
    "number": "{:,.1f}",
    "score": "{:,.2f}",
}


def figure(value: Estimate | float | None, kind: str) -> str:
    """A figure alone. `points` is a difference of shares, in percentage points."""
    if value is None:
        return MISSING
    number = value.value if isinstance(value, Estimate) else value
    return f"{100 * number:+z.1f}" if kind == "points" else _FORMATS[kind].format(number)


def interval(estimate: Estimate | None, kind: str) -> str:
    """A figure's interval alone, or nothing."""
    if estimate is None or estimate.low is None:
        return ""
    return f"{figure(estimate.low, kind)} to {figure(estimate.high, kind)}"


def ranged(estimate: Estimate | None, kind: str) -> str:
    """A figure with its interval in brackets."""
    between = interval(estimate, kind)
    return figure(estimate, kind) + (f" ({between})" if between else "")


def shortened(name: str, most: int = 60) -> str:
    """Some exports name a skill with a whole paragraph."""
    return name if len(name) <= most else f"{name[: most - 3]}..."


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
