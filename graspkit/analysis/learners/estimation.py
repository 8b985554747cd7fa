"""Fits the learner model to a log, by stochastic expectation-maximisation.

The model is BKT with three additions. A learner's ability is added to the log-odds of knowing a
concept at the start, of learning it, and of each right answer. A step's difficulty is taken from
the log-odds of a right answer. And what is known may be forgotten between days.

Each round draws whether each learner knew the concept at each answer. Given those draws, the rest
is logistic regression: each concept's parameters take a Newton step, and each ability and
difficulty is drawn again.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, logit

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import (
    GUESS,
    LEARN,
    PRIOR,
    SLIP,
    Floats,
    Integers,
    Progress,
    names,
    parameter_table,
)
from graspkit.analysis.learners.answers import (
    AnswerArrays,
    StepKey,
    circumstances,
    number_steps,
    spacing,
)
from graspkit.analysis.learners.selection import Selection, workloads
from graspkit.analysis.logs.log import Log
from graspkit.core import BktParameters
from graspkit.simulation.learners import share_kept

Flags = NDArray[np.bool_]

# The estimates are the mean of the later rounds, by when the start no longer matters.
_ROUNDS, _ROUNDS_AVERAGED = 90, 30
_LONGEST_STEP = 1.0
# How far a concept's prior, learn, slip and guess are expected to lie from the usual, in log-odds.
_CONCEPT_SD = np.array([1.5, 1.0, 0.75, 0.75])[:, None]
# Knowing must mean mostly getting it right, and not knowing mostly getting it wrong.
_LEAST = logit(0.001)
_MOST = logit(np.array([0.99, 0.9, 0.3, 0.5]))[:, None]
_FIRST_SD, _MOST_SD = 0.5, 3.0
# A Metropolis step tries a move of about two standard errors, at an answer's usual information.
_REACH, _USUAL_INFORMATION = 2.0, 0.15
_NUDGE = 0.05
# How far priors may be moved, in log-odds, to match the first answers.
_PRIOR_SHIFTS = np.linspace(-1.0, 1.0, 41)
# The half-lives to try, in days, and the rounds between searches. Forgetting is used only if it
# raises the log likelihood by `_CLEAR_GAIN`.
_HALF_LIVES, _ROUNDS_PER_SEARCH, _CLEAR_GAIN = 2.0 ** np.arange(-1, 11, 0.5), 10, 5.0


class Estimates(NamedTuple):
    """The learner model of one log."""

    concepts: dict[str, BktParameters]  # for a learner of mean ability on a usual question
    typical: BktParameters
    ability_sd: float
    selection: Selection
    difficulties: dict[StepKey, float]  # beyond the stated difficulty, in log-odds
    difficulty_sd: float
    half_life_days: float | None


class _Chances(NamedTuple):
    """For each entry of `AnswerArrays`, given the learner's ability and the step's difficulty."""

    prior: Floats
    learn: Floats
    right_if_known: Floats
    right_if_unknown: Floats


class _Effects:
    """The abilities of learners, or the ease of steps.

    They are log-odds with a normal distribution around 0. Its standard deviation is fitted too.
    """

    def __init__(self, owner: Integers) -> None:
        # Entries with no owner (-1) share the first value, which stays 0.
        self._owner = owner + 1
        self._counts = np.bincount(self._owner)
        self.present = np.flatnonzero(self._counts[1:]) + 1
        self.values = np.zeros(len(self._counts))
        self.sd = _FIRST_SD if len(self.present) > 1 else 0.0

    def of_entries(self) -> Floats:
        return self.values[self._owner]

    def draw(self, fit_of: Callable[[Floats], Floats], rng: np.random.Generator) -> None:
        """One Metropolis step for each value, and then their spread.

        `fit_of` gives each entry's log likelihood, were the entries to have some other values.
        """
        if not self.sd:
            return
        reach = _REACH / np.sqrt(_USUAL_INFORMATION * self._counts + self.sd**-2)
        tried = self.values.copy()
        tried[self.present] += rng.normal(0.0, reach[self.present])
        fit, new_fit = fit_of(self.of_entries()), fit_of(tried[self._owner])
        gain_in_prior = (self.values**2 - tried**2) / (2 * self.sd**2)
        gain = np.bincount(self._owner, new_fit - fit) + gain_in_prior
        accepted = gain > -rng.exponential(size=len(gain))
        self.values = np.where(accepted, tried, self.values)
        self._stretch(fit_of, np.where(accepted[self._owner], new_fit, fit).sum())

    def _stretch(self, fit_of: Callable[[Floats], Floats], same: float) -> None:
        """Scale all values by the factor that fits best.

        Without this, their spread would change very slowly. `same` is the log likelihood of the
        values before scaling.
        """
        own = self.of_entries()
        less, more = (fit_of(own * scale).sum() for scale in (1 - _NUDGE, 1 + _NUDGE))
        if (bend := 2 * same - less - more) > 0:
            self.values *= 1 + np.clip(_NUDGE * (more - less) / (2 * bend), -0.2, 0.2)
        # Keep the mean at 0, because the concepts' own parameters already account for it.
        self.values[self.present] -= self.values[self.present].mean()
        self.sd = min(float(self.values[self.present].std(ddof=1)), _MOST_SD)


class _Fit:
    """The estimates so far."""

    def __init__(self, log: Log, asked: pl.DataFrame, step: Integers) -> None:
        self._answers = answers = AnswerArrays.of(log)
        self._stated = asked["difficulty"].to_numpy()[answers.opportunity]
        self._blind = asked["guess"].to_numpy()[answers.opportunity]
        self._waited, self._days_practised = spacing(answers, asked["day"].to_numpy())
        self._is_first = answers.place == 0
        self._rng = np.random.default_rng(0)
        self._kept: Floats = np.ones(len(answers.place))
        self.present = np.unique(answers.concept)
        # A row for each of prior, learn, slip and guess, and a column for each concept.
        start = logit(parameter_table([BktParameters(prior=0.4)])[0, :4, None])
        self.log_odds = np.tile(start, self.present[-1] + 1)
        self.ability = _Effects(answers.learner)
        self.ease = _Effects(step[answers.opportunity])
        # Most steps are asked too seldom to find their spread from a start at 0.
        self.ease.values[1:] = self._rng.normal(0.0, self.ease.sd, len(self.ease.values) - 1)
        self.half_life: float | None = None

    def improve(self) -> None:
        """One round."""
        answers, chances = self._answers, self._chances()
        known, learned = np.empty((2, len(answers.place)), bool)
        belief, _ = _filter(self._is_first, answers.right, chances, self._kept)
        luck = self._rng.random((2, len(belief)))
        _draw_states(self._is_first, belief, chances.learn, self._kept, luck, known, learned)

        could_learn = ~known & ~np.append(self._is_first[1:], True)
        start = _slope(known, chances.prior, self._is_first)
        learning = _slope(learned, chances.learn, could_learn)
        chance = np.where(known, chances.right_if_known, chances.right_if_unknown)
        slope, information = _slope(answers.right, chance, True)
        self._move_concepts(
            start,
            learning,
            (-slope * known, information * known),
            (slope * ~known, information * ~known),
        )
        self._draw_effects(known, learned, could_learn)

    def prior_shift(self, log_odds: Floats, new_abilities: list[Floats]) -> float:
        """What to add to each prior, so that new learners' first answers are like the real ones.

        Real abilities are not quite normal, which shows most at the start. Only first answers can
        be matched like this: who gave later ones depends on how the earlier ones went.
        """
        first = np.flatnonzero(self._is_first)
        prior, _, slip, guess = log_odds[:, self._answers.concept[first]]
        learner = np.searchsorted(self.ability.present - 1, self._answers.learner[first])
        ability = np.array(new_abilities)[:, learner]
        lead = ability + (self.ease.of_entries() - self._stated)[first]
        if_known, if_unknown = (
            np.maximum(expit(usual + lead), self._blind[first]) for usual in (-slip, guess)
        )
        shares = [
            np.mean(if_unknown + expit(prior + shift + ability) * (if_known - if_unknown))
            for shift in _PRIOR_SHIFTS
        ]
        return float(np.interp(self._answers.right[first].mean(), shares, _PRIOR_SHIFTS))

    def _draw_effects(self, known: Flags, learned: Flags, could_learn: Flags) -> None:
        concept, right = self._answers.concept, self._answers.right
        usual = np.where(known, -self.log_odds[SLIP][concept], self.log_odds[GUESS][concept])
        events = (
            (np.flatnonzero(self._is_first), PRIOR, known),
            (np.flatnonzero(could_learn), LEARN, learned),
        )

        def fit_of_answers(rest: Floats, values: Floats) -> Floats:
            return _log_likelihood(right, np.maximum(expit(rest + values), self._blind))

        def fit_of_ability(rest: Floats, ability: Floats) -> Floats:
            fit = fit_of_answers(rest, ability)
            for entries, row, happened in events:
                score = self.log_odds[row][concept[entries]] + ability[entries]
                fit[entries] += _log_likelihood(happened[entries], expit(score))
            return fit

        for effects, fit_of in (self.ability, fit_of_ability), (self.ease, fit_of_answers):
            effects.draw(partial(fit_of, usual + self._lead() - effects.of_entries()), self._rng)

    def choose_half_life(self) -> None:
        """Take the likeliest half-life, or none unless forgetting is clearly likelier."""
        if not self._waited.any():
            return
        chances = self._chances()
        tried = [None, *_HALF_LIVES.tolist()]
        scores = [
            _filter(self._is_first, self._answers.right, chances, self._shares_kept(each))[1]
            for each in tried
        ]
        scores[0] += _CLEAR_GAIN
        self.half_life = tried[int(np.argmax(scores))]
        self._kept = self._shares_kept(self.half_life)

    def _shares_kept(self, half_life: float | None) -> Floats:
        kept, breaks = np.ones(len(self._waited)), np.flatnonzero(self._waited)
        if half_life:
            days, practised = self._waited[breaks], self._days_practised[breaks]
            kept[breaks] = np.vectorize(share_kept)(days, half_life, practised)
        return kept

    def _chances(self) -> _Chances:
        concept, ability = self._answers.concept, self.ability.of_entries()
        return _Chances(
            prior=expit(self.log_odds[PRIOR][concept] + ability),
            learn=expit(self.log_odds[LEARN][concept] + ability),
            right_if_known=self._chance_of_right(-self.log_odds[SLIP][concept]),
            right_if_unknown=self._chance_of_right(self.log_odds[GUESS][concept]),
        )

    def _lead(self) -> Floats:
        """What the learner and the step add to the log-odds of each answer."""
        lead: Floats = self.ability.of_entries() + self.ease.of_entries() - self._stated
        return lead

    def _chance_of_right(self, usual: Floats) -> Floats:
        chance: Floats = np.maximum(expit(usual + self._lead()), self._blind)
        return chance

    def _move_concepts(self, *by_parameter: tuple[Floats, Floats]) -> None:
        """One Newton step for each concept's parameters, shrunk toward those of the others."""
        concept = self._answers.concept
        slope = np.array([np.bincount(concept, each) for each, _ in by_parameter])
        information = np.array([np.bincount(concept, each) for _, each in by_parameter])
        away = self.log_odds - self.log_odds[:, self.present].mean(axis=1, keepdims=True)
        step = (slope - away / _CONCEPT_SD**2) / (information + 1 / _CONCEPT_SD**2)
        moved = self.log_odds + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        self.log_odds = np.clip(moved, _LEAST, _MOST)


def estimate(log: Log, progress: Progress) -> Estimates:
    """Fit the learner model. The same log always gives the same estimates."""
    asked = circumstances(log)
    steps, step = number_steps(asked)
    fit, rounds = _Fit(log, asked, step), []
    for done in range(1, _ROUNDS + 1):
        fit.improve()
        if done % _ROUNDS_PER_SEARCH == 0:
            fit.choose_half_life()
        if done > _ROUNDS - _ROUNDS_AVERAGED:
            rounds.append((fit.log_odds, fit.ability.sd, fit.ease.sd))
        progress(done / _ROUNDS)
    log_odds, ability_sd, difficulty_sd = (
        np.mean(each, axis=0) for each in zip(*rounds, strict=True)
    )
    workload = workloads(log)
    selection = Selection.fit(workload, fit.ability.values[fit.ability.present])
    new_abilities = [selection.draw_abilities(workload, Random(seed)) for seed in range(5)]
    log_odds[PRIOR] += fit.prior_shift(log_odds, new_abilities)
    concepts = names(log, "concepts")
    return Estimates(
        concepts={concepts[each]: _parameters(log_odds[:, each]) for each in fit.present},
        typical=_parameters(log_odds[:, fit.present].mean(axis=1)),
        ability_sd=float(ability_sd),
        selection=selection,
        # One draw, and not the mean of many, so that steps differ as much as real ones do.
        difficulties=dict(zip(steps, (-fit.ease.values[1:]).tolist(), strict=True)),
        difficulty_sd=float(difficulty_sd),
        half_life_days=fit.half_life,
    )


def _parameters(log_odds: Floats) -> BktParameters:
    return BktParameters(*expit(log_odds).tolist())


def _log_likelihood(happened: Flags, chance: Floats) -> Floats:
    # This is `chance` where it happened and 1 − `chance` elsewhere, and is faster than `where`.
    found: Floats = np.log(np.abs(chance - ~happened) + 1e-12)
    return found


def _slope(happened: Flags, chance: Floats, counted: Flags | bool) -> tuple[Floats, Floats]:
    """The slope of each event's log likelihood in its log-odds, and its information."""
    return (happened - chance) * counted, chance * (1.0 - chance) * counted


@kernel
def _filter(is_first: Flags, right: Flags, chances: _Chances, kept: Floats) -> tuple[Floats, float]:
    """P(known) at each answer given those up to it, and the log likelihood of all answers."""
    belief, total = np.empty(len(right)), 0.0
    for entry in range(len(right)):
        if is_first[entry]:
            known = chances.prior[entry]
        else:
            known = belief[entry - 1]
            known = (known + (1.0 - known) * chances.learn[entry - 1]) * kept[entry]
        if_known, if_unknown = chances.right_if_known[entry], chances.right_if_unknown[entry]
        if not right[entry]:
            if_known, if_unknown = 1.0 - if_known, 1.0 - if_unknown
        # A miss where a guess was stated to be certain would otherwise be impossible.
        likelihood = max(known * if_known + (1.0 - known) * if_unknown, 1e-12)
        belief[entry] = known * if_known / likelihood
        total += np.log(likelihood)
    return belief, total


@kernel
def _draw_states(
    is_first: Flags,
    belief: Floats,
    learn: Floats,
    kept: Floats,
    luck: Floats,
    known: Flags,
    learned: Flags,
) -> None:
    """Draw, last answer first, whether the concept was `known` at it and `learned` by its end."""
    for entry in range(len(belief) - 1, -1, -1):
        after = belief[entry] + (1.0 - belief[entry]) * learn[entry]
        chance = after
        if entry + 1 < len(belief) and not is_first[entry + 1]:
            forgotten = after * (1.0 - kept[entry + 1])
            chance = 1.0 if known[entry + 1] else forgotten / (forgotten + 1.0 - after)
        learned[entry] = luck[0, entry] < chance
        known[entry] = learned[entry] and luck[1, entry] * after < belief[entry]
