"""An audit's findings in plain words. A difference is stated only if its interval excludes 0."""

from collections.abc import Iterator

from graspkit.analysis.reports.audit_result import Audit
from graspkit.analysis.reports.scoring import LENIENT, STRICT
from graspkit.analysis.reports.statistics import FEWEST_LEARNERS
from graspkit.analysis.reports.wording import counted, figure
from graspkit.events.assistance import ASSISTED

_FACE_VALUE = "face_value"
_PLAINLY = {
    _FACE_VALUE: "Crediting helped answers",
    "tempered": "Crediting helped answers in part",
    "unaided_only": "Ignoring helped answers",
}


def verdict(audit: Audit) -> Iterator[str]:
    """The answer in one sentence, then what supports it."""
    if not audit.has_assistance:
        yield "This log has no assistance data, so it cannot show whether hints earned mastery."
        yield (
            "Without it the evidence rules all read the answers alike, so they are not compared. "
            "To audit them, record the help behind each answer: hints, retries and shown answers."
        )
    elif not any(audit.assistance[level] for level in ASSISTED):
        yield "No help was recorded for any scored answer, so the evidence rules all agree."
    elif audit.learners < FEWEST_LEARNERS:
        yield f"Too little data to tell: only {counted(audit.learners, 'learner')} could be scored."
        yield _shares(audit)
    else:
        yield from _claims(audit)
        yield from _later_work(audit)
        yield from _prediction(audit)
    yield from _overpractice(audit)


def _claims(audit: Audit) -> Iterator[str]:
    lenient = audit.rules[_FACE_VALUE].mastered_share
    gap = audit.contrasts[_FACE_VALUE].mastered_share
    if gap and gap.is_above(0):
        yield (
            f"If work done with help is credited, {figure(gap.value / lenient, 'share')} of the "
            '"mastered" badges rest on that help.'
        )
    else:
        yield 'Crediting work done with help makes no clear difference to who is called "mastered".'
    yield _shares(audit)


def _shares(audit: Audit) -> str:
    strict, lenient = (
        figure(audit.rules[r].mastered_share, "share") for r in (STRICT, _FACE_VALUE)
    )
    return (
        f"Crediting every completed answer calls {lenient} of learner-skill pairs mastered. "
        f"Crediting only first, unaided tries calls {strict}."
    )


def _later_work(audit: Audit) -> Iterator[str]:
    claims = audit.early_claims[_FACE_VALUE]
    gap = claims.difference
    if gap is None or gap.low is None:
        yield "Too few learners practised on after a badge to show whether early badges held up."
        return
    if gap.is_below(0):
        finding = "Badges that help brought early held up worse"
    elif gap.is_above(0):
        finding = "Badges that help brought early held up better"
    else:
        finding = "Badges that help brought early did not clearly differ from the others"
    yield (
        f"{finding}: those learners then got {figure(claims.early.accuracy, 'share')} right on "
        f"their own, against {figure(claims.agreed.accuracy, 'share')} where unaided work had "
        "earned the badge."
    )


def _prediction(audit: Audit) -> Iterator[str]:
    gaps = {rule: gap for rule in LENIENT if (gap := audit.contrasts[rule].auc)}
    if not gaps:
        return
    best = max(gaps, key=lambda rule: gaps[rule].value)
    if all(gap.is_below(0) for gap in gaps.values()):
        finding = "Counting helped answers as misses predicts later unaided work best"
    elif gaps[best].is_above(0):
        finding = f"{_PLAINLY[best]} predicts later work better than counting them as misses"
    elif gaps[_FACE_VALUE].is_below(0):
        finding = "Counting helped answers as misses predicts later work better than crediting them"
    else:
        finding = "No rule is clearly best at predicting later unaided work"
    kept = sum(setting.same_order for setting in audit.sensitivity)
    yield (
        f"{finding}. The ways of counting help rank the same under {kept} of "
        f"{len(audit.sensitivity)} other settings of the model."
    )


def _overpractice(audit: Audit) -> Iterator[str]:
    share = figure(audit.overpractice.share, "share")
    found = f"Of all practice, {share} came once the skill had reached mastery and stayed there."
    if audit.fast_forward:
        found += (
            " Ending each problem once its remaining steps were mastered would have saved "
            f"{figure(audit.fast_forward.share, 'share')} of all steps."
        )
    yield found
