"""Compares each test score with what the log predicted before the test."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, floor
from types import MappingProxyType
from typing import Any, NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.rows import GUESS, SLIP, Floats, Integers
from graspkit.analysis.reports.groups import Breakdown, Grouping, Observations
from graspkit.analysis.reports.replay import Pairs, Replay
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FEWEST_LEARNERS,
    Draws,
    Estimate,
    Figures,
    Flags,
    Jackknife,
    Numbers,
    means,
)
from graspkit.analysis.reports.tutor_rule import TutorRule
from graspkit.analysis.reports.validity_result import (
    CurveBin,
    Delay,
    DelayBand,
    PracticeBand,
    ScoreComparison,
    ScoreGroup,
    group_measures,
)
from graspkit.core import bkt

_PRACTICE_BANDS = ("least", "middle", "most")
# Where each band of delay begins, in days.
_DELAY_BANDS = (0, 0.5, 2, 7, 30)
_MOST_CURVE_BINS, _LEARNERS_PER_BIN = 8, 20
_DAY = 86_400_000_000  # microseconds
# The verdict names a skill if the whole interval of its over-prediction is above this.
_OVER_PREDICTED = 0.1


class ScoresWithPractice(NamedTuple):
    """Test scores, with what the log says of each whatever the parameters."""

    learner: Integers
    concept: Integers  # 0 for a total
    pair: Integers  # its place in `Pairs`; for a total, that of the learner's first pair
    score: Floats
    practice: Floats  # opportunities; for a total, their mean over the concepts
    practice_band: Integers  # by its rank among the scores on the same concept
    delay: Floats  # in days; NaN where unknown


class PracticeEstimates(NamedTuple):
    """What a rule made of the practice before each score. For a total, the mean over concepts."""

    final: Floats  # P(learned)
    expected: Floats  # the score that this implies
    mean_prediction: Floats
    promised: Floats  # the score expected by the rule behind the claims, which may not be fitted
    mastered: Flags  # for a total, on every concept


@attrs.frozen(eq=False)
class Study:
    """Test scores, and the rules whose claims and estimates are compared with them."""

    scores: ScoresWithPractice
    are_totals: bool
    scale_known: bool
    # Whether to count every score as mastered, because only mastered concepts were checked.
    all_mastered: bool
    claims: TutorRule
    estimates: TutorRule

    def compare(
        self, grouping: Grouping | None = None, clusters: Integers | None = None
    ) -> "Findings":
        """`clusters` has each learner's class, if the groups were assigned by class."""
        scores = self.scores
        parts: dict[int | None, Integers] = {None: np.arange(len(scores.score))}
        if not self.are_totals:
            codes, starts = np.unique(scores.concept, return_index=True)
            parts |= zip(codes.tolist(), np.split(parts[None], starts[1:]), strict=True)

        def figures(rule: TutorRule) -> Figures:
            estimates = self._estimates(rule)
            found: Figures = {}
            for part, which in parts.items():
                own = self._figures(_part(scores, which), _part(estimates, which))
                found |= {(part, *key): draws for key, draws in own}
            if grouping:
                measures = self._measures(estimates, clusters)
                found |= grouping.figures(scores.pair, scores.concept, measures)
            return found

        found, estimates = self.estimates.resample(figures), self._estimates(self.estimates)
        compared = {
            part: self._comparison(found, part, _part(scores, which), _part(estimates, which))
            for part, which in parts.items()
        }
        overall, names = compared.pop(None), self.estimates.pairs.concepts
        gaps = {
            names[code]: gap
            for code in compared
            if code is not None
            and self.scale_known
            and (gap := found[code, "all", "gap"].estimate(tests=len(compared)))
            and gap.is_above(_OVER_PREDICTED)
        }
        return Findings(
            overall,
            MappingProxyType({names[c]: each for c, each in compared.items() if c is not None}),
            tuple(sorted(gaps, key=lambda name: -gaps[name].value)),
            self._curve(estimates.final),
            self._curve(estimates.mean_prediction),
            grouping.breakdown(found, group_measures(self.scale_known)) if grouping else None,
        )

    def _estimates(self, rule: TutorRule) -> PracticeEstimates:
        pairs, replayed = rule.pairs, rule.replay()
        claims = rule if self.claims is self.estimates else self.claims
        claimed = replayed if claims is rule else claims.replay()
        columns = (
            replayed.final,
            _expected(rule, replayed),
            pairs.total(replayed.chance) / pairs.lengths,
            _expected(claims, claimed),
            claimed.standing | self.all_mastered,
        )
        if self.are_totals:
            *others, share = (means(pairs.learner, each)[self.scores.learner] for each in columns)
            return PracticeEstimates._make((*others, share == 1))
        return PracticeEstimates._make(each[self.scores.pair] for each in columns)

    def _figures(
        self, scores: ScoresWithPractice, estimates: PracticeEstimates
    ) -> Iterator[tuple[Any, Draws]]:
        plain, fitted = (rule.jackknife(scores.learner) for rule in (self.claims, self.estimates))
        score, mastered = scores.score, estimates.mastered
        groups = {"all": None, "mastered": mastered, "not mastered": ~mastered}
        for label, members in (groups | _practice_bands(scores) | _delay_bands(scores)).items():
            yield (label, "score"), self._mean_score(plain, score, members)
            yield (label, "gap"), fitted.mean(estimates.expected - score, members)
        yield ("shortfall",), plain.mean(estimates.promised - score, mastered)
        ones = np.ones(len(score))
        yield ("lead",), plain.difference_within(scores.concept, score, ones, mastered, ~mastered)

        # Each concept's mean is subtracted. Otherwise learners who were tested on easier concepts
        # would create a correlation by that alone.
        learners, learner = np.unique(scores.learner, return_inverse=True)
        concept = np.unique(scores.concept, return_inverse=True)[1]
        final, mean_prediction, scored = (
            means(learner, each - means(concept, each)[concept] + each.mean())
            for each in (estimates.final, estimates.mean_prediction, score)
        )
        by_learner = Jackknife(learners)
        yield ("final",), by_learner.correlation(final, scored)
        yield ("mean prediction",), by_learner.correlation(mean_prediction, scored)

    def _measures(
        self, estimates: PracticeEstimates, clusters: Integers | None
    ) -> dict[str, Observations]:
        learner, mastered = self.scores.learner, estimates.mastered
        plain = self.claims.jackknife(learner) if clusters is None else Jackknife(learner, clusters)
        score, gap = self.scores.score, estimates.promised - self.scores.score
        return {
            "mastered_share": Observations(plain, mastered, np.ones(len(score))),
            "mastered_score": Observations(plain, score * mastered, mastered, self.scale_known),
            "shortfall": Observations(plain, gap * mastered, mastered, is_share=False),
        }

    def _comparison(
        self,
        figures: Figures,
        part: int | None,
        scores: ScoresWithPractice,
        estimates: PracticeEstimates,
    ) -> ScoreComparison:
        def group(label: Any) -> tuple[int, int, Estimate | None, Estimate | None]:
            score, gap = figures[part, label, "score"], figures[part, label, "gap"]
            return (
                score.learners,
                score.count,
                score.shown(),
                gap.shown() if self.scale_known else None,
            )

        def correlation(label: str) -> Estimate | None:
            draws = figures[part, label]
            return draws.correlation() if draws.learners >= FEWEST_LEARNERS else None

        def span(members: Flags) -> tuple[int, int]:
            return floor(scores.practice[members].min()), ceil(scores.practice[members].max())

        days = scores.delay[~np.isnan(scores.delay)]
        ends = dict(pairwise(_DELAY_BANDS))
        concept = np.unique(scores.concept, return_inverse=True)[1]
        return ScoreComparison(
            *group("all"),
            too_little_data=figures[part, "all", "score"].learners < ENOUGH_LEARNERS,
            correlation=correlation("final"),
            mean_prediction_correlation=correlation("mean prediction"),
            mean_estimate=float(estimates.final.mean()),
            estimate_spread=float(
                np.std(estimates.final - means(concept, estimates.final)[concept])
            ),
            expected_score=float(estimates.expected.mean()),
            by_practice=tuple(
                PracticeBand(*group(label), label, *span(members))
                for label, members in _practice_bands(scores).items()
            ),
            by_delay=tuple(
                DelayBand(*group(start), start, ends.get(start)) for start in _delay_bands(scores)
            ),
            mastered=ScoreGroup(*group("mastered")),
            not_mastered=ScoreGroup(*group("not mastered")),
            shortfall=figures[part, "shortfall"].shown() if self.scale_known else None,
            mastered_lead=figures[part, "lead"].shown(),
            delay_days=Delay(*np.quantile(days, (0.5, 0, 1)).tolist()) if len(days) else None,
        )

    def _mean_score(self, jackknife: Jackknife, score: Floats, among: Flags | None) -> Draws:
        return jackknife.share(score, among) if self.scale_known else jackknife.mean(score, among)

    def _curve(self, predictions: Floats) -> tuple[CurveBin, ...]:
        """Put learners in bins of similar size by their mean prediction. Small bins are hidden."""
        learner = np.unique(self.scores.learner, return_inverse=True)[1]
        predicted, scores = means(learner, predictions), means(learner, self.scores.score)
        count = min(_MOST_CURVE_BINS, max(len(scores) // _LEARNERS_PER_BIN, 2))
        number = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
        bins = []
        for members in (number == each for each in np.unique(number)):
            draws = self._mean_score(Jackknife(np.flatnonzero(members)), scores[members], None)
            if score := draws.shown():
                bins.append(CurveBin(float(predicted[members].mean()), score, draws.learners))
        return tuple(bins)


class Findings(NamedTuple):
    """The fields of a `ValidityStudy` that come from comparing."""

    overall: ScoreComparison
    concepts: MappingProxyType[str, ScoreComparison]
    over_predicted: tuple[str, ...]
    estimate_curve: tuple[CurveBin, ...]
    mean_prediction_curve: tuple[CurveBin, ...]
    by: Breakdown | None


def join(
    test: pl.DataFrame, pairs: Pairs, delay_days: float | None, *, totals: bool
) -> ScoresWithPractice:
    """The test's totals, or its scores by concept, that have practice before them.

    `test` has the log's codes. `delay_days` stands in where either side has no date.
    """
    practice = pl.DataFrame(
        {
            "learner": pairs.learner,
            "concept": pairs.concept,
            "pair": np.arange(len(pairs)),
            "practice": pairs.lengths,
            "practised_at": pairs.log.frame["at"].gather(pairs.last(pairs.opportunity)),
        }
    )
    if totals:
        practice = practice.group_by("learner").agg(
            pl.col("pair").min(), pl.col("practice").mean(), pl.col("practised_at").max()
        )
        joined = test.filter(pl.col("concept").is_null()).join(practice, "learner")
    else:
        joined = test.join(practice, ["learner", "concept"])
    waited = (pl.col("at") - pl.col("practised_at")).dt.total_microseconds()
    # Practice is ranked within each concept. Otherwise the band with the most practice would just
    # hold the concepts that take longest.
    rank = ((pl.col("practice").rank() - 0.5) / pl.len()).over("concept")
    joined = joined.sort("concept", "learner").with_columns(
        pl.col("concept").fill_null(0),
        practice_band=(rank * len(_PRACTICE_BANDS)).cast(pl.Int8),
        delay=(waited / _DAY).fill_null(np.nan if delay_days is None else delay_days),
    )
    return ScoresWithPractice._make(joined[name].to_numpy() for name in ScoresWithPractice._fields)


def _expected(rule: TutorRule, replayed: Replay) -> Floats:
    """P (1 - slip) + (1 - P) guess, at each pair's final estimate."""
    slip, guess = rule.pair_parameters()[:, [SLIP, GUESS]].T
    known, unknown = (bkt.p_correct(odds, slip, guess) for odds in (bkt.MAX_ODDS, 0.0))
    expected: Floats = replayed.final * known + (1.0 - replayed.final) * unknown
    return expected


def _part(columns: Any, which: Numbers) -> Any:
    return columns._make(column[which] for column in columns)


def _practice_bands(scores: ScoresWithPractice) -> dict[Any, Flags]:
    band = scores.practice_band
    return {_PRACTICE_BANDS[each]: band == each for each in np.unique(band).tolist()}


def _delay_bands(scores: ScoresWithPractice) -> dict[Any, Flags]:
    band = np.where(np.isnan(scores.delay), 0, np.digitize(scores.delay, _DELAY_BANDS))
    return {_DELAY_BANDS[each - 1]: band == each for each in np.unique(band).tolist() if each}
