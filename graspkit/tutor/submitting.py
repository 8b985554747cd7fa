"""The two writes that an untrusted client may ask for: taking a hint, and submitting an answer."""

import json
from collections.abc import Callable
from datetime import datetime

import attrs

from graspkit.errors import InputError
from graspkit.events.assistance import Assistance, most_help
from graspkit.events.opportunities import attempt_key
from graspkit.events.types import GAVE_UP, Answer, EventType, Help, derived_event_id
from graspkit.grading import Answer as LearnerAnswer
from graspkit.grading import Grade, grade, variant_of
from graspkit.grading.marking import expected_answer
from graspkit.practice.fold import Fold
from graspkit.practice.journal import Journal
from graspkit.practice.step import with_results
from graspkit.practice.task_ids import Keys, TaskPayload
from graspkit.practice.tasks import problem_of
from graspkit.tutor import arguments as check
from graspkit.tutor.recording import Recorder
from graspkit.tutor.resends import require_same
from graspkit.tutor.results import RecordResult, SubmitResult
from graspkit.tutor.served import Served
from graspkit.tutor.showing import Hint, hints_of
from graspkit.tutor.write_request import WriteRequest
from graspkit.values import plain


@attrs.frozen
class Marked:
    """An answer to a task, marked before the learner is locked."""

    task: str
    payload: TaskPayload
    grade: Grade
    response: str  # as JSON
    score: float | None = None  # where an answer can be partly right

    @property
    def event_id(self) -> str:
        """An id computed from the task and the answer, so that a resend gets the same id."""
        return derived_event_id(EventType.ANSWER, f"{self.task} {self.response}")


class Submitter:
    def __init__(self, fold: Fold, recorder: Recorder, now: Callable[[], datetime]) -> None:
        self._fold, self._recorder, self._now = fold, recorder, now

    def mark(
        self,
        task: str,
        payload: TaskPayload,
        answer: LearnerAnswer | None,
        give_up: bool,
        locale: str | None,
    ) -> Marked:
        problem, step = problem_of(self._fold.catalog, task, payload), payload.step or 0
        if problem is None:
            raise InputError(
                "This task has no problem to mark. Ask a question of your own, and use record()."
            )
        if check.checked_flag("give_up", give_up) == (answer is not None):
            raise InputError("Pass answer=, or give_up=True, but not both.")
        if answer is None:
            problem = variant_of(problem, task)  # raises if the template is broken
            expected = expected_answer(problem, step, locale)
            shown = Grade(False, expected, problem.steps[step].explanation)
            return Marked(task, payload, shown, GAVE_UP)
        marked = grade(problem, answer, step=step, seed=task, locale=locale)
        response = json.dumps(plain(answer), sort_keys=True, default=str)
        is_scored = problem.steps[step].question_type.gives_partial_credit
        return Marked(task, payload, marked, response, marked.score if is_scored else None)

    def submit(
        self, marked: Marked, journal: Journal, given: WriteRequest, keys: Keys
    ) -> SubmitResult:
        """Store a marked answer.

        `given` holds the event's id, and the caller's other facts about this try.
        """
        assert given.event_id is not None
        served = self._served(journal, marked.task, marked.payload)
        if stored := journal.find(given.event_id):
            require_same(stored, {"task": marked.task, "response": marked.response}, given.at)
            assert isinstance(stored, Answer)
            result = RecordResult(
                stored.id,
                duplicate=True,
                counted=journal.fold.assessor.marker.counts(journal, stored),
            )
            # The learner has had this grade, unless it was secret then as well.
            is_secret = served.is_under_test or bool(stored.is_secret)
        else:
            served.require_open()
            is_secret = served.is_secret
            tried = served.state.attempts.recent.get(attempt_key(marked.task))
            level = most_help(Assistance.RETRY, tried.assistance) if tried else Assistance.NONE
            if marked.response == GAVE_UP and served.allows_help:
                level = Assistance.ANSWER
            given.task, given.response, given.is_secret = marked.task, marked.response, is_secret
            given.score, given.assistance = marked.score, level
            # With a score, the policy's `passScore` says whether the answer is right.
            given.correct = marked.grade.correct if marked.score is None else None
            result = self._recorder.record(journal, given, keys)
            stored = journal.find(result.event_id)
        assert isinstance(stored, Answer)
        can_retry = (
            not (is_secret or stored.correct)
            and self._served(journal, marked.task, marked.payload).is_open()
        )
        shown = attrs.evolve(marked.grade, correct=stored.correct)
        if can_retry:
            shown = attrs.evolve(shown, expected=None, explanation=None)
        return SubmitResult(
            result.event_id,
            result.duplicate,
            () if is_secret else result.transitions,
            () if is_secret else result.skipped,
            result.counted,
            grade=None if is_secret else shown,
            assistance=stored.assistance,
            can_retry=can_retry,
        )

    def hint(self, journal: Journal, payload: TaskPayload, given: WriteRequest, keys: Keys) -> Hint:
        assert given.task is not None
        served = self._served(journal, given.task, payload)
        if not served.allows_help:
            raise InputError("There are no hints during a test.")
        hints, index, stored = hints_of(served), served.hints_given(), None
        if given.event_id is not None:
            stored = journal.find(given.event_id)
        if stored is None:
            served.require_open()
        else:
            first = stored.hint if isinstance(stored, Help) else None
            require_same(stored, {"task": given.task, "hint": first or 0}, given.at)
            index = first or 0
        if index >= len(hints):
            raise InputError(f"This question has no {'more ' * bool(hints)}hints.")
        if stored is None:
            given.hint, given.assistance = index, hints[index].assistance
            self._recorder.record(journal, given, keys)
        return hints[index]

    def _served(self, journal: Journal, task: str, payload: TaskPayload) -> Served:
        now = self._now()
        state = with_results(self._fold, journal.state(), now)
        return Served(self._fold.of(state), state, now.timestamp(), task, payload)
