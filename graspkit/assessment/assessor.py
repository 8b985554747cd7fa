"""Updates a learner's `AssessmentState` from their events, and stores the results of tests."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from graspkit.assessment.exams import Exams
from graspkit.assessment.invigilator import Invigilator
from graspkit.assessment.log import AssessmentLog
from graspkit.assessment.marks import Marker
from graspkit.assessment.papers import Papers, Question
from graspkit.assessment.sittings import Sittings
from graspkit.assessment.state import AssessmentState, DiagnosticRun, Reply
from graspkit.bits import mask_of
from graspkit.course.indexes import ConceptIndex, OfferIndex
from graspkit.events.assistance import is_unaided_right
from graspkit.events.opportunities import effective
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    TESTS,
    Answer,
    DiagnosticResult,
    DiagnosticStart,
    Event,
    ExamResult,
    ExamStart,
    TaskKind,
    TaskSkip,
)
from graspkit.mastery import machine
from graspkit.mastery.memory import DAY
from graspkit.mastery.tracer import KnowledgeState, Replaced, Tracer

if TYPE_CHECKING:
    from graspkit.assessment.diagnostic import Assessment, Diagnostic


class Assessor:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer, self._catalog = tracer, tracer.catalog
        self.exams = Exams(tracer.catalog)
        self.papers, self.sittings = Papers(self.exams), Sittings(self.exams)
        self.marker = Marker(self.exams, self.sittings)
        self.invigilator = Invigilator(self.exams, self.papers, self.sittings, self.marker)
        self.has_checks = any(rules.policy.checks.share for rules in tracer.rules)
        # `record` asks whether the diagnostic is over, and `next` then asks for its question.
        self._assess = lru_cache(maxsize=64)(self._assessment)

    def answer(
        self,
        state: AssessmentState,
        knowledge: KnowledgeState,
        answer: Answer,
        concepts: tuple[int, ...],
        at: float,
    ) -> None:
        """Count an answer towards its diagnostic, exam or check, and towards any owed review.

        A review is owed on each concept that was missed in a failed exam.
        """
        if answer.kind in TESTS:
            if answer.kind is TaskKind.EXAM:
                self.sittings.answer(state, self.sittings.reply(answer))
            elif answer.kind is TaskKind.DIAGNOSTIC:
                self._answer_diagnostic(state, self.sittings.reply(answer))
            else:
                # A step may also touch concepts whose checks are not due yet.
                soon = at + MAX_CLOCK_SKEW.total_seconds()
                state.checks = tuple(c for c in state.checks if c[1] not in concepts or c[0] > soon)
        if state.owed:
            passed = is_unaided_right(answer.correct, answer.assistance)
            state.owed = tuple(
                concept
                for concept in state.owed
                if knowledge.record(concept).is_claimed
                and not (concept in concepts and (passed or knowledge.record(concept).streak))
            )

    def skip(self, state: AssessmentState, skip: TaskSkip, offer: OfferIndex | None) -> None:
        """Apply a skip in a test.

        In an exam, the question counts as wrong. In a diagnostic, it uses up one of the questions,
        and is not asked again.
        """
        if skip.kind is TaskKind.EXAM:
            self.sittings.answer(state, self.sittings.reply(skip))
        elif skip.kind is TaskKind.DIAGNOSTIC and (run := state.diagnostic):
            state.diagnostic = replace(
                run,
                max_questions=run.max_questions - 1,
                last_at=max(run.last_at, skip.at.timestamp()),
                skipped=run.skipped if offer is None else (*run.skipped, offer),
            )

    def stop_work_on(self, state: AssessmentState, concepts: tuple[int, ...]) -> None:
        """After a teacher's override, these concepts need no review before a retake."""
        state.owed = tuple(concept for concept in state.owed if concept not in concepts)

    def schedule_checks(
        self,
        state: AssessmentState,
        knowledge: KnowledgeState,
        learner: str,
        before: Replaced,
        at: float,
    ) -> None:
        """Schedule a check when a sampled concept is mastered, and cancel it if mastery is lost.

        With `among: begun`, the first answer schedules it instead, and only a reset cancels it.
        Then neither the sample nor its timing depends on the rule of mastery.
        """
        for concept, old in before.items():
            named = self._catalog.concepts[concept]
            qualified, qualifies = (
                record.attempts > 0 if named.policy.checks.among == "begun" else record.is_claimed
                for record in (old, knowledge.record(concept))
            )
            if qualifies == qualified:
                continue
            checks = [check for check in state.checks if check[1] != concept]
            pair = ascii((learner, named.course, named.local_id)).encode()
            draw = int.from_bytes(hashlib.blake2b(pair, digest_size=4).digest()) / 2**32
            if qualifies and draw < named.policy.checks.share:
                checks.append((at + named.policy.checks.after_days * DAY, ConceptIndex(concept)))
            state.checks = tuple(sorted(checks))

    def start_diagnostic(
        self, state: AssessmentState, knowledge: KnowledgeState, start: DiagnosticStart
    ) -> None:
        known = tuple(
            (self._catalog.concepts[concept].id, machine.p_learned(record), record.is_claimed)
            for concept, record in knowledge.records.items()
            if record.is_claimed
            or (record.attempts and record.odds != knowledge.untouched[concept].odds)
        )
        concepts, _ = self._catalog.locate(start.course, start.concepts, None)
        among = tuple(self._catalog.concepts[concept].id for concept in concepts)
        at = start.at.timestamp()
        state.diagnostic = DiagnosticRun(start.max_questions, known, at, at, (), among)
        for reply in state.release(start, TaskKind.DIAGNOSTIC):
            self._answer_diagnostic(state, reply)

    def end_diagnostic(self, state: AssessmentState) -> None:
        state.diagnostic = None

    def diagnostic_question(
        self, run: DiagnosticRun, avoided: int, last_resort: bool
    ) -> Question | None:
        """The diagnostic's next question, or None if it is over.

        It is also None if every question is in `avoided`, unless `last_resort` is true.
        """
        if self._is_over(run):
            return None
        assessment = self._assess(run, avoided | mask_of(run.skipped))
        if assessment.question is None or not (assessment.is_allowed or last_resort):
            return None
        (concept, problem), catalog = assessment.question, self._catalog
        return catalog.concept_at[concept], None if problem is None else catalog.problem_at[problem]

    def store_results(self, log: AssessmentLog, at: datetime, now: datetime) -> None:
        """Store the result of each test that is over by `at`, dated when it ended.

        If an exam began on a device whose clock is slow, `at` may be too early to show that time is
        up. So in that case the tutor's own time, `now`, is checked too.
        """
        run, exam = log.tests().diagnostic, log.tests().exam
        if run and self._is_over(run):
            log.append(self._placement(log, run, now))
        if exam and (
            exam.is_over(at.timestamp())
            or (exam.began_on_slow_device and exam.is_over(now.timestamp()))
        ):
            self.marker.store_result(log, exam, now)

    def voided_with(self, log: AssessmentLog, target: Event) -> list[str]:
        """The ids of the events that must be voided together with this one.

        Voiding a result also voids the test's start, or the test would just be marked again.
        Voiding an exam's start also voids its results.
        """
        if isinstance(target, ExamStart | ExamResult):
            return self.marker.other_end(log, target)
        if isinstance(target, DiagnosticResult):
            start: list[str] = []
            for event in effective(log.events()):
                if event.id == target.id:
                    return start
                if event.course == target.course and isinstance(event, DiagnosticStart):
                    start = [event.id]
        return []

    def _answer_diagnostic(self, state: AssessmentState, reply: Reply) -> None:
        if (run := state.diagnostic) is None:
            state.hold(reply)
        elif reply.concepts:
            problem = None if reply.problem is None else self._catalog.problems[reply.problem].id
            answer = (self._catalog.concepts[reply.concepts[0]].id, problem, reply.passed)
            last_at = max(reply.at, run.last_at)
            state.diagnostic = replace(run, answers=(*run.answers, answer), last_at=last_at)

    def _placement(self, log: AssessmentLog, run: DiagnosticRun, now: datetime) -> DiagnosticResult:
        catalog, estimates = self._catalog, self._assess(run, 0).p_learned
        course, concepts = catalog.course.courses[0], sorted(catalog.numbers(estimates))
        return DiagnosticResult(
            **log.derived_stamp(now, datetime.fromtimestamp(run.last_at, UTC)),
            course=course,
            concepts=catalog.stored_ids(course, concepts),
            p_learned=tuple(estimates[catalog.concepts[concept].id] for concept in concepts),
        )

    @cached_property
    def _diagnostic(self) -> "Diagnostic":
        from graspkit.assessment.diagnostic import Diagnostic

        return Diagnostic(self._catalog, self._tracer.knowledge)

    def _is_over(self, run: DiagnosticRun) -> bool:
        assessment = self._assess(run, mask_of(run.skipped))
        return assessment.question is None or not assessment.is_allowed

    def _assessment(self, run: DiagnosticRun, avoided: int) -> "Assessment":
        catalog = self._catalog

        def allowed(concept: str, problem: str | None) -> bool:
            asked = None if problem is None else catalog.problem_at[problem]
            return not avoided >> (catalog.offer(catalog.numbers([concept]), asked) or 0) & 1

        # The best question is usually not avoided, and it is already in the cache. So try it first.
        if avoided:
            best = self._assess(run, 0)
            if best.question is None or allowed(*best.question):
                return best
        return self._diagnostic.assess(
            run.answers, run.known, run.max_questions, run.among, allowed if avoided else None
        )
