"""Begins exam sittings, at a learner's first answer or at `start_exam`, and extends them."""

from collections.abc import Callable
from datetime import UTC, datetime
from math import inf

from graspkit.assessment.exams import Exams
from graspkit.assessment.log import AssessmentLog
from graspkit.assessment.marks import Marker
from graspkit.assessment.papers import Papers
from graspkit.assessment.sittings import Sittings
from graspkit.assessment.state import AssessmentState, Sitting
from graspkit.errors import ConflictError, InputError
from graspkit.events.types import Answer, ExamExtension, ExamStart, Stamp, TaskSkip

# Gives the problems of the learner's next sitting of a section's exam.
PaperSetter = Callable[[int], list[int]]


class Invigilator:
    """Begins and extends sittings.

    Before each call, the caller must store the result of any sitting whose time has run out.
    """

    def __init__(self, exams: Exams, papers: Papers, sittings: Sittings, marker: Marker) -> None:
        self._exams, self._papers, self._catalog = exams, papers, exams.catalog
        self._sittings, self._marker = sittings, marker

    def may_begin(
        self, tests: AssessmentState, section: int, number: int | None, at: float
    ) -> bool:
        """Whether an answer to the first question of sitting `number` begins that sitting.

        The task may have been fetched long ago, so the limits are checked again here.
        """
        if tests.exam or section in tests.passed:
            return False
        is_left_over = number is not None and number <= tests.sittings
        return not is_left_over and self._exams.opens_at(tests, section) <= at

    def begin_with(
        self,
        log: AssessmentLog,
        answer: Answer | TaskSkip,
        section: int,
        problems: list[int],
        *,
        is_live: bool,
    ) -> None:
        """Begin a sitting at its first answer, which is appended next."""
        paper, own = self._stored_paper(answer.course, section, problems)
        if answer.problem and answer.step is not None:
            # With another seed, or after a course change, the question may not be on this paper.
            if answer.problem in paper:
                paper.remove(answer.problem)
            else:
                (paper or own).pop(0)
            paper.insert(0, answer.problem)
        exam = self._exams.exam(section)
        start = ExamStart(
            **log.derived_stamp(answer.arrived_at, answer.at),
            course=answer.course,
            section=self._catalog.stored_id(answer.course, self._catalog.sections[section]),
            problems=tuple(paper),
            passing_score=exam.passing_score,
            time_limit_minutes=exam.time_limit_minutes,
            own_questions=tuple(own) or None,
            is_live=is_live,
        )
        log.append(start)

    def start(
        self,
        log: AssessmentLog,
        stamp: Stamp,
        section: int,
        minutes: int | None,
        set_paper: PaperSetter,
    ) -> None:
        """Begin a sitting, ignoring the limits on retakes.

        If a sitting of this exam is under way, set its time limit instead.
        """
        named, tests = self._catalog.sections[section], log.tests()
        sitting = self._under_way(log, stamp)
        if sitting and sitting.section == section:
            self._extend(log, stamp, sitting, minutes)
            return
        if sitting or tests.exam:
            raise ConflictError(
                f"The learner is sitting another exam at that time, so the exam of {named.id!r} "
                "cannot start. Wait for the other exam's result, or void its start."
            )
        if section in tests.passed:
            raise ConflictError(
                f"The learner has already passed the exam of {named.id!r}. "
                "To have them sit it again, void that result."
            )
        exam = self._exams.exam(section)
        paper, own = self._stored_paper(named.course, section, set_paper(section))
        start = ExamStart(
            **stamp,
            course=named.course,
            section=named.local_id,
            problems=tuple(paper),
            passing_score=exam.passing_score,
            time_limit_minutes=minutes or exam.time_limit_minutes,
            own_questions=tuple(own) or None,
            is_live=not stamp["at_given"],
            is_invigilated=True,
        )
        log.append(start)

    def _under_way(self, log: AssessmentLog, stamp: Stamp) -> Sitting | None:
        """The sitting that was not over at the stamp's time. It may have its result by now."""
        tests, at = log.tests(), stamp["at"].timestamp()
        if not stamp["at_given"]:
            return tests.exam
        sitting, own_results = tests.exam, 0
        if sitting is None and (sittings := self._sittings.in_log(log.events())):
            last, results = sittings[-1]
            if results and at < (
                results[-1].at.timestamp() if last.is_complete else last.deadline(inf)
            ):
                sitting, own_results = last, len(results)
        if sum(outcome.at > at for outcome in tests.outcomes) > own_results:
            raise ConflictError(
                f"at ({stamp['at'].isoformat()}) is before another of the learner's exam results. "
                "Only their last sitting can be given more time."
            )
        return sitting

    def _extend(
        self, log: AssessmentLog, stamp: Stamp, sitting: Sitting, minutes: int | None
    ) -> None:
        """Store a new time limit.

        The event is dated at the sitting's start, so that the limit applies to every answer.
        """
        limit = None if sitting.time_limit == inf else round(sitting.time_limit / 60)
        if minutes and limit and minutes < limit:
            raise InputError(
                f"This sitting already has {limit} minutes. The argument `minutes` is its whole "
                f"time, so to add {minutes}, pass {limit + minutes}."
            )
        named = self._catalog.sections[sitting.section]
        dated = stamp.copy()
        dated["at"], dated["at_given"] = datetime.fromtimestamp(sitting.started_at, UTC), False
        dated["stated_at"] = stamp["at"] if stamp["at_given"] else None
        extension = ExamExtension(
            **dated,
            course=named.course,
            section=named.local_id,
            sitting=sitting.id,
            time_limit_minutes=minutes or limit,
        )
        log.append(extension)
        self._marker.correct(log, stamp["arrived_at"])

    def _stored_paper(
        self, course: str, section: int, problems: list[int]
    ) -> tuple[list[str], list[str]]:
        """A paper's problems, and the concepts of the app's questions, as events name them."""
        catalog, own = self._catalog, self._papers.own_questions(section, problems)
        paper = [catalog.stored_id(course, catalog.problems[problem]) for problem in problems]
        return paper, list(catalog.stored_ids(course, own))
