"""Finds the concepts on which a learner needs a teacher's help, and the reason."""

from enum import StrEnum
from math import inf

from graspkit.assessment.exams import SITTINGS_IN_A_TURN
from graspkit.mastery import machine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.setbacks import TOO_MANY


class StuckReason(StrEnum):
    """Why a learner needs a person's help. Where several hold, the first of these is given."""

    WHEEL_SPINNING = "wheel_spinning"  # much practice on the concept has brought no mastery
    REPEATED_MISSES = "repeated_misses"  # ten misses in a row, over several concepts
    REPEATED_SKIPS = "repeated_skips"  # ten skips with no right answer, or on this one concept
    FAILED_EXAMS = "failed_exams"  # its section's exam was failed three times, or at the last try


def stuck_reason(
    fold: Fold, state: LearnerState, concept: int, wider: dict[int, StuckReason]
) -> StuckReason | None:
    """Why the learner is stuck on a concept, or None if they are not.

    `wider` is the result of `wider_reasons` for this state.
    """
    rules = fold.of(state).tracer.rules[concept]
    if machine.is_wheel_spinning(state.knowledge.record(concept), rules):
        return StuckReason.WHEEL_SPINNING
    return wider.get(concept)


def wider_reasons(fold: Fold, state: LearnerState) -> dict[int, StuckReason]:
    """By concept, the reasons that depend on more than that concept's own record.

    They are failed exams, and runs of misses or skips.
    """
    reasons: dict[int, StuckReason] = {}
    tests, setbacks, catalog = state.assessments, state.setbacks, fold.catalog
    for section in set(tests.failed) - tests.passed if tests.failed else ():
        has_no_sitting_left = fold.assessor.exams.opens_at(tests, section) == inf
        if has_no_sitting_left or tests.failed.count(section) >= SITTINGS_IN_A_TURN:
            concepts = catalog.numbers(catalog.sections[section].concepts)
            met = [concept for concept in concepts if concept in state.knowledge.records]
            reasons |= dict.fromkeys(met or concepts[:1], StuckReason.FAILED_EXAMS)
    for concept, struggle in state.practice.struggles.items():
        # An answer now and then ends each run of skips, but the concept still comes to rest.
        if struggle.skips >= TOO_MANY and struggle.is_long:
            reasons[concept] = StuckReason.REPEATED_SKIPS
    if setbacks.skipped:
        reasons |= dict.fromkeys(setbacks.often_skipped(), StuckReason.REPEATED_SKIPS)
    if setbacks.misses:
        reasons |= dict.fromkeys(setbacks.often_missed(), StuckReason.REPEATED_MISSES)
    return reasons
