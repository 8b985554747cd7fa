"""Compares the arms of an experiment as they were assigned ("intention to treat").

Comparing only the learners who were mastered would hide an arm's failures. So each learner counts
once in their arm, whatever they went on to do.
"""

from collections.abc import Sequence
from math import sqrt
from types import MappingProxyType

import numpy as np
import polars as pl
from scipy.special import stdtrit

from graspkit.analysis.fitting.rows import Floats, Integers, names
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.experiment_result import Arm, Effect, Experiment
from graspkit.analysis.reports.groups import NO_PROFILE, check_group_count, withheld_at_random
from graspkit.analysis.reports.posttest import TestScores
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS, Estimate, critical_value
from graspkit.analysis.reports.wording import counted
from graspkit.errors import DataError

_UNIT = ["learner", "arm"]
_POWER = 0.8
# The others are compared with an arm of one of these names, or else with the largest.
_CONTROL_NAMES = ["control", NO_PROFILE, "baseline"]


class ExperimentDesign:
    """Which arm and cluster each learner is in. The test's columns count before the log's."""

    def __init__(
        self, log: Log, practice: Log, test: TestScores, by: str, cluster: str | None
    ) -> None:
        """`practice` is the part of the log that came before the test."""
        self._by, self._cluster, self._test, self._log = by, cluster, test, log
        self.notes: list[str] = []
        self._practised = self._answers(practice)
        in_test = [test.by_arm.select("learner", "concept", "arm"), test.roster.select(_UNIT)]
        # What happened after the test, such as giving everyone the better arm, is no part of it.
        during = pl.concat([*in_test, self._practised], how="diagonal").drop_nulls("arm")
        arms_each = during.group_by("learner").agg(pl.col("arm").n_unique())["arm"]
        in_several = int((arms_each > 1).sum())
        self._within_learners = by != "profile" and 2 * in_several > len(arms_each)
        if in_several and not self._within_learners:
            self.notes.append(f"Learners in several arms count in their first: {in_several:,}.")

        rows = pl.concat([*in_test, self._by_event(), self._answers(log)], how="diagonal")
        self._assigned = self._stated(rows, "arm", by)
        if by == "profile" and self._assigned["arm"].n_unique() == 1:
            # Only one arm was given a profile, so everyone who has none is in the other.
            others = rows.with_columns(arm=pl.lit(NO_PROFILE))
            others = others.join(self._assigned, "learner", "anti").unique("learner")
            self._assigned = pl.concat([self._assigned, others])
        self._clusters = self._read_clusters(rows.select("learner").unique().sort("learner"))

    def cluster_codes(self) -> Integers | None:
        """The cluster of each of the log's learner codes, if clusters were assigned."""
        if self._cluster is None:
            return None
        learners = pl.Series("learner", names(self._log, "learner"), pl.String).to_frame()
        found = learners.join(self._clusters, "learner", "left", maintain_order="left")
        return found["cluster"].fill_null(0).to_numpy()

    def compare(self) -> Experiment | None:
        """None unless two arms have enough tested learners to show."""
        units = self._units()
        sizes = units.drop_nulls("arm").group_by("arm").agg(pl.len(), tested=pl.count("score"))
        is_control = pl.col("arm").str.to_lowercase().is_in(_CONTROL_NAMES)
        shown = (
            sizes.filter(pl.col("tested") >= FEWEST_LEARNERS)
            .sort(is_control, "len", "arm", descending=(True, True, False))["arm"]
            .to_list()
        )
        check_group_count(self._by, len(shown))
        if len(shown) < 2:
            return None
        units = self._for_showing(units, shown)
        samples = {name: units.filter(arm=name) for name in shown}
        if any(sample["score"].count() < FEWEST_LEARNERS for sample in samples.values()):
            self.notes.append("The arms are too small to show without giving a learner away.")
            return None
        self.notes.append(
            "The arms include learners who never practised. The figures about claims do not."
        )
        return Experiment(
            column=self._by,
            cluster=self._cluster,
            within_learners=self._within_learners,
            arms=MappingProxyType({name: _arm(sample) for name, sample in samples.items()}),
            effects=tuple(_effect(samples, name, shown[0]) for name in shown[1:]),
        )

    def _by_event(self) -> pl.DataFrame:
        """The arms that `set_profile` assigned, also to learners who never answered."""
        events = self._log.assigned_profiles
        arms = events.select("learner", arm=pl.col("profile").fill_null(NO_PROFILE))
        return arms if self._by == "profile" else arms.clear()

    def _answers(self, log: Log) -> pl.DataFrame:
        """Each opportunity's learner, first concept and arm."""
        return log.frame.select(
            pl.col("learner").cast(pl.String),
            concept=pl.col("concepts").list.first().cast(pl.String),
            arm=log.column(self._by) if log.has_column(self._by) else pl.lit(None, pl.String),
        )

    def _stated(self, rows: pl.DataFrame, role: str, column: str) -> pl.DataFrame:
        """The distinct rows that have a value for this role, in order."""
        stated = rows.drop_nulls(role).unique(maintain_order=True)
        if stated.is_empty():
            self._log.column(column)  # if the log lacks it, this raises and lists its columns
            raise DataError(f"The column {column!r} is blank for every learner.")
        return stated

    def _read_clusters(self, learners: pl.DataFrame) -> pl.DataFrame:
        """A number for each learner's first cluster. A learner who has none is a cluster alone."""
        if self._cluster is None:
            return learners.with_row_index("cluster")
        rows = [self._test.roster.select("learner", "cluster")]
        if self._log.has_column(self._cluster):
            in_log = self._log.column(self._cluster)
            rows.append(self._log.frame.select(pl.col("learner").cast(pl.String), cluster=in_log))
        stated = self._stated(pl.concat(rows), "cluster", self._cluster)
        found = learners.join(stated.unique("learner", keep="first"), "learner", "left")
        if alone := found["cluster"].null_count():
            self.notes.append(
                f"No cluster is named for {counted(alone, 'learner')}, so each counts as a cluster "
                "of one. If they were assigned with a class, name it in a column of the test."
            )
        cluster = pl.col("cluster")
        key = pl.struct(cluster, alone=pl.when(cluster.is_null()).then("learner"))
        return found.with_columns(cluster=key.rank("dense") - 1)

    def _with_arms(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of a learner and a concept, each with the arm that it counts for."""
        if not self._within_learners:
            first = self._assigned.unique("learner", keep="first").select(_UNIT)
            return rows.drop("arm").join(first, "learner", "left")
        pair = ["learner", "concept"]
        first = self._assigned.unique(pair, keep="first").rename({"arm": "of_pair"})
        return rows.join(first, pair, "left").with_columns(arm=pl.coalesce("arm", "of_pair"))

    def _units(self) -> pl.DataFrame:
        """The units of analysis: a row for each learner in each of their arms.

        The arm is null if it is not known.
        """
        has_concept = pl.col("concept").is_not_null()
        marks = self._test.by_arm.filter(has_concept == bool(self._test.concepts))
        scores = (
            self._with_arms(marks).group_by(_UNIT).agg(pl.mean("score"), skills_tested=pl.len())
        )
        answers = self._with_arms(self._practised).group_by(_UNIT).agg(answers=pl.len())
        everyone = pl.concat([self._with_arms(self._assigned).select(_UNIT), scores.select(_UNIT)])
        return (
            everyone.unique()
            .join(scores, _UNIT, "left", nulls_equal=True)
            .join(answers, _UNIT, "left")
            .join(self._clusters, "learner")
            .with_columns(pl.col("answers").fill_null(0))
            .sort(_UNIT)
        )

    def _for_showing(self, units: pl.DataFrame, shown: list[str]) -> pl.DataFrame:
        """Leave out a few units, if the total minus the arms would reveal a learner's score."""
        arm = units["arm"].cast(pl.Enum(shown), strict=False).to_physical().cast(pl.Int32)
        is_tested = units["score"].is_not_null().to_numpy()
        group = np.where(is_tested, arm.fill_null(-1).to_numpy(), -1)
        if outside := int((is_tested & (group < 0)).sum()):
            self.notes.append(
                f"Learners with a score in no arm, or in one too small to show: {outside:,}."
            )
        withheld = withheld_at_random(group, units["learner"].rank("dense").to_numpy(), is_tested)
        if withheld.any():
            self.notes.append(
                "So that their scores cannot be found by subtraction, the largest arm leaves out "
                f"{withheld.sum()} more, picked at random."
            )
        return units.filter(~withheld)


class _Mean:
    """An arm's mean of one measure, or a difference of two arms' means, with its standard error.

    The error comes from leaving out one cluster at a time (a jackknife). Its degrees of freedom are
    Satterthwaite's, worked out from the clusters' sizes as Bell and McCaffrey (2002) do. So an arm
    in which one large class outweighs the others counts as having fewer classes.

    Where each learner is a cluster, the error is that of Welch's t test. If the learners are in
    both arms, it is that of the paired t test.
    """

    def __init__(self, measure: str, arm: pl.DataFrame, minus: pl.DataFrame | None = None) -> None:
        signed = [(1, arm)] if minus is None else [(1, arm), (-1, minus)]
        size = 1 + max(int(rows["cluster"].to_numpy().max()) for _, rows in signed)
        self.value, shifts, sizes = 0.0, np.zeros(size), []
        for sign, rows in signed:
            known = rows.drop_nulls(measure)
            values = known[measure].cast(pl.Float64).to_numpy()
            cluster = known["cluster"].to_numpy()
            self.value += sign * float(values.mean())
            sizes.append(np.bincount(cluster, minlength=size))
            if np.count_nonzero(sizes[-1]) > 1:
                shifts += sign * _shifts(values, cluster, size)
        self._error = sqrt(np.square(shifts).sum())
        self._freedom = _degrees_of_freedom(sizes)

    def estimate(self, tests: int = 1) -> Estimate:
        """The value and its interval. `tests` is as in `critical_value`."""
        if self._freedom is None:
            return Estimate(self.value)
        return Estimate.from_error(self.value, self._error, self._freedom, tests)

    def detectable(self, tests: int) -> float | None:
        """The true value at which four studies in five would have an interval that excludes 0."""
        if self._freedom is None:
            return None
        margin = float(stdtrit(self._freedom, _POWER))
        return self._error * (critical_value(self._freedom, tests) + margin)


def _shifts(values: Floats, cluster: Integers, size: int) -> Floats:
    """How far each cluster moves the mean, scaled so that the squares sum to its variance."""
    counts = np.bincount(cluster, minlength=size)
    clusters = np.count_nonzero(counts)
    surplus = np.bincount(cluster, values - values.mean(), size)
    shifts: Floats = surplus / (len(values) - counts) * sqrt((clusters - 1) / clusters)
    return shifts


def _degrees_of_freedom(arms: Sequence[Integers]) -> float | None:
    """Satterthwaite's degrees of freedom, given the size of each cluster in each arm.

    They are mean² / (variance / 2) of the sum of the squared `_shifts`, for independent scores with
    equal variance. The result is None if an arm has only one cluster.
    """
    mean = half_variance = 0.0
    for sizes in arms:
        counts = sizes[sizes > 0]
        clusters, learners = len(counts), counts.sum()
        if clusters < 2:
            return None
        # A cluster's shift is the gap between its mean and the arm's, times a weight. That gap has
        # the variance 1 / count - 1 / learners, and two gaps have the covariance -1 / learners.
        squared_weights = (counts / (learners - counts)) ** 2 * (clusters - 1) / clusters
        variances = squared_weights * (1 / counts - 1 / learners)
        pairs_of_weights = squared_weights.sum() ** 2 - np.square(squared_weights).sum()
        mean += variances.sum()
        half_variance += np.square(variances).sum() + pairs_of_weights / learners**2
    # Arms that share their clusters have no more freedom than those clusters give.
    all_clusters = np.count_nonzero(np.sum(arms, axis=0))
    return min(float(mean**2 / half_variance), int(all_clusters) - 1)


def _arm(units: pl.DataFrame) -> Arm:
    return Arm(
        learners=units.height,
        tested=units["score"].count(),
        clusters=units["cluster"].n_unique(),
        score=_Mean("score", units).estimate(),
        answers=_Mean("answers", units).estimate(),
    )


def _effect(samples: dict[str, pl.DataFrame], name: str, against: str) -> Effect:
    measures, tests = ("score", "answers", "skills_tested"), len(samples) - 1
    gaps = {measure: _Mean(measure, samples[name], samples[against]) for measure in measures}
    return Effect(
        group=name,
        against=against,
        score=gaps["score"].estimate(),
        answers=gaps["answers"].estimate(),
        detectable=gaps["score"].detectable(tests),
        differs_in=tuple(key for key, gap in gaps.items() if gap.estimate(tests).excludes_zero()),
    )
