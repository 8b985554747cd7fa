"""What each event does to a learner. Live use, replay and simulation all come through here."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from math import inf

from graspkit.mastery.catalog import Catalog
from graspkit.mastery.events import (
    DiagnosticResult,
    DiagnosticStart,
    Event,
    ExamResult,
    ExamStart,
    TaskKind,
)
from graspkit.mastery.evidence import ASSISTED, Assistance
from graspkit.mastery.fitted import Fitted
from graspkit.mastery.learner import Begun, DiagnosticRun, ExamRun, LearnerState
from graspkit.mastery.machine import (
    LEARNING,
    MASTERED,
    SHAKY,
    Record,
    advance,
    fresh,
    p_learned,
    place,
    refresh,
)
from graspkit.mastery.rules import Rules
from graspkit.values import to_json

# Raise this whenever the same events would fold to another state: stored states are then rebuilt.
FOLD_VERSION = 1

# Reading an enum's member is slow enough to matter on the path of every answer.
_LEARN, _UNAIDED = TaskKind.LEARN, Assistance.NONE
_DIAGNOSTIC, _REMEDIATE = TaskKind.DIAGNOSTIC, TaskKind.REMEDIATE
_MAX_REMEMBERED_NAMES = 100_000

Subject = tuple[tuple[int, ...], int | None]


class Fold:
    """A course with its rules and model: all that decides what state some events lead to."""

    def __init__(self, catalog: Catalog, rules: Sequence[Rules], fitted: Fitted) -> None:
        self.catalog = catalog
        self.rules = tuple(rules)
        self.fitted = fitted
        untouched = {shared: fresh(shared) for shared in set(rules)}
        self._fresh = tuple(untouched[shared] for shared in rules)
        self._found: dict[object, Subject] = {}

    def start(self, learner: str) -> LearnerState:
        return LearnerState(learner, self._fresh)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for folds that give equal states. Rewording a question does not change it."""
        catalog, model = self.catalog, self.fitted.model
        described = {shared: shared.description() for shared in set(self.rules)}
        facts = (
            FOLD_VERSION,
            catalog.course.courses,
            catalog.course.is_academy,
            [(c.id, c.renamed_from) for c in catalog.concepts],
            [described[shared] for shared in self.rules],
            catalog.encompasses,
            [(problem.id, len(problem.steps)) for problem in catalog.problems],
            catalog.concepts_of,
            [(s.id, s.exam and s.exam.time_limit_minutes) for s in catalog.sections],
            to_json(model.with_validity(None)) if model and model.extended else None,
        )
        return hashlib.blake2b(ascii(facts).encode(), digest_size=16).hexdigest()

    def concerns(self, event: Event) -> bool:
        """Whether an event is of this course, or names one of its concepts."""
        return event.course in self.catalog.courses or bool(self.subject(event)[0])

    def subject(self, event: Event) -> Subject:
        """The positions of an event's concepts and problem, as far as this course has them."""
        return self.resolve(event.course, event.concepts, event.problem)

    def resolve(self, course: str, concepts: tuple[str, ...], problem: str | None) -> Subject:
        found = self._found.get((course, concepts, problem))
        if found is None:
            catalog = self.catalog
            numbers = (catalog.find(catalog.concept_at, course, name) for name in concepts)
            found = (
                tuple(dict.fromkeys(number for number in numbers if number is not None)),
                catalog.find(catalog.problem_at, course, problem) if problem else None,
            )
            if len(self._found) >= _MAX_REMEMBERED_NAMES:
                self._found.clear()
            self._found[course, concepts, problem] = found
        return found

    def apply(self, state: LearnerState, event: Event, at: float) -> None:
        """Fold in one event (for an answer, a summed opportunity). `at` is its time in seconds."""
        correct, level, kind = event.correct, event.assistance, event.kind
        if correct is None or level is None:
            self._apply_other(state, event, at)
            return
        names = (event.course, event.concepts, event.problem)
        concepts, problem = self._found.get(names) or self.resolve(*names)
        programme = state.programme
        if self.fitted.extended and concepts:
            item = (event.course, event.problem) if event.problem else None
            self.fitted.observe(state, concepts, item, event.step, correct, level)
        if kind is not None or problem is not None:
            self._follow_task(state, concepts, problem, event.step or 0, kind)
        # A diagnostic's answers reach the estimates through its result, and so count only once.
        counts = not (kind is _DIAGNOSTIC and programme.diagnostic)
        for concept in concepts:
            rules, old = self.rules[concept], state.records.get(concept) or self._fresh[concept]
            new = advance(old, rules, at, correct, level, counts)
            state.put(concept, old, new)
            if new.misses or state.stuck is not None:
                self._watch_for_trouble(state, concept, old, new, kind)
            if rules.policy.checks.share:
                self._schedule_check(state, concept, old, at)
            if self.catalog.encompasses[concept] and correct and level is _UNAIDED and counts:
                self._credit(state, concept, at)
        if programme.diagnostic or programme.exam or programme.owed or programme.checks:
            passed = correct and level not in ASSISTED
            self._follow_programme(state, concepts, problem, kind, passed, at)

    def _apply_other(self, state: LearnerState, event: Event, at: float) -> None:
        """An event that is no answer."""
        programme = state.programme
        match event.detail:
            case DiagnosticStart(max_questions):
                run = DiagnosticRun(max_questions, self._known(state), at)
                state.programme = programme._replace(diagnostic=run)
            case DiagnosticResult() as result:
                state.programme = programme._replace(diagnostic=None)
                self._place(state, event, result, at)
            case ExamStart() as start:
                self._start_exam(state, event, start, at)
            case ExamResult() as result:
                self._end_exam(state, event, result)
            case _:  # a skip, which is never evidence
                begun = state.begun
                if begun and (begun.problem, begun.step) == (self.subject(event)[1], event.step):
                    state.begun = self._after_step(*begun)

    def _follow_task(
        self,
        state: LearnerState,
        concepts: tuple[int, ...],
        problem: int | None,
        step: int,
        kind: TaskKind | None,
    ) -> None:
        """Keep track of the problem under way, the pool and the concepts being learned."""
        if problem is not None:
            if kind is not None:
                state.begun = self._after_step(problem, step, kind)
                concepts = self.catalog.concepts_of[problem]
            if step:
                return
            bit = 1 << problem
            # Serving a problem again to learn from is how the pool refills.
            state.served = bit if kind is _LEARN and state.served & bit else state.served | bit
            state.seen |= bit
            state.last_problem = problem
        elif kind is not None:
            state.begun = None
        if kind is _LEARN and concepts != state.focus:
            unclaimed = tuple([c for c in concepts if state.record(c).stage <= LEARNING])
            state.focus = unclaimed or state.focus

    def _after_step(self, problem: int, step: int, kind: TaskKind) -> Begun | None:
        more = step + 1 < len(self.catalog.problems[problem].steps)
        return Begun(problem, step + 1, kind) if more else None

    def _credit(self, state: LearnerState, concept: int, at: float) -> None:
        """Implicit review of what the concept encompasses."""
        for target, weight in self.catalog.credits(concept):
            old = state.record(target)
            if (new := refresh(old, self.rules[target], at, weight)) is not old:
                state.put(target, old, new)

    def _watch_for_trouble(
        self, state: LearnerState, concept: int, old: Record, new: Record, kind: TaskKind | None
    ) -> None:
        """Every few misses in a row call for remediation, which lasts while it is itself missed."""
        missed = new.misses > old.misses
        every = self.rules[concept].policy.remediation.stuck_after
        if kind is _REMEDIATE:
            if not (missed and new.stage >= MASTERED):
                state.stuck = None
        elif missed and every and new.misses % every == 0 and old.stage <= LEARNING:
            state.stuck = concept
        elif state.stuck == concept and not missed:
            state.stuck = None

    def _schedule_check(self, state: LearnerState, concept: int, old: Record, at: float) -> None:
        """A new claim gets a delayed check if it is in the sample; a lapse cancels it."""
        policy, claimed = self.rules[concept].policy.checks, state.record(concept).stage >= SHAKY
        if not policy.share or claimed == (old.stage >= SHAKY):
            return
        checks = [check for check in state.programme.checks if check[1] != concept]
        named = self.catalog.concepts[concept]
        pair = ascii((state.learner, named.course, named.local_id)).encode()
        draw = int.from_bytes(hashlib.blake2b(pair, digest_size=4).digest()) / 2**32
        if claimed and draw < policy.share:
            checks.append((at + policy.after_days * 86400.0, concept))
        state.programme = state.programme._replace(checks=tuple(sorted(checks)))

    def _follow_programme(
        self,
        state: LearnerState,
        concepts: tuple[int, ...],
        problem: int | None,
        kind: TaskKind | None,
        passed: bool,
        at: float,
    ) -> None:
        """Mark an answer off against the diagnostic, exam, check or owed review it serves."""
        diagnostic, exam, _, _, _, owed, checks = programme = state.programme
        if kind is _DIAGNOSTIC and diagnostic and concepts:
            asked = None if problem is None else self.catalog.problems[problem].id
            answer = (self.catalog.concepts[concepts[0]].id, asked, passed)
            diagnostic = diagnostic._replace(answers=(*diagnostic.answers, answer), last_at=at)
        elif kind is TaskKind.EXAM and exam and at <= exam.deadline:
            if problem in exam.paper and problem not in dict(exam.answers):
                exam = exam._replace(answers=(*exam.answers, (problem, passed)), last_at=at)
        elif kind is TaskKind.CHECK:
            # A step may also touch concepts whose checks are not due yet.
            due = max(at, checks[0][0]) if checks else at
            checks = tuple(c for c in checks if c[1] not in concepts or c[0] > due)
        owed = tuple(
            concept
            for concept in owed
            if state.record(concept).stage >= SHAKY
            and not (concept in concepts and (passed or state.record(concept).streak))
        )
        state.programme = programme._replace(
            diagnostic=diagnostic, exam=exam, owed=owed, checks=checks
        )

    def _known(self, state: LearnerState) -> tuple[tuple[str, float, bool], ...]:
        return tuple(
            (self.catalog.concepts[concept].id, p_learned(record), record.stage >= SHAKY)
            for concept, record in sorted(state.records.items())
            if record.attempts or record.stage >= SHAKY
        )

    def _place(
        self, state: LearnerState, event: Event, result: DiagnosticResult, at: float
    ) -> None:
        for name, estimate in zip(event.concepts, result.p_learned, strict=True):
            concept = self.catalog.find(self.catalog.concept_at, event.course, name)
            if concept is not None:
                old = state.record(concept)
                state.put(concept, old, place(old, self.rules[concept], at, estimate))
                self._schedule_check(state, concept, old, at)

    def _start_exam(self, state: LearnerState, event: Event, start: ExamStart, at: float) -> None:
        catalog, programme = self.catalog, state.programme
        section = catalog.find(catalog.section_at, event.course, start.section)
        if section is None or (exam := catalog.sections[section].exam) is None:
            return
        found = (catalog.find(catalog.problem_at, event.course, name) for name in start.problems)
        paper = tuple(problem for problem in found if problem is not None)
        deadline = at + 60.0 * (exam.time_limit_minutes or inf)
        state.programme = programme._replace(
            exam=ExamRun(section, paper, deadline, at),
            sittings=programme.sittings + 1,
            last_paper=paper,
        )

    def _end_exam(self, state: LearnerState, event: Event, result: ExamResult) -> None:
        programme = state.programme
        section = self.catalog.find(self.catalog.section_at, event.course, result.section)
        if section is None:
            return
        failed = (c for c in self.subject(event)[0] if state.record(c).stage >= SHAKY)
        running = programme.exam
        state.programme = programme._replace(
            exam=None if running and running.section == section else running,
            passed=programme.passed | {section} if result.passed else programme.passed,
            owed=tuple(sorted({*programme.owed, *failed})),
        )
