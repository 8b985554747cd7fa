"""The reports' plots, as SVG data addresses. No text from a log or a test is drawn in them."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from graspkit.analysis.reports.audit_result import Audit, RuleResult
from graspkit.analysis.reports.statistics import Estimate
from graspkit.analysis.reports.validity_result import ValidityStudy

_BLUE, _RED, _GREY, _INK = "#0072b2", "#d55e00", "#8a8f98", "#1c2430"
# Okabe and Ito's colours, with a marker each for print and colour blindness.
_LOOKS = {
    "strict": (_BLUE, "o"),
    "face_value": (_RED, "s"),
    "tempered": ("#e69f00", "D"),
    "unaided_only": ("#009e73", "^"),
    "base_rate": (_GREY, "x"),
    "as recorded": (_BLUE, "o"),
}
_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "legend.frameon": False,
    "lines.markersize": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "graspkit",  # the same result gives the same page
}
# A point of a curve that rests on fewer answers is mostly noise.
_FEWEST_ANSWERS = 10


def audit_plots(audit: Audit) -> dict[str, str]:
    rules = {"as recorded": audit.as_recorded} if audit.as_recorded else dict(audit.rules)
    plots = {
        "calibration": _drawn(lambda axes: _calibration(axes[0], rules), 1, 3.8),
        "learning": _drawn(lambda axes: _learning(axes[0], rules), 1, 3.6),
    }
    if audit.rules:
        plots["rules"] = _drawn(lambda axes: _side_by_side(axes, rules), 2, 2.7)
    return plots


def validity_plots(study: ValidityStudy) -> dict[str, str]:
    plots = {}
    if study.estimate_curve or study.mean_prediction_curve:
        plots["scores"] = _drawn(lambda axes: _scores(axes, study), 2, 3.5)
    if any(band.over_prediction for band in study.overall.by_practice):
        plots["practice"] = _drawn(lambda axes: _practice(axes[0], study), 1, 3.0)
    return plots


def _drawn(draw: Callable[[Sequence[Axes]], None], panels: int, height: float) -> str:
    image = BytesIO()
    # The host's own matplotlib settings neither reach the plot nor are changed by it.
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(8, height), layout="constrained")
        draw(list(figure.subplots(1, panels, sharey=True, squeeze=False)[0]))
        figure.savefig(image, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Type")))
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"


def _side_by_side(panels: Sequence[Axes], rules: Mapping[str, RuleResult]) -> None:
    shares, aucs = panels
    for row, (name, rule) in enumerate(rules.items()):
        colour, marker = _LOOKS[name]
        if share := rule.estimate("mastered_share"):
            shares.barh(row, share.value, 0.6, xerr=_reach(share), color=colour, ecolor=_INK)
        if auc := rule.estimate("auc"):
            aucs.errorbar(auc.value, row, xerr=_reach(auc), color=colour, marker=marker)
    shares.set_yticks(range(len(rules)), list(rules))
    shares.set(title='How many are called "mastered"', xlim=(0, 1), ylim=(len(rules) - 0.5, -0.5))
    shares.set_xlabel("Share of learner-skill pairs")
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    aucs.axvline(0.5, color=_GREY, linestyle=":")
    aucs.set(title="How well unaided work is predicted", xlabel="AUC (0.5 is a coin toss)")


def _calibration(axes: Axes, rules: Mapping[str, RuleResult]) -> None:
    axes.plot((0, 1), (0, 1), color=_INK, linestyle=":", label="a perfect model")
    for name, rule in rules.items():
        bins = [each for each in rule.calibration if each.count >= _FEWEST_ANSWERS]
        colour, marker = _LOOKS[name]
        points = [each.predicted for each in bins], [each.observed for each in bins]
        axes.plot(*points, color=colour, marker=marker, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted chance of a right answer")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _finish_accuracy(axes)


def _learning(axes: Axes, rules: Mapping[str, RuleResult]) -> None:
    for name, rule in rules.items():
        curve = [point for point in rule.learning_curve if point.count >= _FEWEST_ANSWERS]
        places, (colour, marker) = [point.opportunity for point in curve], _LOOKS[name]
        if not axes.lines:
            observed = [point.observed for point in curve]
            axes.plot(places, observed, color=_INK, linewidth=3, label="what happened", zorder=3)
        predicted = [point.predicted for point in curve]
        axes.plot(places, predicted, color=colour, marker=marker, markersize=4, label=name)
    axes.set(ylim=(0, 1), xlabel="A learner's nth opportunity on a skill")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _finish_accuracy(axes)


def _finish_accuracy(axes: Axes) -> None:
    axes.set_ylabel("Right without help")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5))


def _scores(panels: Sequence[Axes], study: ValidityStudy) -> None:
    curves = {
        "Final mastery estimate": study.estimate_curve,
        "Mean prediction during practice": study.mean_prediction_curve,
    }
    for axes, (label, bins) in zip(panels, curves.items(), strict=True):
        axes.plot([each.predicted for each in bins], [each.score.value for each in bins], _BLUE)
        for each in bins:
            point = each.predicted, each.score.value
            axes.errorbar(*point, _reach(each.score), color=_BLUE, marker="o", capsize=2)
        axes.set(xlim=(0, 1.02), xlabel=label)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_ylabel("Checks passed" if study.internal else "Score on the test")
    if study.scale_known:
        panels[0].set_ylim(0, 1.02)
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))


def _practice(axes: Axes, study: ValidityStudy) -> None:
    bands = study.overall.by_practice
    for place, band in enumerate(bands):
        if gap := band.over_prediction:
            colour = _RED if gap.is_above(0) else _BLUE if gap.is_below(0) else _GREY
            axes.bar(place, gap.value, 0.5, yerr=_reach(gap), color=colour, ecolor=_INK, capsize=4)
    axes.axhline(0, color=_INK, linewidth=1)
    axes.set_xticks(range(len(bands)), [f"{band.practice} practice" for band in bands])
    axes.set(xlim=(-0.7, len(bands) - 0.3), ylabel="Over-prediction, in points")
    axes.yaxis.set_major_formatter(PercentFormatter(1, symbol=""))


def _reach(estimate: Estimate) -> list[list[float]] | None:
    if estimate.low is None or estimate.high is None:
        return None
    return [[max(estimate.value - estimate.low, 0.0)], [max(estimate.high - estimate.value, 0.0)]]
