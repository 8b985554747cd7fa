"""`audit`: did help earn the claim?"""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import permutations
from types import MappingProxyType

import attrs
import numpy as np

from graspkit.analysis.fitting.fit import fit as fit_model
from graspkit.analysis.fitting.fit import reporter
from graspkit.analysis.fitting.metrics import auc, score
from graspkit.analysis.fitting.rows import (
    GUESS,
    LEARN,
    PRIOR,
    SLIP,
    Floats,
    Progress,
    parameter_table,
    unaided_right,
)
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource
from graspkit.analysis.reports.audit_result import (
    LENIENT,
    MEASURES,
    RULES,
    STRICT,
    Audit,
    ClaimSummary,
    Contrast,
    CurvePoint,
    EarlyClaims,
    LaterWork,
    RuleResult,
    Sensitivity,
    ThreeCorrect,
)
from graspkit.analysis.reports.groups import Breakdown, Grouping, Observations
from graspkit.analysis.reports.overpractice import overpractice
from graspkit.analysis.reports.replay import Pairs, Replay
from graspkit.analysis.reports.statistics import (
    FEWEST_LEARNERS,
    Figures,
    Flags,
    Jackknife,
    auc_terms,
)
from graspkit.analysis.reports.tutor_rule import (
    CourseSource,
    ModelSource,
    Tutoring,
    TutorRule,
    check_options,
    cross_fit,
)
from graspkit.analysis.reports.wording import counted
from graspkit.core import ANSWER_LEVELS, Assistance, BktParameters

_HINTED = (Assistance.HINT, Assistance.EXAMPLE, Assistance.ANSWER)
_CURVE_LENGTH = 20
# To save time, the error of a fit and the fits under other rules use a sample of this many
# opportunities.
_SAMPLE_SIZE = 100_000
_OTHER_PARAMETERS = {
    "prior 0.5": {PRIOR: 0.5},
    "learning rate 0.05": {LEARN: 0.05},
    "slip 0.05, guess 0.1": {SLIP: 0.05, GUESS: 0.1},
    "slip 0.2, guess 0.3": {SLIP: 0.2, GUESS: 0.3},
}
# Two AUCs that are closer than this count as equal.
_AUC_TIE = 0.0005


def audit(
    log: "Log | LogSource",
    *,
    course: CourseSource | None = None,
    model: ModelSource | None = None,
    fit: bool | None = None,
    threshold: float | None = None,
    by: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Audit:
    """Replay a tutor's rule of mastery, reading help in five ways, and compare what each claims.

    Args:
        log: A tutor, whose course and model are then used, or anything that `read_log` reads.
        course: The course whose policy the tutor used. Without one, the default is assumed.
        model: The model that the tutor served.
        fit: Whether to score predictions with cross-fitted parameters. By default, they are
            fitted unless a course or a model gives them.
        threshold: Call a pair mastered when P(learned) first reaches this, under the parameters
            that the predictions use, in place of the tutor's rule.
        by: A column of the log, a key of `meta`, `profile` or `selector`, to compare its groups.
        seed: Sets the folds of the fit.
        progress: Called with the share of the work that is done.

    Returns:
        The findings in plain words, with every figure behind them.

    Raises:
        InputError: An option is out of range, or a file cannot be opened.
        DataError: The log cannot be read, is empty, lacks the column `by`, or shares no concept
            with the course or the model.
    """
    check_options(seed, by, threshold=threshold)
    report, tutoring = reporter(progress), Tutoring.of(log, course, model)
    log = tutoring.read(log)
    pairs = Pairs(log)
    grouping = None if by is None else Grouping(by, pairs)
    claims, estimates = tutoring.rules(
        pairs, fit=fit, threshold=threshold, seed=seed, progress=lambda done: report(0.4 * done)
    )
    compares = log.has_assistance
    names = RULES if compares else (STRICT,)
    figures = claims.resample(partial(_claim_figures, names), most=_SAMPLE_SIZE)
    report(0.5)
    figures |= estimates.resample(partial(_prediction_figures, names), most=_SAMPLE_SIZE)
    rules = {name: _rule_result(name, figures, estimates) for name in names}
    report(0.75)

    replayed = claims.replay()
    total, by_concept, fast_forward = overpractice(pairs, replayed)
    breakdown = _breakdown(grouping, claims) if grouping else None
    levels = dict(log.frame["assistance"].value_counts().iter_rows())
    rule = tutoring.describe(threshold)
    result = Audit.of_log(
        log,
        notes=(
            *tutoring.notes(log),
            *_notes(log, tutoring.wants_fit(fit), levels),
            *_late_answer_notes(claims, replayed),
            *(breakdown.notes() if breakdown else ()),
        ),
        rule=rule,
        threshold=rule.policy.threshold,
        fitted_learners=0 if estimates.fold is None else len(log.learners),
        learners=len(log.learners),
        opportunities=len(log),
        pairs=len(pairs),
        has_assistance=compares,
        assistance=MappingProxyType({level.value: levels.get(level, 0) for level in ANSWER_LEVELS}),
        accuracy=float(unaided_right(pairs.rows).mean(dtype=float)),
        badges=ClaimSummary(
            granted=int((claims.first_claims(replayed) < pairs.lengths).sum()),
            standing=int(replayed.standing.sum()),
            **{name: figures[name].estimate() for name in MEASURES},
        ),
        rules=MappingProxyType(rules if compares else {}),
        as_recorded=None if compares else rules[STRICT],
        contrasts=MappingProxyType({name: _contrast(name, figures) for name in names[1:]}),
        early_claims=MappingProxyType(
            {n: _early_claims(n, figures) for n in names if n in LENIENT}
        ),
        three_correct=_three_correct(pairs) if compares else None,
        sensitivity=tuple(_sensitivity(estimates, rules)) if compares else (),
        overpractice=total,
        overpractice_by_concept=MappingProxyType(by_concept),
        fast_forward=fast_forward,
        by=breakdown,
    )
    report(1.0)
    return result


def _claim_measures(rule: TutorRule) -> dict[str, Observations]:
    """What the tutor's own claims cost and were worth."""
    pairs, replayed = rule.pairs, rule.replay()
    claimed = rule.first_claims(replayed)
    jackknife, granted = rule.jackknife(pairs.learner), claimed < pairs.lengths
    on_help = rule.reading_help_as(STRICT).replay().claimed > replayed.claimed
    return {
        "mastered_share": Observations(jackknife, granted, np.ones(len(pairs))),
        "answers": Observations(jackknife, (claimed + 1) * granted, granted, is_share=False),
        "accuracy_after": Observations(jackknife, *pairs.after(claimed)),
        "on_help": Observations(jackknife, on_help, granted),
    }


def _breakdown(grouping: Grouping, claims: TutorRule) -> Breakdown:
    pairs = claims.pairs
    figures = claims.resample(
        lambda rule: grouping.figures(np.arange(len(pairs)), pairs.concept, _claim_measures(rule))
    )
    on_help = _claim_measures(claims)["on_help"].above.any()
    return grouping.breakdown(
        figures, {key: each for key, each in MEASURES.items() if on_help or key != "on_help"}
    )


def _claim_figures(names: tuple[str, ...], rule: TutorRule) -> Figures:
    pairs, jackknife = rule.pairs, rule.jackknife(rule.pairs.learner)
    figures: Figures = {name: each.draws() for name, each in _claim_measures(rule).items()}
    claimed = {name: rule.reading_help_as(name).replay().claimed for name in names}
    for name, place in claimed.items():
        granted, early = place < pairs.lengths, claimed[STRICT] > place
        figures[name, "mastered_share"] = jackknife.share(granted)
        if name in LENIENT:
            figures[name, "early_share"] = jackknife.share(early, granted)
            right, count = pairs.after(place)
            for label, group in ("early", early), ("agreed", ~early):
                figures[name, label] = jackknife.share(right, group & (count > 0), of=count)
                figures[name, label, "answers"] = jackknife.mean(count, group & (count > 0))
    return figures


def _prediction_figures(names: tuple[str, ...], rule: TutorRule) -> Figures:
    pairs, rows = rule.pairs, rule.pairs.rows
    learners = rows.learner, pairs.spread(pairs.learner), pairs.learner
    by_opportunity, by_entry, by_pair = map(rule.jackknife, learners)
    right, hint_share = unaided_right(rows) > 0, pairs.total(pairs.used(*_HINTED)) / pairs.lengths
    # Within a skill, answers with like histories would be ranked by the noise between the folds'
    # fits, which runs against each fold's own results. So that one figure uses the fits' mean.
    shared = attrs.evolve(rule, parameters=rule.parameters.mean(axis=0, keepdims=True))
    skill = pairs.spread(pairs.concept)
    figures: Figures = {}
    for name in names:
        replayed = rule.reading_help_as(name).replay()
        chances = pairs.by_opportunity(replayed.chance)
        pooled = auc_terms(chances, right, np.zeros(len(right), np.uint8))
        within = auc_terms(shared.reading_help_as(name).replay().chance, pairs.right, skill)
        figures[name, "auc"] = by_opportunity.mean(pooled, ~np.isnan(pooled))
        figures[name, "within_skill_auc"] = by_entry.mean(within, ~np.isnan(within))
        figures[name, "hint_correlation"] = by_pair.correlation(hint_share, replayed.final)
    return figures


def _rule_result(name: str, figures: Figures, estimates: TutorRule) -> RuleResult:
    found = {
        key: figures[name, key].estimate() for key in ("auc", "within_skill_auc", "mastered_share")
    }
    found["hint_correlation"] = figures[name, "hint_correlation"].correlation()
    pairs, chances = estimates.pairs, estimates.reading_help_as(name).replay().chance
    counts, rights, predicted = (
        np.bincount(pairs.place, each)[:_CURVE_LENGTH].tolist()
        for each in (None, pairs.right, chances)
    )
    return RuleResult.from_estimates(
        found,
        calibration=score(pairs.by_opportunity(chances), unaided_right(pairs.rows)).calibration,
        learning_curve=tuple(
            CurvePoint(place + 1, count, rights[place] / count, predicted[place] / count)
            for place, count in enumerate(counts)
        ),
    )


def _contrast(name: str, figures: Figures) -> Contrast:
    keys = attrs.fields_dict(Contrast)
    return Contrast(*((figures[name, key] - figures[STRICT, key]).estimate() for key in keys))


def _early_claims(name: str, figures: Figures) -> EarlyClaims:
    def work(label: str) -> LaterWork:
        answers = figures[name, label, "answers"]
        total = round(answers.value * answers.count) if answers.count else 0
        return LaterWork(answers.count, total, figures[name, label].estimate())

    share, gap = figures[name, "early_share"], figures[name, "early"] - figures[name, "agreed"]
    return EarlyClaims(share.count, share.estimate(), work("early"), work("agreed"), gap.estimate())


def _three_correct(pairs: Pairs) -> ThreeCorrect:
    streak = pairs.right & np.roll(pairs.right, 1) & np.roll(pairs.right, 2) & (pairs.place >= 2)
    reached = pairs.first(streak)
    right, count = pairs.after(reached)
    hinted = (count > 0) & (pairs.first(pairs.used(*_HINTED)) < reached)
    # A path with help that went unrecorded cannot be called unhinted.
    unhinted = (count > 0) & (pairs.first(pairs.used(*_HINTED, Assistance.UNKNOWN)) > reached)
    jackknife = Jackknife(pairs.learner)
    accuracy = partial(jackknife.share, right, of=count)

    def work(group: Flags) -> LaterWork:
        return LaterWork(int(group.sum()), int(count[group].sum()), accuracy(group).estimate())

    at_equal_length = jackknife.difference_within(reached, right, count, hinted, unhinted)
    return ThreeCorrect(
        pairs=int((reached < pairs.lengths).sum()),
        hinted=work(hinted),
        unhinted=work(unhinted),
        difference=(accuracy(hinted) - accuracy(unhinted)).estimate(),
        difference_at_equal_length=at_equal_length.estimate(),
    )


def _sensitivity(estimates: TutorRule, results: Mapping[str, RuleResult]) -> Iterator[Sensitivity]:
    pairs, outcomes = estimates.pairs, unaided_right(estimates.pairs.rows)
    for label, by_rule in _other_parameters(estimates):
        aucs, shares = {}, {}
        for name in RULES:
            replayed = (
                attrs.evolve(estimates, parameters=by_rule[name]).reading_help_as(name).replay()
            )
            aucs[name] = auc(pairs.by_opportunity(replayed.chance), outcomes)
            shares[name] = float(np.mean(replayed.claimed < pairs.lengths))
        swapped = any(
            _leads(results[one].auc, results[other].auc) and _leads(aucs[other], aucs[one])
            for one, other in permutations((STRICT, *LENIENT), 2)
        )
        yield Sensitivity(label, MappingProxyType(aucs), MappingProxyType(shares), not swapped)


def _other_parameters(rule: TutorRule) -> Iterator[tuple[str, dict[str, Floats]]]:
    if rule.fold is not None:
        # Parameters fitted under one reading of help suit it best, so each also gets its own.
        own = dict.fromkeys(RULES, rule.parameters)
        for name in LENIENT:
            fitter = partial(fit_model, model="bkt", evidence=name)
            models = cross_fit(rule.pairs.log, rule.fold, fitter, reporter(None), _SAMPLE_SIZE)
            own[name] = rule.with_fits(rule.fold, models).parameters
        yield "fitted for each rule", own
        defaults = parameter_table([BktParameters()] * len(rule.pairs.concepts))
        yield "defaults", dict.fromkeys(RULES, defaults[None])
    for label, change in _OTHER_PARAMETERS.items():
        changed = rule.parameters.copy()
        changed[..., list(change)] = list(change.values())
        yield label, dict.fromkeys(RULES, changed)


def _leads(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and one > other + _AUC_TIE


def _late_answer_notes(rule: TutorRule, replayed: Replay) -> Iterator[str]:
    if count := int((rule.first_claims(replayed) < replayed.claimed).sum()):
        yield (
            f"The tutor made {counted(count, 'claim')} before it received earlier answers that "
            "were synced late. They count among its own claims. The comparison of rules reads all "
            "answers in the order in which they were given, so it may not show them."
        )


def _notes(log: Log, wants_fit: bool, levels: Mapping[str, int]) -> Iterator[str]:
    if len(log.learners) < FEWEST_LEARNERS:
        if wants_fit:
            yield "There are too few learners to fit, so the default parameters were used."
        yield f"Intervals need at least {FEWEST_LEARNERS} learners."
    if (unknown := levels.get(Assistance.UNKNOWN)) and log.has_assistance:
        yield (
            f"Help was not recorded for {unknown:,} of the {len(log):,} opportunities. "
            "Every rule takes those as given, so the rules may differ more than is shown."
        )
