"""A concept's state as callers and plugins see it."""

from datetime import UTC, datetime
from math import isfinite

import attrs

from graspkit.mastery import machine
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import LearnerState
from graspkit.mastery.machine import Basis, MasteryState
from graspkit.values import Value

_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


@attrs.frozen
class ConceptState(Value):
    """One learner's standing on one concept, at one time."""

    concept: str
    mastery_state: MasteryState
    p_learned: float
    consecutive_correct: int
    total_attempts: int  # opportunities: tries at one step count once
    last_attempt_at: datetime | None
    retention: float | None  # None until mastered, and after a lapse
    review_due_at: datetime | None
    basis: Basis | None
    wheel_spinning: bool  # much practice and no mastery: a teacher should look


def concept_state(fold: Fold, state: LearnerState, concept: int, now: float) -> ConceptState:
    record, rules = state.record(concept), fold.rules[concept]
    due = machine.first_second_due(record.due)
    return ConceptState(
        fold.catalog.concepts[concept].id,
        machine.state_at(record, now),
        machine.p_learned(record),
        record.streak,
        record.attempts,
        to_datetime(record.last_at),
        machine.retention(record, rules, now),
        to_datetime(record.last_at if record.stage == machine.SHAKY else due),
        machine.basis(record),
        machine.is_wheel_spinning(record, rules),
    )


def to_datetime(seconds: float | None) -> datetime | None:
    """None for a time that never comes."""
    if seconds is None or not isfinite(seconds) or seconds > _LAST_TIME:
        return None
    return datetime.fromtimestamp(seconds, UTC)
