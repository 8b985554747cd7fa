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
from graspkit.analysis.reports.wording import Words, counted, figure, joined, points, quoted
from graspkit.errors import DataError
from graspkit.values import NOT_IN_JSON, Value

MOST_GROUPS = 100
# The group of those who are under the course's own policy, when a report is split by profile.
NO_PROFILE = "default"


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


MASTERY_RATE_WORDS = "had a rate of mastery {} higher", "had a rate of mastery {} lower"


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
            That takes 30 learners on each side, counting any who were withheld.
        differs_in: The figures whose difference is clear, allowing for the number of comparisons.
    """

    learners: int
    figures: Mapping[str, Estimate | None] = attrs.field(hash=False)
    differences: Mapping[str, Estimate | None] = attrs.field(hash=False)
    differs_in: tuple[str, ...]


@attrs.frozen
class Breakdown(Value):
    """Figures by group, largest first. The others are compared with that one, the `reference`.

    Attributes:
        hidden_groups: Those of fewer than 10 learners, which are not even named.
        withheld_learners: The most that any figure leaves out of a group that is shown, so that
            the total minus the groups never rests on fewer than 10 learners.
    """

    column: str
    reference: str | None
    groups: Mapping[str, GroupResult] = attrs.field(hash=False)
    hidden_groups: int
    withheld_learners: int
    measures: Mapping[str, Measure] = attrs.field(hash=False, repr=False, metadata=NOT_IN_JSON)

    @property
    def pictured(self) -> str | None:
        """The measure to draw as bars, preferably one in which the groups differ.

        A measure that can be negative is never chosen.
        """
        differing = (key for group in self.groups.values() for key in group.differs_in)
        for key in (*differing, *self.measures):
            shown = sum(group.figures[key] is not None for group in self.groups.values())
            if shown > 1 and self.measures[key].kind != "points":
                return key
        return None

    @property
    def can_compare(self) -> bool:
        return sum(group.learners >= ENOUGH_LEARNERS for group in self.groups.values()) > 1

    @property
    def differs(self) -> bool:
        return any(group.differs_in for group in self.groups.values())

    def added_to(self, verdict: Words, advice: Words) -> tuple[Words, Words]:
        """Add the groups' findings to a verdict and advice.

        They come first if the groups can be compared, and otherwise last.
        """
        if self.can_compare:
            return (*self.findings(), *verdict), (self._advice(), *advice)
        return (*verdict, *self.findings()), advice

    def findings(self) -> Iterator[str]:
        """What sets the groups apart, in plain words."""
        if self.reference is None or not self.can_compare:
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
            yield f"The groups of {quoted(self.column)} share too few skills and claims to compare."

    def _advice(self) -> str:
        if self.differs:
            return (
                "Check how learners came to be in each group. The gap shows an effect only if "
                "they were assigned at random."
            )
        return "The groups may still differ by anything within the intervals. Look at their ends."

    def notes(self) -> Iterator[str]:
        if self.hidden_groups:
            groups = counted(self.hidden_groups, "group")
            yield f"Not shown: {groups} of fewer than {FEWEST_LEARNERS} learners."
        if self.withheld_learners:
            yield (
                "So that nobody's result can be found by subtracting the groups from the total, "
                f"a group's figure may leave out up to {counted(self.withheld_learners, 'learner')}"
                ", picked at random."
            )


class Grouping:
    """Puts each pair in the group of its first answer.

    A later group is not used, because it could be a consequence of how well the learner did.
    """

    def __init__(self, column: str, pairs: Pairs) -> None:
        values = pairs.log.column(column).gather(pairs.opportunity)
        values = values.fill_null(NO_PROFILE) if column == "profile" else values
        first = np.minimum(pairs.first(values.is_not_null().to_numpy()), pairs.lengths - 1)
        of_pair = values.gather(pairs.starts + first)
        sizes = (
            pl.DataFrame({"name": of_pair, "learner": pairs.learner})
            .drop_nulls()
            .group_by("name")
            .agg(pl.col("learner").n_unique())
            .sort("learner", "name", descending=(True, False))
        )
        self._column, self._learner = column, pairs.learner
        self._sizes = dict(sizes.filter(pl.col("learner") >= FEWEST_LEARNERS).iter_rows())
        self._hidden = sizes.height - len(self._sizes)
        check_group_count(column, len(self._sizes))
        shown = of_pair.cast(pl.Enum(list(self._sizes)), strict=False)
        # -1 for a pair with no value, or in a hidden group.
        self._group: Integers = shown.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()

    def figures(
        self, pair: Integers, concept: Integers, measures: Mapping[str, Observations]
    ) -> Figures:
        """Each group's figures. `pair` and `concept` have a value for each observation."""
        found: Figures = {}
        for name, measure in measures.items():
            group = np.where(measure.below > 0, self._group[pair], -1)
            withheld = withheld_at_random(group, self._learner[pair], measure.below > 0)
            found["withheld", name], group[withheld] = measure.draws(withheld), -1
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
        withheld = {key: figures["withheld", key].learners for key in measures}
        groups = {}
        for code, (name, learners) in enumerate(self._sizes.items()):
            gaps = {key: figures["gap", code, key] for key in measures if code}
            # If a few learners all had the same result, their interval would be far too narrow.
            sound = {
                key: gap
                for key, gap in gaps.items()
                if min(learners, gap.learners + withheld[key]) >= ENOUGH_LEARNERS
            }
            wide = {key: gap.estimate(tests) for key, gap in sound.items()}
            groups[name] = GroupResult(
                learners,
                MappingProxyType({key: figures["group", code, key].shown() for key in measures}),
                MappingProxyType({k: sound[k].estimate() if k in sound else None for k in gaps}),
                tuple(k for k, gap in wide.items() if gap and gap.excludes_zero()),
            )
        return Breakdown(
            column=self._column,
            reference=next(iter(groups), None),
            groups=MappingProxyType(groups),
            hidden_groups=self._hidden,
            withheld_learners=max(withheld.values()),
            measures=measures,
        )


def check_group_count(column: str, count: int) -> None:
    if count > MOST_GROUPS:
        raise DataError(
            f"{column!r} splits the log into {count:,} groups, and a report compares at most "
            f"{MOST_GROUPS}. Choose a column with fewer values."
        )


def withheld_at_random(group: Integers, learner: Integers, in_total: Flags) -> Flags:
    """The observations to leave out of the largest group, to protect learners who are in no group.

    If only a few learners are outside the groups that are shown, a reader could find their results
    by subtracting the groups from the total. So a few more learners are left out with them. Leaving
    them out of the total would not help, because the report without groups shows that total too.
    """
    members = [np.unique(learner[group == code]) for code in range(group.max(initial=-1) + 1)]
    shown = [code for code, each in enumerate(members) if len(each) >= FEWEST_LEARNERS]
    exposed = np.unique(learner[in_total & ~np.isin(group, shown)])
    if not (shown and 0 < len(exposed) < FEWEST_LEARNERS):
        return np.zeros(len(group), bool)
    largest = max(shown, key=lambda code: len(members[code]))
    others = np.setdiff1d(members[largest], exposed)
    lot = np.random.default_rng(0).random(learner.max() + 1)
    drawn = others[np.argsort(lot[others])[: FEWEST_LEARNERS - len(exposed)]]
    withheld: Flags = (group == largest) & np.isin(learner, drawn)
    return withheld
