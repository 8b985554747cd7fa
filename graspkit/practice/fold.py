"""A learner's state, and what each event does to it. Live use, replay and simulation share this."""

import copy
from dataclasses import dataclass
from functools import cached_property

import attrs

from graspkit.assessment import secrecy
from graspkit.assessment.assessor import Assessor
from graspkit.assessment.state import AssessmentState
from graspkit.course.catalog import Catalog
from graspkit.course.indexes import ConceptIndex
from graspkit.course.model import Course
from graspkit.errors import InputError
from graspkit.events.assistance import Assistance
from graspkit.events.types import (
    Answer,
    DiagnosticResult,
    DiagnosticStart,
    Earned,
    Event,
    ExamExtension,
    ExamResult,
    ExamStart,
    ExamStrike,
    Reset,
    SetMastery,
    SetProfile,
    StepSkip,
    TaskKind,
    TaskSkip,
    problem_in,
)
from graspkit.knowledge.knowledge import Knowledge
from graspkit.knowledge.model import Model
from graspkit.mastery.tracer import KnowledgeState, Replaced, Tracer
from graspkit.practice.attempts import Attempts
from graspkit.practice.practice_state import PracticeKeeper, PracticeState
from graspkit.practice.rulebook import Met, Rulebook
from graspkit.practice.setbacks import NO_SETBACKS, Setbacks
from graspkit.values import copied


@dataclass(slots=True)
class LearnerState:
    """The state that results from a learner's events.

    Each part has one class that may change it.
    """

    learner: str
    knowledge: KnowledgeState  # owned by mastery.Tracer
    practice: PracticeState  # owned by practice.PracticeKeeper
    assessments: AssessmentState  # owned by assessment.Assessor
    # These two, and `count`, follow the events in order of arrival. The `Timeline` keeps them.
    attempts: Attempts
    met: Met
    setbacks: Setbacks = NO_SETBACKS
    count: int = 0  # the number of events in this course, with voided ones but without help

    def copy(self) -> "LearnerState":
        """A copy to which more events can be applied.

        It shares data with this state, but applying events never changes shared data.
        """
        parts = self.knowledge.copy(), self.practice.copy(), copied(self.assessments)
        return LearnerState(
            self.learner, *parts, self.attempts, self.met, self.setbacks, self.count
        )


class Fold:
    """Applies events to a learner's state, using one course and its model."""

    def __init__(self, course: Course, model: Model | None = None) -> None:
        if not isinstance(course, Course):
            raise InputError(f"Pass a Course, as load_course(path) gives, not {course!r:.60}.")
        self._build(Catalog(course), model, None)
        self._own, self._profiles = self, course.profiles
        self._under_profiles: dict[str, Fold] = {}
        self.rulebook = Rulebook(self.tracer, lambda name: self.under(name).tracer)

    def _build(self, catalog: Catalog, model: Model | None, profile: str | None) -> None:
        self.catalog, self.profile = catalog, profile
        self.knowledge = Knowledge(self.catalog, model)
        self.tracer = Tracer(self.catalog, self.knowledge)
        self.assessor = Assessor(self.tracer)
        self._practice_keeper = PracticeKeeper(self.tracer)

    def under(self, profile: str | None) -> "Fold":
        """The fold with a profile's rules.

        If the course no longer has that profile, the course's own rules apply.
        """
        if profile is None or profile not in self._profiles:
            return self._own
        if profile not in self._under_profiles:
            twin = copy.copy(self._own)
            twin._build(self._own.catalog.with_profile(profile), self.knowledge.model, profile)
            self._under_profiles[profile] = twin
        return self._under_profiles[profile]

    def of(self, state: LearnerState) -> "Fold":
        """The fold with the rules that this learner is under now."""
        profiles = state.knowledge.profiles
        return self.under(profiles[-1][1]) if profiles else self._own

    def start(self, learner: str) -> LearnerState:
        knowledge = KnowledgeState(untouched=self.tracer.untouched)
        return LearnerState(
            learner, knowledge, PracticeState(), AssessmentState(), Attempts(), Met()
        )

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the rules.

        Folds with equal fingerprints can share states in memory. Rewording a question does not
        change it.
        """
        return self.rulebook.fingerprint

    def concerns(self, event: Event) -> bool:
        """Whether an event is of this course, or names one of its concepts."""
        if event.course in self.catalog.courses:
            return True
        return bool(self.catalog.locate(event.course, event.concepts, None)[0])

    def apply(self, state: LearnerState, event: Event) -> Replaced:
        """Apply one event, and return the old records of the concepts that it changed.

        The tries of an answer must already be combined.
        """
        knowledge, tests = state.knowledge, state.assessments
        if self._profiles and (fold := self.of(state)) is not self:
            return fold.apply(state, event)
        concepts, problem = self.catalog.locate(event.course, event.concepts, problem_in(event))
        at, ability = event.happened_at.timestamp(), knowledge.ability
        before: Replaced = {}
        match event:
            case Answer():
                if event.kind is None and self._is_remediation(state, concepts, at):
                    event = attrs.evolve(event, kind=TaskKind.REMEDIATE)
                if event.kind not in secrecy.SECRET_KINDS:
                    is_right = event.correct and event.assistance is not Assistance.ANSWER
                    state.setbacks = state.setbacks.after_answer(concepts, is_right)
                before = self.tracer.answer(knowledge, event, concepts, problem, at)
                self._practice_keeper.answer(
                    state.practice, knowledge, event, concepts, problem, before, at
                )
                self.assessor.answer(tests, knowledge, event, concepts, at)
            case StepSkip():
                self._practice_keeper.fast_forward(state.practice, event, problem)
            case TaskSkip():
                if event.kind not in secrecy.SECRET_KINDS:
                    state.setbacks = state.setbacks.after_skip(concepts)
                self._practice_keeper.skip(state.practice, knowledge, event, concepts, problem)
                self.assessor.skip(tests, event, self.catalog.offer(concepts, problem))
            case SetMastery() | Reset():
                state.setbacks = state.setbacks.after_override(concepts)
                before = self.tracer.apply_override(knowledge, event, concepts, at)
                self._practice_keeper.stop_work_on(state.practice, concepts)
                self.assessor.stop_work_on(tests, concepts)
            case SetProfile():
                knowledge.profiles += ((event.at.timestamp(), event.profile),)
                before = self.of(state).tracer.take_over(knowledge, self.tracer)
            case Earned():
                before = self.tracer.keep_earned(knowledge, concepts, at)
            case DiagnosticStart():
                self.assessor.start_diagnostic(tests, knowledge, event)
            case DiagnosticResult():
                before = self.tracer.place(knowledge, event, at)
                self.assessor.end_diagnostic(tests)
                self._practice_keeper.end_diagnostic(state.practice, knowledge, before)
            case ExamStart():
                self.assessor.sittings.start(tests, event)
            case ExamExtension():
                self.assessor.sittings.extend(tests, event)
            case ExamStrike():
                self.assessor.sittings.strike(tests, event)
            case ExamResult():
                missed = [concept for concept in concepts if knowledge.record(concept).is_claimed]
                self.assessor.sittings.end(tests, event, missed)
        if tests.exam or tests.diagnostic or tests.before_test:
            secrecy.follow(tests, event, before, ability)
        if self.assessor.has_checks:
            self.assessor.schedule_checks(tests, knowledge, state.learner, before, at)
        return before

    def _is_remediation(
        self, state: LearnerState, concepts: tuple[ConceptIndex, ...], at: float
    ) -> bool:
        """Whether an answer that names no task is on the concept that is to be remediated.

        This is worked out here and not stored, so the order in which answers arrive cannot matter.
        """
        stuck = state.practice.stuck
        if stuck is None or stuck in concepts or not self.catalog.prerequisites[stuck]:
            return False
        return self.tracer.weakest_prerequisite(state.knowledge, stuck, at) in concepts
