"""The mastery state machine of one concept. Every transition is here, as a pure function.

Times are seconds since 1970. Decay is never stored: a record holds the time its review falls
due, and `state_at` compares.
"""

from enum import StrEnum
from math import floor, inf, isinf
from typing import NamedTuple

from graspkit.events.assistance import Assistance
from graspkit.knowledge.bkt import to_odds, to_probability, update
from graspkit.mastery.memory import DAY, Memory
from graspkit.mastery.rules import Rules


class MasteryState(StrEnum):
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


# Stages: where answers have left a concept, before time is considered. From SHAKY (mastered,
# then missed) upwards there is a claim of mastery.
UNSTARTED, LEARNING, SHAKY, MASTERED, PLACED = range(5)
_STATES = (
    MasteryState.UNSTARTED,
    MasteryState.IN_PROGRESS,
    MasteryState.NEEDS_REVIEW,
    MasteryState.MASTERED,
    MasteryState.MASTERED,
)
_new = tuple.__new__
_UNAIDED, _UNKNOWN = Assistance.NONE, Assistance.UNKNOWN

# A concept answered this recently gains nothing worth computing from implicit credit.
SITTING = 3600.0
# Nor may credit put off its own review for ever, or an overstated weight would never show.
_LONGEST_UNASKED = 60 * DAY
_LONGEST_RUN = 500

# Stage, odds, right answers in a row, misses in a row.
Trace = tuple[int, float, int, int]


class Record(NamedTuple):
    """What is kept for one learner and concept."""

    stage: int
    odds: float
    streak: int = 0
    misses: int = 0
    # The same concept under the two other weights of `Weights`. None while all three agree.
    shadows: tuple[Trace, Trace] | None = None
    effort: int = 0  # opportunities since the concept last stood mastered
    unaided_right: int = 0
    unaided_wrong: int = 0
    assisted: int = 0
    unknown: int = 0
    last_at: float | None = None
    memory: Memory | None = None
    due: float = inf
    running: tuple[float, ...] = ()  # the extended model's

    @property
    def attempts(self) -> int:
        return self.unaided_right + self.unaided_wrong + self.assisted + self.unknown


def fresh(rules: Rules) -> Record:
    return Record(UNSTARTED, to_odds(rules.bkt.prior))


def judge(trace: Trace, weight: float | None, overdue: bool, rules: Rules) -> Trace:
    """One opportunity's effect on the estimate, the streaks and the stage."""
    stage, odds, streak, misses = trace
    if weight is None:
        return stage or LEARNING, odds, streak, misses
    bkt, mastery = rules.bkt, rules.policy.mastery
    odds = update(odds, weight, bkt.learn, bkt.slip, bkt.guess, bkt.forget)
    likely = to_probability(odds) >= mastery.threshold
    if weight > 0.5:
        streak, misses = streak + 1, 0
    else:
        streak, misses = 0, misses + 1
    if stage <= LEARNING:
        stage = MASTERED if likely and streak >= mastery.consecutive_correct else LEARNING
    elif streak:
        stage = SHAKY if not likely and (stage == SHAKY or overdue) else MASTERED
    elif stage == PLACED or (misses >= mastery.lapse_after if mastery.lapse_after else not likely):
        stage = LEARNING
    elif overdue or not likely:
        stage = SHAKY
    return stage, odds, streak, misses


def advance(
    record: Record, rules: Rules, at: float, correct: bool, level: Assistance, counts: bool = True
) -> Record:
    """The record after one opportunity. One that does not count is only tallied."""
    (was, odds, streak, misses, shadows, effort, right, wrong, assisted, unknown,
     _, memory, due, running) = record  # fmt: skip
    weight, strict, unaided = rules.weights[level][correct] if counts else (None, None, None)
    trace, overdue = (was, odds, streak, misses), at > due
    if shadows or not weight == strict == unaided:
        first, second = shadows or (trace, trace)
        shadows = judge(first, strict, overdue, rules), judge(second, unaided, overdue, rules)
    stage, odds, streak, misses = judge(trace, weight, overdue, rules)

    if stage == LEARNING:
        effort, memory, due = effort + 1, None, inf
    elif weight is None:
        effort += overdue
    else:
        memory, due = rules.remember(memory, at, streak > 0 or memory is None, 1.0)
        effort, due = (effort + 1, -inf) if stage == SHAKY else (0, due)

    if level is _UNAIDED:
        if correct:
            right += 1
        else:
            wrong += 1
    elif level is _UNKNOWN:
        unknown += 1
    else:
        assisted += 1
    # Record(...) would take three times as long, on the path of every answer.
    return _new(
        Record,
        (stage, odds, streak, misses, shadows, effort, right, wrong, assisted, unknown,
         at, memory, due, running),
    )  # fmt: skip


def place(record: Record, rules: Rules, at: float, estimate: float) -> Record:
    """The record after a diagnostic's result. A standing claim is left as it is."""
    if record.stage >= SHAKY:
        return record
    record = record._replace(odds=to_odds(estimate))
    if estimate < rules.policy.mastery.threshold:
        # The estimate took in earlier work, so the shadows keep what that work rested on.
        return record
    memory, due = rules.remember(None, at, True, 1.0)
    return record._replace(stage=PLACED, misses=0, shadows=None, effort=0, memory=memory, due=due)


def refresh(record: Record, rules: Rules, at: float, weight: float) -> Record:
    """The record after implicit credit, which stands in for no confirming or owed review."""
    unasked = at - (record.last_at or 0.0)
    if record.stage != MASTERED or record.misses or record.due == inf:
        return record
    if not SITTING <= unasked <= _LONGEST_UNASKED:
        return record
    memory, due = rules.remember(record.memory, at, True, weight)
    return record._replace(memory=memory, due=due)


def p_learned(record: Record) -> float:
    return to_probability(record.odds)


def state_at(record: Record, now: float) -> MasteryState:
    return _STATES[SHAKY if now > record.due else record.stage]


def first_second_due(due: float) -> float:
    """The time to tell a caller: a review is due only after `due`, and a datetime rounds."""
    return due if isinf(due) else floor(due) + 1.0


def retention(record: Record, rules: Rules, now: float) -> float | None:
    """None where there is no claim of mastery to fade."""
    if record.memory is None:
        return None
    return rules.memory.retention(record.memory, now / DAY)


def basis(record: Record) -> Basis | None:
    """None where there is no claim of mastery."""
    if record.stage < SHAKY:
        return None
    if record.stage == PLACED:
        return Basis.PLACEMENT
    if record.shadows is None:
        return Basis.UNAIDED
    strict, unaided = (trace[0] for trace in record.shadows)
    if strict < record.stage:
        return Basis.ASSISTED
    return Basis.UNAIDED if record.stage <= unaided < PLACED else Basis.UNKNOWN


def is_wheel_spinning(record: Record, rules: Rules) -> bool:
    return record.effort >= rules.policy.remediation.wheel_spinning_after > 0


def turns_used(record: Record, rules: Rules) -> int:
    """Above 0 once a wheel-spinning concept should give way. A run of right answers may finish."""
    length = rules.policy.remediation.wheel_spinning_after
    return max(0, record.effort - record.streak) // length if length else 0


def right_answers_needed(record: Record, rules: Rules, now: float) -> int | None:
    """Unaided right answers in a row that end in `mastered`. None if no sane number does."""
    trace: Trace = (SHAKY if now > record.due else record.stage, *record[1:4])
    weight = rules.weights[_UNAIDED][True][0]
    for needed in range(_LONGEST_RUN):
        if trace[0] >= MASTERED:
            return needed
        trace = judge(trace, weight, False, rules)
    return None
