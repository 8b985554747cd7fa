"""What `validity` returns. A score is one learner's result on one concept, or on a whole test."""

import os
from collections.abc import Mapping

import attrs

from graspkit.analysis.reports.statistics import FEWEST_LEARNERS, Estimate
from graspkit.errors import DataError, InputError
from graspkit.knowledge.model import Model, Validity
from graspkit.values import NOT_IN_JSON, Value

VALIDITY_VERSION = 1


@attrs.frozen
class Delay(Value):
    """Days from the last practice to the test."""

    median: float
    shortest: float
    longest: float


@attrs.frozen
class Group(Value):
    """Some of the scores. Both estimates are None with too few learners."""

    learners: int
    scores: int
    score: Estimate | None  # their mean
    over_prediction: Estimate | None  # expected minus real score; None if the scale is unknown


@attrs.frozen
class PracticeBand(Group):
    """A third of the scores, by practice beside that of others on the same concept."""

    practice: str  # "least", "middle" or "most"
    fewest: int  # opportunities
    most: int


@attrs.frozen
class Comparison(Group):
    """Estimates beside scores. Correlations take one point for each learner.

    A correlation is None with too few learners, or where either side does not vary.
    """

    too_little_data: bool
    correlation: Estimate | None  # of the final BKT estimate with the score
    mean_prediction_correlation: Estimate | None  # of the mean predicted correctness with it
    mean_estimate: float
    expected_score: float  # P (1 - slip) + (1 - P) guess, at the final estimate
    by_practice: tuple[PracticeBand, ...]
    mastered: Group
    not_mastered: Group
    delay_days: Delay | None


@attrs.frozen
class CurveBin(Value):
    """Learners with similar predictions: the mean of those, and of their scores."""

    predicted: float
    score: Estimate
    learners: int


@attrs.frozen
class Matching(Value):
    """How the test was joined to the log, and everything that was left out."""

    learners: int  # in both
    only_in_test: tuple[str, ...]
    only_in_log: tuple[str, ...]
    conflicting: tuple[str, ...]  # have different scores for the same thing
    conflicts: str | None  # how they were treated
    concepts: Mapping[str, tuple[str, ...]] = attrs.field(hash=False)  # by the test's name
    unmatched_names: tuple[str, ...]  # the test's skills or columns that are no concept
    untested_concepts: tuple[str, ...]
    blank_scores: int
    repeated_scores: int  # exact repeats, counted once
    unpractised_scores: int  # of matched learners, with no practice before the test
    opportunities_after_test: int  # not used


@attrs.frozen
class ValidityStudy(Value):
    """`overall` takes all scores together, and `concepts` is empty for a test with one score."""

    verdict: tuple[str, ...]
    notes: tuple[str, ...]
    source: str
    test: str
    dropped_rows: int  # of the log, when it was read
    internal: bool  # the test was the tutor's own checks
    threshold: float
    parameters: str  # "fitted", "given" or "default"
    scale_known: bool  # if not, scores are in the test's own points
    overall: Comparison
    concepts: Mapping[str, Comparison] = attrs.field(hash=False)
    total: Comparison | None  # against the total of a test that also has scores by concept
    estimate_curve: tuple[CurveBin, ...]
    mean_prediction_curve: tuple[CurveBin, ...]
    matching: Matching
    model: Model | None = attrs.field(metadata=NOT_IN_JSON)  # None: the default parameters
    version: int = VALIDITY_VERSION

    @property
    def validity(self) -> Validity:
        """This result as a model carries it. It leaves out concepts without a correlation."""
        concepts = {name: self._standing(each, {}) for name, each in self.concepts.items()}
        standing = self._standing(self.overall, {name: v for name, v in concepts.items() if v})
        if standing is None:
            raise DataError(
                f"{self.test} gives no correlation to attach. That needs {FEWEST_LEARNERS} or more "
                f"learners whose estimates and scores vary, and {self.overall.learners} matched."
            )
        return standing

    def validated_model(self) -> Model:
        """The model that was studied, with this result attached."""
        if self.model is None:
            raise InputError(
                "The default parameters are no model to attach a result to. Give a model, or let "
                "one be fitted."
            )
        return self.model.with_validity(self.validity)

    def to_html(self) -> str:
        """One self-contained page. It holds no learner ids."""
        from graspkit.analysis.reports.page import validity_page  # loads the plotter

        return validity_page(self)

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """Write that page, whole or not at all."""
        from graspkit.analysis.reports.page import save

        save(self.to_html(), path)

    def _standing(self, comparison: Comparison, concepts: dict[str, Validity]) -> Validity | None:
        found, delay = comparison.correlation, comparison.delay_days
        if found is None or found.low is None or found.high is None:
            return None
        return Validity(
            test=self.test,
            delay_days=delay.median if delay else None,
            learners=comparison.learners,
            correlation=found.value,
            interval=(found.low, found.high),
            internal=self.internal,
            concepts=concepts,
        )

    def __str__(self) -> str:
        return "\n".join(self.verdict)

    def __repr__(self) -> str:
        return f"<ValidityStudy of {self.source!r} against {self.test!r}>"
