"""Questions about many learners: who is due for a review, who is stuck, and what has changed."""

from collections.abc import Sequence
from datetime import datetime

import attrs

from graspkit.mastery import machine
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.values import Value


@attrs.frozen
class ConceptRow(Value):
    """A learner and a concept, with part of the `ConceptState` that `class_view` gives for them."""

    learner: str
    concept: str
    review_due_at: datetime | None
    p_learned: float
    total_attempts: int


@attrs.frozen
class TransitionPage(Value):
    """Part of the feed. Once you have dealt with all of it, keep `cursor` to read on from."""

    transitions: tuple[Transition, ...]
    cursor: int
    exam_results: tuple[ExamUpdate, ...] = ()

    @classmethod
    def of(cls, entries: Sequence[Transition | ExamUpdate], cursor: int) -> "TransitionPage":
        """A page of these entries, each kind in its order."""
        transitions = tuple(entry for entry in entries if isinstance(entry, Transition))
        return cls(transitions, cursor, tuple(e for e in entries if isinstance(e, ExamUpdate)))


def stuck_reason(fold: Fold, state: LearnerState, concept: int) -> str | None:
    """Why the learner needs a person's help with a concept, if they do."""
    is_spinning = machine.is_wheel_spinning(
        state.knowledge.record(concept), fold.of(state).tracer.rules[concept]
    )
    return "wheel_spinning" if is_spinning else None


@attrs.frozen
class CohortQuery:
    """The reviews that are due by a time or, with no time, the concepts where wheels spin."""

    learners: Sequence[str] | None  # None for everyone in the course
    concepts: frozenset[str] | None  # None for all
    due_by: datetime | None

    def rows(self, fold: Fold, state: LearnerState) -> list[ConceptRow]:
        """The answer for one learner, in order of concept id."""
        now = self.due_by.timestamp() if self.due_by else 0.0
        knowledge = state.knowledge
        cells = (
            fold.of(state).tracer.concept_state(knowledge, number, now)
            for number in knowledge.records
            if self.due_by or stuck_reason(fold, state, number)
        )
        return [
            ConceptRow(
                state.learner, cell.concept, cell.review_due_at, cell.p_learned, cell.total_attempts
            )
            for cell in sorted(cells, key=lambda cell: cell.concept)
            if (self.concepts is None or cell.concept in self.concepts)
            and (self.due_by is None or (cell.review_due_at and cell.review_due_at <= self.due_by))
        ]
