"""Replays a log through the tutor's own equations and state machine, one pair at a time.

A pair is one learner on one concept. An entry is one concept of one opportunity. A ruling is a
placement, a teacher's grant or a reset.

The replay ignores time, because a review that falls due does not make or remove a claim of mastery.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from graspkit.analysis.fitting.compiled import kernel
from graspkit.analysis.fitting.rows import Floats, Integers, names, rows_of, unaided_right
from graspkit.analysis.logs.log import Log
from graspkit.analysis.reports.statistics import Flags, Numbers, run_starts, stable_order
from graspkit.core import (
    ANSWER_LEVELS,
    Assistance,
    EventType,
    MasteryPolicy,
    TaskKind,
    bkt,
    guessing,
    machine,
)

# The columns of `policy_row`.
THRESHOLD, STREAK, LAPSE, ACCURACY, PLACING, GUESS_RISK = range(6)
_PLACEMENT, _GRANT, _RESET = range(3)
_RULINGS = {
    EventType.DIAGNOSTIC_RESULT.value: _PLACEMENT,
    EventType.SET_MASTERY.value: _GRANT,
    EventType.RESET.value: _RESET,
}


class Rulings(NamedTuple):
    """Placements, grants and resets of the pairs that have answers, by pair and then by time."""

    pair: Integers
    place: Integers  # how many of the pair's entries came before
    kind: Integers
    estimate: Floats  # of a placement
    log_row: Integers  # its row in `Log.rulings`


class Pairs:
    """A log's entries, sorted by concept, learner and time.

    `learner`, `concept`, `starts` and `lengths` have a value for each pair, and the other arrays
    one for each entry. `order` sorts an array that follows `log.frame.explode("concepts")`.
    """

    def __init__(self, log: Log) -> None:
        self.log, self.rows, self.concepts = log, rows_of(log), names(log, "concepts")
        rows = self.rows
        opportunity = np.repeat(np.arange(len(log), dtype=np.int32), np.diff(rows.starts))
        # Rows are sorted by learner and time already, so a stable sort by concept does the rest.
        self.order = stable_order(rows.concept)
        self.opportunity = opportunity[self.order]
        concept, learner = rows.concept[self.order], rows.learner[self.opportunity]
        self.starts = run_starts(concept, learner)
        self.lengths = np.diff(self.starts, append=len(self.order))
        self.concept, self.learner = concept[self.starts], learner[self.starts]
        self.answer = rows.answer[self.opportunity]
        self.right = unaided_right(rows)[self.opportunity] > 0
        # How many entries of its pair came before.
        self.place = (np.arange(len(self.order)) - self.spread(self.starts)).astype(np.int32)
        self.rulings = self._rulings(_RULINGS)

    def __len__(self) -> int:
        return len(self.starts)

    def spread(self, values: Numbers) -> Numbers:
        """Repeat each pair's value for each of its entries."""
        return np.repeat(values, self.lengths)

    def total(self, values: Numbers) -> Floats:
        """The sum of each pair's entries."""
        return np.add.reduceat(values, self.starts, dtype=float)

    def last(self, values: Numbers) -> Numbers:
        """Each pair's last entry."""
        found: Numbers = values[self.starts + self.lengths - 1]
        return found

    def first(self, flags: Flags) -> Integers:
        """The place of each pair's first flagged entry, or its length if it has none."""
        places = np.where(flags, self.place, len(self.order))
        first: Integers = np.minimum(np.minimum.reduceat(places, self.starts), self.lengths)
        return first

    def after(self, place: Integers) -> tuple[Floats, Integers]:
        """Each pair's right, unaided answers after a place, and how many answers it has there."""
        right = self.total(self.right & (self.place > self.spread(place)))
        return right, np.maximum(self.lengths - place - 1, 0)

    def used(self, *levels: Assistance) -> Flags:
        """Whether each entry has one of these levels of help."""
        return np.repeat([level in levels for level in ANSWER_LEVELS], 2)[self.answer]

    def of_kind(self, *kinds: TaskKind) -> Flags:
        """Whether each opportunity answers one of these kinds of task."""
        wanted = [kind.value for kind in kinds]
        return self.log.frame["kind"].is_in(wanted).fill_null(False).to_numpy()

    def by_opportunity(self, values: Numbers) -> Floats:
        """The mean of each opportunity's entries, as a tutor combines its concepts' chances."""
        return np.bincount(self.opportunity, values) / np.diff(self.rows.starts)

    def entry_at(self, pair: Integers, opportunity: Integers) -> Integers:
        """Each pair's first entry at or after an opportunity, or the end of its entries."""
        return np.searchsorted(self._clock, pair * (len(self.log) + 1) + opportunity)

    def restarts(self) -> Flags:
        """Whether each entry is its pair's first after a reset, in the log's own order."""
        pair, place, kind = self.rulings.pair, self.rulings.place, self.rulings.kind
        entries = (self.starts[pair] + place)[(kind == _RESET) & (place < self.lengths[pair])]
        flags = np.zeros(len(self.order), bool)
        flags[self.order[entries]] = True
        return flags

    def earned(self) -> Integers:
        """The place of the last answer before each pair's `earned` event, or else its length.

        The tutor stores that event when an answer that was synced late breaks the run of right
        answers behind a claim. The claim was made, but a replay of the answers does not show it.
        """
        events, places = self._rulings({EventType.EARNED.value: _GRANT}), self.lengths.copy()
        np.minimum.at(places, events.pair, events.place - 1)
        return places

    @cached_property
    def _clock(self) -> Numbers:
        """A number for each entry that sorts them by pair and then by time, for binary search."""
        clock: Numbers = self.spread(np.arange(len(self))) * (len(self.log) + 1) + self.opportunity
        return clock

    def _rulings(self, kinds: dict[str, int]) -> Rulings:
        """The log's rulings of some types. `kinds` gives each of those types its code."""
        own = pl.DataFrame({"learner": self.learner, "concept": self.concept}).with_row_index(
            "pair"
        )
        wanted = self.log.rulings.with_row_index().filter(pl.col("type").is_in(list(kinds)))
        given = with_log_codes(wanted, self.log).with_columns(
            pl.col("learner", "concept").to_physical().cast(pl.Int32)
        )
        found = given.join(own, ["learner", "concept"], maintain_order="left").sort(
            "pair", maintain_order=True
        )
        pair = found["pair"].to_numpy().astype(np.intp)
        moment = np.searchsorted(self.rows.learner, self.learner[pair]) + found["after"].to_numpy()
        return Rulings(
            pair,
            self.entry_at(pair, moment) - self.starts[pair],
            found["type"].replace_strict(kinds, return_dtype=pl.Int64).to_numpy(writable=True),
            found["p_learned"].to_numpy(writable=True),
            found["index"].to_numpy().astype(np.intp),
        )


def with_log_codes(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """Keep the rows of the log's learners, and cast `learner` and `concept` to the log's types."""
    frame = log.frame.clear().explode("concepts")
    return rows.with_columns(
        pl.col("learner").cast(frame["learner"].dtype, strict=False),
        pl.col("concept").cast(frame["concepts"].dtype, strict=False),
    ).drop_nulls("learner")


class Replay(NamedTuple):
    """What the tutor would have concluded after each entry, and at the end of each pair."""

    chance: Floats  # of a right answer, before the entry
    known: Floats  # P(learned) after it
    stage: Integers  # after it
    beyond_guessing: Flags  # whether the answers up to it are more than blind guessing explains
    claimed: Integers  # the place of the last answer before the pair's first claim, or its length
    final: Floats  # the pair's P(learned) as the log ends
    standing: Flags  # whether it has a claim then


class Settings(NamedTuple):
    """A rule's BKT parameters and policies, and which of them apply to each entry and ruling.

    The row can change within a pair, because a learner's profile can.
    """

    parameters: Floats  # one or more tables, with a row for each concept under each profile
    policies: Floats  # one table, with the same rows
    table_of_pair: Integers
    row_of_entry: Integers
    row_of_ruling: Integers


def policy_row(policy: MasteryPolicy) -> Floats:
    """A policy as the kernels take it."""
    counts = policy.consecutive_correct, policy.lapse_after
    others = policy.accuracy or 0, policy.placement_threshold, policy.guess_risk
    return np.array([policy.threshold, *counts, *others])


def replay(
    pairs: Pairs,
    settings: Settings,
    weights: Floats,
    accuracy: Floats,
    guesses: Floats,
) -> Replay:
    """Replay every pair. `weights`, `accuracy` and `guesses` have a value for each entry.

    `guesses` are the chances of a blind guess: 0 if unknown, and NaN in a diagnostic.
    """
    entries, count = len(pairs.order), len(pairs)
    found = Replay(
        chance=np.empty(entries),
        known=np.empty(entries),
        stage=np.empty(entries, np.int8),
        beyond_guessing=np.zeros(entries, bool),
        claimed=pairs.lengths.copy(),
        final=np.empty(count),
        standing=np.empty(count, bool),
    )
    seems_known = (weights > 0.5) & ~pairs.used(Assistance.RETRY)
    evidence = weights, accuracy, guesses, seems_known
    _replay(pairs.starts, pairs.lengths, pairs.rulings, settings, evidence, found)
    return found


@kernel
def _replay(
    starts: Integers,
    lengths: Integers,
    rulings: Rulings,
    settings: Settings,
    evidence: tuple[Floats, Floats, Floats, Flags],
    found: Replay,
) -> None:
    weights, accuracy, guesses, seems_known = evidence
    tables, policies, table_of_pair, row_of_entry, row_of_ruling = settings
    ruling, count = 0, len(rulings.pair)
    for pair in range(len(starts)):
        parameters = tables[table_of_pair[pair]]
        # The prior is that of the profile under which the pair's first event came.
        row = row_of_entry[starts[pair]]
        if ruling < count and rulings.pair[ruling] == pair and rulings.place[ruling] == 0:
            row = row_of_ruling[ruling]
        prior, learn, slip, guess, forget = parameters[row]
        policy = policies[row]
        stage, odds, streak, misses = machine.UNSTARTED, bkt.to_odds(prior), 0, 0
        granted, ratio, tested = False, 0.0, 0
        for place in range(lengths[pair] + 1):
            while (
                ruling < count and rulings.pair[ruling] == pair and rulings.place[ruling] == place
            ):
                row = row_of_ruling[ruling]
                prior, learn, slip, guess, forget = parameters[row]
                policy = policies[row]
                if rulings.kind[ruling] == _PLACEMENT:
                    estimate = rulings.estimate[ruling]
                    stage, odds, misses = machine.after_placement(
                        stage, odds, misses, estimate, policy[PLACING]
                    )
                elif rulings.kind[ruling] == _GRANT:
                    stage, odds, misses = machine.after_grant(odds, policy[THRESHOLD])
                    granted = True
                else:
                    stage, odds, streak, misses = machine.UNSTARTED, bkt.to_odds(prior), 0, 0
                    granted, ratio, tested = False, 0.0, 0
                if stage >= machine.SHAKY:
                    found.claimed[pair] = min(found.claimed[pair], place - 1)
                ruling += 1
            if place == lengths[pair]:
                break
            entry = starts[pair] + place
            if row_of_entry[entry] != row:  # this is rare, and a look-up for every entry is slow
                row = row_of_entry[entry]
                prior, learn, slip, guess, forget = parameters[row]
                policy = policies[row]
            found.chance[entry] = bkt.p_correct(odds, slip, guess)
            if not np.isnan(guesses[entry]):
                right, risk = seems_known[entry], policy[GUESS_RISK]
                ratio = guessing.ratio_after(ratio, tested, right, guesses[entry], risk)
                tested += 1
            if not np.isnan(weights[entry]):
                odds = bkt.update(odds, weights[entry], learn, slip, guess, forget)
                known, credited = bkt.to_probability(odds), 1.0 if granted else accuracy[entry]
                no_guess = guessing.allows_claim(ratio, guesses[entry])
                found.beyond_guessing[entry] = no_guess
                stage, streak, misses = _judge(
                    stage, streak, misses, weights[entry], known, credited, no_guess, policy
                )
            found.known[entry], found.stage[entry] = bkt.to_probability(odds), stage
            if stage >= machine.SHAKY:
                found.claimed[pair] = min(found.claimed[pair], place)
        found.final[pair], found.standing[pair] = bkt.to_probability(odds), stage >= machine.SHAKY


@kernel
def first_claims(
    starts: Integers,
    lengths: Integers,
    evidence: tuple[Floats, Floats, Floats, Flags],
    policy: Floats,
) -> Integers:
    """`Replay.claimed` under another policy, for some runs of entries.

    No policy changes P(learned), so trying many needs only one replay of the equations. The
    policy's guess risk must be that of the replay, or be turned off.
    """
    known, weights, accuracy, beyond_guessing = evidence
    claimed = lengths.copy()
    for pair in range(len(starts)):
        stage, streak, misses = machine.UNSTARTED, 0, 0
        for place in range(lengths[pair]):
            entry = starts[pair] + place
            if not np.isnan(weights[entry]):
                no_guess = beyond_guessing[entry] or policy[GUESS_RISK] == 1.0
                stage, streak, misses = _judge(
                    stage,
                    streak,
                    misses,
                    weights[entry],
                    known[entry],
                    accuracy[entry],
                    no_guess,
                    policy,
                )
            if stage >= machine.SHAKY:
                claimed[pair] = place
                break
    return claimed


@kernel
def _judge(
    stage: int,
    streak: int,
    misses: int,
    weight: float,
    known: float,
    accuracy: float,
    beyond_guessing: bool,
    policy: Floats,
) -> tuple[int, int, int]:
    right, likely = weight > 0.5, known >= policy[THRESHOLD]
    return machine.next_stage(
        stage,
        streak,
        misses,
        right,
        likely,
        accuracy,
        False,
        beyond_guessing,
        policy[STREAK],
        policy[ACCURACY],
        policy[LAPSE],
    )
