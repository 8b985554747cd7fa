"""`tune` looks for a mastery policy that takes fewer answers and is as reliable.

Each policy is replayed on the log (`tune_replay`), and on simulated learners (`tune_simulation`).
Of those that are good enough on both, the one with the fewest answers is tried with a real tutor,
on new simulated learners. It is advised only if it is good enough there too. No change is advised
if the log cannot tell a real rule from the `PLACEBO`.
"""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from graspkit.analysis.fitting.fit import fit, reporter
from graspkit.analysis.fitting.rows import Floats, Integers, Progress, names
from graspkit.analysis.logs.log import Log
from graspkit.analysis.logs.reading import LogSource, read_log
from graspkit.analysis.reports.replay import Pairs
from graspkit.analysis.reports.statistics import (
    ENOUGH_LEARNERS,
    FOLDS,
    Draws,
    Estimate,
    Figures,
    Flags,
    divide,
)
from graspkit.analysis.reports.tune_replay import (
    Claims,
    LogReplay,
    is_skewed,
    long_enough,
    longest_horizon,
)
from graspkit.analysis.reports.tune_result import (
    ANSWERS_AFTER,
    GUESSES,
    PolicyChange,
    PolicyOutcome,
    PolicyResult,
    SimulatedPractice,
    Trial,
    Tuning,
    TuningReason,
)
from graspkit.analysis.reports.tune_simulation import Results, Screening, Simulation
from graspkit.analysis.reports.tutor_rule import (
    CourseSource,
    ModelSource,
    Tutoring,
    TutorRule,
    check_options,
    cross_fit,
    deal_folds,
    sample_of,
)
from graspkit.analysis.reports.wording import counted
from graspkit.core import MasteryPolicy

# The accuracies, streaks and thresholds to try. The simplest and strictest come first, to win ties.
# A low threshold makes sense only beside an accuracy, and a long streak only without one.
_SETTINGS = (
    *product([None], (5, 4, 3, 2, 1), (0.99, 0.95, 0.9, 0.85, 0.8, 0.7)),
    *product([each / 100 for each in range(95, 49, -1)], (2, 1), (0.85, 0.7, 0.5, 0.3, 0.1)),
)
# Mastered after any one answer, right or wrong. A real rule must do clearly better.
PLACEBO = MasteryPolicy(threshold=0.0, consecutive_correct=0, lapse_after=0, guess_risk=1.0)
_PLACEBO_MARGIN = 0.03
# A policy that claims less often than this has only picked out the very best.
_FEWEST_CLAIMS = 0.1
# A policy counts as equally good if it is this close. That is well within the noise of most logs.
_TOLERANCE = 0.005
# How much worse it may be on the learners who were not used to choose it. This is larger, because
# their figures are noisy too.
_HELD_OUT_TOLERANCE = 0.02
# The rise in false mastery that is allowed: among all policies, and then in the trial of one.
_MORE_FALSE, _MORE_FALSE_IN_TRIAL = 0.01, 0.015
# The least saving that is worth a change of policy.
_LEAST_SAVING = 0.05
# A rule for a higher accuracy may leave this many more learners who never finish.
_MORE_UNFINISHED = 0.05
_FRONTIER_POINTS = 10
_GUESSERS, _GUESS_CHANCE = 2000, 0.25
# Opportunities that are plenty to fit the predictor on, and to fit simulated learners on.
_SAMPLE_SIZE, _LEARNERS_SAMPLE_SIZE = 150_000, 80_000
# Simulated pairs: for replaying every policy, and for the trial. A small log gets fewer.
_SCREENED_PAIRS, _TRIAL_PAIRS, _SIMULATED_PER_REAL = 1500, 3000, 3
_LOG_FIGURES = ("answers_in_log", "claimed_share", "accuracy_after")


def tune(
    log: "Log | LogSource",
    *,
    course: CourseSource | None = None,
    model: ModelSource | None = None,
    accuracy: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tuning:
    """Try a range of mastery policies, and recommend one if it is clearly better than today's.

    The current policy is replayed as the tutor serves it. The others are replayed with the model
    that `fit` makes, each learner's from other learners alone. What they cost is counted on
    simulated learners, because a log ends before its slowest learners are mastered.

    Args:
        log: A tutor, whose course and model are then used, or anything that `read_log` reads.
        course: The course with the current policy. Without one, the default is assumed.
        model: The model that the tutor serves now.
        accuracy: Recommend the cheapest policy after whose claims this share of answers is right
            and unaided. By default, it is the cheapest that claims no less often and holds up no
            worse than the current one.
        seed: Sets the folds and the simulated learners.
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
    study = _Study(tutoring, log, seed, report)
    candidates = study.candidates(accuracy)
    report(0.75)

    finding, best, trial = _decide(study, candidates, accuracy)
    shown = study.frontier(best)
    figures = study.figures([*shown, PLACEBO])
    results = {each: study.result(each, figures) for each in (None, *shown, PLACEBO)}
    recommended, change, cross_check = results[None], None, None
    if finding is TuningReason.CHANGE:
        assert best and trial
        # The verdict quotes the trial, so these two policies show the trial's figures throughout.
        for each in None, best:
            results[each] = study.result(each, figures, study.through_tutor(each))
        recommended, change = results[best], _change(figures, best, trial)
        cross_check = PolicyOutcome(
            **attrs.asdict(trial.candidate), **study.held_out(candidates, accuracy)._asdict()
        )
    studied = study.on_log.studied
    result = Tuning.of_log(
        log,
        notes=(*tutoring.notes(log), *_notes(tutoring)),
        rule=tutoring.describe(),
        finding=finding,
        has_assistance=log.has_assistance,
        accuracy=accuracy,
        horizon=study.horizon,
        learners=study.learners,
        pairs=int(studied.sum()),
        pairs_left_out=int((~studied).sum()),
        left_after_claim=int((~studied & study.today.standing).sum()),
        is_skewed=study.is_skewed,
        policies_tried=len(study.policies),
        realism=study.simulation.learners.realism,
        current=results[None],
        recommended=recommended,
        placebo=results[PLACEBO],
        trial=trial,
        change=change,
        cross_check=cross_check,
        frontier=tuple(results[each] for each in shown),
    )
    report(1.0)
    return result


class _OnLog(NamedTuple):
    """A policy's figures on the log. `accuracy_after` is NaN if it claims nothing."""

    answers_in_log: float
    claimed_share: float
    accuracy_after: float

    @classmethod
    def of(cls, totals: Floats) -> "_OnLog":
        """From `LogReplay.totals`, for some folds or for all."""
        pairs, answers, claims, right = totals.sum(axis=1)
        shares = divide(np.array([answers, claims, right]), np.array([pairs, pairs, claims]))
        return cls(float(shares[0]), float(shares[1]), float(shares[2]) / ANSWERS_AFTER)


class _Study:
    """Every policy, on the log and on simulated learners. A policy of None is today's."""

    def __init__(self, tutoring: Tutoring, log: Log, seed: int, report: Progress) -> None:
        self._tutoring, pairs, fold = tutoring, Pairs(log), deal_folds(log, seed)
        self.horizon = longest_horizon(pairs)
        fitter = partial(fit, evidence=tutoring.evidence)
        self._models = cross_fit(log, fold, fitter, lambda done: report(0.4 * done), _SAMPLE_SIZE)
        self._rule = self._with_fit(pairs, fold)
        self.on_log, self.today = LogReplay(self._rule, self.horizon), tutoring.rule(pairs).replay()
        self.learners = len(np.unique(pairs.learner[self.on_log.studied]))
        self.is_skewed = is_skewed(pairs, self.today.claimed, self.horizon)

        current = tutoring.policy.mastery
        self.policies = [
            attrs.evolve(current, threshold=known, consecutive_correct=streak, accuracy=least)
            for least, streak, known in _SETTINGS
        ]
        self.totals = {
            each: self.on_log.totals(self._claims_on_log(each))
            for each in (None, *self.policies, PLACEBO)
        }
        report(0.5)

        sample = Pairs(sample_of(log, _LEARNERS_SAMPLE_SIZE))
        self.simulation, most = Simulation(tutoring, sample, seed), _SIMULATED_PER_REAL * len(pairs)
        self._screening = Screening(
            self.simulation, self.simulation.new_pairs(min(_SCREENED_PAIRS, most))
        )
        simulated = self._screening.pairs
        self._simulated_claims = Claims(
            self._with_fit(simulated), simulated.starts, simulated.lengths
        )
        self._trial_pairs = self.simulation.new_pairs(_TRIAL_PAIRS)
        self._guessers = _guessers(self._rule, self.on_log.studied, seed)
        self._guessing = self._with_fit(self._guessers)
        self.screened = cache(self._screened)
        self.through_tutor = cache(self._through_tutor)
        self.practice = {each: self.screened(each).summary() for each in self.totals}

    def logged(self, policy: MasteryPolicy | None) -> _OnLog:
        return _OnLog.of(self.totals[policy])

    def candidates(self, accuracy: float | None) -> list[MasteryPolicy]:
        """The policies that hold up on the simulated learners, cheapest first."""
        today = self.practice[None]
        fine = (each for each in self.policies if _holds(self.practice[each], today, accuracy))
        return sorted(fine, key=lambda each: self.practice[each].answers)

    def good_on_log(
        self, policies: list[MasteryPolicy], accuracy: float | None, folds: Integers | slice
    ) -> Iterator[MasteryPolicy]:
        """Those of the policies that are good enough on these folds of the log."""
        now = _OnLog.of(self.totals[None][:, folds])
        least_claimed = now.claimed_share if accuracy is None else _FEWEST_CLAIMS
        least_accuracy = accuracy or now.accuracy_after - _TOLERANCE
        for policy in policies:
            tried = _OnLog.of(self.totals[policy][:, folds])
            if tried.claimed_share >= least_claimed and tried.accuracy_after >= least_accuracy:
                yield policy

    def held_out(self, candidates: list[MasteryPolicy], accuracy: float | None) -> _OnLog:
        """The figures on the log when each fold uses the policy chosen on the other folds."""
        totals = self.totals[None].copy()
        for fold in range(FOLDS):
            others = np.delete(np.arange(FOLDS), fold)
            chosen = next(self.good_on_log(candidates, accuracy, others), None)
            totals[:, fold] = self.totals[chosen][:, fold]
        return _OnLog.of(totals)

    def frontier(self, best: MasteryPolicy | None) -> list[MasteryPolicy]:
        """The policies to show: the chosen one, and a sample of the best trade-offs.

        A policy is among the best if its accuracy is higher than that of every policy that takes
        fewer answers.
        """
        unbeaten, worth = [], -1.0
        for policy in sorted(self.policies, key=lambda each: self.practice[each].answers):
            tried = self.logged(policy)
            if tried.claimed_share >= _FEWEST_CLAIMS and tried.accuracy_after > worth:
                unbeaten.append(policy)
                worth = tried.accuracy_after
        step = max(1, -(-len(unbeaten) // _FRONTIER_POINTS))
        shown = dict.fromkeys([*unbeaten[::-step], *([best] if best else [])])
        return sorted(shown, key=lambda each: self.practice[each].answers)

    def figures(self, policies: list[MasteryPolicy]) -> Figures:
        """On the log, with intervals, by policy, quarter and name."""
        found = self._rule.resample(partial(_figures, policies, self.horizon), most=_SAMPLE_SIZE)
        today = self.on_log.figures(self._claims_on_log(None))
        return found | {(None, *key): draws for key, draws in today}

    def result(
        self, policy: MasteryPolicy | None, figures: Figures, simulated: Results | None = None
    ) -> PolicyResult:
        simulated = simulated or self.screened(policy)

        def outcome(quarter: int | None) -> PolicyOutcome:
            draws = {name: figures[policy, quarter, name] for name in _LOG_FIGURES}
            return _outcome(simulated.summary(quarter), draws, is_everyone=quarter is None)

        guessing = self._guessing.under(policy) if policy else self._tutoring.rule(self._guessers)
        return PolicyResult(
            **attrs.asdict(outcome(None), recurse=False),
            mastery=policy or self._tutoring.policy.mastery,
            guesser=float(np.mean(guessing.replay().claimed < GUESSES)),
            quarters=tuple(
                outcome(quarter) if figures[policy, quarter, "claimed_share"].shown() else None
                for quarter in range(4)
            ),
        )

    def _with_fit(self, pairs: Pairs, fold: Integers | None = None) -> TutorRule:
        """The rule of a tutor that serves what `fit` makes. Simulated learners need no folds."""
        rule = attrs.evolve(self._tutoring, model=None).rule(pairs)
        rule = rule.under(self._tutoring.policy.mastery)
        if fold is None:
            fold = np.zeros(len(names(pairs.log, "learner")), np.intp)
        return attrs.evolve(rule, fold=fold).with_predictors(self._models)

    def _claims_on_log(self, policy: MasteryPolicy | None) -> Integers:
        if policy is None:
            return self.today.claimed[self.on_log.studied]
        return self.on_log.claims.under(policy)

    def _screened(self, policy: MasteryPolicy | None) -> Results:
        if policy is None:
            claims = self._tutoring.rule(self._screening.pairs).replay().claimed
            return self._screening.results(claims)
        return self._screening.results(self._simulated_claims.under(policy))

    def _through_tutor(self, policy: MasteryPolicy | None) -> Results:
        model = self._models[0] if policy else self._tutoring.model
        return self.simulation.through_tutor(self._trial_pairs, policy, model)


def _decide(
    study: _Study, candidates: list[MasteryPolicy], accuracy: float | None
) -> tuple[TuningReason, MasteryPolicy | None, Trial | None]:
    """The finding, the policy that came closest to being advised, and its trial if it had one."""
    now = study.logged(None)
    if study.learners < ENOUGH_LEARNERS:
        return TuningReason.TOO_LITTLE_DATA, None, None
    if study.is_skewed:
        return TuningReason.SKEWED, None, None
    if not now.claimed_share:
        return TuningReason.NO_CLAIMS, None, None
    wanted = accuracy or now.accuracy_after
    if wanted < study.logged(PLACEBO).accuracy_after + _PLACEBO_MARGIN:
        return TuningReason.PLACEBO_TIES, None, None

    must_rise = now.accuracy_after < wanted
    good = list(study.good_on_log(candidates, accuracy, slice(None)))
    if not must_rise:
        good = [each for each in good if _saves(study.practice[each], study.practice[None])]
    held_out = study.held_out(candidates, accuracy)
    is_cheaper = held_out.answers_in_log < now.answers_in_log
    holds_up = held_out.accuracy_after >= wanted - _HELD_OUT_TOLERANCE
    if not (good and holds_up and (must_rise or is_cheaper)):
        return TuningReason.OUT_OF_REACH if must_rise else TuningReason.NONE_BETTER, None, None

    best = good[0]
    trial = Trial(study.through_tutor(None).summary(), study.through_tutor(best).summary())
    holds = _holds(trial.candidate, trial.current, accuracy, _MORE_FALSE_IN_TRIAL)
    if holds and (must_rise or _saves(trial.candidate, trial.current)):
        return TuningReason.CHANGE, best, trial
    return TuningReason.FAILED_TRIAL, best, trial


def _holds(
    tried: SimulatedPractice,
    today: SimulatedPractice,
    accuracy: float | None,
    more_false: float = _MORE_FALSE,
) -> bool:
    """Whether simulated learners are no worse off, apart from what the user asked for."""
    if tried.false_mastery is None:
        return False
    if accuracy is not None:
        return tried.unfinished_share <= today.unfinished_share + _MORE_UNFINISHED
    return (
        tried.false_mastery <= (today.false_mastery or 0.0) + more_false
        and tried.tail <= today.tail
        and tried.unfinished_share <= today.unfinished_share + _TOLERANCE
    )


def _saves(tried: SimulatedPractice, today: SimulatedPractice) -> bool:
    return tried.answers <= (1 - _LEAST_SAVING) * today.answers


def _figures(policies: list[MasteryPolicy], horizon: int, rule: TutorRule) -> Figures:
    if not long_enough(rule.pairs, horizon).any():  # as a sample of a large log may not be
        return {}
    replay = LogReplay(rule, horizon)
    return {
        (policy, *key): draws
        for policy in policies
        for key, draws in replay.figures(replay.claims.under(policy))
    }


def _outcome(
    practice: SimulatedPractice, draws: Mapping[str, Draws], *, is_everyone: bool
) -> PolicyOutcome:
    found = {name: each.estimate() for name, each in draws.items()}
    # The figure for all learners is always given. A quarter's is given only if it has enough
    # learners to keep each one's answers private.
    if not is_everyone:
        found["accuracy_after"] = draws["accuracy_after"].shown()
    return PolicyOutcome.from_estimates(found, **attrs.asdict(practice))


def _change(figures: Figures, best: MasteryPolicy, trial: Trial) -> PolicyChange:
    def gap(quarter: int | None, name: str) -> Estimate | None:
        return (figures[best, quarter, name] - figures[None, quarter, name]).shown()

    return PolicyChange(
        answers=Estimate(trial.candidate.answers - trial.current.answers),
        **{name: gap(None, name) for name in _LOG_FIGURES},
        weakest_accuracy_after=gap(0, "accuracy_after"),
    )


def _guessers(rule: TutorRule, studied: Flags, seed: int) -> Pairs:
    """New learners who pick blindly among four options, each on one of the studied concepts.

    The tutor is told the chance of a guess if it knew that for most of the log's answers.
    """
    rng, pairs = np.random.default_rng(seed), rule.pairs
    concepts = pl.Series(pairs.concepts).gather(rng.choice(pairs.concept[studied], _GUESSERS))
    learner = np.repeat(np.arange(_GUESSERS), GUESSES)
    rows = {"learner": learner, "correct": rng.random(len(learner)) < _GUESS_CHANCE}
    frame = pl.DataFrame(rows).with_columns(concepts=pl.concat_list(concepts.gather(learner)))
    if np.mean(rule.entry_guesses() > 0) > 0.5:
        frame = frame.with_columns(guess=_GUESS_CHANCE)
    return Pairs(read_log(frame, concept_separator="~~"))


def _notes(tutoring: Tutoring) -> Iterator[str]:
    concepts = tutoring.course.concepts.values() if tutoring.course else ()
    if own := sum(each.policy.mastery != tutoring.policy.mastery for each in concepts):
        yield (
            f"Settings of their own would override a new policy for {counted(own, 'skill')}. The "
            "other policies were tried without those."
        )
