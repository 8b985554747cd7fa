"""The part of the fold that follows diagnostics, exams, checks and reviews owed after an exam."""

import hashlib
from collections.abc import Sequence
from math import inf

from graspkit.course.catalog import Catalog
from graspkit.events.assistance import ASSISTED
from graspkit.events.types import (
    MAX_CLOCK_SKEW,
    DiagnosticResult,
    DiagnosticStart,
    Event,
    ExamResult,
    ExamStart,
    TaskKind,
)
from graspkit.mastery.learner import DiagnosticRun, ExamRun, LearnerState, Programme, TestAnswer
from graspkit.mastery.machine import SHAKY, Record, fresh, p_learned, place
from graspkit.mastery.memory import DAY
from graspkit.mastery.rules import Rules

_MOST_STRAYS = 100


class ProgrammeFold:
    def __init__(self, catalog: Catalog, rules: Sequence[Rules]) -> None:
        self._catalog = catalog
        self._rules = rules

    def apply(
        self, state: LearnerState, event: Event, concepts: tuple[int, ...], at: float
    ) -> None:
        """Fold in the start or the result of a test."""
        match event.detail:
            case DiagnosticStart(max_questions):
                run = DiagnosticRun(max_questions, self._known(state), at)
                state.programme = self._started(state.programme._replace(diagnostic=run), event, at)
            case DiagnosticResult() as result:
                state.programme = state.programme._replace(diagnostic=None)
                self._place(state, event, result, at)
            case ExamStart() as start:
                self._start_exam(state, event, start, at)
            case ExamResult() as result:
                self._end_exam(state, event, result, concepts)

    def answer(
        self,
        state: LearnerState,
        event: Event,
        concepts: tuple[int, ...],
        problem: int | None,
        at: float,
    ) -> None:
        """Mark an answer off against the diagnostic, exam, check or owed review it serves."""
        programme, kind = state.programme, event.kind
        passed = bool(event.correct) and event.assistance not in ASSISTED
        if kind in (TaskKind.DIAGNOSTIC, TaskKind.EXAM) and concepts:
            arrived = event.arrived_at.timestamp()
            answer = TestAnswer(kind is TaskKind.EXAM, concepts[0], problem, passed, at, arrived)
            programme = self._marked(programme, answer)
        elif kind is TaskKind.CHECK:
            # A step may also touch concepts whose checks are not due yet.
            due = at + MAX_CLOCK_SKEW.total_seconds()
            waiting = (c for c in programme.checks if c[1] not in concepts or c[0] > due)
            programme = programme._replace(checks=tuple(waiting))
        if programme.owed:
            owed = (
                concept
                for concept in programme.owed
                if state.record(concept).stage >= SHAKY
                and not (concept in concepts and (passed or state.record(concept).streak))
            )
            programme = programme._replace(owed=tuple(owed))
        state.programme = programme

    def schedule_check(self, state: LearnerState, concept: int, old: Record, at: float) -> None:
        """A new claim gets a delayed check if it is in the sample; a lapse cancels it."""
        policy, claimed = self._rules[concept].policy.checks, state.record(concept).stage >= SHAKY
        if not policy.share or claimed == (old.stage >= SHAKY):
            return
        checks = [check for check in state.programme.checks if check[1] != concept]
        named = self._catalog.concepts[concept]
        pair = ascii((state.learner, named.course, named.local_id)).encode()
        draw = int.from_bytes(hashlib.blake2b(pair, digest_size=4).digest()) / 2**32
        if claimed and draw < policy.share:
            checks.append((at + policy.after_days * DAY, concept))
        state.programme = state.programme._replace(checks=tuple(sorted(checks)))

    def _marked(self, programme: Programme, answer: TestAnswer) -> Programme:
        in_exam, concept, problem, passed, at, _ = answer
        if in_exam and (exam := programme.exam):
            if at > exam.deadline or problem not in exam.paper or problem in dict(exam.answers):
                return programme
            exam = exam._replace(
                answers=(*exam.answers, (problem, passed)), last_at=max(at, exam.last_at)
            )
            return programme._replace(exam=exam)
        if not in_exam and (run := programme.diagnostic):
            asked = None if problem is None else self._catalog.problems[problem].id
            answers = (*run.answers, (self._catalog.concepts[concept].id, asked, passed))
            run = run._replace(answers=answers, last_at=max(at, run.last_at))
            return programme._replace(diagnostic=run)
        return programme._replace(strays=(*programme.strays, answer)[-_MOST_STRAYS:])

    def _started(self, programme: Programme, start: Event, at: float) -> Programme:
        """A test takes the answers that came after its start, and that a slow clock put before."""
        strays, arrived = programme.strays, start.arrived_at.timestamp()
        programme = programme._replace(strays=())
        for stray in strays:
            if stray.at < at and stray.arrived >= arrived:
                programme = self._marked(programme, stray)
        return programme

    def _known(self, state: LearnerState) -> tuple[tuple[str, float, bool], ...]:
        """The concepts that are claimed, or whose estimate practice has moved."""
        return tuple(
            (self._catalog.concepts[concept].id, p_learned(record), record.stage >= SHAKY)
            for concept, record in sorted(state.records.items())
            if record.stage >= SHAKY
            or (record.attempts and record.odds != fresh(self._rules[concept]).odds)
        )

    def _place(
        self, state: LearnerState, event: Event, result: DiagnosticResult, at: float
    ) -> None:
        for name, estimate in zip(event.concepts, result.p_learned, strict=True):
            concept = self._catalog.find(self._catalog.concept_at, event.course, name)
            if concept is not None:
                old = state.record(concept)
                state.put(concept, old, place(old, self._rules[concept], at, estimate))
                self.schedule_check(state, concept, old, at)

    def _start_exam(self, state: LearnerState, event: Event, start: ExamStart, at: float) -> None:
        catalog, programme = self._catalog, state.programme
        section = catalog.find(catalog.section_at, event.course, start.section)
        if section is None or (exam := catalog.sections[section].exam) is None:
            return
        found = (catalog.find(catalog.problem_at, event.course, name) for name in start.problems)
        paper = tuple(problem for problem in found if problem is not None)
        deadline = at + 60.0 * (exam.time_limit_minutes or inf)
        programme = programme._replace(
            exam=ExamRun(section, paper, deadline, at),
            sittings=programme.sittings + 1,
            last_paper=paper,
        )
        state.programme = self._started(programme, event, at)

    def _end_exam(
        self, state: LearnerState, event: Event, result: ExamResult, missed: tuple[int, ...]
    ) -> None:
        catalog, programme = self._catalog, state.programme
        section = catalog.find(catalog.section_at, event.course, result.section)
        if section is None or catalog.sections[section].exam is None:
            return
        if programme.exam and programme.exam.section == section:
            programme = programme._replace(exam=None)
        if result.passed:
            own = catalog.numbers(catalog.sections[section].concepts)
            owed = set(programme.owed).difference(own)
            programme = programme._replace(passed=programme.passed | {section})
        else:
            owed = {*programme.owed, *(c for c in missed if state.record(c).stage >= SHAKY)}
            programme = programme._replace(failed=(*programme.failed, section))
        state.programme = programme._replace(owed=tuple(sorted(owed)))
