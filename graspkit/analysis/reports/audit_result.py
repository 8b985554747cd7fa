"""What `audit` returns, and its findings in words. A pair is one learner on one concept.

A difference is stated only if its interval excludes 0.
"""

from collections.abc import Iterator, Mapping

import attrs

from graspkit.analysis.fitting.metrics import CalibrationBin
from graspkit.analysis.reports.groups import MASTERY_RATE_WORDS, Breakdown, Measure
from graspkit.analysis.reports.page import Line, ReportPage, chart
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS, Estimate, WithIntervals
from graspkit.analysis.reports.wording import Words, counted, figure, percent
from graspkit.core import ASSISTED
from graspkit.values import Value

AUDIT_VERSION = 2
STRICT, FACE_VALUE = "strict", "face_value"
LENIENT = (FACE_VALUE, "tempered", "unaided_only")
RULES = (STRICT, *LENIENT, "base_rate")
MEASURES = {
    "mastered_share": Measure("Skills mastered", "percent", *MASTERY_RATE_WORDS),
    "answers": Measure(
        "Answers to a claim",
        "number",
        "took {} more answers to earn a claim",
        "took {} fewer answers to earn a claim",
    ),
    "accuracy_after": Measure(
        "Right afterwards",
        "percent",
        "scored {} higher after a claim",
        "scored {} lower after a claim",
    ),
    "on_help": Measure(
        "Claims that rest on help",
        "percent",
        "had a share of claims that rest on help {} higher",
        "had a share of claims that rest on help {} lower",
    ),
}
_RULE_WORDS = {
    FACE_VALUE: "Counting helped answers as right",
    "tempered": "Counting helped answers as partly right",
    "unaided_only": "Ignoring helped answers",
}
# A point of a curve that rests on fewer answers is mostly noise.
_FEWEST_ANSWERS = 10
# A change is advised only when a share is at least this large.
_MUCH_OVERPRACTICE, _LOW_ACCURACY = 0.25, 0.75


@attrs.frozen
class ClaimSummary(Value):
    """The claims that the tutor made, under its own rule for answers that had help."""

    granted: int  # pairs that were mastered at some time
    standing: int  # those that still have their claim as the log ends
    mastered_share: Estimate | None  # granted, of all pairs
    answers: Estimate | None  # that a claim took
    accuracy_after: Estimate | None  # the share of later answers that was right and unaided
    on_help: Estimate | None  # the share of claims that `strict` had not granted


@attrs.frozen
class CurvePoint(Value):
    """Everyone's nth opportunity on a concept: the share right and unaided, and its prediction."""

    opportunity: int
    count: int
    observed: float
    predicted: float


@attrs.frozen
class RuleResult(WithIntervals):
    """One rule's figures, each None where undefined."""

    auc: float | None
    within_skill_auc: float | None
    mastered_share: float
    hint_correlation: float | None  # of a pair's share of hinted opportunities with its final P
    calibration: tuple[CalibrationBin, ...] = attrs.field(repr=False)
    learning_curve: tuple[CurvePoint, ...] = attrs.field(repr=False)


@attrs.frozen
class Contrast(Value):
    """A rule's figures minus those of `strict`."""

    auc: Estimate | None
    within_skill_auc: Estimate | None
    mastered_share: Estimate | None


@attrs.frozen
class LaterWork(Value):
    """Pairs that kept practising after some point, and how often they were then right unaided."""

    pairs: int
    opportunities: int
    accuracy: Estimate | None


@attrs.frozen
class EarlyClaims(Value):
    """A lenient rule's claims, split by whether `strict` had made the same claim by then."""

    badges: int  # all of the rule's claims
    share: Estimate | None  # of those, the ones that `strict` had not granted
    early: LaterWork
    agreed: LaterWork
    difference: Estimate | None  # early minus agreed


@attrs.frozen
class ThreeCorrect(Value):
    """Pairs with three right, unaided answers in a row, by whether hints came before those."""

    pairs: int  # that reached it, with or without later work
    hinted: LaterWork
    unhinted: LaterWork
    difference: Estimate | None  # hinted minus unhinted
    difference_at_equal_length: Estimate | None  # among pairs that took equally long to reach it


@attrs.frozen
class Sensitivity(Value):
    """Each rule's figures under other parameters, and whether the rules' AUCs keep their order."""

    parameters: str
    auc: Mapping[str, float | None] = attrs.field(hash=False)
    mastered_share: Mapping[str, float] = attrs.field(hash=False)
    same_order: bool


@attrs.frozen
class Overpractice(Value):
    """Practice since a pair last became mastered. A step counts once for each of its concepts."""

    pairs: int
    opportunities: int
    overpractice: int
    share: float
    per_pair: float
    saved_by_fast_forward: int | None  # of the overpractice; None for a log without steps


@attrs.frozen
class FastForwardFigures(Value):
    """The steps that `remaining-mastered` would have skipped, and how learners did on them."""

    steps: int
    skipped: int
    share: float
    skipped_accuracy: float | None


@attrs.frozen(kw_only=True, repr=False)
class Audit(ReportPage):
    """What a log's claims of mastery rest on.

    A log that records no assistance has no `rules`: `as_recorded` scores its answers as given.
    """

    template = "audit.html"

    threshold: float
    fitted_learners: int  # all of them, or 0 where nothing was fitted
    learners: int
    opportunities: int
    pairs: int
    has_assistance: bool
    assistance: Mapping[str, int] = attrs.field(hash=False)  # opportunities by level
    accuracy: float  # the share that was right and unaided
    badges: ClaimSummary  # the manual and the JSON have this name
    rules: Mapping[str, RuleResult] = attrs.field(hash=False)
    as_recorded: RuleResult | None
    contrasts: Mapping[str, Contrast] = attrs.field(hash=False)
    early_claims: Mapping[str, EarlyClaims] = attrs.field(hash=False)
    three_correct: ThreeCorrect | None
    sensitivity: tuple[Sensitivity, ...]
    overpractice: Overpractice
    overpractice_by_concept: Mapping[str, Overpractice] = attrs.field(hash=False)
    fast_forward: FastForwardFigures | None
    by: Breakdown | None
    version: int = AUDIT_VERSION

    @property
    def had_help(self) -> bool:
        """Whether any answer is known to have had help."""
        return any(self.assistance[level] for level in ASSISTED)

    def _charts(self) -> dict[str, str]:
        rules = {"predicted": self.as_recorded} if self.as_recorded else self.rules
        calibration = [Line("a perfect model", [(0, 0), (1, 1)], guide=True)]
        learning: list[Line] = []
        for name, rule in rules.items():
            bins = [each for each in rule.calibration if each.count >= _FEWEST_ANSWERS]
            calibration.append(Line(name, [(each.predicted, each.observed) for each in bins]))
            curve = [point for point in rule.learning_curve if point.count >= _FEWEST_ANSWERS]
            if not learning:
                observed = [(point.opportunity, point.observed) for point in curve]
                learning.append(Line("what happened", observed, guide=True))
            learning.append(Line(name, [(point.opportunity, point.predicted) for point in curve]))
        right = "Right without help" if self.has_assistance else "Right"
        return {
            "calibration": chart(calibration, "Predicted chance", right, shares="xy"),
            "learning": chart(learning, "A learner's nth answer on a skill", right),
        }

    def _verdict_and_advice(self) -> tuple[Words, Words]:
        verdict, advice = tuple(_verdict(self)), tuple(_advice(self))
        return self.by.added_to(verdict, advice) if self.by else (verdict, advice)


def _verdict(audit: Audit) -> Iterator[str]:
    if not audit.has_assistance:
        yield "This log has no assistance data, so it cannot show whether help earned its claims."
    elif not audit.had_help:
        yield "No help was recorded for any answer, so no claim rests on help."
    elif audit.learners < FEWEST_LEARNERS:
        yield f"Too little data to tell: the log has only {counted(audit.learners, 'learner')}."
    else:
        yield from _help(audit)
        yield from _later_work(audit)
        yield from _prediction(audit)
    yield _claims(audit)
    yield _overpractice(audit)


def _help(audit: Audit) -> Iterator[str]:
    lenient, own = audit.early_claims[FACE_VALUE], audit.badges.on_help
    share = figure(lenient.share, "share")
    if not lenient.badges:
        yield 'Nobody was called "mastered", however help is counted.'
    elif audit.rule.source == "course" and own and own.value:
        yield f"{figure(own, 'share')} of the claims of mastery rest on work done with help."
    elif audit.rule.source == "course":
        yield f"None of the claims of mastery rests on help. If help were credited, {share} would."
    else:
        yield (
            f'If answers that needed hints or retries count as right, {share} of the "mastered" '
            "claims rest on that help."
        )
    if lenient.badges:
        yield (
            "A claim rests on help if unaided work alone had not yet earned it. Learners can "
            "still earn it later. If helped answers count as right, they master "
            f"{percent(audit.rules[FACE_VALUE].mastered_share)} of the skills that they began, "
            f"and if not, {percent(audit.rules[STRICT].mastered_share)}."
        )


def _later_work(audit: Audit) -> Iterator[str]:
    claims = audit.early_claims[FACE_VALUE]
    gap = claims.difference
    if gap is None or gap.low is None:
        yield "Too few learners practised on after a claim to show whether such claims held up."
        return
    if gap.is_below(0):
        finding = "held up worse"
    elif gap.is_above(0):
        finding = "held up better"
    else:
        finding = "did not clearly differ from the others"
    yield (
        f"Claims that rest on help {finding}: those learners then got "
        f"{percent(claims.early.accuracy)} right on their own, against "
        f"{percent(claims.agreed.accuracy)} where unaided work had earned the claim."
    )


def _prediction(audit: Audit) -> Iterator[str]:
    gaps = {rule: gap for rule in LENIENT if (gap := audit.contrasts[rule].auc)}
    if not gaps:
        return
    best = max(gaps, key=lambda rule: gaps[rule].value)
    if all(gap.is_below(0) for gap in gaps.values()):
        finding = "Counting helped answers as misses predicts later unaided work best"
    elif gaps[best].is_above(0):
        finding = f"{_RULE_WORDS[best]} predicts later work better than counting them as misses"
    elif gaps[FACE_VALUE].is_below(0):
        finding = "Counting helped answers as misses predicts later work better than crediting them"
    else:
        finding = "No way of counting help is clearly best at predicting later unaided work"
    kept = sum(setting.same_order for setting in audit.sensitivity)
    yield (
        f"{finding}. The ways of counting help rank the same under {kept} of "
        f"{len(audit.sensitivity)} other settings of the model."
    )


def _claims(audit: Audit) -> str:
    claims = audit.badges
    found = f"Learners mastered {figure(claims.mastered_share, 'share')} of the skills they began"
    if claims.answers:
        found += f", after {figure(claims.answers, 'number')} answers on average"
    if claims.accuracy_after:
        unaided = " on their own" * audit.has_assistance
        found += f". Those who practised on got {percent(claims.accuracy_after)} right{unaided}"
    return f"{found}."


def _overpractice(audit: Audit) -> str:
    share = percent(audit.overpractice.share)
    found = f"Of all practice, {share} was on skills that were already mastered, and stayed so."
    if audit.fast_forward:
        found += (
            " Ending each problem once its remaining steps were mastered would have saved "
            f"{percent(audit.fast_forward.share)} of all steps."
        )
    return found


def _advice(audit: Audit) -> Iterator[str]:
    claims = audit.badges
    if audit.learners < FEWEST_LEARNERS:
        yield f"Run this again once at least {FEWEST_LEARNERS} learners have practised."
        return
    if not audit.has_assistance:
        yield (
            "Have the software record the help behind each answer: hints, retries and answers "
            "shown."
        )
    elif claims.on_help and claims.on_help.value:
        yield (
            "Count only first, unaided tries towards a claim. Until then, retest those skills "
            "without help."
        )
    elif audit.rule.source != "course" and audit.rules and _early_share(audit):
        yield "Ask whether the software counts helped answers as right. If so, change that."
    if claims.accuracy_after and claims.accuracy_after.is_below(_LOW_ACCURACY):
        share = percent(claims.accuracy_after)
        yield f"Consider a stricter rule: only {share} of answers after a claim were right."
    elif audit.overpractice.share >= _MUCH_OVERPRACTICE:
        share = percent(audit.overpractice.share)
        yield f"Let learners move on sooner: {share} of practice was on skills already mastered."
    yield "Check the claims against a later test, taken without help."


def _early_share(audit: Audit) -> float:
    share = audit.early_claims[FACE_VALUE].share
    return share.value if share else 0.0
