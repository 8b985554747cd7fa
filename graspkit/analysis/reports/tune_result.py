"""What `tune` returns, and its findings in words. A pair is one learner on one concept."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

import attrs
import yaml

from graspkit.analysis.reports.page import Line, ReportPage, chart
from graspkit.analysis.reports.statistics import ENOUGH_LEARNERS, Estimate, WithIntervals
from graspkit.analysis.reports.tutor_rule import policy_words
from graspkit.analysis.reports.wording import Words, counted, figure, percent, points
from graspkit.core import MasteryPolicy
from graspkit.simulation.results import Realism
from graspkit.values import NOT_IN_JSON, Value

TUNING_VERSION = 2
# A simulated learner who is not mastered after this many answers on a concept is unfinished.
MOST_ANSWERS = 100
# The answers that judge a claim, and the tries that a blind guesser gets.
ANSWERS_AFTER, GUESSES = 3, 30
_QUARTERS = ("Weakest quarter", "Second quarter", "Third quarter", "Strongest quarter")
# A rise in the guesser's chance that is more than the simulation's own noise.
_MORE_GUESSABLE = 0.03
_MANY_UNFINISHED = 0.01


class TuningReason(StrEnum):
    """Why a change is advised, or is not."""

    CHANGE = "change"
    NONE_BETTER = "none-better"
    OUT_OF_REACH = "out-of-reach"  # no rule reaches the accuracy that was asked for
    FAILED_TRIAL = "failed-trial"
    PLACEBO_TIES = "placebo-ties"
    NO_CLAIMS = "no-claims"
    SKEWED = "skewed"
    TOO_LITTLE_DATA = "too-little-data"


@attrs.frozen(slots=False)  # so that `PolicyOutcome` can have a second base
class SimulatedPractice(Value):
    """What a policy does to simulated learners, who practise a concept until it is mastered.

    Attributes:
        answers: The mean number of answers until the claim.
        tail: The same for the slowest tenth.
        unfinished_share: Those with no claim after 100 answers, when the simulation stops.
        false_mastery: The share of claims that were made before the concept was known.
    """

    answers: float
    tail: float
    unfinished_share: float
    false_mastery: float | None


@attrs.frozen
class PolicyOutcome(SimulatedPractice, WithIntervals):
    """What a policy does to simulated learners, and what it would have done on the log.

    Attributes:
        answers_in_log: The mean number of answers until the claim. A pair with no claim counts
            with all its answers but the last three, so this understates the cost.
        claimed_share: The share of pairs that are claimed, with three answers still to come.
        accuracy_after: The share of those three answers that was right and unaided.
    """

    answers_in_log: float
    claimed_share: float
    accuracy_after: float | None


@attrs.frozen
class Trial(Value):
    """Two policies, each served by a real tutor to the same new simulated learners."""

    current: SimulatedPractice
    candidate: SimulatedPractice


@attrs.frozen
class PolicyResult(PolicyOutcome):
    """A policy's outcome for everyone.

    Attributes:
        mastery: The policy's settings.
        guesser: The chance that picking blindly among four options is mastered within 30 tries.
        quarters: The outcome for each quarter by ability, weakest first; None if it is too small.
        policy: The settings as a course file spells them under `policy:`.
    """

    mastery: MasteryPolicy = attrs.field(metadata=NOT_IN_JSON)
    guesser: float
    quarters: tuple[PolicyOutcome | None, ...]
    policy: Mapping[str, Any] = attrs.field(init=False, hash=False)

    @policy.default
    def _as_course_keys(self) -> Mapping[str, Any]:
        mastery = self.mastery
        keys = {"threshold": mastery.threshold, "consecutiveCorrect": mastery.consecutive_correct}
        if mastery.lapse_after != MasteryPolicy().lapse_after:
            keys["lapseAfter"] = mastery.lapse_after
        if mastery.accuracy:
            keys["accuracy"] = mastery.accuracy
        if mastery.guess_risk != MasteryPolicy().guess_risk:
            keys["guessRisk"] = mastery.guess_risk
        return {"mastery": keys}


@attrs.frozen
class PolicyChange(Value):
    """The recommended policy's figures minus the current one's."""

    answers: Estimate  # simulated, so it has no interval
    answers_in_log: Estimate | None
    claimed_share: Estimate | None
    accuracy_after: Estimate | None
    weakest_accuracy_after: Estimate | None  # in the weakest quarter


@attrs.frozen(kw_only=True, repr=False)
class Tuning(ReportPage):
    """What other mastery policies would have cost, and been worth.

    Attributes:
        finding: Why a change is advised, or is not.
        accuracy: The accuracy that was asked for, if any.
        horizon: The answers that a pair must have before its last three, to be studied: 7, or
            fewer for short histories.
        learners: Those with a pair that is long enough to study.
        pairs: The pairs that are long enough.
        pairs_left_out: The others.
        left_after_claim: Those of the others that ended mastered, which may be why they stopped.
        is_skewed: Whether so many stopped at mastery that the rest are a biased sample.
        realism: How close the simulated learners come to the log.
        recommended: The same as `current` where no change is advised. It was chosen on the
            learners that it is scored on, and neither its intervals nor `change` allow for that.
        placebo: The rule "mastered after any one answer", which knows nothing of the learner.
        trial: None unless some policy looked better than today's, and so was tried.
        change: None where no change is advised.
        cross_check: The held-out outcome, which the verdict quotes. Its simulated figures are the
            trial's. On the log, each fold gets the policy that the other folds chose.
        frontier: The best trade-offs and the best candidate, with the fewest answers first.
    """

    template = "tune.html"

    finding: TuningReason
    has_assistance: bool
    accuracy: float | None
    horizon: int
    learners: int
    pairs: int
    pairs_left_out: int
    left_after_claim: int
    is_skewed: bool
    policies_tried: int
    realism: Realism | None
    current: PolicyResult
    recommended: PolicyResult
    placebo: PolicyResult
    trial: Trial | None
    change: PolicyChange | None
    cross_check: PolicyOutcome | None
    frontier: tuple[PolicyResult, ...]
    version: int = TUNING_VERSION

    @property
    def policy_block(self) -> str:
        """The recommended policy, as YAML to put in a course file."""
        return yaml.safe_dump({"policy": self.recommended.policy}, sort_keys=False)

    def _verdict_and_advice(self) -> tuple[Words, Words]:
        return (_finding(self), *_support(self)), tuple(_advice(self))

    def _charts(self) -> dict[str, str]:
        up = "Right without help afterwards" if self.has_assistance else "Right afterwards"

        def drawn(quarter: int | None) -> str | None:
            marked = {"policies tried": self.frontier, "current": [self.current]}
            marked["placebo"] = [self.placebo]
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
                lines,
                "Answers to a claim, simulated",
                up,
                whole_range=False,
                small=quarter is not None,
            )

        charts = {"all": drawn(None)} | {name: drawn(at) for at, name in enumerate(_QUARTERS)}
        return {name: image for name, image in charts.items() if image}


def _finding(tuning: Tuning) -> str:
    now, target = tuning.current, tuning.accuracy
    cost, worth = figure(now.answers, "number"), percent(now.accuracy_after)
    match tuning.finding:
        case TuningReason.CHANGE:
            return _promise(tuning)
        case TuningReason.TOO_LITTLE_DATA:
            return (
                f"Too little data to tell: {counted(tuning.learners, 'learner')} practised a skill "
                f"for long enough, and a recommendation needs {ENOUGH_LEARNERS}."
            )
        case TuningReason.SKEWED:
            return (
                "This log cannot show whether another rule would be better. Learners stopped "
                "soon after their claim, so those who practised on are mostly the ones who "
                "struggled."
            )
        case TuningReason.NO_CLAIMS:
            return "Today's rule gave no claim in this log, so nothing can be compared with it."
        case TuningReason.PLACEBO_TIES:
            against = f"the {percent(target)} that you ask for" if target else f"{worth} today"
            return (
                "This log cannot tell rules apart. After a claim for any one answer, right or "
                f"wrong, {percent(tuning.placebo.accuracy_after)} of the next answers are right, "
                f"against {against}."
            )
        case TuningReason.FAILED_TRIAL:
            assert tuning.trial
            return (
                "A rule that looked better did not hold when a tutor served it to simulated "
                f"learners. It {_in_trial(tuning.trial.candidate)}. Today's "
                f"{_in_trial(tuning.trial.current)}."
            )
        case TuningReason.OUT_OF_REACH:
            return (
                f"No rule that was tried reaches {percent(target)} right after a claim, on "
                "learners who played no part in choosing it, and still lets nearly everyone "
                f"finish. Today's gives {worth}."
            )
        case TuningReason.NONE_BETTER:
            return (
                "Today's rule is already as good as any that was tried, as far as this log can "
                f"show: a claim takes simulated learners {cost} answers, and in the log {worth} "
                "of the next ones are right."
            )


def _promise(tuning: Tuning) -> str:
    now, new = tuning.current, tuning.cross_check
    assert new
    if tuning.accuracy:
        return (
            f"A rule that aims at {percent(tuning.accuracy)} right after a claim "
            f"{_cost_and_worth(new)}. Today's {_cost_and_worth(now)}."
        )
    return (
        f"A claim could take {percent(1 - new.answers / now.answers)} fewer answers and be worth "
        f"about as much: {figure(new.answers, 'number')} instead of "
        f"{figure(now.answers, 'number')} for simulated learners. In the log, "
        f"{percent(new.accuracy_after)} are right afterwards, against "
        f"{percent(now.accuracy_after)} today."
    )


def _in_trial(practice: SimulatedPractice) -> str:
    return (
        f"took {figure(practice.answers, 'number')} answers, or {figure(practice.tail, 'number')} "
        f"for the slowest tenth, and {figure(practice.false_mastery or 0.0, 'share')} of its "
        "claims came before the skill was known"
    )


def _cost_and_worth(outcome: PolicyOutcome) -> str:
    """A policy's answers and accuracy, in words.

    The share of claims is given too. Otherwise a rule that passes only strong learners would seem
    to cost nothing.
    """
    return (
        f"takes simulated learners {figure(outcome.answers, 'number')} answers, and in the log is "
        f"passed {percent(outcome.claimed_share)} of the time, with "
        f"{percent(outcome.accuracy_after)} right afterwards"
    )


def _support(tuning: Tuning) -> Iterator[str]:
    now, new, check = tuning.current, tuning.recommended, tuning.cross_check
    guessing = (
        f"Guessing among four options earns a claim within {GUESSES} tries {percent(now.guesser)} "
        "of the time"
    )
    if check:
        yield f"The recommended rule asks for {policy_words(new.mastery)}."
        yield (
            f"When a tutor served it to simulated learners, it {_in_trial(check)}. Today's "
            f"{_in_trial(now)}."
        )
        guessing += f" today, and {percent(new.guesser)} under the recommended rule"
    elif not tuning.trial:
        yield f"With simulated learners, today's rule {_in_trial(now)}."
    if new.unfinished_share >= _MANY_UNFINISHED:
        yield (
            f"In {percent(new.unfinished_share)} of cases, a simulated learner still had no claim "
            f"after {MOST_ANSWERS} answers. The count stops there, so the true cost is higher."
        )
    if tuning.realism and not tuning.realism.is_close:
        yield "The simulated learners are not clearly like this log's, so their figures are rough."
    if (
        tuning.finding is not TuningReason.PLACEBO_TIES
        and tuning.placebo.accuracy_after is not None
    ):
        yield (
            "As a placebo, a claim for any one answer is followed by "
            f"{percent(tuning.placebo.accuracy_after)} right."
        )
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
            "log cannot show how those who stopped early would have gone on, so its figures "
            "lean towards learners who needed longer."
        )


def _advice(tuning: Tuning) -> Iterator[str]:
    if tuning.finding in (TuningReason.TOO_LITTLE_DATA, TuningReason.SKEWED):
        yield (
            "Keep today's rule. Have a class give ten answers on each skill, claim or not, and "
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
                "claim."
            )
    elif tuning.finding is TuningReason.NO_CLAIMS:
        yield "Look for the skills that hold learners back, with the report on what to fix first."
    elif tuning.finding is TuningReason.PLACEBO_TIES:
        yield "Keep today's rule. To compare rules, judge them by a later test, with `validity`."
    elif tuning.finding is TuningReason.OUT_OF_REACH:
        yield "Aim lower, or first fix the problems and skills that hold learners back."
    else:
        yield "Keep today's rule, and run this again when the course or its learners change."
