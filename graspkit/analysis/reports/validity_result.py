"""What `validity` returns, and its findings in words, which name no learner.

A score is one learner's result on one concept, or on a whole test.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from graspkit.analysis.reports.experiment_result import Effect, Experiment
from graspkit.analysis.reports.groups import MASTERY_RATE_WORDS, Breakdown, Measure
from graspkit.analysis.reports.page import Line, ReportPage, chart
from graspkit.analysis.reports.statistics import ENOUGH_LEARNERS, FEWEST_LEARNERS, Estimate
from graspkit.analysis.reports.wording import (
    Words,
    counted,
    figure,
    joined,
    percent,
    points,
    quoted,
    ranged,
)
from graspkit.core import Model, Validity
from graspkit.errors import DataError, InputError
from graspkit.values import NOT_IN_JSON, Value, plain

VALIDITY_VERSION = 2
# The correlations from which a link is called moderate, and strong.
_MODERATE, _STRONG = 0.3, 0.6
# A correlation says little if the estimates vary by less than this, or if nearly every score
# belongs to a mastered pair.
_NARROW, _NEARLY_ALL = 0.1, 0.9
# A promise is kept if scores fall short of it by no more than this.
_CLOSE_ENOUGH = 0.05
_BIASED_CHECKS = (
    "These checks cannot compare the arms fairly, because they leave out whatever an arm failed to "
    "teach. Set `checks: {among: begun}` in the policy. If it was set, give the course."
)
_CONFLICT_WORDS = {
    "drop": "they were left out",
    "mean": "their scores were averaged",
    "first": "their first score was used",
    "last": "their last score was used",
}


@attrs.frozen
class Delay(Value):
    """Days from the last practice to the test."""

    median: float
    shortest: float
    longest: float


@attrs.frozen
class ScoreGroup(Value):
    """Some of the scores. Both estimates are None with too few learners."""

    learners: int
    scores: int
    score: Estimate | None  # their mean
    over_prediction: Estimate | None  # expected minus real score; None if the scale is unknown


@attrs.frozen
class PracticeBand(ScoreGroup):
    """Scores by amount of practice, beside that of others on the same concept.

    Equal amounts stay together, so the bands can be far from equal in size.
    """

    practice: str  # "least", "middle" or "most"
    fewest: int  # opportunities
    most: int


@attrs.frozen
class DelayBand(ScoreGroup):
    """Scores by the days from the last practice to the test."""

    from_days: float
    below_days: float | None

    @property
    def label(self) -> str:
        if self.below_days is None:
            return f"{self.from_days:g} days or more"
        return (
            f"{self.from_days:g} to {self.below_days:g} days" if self.from_days else "The same day"
        )


@attrs.frozen
class ScoreComparison(ScoreGroup):
    """Estimates beside scores. Correlations take one point for each learner.

    A correlation is None with too few learners, or where either side does not vary.
    """

    too_little_data: bool
    correlation: Estimate | None  # of the final BKT estimate with the score
    mean_prediction_correlation: Estimate | None  # of the mean predicted correctness with it
    mean_estimate: float
    estimate_spread: float  # their standard deviation within a concept
    expected_score: float  # P (1 - slip) + (1 - P) guess, at the final estimate
    by_practice: tuple[PracticeBand, ...]
    by_delay: tuple[DelayBand, ...]
    mastered: ScoreGroup
    not_mastered: ScoreGroup
    shortfall: Estimate | None  # what the claims' parameters expected of them, minus their score
    mastered_lead: Estimate | None  # their score minus the others', compared within each concept
    delay_days: Delay | None


@attrs.frozen
class CurveBin(Value):
    """Learners with similar predictions: the mean of those, and of their scores."""

    predicted: float
    score: Estimate
    learners: int


@attrs.frozen
class LogMatching(Value):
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


@attrs.frozen(kw_only=True, repr=False)
class ValidityStudy(ReportPage):
    """`overall` takes all scores together, and `concepts` is empty for a test with one score."""

    template = "validity.html"

    test: str
    internal: bool  # the test was the tutor's own checks
    only_mastered: bool  # those checks were only of concepts that it had called mastered
    threshold: float
    parameters: str  # "fitted", "given" or "default"
    scale_known: bool  # if not, scores are in the test's own points
    overall: ScoreComparison
    concepts: Mapping[str, ScoreComparison] = attrs.field(hash=False)
    total: ScoreComparison | None  # against the total of a test that also has scores by concept
    over_predicted: tuple[str, ...]  # concepts that clearly promised over 10 points too much
    experiment: Experiment | None  # if `by` names two or more arms
    by: Breakdown | None
    estimate_curve: tuple[CurveBin, ...]
    mean_prediction_curve: tuple[CurveBin, ...]
    matching: LogMatching
    model: Model | None = attrs.field(metadata=NOT_IN_JSON)  # None: none was given or fitted
    version: int = VALIDITY_VERSION
    json_extras = (("effects", tuple[Effect, ...]),)

    @property
    def effects(self) -> tuple[Effect, ...]:
        """Each arm's score and answers, minus those of the arm that it is compared with."""
        return self.experiment.effects if self.experiment else ()

    def to_dict(self) -> dict[str, Any]:
        return Value.to_dict(self) | {"effects": plain(self.effects)}

    @property
    def validity(self) -> Validity:
        """This result as a model carries it. It leaves out concepts without a correlation."""
        concepts = {name: self._as_validity(each, {}) for name, each in self.concepts.items()}
        standing = self._as_validity(self.overall, {name: v for name, v in concepts.items() if v})
        if standing is None:
            raise DataError(
                f"{self.test} gives no correlation to attach. That needs {FEWEST_LEARNERS} or more "
                f"learners whose estimates and scores vary, and {self.overall.learners} matched."
            )
        return standing

    def validated_model(self) -> Model:
        """The model that was studied, with this result attached.

        Returns:
            The given model, or the one fitted to all the practice before the test.

        Raises:
            InputError: No model was given or fitted.
            DataError: The study has no correlation to attach.
        """
        if self.model is None:
            raise InputError(
                "There is no model to attach the result to. Give one, or have one fitted with "
                "--fit (fit=True in Python)."
            )
        return self.model.with_validity(self.validity)

    def _as_validity(
        self, comparison: ScoreComparison, concepts: dict[str, Validity]
    ) -> Validity | None:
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

    @property
    def promised(self) -> float | None:
        """The score that was expected of the mastered, if there are enough of them to say."""
        score, gap = self.overall.mastered.score, self.overall.shortfall
        return score.value + gap.value if score and gap else None

    def _verdict_and_advice(self) -> tuple[Words, Words]:
        verdict, advice = tuple(_verdict(self)), tuple(_advice(self))
        if self.experiment is None:
            return self.by.added_to(verdict, advice) if self.by else (verdict, advice)
        # Claims are earned during the trial, so a gap in them is no effect. It comes last.
        of_claims = self.by.findings() if self.by and self.by.differs else ()
        warning = [_BIASED_CHECKS] if self.only_mastered else []
        return (
            (*warning, *self.experiment.findings(self.scale_known), *verdict, *of_claims),
            (*self.experiment.advice(), *advice),
        )

    def _charts(self) -> dict[str, str]:
        curves = {
            "final estimate": self.estimate_curve,
            "mean prediction": self.mean_prediction_curve,
        }
        lines = [
            Line(label, [(each.predicted, each.score) for each in bins])
            for label, bins in curves.items()
            if bins
        ]
        up = "Checks passed" if self.internal else "Score on the test"
        shares = "xy" if self.scale_known else "x"
        return {"scores": chart(lines, "Before the test", up, shares=shares)} if lines else {}


def group_measures(scale_known: bool) -> dict[str, Measure]:
    measures = {
        "mastered_score": Measure(
            "Score when mastered",
            "percent" if scale_known else "score",
            "scored {} higher with a claim",
            "scored {} lower with a claim",
        ),
        "mastered_share": Measure("Mastered at the test", "percent", *MASTERY_RATE_WORDS),
        "shortfall": Measure(
            "Promised minus scored",
            "points",
            "fell {} further short of its promise",
            "did {} better against its promise",
        ),
    }
    return {key: each for key, each in measures.items() if scale_known or key != "shortfall"}


def _verdict(study: ValidityStudy) -> Iterator[str]:
    overall = study.overall
    if overall.too_little_data:
        yield (
            f"Too little data to tell: {counted(overall.learners, 'learner')} had both practice "
            f"and a score, and a verdict needs {ENOUGH_LEARNERS}."
        )
        if overall.learners >= FEWEST_LEARNERS:
            yield "The figures are rough: read their intervals, not their values."
    else:
        narrow = study.only_mastered or _is_narrow(overall)
        promise = _promise(study)
        yield promise if narrow else f"{_strength(overall.correlation)} {promise}"
        yield from _over_predicted(study)
        yield from _lead(study)
        yield from _over_prediction(study)
        yield from _correlation(study, narrow)
    yield _delay(overall)
    yield from _fading(study)
    if study.internal:
        which = "it had called mastered" if study.only_mastered else "that learners had begun"
        yield (
            "This evidence is internal: the tutor's own checks, on its own problems, of skills "
            f"{which}. It is not an outside test."
        )


def _is_narrow(overall: ScoreComparison) -> bool:
    nearly_all = overall.mastered.scores >= _NEARLY_ALL * overall.scores
    return nearly_all or overall.estimate_spread < _NARROW


def _falls_short(study: ValidityStudy) -> bool:
    gap = study.overall.shortfall
    return gap is not None and gap.is_above(0) and gap.value > _CLOSE_ENOUGH


def _promise(study: ValidityStudy) -> str:
    score, gap = study.overall.mastered.score, study.overall.shortfall
    if score is None:
        return 'Too few learners were called "mastered" to show how they scored.'
    who = 'learners called "mastered"' + (
        "" if study.concepts else " on every skill they practised"
    )
    if gap is None:
        return f"On average, {who} scored {figure(score, 'score')}."
    if _falls_short(study):
        finding = "The claims promised too much"
    elif gap.value <= _CLOSE_ENOUGH:
        finding = "The claims held up"
    else:
        finding = "It is not clear whether the claims promised too much"
    return (
        f"{finding}: {who} scored {percent(score)}, where {percent(study.promised)} was expected."
    )


def _strength(found: Estimate | None) -> str:
    if found is None:
        return "No correlation can be given, as the scores are the same for everyone."
    if found.is_below(0):
        return "Higher mastery estimates go with worse scores on the test."
    if not found.is_above(0):
        if found.is_below(_MODERATE):
            return "Mastery estimates predict the test weakly at best."
        return "These data do not show that mastery estimates predict the test."
    if found.value < _MODERATE:
        return "Mastery estimates predict the test only weakly."
    return (
        f"Mastery estimates rank learners {'moderately ' * (found.value < _STRONG)}well for the "
        "test."
    )


def _over_predicted(study: ValidityStudy) -> Iterator[str]:
    """One overall figure can hide skills that differ from it."""
    named = [
        f"{quoted(name)} by {points(gap)}"
        for name in study.over_predicted
        if (gap := study.concepts[name].over_prediction)
    ]
    if named:
        yield f"Scores fell furthest short of what was expected on skill {joined(named, 6)}."


def _lead(study: ValidityStudy) -> Iterator[str]:
    if (lead := study.overall.mastered_lead) is None:
        return
    size = points(lead) if study.scale_known else figure(abs(lead.value), "score")
    if lead.excludes_zero():
        finding = f"scored {size} {'more' if lead.value > 0 else 'less'} than"
    else:
        finding = "scored no clearly better than"
    start = "Compared within each skill, learners" if study.concepts else "Learners"
    yield f'{start} called "mastered" {finding} the others.'


def _over_prediction(study: ValidityStudy) -> Iterator[str]:
    overall = study.overall
    model = "a model fitted to the practice" if study.parameters == "fitted" else "the model"
    gap = overall.over_prediction
    if gap is None:
        yield "Full marks were not stated, so this cannot show whether the model promised too much."
        return
    if gap.is_above(0):
        finding = f"{model} promised more than learners showed: it"
    elif gap.is_below(0):
        finding = f"learners did better than {model} expected: it"
    else:
        finding = f"there is no clear over-prediction: {model}"
    yield (
        f"Over all skills, mastered or not, {finding} expected a score of "
        f"{percent(overall.expected_score)}, and the real one was {percent(overall.score)}."
    )


def _correlation(study: ValidityStudy, narrow: bool) -> Iterator[str]:
    overall = study.overall
    if narrow:
        yield (
            "Learners ended practice with much the same estimate, as they do when a tutor teaches "
            "to mastery. So its correlation with the score says little here, however good the "
            "claims are."
        )
    if overall.correlation is None:
        return
    detail = (
        f"Across {counted(overall.learners, 'learner')}, the correlation of estimate and score is "
        f"{ranged(overall.correlation, 'correlation')}, where 0 means no link and 1 a perfect one."
    )
    enough = (each for each in study.concepts.values() if not each.too_little_data)
    found = [each.correlation for each in enough if each.correlation]
    if len(found) > 1 and not narrow:
        detail += (
            f" It is clearly above 0 for {sum(r.is_above(0) for r in found)} of {len(found)} "
            "skills."
        )
    yield detail


def _delay(overall: ScoreComparison) -> str:
    if overall.delay_days is None:
        return "The time from practice to test is unknown, so this does not show that skills last."
    days = overall.delay_days.median
    if days < 1:
        return "The test typically came within a day of practice, so it says little of what lasts."
    return f"The test typically came {counted(round(days), 'day')} after the last practice."


def _fading(study: ValidityStudy) -> Iterator[str]:
    bands = [band for band in study.overall.by_delay if band.score]
    if len(bands) > 1 and study.scale_known:
        scores = [f"{percent(band.score)} ({band.label.lower()})" for band in bands]
        yield f"By the time since practice, the mean score was {joined(scores, 5)}."


def _advice(study: ValidityStudy) -> Iterator[str]:
    overall = study.overall
    if overall.too_little_data:
        yield f"Test at least {ENOUGH_LEARNERS} learners who have practised, and run this again."
        return
    if overall.mastered.score is None:
        yield 'Test again once more learners have reached "mastered".'
    elif study.promised is None:
        yield "State the test's full marks, to see whether the claims promised too much."
    elif _falls_short(study):
        score = percent(overall.mastered.score)
        yield (
            f'Expect "mastered" to mean a score of about {score} on a test like this. Have '
            "learners review their skills before a test."
        )
    elif study.experiment is None:  # the arms of an experiment may each have their own rule
        yield "Keep the rule for mastery, and repeat this check when the course changes."
    if study.over_predicted:
        skills = joined(list(map(quoted, study.over_predicted[:3])))
        yield f"Check that the practice matches what the test asks, first for skill {skills}."
    if study.internal:
        yield "Confirm this with a test that someone else wrote."
    elif overall.delay_days is None or overall.delay_days.median < 1:
        yield "To see what lasts, test some days after the practice."


def matching_notes(matching: LogMatching) -> Iterator[str]:
    if matching.conflicting and matching.conflicts:
        yield (
            f"The test has conflicting scores for {counted(len(matching.conflicting), 'learner')}: "
            f"{_CONFLICT_WORDS[matching.conflicts]}."
        )
    left_out = (
        (len(matching.only_in_test), "learner", None, "in the test but not in the log"),
        (len(matching.only_in_log), "learner", None, "in the log with no score"),
        (len(matching.unmatched_names), "skill or column", "skills or columns", "not in the log"),
        (len(matching.untested_concepts), "skill", None, "of the log with no score"),
        (matching.blank_scores, "blank score", None, "in the test"),
        (matching.repeated_scores, "exact repeat", None, "of a score"),
        (matching.unpractised_scores, "score", None, "with no earlier practice"),
        (matching.opportunities_after_test, "opportunity", "opportunities", "from after the test"),
    )
    for count, noun, plural, which in left_out:
        if count:
            yield f"Left out: {counted(count, noun, plural)} {which}."
    in_log = set(map(_as_retyped, matching.only_in_log))
    if alike := sum(_as_retyped(learner) in in_log for learner in matching.only_in_test):
        yield (
            f"Only letter case or leading zeros keep {counted(alike, 'id')} in the test from "
            "matching the log. If the learners are the same, fix the ids."
        )


def _as_retyped(learner: str) -> str:
    """An id without what a spreadsheet or a typist tends to change."""
    return learner.casefold().lstrip("0")
