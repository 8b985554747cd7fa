"""What `audit` returns. A pair is one learner on one concept."""

import os
from collections.abc import Mapping

import attrs

from graspkit.analysis.fitting.metrics import CalibrationBin
from graspkit.analysis.reports.statistics import Estimate
from graspkit.values import Value

AUDIT_VERSION = 1


@attrs.frozen
class CurvePoint(Value):
    """Everyone's nth opportunity on a concept: the share right and unaided, and its prediction."""

    opportunity: int
    count: int
    observed: float
    predicted: float


@attrs.frozen
class RuleResult(Value):
    """One rule's figures, each None where undefined. `intervals` has theirs, under their names."""

    auc: float | None
    within_skill_auc: float | None
    mastered_share: float
    hint_correlation: float | None  # of a pair's share of hinted opportunities with its final P
    intervals: Mapping[str, tuple[float, float]] = attrs.field(hash=False)  # 95%
    calibration: tuple[CalibrationBin, ...] = attrs.field(repr=False)
    learning_curve: tuple[CurvePoint, ...] = attrs.field(repr=False)

    def estimate(self, name: str) -> Estimate | None:
        """One of the four figures, with its interval."""
        value = getattr(self, name)
        return None if value is None else Estimate(value, *self.intervals.get(name, ()))


@attrs.frozen
class Contrast(Value):
    """A rule's figures minus those of `strict`."""

    auc: Estimate | None
    within_skill_auc: Estimate | None
    mastered_share: Estimate | None


@attrs.frozen
class LaterWork(Value):
    """Pairs that practised on after some point, and their share of right, unaided answers then."""

    pairs: int
    opportunities: int
    accuracy: Estimate | None


@attrs.frozen
class EarlyClaims(Value):
    """A lenient rule's claims, split by whether `strict` had made the same claim by then."""

    early: LaterWork
    agreed: LaterWork
    difference: Estimate | None  # early minus agreed


@attrs.frozen
class ThreeCorrect(Value):
    """Pairs with three right, unaided answers in a row, by whether hints came before those."""

    pairs: int  # that reached it, with or without later work
    hinted: LaterWork
    unhinted: LaterWork
    difference: Estimate | None  # hinted minus unhinted
    difference_at_equal_length: Estimate | None  # among pairs that took equally long to reach it


@attrs.frozen
class Sensitivity(Value):
    """Each rule's figures under other parameters, and whether the rules' AUCs keep their order."""

    parameters: str
    auc: Mapping[str, float | None] = attrs.field(hash=False)
    mastered_share: Mapping[str, float] = attrs.field(hash=False)
    same_order: bool


@attrs.frozen
class Overpractice(Value):
    """Practice after P last rose to the threshold. A step counts once for each of its concepts."""

    pairs: int
    opportunities: int
    overpractice: int
    share: float
    per_pair: float
    saved_by_fast_forward: int | None  # of the overpractice; None for a log without steps


@attrs.frozen
class FastForward(Value):
    """The steps that `remaining-mastered` would have skipped, and how learners did on them."""

    steps: int
    skipped: int
    share: float
    skipped_accuracy: float | None


@attrs.frozen
class Audit(Value):
    """The counts, and all down to `sensitivity`, are of the scored learners.

    A log that records no assistance has no `rules`: `as_recorded` scores its answers as given.
    """

    verdict: tuple[str, ...]
    notes: tuple[str, ...]
    source: str
    dropped_rows: int  # when the log was read
    threshold: float
    fitted_learners: int  # 0: the default parameters were used
    learners: int
    opportunities: int
    pairs: int
    has_assistance: bool
    assistance: Mapping[str, int] = attrs.field(hash=False)  # opportunities by level
    accuracy: float  # the share that was right and unaided
    rules: Mapping[str, RuleResult] = attrs.field(hash=False)
    as_recorded: RuleResult | None
    contrasts: Mapping[str, Contrast] = attrs.field(hash=False)
    early_claims: Mapping[str, EarlyClaims] = attrs.field(hash=False)
    three_correct: ThreeCorrect | None
    sensitivity: tuple[Sensitivity, ...]
    overpractice: Overpractice
    overpractice_by_concept: Mapping[str, Overpractice] = attrs.field(hash=False)
    fast_forward: FastForward | None
    version: int = AUDIT_VERSION

    def to_html(self) -> str:
        """One self-contained page. It holds no learner ids."""
        from graspkit.analysis.reports.page import audit_page  # loads the plotter

        return audit_page(self)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write that page, whole or not at all."""
        from graspkit.analysis.reports.page import save

        save(self.to_html(), path)

    def __str__(self) -> str:
        return "\n".join(self.verdict)

    def __repr__(self) -> str:
        return f"<Audit of {self.source!r}: {self.opportunities:,} opportunities scored>"
