"""What `tune` returns, and its findings in words. A pair is one learner on one concept."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import yaml

from graspkit.analysis.reports.page import Line, Report, chart
from graspkit.analysis.reports.statistics import ENOUGH_LEARNERS, Estimate, WithIntervals
from graspkit.analysis.reports.tutor_rule import policy_words
from graspkit.analysis.reports.wording import counted, figure, percent, points
from graspkit.course.policy import MasteryPolicy
from graspkit.values import NOT_IN_JSON, Value

TUNING_VERSION = 1
# The answers that judge a claim, and the tries that a blind guesser gets.
ANSWERS_AFTER, GUESSES = 3, 30
_QUARTERS = ("Weakest quarter", "Second quarter", "Third quarter", "Strongest quarter")
# A rise in the guesser's chance that is more than the simulation's own noise.
_MORE_GUESSABLE = 0.03


@attrs.frozen
class Outcome(WithIntervals):
    """What a policy's badges cost, and what they were worth.

    Attributes:
        answers: The mean until the claim. A pair that gets none counts with the whole horizon.
        claimed_share: The share of pairs that are claimed within the horizon.
        accuracy_after: The share of the next three answers that was right and unaided.
    """

    answers: float
    claimed_share: float
    accuracy_after: float | None


@attrs.frozen
class PolicyResult(Outcome):
    """A policy's outcome for everyone.

    Attributes:
        mastery: The policy's settings.
        guesser: The chance that picking blindly among four options is mastered within 30 tries.
        quarters: The outcome for each quarter by ability, weakest first; None if it is too small.
        policy: The settings as a course file spells them under `policy:`.
    """

    mastery: MasteryPolicy = attrs.field(metadata=NOT_IN_JSON)
    guesser: float
    quarters: tuple[Outcome | None, ...]
    policy: Mapping[str, Any] = attrs.field(init=False, hash=False)

    @policy.default
    def _as_course_keys(self) -> Mapping[str, Any]:
        mastery = self.mastery
        keys = {"threshold": mastery.threshold, "consecutiveCorrect": mastery.consecutive_correct}
        if mastery.lapse_after != MasteryPolicy().lapse_after:
            keys["lapseAfter"] = mastery.lapse_after
        if mastery.accuracy:
            keys["accuracy"] = mastery.accuracy
        return {"mastery": keys}


@attrs.frozen
class Change(Value):
    """The recommended policy's figures minus the current one's."""

    answers: Estimate | None
    claimed_share: Estimate | None
    accuracy_after: Estimate | None
    weakest_accuracy_after: Estimate | None  # in the weakest quarter


@attrs.frozen(kw_only=True, repr=False)
class Tuning(Report):
    """What other mastery policies would have cost, and been worth.

    Attributes:
        accuracy: The accuracy that was asked for, if any.
        horizon: The most answers that a claim may take: 7, or fewer for short histories.
        learners: Those with a pair that is long enough to study.
        pairs: The pairs that are long enough.
        pairs_left_out: The others.
        left_after_claim: Those of the others that ended mastered, and so may have been let go.
        is_skewed: Whether so many were let go that no policy can be judged on the rest.
        recommended: The same as `current` where no change is advised. It was chosen on the
            learners that it is scored on, and neither its intervals nor `change` allow for that.
        change: None where no change is advised.
        cross_check: The held-out outcome, in which each fold gets the policy that the other
            folds chose. The verdict quotes this. It has no intervals.
        frontier: From cheap to dear, policies that no cheaper one beats, and the best candidate.
    """

    template = "tune.html"

    has_assistance: bool
    accuracy: float | None
    horizon: int
    learners: int
    pairs: int
    pairs_left_out: int
    left_after_claim: int
    is_skewed: bool
    policies_tried: int
    current: PolicyResult
    recommended: PolicyResult
    change: Change | None
    cross_check: Outcome | None
    frontier: tuple[PolicyResult, ...]
    version: int = TUNING_VERSION

    @property
    def policy_block(self) -> str:
        """The recommended policy, as YAML to put in a course file."""
        return yaml.safe_dump({"policy": self.recommended.policy}, sort_keys=False)

    def _charts(self) -> dict[str, str]:
        up = "Right without help afterwards" if self.has_assistance else "Right afterwards"

        def drawn(quarter: int | None) -> str | None:
            marked = {"policies tried": self.frontier, "current": [self.current]}
            if self.change:
                marked["recommended"] = [self.recommended]
            lines = []
            for label, results in marked.items():
                outcomes = (each if quarter is None else each.quarters[quarter] for each in results)
                worths = (
                    (each.answers, each.estimate("accuracy_after")) for each in outcomes if each
                )
                lines.append(Line(label, [(x, y) for x, y in worths if y and y.low is not None]))
            if not any(line.points for line in lines):
                return None
            return chart(
                lines, "Answers to a badge", up, whole_range=False, small=quarter is not None
            )

        charts = {"all": drawn(None)} | {name: drawn(at) for at, name in enumerate(_QUARTERS)}
        return {name: image for name, image in charts.items() if image}


def with_verdict(tuning: Tuning) -> Tuning:
    """The tuning with its verdict and advice."""
    verdict = _finding(tuning), *_support(tuning)
    return attrs.evolve(tuning, verdict=verdict, advice=tuple(_advice(tuning)))


def _finding(tuning: Tuning) -> str:
    now, new, target = tuning.current, tuning.cross_check, tuning.accuracy
    cost, worth = figure(now.answers, "number"), percent(now.accuracy_after)
    if tuning.learners < ENOUGH_LEARNERS:
        return (
            f"Too little data to tell: {counted(tuning.learners, 'learner')} practised a skill for "
            f"long enough, and a recommendation needs {ENOUGH_LEARNERS}."
        )
    if tuning.is_skewed:
        return (
            "This log cannot show whether another rule would be better. Learners were let go soon "
            "after their badge, so those who practised on are mostly the ones who struggled."
        )
    if new and target is None:
        return (
            f"A badge could take {percent(1 - new.answers / now.answers)} fewer answers and be "
            f"worth about as much: {figure(new.answers, 'number')} instead of {cost}, with "
            f"{percent(new.accuracy_after)} right afterwards against {worth} today."
        )
    if new:
        return (
            f"A rule that aims at {percent(target)} right after a badge {_cost_and_worth(new)}. "
            f"Today's {_cost_and_worth(now)}."
        )
    if now.accuracy_after is None:
        return (
            f"Today's rule gave no badge within {tuning.horizon} answers, so nothing can be "
            "compared with it."
        )
    if _is_out_of_reach(tuning):
        best = max(each.accuracy_after or 0.0 for each in (now, *tuning.frontier))
        return (
            f"No rule that was tried reaches {percent(target)} right after a badge, on learners "
            f"who played no part in choosing it. Today's gives {worth}, and the best "
            f"{percent(best)} on those who did."
        )
    return (
        f"Today's rule is already as good as any that was tried, as far as this log can show: a "
        f"badge takes {cost} answers, and {worth} of the next ones are right."
    )


def _cost_and_worth(outcome: Outcome) -> str:
    """With the share claimed, or a rule that picks only the strong would seem to cost nothing."""
    if outcome.accuracy_after is None:
        return "gives no badge"
    return (
        f"takes {figure(outcome.answers, 'number')} answers and is passed "
        f"{percent(outcome.claimed_share)} of the time, with {percent(outcome.accuracy_after)} "
        "right afterwards"
    )


def _is_out_of_reach(tuning: Tuning) -> bool:
    return (tuning.recommended.accuracy_after or 0.0) < (tuning.accuracy or 0.0)


def _support(tuning: Tuning) -> Iterator[str]:
    now, new, check = tuning.current, tuning.recommended, tuning.cross_check
    guessing = (
        f"Guessing among four options earns a badge within {GUESSES} tries {percent(now.guesser)} "
        "of the time"
    )
    if check:
        yield f"The recommended rule asks for {policy_words(new.mastery)}."
        yield (
            f"It gives the badge within {tuning.horizon} answers {percent(check.claimed_share)} "
            f"of the time, against {percent(now.claimed_share)} today."
        )
        yield (
            "Those figures are for learners who played no part in choosing the rule. The others "
            "are for those who did, and flatter it a little."
        )
        guessing += f" today, and {percent(new.guesser)} under the recommended rule"
    yield f"{guessing}."
    weakest, strongest = new.quarters[0], new.quarters[-1]
    if weakest and strongest and None not in (weakest.accuracy_after, strongest.accuracy_after):
        yield (
            f"The weakest quarter of learners needs {figure(weakest.answers, 'number')} answers "
            f"and then gets {percent(weakest.accuracy_after)} right. The strongest needs "
            f"{figure(strongest.answers, 'number')} and gets {percent(strongest.accuracy_after)}."
        )
    if tuning.pairs_left_out:
        whole = tuning.pairs + tuning.pairs_left_out
        yield (
            f"This rests on the {percent(tuning.pairs / whole)} of cases in which a learner gave "
            f"at least {tuning.horizon + ANSWERS_AFTER} answers on a skill. In "
            f"{percent(tuning.left_after_claim / whole)}, they stopped sooner with it mastered. A "
            "log cannot show how those who were let go early would have gone on, so these figures "
            "lean towards learners who needed longer."
        )


def _advice(tuning: Tuning) -> Iterator[str]:
    if tuning.learners < ENOUGH_LEARNERS or tuning.is_skewed:
        yield (
            "Keep today's rule. Have a class give ten answers on each skill, badge or not, and "
            "run this again."
        )
    elif tuning.change:
        yield "Try the recommended rule, given below, with one class before you switch everyone."
        if tuning.recommended.guesser > tuning.current.guesser + _MORE_GUESSABLE:
            share = percent(tuning.recommended.guesser)
            yield (
                f"Use it only where answers are hard to guess: blind guessing passes it {share} of "
                "the time."
            )
        if (weakest := tuning.change.weakest_accuracy_after) and weakest.is_below(0):
            yield (
                f"Watch the weakest learners: they get {points(weakest)} less right after its "
                "badge."
            )
    elif tuning.current.accuracy_after is None:
        yield "Look for the skills that hold learners back, with the report on what to mend first."
    elif _is_out_of_reach(tuning):
        yield "Aim lower, or first mend the problems and skills that hold learners back."
    else:
        yield "Keep today's rule, and run this again when the course or its learners change."
