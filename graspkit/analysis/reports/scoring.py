"""Scores one evidence rule at a time on the same learners and the same resamples."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from graspkit.analysis.fitting.metrics import auc, score
from graspkit.analysis.fitting.rows import Floats, Integers, rows_of, tabulate, unaided_right
from graspkit.analysis.fitting.trace import Trace, trace
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.audit_result import Contrast, CurvePoint, RuleResult
from graspkit.analysis.reports.ranking import auc_terms
from graspkit.analysis.reports.replay import Pairs, Parameters
from graspkit.analysis.reports.statistics import Bootstrap, BootstrapCounts, Draws, Flags
from graspkit.events.assistance import Assistance

STRICT, BASE_RATE = "strict", "base_rate"
LENIENT = ("face_value", "tempered", "unaided_only")
RULES = (STRICT, *LENIENT, BASE_RATE)
HINTED = (Assistance.HINT, Assistance.EXAMPLE, Assistance.ANSWER)
_CURVE_LENGTH = 20


class Scored(NamedTuple):
    result: RuleResult
    draws: Mapping[str, Draws]
    claimed: Integers  # each pair's place of first mastery, or its length


class Scorer:
    """The scored learners' sequences, and what every rule is scored against."""

    def __init__(self, log: Log, threshold: float, seed: int) -> None:
        rows = rows_of(log)
        self._log, self._threshold = log, threshold
        self.pairs = pairs = Pairs(rows)
        self.outcomes = unaided_right(rows)
        counts = BootstrapCounts(rows.learner, seed)
        self._by_opportunity = Bootstrap(rows.learner, counts)
        self._by_entry = Bootstrap(pairs.learner, counts)
        self.by_pair = Bootstrap(pairs.learner[pairs.starts], counts)
        self._hint_share = pairs.total(pairs.used(*HINTED)) / pairs.lengths

    def score(self, rule: str, parameters: Parameters) -> Scored:
        pairs = self.pairs
        traced, claimed = self._replay(rule, parameters)
        chances, entry_chances = traced.step_chance(), traced.chance[pairs.order]
        pooled = auc_terms(chances, self.outcomes > 0, np.zeros(len(chances), np.uint8))
        within = auc_terms(entry_chances, pairs.right, pairs.concept)
        final = traced.after[pairs.order[pairs.ends - 1]]
        draws = {
            "auc": self._by_opportunity.mean(pooled, ~np.isnan(pooled)),
            "within_skill_auc": self._by_entry.mean(within, ~np.isnan(within)),
            "mastered_share": self.by_pair.mean(claimed < pairs.lengths),
            "hint_correlation": self.by_pair.correlation(self._hint_share, final),
        }
        found = {name: self.by_pair.estimate(each) for name, each in draws.items()}
        values = {name: each.value for name, each in found.items() if each}
        intervals = {
            name: (max(each.low, -1.0), min(each.high, 1.0))
            for name, each in found.items()
            if each and each.low is not None and each.high is not None
        }
        result = RuleResult(
            auc=values.get("auc"),
            within_skill_auc=values.get("within_skill_auc"),
            mastered_share=values["mastered_share"],
            hint_correlation=values.get("hint_correlation"),
            intervals=MappingProxyType(intervals),
            calibration=score(chances, self.outcomes).calibration,
            learning_curve=self._learning_curve(entry_chances),
        )
        return Scored(result, draws, claimed)

    def score_briefly(self, rule: str, parameters: Parameters) -> tuple[float | None, float]:
        """The pooled AUC and the share mastered, without intervals."""
        traced, claimed = self._replay(rule, parameters)
        mastered: Flags = claimed < self.pairs.lengths
        return auc(traced.step_chance(), self.outcomes), float(mastered.mean())

    def contrast(self, rule: Scored, reference: Scored) -> Contrast:
        names = ("auc", "within_skill_auc", "mastered_share")
        return Contrast(*(self.by_pair.estimate(rule.draws[n] - reference.draws[n]) for n in names))

    def _replay(self, rule: str, parameters: Parameters) -> tuple[Trace, Integers]:
        weights = tabulate(rule)[1]
        traced = trace(self._log, parameters, weights)
        return traced, self.pairs.first(self.pairs.mastered(traced, weights, self._threshold))

    def _learning_curve(self, chances: Floats) -> tuple[CurvePoint, ...]:
        counts, rights, predicted = (
            np.bincount(self.pairs.place, values)[:_CURVE_LENGTH].tolist()
            for values in (None, self.pairs.right, chances)
        )
        return tuple(
            CurvePoint(place + 1, count, rights[place] / count, predicted[place] / count)
            for place, count in enumerate(counts)
        )
