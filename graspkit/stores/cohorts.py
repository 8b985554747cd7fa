"""Questions about many learners: who is due for a review, who is stuck, and what has changed."""

from collections.abc import Sequence
from datetime import datetime

import attrs

from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.practice.step import with_results
from graspkit.practice.stuck import StuckReason, stuck_reason, wider_reasons
from graspkit.values import Value


@attrs.frozen
class ConceptRow(Value):
    """A learner and a concept, with part of the `ConceptState` that `class_view` gives for them.

    `reason` says why the learner needs a person's help there. It is None if they do not.
    """

    learner: str
    concept: str
    review_due_at: datetime | None
    p_learned: float
    total_attempts: int
    reason: StuckReason | None = None


@attrs.frozen
class TransitionPage(Value):
    """A page of the feed. After you have handled all of it, save `cursor` for the next read."""

    transitions: tuple[Transition, ...]
    cursor: int
    exam_results: tuple[ExamUpdate, ...] = ()

    @classmethod
    def of(cls, entries: Sequence[Transition | ExamUpdate], cursor: int) -> "TransitionPage":
        """A page of these entries, each kind in its order."""
        transitions = tuple(entry for entry in entries if isinstance(entry, Transition))
        return cls(transitions, cursor, tuple(e for e in entries if isinstance(e, ExamUpdate)))


@attrs.frozen
class CohortQuery:
    """A query for the reviews that are due by `due_by`.

    If `due_by` is None, it asks where learners are stuck instead.
    """

    learners: Sequence[str] | None  # None for everyone in the course
    concepts: frozenset[str] | None  # None for all
    due_by: datetime | None
    now: datetime  # a sitting whose time has run out by then counts as marked

    def rows(self, fold: Fold, state: LearnerState) -> list[ConceptRow]:
        """The answer for one learner, in order of concept id."""
        now = self.due_by.timestamp() if self.due_by else 0.0
        if self.due_by is None:
            state = with_results(fold, state, self.now)
        tracer, knowledge, wider = (
            fold.of(state).tracer,
            state.knowledge,
            wider_reasons(fold, state),
        )
        rows = []
        for concept in knowledge.records.keys() | wider:
            reason = stuck_reason(fold, state, concept, wider)
            if self.due_by or reason:
                cell = tracer.concept_state(knowledge, concept, now)
                facts = cell.review_due_at, cell.p_learned, cell.total_attempts
                rows.append(ConceptRow(state.learner, cell.concept, *facts, reason))
        return sorted(filter(self._asks_for, rows), key=lambda row: row.concept)

    def _asks_for(self, row: ConceptRow) -> bool:
        if self.concepts is not None and row.concept not in self.concepts:
            return False
        return self.due_by is None or bool(row.review_due_at and row.review_due_at <= self.due_by)
