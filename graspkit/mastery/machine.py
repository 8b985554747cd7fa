"""The mastery state machine of one concept. Every transition is here, as a pure function.

Times are seconds since 1970. Decay is never stored: a record holds the time its review falls
due, and `state_at` compares.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from math import floor, inf, isinf

from graspkit.events.assistance import HELP_LEVELS, Assistance
from graspkit.knowledge.bkt import to_odds, to_probability, update
from graspkit.mastery import guessing
from graspkit.mastery.memory import DAY, Memory
from graspkit.mastery.rules import Rules
from graspkit.values import copied


class MasteryState(StrEnum):
    """Where a learner stands on a concept."""

    UNSTARTED = "unstarted"
    IN_PROGRESS = "in_progress"
    MASTERED = "mastered"
    NEEDS_REVIEW = "needs_review"


class Basis(StrEnum):
    """What a claim of mastery rests on."""

    UNAIDED = "unaided"
    ASSISTED = "assisted"  # the strict rule would not have granted it
    UNKNOWN = "unknown"  # it needs answers whose assistance was not recorded
    PLACEMENT = "placement"
    TEACHER = "teacher"  # set_mastery granted it, and answers have not yet earned it
    REPEATED = "repeated"  # all the right answers were to one and the same problem


# The stages of a concept. A stage depends only on answers, not on the time that has passed. SHAKY
# means mastered and then missed. SHAKY and the stages above it have a claim of mastery. They are
# plain numbers so that numba can compile them.
UNSTARTED, LEARNING, SHAKY, MASTERED, PLACED = range(5)
_STATES = (
    MasteryState.UNSTARTED,
    MasteryState.IN_PROGRESS,
    MasteryState.NEEDS_REVIEW,
    MasteryState.MASTERED,
    MasteryState.MASTERED,
)

# Skip implicit credit for a concept that was answered this recently, as it would gain very little.
SESSION_SECONDS = 3600.0
# Implicit credit cannot delay a concept's own review for longer than this. Otherwise a weight that
# is too high in the course would never be noticed.
_LONGEST_UNASKED = 60 * DAY
_LONGEST_RUN = 500
_FIRST_ANSWERS_KEPT, _LATER_ANSWERS_KEPT = 60, 6
_NO_EVIDENCE = (None, None, None)
# A run of right answers proves an accuracy if a less accurate learner would have at most this
# chance of making that run.
_BY_LUCK = 0.05


@dataclass(slots=True)
class Standing:
    """The four values from which the mastery rule decides."""

    stage: int
    odds: float
    streak: int = 0  # right answers in a row
    misses: int = 0  # in a row


@dataclass(frozen=True, slots=True)
class TeacherOverride:
    """A teacher's latest decision on a concept: to grant mastery, or to reset it."""

    grants: bool  # True grants mastery, and False resets the concept
    by: str
    reason: str | None
    at: float


@dataclass(slots=True)
class ConceptRecord(Standing):
    """All that is stored for one learner and one concept.

    States share records, so change only a copy.
    """

    # The standing as it would be under two stricter rules: `strict`, and `strict` without the right
    # answers of unknown assistance. Comparing them with the real standing gives the basis of a
    # claim. This is None while all three are equal.
    stricter_standings: tuple[Standing, Standing] | None = None
    effort: int = 0  # opportunities since the concept was last mastered
    unaided_right: int = 0
    unaided_wrong: int = 0
    assisted: int = 0
    unknown: int = 0
    partly_right: int = 0  # those of `unaided_wrong` that had a score above 0
    helped: int = 0  # opportunities in a row that had a hint or more
    last_at: float | None = None
    claimed_at: float | None = None  # when the last claim of mastery began
    earned_at: float | None = None  # when answers or a teacher first made a claim. It is kept.
    # The state of the test in `guessing`, and the chance of a guess in the last answer it took.
    guessing_ratio: float = 0.0
    guessing_count: int = 0
    last_guess: float | None = None
    # For forecasts, "1" for each answer that counted as right and "0" for each miss: the first
    # ones until the concept was earned, and the last ones since.
    first_answers: str = ""
    later_answers: str = ""
    memory: Memory | None = None
    due: float = inf
    # The problem of every right answer so far: None before the first, and "" once they differ.
    only_problem: str | None = None
    override: TeacherOverride | None = None
    history: tuple[float, ...] = ()  # the predictor's

    @property
    def attempts(self) -> int:
        return self.unaided_right + self.unaided_wrong + self.assisted + self.unknown

    @property
    def is_claimed(self) -> bool:
        """Whether it is mastered, or was and needs review."""
        return self.stage >= SHAKY

    @property
    def is_granted(self) -> bool:
        """Whether a teacher has granted mastery. The policy's accuracy is then not required."""
        return self.override is not None and self.override.grants


@dataclass(slots=True)
class Opportunity:
    """One opportunity as the state machine reads it, with all its tries combined."""

    at: float
    correct: bool
    level: Assistance
    counts: bool  # if False, it is added to the totals but is not evidence
    question: str | None  # a problem with its variant
    guess: float | None  # the chance that a blind guess is right
    score: float | None


def fresh(rules: Rules) -> ConceptRecord:
    return ConceptRecord(UNSTARTED, to_odds(rules.bkt.prior))


def next_stage(
    stage: int,
    streak: int,
    misses: int,
    right: bool,
    likely: bool,
    accuracy: float,
    overdue: bool,
    beyond_guessing: bool,
    streak_needed: int,
    accuracy_needed: float,
    lapse_after: int,
) -> tuple[int, int, int]:
    """The stage, streak and misses after an answer.

    `likely` means that P has reached the threshold. `beyond_guessing` means that guessing does not
    explain the right answers. For some concepts, predictions level off below the accuracy that the
    policy needs. So a long enough run of right answers also meets the accuracy condition.

    This function takes plain numbers and calls no other, so that reports can compile it.
    """
    streak, misses = (streak + 1, 0) if right else (0, misses + 1)
    likely = likely and (accuracy >= accuracy_needed or accuracy_needed**streak <= _BY_LUCK)
    if stage <= LEARNING:
        stage = MASTERED if likely and streak >= streak_needed and beyond_guessing else LEARNING
    elif right:
        stage = SHAKY if not likely and (stage == SHAKY or overdue) else MASTERED
    elif stage == PLACED or (misses >= lapse_after if lapse_after else not likely):
        stage = LEARNING
    elif overdue or not likely:
        stage = SHAKY
    return stage, streak, misses


def after_placement(
    stage: int, odds: float, misses: int, estimate: float, threshold: float
) -> tuple[int, float, int]:
    """The stage, odds and misses after a diagnostic's result.

    An existing claim of mastery is kept.
    """
    if stage >= SHAKY:
        return stage, odds, misses
    if estimate < threshold:
        return stage, to_odds(estimate), misses
    return PLACED, to_odds(estimate), 0


def after_grant(odds: float, threshold: float) -> tuple[int, float, int]:
    """The stage, odds and misses after a teacher grants mastery.

    P is lifted to the threshold, or the next right answer could take the claim away.
    """
    return MASTERED, max(odds, to_odds(threshold) * (1.0 + 1e-12)), 0


def odds_after(odds: float, weight: float | None, rules: Rules) -> float:
    bkt = rules.bkt
    if weight is None:
        return odds
    return update(odds, weight, bkt.learn, bkt.slip, bkt.guess, bkt.forget)


def judge(
    standing: Standing,
    weight: float | None,
    overdue: bool,
    rules: Rules,
    accuracy: float,
    beyond_guessing: bool,
) -> None:
    """Update a standing with one opportunity. If its weight is None, it is not evidence.

    `accuracy` is what is now predicted on a typical problem.
    """
    if weight is None:
        standing.stage = standing.stage or LEARNING
        return
    mastery = rules.policy.mastery
    standing.odds = odds_after(standing.odds, weight, rules)
    standing.stage, standing.streak, standing.misses = next_stage(
        standing.stage,
        standing.streak,
        standing.misses,
        weight > 0.5,
        to_probability(standing.odds) >= mastery.threshold,
        accuracy,
        overdue,
        beyond_guessing,
        mastery.consecutive_correct,
        mastery.accuracy or 0.0,
        mastery.lapse_after,
    )


def advance(
    old: ConceptRecord, rules: Rules, answer: Opportunity, accuracy: float, miss_share: float
) -> ConceptRecord:
    """The record after one opportunity.

    `miss_share` is the share of the learner's recent reviews that they missed.
    """
    new, at, overdue = copied(old), answer.at, answer.at > old.due
    weights = rules.weights[answer.level][answer.correct] if answer.counts else _NO_EVIDENCE
    weight, strict, unaided = weights
    if answer.counts and old.guessing_ratio != guessing.PASSED:
        _test_for_guessing(new, rules, answer, weight)
    beyond_guessing = guessing.allows_claim(new.guessing_ratio, answer.guess or 0.0)
    credited = 1.0 if old.is_granted else accuracy
    judge(new, weight, overdue, rules, credited, beyond_guessing)
    if old.stricter_standings or credited != accuracy or not weight == strict == unaided:
        new.stricter_standings = first, second = _stricter_standings_of(old)
        judge(first, strict, overdue, rules, accuracy, beyond_guessing)
        judge(second, unaided, overdue, rules, accuracy, beyond_guessing)

    if new.streak > old.streak:
        is_same = answer.question and old.only_problem in (None, answer.question)
        new.only_problem = answer.question if is_same else ""

    # Workers' clocks differ a little, and a memory model must never see time run backwards.
    new.last_at = at if old.last_at is None or at > old.last_at else old.last_at
    if new.stage == LEARNING:
        # A learner who only has to show that they are not guessing is not wheel-spinning.
        is_likely = to_probability(new.odds) >= rules.policy.mastery.threshold
        is_proving_it = not beyond_guessing and is_likely and new.streak > old.streak
        new.effort, new.memory, new.due = old.effort + (not is_proving_it), None, inf
    elif weight is None:
        new.effort += overdue
    else:
        recalled = new.streak > 0 or old.memory is None
        new.memory, due = rules.remember(old.memory, new.last_at, recalled, 1.0, miss_share)
        new.effort, new.due = (old.effort + 1, -inf) if new.stage == SHAKY else (0, due)
        if old.stage < SHAKY:
            new.claimed_at = at
        if old.earned_at is None:
            new.earned_at = at
    _tally(new, answer)
    if weight is not None:
        mark = "1" if weight > 0.5 else "0"
        if is_earned(old):
            new.later_answers = (old.later_answers + mark)[-_LATER_ANSWERS_KEPT:]
        else:
            new.first_answers = (old.first_answers + mark)[:_FIRST_ANSWERS_KEPT]
    return new


def _test_for_guessing(
    record: ConceptRecord, rules: Rules, answer: Opportunity, weight: float | None
) -> None:
    """Update the test for guessing.

    Under every evidence rule, a right second try counts as a miss here. Otherwise a learner could
    pass the test by guessing again.
    """
    right = weight is not None and weight > 0.5 and answer.level is not Assistance.RETRY
    record.guessing_ratio = guessing.ratio_after(
        record.guessing_ratio,
        record.guessing_count,
        right,
        answer.guess or 0.0,
        rules.policy.mastery.guess_risk,
    )
    record.guessing_count += 1
    record.last_guess = answer.guess or 0.0


def _stricter_standings_of(record: ConceptRecord) -> tuple[Standing, Standing]:
    """Copies of a record's two stricter standings, which the caller may change."""
    first, second = record.stricter_standings or (record, record)
    return (
        Standing(first.stage, first.odds, first.streak, first.misses),
        Standing(second.stage, second.odds, second.streak, second.misses),
    )


def _tally(record: ConceptRecord, answer: Opportunity) -> None:
    level = answer.level
    record.helped = record.helped + 1 if level in HELP_LEVELS else 0
    if level is Assistance.UNKNOWN:
        record.unknown += 1
    elif level is not Assistance.NONE:
        record.assisted += 1
    elif answer.correct:
        record.unaided_right += 1
    else:
        record.unaided_wrong += 1
        record.partly_right += bool(answer.score)


def place(record: ConceptRecord, rules: Rules, at: float, estimate: float) -> ConceptRecord:
    """The record after a diagnostic's result."""
    if record.is_claimed:
        return record
    threshold = rules.policy.mastery.placement_threshold
    stage, odds, misses = after_placement(
        record.stage, record.odds, record.misses, estimate, threshold
    )
    record = replace(record, stage=stage, odds=odds, misses=misses)
    if stage != PLACED:
        # The estimate includes the learner's earlier answers. Keep the stricter standings, so that
        # the basis still reflects those answers.
        return record
    memory, due = rules.remember(None, at, True, 1.0)
    record = replace(record, stricter_standings=None, only_problem="", claimed_at=at)
    return replace(record, effort=0, memory=memory, due=due)


def apply_override(record: ConceptRecord, rules: Rules, override: TeacherOverride) -> ConceptRecord:
    """The record after a teacher resets the concept or grants mastery.

    A grant does not raise the stricter standings to mastered. So the basis is `teacher` until the
    learner's own answers earn mastery.
    """
    if not override.grants:
        return replace(fresh(rules), override=override)
    stage, odds, misses = after_grant(record.odds, rules.policy.mastery.threshold)
    earned_at = override.at if record.earned_at is None else record.earned_at
    record = replace(record, earned_at=earned_at)
    if record.stage == MASTERED and override.at <= record.due:
        return replace(record, odds=odds, misses=misses, override=override)
    strict, unaided = (
        Standing(min(each.stage, SHAKY), each.odds, each.streak, each.misses)
        for each in record.stricter_standings or (record, record)
    )
    memory, due = rules.remember(record.memory, override.at, True, 1.0)
    claimed_at = record.claimed_at if record.is_claimed else override.at
    record = replace(
        record, stage=stage, odds=odds, misses=misses, stricter_standings=(strict, unaided)
    )
    return replace(
        record, effort=0, memory=memory, due=due, override=override, claimed_at=claimed_at
    )


def refresh(
    record: ConceptRecord, rules: Rules, at: float, weight: float, miss_share: float = 0.0
) -> ConceptRecord:
    """Postpone this concept's review, because the learner answered another concept that uses it.

    Do nothing if it was only placed by a diagnostic, or if its last answer was wrong.
    """
    unasked = at - (record.last_at or 0.0)
    if record.stage != MASTERED or record.misses or record.due == inf:
        return record
    if not SESSION_SECONDS <= unasked <= _LONGEST_UNASKED:
        return record
    memory, due = rules.remember(record.memory, at, True, weight, miss_share)
    return replace(record, memory=memory, due=due)


def p_learned(record: ConceptRecord) -> float:
    return to_probability(record.odds)


def state_at(record: ConceptRecord, now: float) -> MasteryState:
    return _STATES[SHAKY if now > record.due else record.stage]


def is_mastered(record: ConceptRecord, now: float) -> bool:
    """False for a concept that is due for review."""
    return record.stage >= MASTERED and now <= record.due


def is_review(record: ConceptRecord, at: float) -> bool:
    """Whether an answer tests memory: it is the first for some time on a mastered concept."""
    return record.stage == MASTERED and at - (record.last_at or at) >= SESSION_SECONDS


def is_earned(record: ConceptRecord) -> bool:
    """Whether the concept counts towards a grade.

    A placement counts only while it holds. Mastery from answers or from a teacher counts
    permanently.
    """
    return record.earned_at is not None or record.stage == PLACED


def first_second_due(due: float) -> float:
    """The due time to report to a caller.

    It is slightly later than `due`, because a review is due only after that time, and a datetime is
    rounded.
    """
    return due if isinf(due) else floor(due) + 1.0


def review_due(record: ConceptRecord) -> float | None:
    """The time at which the concept needs review.

    A mastered concept that was missed needs it at once.
    """
    return record.last_at if record.stage == SHAKY else first_second_due(record.due)


def retention(record: ConceptRecord, rules: Rules, now: float) -> float | None:
    """How much is still remembered, from 0 to 1. None if the concept has no claim of mastery."""
    if record.memory is None:
        return None
    return rules.memory.retention(record.memory, now / DAY)


def basis(record: ConceptRecord) -> Basis | None:
    """What the claim of mastery rests on. None if there is no claim."""
    if not record.is_claimed:
        return None
    if record.stage == PLACED:
        return Basis.PLACEMENT
    strict, unaided = record.stricter_standings or (record, record)
    if strict.stage < record.stage:
        return Basis.TEACHER if record.is_granted else Basis.ASSISTED
    if not record.stage <= unaided.stage < PLACED:
        return Basis.UNKNOWN
    return Basis.REPEATED if record.only_problem else Basis.UNAIDED


def is_wheel_spinning(record: ConceptRecord, rules: Rules) -> bool:
    return record.effort >= rules.policy.remediation.wheel_spinning_after > 0


def turns_used(record: ConceptRecord, rules: Rules) -> int:
    """A result above 0 means that this wheel-spinning concept should give way to other work.

    A learner on a run of right answers may finish the run. But the run cannot go on for ever,
    because the required accuracy may be out of reach.
    """
    length = rules.policy.remediation.wheel_spinning_after
    return max(0, record.effort - min(record.streak, length)) // length if length else 0


def right_answers_needed(
    record: ConceptRecord,
    rules: Rules,
    now: float,
    accuracies: Iterable[float] = (),
    guess: float = 0.0,
) -> int | None:
    """How many unaided right answers in a row would bring mastery. None if too many are needed.

    `accuracies` are those predicted after each. Without them, accuracy is no obstacle. `guess` is
    the chance of a blind guess at each.
    """
    stage = SHAKY if now > record.due else record.stage
    standing = Standing(stage, record.odds, record.streak, record.misses)
    weight, risk = rules.weights[Assistance.NONE][True][0], rules.policy.mastery.guess_risk
    ahead, ratio = iter(() if record.is_granted else accuracies), record.guessing_ratio
    for needed in range(_LONGEST_RUN):
        if standing.stage >= MASTERED:
            return needed
        ratio = guessing.ratio_after(ratio, record.guessing_count + needed, True, guess, risk)
        judge(standing, weight, False, rules, next(ahead, 1.0), guessing.allows_claim(ratio, guess))
    return None
