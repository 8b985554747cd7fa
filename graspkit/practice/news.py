"""Works out the feed's entries: how a learner differs from what the feed last said.

The difference may come from a write, a late sync or a deploy. Every store uses these functions for
all three.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime
from math import inf
from typing import NamedTuple

import attrs

from graspkit.assessment.exams import ExamStanding
from graspkit.mastery import machine
from graspkit.mastery.machine import Basis, ConceptRecord, MasteryState
from graspkit.practice.fold import Fold, LearnerState
from graspkit.values import Value


@attrs.frozen
class Transition(Value):
    """A concept's change of state.

    Attributes:
        from_state: It equals `to_state` where only `earned` has changed.
        basis: What the claim of mastery now rests on, if there is one.
        earned: Whether the concept now counts towards `earned_share`.
    """

    learner: str
    concept: str
    from_state: MasteryState
    to_state: MasteryState
    at: datetime
    basis: Basis | None
    earned: bool = False


@attrs.frozen
class ExamUpdate(Value):
    """Where a learner stands on a section's exam, after a new result or a correction.

    Attributes:
        passed: Whether any result is a pass.
        score: That of the last pass, or of the last result if none passed.
        sittings: The number of results. It is 0 if all were voided.
    """

    learner: str
    section: str
    passed: bool
    score: float | None
    sittings: int
    at: datetime


class Claim(NamedTuple):
    """The parts of a concept's record that the feed reports.

    The default is a concept with no events.
    """

    state: MasteryState = MasteryState.UNSTARTED  # as the last event left it
    due: float = inf  # after this time it needs review
    basis: Basis | None = None
    earned: bool = False

    def state_at(self, now: float) -> MasteryState:
        return MasteryState.NEEDS_REVIEW if now > self.due else self.state


class Announced(NamedTuple):
    """What the feed last said of a learner, by concept id and by section id."""

    claims: Mapping[str, Claim]
    exams: Mapping[str, ExamStanding]


def claim_of(record: ConceptRecord) -> Claim:
    state = machine.state_at(record, -inf)
    return Claim(state, record.due, machine.basis(record), machine.is_earned(record))


def are_alike(old: ConceptRecord, new: ConceptRecord, at: datetime) -> bool:
    """Whether two records are equal for the feed.

    This is true after most answers, so for speed it builds no `Claim`.
    """
    now = at.timestamp()
    is_same_state = machine.state_at(old, now) is machine.state_at(new, now)
    return is_same_state and machine.is_earned(old) == machine.is_earned(new)


def claims_of(fold: Fold, state: LearnerState) -> dict[str, Claim]:
    """The learner's claim on each concept that they have met, in the course's order."""
    concepts, records = fold.catalog.concepts, state.knowledge.records
    return {concepts[number].id: claim_of(records[number]) for number in sorted(records)}


def transitions(
    learner: str, old: Mapping[str, Claim], new: Mapping[str, Claim], at: datetime
) -> tuple[Transition, ...]:
    """The transitions from the old claims to the new ones, comparing both at the time `at`."""
    unmet = Claim()
    return tuple(
        transition
        for concept in {**new, **old}
        for transition in _concept_transitions(
            learner, concept, old.get(concept, unmet), new.get(concept, unmet), at
        )
    )


def _concept_transitions(
    learner: str, concept: str, old: Claim, new: Claim, at: datetime
) -> Iterator[Transition]:
    """The transitions of one concept.

    A new claim always has a transition to `mastered`, because readers of the feed wait for that
    one.
    """
    now = at.timestamp()
    before, after = old.state_at(now), new.state_at(now)
    is_new_claim = (new.basis and not old.basis) or (new.earned and not old.earned)
    if is_new_claim and MasteryState.MASTERED not in (before, after):
        yield Transition(learner, concept, before, MasteryState.MASTERED, at, new.basis, new.earned)
        before = MasteryState.MASTERED
    if before is not after or old.earned != new.earned:
        yield Transition(learner, concept, before, after, at, new.basis, new.earned)


def exam_updates(
    fold: Fold, state: LearnerState, old: Mapping[str, ExamStanding], at: datetime
) -> tuple[ExamUpdate, ...]:
    """An update for each exam whose standing differs from `old`.

    Exams that the course no longer has are left out.
    """
    new = fold.assessor.exams.standings(state.assessments.outcomes)
    for section in old.keys() - new.keys():
        if fold.catalog.section_at.get(section) in fold.assessor.exams.sections:
            new[section] = ExamStanding()
    return tuple(
        ExamUpdate(state.learner, section, standing.passed, standing.score, standing.sittings, at)
        for section, standing in sorted(new.items())
        if standing != old.get(section, ExamStanding())
    )


def with_updates(
    old: Mapping[str, ExamStanding], updates: tuple[ExamUpdate, ...]
) -> dict[str, ExamStanding]:
    """Apply these updates to the exam standings that were last announced."""
    return {**old, **{u.section: ExamStanding(u.passed, u.score, u.sittings) for u in updates}}


def exam_ends_at(state: LearnerState) -> float | None:
    """When the time of the sitting under way runs out, if there is one and it has a limit."""
    sitting = state.assessments.exam
    return sitting.deadline(inf) if sitting and sitting.deadline(inf) < inf else None
