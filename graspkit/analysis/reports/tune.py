"""`tune`: what does a badge cost, and what is it worth?

Every policy is judged on the same pairs: those with enough answers to show a claim and then three
answers after it, wherever the claim falls.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import product
from pathlib import PurePath
from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.fit import fit, reporter
from graspkit.analysis.fitting.rows import Floats, Integers, Progress
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.analysis.reports.replay import Pairs, first_claims, policy_row
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FOLDS,
    SHRINKAGE_ANSWERS,
    Draws,
    Estimate,
    Figures,
    Flags,
    divide,
    intervals,
    means,
)
from graspkit.analysis.reports.tune_result import (
    ANSWERS_AFTER,
    GUESSES,
    Change,
    Outcome,
    PolicyResult,
    Tuning,
    with_verdict,
)
from graspkit.analysis.reports.tutor_rule import (
    CourseSource,
    ModelSource,
    Rule,
    Tutoring,
    check_options,
    cross_fit,
    deal_folds,
)
from graspkit.analysis.reports.wording import counted
from graspkit.course.policy import MasteryPolicy
from graspkit.errors import DataError

# The accuracies, streaks and thresholds to try. The simplest and strictest come first, to win ties.
# A low threshold makes sense only beside an accuracy, and a long streak only without one.
_SETTINGS = (
    *product([None], (5, 4, 3, 2, 1), (0.99, 0.95, 0.9, 0.85, 0.8, 0.7)),
    *product([each / 100 for each in range(95, 49, -1)], (2, 1), (0.85, 0.7, 0.5, 0.3, 0.1)),
)
# How many answers a claim may take. A log of short histories gets fewer.
_HORIZONS = (7, 6, 5, 4, 3)
# A policy that claims less often than this has only picked out the very best.
_FEWEST_CLAIMS = 0.1
# A policy holds up as well if it is this close, which is well inside the noise of most logs.
_TOLERANCE = 0.005
# How far it may fall short on learners who did not choose it, where noise counts against it too.
_HELD_OUT_TOLERANCE = 0.02
# The least saving that is worth a change of policy.
_LEAST_SAVING = 0.05
# The studied pairs are no fair sample if they are claimed less than this often, beside all pairs.
_SKEWED_BELOW = 0.75
_FRONTIER_POINTS = 10
_GUESSERS, _GUESS_CHANCE = 2000, 0.25
# Opportunities that are plenty to fit on, and to measure the fit's error on.
_SAMPLE_SIZE = 150_000
_FIGURES = ("answers", "claimed_share", "accuracy_after")


def tune(
    log: "Log | LogSource",
    *,
    course: CourseSource | None = None,
    model: ModelSource | None = None,
    accuracy: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tuning:
    """Replay a range of mastery policies, and recommend one.

    The current policy is replayed as the tutor serves it. The others are replayed with the model
    that `fit` makes, each learner's from other learners alone. The recommendation is chosen on
    all of them, which flatters its figures: `cross_check` has those that are free of the choice.

    Args:
        log: A tutor, whose course and model are then used, or anything that `read_log` reads.
        course: The course with the current policy. Without one, the default is assumed.
        model: The model that the tutor serves now.
        accuracy: Recommend the cheapest policy after whose claims this share of answers is right
            and unaided. By default, it is the cheapest that claims no less often and holds up no
            worse than the current one.
        seed: Sets the folds and the simulated guessers.
        progress: Called with the share of the work that is done.

    Returns:
        The current and the recommended policy, and the best trade-offs between cost and worth.

    Raises:
        InputError: An option is out of range, or a file cannot be opened.
        DataError: The log cannot be read, shares no concept with the course or the model, or has
            no learner with six answers on one concept.
    """
    check_options(seed, accuracy=accuracy)
    report, tutoring = reporter(progress), Tutoring.of(log, course, model)
    log = tutoring.read(log)
    pairs, fold = Pairs(log), deal_folds(log, seed)
    horizon, served = _horizon(pairs), tutoring.rule(pairs)
    fitter = partial(fit, evidence=tutoring.evidence)
    models = cross_fit(log, fold, fitter, lambda done: report(0.6 * done), _SAMPLE_SIZE)
    fitted = served.with_fits(fold, models).with_predictors(models)
    trial, replayed = _Trial(fitted, horizon), served.replay()
    today = np.minimum(replayed.claimed[trial.studied], horizon)

    lapse = tutoring.policy.mastery.lapse_after
    policies = [MasteryPolicy(known, streak, lapse, least) for least, streak, known in _SETTINGS]
    totals = np.array([trial.totals(trial.claims(policy)) for policy in policies])
    today_totals = trial.totals(today)
    best = _choose(totals.sum(axis=2), today_totals.sum(axis=1), accuracy)
    shown = {each: policies[each] for each in _frontier(totals.sum(axis=2), best)}
    report(0.75)

    figures = fitted.resample(partial(_figures, shown, horizon), most=_SAMPLE_SIZE)
    figures |= {(None, *key): draws for key, draws in trial.figures(today)}
    guessing = tutoring.rule(_guessers(pairs, trial.studied, seed))
    now = _result(figures, None, tutoring.policy.mastery, guessing)
    guessing = guessing.with_fits(np.arange(_GUESSERS) % FOLDS, models).with_predictors(models)
    results = {
        key: _result(figures, key, each, guessing.under(each)) for key, each in shown.items()
    }
    learners = len(np.unique(pairs.learner[trial.studied]))
    recommended, change, cross_check = now, None, None
    is_skewed = _is_skewed(pairs, replayed.claimed, horizon)
    if best is not None and learners >= ENOUGH_LEARNERS and not is_skewed:
        gaps, held_out = _change(figures, best), _cross_check(totals, today_totals, accuracy)
        if _is_better(gaps, held_out, now, accuracy):
            recommended, change, cross_check = results[best], gaps, held_out
    result = Tuning(
        notes=(*tutoring.notes(log), *_notes(tutoring)),
        source=PurePath(log.source).name,
        dropped_rows=sum(dropped.count for dropped in log.dropped),
        rule=tutoring.describe(),
        has_assistance=log.has_assistance,
        accuracy=accuracy,
        horizon=horizon,
        learners=learners,
        pairs=int(trial.studied.sum()),
        pairs_left_out=int((~trial.studied).sum()),
        left_after_claim=int((~trial.studied & replayed.standing).sum()),
        is_skewed=is_skewed,
        policies_tried=len(policies),
        current=now,
        recommended=recommended,
        change=change,
        cross_check=cross_check,
        frontier=tuple(results.values()),
    )
    report(1.0)
    return with_verdict(result)


class _Trial:
    """The opening answers of the pairs that are long enough, ready for any policy."""

    def __init__(self, rule: Rule, horizon: int) -> None:
        pairs = rule.pairs
        self.studied = _long_enough(pairs, horizon)
        entries = pairs.starts[self.studied, None] + np.arange(horizon + ANSWERS_AFTER)
        opening = np.ascontiguousarray(entries[:, :horizon])
        self._evidence = (
            rule.replay().known[opening],
            rule.entry_weights()[opening],
            rule.accuracy[opening],
        )
        # For a claim at each place, the right answers that follow it. No claim is followed by none.
        right = pairs.right[entries].cumsum(axis=1)
        self._after = np.pad(right[:, ANSWERS_AFTER:] - right[:, :horizon], ((0, 0), (0, 1)))
        learner = pairs.learner[self.studied]
        assert rule.fold is not None
        self._fold, self._jackknife = rule.fold[learner], rule.jackknife(learner)
        self._pairs, self._horizon = pairs, horizon

    def claims(self, policy: MasteryPolicy) -> Integers:
        """The place of each pair's claim, or the horizon."""
        return first_claims(*self._evidence, policy_row(policy))

    def totals(self, claims: Integers) -> Floats:
        """For each fold: the pairs, their answers, their claims and the right answers after."""
        return np.array(
            [np.bincount(self._fold, each, FOLDS) for each in (None, *self._terms(claims))]
        )

    def figures(self, claims: Integers) -> Iterator[tuple[tuple[int | None, str], Draws]]:
        """For everyone, and for each quarter by ability."""
        answers, claimed, right = self._terms(claims)
        for quarter in (None, *range(4)):
            among = np.full(len(claims), True) if quarter is None else self._quarter == quarter
            yield (quarter, "answers"), self._jackknife.mean(answers, among)
            yield (quarter, "claimed_share"), self._jackknife.share(claimed, among)
            after = self._jackknife.share(right / ANSWERS_AFTER, among & claimed)
            yield (quarter, "accuracy_after"), after

    @cached_property
    def _quarter(self) -> Integers:
        """By the learner's lead over others on their other concepts, and their first answer here.

        The answers that judge a claim must not also decide whose claim it is taken to be.
        """
        pairs, concept = self._pairs, self._pairs.spread(self._pairs.concept)
        lead = pairs.right - means(concept, pairs.right)[concept]
        lead_sum, count = (
            np.bincount(pairs.learner, each)[pairs.learner] - each
            for each in (pairs.total(lead), pairs.lengths)
        )
        ability = ((lead_sum + lead[pairs.starts]) / (count + 1 + SHRINKAGE_ANSWERS))[self.studied]
        return np.searchsorted(np.quantile(ability, (0.25, 0.5, 0.75)), ability)

    def _terms(self, claims: Integers) -> tuple[Integers, Flags, Integers]:
        right = self._after[np.arange(len(claims)), claims]
        return np.minimum(claims + 1, self._horizon), claims < self._horizon, right


class _Means(NamedTuple):
    answers: Floats
    claimed_share: Floats
    accuracy_after: Floats

    @classmethod
    def of(cls, totals: Floats) -> "_Means":
        """From the totals of one policy, or of a row for each."""
        pairs, answers, claims, right = np.atleast_2d(totals).T
        return cls(
            divide(answers, pairs), divide(claims, pairs), divide(right, ANSWERS_AFTER * claims)
        )


def _figures(policies: Mapping[int, MasteryPolicy], horizon: int, rule: Rule) -> Figures:
    if not _long_enough(rule.pairs, horizon).any():  # as a sample of a large log may not be
        return {}
    trial = _Trial(rule, horizon)
    return {
        (number, *key): draws
        for number, policy in policies.items()
        for key, draws in trial.figures(trial.claims(policy))
    }


def _long_enough(pairs: Pairs, horizon: int) -> Flags:
    """Pairs that show a claim and what follows, with no placement or teacher's word before that."""
    length, rulings = horizon + ANSWERS_AFTER, pairs.rulings
    studied = pairs.lengths >= length
    studied[rulings.pair[rulings.place < length]] = False
    return studied


def _horizon(pairs: Pairs) -> int:
    """The longest that enough learners can show, or else that any can."""
    learners = {
        horizon: len(np.unique(pairs.learner[_long_enough(pairs, horizon)]))
        for horizon in _HORIZONS
    }
    for needed in ENOUGH_LEARNERS, 1:
        for horizon, count in learners.items():
            if count >= needed:
                return horizon
    raise DataError(
        f"Too little data: nobody in {pairs.log.source} gave {_HORIZONS[-1] + ANSWERS_AFTER} "
        "answers on one concept, so it cannot show what follows a claim. Let some learners "
        "practise on after mastery."
    )


def _is_skewed(pairs: Pairs, claimed: Integers, horizon: int) -> bool:
    """Whether the long pairs are mostly those that today's rule failed, as the others were let go.

    Any other policy would look good beside it on those.
    """
    in_time = (claimed >= 0) & (claimed < np.minimum(pairs.lengths, horizon))
    return bool(in_time[_long_enough(pairs, horizon)].mean() < _SKEWED_BELOW * in_time.mean())


def _choose(totals: Floats, current: Floats, accuracy: float | None) -> int | None:
    """The cheapest policy that is good enough, if any is."""
    tried, now = _Means.of(totals), _Means.of(current)
    if accuracy is None:
        holds_up = tried.accuracy_after >= now.accuracy_after - _TOLERANCE
        fine = holds_up & (tried.claimed_share >= now.claimed_share)
    else:
        fine = (tried.claimed_share >= _FEWEST_CLAIMS) & (tried.accuracy_after >= accuracy)
    return int(np.argmin(np.where(fine, tried.answers, np.inf))) if fine.any() else None


def _is_better(change: Change, held_out: Outcome, current: Outcome, accuracy: float | None) -> bool:
    """Whether to advise the change. The best of many can be luck, so it must hold on others."""
    worth = current.accuracy_after or 0.0
    if (held_out.accuracy_after or 0.0) < (accuracy or worth) - _HELD_OUT_TOLERANCE:
        return False
    if accuracy is not None and worth < accuracy:
        return True
    saves_enough = held_out.answers <= (1 - _LEAST_SAVING) * current.answers
    return bool(saves_enough and change.answers and change.answers.is_below(0))


def _frontier(totals: Floats, best: int | None) -> list[int]:
    """Evenly spaced policies that no cheaper one holds up as well as, and the chosen one."""
    tried = _Means.of(totals)
    order = np.lexsort((-tried.accuracy_after, tried.answers))
    order = order[tried.claimed_share[order] >= _FEWEST_CLAIMS]
    worth = tried.accuracy_after[order]
    unbeaten = order[worth > np.append(-1.0, np.maximum.accumulate(worth))[:-1]]
    cost = tried.answers[unbeaten]
    marks = np.linspace(cost[0], cost[-1], _FRONTIER_POINTS) if len(cost) else cost
    shown = {*unbeaten[np.searchsorted(cost, marks)].tolist(), *([] if best is None else [best])}
    return sorted(shown, key=lambda each: tried.answers[each])


def _cross_check(totals: Floats, current: Floats, accuracy: float | None) -> Outcome:
    """How the choice does when each fold gets the policy that the other folds chose."""
    total = np.zeros(len(current))
    for fold in range(FOLDS):
        others = np.arange(FOLDS) != fold
        best = _choose(totals[..., others].sum(axis=2), current[:, others].sum(axis=1), accuracy)
        total += (current if best is None else totals[best])[:, fold]
    answers, claimed, after = (float(each[0]) for each in _Means.of(total))
    return Outcome(answers, claimed, None if np.isnan(after) else after)


def _outcome(figures: Figures, policy: int | None, quarter: int | None) -> Outcome:
    answers, claimed, after = (figures[policy, quarter, name] for name in _FIGURES)
    # Everyone's figure is given however few they are, and a quarter's only if it hides each one.
    worth = after.estimate() if quarter is None else after.shown()
    found = dict(zip(_FIGURES, (answers.estimate(), claimed.estimate(), worth), strict=True))
    return Outcome(
        answers.value, claimed.value, worth.value if worth else None, intervals=intervals(found)
    )


def _result(
    figures: Figures, key: int | None, policy: MasteryPolicy, guessing: Rule
) -> PolicyResult:
    overall = _outcome(figures, key, None)
    quarters = (
        _outcome(figures, key, quarter) if figures[key, quarter, "answers"].shown() else None
        for quarter in range(4)
    )
    guessed = float(np.mean(guessing.replay().claimed < GUESSES))
    return PolicyResult(
        **attrs.asdict(overall, recurse=False),
        mastery=policy,
        guesser=guessed,
        quarters=tuple(quarters),
    )


def _change(figures: Figures, best: int) -> Change:
    def gap(quarter: int | None, name: str) -> Estimate | None:
        return (figures[best, quarter, name] - figures[None, quarter, name]).shown()

    overall = {name: gap(None, name) for name in _FIGURES}
    return Change(**overall, weakest_accuracy_after=gap(0, "accuracy_after"))


def _guessers(pairs: Pairs, studied: Flags, seed: int) -> Pairs:
    """New learners who pick blindly among four options, each on one of the studied concepts."""
    rng = np.random.default_rng(seed)
    concepts = pl.Series(pairs.concepts).gather(rng.choice(pairs.concept[studied], _GUESSERS))
    learner = np.repeat(np.arange(_GUESSERS), GUESSES)
    rows = {"learner": learner, "correct": rng.random(len(learner)) < _GUESS_CHANCE}
    frame = pl.DataFrame(rows).with_columns(concepts=pl.concat_list(concepts.gather(learner)))
    return Pairs(read_log(frame, concept_separator="~~"))


def _notes(tutoring: Tutoring) -> Iterator[str]:
    concepts = tutoring.course.concepts.values() if tutoring.course else ()
    general = tutoring.policy.mastery
    if own := sum(bool(each.own_bkt) or each.policy.mastery != general for each in concepts):
        yield (
            "Settings of their own would override a new policy or model for "
            f"{counted(own, 'skill')}. The other policies were replayed without those."
        )
