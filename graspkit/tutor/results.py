"""What the writes of a tutor return."""

from collections.abc import Sequence

import attrs

from graspkit.events.assistance import Assistance
from graspkit.grading import Grade
from graspkit.practice.news import ExamUpdate, Transition
from graspkit.values import Value


@attrs.frozen
class RecordResult(Value):
    """What one write did.

    Attributes:
        duplicate: It was there already, and nothing changed.
        skipped: The indices of the steps that were fast-forwarded.
        counted: False for an exam answer that is not part of the mark, as it came after the
            deadline or after another answer to that question. It is still stored.
        exam_results: The exams whose result it gave or corrected.
    """

    event_id: str
    duplicate: bool = False
    transitions: tuple[Transition, ...] = ()
    skipped: tuple[int, ...] = ()
    counted: bool = True
    exam_results: tuple[ExamUpdate, ...] = ()


@attrs.frozen
class SubmitResult(RecordResult):
    """What `submit` did. It may be sent to the learner as it is.

    Attributes:
        grade: None while it is secret, and `transitions` is then empty too. While the learner can
            retry, it holds neither the right answer nor the explanation.
        assistance: The help that this try was stored with.
        can_retry: The answer was wrong, and the same task takes another.
    """

    # Each says so itself. On the class, older attrs would make the inherited fields keywords too.
    grade: Grade | None = attrs.field(kw_only=True)
    assistance: Assistance = attrs.field(kw_only=True)
    can_retry: bool = attrs.field(kw_only=True)


@attrs.frozen
class Rejection(Value):
    """An answer of a batch that was not stored. `index` is its place in the batch, from 0."""

    index: int
    reason: str


@attrs.frozen
class BatchResult(Value):
    """What many writes did together. `transitions` compares before the batch with after it."""

    recorded: int
    duplicates: int
    transitions: tuple[Transition, ...]
    rejected: tuple[Rejection, ...] = ()
    exam_results: tuple[ExamUpdate, ...] = ()


def joined(parts: Sequence[BatchResult]) -> BatchResult:
    """The results for several learners as one."""
    rejected = (rejection for part in parts for rejection in part.rejected)
    return BatchResult(
        sum(part.recorded for part in parts),
        sum(part.duplicates for part in parts),
        tuple(change for part in parts for change in part.transitions),
        tuple(sorted(rejected, key=lambda rejection: rejection.index)),
        tuple(update for part in parts for update in part.exam_results),
    )
