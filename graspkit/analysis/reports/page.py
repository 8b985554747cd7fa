"""The `Report` class, which all four reports extend, and the HTML page that shows one.

All text on a page is escaped. A page loads nothing, runs no script and names no learner. Text from
a log is never drawn in a chart.
"""

import os
from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import attrs

from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports import wording
from graspkit.analysis.reports.statistics import ENOUGH_LEARNERS, FEWEST_LEARNERS, FOLDS, Estimate
from graspkit.analysis.reports.tutor_rule import MasteryRule
from graspkit.analysis.reports.wording import Words
from graspkit.errors import shortened
from graspkit.files import replacing
from graspkit.values import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, with a marker each for print and colour blindness.
_COLOURS_AND_MARKERS = (
    ("#0072b2", "o"),
    ("#d55e00", "s"),
    ("#009e73", "^"),
    ("#e69f00", "D"),
    ("#8a8f98", "x"),
)
_INK = "#1c2430"
_STYLE = {
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a8f98",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "graspkit",  # the same result gives the same page
}


@attrs.frozen(kw_only=True, repr=False)
class ReportPage(Value):
    """What the four reports share. `print` gives the verdict and the advice.

    Attributes:
        verdict: The finding in plain words, and then what supports it.
        advice: What to do about it.
        notes: What was assumed or left out.
        source: The log's name.
        dropped_rows: The rows that were left out when the log was read.
        rule: What "mastered" means here.
    """

    template: ClassVar[str]

    verdict: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    notes: tuple[str, ...]
    source: str
    dropped_rows: int
    rule: MasteryRule

    @classmethod
    def of_log(cls, log: Log, **fields: Any) -> Self:
        """Make a report. The verdict and advice are written last, as they quote its figures.

        Args:
            log: The log that was studied.
            **fields: The report's findings.
        """
        dropped_rows = sum(dropped.count for dropped in log.dropped)
        report = cls(source=PurePath(log.source).name, dropped_rows=dropped_rows, **fields)
        verdict, advice = report._verdict_and_advice()
        return attrs.evolve(report, verdict=verdict, advice=advice)

    def to_html(self) -> str:
        """One self-contained page. It holds no learner ids."""
        from jinja2 import Environment, PackageLoader, StrictUndefined

        environment = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        for spell in wording.figure, wording.interval, wording.counted, shortened:
            environment.filters[spell.__name__] = spell
        environment.globals.update(fewest=FEWEST_LEARNERS, enough=ENOUGH_LEARNERS, folds=FOLDS)
        return environment.get_template(self.template).render(result=self, charts=self._charts())

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write that page, whole or not at all.

        Args:
            path: The file to write or replace.

        Raises:
            InputError: The file cannot be written there.
        """
        page = self.to_html().encode(errors="replace")  # a file's name may not be Unicode
        with replacing(path) as draft:
            draft.write_bytes(page)

    def _verdict_and_advice(self) -> tuple[Words, Words]:
        raise NotImplementedError

    def _charts(self) -> dict[Any, str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join((*self.verdict, *self.advice))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.source!r}>"


class Line(NamedTuple):
    """A series of a chart. A single point is drawn large, and a `guide` as a plain dotted line."""

    label: str | None
    points: Sequence[tuple[float, Estimate | float]]
    guide: bool = False


def chart(
    lines: Sequence[Line],
    across: str,
    up: str,
    *,
    shares: str = "y",
    whole_range: bool = True,
    small: bool = False,
) -> str:
    """A line chart, as the data address of an SVG image.

    `shares` names the axes that run from 0 to 100%. Unless `whole_range`, they fit the data.
    """
    import matplotlib.style  # half a second, which only a page should cost
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    image = BytesIO()
    # The host's own matplotlib settings neither reach the chart nor are changed by it.
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(4, 2.5) if small else (8, 3.5), layout="constrained")
        axes = figure.subplots()
        _draw(axes, lines)
        axes.set(xlabel=across, ylabel=up)
        axes.xaxis.set_major_locator(MaxNLocator(integer="x" not in shares, steps=[1, 2, 5, 10]))
        for name in shares:
            getattr(axes, f"{name}axis").set_major_formatter(PercentFormatter(1, decimals=0))
            if whole_range:
                axes.set(**{f"{name}lim": (0, 1.02)})
        if not small and axes.get_legend_handles_labels()[1]:
            figure.legend(loc="outside right center")
        figure.savefig(image, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Type")))
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"


def _draw(axes: "Axes", lines: Sequence[Line]) -> None:
    looks = iter(_COLOURS_AND_MARKERS)
    for label, points, guide in lines:
        xs = [x for x, _ in points]
        ys = [y.value if isinstance(y, Estimate) else y for _, y in points]
        if guide:
            axes.plot(xs, ys, ":", color=_INK, linewidth=2, label=label, zorder=3)
            continue
        colour, marker = next(looks)
        size, style = (10, "") if len(points) == 1 else (4, "-")
        axes.plot(xs, ys, color=colour, marker=marker, ms=size, linestyle=style, label=label)
        for x, y in points:
            if isinstance(y, Estimate) and y.low is not None and y.high is not None:
                axes.plot((x, x), (y.low, y.high), color=colour, linewidth=1, alpha=0.6)
