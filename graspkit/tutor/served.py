"""A task that was served, and what the learner may still do at it."""

from functools import cached_property

from graspkit.assessment import secrecy
from graspkit.errors import ConflictError
from graspkit.events.opportunities import attempt_key
from graspkit.events.types import TESTS, TaskKind
from graspkit.practice.attempts import sitting_number
from graspkit.practice.fold import Fold, LearnerState
from graspkit.practice.task_ids import TaskPayload
from graspkit.practice.tasks import task_of

# If a blind guess is at least this likely to be right, a second try is certain to be right.
_COIN_TOSS = 0.5


class Served:
    """A served task, for one state of the learner at one time. Times are seconds since 1970."""

    def __init__(
        self, fold: Fold, state: LearnerState, now: float, task_id: str, payload: TaskPayload
    ) -> None:
        self.fold, self.state, self.now, self._payload = fold, state, now, payload
        self.task = task_of(fold, state, task_id, payload, now)
        self.step = self.task.problem.steps[self.task.step] if self.task.problem else None
        self._key = attempt_key(task_id)
        self._concepts = fold.catalog.numbers(self.task.concepts)

    @cached_property
    def is_under_test(self) -> bool:
        """Whether the task is part of an exam or diagnostic, or would reveal answers of one that is
        under way.
        """
        return self.task.kind in secrecy.SECRET_KINDS or secrecy.is_being_tested(
            self.fold.assessor.exams, self.state.assessments, self._concepts
        )

    @cached_property
    def is_secret(self) -> bool:
        """Whether `is_under_test` is true, or the task would reveal the first question of
        a test.
        """
        if self.is_under_test:
            return True
        task, state = self.task, self.state
        if task.kind is TaskKind.CHECK or (task.problem and len(task.problem.steps) > 1):
            return False
        return secrecy.is_about_to_be_tested(
            self.fold.assessor.exams, state.assessments, state.knowledge, self._concepts, self.now
        )

    @property
    def allows_help(self) -> bool:
        return self.task.kind not in TESTS and not self.is_secret

    def is_open(self) -> bool:
        """Whether the task can still be answered.

        If its mark is secret, there is no retry, because that would reveal the mark.
        """
        retries = self.fold.catalog.concepts[self._concepts[0]].policy.retries
        if not self.allows_help or (self.step and self.step.blind_chance >= _COIN_TOSS):
            retries = 0
        return self.state.attempts.is_open(self._key, retries) and not self._is_superseded()

    def require_open(self) -> None:
        if self._is_superseded() and self.state.attempts.is_new(self._key):
            raise ConflictError(
                "This question's sitting is over, or may not begin. Go on to the next."
            )
        if not self.is_open():
            raise ConflictError("This question was already answered or skipped. Go on to the next.")

    def tries(self) -> int:
        tried = self.state.attempts.recent.get(self._key)
        return tried.tries if tried else 0

    def hints_given(self) -> int:
        return self.state.attempts.hints_given(self._key, self._payload.help_key(self.task.id))

    def _is_superseded(self) -> bool:
        """A question left over from one sitting must not begin another, or count in it."""
        tests, number = self.state.assessments, sitting_number(self.task.id)
        if number is None:
            return False
        if tests.exam:
            return number != tests.sittings
        if self._payload.opens_exam is None:
            return False
        section = self.fold.assessor.exams.find(self._payload.course, self._payload.opens_exam)
        must_wait = (
            section is not None and self.fold.assessor.exams.opens_at(tests, section) > self.now
        )
        return must_wait or number != tests.sittings + 1
