"""Diagnostics and exams under way: their next question, and the result once they are over."""

from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from graspkit.events.types import DiagnosticResult, Event, EventType, ExamResult, new_event
from graspkit.mastery.concept_state import to_datetime
from graspkit.mastery.fold import Fold
from graspkit.mastery.learner import DiagnosticRun, ExamRun, LearnerState
from graspkit.practice import exams
from graspkit.practice.seeding import LazyRandom

if TYPE_CHECKING:
    from graspkit.assessment.diagnostic import Assessment, Diagnostic

_NEVER_STORED = datetime.max.replace(tzinfo=UTC)


class Assessments:
    def __init__(self, fold: Fold, seed: int) -> None:
        self._fold, self._catalog, self._seed = fold, fold.catalog, seed
        # `record` asks whether the diagnostic is over, and `next` then asks for its question.
        self._assess = lru_cache(maxsize=64)(self._assessment)

    def paper(self, state: LearnerState, section: int) -> list[int]:
        """The problems of the learner's next sitting."""
        rng = LazyRandom((self._seed, state.learner, state.programme.sittings, "exam"))
        return exams.set_paper(self._catalog, state, section, rng)

    def diagnostic_question(self, run: DiagnosticRun) -> tuple[int, int | None]:
        question = self._assess(run).question
        assert question is not None
        concept, problem = question
        catalog = self._catalog
        return catalog.concept_at[concept], None if problem is None else catalog.problem_at[problem]

    def results(self, state: LearnerState, now: float, arrived_at: datetime) -> list[Event]:
        """A result for each test that is over and has none yet, dated when it ended."""
        diagnostic, exam = state.programme[:2]
        results = []
        if diagnostic and self._assess(diagnostic).question is None:
            results.append(self._placement(state, diagnostic, arrived_at))
        if exam and exams.next_question(exam, now) is None:
            results.append(self._exam_result(state, exam, arrived_at))
        return results

    def settled(self, state: LearnerState, now: float) -> LearnerState:
        """The state as it will be once those results are stored. Reads use this, and store none."""
        if not (state.programme.diagnostic or state.programme.exam):
            return state
        if results := self.results(state, now, _NEVER_STORED):
            state = state.copy()
            for result in results:
                self._fold.apply(state, result, result.at.timestamp())
        return state

    @cached_property
    def _diagnostic(self) -> "Diagnostic":
        from graspkit.assessment.diagnostic import Diagnostic

        return Diagnostic(self._catalog, self._fold.fitted.parameters)

    def _assessment(self, run: DiagnosticRun) -> "Assessment":
        return self._diagnostic.assess(run.answers, run.known, run.max_questions)

    def _placement(self, state: LearnerState, run: DiagnosticRun, arrived_at: datetime) -> Event:
        catalog, estimates = self._catalog, self._assess(run).p_learned
        course = catalog.course.courses[0]
        detail = DiagnosticResult(tuple(estimates[concept.id] for concept in catalog.concepts))
        concepts = tuple(catalog.stored_id(course, concept) for concept in catalog.concepts)
        return new_event(
            EventType.DIAGNOSTIC_RESULT, state.learner, course, _moment(run.last_at), arrived_at
        )._replace(concepts=concepts, detail=detail)

    def _exam_result(self, state: LearnerState, run: ExamRun, arrived_at: datetime) -> Event:
        section = self._catalog.sections[run.section]
        passed, score, failed = exams.mark(self._catalog, run)
        ended = run.last_at if len(run.answers) == len(run.paper) else run.deadline
        return new_event(
            EventType.EXAM_RESULT, state.learner, section.course, _moment(ended), arrived_at
        )._replace(
            concepts=tuple(self._catalog.concepts[concept].local_id for concept in failed),
            detail=ExamResult(section.local_id, passed, score),
        )


def _moment(seconds: float) -> datetime:
    moment = to_datetime(seconds)
    assert moment is not None
    return moment
