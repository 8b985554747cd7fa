"""The two figures of the Fast-Forwarding paper, drawn from a comparison."""

import os
from pathlib import Path
from typing import Any

from graspkit.errors import InputError, needs_extra
from graspkit.files import replacing
from graspkit.simulation.results import Comparison, Run

with needs_extra("analysis", "Drawing figures"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MAX_CONCEPTS_SHOWN = 10
_MAX_LABEL = 40


def draw_by_concept(comparison: Comparison, path: str | os.PathLike[str]) -> None:
    """A bar for each run: its overpractice, stacked by concept."""
    runs = comparison.runs
    figure, axes = _canvas(len(runs), "Overpractice by concept", comparison)
    ranked = sorted(
        runs[0].concepts, key=lambda c: -sum(run.concepts[c].overpractice for run in runs)
    )
    parts = [(_label(name), [name]) for name in ranked[:_MAX_CONCEPTS_SHOWN]]
    if others := ranked[_MAX_CONCEPTS_SHOWN:]:
        parts.append((f"{len(others)} others", others))
    ends, stacks = [0.0] * len(runs), []
    for number, (_, names) in enumerate(parts):
        widths = [sum(run.concepts[name].overpractice for name in names) for run in runs]
        colour = "lightgrey" if names is others else colormaps["tab10"](number)
        stacks.append(axes.barh(range(len(runs)), widths, left=ends, color=colour))
        ends = [end + width for end, width in zip(ends, widths, strict=True)]
    if stacks:
        axes.bar_label(stacks[-1], [f"{run.overpractice:.1f}" for run in runs], padding=4)
    axes.set_yticks(
        range(len(runs)), [f"{_label(run.selector)}, {_label(run.fast_forward)}" for run in runs]
    )
    axes.set_xlim(0, 1.12 * max(ends) or 1)
    _legend(figure, stacks, [label for label, _ in parts])
    _save(figure, path)


def draw_by_selector(comparison: Comparison, path: str | os.PathLike[str]) -> None:
    """Each selector's overpractice under each strategy, with ± 2 SD between learners."""
    runs = comparison.runs
    figure, axes = _canvas(len(runs), "Overpractice by selector, ± 2 SD", comparison)
    selectors = list(dict.fromkeys(run.selector for run in runs))
    strategies = list(dict.fromkeys(run.fast_forward for run in runs))
    height, groups = 0.8 / len(strategies), []
    for number, strategy in enumerate(strategies):
        own = [comparison.run(selector, strategy) for selector in selectors]
        places = [row - 0.4 + height * (number + 0.5) for row in range(len(own))]
        means, spreads = [r.overpractice for r in own], [2 * r.overpractice_sd for r in own]
        bars = axes.barh(places, means, height, xerr=spreads, capsize=2, ecolor="dimgrey")
        axes.bar_label(bars, [_caption(comparison, run) for run in own], padding=4, fontsize=9)
        groups.append(bars)
    axes.set_yticks(range(len(selectors)), map(_label, selectors))
    axes.set_xlim(0, 1.25 * max(run.overpractice + 2 * run.overpractice_sd for run in runs) or 1)
    names = [f"Fast-Forward: {_label(strategy)}" for strategy in strategies]
    _legend(figure, groups, names)
    _save(figure, path)


def _caption(comparison: Comparison, run: Run) -> str:
    change = comparison.change(run)
    return f"{run.overpractice:.1f}" + ("" if change is None else f" ({change:+.1%})")


def _canvas(bars: int, title: str, comparison: Comparison) -> tuple[Figure, Axes]:
    # A bare Figure leaves pyplot's global state alone.
    figure = Figure(figsize=(9, 2.4 + 0.3 * bars), layout="constrained")
    axes = figure.subplots()
    axes.set_title(f"{title} ({comparison.learners:,} simulated learners)")
    axes.set_xlabel("Opportunities after mastery, per learner")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _legend(figure: Figure, bars: list[Any], labels: list[str]) -> None:
    # Some versions of matplotlib leave out a label that starts with an underscore.
    figure.legend(bars, [f" {label}" for label in labels], loc="outside lower center", ncols=3)


def _label(text: str) -> str:
    """Shorten a user's text for a label, and keep it from being read as a formula."""
    shown = "".join(char if char.isprintable() else " " for char in text)
    shown = shown if len(shown) <= _MAX_LABEL else shown[: _MAX_LABEL - 1] + "…"
    return shown.replace("$", r"\$")


def _save(figure: Figure, path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot draw {path}: end its name in .png, .svg or .pdf.")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=150)
