"""Marks sittings, and marks them again when a late answer, a void or more time changes them.

A mark follows from the paper and the answers alone, so it is the same whichever workers recorded
them, and in whatever order they arrived.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from graspkit.assessment.exams import Exams
from graspkit.assessment.log import AssessmentLog
from graspkit.assessment.sittings import Sittings
from graspkit.assessment.state import Sitting
from graspkit.events.types import (
    Answer,
    Event,
    ExamExtension,
    ExamResult,
    ExamStart,
    ExamStrike,
    TaskKind,
    TaskSkip,
    task_kind,
)


class Marker:
    def __init__(self, exams: Exams, sittings: Sittings) -> None:
        self._exams, self._sittings, self._catalog = exams, sittings, exams.catalog

    def store_result(self, log: AssessmentLog, sitting: Sitting, now: datetime) -> None:
        """The result is dated when the sitting ended. An unanswered question is wrong."""
        answers, section = sitting.answers, self._catalog.sections[sitting.section]
        missed = {concept for reply in answers if not reply.passed for concept in reply.concepts}
        ended_at = max([sitting.started_at, *(reply.at for reply in answers)])
        if not sitting.is_complete:
            for problem in self._exams.problems(sitting.unreached):
                missed.update(self._catalog.concepts_of[problem])
            missed.update(sitting.unasked)
            ended_at = max(ended_at, sitting.timed_out_at)
        passed = _passes(sitting)
        result = ExamResult(
            **log.derived_stamp(now, datetime.fromtimestamp(ended_at, UTC)),
            course=section.course,
            concepts=() if passed else self._catalog.stored_ids(section.course, sorted(missed)),
            section=section.local_id,
            passed=passed,
            score=_score(sitting),
            sitting=sitting.id,
        )
        log.append(result)

    def correct(self, log: AssessmentLog, now: datetime) -> None:
        """Void each stored result that is no longer right, and store one in its place."""
        for sitting, results in self._sittings.in_log(log.events()):
            right = next((result for result in results if _stands(result, sitting)), None)
            for result in results:
                if result is not right:
                    log.void(result, "The exam was marked again.", now)
            # A sitting that has time left again goes on, and gets its result when it is over.
            if results and right is None and sitting.size and sitting.is_over(now.timestamp()):
                self.store_result(log, sitting, now)

    def counts(self, log: AssessmentLog, answer: Event) -> bool:
        """False for an exam answer that is not part of any mark, such as one after the deadline."""
        if task_kind(answer) is not TaskKind.EXAM or is_in_open_sitting(log, answer):
            return True
        return any(sitting.holds(answer) for sitting, _ in self._sittings.in_log(log.events()))

    def strike(self, log: AssessmentLog, targets: Sequence[Event], now: datetime) -> None:
        """Take off their papers the questions of these answers, which are about to be voided."""
        ids = {target.id for target in targets if task_kind(target) is TaskKind.EXAM}
        for sitting, _ in self._sittings.in_log(log.events()) if ids else ():
            for reply in sitting.answers:
                if reply.id in ids:
                    self._append_strike(log, sitting, reply.question, now)

    def credit(
        self,
        log: AssessmentLog,
        names: Sequence[str],
        answers: Sequence[Answer | TaskSkip],
        until: float,
        now: datetime,
    ) -> bool:
        """Count a bad problem as right in each sitting that asked it, or would have.

        Args:
            names: The problem's names on a paper.
            answers: The learner's answers to it, void or not.
            until: Sittings that began later than this are left alone.

        Returns:
            Whether any sitting got credit.
        """
        replies = [self._sittings.reply(each) for each in answers if each.kind is TaskKind.EXAM]
        ids, gave_credit = {reply.id for reply in replies}, False
        for sitting, _ in self._sittings.in_log(log.events()):
            if sitting.started_at > until:
                continue
            questions = {r.question: r.concepts for r in sitting.answers if r.id in ids}
            # If the credit is voided later, these strikes still remove the questions.
            for question in questions:
                self._append_strike(log, sitting, question, now)
            questions |= {r.question: r.concepts for r in replies if r.question in sitting.struck}
            if not _has_stand_ins(sitting):
                questions |= dict.fromkeys(sitting.unreached.intersection(names), ())
            for question, concepts in questions.items():
                self._append_strike(log, sitting, question, now, concepts, gives_credit=True)
                gave_credit = True
        return gave_credit

    def other_end(self, log: AssessmentLog, event: ExamStart | ExamResult) -> list[str]:
        """For a result, the id of its sitting's start. For a start, the ids of its results."""
        for sitting, results in self._sittings.in_log(log.events()):
            if event in results:
                return [sitting.id]
            if event.id == sitting.id:
                return [result.id for result in results]
        return []

    def _append_strike(
        self,
        log: AssessmentLog,
        sitting: Sitting,
        question: str,
        now: datetime,
        concepts: Iterable[int] = (),
        gives_credit: bool | None = None,
    ) -> None:
        course = self._catalog.sections[sitting.section].course
        strike = ExamStrike(
            **log.stamp(now),
            course=course,
            concepts=self._catalog.stored_ids(course, concepts),
            sitting=sitting.id,
            question=question,
            gives_credit=gives_credit,
        )
        log.append(strike)


def bears_on_marks(event: Event) -> bool:
    """Whether adding or voiding this event may change the mark of a sitting that is over."""
    return task_kind(event) is TaskKind.EXAM or isinstance(event, ExamExtension | ExamStrike)


def is_in_open_sitting(log: AssessmentLog, answer: Event) -> bool:
    sitting = log.tests().exam
    return sitting is not None and sitting.holds(answer)


def _score(sitting: Sitting) -> float:
    return sum(reply.passed for reply in sitting.answers) / sitting.size if sitting.size else 0.0


def _passes(sitting: Sitting) -> bool:
    return _score(sitting) >= sitting.passing_score


def _stands(result: ExamResult, sitting: Sitting) -> bool:
    if sitting.was_extended_past(result):
        return False
    if sitting.size and result.score == _score(sitting):
        return True
    # If removing a question would turn a pass into a fail, the pass is kept.
    lost_a_question = bool(sitting.struck or sitting.credited or not sitting.size)
    return result.passed and not _passes(sitting) and lost_a_question


def _has_stand_ins(sitting: Sitting) -> bool:
    """Whether another question was asked in place of one on the paper, as after an `exclude`."""
    places_left = sitting.size - len(sitting.answers) - len(sitting.unasked)
    return len(sitting.unreached) > places_left
