"""Splits a report's figures by a column of the log, such as the school or the selector."""

from collections.abc import Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.rows import Integers
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FEWEST_LEARNERS,
    Draws,
    Estimate,
    Figures,
    Flags,
    Jackknife,
    Numbers,
)
from graspkit.analysis.reports.wording import counted, figure, joined, points, quoted
from graspkit.errors import DataError, InputError
from graspkit.values import NOT_IN_JSON, Value

MOST_GROUPS = 100


class Measure(NamedTuple):
    """How to show a figure, and how to say that a group has more or less of it."""

    heading: str
    kind: str  # as `figure` takes it
    more: str
    less: str

    @property
    def gap_kind(self) -> str:
        return "number gap" if self.kind in ("number", "score") else "points"

    def say(self, gap: Estimate) -> str:
        plain = self.gap_kind == "number gap"
        size = figure(abs(gap.value), self.kind) if plain else points(gap)
        return (self.more if gap.value > 0 else self.less).format(size)


class Observations(NamedTuple):
    """A measure is the sum of `above` over the sum of `below`."""

    jackknife: Jackknife
    above: Numbers
    below: Numbers
    is_share: bool = True

    def draws(self, among: Flags | bool = True) -> Draws:
        found = self.jackknife.ratio(self.above, self.below, among & (self.below > 0))
        return attrs.evolve(found, is_share=self.is_share)


@attrs.frozen
class GroupResult(Value):
    """One group's figures. Each is None where it rests on fewer than 10 learners.

    Attributes:
        differences: Each figure minus the reference group's, compared within each skill.
            That takes 30 learners on each side.
        differs_in: The figures whose difference is clear, allowing for the number of comparisons.
    """

    learners: int
    figures: Mapping[str, Estimate | None] = attrs.field(hash=False)
    differences: Mapping[str, Estimate | None] = attrs.field(hash=False)
    differs_in: tuple[str, ...]


@attrs.frozen
class Breakdown(Value):
    """Figures by group, largest first. The others are compared with that one, the `reference`."""

    column: str
    reference: str | None
    groups: Mapping[str, GroupResult] = attrs.field(hash=False)
    hidden_groups: int  # those of fewer than 10 learners, which are not even named
    measures: Mapping[str, Measure] = attrs.field(hash=False, repr=False, metadata=NOT_IN_JSON)

    @property
    def pictured(self) -> str | None:
        """The measure to draw: one in which groups differ, if there is one. No bar is negative."""
        differing = (key for group in self.groups.values() for key in group.differs_in)
        for key in (*differing, *self.measures):
            shown = sum(group.figures[key] is not None for group in self.groups.values())
            if shown > 1 and self.measures[key].kind != "points":
                return key
        return None

    def findings(self) -> Iterator[str]:
        """What sets the groups apart, in plain words."""
        if (
            self.reference is None
            or sum(g.learners >= ENOUGH_LEARNERS for g in self.groups.values()) < 2
        ):
            yield (
                f"Nothing can be compared by {quoted(self.column)}: fewer than two of its groups "
                f"have the {ENOUGH_LEARNERS} learners that a verdict needs."
            )
            return
        reference = quoted(self.reference)
        differing = {name: group for name, group in self.groups.items() if group.differs_in}
        for name, group in differing.items():
            gaps = ((self.measures[key], group.differences[key]) for key in group.differs_in)
            said = joined([measure.say(gap) for measure, gap in gaps if gap])
            yield (
                f"On the same skills as group {reference}, learners in group {quoted(name)} {said}."
            )
        if differing:
            return
        if any(any(group.differences.values()) for group in self.groups.values()):
            yield (
                f"Split by {quoted(self.column)}, no group clearly differs from group {reference}."
            )
        else:
            yield f"The groups of {quoted(self.column)} share too few skills and badges to compare."

    def advice(self) -> str:
        if any(group.differs_in for group in self.groups.values()):
            return (
                "Check how learners came to be in each group. Only if it was by chance does the "
                "gap show an effect."
            )
        return "Before calling the groups equal, see how wide a gap the intervals still allow."

    def notes(self) -> Iterator[str]:
        if self.hidden_groups:
            groups = counted(self.hidden_groups, "group")
            yield f"Not shown: {groups} of fewer than {FEWEST_LEARNERS} learners."


class Grouping:
    """Each pair's group: the one it began in, so that how it went cannot move it to another."""

    def __init__(self, column: str, pairs: Pairs) -> None:
        values = pairs.log.column(column).gather(pairs.opportunity)
        first = np.minimum(pairs.first(values.is_not_null().to_numpy()), pairs.lengths - 1)
        of_pair = values.gather(pairs.starts + first)
        sizes = (
            pl.DataFrame({"name": of_pair, "learner": pairs.learner})
            .drop_nulls()
            .group_by("name")
            .agg(pl.col("learner").n_unique())
            .sort("learner", "name", descending=(True, False))
        )
        self._column = column
        self._sizes = dict(sizes.filter(pl.col("learner") >= FEWEST_LEARNERS).iter_rows())
        self._hidden = sizes.height - len(self._sizes)
        if len(self._sizes) > MOST_GROUPS:
            raise DataError(
                f"{column!r} splits the log into {len(self._sizes):,} groups, and a report "
                f"compares at most {MOST_GROUPS}. Choose a column with fewer values."
            )
        shown = of_pair.cast(pl.Enum(list(self._sizes)), strict=False)
        # -1 for a pair with no value, or in a hidden group.
        self.of_pair: Integers = shown.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()

    def figures(
        self, group: Integers, concept: Integers, measures: Mapping[str, Observations]
    ) -> Figures:
        """`group` and `concept` have a code for each observation."""
        found: Figures = {}
        for name, measure in measures.items():
            compare = partial(measure.jackknife.difference_within, concept)
            for code in range(len(self._sizes)):
                members = group == code
                found["group", code, name] = measure.draws(members)
                if code:
                    found["gap", code, name] = compare(
                        measure.above, measure.below, members, group == 0
                    )
        return found

    def breakdown(self, figures: Figures, measures: Mapping[str, Measure]) -> Breakdown:
        tests = len(measures) * (len(self._sizes) - 1)
        groups = {}
        for code, (name, learners) in enumerate(self._sizes.items()):
            gaps = {key: figures["gap", code, key] for key in measures if code}
            # A handful who all did alike would make a gap look far surer than it is.
            sound = {key: gap for key, gap in gaps.items() if gap.learners >= ENOUGH_LEARNERS}
            wide = {key: gap.estimate(tests) for key, gap in sound.items()}
            groups[name] = GroupResult(
                learners,
                MappingProxyType({key: figures["group", code, key].shown() for key in measures}),
                MappingProxyType({k: sound[k].estimate() if k in sound else None for k in gaps}),
                tuple(k for k, gap in wide.items() if gap and (gap.is_above(0) or gap.is_below(0))),
            )
        reference = next(iter(groups), None)
        return Breakdown(self._column, reference, MappingProxyType(groups), self._hidden, measures)


def check_column(by: object) -> None:
    if not isinstance(by, str | None):
        raise InputError(
            f"by is {by!r}. Give the name of one column, a key of meta, or 'selector'."
        )
