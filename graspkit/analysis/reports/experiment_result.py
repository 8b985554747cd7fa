"""What `validity` finds when its groups are the arms of an experiment, and that in words."""

from collections.abc import Iterator, Mapping

import attrs

from graspkit.analysis.reports.statistics import Estimate
from graspkit.analysis.reports.wording import counted, figure, joined, percent, quoted, ranged
from graspkit.values import Value

# Arms whose shares of tested learners are further apart than this may no longer be alike.
_UNEVEN_LOSS = 0.1


@attrs.frozen
class Arm(Value):
    """Everyone who was assigned to one arm, whether or not they practised or were mastered.

    Attributes:
        learners: How many were assigned.
        tested: How many of them have a score.
        clusters: How many classes they are in. Without a cluster column, each learner is one.
        score: The mean of the tested learners' mean scores.
        answers: The mean number of answers before the test. A learner with none counts as 0.
    """

    learners: int
    tested: int
    clusters: int
    score: Estimate
    answers: Estimate


@attrs.frozen
class Effect(Value):
    """One arm minus another. An interval is None if either arm has only one cluster.

    Attributes:
        group: The arm.
        against: The arm that it is compared with.
        score: The difference in mean score.
        answers: The difference in the mean number of answers.
        detectable: The true difference in score that such a study shows four times in five.
        differs_in: Which of `score`, `answers` and `skills_tested` clearly differ. With several
            arms, this allows for the number of comparisons.
    """

    group: str
    against: str
    score: Estimate
    answers: Estimate
    detectable: float | None
    differs_in: tuple[str, ...]


@attrs.frozen(kw_only=True)
class Experiment(Value):
    """The arms of an experiment, with the one that the others are compared with first.

    Attributes:
        column: What names the arms.
        cluster: What names the classes that were assigned whole, if any were.
        within_learners: Whether most learners were in several arms, on different skills.
    """

    column: str
    cluster: str | None
    within_learners: bool
    arms: Mapping[str, Arm] = attrs.field(hash=False)
    effects: tuple[Effect, ...]

    def findings(self, scale_known: bool) -> Iterator[str]:
        """The effects in plain words, and then what could make them misleading."""
        for effect in self.effects:
            yield _effect(effect, scale_known)
        kind = "share" if scale_known else "score"
        for name, arm in self.arms.items():
            yield (
                f"Arm {quoted(name)} scored {figure(arm.score, kind)} after "
                f"{figure(arm.answers, 'number')} answers, on average. Of its "
                f"{counted(arm.learners, 'learner')}, {arm.tested:,} took the test."
            )
        if sizes := [each.detectable for each in self.effects if each.detectable]:
            size = (
                f"{figure(100 * max(sizes), 'number')} points"
                if scale_known
                else figure(max(sizes), "score")
            )
            yield (
                f"A study like this would show a true difference in score of {size} four times "
                "in five. It could well miss a smaller one."
            )
        if self.within_learners:
            yield "Most learners were in several arms, so they are compared with themselves."
        yield from self._doubts()

    def _doubts(self) -> Iterator[str]:
        tested = [arm.tested / arm.learners for arm in self.arms.values()]
        if max(tested) - min(tested) > _UNEVEN_LOSS:
            yield (
                f"The share who took the test runs from {percent(min(tested))} in one arm to "
                f"{percent(max(tested))} in another. That alone could make or hide a difference."
            )
        if uneven := [
            quoted(each.group) for each in self.effects if "skills_tested" in each.differs_in
        ]:
            yield (
                f"Learners in arm {joined(uneven)} were tested on a different number of skills "
                f"from those in arm {quoted(self.effects[0].against)}. If the skills differ in "
                "difficulty, so will the scores. Give everyone the same test."
            )

    def advice(self) -> Iterator[str]:
        """What to check before acting on the effects."""
        if any("score" in effect.differs_in for effect in self.effects):
            yield "The difference was caused by the arms only if learners were assigned at random."
        else:
            yield "The arms may still differ by anything within the interval, so check its ends."
        if self.cluster is None and not self.within_learners:
            yield (
                "If whole classes were assigned together, name their column with --cluster. "
                "Without it, these intervals are too narrow."
            )


def _effect(effect: Effect, scale_known: bool) -> str:
    arm, other = f"Arm {quoted(effect.group)}", f"arm {quoted(effect.against)}"
    if effect.score.low is None:
        return f"{arm} cannot be compared with {other}: each needs at least two tested clusters."
    if "score" in effect.differs_in:
        finding = f"scored {'higher' if effect.score.value > 0 else 'lower'} than"
    else:
        finding = "did not clearly differ in score from"
    if "answers" in effect.differs_in:
        cost = f"It took {'more' if effect.answers.value > 0 else 'fewer'} answers"
    else:
        cost = "It did not clearly differ in answers"
    gap = (
        f"{ranged(effect.score, 'points')} points" if scale_known else ranged(effect.score, "score")
    )
    return (
        f"{arm} {finding} {other}: {gap}. {cost}: {ranged(effect.answers, 'number gap')} for each "
        "learner."
    )
